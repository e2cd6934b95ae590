//! The vector operations that the kernels are written in.
//!
//! An algorithm is written once, as a [`Routine`] that is generic over [`Simd`]. [`dispatch`] compiles it into one
//! entry point for each instruction set. For that to work, everything between the entry point and the vector operations
//! must be `#[inline(always)]`, and closures must not contain vector operations.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
pub(crate) mod bitmap;
#[cfg(target_arch = "x86_64")]
mod gfni;
#[cfg(target_arch = "aarch64")]
mod neon;
mod window;

use self::bitmap::Page;
pub(crate) use self::window::Window;
use super::{Isa, Kernel};

/// The bytes in a lane. Shuffles and table lookups work within each lane of a vector.
pub(crate) const LANE: usize = 16;
/// The bytes in the widest vector, and in a cache line.
pub(crate) const WIDEST: usize = 64;

/// Tables for [`Simd::lookup`] that give an index's bit in the low byte, and in the high byte, of a 16-bit word.
pub(crate) const WINDOW_BITS: [[u8; LANE]; 2] =
    [[1, 2, 4, 8, 16, 32, 64, 128, 0, 0, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0, 0, 1, 2, 4, 8, 16, 32, 64, 128]];

/// One instruction set. Holding a value proves that the CPU has it, which is why the methods are safe.
pub(crate) trait Simd: Copy {
    /// A vector of [`Simd::BYTES`] bytes.
    type Vector: Copy;
    /// A multiple of [`LANE`] that divides [`WIDEST`].
    const BYTES: usize;

    /// Runs a subroutine as a function of its own, so that it takes no registers from the loops around the call.
    fn call(self, subroutine: impl Subroutine);

    /// `byte` in every place.
    fn splat(self, byte: u8) -> Self::Vector;
    /// `lane` in every lane.
    fn repeat(self, lane: [u8; LANE]) -> Self::Vector;
    /// The first [`Simd::BYTES`] bytes. It panics if there are fewer.
    fn load(self, bytes: &[u8]) -> Self::Vector;
    /// Overwrites the first [`Simd::BYTES`] bytes. It panics if there are fewer.
    fn store(self, vector: Self::Vector, bytes: &mut [u8]);
    /// The first lanes of `lanes`, as many as a vector has. It panics if there are fewer.
    fn load_lanes(self, lanes: &[&[u16; LANE / 2]]) -> Self::Vector;
    /// Writes lane `l` to `first + l * stride`.
    ///
    /// # Safety
    /// Each of those places must be valid for writing a lane.
    unsafe fn store_lanes(self, vector: Self::Vector, first: *mut u8, stride: usize);

    /// Subtracts `base` from the first `BYTES / 2` values of both slices, reads the differences as signed, and clamps
    /// them to `0..=255`. Lane `l` gets the values `8l..8l + 8` of `a`, and then those of `b`.
    fn narrow(self, a: &[u16], b: &[u16], base: u16) -> Self::Vector;
    /// The XOR of `origin` with each of the first [`Simd::BYTES`] values, or 255 where that is more, in any order.
    /// All must be below 2^15, since x86-64 reads them as signed.
    fn distances(self, values: &[u16], origin: u16) -> Self::Vector;
    /// The low bytes and the high bytes of the first [`Simd::BYTES`] values, in order. It panics if there are fewer.
    fn split(self, values: &[u16]) -> [Self::Vector; 2];
    /// In each lane, alternates the `WIDTH`-byte items of `a` and `b`: first those of the low halves, then the high.
    fn interleave<const WIDTH: usize>(self, a: Self::Vector, b: Self::Vector) -> [Self::Vector; 2];

