//! Every question has the same answer wherever its values come from.

use mexwave::games::{Heaps, Job, Measure, MoveSet, Period, Play, TableKind, lost_position_count, reference};
use mexwave::{Budget, ExportTable, Extent, Options, RunDirectory, Selection};
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

use crate::shortcuts::wide;
use crate::support::Sandbox;

const LAST: u64 = 1500;

fn random_game(rng: &mut StdRng) -> MoveSet {
    match rng.random_range(0..5) {
        0 => [MoveSet::SQUARES, MoveSet::from_code("grundy").unwrap()][rng.random_range(0..2)].clone(),
        1 => MoveSet::from_moves(rng.random_range(1..4)..rng.random_range(4..9)).unwrap(),
        2 => MoveSet::from_moves((0..3).map(|_| rng.random_range(1..20))).unwrap(),
        _ => MoveSet::from_code(&format!("0.{:02o}", rng.random_range(1..64))).unwrap(),
    }
}

fn job(take: &MoveSet, max_heap: u64) -> Job {
    let heaps = Some(Heaps { max_heap, take: take.clone() });
    Job { stones: heaps.clone(), nim_values: heaps, board: None }
}

/// Asks each kind of question, checks what the plain values `right` decide, and returns the moves that it was told.
fn ask_everything(run: &RunDirectory, take: &MoveSet, right: &[u16], rng: &mut StdRng) -> Vec<String> {
    let mut solver = run.heap_solver(take.clone());
    let mut moves = Vec::new();
    for len in [1, 1, 2, 3, 1] {
        let heaps: Vec<u64> = (0..len).map(|_| rng.random_range(0..=LAST)).collect();
        let answer = solver.solve(&heaps, Play::Normal, 20).unwrap();
        assert_eq!(answer.first_player_wins, heaps.iter().fold(0, |xor, &heap| xor ^ right[heap as usize]) != 0);
        moves.push(format!("{:?} {:?} {:?}", answer.moves, answer.leaves, answer.replies));
        if Play::Misere.moves_for(take).is_ok() {
            let answer = solver.solve(&heaps, Play::Misere, 20).unwrap();
            moves.push(format!("{} {:?}", answer.first_player_wins, answer.moves));
        }
    }
    let mut histogram = vec![0; usize::from(*right.iter().max().unwrap()) + 1];
    for &value in right.iter() {
        histogram[usize::from(value)] += 1;
    }
    let lost = lost_position_count(&histogram, 3, Play::Normal).unwrap();
    assert_eq!(solver.count_lost(3, LAST, Play::Normal).unwrap(), lost);

    let heaps_with = |wanted| (0_u64..).zip(right).filter(move |(_, value)| **value == wanted).map(|(heap, _)| heap);
    for (table, terms) in [
        (ExportTable::NimValues, wide(right.iter().copied())),
        (ExportTable::Outcomes, wide(right.iter().map(|&value| value != 0))),
        (ExportTable::Cold, wide(heaps_with(0))),
        (ExportTable::FirstOccurrences, wide((0..).map_while(|value| heaps_with(value).next()))),
    ] {
        let skip = rng.random_range(0..terms.len() + 2);
        let rest = terms.get(skip..).unwrap_or_default();
        for (extent, expected) in
            [(Extent::UpTo(LAST), rest), (Extent::Terms(rest.len() as u64 / 2), &rest[..rest.len() / 2])]
        {
            let mut selection = Selection::from(extent);
            selection.skip = if extent == Extent::Terms(0) { 0 } else { skip as u64 };
            let sequence = run.export(table, &job(take, LAST), selection).unwrap();
            assert_eq!((sequence.count().unwrap(), &*sequence.to_vec().unwrap()), (expected.len() as u64, expected));
        }
    }
    let period = Period::find(take, Measure::NimValues, LAST, |_| true).ok();
    assert_eq!(run.period(take, Measure::NimValues, LAST).ok(), period);
    moves
}

