//! A shorter form of table entries for the network.
//!
//! Neighbouring entries of a strip differ in about 6 bits, so each is replaced by its XOR with the one before. Then all
//! low bytes, followed by all high bytes, are compressed with Zstandard. Packed values are told from plain ones by
//! being shorter than two bytes each. Cold heaps are compact already.

use std::ops::Range;

use mexwave_games::{Error, Slice, TableKind};

/// The fastest level that still codes bytes by their frequency.
const LEVEL: i32 = 1;

/// The entries, packed if that makes them shorter, and otherwise as [`Slice::encode`] writes them.
pub fn pack(kind: TableKind, slice: &Slice) -> Vec<u8> {
    let mut values = slice.values().to_vec();
    if kind == TableKind::Strip {
        for (value, previous) in values.iter_mut().skip(1).zip(slice.values()) {
            *value ^= previous;
        }
    }
    let mut planes: Vec<u8> = Vec::with_capacity(2 * values.len());
    planes.extend(values.iter().map(|&value| value as u8));
    planes.extend(values.iter().map(|&value| (value >> 8) as u8));
    let packed = zstd::bulk::compress(&planes, LEVEL).ok().filter(|packed| packed.len() < planes.len());
    packed.unwrap_or_else(|| slice.encode())
}

/// Reads what [`pack`] or [`Slice::encode`] wrote.
pub fn unpack(kind: TableKind, range: Range<u64>, bytes: &[u8]) -> Result<Slice, Error> {
    let len = range.end.saturating_sub(range.start);
    if !kind.holds_values() || len > kind.longest_slice() || bytes.len() as u64 >= 2 * len {
        return Slice::decode(kind, range, bytes);
    }
    let len = len as usize;
    let planes = zstd::bulk::decompress(bytes, 2 * len).ok().filter(|planes| planes.len() == 2 * len);
    let planes = planes.ok_or(Error::InvalidSlice("its bytes do not unpack to its range"))?;
    let mut values: Vec<u16> =
        planes.iter().zip(&planes[len..]).map(|(&low, &high)| u16::from_le_bytes([low, high])).collect();
    if kind == TableKind::Strip {
        let mut previous = 0;
        for value in &mut values {
            previous ^= *value;
            *value = previous;
        }
    }
    Ok(Slice::of_values(range.start, values))
}

#[cfg(test)]
mod tests {
    use mexwave_games::{Axis, Board, Kernel, solve_table};
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn both_forms_come_back_whole_and_damage_causes_no_panic(
            values in prop::collection::vec(any::<u16>(), 0..600),
            bits in 0..16,
            damage: (usize, u8),
        ) {
            let slice = Slice::of_values(7, values.iter().map(|value| value >> bits).collect());
            for kind in [TableKind::Strip, TableKind::Nim] {
                let mut packed = pack(kind, &slice);
                prop_assert_eq!(&unpack(kind, slice.range(), &packed).unwrap(), &slice);
                prop_assert_eq!(&unpack(kind, slice.range(), &slice.encode()).unwrap(), &slice);
                prop_assert!(unpack(kind, 7..u64::MAX, &packed).is_err());
                if let Some(place) = damage.0.checked_rem(packed.len()) {
                    packed[place] ^= damage.1;
                    prop_assert!(unpack(kind, slice.range(), &packed).ok().is_none_or(|read| read.range() == slice.range()));
                }
            }
        }
    }

    #[test]
    fn a_strip_takes_under_a_byte_an_entry() {
        let table = solve_table(Kernel::best(), Board::square(1).table(Axis::Height), 100_000).unwrap();
        assert!(pack(TableKind::Strip, &table.slice(50_000..100_000)).len() < 50_000);
    }
}
