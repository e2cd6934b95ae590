//! Tells positions of heaps from numbered lines, such as those of an export.

use super::moves::words;
use super::syntax::Row;

/// It takes this many lines that count up to doubt them, unless they count from 0. Nobody asks about an empty heap.
const LINES_THAT_COUNT: u64 = 3;
const ADVICE: &str = "so give only the heaps, as `cut` can, or write each position as 1 + 2";

/// What the first lines of a stream have shown.
#[derive(Clone, Copy, Default)]
pub(super) enum Numbering {
    #[default]
    NoLineYet,
    /// So far the first numbers have counted from `first` to `last`.
    Counting { first: u64, last: u64 },
    /// The lines could be numbered, and are refused.
    Refused,
    /// The lines are positions.
    None,
}

impl Numbering {
    /// Takes a row with its `heaps`, and fails once the rows could be numbered. Under a title they may be wider than
    /// those of a b-file, as pandas writes them.
    pub fn add(&mut self, row: &Row, heaps: &[u64], has_title: bool) -> Result<(), String> {
        let is_plain = row.depth == 0 && row.cells.len() == heaps.len();
        let could_be_numbered = is_plain && (heaps.len() == 2 || has_title && heaps.len() > 2);
        *self = match *self {
            Numbering::NoLineYet if could_be_numbered => Numbering::Counting { first: heaps[0], last: heaps[0] },
            Numbering::Counting { first, last } if could_be_numbered && heaps[0].checked_sub(1) == Some(last) => {
                if first == 0 || heaps[0] - first + 1 >= LINES_THAT_COUNT {
                    *self = Numbering::Refused;
                    return Err(format!(
                        "the first column counts up, and could be heaps or the indexes of a b-file, {ADVICE}"
                    ));
                }
                Numbering::Counting { first, last: heaps[0] }
            }
            _ => Numbering::None,
        };
        Ok(())
    }
}

/// Fails if a line above the heaps heads a column of indexes and one of values.
pub(super) fn check_heading(line: &str) -> Result<(), String> {
    let names: Vec<String> = words(line).take(3).map(str::to_lowercase).collect();
    // pandas heads a series with no name by the number of its column.
    if line == ",0" || names == ["index", "value"] {
        return Err(format!("it heads indexes and values, of which either could be the heaps, {ADVICE}"));
    }
    Ok(())
}
