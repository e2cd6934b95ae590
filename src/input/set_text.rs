//! A heap game or a move set as it is named in one argument: a name, a list, a code or a file.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use mexwave_games::{Family, MoveSet, TREBLECROSS_NOTE};

use super::moves::{parse_file, parse_list};
use super::number::number;
use super::quoted;
use super::text::{self, Parsed};
use crate::remedy::{Argument, reason};
use crate::{Error, Result};

/// A move set as it was typed. A file is read only by [`SetText::read`].
#[derive(Clone, Debug, PartialEq)]
pub enum SetText {
    /// A name, a list or a code.
    Typed(Parsed<MoveSet>),
    /// The code that was given by the name `treblecross`, which counts in strips and not in heaps.
    Treblecross(MoveSet),
    /// `@FILE`.
    File(PathBuf),
}

impl SetText {
    /// Reads a code, or the name of one.
    pub fn from_code(text: &str) -> Result<SetText, mexwave_games::Error> {
        let set = MoveSet::from_code(text)?;
        Ok(if MoveSet::is_called_treblecross(text) { SetText::Treblecross(set) } else { SetText::of(set) })
    }

    fn of(set: MoveSet) -> SetText {
        SetText::Typed(Parsed::new(set, Vec::new()))
    }

    /// The set, for heaps or sides up to some bound.
    pub fn read(&self) -> Result<Parsed<MoveSet>> {
        match self {
            SetText::Typed(parsed) => Ok(parsed.clone()),
            SetText::Treblecross(set) => Ok(Parsed::new(set.clone(), vec![TREBLECROSS_NOTE.to_owned()])),
            SetText::File(path) => text::load(path, parse_file),
        }
    }

    /// The set, for a question about all heaps, such as a period. Its answer depends on every move.
    pub fn read_whole(&self) -> Result<Parsed<MoveSet>> {
        match self {
            SetText::File(path) => text::load(path, |text| parse_file(text)?.with_every_move()),
            _ => self.read()?.with_every_move().map_err(Error::invalid),
        }
    }

    /// The file that holds the set, unless that is standard input.
    pub fn file(&self) -> Option<&Path> {
        match self {
            SetText::File(path) if path != Path::new("-") => Some(path),
            _ => None,
        }
    }
}

/// Reads a name, a list or `@FILE`.
impl FromStr for SetText {
    type Err = Error;

    fn from_str(text: &str) -> Result<SetText> {
        SetText::parse(text).map_err(|fault| match MoveSet::from_code(text) {
            Ok(_) => Error::Invalid(reason![
                "it is an octal game or another that splits heaps, which ",
                Argument::Code,
                " takes"
            ]),
            Err(_) => Error::invalid(fault),
        })
    }
}

impl SetText {
    fn parse(text: &str) -> Result<SetText, String> {
        match text.strip_prefix('@') {
            Some("") => return Err("a file's name must follow the @".into()),
            Some(path) => return Ok(SetText::File(path.into())),
            None => {}
        }
        let name = text.trim().to_lowercase().replace('_', "-");
        if let Some(family) = Family::from_name(&name) {
            return Ok(SetText::of(family.into()));
        }
        if name == "none" {
            return MoveSet::from_moves([]).map(SetText::of).map_err(|error| error.to_string());
        }
        if let Some(base) = name.strip_prefix("powers-of-") {
            let base = number(base).map_err(|fault| format!("{} is no base: {fault}", quoted(base)))?;
            return MoveSet::powers_of(base).map(SetText::of).map_err(|error| error.to_string());
        }
        if name.starts_with("all-but:")
            && let Some((_, list)) = text.split_once(':')
        {
            return all_but(list).map(SetText::Typed);
        }
        parse_list(text)?.map(SetText::Typed).ok_or_else(what_a_set_is)
    }
}

/// The set of all moves but those of a list.
fn all_but(list: &str) -> Result<Parsed<MoveSet>, String> {
    let begins_as_a_list = list.trim_start().starts_with(|c: char| c.is_ascii_digit() || "[({".contains(c));
    let left_out = if begins_as_a_list { parse_list(list)? } else { None };
    let left_out = left_out.ok_or("all-but: is followed by the numbers to leave out, as in all-but:2,3")?;
    let leaves_none = left_out.value.has_all_up_to(u64::MAX);
    let set = if leaves_none { MoveSet::from_moves([]) } else { MoveSet::all_but(&left_out.value) };
    Ok(Parsed { value: set.map_err(|error| error.to_string())?, ..left_out })
}

fn what_a_set_is() -> String {
    let names: Vec<&str> = Family::KNOWN.iter().map(|family| family.name()).collect();
    format!("a set is a list such as 1-5,9 or 1,4-, or @FILE, all-but:2,3, powers-of-K, or one of {}", names.join(", "))
}
