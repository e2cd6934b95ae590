//! The report for a terminal: first the answers, in plain digits, with their reasons, and then how they were computed and checked.

use std::fmt::Display;

use comfy_table::{CellAlignment, Table, presets};
use mexwave_coordinator::report::{FlipReport, Level, Report};
use mexwave_games::Measure;
use mexwave_games::figures::{NimValues, PowerLaw, Splitting, Stones};

use super::reasons;
use super::terms::{self, Term};
use super::units::{duration, percent, printable};
use super::words::{self, sequence};
use crate::ScanReport;

const MOST_FACTORS: usize = 6;
const MOST_OCCURRENCES: usize = 16;
const MOST_VALUES: usize = 6;
const LINE_WIDTH: usize = 100;

pub fn render(report: &Report) -> String {
    let (mut sections, counted) = (Vec::new(), report.flip.as_ref().filter(|flip| !flip.count_shards.is_empty()));
    sections.extend(words::warning(report).map(|warning| vec![format!("WARNING: {warning}")]));
    sections.push(answers(report));
    sections.extend(counted.map(factors));
    sections.extend(report.stones.as_ref().map(|stones| stone_table(report, stones)));
    sections.extend(report.nim_values.as_ref().map(nim_table));
    sections.extend(counted.map(merge));
    sections.extend([tables(report), workers(report)]);
    sections.push(checking(report.checking.level, words::checks(report)));
    sections.push(vec![format!("Reproduce with mexwave {}: {}", report.run.version, report.run.command)]);
    join(&sections)
}

pub fn render_scan(report: &ScanReport) -> String {
    let (figures, run) = (&report.figures, &report.run);
    let game = words::game_of_scan(report);
    let mut answers = indented(&reasons::heap_rules(game, &figures.game));
    answers.push(format!("  {}", words::largest_value(figures.largest, figures.largest_first_at)));
    answers.push(explained(terms::NIM_VALUE));
    answers.extend(report.period.map(|found| format!("  {}", words::period(found))));
    answers.extend(indented(&words::scan_proof(report)));
    answers.extend(cold_and_rare(&figures.splitting, true));
    answers.insert(
        0,
        format!(
            "Scan (which keeps no table): every heap from 0 to {}, {}",
            figures.max_heap,
            words::moves(game, &figures.game)
        ),
    );
    let digest = vec![format!("digest {}", figures.digest), note(terms::DIGEST), note(terms::PREFIXES)];
    let mut sections: Vec<_> =
        words::scan_warning(report).iter().map(|warning| vec![format!("WARNING: {warning}")]).collect();
    sections.extend([
        answers,
        section("Nim-values".to_owned(), [distribution(&figures.splitting), digest].concat()),
        vec![format!(
            "Computed in {}, with the {} kernel (the processor instructions that it used)",
            duration(run.seconds),
            run.kernels.join(" and ")
        )],
        checking(report.checking.level, words::scan_checks(report)),
        vec![format!("Reproduce with mexwave {}: {}", run.version, run.command)],
    ]);
    join(&sections)
}

fn join(sections: &[Vec<String>]) -> String {
    sections.join(&String::new()).iter().map(|line| printable(line.trim_end()) + "\n").collect()
}

fn note(term: Term) -> String {
    format!("  ({})", term.brief)
}

/// A term's note among the answers.
fn explained(term: Term) -> String {
    format!("  {}", note(term))
}

fn indented(text: &str) -> Vec<String> {
    wrapped(text).map(|line| format!("  {line}")).collect()
}

fn checking(level: Level, mut lines: Vec<String>) -> Vec<String> {
    lines.insert(1, note(terms::SPOT_CHECK));
    section(format!("Checking: {}", level.name()), lines)
}

fn cold_and_rare(figures: &Splitting, explains_cold: bool) -> Vec<String> {
    let mut lines = vec![format!("  {}", words::cold_heaps(figures.cold_count, figures.last_cold))];
    lines.extend(explains_cold.then(|| explained(terms::COLD)));
    lines.extend([format!("  {}", words::sparse_space(figures)), explained(terms::MASK)]);
    lines
}

