//! Each named game against its own rules, searched on its own board.

use std::collections::HashMap;

use mexwave_games::{MoveSet, TableKind, reference};

type Row = Vec<u8>;

/// The nim-value of a position, given what one move can make of it.
fn value(row: &Row, options: fn(&Row) -> Vec<Row>, known: &mut HashMap<Row, u16>) -> u16 {
    if !known.contains_key(row) {
        let seen: Vec<u16> = options(row).iter().map(|next| value(next, options, known)).collect();
        known.insert(row.clone(), (0..).find(|value| !seen.contains(value)).unwrap());
    }
    known[row]
}

/// Every way to mark `len` adjacent empty cells, if `is_legal` says so of the result.
fn marks(row: &Row, len: usize, is_legal: fn(&Row) -> bool) -> Vec<Row> {
    let starts = row.windows(len).enumerate().filter(|(_, cells)| cells.iter().all(|&cell| cell == 0));
    starts.map(|(at, _)| [&row[..at], &vec![1; len], &row[at + len..]].concat()).filter(is_legal).collect()
}

fn values_of(name: &str) -> Vec<u16> {
    reference::values(TableKind::Nim, &MoveSet::from_code(name).unwrap(), 16)
}

#[test]
fn the_named_games_of_a_row_have_heaps_of_its_length() {
    type Options = fn(&Row) -> Vec<Row>;
    let games: [(&str, Options); 3] = [
        // Knock down one pin, or two that are adjacent.
        ("kayles", |row| [marks(row, 1, |_| true), marks(row, 2, |_| true)].concat()),
        ("dawsons-kayles", |row| marks(row, 2, |_| true)),
        // A pawn's advance forces the captures that empty the files beside it.
        ("dawsons-chess", |row| marks(row, 1, |next| !next.windows(2).any(|pair| pair == [1, 1]))),
    ];
    for (name, options) in games {
        let searched: Vec<u16> = (0..13).map(|len| value(&vec![0; len], options, &mut HashMap::new())).collect();
        assert_eq!(searched, values_of(name)[..13], "{name}");
    }
}

#[test]
fn an_officer_leaves_and_his_men_form_one_or_two_groups() {
    let options = |heaps: &Row| {
        let ways = (0..heaps.len()).flat_map(|at| (1..heaps[at]).map(move |part| (at, part)));
        let after = |(at, part): (usize, u8)| {
            let mut next = [&heaps[..at], &heaps[at + 1..], &[part, heaps[at] - 1 - part]].concat();
            next.sort_unstable();
            next
        };
        ways.map(after).collect()
    };
    let searched: Vec<u16> = (0..13).map(|heap| value(&vec![heap], options, &mut HashMap::new())).collect();
    assert_eq!(searched, values_of("officers")[..13]);
}

#[test]
fn a_strip_of_treblecross_is_a_heap_that_is_larger_by_two() {
    // Whoever makes three in a row wins, so nothing follows that.
    let options =
        |row: &Row| if row.windows(3).any(|cells| cells == [1; 3]) { Vec::new() } else { marks(row, 1, |_| true) };
    let heaps = values_of("treblecross");
    let known = &mut HashMap::new();
    for strip in 3..14 {
        assert_eq!(value(&vec![0; strip], options, known) == 0, heaps[strip + 2] == 0, "{strip}");
    }
}
