//! The pictures of a page, with their captions.

use maud::{Markup, html};
use mexwave_games::figures::{PowerLaw, WinningMove};

use super::prose::grouped;
use crate::plot;
use crate::report::document::{Outcome, Picture};
use crate::report::job::SmallBoard;

/// A chart of fewer points, or of growth through fewer values, shows no more than a sentence would.
const FEWEST_POINTS: usize = 10;
/// Shares of fewer heaps than this are mostly chance.
const FEWEST_COUNTED: u64 = 100;

pub fn draw(picture: &Picture) -> Markup {
    html! {
        @match picture {
            _ if !has_enough_data(picture) => {}
            Picture::Heaps(outcomes) => { (heaps(outcomes)) }
            Picture::Growth { quantity, title, caption, points, fit } => {
                h3 { (title) }
                figure {
                    (plot::log_log(quantity, points, *fit))
                    figcaption { (caption) " Both axes are logarithmic." @if let Some(fit) = fit { " " (law(*fit)) } }
                }
            }
            Picture::Residues(all) => {
                h3 { "Which remainders the cold heaps leave" }
                div.row {
                    @for residues in all {
                        figure {
                            (plot::bars(&residues.counts))
                            figcaption { "The share of cold heaps n, by n mod " (residues.modulus) }
                        }
                    }
                }
            }
            Picture::Scatter { points, max_heap, largest } => {
                h3 { "The nim-value of each heap" }
                figure #scatter {
                    (plot::scatter(points, *max_heap, *largest))
                    figcaption {
                        @if points.len() as u64 > *max_heap { "A dot for each heap." } @else {
                            (grouped(&format!("A dot for each of {} heaps, spread from 0 to {max_heap}.", points.len())))
                        }
                    }
                }
            }
            Picture::Histogram(counts) => {
                h3 { "How often each nim-value occurs" }
                figure #histogram { (plot::histogram(counts)) figcaption { "How many heaps have each value." } }
            }
            Picture::SmallBoard(board) => { (small_board(board)) }
        }
    }
}

fn has_enough_data(picture: &Picture) -> bool {
    let are_many = |counts: &[u64]| counts.iter().sum::<u64>() >= FEWEST_COUNTED;
    match picture {
        Picture::Heaps(_) | Picture::SmallBoard(_) => true,
        Picture::Growth { points, .. } => points.chunk_by(|a, b| a.1 == b.1).count() >= FEWEST_POINTS,
        Picture::Scatter { points, largest, .. } => points.len() >= FEWEST_POINTS && *largest > 0,
        Picture::Residues(all) => all.iter().all(|residues| are_many(&residues.counts)),
        Picture::Histogram(counts) => counts.len() > 1 && are_many(counts),
    }
}

/// The first heaps, each with a winning move.
fn heaps(outcomes: &[Outcome]) -> Markup {
    let how = |outcome: &Outcome| match &outcome.winning_move {
        _ if !outcome.is_won => "cold".to_owned(),
        Some(WinningMove { leave, .. }) if leave.len() > 1 => format!("to {}+{}", leave[0], leave[1]),
        Some(WinningMove { take, .. }) => format!("take {take}"),
        None => "hot".to_owned(),
    };
    html! {
        h3 { "Who wins the first heaps" }
        ol.heaps {
            @for (heap, outcome) in outcomes.iter().enumerate() {
                li.cold[!outcome.is_won] { (heap) small { (how(outcome)) } }
            }
        }
        p.note { "The player to move loses a cold heap, and wins any other with a move such as the one below it." }
    }
}

fn law(PowerLaw { coefficient, exponent, .. }: PowerLaw) -> Markup {
    html! {
        "The line is " strong { (format!("{coefficient:.3}")) " n" sup { (format!("{exponent:.3}")) } }
        ", fitted by repeated medians as in Eppstein's “Faster Evaluation of Subtraction Games”."
    }
}

fn small_board(board: &SmallBoard) -> Markup {
    let shown = board.moves.len();
    let moves = match board.winning_move_count as usize {
        1 => "The only winning first move".to_owned(),
        all if shown < all => format!("{shown} of the {all} winning first moves"),
        all => format!("The {all} winning first moves"),
    };
    html! {
        h3 { (moves) " on the " (board.width) " x " (board.height) " board" }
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
