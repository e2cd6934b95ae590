//! Marking by products of bit matrices, with AVX-512 and GFNI.
//!
//! Lay out the 256 values that share a high byte as a 16×16 grid, indexed by the nibbles of the low byte. A value is
//! then the outer product of its nibbles' one-hot vectors, and eight values are a matrix product. `gf2p8affine`
//! multiplies eight pairs of 8×8 bit matrices, so four such instructions mark eight moves at eight positions in a whole
//! grid. It sums by XOR, so a value that repeats among the eight would cancel; the same instruction finds the repeats
//! first.
//!
//! ```text
//! transpose 8 runs, so that each 64-bit lane holds one position's 8 values
//! low, high = one-hot rows of the nibbles                     8×16 bits a lane
//! drop the rows that repeat an earlier one:                   (low · lowᵀ) & (high · highᵀ)
//! seen |= highᵀ · low                                         16×16 bits a lane
//! ```

use std::arch::x86_64::*;
use std::hint::black_box;

use super::block::{SeenPage, prefetch};
use super::runs::{RunGroup, Runs};

/// The cost of a run grows with the pages for bit matrices, but not for flags. Past this many, flags are faster.
pub(super) const MOST_PAGES: usize = 32;

/// Grids marked in one pass over the runs. Each takes four registers.
const MOST_GRIDS: usize = 4;

/// The pages of those grids.
pub(super) const PAGES_IN_A_PASS: usize = 2 * MOST_GRIDS;

/// Groups of eight runs that are transposed before any is multiplied. More would make the loads come in longer bursts.
const GROUPS: usize = 4;

const BATCH: usize = 8 * GROUPS;

/// How many runs ahead to prefetch. Half as many lose a third of the speed on long tables.
const PREFETCH_DISTANCE: usize = 2 * BATCH;

/// Two pages at eight positions. Byte `j` of a lane of `[h][l]` has the bits of values `128h + 16j + 8l` and up.
type Grid = [[__m512i; 2]; 2];

/// Eight runs at eight positions, a position to a lane.
#[derive(Clone, Copy)]
struct Octet {
    low_bytes: __m512i,
    high_bytes: __m512i,
}

#[target_feature(enable = "avx512f,avx512bw,avx512vbmi,gfni")]
pub(super) fn mark(runs: Runs, first_page: usize, seen: &mut [SeenPage]) {
    let end = (first_page + seen.len()).div_ceil(2);
    for first_grid in (first_page / 2..end).step_by(MOST_GRIDS) {
        match end - first_grid {
            1 => mark_grids::<1>(runs, first_grid, first_page, seen),
            2 => mark_grids::<2>(runs, first_grid, first_page, seen),
            3 => mark_grids::<3>(runs, first_grid, first_page, seen),
            _ => mark_grids::<MOST_GRIDS>(runs, first_grid, first_page, seen),
        }
    }
}

/// Marks the values whose high byte is one of the `GRIDS` from `first_grid` on, as far as they lie in `seen`.
#[target_feature(enable = "avx512f,avx512bw,avx512vbmi,gfni")]
fn mark_grids<const GRIDS: usize>(runs: Runs, first_grid: usize, first_page: usize, seen: &mut [SeenPage]) {
    let zero = _mm512_setzero_si512();
    let mut grids = [[[[zero; 2]; 2]; GRIDS]; 8];
    let mut octets = [[Octet { low_bytes: zero, high_bytes: zero }; 8]; GROUPS];
    let first_high_byte = _mm512_set1_epi8(first_grid as i8);
    // `black_box` hides the constant. Otherwise the compiler turns each masked shuffle into a two-source permute, which
    // costs three times as much.
    let swap_bytes = black_box(repeat([1, 0, 3, 2, 5, 4, 7, 6, 9, 8, 11, 10, 13, 12, 15, 14]));

    let whole = runs.len() / BATCH * BATCH;
    for first in (0..whole).step_by(BATCH) {
        for (group, octets) in octets.iter_mut().enumerate() {
            transpose(runs.group(first + 8 * group), swap_bytes, octets);
        }
        let next = runs.later::<BATCH>(first + PREFETCH_DISTANCE);
        for (place, grids) in grids.iter_mut().enumerate() {
            let mut sums = *grids;
            for (group, octets) in octets.iter().enumerate() {
                prefetch(next.get(place * GROUPS + group));
                multiply(octets[place], first_high_byte, &mut sums);
            }
            *grids = sums;
        }
    }
    for first in (whole..runs.len()).step_by(8) {
        transpose(runs.group(first), swap_bytes, &mut octets[0]);
        for (grids, octet) in grids.iter_mut().zip(octets[0]) {
            multiply(octet, first_high_byte, grids);
        }
    }

    for (place, grids) in grids.iter().enumerate() {
        for (page, half) in (2 * first_grid..).zip(grids.as_flattened()) {
            if let Some(page) = seen.get_mut(page.wrapping_sub(first_page)) {
                merge(*half, place, page);
            }
        }
    }
}

