//! What a terminal shows at the end of a launch: the answers, how far they were checked, and what to do next.

use std::path::Path;

use console::{measure_text_width, style, truncate_str};
use mexwave_games::{Board, Heaps, Job, MoveSet};
use mexwave_text::{duration, printable};

use super::output::{SCREEN_WIDTH, wrapped};
use crate::remedy::{Place, quoted};
use crate::report::sections::{Rules, warning};
use crate::report::{Level, words};
use crate::run::publish;
use crate::{AnyReport, Report, RunDirectory, ScanReport, Subject};

const MOST_LINES: usize = 14;
const LABEL_WIDTH: usize = 15;

/// What is left out first, where not all fits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Need {
    Space,
    Detail,
    Suggestion,
    Always,
}

/// Its parts. Each is one line, or a few that stand or go together.
#[derive(Default)]
struct Summary(Vec<(Need, String)>);

/// The summary of the report that has just been published for `subject`.
pub fn of(report: &AnyReport, subject: &Subject, run: &RunDirectory) -> String {
    let mut summary = Summary::default();
    if let Some(warning) = warning(report) {
        summary.add(Need::Always, wrapped(&printable(&format!("WARNING: {warning}"))).join("\n"));
    }
    let (level, seconds) = match report {
        AnyReport::Job(report) => {
            summary.add_job(report);
            (report.checking.level, report.run.seconds)
        }
        AnyReport::Scan(report) => {
            summary.add_scan(report);
            (report.checking.level, report.run.seconds)
        }
    };
    summary.add(Need::Space, String::new());
    summary.add(Need::Always, format!("Computed in {}, and {}.", duration(seconds), checking(level)));
    summary.add_labelled(Need::Always, "Whole report:", &page_path(&run.folder_of(subject)));
    if level == Level::SpotChecked {
        let is_of_a_cluster = matches!(report, AnyReport::Job(report) if report.run.had_remote_workers());
        // `resume` listens where the workers expect it.
        let verb = if is_of_a_cluster { "resume --double-check" } else { "verify" };
        summary.add_labelled(Need::Always, "Check it all:", &command_on(&run.place, verb, subject));
    }
    let play = play_command(&run.place, subject);
    if measure_text_width(&play) <= SCREEN_WIDTH {
        summary.add_labelled(Need::Suggestion, "Play the game:", &play);
    }
    summary.fitted()
}

fn checking(level: Level) -> &'static str {
    match level {
        Level::SpotChecked => "spot-checked (a sample was derived again)",
        Level::DoubleChecked => "double-checked (a second computation confirmed it all)",
        Level::Verified => "verified (all was derived again)",
        Level::Refuted => "refuted",
    }
}

fn page_path(folder: &Path) -> String {
    quoted(&folder.join(publish::PAGE))
}

/// A command about the subject, that fits the screen if it can.
fn command_on(place: &Place, verb: &str, subject: &Subject) -> String {
    let in_full = match subject {
        Subject::Job(job) => match bare_size(job) {
            Some(size) => place.command(&format!("{verb} {size}")),
            None => place.command_on_job(verb, job),
        },
        Subject::Scan(game) => place.command_on_scan(verb, game),
    };
    // With no options it means what was launched last, which is the subject until the next launch.
    let bare = place.command(verb);
    let on_two_lines = bare.replacen(" --dir ", " \\\n--dir ", 1);
    [in_full, bare].into_iter().find(|command| measure_text_width(command) <= SCREEN_WIDTH).unwrap_or(on_two_lines)
}

/// The number that names a job by itself, if there is one.
fn bare_size(job: &Job) -> Option<u64> {
    let size = job.board.as_ref()?.width;
    let both_games = Job { board: Some(Board::square(size)), stones: Some(Heaps::squares(size)), nim_values: None };
    (*job == both_games).then_some(size)
}

