//! The comments with which a b-file can say where it comes from.

use mexwave_games::Entries;

use super::sequence::Sequence;
use crate::remedy::portable_spelling;
use crate::report::Level;
use crate::values::known::Values;
use crate::{Error, Result, RunDirectory};

/// The OEIS takes no longer line.
const LONGEST_LINE: usize = 1000;

/// A comment, on as many lines as it needs. Each but the last ends in a backslash, as in a shell.
fn comment(text: &str) -> String {
    let characters: Vec<char> = text.chars().collect();
    let parts = characters.chunks(LONGEST_LINE - "# \\\n".len()).map(String::from_iter);
    format!("# {}\n", parts.collect::<Vec<_>>().join("\\\n# "))
}

impl RunDirectory {
    /// Lines that begin with `#` and give a sequence's game, the command that writes it, the release, the digests of its
    /// tables and how far those were checked. `first_index` is as for [`Sequence::write`].
    pub fn header(&self, sequence: &Sequence, first_index: Option<i64>) -> Result<String> {
        let ending = if sequence.shift > 0 { "wins" } else { "loses" };
        let mut lines = vec![
            format!("{}.", sequence.table.meaning()),
            format!("Game: {}. Whoever cannot move {ending}.", sequence.game),
            format!("Command: {}", command(sequence, first_index)),
            format!("Release: mexwave {}", env!("CARGO_PKG_VERSION")),
        ];
        for values in &sequence.values {
            lines.extend(self.evidence(values, sequence.end)?);
        }
        Ok(lines.iter().map(|line| comment(line)).collect())
    }

    /// The digest of the first `len` entries, and how far they were checked.
    fn evidence(&self, values: &Values, len: u64) -> Result<[String; 2]> {
        let Values::Table(_) = values else {
            let period = values.period().map_or("a formula".to_owned(), |found| {
                let saltus =
                    if found.saltus > 0 { format!(" with the saltus {}", found.saltus) } else { String::new() };
                format!("the proved period {}{saltus}, from heap {} on", found.period, found.preperiod)
            });
            return Ok([format!("Digest: none, since the terms follow from {period}"), "Checking: none".to_owned()]);
        };
        let table = values.to_table(len)?;
        let digest = table.digest(len).ok_or_else(|| Error::invalid("the table is shorter than its export"))?;
        table.inspect()?;
        let line = format!("Digest of the {} from 0 to {}: {digest}", table.spec(), len.saturating_sub(1));
        let levels = self.levels_of_checking(table.spec(), len)?;
        let checking = match [Level::Verified, Level::DoubleChecked, Level::SpotChecked]
            .into_iter()
            .find(|level| levels.contains(level))
        {
            Some(Level::SpotChecked) => "spot-checked (a small sample was derived again)",
            Some(Level::DoubleChecked) => "double-checked (a second computation confirmed every entry)",
            Some(_) => "verified (every entry was derived again)",
            None => "none (no finished run covers these entries)",
        };
        Ok([line, format!("Checking: {checking}")])
    }
}

fn command(sequence: &Sequence, first_index: Option<i64>) -> String {
    let table = sequence.table;
    let mut words = vec![format!("mexwave export {}", table.name())];
    for (index, spec) in sequence.specs.iter().enumerate() {
        let flag = table.axes().get(index).map_or(spec.moves.flag().to_owned(), |axis| format!("--{}s", axis.name()));
        words.push(format!("{flag} {}", portable_spelling(&spec.moves)));
    }
    if sequence.shift > 0 {
        words.push("--misere".to_owned());
    }
    words.push(match sequence.most_terms {
        u64::MAX if sequence.has_largest_heap => format!("--to {}", u64::MAX),
        u64::MAX => format!("--to {}", sequence.end.saturating_sub(1)),
        terms => format!("--terms {}", terms.saturating_sub(sequence.skip)),
    });
    if let Some(index) = first_index {
        words.push(format!("--offset {index}"));
    }
    if sequence.skip > 0 {
        words.push(format!("--from {}", sequence.index_of_first(first_index)));
    }
    words.join(" ") + " --header"
}
