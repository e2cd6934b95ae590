//! The flag by which a command names a scan, and not a job.

use anyhow::Result;
use clap::Args;
use mexwave_games::MoveSet;

use super::job::JobArgs;
use super::set::SetArg;
use crate::{Error, RunDirectory, Subject};

/// Whether a command means a scan or a job.
#[derive(Clone, Copy, Debug, Default, Args)]
pub struct ScanChoice {
    /// The scan of --code, or the latest scan, and not a job. Only history and remove need it after a scan
    #[arg(long, conflicts_with_all = ["size", "board", "stones", "nim_values", "take", "widths", "heights"])]
    pub scan: bool,
}

impl ScanChoice {
    /// The scan or the job that is meant.
    pub fn subject(self, job: &JobArgs, run: &RunDirectory) -> Result<Subject> {
        if let Some(game) = self.resolve(job, run)? {
            return Ok(Subject::Scan(game));
        }
        Ok(Subject::Job(job.resolve(run)?.ok_or_else(|| run.has_no_job())?))
    }

    /// The game of the scan that is meant, if it is one. Without the flag, that is so if the flags give no size and fit
    /// a scan that was launched last, or fit a scan and no job.
    pub fn resolve(self, job: &JobArgs, run: &RunDirectory) -> Result<Option<MoveSet>> {
        let has_size = job.size.or(job.stones).or(job.nim_values).is_some() || job.board.is_some();
        let has_other_sets = job.game.take.is_some() || job.widths.is_some() || job.heights.is_some();
        let mut scans = run.scans()?;
        if has_size || has_other_sets || scans.is_empty() && !self.scan {
            return Ok(None);
        }
        let code = job.game.code.as_ref().map(SetArg::load).transpose()?;
        if self.scan && code.is_some() {
            return Ok(code);
        }
        scans.retain(|game| code.as_ref().is_none_or(|code| code == game));
        if let Some(latest) = run.latest_scan()?.filter(|latest| scans.contains(latest)) {
            return Ok(Some(latest));
        }
        if !self.scan && (scans.is_empty() || job.latest(run.jobs()?.into_iter())?.is_some()) {
            return Ok(None);
        }
        match &scans[..] {
            [] => {
                Err(Error::NeedsRun { message: format!("{} has no scan", run.path().display()).into(), job: None }
                    .into())
            }
            [only] => Ok(Some(only.clone())),
            _ => {
                let codes = scans.iter().map(MoveSet::to_string).collect::<Vec<_>>().join(", ");
                Err(Error::invalid(format!("name one of the scans with --code: {codes}")).into())
            }
        }
    }
}
