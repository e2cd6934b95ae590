//! Move sets: which numbers of stones may be taken, or which side lengths flipped, or an octal code.

mod family;
mod listed;

use std::fmt;
use std::ops::RangeInclusive;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::Error;
use crate::splitting::Code;
pub use family::Family;
use listed::Listed;

/// A set of positive move lengths, or the rules of a game that may split heaps. Equal sets compare equal, however they were written.
///
/// ```
/// use mexwave_games::MoveSet;
///
/// assert_eq!(MoveSet::SQUARES.up_to(20).collect::<Vec<_>>(), [1, 4, 9, 16]);
/// assert_eq!(MoveSet::from_moves([9, 3, 1, 2])?.to_string(), "1-3,9");
/// # Ok::<(), mexwave_games::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "Members", into = "Members")]
pub struct MoveSet(Kept);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Kept {
    Family(Family),
    Listed(Arc<Listed>),
    Code(Code),
}

/// A set as it is stored.
#[derive(Serialize, Deserialize)]
enum Members {
    Family(Family),
    /// First and last move of each run: ascending, with a gap between any two.
    Runs(Arc<[(u64, u64)]>),
    Code(String),
}

impl MoveSet {
    /// The moves of Stone Game IV, and the widths of the Flipping Game.
    pub const SQUARES: MoveSet = MoveSet(Kept::Family(Family::Squares));
    /// The heights of the Flipping Game.
    pub const TRIANGULAR: MoveSet = MoveSet(Kept::Family(Family::Triangular));

    /// The finite set of these moves, in any order and with any repeats. A move of 0 is refused.
    pub fn from_moves(moves: impl IntoIterator<Item = u64>) -> Result<MoveSet, Error> {
        MoveSet::from_runs(moves.into_iter().map(|length| length..=length))
    }

    /// The union of these runs of moves. A move of 0, or a run that goes backwards, is refused.
    pub fn from_runs(runs: impl IntoIterator<Item = RangeInclusive<u64>>) -> Result<MoveSet, Error> {
        let mut runs: Vec<(u64, u64)> = runs.into_iter().map(RangeInclusive::into_inner).collect();
        if let Some((first, last)) = runs.iter().find(|(first, last)| *first == 0 || first > last) {
            return Err(Error::InvalidMoves(format!("{first}-{last} is not an ascending range of positive moves")));
        }
        runs.sort_unstable();
        runs.dedup_by(|next, kept| {
            let touches = next.0 - 1 <= kept.1;
            if touches {
                kept.1 = kept.1.max(next.1);
            }
            touches
        });
        Ok(MoveSet(Kept::Listed(Arc::new(Listed::new(runs.into())))))
    }

    /// The game with an octal code of up to 32 digits, such as `0.77`, or one of the names `kayles`, `dawsons-kayles`,
    /// `dawsons-chess`, `officers`, `treblecross` and `grundy`.
    ///
    /// Digit k says what may be left of a heap after taking k stones. It is a sum of 1 (nothing), 2 (one heap) and 4
    /// (two heaps).
    ///
    /// ```
    /// use mexwave_games::{Heaps, Kernel, MoveSet, TableKind, solve_table};
    ///
    /// let kayles = Heaps { max_heap: 7, take: MoveSet::from_code("0.77")? };
    /// assert_eq!(solve_table(Kernel::best(), kayles.table(TableKind::Nim), 8)?.values(), [0, 1, 2, 3, 1, 4, 3, 2]);
    /// # Ok::<(), mexwave_games::Error>(())
    /// ```
    pub fn from_code(text: &str) -> Result<MoveSet, Error> {
        Ok(MoveSet(Kept::Code(text.parse()?)))
    }

    /// Whether this came from [`MoveSet::from_code`].
    pub fn is_code(&self) -> bool {
        self.code().is_some()
    }

    pub(crate) fn code(&self) -> Option<Code> {
        if let Kept::Code(code) = self.0 { Some(code) } else { None }
    }

