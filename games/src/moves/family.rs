//! The infinite move sets that have names.

use serde::{Deserialize, Serialize};

/// A named, infinite set of moves.
// Stored files identify a variant by its index, so add new ones at the end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Family {
    /// 1, 4, 9, 16, …
    Squares,
    /// 1, 3, 6, 10, …
    Triangular,
    /// 1, 8, 27, 64, …
    Cubes,
    /// 1, 5, 12, 22, …
    Pentagonal,
    /// 1, 2, 4, 8, …
    PowersOfTwo,
    /// 1, 2, 3, 5, 8, …
    Fibonacci,
    /// 1, 2, 6, 24, …
    Factorials,
    /// 2, 3, 5, 7, …
    Primes,
    /// 1, 2, 4, 6, 10, …
    PrimesMinusOne,
    /// 1, 2, 3, 4, …
    All,
}

impl Family {
    /// Every family.
    pub const KNOWN: &[Family] = &[
        Family::Squares,
        Family::Triangular,
        Family::Cubes,
        Family::Pentagonal,
        Family::PowersOfTwo,
        Family::Fibonacci,
        Family::Factorials,
        Family::Primes,
        Family::PrimesMinusOne,
        Family::All,
    ];

    /// The name that users type.
    pub fn name(self) -> &'static str {
        match self {
            Family::Squares => "squares",
            Family::Triangular => "triangular",
            Family::Cubes => "cubes",
            Family::Pentagonal => "pentagonal",
            Family::PowersOfTwo => "powers-of-2",
            Family::Fibonacci => "fibonacci",
            Family::Factorials => "factorials",
            Family::Primes => "primes",
            Family::PrimesMinusOne => "primes-minus-one",
            Family::All => "all",
        }
    }

    /// The family with this name.
    pub fn from_name(name: &str) -> Option<Family> {
        Family::KNOWN.iter().copied().find(|family| family.name() == name)
    }

    pub(super) fn up_to(self, limit: u64) -> Box<dyn Iterator<Item = u64>> {
        use std::iter::successors;
        let polynomial = |term: fn(u128) -> u128| (1..).map(term);
        let terms: Box<dyn Iterator<Item = u128>> = match self {
            Family::Squares => Box::new(polynomial(|k| k * k)),
            Family::Triangular => Box::new(polynomial(|k| k * (k + 1) / 2)),
            Family::Cubes => Box::new(polynomial(|k| k * k * k)),
            Family::Pentagonal => Box::new(polynomial(|k| k * (3 * k - 1) / 2)),
            Family::PowersOfTwo => Box::new(polynomial(|k| 1 << (k - 1))),
            Family::All => Box::new(polynomial(|k| k)),
            Family::Fibonacci => Box::new(successors(Some((1, 2)), |&(a, b)| Some((b, a + b))).map(|pair| pair.0)),
            Family::Factorials => Box::new(successors(Some((1, 2)), |&(f, k)| Some((f * k, k + 1))).map(|pair| pair.0)),
            Family::Primes => Box::new(primes().map(u128::from)),
            Family::PrimesMinusOne => Box::new(primes().map(|prime| u128::from(prime - 1))),
        };
        Box::new(terms.take_while(move |&term| term <= u128::from(limit)).map(|term| term as u64))
    }

    /// Roughly how many members are at most `limit`, in constant time.
    pub(super) fn about_how_many(self, limit: u64) -> f64 {
        let n = limit as f64;
        match self {
            Family::Squares => n.sqrt(),
            Family::Triangular => (2.0 * n).sqrt(),
            Family::Cubes => n.cbrt(),
            Family::Pentagonal => (n / 1.5).sqrt(),
            Family::PowersOfTwo => (2.0 * n + 1.0).log2(),
            Family::Fibonacci => 1.44 * (n + 1.0).log2(),
            Family::Factorials => (n + 1.0).log10() * 1.3,
            Family::Primes | Family::PrimesMinusOne => n / ((n + 20.0).ln() - 1.0),
            Family::All => n,
        }
    }
}

/// The primes in order, from a segmented sieve of Eratosthenes.
fn primes() -> impl Iterator<Item = u64> {
    const LONGEST_SEGMENT: u64 = 1 << 18;
    let mut divisors: Vec<u64> = vec![2];
    // A segment ends at most at twice its start, so its composites have a factor below it.
    let end_of = |start: u64| start + start.min(LONGEST_SEGMENT);
    std::iter::successors(Some(2), move |&start| Some(end_of(start))).flat_map(move |start| {
        let end = end_of(start);
        while let Some(&last) = divisors.last().filter(|&&last| last * last < end) {
            let is_prime = |n: &u64| divisors.iter().take_while(|&&d| d * d <= *n).all(|&d| !n.is_multiple_of(d));
            divisors.extend((last + 1..).find(is_prime));
        }
        let mut composite = vec![false; (end - start) as usize];
        for &divisor in divisors.iter().take_while(|&&divisor| divisor * divisor < end) {
            for multiple in (start.next_multiple_of(divisor)..end).step_by(divisor as usize) {
                composite[(multiple - start) as usize] = true;
            }
        }
        (start..end).filter(|n| !composite[(n - start) as usize]).collect::<Vec<u64>>()
    })
}
