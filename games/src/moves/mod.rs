//! Move sets: which numbers of stones may be taken, or which side lengths flipped, or an octal code.

mod code;
mod family;
mod forecast;
mod listed;
mod options;

use std::fmt;
use std::ops::RangeInclusive;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::Error;
use crate::integrity::Inspection;
pub(crate) use code::Code;
pub use family::Family;
use forecast::CachedForecast;
pub(crate) use forecast::Forecast;
use listed::Listed;
pub use options::Take;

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
#[serde(try_from = "StoredRules", into = "StoredRules")]
pub struct MoveSet(Rules);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Rules {
    Family(Family),
    Listed(Arc<Listed>),
    Code(Code, CachedForecast),
}

/// The kinds of heap game that a report tells apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Game {
    /// A move takes a square number of stones.
    StoneGameIv,
    /// A move takes a number of stones from any other set.
    Subtraction,
    /// The moves are given by an octal code.
    Octal,
    /// A move splits a heap into two unequal ones.
    Grundy,
}

/// What whoever asks about Treblecross must be told. The other named games have heaps of their own size.
pub const TREBLECROSS_NOTE: &str =
    "in Treblecross, heap n stands for an empty strip of n - 2 cells, for strips of 3 or more";

impl Game {
    /// The option that gives such a game's moves: `--take` or `--code`.
    pub fn flag(self) -> &'static str {
        match self {
            Game::StoneGameIv | Game::Subtraction => "--take",
            Game::Octal | Game::Grundy => "--code",
        }
    }

    /// Whether its moves are given by a code, and so may split a heap.
    pub fn splits_heaps(self) -> bool {
        matches!(self, Game::Octal | Game::Grundy)
    }

    /// What it is called in a heading.
    pub fn name(self) -> &'static str {
        match self {
            Game::StoneGameIv => "Stone Game IV",
            Game::Subtraction => "Subtraction game",
            Game::Octal => "Octal game",
            Game::Grundy => "Grundy's game",
        }
    }
}

/// A set as it is stored.
#[derive(Serialize, Deserialize)]
enum StoredRules {
    Family(Family),
    /// First and last move of each run: ascending, with a gap between any two.
    Runs(Arc<[(u64, u64)]>),
    Code(String),
}

