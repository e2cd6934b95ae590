//! The HTML report, and the live page shown while a job runs. The templates escape every string that they are given.

mod parts;
mod plot;
mod results;

use maud::{DOCTYPE, Markup, PreEscaped, html};
use mexwave_coordinator::report::Report;
use mexwave_games::PrefixDigest;
use mexwave_games::figures::{NimValues, Stones};
use mexwave_proto::{State, Status, WorkerState, WorkerStatus};

use super::terms;
use super::units::{duration, percent, printable};
use super::words;
use crate::ScanReport;
use parts::{card, grid};

/// The page of a finished job. It has no script, and loads nothing.
pub fn report_page(report: &Report) -> Markup {
    let main = html! {
        (header(&report.job, report.checking.level.name()))
        @if let Some(warning) = words::warning(report) { p.warning role="alert" { (prose(&warning)) } }
        (results::answers(report))
        @if let Some(flip) = &report.flip { (results::flip(flip)) }
        @if let Some(stones) = &report.stones { (results::stones(stones)) }
        @if let Some(nim) = &report.nim_values { (results::nim_values(nim)) }
        (checking(report))
        section #workers {
            h2 { "Workers" }
            p { "Computed in " (duration(report.run.seconds)) ". " @if let Some(timeline) = &report.run.timeline { (words::timeline(timeline)) } }
            (workers(&report.run.workers, false))
            p.note { (terms::SHARD.sentence) }
        }
        (reproduce(&report.run.command, &report.run.version))
    };
    page(&report.job, main, false)
}

/// The page of a scan.
pub fn scan_page(report: &ScanReport) -> Markup {
    let main = html! {
        (header(&format!("scan --code {}", report.figures.game), report.checking.level.name()))
        @if let Some(warning) = words::scan_warning(report) { p.warning role="alert" { (prose(&warning)) } }
        (results::scan(report))
        section #checking {
            h2 { "Checking: " (report.checking.level.name()) }
            p { "Computed in " (duration(report.run.seconds)) ". " (terms::SPOT_CHECK.sentence) }
            ul { @for sentence in words::scan_checks(report) { li { (prose(&sentence)) } } }
            p { (terms::DIGEST.sentence) }
            dl { dt { "Heaps 0 to " (report.figures.max_heap) } dd { code { (report.figures.digest) } (prefixes(&report.figures.prefixes)) } }
        }
        (reproduce(&report.run.command, &report.run.version))
    };
    page(&report.job, main, false)
}

fn reproduce(command: &str, version: &str) -> Markup {
    html! {
        section #reproduce {
            h2 { "Reproduce" }
            pre { (command) }
            p.note { "Made by mexwave " (version) ". The figures on this page are in report.json." }
        }
    }
}

fn prefixes(prefixes: &[PrefixDigest]) -> Markup {
    let rows = prefixes.iter().map(|prefix| [prefix.up_to.to_string(), prefix.digest.clone()]);
    let rows: Vec<_> = [["up to", "digest"].map(String::from)].into_iter().chain(rows).collect();
    html! {
        @if !prefixes.is_empty() {
            details { summary { "Digests of its start" } p.note { (terms::PREFIXES.sentence) } (grid(&rows, 2)) }
        }
    }
}

