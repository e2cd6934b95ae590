//! Lays a report out as a page. The templates escape every string that they are given.

mod pictures;
mod prose;

use maud::{DOCTYPE, Markup, PreEscaped, html};
use mexwave_games::PrefixDigest;
use mexwave_proto::WorkerState;
use mexwave_text::{percent, printable};

use super::document::{Block, Cell, Document, Section, Subtitle, Table};
use prose::{grouped, prose};

const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";

pub fn render(document: &Document) -> String {
    let is_live = document.is_live;
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy"
                    content={ (POLICY) @if is_live { "; script-src 'self'; connect-src 'self'" } };
                link rel="icon" href="data:,";
                title { (document.heading) " (mexwave " (document.title) ")" }
                style { (PreEscaped(include_str!("style.css"))) }
                @if is_live { script src="live.js" defer {} }
            }
            body { main data-live[is_live] { (contents(document)) } }
        }
    };
    page.into_string()
}

fn contents(document: &Document) -> Markup {
    let mut sections: Vec<&Section> = document.answers.iter().chain(&document.details).collect();
    sections.sort_by_key(|section| section.topic);
    html! {
        header {
            h1 { (grouped(&document.heading)) }
            span.badge.alarm[document.badge.is_alarm] { (document.badge.text) }
            p.note { "mexwave: " code { (document.title) } }
        }
        @if document.is_live {
            p #gone .warning hidden {
                "The run has ended or cannot be reached. If it finished, its directory has report.html."
            }
        }
        @if let Some(warning) = &document.warning { p #troubles .warning role="alert" { (prose(warning)) } }
        div #answers .cards {
            @for card in &document.cards {
                div.card { h2 { (card.title) } p.figure { (grouped(&card.figure)) } p.note { (prose(&card.note)) } }
            }
        }
        @for part in sections { (section(part)) }
    }
}

fn section(section: &Section) -> Markup {
    html! {
        section id=(section.id) {
            h2 { (prose(&section.title)) }
            @match &section.subtitle {
                Some(Subtitle::Words(words)) => { p.note { (prose(words)) } }
                Some(Subtitle::Command(command)) => { pre { (command) } }
                None => {}
            }
            @for part in &section.blocks { (block(part)) }
        }
    }
}

fn block(block: &Block) -> Markup {
    html! {
        @match block {
            Block::Line(text) => { p { (prose(text)) } }
            Block::Paragraph(text) => { p { (prose(text)) } }
            Block::Term(term) => { p.note { (term.sentence) } }
            Block::Remark(text) => { p.note { "(" (prose(text)) ")" } }
            Block::Field { label, value, is_list } => {
                p { strong { (label) ": " } @if *is_list { (value) } @else { (prose(value)) } }
            }
            Block::Table(contents) => { (table(contents)) }
            Block::Subheading(text) => { h3 { (grouped(text)) } }
            Block::Outcomes(_) => {}
            Block::Digest { of, digest, prefixes } => {
                dl { dt { (grouped(of.as_deref().unwrap_or("digest"))) } dd { code { (digest) } (prefix_digests(prefixes)) } }
            }
            Block::Picture(picture) => { (pictures::draw(picture)) }
        }
    }
}

fn prefix_digests(prefixes: &[PrefixDigest]) -> Markup {
    let rows = prefixes.iter().map(|prefix| vec![Cell::plain(prefix.up_to), Cell::plain(&prefix.digest)]).collect();
    let digests = Table { headings: vec!["up to", "digest"], text_columns: 2, rows };
    html! {
        @if !prefixes.is_empty() { details { summary { "Digests of its start" } (table(&digests)) } }
    }
}

fn table(table: &Table) -> Markup {
    html! {
        div.scroll { table {
            tr.heading {
                @for (column, heading) in table.headings.iter().enumerate() {
                    th.text[column < table.text_columns] { (heading) }
                }
            }
            @for row in &table.rows {
                tr {
                    @for (column, (contents, heading)) in row.iter().zip(&table.headings).enumerate() {
                        (cell(contents, heading, column < table.text_columns))
                    }
                }
            }
        } }
    }
}

/// On a narrow screen the heading becomes the cell's label.
fn cell(cell: &Cell, heading: &str, is_text: bool) -> Markup {
    html! {
        @match cell {
            Cell::Plain(text) => { td.text[is_text] data-label=(heading) { (grouped(&printable(text))) } }
            Cell::Label(text) => { td.label { (text) } }
            Cell::Share(share) => {
                td data-label=(heading) { progress value=(format!("{share:.4}")) {} span.share { (percent(*share)) } }
            }
            Cell::Worker { name, mark } => {
                td.text.name {
                    (printable(name))
                    @if let Some(state) = mark { " " span.badge.alarm[*state != WorkerState::Gone] { (state.name()) } }
                }
            }
        }
    }
}
