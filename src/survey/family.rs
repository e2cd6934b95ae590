//! Families of games, each in a fixed order.

use std::fmt;
use std::ops::Range;

use mexwave_games::{MAX_PERIOD_MOVE, MoveSet};

use crate::{Error, Result};

const MOST_MOVES: u64 = 1000;
const MOST_GAMES: u64 = 1 << 63;

/// The games of a survey.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SetFamily {
    /// Every set of `count` moves with none above `largest`, in lexicographic order: 1,2 then 1,3 and so on.
    Moves {
        /// How many moves each set has.
        count: u64,
        /// The bound on them.
        largest: u64,
    },
    /// Every set whose largest move is this, in the order of the binary numbers whose bit i stands for the move i + 1.
    Largest(u64),
    /// Every octal code of at most this many digits, in numerical order: first those with 0 before the point, then 4.
    Digits(u64),
    /// The games that were given to [`Survey::of_games`](crate::Survey::of_games).
    #[non_exhaustive]
    Listed {
        /// How many they are.
        count: u64,
    },
}

/// The number of ways to choose `k` of `n`, or if that is above [`MOST_GAMES`], a number that is too.
fn choose(n: u64, k: u64) -> u64 {
    let Some(rest) = n.checked_sub(k) else { return 0 };
    let step = |ways: u64, i: u64| u64::try_from(u128::from(ways) * u128::from(n - i) / u128::from(i + 1)).ok();
    (0..k.min(rest)).try_fold(1, step).unwrap_or(u64::MAX)
}

impl SetFamily {
    /// How many games it has. It is an error if there are none, or more than 2^63.
    pub fn size(self) -> Result<u64> {
        let size = match self {
            SetFamily::Moves { count, largest } if count > MOST_MOVES || largest > MAX_PERIOD_MOVE => {
                return Err(Error::invalid(format!(
                    "a survey's sets can have at most {MOST_MOVES} moves, none above 2^26"
                )));
            }
            SetFamily::Moves { count: 0, .. } | SetFamily::Largest(0) | SetFamily::Digits(0) => 0,
            SetFamily::Listed { count } => count,
            SetFamily::Moves { count, largest } => choose(largest, count),
            SetFamily::Largest(largest) if largest <= 64 => 1 << (largest - 1),
            SetFamily::Digits(digits) if digits <= 20 => 2 << (3 * digits),
            SetFamily::Largest(_) | SetFamily::Digits(_) => u64::MAX,
        };
        match size {
            0 => Err(Error::invalid("the family has no game")),
            1..=MOST_GAMES => Ok(size),
            _ => Err(Error::invalid("the family has more than 2^63 games, which is too many to count")),
        }
    }

    /// The sets with these numbers as words, in which bit i stands for the move i + 1, if no move is above 64.
    pub(super) fn words(self, games: Range<u64>) -> Option<Vec<u64>> {
        match self {
            SetFamily::Largest(largest) => Some(games.map(|game| game | 1 << (largest - 1)).collect()),
            SetFamily::Digits(_) | SetFamily::Listed { .. } => None,
            SetFamily::Moves { count, largest } => {
                let word =
                    |game| combination(count, largest, game).iter().fold(0, |word, length| word | 1 << (length - 1));
                (largest <= 64).then(|| games.map(word).collect())
            }
        }
    }

    /// The game with this number. A family that is listed has it in `list`.
    pub(super) fn game(self, game: u64, list: &[MoveSet]) -> Result<MoveSet> {
        Ok(match self {
            SetFamily::Listed { .. } => {
                Ok(list.get(game as usize).ok_or_else(|| Error::invalid("this survey has no list of games"))?.clone())
            }
            SetFamily::Largest(largest) => {
                MoveSet::from_moves((1..largest).filter(|length| game >> (length - 1) & 1 == 1).chain([largest]))
            }
            SetFamily::Moves { count, largest } => MoveSet::from_moves(combination(count, largest, game)),
            SetFamily::Digits(digits) => {
                let before = 4 * (game >> (3 * digits));
                let after = game % (1 << (3 * digits));
                let width = digits as usize;
                MoveSet::from_code(&format!("{before}.{after:0width$o}"))
            }
        }?)
    }
}

/// The set with this number among those of `count` moves up to `largest`, ascending.
fn combination(count: u64, largest: u64, game: u64) -> Vec<u64> {
    // Counted from the last set, a set's number is the sum of C(largest − move, moves from that one on).
    let mut from_last = choose(largest, count) - 1 - game;
    let next_move = |left: u64| {
        let mut fits = left - 1;
        let mut too_large = largest;
        while fits + 1 < too_large {
            let tried = fits.midpoint(too_large);
            if choose(tried, left) <= from_last {
                fits = tried;
            } else {
                too_large = tried;
            }
        }
        from_last -= choose(fits, left);
        largest - fits
    };
    (1..=count).rev().map(next_move).collect()
}

/// The flags that name it.
impl fmt::Display for SetFamily {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            SetFamily::Moves { count, largest } => write!(f, "--moves {count} --largest-up-to {largest}"),
            SetFamily::Listed { count } => write!(f, "a list of {count} games"),
            SetFamily::Digits(digits) => write!(f, "--digits {digits}"),
            SetFamily::Largest(largest) => write!(f, "--largest {largest}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sets_of_k_moves_come_once_each_in_lexicographic_order() {
        for count in 1..=9 {
            let family = SetFamily::Moves { count, largest: 9 };
            let all = (0..512_u64).filter(|word| u64::from(word.count_ones()) == count);
            let mut all: Vec<Vec<u64>> =
                all.map(|word| (1..=9).filter(|length| word >> (length - 1) & 1 == 1).collect()).collect();
            all.sort();
            assert_eq!((0..family.size().unwrap()).map(|game| combination(count, 9, game)).collect::<Vec<_>>(), all);
        }
        let vast = SetFamily::Moves { count: 30, largest: 64 };
        assert_eq!(combination(30, 64, vast.size().unwrap() - 1), (35..=64).collect::<Vec<_>>());
    }
}