fn distribution(Splitting { first_cold, cold_count, histogram, .. }: &Splitting) -> Vec<String> {
    let mut by_count: Vec<_> = histogram.iter().enumerate().filter(|(_, count)| **count > 0).collect();
    by_count.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    let commonest: Vec<_> =
        by_count.iter().take(MOST_VALUES).map(|(value, count)| format!("{value} ({count})")).collect();
    vec![
        format!("cold (lost):        {}", sequence(&first_cold[..first_cold.len().min(MOST_OCCURRENCES)], *cold_count)),
        format!("commonest (heaps):  {}", sequence(&commonest, by_count.len() as u64)),
    ]
}

fn answers(report: &Report) -> Vec<String> {
    let mut lines = Vec::new();
    if let Some(flip) = &report.flip {
        lines.push(format!("Flipping Game: {}", words::rules(flip)));
        lines.push(format!("  {}", words::winning_moves(flip)));
        lines.extend(indented(words::FLIP_RULES));
        lines.extend(indented(&words::board_reason(flip)));
        lines.push(explained(terms::NIM_VALUE));
    }
    if let Some(stones) = &report.stones {
        lines.push(format!(
            "{}: heaps 0 to {}, {}",
            stones.game().name(),
            stones.max_heap,
            words::moves(stones.game(), &stones.take_set)
        ));
        lines.extend(indented(&reasons::heap_rules(stones.game(), &stones.take_set)));
        lines.push(format!(
            "  heap {}: {}, since {}",
            stones.max_heap,
            words::winner(stones),
            words::heap_reason(stones)
        ));
        lines.push(format!("  {}", words::cold_heaps(stones.cold_count, stones.last_cold)));
        lines.push(explained(terms::COLD));
        lines.extend(
            words::treblecross(stones.game(), &stones.take_set, stones.max_heap).map(|strip| format!("  {strip}")),
        );
        lines.extend(stones.period.map(|found| format!("  outcomes (who wins): {}", words::period(found))));
        lines.extend(stones.period.iter().flat_map(|&found| {
            indented(&reasons::proof(stones.game(), &stones.take_set, stones.max_heap, Measure::Outcomes, found))
        }));
    }
    if let Some(nim) = &report.nim_values {
        lines.push(format!("Nim-values: heaps 0 to {}, {}", nim.max_heap, words::moves(nim.game(), &nim.take_set)));
        if report.stones.is_none() {
            lines.extend(indented(&reasons::heap_rules(nim.game(), &nim.take_set)));
        }
        lines.push(format!("  {}, the least value that no move leads to", words::last_value(nim)));
        lines.push(format!("  {}", words::largest_value(nim.largest, nim.largest_first_at)));
        lines.extend(report.flip.is_none().then(|| explained(terms::NIM_VALUE)));
        lines.extend(words::treblecross(nim.game(), &nim.take_set, nim.max_heap).map(|strip| format!("  {strip}")));
        lines.extend(nim.period.map(|found| format!("  {}", words::period(found))));
        lines.extend(nim.period.iter().flat_map(|&found| {
            indented(&reasons::proof(nim.game(), &nim.take_set, nim.max_heap, Measure::NimValues, found))
        }));
        lines.extend(nim.splitting.iter().flat_map(|figures| cold_and_rare(figures, report.stones.is_none())));
    }
    lines
}

fn wrapped(text: &str) -> impl Iterator<Item = String> {
    textwrap::wrap(text, LINE_WIDTH).into_iter().map(String::from)
}

fn factors(flip: &FlipReport) -> Vec<String> {
    section("Winning moves, by a and b".to_owned(), columns(words::factor_rows(flip, MOST_FACTORS), 0))
}

fn merge(flip: &FlipReport) -> Vec<String> {
    let lines = wrapped(words::MERGE).chain(columns(words::shard_rows(flip), 2));
    section(format!("Merge of {} count shards", flip.count_shards.len()), lines.collect())
}

