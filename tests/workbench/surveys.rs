//! Surveys of lists in which one game differs from the others.

use crate::support::Sandbox;

#[test]
fn sets_and_codes_in_one_list_each_have_their_own_limit() {
    let sandbox = Sandbox::new();
    sandbox.write("games", "1,50000,70001\n0.77\n0.16\n");
    // The period of 0.16 is proved only after half a million heaps.
    let rows = sandbox.run("survey --games games").expect(0, "1 of 3 games are not settled").stdout.clone();
    assert!(
        rows.contains("\"take 1,50000,70001\",120001,") && rows.ends_with("code 0.77,12,71\ncode 0.16,,\n"),
        "{rows}"
    );
    assert!(sandbox.run("survey --games games --up-to 65536").ok().stdout.contains("\"take 1,50000,70001\",,\n"));
}

#[test]
fn a_game_whose_values_pass_16_bits_is_named_and_the_others_go_on() {
    let sandbox = Sandbox::new();
    sandbox.write("games", "2,5,7\n1,4-\n1-70000\nkayles\n");
    let survey = sandbox.run("survey --games games --figures --up-to 200000 --json");
    survey.expect(0, "heap 131072 of take 1,4- does not fit").expect(0, "heap 65536 of take 1-70000 does not fit");
    let rows = survey.json_lines();
    assert_eq!(rows.iter().map(|row| &row["max_heap"]).take(3).collect::<Vec<_>>(), [200_000, 131_071, 65_535]);
    assert_eq!(rows[1]["digest"], sandbox.json("run --nim-values 131071 --take 1,4-")["tables"][0]["digest"]);
    assert_eq!(rows[3]["period"], "12");
}
