//! The sections about the Flipping Game.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use mexwave_games::MoveSet;

use super::Limits;
use crate::report::document::{Block, Card, Cell, Picture, Section, Table, Topic};
use crate::report::job::{Count, Factor, FlipReport, ShardReport};
use crate::report::{board_reason, terms, words};

/// With more shards than this, the report shows totals per worker instead of one row per shard.
const MOST_SHOWN_SHARDS: usize = 16;

pub fn card(flip: &FlipReport) -> Card {
    let note = format!("winning first moves on the {}", rules(flip));
    Card { title: "Flipping Game", figure: words::winning_moves(flip), note }
}

pub fn answer(flip: &FlipReport) -> Section {
    let mut section = Section::new("flip", "Flipping Game").about(rules(flip)).on(Topic::Board);
    section.line(words::winning_moves(flip));
    section.paragraph(
        "That is the number of winning first moves when all disks start white. A move flips a rectangle of an allowed \
         width and height whose upper right disk is white. Whoever cannot move loses.",
    );
    if let Some(board) = &flip.small_board {
        section.picture(Picture::SmallBoard(board.clone()));
    }
    section.add(Block::Subheading(format!("Which moves win on the {} x {} board", flip.width, flip.height)));
    add_reasons(&mut section, flip);
    section.term(terms::NIM_VALUE);
    section.term(terms::NIM_PRODUCT);
    section
}

/// The board and its rules, in words.
fn rules(flip: &FlipReport) -> String {
    let usual = flip.width_set == MoveSet::SQUARES.label() && flip.height_set == MoveSet::TRIANGULAR.label();
    words::board(flip) + if usual { " (Project Euler 459)" } else { "" }
}

/// Why the board has its value, and as many winning moves as it does.
fn add_reasons(section: &mut Section, flip: &FlipReport) {
    let value = flip.board_value;
    match &flip.values {
        Some(values) => {
            for line in board_reason::value_lines(values) {
                section.line(line);
            }
            section.paragraph(board_reason::of_white_board(values, flip.width, flip.height));
        }
        None => section.paragraph(format!("The board's nim-value is {value}.")),
    }
    section.paragraph(match value {
        0 => "So no first move wins, and nothing needed counting.".to_owned(),
        _ => format!(
            "A move wins if it makes that 0. Each column and each row has a nim-value. With a for the XOR of the move's \
             columns and b for that of its rows, it wins if the nim-product of a and b is {value}; \
             `mexwave query nimber A B` gives such products."
        ),
    });
}

/// A row for each factor that contributes: the largest of them, and then the rest together.
pub fn factors(flip: &FlipReport, limits: Limits) -> Section {
    let mut factors: Vec<&Factor> = flip.factors.iter().filter(|factor| factor.winning_moves.0 > 0).collect();
    factors.sort_by_key(|factor| Reverse(factor.winning_moves.0));
    let (shown, rest) = factors.split_at(factors.len().min(limits.factors));
    let mut rows = Vec::new();
    for Factor { a, b, width_pairs, height_pairs, winning_moves } in shown {
        let numbers = [u128::from(*a), u128::from(*b), width_pairs.0, height_pairs.0, winning_moves.0];
        rows.push(numbers.map(Cell::plain).into());
    }
    let sum_row = |label: &str, sum: u128| {
        vec![Cell::plain(""), Cell::plain(""), Cell::plain(""), Cell::Label(label.to_owned()), Cell::plain(sum)]
    };
    if !rest.is_empty() {
        rows.push(sum_row(&format!("{} more", rest.len()), total(rest.iter().map(|factor| factor.winning_moves))));
    }
    rows.push(sum_row("total", flip.winning_move_count.0));

    let mut section = Section::new("factors", "Winning moves, by a and b").on(Topic::Board);
    section.paragraph(format!(
        "A move of the Flipping Game is a width pair (a last column and a width), which gives a, and a height pair, which \
         gives b. Each line has an a and a b that occur, and whose nim-product is {}. Any of its width pairs wins with any \
         of its height pairs, so their numbers are multiplied.",
        flip.board_value
    ));
    let headings = vec!["a", "b", "width pairs", "height pairs", "winning moves"];
    section.add(Block::Table(Table { headings, text_columns: 0, rows }));
    section
}

/// A row for each count shard; or if they are many, for each worker's shards of one axis.
pub fn merge(flip: &FlipReport) -> Section {
    let are_summed = flip.count_shards.len() > MOST_SHOWN_SHARDS;
    let mut groups: BTreeMap<_, Vec<&ShardReport>> = BTreeMap::new();
    for (index, shard) in flip.count_shards.iter().enumerate() {
        let key = (shard.axis, if are_summed { 0 } else { index }, &shard.worker);
        groups.entry(key).or_default().push(shard);
    }
    let mut rows = Vec::new();
    for ((axis, _, worker), shards) in groups {
        rows.push(vec![
            Cell::plain(axis.name()),
            Cell::plain(worker),
            Cell::plain(format!("{}-{}", shards[0].first, shards[shards.len() - 1].last)),
            Cell::plain(shards.len()),
            Cell::plain(total(shards.iter().map(|shard| shard.pairs))),
            Cell::plain(total(shards.iter().map(|shard| shard.winning_moves))),
        ]);
    }

    let mut section =
        Section::new("merge", format!("Merge of {} count shards", flip.count_shards.len())).on(Topic::Shards);
    section.paragraph(
        "Each shard (a piece of the work) counted the pairs of a position and a length on a part of one side. Each \
         line below has the winning moves whose corner lies in that part, so each axis adds up to the answer.",
    );
    let positions = if are_summed { "within" } else { "positions" };
    let headings = vec!["axis", "worker", positions, "shards", "pairs", "winning moves"];
    section.add(Block::Table(Table { headings, text_columns: 2, rows }));
    section
}

fn total(counts: impl Iterator<Item = Count>) -> u128 {
    counts.fold(0, |sum, count| sum.saturating_add(count.0))
}
