//! The things that a coordinator tells its user, with what kind of thing each is.

/// Something that happened in a run, worth a line in its log and its history.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Notice {
    /// What kind of thing, such as `worker-lost`. A name never changes its meaning.
    pub event: &'static str,
    /// Whether something went wrong.
    pub is_warning: bool,
    /// The name of the worker that it is about, if any.
    pub worker: Option<String>,
    /// What happened, in words.
    pub message: String,
}

impl Notice {
    /// A notice of something that is as it should be.
    pub fn new(event: &'static str, message: String) -> Notice {
        Notice { event, is_warning: false, worker: None, message }
    }

    /// A notice of something that went wrong.
    pub fn warning(event: &'static str, message: String) -> Notice {
        Notice { is_warning: true, ..Notice::new(event, message) }
    }

    pub(crate) fn about(self, worker: &str) -> Notice {
        Notice { worker: Some(worker.to_owned()), ..self }
    }
}
