//! Whether a stored result is still good. Whatever serves a result asks here, so no writer has to mark results as bad.
//!
//! A result names its tables by their digests. It is good if nothing that it rests on is refuted, and the directory's
//! tables still have those digests. Hashing a table takes seconds, so its log of segments is asked first: every entry
//! that is written is logged in the same commit, with the digest up to it.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use mexwave_checkpoint::{Error, StoredTable, read_log};
use mexwave_games::{Digest, Job, Table, TableSpec};
use serde::{Deserialize, Serialize};

use super::archive::{OUTCOME, job_file, segments_file, unless_damaged};
use crate::ledger::Segment;
use crate::{Archive, Outcome, Refutation};

/// Whether a job's results may be served.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Validity {
    /// They may.
    Good,
    /// It has no results.
    Unfinished,
    /// `verify` found a fault in what it rests on.
    Refuted,
    /// It came from other entries than the tables now hold, or from entries that can no longer be compared.
    Outdated,
}

/// Answers for any number of jobs, from one reading of the directory.
pub struct Validator<'a> {
    archive: &'a Archive,
    refutations: Vec<Refutation>,
    /// By [`TableSpec::key`].
    logs: HashMap<String, Vec<Segment>>,
    tables: HashMap<String, Table>,
}

/// An outcome as it is stored.
#[derive(Serialize)]
pub(crate) struct StoredOutcome<'a> {
    #[serde(flatten)]
    outcome: &'a Outcome,
    segment_digests: Vec<Option<Digest>>,
}

/// The part of a [`StoredOutcome`] that names its tables.
#[derive(Deserialize)]
struct Basis {
    digests: Vec<Digest>,
    /// For each table, the digest of the logged segment that held the job's last entry. If a larger job made the table,
    /// that segment ends later than the job does. Release 0.1.1 and earlier did not store them.
    #[serde(default)]
    segment_digests: Vec<Option<Digest>>,
}

impl Archive {
    /// Reads what is on record as wrong, to judge results by.
    pub fn validator(&self) -> Result<Validator<'_>, Error> {
        Ok(Validator { archive: self, refutations: self.refutations()?, logs: HashMap::new(), tables: HashMap::new() })
    }
}

impl Validator<'_> {
    /// Whether this job's results may be served.
    pub fn of(&mut self, job: &Job) -> Result<Validity, Error> {
        if self.refutations.iter().any(|refutation| refutation.spoils(job)) {
            return Ok(Validity::Refuted);
        }
        let Some(basis) = self.archive.read_json::<Basis>(&job_file(job.id(), OUTCOME))? else {
            return Ok(Validity::Unfinished);
        };
        for (index, (spec, len)) in job.tables().iter().enumerate() {
            let digest = basis.digests.get(index).copied();
            let logged = self.logged_digest(spec, *len)?;
            let is_logged = logged.is_some() && (logged == digest || basis.segment_digests.get(index) == Some(&logged));
            if !is_logged && (digest.is_none() || self.stored_digest(spec, *len)? != digest) {
                return Ok(Validity::Outdated);
            }
        }
        Ok(Validity::Good)
    }

    /// What to store for a job whose entries have just been committed.
    pub(crate) fn with_basis<'a>(&mut self, job: &Job, outcome: &'a Outcome) -> Result<StoredOutcome<'a>, Error> {
        let segment_digests = job.tables().into_iter().map(|(spec, len)| self.logged_digest(&spec, len));
        Ok(StoredOutcome { outcome, segment_digests: segment_digests.collect::<Result<_, _>>()? })
    }

    /// The digest of the current segment that holds the last of `len` entries, if the log has one.
    fn logged_digest(&mut self, spec: &TableSpec, len: u64) -> Result<Option<Digest>, Error> {
        let segments = match self.logs.entry(spec.key()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => {
                let log = unless_damaged(read_log(&**self.archive.storage(), &segments_file(spec)))?;
                place.insert(current_segments(log.unwrap_or_default()))
            }
        };
        let holder = segments.get(segments.partition_point(|segment| segment.range.end < len));
        Ok(holder.filter(|segment| segment.range.start < len).map(|segment| segment.digest))
    }

    /// The digest of the first `len` stored entries, if they can be read.
    fn stored_digest(&mut self, spec: &TableSpec, len: u64) -> Result<Option<Digest>, Error> {
        if self.tables.get(&spec.key()).is_none_or(|table| table.capacity() < len) {
            self.tables.remove(&spec.key());
            let stored = StoredTable::open(&**self.archive.storage(), spec);
            let table = unless_damaged(stored.and_then(|stored| stored.map(|stored| stored.load(len)).transpose()))?;
            self.tables.extend(table.flatten().map(|table| (spec.key(), table)));
        }
        Ok(self.tables.get(&spec.key()).and_then(|table| table.digest(len)))
    }
}

/// Replays a log. A digest covers all entries before it, so a segment that changes anything outdates all that lie
/// beyond its start. One that only repeats an earlier segment records a second check of it.
fn current_segments(log: Vec<Segment>) -> Vec<Segment> {
    let mut current: Vec<Segment> = Vec::new();
    for segment in log {
        let place = current.partition_point(|earlier| earlier.range.end <= segment.range.start);
        let is_repeat = |earlier: &Segment| earlier.range == segment.range && earlier.digest == segment.digest;
        if !current.get(place).is_some_and(is_repeat) {
            current.truncate(place);
            current.push(segment);
        }
    }
    current
}
