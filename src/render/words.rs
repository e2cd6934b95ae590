//! The sentences and table rows that the text report and the HTML report share.

use std::collections::BTreeMap;

use mexwave_coordinator::report::{Confirmation, Count, Factor, FlipReport, Report, ShardReport};
use mexwave_games::figures::{NimValues, Splitting, Stones};
use mexwave_games::{Game, Measure, MoveSet, Period, TREBLECROSS_NOTE};
use mexwave_proto::{State, Status, Timeline, WorkerState};

use super::reasons;
use super::units::duration;
use crate::ScanReport;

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

/// What the Flipping Game is, and what is counted.
pub const FLIP_RULES: &str = "That is the number of winning first moves when all disks start white. A move flips a \
    rectangle of an allowed width and height whose upper right disk is white. Whoever cannot move loses.";

/// Why the board has as many winning moves as it does.
pub fn board_reason(flip: &FlipReport) -> String {
    match flip.board_value {
        0 => "The board's nim-value is 0, so no first move wins and nothing needed counting.".to_owned(),
        value => format!(
            "The board's nim-value is {value}, and a move wins if it makes that 0. Along each side, a table of strip values \
             has the nim-value of a strip of each length. A move is a pair of a column and a width, whose two ends differ \
             in that table by some XOR a, and a pair of a row and a height, which likewise gives b. It wins if the \
             nim-product of a and b is {value}; `mexwave query nimber A B` gives such products."
        ),
    }
}

/// How the shards' counts make up the answer.
pub const MERGE: &str = "Each shard (a piece of the work) counted the pairs of a position and a length on a part of one side. Each line \
    below has the winning moves whose corner lies in that part, so each axis adds up to the answer.";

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

/// `mexwave VERB JOB`, for the job of a report.
pub fn command(verb: &str, report: &Report) -> String {
    report.run.command.replacen("mexwave run", &format!("mexwave {verb}"), 1)
}

/// The warning to show before the answers, if `verify` found a mismatch or can no longer be run.
pub fn warning(report: &Report) -> Option<String> {
    let resume = command("resume", report);
    match report.checking.verify.as_ref().and_then(|verdict| verdict.mismatch.as_ref()) {
        Some(mismatch) => Some(format!("Do not trust these results: {mismatch}. `{resume}` repairs them.")),
        None => unverifiable(&report.checking.missing_files, &resume),
    }
}

/// The warning to show before the answers of a scan, if it has not reached its last heap or can no longer be verified.
pub fn scan_warning(report: &ScanReport) -> Option<String> {
    let resume = format!("mexwave resume {}", report.job);
    unverifiable(&report.checking.missing_files, &resume).or_else(|| unfinished_scan(report))
}

pub fn unfinished_scan(report: &ScanReport) -> Option<String> {
    let (to, reached) = (report.unfinished_to?, report.figures.max_heap);
    Some(format!("This scan is unfinished: it is to go to heap {to}, and these results end at heap {reached}."))
}

fn unverifiable(missing_files: &[String], resume: &str) -> Option<String> {
    if missing_files.is_empty() {
        return None;
    }
    let verb = if missing_files.len() == 1 { "is" } else { "are" };
    let files = missing_files.join(" and ");
    Some(format!(
        "These results can no longer be verified, since {files} {verb} missing or cut short. `{resume}` computes what is lost."
    ))
}

/// Sentences that say which checks were run and what they found, and suggest `verify` if there were only spot checks.
pub fn checks(report: &Report) -> Vec<String> {
    let checking = &report.checking;
    let mut sentences = vec![format!("Spot checks against the reference code: {}.", checking.spot_checks)];
    if checking.spot_checks == 0 {
        sentences.push("A job makes spot checks only of what it computes, and not of what it finds stored.".to_owned());
    }
    if checking.double_checked {
        sentences.push("A second, different computation confirmed every table entry and count.".to_owned());
    }
    match &checking.verify {
        Some(Confirmation { kernel, mismatch: None, .. }) => {
            sentences.push(format!("`mexwave verify` derived every entry and count again, with the {kernel} kernel."));
            sentences.push(made_and_checked(&checking.made_with, kernel));
        }
        None if !checking.double_checked && checking.missing_files.is_empty() => {
            let verify = command("verify", report);
            sentences.push(format!("Spot checks can miss a wrong value; `{verify}` checks them all."));
        }
        _ => {}
    }
    sentences.extend(warning(report));
    sentences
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

pub fn game_of_scan(report: &ScanReport) -> Game {
    MoveSet::from_code(&report.figures.game).map_or(Game::Octal, |moves| moves.game())
}

/// What a scan has proved of a period.
pub fn scan_proof(report: &ScanReport) -> String {
    let figures = &report.figures;
    let proof =
        |found| reasons::proof(game_of_scan(report), &figures.game, figures.max_heap, Measure::NimValues, found);
    report.period.map_or("These heaps prove no period.".to_owned(), |found| proof(found) + " The scan ended there.")
}

/// The checks that a scan has had.
pub fn scan_checks(report: &ScanReport) -> Vec<String> {
    let spot_checks = format!("Spot checks of single heaps, along the way: {}.", report.checking.spot_checks);
    match &report.checking.verified_with {
        Some(kernel) => vec![
            spot_checks,
            "`mexwave verify` derived every heap again.".to_owned(),
            made_and_checked(&report.run.kernels, kernel),
        ],
        None => vec![
            spot_checks,
            format!("Spot checks can miss a wrong value; `mexwave verify {}` derives every heap again.", report.job),
        ],
    }
}

/// The moves of a heap game: `take: squares` or `code: 0.77`.
pub fn moves(game: Game, label: &str) -> String {
    format!("{}: {label}", &game.flag()[2..])
}

/// For the code of Treblecross, which strip the largest heap stands for.
pub fn treblecross(game: Game, label: &str, max_heap: u64) -> Option<String> {
    let is_treblecross =
        game == Game::Octal && MoveSet::from_code("treblecross").is_ok_and(|code| code.label() == label);
    is_treblecross.then(|| format!("Heap {max_heap} is a strip of {}: {TREBLECROSS_NOTE}.", max_heap.saturating_sub(2)))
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
    let (end, plural) = (finished.as_deref().unwrap_or("now"), if *restarts == 1 { "" } else { "s" });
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
            status.workers.iter().filter(|worker| worker.typed_state() == state).map(|worker| &*worker.name).collect();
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
