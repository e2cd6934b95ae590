//! The sections about a heap game: who wins each heap, and the nim-values.

use std::cmp::Reverse;

use mexwave_games::figures::{NimValues, PowerLaw, Splitting, Stones};
use mexwave_games::{Measure, Period};

use super::Limits;
use super::rules::Rules;
use crate::report::document::{Block, Card, Outcome, Picture, Section};
use crate::report::job::Report;
use crate::report::{terms, words};

const MOST_COMMON_VALUES: usize = 6;

/// What the sections before have explained already.
#[derive(Clone, Copy)]
pub struct Explained {
    /// The rules of the game, and what a cold heap is.
    pub game: bool,
    pub nim_value: bool,
}

pub fn stones_card(stones: &Stones) -> Card {
    let last = stones.max_heap;
    Card {
        title: stones.game().name(),
        figure: words::last_heap(stones),
        note: format!("cold heaps = {}, of those from 0 to {last}: the player to move loses them", stones.cold_count),
    }
}

pub fn period_card(found: Period, of: Measure) -> Card {
    Card {
        title: "Period",
        figure: format!("period = {}", found.period),
        note: format!("of the {}; proved, from heap {} on", of.name(), found.preperiod),
    }
}

/// The top of a page about a heap game: its name, and its period if one is proved.
pub fn heading(rules: &Rules, period: Option<(Period, Measure)>) -> String {
    match period {
        Some((found, Measure::NimValues)) => format!("{}: period {}", rules.name(), found.period),
        Some((found, _)) => format!("{}: who wins has period {}", rules.name(), found.period),
        None => rules.name(),
    }
}

pub fn stones_answer(stones: &Stones) -> Section {
    let rules = Rules::of_label(stones.game(), &stones.take_set);
    let last = stones.max_heap;
    let mut section =
        Section::new("stones", stones.game().name()).about(format!("heaps 0 to {last}, {}", rules.moves()));
    section.line(format!("{}, since {}", words::last_heap(stones), heap_reason(stones)));
    section.paragraph(rules.in_words());
    section.picture(Picture::Heaps(first_outcomes(stones)));
    section.line(words::cold_heaps(stones.cold_count, stones.last_cold));
    section.term(terms::COLD);
    if let Some(strip) = rules.strip_of(last) {
        section.line(strip);
    }
    if let Some(found) = stones.period {
        section.line(format!("outcomes (who wins): {}", words::period(found)));
        section.paragraph(rules.proof(last, Measure::Outcomes, found));
    }
    section.picture(Picture::Growth {
        quantity: "cold heaps below n",
        title: "How the number of cold heaps grows",
        caption: "Cold heaps below n, sampled at cubes.",
        points: stones.growth.clone(),
        fit: stones.fit,
    });
    section.picture(Picture::Residues(stones.residues.clone()));
    section
}

fn first_outcomes(stones: &Stones) -> Vec<Outcome> {
    let outcome = |(heap, &is_won): (usize, &bool)| Outcome {
        is_won,
        winning_move: stones.first_moves.get(heap).cloned().flatten(),
    };
    stones.first_outcomes.iter().enumerate().map(outcome).collect()
}

/// Why the largest heap is won or lost.
fn heap_reason(stones: &Stones) -> String {
    match stones.winning_take {
        _ if !stones.first_player_wins => "no move leaves the opponent a lost position".to_owned(),
        Some(0) => "a split leaves the opponent a lost position".to_owned(),
        Some(take) if stones.game().splits_heaps() => format!("taking {take} can leave the opponent a lost position"),
        Some(take) => {
            format!("taking {take} leaves the opponent the cold heap {}", stones.max_heap.saturating_sub(take))
        }
        None => "some move leaves the opponent a lost position".to_owned(),
    }
}

pub fn stones_table(stones: &Stones, report: &Report) -> Section {
    let mut section = Section::new("stones-table", format!("{} table", stones.game().name()));
    section.add(Block::Outcomes(first_outcomes(stones)));
    section.list("cold (lost)", start_of(&stones.first_cold, usize::MAX, stones.cold_count));
    section.field("totals", format!("{} cold, {} hot (won)", stones.cold_count, stones.hot_count));
    if let Some(fit) = stones.fit {
        section.field("growth", format!("{} cold heaps below n, by a fit", law(fit)));
    }
    if let Some(table) = report.table_of_cold_heaps() {
        let export = report.run.command_to("export outcomes");
        section.field("stored in", format!("{} in the run directory (`{export}`)", table.file));
    }
    section
}

