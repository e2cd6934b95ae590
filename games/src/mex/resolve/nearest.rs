//! Finds which of a few consecutive values is nearest to an origin by XOR.

use crate::mex::block::WORD;

/// The index of the set bit that is nearest to `origin` by XOR. The origin is below 64.
#[inline(always)]
pub(super) fn nearest_bit(mut bits: u64, origin: usize) -> u32 {
    /// For each origin and each bit of an index, from the top: the indices that agree with the origin in that bit.
    static AGREEING: [[u64; 6]; WORD] = {
        let mut masks = [[0; 6]; WORD];
        let mut cell = 0;
        while cell < 6 * WORD {
            let (origin, step) = (cell / 6, cell % 6);
            let weight = 32 >> step;
            let clear = u64::MAX / ((1 << weight) + 1);
            masks[origin][step] = if origin & weight == 0 { clear } else { !clear };
            cell += 1;
        }
        masks
    };
    for agreeing in &AGREEING[origin] {
        bits = std::hint::select_unpredictable(bits & agreeing != 0, bits & agreeing, bits);
    }
    bits.trailing_zeros()
}

/// Reorders the bits of 32 values, so that bit `d` is that of the value that ends like `nearest ^ d`.
#[inline(always)]
pub(super) fn by_distance(bits: u32, nearest: usize) -> u32 {
    /// The same for the bits of a byte, for each `nearest` below 8.
    static REORDERED: [[u8; 256]; 8] = {
        let mut table = [[0; 256]; 8];
        let mut cell = 0;
        while cell < 8 * 256 * 8 {
            let (nearest, byte, distance) = (cell / (256 * 8), cell / 8 % 256, cell % 8);
            table[nearest][byte] |= (byte as u8 >> (nearest ^ distance) & 1) << distance;
            cell += 1;
        }
        table
    };
    let bytes = bits.to_le_bytes().map(|byte| REORDERED[nearest % 8][usize::from(byte)]);
    let bits = u32::from_le_bytes(bytes);
    // The next bit of `nearest` swaps the bytes within each half, and the one above it swaps the halves.
    let bits = std::hint::select_unpredictable(nearest & 8 == 0, bits, bits.swap_bytes().rotate_left(16));
    bits.rotate_left(nearest as u32 & 16)
}
