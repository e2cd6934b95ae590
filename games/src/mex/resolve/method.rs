//! Chooses how the blocks of a stretch are searched, by how far the searches just before it went.
//!
//! The limits are mean XOR distances from origin to entry. Each is where two methods take equally long on real tables.

use crate::Kernel;
use crate::mex::SearchStart;
use crate::mex::block::{BLOCK, PAGE, Run};

/// A search in byte rows needs new rows for each span that it enters. Strips have shorter spans, and leave them at both
/// ends.
const FARTHEST_STRIP_IN_BYTE_ROWS: usize = 36;
const FARTHEST_NIM_VALUE_IN_BYTE_ROWS: usize = 150;

/// With few moves the rows are short, and the fixed cost of a search in wide rows counts for more.
const FEW_MOVES: usize = 4000;
const FARTHEST_STRIP_IN_BYTE_ROWS_WITH_FEW_MOVES: usize = 50;

/// A search in wide rows takes a pass for every 64 values, but flags cost the same however far it goes.
const FARTHEST_NIM_VALUE_IN_WIDE_ROWS: usize = 320;
const FARTHEST_NIM_VALUE_IN_WIDE_ROWS_WITH_AVX512: usize = 1000;

/// With GFNI, seen-sets are fastest for all nim-values, and for strips between these distances.
const FARTHEST_STRIP_IN_BYTE_ROWS_WITH_GFNI: usize = 20;
const FARTHEST_STRIP_IN_SEEN_SETS_WITH_GFNI: usize = 200;

/// A strip's band of wide rows has at least this many times the mean distance. About one search in a hundred then
/// leaves it. Wider bands skip fewer runs.
const DISTANCES_IN_A_BAND: f32 = 4.5;

/// The pages of all 16-bit values.
const ALL_PAGES: usize = (1 << u16::BITS) / PAGE;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Method {
    ByteRows,
    /// Each band has this many pages: a power of two, and at least 2.
    WideRows {
        band_width: usize,
    },
    SeenSets,
}

impl Method {
    /// The fastest method with a vector kernel, given the number of legal moves and some runs that were computed lately.
    pub(super) fn choose<'a>(
        kernel: Kernel,
        origin: SearchStart,
        moves: usize,
        samples: impl Iterator<Item = &'a Run>,
    ) -> Method {
        let distance = mean_distance(origin, samples);
        match origin {
            SearchStart::Previous => Method::for_strip(kernel, moves, distance),
            SearchStart::Zero => Method::for_nim_values(kernel, distance),
        }
    }

    fn for_strip(kernel: Kernel, moves: usize, distance: usize) -> Method {
        let farthest_in_byte_rows = if kernel.has_gfni() {
            FARTHEST_STRIP_IN_BYTE_ROWS_WITH_GFNI
        } else if moves < FEW_MOVES {
            FARTHEST_STRIP_IN_BYTE_ROWS_WITH_FEW_MOVES
        } else {
            FARTHEST_STRIP_IN_BYTE_ROWS
        };
        if distance <= farthest_in_byte_rows {
            Method::ByteRows
        } else if kernel.has_gfni() && distance <= FARTHEST_STRIP_IN_SEEN_SETS_WITH_GFNI {
            Method::SeenSets
        } else {
            let values = (DISTANCES_IN_A_BAND * distance as f32) as usize;
            Method::WideRows { band_width: values.div_ceil(PAGE).next_power_of_two().clamp(2, ALL_PAGES) }
        }
    }

    fn for_nim_values(kernel: Kernel, distance: usize) -> Method {
        let farthest_in_wide_rows = if kernel.has_avx512() {
            FARTHEST_NIM_VALUE_IN_WIDE_ROWS_WITH_AVX512
        } else {
            FARTHEST_NIM_VALUE_IN_WIDE_ROWS
        };
        if kernel.has_gfni() || distance > farthest_in_wide_rows {
            Method::SeenSets
        } else if distance <= FARTHEST_NIM_VALUE_IN_BYTE_ROWS {
            Method::ByteRows
        } else {
            // Nearly every run of nim-values reaches every page, so one band takes them all.
            Method::WideRows { band_width: ALL_PAGES }
        }
    }
}

/// It is 0 if there is no sample.
fn mean_distance<'a>(origin: SearchStart, samples: impl Iterator<Item = &'a Run>) -> usize {
    let mut sum = 0;
    let mut searches = 0;
    for run in samples {
        sum += run.windows(2).map(|pair| usize::from(origin.after(pair[0]) ^ pair[1])).sum::<usize>();
        searches += BLOCK - 1;
    }
    sum / searches.max(1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn longer_searches_get_wider_rows_with_every_kernel() {
        let strip = |distance: u16| std::array::from_fn(|position| 0x4000 ^ (position as u16 % 2 * distance));
        for kernel in Kernel::with_variants() {
            let choose = |origin, run: Run| Method::choose(kernel, origin, 10_000, [&run].into_iter());
            assert_eq!(choose(SearchStart::Previous, strip(10)), Method::ByteRows);
            assert_eq!(choose(SearchStart::Previous, strip(220)), Method::WideRows { band_width: 8 });
            assert_eq!(choose(SearchStart::Previous, strip(300)), Method::WideRows { band_width: 16 });
            let without_gfni = [Method::ByteRows, Method::WideRows { band_width: ALL_PAGES }, Method::SeenSets];
            let expected = if kernel.has_gfni() { [Method::SeenSets; 3] } else { without_gfni };
            assert_eq!([100, 300, 2000].map(|value| choose(SearchStart::Zero, [value; BLOCK])), expected);
        }
    }
}
