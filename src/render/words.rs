//! The sentences and table rows that the text report and the HTML report share.

use std::collections::BTreeMap;

use mexwave_coordinator::report::{Checking, Confirmation, Count, Factor, FlipReport, ShardReport};
use mexwave_games::figures::{Splitting, Stones};
use mexwave_games::{MoveSet, Period};
use mexwave_proto::{State, Status, Timeline};

use super::units::duration;

/// With more shards than this, the report shows totals per worker instead of one row per shard.
const MOST_SHOWN_SHARDS: usize = 16;

/// The symbol for the number of winning first moves: `W(N)` for a square board, or else `W(WxH)`.
pub fn symbol(flip: &FlipReport) -> String {
    if flip.width == flip.height { format!("W({})", flip.width) } else { format!("W({}x{})", flip.width, flip.height) }
}

/// The board and its rules, in words.
pub fn rules(flip: &FlipReport) -> String {
    let usual = flip.width_set == MoveSet::SQUARES.label() && flip.height_set == MoveSet::TRIANGULAR.label();
    let source = if usual { " (Project Euler 459)" } else { "" };
    let FlipReport { width, height, width_set, height_set, .. } = flip;
    format!("{width} x {height} board, widths: {width_set}, heights: {height_set}{source}")
}

/// Why the board has as many winning moves as it does.
pub fn board_reason(flip: &FlipReport) -> String {
    match flip.board_value {
        0 => "The board's nim-value is 0, so no first move wins and nothing needed counting.".to_owned(),
        value => format!(
            "The board's nim-value is {value}, and a move wins if it makes that 0. A move is a column with a width, which \
             change the width table by some a, and a row with a height, which change the height table by some b. It \
             wins if the nim-product of a and b is {value}."
        ),
    }
}

/// How the shards' counts make up the answer.
pub const MERGE: &str = "Each shard counted the pairs of a position and a length on a part of one side. A row's winning \
    moves have their corner in its positions, so each axis adds up to the answer.";

/// Why the largest heap is won or lost.
pub fn heap_reason(stones: &Stones) -> String {
    match stones.winning_take {
        _ if !stones.first_player_wins => "no move leaves the opponent a lost position".to_owned(),
        Some(0) => "a split leaves the opponent a lost position".to_owned(),
        Some(take) => format!("taking {take} can leave the opponent a lost position"),
        None => "some move leaves the opponent a lost position".to_owned(),
    }
}

/// A heading, and a row for each factor that contributes: the largest `most` of them, then the rest together.
pub fn factor_rows(flip: &FlipReport, most: usize) -> Vec<[String; 5]> {
    let mut factors: Vec<&Factor> = flip.factors.iter().filter(|factor| factor.winning_moves.0 > 0).collect();
    factors.sort_by_key(|factor| std::cmp::Reverse(factor.winning_moves.0));
    let mut rows = vec![["a", "b", "width pairs", "height pairs", "winning moves"].map(String::from)];
    rows.extend(factors.iter().take(most).map(|factor| {
        let Factor { a, b, width_pairs, height_pairs, winning_moves, .. } = **factor;
        [a.into(), b.into(), width_pairs.0, height_pairs.0, winning_moves.0].map(|number| number.to_string())
    }));
    let sum = |label: String, count: u128| [String::new(), String::new(), String::new(), label, count.to_string()];
    if let Some(rest) = factors.get(most..).filter(|rest| !rest.is_empty()) {
        let moves = rest.iter().map(|factor| factor.winning_moves.0).fold(0, u128::saturating_add);
        rows.push(sum(format!("{} more", rest.len()), moves));
    }
    rows.push(sum("total".to_owned(), flip.winning_move_count.0));
    rows
}

