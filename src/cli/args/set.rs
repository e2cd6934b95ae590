//! A flag that names a move set.

use std::path::Path;
use std::str::FromStr;
use std::sync::OnceLock;

use anyhow::Result;
use mexwave_games::MoveSet;

use crate::cli::output;
use crate::input::SetText;

/// The value of `--take`, `--code`, `--widths` or `--heights`. It is read once, and its notes are printed then.
#[derive(Clone, Debug)]
pub struct SetArg {
    text: SetText,
    loaded: OnceLock<MoveSet>,
}

impl From<SetText> for SetArg {
    fn from(text: SetText) -> SetArg {
        SetArg { text, loaded: OnceLock::new() }
    }
}

impl SetArg {
    pub fn from_code(text: &str) -> Result<SetArg, mexwave_games::Error> {
        SetText::from_code(text).map(SetArg::from)
    }

    pub fn load(&self) -> Result<MoveSet> {
        if let Some(set) = self.loaded.get() {
            return Ok(set.clone());
        }
        let set = output::with_notes(self.text.read()?);
        Ok(self.loaded.get_or_init(|| set).clone())
    }

    /// The same for a question about all heaps, whose answer depends on every move.
    pub fn load_whole(&self) -> Result<MoveSet> {
        let set = output::with_notes(self.text.read_whole()?);
        Ok(self.loaded.get_or_init(|| set).clone())
    }

    pub fn file(&self) -> Option<&Path> {
        self.text.file()
    }

    /// Whether it was given by the name `treblecross`, which counts in strips and not in heaps.
    pub fn is_treblecross(&self) -> bool {
        matches!(self.text, SetText::Treblecross(_))
    }
}

impl FromStr for SetArg {
    type Err = crate::Error;

    fn from_str(text: &str) -> crate::Result<SetArg> {
        text.parse::<SetText>().map(SetArg::from)
    }
}

/// The set of a flag, or `usual` if the flag was not given.
pub fn load_or(set: &Option<SetArg>, usual: MoveSet) -> Result<MoveSet> {
    set.as_ref().map_or(Ok(usual), SetArg::load)
}
