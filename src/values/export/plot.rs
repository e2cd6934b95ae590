//! A sequence as a plot.

use mexwave_games::Inspection;

use super::sequence::Sequence;
use super::table::ExportTable;
use crate::Result;
use crate::plot::{Captions, SequencePlot};
use crate::values::known::Values;

/// A period gives any number of terms, but no more than this are read in full.
const MOST_READ: u64 = 1 << 24;
/// Of a longer one, this many are read at the start of each stretch.
const READ_IN_A_COLUMN: u64 = 1 << 12;

impl Sequence {
    /// An SVG file, and the number of terms that it stands for.
    pub(super) fn plot(&self, first_index: i128) -> Result<(String, u64)> {
        let count = self.count()?;
        let mut plot = SequencePlot::new(count);
        let can_skip = matches!(self.values[0], Values::Periodic(..)) && self.table != ExportTable::Rare;
        let choice = if can_skip && count > MOST_READ {
            self.add_samples(&mut plot)?;
            "from samples at even distances"
        } else {
            let mut place = 0;
            self.for_each(|term| {
                plot.add(place, term, plot.column_len());
                place += 1;
                Ok(())
            })?;
            "with the least and the largest of each stretch"
        };
        let captions =
            Captions { title: self.table.meaning(), game: &self.game, choice, quantities: self.table.quantities() };
        Ok((plot.draw(&captions, first_index), count))
    }

    fn add_samples(&self, plot: &mut SequencePlot) -> Result<()> {
        for column in plot.columns() {
            let mut places = column.clone().take(READ_IN_A_COLUMN as usize).peekable();
            let mut blocks = self.blocks(self.skip + column.start)?;
            while places.peek().is_some()
                && let Some(block) = blocks.next()
            {
                for (term, place) in block?.into_iter().zip(&mut places) {
                    plot.add(place, term.into(), READ_IN_A_COLUMN);
                }
            }
        }
        self.values[0].inspect(&mut Inspection::default())
    }
}
