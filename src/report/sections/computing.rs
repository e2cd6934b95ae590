//! The sections about how results were computed: the tables, the workers, and the command that does it again.

use mexwave_proto::{WorkerState, WorkerStatus};
use mexwave_text::duration;

use crate::report::document::{Block, Cell, Section, Subtitle, Table, Topic};
use crate::report::job::{Report, RunSummary};
use crate::report::{terms, words};

pub fn tables(report: &Report) -> Section {
    let mut section = Section::new("tables", "Tables");
    for table in &report.tables {
        section.add(Block::Digest {
            of: Some(format!("{}: {} entries in {}", table.name, table.entries, table.file)),
            digest: table.digest.clone(),
            prefixes: table.prefixes.clone(),
        });
    }
    section.term(terms::DIGEST);
    if report.tables.iter().any(|table| !table.prefixes.is_empty()) {
        section.term(terms::PREFIXES);
    }
    section
}

pub fn workers(run: &RunSummary) -> Section {
    let mut section = Section::new("workers", format!("Computed in {}", duration(run.seconds))).on(Topic::Shards);
    if let Some(timeline) = &run.timeline {
        section.line(words::timeline(timeline));
    }
    if run.workers.is_empty() {
        section.line("Everything was already stored.");
    } else {
        section.add(Block::Table(worker_table(&run.workers, |state| state == WorkerState::Banned)));
        section.term(terms::SHARD);
    }
    section
}

/// A row for each worker. Its state stands beside its name if `is_marked` says so.
pub fn worker_table(workers: &[WorkerStatus], is_marked: impl Fn(WorkerState) -> bool) -> Table {
    let row = |worker: &WorkerStatus| {
        vec![
            Cell::Worker { name: worker.name.clone(), mark: is_marked(worker.state()).then(|| worker.state()) },
            Cell::plain(&worker.kernel),
            Cell::plain(worker.threads),
            Cell::plain(worker.table_shards),
            Cell::plain(worker.count_shards),
            Cell::plain(worker.check_shards),
            Cell::Share(worker.share),
        ]
    };
    Table {
        headings: vec!["worker", "kernel", "threads", "table shards", "count shards", "check shards", "share"],
        text_columns: 2,
        rows: workers.iter().map(row).collect(),
    }
}

pub fn reproduce(version: &str, command: &str) -> Section {
    let section = Section::new("reproduce", format!("Reproduce with mexwave {version}"));
    Section { subtitle: Some(Subtitle::Command(command.to_owned())), ..section }
}
