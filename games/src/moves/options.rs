//! The options of one heap: what each move takes, and what it leaves.

use super::{Family, MoveSet, Rules};
use crate::period::Period;

/// A move in a position of several heaps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Take {
    /// Which heap, counted from 0.
    pub heap_index: usize,
    /// How many stones are taken.
    pub stones: u64,
}

impl MoveSet {
    /// Whether this is one of the moves. For a code, whether any move takes that many stones.
    pub fn has_move(&self, length: u64) -> bool {
        match &self.0 {
            Rules::Family(Family::All) => length > 0,
            Rules::Listed(listed) => {
                let run = listed.runs.partition_point(|&(_, last)| last < length);
                listed.runs.get(run).is_some_and(|&(first, _)| first <= length)
            }
            Rules::Family(_) | Rules::Code(..) => self.takes(length).last() == Some(length),
        }
    }

    /// Whether a move may take `take` stones from a heap, and leave just these two `parts` of it, the smaller first. A
    /// part of 0 stands for none.
    pub fn may_leave(&self, take: u64, [small, large]: [u64; 2]) -> bool {
        match self.code() {
            _ if !self.has_move(take) => false,
            None => small == 0,
            Some(code) if small == 0 => code.may_leave_whole(take as usize, large),
            Some(code) => small <= code.largest_small_part(take as usize, small.saturating_add(large)),
        }
    }

    /// The move from a heap that takes the fewest stones, with the parts that it leaves. `None` if it has no move.
    pub fn first_move(&self, heap: u64) -> Option<(u64, [u64; 2])> {
        let with_part = |take: u64, small: u64| {
            let large = (heap - take).checked_sub(small).filter(|&large| small <= large)?;
            self.may_leave(take, [small, large]).then_some((take, [small, large]))
        };
        self.takes(heap).find_map(|take| with_part(take, 0).or_else(|| with_part(take, 1)))
    }

    /// The numbers of stones that a move may take from a heap, ascending. A split that takes none counts as 0.
    pub(crate) fn takes(&self, heap: u64) -> impl Iterator<Item = u64> + '_ {
        let splits_freely = matches!(self.0, Rules::Code(code, _) if code.takes().next() == Some(0));
        splits_freely.then_some(0).into_iter().chain(self.up_to(heap))
    }

    /// The smaller parts, ascending, of the first `most` ways to leave the value `wanted` after taking `take` stones
    /// from a heap. A part of 0 stands for leaving the rest in one piece.
    ///
    /// With a `period`, the splits repeat once both parts are past the preperiod, so only one period of them is searched.
    pub(crate) fn small_parts<E>(
        &self,
        period: Option<Period>,
        mut value: impl FnMut(u64) -> Result<u64, E>,
        (heap, take): (u64, u64),
        wanted: u64,
        most: usize,
    ) -> Result<Vec<u64>, E> {
        let left = heap - take;
        let (may_stay_whole, last) = match self.0 {
            Rules::Code(code, _) => {
                (code.may_leave_whole(take as usize, left), code.largest_small_part(take as usize, left))
            }
            Rules::Family(_) | Rules::Listed(_) => (true, 0),
        };
        let repeating = period.map(|found| (found.preperiod.max(1), found.period));
        let searched = repeating.map_or(last, |(first, period)| last.min(first + period - 1));
        let mut found = Vec::new();
        for small in u64::from(!may_stay_whole)..=searched {
            if found.len() == most {
                break;
            }
            let of_small = if small == 0 { 0 } else { value(small)? };
            if of_small ^ value(left - small)? == wanted {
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
        &self,
        period: Option<Period>,
        mut value: impl FnMut(u64) -> Result<u64, E>,
        heap: u64,
        wanted: u64,
        most: usize,
    ) -> Result<Vec<u64>, E> {
        let to_wanted = |take| match self.small_parts(period, &mut value, (heap, take), wanted, 1) {
            Ok(parts) => (!parts.is_empty()).then_some(Ok(take)),
            Err(error) => Some(Err(error)),
        };
        self.takes(heap).filter_map(to_wanted).take(most).collect()
    }
}
