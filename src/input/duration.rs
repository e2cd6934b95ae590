//! Lengths of time, and moments.

use std::time::{Duration, SystemTime};

use jiff::civil::{DateTime, date};
use jiff::tz::Offset;
use jiff::{Span, Timestamp};

/// Far enough to mean "never", and near enough that adding it to a clock cannot overflow.
const LONGEST: Duration = Duration::from_secs(3650 * 86_400);

/// Reads `500ms`, `2.5s`, `10m`, `1h30m` or `2d`. A bare number is in seconds.
pub fn duration(text: &str) -> Result<Duration, &'static str> {
    let text = text.trim();
    let time = match text.parse::<f64>() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => with_units(text),
    };
    match time {
        None => Err("it is not a duration such as 500ms, 30s, 10m or 1h30m"),
        Some(time) if time > LONGEST => Err("it is longer than ten years"),
        Some(time) => Ok(time),
    }
}

fn with_units(text: &str) -> Option<Duration> {
    let span: Span = text.parse().ok()?;
    // Days and longer units have a length only from some date on.
    span.to_duration(date(2001, 1, 1)).ok()?.try_into().ok()
}

/// Reads a moment in the past: a duration, which counts back from now, or a date with or without a time. That is in UTC,
/// unless it has an offset.
pub fn moment(text: &str) -> Result<SystemTime, &'static str> {
    let text = text.trim().trim_end_matches(" ago");
    let with_offset = || text.parse::<Timestamp>().ok();
    let in_utc = || {
        // The parser would drop the name of a zone, as in `[Asia/Tokyo]`.
        if text.contains('[') {
            return None;
        }
        Offset::UTC.to_timestamp(text.trim_end_matches('Z').parse::<DateTime>().ok()?).ok()
    };
    // A bare number is refused, since it could be a year or seconds.
    let ago = || SystemTime::now().checked_sub(with_units(text)?);
    let moment = with_offset().or_else(in_utc).map(SystemTime::from).or_else(ago);
    moment.ok_or("it is neither a duration such as 12h, nor a time in UTC such as 2026-12-25 or 2026-12-25T08:00")
}
