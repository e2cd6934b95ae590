//! Converts between the checked message types and the generated protobuf types.
//!
//! Only a message's shape is checked here. Whether it fits the job is for the receiver to say.

use std::time::Duration;

use mexwave_games::{Axis, Board, Contradiction, Digest, Family, Heaps, Job, MoveSet, Subtotals};
use mexwave_text::printable_start;

use crate::wire::{self, from_worker, lease, report, to_worker};
use crate::{CheckTask, CountTask, Finding, FromWorker, Hello, Lease, Prefix, Report, Stamp, Task, ToWorker, WorkerId};

const LONGEST_NAME: usize = 100;
const LONGEST_REASON: usize = 500;

/// A message with a missing or invalid field.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("malformed message: bad {0}")]
pub struct Malformed(&'static str);

/// Converts a required field.
fn part<W, T: TryFrom<W, Error = Malformed>>(part: Option<W>, name: &'static str) -> Result<T, Malformed> {
    part.ok_or(Malformed(name))?.try_into()
}

fn all<W, T: TryFrom<W, Error = Malformed>>(parts: Vec<W>) -> Result<Vec<T>, Malformed> {
    parts.into_iter().map(T::try_from).collect()
}

impl From<Prefix> for wire::Prefix {
    fn from(prefix: Prefix) -> wire::Prefix {
        wire::Prefix { table: prefix.table as u32, len: prefix.len, digest: prefix.digest.0.into() }
    }
}

impl TryFrom<wire::Prefix> for Prefix {
    type Error = Malformed;

    fn try_from(prefix: wire::Prefix) -> Result<Prefix, Malformed> {
        let digest = Digest(prefix.digest.try_into().map_err(|_| Malformed("digest"))?);
        Ok(Prefix { table: prefix.table as usize, len: prefix.len, digest })
    }
}

impl From<CountTask> for wire::CountTask {
    fn from(task: CountTask) -> wire::CountTask {
        wire::CountTask {
            height_axis: task.axis == Axis::Height,
            start: task.start,
            prefix: Some(task.prefix.into()),
            targets: task.targets.into_iter().map(u32::from).collect(),
            recheck_of: task.recheck_of.unwrap_or_default(),
        }
    }
}

impl TryFrom<wire::CountTask> for CountTask {
    type Error = Malformed;

    fn try_from(task: wire::CountTask) -> Result<CountTask, Malformed> {
        let targets: Option<Vec<u16>> = task.targets.into_iter().map(|target| target.try_into().ok()).collect();
        let sound =
            |targets: &Vec<u16>| targets.first().is_some_and(|&first| first > 0) && targets.is_sorted_by(|a, b| a < b);
        Ok(CountTask {
            axis: if task.height_axis { Axis::Height } else { Axis::Width },
            start: task.start,
            prefix: part(task.prefix, "count")?,
            targets: targets.filter(sound).ok_or(Malformed("targets"))?,
            recheck_of: Some(printable_start(&task.recheck_of, LONGEST_NAME)).filter(|kernel| !kernel.is_empty()),
        })
    }
}

impl From<CheckTask> for wire::CheckTask {
    fn from(task: CheckTask) -> wire::CheckTask {
        wire::CheckTask { start: task.start, prefix: Some(task.prefix.into()), recheck_of: task.recheck_of }
    }
}

impl TryFrom<wire::CheckTask> for CheckTask {
    type Error = Malformed;

    fn try_from(task: wire::CheckTask) -> Result<CheckTask, Malformed> {
        let recheck_of = task.recheck_of.map(|kernel| printable_start(&kernel, LONGEST_NAME));
        Ok(CheckTask { start: task.start, prefix: part(task.prefix, "check")?, recheck_of })
    }
}

impl From<&MoveSet> for wire::MoveSet {
    fn from(set: &MoveSet) -> wire::MoveSet {
        wire::MoveSet {
            family: if set.runs().is_none() { set.to_string() } else { String::new() },
            runs: set.runs().unwrap_or_default().iter().flat_map(|&(first, last)| [first, last]).collect(),
        }
    }
}

impl TryFrom<wire::MoveSet> for MoveSet {
    type Error = Malformed;

    fn try_from(set: wire::MoveSet) -> Result<MoveSet, Malformed> {
        let set = match (set.family.as_str(), set.runs.as_chunks()) {
            ("", (runs, [])) => MoveSet::from_runs(runs.iter().map(|&[first, last]| first..=last)).ok(),
            (name, _) => Family::from_name(name).map(MoveSet::from).or_else(|| MoveSet::from_code(name).ok()),
        };
        set.ok_or(Malformed("move set"))
    }
}

fn welcome(job: &Job, epoch: u64) -> wire::Welcome {
    let heaps = |heaps: &Heaps| wire::Heaps { max_heap: heaps.max_heap, take: Some((&heaps.take).into()) };
    let board = job.board.as_ref().map(|board| wire::Board {
        width: board.width,
        height: board.height,
        widths: Some((&board.widths).into()),
        heights: Some((&board.heights).into()),
    });
    wire::Welcome {
        board,
        stones: job.stones.as_ref().map(heaps),
        nim_values: job.nim_values.as_ref().map(heaps),
        epoch,
    }
}

fn job(welcome: wire::Welcome) -> Result<Job, Malformed> {
    let heaps = |heaps: wire::Heaps| Ok(Heaps { max_heap: heaps.max_heap, take: part(heaps.take, "move set")? });
    let board = |wire::Board { width, height, widths, heights }| {
        Ok(Board { width, height, widths: part(widths, "move set")?, heights: part(heights, "move set")? })
    };
    let job = Job {
        board: welcome.board.map(board).transpose()?,
        stones: welcome.stones.map(heaps).transpose()?,
        nim_values: welcome.nim_values.map(heaps).transpose()?,
    };
    job.validate().map(|()| job).map_err(|_| Malformed("job"))
}

impl From<Report> for wire::Report {
    fn from(Report { job, lease, epoch, busy, processor_time, stamp, finding }: Report) -> wire::Report {
        let finding = match finding {
            Finding::Entries { prefix, end, entries, overflowed } => {
                report::Finding::Entries(wire::Entries { prefix: Some(prefix.into()), end, entries, overflowed })
            }
            Finding::Counts { task, subtotals: Subtotals { counts, checksum } } => {
                report::Finding::Counts(wire::Counts { task: Some(task.into()), subtotals: counts, checksum })
            }
            Finding::Contradiction { task, found: Contradiction { position, option } } => {
                report::Finding::Contradiction(wire::Contradiction { task: Some(task.into()), position, option })
            }
            Finding::Checked { task, first_wrong } => {
                report::Finding::Checked(wire::Checked { task: Some(task.into()), first_wrong })
            }
        };
        wire::Report {
            job,
            lease,
            epoch,
            busy_microseconds: busy.as_micros() as u64,
            processor_microseconds: processor_time.as_micros() as u64,
            boot: stamp.boot,
            inspection: stamp.inspection,
            finding: Some(finding),
        }
    }
}

impl TryFrom<wire::Report> for Report {
    type Error = Malformed;

    fn try_from(report: wire::Report) -> Result<Report, Malformed> {
        let finding = match report.finding.ok_or(Malformed("report"))? {
            report::Finding::Entries(wire::Entries { prefix, end, entries, overflowed }) => {
                Finding::Entries { prefix: part(prefix, "slice")?, end, entries, overflowed }
            }
            report::Finding::Counts(wire::Counts { task, subtotals, checksum }) => {
                Finding::Counts { task: part(task, "count")?, subtotals: Subtotals { counts: subtotals, checksum } }
            }
            report::Finding::Contradiction(wire::Contradiction { task, position, option }) => {
                Finding::Contradiction { task: part(task, "count")?, found: Contradiction { position, option } }
            }
            report::Finding::Checked(wire::Checked { task, first_wrong }) => {
                Finding::Checked { task: part(task, "check")?, first_wrong }
            }
        };
        Ok(Report {
            job: report.job,
            lease: report.lease,
            epoch: report.epoch,
            busy: Duration::from_micros(report.busy_microseconds),
            processor_time: Duration::from_micros(report.processor_microseconds),
            stamp: Stamp { boot: report.boot, inspection: report.inspection },
            finding,
        })
    }
}

impl From<FromWorker> for wire::FromWorker {
    fn from(message: FromWorker) -> wire::FromWorker {
        use from_worker::Message;
        let message = match message {
            FromWorker::Hello(Hello { id, boot, name, threads, kernel }) => {
                Message::Hello(wire::Hello { id: id.0, boot, name, threads, kernel })
            }
            FromWorker::Ready { prefixes, begun } => Message::Ready(wire::Ready {
                prefixes: prefixes.into_iter().map(Into::into).collect(),
                begun: begun.into_iter().map(Into::into).collect(),
            }),
            FromWorker::Fed => Message::Fed(wire::Nothing {}),
            FromWorker::Heartbeat(steps) => Message::Heartbeat(wire::Heartbeat { steps: steps.into_iter().collect() }),
            FromWorker::Report(report) => Message::Report(report.into()),
            FromWorker::Failed { lease, reason } => Message::Failed(wire::Failed { lease, reason }),
            FromWorker::Intact(inspection) => Message::Intact(inspection),
            FromWorker::MemoryFault(part) => Message::MemoryFault(part),
            FromWorker::Goodbye => Message::Goodbye(wire::Nothing {}),
        };
        wire::FromWorker { message: Some(message) }
    }
}

impl TryFrom<wire::FromWorker> for FromWorker {
    type Error = Malformed;

    fn try_from(message: wire::FromWorker) -> Result<FromWorker, Malformed> {
        use from_worker::Message;
        Ok(match message.message.ok_or(Malformed("kind of message"))? {
            Message::Hello(wire::Hello { id, boot, name, threads, kernel }) => FromWorker::Hello(Hello {
                id: WorkerId(id),
                boot,
                name: printable_start(&name, LONGEST_NAME),
                threads,
                kernel: printable_start(&kernel, LONGEST_NAME),
            }),
            Message::Ready(ready) => FromWorker::Ready { prefixes: all(ready.prefixes)?, begun: all(ready.begun)? },
            Message::Fed(_) => FromWorker::Fed,
            Message::Heartbeat(heartbeat) => FromWorker::Heartbeat(heartbeat.steps.into_iter().collect()),
            Message::Report(report) => FromWorker::Report(report.try_into()?),
            Message::Failed(wire::Failed { lease, reason }) => {
                FromWorker::Failed { lease, reason: printable_start(&reason, LONGEST_REASON) }
            }
            Message::Intact(inspection) => FromWorker::Intact(inspection),
            Message::MemoryFault(part) => FromWorker::MemoryFault(printable_start(&part, LONGEST_NAME)),
            Message::Goodbye(_) => FromWorker::Goodbye,
        })
    }
}

/// Fails for [`ToWorker::Share`], which cannot leave its process.
impl TryFrom<ToWorker> for wire::ToWorker {
    type Error = Malformed;

    fn try_from(message: ToWorker) -> Result<wire::ToWorker, Malformed> {
        use to_worker::Message;
        let message = match message {
            ToWorker::Welcome { job, epoch } => Message::Welcome(welcome(&job, epoch)),
            ToWorker::Cut { table, len, epoch } => Message::Cut(wire::Cut { table: table as u32, len, epoch }),
            ToWorker::Feed { start, prefix, entries } => {
                Message::Feed(wire::Feed { start, prefix: Some(prefix.into()), entries })
            }
            ToWorker::Share { .. } => return Err(Malformed("kind of message")),
            ToWorker::Lease(Lease { id, epoch, task }) => {
                let task = match task {
                    Task::Table { table, range } => {
                        lease::Task::Table(wire::TableTask { table: table as u32, start: range.start, end: range.end })
                    }
                    Task::Count(task) => lease::Task::Count(task.into()),
                    Task::Check(task) => lease::Task::Check(task.into()),
                };
                Message::Lease(wire::Lease { id, epoch, task: Some(task) })
            }
            ToWorker::Revoke(lease) => Message::Revoke(lease),
            ToWorker::Settled(task) => Message::Settled(task.into()),
            ToWorker::Inspect(inspection) => Message::Inspect(inspection),
            ToWorker::Banned => Message::Banned(wire::Nothing {}),
            ToWorker::Done => Message::Done(wire::Nothing {}),
            ToWorker::Refused(reason) => Message::Refused(reason),
        };
        Ok(wire::ToWorker { message: Some(message) })
    }
}

impl TryFrom<wire::ToWorker> for ToWorker {
    type Error = Malformed;

    fn try_from(message: wire::ToWorker) -> Result<ToWorker, Malformed> {
        use to_worker::Message;
        Ok(match message.message.ok_or(Malformed("kind of message"))? {
            Message::Welcome(welcome) => ToWorker::Welcome { epoch: welcome.epoch, job: job(welcome)? },
            Message::Cut(wire::Cut { table, len, epoch }) => ToWorker::Cut { table: table as usize, len, epoch },
            Message::Feed(wire::Feed { start, prefix, entries }) => {
                ToWorker::Feed { start, prefix: part(prefix, "feed")?, entries }
            }
            Message::Lease(wire::Lease { id, epoch, task }) => {
                let task = match task.ok_or(Malformed("lease"))? {
                    lease::Task::Table(task) => Task::Table { table: task.table as usize, range: task.start..task.end },
                    lease::Task::Count(task) => Task::Count(task.try_into()?),
                    lease::Task::Check(task) => Task::Check(task.try_into()?),
                };
                ToWorker::Lease(Lease { id, epoch, task })
            }
            Message::Revoke(lease) => ToWorker::Revoke(lease),
            Message::Settled(task) => ToWorker::Settled(task.try_into()?),
            Message::Inspect(inspection) => ToWorker::Inspect(inspection),
            Message::Banned(_) => ToWorker::Banned,
            Message::Done(_) => ToWorker::Done,
            Message::Refused(reason) => ToWorker::Refused(printable_start(&reason, LONGEST_REASON)),
        })
    }
}
