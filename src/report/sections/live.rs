//! The page of a job under way.

use mexwave_games::figures::{NimValues, Stones};
use mexwave_proto::{Phase, State, Status, WorkerState};
use mexwave_text::{duration, percent};

use super::computing::worker_table;
use super::heaps::{self, Explained};
use crate::report::document::{Badge, Block, Card, Cell, Document, Section, Table};
use crate::report::words;

/// The figures are those of the job's tables, as far as they are finished.
pub fn live_document(status: &Status, stones: Option<&Stones>, nim_values: Option<&NimValues>) -> Document {
    let mut details = vec![phases(status), workers(status)];
    if let Some(stones) = stones {
        details.push(heaps::stones_answer(stones));
    }
    if let Some(nim) = nim_values {
        details.push(heaps::nim_answer(nim, Explained { game: stones.is_some(), nim_value: false }));
    }
    let mut troubles = Vec::from_iter(status.failure.clone());
    troubles.extend(words::troubles(status));
    Document {
        heading: "A run under way".to_owned(),
        title: status.job.clone(),
        badge: badge(status),
        warning: (!troubles.is_empty()).then(|| troubles.join(" ")),
        cards: cards(status),
        answers: Vec::new(),
        details,
        is_live: true,
    }
}

fn badge(status: &Status) -> Badge {
    match status.state {
        State::Running if status.waiting_for_workers => Badge { text: "waiting for workers", is_alarm: true },
        State::Running if status.stalled => Badge { text: "stalled", is_alarm: true },
        state => Badge { text: words::state(state), is_alarm: state == State::Failed },
    }
}

/// How long ago something was, or `never` if it has not happened.
fn ago(seconds: Option<f64>, never: &str) -> String {
    seconds.map_or(never.to_owned(), |seconds| format!("{} ago", duration(seconds)))
}

fn cards(status: &Status) -> Vec<Card> {
    vec![
        Card {
            title: "Computed",
            figure: percent(status.computed),
            note: format!("{} is safely on disk", percent(status.progress)),
        },
        Card {
            title: "Time left",
            figure: status.eta_seconds.map_or("unknown".to_owned(), duration),
            note: format!("{} so far", duration(status.seconds)),
        },
        Card {
            title: "Last progress",
            figure: ago(status.last_progress_seconds, "none"),
            note: format!("last checkpoint: {}", ago(status.checkpoint_age_seconds, "none")),
        },
    ]
}

fn phases(status: &Status) -> Section {
    let row = |phase: &Phase| {
        let entries = phase.frontier.zip(phase.entries).map(|(done, all)| format!("{done} of {all}"));
        vec![Cell::plain(&phase.name), Cell::Share(phase.progress), Cell::plain(entries.unwrap_or_default())]
    };
    let rows = status.phases.iter().map(row).collect();
    let mut section = Section::new("phases", "Phases");
    section.add(Block::Table(Table { headings: vec!["phase", "done", "entries"], text_columns: 1, rows }));
    section
}

fn workers(status: &Status) -> Section {
    let mut table = worker_table(&status.workers, |state| state != WorkerState::Working);
    table.headings.push("last contact");
    for (row, worker) in table.rows.iter_mut().zip(&status.workers) {
        row.push(Cell::plain(ago(worker.last_contact_seconds, "none yet")));
    }
    let mut section = Section::new("workers", "Workers");
    section.add(Block::Table(table));
    section
}
