//! `mexwave export` as a plot.

use crate::support::Sandbox;

/// The file, and the coordinates of its dots.
fn plot(sandbox: &Sandbox, export: &str) -> (String, Vec<(f64, f64)>) {
    sandbox.run(&format!("export {export} --output plot.svg")).expect(0, "wrote");
    let file = std::fs::read_to_string(sandbox.path("plot.svg")).unwrap();
    assert!(file.starts_with("<svg xmlns=") && file.len() <= 200_000 && !file.contains("NaN"), "{export}");
    let outline = file.split_once(" d=\"").unwrap().1.split_once('"').unwrap().0;
    let dot = |text: &str| text[1..].split_once(' ').map(|(x, y)| (x.parse().unwrap(), y.parse().unwrap())).unwrap();
    let dots: Vec<(f64, f64)> = outline.split_terminator("h0").map(dot).collect();
    assert!(dots.iter().all(|(x, y)| (96.0..=765.0).contains(x) && (16.0..=330.0).contains(y)), "{export}");
    (file, dots)
}

#[test]
fn a_short_range_has_a_dot_for_each_term_at_its_height() {
    let sandbox = Sandbox::new();
    let export = "nim-values --take all-but:2,3,6,8 --from 1000000000000000000 --to 1000000000000000100";
    let terms = sandbox.export(export);
    let (file, dots) = plot(&sandbox, export);
    assert!(dots.len() == 101 && dots.is_sorted_by(|a, b| a.0 < b.0));
    for (dot, term) in dots.iter().zip(&terms) {
        assert_eq!(dots[0].1.total_cmp(&dot.1), term.cmp(&terms[0]));
    }
    assert_eq!(sandbox.run(&format!("export {export} --format svg")).stdout, file);
}

#[test]
fn any_sequence_of_any_length_makes_a_small_file() {
    let sandbox = Sandbox::new();
    for export in [
        "cold --to 1e7",
        "cold --take 2,5,7 --misere --to 1e19",
        "outcomes --to 1e5 --offset -50000",
        "nim-values --to 2e5",
        "nim-values --take all --from 1 --to 18446744073709551615",
        "first-occurrences --take all-but:2,3 --terms 1e15",
        "rare --code .167 --to 1e4",
        "width-values --to 9000",
        "height-values --to 1",
        "w --to 3000",
    ] {
        assert!(!plot(&sandbox, export).1.is_empty(), "{export}");
    }
    assert!(plot(&sandbox, "cold --terms 0").1.is_empty());
    // Kayles repeats the five values 1, 2, 4, 7 and 8.
    let mut heights: Vec<f64> =
        plot(&sandbox, "nim-values --code kayles --from 71 --to 1e18").1.iter().map(|dot| dot.1).collect();
    heights.sort_by(f64::total_cmp);
    heights.dedup();
    assert_eq!(heights.len(), 5);
}
