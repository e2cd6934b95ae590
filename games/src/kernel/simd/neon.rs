//! Vectors of 16 bytes, with NEON.

use std::arch::aarch64::*;

use super::{LANE, Routine, Simd, Subroutine, register_operations};

/// Proof that the CPU has this instruction set: only [`run`] creates a value.
#[derive(Clone, Copy)]
struct Neon;

#[target_feature(enable = "neon")]
pub(super) fn run<R: Routine>(routine: R) -> R::Output {
    routine.run(Neon)
}

#[inline(never)]
#[target_feature(enable = "neon")]
fn call(simd: Neon, subroutine: impl Subroutine) {
    subroutine.run(simd);
}

impl Simd for Neon {
    type Vector = uint8x16_t;
    const BYTES: usize = 16;

    #[inline(always)]
    fn call(self, subroutine: impl Subroutine) {
        // SAFETY: `self` proves that the CPU has the instructions.
        unsafe { call(self, subroutine) }
    }

    #[inline(always)]
    fn repeat(self, lane: [u8; LANE]) -> uint8x16_t {
        self.load(&lane)
    }

    #[inline(always)]
    fn load(self, bytes: &[u8]) -> uint8x16_t {
        // SAFETY: `self` proves that the CPU has the instructions, and the slice is one vector long.
        unsafe { vld1q_u8(bytes[..16].as_ptr()) }
    }

    #[inline(always)]
    fn store(self, vector: uint8x16_t, bytes: &mut [u8]) {
        // SAFETY: `self` proves that the CPU has the instructions, and the slice is one vector long.
        unsafe { vst1q_u8(bytes[..16].as_mut_ptr(), vector) }
    }

    #[inline(always)]
    fn load_lanes(self, lanes: &[&[u16; LANE / 2]]) -> uint8x16_t {
        bytemuck::cast(*lanes[0])
    }

    #[inline(always)]
    unsafe fn store_lanes(self, vector: uint8x16_t, first: *mut u8, _stride: usize) {
        // SAFETY: `self` proves that the CPU has the instructions, and the caller guarantees that the place is
        // writable.
        unsafe { vst1q_u8(first, vector) }
    }

    #[inline(always)]
    fn narrow(self, a: &[u16], b: &[u16], base: u16) -> uint8x16_t {
        // SAFETY: `self` proves that the CPU has the instructions, and each slice is one vector long.
        unsafe {
            let a = vreinterpretq_s16_u16(vsubq_u16(vld1q_u16(a[..8].as_ptr()), vdupq_n_u16(base)));
            let b = vreinterpretq_s16_u16(vsubq_u16(vld1q_u16(b[..8].as_ptr()), vdupq_n_u16(base)));
            vqmovun_high_s16(vqmovun_s16(a), b)
        }
    }

    #[inline(always)]
    fn distances(self, values: &[u16], origin: u16) -> uint8x16_t {
        // SAFETY: `self` proves that the CPU has the instructions, and each slice is one vector long.
        unsafe {
            let a = veorq_u16(vld1q_u16(values[..8].as_ptr()), vdupq_n_u16(origin));
            let b = veorq_u16(vld1q_u16(values[8..16].as_ptr()), vdupq_n_u16(origin));
            vqmovn_high_u16(vqmovn_u16(a), b)
        }
    }

    #[inline(always)]
    fn split(self, values: &[u16]) -> [uint8x16_t; 2] {
        // SAFETY: `self` proves that the CPU has the instructions, and the slice is two vectors long.
        let uint8x16x2_t(low, high) = unsafe { vld2q_u8(values[..16].as_ptr().cast()) };
        [low, high]
    }

    #[inline(always)]
    fn interleave<const WIDTH: usize>(self, a: uint8x16_t, b: uint8x16_t) -> [uint8x16_t; 2] {
        macro_rules! zip {
            ($widen:ident, $low:ident, $high:ident, $to_bytes:ident) => {
                [$to_bytes($low($widen(a), $widen(b))), $to_bytes($high($widen(a), $widen(b)))]
            };
        }
        // SAFETY: `self` proves that the CPU has the instructions.
        unsafe {
            match WIDTH {
                1 => [vzip1q_u8(a, b), vzip2q_u8(a, b)],
                2 => zip!(vreinterpretq_u16_u8, vzip1q_u16, vzip2q_u16, vreinterpretq_u8_u16),
                4 => zip!(vreinterpretq_u32_u8, vzip1q_u32, vzip2q_u32, vreinterpretq_u8_u32),
                _ => zip!(vreinterpretq_u64_u8, vzip1q_u64, vzip2q_u64, vreinterpretq_u8_u64),
            }
        }
    }