/// The page of a job under way, with the figures of its tables as far as they are finished.
pub fn live_page(status: &Status, stones: Option<&Stones>, nim_values: Option<&NimValues>) -> Markup {
    let state = match status.state {
        State::Running if status.waiting_for_workers => "waiting for workers",
        State::Running if status.stalled => "stalled",
        state => words::state(state),
    };
    let (troubles, ago) = (words::troubles(status), |seconds| format!("{} ago", duration(seconds)));
    let main = html! {
        (header(&status.job, state))
        p #gone .warning hidden { "The run has ended or cannot be reached. If it finished, its directory has report.html." }
        @if let Some(failure) = &status.failure { p.warning role="alert" { (printable(failure)) } }
        @if !troubles.is_empty() { p #troubles .warning role="alert" { (printable(&troubles.join(" "))) } }
        div.cards {
            (card("Computed", &percent(status.computed), &format!("{} is safely on disk", percent(status.progress))))
            (card(
                "Time left",
                &status.eta_seconds.map_or("unknown".to_owned(), duration),
                &format!("{} so far", duration(status.seconds)),
            ))
            (card(
                "Last progress",
                &status.last_progress_seconds.map_or("none".to_owned(), ago),
                &format!("last checkpoint: {}", status.checkpoint_age_seconds.map_or("none".to_owned(), ago)),
            ))
        }
        section #phases {
            h2 { "Phases" }
            div.scroll { table {
                @for phase in &status.phases {
                    tr {
                        td.text.name { (phase.name) }
                        td { (share(phase.progress)) }
                        td { @if let Some((done, all)) = phase.frontier.zip(phase.entries) { (done) " of " (all) } }
                    }
                }
            } }
        }
        section #workers { h2 { "Workers" } (workers(&status.workers, true)) }
        @if let Some(stones) = stones { (results::stones(stones)) }
        @if let Some(nim) = nim_values { (results::nim_values(nim)) }
    };
    page(&status.job, main, true)
}

fn page(job: &str, main: Markup, live: bool) -> Markup {
    const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy"
                    content={ (POLICY) @if live { "; script-src 'self'; connect-src 'self'" } };
                link rel="icon" href="data:,";
                title { "mexwave " (job) }
                style { (PreEscaped(include_str!("style.css"))) }
                @if live { script src="live.js" defer {} }
            }
            body { main data-live[live] { (main) } }
        }
    }
}

fn header(job: &str, badge: &str) -> Markup {
    html! { header { h1 { "mexwave " code { (job) } } span.badge.alarm[["stalled", "waiting for workers", "refuted", "failed"].contains(&badge)] { (badge) } } }
}

/// Renders a sentence, with the parts between backquotes as code.
fn prose(text: &str) -> Markup {
    html! { @for (index, part) in text.split('`').enumerate() { @if index % 2 == 1 { code { (part) } } @else { (part) } } }
}

fn share(share: f64) -> Markup {
    html! { progress value=(format!("{share:.4}")) {} span.share { (percent(share)) } }
}

fn checking(report: &Report) -> Markup {
    html! {
        section #checking {
            h2 { "Checking: " (report.checking.level.name()) }
            p { (terms::SPOT_CHECK.sentence) }
            ul { @for sentence in words::checks(report) { li { (prose(&sentence)) } } }
            p { (terms::DIGEST.sentence) }
            dl {
                @for table in &report.tables {
                    dt { (table.name) ": " (table.entries) " entries in " code { (table.file) } }
                    dd { code { (table.digest) } (prefixes(&table.prefixes)) }
                }
            }
        }
    }
}

fn workers(workers: &[WorkerStatus], live: bool) -> Markup {
    let trouble = |worker: &WorkerStatus| match worker.typed_state() {
        WorkerState::Working => None,
        state => (live || state == WorkerState::Banned).then(|| worker.state()),
    };
    html! {
        div.scroll { table {
            tr.heading {
                th.text { "worker" } th.text { "kernel" } th { "threads" }
                th { "table shards" } th { "count shards" } th { "check shards" } th { "share of the work" }
                @if live { th { "last contact" } }
            }
            @for worker in workers {
                tr {
                    td.text.name {
                        (printable(&worker.name))
                        @if let Some(trouble) = trouble(worker) { " " span.badge.alarm[trouble != "gone"] { (trouble) } }
                    }
                    td.text data-label="kernel" { (printable(&worker.kernel)) }
                    td data-label="threads" { (worker.threads) }
                    td data-label="table shards" { (worker.table_shards) }
                    td data-label="count shards" { (worker.count_shards) }
                    td data-label="check shards" { (worker.check_shards) }
                    td data-label="share of the work" { (share(worker.share)) }
                    @if live {
                        td data-label="last contact" {
                            @match worker.last_contact_seconds {
                                Some(seconds) => { (duration(seconds)) " ago" }
                                None => "none yet",
                            }
                        }
                    }
                }
            }
        } }
    }
}
