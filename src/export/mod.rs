//! A stored table as a sequence of integers.

mod layout;
mod sequence;
mod table;

use mexwave_games::Job;

use crate::{Error, Result, RunDirectory};
pub use layout::Form;
pub use sequence::Sequence;
pub use table::ExportTable;

/// How much of a sequence is wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Extent {
    /// All that the job covers; while it is unfinished, all that is stored.
    Whole,
    /// The terms of the heaps or sides up to this one.
    UpTo(u64),
    /// Exactly this many terms.
    Terms(u64),
}

impl RunDirectory {
    /// Opens a sequence for the move sets of `job`, from the tables that any job has stored.
    pub fn export(&self, table: ExportTable, job: &Job, extent: Extent) -> Result<Sequence> {
        let (name, place) = (table.name(), self.path().display());
        let covered =
            table.last_in(job).ok_or_else(|| Error::Invalid(format!("the job {job} has no table for {name}")))?;
        let mut sequence = Sequence::open(self, table, job)?;
        let stored = sequence.end;
        let lacks = |why: &str, last: u64| {
            let job = table.resized(job, last);
            job.validate().map_or_else(Error::invalid, |()| self.needs_run(why, &job))
        };
        let reached = match stored.checked_sub(1) {
            Some(last) => format!("{place} holds the table for {name} only up to {last}"),
            None => format!("{place} holds no table for {name}"),
        };
        let last = match extent {
            Extent::Terms(terms) => {
                let found = sequence.count_up_to(terms)?;
                let most =
                    if found < terms && sequence.is_complete(found)? { Some(found) } else { table.most_terms(job) };
                if let Some(most) = most.filter(|&most| most < terms) {
                    let (game, plural) = (&sequence.game, if most == 1 { "" } else { "s" });
                    return Err(Error::Invalid(format!(
                        "{name} has at most {most} term{plural} for {game}, however large the run"
                    )));
                }
                if found < terms {
                    let why = format!("{reached}, which gives {found} of the {terms} terms");
                    return Err(lacks(&why, table.last_for(terms, found, stored)));
                }
                sequence.keep(terms);
                return Ok(sequence);
            }
            Extent::UpTo(last) => last,
            Extent::Whole => covered,
        };
        if last >= stored {
            if extent != Extent::Whole || stored == 0 || !self.jobs()?.contains(job) {
                return Err(lacks(&reached, last));
            }
            self.note(format!("note: the job goes to {last}, but so far {reached}"));
        }
        sequence.end = stored.min(last.saturating_add(1));
        Ok(sequence)
    }
}
