//! Vectors of 32 bytes, with AVX2.

use std::arch::x86_64::*;

use super::{LANE, Routine, Simd, Subroutine, register_operations};

/// Proof that the CPU has this instruction set: only [`run`] creates a value.
#[derive(Clone, Copy)]
struct Avx2;

#[target_feature(enable = "avx2,bmi1,bmi2,popcnt,lzcnt")]
pub(super) fn run<R: Routine>(routine: R) -> R::Output {
    routine.run(Avx2)
}

#[inline(never)]
#[target_feature(enable = "avx2,bmi1,bmi2,popcnt,lzcnt")]
fn call(simd: Avx2, subroutine: impl Subroutine) {
    subroutine.run(simd);
}

/// The OR of the four 64-bit words of a vector.
#[inline]
#[target_feature(enable = "avx2")]
pub(super) fn or_of_words(words: __m256i) -> u64 {
    let half = _mm_or_si128(_mm256_castsi256_si128(words), _mm256_extracti128_si256::<1>(words));
    _mm_cvtsi128_si64(_mm_or_si128(half, _mm_unpackhi_epi64(half, half))) as u64
}

impl Simd for Avx2 {
    type Vector = __m256i;
    const BYTES: usize = 32;

    #[inline(always)]
    fn call(self, subroutine: impl Subroutine) {
        // SAFETY: `self` proves that the CPU has the instructions.
        unsafe { call(self, subroutine) }
    }

    #[inline(always)]
    fn load(self, bytes: &[u8]) -> __m256i {
        // SAFETY: `self` proves that the CPU has the instructions, and the slice is one vector long.
        unsafe { _mm256_loadu_si256(bytes[..32].as_ptr().cast()) }
    }

    #[inline(always)]
    fn store(self, vector: __m256i, bytes: &mut [u8]) {
        // SAFETY: `self` proves that the CPU has the instructions, and the slice is one vector long.
        unsafe { _mm256_storeu_si256(bytes[..32].as_mut_ptr().cast(), vector) }
    }

    #[inline(always)]
    fn load_lanes(self, lanes: &[&[u16; LANE / 2]]) -> __m256i {
        // SAFETY: `self` proves that the CPU has the instructions, and each array is one lane long.
        unsafe { _mm256_loadu2_m128i(lanes[1].as_ptr().cast(), lanes[0].as_ptr().cast()) }
    }

    #[inline(always)]
    unsafe fn store_lanes(self, vector: __m256i, first: *mut u8, stride: usize) {
        // SAFETY: `self` proves that the CPU has the instructions, and the caller guarantees that both places are
        // writable.
        unsafe { _mm256_storeu2_m128i(first.add(stride).cast(), first.cast(), vector) }
    }

    #[inline(always)]
    fn narrow(self, a: &[u16], b: &[u16], base: u16) -> __m256i {
        // SAFETY: `self` proves that the CPU has the instructions, and each slice is one vector long.
        unsafe {
            let (a, b) = (_mm256_loadu_si256(a[..16].as_ptr().cast()), _mm256_loadu_si256(b[..16].as_ptr().cast()));
            let minus_base = _mm256_set1_epi16(base.wrapping_neg() as i16);
            _mm256_packus_epi16(_mm256_add_epi16(minus_base, a), _mm256_add_epi16(minus_base, b))
        }
    }

    #[inline(always)]
    fn distances(self, values: &[u16], origin: u16) -> __m256i {
        let bytes: &[u8] = bytemuck::cast_slice(&values[..32]);
        let (a, b) = (self.load(bytes), self.load(&bytes[32..]));
        // SAFETY: `self` proves that the CPU has the instructions.
        unsafe {
            let origin = _mm256_set1_epi16(origin as i16);
            _mm256_packus_epi16(_mm256_xor_si256(a, origin), _mm256_xor_si256(b, origin))
        }
    }

    #[inline(always)]
    fn split(self, values: &[u16]) -> [__m256i; 2] {
        let bytes: &[u8] = bytemuck::cast_slice(&values[..32]);
        let (a, b) = (self.load(bytes), self.load(&bytes[32..]));
        // SAFETY: `self` proves that the CPU has the instructions.
        unsafe {
            let low_byte = _mm256_set1_epi16(0xff);
            let low = _mm256_packus_epi16(_mm256_and_si256(a, low_byte), _mm256_and_si256(b, low_byte));
            let high = _mm256_packus_epi16(_mm256_srli_epi16::<8>(a), _mm256_srli_epi16::<8>(b));
            // Packing works within lanes, so the words come in the order 0, 2, 1, 3.
            [_mm256_permute4x64_epi64::<0b11_01_10_00>(low), _mm256_permute4x64_epi64::<0b11_01_10_00>(high)]
        }
    }