/// A small game with the subject's rules.
fn play_command(place: &Place, subject: &Subject) -> String {
    // Playing needs no stored table.
    let place = place.in_the_usual_directory();
    let stones = |take: &MoveSet| {
        if *take == MoveSet::SQUARES {
            place.command("play stones 21")
        } else {
            place.command_on_game("play stones 21", take)
        }
    };
    match subject {
        Subject::Scan(game) => stones(game),
        Subject::Job(Job { board: Some(board), .. }) => place.command_on_rules("play flip 5", board),
        Subject::Job(job) => {
            let heaps = job.stones.as_ref().or(job.nim_values.as_ref());
            stones(heaps.map_or(&MoveSet::SQUARES, |heaps| &heaps.take))
        }
    }
}

impl Summary {
    fn add(&mut self, need: Need, text: String) {
        self.0.push((need, text));
    }

    fn add_heading(&mut self, text: &str) {
        self.add(Need::Always, truncate_str(&printable(text), SCREEN_WIDTH, "...").into_owned());
    }

    fn add_answer(&mut self, need: Need, answer: &str, remark: &str) {
        let line = format!("  {}", style(answer).bold());
        let fits = measure_text_width(&line) + remark.len() <= SCREEN_WIDTH;
        self.add(need, if fits { line + remark } else { line });
    }

    /// A path or a command, after its label or else below it.
    fn add_labelled(&mut self, need: Need, label: &str, text: &str) {
        let is_short = measure_text_width(text) <= SCREEN_WIDTH - LABEL_WIDTH;
        self.add(need, if is_short { format!("{label:LABEL_WIDTH$}{text}") } else { format!("{label}\n{text}") });
    }

    fn add_job(&mut self, report: &Report) {
        if let Some(flip) = &report.flip {
            self.add_heading(&format!("Flipping Game: {}", words::board(flip)));
            self.add_answer(Need::Always, &words::winning_moves(flip), " winning first moves");
        }
        if let Some(stones) = &report.stones {
            let name = Rules::of_label(stones.game(), &stones.take_set).name();
            self.add_heading(&format!("{name}: heaps 0 to {}", stones.max_heap));
            let how = match stones.winning_take {
                Some(take) if !stones.game().splits_heaps() => format!(", by taking {take}"),
                _ => String::new(),
            };
            self.add_answer(Need::Always, &words::last_heap(stones), &how);
            let cold = words::cold_heaps(stones.cold_count, stones.last_cold);
            self.add_answer(Need::Always, &cold, " (the first player loses those)");
            if let Some(found) = stones.period {
                self.add_answer(Need::Detail, &words::period(found), " (of who wins)");
            }
        }
        if let Some(nim) = &report.nim_values {
            let name = Rules::of_label(nim.game(), &nim.take_set).name();
            self.add_heading(&format!("{name}: nim-values of heaps 0 to {}", nim.max_heap));
            self.add_answer(Need::Detail, &words::last_value(nim), "");
            self.add_answer(Need::Always, &words::largest_value(nim.largest, nim.largest_first_at), "");
            if let Some(found) = nim.period {
                self.add_answer(Need::Always, &words::period(found), "");
            }
        }
    }

    fn add_scan(&mut self, report: &ScanReport) {
        let figures = &report.figures;
        let name = Rules::of_code(&figures.game).name();
        self.add_heading(&format!("{name}: a scan of heaps 0 to {}", figures.max_heap));
        match report.period {
            Some(found) => self.add_answer(Need::Always, &words::period(found), ""),
            None => self.add(Need::Always, "  these heaps prove no period".to_owned()),
        }
        self.add_answer(Need::Always, &words::largest_value(figures.largest, figures.largest_first_at), "");
        let splitting = &figures.splitting;
        self.add_answer(Need::Detail, &words::cold_heaps(splitting.cold_count, splitting.last_cold), "");
    }

    /// The lines of a terminal that it takes. A path that is wider than that takes several.
    fn height(&self) -> usize {
        let lines = self.0.iter().flat_map(|(_, text)| text.split('\n'));
        lines.map(|line| measure_text_width(line).div_ceil(SCREEN_WIDTH).max(1)).sum()
    }

    fn fitted(mut self) -> String {
        while self.height() > MOST_LINES
            && let Some(least) = self.0.iter().map(|(need, _)| *need).filter(|&need| need < Need::Always).min()
            && let Some(index) = self.0.iter().position(|(need, _)| *need == least)
        {
            self.0.remove(index);
        }
        self.0.into_iter().map(|(_, text)| text + "\n").collect()
    }
}
