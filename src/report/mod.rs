//! The results of a job or a scan, as data. [`render`](crate::render) turns them into text, JSON or a page.

// A report goes from data (`job`, `scan`) through `sections`, which words it as a `document`, to `text` or `html`.
// Its JSON is the data itself.

pub(crate) mod answers;
mod any;
pub(crate) mod board_reason;
mod document;
pub(crate) mod html;
pub(crate) mod job;
pub(crate) mod scan;
pub(crate) mod sections;
mod terms;
pub(crate) mod text;
pub(crate) mod words;

pub use any::AnyReport;
pub use job::{
    BoardValues, Checking, Confirmation, Count, Factor, FlipReport, Level, Report, RunSummary, ShardReport, SmallBoard,
    TableSummary,
};
pub use mexwave_proto::{Phase, Timeline, WorkerState, WorkerStatus};
