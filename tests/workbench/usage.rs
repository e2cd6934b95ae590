//! Bad arguments, limits, help, and names that others chose.

use crate::support::{Exit, Sandbox};

#[test]
fn a_bad_number_gets_one_sentence_and_changes_nothing() {
    let places = [
        "run --board",
        "coordinator --board",
        "query flip --board",
        "run",
        "resume --stones",
        "query stones",
        "export cold --to",
    ];
    for sandbox in [Sandbox::new(), Sandbox::after("10")] {
        let before = sandbox.snapshot();
        for place in places {
            let zero = if place.ends_with("--board") { "at least one row" } else { "not a number" };
            for (text, cause) in
                [("0x0", zero), ("-5", "negative"), ("1.5", "whole"), ("1e30", "large"), ("1,00", "threes")]
            {
                sandbox.run(&format!("{place} {text}")).refused(2, cause).refused(2, text);
            }
        }
        assert!(sandbox.snapshot() == before);
    }
}

#[test]
fn bad_sets_bad_files_and_sizes_past_the_limits_change_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("doubtful", "1\n1,296\n");
    std::fs::File::create(sandbox.path("huge")).unwrap().set_len((100 << 20) + 1).unwrap();
    for (arguments, cause) in [
        ("run --board 4294967297", "at most 2^32"),
        ("run --stones 1000000000000001", "at most 10^15"),
        ("run --nim-values 17179869185", "at most 2^34"),
        ("run --stones 1e15 --take 1-2", "of memory"),
        ("query stones 1e16", "at most 10^15"),
        ("query stones 2^35 1", "a sum of heaps needs nim-values"),
        ("query stones 1 -", "must come alone"),
        ("run 5 --take sqares", "one of squares"),
        ("run 5 --take 1,000", "only separate"),
        ("run 5 --take @doubtful", "doubtful: line 2"),
        ("run 5 --take @missing", "cannot read missing"),
        ("run 5 --take @huge", "limit of 100 MB"),
        ("query flip --position doubtful", "line 2, character 3"),
        ("query flip --position .", "cannot read ."),
        ("export cold --to 5 --terms 5", "cannot be used with"),
        ("export cold --format npy --offset 1", "no effect"),
    ] {
        sandbox.run(arguments).refused(2, cause);
    }
    assert_eq!(std::fs::read_dir(sandbox.path("")).unwrap().count(), 2);
    let ran = sandbox.run("run 1.5 --json");
    assert!(ran.json_lines()[0]["error"]["message"].as_str().unwrap().contains("whole number"));
}

const COMMANDS: &str = "run,coordinator,worker,resume,credentials,status,history,report,verify,remove,query,query stones,query flip,query count,query nimber,scan,period,survey,export,completions";

#[test]
fn every_command_has_examples_completions_and_a_place_in_the_manual() {
    let sandbox = Sandbox::new();
    let manual = include_str!("../../docs/cli.md");
    let scripts = ["bash", "zsh", "fish"].map(|shell| sandbox.run(&format!("completions {shell}")).ok().stdout);
    for command in COMMANDS.split(',') {
        let help = sandbox.run(&format!("{command} --help")).ok().stdout;
        assert!(help.split_once("Examples:").unwrap().1.contains(&format!("mexwave {command}")), "{command}");
        assert!(manual.contains(&format!("mexwave {command}")), "{command}");
        for flag in help.split([' ', '\n', ',', ';', ']']).filter_map(|word| word.strip_prefix("--")) {
            assert!(scripts.iter().all(|script| script.contains(flag)), "--{flag} is not completed");
            assert!(manual.contains(&format!("--{flag}")), "--{flag} is not in the manual");
        }
    }
    let complete = "COMP_WORDS=(mexwave exp); COMP_CWORD=1; _mexwave mexwave exp mexwave; echo $COMPREPLY";
    assert_eq!(sandbox.shell(&format!("eval \"$(mexwave completions bash)\"; {complete}")).ok().stdout, "export\n");
    assert_eq!(sandbox.run("--version").ok().stdout, format!("mexwave {}\n", env!("CARGO_PKG_VERSION")));
    assert!(sandbox.snapshot().is_empty());
}

