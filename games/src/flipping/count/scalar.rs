//! Counting in plain Rust: the histogram that the vector kernels end in, and the whole of the portable kernel.

use super::planes::Pairs;

/// The positions in a tile. Every move is applied to one tile before the next is read, so a tile should fit in L1.
const TILE: usize = 1 << 13;
/// Pairs that are XORed at once. A larger group amortises the cost of comparing with each target, but lets fewer
/// targets be ruled out.
const GROUP: usize = 512;
/// With more targets than this, a histogram is faster than comparing with each.
const MAX_COMPARED: usize = 16;

/// A counter for each change. Only those of the targets are ever cleared or read.
pub(super) struct Histogram {
    counts: Box<[u64; 1 << 16]>,
    /// For each two bytes, how often they were neighbouring changes in page 0, modulo 256.
    couples: Box<[u8; 1 << 16]>,
    has_couples: bool,
}

impl Default for Histogram {
    fn default() -> Histogram {
        fn zeros<T: Copy + Default + std::fmt::Debug>() -> Box<[T; 1 << 16]> {
            vec![T::default(); 1 << 16].try_into().expect("it has that length")
        }
        Histogram { counts: zeros(), couples: zeros(), has_couples: false }
    }
}

impl Histogram {
    /// Counts `len` changes, which are padded with zeros. Loading eight before counting any keeps the loads from
    /// waiting for the counters' addresses.
    #[inline(always)]
    pub fn add(&mut self, octets: &[[u16; 8]], len: usize) {
        for &octet in octets {
            for change in octet {
                self.counts[usize::from(change)] += 1;
            }
        }
        self.counts[0] -= (8 * octets.len() - len) as u64;
    }

    /// Counts the XORs of two runs of bytes, two at a time, which is twice as fast. Their length is a multiple of 16.
    #[inline(always)]
    pub fn add_bytes(&mut self, upper: &[u8], lower: &[u8]) {
        // They are cleared only now, since a bit could flip between two counts.
        if !std::mem::replace(&mut self.has_couples, true) {
            self.couples.fill(0);
        }
        let mut buffer = [[0_u16; 8]; GROUP / 16];
        for (upper, lower) in upper.chunks(GROUP).zip(lower.chunks(GROUP)) {
            let octets = &mut buffer[..upper.len() / 16];
            for (change, (a, b)) in bytemuck::cast_slice_mut::<_, u8>(octets).iter_mut().zip(upper.iter().zip(lower)) {
                *change = a ^ b;
            }
            for &octet in &*octets {
                for couple in octet {
                    let count = &mut self.couples[usize::from(couple)];
                    *count = count.wrapping_add(1);
                    if *count == 0 {
                        carry(&mut self.counts, couple);
                    }
                }
            }
        }
    }

    /// The counts of the targets. The histogram is then ready for another count, once it is given the new targets.
    #[inline(always)]
    pub fn take(&mut self, targets: &[u16]) -> Vec<u64> {
        if std::mem::take(&mut self.has_couples) {
            // 256 counts below 256 fit in 16 bits.
            let mut columns = [0_u16; 256];
            for (count, row) in self.counts.iter_mut().zip(self.couples.as_chunks::<256>().0) {
                columns.iter_mut().zip(row).for_each(|(column, &count)| *column += u16::from(count));
                *count += u64::from(row.iter().map(|&count| u16::from(count)).sum::<u16>());
            }
            self.counts.iter_mut().zip(columns).for_each(|(count, column)| *count += u64::from(column));
        }
        targets.iter().map(|&target| self.counts[usize::from(target)]).collect()
    }

    /// Sets the counts of the targets to 0.
    pub fn clear(&mut self, targets: &[u16]) {
        targets.iter().for_each(|&target| self.counts[usize::from(target)] = 0);
    }
}

/// Moves 256 counts of a couple of changes to the counters of the two.
#[cold]
#[inline(always)]
fn carry(counts: &mut [u64; 1 << 16], couple: u16) {
    couple.to_le_bytes().into_iter().for_each(|change| counts[usize::from(change)] += 256);
}

/// The portable kernel: the count of each target, of which the first is 0, and the number of pairs visited. The
/// compiler turns its loops into the baseline vector instructions.
pub(super) fn count(Pairs { values, positions, moves }: Pairs, targets: &[u16]) -> (Vec<u64>, u64) {
    let mut histogram = (targets.len() > MAX_COMPARED).then(Histogram::default);
    let (mut counts, mut visited) = (vec![0; targets.len()], 0);
    let mut buffer = [[0; 8]; GROUP / 8];
    for start in positions.clone().step_by(TILE) {
        let end = positions.end.min(start + TILE);
        for &length in moves.iter().take_while(|&&length| length < end) {
            let start = start.max(length);
            for (upper, lower) in values[start..end].chunks(GROUP).zip(values[start - length..].chunks(GROUP)) {
                let octets = &mut buffer[..upper.len().div_ceil(8)];
                octets[octets.len() - 1] = [0; 8];
                let (mut ever, mut always, mut zeros) = (0, u16::MAX, 0_u16);
                for (change, (a, b)) in octets.as_flattened_mut().iter_mut().zip(upper.iter().zip(lower)) {
                    *change = a ^ b;
                    ever |= *change;
                    always &= *change;
                    zeros += u16::from(*change == 0);
                }
                match &mut histogram {
                    Some(histogram) => histogram.add(octets, upper.len()),
                    None => {
                        counts[0] += u64::from(zeros);
                        compare(&octets.as_flattened()[..upper.len()], always, ever, &targets[1..], &mut counts[1..]);
                    }
                }
                visited += upper.len() as u64;
            }
        }
    }
    (histogram.map_or(counts, |mut histogram| histogram.take(targets)), visited)
}

/// Counts the targets among changes that all have the bits `always`, and no others than `ever`. Neighbouring entries
/// share their high bits, so that rules most targets out.
fn compare(changes: &[u16], always: u16, ever: u16, targets: &[u16], counts: &mut [u64]) {
    for (&target, count) in targets.iter().zip(counts) {
        if target & !ever == 0 && always & !target == 0 {
            *count += u64::from(changes.iter().map(|&change| u16::from(change == target)).sum::<u16>());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bit_that_flips_between_two_counts_changes_neither() {
        let mut histogram = Histogram::default();
        for _ in 0..2 {
            histogram.clear(&[3]);
            histogram.add_bytes(&[1; 16], &[2; 16]);
            assert_eq!(histogram.take(&[3]), [16]);
            histogram.couples[0x0303] ^= 1 << 6;
            histogram.counts[3] ^= 1 << 6;
        }
    }
}
