//! Vectors of 64 bytes, with the parts of AVX-512 that every processor since Skylake's servers has.

use std::arch::x86_64::*;

use super::avx2::or_of_words;
use super::bitmap::Page;
use super::{LANE, Routine, Simd, Subroutine, WIDEST, gfni, register_operations};

/// Proof that the CPU has this instruction set: only the two functions below create a value. With `GFNI`, it also proves
/// that the CPU has what [`gfni`] needs.
#[derive(Clone, Copy)]
struct Avx512<const GFNI: bool>;

#[target_feature(enable = "avx512f,avx512bw,avx512dq,avx512vl,bmi1,bmi2,popcnt,lzcnt")]
pub(super) fn run<R: Routine>(routine: R) -> R::Output {
    routine.run(Avx512::<false>)
}

#[target_feature(enable = "avx512f,avx512bw,avx512dq,avx512vl,bmi1,bmi2,popcnt,lzcnt,avx512vbmi,avx512vbmi2,gfni")]
pub(super) fn run_with_gfni<R: Routine>(routine: R) -> R::Output {
    routine.run(Avx512::<true>)
}

#[inline(never)]
#[target_feature(enable = "avx512f,avx512bw,avx512dq,avx512vl,bmi1,bmi2,popcnt,lzcnt")]
fn call<const GFNI: bool>(simd: Avx512<GFNI>, subroutine: impl Subroutine) {
    subroutine.run(simd);
}

impl<const GFNI: bool> Simd for Avx512<GFNI> {
    type Vector = __m512i;
    const BYTES: usize = 64;

    #[inline(always)]
    fn call(self, subroutine: impl Subroutine) {
        // SAFETY: `self` proves that the CPU has the instructions.
        unsafe { call(self, subroutine) }
    }

    #[inline(always)]
    fn load(self, bytes: &[u8]) -> __m512i {
        // SAFETY: `self` proves that the CPU has the instructions, and the slice is one vector long.
        unsafe { _mm512_loadu_si512(bytes[..64].as_ptr().cast()) }
    }

    #[inline(always)]
    fn store(self, vector: __m512i, bytes: &mut [u8]) {
        // SAFETY: `self` proves that the CPU has the instructions, and the slice is one vector long.
        unsafe { _mm512_storeu_si512(bytes[..64].as_mut_ptr().cast(), vector) }
    }

    #[inline(always)]
    fn load_lanes(self, lanes: &[&[u16; LANE / 2]]) -> __m512i {
        // SAFETY: `self` proves that the CPU has the instructions.
        unsafe {
            let vector = _mm512_castsi128_si512(bytemuck::cast(*lanes[0]));
            let vector = _mm512_inserti32x4::<1>(vector, bytemuck::cast(*lanes[1]));
            let vector = _mm512_inserti32x4::<2>(vector, bytemuck::cast(*lanes[2]));
            _mm512_inserti32x4::<3>(vector, bytemuck::cast(*lanes[3]))
        }
    }

    #[inline(always)]
    unsafe fn store_lanes(self, vector: __m512i, first: *mut u8, stride: usize) {
        // SAFETY: `self` proves that the CPU has the instructions, and the caller guarantees that all four places are
        // writable.
        unsafe {
            _mm_storeu_si128(first.cast(), _mm512_castsi512_si128(vector));
            _mm_storeu_si128(first.add(stride).cast(), _mm512_extracti32x4_epi32::<1>(vector));
            _mm_storeu_si128(first.add(2 * stride).cast(), _mm512_extracti32x4_epi32::<2>(vector));
            _mm_storeu_si128(first.add(3 * stride).cast(), _mm512_extracti32x4_epi32::<3>(vector));
        }
    }

    #[inline(always)]
    fn narrow(self, a: &[u16], b: &[u16], base: u16) -> __m512i {
        // SAFETY: `self` proves that the CPU has the instructions, and each slice is one vector long.
        unsafe {
            let (a, b) = (_mm512_loadu_si512(a[..32].as_ptr().cast()), _mm512_loadu_si512(b[..32].as_ptr().cast()));
            let minus_base = _mm512_set1_epi16(base.wrapping_neg() as i16);
            _mm512_packus_epi16(_mm512_add_epi16(minus_base, a), _mm512_add_epi16(minus_base, b))
        }
    }

    #[inline(always)]
    fn distances(self, values: &[u16], origin: u16) -> __m512i {
        let bytes: &[u8] = bytemuck::cast_slice(&values[..64]);
        let (a, b) = (self.load(bytes), self.load(&bytes[64..]));
        // SAFETY: `self` proves that the CPU has the instructions.
        unsafe {
            let origin = _mm512_set1_epi16(origin as i16);
            _mm512_packus_epi16(_mm512_xor_si512(a, origin), _mm512_xor_si512(b, origin))
        }
    }

    #[inline(always)]
    fn split(self, values: &[u16]) -> [__m512i; 2] {
        let bytes: &[u8] = bytemuck::cast_slice(&values[..64]);
        let (a, b) = (self.load(bytes), self.load(&bytes[64..]));
        // SAFETY: `self` proves that the CPU has the instructions.
        unsafe {
            let low_byte = _mm512_set1_epi16(0xff);
            let low = _mm512_packus_epi16(_mm512_and_si512(a, low_byte), _mm512_and_si512(b, low_byte));
            let high = _mm512_packus_epi16(_mm512_srli_epi16::<8>(a), _mm512_srli_epi16::<8>(b));
            // Packing works within lanes, so the words of `a` and `b` alternate.
            let order = _mm512_setr_epi64(0, 2, 4, 6, 1, 3, 5, 7);
            [_mm512_permutexvar_epi64(order, low), _mm512_permutexvar_epi64(order, high)]
        }
    }

