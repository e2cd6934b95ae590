//! Phrases that a report shares with the command's other output.

use std::fmt;

use mexwave_games::figures::{NimValues, Splitting, Stones};
use mexwave_games::{Flip, Game, Period};
use mexwave_proto::{State, Status, Timeline, WorkerState};
use mexwave_text::duration;

use super::job::FlipReport;
use super::scan::ScanReport;

/// The symbol for the number of winning first moves: `W(N)` for a square board, or else `W(WxH)`.
pub fn symbol(flip: &FlipReport) -> String {
    if flip.width == flip.height { format!("W({})", flip.width) } else { format!("W({}x{})", flip.width, flip.height) }
}

/// The size of a board, and the sides of its rectangles.
pub fn board(FlipReport { width, height, width_set, height_set, .. }: &FlipReport) -> String {
    format!("{width} x {height} board, widths: {width_set}, heights: {height_set}")
}

pub fn unfinished_scan(report: &ScanReport) -> Option<String> {
    let to = report.unfinished_to?;
    let reached = report.figures.max_heap;
    Some(format!("This scan is unfinished: it is to go to heap {to}, and these results end at heap {reached}."))
}

pub fn winning_moves(flip: &FlipReport) -> String {
    format!("{} = {}", symbol(flip), flip.winning_move_count)
}

pub fn cold_heaps(count: u64, last: u64) -> String {
    format!("cold heaps = {count}, the last at {last}")
}

pub fn last_value(nim: &NimValues) -> String {
    format!("G({}) = {}", nim.max_heap, nim.last_value)
}

pub fn largest_value(largest: u16, first_at: u64) -> String {
    format!("largest nim-value = {largest}, first at {first_at}")
}

/// Which kernels made the values, and which checked them.
pub fn made_and_checked(made_with: &[String], checked_with: &str) -> String {
    let makers =
        if made_with.is_empty() { "a kernel that is not on record".to_owned() } else { made_with.join(" and ") };
    let same = if made_with.iter().any(|name| name == checked_with) { " too" } else { "" };
    format!("The values were made with {makers}, and checked with {checked_with}{same}.")
}

/// What a game's moves are called: `take` or `code`.
pub fn kind_of_moves(game: Game) -> &'static str {
    if game.splits_heaps() { "code" } else { "take" }
}

/// The moves of a heap game: `take: squares` or `code: 0.77`.
pub fn moves(game: Game, label: &str) -> String {
    format!("{}: {label}", kind_of_moves(game))
}

/// The mask and the rare heaps of a game that splits heaps.
pub fn sparse_space(figures: &Splitting) -> String {
    let swap = figures
        .mask_swaps_for
        .as_ref()
        .map_or_else(String::new, |parity| format!(", swapped for {parity} heaps: those are rare with an odd number"));
    let last = figures.last_rare.map_or_else(String::new, |heap| format!(", the last at {heap}"));
    format!("rare heaps = {}{last} (mask {:#x}{swap})", figures.rare_count, figures.mask)
}

/// Who wins the largest heap.
pub fn winner(stones: &Stones) -> &'static str {
    if stones.first_player_wins { "the first player wins" } else { "the first player loses" }
}

/// The same, with that heap.
pub fn last_heap(stones: &Stones) -> String {
    format!("heap {}: {}", stones.max_heap, winner(stones))
}

pub fn state(state: State) -> &'static str {
    match state {
        State::Running => "running",
        State::Stopped => "stopped",
        State::Failed => "failed",
        State::Finished => "finished",
    }
}

/// When a job was computed, and with how much effort.
pub fn timeline(Timeline { started, finished, restarts, processor_seconds, failed_shards, .. }: &Timeline) -> String {
    let end = finished.as_deref().unwrap_or("now");
    let plural = if *restarts == 1 { "" } else { "s" };
    let time = duration(*processor_seconds);
    let failures = match failed_shards {
        0 => String::new(),
        1 => " One shard failed and was done again; `mexwave history` says why.".to_owned(),
        count => format!(" {count} shards failed and were done again; `mexwave history` says why."),
    };
    format!("From {started} to {end}, with {restarts} restart{plural} and {time} of processor time.{failures}")
}

/// What is wrong with a run under way: that it stands still, and which workers have dropped out.
pub fn troubles(status: &Status) -> Vec<String> {
    let idle = status.last_progress_seconds.map_or_else(String::new, |seconds| format!(" for {}", duration(seconds)));
    let mut sentences = Vec::new();
    if status.waiting_for_workers {
        sentences.push(format!("No worker is at work, so the run has stood still{idle}."));
    } else if status.stalled {
        sentences.push(format!("The run has stalled: no shard has come further{idle}."));
    }
    for (state, title) in
        [(WorkerState::Lost, "Lost"), (WorkerState::Silent, "Silent"), (WorkerState::Banned, "Banned")]
    {
        let names: Vec<_> =
            status.workers.iter().filter(|worker| worker.state() == state).map(|worker| &*worker.name).collect();
        if !names.is_empty() {
            sentences.push(format!("{title}: {}.", names.join(", ")));
        }
    }
    sentences
}

/// A proved period.
pub fn period(found: Period) -> String {
    let saltus = if found.saltus > 0 { format!(", saltus = {}", found.saltus) } else { String::new() };
    format!("period = {}, preperiod = {}{saltus}", found.period, found.preperiod)
}

/// A move in one heap, as `mexwave play` reads it: `take 4 from 7`, `take 1 from 7 and leave 3 + 3` or
/// `split 5 into 1 + 4`.
pub struct HeapMove<H> {
    pub heap: H,
    pub take: u64,
    /// What is left of the heap, smaller first, with 0 for none. It is `None` where the rules leave no choice.
    pub parts: Option<[u64; 2]>,
}

impl<H: fmt::Display> fmt::Display for HeapMove<H> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let HeapMove { heap, take, parts } = self;
        match parts {
            None => write!(f, "take {take} from {heap}"),
            Some([small, large]) if *take == 0 => write!(f, "split {heap} into {small} + {large}"),
            Some([_, 0]) => write!(f, "take {take} from {heap} and leave nothing"),
            Some([0, rest]) => write!(f, "take {take} from {heap} and leave {rest}"),
            Some([small, large]) => write!(f, "take {take} from {heap} and leave {small} + {large}"),
        }
    }
}

/// A move of the Flipping Game, as `mexwave play` reads it.
pub fn flip(Flip { x, y, width, height }: &Flip) -> String {
    format!("{width}x{height} at ({x}, {y})")
}
