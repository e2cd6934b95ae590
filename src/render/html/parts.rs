//! Pieces that several sections of a page use.

use maud::{Markup, html};

use crate::render::units::printable;

pub fn card(title: &str, figure: &str, note: &str) -> Markup {
    html! { div.card { h2 { (title) } p.figure { (figure) } p.note { (note) } } }
}

/// An HTML table whose first row is the header. The first `text_columns` columns hold text, and the rest numbers.
pub fn grid<const N: usize>(rows: &[[String; N]], text_columns: usize) -> Markup {
    html! {
        div.scroll { table {
            @for (index, row) in rows.iter().enumerate() {
                tr.heading[index == 0] {
                    @for (column, cell) in row.iter().enumerate() {
                        @let class = (column < text_columns).then_some("text");
                        @if index == 0 { th class=[class] { (cell) } } @else { td class=[class] data-label=(rows[0][column]) { (printable(cell)) } }
                    }
                }
            }
        } }
    }
}
