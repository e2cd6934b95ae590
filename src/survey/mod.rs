//! The periods of a whole family of games.

mod batch;
mod family;
mod pool;

use std::fs::{self, File, TryLockError};
use std::io::{BufRead, BufReader, Read, Write};
use std::ops::Range;
use std::path::Path;
use std::time::{Duration, Instant};

use mexwave_checkpoint::{Disk, Storage, read_record, write_record};
use mexwave_games::{Kernel, Measure};
use serde::{Deserialize, Serialize};

use crate::estimate::machine::cores;
use crate::period::Watch;
use crate::render::units::percent;
use crate::{Error, Result, RunDirectory};
use batch::Tally;
pub use family::SetFamily;

const CHECKPOINT_EVERY: Duration = Duration::from_secs(1);

/// What to survey, and how.
///
/// ```
/// use mexwave::{RunDirectory, SetFamily, Survey};
///
/// # let scratch = tempfile::tempdir()?;
/// let (mut survey, mut rows) = (Survey::new(SetFamily::Largest(7)), Vec::new());
/// survey.longest = true;
/// RunDirectory::new(scratch.path()).survey(&survey, &mut rows)?;
/// assert_eq!(rows, b"game,period,preperiod\n\"2,5,7\",22,0\n");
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

/// How far a survey has come.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Checkpoint {
    /// All that decides its rows, in words.
    survey: String,
    games_done: u64,
    tally: Tally,
    /// The length and the CRC-32 of the rows that are safely in its file.
    bytes: u64,
    checksum: u32,
}

impl Survey {
    /// A row of CSV for the nim-values of each game.
    pub fn new(family: SetFamily) -> Survey {
        let (measure, up_to) =
            (Measure::NimValues, if let SetFamily::Digits(_) = family { 1 << 16 } else { 10_000_000 });
        Survey { family, measure, longest: false, up_to, part: (1, 1), json: false, threads: None, kernel: None }
    }

    fn kernel(&self) -> Kernel {
        self.kernel.unwrap_or_else(Kernel::best)
    }