impl MoveSet {
    /// The moves of Stone Game IV, and the widths of the Flipping Game.
    pub const SQUARES: MoveSet = MoveSet(Rules::Family(Family::Squares));
    /// The heights of the Flipping Game.
    pub const TRIANGULAR: MoveSet = MoveSet(Rules::Family(Family::Triangular));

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
        Ok(MoveSet(Rules::Listed(Arc::new(Listed::new(runs.into())))))
    }

    /// Fails if a bit has flipped in a set that lists its moves.
    pub(crate) fn inspect(&self, inspection: &mut Inspection) -> Result<(), Error> {
        match &self.0 {
            Rules::Listed(listed) => listed.inspect(inspection),
            Rules::Family(_) | Rules::Code(..) => Ok(()),
        }
    }

    /// The powers of `base` from 1 on, as far as 64 bits hold them.
    pub fn powers_of(base: u64) -> Result<MoveSet, Error> {
        match base {
            0 | 1 => Err(Error::InvalidMoves("the base of the powers must be at least 2".into())),
            2 => Ok(Family::PowersOfTwo.into()),
            _ => MoveSet::from_moves(powers(base)),
        }
    }

    /// Every positive number that is not among these, which must be a list.
    ///
    /// ```
    /// use mexwave_games::MoveSet;
    ///
    /// assert_eq!(MoveSet::all_but(&MoveSet::from_moves([2, 3])?)?.label(), "1,4-");
    /// # Ok::<(), mexwave_games::Error>(())
    /// ```
    pub fn all_but(left_out: &MoveSet) -> Result<MoveSet, Error> {
        let not_a_list = || Error::InvalidMoves("only a list of numbers can be left out of all".into());
        let runs = left_out.runs().ok_or_else(not_a_list)?;
        if runs.is_empty() {
            return Ok(Family::All.into());
        }
        let firsts = [Some(1)].into_iter().chain(runs.iter().map(|run| run.1.checked_add(1)));
        let lasts = runs.iter().map(|run| run.0 - 1).chain([u64::MAX]);
        MoveSet::from_runs(
            firsts.zip(lasts).filter_map(|(first, last)| Some(first?..=last)).filter(|run| !run.is_empty()),
        )
    }

    /// Whether it is a list whose last run has no end, which is to say that it goes to the largest heap.
    pub fn is_endless(&self) -> bool {
        self.runs().and_then(<[_]>::last).is_some_and(|&(first, last)| first < last && last == u64::MAX)
    }

    /// In an all-but game, the longest move that is not allowed: 0 for `all`. It is `None` for any other game.
    pub fn largest_excluded(&self) -> Option<u64> {
        if self.family() == Some(Family::All) {
            return Some(0);
        }
        let (first, _) = self.runs()?.last()?;
        self.is_endless().then(|| first - 1)
    }

    /// The shortest text that `--take` or `--code` reads as this set.
    pub fn spelling(&self) -> String {
        const FEWEST_POWERS: usize = 5;
        let text = self.to_string();
        match self.runs() {
            // `1-` is read as the family `all`, which has tables of its own.
            Some([(1, _)]) => text,
            Some(_) if self.is_endless() => text.trim_end_matches(|c: char| c.is_ascii_digit()).to_owned(),
            Some(runs @ [(1, 1), (base, _), ..])
                if runs.len() >= FEWEST_POWERS
                    && powers(*base).map(|power| (power, power)).eq(runs.iter().copied()) =>
            {
                format!("powers-of-{base}")
            }
            _ => text,
        }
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
        Ok(MoveSet::of_code(text.parse()?))
    }

    pub(crate) fn of_code(code: Code) -> MoveSet {
        MoveSet(Rules::Code(code, CachedForecast::default()))
    }

    /// Whether this came from [`MoveSet::from_code`].
    pub fn is_code(&self) -> bool {
        self.code().is_some()
    }

    /// The digits of an octal code, from the one before its point to the last that is not 0. A set has none.
    pub fn digits(&self) -> Vec<u8> {
        self.code().map_or_else(Vec::new, Code::digits)
    }

    pub(crate) fn code(&self) -> Option<Code> {
        // Callers take `None` for a subtraction game, so a new kind of rules must not fall under it unnoticed.
        match self.0 {
            Rules::Code(code, _) => Some(code),
            Rules::Family(_) | Rules::Listed(_) => None,
        }
    }

    /// The forecast of a code's cost. `make` is called only the first time.
    pub(crate) fn forecast(&self, make: impl FnOnce() -> Forecast) -> Forecast {
        match &self.0 {
            Rules::Code(_, cached) => *cached.0.get_or_init(make),
            Rules::Family(_) | Rules::Listed(_) => make(),
        }
    }

    /// The command-line option that gives these moves to a heap game: `--take` or `--code`.
    pub fn flag(&self) -> &'static str {
        self.game().flag()
    }

    /// What a sentence calls the game, if it is an octal game with a name, such as Kayles.
    pub fn title(&self) -> Option<&'static str> {
        self.code()?.title()
    }

    /// The family, if this is a named set.
    pub fn family(&self) -> Option<Family> {
        match self.0 {
            Rules::Family(family) => Some(family),
            Rules::Listed(_) | Rules::Code(..) => None,
        }
    }

    /// The first and last move of each maximal run, ascending, if this is a finite set.
    pub fn runs(&self) -> Option<&[(u64, u64)]> {
        match &self.0 {
            Rules::Family(_) | Rules::Code(..) => None,
            Rules::Listed(listed) => Some(&listed.runs),
        }
    }

    /// The moves of at most `limit`, ascending. For a code these are only the numbers of stones that a move may take.
    pub fn up_to(&self, limit: u64) -> Box<dyn Iterator<Item = u64> + '_> {
        match &self.0 {
            Rules::Family(family) => family.up_to(limit),
            Rules::Code(code, _) => {
                Box::new(code.takes().map(|take| take as u64).filter(move |take| (1..=limit).contains(take)))
            }
            Rules::Listed(listed) => Box::new(
                listed.runs.iter().flat_map(|&(first, last)| first..=last).take_while(move |&length| length <= limit),
            ),
        }
    }

    /// Roughly how many moves are at most `limit`, without listing them. It is exact for a finite set. For a code,
    /// it is the number of moves from a heap of that size.
    pub fn about_how_many(&self, limit: u64) -> f64 {
        match &self.0 {
            Rules::Family(family) => family.about_how_many(limit),
            Rules::Listed(listed) => listed.how_many(limit) as f64,
            Rules::Code(code, _) => {
                code.plain_takes().count() as f64 + code.splitting_takes().count() as f64 * limit as f64 / 2.0
            }
        }
    }

    /// The fewest stones that a move can take from any larger heap, leaving the rest in one piece.
    pub(crate) fn shortest_plain_move(&self) -> Option<u64> {
        match self.code() {
            Some(code) => code.plain_takes().next().map(|take| take as u64),
            None => self.up_to(u64::MAX).next(),
        }
    }

    /// Whether these are the moves of a subtraction game: a set, or a code whose digits are 0 and 3.
    pub(crate) fn only_subtracts(&self) -> bool {
        self.code().is_none_or(Code::only_subtracts)
    }

    /// Whether every move from 1 to `limit` is allowed. Of the families, only `all` counts.
    pub fn has_all_up_to(&self, limit: u64) -> bool {
        self.family() == Some(Family::All)
            || self.runs().and_then(<[_]>::first).is_some_and(|run| run.0 == 1 && run.1 >= limit)
    }

    /// The set as it is typed, or if that is long, its start and a fingerprint.
    pub fn label(&self) -> String {
        const SHOWN_RUNS: usize = 6;
        match self.runs() {
            // No list of powers is longer than this.
            Some(runs) if runs.len() <= 64 && !self.spelling().contains(',') => self.spelling(),
            Some(runs) if runs.len() > 2 * SHOWN_RUNS => {
                let start = Listed::new(runs[..SHOWN_RUNS].into()).text().to_owned();
                format!("{start},... ({} moves, set {})", self.about_how_many(u64::MAX), &self.fingerprint()[..8])
            }
            _ => self.spelling(),
        }
    }

    /// A short name that is safe in a path. File names derive from it, so it must not change.
    pub(crate) fn key(&self) -> String {
        match &self.0 {
            Rules::Family(family) => family.name().to_owned(),
            Rules::Listed(_) => self.fingerprint(),
            Rules::Code(code, _) => format!("code-{}", code.to_string().replace('.', "-")),
        }
    }

    /// Which heap game these moves make.
    pub fn game(&self) -> Game {
        match &self.0 {
            Rules::Family(Family::Squares) => Game::StoneGameIv,
            Rules::Family(_) | Rules::Listed(_) => Game::Subtraction,
            Rules::Code(code, _) if code.unequal => Game::Grundy,
            Rules::Code(..) => Game::Octal,
        }
    }

    /// Whether `name` calls a game Treblecross, whose heap n is a strip of n − 2 cells. See [`TREBLECROSS_NOTE`].
    pub fn is_called_treblecross(name: &str) -> bool {
        name.trim().eq_ignore_ascii_case(code::TREBLECROSS)
    }

    /// Sixteen hexadecimal digits that identify the set.
    pub fn fingerprint(&self) -> String {
        let hash = match &self.0 {
            Rules::Family(family) => blake3::hash(family.name().as_bytes()),
            Rules::Listed(listed) => listed.hash_of_text(),
            Rules::Code(code, _) => blake3::hash(code.to_string().as_bytes()),
        };
        hash.to_hex()[..16].to_owned()
    }
}