/// Lane `2q + r` of `octets[4h + p]` gets position `32h + 8q + 2p + r`.
#[inline]
#[target_feature(enable = "avx512f,avx512bw")]
fn transpose(runs: RunGroup<8>, swap_bytes: __m512i, octets: &mut [Octet; 8]) {
    const ODD_BYTES: u64 = 0xaaaa_aaaa_aaaa_aaaa;
    for (half, octets) in octets.as_chunks_mut::<4>().0.iter_mut().enumerate() {
        let mut low = [_mm512_setzero_si512(); 4];
        let mut high = low;
        for pair in 0..4 {
            let (even, odd) = (runs.get(2 * pair), runs.get(2 * pair + 1));
            let (even, odd) = (load(&even.as_chunks().0[half]), load(&odd.as_chunks().0[half]));
            low[pair] = _mm512_mask_shuffle_epi8(even, ODD_BYTES, odd, swap_bytes);
            high[pair] = _mm512_mask_shuffle_epi8(odd, !ODD_BYTES, even, swap_bytes);
        }
        let (low, high) = (interleave(low), interleave(high));
        for (index, octet) in octets.iter_mut().enumerate() {
            *octet = Octet { low_bytes: low[index], high_bytes: high[index] };
        }
    }
}

/// Gathers the 16-bit words at the same place in four vectors into 64-bit lanes.
#[inline]
#[target_feature(enable = "avx512f,avx512bw")]
fn interleave([a, b, c, d]: [__m512i; 4]) -> [__m512i; 4] {
    let (front_ab, front_cd) = (_mm512_unpacklo_epi16(a, b), _mm512_unpacklo_epi16(c, d));
    let (back_ab, back_cd) = (_mm512_unpackhi_epi16(a, b), _mm512_unpackhi_epi16(c, d));
    [
        _mm512_unpacklo_epi32(front_ab, front_cd),
        _mm512_unpackhi_epi32(front_ab, front_cd),
        _mm512_unpacklo_epi32(back_ab, back_cd),
        _mm512_unpackhi_epi32(back_ab, back_cd),
    ]
}

