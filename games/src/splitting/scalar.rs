//! The portable kernel, which marks one option at a time. It shares no search with the vector kernels, so it can check
//! them.

use super::Code;
use super::census::Census;
use super::history::History;

/// The splits that are marked between two looks at the values that still lack a witness.
const PARTS_AT_ONCE: usize = 64;

/// Appends the values of the heaps below `end`, or stops at one that needs 17 bits. No heap may be taken whole.
pub(super) fn solve(code: Code, census: &Census, history: &mut History, end: usize) {
    let (takes, plain_takes): (Vec<_>, Vec<_>) = (code.splitting_takes().collect(), code.plain_takes().collect());
    let with_value = |&heap: &usize| (heap, history.get(heap));
    let mut rares: Vec<_> = census.rares_below(history.len()).iter().map(with_value).collect();
    // The heap that last had each value as an option, so that nothing is cleared between heaps.
    let mut marks: Box<[u32; 1 << 16]> = vec![0; 1 << 16].try_into().expect("it has that length");
    for (mark, heap) in (1..).zip(history.len()..end) {
        let mut add = |option: u16| marks[usize::from(option)] = mark;
        plain_takes.iter().for_each(|take| add(history.get(heap - take)));
        for left in takes.iter().map(|take| heap - take) {
            let usable = rares.iter().take_while(|(rare, _)| *rare < left);
            for (rare, value) in usable.filter(|(rare, _)| !code.unequal || 2 * rare != left) {
                add(value ^ history.get(left - rare));
            }
        }
        // All common options are marked now. A rare value stands only if no split at all has it.
        let (mut value, mut next_part) = (0, 1);
        loop {
            let Some(unmarked) = marks[value..].iter().position(|&other| other != mark) else { return };
            value += unmarked;
            if census.mask.is_some_and(|mask| !mask.is_rare(heap, value as u16)) || next_part > heap / 2 {
                break;
            }
            for &take in &takes {
                let (left, last) = (heap - take, code.largest_small_part(take, (heap - take) as u64) as usize);
                for small in next_part..(next_part + PARTS_AT_ONCE).min(last + 1) {
                    marks[usize::from(history.get(small) ^ history.get(left - small))] = mark;
                }
            }
            next_part = if takes.is_empty() { heap } else { next_part + PARTS_AT_ONCE };
        }
        if census.mask.is_some_and(|mask| mask.is_rare(heap, value as u16)) {
            rares.push((heap, value as u16));
        }
        history.later.push(value as u16);
    }
}