fn powers(base: u64) -> impl Iterator<Item = u64> {
    std::iter::successors(Some(1_u64), move |power| power.checked_mul(base))
}

impl From<Family> for MoveSet {
    fn from(family: Family) -> MoveSet {
        MoveSet(Rules::Family(family))
    }
}

impl TryFrom<StoredRules> for MoveSet {
    type Error = Error;

    fn try_from(stored: StoredRules) -> Result<MoveSet, Error> {
        match stored {
            StoredRules::Family(family) => Ok(family.into()),
            StoredRules::Code(text) => MoveSet::from_code(&text),
            StoredRules::Runs(runs) => MoveSet::from_runs(runs.iter().map(|&(first, last)| first..=last)),
        }
    }
}

impl From<MoveSet> for StoredRules {
    fn from(set: MoveSet) -> StoredRules {
        match set.0 {
            Rules::Family(family) => StoredRules::Family(family),
            Rules::Listed(listed) => StoredRules::Runs(listed.runs.clone()),
            Rules::Code(code, _) => StoredRules::Code(code.to_string()),
        }
    }
}

/// A name, a list with ranges such as `1-5,9`, `none`, or a code. File names derive from this text, so it must not change.
impl fmt::Display for MoveSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Rules::Family(family) => f.write_str(family.name()),
            Rules::Listed(listed) => f.write_str(listed.text()),
            Rules::Code(code, _) => code.fmt(f),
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
    fn sets_by_rule_equal_their_lists_and_are_named_by_the_rule() {
        let all_but = |moves: &[u64]| MoveSet::all_but(&MoveSet::from_moves(moves.to_vec()).unwrap()).unwrap();
        assert_eq!(all_but(&[1, 2, 3]), MoveSet::from_runs([4..=u64::MAX]).unwrap());
        assert_eq!([&[][..], &[2, 3], &[1, 5]].map(|moves| all_but(moves).label()), ["all", "1,4-", "2-4,6-"]);
        assert_eq!(all_but(&[u64::MAX]).runs(), Some(&[(1, u64::MAX - 1)][..]));
        assert_eq!(
            [2, 3, 10].map(|base| MoveSet::powers_of(base).unwrap().label()),
            ["powers-of-2", "powers-of-3", "powers-of-10"]
        );
        assert_eq!(MoveSet::from_moves([1, 3, 9, 27, 81]).unwrap().label(), "1,3,9,27,81");
    }

    #[test]
    fn spellings_of_one_set_are_equal() {
        let listed = MoveSet::from_moves([3, 1, 2, 2, u64::MAX]).unwrap();
        assert_eq!(listed, MoveSet::from_runs([u64::MAX..=u64::MAX, 2..=3, 1..=2]).unwrap());
        assert!(MoveSet::from_moves([0, 1]).is_err());
    }
}
