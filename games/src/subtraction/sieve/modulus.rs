//! Chooses the modulus of the sieve's residue classes from a sample of the table. No result depends on the choice.

use crate::table::snapshot::Snapshot;

/// The largest modulus tried. A larger one separates cold heaps from hot ones better, but the number of pairs of
/// classes to join grows as its square.
const LARGEST: u64 = 136;
/// A table must have this many heaps for each modulus tried, so that choosing costs little beside sieving.
const HEAPS_PER_MODULUS: u64 = 1 << 14;
/// How many cold heaps, and how many moves, are sampled at least and at most. A small sample makes the classes of a
/// large modulus look more uneven than they are, and a choice lasts for most of a table's work.
const SAMPLES: (u64, u64) = (1 << 11, 1 << 16);
/// Between those bounds, the sample has one member for this many heaps of the table.
const HEAPS_PER_SAMPLED: u64 = 1 << 18;
/// The mean number of marks per heap after which nearly all the heaps of a row are hot.
const MARKS_TO_SATURATE: f32 = 8.0;
/// The density above which a class is ORed as a bitmap, so that its cost stops growing.
const BITMAP_DENSITY: f32 = 1.0 / 200.0;
/// A row with a higher density of cold heaps than this cannot stop early: every mark must be applied to it.
const NO_EARLY_STOP_DENSITY: f32 = 1.0 / 2000.0;

/// The two moduli with the least estimated work for the heaps after the first `len`, best first.
pub(super) fn two_best(table: Snapshot, len: u64) -> [u64; 2] {
    let sample = (len / HEAPS_PER_SAMPLED).clamp(SAMPLES.0, SAMPLES.1) as usize;
    let cold: Vec<u64> = table.cold_heaps(len / 2..len).take(sample).collect();
    let Some(&last) = cold.last() else { return [1, 2] };
    let density = cold.len() as f32 / (last + 1 - len / 2) as f32;
    let moves: Vec<u64> = table.spec().moves.up_to(len).take(sample).collect();
    let move_count = table.spec().moves.about_how_many(len) as f32;
    let mut costs: Vec<(f32, u64)> = (1..=(len / HEAPS_PER_MODULUS).clamp(2, LARGEST))
        .map(|modulus| {
            let densities = by_residue(&cold, modulus, density * modulus as f32);
            let overhead = 1.0 + modulus as f32 / 512.0;
            (overhead * cost_of_a_heap(&densities, &by_residue(&moves, modulus, move_count)), modulus)
        })
        .collect();
    costs.sort_by(|a, b| a.0.total_cmp(&b.0));
    [costs[0].1, costs[1].1]
}

/// Divides `total` among the residues in proportion to their frequency in the sample.
fn by_residue(sample: &[u64], modulus: u64, total: f32) -> Vec<f32> {
    let mut shares = vec![0.0; modulus as usize];
    let share = total / sample.len() as f32;
    sample.iter().for_each(|member| shares[(member % modulus) as usize] += share);
    shares
}

/// The mean work for a heap, in marks, given each class's density of cold heaps and its number of moves.
fn cost_of_a_heap(densities: &[f32], moves: &[f32]) -> f32 {
    let row = |target: usize| {
        let leading_here = moves[..=target].iter().rev().chain(moves[target + 1..].iter().rev());
        let (marks, work) = densities.iter().zip(leading_here).fold((0.0, 0.0), |(marks, work), (&density, count)| {
            (marks + count * density, work + count * density.min(BITMAP_DENSITY))
        });
        work * (MARKS_TO_SATURATE / marks + densities[target] / NO_EARLY_STOP_DENSITY).min(1.0)
    };
    (0..densities.len()).map(row).sum::<f32>() / densities.len() as f32
}
