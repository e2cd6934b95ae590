//! Rebuilds a table from a damaged file: sound pages are taken as they are, and the gaps between them computed again.

use mexwave_games::{Cost, Kernel, RangeSolver, Table};

use crate::pages::{PAGE_LEN, decode_page};
use crate::{Error, ReadAt};

/// The most nominal seconds that are spent on gaps. A larger loss is left to the run, which shares it out.
const MOST_WORK: f64 = 10.0;
const READ_LEN: usize = 1024 * PAGE_LEN;

/// Extends `table` through the pages that start at `offset` in `file`, as far as it can. The caller checks the result.
pub(crate) fn extend(table: &Table, file: &dyn ReadAt, offset: u64) -> Result<(), Error> {
    let key = table.spec().key();
    let cost = Cost::of_table(table.spec(), table.capacity());
    let mut work = 0.0;
    for offset in (offset..file.size()).step_by(READ_LEN) {
        let block = file.read_at(offset, READ_LEN)?;
        for page in block.chunks_exact(PAGE_LEN).filter_map(|page| decode_page(&key, table.kind(), page)) {
            let range = page.range();
            if range.end <= table.len() {
                continue;
            }
            work += cost.work(table.len()..range.start);
            if work > MOST_WORK || range.start >= table.capacity() || !compute_up_to(table, range.start) {
                return Ok(());
            }
            if table.append(&page.part(table.len()..table.capacity())).is_err() {
                return Ok(());
            }
        }
    }
    Ok(())
}

/// Returns whether the table has reached `len` entries.
fn compute_up_to(table: &Table, len: u64) -> bool {
    while table.len() < len {
        let range = table.len()..len.min(table.len() + table.kind().longest_slice());
        let slice = RangeSolver::new(Kernel::best(), table, range).resolve();
        if slice.range().is_empty() || table.append(&slice).is_err() {
            return false;
        }
    }
    true
}
