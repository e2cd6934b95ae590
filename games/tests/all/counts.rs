//! Every counting kernel against the reference.

use crate::common::kernels;
use mexwave_games::{
    Board, Family, MoveSet, PairCounts, TableKind, Targets, count_pairs, reference, winning_move_count,
};
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

fn check(case: &str, values: &[u16], positions: std::ops::Range<u64>, moves: &[u64], targets: Vec<u16>) {
    let targets = Targets::new(targets);
    let histogram = reference::histogram(values, positions.clone(), moves);
    let by_target = targets.values().iter().map(|&target| histogram[usize::from(target)]).collect();
    let expected = PairCounts { by_target, unchanged: histogram[0] };
    for kernel in kernels() {
        assert_eq!(count_pairs(kernel, values, positions.clone(), moves, &targets), expected, "{kernel}, {case}");
    }
}

/// Values below `2^bits` that mostly share their high bits with their neighbours.
fn wandering(rng: &mut StdRng, len: usize, bits: u32) -> Vec<u16> {
    // `rand` is slow in a debug build, so it only seeds a linear congruential generator.
    let mut value = 0;
    let mut state = rng.random::<u64>();
    let calm = rng.random_range(1..=bits);
    let mut step = || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        let changed = if (state >> 24).is_multiple_of(700) { bits } else { calm };
        value ^= (state >> (64 - changed)) as u16;
        value
    };
    (0..len).map(|_| step()).collect()
}

#[test]
fn kernels_agree_on_any_width_of_values_and_any_number_of_targets() {
    for seed in 0..208 {
        let rng = &mut StdRng::seed_from_u64(seed);
        let bits = 1 + seed as u32 % 16;
        let wanted = [1, 2, 6, 16, 17, 30, 60, 110, 134, 190, 255, 700, 3000][seed as usize % 13];
        // The longest tables cross tiles, and the others only blocks or vectors.
        let len = [1, 70, 300, 9000, 20_000, 20_000, 450_000][seed as usize % 7];
        let values = wandering(rng, len, bits);
        let mut moves: Vec<u64> = (0..6).map(|_| rng.random_range(1..=len as u64 + 1)).chain([1, 64, 8192]).collect();
        moves.sort_unstable();
        moves.dedup();
        let target_bits = if seed % 5 == 0 { 16 } else { bits };
        let targets = (0..wanted).map(|_| rng.random_range(0..1_u32 << target_bits) as u16).collect();
        let positions = rng.random_range(0..=len as u64 / 3)..len as u64 - rng.random_range(0..=len as u64 / 9);
        check(&format!("seed {seed}"), &values, positions, &moves, targets);
    }
}

/// A board whose value is below 256 asks for every small change, and for a few larger ones.
#[test]
fn kernels_agree_on_most_small_targets_beside_any_number_of_others() {
    for seed in 0..56 {
        let rng = &mut StdRng::seed_from_u64(seed);
        let bits = 7 + seed as u32 % 8;
        let values = wandering(rng, 30_000, bits);
        let mut targets: Vec<u16> = (1..256).filter(|_| seed % 3 > 0 || rng.random_bool(0.52)).collect();
        let others = [0, 2, 20, 70, 150, 220, 600][seed as usize % 7];
        targets.extend((0..others).map(|_| rng.random_range(256..2 << bits.max(8))));
        check(&format!("seed {seed}"), &values, rng.random_range(0..99)..30_000, &[1, 37, 640, 9001], targets);
    }
}

#[test]
fn kernels_agree_when_every_pair_hits() {
    let values: Vec<u16> = (0..300_000).map(|position| position as u16 % 2 * 77).collect();
    check("one target", &values, 0..300_000, &[1, 3, 5], vec![77]);
    check("all bytes", &values, 0..300_000, &[1, 3, 5], (1..256).collect());
    check("two banks", &values, 0..300_000, &[1, 3, 5], (1..100).collect());
}

#[test]
fn kernels_agree_on_a_real_table() {
    let values = reference::values(TableKind::Strip, &MoveSet::TRIANGULAR, 30_000);
    let moves: Vec<u64> = MoveSet::TRIANGULAR.up_to(30_000).collect();
    check("few targets", &values, 0..30_000, &moves, vec![3, 40, 97]);
    check("all bytes", &values, 1234..29_999, &moves, (1..256).chain([300, 301]).collect());
}

