//! A table as a sequence of integers.

mod layout;
mod origin;
mod sequence;
mod table;

use mexwave_games::{Job, Play};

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

/// Which terms of a sequence are wanted. An [`Extent`] converts into one that starts at the first term, in normal play.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Selection {
    /// Where they end.
    pub extent: Extent,
    /// How many terms are left out at the start. The others keep their indexes.
    pub skip: u64,
    /// How the game ends. Only cold heaps and outcomes can be had for misère play.
    pub play: Play,
}

impl From<Extent> for Selection {
    fn from(extent: Extent) -> Selection {
        Selection { extent, skip: 0, play: Play::Normal }
    }
}

impl RunDirectory {
    /// Opens a sequence for the move sets of `job`. It reads the tables that any job has stored, and computes what takes
    /// only seconds: a table, or the period of a finite set.
    pub fn export(&self, table: ExportTable, job: &Job, selection: impl Into<Selection>) -> Result<Sequence> {
        let (name, place, selection) = (table.name(), self.path().display(), selection.into());
        let covered =
            table.last_in(job).ok_or_else(|| Error::Invalid(format!("the job {job} has no table for {name}")))?;
        if selection.play != Play::Normal && !matches!(table, ExportTable::Cold | ExportTable::Outcomes) {
            return Err(Error::Invalid(format!("misère play has cold heaps and outcomes, but no {name}")));
        }
        if let Some((heaps, _)) = table.heaps_in(job) {
            selection.play.moves_for(&heaps.take).map_err(Error::invalid)?;
        }
        let mut sequence = Sequence::open(self, table, job, selection)?;
        let stored = sequence.end;
        let lacks = |why: &str, last: u64| {
            let job = table.resized(job, last);
            job.validate().map_or_else(Error::invalid, |()| self.needs_run(why, &job))
        };
        let reached = match stored.checked_sub(1) {
            Some(last) => format!("{place} holds the table for {name} only up to {last}"),
            None => format!("{place} holds no table for {name}"),
        };
        let last = match selection.extent {
            Extent::Terms(terms) => {
                let too_far = || Error::invalid("an export cannot reach past its 2^64-th term");
                let (wanted, game) = (terms.checked_add(selection.skip).ok_or_else(too_far)?, sequence.game.clone());
                let too_many = |most: u64| {
                    let plural = if most == 1 { "" } else { "s" };
                    Error::Invalid(format!("{name} has at most {most} term{plural} for {game}, however large the run"))
                };
                if let Some(most) = table.most_terms(job).filter(|&most| most < wanted) {
                    return Err(too_many(most));
                }
                let stored_terms = sequence.count_up_to(wanted)?;
                let mut found = stored_terms;
                while found < wanted {
                    let last = table.last_for(wanted, found, sequence.end);
                    if sequence.is_periodic() {
                        return Err(too_many(found));
                    }
                    if last < sequence.end || !sequence.extend_to(last, true)? {
                        return Err(lacks(
                            &format!("{reached}, which gives {stored_terms} of the {wanted} terms"),
                            last,
                        ));
                    }
                    found = sequence.count_up_to(wanted)?;
                }
                sequence.keep(wanted);
                return Ok(sequence);
            }
            Extent::UpTo(last) => last,
            Extent::Whole => covered,
        };
        if last >= stored {
            if selection.extent == Extent::Whole && stored > 0 && self.jobs()?.contains(job) {
                self.note(format!("note: the job goes to {last}, but so far {reached}"));
            } else if !sequence.extend_to(last, false)? || last == u64::MAX {
                return Err(lacks(&reached, last));
            }
        }
        sequence.end = sequence.end.min(last.saturating_add(1));
        if sequence.is_periodic() && table == ExportTable::NimValues && sequence.end <= last {
            return Err(Error::Invalid(format!("the value of heap {} does not fit in 16 bits", sequence.end)));
        }
        Ok(sequence)
    }
}
