//! Files that mexwave writes: their names, and what becomes of them as its input.

use std::fs;

use rustix::process::Signal;

use crate::support::{Sandbox, wait_until};

#[test]
fn a_survey_reads_its_own_rows_in_every_form() {
    let sandbox = Sandbox::new();
    sandbox.write("games", "1-3\n1,100\n4.0\n.77\n5\n4,9,12\nnone\n");
    let rows = sandbox.run("survey --games games").ok().stdout;
    let expected = "game,period,preperiod\ntake 1-3,4,0\n\"take 1,100\",101,0\ncode 4.0,2,1\ncode 0.77,12,71\n\
                    take 5,10,0\n\"take 4,9,12\",21,18\ntake none,1,0\n";
    assert_eq!(rows, expected);
    for flags in ["", "--json", "--figures --up-to 300", "--figures --up-to 300 --json"] {
        let script = format!("mexwave survey --games games {flags} | mexwave survey --games -");
        assert_eq!(sandbox.shell(&script).ok().stdout, rows, "{flags}");
    }
    let parts = "for part in 1 2 3; do mexwave survey --games games --part $part/3; done | mexwave survey --games -";
    assert_eq!(sandbox.shell(parts).ok().stdout, rows);
    sandbox.shell("mexwave survey --games games | tail -n 2 | mexwave survey --games -").refused(2, "row of a table");
}

#[test]
fn the_published_table_of_open_games_names_73_codes() {
    let table = include_str!("../../docs/results/open-games.csv");
    assert!(table.lines().skip(1).all(|row| row.starts_with("code ")));
    let sandbox = Sandbox::new();
    sandbox.write("open.csv", table);
    let rows = sandbox.run("survey --games open.csv --up-to 100").ok().stdout;
    let names = |table: &str| table.lines().map(|row| row.split(',').next().unwrap().to_owned()).collect::<Vec<_>>();
    assert!(names(&rows) == names(table) && names(table).len() == 1 + 73);
}

#[test]
fn the_lines_of_an_export_are_not_answered_as_pairs_of_heaps() {
    let sandbox = Sandbox::new();
    for flags in ["--to 7", "--to 2", "--from 5 --to 99 --header", "--offset 1 --to 7", "--to 0 --format csv"] {
        sandbox.run(&format!("export cold {flags} --output rows")).ok();
        sandbox.shell("mexwave query stones - < rows").refused(2, "give only the heaps");
    }
    let answers = sandbox.shell("mexwave export cold --to 7 | cut -d ' ' -f 2 | mexwave query stones - --json").ok();
    let answers = answers.json_lines();
    assert_eq!(answers.iter().map(|answer| &answer["heaps"][0]).collect::<Vec<_>>(), [0, 2, 5, 7]);
    assert!(answers.iter().all(|answer| answer["first_player_wins"] == false));
}

#[test]
fn a_hyphen_is_standard_output_and_no_file_gets_the_extension_of_another_format() {
    let sandbox = Sandbox::new();
    for command in ["export cold --to 7", "export cold --to 7 --json", "survey --largest 3"] {
        assert_eq!(sandbox.run(&format!("{command} --output -")).ok().stdout, sandbox.run(command).ok().stdout);
        for name in ["x.png", "x.csv.gz", "x.XLSX"] {
            sandbox.run(&format!("{command} --output {name}")).expect(2, "cannot write a .");
        }
    }
    sandbox.run("export cold --to 7 --format csv --output x.json").refused(2, ".json file");
    sandbox.run("survey --largest 3 --output x.json").refused(2, "with --json");
    sandbox.run("survey --largest 3 --output x.npy").refused(2, ".npy file");
    assert!(sandbox.snapshot().is_empty());

    sandbox.run("survey --largest 3 --json --output x.jsonl").ok();
    for name in ["b030193.txt", "cold.0.77", "cold"] {
        sandbox.run(&format!("export cold --to 7 --output {name}")).ok();
        assert_eq!(fs::read_to_string(sandbox.path(name)).unwrap(), "0 0\n1 2\n2 5\n3 7\n");
    }
}

#[test]
fn a_stopped_export_leaves_the_old_file_and_no_draft() {
    let sandbox = Sandbox::new();
    sandbox.write("w.txt", "the old file");
    for signal in [Signal::INT, Signal::TERM] {
        // It takes seconds, and writes only 40 MB.
        let export = sandbox.spawn("export w --to 2e6 --output w.txt");
        wait_until("a draft", || fs::read_dir(sandbox.path("")).unwrap().count() == 2);
        export.signal(signal);
        export.wait().expect(128 + signal.as_raw(), "");
        assert_eq!(sandbox.snapshot().into_values().collect::<Vec<_>>(), [b"the old file"]);
    }
}

#[test]
fn a_header_keeps_to_the_line_length_of_the_oeis_and_its_command_still_works() {
    let sandbox = Sandbox::new();
    let moves: Vec<String> = (1..=380).map(|k| (3 * k).to_string()).collect();
    let set = moves.join(",");
    let file = sandbox.run(&format!("export w --widths {set} --heights {set} --to 20 --header")).ok().stdout;
    assert!(file.lines().all(|line| line.len() < 1000), "{file}");
    let (_, command) = file.split_once("# Command: ").unwrap();
    let (command, _) = command.split_once("# Release").unwrap();
    assert_eq!(command.lines().count(), 4);
    assert_eq!(sandbox.shell(&command.replace("\n# ", "\n")).ok().stdout, file);
}
