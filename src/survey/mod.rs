//! The periods of a whole family of games.

mod batch;
mod checkpoint;
mod family;
mod figures;
mod pool;

use std::cell::Cell;
use std::fs::{self, File};
use std::io::{BufReader, Seek, Write};
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use mexwave_checkpoint::Unlocking;
use mexwave_games::{Kernel, Measure, MoveSet, Period, Sealed};
use mexwave_platform::cores;
use mexwave_proto::Level;
use serde::{Deserialize, Serialize};

use crate::render::units::percent;
use crate::watch::Watch;
use crate::{Error, Result, RunDirectory};
use checkpoint::{Checkpoint, Progress};
pub use family::SetFamily;
pub use figures::RowFigures;

const FINDINGS: &str = "findings of a survey";
const CHECKPOINT_EVERY: Duration = Duration::from_secs(1);
/// How long an estimate waits for one batch of games.
const LONGEST_SAMPLE: Duration = Duration::from_secs(3);
/// The usual [`Survey::up_to`].
const USUAL_FOR_SETS: u64 = 10_000_000;
const USUAL_FOR_CODES: u64 = 1 << 16;

/// What to survey, and how.
///
/// ```
/// use mexwave::{RunDirectory, SetFamily, Survey};
///
/// # let scratch = tempfile::tempdir()?;
/// let (mut survey, mut rows) = (Survey::new(SetFamily::Largest(7)), Vec::new());
/// survey.longest = true;
/// RunDirectory::new(scratch.path()).survey(&survey, &mut rows)?;
/// assert_eq!(rows, b"game,period,preperiod,lower_bound\n\"2,5,7\",22,0,false\n");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Survey {
    /// The games.
    pub family: SetFamily,
    /// Whose periods: those of the nim-values by default.
    pub measure: Measure,
    /// Whether to write only the first game with the longest period.
    pub longest: bool,
    /// A game counts as settled if the heaps up to this one prove its period: by default 10^7, or 2^16 for codes.
    pub up_to: u64,
    /// Which of how many consecutive parts of the family, counted from 1.
    pub part: (u64, u64),
    /// Whether rows are JSON Lines and not CSV.
    pub json: bool,
    /// How many threads compute: one for each core by default.
    pub threads: Option<u32>,
    /// The instruction set: the fastest by default.
    pub kernel: Option<Kernel>,
    /// Whether each row also has the figures of the game's nim-values, settled or not.
    pub figures: bool,
    /// The games of [`SetFamily::Listed`].
    list: Arc<[MoveSet]>,
}

/// What a survey went through.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct SurveySummary {
    /// How many games.
    pub games: u64,
    /// How many of them were not settled. If there are any, the longest period is only a lower bound.
    pub unsettled: u64,
}

/// What a survey will take, judged from a sample of its games.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct SurveyEstimate {
    /// How many games it has.
    pub games: u64,
    /// Its time, on its threads. Rare games with very long periods can make it more.
    pub seconds: f64,
    /// The size of its rows.
    pub output_bytes: f64,
}

/// One game of a survey.
#[derive(Clone, Debug, Deserialize)]
#[non_exhaustive]
pub struct SurveyRow {
    /// Its moves or its code.
    pub game: String,
    /// Its period, if it is settled.
    #[serde(flatten)]
    pub period: Option<Period>,
    /// For the longest period, whether some game is not settled and could have a longer one.
    #[serde(default)]
    pub lower_bound: bool,
    /// Its figures, if they were asked for.
    #[serde(flatten)]
    pub figures: Option<RowFigures>,
}

impl Survey {
    /// A row of CSV for the nim-values of each game.
    pub fn new(family: SetFamily) -> Survey {
        Survey {
            family,
            measure: Measure::NimValues,
            longest: false,
            up_to: if let SetFamily::Digits(_) = family { USUAL_FOR_CODES } else { USUAL_FOR_SETS },
            part: (1, 1),
            json: false,
            threads: None,
            kernel: None,
            figures: false,
            list: Arc::default(),
        }
    }

    /// The same for these sets or codes, in this order.
    pub fn of_games(games: Vec<MoveSet>) -> Survey {
        let up_to = if games.iter().any(MoveSet::is_code) { USUAL_FOR_CODES } else { USUAL_FOR_SETS };
        let usual = Survey::new(SetFamily::Listed { count: games.len() as u64 });
        Survey { up_to, list: games.into(), ..usual }
    }

