//! Deprecated aliases of public types, so that code which uses them still compiles.

#[deprecated(note = "use `Restored`")]
#[doc(hidden)]
pub type Kept = crate::Restored;

#[deprecated(note = "use `WorkerStore`")]
#[doc(hidden)]
pub type Shelf = crate::WorkerStore;

#[deprecated(note = "use `TaskRun`")]
#[doc(hidden)]
pub type Stint = crate::TaskRun;

#[deprecated(note = "use `TaskRunId`")]
#[doc(hidden)]
pub type StintId = crate::TaskRunId;

#[deprecated(note = "use `TaskOutput`")]
#[doc(hidden)]
pub type Yield = crate::TaskOutput;
