//! The pictures of a page, with their captions.

use maud::{Markup, html};
use mexwave_games::figures::PowerLaw;

use super::plot;
use crate::report::document::Picture;
use crate::report::job::SmallBoard;

pub fn draw(picture: &Picture) -> Markup {
    html! {
        @match picture {
            Picture::Growth { quantity, caption, points, fit } => {
                figure {
                    (plot::log_log(quantity, points, *fit))
                    figcaption { (caption) @if let Some(fit) = fit { " " (law(*fit)) } }
                }
            }
            Picture::Residues(all) => {
                div.row {
                    @for residues in all {
                        figure {
                            (plot::bars(&residues.counts))
                            figcaption { "Cold heaps by residue mod " (residues.modulus) }
                        }
                    }
                }
            }
            Picture::Scatter { points, max_heap, largest } => {
                figure #scatter {
                    (plot::scatter(points, *max_heap, *largest))
                    figcaption { "G(n) for " (points.len()) " heaps, spread over the table." }
                }
            }
            Picture::Histogram(counts) => {
                figure #histogram { (plot::histogram(counts)) figcaption { "How many heaps have each value." } }
            }
            Picture::SmallBoard(board) => { (small_board(board)) }
        }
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
