//! Pacing the inspections of a reader that gives many answers from the same memory.

use std::time::{Duration, Instant};

use mexwave_games::{Inspection, inspection_interval};

use crate::Result;

/// The least time between two inspections, however little they read.
const SHORTEST_INTERVAL: Duration = Duration::from_millis(10);

/// Says when the next inspection is due, which at first it is.
#[derive(Default)]
pub(crate) struct Inspector {
    due: Option<Instant>,
    /// How much the last one read.
    pub bytes_read: u64,
}

impl Inspector {
    pub fn is_due(&self) -> bool {
        self.due.is_none_or(|due| due <= Instant::now())
    }

    pub fn run(&mut self, inspect: impl FnOnce(&mut Inspection) -> Result<()>) -> Result<()> {
        let mut inspection = Inspection::default();
        inspect(&mut inspection)?;
        self.bytes_read = inspection.bytes_read();
        self.due = Some(Instant::now() + inspection_interval(self.bytes_read, 1).max(SHORTEST_INTERVAL));
        Ok(())
    }
}
