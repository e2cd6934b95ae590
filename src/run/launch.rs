//! One launch of a job or a scan: its lock, and its lines in the history.

use std::fmt::Debug;

use mexwave_checkpoint::DirectoryLock;
use mexwave_coordinator::{Notice, NoticeKind};
use mexwave_text::duration;

use super::context::{Context, Event};
use super::directory::{RunDirectory, lock};
use super::history::Recorder;
use super::seal::Seal;
use super::subject::Subject;
use crate::{Error, Result};

/// A launch under way.
pub(crate) struct Launch<'a> {
    context: &'a Context,
    /// It comes before the lock, so that its last lines are written before the lock is released.
    recorder: Recorder,
    pub lock: DirectoryLock,
}

/// The report of a launch, sealed against flipped bits: a coordinator may linger long before it returns.
pub(crate) struct Finished<R> {
    report: R,
    seal: Seal,
    seconds: f64,
}

impl<R: Debug> Finished<R> {
    /// `seconds` is the time spent, over all resumptions.
    pub fn new(seconds: f64, report: R) -> Finished<R> {
        Finished { seal: Seal::of(&report), report, seconds }
    }

    pub fn report(&self) -> &R {
        &self.report
    }
}

impl Launch<'_> {
    /// Adds a line to the history.
    pub fn record(&self, notice: &Notice) {
        self.recorder.record(notice);
    }

    /// Adds a line to the history, and tells the listener.
    pub fn tell(&self, notice: &Notice) {
        self.record(notice);
        self.context.tell(Event::Note(&notice.note()));
    }
}

impl RunDirectory {
    /// Does `work` under the subject's lock, and puts its ending on record. After a failure, `clean_up` is called while
    /// the lock is still held.
    pub(crate) fn launch<R: Debug>(
        &self,
        subject: &Subject,
        work: impl FnOnce(&Launch) -> Result<Finished<R>>,
        clean_up: impl FnOnce(&Error) -> Result<()>,
    ) -> Result<R> {
        let lock = lock(&self.folder_of(subject))?;
        let launch = Launch { context: &self.context, recorder: Recorder::start(self, subject)?, lock };
        let ending = work(&launch);
        // A folder that is no longer this launch's is not written to.
        if launch.lock.confirm().is_ok() {
            launch.record(&notice_of(&ending));
            if let Err(error) = &ending {
                clean_up(error)?;
            }
        }
        drop(launch);
        let Finished { report, seal, .. } = ending?;
        seal.inspect(&report)?;
        Ok(report)
    }
}

fn notice_of<R>(ending: &Result<Finished<R>>) -> Notice {
    match ending {
        Ok(finished) => Notice::new(NoticeKind::Finished, format!("finished after {}", duration(finished.seconds))),
        Err(stop @ Error::Cancelled(_)) => Notice::new(NoticeKind::Stopped, stop.to_string()),
        Err(error) => Notice::new(NoticeKind::Failed, error.to_string()),
    }
}