    fn kernel(&self) -> Kernel {
        static BEST: LazyLock<Kernel> = LazyLock::new(Kernel::best);
        self.kernel.unwrap_or(*BEST)
    }

    /// The numbers of the games of its part.
    fn games(&self) -> Result<Range<u64>> {
        let (size, (part, parts)) = (self.family.size()?, self.part);
        if matches!(self.family, SetFamily::Digits(_)) && self.measure == Measure::MisereOutcomes {
            return Err(Error::invalid("misère play cannot be solved from nim-values in codes that split heaps"));
        }
        if self.figures && (self.longest || self.measure != Measure::NimValues) {
            return Err(Error::invalid("figures are of each game's nim-values, so they go with no other kind of row"));
        }
        // The figures of a game need no period.
        for game in self.list.iter().filter(|_| !self.figures) {
            self.measure.proof_for(game).map_err(|error| Error::Invalid(format!("{}: {error}", game.label())))?;
        }
        if part == 0 || part > parts {
            return Err(Error::Invalid(format!("there is no part {part} of {parts}; parts count from 1")));
        }
        let end_of = |part: u64| (u128::from(size) * u128::from(part) / u128::from(parts)) as u64;
        Ok(end_of(part - 1)..end_of(part))
    }

    /// Times a sample of its games, for about half a second.
    pub fn estimate(&self) -> Result<SurveyEstimate> {
        let (games, started, len) = (self.games()?, Instant::now(), self.batch_len().div_ceil(16));
        let (size, in_time) = (games.end - games.start, || started.elapsed() < Duration::from_millis(500));
        let (mut sampled, mut bytes, mut seconds) = (0, 0, 0.0);
        // Multiples of the golden ratio spread evenly, however few are taken.
        for share in (1..).map(|draw| (f64::from(draw) * 0.618_033_988_749_895).fract()) {
            if sampled >= size || sampled > 0 && !in_time() {
                break;
            }
            let start = (games.start + (share * size as f64) as u64).min(games.end - 1);
            let batch = start..games.end.min(start + len);
            sampled += batch.end - batch.start;
            // A long game is cut short, and its time is scaled up from the share that was done.
            let (began, share_done) = (Instant::now(), Cell::new(1.0));
            let carry_on = |share: f64| {
                let has_time = began.elapsed() < LONGEST_SAMPLE;
                share_done.set(if has_time || len > 1 { 1.0 } else { share.max(1e-12) });
                has_time
            };
            bytes += self.settle(batch, None, &carry_on)?.1.len();
            seconds += began.elapsed().as_secs_f64() / share_done.get();
        }
        let (scale, threads) = (size as f64 / sampled.max(1) as f64, self.threads.unwrap_or_else(cores).max(1));
        let seconds = seconds * scale / f64::from(threads).min(size.max(1) as f64);
        Ok(SurveyEstimate { games: size, seconds, output_bytes: bytes as f64 * scale })
    }
}

