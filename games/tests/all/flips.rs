//! Flipping a bit in the memory that an inspection reads. The simulation uses this too.

use std::collections::BTreeMap;
use std::ops::Range;

use mexwave_games::Inspection;
use rand::prelude::*;

/// Shorter regions may be copies of single numbers.
const SHORTEST_ARRAY: usize = 17;

/// The addresses of some arrays.
pub type Regions = Vec<Range<usize>>;

/// The arrays that `inspect` reads, by the name of their part.
pub fn parts(inspect: impl FnOnce(&mut Inspection)) -> BTreeMap<&'static str, Regions> {
    let mut parts: BTreeMap<&'static str, Regions> = BTreeMap::new();
    let mut note = |part, region: &[u8]| {
        if region.len() >= SHORTEST_ARRAY {
            let start = region.as_ptr().expose_provenance();
            parts.entry(part).or_default().push(start..start + region.len());
        }
    };
    inspect(&mut Inspection::observed_by(&mut note));
    parts
}

/// Flips a low bit of one number. A high one in an offset could make a kernel read far astray, and crash the whole test.
///
/// # Safety
/// The regions must come from [`parts`], and their owner must not have changed since, or be in use on another thread.
pub unsafe fn flip_a_bit(rng: &mut impl Rng, regions: &Regions) {
    let region = regions.choose_weighted(rng, Range::len).unwrap();
    let byte = std::ptr::with_exposed_provenance_mut::<u8>(region.start + 8 * rng.random_range(0..region.len() / 8));
    // SAFETY: the byte is in an array that is still allocated. Writing behind its owner's back is the fault under test.
    unsafe { byte.write_volatile(byte.read_volatile() ^ 1 << rng.random_range(0..4)) };
}
