//! Combines the counts of a board's shards. A shard is a range of positions on one axis, counted as one task.

use super::board::Axis;

/// The counts of both axes of a board, added up for each pair of factors of its value.
///
/// ```
/// use mexwave_games::{Axis, Merge};
///
/// let shards = [(Axis::Width, &[1, 2][..]), (Axis::Width, &[1, 0]), (Axis::Height, &[5, 7])];
/// let merge = Merge::new(&[(1, 3), (3, 1)], shards);
/// assert_eq!(merge.winning_moves(), 2 * 7 + 2 * 5);
/// ```
#[derive(Clone, Debug)]
pub struct Merge {
    /// For each axis and factor pair, the index of that axis's factor among its ascending targets.
    places: [Vec<usize>; 2],
    totals: [Vec<u128>; 2],
}

impl Merge {
    /// Adds up shards, each with a count for every target of its axis. `pairs` are the board's
    /// [`Factors::pairs`](crate::Factors::pairs).
    pub fn new<'a>(pairs: &[(u16, u16)], shards: impl IntoIterator<Item = (Axis, &'a [u64])>) -> Merge {
        let places = <[Vec<u16>; 2]>::from(pairs.iter().copied().unzip::<_, _, Vec<_>, Vec<_>>()).map(|changes| {
            let mut targets = changes.clone();
            targets.sort_unstable();
            changes.iter().map(|change| targets.partition_point(|target| target < change)).collect()
        });
        let mut merge = Merge { places, totals: [vec![0; pairs.len()], vec![0; pairs.len()]] };
        for (axis, counts) in shards {
            let counts = merge.by_pair(axis, counts);
            for (total, count) in merge.totals[axis as usize].iter_mut().zip(counts) {
                *total += count;
            }
        }
        merge
    }

    /// One shard's counts in the order of the pairs.
    pub fn by_pair(&self, axis: Axis, counts: &[u64]) -> Vec<u128> {
        self.places[axis as usize].iter().map(|&place| counts.get(place).map_or(0, |&count| count.into())).collect()
    }

    /// For each factor pair, the count for its factor on `axis`, summed over that axis's shards.
    pub fn totals(&self, axis: Axis) -> &[u128] {
        &self.totals[axis as usize]
    }

    /// The number of winning moves formed by combining `by_pair`, some counts of `axis` in the order of the pairs, with
    /// the totals of the other axis.
    pub fn moves_with(&self, axis: Axis, by_pair: &[u128]) -> u128 {
        let products = by_pair.iter().zip(&self.totals[1 - axis as usize]).map(|(a, b)| a.saturating_mul(*b));
        products.fold(0, u128::saturating_add)
    }

    /// The number of winning first moves.
    pub fn winning_moves(&self) -> u128 {
        self.moves_with(Axis::Width, self.totals(Axis::Width))
    }
}
