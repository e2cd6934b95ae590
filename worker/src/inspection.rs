//! An inspection of some replicas for flipped bits, as work for a thread.

use mexwave_games::{Error, Table};
use mexwave_proto::Stamp;

/// An inspection that has yet to read its tables.
pub struct InspectionRun {
    pub(crate) stamp: Stamp,
    pub(crate) tables: Vec<Table>,
}

/// What an [`InspectionRun`] found.
pub struct InspectionOutput {
    pub(crate) stamp: Stamp,
    pub(crate) verdict: Result<(), Error>,
}

impl InspectionRun {
    /// Reads the tables, which other threads may go on using.
    pub fn run(self) -> InspectionOutput {
        InspectionOutput { stamp: self.stamp, verdict: self.tables.iter().try_for_each(Table::inspect) }
    }
}