#[test]
fn a_wide_value_late_in_the_table_is_counted_exactly() {
    let mut values = wandering(&mut StdRng::seed_from_u64(1), 400_000, 6);
    values[399_000] |= 1 << 15;
    check("wide", &values, 0..400_000, &[1, 500], (1..64).chain(1 << 15..(1 << 15) + 64).collect());
}

#[test]
fn nothing_is_counted_outside_the_table() {
    let targets = Targets::new(vec![1]);
    for kernel in kernels() {
        assert_eq!(count_pairs(kernel, &[0, 1, 0], 0..u64::MAX, &[1, 3, u64::MAX], &targets).by_target, [2]);
        assert_eq!(count_pairs(kernel, &[0, 1, 0], 7..9, &[1], &targets).by_target, [0]);
        assert_eq!(count_pairs(kernel, &[0, 1, 0], 0..3, &[], &targets).by_target, [0]);
    }
}

#[test]
fn a_large_board_has_its_published_count() {
    assert_eq!(winning_move_count(&Board::square(100_000)).unwrap(), 2_475_200_726_993);
}

/// Long stretches of one high byte, as real tables have, on both sides of 2^15 and with up to 256 targets in one.
#[test]
fn kernels_agree_where_the_high_byte_seldom_changes() {
    for seed in 0..48 {
        let rng = &mut StdRng::seed_from_u64(seed);
        let mut values = wandering(rng, 40_000, 8);
        let highs = [0x00, 0x01, 0x7f, 0x80, 0xff];
        for stretch in values.chunks_mut([63, 300, 1000, 9000][seed as usize % 4]) {
            let high = highs[rng.random_range(0..highs.len())];
            for value in stretch.iter_mut() {
                *value |= high << 8;
            }
        }
        let mut targets: Vec<u16> = (0..1 + seed % 16).map(|_| rng.random::<u16>() & 0x80ff).collect();
        targets.extend((seed % 5 == 0).then_some(0x8000..=0x80ff).into_iter().flatten().chain([0xff07]));
        check(&format!("seed {seed}"), &values, rng.random_range(0..300)..40_000, &[1, 70, 256, 8191, 20_011], targets);
    }
}

/// In one row with every width legal, the one winning change is the whole strip's value, here above 2^14.
#[test]
fn a_board_whose_only_target_is_large_has_the_count_of_the_reference() {
    let board = Board { widths: Family::All.into(), ..Board::new(17_000, 1) };
    assert_eq!(winning_move_count(&board).unwrap(), reference::winning_move_count(&board).unwrap());
    let values: Vec<u16> = (0..2000).map(|position| (position % 3) << 14).collect();
    check("large targets alone", &values, 0..2000, &[1, 5], (1..40).map(|low| 1 << 14 | (low - 1)).collect());
}

/// Each window has its own plan. These tables move through windows of every width, with from none to all of their
/// changes as targets, so that each method and each size of filter meets pieces that start and end anywhere.
#[test]
fn kernels_agree_on_windows_of_every_width_and_density() {
    for seed in 0..72 {
        let rng = &mut StdRng::seed_from_u64(seed);
        let width = 8 + seed as u32 % 9;
        let one_in = [1, 2, 8, 16, 40, 100, 300, 3000][seed as usize / 9];
        let mut values: Vec<u16> = wandering(rng, 20_000, 16).iter().map(|value| value >> (16 - width)).collect();
        let tops = [0, rng.random(), rng.random::<u16>()];
        for stretch in values.chunks_mut(rng.random_range(700..9000)) {
            let top = tops[rng.random_range(0..tops.len())];
            for value in stretch.iter_mut() {
                *value ^= top;
            }
        }
        let targets = (1..=u16::MAX).filter(|&target| (u64::from(target) * 40_503 + seed) % 65_537 % one_in == 0);
        let positions = rng.random_range(0..999)..rng.random_range(19_000..20_000);
        check(&format!("seed {seed}"), &values, positions, &[1, 129, 511, 7000], targets.collect());
    }
}

/// A piece's window must take in every entry that it reaches, however its start lies in a cell.
#[test]
fn a_lone_entry_of_another_page_is_counted_wherever_it_lies() {
    for stray in 1000..1700 {
        let mut values: Vec<u16> = (0..2400).map(|position| position % 7).collect();
        values[stray] = 0x100;
        check(&format!("at {stray}"), &values, 301..2400, &[1, 127, 300], vec![1, 2, 0x101, 0x102]);
    }
}
