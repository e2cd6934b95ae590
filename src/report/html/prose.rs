//! Words and numbers on a page.

use maud::{Markup, html};
use mexwave_text::printable;

/// A number with fewer digits is not grouped.
const FEWEST_GROUPED: usize = 5;

/// A sentence, with the parts between backquotes as code.
pub fn prose(text: &str) -> Markup {
    html! {
        @for (index, part) in printable(text).split('`').enumerate() {
            @if index % 2 == 1 { code { (part) } } @else { (grouped(part)) }
        }
    }
}

/// Text whose long numbers are set in groups of three digits. The gaps are style, so a copy has plain digits.
pub fn grouped(text: &str) -> Markup {
    // A digest, a code such as 0.1377777 and a file's name are each one word.
    let is_in_word = |c: char| c.is_alphanumeric() || "._/".contains(c);
    html! {
        @for piece in text.split_inclusive(|c| !is_in_word(c)) {
            @let word = piece.trim_end_matches(|c| c == '.' || !is_in_word(c));
            @if word.len() >= FEWEST_GROUPED && word.bytes().all(|byte| byte.is_ascii_digit()) {
                data value=(word) { @for group in groups(word) { span { (group) } } }
                (piece[word.len()..])
            } @else {
                (piece)
            }
        }
    }
}

fn groups(digits: &str) -> impl Iterator<Item = &str> {
    (1..digits.len() + 1).rev().step_by(3).rev().map(|end| &digits[end.saturating_sub(3)..end])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_numbers_outside_commands_are_grouped() {
        let number = r#"<data value="12345"><span>12</span><span>345</span></data>"#;
        assert_eq!(prose("W(12345) <is> 12345.").0, format!("W({number}) &lt;is&gt; {number}."));
        assert_eq!(prose("0.1377777, 1234, 12345f, `12345`").0, "0.1377777, 1234, 12345f, <code>12345</code>");
    }
}