    /// Indices for [`Simd::lookup`]: the byte where that is below 16, and elsewhere an index that looks up 0.
    fn below_16(self, bytes: Self::Vector) -> Self::Vector;
    /// [`Simd::below_16`] for `byte - first`.
    #[inline(always)]
    fn window(self, bytes: Self::Vector, first: Self::Vector) -> Self::Vector {
        self.below_16(self.sub(bytes, first))
    }
    /// Looks each byte up in its lane of `table`. The indices are below 16, or come from [`Simd::below_16`].
    fn lookup(self, table: Self::Vector, indices: Self::Vector) -> Self::Vector;
    /// Looks the low four bits of each byte up in its lane of `table`, but gives 0 for a byte whose top bit is set.
    fn lookup_nibble(self, table: Self::Vector, indices: Self::Vector) -> Self::Vector;
    /// [`Simd::lookup`] in a single lane.
    fn lookup_lane(self, table: [u8; LANE], indices: [u8; LANE]) -> [u8; LANE];
    /// Eight values, from their low bytes and their high bytes.
    fn join(self, low: [u8; 8], high: [u8; 8]) -> [u16; 8];
    /// The byte of `set` where that of `choice` has its top bit set, and elsewhere the byte of `clear`.
    fn select(self, choice: Self::Vector, clear: Self::Vector, set: Self::Vector) -> Self::Vector;

