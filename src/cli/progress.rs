//! A run on stderr: a bar for each phase on a terminal, and otherwise lines in the log, which grow rarer.

use std::cell::OnceCell;
use std::io::{IsTerminal, stderr};
use std::sync::Arc;
use std::time::{Duration, Instant};

use indicatif::{MultiProgress, ProgressBar, ProgressStyle};
use mexwave_coordinator::TimeLeft;
use mexwave_proto::{State, Status};
use parking_lot::Mutex;
use rustix::termios::{LocalModes, OptionalActions, tcgetattr, tcgetpgrp, tcsetattr};

use crate::Event;
use crate::cli::live::Live;
use crate::cli::{log, stderr as background};
use crate::remedy::quoted;
use crate::run::LEAST_SHARE;
use mexwave_text::{duration, heap_rate, percent};

/// The pause between two progress lines is a fifth of the time so far, within these bounds. A night takes about 60.
const SHORTEST_PAUSE: Duration = Duration::from_secs(3);
const LONGEST_PAUSE: Duration = Duration::from_secs(15 * 60);
const BAR_STEPS: f64 = 1000.0;

/// Shows the events of one call of the library.
pub struct ProgressDisplay {
    /// Made when there is first progress to show, if stderr is a terminal.
    bars: OnceCell<Option<Bars>>,
    logged: Instant,
    phase_started: Instant,
    time_left: TimeLeft,
}

/// A [`ProgressDisplay`] that is only touched where stderr is written. Its bars go when this is dropped.
struct DisplayHandle(Arc<Mutex<ProgressDisplay>>);

impl DisplayHandle {
    fn update(&self, change: impl FnOnce(&mut ProgressDisplay) + Send + 'static) {
        let progress = self.0.clone();
        background::submit(move || change(&mut progress.lock()));
    }

    fn step(&self, verb: &str, phase: &str, share: f64) {
        let verb = verb.to_owned();
        let phase = phase.to_owned();
        if share == 0.0 || share == 1.0 || background::waiting() == 0 {
            self.update(move |progress| progress.step(&verb, &phase, share));
        }
    }
}

impl Drop for DisplayHandle {
    fn drop(&mut self) {
        self.update(|progress| progress.bars = OnceCell::new());
    }
}

struct Bars {
    all: MultiProgress,
    phases: Vec<ProgressBar>,
    summary: ProgressBar,
    /// How the terminal was set before.
    echoed_controls: bool,
}

/// Bars from a job in the background would draw over the prompt. A terminal that is not the process's own counts too.
fn is_in_foreground() -> bool {
    tcgetpgrp(stderr()).map_or(true, |group| group == rustix::process::getpgrp())
}

/// Sets whether Ctrl-C shows as `^C`, which would wrap the last bar and leave the first behind. Returns how it was.
fn echo_controls(echo: bool) -> bool {
    if !is_in_foreground() {
        return true;
    }
    let Ok(mut modes) = tcgetattr(stderr()) else { return true };
    let before = modes.local_modes.contains(LocalModes::ECHOCTL);
    modes.local_modes.set(LocalModes::ECHOCTL, echo);
    // It is only for looks.
    let _ = tcsetattr(stderr(), OptionalActions::Now, &modes);
    before
}

fn log_pause(so_far: Duration) -> Duration {
    (so_far / 5).clamp(SHORTEST_PAUSE, LONGEST_PAUSE)
}

fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar())
}

/// The whole run in a few words.
pub fn summary(status: &Status) -> String {
    let workers = status.workers.iter().filter(|worker| worker.connected && !worker.is_silent()).count();
    let outlook = match status.eta_seconds {
        _ if status.waiting_for_workers => "waiting for workers".to_owned(),
        _ if status.stalled => "stalled".to_owned(),
        Some(seconds) => format!("ETA {}", duration(seconds)),
        None => "no ETA yet".to_owned(),
    };
    let plural = if workers == 1 { "" } else { "s" };
    format!("{} done after {}, {workers} worker{plural}, {outlook}", percent(status.computed), duration(status.seconds))
}