fn stone_table(report: &Report, stones: &Stones) -> Vec<String> {
    let heaps = (0..stones.first_outcomes.len()).map(|heap| format!("{heap:>2}"));
    let outcomes = stones.first_outcomes.iter().map(|&wins| if wins { " W" } else { " L" });
    let mut lines = vec![
        format!("heap          {}", spaced(heaps)),
        format!("first player  {}", spaced(outcomes)),
        format!("cold (lost):  {}", sequence(&stones.first_cold, stones.cold_count)),
        format!("totals:       {} cold, {} hot (won)", stones.cold_count, stones.hot_count),
    ];
    lines.extend(stones.fit.map(|fit| format!("growth:       {} cold heaps below n, by a fit", law(fit))));
    let file = report.table_of_cold_heaps();
    let export = words::command("export outcomes", report);
    lines.extend(file.map(|table| format!("stored in:    {} in the run directory (`{export}`)", table.file)));
    section(format!("{} table", stones.game().name()), lines)
}

fn nim_table(nim: &NimValues) -> Vec<String> {
    let firsts = &nim.first_occurrences;
    let shown = &firsts[..firsts.len().min(MOST_OCCURRENCES)];
    let mut lines = vec![
        format!("from heap 0:        {}", sequence(&nim.first_values, nim.max_heap.saturating_add(1))),
        format!("first occurrences:  {}", sequence(shown, firsts.len() as u64)),
    ];
    let skipped = (firsts.len() <= nim.largest.into()).then(|| format!("; no heap has {}", firsts.len()));
    lines.push(format!("  (the first heap with the value 0, 1, 2 and so on{})", skipped.unwrap_or_default()));
    lines.extend(nim.fit.map(|fit| format!("largest up to n:    {}", law(fit))));
    lines.extend(nim.splitting.iter().flat_map(distribution));
    section("Nim-value table".to_owned(), lines)
}

fn tables(report: &Report) -> Vec<String> {
    let lines = report.tables.iter().flat_map(|table| {
        [format!("{}: {} entries in {}", table.name, table.entries, table.file), format!("  digest {}", table.digest)]
    });
    let has_prefixes = report.tables.iter().any(|table| !table.prefixes.is_empty());
    let notes = [terms::DIGEST].into_iter().chain(has_prefixes.then_some(terms::PREFIXES)).map(note);
    section("Tables".to_owned(), lines.chain(notes).collect())
}

fn workers(report: &Report) -> Vec<String> {
    let heading = ["worker", "kernel", "threads", "table shards", "count shards", "check shards", "share"];
    let rows = report.run.workers.iter().map(|worker| {
        [
            format!("{}{}", worker.name, if worker.banned { " (banned)" } else { "" }),
            worker.kernel.clone(),
            worker.threads.to_string(),
            worker.table_shards.to_string(),
            worker.count_shards.to_string(),
            worker.check_shards.to_string(),
            percent(worker.share),
        ]
    });
    let mut lines = match report.run.workers.len() {
        0 => vec!["Everything was already stored.".to_owned()],
        _ => columns([heading.map(String::from)].into_iter().chain(rows).collect(), 2),
    };
    lines.extend((!report.run.workers.is_empty()).then(|| note(terms::SHARD)));
    let dates = report.run.timeline.iter().map(words::timeline);
    section(format!("Computed in {}", duration(report.run.seconds)), dates.chain(lines).collect())
}

fn section(title: String, lines: Vec<String>) -> Vec<String> {
    [title].into_iter().chain(lines.iter().map(|line| format!("  {line}"))).collect()
}

/// Aligns rows: the first `text_columns` cells of each to the left, and the rest to the right.
fn columns<const N: usize>(rows: Vec<[String; N]>, text_columns: usize) -> Vec<String> {
    let mut table = Table::new();
    table.load_preset(presets::NOTHING).add_rows(rows.into_iter().map(|row| row.map(|cell| printable(&cell))));
    for (index, column) in table.column_iter_mut().enumerate() {
        let alignment = if index < text_columns { CellAlignment::Left } else { CellAlignment::Right };
        column.set_padding((0, 2)).set_cell_alignment(alignment);
    }
    table.lines().collect()
}

fn spaced(items: impl IntoIterator<Item = impl Display>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(" ")
}

fn law(fit: PowerLaw) -> String {
    format!("about {:.3} n^{:.3}", fit.coefficient, fit.exponent)
}
