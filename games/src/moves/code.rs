//! The rules of an octal game, or of Grundy's game.

use std::fmt;
use std::str::FromStr;

use crate::Error;

/// The most digits after a code's point.
pub(crate) const MOST_DIGITS: usize = 32;

const LEAVES_NOTHING: u8 = 1;
const LEAVES_ONE_HEAP: u8 = 2;
const LEAVES_TWO_HEAPS: u8 = 4;

pub(super) const TREBLECROSS: &str = "treblecross";
const GRUNDY: &str = "grundy";
/// What users type, the code, and what a sentence calls the game.
const NAMES: [(&str, &str, &str); 5] = [
    ("kayles", "0.77", "Kayles"),
    ("dawsons-kayles", "0.07", "Dawson's Kayles"),
    ("dawsons-chess", "0.137", "Dawson's Chess"),
    ("officers", "0.6", "Officers"),
    (TREBLECROSS, "0.007", "Treblecross"),
];

/// Digit k says what may be left of a heap after taking k stones. It is a sum of 1 (nothing), 2 (one heap) and 4 (two).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Code {
    digits: [u8; MOST_DIGITS + 1],
    /// Whether the two parts of a split must differ, as in Grundy's game.
    pub unequal: bool,
}

impl Code {
    /// The numbers of stones whose digit has one of these bits, ascending.
    fn takes_with(self, bits: u8) -> impl Iterator<Item = usize> + Clone {
        (0..=MOST_DIGITS).filter(move |&take| self.digits[take] & bits != 0)
    }

    /// The numbers of stones that a move may take. A split that takes none counts as 0.
    pub fn takes(self) -> impl Iterator<Item = usize> + Clone {
        self.takes_with(7)
    }

    /// Those after which two heaps may be left.
    pub fn splitting_takes(self) -> impl Iterator<Item = usize> + Clone {
        self.takes_with(LEAVES_TWO_HEAPS)
    }

    /// Those after which one heap may be left.
    pub fn plain_takes(self) -> impl Iterator<Item = usize> + Clone {
        self.takes_with(LEAVES_ONE_HEAP)
    }

    /// The place of the last digit that is not 0.
    pub fn longest_take(self) -> usize {
        self.takes().last().unwrap_or(0)
    }

    /// The digits, up to the last that is not 0.
    pub fn digits(self) -> Vec<u8> {
        self.digits[..=self.longest_take()].to_vec()
    }

    /// Whether it is a subtraction game: each digit is 0 or 3.
    pub fn only_subtracts(self) -> bool {
        self.takes().all(|take| self.digits[take] == LEAVES_NOTHING | LEAVES_ONE_HEAP)
    }

    /// Whether `left` stones may stay in one piece after taking `take`. With `left` 0 that is taking the whole heap.
    pub fn may_leave_whole(self, take: usize, left: u64) -> bool {
        self.digits[take] & if left == 0 { LEAVES_NOTHING } else { LEAVES_ONE_HEAP } != 0
    }

    /// The largest that the smaller part can be when `left` stones are split after taking `take`; 0 if they cannot be.
    pub fn largest_small_part(self, take: usize, left: u64) -> u64 {
        if self.digits[take] & LEAVES_TWO_HEAPS == 0 { 0 } else { left.saturating_sub(self.unequal.into()) / 2 }
    }

    /// The name that users may type for it, if it has one.
    pub fn name(self) -> Option<&'static str> {
        let text = self.to_string();
        NAMES.iter().find(|(_, code, _)| *code == text).map(|(name, ..)| *name).or(self.unequal.then_some(GRUNDY))
    }

    /// What a sentence calls it, if it is an octal game with a name.
    pub fn title(self) -> Option<&'static str> {
        NAMES.iter().find(|(name, ..)| Some(*name) == self.name()).map(|(.., title)| *title)
    }
}

impl FromStr for Code {
    type Err = Error;

    fn from_str(text: &str) -> Result<Code, Error> {
        let refuse = |reason: &str| Err(Error::InvalidMoves(reason.to_owned()));
        let text = text.trim().to_lowercase().replace(['_', ' '], "-").replace(['\'', '\u{2019}'], "");
        if [GRUNDY, "grundys", "grundys-game"].contains(&text.as_str()) {
            return Ok(Code { unequal: true, ..Code::from_str("4.0")? });
        }
        // Books print the point raised.
        let text =
            NAMES.iter().find(|(name, ..)| *name == text).map_or(text.replace('\u{b7}', "."), |named| named.1.into());
        if text.is_empty() || !text.chars().all(|letter| letter.is_ascii_digit() || letter == '.') {
            let names = NAMES.map(|(name, ..)| name).join(", ");
            return refuse(&format!("a code is written as 0.77, .137 or 4.33, or is one of {names}, {GRUNDY}"));
        }
        let Some((before, after)) = text.split_once('.').filter(|(_, after)| !after.contains('.') && text != ".")
        else {
            return refuse("a code has digits and one point, as in 0.77");
        };
        let mut digits = [0; MOST_DIGITS + 1];
        digits[0] = match before {
            "" | "0" => 0,
            "4" => LEAVES_TWO_HEAPS,
            _ => return refuse("the digit before a code's point is 0, or 4 if a heap may be split without taking any"),
        };
        let after = after.trim_end_matches('0');
        if after.contains(['8', '9']) {
            return refuse("the digits of an octal code go up to 7");
        }
        if after.len() > MOST_DIGITS {
            return refuse("a code can have at most 32 digits after its point");
        }
        for (digit, typed) in digits[1..].iter_mut().zip(after.bytes()) {
            *digit = typed - b'0';
        }
        Ok(Code { digits, unequal: false })
    }
}

/// `grundy`, or the digits with no zeros at the end. File names derive from this text, so it must not change.
impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.unequal {
            return f.write_str(GRUNDY);
        }
        write!(f, "{}.", self.digits[0])?;
        self.digits[1..=self.longest_take().max(1)].iter().try_for_each(|digit| write!(f, "{digit}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_game_are_equal() {
        let read = |text: &str| text.parse::<Code>().unwrap().to_string();
        assert_eq!(["Kayles", ".77", "0.7700", " \u{b7}77 "].map(read), ["0.77"; 4]);
        assert_eq!(["Dawson's chess", "4.", "0.0", "GRUNDY"].map(read), ["0.137", "4.0", "0.0", "grundy"]);
    }

    #[test]
    fn a_malformed_code_is_refused_with_the_reason() {
        let long = format!("0.{}", "7".repeat(33));
        for (text, reason) in [
            ("77", "one point"),
            (".", "one point"),
            ("0.7.7", "one point"),
            ("0.78", "up to 7"),
            ("2.7", "before"),
            ("0,77", "written as"),
            ("", "written as"),
            ("kales", "kayles"),
            (&long, "32"),
        ] {
            assert!(text.parse::<Code>().unwrap_err().to_string().contains(reason), "{text}");
        }
    }
}
