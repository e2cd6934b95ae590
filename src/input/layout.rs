//! Tells a list of moves from a table of indexes and moves, and from numbers with their thousands set off.

use super::number::is_grouped;
use super::quoted;
use super::syntax::Row;

/// It takes this many numbered rows to tell a b-file from a list that happens to have two moves on each line.
const ROWS_OF_A_B_FILE: usize = 3;

/// What the rows of a file look like.
#[derive(Default)]
pub(super) struct Layout {
    pub first_line: u64,
    rows: usize,
    /// The rows that have two cells, those that have more than one, and those that have one and an empty one.
    pairs: usize,
    wide: usize,
    half_empty: usize,
    /// The rows whose first cell is one more than that of the row above.
    counting: usize,
    next_index: Option<i64>,
    /// The first line that a b-file would not have, and why not.
    odd_line: Option<(u64, &'static str)>,
    last_move: (u64, u64),
    is_unsorted: bool,
    /// For the comma and for the space, the first text such as `1,296` with its line, and whether the mark also stands
    /// where it cannot set off thousands.
    grouped: [(Option<(u64, String)>, bool); 2],
    last_line: u64,
}

impl Layout {
    pub fn add(&mut self, row: &Row, runs: impl Iterator<Item = (u64, u64)>) {
        let index = if row.is_indexed { None } else { super::signed_number(row.cells[0]).ok() };
        let counts_on = index.is_some() && index == self.next_index;
        let width = row.cells.len();
        if self.rows == 0 {
            self.first_line = row.line;
        }
        let odd_width = (width != 2).then_some("it does not have two columns");
        let oddity = odd_width.or((self.rows > 0 && !counts_on).then_some("its index is not the next"));
        self.odd_line = self.odd_line.or(oddity.map(|why| (row.line, why)));
        self.next_index = index.and_then(|index| index.checked_add(1));
        self.rows += 1;
        self.pairs += usize::from(width == 2 && !row.is_indexed);
        self.wide += usize::from(width > 1);
        self.half_empty += usize::from(width == 1 && row.ends_open && row.depth == 0);
        self.counting += usize::from(counts_on);
        for run in runs {
            self.is_unsorted |= run < std::mem::replace(&mut self.last_move, run);
        }
        if std::mem::replace(&mut self.last_line, row.line) == row.line || width == 1 && row.text == row.cells[0] {
            return;
        }
        for ((first, separates), mark) in self.grouped.iter_mut().zip([',', ' ']) {
            let ends = |c| c != mark && " ,\t;|[]{}()".contains(c);
            let pieces = row.text.split('"').step_by(2).flat_map(|part| part.split(ends));
            for piece in pieces.map(|piece| piece.trim_matches(mark)).filter(|piece| piece.contains(mark)) {
                *separates |= !is_grouped(piece, &[mark]);
                first.get_or_insert_with(|| (row.line, quoted(piece)));
            }
        }
    }

    /// Whether the first column is indexes. It is an error if the rows have two readings.
    pub fn is_numbered(&self, has_heading: bool, is_series: bool) -> Result<bool, String> {
        let Layout { first_line, rows, pairs, wide, counting, .. } = *self;
        let refuse_grouped = |mark: usize| match &self.grouped[mark] {
            (Some((line, piece)), false) => Err(format!(
                "line {line}: {piece} could be one move or several, so write one move on each line, in plain digits"
            )),
            _ => Ok(()),
        };
        if rows == 0 {
            return Err("it lists no moves".into());
        }
        if pairs == rows && (is_series || self.odd_line.is_none() && rows >= ROWS_OF_A_B_FILE) {
            return if has_heading { Ok(true) } else { refuse_grouped(0).map(|()| true) };
        }
        if has_heading && self.half_empty == rows && counting + 1 == rows {
            return Err(format!("line {first_line}: the first column counts the lines, and the second is empty"));
        }
        let has_two_columns = rows > 1 && pairs == rows && self.is_unsorted;
        let mostly_counts = counting > 0 && 2 * counting + 1 >= rows && (2 * wide >= rows || has_heading && wide > 0);
        if has_two_columns || mostly_counts {
            let (line, why) = self.odd_line.unwrap_or((first_line, "two lines are too few to tell"));
            return Err(format!(
                "line {line}: this could be a b-file or a list of moves ({why}), so write one move on each line"
            ));
        }
        refuse_grouped(0)?;
        // Moves on one line with spaces between them are too usual to doubt.
        if first_line == self.last_line { Ok(false) } else { refuse_grouped(1).map(|()| false) }
    }
}