    #[inline(always)]
    fn interleave<const WIDTH: usize>(self, a: __m512i, b: __m512i) -> [__m512i; 2] {
        // SAFETY: `self` proves that the CPU has the instructions.
        unsafe {
            match WIDTH {
                1 => [_mm512_unpacklo_epi8(a, b), _mm512_unpackhi_epi8(a, b)],
                2 => [_mm512_unpacklo_epi16(a, b), _mm512_unpackhi_epi16(a, b)],
                4 => [_mm512_unpacklo_epi32(a, b), _mm512_unpackhi_epi32(a, b)],
                _ => [_mm512_unpacklo_epi64(a, b), _mm512_unpackhi_epi64(a, b)],
            }
        }
    }

    #[inline(always)]
    fn try_is_clear<const PAGES: usize>(self, pages: &[Page; PAGES], values: [__m512i; 2]) -> Option<__m512i> {
        // SAFETY: with `GFNI`, `self` proves that the CPU has the instructions.
        if GFNI { Some(unsafe { gfni::is_clear(pages, values) }) } else { None }
    }

    #[inline(always)]
    fn try_compress(self, values: [__m512i; 2], chosen: u64, list: &mut [u16; WIDEST]) -> bool {
        if GFNI {
            // SAFETY: with `GFNI`, `self` proves that the CPU has the instructions.
            unsafe { gfni::compress(values, chosen, list) };
        }
        GFNI
    }

    register_operations! {
        fn splat(byte: u8) -> __m512i { _mm512_set1_epi8(byte as i8) }
        fn repeat(lane: [u8; LANE]) -> __m512i {
            _mm512_broadcast_i32x4(std::mem::transmute::<[u8; LANE], __m128i>(lane))
        }
        // A shuffle reads the low four bits of an index, and gives 0 if the top bit is set.
        fn below_16(bytes: __m512i) -> __m512i { _mm512_adds_epu8(bytes, _mm512_set1_epi8(0x70)) }
        fn lookup(table: __m512i, indices: __m512i) -> __m512i { _mm512_shuffle_epi8(table, indices) }
        fn lookup_nibble(table: __m512i, indices: __m512i) -> __m512i { _mm512_shuffle_epi8(table, indices) }
        fn lookup_lane(table: [u8; LANE], indices: [u8; LANE]) -> [u8; LANE] {
            bytemuck::cast(_mm_shuffle_epi8(bytemuck::cast(table), bytemuck::cast(indices)))
        }
        fn join(low: [u8; 8], high: [u8; 8]) -> [u16; 8] {
            bytemuck::cast(_mm_unpacklo_epi8(bytemuck::cast([low, [0; 8]]), bytemuck::cast([high, [0; 8]])))
        }
        fn select(choice: __m512i, clear: __m512i, set: __m512i) -> __m512i {
            _mm512_mask_blend_epi8(_mm512_movepi8_mask(choice), clear, set)
        }
        fn and(a: __m512i, b: __m512i) -> __m512i { _mm512_and_si512(a, b) }
        fn or(a: __m512i, b: __m512i) -> __m512i { _mm512_or_si512(a, b) }
        fn xor(a: __m512i, b: __m512i) -> __m512i { _mm512_xor_si512(a, b) }
        fn add(a: __m512i, b: __m512i) -> __m512i { _mm512_add_epi8(a, b) }
        fn sub(a: __m512i, b: __m512i) -> __m512i { _mm512_sub_epi8(a, b) }
        fn min(a: __m512i, b: __m512i) -> __m512i { _mm512_min_epu8(a, b) }
        fn max(a: __m512i, b: __m512i) -> __m512i { _mm512_max_epu8(a, b) }
        fn equal(a: __m512i, b: __m512i) -> __m512i { _mm512_movm_epi8(_mm512_cmpeq_epi8_mask(a, b)) }
        // The compiler would turn a wrapping addition under a mask into two instructions, but not a saturating one.
        fn count_equal(counts: __m512i, a: __m512i, b: __m512i) -> __m512i {
            _mm512_mask_adds_epu8(counts, _mm512_cmpeq_epi8_mask(a, b), counts, _mm512_set1_epi8(1))
        }
        fn next_words(a: __m512i, b: __m512i) -> __m512i { _mm512_alignr_epi64::<1>(b, a) }
        fn straddle(low: __m512i, high: __m512i, shift: u32) -> __m512i {
            let (down, up) = (_mm512_set1_epi64(shift.into()), _mm512_set1_epi64((64 - shift).into()));
            _mm512_or_si512(_mm512_srlv_epi64(low, down), _mm512_sllv_epi64(high, up))
        }
        fn to_bits(bytes: __m512i) -> u64 { _mm512_movepi8_mask(bytes) }
        fn or_of_words(words: __m512i) -> u64 {
            or_of_words(_mm256_or_si256(_mm512_castsi512_si256(words), _mm512_extracti64x4_epi64::<1>(words)))
        }
        fn add_bytes_to_words(sums: __m512i, bytes: __m512i) -> __m512i {
            _mm512_add_epi64(sums, _mm512_sad_epu8(bytes, _mm512_setzero_si512()))
        }
    }
}