    /// A table lookup gives 0 for any index from 16 on.
    #[inline(always)]
    fn below_16(self, bytes: uint8x16_t) -> uint8x16_t {
        bytes
    }

    register_operations! {
        fn splat(byte: u8) -> uint8x16_t { vdupq_n_u8(byte) }
        fn lookup(table: uint8x16_t, indices: uint8x16_t) -> uint8x16_t { vqtbl1q_u8(table, indices) }
        fn lookup_nibble(table: uint8x16_t, indices: uint8x16_t) -> uint8x16_t {
            vqtbl1q_u8(table, vandq_u8(indices, vdupq_n_u8(0x8f)))
        }
        fn lookup_lane(table: [u8; LANE], indices: [u8; LANE]) -> [u8; LANE] {
            bytemuck::cast(vqtbl1q_u8(bytemuck::cast(table), bytemuck::cast(indices)))
        }
        fn join(low: [u8; 8], high: [u8; 8]) -> [u16; 8] {
            let [low, high] = [[low, [0; 8]], [high, [0; 8]]];
            bytemuck::cast(vzip1q_u8(bytemuck::cast(low), bytemuck::cast(high)))
        }
        fn select(choice: uint8x16_t, clear: uint8x16_t, set: uint8x16_t) -> uint8x16_t {
            vbslq_u8(vcltzq_s8(vreinterpretq_s8_u8(choice)), set, clear)
        }
        fn and(a: uint8x16_t, b: uint8x16_t) -> uint8x16_t { vandq_u8(a, b) }
        fn or(a: uint8x16_t, b: uint8x16_t) -> uint8x16_t { vorrq_u8(a, b) }
        fn xor(a: uint8x16_t, b: uint8x16_t) -> uint8x16_t { veorq_u8(a, b) }
        fn add(a: uint8x16_t, b: uint8x16_t) -> uint8x16_t { vaddq_u8(a, b) }
        fn sub(a: uint8x16_t, b: uint8x16_t) -> uint8x16_t { vsubq_u8(a, b) }
        fn min(a: uint8x16_t, b: uint8x16_t) -> uint8x16_t { vminq_u8(a, b) }
        fn max(a: uint8x16_t, b: uint8x16_t) -> uint8x16_t { vmaxq_u8(a, b) }
        fn equal(a: uint8x16_t, b: uint8x16_t) -> uint8x16_t { vceqq_u8(a, b) }
        fn next_words(a: uint8x16_t, b: uint8x16_t) -> uint8x16_t { vextq_u8::<8>(a, b) }
        // A negative count shifts to the right.
        fn straddle(low: uint8x16_t, high: uint8x16_t, shift: u32) -> uint8x16_t {
            let low = vshlq_u64(vreinterpretq_u64_u8(low), vdupq_n_s64(-i64::from(shift)));
            let high = vshlq_u64(vreinterpretq_u64_u8(high), vdupq_n_s64(64 - i64::from(shift)));
            vreinterpretq_u8_u64(vorrq_u64(low, high))
        }
        fn to_bits(bytes: uint8x16_t) -> u64 {
            let bits = vandq_u8(bytes, vreinterpretq_u8_u64(vdupq_n_u64(0x8040_2010_0804_0201)));
            u64::from(vaddv_u8(vget_low_u8(bits))) | u64::from(vaddv_u8(vget_high_u8(bits))) << 8
        }
        fn or_of_words(words: uint8x16_t) -> u64 {
            let words = vreinterpretq_u64_u8(words);
            vgetq_lane_u64::<0>(words) | vgetq_lane_u64::<1>(words)
        }
        fn add_bytes_to_words(sums: uint8x16_t, bytes: uint8x16_t) -> uint8x16_t {
            vreinterpretq_u8_u64(vpadalq_u32(vreinterpretq_u64_u8(sums), vpaddlq_u16(vpaddlq_u8(bytes))))
        }
    }
}