    /// The numbers of the games of its part.
    fn games(&self) -> Result<Range<u64>> {
        let (size, (part, parts)) = (self.family.size()?, self.part);
        if matches!(self.family, SetFamily::Digits(_)) && self.measure == Measure::MisereOutcomes {
            return Err(Error::invalid("misère play cannot be solved from nim-values in codes that split heaps"));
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
        let (mut sampled, mut bytes) = (0, 0);
        // Multiples of the golden ratio spread evenly, however few are taken.
        for share in (1..).map(|draw| (f64::from(draw) * 0.618_033_988_749_895).fract()) {
            if sampled >= size || sampled > 0 && !in_time() {
                break;
            }
            let start = (games.start + (share * size as f64) as u64).min(games.end - 1);
            let batch = start..games.end.min(start + len);
            sampled += batch.end - batch.start;
            bytes += self.settle(self.kernel(), batch, &|| started.elapsed() < Duration::from_secs(5))?.1.len();
        }
        let (scale, threads) = (size as f64 / sampled.max(1) as f64, self.threads.unwrap_or_else(cores).max(1));
        let seconds = started.elapsed().as_secs_f64() * scale / f64::from(threads);
        Ok(SurveyEstimate { games: size, seconds, output_bytes: bytes as f64 * scale })
    }

    fn describe(&self, output: Option<&Path>) -> String {
        let Survey { family, measure, longest, up_to, part, json, .. } = self;
        format!("{family} {} {longest} {up_to} {part:?} {json} {output:?}", measure.name())
    }
}

/// Where a survey's rows go.
enum Sink<'a> {
    Stream(&'a mut dyn Write),
    /// A file that a later call can carry on with.
    Draft(&'a File),
}

/// A short name for a survey. The checkpoint holds the whole description, in case two have the same.
fn key(description: &str) -> String {
    format!("{:08x}", crc32fast::hash(description.as_bytes()))
}

impl RunDirectory {
    /// Writes a survey's rows. A stream cannot be taken back, so only a survey for the longest period can be resumed.
    pub fn survey(&self, survey: &Survey, out: &mut dyn Write) -> Result<SurveySummary> {
        let checkpoint = self.checkpoint_of(survey.describe(None))?;
        let summary = self.carry_on(survey, checkpoint.clone(), Sink::Stream(out))?;
        self.forget(&checkpoint).map(|()| summary)
    }

    /// Writes a survey's rows to a file, which appears once it is whole. The same call again resumes.
    pub fn survey_to_file(&self, survey: &Survey, path: &Path) -> Result<SurveySummary> {
        survey.games()?;
        let path = std::path::absolute(path).map_err(Error::Write)?;
        let mut checkpoint = self.checkpoint_of(survey.describe(Some(&path)))?;
        let mut draft_path = path.clone().into_os_string();
        draft_path.push(format!(".{}.partial", key(&checkpoint.survey)));
        let draft = File::options().create(true).read(true).append(true).open(&draft_path).map_err(Error::Write)?;
        if let Err(TryLockError::WouldBlock) = draft.try_lock() {
            return Err(Error::Invalid(format!("another process is writing this survey to {}", path.display())));
        }
        if !begins_as_recorded(&draft, &checkpoint).map_err(Error::Write)? {
            self.note("The rows that were written before are lost or changed, so the survey starts again.");
            checkpoint = Checkpoint { survey: checkpoint.survey, ..Checkpoint::default() };
        }
        draft.set_len(checkpoint.bytes).map_err(Error::Write)?;
        let summary = self.carry_on(survey, checkpoint.clone(), Sink::Draft(&draft))?;
        draft.sync_data().and_then(|()| fs::rename(&draft_path, &path)).map_err(Error::Write)?;
        self.forget(&checkpoint).map(|()| summary)
    }

    fn checkpoint_of(&self, survey: String) -> Result<Checkpoint> {
        let stored = match read_record::<Checkpoint>(&Disk::new(self.path()), &file_of(&survey)) {
            Err(damage @ mexwave_checkpoint::Error::Damaged { .. }) => {
                self.note(format!("{damage}, so the survey starts again"));
                None
            }
            stored => stored?,
        };
        Ok(stored.filter(|stored| stored.survey == survey).unwrap_or(Checkpoint { survey, ..Checkpoint::default() }))
    }

    fn forget(&self, checkpoint: &Checkpoint) -> Result<()> {
        let (disk, name) = (Disk::new(self.path()), file_of(&checkpoint.survey));
        Ok(if disk.open(&name)?.is_some() { disk.remove(&name) } else { Ok(()) }?)
    }

    fn carry_on(&self, survey: &Survey, mut done: Checkpoint, mut sink: Sink) -> Result<SurveySummary> {
        let (games, resumed_at) = (survey.games()?, done.games_done);
        let (size, is_resumable) = (games.end - games.start, survey.longest || matches!(sink, Sink::Draft(_)));
        if resumed_at > 0 {
            self.note(format!("Resuming the survey: kept {resumed_at} of {size} games"));
        }
        let mut header = if survey.json || done.bytes > 0 { "" } else { "game,period,preperiod\n" };
        let (phase, mut saved) = (survey.family.to_string(), Instant::now());
        let mut watch = Watch::new(self, "surveying", &phase);
        pool::run(survey, games.start + resumed_at.min(size)..games.end, |batch| {
            if let Some((end, tally, rows)) = batch {
                if !rows.is_empty() {
                    sink.write(&[std::mem::take(&mut header), &rows].concat(), &mut done)?;
                }
                done.games_done = end - games.start;
                done.tally.add(tally);
            }
            let is_wanted = watch.is_wanted((done.games_done - resumed_at) as f64 / (size - resumed_at) as f64);
            if is_resumable && (!is_wanted || saved.elapsed() >= CHECKPOINT_EVERY) {
                if let Sink::Draft(draft) = sink {
                    draft.sync_data().map_err(Error::Write)?;
                }
                write_record(&Disk::new(self.path()), &file_of(&done.survey), &done)?;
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
        let (mut last_rows, unsettled) = (header.to_owned(), done.tally.unsettled);
        if let Some((period, game)) = done.tally.longest.filter(|_| survey.longest) {
            // This is another method than the vector kernel's, so it also checks the answer.
            let (moves, found) = survey.settle_one(game, &|| true)?;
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

fn file_of(description: &str) -> String {
    format!("survey-{}", key(description))
}

impl Sink<'_> {
    fn write(&mut self, rows: &str, done: &mut Checkpoint) -> Result<()> {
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

/// Whether a draft still begins with the rows that a checkpoint counts on.
fn begins_as_recorded(draft: &File, checkpoint: &Checkpoint) -> std::io::Result<bool> {
    let (mut rows, mut checksum) = (BufReader::new(draft.take(checkpoint.bytes)), crc32fast::Hasher::new());
    while let block @ [_, ..] = rows.fill_buf()? {
        checksum.update(block);
        let len = block.len();
        rows.consume(len);
    }
    Ok(rows.into_inner().limit() == 0 && checksum.finalize() == checkpoint.checksum)
}
