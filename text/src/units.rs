//! Durations, sizes and shares, as people read them.

/// A span of time, to two or three digits.
pub fn duration(seconds: f64) -> String {
    const UNITS: [(f64, &str); 4] = [(31_557_600.0, "years"), (86_400.0, "days"), (3_600.0, "h"), (60.0, "min")];
    match UNITS.iter().find(|(unit, _)| seconds >= 2.0 * unit) {
        Some((unit, name)) => format!("{:.1} {name}", seconds / unit),
        None if seconds >= 10.0 => format!("{seconds:.0} s"),
        None => format!("{seconds:.2} s"),
    }
}

/// A size, in decimal units.
pub fn bytes(bytes: f64) -> String {
    bytesize::ByteSize(bytes as u64).display().si().to_string()
}

/// The pace of a scan.
pub fn heap_rate(heaps_per_second: f64) -> String {
    match heaps_per_second / 1e6 {
        millions @ 0.1.. => format!("{millions:.1} million heaps a second"),
        _ => format!("{heaps_per_second:.0} heaps a second"),
    }
}

/// A fraction as a percentage: 0.5 gives `50.0%`.
pub fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn units_suit_the_size() {
        assert_eq!(
            [0.304, 75.0, 150.0, 7_200.0, 1e9].map(duration),
            ["0.30 s", "75 s", "2.5 min", "2.0 h", "31.7 years"]
        );
        assert_eq!([12.0, 4.1e9].map(bytes), ["12 B", "4.1 GB"]);
    }
}
