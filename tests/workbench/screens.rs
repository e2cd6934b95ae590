//! What a terminal of 80 by 24 shows.

use crate::support::Sandbox;

/// The rows that some text takes, with long lines wrapped.
fn rows(text: &str) -> usize {
    text.lines().map(|line| line.chars().count().div_ceil(80).max(1)).sum()
}

#[test]
fn a_launch_ends_with_a_summary_whose_commands_work() {
    let long_dir = "a-directory-whose-name-is-so-long-that-no-command-fits-beside-it";
    for (launch, answer, page) in [
        ("run 100".to_owned(), "W(100) = 31395", "mexwave-run/report.html".to_owned()),
        (
            "scan --code kayles".to_owned(),
            "period = 12, preperiod = 71",
            "mexwave-run/scans/0.77/report.html".to_owned(),
        ),
        (
            format!("run --board 30x20 --widths cubes --stones 1000 --nim-values 1000 --take 4,9,12 --dir {long_dir}"),
            "period = 21, preperiod = 18",
            format!("{long_dir}/report.html"),
        ),
    ] {
        let sandbox = Sandbox::new();
        let styled = sandbox.on_a_terminal_with_styles(&launch);
        assert!(styled.contains(&format!("\x1b[1m{answer}\x1b[0m")), "{styled}");
        let summary = sandbox.on_a_terminal(&launch);
        assert!(summary.lines().count() <= 14 && rows(&summary) == summary.lines().count(), "{summary}");
        assert!(
            summary.contains("spot-checked") && summary.contains(&page) && sandbox.path(&page).exists(),
            "{summary}"
        );

        let joined = summary.replace("\\\n", "");
        let commands: Vec<&str> = joined.lines().filter_map(|line| Some(line.split_once("mexwave ")?.1)).collect();
        assert!(commands[0].starts_with("verify") && commands.len() <= 2, "{summary}");
        for command in commands {
            sandbox.run(command).expect(0, "");
        }
        let again = sandbox.on_a_terminal(&launch);
        assert!(again.contains("verified") && !again.contains("mexwave verify"), "{again}");
    }
}

#[test]
fn a_pipe_json_and_report_get_the_whole_report() {
    let sandbox = Sandbox::new();
    let whole = sandbox.run("run 100").ok().stdout;
    assert!(whole.contains("digest") && sandbox.on_a_terminal("report") == whole);
    assert!(sandbox.on_a_terminal("resume --json").starts_with(r#"{"format":1"#));
    assert!(rows(&sandbox.on_a_terminal("resume")) <= 14);
}

#[test]
fn an_answer_fits_a_screen_unless_more_is_asked_for() {
    let sandbox = Sandbox::new();
    let many_heaps: String = (1000..1500).map(|heap| format!(" {heap}")).collect();
    let row = "O.".repeat(16) + "\n";
    sandbox.write("board", row.repeat(32));
    for question in [
        "stones 1e6 --take primes".to_owned(),
        "stones 18446744073709551615 --code kayles".to_owned(),
        format!("stones{many_heaps} --take all"),
        format!("sum kayles:1e18 all:{}", many_heaps.trim().replace(' ', ",")),
        "sum kayles:1e18 0.07:1e18".to_owned(),
        "count --heaps 2000 --to 1e9 --take 2,3".to_owned(),
        "flip 5".to_owned(),
        "flip 7".to_owned(),
        "flip 32 --widths all --heights all".to_owned(),
        "flip 1000".to_owned(),
        "flip --position board".to_owned(),
    ] {
        let shown = sandbox.on_a_terminal(&format!("query {question}"));
        assert!(rows(&shown) < 24, "{shown}");
    }
    let question = "query stones 1e6 --take primes";
    let whole = sandbox.run(question).ok().stdout;
    assert!(rows(&whole) > 24 && sandbox.on_a_terminal(question).contains("--max-moves"));
    assert!(sandbox.on_a_terminal(&format!("{question} --max-moves 1e6")).replace('\n', " ").starts_with(whole.trim()));
    assert!(sandbox.on_a_terminal("query stones 1e5").contains("Taking 81 leaves 99919, which the opponent loses."));
    assert!(sandbox.on_a_terminal("query stones 17").contains("17 goes to 16, say, and then to 15, which is lost"));
    assert!(sandbox.on_a_terminal("query stones 7 17").contains("--each"));
    assert_eq!(sandbox.on_a_terminal("query flip 5").matches(" at (").count(), 1 + 8);
}
