//! The figures that a survey's rows can have.

use mexwave_games::figures::{Distribution, ScanFigures};
use mexwave_games::{MAX_NIM_HEAP, MoveSet, TableKind, TableSpec};
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::values::{Provider, Source};

/// The figures of one game's nim-values. Only a code has a mask and rare heaps.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RowFigures {
    /// The largest heap that they cover.
    pub max_heap: u64,
    /// The largest value.
    pub largest: u16,
    /// The first heap that has it.
    pub largest_first_at: u64,
    /// How many heaps have each value.
    pub histogram: Vec<u64>,
    /// How many heaps have the value 0.
    pub cold_count: u64,
    /// The largest of them.
    pub last_cold: u64,
    /// The mask that leaves the fewest rare heaps.
    pub mask: Option<u16>,
    /// The parity of the heaps for which rare and common swap, if any.
    pub mask_swaps_for: Option<String>,
    /// How many heaps are rare.
    pub rare_count: Option<u64>,
    /// The largest of them.
    pub last_rare: Option<u64>,
    /// The digest of a table of those heaps.
    pub digest: String,
}

impl From<ScanFigures> for RowFigures {
    fn from(figures: ScanFigures) -> RowFigures {
        let splitting = figures.splitting;
        RowFigures {
            max_heap: figures.max_heap,
            largest: figures.largest,
            largest_first_at: figures.largest_first_at,
            histogram: splitting.histogram,
            cold_count: splitting.cold_count,
            last_cold: splitting.last_cold,
            mask: Some(splitting.mask),
            mask_swaps_for: splitting.mask_swaps_for,
            rare_count: Some(splitting.rare_count),
            last_rare: splitting.last_rare,
            digest: figures.digest,
        }
    }
}

impl RowFigures {
    /// The figures of a subtraction game's heaps `0..=up_to`, from a table. They are `None` if `carry_on`, which is told
    /// the share that is done, has returned `false`.
    pub(super) fn of_set(
        provider: &Provider,
        moves: &MoveSet,
        up_to: u64,
        carry_on: &dyn Fn(f64) -> bool,
    ) -> Result<Option<RowFigures>> {
        let len = up_to.min(MAX_NIM_HEAP) + 1;
        let mut source = Source::open(provider, &TableSpec { kind: TableKind::Nim, moves: moves.clone() }, len)?;
        let share = source.share_of_work(len);
        let Some(table) = source.hold(len, &mut |len| carry_on(share(len)))? else { return Ok(None) };
        let Distribution { max_heap, largest, largest_first_at, histogram, cold_count, last_cold, .. } =
            Distribution::of_values(&table.values()[..len as usize]);
        let digest = table.digest(len);
        table.inspect()?;
        Ok(digest.map(|digest| RowFigures {
            max_heap,
            largest,
            largest_first_at,
            histogram,
            cold_count,
            last_cold,
            mask: None,
            mask_swaps_for: None,
            rare_count: None,
            last_rare: None,
            digest: digest.to_string(),
        }))
    }
}
