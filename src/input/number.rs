//! Whole numbers, read exactly however they are typed. An error completes a sentence that begins with the input.

use std::ops::RangeInclusive;

use mexwave_games::MAX_BOARD_SIDE;

/// Why a text is no whole number below 2^64.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "each has its message")]
pub enum NumberFault {
    #[error("it is not a number such as 1000000, 1e6 or 2^20")]
    NotANumber,
    #[error("it is too large")]
    TooLarge,
    #[error("it is not a whole number")]
    Fraction,
    #[error("it cannot be negative")]
    Negative,
    #[error("its point could mark decimals or thousands, so leave it out")]
    DoubtfulPoint,
    #[error("a spreadsheet may have rounded it, so write all its digits")]
    Rounded,
    #[error("its digits are not grouped in threes")]
    BadGroups,
}

/// Marks that stand between groups of three digits.
const THOUSANDS_MARKS: [char; 6] = [',', '\'', '\u{2019}', '\u{a0}', '\u{2009}', '\u{202f}'];

/// Reads `1000000`, `1_000_000`, `1,000,000`, `1e6`, `2.5e6`, `10^6` or `2**30`.
pub fn number(text: &str) -> Result<u64, NumberFault> {
    let text = text.trim();
    if let Ok(plain) = text.parse() {
        return Ok(plain);
    }
    if let Some(magnitude) = text.strip_prefix(['-', '\u{2212}']) {
        let numeric = magnitude.starts_with(|c: char| c.is_ascii_digit());
        return Err(if numeric { NumberFault::Negative } else { NumberFault::NotANumber });
    }
    let text = text.strip_prefix('+').unwrap_or(text);
    if let Some((base, exponent)) = text.split_once('^').or_else(|| text.split_once("**")) {
        let exponent = u32::try_from(integer(exponent)?).map_err(|_| NumberFault::TooLarge)?;
        return integer(base)?.checked_pow(exponent).ok_or(NumberFault::TooLarge);
    }
    let (mantissa, exponent) = text.split_once(['e', 'E']).map_or((text, None), |(left, right)| (left, Some(right)));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, "0"));
    if exponent.is_none()
        && whole.len() <= 3
        && whole != "0"
        && fraction.split('.').all(|group| group.len() == 3 && all_digits(group))
    {
        return Err(NumberFault::DoubtfulPoint);
    }
    let exponent = exponent.map_or(Ok(0), str::parse::<i16>).map_err(|error| match error.kind() {
        std::num::IntErrorKind::PosOverflow => NumberFault::TooLarge,
        _ => NumberFault::NotANumber,
    })?;
    if !all_digits(fraction) {
        return Err(NumberFault::NotANumber);
    }
    scaled(&(digits(whole)? + fraction), i64::from(exponent) - fraction.len() as i64)
}

/// A [`number`] as programs print it: also `"1,296"`, NumPy's `4.` and R's `4L`. It is refused if it is in a
/// spreadsheet's notation and has fewer digits than its size needs.
pub(super) fn number_in_file(text: &str) -> Result<u64, NumberFault> {
    let text = text.trim_matches('"');
    let text = text.strip_suffix(['.', 'L']).filter(|digits| all_digits(digits)).unwrap_or(text);
    let notation = text.split_once('.').and_then(|(_, rest)| rest.split_once("E+"));
    let is_short =
        |(fraction, exponent): (&str, &str)| exponent.parse().is_ok_and(|places: usize| places > fraction.len());
    if notation.is_some_and(is_short) {
        return Err(NumberFault::Rounded);
    }
    number(text)
}

/// The number that `digits` spell, times ten to the power `exponent`.
fn scaled(digits: &str, exponent: i64) -> Result<u64, NumberFault> {
    let significant = digits.trim_end_matches('0');
    if significant.is_empty() {
        return Ok(0);
    }
    let exponent =
        u32::try_from(exponent + (digits.len() - significant.len()) as i64).map_err(|_| NumberFault::Fraction)?;
    let significant: u64 = significant.parse().map_err(|_| NumberFault::TooLarge)?;
    10u64.checked_pow(exponent).and_then(|scale| scale.checked_mul(significant)).ok_or(NumberFault::TooLarge)
}

fn integer(text: &str) -> Result<u64, NumberFault> {
    digits(text)?.parse().map_err(|_| NumberFault::TooLarge)
}

/// The digits of an integer, without the marks that group them.
fn digits(text: &str) -> Result<String, NumberFault> {
    if !text.split(|c| c == '_' || THOUSANDS_MARKS.contains(&c)).all(all_digits) {
        return Err(NumberFault::NotANumber);
    }
    if text.contains(THOUSANDS_MARKS) && !is_grouped(text, &THOUSANDS_MARKS) {
        return Err(NumberFault::BadGroups);
    }
    Ok(text.chars().filter(char::is_ascii_digit).collect())
}

/// Whether the text reads as one number with its thousands set off by `marks`.
pub(super) fn is_grouped(text: &str, marks: &[char]) -> bool {
    text.split_once(marks).is_some_and(|(first, rest)| {
        let leads = all_digits(first) && first.len() <= 3 && !first.starts_with('0');
        leads && rest.split(marks).all(|group| group.len() == 3 && all_digits(group))
    })
}

fn all_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// A [`number`] that may have a minus sign.
pub fn index(text: &str) -> Result<i128, NumberFault> {
    let (sign, magnitude) = text.strip_prefix('-').map_or((1, text), |magnitude| (-1, magnitude));
    Ok(sign * i128::from(number(magnitude)?))
}

/// An [`index`] that fits in 64 bits.
pub fn signed_number(text: &str) -> Result<i64, NumberFault> {
    index(text)?.try_into().map_err(|_| NumberFault::TooLarge)
}

/// A parser for a [`number`] within limits.
pub fn number_in(range: RangeInclusive<u32>) -> impl Fn(&str) -> Result<u32, String> + Clone {
    move |text| {
        let value = number(text).map_err(|fault| fault.to_string())?;
        let allowed = u32::try_from(value).ok().filter(|value| range.contains(value));
        allowed.ok_or_else(|| format!("it must be from {} to {}", range.start(), range.end()))
    }
}

/// Reads `N` or `WxH` as a width and a height.
pub fn board_size(text: &str) -> Result<(u64, u64), String> {
    let (width, height) = text.split_once(['x', 'X', '×']).unwrap_or((text, text));
    let side = |text| match number(text) {
        Ok(0) => Err("a board needs at least one row and one column".to_owned()),
        Ok(side) if side > MAX_BOARD_SIDE => Err("a side of the board can be at most 2^32".to_owned()),
        Ok(side) => Ok(side),
        Err(NumberFault::NotANumber) => Err("it is not a size such as 1e6 or 30x20".to_owned()),
        Err(fault) => Err(fault.to_string()),
    };
    Ok((side(width)?, side(height)?))
}