/// Where a survey's rows go.
enum Sink<'a> {
    Stream(&'a mut dyn Write),
    /// A file that a later call can carry on with.
    Draft(&'a File),
}

impl RunDirectory {
    /// Writes a survey's rows. A stream cannot be taken back, so only a survey for the longest period can be resumed.
    pub fn survey(&self, survey: &Survey, out: &mut dyn Write) -> Result<SurveySummary> {
        let checkpoint = Checkpoint::of_stream(self, survey)?;
        let summary = self.carry_on(survey, &checkpoint, Sink::Stream(out))?;
        checkpoint.forget().map(|()| summary)
    }

    /// Writes a survey's rows to a file, which appears once it is whole. Until then a draft and its checkpoint lie
    /// beside it, so the same survey to the same file resumes, from any directory.
    pub fn survey_to_file(&self, survey: &Survey, path: &Path) -> Result<SurveySummary> {
        self.survey_through_draft(survey, path).map(|(summary, _)| summary)
    }

    /// A survey's rows. They are kept in the directory as they come, so the same call again resumes.
    #[doc(hidden)]
    pub fn survey_rows(&self, survey: &Survey) -> Result<Vec<SurveyRow>> {
        fs::create_dir_all(self.path()).map_err(Error::Write)?;
        let survey = Survey { json: true, ..survey.clone() };
        // By now the name may lead to the rows of another survey, but the open file has these.
        let (_, rows) = self.survey_through_draft(&survey, &self.path().join("survey.jsonl"))?;
        let mut file = &rows.0;
        file.rewind().map_err(Error::Write)?;
        let rows = serde_json::Deserializer::from_reader(BufReader::new(file)).into_iter();
        rows.collect::<Result<_, _>>().map_err(|cause| Error::Write(cause.into()))
    }

    fn survey_through_draft(&self, survey: &Survey, path: &Path) -> Result<(SurveySummary, Unlocking)> {
        survey.games()?;
        let path = std::path::absolute(path).map_err(Error::Write)?;
        let (checkpoint, draft) = Checkpoint::of_file(self, survey, &path)?;
        let summary = self.carry_on(survey, &checkpoint, Sink::Draft(&draft.file.0))?;
        let file = draft.put_in_place_of(&path).map_err(Error::Write)?;
        checkpoint.forget().map(|()| (summary, file))
    }

    fn carry_on(&self, survey: &Survey, checkpoint: &Checkpoint, mut sink: Sink) -> Result<SurveySummary> {
        let mut done = checkpoint.done.clone();
        let mut all_findings = Sealed::new(done.findings);
        let (games, resumed_at) = (survey.games()?, done.games_done);
        let (size, is_resumable) = (games.end - games.start, survey.longest || matches!(sink, Sink::Draft(_)));
        if resumed_at > 0 {
            self.log(Level::Info, format!("Resuming the survey: kept {resumed_at} of {size} games"));
        }
        let mut header = if survey.json || done.bytes > 0 { "" } else { survey.header() };
        let scans = is_resumable.then(|| checkpoint.scans());
        let (phase, mut saved) = (survey.family.to_string(), Instant::now());
        let mut watch = Watch::new(self, "surveying", &phase);
        pool::run(survey, games.start + resumed_at.min(size)..games.end, scans.as_deref(), |batch| {
            if let Some((end, findings, rows)) = batch {
                if !rows.is_empty() {
                    sink.write(&[std::mem::take(&mut header), &rows].concat(), &mut done)?;
                }
                done.games_done = end - games.start;
                all_findings.change(|all| all.add(findings));
            }
            let is_wanted = watch.is_wanted((done.games_done - resumed_at) as f64 / (size - resumed_at) as f64);
            if is_resumable && (!is_wanted || saved.elapsed() >= CHECKPOINT_EVERY) {
                if let Sink::Draft(draft) = sink {
                    mexwave_platform::sync_file(draft).map_err(Error::Write)?;
                }
                done.findings = all_findings.clone().open(FINDINGS)?;
                checkpoint.save(&done)?;
                saved = Instant::now();
            }
            let share = || percent(done.games_done as f64 / size as f64);
            match (is_wanted, is_resumable) {
                (true, _) => Ok(()),
                (false, true) => {
                    Err(Error::Cancelled(format!("stopped with {} saved; the same command carries on", share())))
                }
                (false, false) => {
                    Err(Error::Cancelled("stopped; only a survey with --output or --longest can be resumed".into()))
                }
            }
        })?;
        drop(watch);
        done.findings = all_findings.open(FINDINGS)?;
        let (mut last_rows, unsettled) = (header.to_owned(), done.findings.unsettled);
        if let Some((period, game)) = done.findings.longest.filter(|_| survey.longest) {
            // This is another method than the vector kernel's, so it also checks the answer.
            let moves = survey.game(game)?;
            let found = survey.find_period(&moves, None, &|_| true)?;
            if found.map(|found| found.period) != Some(period) {
                return Err(Error::Refuted(format!(
                    "two methods disagree on the period of {moves}; test this machine"
                )));
            }
            survey.push_row(&mut last_rows, &moves, found, Some(unsettled));
        }
        sink.write(&last_rows, &mut done).map(|()| SurveySummary { games: size, unsettled })
    }
}

impl Sink<'_> {
    fn write(&mut self, rows: &str, done: &mut Progress) -> Result<()> {
        let mut checksum = crc32fast::Hasher::new_with_initial(done.checksum);
        checksum.update(rows.as_bytes());
        (done.bytes, done.checksum) = (done.bytes + rows.len() as u64, checksum.finalize());
        match self {
            Sink::Stream(out) => out.write_all(rows.as_bytes()),
            Sink::Draft(draft) => draft.write_all(rows.as_bytes()),
        }
        .map_err(Error::Write)
    }
}
