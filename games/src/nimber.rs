//! Arithmetic in the field of nimbers: those below 2^16, and products of those below 2^64.

use std::ops::{Add, Mul, Sub};
use std::sync::LazyLock;

/// The nim-value of an impartial game. The value of a sum of games is the nim-sum of their values, and that of a coin
/// on a two-dimensional coin-turning board is the nim-product of its values on the two axes.
///
/// ```
/// use mexwave_games::Nimber;
///
/// assert_eq!(Nimber(5) + Nimber(3), Nimber(6));
/// assert_eq!(Nimber(4) * Nimber(4), Nimber(6));
/// assert_eq!(Nimber(4).inverse(), Some(Nimber(15)));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Nimber(pub u16);

/// Products of nibbles, which end the recursion two levels early.
static NIBBLE_PRODUCTS: LazyLock<[[u8; 16]; 16]> = LazyLock::new(|| {
    std::array::from_fn(|a| std::array::from_fn(|b| product(a as u64, b as u64, 4, &|a, b| a & b, 1) as u8))
});

/// The nim-product of two numbers. Their nim-sum is their XOR.
///
/// ```
/// assert_eq!(mexwave_games::nim_product(8, 4), 11);
/// assert_eq!(mexwave_games::nim_product(1 << 32, 1 << 32), 3 << 31);
/// ```
pub fn nim_product(a: u64, b: u64) -> u64 {
    product(a, b, 64, &|a, b| (Nimber(a as u16) * Nimber(b as u16)).0.into(), 16)
}

/// Multiplies nimbers of `bits` bits by splitting them in halves, down to `base_bits` bits, which `base` multiplies.
///
/// With F = 2^(bits/2), F·F = F + F/2, and F times a smaller nimber is the ordinary product.
fn product(a: u64, b: u64, bits: u32, base: &impl Fn(u64, u64) -> u64, base_bits: u32) -> u64 {
    if bits == base_bits {
        return base(a, b);
    }
    let half = bits / 2;
    let times = |a: u64, b: u64| product(a, b, half, base, base_bits);
    let split = |x: u64| (x >> half, x & ((1 << half) - 1));
    let (a_high, a_low) = split(a);
    let (b_high, b_low) = split(b);
    let lows = times(a_low, b_low);
    let upper = times(a_high ^ a_low, b_high ^ b_low) ^ lows;
    (upper << half) | (lows ^ times(times(a_high, b_high), 1 << (half - 1)))
}

impl Nimber {
    /// The nimber whose product with this one is 1. Zero has none.
    pub fn inverse(self) -> Option<Nimber> {
        // x^256 is the conjugate of x over the nimbers below 256, so x · x^256 lies among them, where y^254 = 1/y.
        let conjugate = Nimber(self.0 ^ (self.0 >> 8));
        let squares = std::iter::successors(Some(self * conjugate), |&y| Some(y * y));
        (self.0 != 0).then(|| squares.skip(1).take(7).fold(conjugate, Nimber::mul))
    }
}

impl Add for Nimber {
    type Output = Nimber;

    #[expect(clippy::suspicious_arithmetic_impl, reason = "the nim-sum is XOR")]
    fn add(self, other: Nimber) -> Nimber {
        Nimber(self.0 ^ other.0)
    }
}

impl Mul for Nimber {
    type Output = Nimber;

    fn mul(self, other: Nimber) -> Nimber {
        let nibbles = &*NIBBLE_PRODUCTS;
        Nimber(product(self.0.into(), other.0.into(), 16, &|a, b| nibbles[a as usize][b as usize].into(), 4) as u16)
    }
}

/// Replaces entry s by the sum over all v of ±entry v, with a minus if `v & s` has an odd number of bits. The length
/// must be a power of two.
pub(crate) fn walsh_hadamard<T: Copy + Add<Output = T> + Sub<Output = T>>(sums: &mut [T]) {
    for half in (0..sums.len().ilog2()).map(|bit| 1 << bit) {
        for block in sums.chunks_mut(2 * half) {
            let (low, high) = block.split_at_mut(half);
            for (low, high) in low.iter_mut().zip(high) {
                (*low, *high) = (*low + *high, *low - *high);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn squares_and_inverses_match_the_oeis() {
        let a006042 = [0, 1, 3, 2, 6, 7, 5, 4, 13, 12, 14, 15, 11, 10, 8, 9];
        assert_eq!((0..16).map(|n| (Nimber(n) * Nimber(n)).0).collect::<Vec<_>>(), a006042);
        let a051917 = [1, 3, 2, 15, 12, 9, 11, 10, 6, 8, 7, 5, 14, 13, 4, 170];
        assert_eq!((1..=16).map(|n| Nimber(n).inverse().unwrap().0).collect::<Vec<_>>(), a051917);
    }

    #[test]
    fn wide_products_form_the_field_of_2_to_the_64_elements() {
        let numbers = (1..40_u64).map(|index| index.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> index);
        for (a, b, c) in numbers.map(|a| (a, a.rotate_left(17), !a)) {
            assert_eq!(nim_product(a, b ^ c), nim_product(a, b) ^ nim_product(c, a));
            assert_eq!(nim_product(nim_product(a, b), c), nim_product(a, nim_product(b, c)));
            assert_eq!((0..64).fold(a, |power, _| nim_product(power, power)), a);
            assert_eq!(nim_product(1 << 32, a >> 32), a >> 32 << 32);
        }
    }

    #[test]
    fn every_nimber_but_zero_has_an_inverse() {
        assert_eq!(Nimber(0).inverse(), None);
        for n in (1..=u16::MAX).map(Nimber) {
            assert_eq!(n * n.inverse().unwrap(), Nimber(1));
        }
    }

    #[test]
    fn products_obey_the_mex_definition() {
        for (a, b) in (0..40).flat_map(|a| (0..40).map(move |b| (Nimber(a), Nimber(b)))) {
            let smaller = (0..a.0).flat_map(|x| (0..b.0).map(move |y| (Nimber(x), Nimber(y))));
            let options: std::collections::BTreeSet<_> = smaller.map(|(x, y)| x * b + a * y + x * y).collect();
            assert_eq!((0..).map(Nimber).find(|n| !options.contains(n)), Some(a * b));
        }
    }
}