#[test]
fn no_color_turns_colour_off() {
    let has_colour =
        |settings| Sandbox::new().shell(&format!("{settings} mexwave --help")).ok().stdout.contains('\x1b');
    assert_eq!(["", "CLICOLOR_FORCE=1", "CLICOLOR_FORCE=1 NO_COLOR=1"].map(has_colour), [false, true, false]);
}

#[test]
fn names_of_workers_and_files_stay_text() {
    const NAME: &str = "=1+1,<b>\x1b[2J\x07";
    let sandbox = Sandbox::new();
    sandbox.write(NAME, "title\x1b[2J\n1\n4\n");
    let coordinator = sandbox.coordinator(&format!("3000 --take @{NAME}"));
    let worker = sandbox.run(&format!("worker --join mexwave-run/join --name {NAME} --give-up-after 2m")).ok();
    let coordinator = coordinator.wait().ok();

    let report = sandbox.run("report").ok();
    assert!(report.stdout.contains("=1+1,<b>"), "{report:?}");
    let others = [
        "status".to_owned(),
        format!("export cold --take @{NAME} --output {NAME}.csv"),
        format!("query stones 1e14 --take @{NAME} --dir {NAME}.d"),
        format!("query flip --position {NAME}"),
        format!("query stones {NAME}"),
    ];
    let all = others.iter().map(|arguments| sandbox.run(arguments)).chain([worker, report, coordinator]);
    for Exit { stdout, stderr, .. } in all {
        assert!(!format!("{stdout}{stderr}").contains(['\x1b', '\x07']), "{stdout:?} {stderr:?}");
    }
    let csv = std::fs::read_to_string(sandbox.path(&format!("{NAME}.csv"))).unwrap();
    assert!(csv.strip_prefix("index,value\n").unwrap().bytes().all(|byte| b"0123456789,\n".contains(&byte)));
    assert!(!sandbox.run("report --format html").ok().stdout.contains("=1+1,<b>"));
}

#[test]
fn a_value_past_16_bits_exits_with_2_from_every_command_about_one_game() {
    let sandbox = Sandbox::new();

    for command in ["query stones 200000 7", "export nim-values --to 200000 --output values"] {
        sandbox.run(&format!("{command} --take 1-70000,70002")).expect(2, "65536");
    }
    for command in ["run --nim-values 2e5 --take 1,4- --dry-run", "run --nim-values 2e5 --take 1,4-"] {
        sandbox.run(command).expect(2, "131072").expect(2, "`mexwave query stones 200000 --take 1,4-` needs no run");
    }
}

#[test]
fn a_name_takes_one_line_of_a_message_and_survives_in_a_suggested_command() {
    let sandbox = Sandbox::new();
    sandbox.shell(r"mexwave query stones 1 --take @$'no\nsuch'").refused(2, "cannot read no?such");
    for name in [r"$'a\tb'", r"$'a\nb'", r#""it's""#, "'-a $b'"] {
        let advice = sandbox.shell(&format!("mexwave report 10 --dir={name}")).refused(4, "first run").stderr;
        sandbox.shell(advice.split('`').nth(1).unwrap()).ok();
        sandbox.shell(&format!("mexwave report 10 --dir={name}")).ok();
    }
}

#[test]
fn a_folder_inside_a_run_directory_is_not_taken_for_an_empty_one() {
    let sandbox = Sandbox::after("10 --dir outer");
    sandbox.run("scan --code .167 --to 100 --dir outer").ok();
    let before = sandbox.snapshot();
    for command in ["verify", "status", "run 10"] {
        for folder in ["store", "scans", "scans/0.167"] {
            let refusal = sandbox.run(&format!("{command} --dir outer/{folder}")).refused(2, "part of a run directory");
            assert!(refusal.stderr.ends_with("/outer\n"), "{refusal:?}");
        }
    }
    assert!(sandbox.snapshot() == before);
    sandbox.run("run 10 --dir store").ok();
    sandbox.run("verify --dir store").ok();
}

#[test]
fn the_help_of_period_names_no_set_that_it_refuses() {
    let help = Sandbox::new().run("period --help").ok().stdout;
    assert!(help.contains("a finite set") && !help.contains("squares"), "{help}");
}
