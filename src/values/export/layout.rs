//! The bytes of each form of export.

use std::io::Write;

use super::sequence::Sequence;
use super::table::ExportTable;
use crate::plot::SequencePlot;
use crate::{Error, Result};

/// Large enough that writing a long sequence takes few system calls.
const BUFFER_LEN: usize = 1 << 16;
/// NumPy wants the data aligned to 64 bytes, and the longest header fits in two of those.
const NPY_HEADER_LEN: usize = 128;

/// How a sequence is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Form {
    /// Lines of `index value`, as the OEIS takes them.
    Bfile,
    /// A header, then lines of `index,value`.
    Csv,
    /// An object for each term.
    JsonLines,
    /// A NumPy array of the values.
    Npy,
    /// A plot of the terms, in at most 200 kB.
    Svg,
}

impl Sequence {
    /// Writes the terms, and returns their number. They are numbered from `first_index`; by default heaps count from 0,
    /// and sides from 1.
    pub fn write(&self, form: Form, first_index: Option<i64>, out: &mut dyn Write) -> Result<u64> {
        if form == Form::Svg {
            let (file, count) = self.plot(self.index_of_first(first_index))?;
            out.write_all(file.as_bytes()).map_err(Error::Write)?;
            return Ok(count);
        }
        let count = (form == Form::Npy).then(|| self.count()).transpose()?;
        self.layout(form, first_index).write(self, count, out)
    }

    /// The least and the most bytes that [`Sequence::write`] writes.
    pub(crate) fn size_bounds(&self, form: Form, first_index: Option<i64>) -> Result<(u64, u64)> {
        if form == Form::Svg {
            return Ok((0, SequencePlot::MOST_BYTES));
        }
        Ok(self.layout(form, first_index).size_bounds(self.count()?, self.largest_possible()))
    }

    /// The index of the first term that is not skipped.
    pub(super) fn index_of_first(&self, first_index: Option<i64>) -> i128 {
        i128::from(first_index.unwrap_or(self.table.first_position() as i64)) + i128::from(self.skip)
    }

    fn layout(&self, form: Form, first_index: Option<i64>) -> Layout {
        let first_index = self.index_of_first(first_index);
        let quote = if self.table == ExportTable::W { "\"" } else { "" };
        let json_end = format!("{quote},\"game\":{}}}\n", serde_json::json!(self.game));
        Layout { form, table: self.table, item_len: self.item_len(), first_index, json_end }
    }
}

struct Layout {
    form: Form,
    table: ExportTable,
    /// The bytes of a term in an array.
    item_len: usize,
    first_index: i128,
    /// What follows the value in a line of JSON.
    json_end: String,
}

impl Layout {
    /// What stands before a term's index, between that and its value, and after it.
    fn punctuation(&self) -> [&str; 3] {
        match (self.form, self.table) {
            (Form::JsonLines, ExportTable::W) => [r#"{"format":1,"index":"#, r#","value":""#, &self.json_end],
            (Form::JsonLines, _) => [r#"{"format":1,"index":"#, r#","value":"#, &self.json_end],
            (Form::Csv, _) => ["", ",", "\n"],
            _ => ["", " ", "\n"],
        }
    }

    fn header(&self, count: u64) -> Vec<u8> {
        match self.form {
            Form::Bfile | Form::JsonLines | Form::Svg => Vec::new(),
            Form::Csv => b"index,value\n".into(),
            Form::Npy => {
                let len = self.item_len;
                let padded = NPY_HEADER_LEN - 11;
                let order = if len == 1 { '|' } else { '<' };
                let fields = format!("{{'descr': '{order}u{len}', 'fortran_order': False, 'shape': ({count},), }}");
                let length = (padded as u16 + 1).to_le_bytes();
                [b"\x93NUMPY\x01\x00", &length[..], format!("{fields:padded$}\n").as_bytes()].concat()
            }
        }
    }

    /// The least and the most bytes that `count` terms take, if none is above `largest`.
    fn size_bounds(&self, count: u64, largest: u128) -> (u64, u64) {
        let header = self.header(count).len() as u64;
        // No disk holds more, and the sums below must not overflow.
        let count = count.min(1 << 50);
        if self.form == Form::Npy {
            let size = header.saturating_add(count.saturating_mul(self.item_len as u64));
            return (size, size);
        }
        // Each index has one character, one more for a minus sign, and one more for each power of ten that it reaches.
        let first = self.first_index;
        let end = self.first_index + i128::from(count);
        let below = |bound: i128| (bound.clamp(first, end) - first) as u64;
        let powers = (1..=20).map(|exponent| 10_i128.pow(exponent));
        let indices = count + below(0) + powers.map(|power| below(1 - power) + count - below(power)).sum::<u64>();
        let fixed = header + indices + count * self.punctuation().concat().len() as u64;
        (fixed + count, fixed + count * largest.to_string().len() as u64)
    }

    /// Writes a sequence and returns how many terms it has. An array needs their `count` beforehand.
    fn write(&self, sequence: &Sequence, count: Option<u64>, out: &mut dyn Write) -> Result<u64> {
        let mut buffer = self.header(count.unwrap_or(0));
        let [before, between, after] = self.punctuation();
        let item_len = self.item_len;
        let mut index = self.first_index;
        let mut digits = itoa::Buffer::new();
        let terms = sequence.for_each(|term| {
            if self.form == Form::Npy {
                if term >> (8 * item_len) != 0 {
                    let bits = 8 * item_len;
                    let advice = "so use --format csv or a lower --to";
                    return Err(Error::invalid(format!(
                        "term {index} does not fit in the {bits} bits of an array, {advice}"
                    )));
                }
                buffer.extend_from_slice(&term.to_le_bytes()[..item_len]);
            } else {
                // Digits are found much faster in 64 bits.
                buffer.extend_from_slice(before.as_bytes());
                let text =
                    if let Ok(index) = i64::try_from(index) { digits.format(index) } else { digits.format(index) };
                buffer.extend_from_slice(text.as_bytes());
                buffer.extend_from_slice(between.as_bytes());
                let text = if let Ok(term) = u64::try_from(term) { digits.format(term) } else { digits.format(term) };
                buffer.extend_from_slice(text.as_bytes());
                buffer.extend_from_slice(after.as_bytes());
            }
            index += 1;
            if buffer.len() >= BUFFER_LEN {
                out.write_all(&buffer).map_err(Error::Write)?;
                buffer.clear();
            }
            Ok(())
        })?;
        out.write_all(&buffer).map_err(Error::Write)?;
        Ok(terms)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_size_of_one_digit_terms_is_exact() {
        for (first_index, count) in [(0, 0), (0, 10), (1, 1000), (-120, 300), (-1000, 5), (i64::MAX, 3)] {
            let layout = Layout {
                json_end: "}\n".into(),
                form: Form::Bfile,
                table: ExportTable::Outcomes,
                item_len: 1,
                first_index: first_index.into(),
            };
            let size = (i128::from(first_index)..).take(count).map(|index| format!("{index} 1\n").len() as u64).sum();
            assert_eq!(layout.size_bounds(count as u64, 1), (size, size), "from {first_index}");
        }
    }
}