/// Adds an octet's values to the grids of the high bytes from `first_high_byte` on.
#[inline]
#[target_feature(enable = "avx512f,avx512bw,avx512vbmi,gfni")]
fn multiply<const GRIDS: usize>(octet: Octet, first_high_byte: __m512i, grids: &mut [Grid; GRIDS]) {
    let one_hot = [
        repeat([1, 2, 4, 8, 16, 32, 64, 128, 0, 0, 0, 0, 0, 0, 0, 0]),
        repeat([0, 0, 0, 0, 0, 0, 0, 0, 1, 2, 4, 8, 16, 32, 64, 128]),
    ];
    let identity = _mm512_set1_epi64(i64::from_le_bytes([1, 2, 4, 8, 16, 32, 64, 128]));
    let mirror = _mm512_set1_epi64(i64::from_be_bytes([1, 2, 4, 8, 16, 32, 64, 128]));
    let earlier_rows = _mm512_set1_epi64(i64::from_le_bytes([0, 0x80, 0xc0, 0xe0, 0xf0, 0xf8, 0xfc, 0xfe]));

    // With a single grid, the values outside it are dropped here, and repeats can be told by the low byte alone.
    let inside = if GRIDS == 1 { _mm512_cmpeq_epi8_mask(octet.high_bytes, first_high_byte) } else { !0 };
    let high_nibbles = _mm512_srli_epi16::<4>(octet.low_bytes);
    let low = [0, 1].map(|half| _mm512_permutexvar_epi8(octet.low_bytes, one_hot[half]));
    let high = [0, 1].map(|half| _mm512_maskz_permutexvar_epi8(inside, high_nibbles, one_hot[half]));
    let same_low = _mm512_and_si512(equal_rows(low), earlier_rows);
    let same_high = equal_rows(high);
    let high = high.map(|rows| times_transpose(identity, rows));

    if GRIDS == 1 {
        let fresh = _mm512_testn_epi8_mask(same_low, same_high);
        accumulate(&mut grids[0], high, low.map(|rows| times_transpose(mirror, _mm512_maskz_mov_epi8(fresh, rows))));
        return;
    }
    let which_grid = _mm512_min_epu8(_mm512_sub_epi8(octet.high_bytes, first_high_byte), _mm512_set1_epi8(8));
    let which_grid = _mm512_shuffle_epi8(one_hot[0], which_grid);
    let fresh = _mm512_testn_epi8_mask(same_low, _mm512_and_si512(same_high, times_transpose(which_grid, which_grid)));
    let which_grid = _mm512_maskz_mov_epi8(fresh, which_grid);
    let low = low.map(|rows| times_transpose(mirror, rows));
    for (index, grid) in grids.iter_mut().enumerate() {
        let members = times_transpose(_mm512_set1_epi8(1 << index), which_grid);
        accumulate(grid, high, low.map(|columns| _mm512_and_si512(columns, members)));
    }
}

/// For one-hot rows of 16 bits: bit `7 - i` of byte `j` tells whether rows `i` and `j` are the same, and not zero.
#[inline]
#[target_feature(enable = "avx512f,gfni")]
fn equal_rows([front, back]: [__m512i; 2]) -> __m512i {
    _mm512_xor_si512(times_transpose(front, front), times_transpose(back, back))
}

#[inline]
#[target_feature(enable = "avx512f,gfni")]
fn accumulate(grid: &mut Grid, high: [__m512i; 2], low: [__m512i; 2]) {
    for (row, high) in grid.iter_mut().zip(high) {
        for (cell, low) in row.iter_mut().zip(low) {
            *cell = _mm512_or_si512(*cell, times_transpose(high, low));
        }
    }
}

/// In each lane, bit `i` of byte `j` is the parity of byte `j` of `a` and byte `7 - i` of `b`.
#[inline]
#[target_feature(enable = "avx512f,gfni")]
fn times_transpose(a: __m512i, b: __m512i) -> __m512i {
    _mm512_gf2p8affine_epi64_epi8::<0>(a, b)
}

/// Adds half a grid, which is one page, to the bits of the positions that the octets at `place` hold.
#[inline]
#[target_feature(enable = "avx512f,avx512bw")]
fn merge([front, back]: [__m512i; 2], place: usize, page: &mut SeenPage) {
    let first = place / 4 * 32 + place % 4 * 2;
    let even_and_odd = [_mm512_unpacklo_epi8(front, back), _mm512_unpackhi_epi8(front, back)];
    // SAFETY: both types are 128 bytes of plain integers.
    let even_and_odd: [[[u64; 2]; 4]; 2] = unsafe { std::mem::transmute(even_and_odd) };
    for (parity, quarters) in even_and_odd.iter().enumerate() {
        for (quarter, bits) in quarters.iter().enumerate() {
            let words = &mut page[first + 8 * quarter + parity];
            *words = [words[0] | bits[0], words[1] | bits[1]];
        }
    }
}

#[inline]
#[target_feature(enable = "avx512f")]
fn load(entries: &[u16; 32]) -> __m512i {
    // SAFETY: the array is 64 bytes long, and the load needs no alignment.
    unsafe { _mm512_loadu_si512(entries.as_ptr().cast()) }
}

#[inline]
#[target_feature(enable = "avx512f")]
fn repeat(bytes: [u8; 16]) -> __m512i {
    let bytes = u128::from_le_bytes(bytes);
    _mm512_broadcast_i32x4(_mm_set_epi64x((bytes >> 64) as i64, bytes as i64))
}
