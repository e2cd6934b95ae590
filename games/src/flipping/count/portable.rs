//! Counting in plain Rust, in loops that the compiler turns into the baseline vector instructions.

use std::ops::Range;

/// The positions in a tile. Every move is applied to one tile before the next is read, so a tile should fit in L1.
const TILE: usize = 1 << 13;
/// Pairs compared at once. A larger group amortises the cost of each target, but lets fewer targets be ruled out.
const GROUP: usize = 512;
/// With more targets than this, a histogram is faster than comparing with each.
const MAX_COMPARED: usize = 16;

pub(super) fn count(values: &[u16], positions: Range<usize>, moves: &[usize], targets: &[u16]) -> Vec<u64> {
    if targets.len() <= MAX_COMPARED {
        let mut counts = vec![0; targets.len()];
        for_each_run(values, positions, moves, |upper, lower| {
            compare(upper, lower, targets, &mut counts);
        });
        return counts;
    }
    let mut histogram = vec![0; 1 << 16];
    for_each_run(values, positions, moves, |upper, lower| tally(upper, lower, &mut histogram));
    targets.iter().map(|&target| histogram[usize::from(target)]).collect()
}

fn for_each_run(values: &[u16], positions: Range<usize>, moves: &[usize], mut visit: impl FnMut(&[u16], &[u16])) {
    for start in positions.clone().step_by(TILE) {
        let end = positions.end.min(start + TILE);
        for &length in moves.iter().take_while(|&&length| length < end) {
            let start = start.max(length);
            visit(&values[start..end], &values[start - length..end - length]);
        }
    }
}

/// Neighbouring entries share their high bits, so within a group most targets cannot occur.
fn compare(upper: &[u16], lower: &[u16], targets: &[u16], counts: &mut [u64]) {
    let mut buffer = [0; GROUP];
    for (upper, lower) in upper.chunks(GROUP).zip(lower.chunks(GROUP)) {
        let xors = &mut buffer[..upper.len()];
        let (mut ever, mut always) = (0, u16::MAX);
        for (xor, (a, b)) in xors.iter_mut().zip(upper.iter().zip(lower)) {
            *xor = a ^ b;
            ever |= *xor;
            always &= *xor;
        }
        for (&target, count) in targets.iter().zip(&mut *counts) {
            if target & !ever == 0 && always & !target == 0 {
                *count += u64::from(xors.iter().map(|&xor| u16::from(xor == target)).sum::<u16>());
            }
        }
    }
}

#[inline(always)]
pub(super) fn tally(upper: &[u16], lower: &[u16], histogram: &mut [u64]) {
    let histogram = &mut histogram[..1 << 16];
    let (upper, upper_rest) = upper.as_chunks::<4>();
    let (lower, lower_rest) = lower.as_chunks::<4>();
    let word = |four: &[u16; 4]| four.iter().rfold(0, |word, &value| word << 16 | u64::from(value));
    for (a, b) in upper.iter().zip(lower) {
        let xors = word(a) ^ word(b);
        for shift in [0, 16, 32, 48] {
            histogram[usize::from((xors >> shift) as u16)] += 1;
        }
    }
    for (a, b) in upper_rest.iter().zip(lower_rest) {
        histogram[usize::from(a ^ b)] += 1;
    }
}
