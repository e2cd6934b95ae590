//! A chunk: the cold heaps, or the moves, that lie in one range, grouped by residue class.

use std::ops::Range;

use crate::table::bits;

/// The words in a segment: the part of a row that is ORed at once. It fits in registers.
pub(super) const SEGMENT: usize = 32;
/// The zero bits at each end of a [`Bitmap`], which let a segment be read across either edge. Bit `MARGIN` stands for
/// 0.
pub(super) const MARGIN: u64 = 64 * SEGMENT as u64;

/// The members in `range`. Class `r` holds `q` for the member `(base + q) * modulus + r`.
#[derive(Debug, Hash)]
pub(super) struct Chunk {
    pub range: Range<u64>,
    pub base: u64,
    pub classes: Vec<Class>,
    /// The residues that have members, fullest first.
    pub residues: Vec<usize>,
}

/// A set of numbers below `span`: a list, or a bitmap if that is smaller.
#[derive(Clone, Debug, Hash)]
pub(super) struct Class {
    pub span: u64,
    pub count: usize,
    /// Ascending; empty if there is a bitmap.
    pub list: Vec<u32>,
    pub bitmap: Option<Bitmap>,
}

#[derive(Clone, Debug, Hash)]
pub(super) struct Bitmap(pub Vec<u64>);

impl Chunk {
    /// Groups `members` by residue. They must ascend and lie in `range`, which is at most 2^31 long.
    pub fn new(modulus: u64, range: Range<u64>, members: impl Iterator<Item = u64>) -> Chunk {
        let base = range.start / modulus;
        let span = range.end.div_ceil(modulus) - base;
        let mut classes = vec![Class { span, count: 0, list: Vec::new(), bitmap: None }; modulus as usize];
        members.for_each(|member| {
            let offset = (member - base * modulus) as u32;
            classes[(offset % modulus as u32) as usize].push(offset / modulus as u32);
        });
        classes.iter_mut().for_each(|class| class.list.shrink_to_fit());
        let mut residues: Vec<usize> = (0..classes.len()).filter(|&residue| classes[residue].count > 0).collect();
        residues.sort_by_key(|&residue| std::cmp::Reverse(classes[residue].count));
        Chunk { range, base, classes, residues }
    }
}

impl Class {
    #[inline]
    fn push(&mut self, member: u32) {
        self.count += 1;
        if let Some(Bitmap(words)) = &mut self.bitmap {
            return bits::set(words, MARGIN + u64::from(member));
        }
        self.list.push(member);
        if 32 * self.count as u64 > self.span + 2 * MARGIN {
            self.bitmap = Some(self.to_bitmap());
            self.list.clear();
        }
    }

    /// The list as a bitmap.
    pub fn to_bitmap(&self) -> Bitmap {
        let mut words = vec![0; (self.span + 2 * MARGIN).div_ceil(64) as usize + 1];
        self.list.iter().for_each(|&member| bits::set(&mut words, MARGIN + u64::from(member)));
        Bitmap(words)
    }

    pub fn density(&self) -> f32 {
        self.count as f32 / self.span as f32
    }

    /// The members in `range`, ascending.
    #[inline]
    pub fn within(&self, range: Range<i64>) -> impl Iterator<Item = u32> + '_ {
        let (words, mapped) = match &self.bitmap {
            Some(Bitmap(words)) => {
                let clamp = |bound: i64| bound.clamp(0, self.span as i64) as u64;
                (&words[SEGMENT..], clamp(range.start)..clamp(range.end))
            }
            None => (&[][..], 0..0),
        };
        let mapped = bits::ones(mapped, |index| words[index as usize]).map(|member| member as u32);
        let place = |bound: i64| self.list.partition_point(|&member| i64::from(member) < bound);
        self.list[place(range.start)..place(range.end.max(range.start))].iter().copied().chain(mapped)
    }
}

impl Bitmap {
    #[inline(always)]
    pub fn contains(&self, number: i64) -> bool {
        let bit = (number + MARGIN as i64) as u64;
        self.0.get((bit / 64) as usize).is_some_and(|word| word >> (bit % 64) & 1 == 1)
    }
}