    /// The command-line option that gives these moves to a heap game: `--take` or `--code`.
    pub fn flag(&self) -> &'static str {
        if self.is_code() { "--code" } else { "--take" }
    }

    /// The family, if this is a named set.
    pub fn family(&self) -> Option<Family> {
        match self.0 {
            Kept::Family(family) => Some(family),
            Kept::Listed(_) | Kept::Code(_) => None,
        }
    }

    /// The first and last move of each maximal run, ascending, if this is a finite set.
    pub fn runs(&self) -> Option<&[(u64, u64)]> {
        match &self.0 {
            Kept::Family(_) | Kept::Code(_) => None,
            Kept::Listed(listed) => Some(&listed.runs),
        }
    }

    /// The moves of at most `limit`, ascending. For a code these are only the numbers of stones that a move may take.
    pub fn up_to(&self, limit: u64) -> Box<dyn Iterator<Item = u64> + '_> {
        match &self.0 {
            Kept::Family(family) => family.up_to(limit),
            Kept::Code(code) => {
                Box::new(code.takes().map(|take| take as u64).filter(move |take| (1..=limit).contains(take)))
            }
            Kept::Listed(listed) => Box::new(
                listed.runs.iter().flat_map(|&(first, last)| first..=last).take_while(move |&length| length <= limit),
            ),
        }
    }

    /// Roughly how many moves are at most `limit`, without listing them. It is exact for a finite set. For a code,
    /// it is the number of moves from a heap of that size.
    pub fn about_how_many(&self, limit: u64) -> f64 {
        match &self.0 {
            Kept::Family(family) => family.about_how_many(limit),
            Kept::Listed(listed) => listed.how_many(limit) as f64,
            Kept::Code(code) => {
                code.plain_takes().count() as f64 + code.splitting_takes().count() as f64 * limit as f64 / 2.0
            }
        }
    }

    /// Whether every move from 1 to `limit` is allowed. Of the families, only `all` counts.
    pub fn has_all_up_to(&self, limit: u64) -> bool {
        self.family() == Some(Family::All)
            || self.runs().and_then(<[_]>::first).is_some_and(|run| run.0 == 1 && run.1 >= limit)
    }

    /// The set as [`Display`](fmt::Display) writes it, or if that is long, its start and a fingerprint.
    pub fn label(&self) -> String {
        const SHOWN_RUNS: usize = 6;
        match self.runs() {
            Some(runs) if runs.len() > 2 * SHOWN_RUNS => {
                let start = Listed::new(runs[..SHOWN_RUNS].into()).text().to_owned();
                format!("{start},... ({} moves, set {})", self.about_how_many(u64::MAX), &self.fingerprint()[..8])
            }
            _ => self.to_string(),
        }
    }

    /// Sixteen hexadecimal digits that identify the set.
    pub fn fingerprint(&self) -> String {
        let hash = match &self.0 {
            Kept::Family(family) => blake3::hash(family.name().as_bytes()),
            Kept::Listed(listed) => listed.hash_of_text(),
            Kept::Code(code) => blake3::hash(code.to_string().as_bytes()),
        };
        hash.to_hex()[..16].to_owned()
    }
}

impl From<Family> for MoveSet {
    fn from(family: Family) -> MoveSet {
        MoveSet(Kept::Family(family))
    }
}

impl TryFrom<Members> for MoveSet {
    type Error = Error;

    fn try_from(members: Members) -> Result<MoveSet, Error> {
        match members {
            Members::Family(family) => Ok(family.into()),
            Members::Code(text) => MoveSet::from_code(&text),
            Members::Runs(runs) => MoveSet::from_runs(runs.iter().map(|&(first, last)| first..=last)),
        }
    }
}

impl From<MoveSet> for Members {
    fn from(set: MoveSet) -> Members {
        match set.0 {
            Kept::Family(family) => Members::Family(family),
            Kept::Listed(listed) => Members::Runs(listed.runs.clone()),
            Kept::Code(code) => Members::Code(code.to_string()),
        }
    }
}

/// A name, a list with ranges such as `1-5,9`, `none`, or a code. File names derive from this text, so it must not change.
impl fmt::Display for MoveSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Kept::Family(family) => f.write_str(family.name()),
            Kept::Listed(listed) => f.write_str(listed.text()),
            Kept::Code(code) => code.fmt(f),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn families_begin_as_the_textbooks_say() {
        let start = |name| MoveSet::from(Family::from_name(name).unwrap()).up_to(24).collect::<Vec<_>>();
        assert_eq!(start("squares"), [1, 4, 9, 16]);
        assert_eq!(start("triangular"), [1, 3, 6, 10, 15, 21]);
        assert_eq!(start("cubes"), [1, 8]);
        assert_eq!(start("pentagonal"), [1, 5, 12, 22]);
        assert_eq!(start("powers-of-2"), [1, 2, 4, 8, 16]);
        assert_eq!(start("fibonacci"), [1, 2, 3, 5, 8, 13, 21]);
        assert_eq!(start("factorials"), [1, 2, 6, 24]);
        assert_eq!(start("primes"), [2, 3, 5, 7, 11, 13, 17, 19, 23]);
        assert_eq!(start("primes-minus-one"), [1, 2, 4, 6, 10, 12, 16, 18, 22]);
        assert_eq!(start("all"), (1..=24).collect::<Vec<_>>());
        assert_eq!(MoveSet::from(Family::Primes).up_to(10_000_000).count(), 664_579);
    }

    #[test]
    fn estimates_are_close() {
        for &family in Family::KNOWN {
            let set = MoveSet::from(family);
            let ratio = set.about_how_many(1_000_000) / set.up_to(1_000_000).count() as f64;
            assert!((0.8..1.25).contains(&ratio), "{family:?}: {ratio}");
        }
    }

    #[test]
    fn a_finite_set_is_counted_exactly() {
        let set = MoveSet::from_runs([2..=4, 7..=7, 9..=12, 20..=u64::MAX]).unwrap();
        assert!((0..30).all(|limit| set.about_how_many(limit) == set.up_to(limit).count() as f64));
    }

    #[test]
    fn spellings_of_one_set_are_equal() {
        let listed = MoveSet::from_moves([3, 1, 2, 2, u64::MAX]).unwrap();
        assert_eq!(listed, MoveSet::from_runs([u64::MAX..=u64::MAX, 2..=3, 1..=2]).unwrap());
        assert!(MoveSet::from_moves([0, 1]).is_err());
    }
}
