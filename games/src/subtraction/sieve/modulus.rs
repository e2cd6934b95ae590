//! Chooses the modulus from a sample of the table. No result depends on the choice.

use crate::Table;

/// The largest modulus tried. A larger one separates the classes better, but the joins grow as its square.
const LARGEST: u64 = 136;
/// A table must have this many heaps for each modulus tried, so that choosing costs little beside sieving.
const HEAPS_PER_MODULUS: u64 = 1 << 14;
/// How many cold heaps, and how many moves, are sampled.
const SAMPLE: usize = 1 << 11;
/// About how many marks a heap receives before its row is nearly all hot.
const MARKS_TO_KILL: f32 = 8.0;
/// A class denser than this costs no more than this, since it is ORed as a bitmap.
const DENSE: f32 = 1.0 / 200.0;
/// A row with more survivors than this must take all its marks.
const OPEN: f32 = 1.0 / 2000.0;

/// The two moduli that promise the least work past the first `len` heaps, best first.
pub(super) fn two_best(table: &Table, len: u64) -> [u64; 2] {
    let cold: Vec<u64> = table.cold_heaps(len / 2..len).take(SAMPLE).collect();
    let Some(&last) = cold.last() else { return [1, 2] };
    let density = cold.len() as f32 / (last + 1 - len / 2) as f32;
    let moves: Vec<u64> = table.spec().moves.up_to(len).take(SAMPLE).collect();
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

/// Shares out `total` among the residues as the sample does.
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
            (marks + count * density, work + count * density.min(DENSE))
        });
        work * (MARKS_TO_KILL / marks + densities[target] / OPEN).min(1.0)
    };
    (0..densities.len()).map(row).sum::<f32>() / densities.len() as f32
}
