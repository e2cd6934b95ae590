//! Lengths of time.

use std::time::Duration;

const DAY: f64 = 86_400.0;
/// Far enough to mean "never", and near enough that adding it to a clock cannot overflow.
const LONGEST_SECONDS: f64 = 3650.0 * DAY;

/// Reads `500ms`, `2.5s`, `10m`, `1h30m` or `2d`. A bare number is in seconds.
pub fn duration(text: &str) -> Result<Duration, &'static str> {
    const MALFORMED: &str = "it is not a duration such as 500ms, 30s, 10m or 1h30m";
    let in_amount = |c: char| c.is_ascii_digit() || c == '.';
    let (text, mut seconds) = (text.trim(), 0.0);
    let mut rest = text;
    loop {
        let (amount, tail) = rest.split_at(rest.find(|c| !in_amount(c)).unwrap_or(rest.len()));
        let (unit, tail) = tail.split_at(tail.find(in_amount).unwrap_or(tail.len()));
        let unit = match unit.trim() {
            "" if amount == text => 1.0,
            "ms" => 0.001,
            "s" | "sec" | "secs" | "second" | "seconds" => 1.0,
            "m" | "min" | "mins" | "minute" | "minutes" => 60.0,
            "h" | "hr" | "hour" | "hours" => 3600.0,
            "d" | "day" | "days" => DAY,
            _ => return Err(MALFORMED),
        };
        seconds += unit * amount.parse::<f64>().map_err(|_| MALFORMED)?;
        if seconds > LONGEST_SECONDS {
            return Err("it is longer than ten years");
        }
        if tail.is_empty() {
            return Ok(Duration::from_secs_f64(seconds));
        }
        rest = tail;
    }
}
