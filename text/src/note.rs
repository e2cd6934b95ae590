//! A line for the user's log, from a coordinator, a worker or any long call.

use std::fmt;

/// How much attention a [`Note`] needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoteLevel {
    /// What is going on.
    Info,
    /// Something that the user may not expect, though nothing is wrong.
    Hint,
    /// Something went wrong.
    Warning,
}

/// A line for the user's log. It prints with `note: ` before a hint, and `warning: ` before a warning.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    /// How much attention it needs.
    pub level: NoteLevel,
    /// What it says, with no prefix.
    pub text: String,
}

impl Note {
    /// A note that says `text`.
    pub fn new(level: NoteLevel, text: impl fmt::Display) -> Note {
        Note { level, text: text.to_string() }
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.level {
            NoteLevel::Info => f.write_str(&self.text),
            NoteLevel::Hint => write!(f, "note: {}", self.text),
            NoteLevel::Warning => write!(f, "warning: {}", self.text),
        }
    }
}
