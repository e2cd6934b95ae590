//! Marks seen-sets through an array of byte flags, with one store for each position and move.
//!
//! ```text
//! for a few positions at a time:
//!     clear the flags of the wanted pages
//!     for each option of those positions: set its flag
//!     pack the flags of the wanted pages into bits
//! ```
//!
//! The stores bound the speed, provided that the flags stay in the L1 cache. So the vector kernels take one position
//! at a time, from `transposed` runs. The `direct` way takes 16 or 32 straight from the runs. It serves the
//! portable kernel, and verifying, which must not repeat a fault of the transposing that wide rows also use.
//!
//! There are flags for all 65,536 values, so the inner loops test nothing: values of other pages leave flags that
//! nobody reads.

pub(super) mod direct;
pub(super) mod transposed;

use std::sync::atomic::{Ordering, compiler_fence};

const VALUES: usize = 1 << u16::BITS;

/// The options that are loaded together.
const STEP: usize = 16;

/// Some options in registers, four to a word.
///
/// Where Speculative Store Bypass is disabled, as on many virtual machines and in some containers, a load waits until
/// the addresses of all earlier stores are known. Each flag's address is a loaded option, so a plain loop is then up to
/// ten times slower. The loops therefore load a step's options before they set the flags of the step before.
#[derive(Clone, Copy)]
struct Loaded([u64; STEP / 4]);

impl Loaded {
    /// The fence keeps the compiler from moving the loads past the stores that follow.
    #[inline(always)]
    fn new(options: &[u16; STEP]) -> Loaded {
        let loaded = Loaded(bytemuck::cast(*options));
        compiler_fence(Ordering::SeqCst);
        loaded
    }

    #[inline(always)]
    fn option(self, index: usize) -> usize {
        let place = if cfg!(target_endian = "little") { index % 4 } else { 3 - index % 4 };
        usize::from((self.0[index / 4] >> (16 * place)) as u16)
    }
}