    fn and(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn or(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn xor(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    /// Adds bytes, modulo 256.
    fn add(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    /// Subtracts bytes, modulo 256.
    fn sub(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    /// The smaller of each two bytes.
    fn min(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    /// The larger of each two bytes.
    fn max(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    /// 255 where the bytes are equal, and 0 elsewhere.
    fn equal(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    /// Adds one to each byte of `counts` where those of `a` and `b` are equal. No count may pass 255.
    #[inline(always)]
    fn count_equal(self, counts: Self::Vector, a: Self::Vector, b: Self::Vector) -> Self::Vector {
        self.sub(counts, self.equal(a, b))
    }
    /// The 64-bit words of `a` after its first, and then the first of `b`.
    fn next_words(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    /// In each 64-bit word, the 64 bits that start `shift` bits into `low` and go on into `high`. `shift` is below 64.
    fn straddle(self, low: Self::Vector, high: Self::Vector, shift: u32) -> Self::Vector;

    /// A bit for each byte of a result of [`Simd::equal`].
    fn to_bits(self, bytes: Self::Vector) -> u64;
    /// The OR of all 64-bit words.
    fn or_of_words(self, words: Self::Vector) -> u64;
    /// Items of twice the `WIDTH`. Their low halves have the same OR as the items of `low`, and their high halves as
    /// those of `high`.
    #[inline(always)]
    fn fold<const WIDTH: usize>(self, [low, high]: [Self::Vector; 2]) -> Self::Vector {
        let [front, back] = self.interleave::<WIDTH>(low, high);
        self.or(front, back)
    }
    /// The OR of all bytes of `low`, and in the high byte the OR of all bytes of `high`.
    #[inline(always)]
    fn or_across(self, low: Self::Vector, high: Self::Vector) -> u16 {
        let four = self.or_of_words(self.fold::<1>([low, high]));
        let two = four | four >> 32;
        (two | two >> 16) as u16
    }
    /// Adds to each 64-bit word of `sums` the eight bytes at the same place in `bytes`.
    fn add_bytes_to_words(self, sums: Self::Vector, bytes: Self::Vector) -> Self::Vector;

    /// [`bitmap::Lookup::is_clear`], if this instruction set has a faster way than shuffles within lanes.
    #[inline(always)]
    fn try_is_clear<const PAGES: usize>(self, _: &[Page; PAGES], _values: [Self::Vector; 2]) -> Option<Self::Vector> {
        None
    }
    /// Puts the values whose bits are set in `chosen` at the start of the list, and may overwrite the rest of it. It
    /// takes their low bytes and their high bytes. False if this instruction set has no quick way, and did nothing.
    #[inline(always)]
    fn try_compress(self, _values: [Self::Vector; 2], _chosen: u64, _list: &mut [u16; WIDEST]) -> bool {
        false
    }
}

/// An algorithm with its arguments.
pub(crate) trait Routine {
    type Output;

    /// The algorithm in vectors. It must be `#[inline(always)]`.
    fn run<S: Simd>(self, simd: S) -> Self::Output;

    /// The same result without vectors, for the portable kernel.
    fn run_portable(self) -> Self::Output;
}

/// A part of a [`Routine`], with its arguments. See [`Simd::call`].
pub(crate) trait Subroutine {
    /// It must be `#[inline(always)]`.
    fn run<S: Simd>(self, simd: S);
}

/// Runs a routine with the kernel's instruction set.
pub(crate) fn dispatch<R: Routine>(kernel: Kernel, routine: R) -> R::Output {
    match kernel.isa() {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: a `Kernel` exists only if the CPU has its instructions.
        Isa::Avx512 { .. } => unsafe { avx512::run(routine) },
        #[cfg(target_arch = "x86_64")]
        // SAFETY: as above.
        Isa::Avx2 => unsafe { avx2::run(routine) },
        #[cfg(target_arch = "aarch64")]
        // SAFETY: as above.
        Isa::Neon => unsafe { neon::run(routine) },
        Isa::Portable => routine.run_portable(),
    }
}

/// Runs a routine like [`dispatch`], but with the `try_` operations of [`Simd`] if the CPU has them. That compiles the
/// routine once more, so it is only for those that use them.
pub(crate) fn dispatch_with_gfni<R: Routine>(kernel: Kernel, routine: R) -> R::Output {
    #[cfg(target_arch = "x86_64")]
    if kernel.has_gfni() {
        // SAFETY: the kernel says that the CPU has the instructions.
        return unsafe { avx512::run_with_gfni(routine) };
    }
    dispatch(kernel, routine)
}

/// Runs a routine like [`dispatch`], but with AVX2 in place of AVX-512.
pub(crate) fn dispatch_narrow<R: Routine>(kernel: Kernel, routine: R) -> R::Output {
    match kernel.isa() {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: a `Kernel` exists only if the CPU has its instructions, and both of these include AVX2.
        Isa::Avx512 { .. } | Isa::Avx2 => unsafe { avx2::run(routine) },
        #[cfg(target_arch = "aarch64")]
        // SAFETY: a `Kernel` exists only if the CPU has its instructions.
        Isa::Neon => unsafe { neon::run(routine) },
        Isa::Portable => routine.run_portable(),
    }
}

/// Starts to load the cache line that holds `place`: into the L1 cache if it is needed `soon`, or else into L2.
#[inline(always)]
pub(crate) fn prefetch<T>(place: *const T, soon: bool) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: SSE is part of x86-64, and a prefetch of any address affects only the cache.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _MM_HINT_T1, _mm_prefetch};
        if soon { _mm_prefetch::<_MM_HINT_T0>(place.cast()) } else { _mm_prefetch::<_MM_HINT_T1>(place.cast()) }
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: a prefetch of any address affects only the cache.
    unsafe {
        if soon {
            std::arch::asm!("prfm pldl1keep, [{}]", in(reg) place, options(nostack, readonly, preserves_flags));
        } else {
            std::arch::asm!("prfm pldl2keep, [{}]", in(reg) place, options(nostack, readonly, preserves_flags));
        }
    }
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    let _ = (place, soon);
}

/// A buffer of bytes that starts on a cache line, so that no aligned vector in it spans two.
#[derive(Default)]
pub(crate) struct AlignedBytes(Vec<u8>);

impl AlignedBytes {
    /// Makes room for at least `len` bytes. If that takes more memory, the contents are lost.
    pub(crate) fn reserve(&mut self, len: usize) {
        if self.0.len() < len + WIDEST {
            self.0 = vec![0; len + len / 8 + WIDEST];
        }
    }

    #[inline(always)]
    pub(crate) fn bytes(&self) -> &[u8] {
        &self.0[self.padding()..]
    }

    #[inline(always)]
    pub(crate) fn bytes_mut(&mut self) -> &mut [u8] {
        let padding = self.padding();
        &mut self.0[padding..]
    }

    #[inline(always)]
    fn padding(&self) -> usize {
        self.0.as_ptr().addr().wrapping_neg() % WIDEST
    }
}

/// Defines methods of [`Simd`] whose bodies are intrinsics that only compute on registers.
macro_rules! register_operations {
    ($(fn $name:ident($($argument:ident: $type:ty),*) -> $output:ty $body:block)+) => {$(
        #[inline(always)]
        fn $name(self, $($argument: $type),*) -> $output {
            // SAFETY: `self` proves that the CPU has the instructions, and they touch no memory.
            unsafe { $body }
        }
    )+};
}
use register_operations;