    #[inline(always)]
    fn interleave<const WIDTH: usize>(self, a: __m256i, b: __m256i) -> [__m256i; 2] {
        // SAFETY: `self` proves that the CPU has the instructions.
        unsafe {
            match WIDTH {
                1 => [_mm256_unpacklo_epi8(a, b), _mm256_unpackhi_epi8(a, b)],
                2 => [_mm256_unpacklo_epi16(a, b), _mm256_unpackhi_epi16(a, b)],
                4 => [_mm256_unpacklo_epi32(a, b), _mm256_unpackhi_epi32(a, b)],
                _ => [_mm256_unpacklo_epi64(a, b), _mm256_unpackhi_epi64(a, b)],
            }
        }
    }

    register_operations! {
        fn splat(byte: u8) -> __m256i { _mm256_set1_epi8(byte as i8) }
        fn repeat(lane: [u8; LANE]) -> __m256i {
            _mm256_broadcastsi128_si256(std::mem::transmute::<[u8; LANE], __m128i>(lane))
        }
        // A shuffle reads the low four bits of an index, and gives 0 if the top bit is set.
        fn below_16(bytes: __m256i) -> __m256i { _mm256_adds_epu8(bytes, _mm256_set1_epi8(0x70)) }
        fn lookup(table: __m256i, indices: __m256i) -> __m256i { _mm256_shuffle_epi8(table, indices) }
        fn lookup_nibble(table: __m256i, indices: __m256i) -> __m256i { _mm256_shuffle_epi8(table, indices) }
        fn lookup_lane(table: [u8; LANE], indices: [u8; LANE]) -> [u8; LANE] {
            bytemuck::cast(_mm_shuffle_epi8(bytemuck::cast(table), bytemuck::cast(indices)))
        }
        fn join(low: [u8; 8], high: [u8; 8]) -> [u16; 8] {
            bytemuck::cast(_mm_unpacklo_epi8(bytemuck::cast([low, [0; 8]]), bytemuck::cast([high, [0; 8]])))
        }
        fn select(choice: __m256i, clear: __m256i, set: __m256i) -> __m256i { _mm256_blendv_epi8(clear, set, choice) }
        fn and(a: __m256i, b: __m256i) -> __m256i { _mm256_and_si256(a, b) }
        fn or(a: __m256i, b: __m256i) -> __m256i { _mm256_or_si256(a, b) }
        fn xor(a: __m256i, b: __m256i) -> __m256i { _mm256_xor_si256(a, b) }
        fn add(a: __m256i, b: __m256i) -> __m256i { _mm256_add_epi8(a, b) }
        fn sub(a: __m256i, b: __m256i) -> __m256i { _mm256_sub_epi8(a, b) }
        fn min(a: __m256i, b: __m256i) -> __m256i { _mm256_min_epu8(a, b) }
        fn max(a: __m256i, b: __m256i) -> __m256i { _mm256_max_epu8(a, b) }
        fn equal(a: __m256i, b: __m256i) -> __m256i { _mm256_cmpeq_epi8(a, b) }
        fn next_words(a: __m256i, b: __m256i) -> __m256i {
            _mm256_alignr_epi8::<8>(_mm256_permute2x128_si256::<0x21>(a, b), a)
        }
        fn straddle(low: __m256i, high: __m256i, shift: u32) -> __m256i {
            let (down, up) = (_mm256_set1_epi64x(shift.into()), _mm256_set1_epi64x((64 - shift).into()));
            _mm256_or_si256(_mm256_srlv_epi64(low, down), _mm256_sllv_epi64(high, up))
        }
        fn to_bits(bytes: __m256i) -> u64 { u64::from(_mm256_movemask_epi8(bytes) as u32) }
        fn or_of_words(words: __m256i) -> u64 { or_of_words(words) }
        fn add_bytes_to_words(sums: __m256i, bytes: __m256i) -> __m256i {
            _mm256_add_epi64(sums, _mm256_sad_epu8(bytes, _mm256_setzero_si256()))
        }
    }
}