impl ProgressDisplay {
    /// A listener for a run directory. It also keeps the `live` page up to date.
    pub fn listener(live: Option<Arc<Live>>) -> impl Fn(Event) + Send + Sync {
        let progress = ProgressDisplay {
            bars: OnceCell::new(),
            logged: Instant::now(),
            phase_started: Instant::now(),
            time_left: TimeLeft::new(LEAST_SHARE),
        };
        let display = DisplayHandle(Arc::new(Mutex::new(progress)));
        move |event| match event {
            Event::Note(note) => log::note(note),
            Event::Listening { bound, address, join_file } => {
                let file = quoted(join_file);
                let advice = if bound.ip().is_loopback() {
                    "To let other machines in, add --listen 0.0.0.0 and copy the join file to them.".to_owned()
                } else {
                    format!("Copy the join file to other machines, which will dial {address}.")
                };
                log::info(format!("Listening on {bound}. Start each worker with: mexwave worker --join {file}"));
                log::info(advice);
            }
            Event::Solving { status, tables } => {
                if let Some(live) = &live {
                    live.show_status(status);
                    live.show_tables(tables);
                }
                // While stderr is behind, newer progress will come.
                if status.state == State::Running && background::waiting() == 0 {
                    let status = status.clone();
                    display.update(move |progress| progress.solving(&status));
                }
            }
            Event::Scanning { game, heaps, to, heaps_per_second } => {
                if background::waiting() == 0 {
                    let game = game.to_owned();
                    display.update(move |progress| progress.scanning(&game, heaps, to, heaps_per_second));
                }
            }
            Event::Verifying { phase, share } => display.step("verifying", phase, share),
            Event::Searching { verb, phase, share } => display.step(verb, phase, share),
        }
    }

    fn solving(&mut self, status: &Status) {
        let phases: Vec<_> = status.phases.iter().map(|phase| (phase.name.as_str(), phase.progress)).collect();
        let shares: Vec<_> = phases.iter().map(|(name, share)| format!("{name} {}", percent(*share))).collect();
        self.advance(&phases, summary(status), format!("{} ({})", summary(status), shares.join(", ")));
    }

    /// With no last heap there is no bar, since nothing says when a period will be proved.
    fn scanning(&mut self, game: &str, heaps: u64, to: Option<u64>, heaps_per_second: f64) {
        let pace = format!("{heaps} heaps, {}", heap_rate(heaps_per_second));
        let Some(end) = to.map(|to| to + 1) else {
            let line = format!("scanning {game}: {pace}, until a period is proved");
            return self.advance(&[], line.clone(), line);
        };
        let left = end.saturating_sub(heaps) as f64 / heaps_per_second;
        let summary = if left.is_finite() { format!("{pace}, ETA {}", duration(left)) } else { pace };
        let line = format!("scanning {game}: {summary}");
        self.advance(&[(&format!("scan of {game}"), heaps as f64 / end as f64)], summary, line);
    }

    fn step(&mut self, verb: &str, phase: &str, share: f64) {
        if share == 0.0 {
            self.phase_started = Instant::now();
            self.logged = Instant::now();
            self.time_left = TimeLeft::new(LEAST_SHARE);
            if self.bars.get_or_init(Bars::new).is_none() {
                log::info(format!("{verb} {phase}"));
            }
        } else if share == 1.0 {
            self.bars = OnceCell::new();
        } else {
            let seconds = self.time_left.update(self.phase_started.elapsed(), share);
            let left = seconds.map_or("no ETA yet".to_owned(), |seconds| format!("{} left", duration(seconds)));
            let line = format!("{verb} {phase}: {}, {left}", percent(share));
            self.advance(&[(phase, share)], format!("{verb}, {left}"), line);
        }
    }

    /// Moves the bars of `phases` and puts `summary` under them, or with no terminal logs `line` now and then.
    fn advance(&mut self, phases: &[(&str, f64)], summary: String, line: String) {
        self.bars.get_or_init(Bars::new);
        if let Some(Some(bars)) = self.bars.get_mut() {
            for (name, _) in phases.iter().skip(bars.phases.len()) {
                let bar = ProgressBar::new(BAR_STEPS as u64).with_style(style("{prefix:26!} {wide_bar} {percent:>3}%"));
                bars.phases.push(bars.all.insert_before(&bars.summary, bar.with_prefix(name.to_string())));
            }
            for (bar, (_, share)) in bars.phases.iter().zip(phases) {
                bar.set_position((share * BAR_STEPS) as u64);
            }
            bars.summary.set_message(summary);
        } else if self.logged.elapsed() >= log_pause(self.phase_started.elapsed()) {
            self.logged = Instant::now();
            log::info(line);
        }
    }
}

impl Bars {
    fn new() -> Option<Bars> {
        let all = MultiProgress::new();
        (stderr().is_terminal() && is_in_foreground() && !all.is_hidden()).then(|| {
            log::show_above(Some(all.clone()));
            let summary = all.add(ProgressBar::no_length().with_style(style("{wide_msg}")));
            Bars { all, phases: Vec::new(), summary, echoed_controls: echo_controls(false) }
        })
    }
}

impl Drop for Bars {
    fn drop(&mut self) {
        self.phases.iter().chain([&self.summary]).for_each(ProgressBar::finish_and_clear);
        log::show_above(None);
        echo_controls(self.echoed_controls);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_night_takes_few_lines() {
        let lines = std::iter::successors(Some(Duration::ZERO), |&time| Some(time + log_pause(time)));
        assert!((40..80).contains(&lines.take_while(|time| time.as_secs() < 8 * 3600).count()));
    }
}
