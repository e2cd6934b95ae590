//! The pace of a board's strips. Their cost depends on the size of the values and on the caches, so the start of a
//! table says little about a long one.

use std::hint::black_box;

use mexwave_games::{Axis, Board, Cost, Error, Factors, Kernel, Table, Targets, count_pairs, solve_table};

use super::stopwatch::{median, timed};

/// The most entries in a made-up strip. At 64 MB it does not fit in the caches.
const MOST_ENTRIES: u64 = 1 << 25;
/// The entries of a made-up strip that share their top bits.
const STRETCH: usize = 1 << 13;
/// Counting is timed at this many places, each like one block of moves of a shard.
const PLACES: usize = 7;
const POSITIONS: usize = 1 << 17;
const MOVES: usize = 64;
/// Tables that take at most this many nominal seconds are solved, to learn the board's real targets. Such boards often
/// have a value below 256, and then take several times as long to count.
const WORTH_SOLVING: f64 = 0.8;

/// For each side of a small board, the seconds for a nominal second of counting, timed on its real tables.
pub fn real_counting(kernel: Kernel, board: &Board) -> Result<Option<[f64; 2]>, Error> {
    let len = |axis| board.side(axis) + 1;
    let work: f64 =
        Axis::BOTH.map(|axis| Cost::of_table(&board.table(axis), len(axis)).work(0..len(axis))).iter().sum();
    if work > WORTH_SOLVING || Axis::BOTH.iter().any(|&axis| board.table(axis).first_overflow().is_some()) {
        return Ok(None);
    }
    let solve = |axis| solve_table(kernel, board.table(axis), len(axis));
    let tables = [solve(Axis::Width)?, solve(Axis::Height)?];
    let factors = Factors::new(tables[0].values(), tables[1].values());
    Ok(Some(Axis::BOTH.map(|axis| {
        let table = &tables[axis as usize];
        let strip = Strip::new(board, axis);
        let stride = (strip.moves as usize).div_ceil(MOVES);
        let a_pair = |eighths: u64| {
            let end = (len(axis) * eighths / 8).max(1);
            let range = end.saturating_sub(POSITIONS as u64)..end;
            let moves: Vec<u64> = table.spec().moves.up_to(range.start.max(end / 2)).step_by(stride).collect();
            let count = || black_box(count_pairs(kernel, table.values(), range.clone(), &moves, factors.targets(axis)));
            timed(count).1 / ((range.end - range.start) * moves.len().max(1) as u64) as f64
        };
        strip.pace(median((4..=8).map(a_pair).collect()))
    })))
}

/// One side of a board, at the position around which its work lies.
pub struct Strip<'a> {
    board: &'a Board,
    axis: Axis,
    position: u64,
    /// How many moves are legal there.
    moves: f64,
}

impl Strip<'_> {
    pub fn new(board: &Board, axis: Axis) -> Strip<'_> {
        let position = board.side(axis) - board.side(axis) / 4;
        Strip { board, axis, position, moves: board.table(axis).moves.about_how_many(position).max(1.0) }
    }

    /// How many times as much a pair costs to absorb here as at the end of `start`, since larger values take wider
    /// bands. Resolving costs about the same. The law is fitted to what `cargo bench --bench kernels` measures.
    pub fn absorbing_growth(&self, start: &Table) -> f64 {
        let cost = |moves: f64| moves.clamp(1000.0, 45_000.0).powf(0.2);
        cost(self.moves) / cost(start.spec().moves.about_how_many(start.len()).min(self.moves))
    }

    /// The seconds for a nominal second of counting. The values and the targets are known only once the tables are, so
    /// it times made-up ones, of the size and the number that such a board usually has.
    pub fn counting(&self, kernel: Kernel, start: &Table) -> f64 {
        let mut bounds = Axis::BOTH.map(|axis| self.board.about_value_bound(axis));
        let bound = bounds[self.axis as usize].max((u32::from(start.largest()) + 1).next_power_of_two());
        bounds[self.axis as usize] = bound;
        let values = made_up_strip(self.position.min(MOST_ENTRIES) as usize + 1, bound);
        let seconds_a_pair = |targets| self.seconds_a_pair(kernel, &values, &Targets::new(targets));

        let usual = (1..=Board::about_targets(bounds)).map(|index| (index.wrapping_mul(40_503) % bound) as u16);
        // The nimbers below 256 form a field. If both sides of a board end on one, each of them but 0 is a target.
        let small = (1..bound.min(256)).map(|target| target as u16);
        let chance_of_small: f64 = bounds.iter().map(|&bound| 256.0 / f64::from(bound.max(256))).product();
        self.pace(
            (1.0 - chance_of_small) * seconds_a_pair(usual.collect())
                + chance_of_small * seconds_a_pair(small.collect()),
        )
    }

    /// The seconds for a nominal second of counting, from those for a pair.
    fn pace(&self, a_pair: f64) -> f64 {
        let cost = Cost::of_counting(&self.board.table(self.axis).moves, self.position + 1);
        a_pair * self.moves / cost.work(self.position..self.position + 1)
    }

    fn seconds_a_pair(&self, kernel: Kernel, values: &[u16], targets: &Targets) -> f64 {
        let share = (values.len() / PLACES).max(2);
        let positions = POSITIONS.min(share / 2);
        // The moves are as far apart as the real ones, if the strip has room for that.
        let gap = ((self.position as f64 / self.moves) as usize).min((share - positions) / MOVES).max(1);
        let moves = (1..=MOVES.min(self.moves as usize)).map(|index| (index * gap) as u64);
        let moves: Vec<u64> = moves.take_while(|&length| length <= (share - positions) as u64).collect();
        let time = |values: &[u16]| {
            let range = (share - positions) as u64..share as u64;
            timed(|| black_box(count_pairs(kernel, values, range, &moves, targets))).1
        };
        median(values.chunks_exact(share).map(time).collect()) / (positions * moves.len()) as f64
    }
}

/// Values below `bound`, a power of two. As in a real strip, neighbours share their top two or three bits, or at times only one.
fn made_up_strip(len: usize, bound: u32) -> Vec<u16> {
    let scrambled = |index: usize| (index as u32).wrapping_mul(index as u32).wrapping_mul(0x9e37_79b9) >> 16;
    let mut values = Vec::with_capacity(len);
    for (stretch, start) in (0..len).step_by(STRETCH).enumerate() {
        let varying = (bound / [8, 4, 8, 4, 2, 4, 8, 4, 8, 8, 4][stretch % 11]).max(bound.min(128)) - 1;
        let shared = scrambled(stretch + 1000) & (bound - 1) & !varying;
        values.extend((start..len.min(start + STRETCH)).map(|index| (shared | scrambled(index) & varying) as u16));
    }
    values
}