#[test]
fn every_question_has_one_answer_from_every_source() {
    let mut periodic_games = 0;
    for seed in 0..24 {
        let take = random_game(&mut StdRng::seed_from_u64(seed));
        println!("seed {seed}: {take}");
        let right = reference::values(TableKind::Nim, &take, LAST + 1);
        let scratch = tempfile::tempdir().unwrap();
        let directory = |name: &str, stored: Option<u64>| {
            let run = RunDirectory::new(scratch.path().join(name));
            if let Some(last) = stored {
                run.solve(&job(&take, last), &Options::default()).unwrap();
            }
            run
        };
        let ask = |run: &RunDirectory| ask_everything(run, &take, &right, &mut StdRng::seed_from_u64(seed));
        let computed = ask(&directory("empty", None));
        assert_eq!(ask(&directory("whole", Some(LAST))), computed);
        assert_eq!(ask(&directory("part", Some(LAST / 3))), computed);
        // Python's budget, if it is given a directory.
        assert_eq!(ask(&directory("runs", None).with_budget(Budget::always_a_run(Some(1)))), computed);

        // No table reaches these heaps, so they are answered by the period.
        let run = directory("part", None);
        if let Ok(Some(Period { period, preperiod, .. })) = run.period(&take, Measure::NimValues, LAST) {
            periodic_games += 1;
            let far = preperiod + (1 << 60) / period * period;
            let near = &right[preperiod as usize..];
            let answer = run.heap_solver(take.clone()).solve(&[far + 1, 1], Play::Normal, 0).unwrap();
            assert_eq!(answer.nim_value, Some((near[1] ^ right[1]).into()));
            let mut selection = Selection::from(Extent::Terms(near.len() as u64));
            selection.skip = far;
            let terms = run.export(ExportTable::NimValues, &job(&take, 0), selection).unwrap().to_vec().unwrap();
            assert_eq!(terms, wide(near.iter().copied()));
        }
    }
    assert!((12..24).contains(&periodic_games), "{periodic_games}");
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it needs Linux's ulimit -v")]
fn a_periodic_code_needs_only_a_short_table() {
    let sandbox = Sandbox::after("--nim-values 3e6 --code .07");
    // Whatever read far into the table would stumble on this page.
    sandbox.damage("nim-code-0-07", 0.5);
    assert_eq!(sandbox.json("period --code .07")["period"], "34");
    // 10^18 is 32 more than a multiple of 34.
    let near = reference::values(TableKind::Nim, &MoveSet::from_code(".07").unwrap(), 373)[372];
    assert_eq!(sandbox.json("query stones 1e18 --code .07 --max-moves 0")["nim_value"], near);
    assert_eq!(sandbox.export("first-occurrences --code .07 --from 7 --to 1e9"), []);
    sandbox.damage("nim-code-0-07", 1e-5);
    sandbox.run("query stones 1e18 --code .07").refused(1, "is damaged");
    let limited = sandbox.shell("ulimit -v 1000000; mexwave period --code .07 --dir empty").ok();
    assert!(limited.stdout.contains("period = 34"));
}

#[test]
fn a_value_past_16_bits_is_exported_in_a_wider_array() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.export("nim-values --take all --from 70000 --terms 1"), [70_000]);
    for (heap, kind, item) in [(65_535, "<u2", &[255, 255][..]), (65_536, "<u8", &[0, 0, 1, 0, 0, 0, 0, 0])] {
        sandbox.run(&format!("export nim-values --take all --from {heap} --terms 1 -o a.npy")).expect(0, "wrote");
        let file = std::fs::read(sandbox.path("a.npy")).unwrap();
        assert!(String::from_utf8_lossy(&file).contains(kind) && file[128..] == *item, "{heap}");
    }
    assert_eq!(sandbox.json("period --take 1-65535,65537")["period"], "65536");
}
