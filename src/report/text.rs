//! Lays a report out for a terminal: first the answers, in plain digits, and then the details. It has no pictures.

use comfy_table::{CellAlignment, presets};
use mexwave_games::figures::WinningMove;
use mexwave_text::{percent, printable};

use super::document::{Block, Cell, Document, Outcome, Section, Subtitle, Table};

const LINE_WIDTH: usize = 100;

pub fn render(document: &Document) -> String {
    // A blank line stands between any two of these.
    let mut groups: Vec<Vec<String>> = Vec::new();
    if let Some(warning) = &document.warning {
        groups.push(vec![format!("WARNING: {warning}")]);
    }
    groups.push(document.answers.iter().flat_map(section_lines).collect());
    groups.extend(document.details.iter().map(section_lines));
    groups.join(&String::new()).iter().map(|line| printable(line.trim_end()) + "\n").collect()
}

fn section_lines(section: &Section) -> Vec<String> {
    let mut lines = vec![match &section.subtitle {
        Some(Subtitle::Words(subtitle) | Subtitle::Command(subtitle)) => format!("{}: {subtitle}", section.title),
        None => section.title.clone(),
    }];
    let label_len = |block: &Block| if let Block::Field { label, .. } = block { label.len() } else { 0 };
    // A label is followed by a colon and at least two spaces.
    let label_width = section.blocks.iter().map(label_len).max().unwrap_or(0) + 3;
    for block in &section.blocks {
        lines.extend(block_lines(block, label_width).iter().map(|line| format!("  {line}")));
    }
    lines
}

fn block_lines(block: &Block, label_width: usize) -> Vec<String> {
    let labelled = |label: &str, value: &str| format!("{label:label_width$}{value}");
    match block {
        Block::Line(text) => vec![text.clone()],
        Block::Paragraph(text) => textwrap::wrap(text, LINE_WIDTH).into_iter().map(String::from).collect(),
        Block::Term(term) => vec![format!("  ({})", term.brief)],
        Block::Remark(text) => vec![format!("  ({text})")],
        Block::Field { label, value, .. } => vec![labelled(&format!("{label}:"), value)],
        Block::Table(table) => table_lines(table),
        Block::Outcomes(outcomes) => {
            outcome_rows(outcomes).into_iter().map(|(label, row)| labelled(label, &row)).collect()
        }
        Block::Digest { of: Some(name), digest, .. } => vec![name.clone(), format!("  digest {digest}")],
        Block::Digest { of: None, digest, .. } => vec![format!("digest {digest}")],
        Block::Picture(_) | Block::Subheading(_) => Vec::new(),
    }
}

/// The rows of the table of the first heaps, each with its label.
fn outcome_rows(outcomes: &[Outcome]) -> Vec<(&'static str, String)> {
    let row = |cell: &dyn Fn(usize, &Outcome) -> String| {
        let cells = outcomes.iter().enumerate().map(|(heap, outcome)| format!("{:>2}", cell(heap, outcome)));
        cells.collect::<Vec<_>>().join(" ")
    };
    let mut rows = vec![
        ("heap", row(&|heap, _| heap.to_string())),
        ("first player", row(&|_, outcome| if outcome.is_won { "W" } else { "L" }.to_owned())),
    ];
    let moves = || outcomes.iter().filter_map(|outcome| outcome.winning_move.as_ref());
    if moves().any(|found| found.leave.len() > 1) {
        // A move is given by the heaps that it leaves, one above the other.
        for (index, label) in ["wins, leaving", "and"].into_iter().enumerate() {
            let part = |found: &WinningMove| match found.leave.get(index) {
                Some(part) => part.to_string(),
                None if index == 0 => "0".to_owned(),
                None => String::new(),
            };
            rows.push((label, row(&|_, outcome| outcome.winning_move.as_ref().map_or(String::new(), part))));
        }
    } else if moves().next().is_some() {
        let take = |outcome: &Outcome| outcome.winning_move.as_ref().map(|found| found.take.to_string());
        rows.push(("wins, taking", row(&|_, outcome| take(outcome).unwrap_or("-".to_owned()))));
    }
    rows
}

fn table_lines(table: &Table) -> Vec<String> {
    let mut grid = comfy_table::Table::new();
    grid.load_preset(presets::NOTHING).add_row(&table.headings);
    for row in &table.rows {
        grid.add_row(row.iter().map(|cell| printable(&cell_text(cell))));
    }
    for (index, column) in grid.column_iter_mut().enumerate() {
        let alignment = if index < table.text_columns { CellAlignment::Left } else { CellAlignment::Right };
        column.set_padding((0, 2)).set_cell_alignment(alignment);
    }
    grid.lines().collect()
}

fn cell_text(cell: &Cell) -> String {
    match cell {
        Cell::Plain(text) | Cell::Label(text) | Cell::Worker { name: text, mark: None } => text.clone(),
        Cell::Share(share) => percent(*share),
        Cell::Worker { name, mark: Some(state) } => format!("{name} ({})", state.name()),
    }
}
