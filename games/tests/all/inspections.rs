//! A flipped bit in a table, or in anything that is derived from it, fails the next inspection.

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};

use mexwave_games::{
    Axis, Board, Error, Factors, Family, Kernel, MoveSet, RangeSolver, Slice, Table, TableKind, TableSpec,
    first_unrepeatable_entry, reference, solve_table,
};
use rand::prelude::*;

use crate::common::kernels;
use crate::flips::{self, flip_a_bit};

/// A table for each solver, with a length at which it has made all that it keeps.
fn tables() -> Vec<(TableSpec, u64)> {
    let spec = |kind, moves| TableSpec { kind, moves };
    vec![
        (spec(TableKind::Strip, Family::Triangular.into()), 200_000),
        (spec(TableKind::Nim, MoveSet::SQUARES), 70_000),
        (spec(TableKind::Nim, MoveSet::from_runs([1..=1, 4..=u64::MAX]).unwrap()), 20_000),
        (spec(TableKind::Nim, MoveSet::from_code(".167").unwrap()), 200_000),
        (spec(TableKind::Cold, MoveSet::SQUARES), 2_000_000),
        (spec(TableKind::Cold, MoveSet::from_moves([1]).unwrap()), 600_000),
    ]
}

fn grow(table: &Table, len: u64) {
    while table.len() < len {
        let range = table.len()..len.min(table.len() + table.len() / 3 + 1000);
        table.append(&RangeSolver::new(Kernel::best(), table, range).resolve()).unwrap();
    }
}

#[test]
fn a_flipped_bit_is_found_however_far_the_table_has_grown_since() {
    let mut seen = BTreeSet::new();
    let rng = &mut StdRng::seed_from_u64(0);
    for index in 0..tables().len() {
        // Each gets a move set of its own, which may have the fault.
        let half_grown = || {
            let (spec, len) = tables().swap_remove(index);
            let table = Table::new(spec, 2 * len).unwrap();
            grow(&table, len);
            assert!(table.digest(len).is_some());
            let parts = flips::parts(|inspection| table.inspect_in(inspection).unwrap());
            (table, parts)
        };
        for part in half_grown().1.into_keys() {
            let (table, parts) = half_grown();
            // SAFETY: the table has not changed since it was inspected.
            unsafe { flip_a_bit(rng, &parts[part]) };
            assert_eq!(table.inspect(), Err(Error::MemoryFault { part }), "table {index}");
            // Growing replaces parts of the sieve's index, and the running counts. A solver may crash on the fault.
            let _ = catch_unwind(AssertUnwindSafe(|| grow(&table, table.capacity())));
            assert_eq!(table.inspect(), Err(Error::MemoryFault { part }), "table {index}");
            seen.insert(part);
        }
    }
    let mut expected = BTreeSet::from([
        "values of a table",
        "list of cold heaps",
        "bitmap of cold heaps",
        "digests of a table",
        "list of moves",
        "move set",
        "outline of a table",
        "index of the sieve",
        "running counts of options",
        "list of rare heaps",
    ]);
    if Kernel::best() != Kernel::PORTABLE {
        expected.extend(["byte copy of a table", "list of splits to try"]);
    }
    assert!(seen.is_superset(&expected), "bits were flipped only in {seen:?}");
}

#[test]
fn a_copy_does_not_hide_a_flipped_bit() {
    let table = Table::new(Board::square(1).table(Axis::Width), 100).unwrap();
    table.append(&Slice::of_values(0, vec![1; 100])).unwrap();
    let part = "values of a table";
    let parts = flips::parts(|inspection| table.inspect_in(inspection).unwrap());
    // SAFETY: the table has not changed since it was inspected.
    unsafe { flip_a_bit(&mut StdRng::seed_from_u64(0), &parts[part]) };
    assert_eq!(table.truncated(1).err(), Some(Error::MemoryFault { part }));
}

/// A copy of a table with one entry changed.
fn with_a_wrong_entry(table: &Table, position: u64, entry: u16) -> Table {
    let wrong = Table::new(table.spec().clone(), table.len()).unwrap();
    if table.kind().holds_values() {
        let mut values = table.values().to_vec();
        values[position as usize] = entry;
        wrong.append(&Slice::of_values(0, values)).unwrap();
    } else {
        let is_cold = |&heap: &u64| if heap == position { entry == 0 } else { table.is_cold(heap) };
        wrong.append(&Slice::of_cold(0..table.len(), (0..table.len()).filter(is_cold).collect())).unwrap();
    }
    wrong
}

#[test]
fn computing_a_range_again_finds_just_the_entry_that_the_reference_rejects() {
    for (seed, (spec, len)) in (0..).zip(tables()) {
        let table = solve_table(Kernel::best(), spec.clone(), len.min(100_000)).unwrap();
        let position = StdRng::seed_from_u64(seed).random_range(table.len() / 2..table.len());
        let wrong = with_a_wrong_entry(&table, position, table.entry(position).unwrap() ^ 1);
        assert_ne!(reference::entry(&wrong, position), wrong.entry(position));
        let range = position - 3000..position + 3000;
        for kernel in kernels() {
            assert_eq!(first_unrepeatable_entry(kernel, &table, range.clone()), None, "{spec}, {kernel}");
            assert_eq!(first_unrepeatable_entry(kernel, &wrong, range.clone()), Some(position), "{spec}, {kernel}");
        }
    }
}

#[test]
fn counting_finds_an_entry_that_equals_one_of_its_options() {
    let board = Board::square(10_000);
    let [across, up] = Axis::BOTH.map(|axis| solve_table(Kernel::best(), board.table(axis), 10_001).unwrap());
    for seed in 0..20 {
        let rng = &mut StdRng::seed_from_u64(seed);
        let position = rng.random_range(1..10_000);
        let option = position - board.heights.up_to(position).choose(rng).unwrap();
        let wrong = with_a_wrong_entry(&up, position, up.entry(option).unwrap());
        for kernel in kernels() {
            let found = Factors::count(kernel, &board, [&across, &wrong]).err();
            assert!(
                matches!(found, Some(Error::ContradictoryStrip { position: at, .. }) if at == position),
                "{found:?}"
            );
        }
    }
}
