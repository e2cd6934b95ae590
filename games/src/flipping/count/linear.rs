//! Hash functions that are linear under XOR, used by `slots` and `banks` to spread the targets over their slots.

/// The check byte of a slot with no target. Pairs that match it are counted, but that count is never read.
pub(super) const VACANT: u8 = u8::MAX;
/// How many linear maps to try. More packs the targets a little tighter, and delays the start.
const TRIES: usize = 1024;

/// Tables of `N` entries below `limit` that are linear under XOR, in a fixed scrambled order.
pub(super) fn linear_maps<const N: usize>(limit: u8) -> impl Iterator<Item = [u8; N]> {
    let mut state = 1_u64;
    std::iter::repeat_with(move || {
        let mut map = [0; N];
        for bit in (0..N.ilog2()).map(|bit| 1 << bit) {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            let image = (state >> 56) as u8 % limit;
            for low in 0..bit {
                map[bit + low] = map[low] ^ image;
            }
        }
        map
    })
    .take(TRIES)
}