/// A heading, and a row for each shard; or if they are many, for each worker's shards of one axis.
pub fn shard_rows(flip: &FlipReport) -> Vec<[String; 6]> {
    let summed = flip.count_shards.len() > MOST_SHOWN_SHARDS;
    let mut groups: BTreeMap<_, Vec<&ShardReport>> = BTreeMap::new();
    for (index, shard) in flip.count_shards.iter().enumerate() {
        let key = (shard.axis, if summed { 0 } else { index }, &shard.worker);
        groups.entry(key).or_default().push(shard);
    }
    let positions = if summed { "within" } else { "positions" };
    let mut rows = vec![["axis", "worker", positions, "shards", "pairs", "winning moves"].map(String::from)];
    rows.extend(groups.values().map(|shards| {
        let sum = |of: fn(&ShardReport) -> Count| {
            shards.iter().map(|shard| of(shard).0).fold(0, u128::saturating_add).to_string()
        };
        [
            shards[0].axis.name().to_owned(),
            shards[0].worker.clone(),
            format!("{}-{}", shards[0].first, shards[shards.len() - 1].last),
            shards.len().to_string(),
            sum(|shard| shard.pairs),
            sum(|shard| shard.winning_moves),
        ]
    }));
    rows
}

/// The warning to show before the answers, if `verify` found a mismatch.
pub fn warning(checking: &Checking) -> Option<String> {
    let mismatch = checking.verify.as_ref()?.mismatch.as_ref()?;
    Some(format!("Do not trust these results: {mismatch}. `mexwave resume` repairs them."))
}

/// Sentences that say which checks were run and what they found, and suggest `verify` if there were only spot checks.
pub fn checks(checking: &Checking) -> Vec<String> {
    let mut sentences = vec![format!("Spot checks against the reference code: {}.", checking.spot_checks)];
    if checking.double_checked {
        sentences.push("A second, different computation confirmed every table entry and count.".to_owned());
    }
    match &checking.verify {
        Some(Confirmation { kernel, mismatch: None, .. }) => {
            sentences.push(format!("`mexwave verify` derived every entry and count again, with the {kernel} kernel."));
        }
        None if !checking.double_checked => {
            sentences.push("Spot checks can miss a flipped bit; `mexwave verify` checks every entry and count.".into());
        }
        _ => sentences.extend(warning(checking)),
    }
    sentences
}

/// What a heap game is called.
pub fn game(stones: &Stones) -> &'static str {
    match stones.take_set.as_str() {
        "squares" => "Stone Game IV",
        "grundy" => "Grundy's game",
        label if is_code(label) => "Octal game",
        _ => "Subtraction game",
    }
}

fn is_code(label: &str) -> bool {
    MoveSet::from_code(label).is_ok()
}

/// The moves of a heap game, from their label: `take: squares` or `code: 0.77`.
pub fn moves(label: &str) -> String {
    format!("{}: {label}", if is_code(label) { "code" } else { "take" })
}

/// The mask and the rare heaps of a game that splits heaps.
pub fn sparse_space(figures: &Splitting) -> String {
    let swap =
        figures.mask_swaps_for.as_ref().map_or_else(String::new, |parity| format!(", swapped for {parity} heaps"));
    let last = figures.last_rare.map_or_else(String::new, |heap| format!(", the last at {heap}"));
    format!("rare heaps = {}{last} (mask {:#x}{swap})", figures.rare_count, figures.mask)
}

/// Who wins the largest heap.
pub fn winner(stones: &Stones) -> &'static str {
    if stones.first_player_wins { "the first player wins" } else { "the first player loses" }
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
pub fn timeline(Timeline { started, finished, restarts, processor_seconds, .. }: &Timeline) -> String {
    let (end, plural) = (finished.as_deref().unwrap_or("now"), if *restarts == 1 { "" } else { "s" });
    format!(
        "From {started} to {end}, with {restarts} restart{plural} and {} of processor time.",
        duration(*processor_seconds)
    )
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
    for (state, title) in [("lost", "Lost"), ("silent", "Silent"), ("banned", "Banned")] {
        let names: Vec<_> =
            status.workers.iter().filter(|worker| worker.state() == state).map(|worker| &*worker.name).collect();
        sentences.extend((!names.is_empty()).then(|| format!("{title}: {}.", names.join(", "))));
    }
    sentences
}

/// Formats the first terms of a sequence that has `len` terms in all.
pub fn sequence(first: &[impl ToString], len: u64) -> String {
    let terms: Vec<String> = first.iter().map(ToString::to_string).collect();
    terms.join(" ") + if len > first.len() as u64 { " ..." } else { "" }
}

/// A proved period.
pub fn period(found: Period) -> String {
    format!("period = {}, preperiod = {}", found.period, found.preperiod)
}
