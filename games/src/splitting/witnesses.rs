//! The splits that are tried first as witnesses, which the vector kernels work out once for each census.

use std::sync::atomic::{AtomicBool, Ordering};

use crate::Error;
use crate::integrity::{Inspection, RunningChecksum, require_intact};

pub(super) const PART: &str = "list of splits to try";

/// One split, as the place in the bitmaps of frequent values where it finds its large parts.
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Overlay {
    pub row: u16,
    pub byte: u16,
}

#[derive(Debug)]
pub(super) struct Plan {
    /// How far behind a heap the large parts lie, at most.
    pub reach: usize,
    /// The ranks of the common values that have bitmaps.
    pub frequent: Vec<u8>,
    /// For each rank of a rare value, the splits to try.
    pub lists: Vec<Vec<Overlay>>,
    is_given_up: AtomicBool,
    checksum: RunningChecksum,
}

impl Plan {
    pub fn new(reach: usize, frequent: Vec<u8>, lists: Vec<Vec<Overlay>>) -> Plan {
        let mut plan =
            Plan { reach, frequent, lists, is_given_up: AtomicBool::new(false), checksum: RunningChecksum::default() };
        plan.checksum = plan.take_checksum(&mut Inspection::default());
        plan
    }

    fn take_checksum(&self, inspection: &mut Inspection) -> RunningChecksum {
        let mut checksum = RunningChecksum::default();
        checksum.extend(&[self.reach]);
        checksum.extend(inspection.read(PART, &self.frequent));
        for list in &self.lists {
            checksum.extend(inspection.read(PART, list));
        }
        checksum
    }

    pub fn inspect(&self, inspection: &mut Inspection) -> Result<(), Error> {
        require_intact(PART, self.take_checksum(inspection) == self.checksum)
    }

    /// Whether it has turned out slower than searching each heap's splits in order.
    pub fn is_given_up(&self) -> bool {
        self.is_given_up.load(Ordering::Relaxed)
    }

    pub fn give_up(&self) {
        self.is_given_up.store(true, Ordering::Relaxed);
    }
}
