//! Text from a peer or a file, without anything that could steer a terminal.

/// The text as one line, with `?` for each control character and each override of the text's direction.
pub fn printable(text: &str) -> String {
    printable_start(text, usize::MAX)
}

/// The first `limit` characters of [`printable`].
pub fn printable_start(text: &str, limit: usize) -> String {
    text.chars().take(limit).map(|character| if steers_terminals(character) { '?' } else { character }).collect()
}

fn steers_terminals(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_reach_no_terminal() {
        assert_eq!(printable("é\x1b[2J\n\u{202e}"), "é?[2J??");
    }
}
