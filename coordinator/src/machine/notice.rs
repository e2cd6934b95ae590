//! The events of a run that are worth a line in its log and its history.

use mexwave_text::{Note, NoteLevel};

/// Something that happened in a run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Notice {
    /// What kind of thing.
    pub kind: NoticeKind,
    /// The name of the worker that it is about, if any.
    pub worker: Option<String>,
    /// What happened, in words.
    pub message: String,
}

/// The kinds of event in a history. `docs/cli.md` lists their names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoticeKind {
    /// A job or a scan was launched for the first time.
    Started,
    /// It was launched again.
    Resumed,
    /// The launch before this one ended without saving.
    Killed,
    /// It has its results.
    Finished,
    /// It was cancelled, and has saved its work.
    Stopped,
    /// It ended with an error.
    Failed,
    /// A session began.
    WorkerJoined,
    /// A session ended in order.
    WorkerLeft,
    /// A session broke off.
    WorkerLost,
    /// A connected worker has stopped answering.
    WorkerSilent,
    /// It answers again.
    WorkerBack,
    /// A worker's release cannot serve this coordinator.
    WorkerRefused,
    /// A worker gave a wrong result, and is shut out.
    WorkerBanned,
    /// A worker found a flipped bit, and started over.
    MemoryFault,
    /// A worker could not do a shard.
    ShardFailed,
    /// A worker sent something malformed.
    ReportRefused,
    /// A result was found wrong.
    WrongResult,
    /// A stored file was damaged.
    Damage,
    /// Stored entries were dropped, to be made again.
    Cut,
    /// Verifying confirmed everything.
    Verified,
    /// Verifying found a fault.
    Refuted,
    /// A job or a scan was removed.
    Removed,
}

impl NoticeKind {
    /// Its name in a history. A name never changes its meaning.
    pub fn name(self) -> &'static str {
        match self {
            NoticeKind::Started => "started",
            NoticeKind::Resumed => "resumed",
            NoticeKind::Killed => "killed",
            NoticeKind::Finished => "finished",
            NoticeKind::Stopped => "stopped",
            NoticeKind::Failed => "failed",
            NoticeKind::WorkerJoined => "worker-joined",
            NoticeKind::WorkerLeft => "worker-left",
            NoticeKind::WorkerLost => "worker-lost",
            NoticeKind::WorkerSilent => "worker-silent",
            NoticeKind::WorkerBack => "worker-back",
            NoticeKind::WorkerRefused => "worker-refused",
            NoticeKind::WorkerBanned => "worker-banned",
            NoticeKind::MemoryFault => "memory-fault",
            NoticeKind::ShardFailed => "shard-failed",
            NoticeKind::ReportRefused => "report-refused",
            NoticeKind::WrongResult => "wrong-result",
            NoticeKind::Damage => "damage",
            NoticeKind::Cut => "cut",
            NoticeKind::Verified => "verified",
            NoticeKind::Refuted => "refuted",
            NoticeKind::Removed => "removed",
        }
    }

    fn level(self) -> NoteLevel {
        use NoticeKind::*;
        match self {
            Started | Resumed | Finished | Stopped | WorkerJoined | WorkerLeft | WorkerBack | Verified | Removed => {
                NoteLevel::Info
            }
            Killed | Failed | WorkerLost | WorkerSilent | WorkerRefused | WorkerBanned | MemoryFault | ShardFailed
            | ReportRefused | WrongResult | Damage | Cut | Refuted => NoteLevel::Warning,
        }
    }
}

impl Notice {
    /// A notice that is about no worker.
    pub fn new(kind: NoticeKind, message: impl Into<String>) -> Notice {
        Notice { kind, worker: None, message: message.into() }
    }

    pub(crate) fn about(self, worker: &str) -> Notice {
        Notice { worker: Some(worker.to_owned()), ..self }
    }

    /// The line for the log.
    pub fn note(&self) -> Note {
        Note::new(self.kind.level(), &self.message)
    }
}
