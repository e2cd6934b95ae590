//! The winning moves of a position whose heaps may be split.

use super::Code;
use crate::subtraction::play::{HeapValues, MOST_LISTED, Solution, too_many_moves};
use crate::{Error, Period, Take};

/// The smaller parts, ascending, of the first `most` ways to leave `left` stones with the value `wanted` after taking
/// `take`. A part of 0 stands for leaving them in one piece.
///
/// With a `period`, the splits repeat once both parts are past the preperiod, so only one period of them is searched.
fn small_parts<E>(
    (code, period): (Code, Option<Period>),
    value: &mut impl FnMut(u64) -> Result<u64, E>,
    (take, left): (usize, u64),
    wanted: u64,
    most: usize,
) -> Result<Vec<u64>, E> {
    let last = code.largest_small_part(take, left);
    let repeating = period.map(|found| (found.preperiod.max(1), found.period));
    let searched = repeating.map_or(last, |(first, period)| last.min(first + period - 1));
    let mut found = Vec::new();
    for small in u64::from(!code.may_leave_whole(take, left))..=searched {
        if found.len() == most {
            break;
        }
        if value(small)? ^ value(left - small)? == wanted {
            found.push(small);
        }
    }
    if let Some((first, period)) = repeating {
        let mut earlier = found.partition_point(|&small| small < first);
        while let Some(small) = found.get(earlier).map(|small| small + period).filter(|&small| small <= last)
            && found.len() < most
        {
            found.push(small);
            earlier += 1;
        }
    }
    Ok(found)
}

/// The first `most` numbers of stones that can be taken from a heap so as to leave the value `wanted`.
pub(crate) fn takes_to<E>(
    game: (Code, Option<Period>),
    mut value: impl FnMut(u64) -> Result<u64, E>,
    heap: u64,
    wanted: u64,
    most: usize,
) -> Result<Vec<u64>, E> {
    let mut found = Vec::new();
    for take in game.0.takes().filter(|&take| take as u64 <= heap) {
        if found.len() < most && !small_parts(game, &mut value, (take, heap - take as u64), wanted, 1)?.is_empty() {
            found.push(take as u64);
        }
    }
    Ok(found)
}

/// Solves a position in normal play, and lists its first `most` winning moves.
pub(crate) fn solve<T>(code: Code, values: &mut T, heaps: &[u64], most: usize) -> Result<Solution, T::Error>
where
    T: HeapValues<Error: From<Error>> + ?Sized,
{
    let (game, most) = ((code, values.period()), most.min(MOST_LISTED + 1));
    let each: Vec<u64> = heaps.iter().map(|&heap| values.value(heap)).collect::<Result<_, _>>()?;
    let xor = each.iter().fold(0, |xor, value| xor ^ value);
    let mut solution = Solution { first_player_wins: xor != 0, nim_value: Some(xor), ..Solution::default() };
    for (heap_index, (&heap, value)) in heaps.iter().zip(each).enumerate().filter(|_| xor != 0) {
        for take in code.takes().filter(|&take| take as u64 <= heap) {
            let (left, room) = (heap - take as u64, most - solution.moves.len());
            for small in small_parts(game, &mut |heap| values.value(heap), (take, left), xor ^ value, room)? {
                solution.moves.push(Take { heap_index, stones: take as u64 });
                solution.leaves.push([small, left - small]);
            }
        }
    }
    if solution.moves.len() > MOST_LISTED { Err(too_many_moves().into()) } else { Ok(solution) }
}
