//! Going through a survey: its rows go out in order, and its checkpoint follows them.

use std::fs::{self, File};
use std::io::Write;
use std::ops::{ControlFlow, Range};
use std::path::Path;
use std::time::{Duration, Instant};

use mexwave_games::Sealed;
use mexwave_text::{NoteLevel, percent};

use super::batch::{Batch, Findings};
use super::checkpoint::{Checkpoint, Done};
use super::rows::SurveyRow;
use super::under_way::UnderWay;
use super::{Survey, SurveySummary};
use crate::run::{Context, Pool, Progress};
use crate::{Error, Result, RunDirectory};

const CHECKPOINT_EVERY: Duration = Duration::from_secs(1);

impl RunDirectory {
    /// Writes a survey's rows. A stream cannot be taken back, so only a survey for the longest period can be resumed.
    pub fn survey(&self, survey: &Survey, out: &mut dyn Write) -> Result<SurveySummary> {
        let checkpoint = Checkpoint::of_stream(self, survey)?;
        let summary = Writer::new(survey, &checkpoint, Sink::Stream(out), None).write_all(&self.context)?;
        checkpoint.forget()?;
        Ok(summary)
    }

    /// Writes a survey's rows to a file, which appears once it is whole. Until then a draft and its checkpoint lie
    /// beside it, so the same survey to the same file resumes, from any directory.
    pub fn survey_to_file(&self, survey: &Survey, path: &Path) -> Result<SurveySummary> {
        self.survey_through_draft(survey, path, None)
    }

    /// A survey's rows. They are also kept in the directory as they come, so the same call again resumes.
    #[doc(hidden)]
    pub fn survey_rows(&self, survey: &Survey) -> Result<Vec<SurveyRow>> {
        fs::create_dir_all(self.path()).map_err(Error::Write)?;
        let survey = Survey { json: true, ..survey.clone() };
        let mut rows = Vec::new();
        self.survey_through_draft(&survey, &self.path().join("survey.jsonl"), Some(&mut rows))?;
        Ok(rows)
    }

    /// `collected` receives all rows, also those that an earlier call has left in the draft.
    fn survey_through_draft(
        &self,
        survey: &Survey,
        path: &Path,
        mut collected: Option<&mut Vec<SurveyRow>>,
    ) -> Result<SurveySummary> {
        // A survey that is refused leaves no draft.
        survey.games()?;
        let path = std::path::absolute(path).map_err(Error::Write)?;
        let (checkpoint, draft) = Checkpoint::of_file(self, survey, &path)?;
        if let Some(collected) = &mut collected {
            collected.extend(draft.rows().map_err(Error::Write)?);
        }
        let summary =
            Writer::new(survey, &checkpoint, Sink::Draft(&draft.file.0), collected).write_all(&self.context)?;
        draft.put_in_place_of(&path, survey).map_err(Error::Write)?;
        checkpoint.forget()?;
        Ok(summary)
    }
}

/// Where a survey's rows go.
enum Sink<'a> {
    Stream(&'a mut dyn Write),
    /// A file that a later call can carry on with.
    Draft(&'a File),
}

/// One call's part of a survey.
struct Writer<'a> {
    survey: &'a Survey,
    checkpoint: &'a Checkpoint,
    sink: Sink<'a>,
    collected: Option<&'a mut Vec<SurveyRow>>,
    /// Its findings are brought up to date only for a checkpoint.
    done: Done,
    findings: Sealed<Findings>,
}

