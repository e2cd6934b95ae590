//! A finite move set. It can have millions of moves, so what is often asked of it is worked out once.

use std::fmt::{self, Write};
use std::hash::{Hash, Hasher};
use std::sync::{Arc, OnceLock};

use crate::Error;
use crate::integrity::{Inspection, Sealed, checksum};

pub(super) struct Listed {
    /// First and last move of each run: ascending, with a gap between any two.
    pub runs: Arc<[(u64, u64)]>,
    checksum_of_runs: u32,
    /// For each run, how many moves it and those before it have.
    counts: OnceLock<Vec<u64>>,
    text: OnceLock<Sealed<String>>,
    hash_of_text: OnceLock<blake3::Hash>,
}

impl Listed {
    pub fn new(runs: Arc<[(u64, u64)]>) -> Listed {
        let checksum_of_runs = checksum(&runs);
        Listed { runs, checksum_of_runs, counts: OnceLock::new(), text: OnceLock::new(), hash_of_text: OnceLock::new() }
    }

    /// How many moves are at most `limit`.
    pub fn how_many(&self, limit: u64) -> u64 {
        let Some(last) = self.runs.partition_point(|run| run.0 <= limit).checked_sub(1) else { return 0 };
        let add = |count: &mut u64, (first, last): &(u64, u64)| {
            *count += last - first + 1;
            Some(*count)
        };
        self.counts.get_or_init(|| self.runs.iter().scan(0, add).collect())[last]
            - self.runs[last].1.saturating_sub(limit)
    }

    /// A list with ranges such as `1-5,9`, or `none`.
    pub fn text(&self) -> &str {
        self.text.get_or_init(|| {
            let mut text = String::new();
            for (first, last) in self.runs.iter() {
                // Writing to a string cannot fail.
                let _ = if first == last { write!(text, "{first},") } else { write!(text, "{first}-{last},") };
            }
            Sealed::new(if text.pop().is_some() { text } else { "none".to_owned() })
        })
    }

    pub fn inspect(&self, inspection: &mut Inspection) -> Result<(), Error> {
        let part = "move set";
        inspection.compare(part, &self.runs, self.checksum_of_runs)?;
        self.text.get().map_or(Ok(()), |text| text.inspect(part, inspection))
    }

    pub fn hash_of_text(&self) -> blake3::Hash {
        *self.hash_of_text.get_or_init(|| blake3::hash(self.text().as_bytes()))
    }
}

impl PartialEq for Listed {
    fn eq(&self, other: &Listed) -> bool {
        Arc::ptr_eq(&self.runs, &other.runs) || self.runs == other.runs
    }
}

impl Eq for Listed {}

impl Hash for Listed {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.runs.hash(state);
    }
}

impl fmt::Debug for Listed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.text())
    }
}
