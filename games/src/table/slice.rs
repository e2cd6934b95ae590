//! A range of table entries, and its encoding for the network, for files and for digests.

use std::ops::Range;

use super::{Encoding, TableKind};
use crate::Error;

/// The first byte of encoded cold heaps, when the gaps between them follow as LEB128 numbers.
const GAPS: u8 = 0;
/// The first byte of encoded cold heaps, when one bit for each heap follows, lowest first.
const BITMAP: u8 = 1;

/// The entries of a table in one range of positions.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Slice {
    range: Range<u64>,
    entries: Storage,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Storage {
    Values(Vec<u16>),
    Cold(Vec<u64>),
}

impl Slice {
    /// Strip values or nim-values, from position `start` on.
    pub fn of_values(start: u64, values: Vec<u16>) -> Slice {
        Slice { range: start..start.saturating_add(values.len() as u64), entries: Storage::Values(values) }
    }

    /// A slice with the cold heaps of `range`. They must lie in it and ascend, or
    /// [`Table::append`](crate::Table::append) refuses the slice.
    pub fn of_cold(range: Range<u64>, heaps: Vec<u64>) -> Slice {
        Slice { range, entries: Storage::Cold(heaps) }
    }

    /// The positions covered.
    pub fn range(&self) -> Range<u64> {
        self.range.clone()
    }

    /// The values; none if this is a slice of cold heaps.
    pub fn values(&self) -> &[u16] {
        match &self.entries {
            Storage::Values(values) => values,
            Storage::Cold(_) => &[],
        }
    }

    /// The cold heaps; none if this is a slice of values.
    pub fn cold_heaps(&self) -> &[u64] {
        match &self.entries {
            Storage::Values(_) => &[],
            Storage::Cold(heaps) => heaps,
        }
    }

    /// Whether this is a well-formed slice for a table of that kind.
    pub fn suits(&self, kind: TableKind) -> bool {
        match &self.entries {
            Storage::Values(_) => kind.encoding() == Encoding::Values,
            Storage::Cold(heaps) => {
                let inside = [heaps.first(), heaps.last()].into_iter().flatten().all(|heap| self.range.contains(heap));
                kind.encoding() == Encoding::ColdHeaps
                    && self.range.start <= self.range.end
                    && inside
                    && heaps.is_sorted_by(|a, b| a < b)
            }
        }
    }

    /// The part of the slice that lies in `range`.
    pub fn part(&self, range: Range<u64>) -> Slice {
        let start = range.start.max(self.range.start).min(self.range.end);
        let end = range.end.min(self.range.end).max(start);
        match &self.entries {
            Storage::Values(values) => {
                let offset = |position: u64| (position - self.range.start) as usize;
                Slice::of_values(start, values[offset(start)..offset(end)].to_vec())
            }
            Storage::Cold(heaps) => {
                let below = |position: u64| heaps.partition_point(|&heap| heap < position);
                Slice::of_cold(start..end, heaps.get(below(start)..below(end)).unwrap_or_default().to_vec())
            }
        }
    }

    /// The first position at which two slices of the same range differ. If one is shorter, only what it has counts.
    pub fn first_difference(&self, other: &Slice) -> Option<u64> {
        let value = self.values().iter().zip(other.values()).position(|(a, b)| a != b);
        let ours = self.cold_heaps();
        let theirs = other.cold_heaps();
        let same = ours.iter().zip(theirs).take_while(|(a, b)| a == b).count();
        let heap = [ours.get(same), theirs.get(same)].into_iter().flatten().min().copied();
        let first = value.map(|offset| self.range.start + offset as u64).or(heap);
        first.filter(|&position| position < self.range.end.min(other.range.end))
    }

    /// The entries as bytes: values as little-endian pairs, cold heaps as gaps or as a bitmap.
    ///
    /// Digests and stored files are made of these bytes, so they must not change.
    pub fn encode(&self) -> Vec<u8> {
        let Range { start, end } = self.range;
        let heaps = match &self.entries {
            Storage::Values(values) => return encode_values(values),
            Storage::Cold(heaps) => heaps,
        };
        let bitmap_len = end.saturating_sub(start).div_ceil(8) as usize;
        if heaps.len() >= bitmap_len {
            let mut bytes = vec![0; 1 + bitmap_len];
            bytes[0] = BITMAP;
            for offset in heaps.iter().filter(|heap| self.range.contains(heap)).map(|heap| heap - start) {
                bytes[1 + (offset / 8) as usize] |= 1 << (offset % 8);
            }
            return bytes;
        }
        let mut bytes = vec![GAPS];
        let mut next = start;
        for &heap in heaps {
            let mut gap = heap.wrapping_sub(next);
            while gap >= 0x80 {
                bytes.push(gap as u8 | 0x80);
                gap >>= 7;
            }
            bytes.push(gap as u8);
            next = heap.wrapping_add(1);
        }
        bytes
    }

    /// Reads what [`Slice::encode`] wrote. The memory that it takes is at most 64 times the length of `bytes`.
    pub fn decode(kind: TableKind, range: Range<u64>, bytes: &[u8]) -> Result<Slice, Error> {
        let len = range.end.checked_sub(range.start).ok_or(Error::InvalidSlice("its range goes backwards"))?;
        let slice = match (kind.encoding(), bytes) {
            (Encoding::Values, _) if Some(bytes.len() as u64) == len.checked_mul(2) => Slice::of_values(
                range.start,
                bytes.as_chunks().0.iter().map(|&pair| u16::from_le_bytes(pair)).collect(),
            ),
            (Encoding::ColdHeaps, [BITMAP, bitmap @ ..]) if bitmap.len() as u64 == len.div_ceil(8) => {
                Slice::of_cold(range.clone(), decode_bitmap(range.start, bitmap))
            }
            (Encoding::ColdHeaps, [GAPS, gaps @ ..]) => {
                let heaps = decode_gaps(range.start, gaps).ok_or(Error::InvalidSlice("a gap is malformed"))?;
                Slice::of_cold(range, heaps)
            }
            _ => return Err(Error::InvalidSlice("its bytes do not match its range")),
        };
        if slice.suits(kind) { Ok(slice) } else { Err(Error::InvalidSlice("a heap lies outside its range")) }
    }
}

fn decode_bitmap(start: u64, bitmap: &[u8]) -> Vec<u64> {
    let mut heaps = Vec::new();
    for (index, mut bits) in (0u64..).zip(bitmap.iter().copied()) {
        while bits != 0 {
            heaps.push(start.saturating_add(8 * index + u64::from(bits.trailing_zeros())));
            bits &= bits - 1;
        }
    }
    heaps
}

fn decode_gaps(start: u64, gaps: &[u8]) -> Option<Vec<u64>> {
    let mut next = start;
    let heaps = gaps.split_inclusive(|byte| *byte < 0x80).map(|digits| {
        if digits.len() > 9 || *digits.last()? >= 0x80 {
            return None;
        }
        let heap = next.checked_add(digits.iter().rev().fold(0, |gap, digit| gap << 7 | u64::from(digit & 0x7f)))?;
        next = heap.checked_add(1)?;
        Some(heap)
    });
    heaps.collect()
}

/// Two bytes for each value, the low one first.
pub(crate) fn encode_values(values: &[u16]) -> Vec<u8> {
    values.iter().map(|value| value.to_le_bytes()).collect::<Vec<_>>().into_flattened()
}