impl<'a> Writer<'a> {
    fn new(
        survey: &'a Survey,
        checkpoint: &'a Checkpoint,
        sink: Sink<'a>,
        collected: Option<&'a mut Vec<SurveyRow>>,
    ) -> Writer<'a> {
        let done = checkpoint.done.clone();
        Writer { survey, checkpoint, sink, collected, findings: Sealed::new(done.findings), done }
    }

    fn is_resumable(&self) -> bool {
        self.survey.longest || matches!(self.sink, Sink::Draft(_))
    }

    fn write_all(mut self, context: &Context) -> Result<SurveySummary> {
        let games = self.survey.games()?;
        let size = games.end - games.start;
        self.settle_the_rest(context, games)?;
        let findings = self.findings()?;
        let mut last_rows = Vec::new();
        if self.survey.longest
            && let Some(longest) = findings.longest
        {
            last_rows.push(self.survey.row_of_longest(longest, findings.unsettled)?);
        }
        // Even with no row at all, this writes the header.
        let encoded = self.survey.encode(&last_rows).map_err(Error::Write)?;
        self.write(last_rows, &encoded)?;
        Ok(SurveySummary { games: size, unsettled: findings.unsettled })
    }

    fn settle_the_rest(&mut self, context: &Context, games: Range<u64>) -> Result<()> {
        let survey = self.survey;
        let size = games.end - games.start;
        let kept = self.done.games_done.min(size);
        if kept > 0 {
            context.log(NoteLevel::Info, format!("Resuming the survey: kept {kept} of {size} games"));
        }
        let len = survey.batch_len();
        let batches =
            (games.start + kept..games.end).step_by(len as usize).map(|start| start..games.end.min(start + len));
        let scans = self.is_resumable().then(|| self.checkpoint.scans());
        let collects_rows = self.collected.is_some();
        let under_way = UnderWay::default();
        let settle = |games: Range<u64>, is_wanted: &dyn Fn() -> bool| {
            let carry_on = |share| {
                under_way.note_share(&games, share);
                is_wanted()
            };
            let mut batch = survey.settle(games.clone(), scans.as_deref(), &carry_on)?;
            under_way.note_done(&games);
            // Memory is freed faster by the thread that took it.
            if !collects_rows {
                batch.rows = Vec::new();
            }
            Ok(batch)
        };

        let phase = survey.family.to_string();
        let mut progress = Progress::new(context, "surveying", &phase);
        let mut saved_at = Instant::now();
        let take = |batch: Option<Result<Batch>>| {
            if let Some(batch) = batch.transpose()? {
                under_way.forget(batch.end);
                for warning in &batch.warnings {
                    context.warn(warning);
                }
                self.add(batch, games.start)?;
            }
            let done = (self.done.games_done - kept) as f64 + under_way.games_done();
            let is_wanted = progress.is_wanted(done / (size - kept) as f64);
            if self.is_resumable() && (!is_wanted || saved_at.elapsed() >= CHECKPOINT_EVERY) {
                self.save()?;
                saved_at = Instant::now();
            }
            if is_wanted { Ok(ControlFlow::<()>::Continue(())) } else { Err(self.stopped(size)) }
        };
        Pool::new(survey.thread_count()).in_order(batches, settle, take)?;
        Ok(())
    }

    fn add(&mut self, batch: Batch, first_game: u64) -> Result<()> {
        if !batch.encoded.is_empty() {
            self.write(batch.rows, &batch.encoded)?;
        }
        self.done.games_done = batch.end - first_game;
        self.findings.change(|findings| findings.add(batch.findings));
        Ok(())
    }

    /// Writes some rows, after the header if nothing has been written yet.
    fn write(&mut self, rows: Vec<SurveyRow>, encoded: &[u8]) -> Result<()> {
        if self.done.bytes == 0 {
            self.write_bytes(self.survey.header().as_bytes())?;
        }
        if let Some(collected) = &mut self.collected {
            collected.extend(rows);
        }
        self.write_bytes(encoded)
    }

    fn write_bytes(&mut self, bytes: &[u8]) -> Result<()> {
        let mut checksum = crc32fast::Hasher::new_with_initial(self.done.checksum);
        checksum.update(bytes);
        self.done.checksum = checksum.finalize();
        self.done.bytes += bytes.len() as u64;
        let written = match &mut self.sink {
            Sink::Stream(out) => out.write_all(bytes),
            Sink::Draft(draft) => draft.write_all(bytes),
        };
        written.map_err(Error::Write)
    }

    /// It fails if a bit of them has flipped.
    fn findings(&self) -> Result<Findings> {
        Ok(self.findings.clone().open("findings of a survey")?)
    }

    fn save(&mut self) -> Result<()> {
        if let Sink::Draft(draft) = self.sink {
            mexwave_platform::sync_file(draft).map_err(Error::Write)?;
        }
        self.done.findings = self.findings()?;
        self.checkpoint.save(&self.done)
    }

    fn stopped(&self, size: u64) -> Error {
        if !self.is_resumable() {
            return Error::Cancelled("stopped; only a survey with --output or --longest can be resumed".into());
        }
        let share = percent(self.done.games_done as f64 / size as f64);
        Error::Cancelled(format!("stopped with {share} saved; the same command carries on").into())
    }
}
