//! The sections of the page that show each game's results.

use maud::{Markup, html};
use mexwave_coordinator::report::{FlipReport, Report, SmallBoard};
use mexwave_games::figures::{NimValues, PowerLaw, Splitting, Stones};

use super::parts::{card, grid};
use super::plot;
use crate::render::words::{self, sequence};

const MOST_FACTORS: usize = 16;
const MOST_OCCURRENCES: usize = 32;

pub fn answers(report: &Report) -> Markup {
    html! {
        div #answers .cards {
            @if let Some(flip) = &report.flip {
                (card(
                    "Flipping Game",
                    &format!("{} = {}", words::symbol(flip), flip.winning_move_count),
                    &format!("winning first moves on the {}", words::rules(flip)),
                ))
            }
            @if let Some(stones) = &report.stones {
                (card(
                    words::game(stones),
                    &format!("cold heaps = {}", stones.cold_count),
                    &format!("from 0 to {0}; with {0} stones {1}", stones.max_heap, words::winner(stones)),
                ))
            }
            @if let Some(nim) = &report.nim_values {
                (card(
                    "Nim-values",
                    &format!("largest = {}", nim.largest),
                    &format!("first at heap {}; G({}) = {}", nim.largest_first_at, nim.max_heap, nim.last_value),
                ))
            }
        }
    }
}

pub fn flip(flip: &FlipReport) -> Markup {
    html! {
        section #flip {
            h2 { "Flipping Game" }
            p { (words::board_reason(flip)) }
            @if !flip.count_shards.is_empty() {
                h3 { "Winning moves, by a and b" }
                (grid(&words::factor_rows(flip, MOST_FACTORS), 0))
                h3 { "Merge of " (flip.count_shards.len()) " count shards" }
                p.note { (words::MERGE) }
                (grid(&words::shard_rows(flip), 2))
            }
            @if let Some(board) = &flip.small_board { (small_board(board)) }
        }
    }
}

fn small_board(board: &SmallBoard) -> Markup {
    let (shown, all) = (board.moves.len(), board.winning_move_count as usize);
    html! {
        h3 {
            @if all == 1 { "The only winning first move" }
            @else { @if shown < all { (shown) " of the " } @else { "The " } (all) " winning first moves" }
            " on the " (board.width) " x " (board.height) " board"
        }
        div #small-board .boards {
            @for flip in &board.moves {
                figure {
                    (plot::board(board.width, board.height, flip))
                    figcaption { (flip.width) " x " (flip.height) " at (" (flip.x) ", " (flip.y) ")" }
                }
            }
        }
        p.note { "Each board is shown after its move. The ring marks the upper right disk, counted from the lower left." }
    }
}

pub fn stones(stones: &Stones) -> Markup {
    html! {
        section #stones {
            h2 { (words::game(stones)) }
            p {
                "With " code { (words::moves(&stones.take_set)) } ", of the heaps 0 to "
                (stones.max_heap) ", " (stones.cold_count) " are cold (the player to move loses) and "
                (stones.hot_count) " are hot. The last cold one is " (stones.last_cold) "."
            }
            ol.heaps {
                @for (heap, &wins) in stones.first_outcomes.iter().enumerate() {
                    li.cold[!wins] { (heap) small { @if wins { "hot" } @else { "cold" } } }
                }
            }
            @if let Some(found) = stones.period { p { "These heaps prove, for the outcomes (who wins): " (words::period(found)) "." } }
            p { "Cold heaps: " (sequence(&stones.first_cold, stones.cold_count)) }
            @if stones.growth.len() > 1 {
                figure {
                    (plot::log_log("cold heaps below n", &stones.growth, stones.fit))
                    figcaption { "Cold heaps below n, sampled at cubes. " (law(stones.fit)) }
                }
            }
            div.row {
                @for residues in &stones.residues {
                    figure { (plot::bars(&residues.counts)) figcaption { "Cold heaps by residue mod " (residues.modulus) } }
                }
            }
        }
    }
}

pub fn nim_values(nim: &NimValues) -> Markup {
    let (firsts, records) = (&nim.first_occurrences, nim.records());
    html! {
        section #nim-values {
            h2 { "Nim-values" }
            p {
                "With " code { (words::moves(&nim.take_set)) } ", the largest value of the heaps 0 to " (nim.max_heap)
                " is " (nim.largest) ", first at heap " (nim.largest_first_at) "."
            }
            @if let Some(found) = nim.period { p { "These heaps prove: " (words::period(found)) "." } }
            p { "From heap 0: " (sequence(&nim.first_values, nim.max_heap.saturating_add(1))) }
            p {
                "First heap with the value 0, 1, 2 and so on: "
                (sequence(&firsts[..firsts.len().min(MOST_OCCURRENCES)], firsts.len() as u64))
            }
            @if records.len() > 1 {
                figure {
                    (plot::log_log("largest nim-value up to n", &records, nim.fit))
                    figcaption { "The largest nim-value up to n, at each heap where it grows. " (law(nim.fit)) }
                }
            }
            @if let Some(figures) = &nim.splitting { (splitting(nim, figures)) }
        }
    }
}

fn splitting(nim: &NimValues, figures: &Splitting) -> Markup {
    html! {
        p { "Cold heaps, " (figures.cold_count) " in all: " (sequence(&figures.first_cold, figures.cold_count)) }
        p {
            "Sparse space: " (words::sparse_space(figures))
            ". A heap is rare if an even number of its value's bits lie in the mask."
        }
        figure #scatter {
            (plot::scatter(&figures.sample, nim.max_heap, nim.largest))
            figcaption { "G(n) for " (figures.sample.len()) " heaps, spread over the table." }
        }
        figure #histogram { (plot::histogram(&figures.histogram)) figcaption { "How many heaps have each value." } }
    }
}

fn law(fit: Option<PowerLaw>) -> Markup {
    html! {
        @if let Some(PowerLaw { coefficient, exponent, .. }) = fit {
            "The line is " strong { (format!("{coefficient:.3}")) " n" sup { (format!("{exponent:.3}")) } }
            ", fitted by repeated medians as in Eppstein's “Faster Evaluation of Subtraction Games”."
        }
    }
}