pub fn nim_card(nim: &NimValues) -> Card {
    Card {
        title: "Nim-values",
        figure: format!("largest = {}", nim.largest),
        note: format!("first at heap {}; {}", nim.largest_first_at, words::last_value(nim)),
    }
}

pub fn nim_answer(nim: &NimValues, explained: Explained) -> Section {
    let rules = Rules::of_label(nim.game(), &nim.take_set);
    let last = nim.max_heap;
    let mut section = Section::new("nim-values", "Nim-values").about(format!("heaps 0 to {last}, {}", rules.moves()));
    if !explained.game {
        section.paragraph(rules.in_words());
    }
    let sample = nim.splitting.as_ref().map_or(&nim.sample, |figures| &figures.sample);
    section.picture(Picture::Scatter { points: sample.clone(), max_heap: last, largest: nim.largest });
    section.line(format!("{}, the least value that no move leads to", words::last_value(nim)));
    section.line(words::largest_value(nim.largest, nim.largest_first_at));
    if !explained.nim_value {
        section.term(terms::NIM_VALUE);
    }
    if let Some(strip) = rules.strip_of(last) {
        section.line(strip);
    }
    if let Some(found) = nim.period {
        section.line(words::period(found));
        section.paragraph(rules.proof(last, Measure::NimValues, found));
    }
    if let Some(figures) = &nim.splitting {
        add_cold_and_rare(&mut section, figures, explained);
    }
    add_records(&mut section, nim.records(), nim.fit);
    if let Some(figures) = &nim.splitting {
        section.picture(Picture::Histogram(figures.histogram.clone()));
    }
    section
}

pub fn nim_table(nim: &NimValues, limits: Limits) -> Section {
    let mut section = Section::new("nim-table", "Nim-value table");
    section.list("from heap 0", start_of(&nim.first_values, usize::MAX, nim.max_heap.saturating_add(1)));
    let firsts = &nim.first_occurrences;
    section.list("first occurrences", start_of(firsts, limits.heaps, firsts.len() as u64));
    let mut remark = "the first heap with the value 0, 1, 2 and so on".to_owned();
    if firsts.len() <= nim.largest.into() {
        remark += &format!("; no heap has {}", firsts.len());
    }
    section.add(Block::Remark(remark));
    if let Some(fit) = nim.fit {
        section.field("largest up to n", law(fit));
    }
    if let Some(figures) = &nim.splitting {
        add_distribution(&mut section, figures, limits);
    }
    section
}

pub fn add_cold_and_rare(section: &mut Section, figures: &Splitting, explained: Explained) {
    section.line(words::cold_heaps(figures.cold_count, figures.last_cold));
    if !explained.game {
        section.term(terms::COLD);
    }
    section.line(words::sparse_space(figures));
    section.term(terms::MASK);
}

pub fn add_records(section: &mut Section, records: Vec<(u64, u64)>, fit: Option<PowerLaw>) {
    section.picture(Picture::Growth {
        quantity: "largest nim-value up to n",
        title: "How the largest nim-value grows",
        caption: "The largest nim-value up to n, at each heap where it grows.",
        points: records,
        fit,
    });
}

pub fn add_distribution(section: &mut Section, figures: &Splitting, limits: Limits) {
    section.list("cold (lost)", start_of(&figures.first_cold, limits.heaps, figures.cold_count));
    let mut counts: Vec<_> = figures.histogram.iter().enumerate().filter(|(_, count)| **count > 0).collect();
    counts.sort_by_key(|&(_, count)| Reverse(count));
    let commonest: Vec<_> = counts.iter().map(|(value, count)| format!("{value} ({count})")).collect();
    section.list("commonest (heaps)", start_of(&commonest, MOST_COMMON_VALUES, commonest.len() as u64));
}

/// At most `most` of the `first` terms of a sequence that has `len` terms in all.
fn start_of(first: &[impl ToString], most: usize, len: u64) -> String {
    let terms: Vec<String> = first.iter().take(most).map(ToString::to_string).collect();
    terms.join(" ") + if len > terms.len() as u64 { " ..." } else { "" }
}

fn law(fit: PowerLaw) -> String {
    format!("about {:.3} n^{:.3}", fit.coefficient, fit.exponent)
}
