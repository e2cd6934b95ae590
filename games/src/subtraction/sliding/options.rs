//! How often each value is an option of a heap.

/// The options of one heap.
#[derive(Clone, Debug, Hash)]
pub(super) struct Options {
    pub heap: usize,
    /// How many moves lead to each value.
    counts: Vec<u64>,
    /// A bit for each value that is an option, and a bit for each word of those that is full.
    present: [u64; 1 << 10],
    full: [u64; 1 << 4],
}

impl Options {
    pub fn of_heap(heap: usize, runs: &[(u64, u64)], values: &[u16]) -> Options {
        let mut options = Options { heap, counts: vec![0; 1 << 16], present: [0; _], full: [0; _] };
        for &(first, last) in runs.iter().take_while(|run| run.0 <= heap as u64) {
            let reached = heap.saturating_sub(last as usize)..=heap - first as usize;
            values[reached].iter().for_each(|&value| options.add(value));
        }
        options
    }

    fn add(&mut self, value: u16) {
        let value = usize::from(value);
        self.counts[value] += 1;
        self.present[value / 64] |= 1 << (value % 64);
        self.full[value / 4096] |= u64::from(self.present[value / 64] == u64::MAX) << (value / 64 % 64);
    }

    fn remove(&mut self, value: u16) {
        let value = usize::from(value);
        self.counts[value] -= 1;
        if self.counts[value] == 0 {
            self.present[value / 64] &= !(1 << (value % 64));
            self.full[value / 4096] &= !(1 << (value / 64 % 64));
        }
    }

    /// `None` if it needs 17 bits.
    pub fn mex(&self) -> Option<u16> {
        let group = self.full.iter().position(|&bits| bits != u64::MAX)?;
        let word = 64 * group + self.full[group].trailing_ones() as usize;
        Some((64 * word + self.present[word].trailing_ones() as usize) as u16)
    }

    /// Turns to the next heap, given the values of the heaps up to this one.
    pub fn advance(&mut self, runs: &[(u64, u64)], value_of: impl Fn(usize) -> u16) {
        let heap = self.heap;
        for &(first, last) in runs.iter().take_while(|run| run.0 <= heap as u64 + 1) {
            self.add(value_of(heap + 1 - first as usize));
            if let Some(lost) = heap.checked_sub(last as usize) {
                self.remove(value_of(lost));
            }
        }
        self.heap += 1;
    }
}
