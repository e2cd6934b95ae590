//! Seeded sequences of what users do to a directory with one wrong entry. Once `verify` has found it, nothing wrong may be
//! served again, whatever happens next.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use mexwave::games::{Axis, Board, Job, Slice, Table, TableKind, reference, winning_move_count};
use mexwave::{Error, ExportTable, Extent, Options, RunDirectory};
use mexwave_checkpoint::{DirectoryLock, Store};
use mexwave_coordinator::Archive;
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

const WRONG_AT: usize = 3000;
const SIDES: [u64; 4] = [2900, 4000, 5000, 10_000];

fn job(side: u64) -> Job {
    Job { board: Some(Board::square(side)), ..Job::default() }
}

fn plant_a_wrong_entry(directory: &Path, right: &[u16]) {
    let mut values = right[..=WRONG_AT].to_vec();
    values[WRONG_AT] ^= 4;
    let table = Table::new(Board::square(1).table(Axis::Height), values.len() as u64).unwrap();
    table.append(&Slice::of_values(0, values)).unwrap();
    let mut store = Store::open(Archive::in_directory(directory).storage().clone()).unwrap();
    store.extend_table(&table, table.len()).unwrap();
    store.vouch_for_table(table.spec(), table.len());
    store.commit().unwrap();
}

#[test]
fn nothing_wrong_is_served_once_it_is_refuted() {
    let counts = SIDES.map(|side| winning_move_count(&Board::square(side)).unwrap());
    let strips = reference::values(TableKind::Strip, &Board::square(1).heights, 5001);
    let mut options = Options::default();
    options.threads = Some(1);
    let mut seen = BTreeSet::new();
    for seed in 0..24 {
        let scratch = tempfile::tempdir().unwrap();
        let rng = &mut StdRng::seed_from_u64(seed);
        let run = RunDirectory::new(scratch.path());
        let table = scratch.path().join("store/strip-triangular.table");
        plant_a_wrong_entry(scratch.path(), &strips);
        let mut story: Vec<u64> = SIDES.into_iter().filter(|_| rng.random_bool(0.6)).collect();
        story.insert(rng.random_range(0..=story.len()), 5000);
        for &side in story.iter() {
            run.solve(&job(side), &options).unwrap();
        }
        let lock = rng.random_bool(0.3).then(|| DirectoryLock::acquire(scratch.path()).unwrap());
        assert!(run.verify(&job(5000), &options).unwrap().mismatch.is_some());
        drop(lock);
        for step in 0..5 {
            let other = job(SIDES[rng.random_range(0..4)]);
            match rng.random_range(0..5) {
                _ if step == 0 => {}
                0 => _ = fs::remove_file(&table),
                1 => _ = fs::File::options().write(true).open(&table).map(|file| file.set_len(5000)),
                2 if run.jobs().unwrap().contains(&other) => _ = run.remove(&other),
                _ => _ = run.solve(&other, &options).unwrap(),
            }
            let published = fs::read_to_string(scratch.path().join("report.txt")).unwrap_or_default();
            for (side, right) in SIDES.into_iter().zip(counts) {
                let place = format!("seed {seed}, step {step}, side {side}");
                match run.report(&job(side)) {
                    Ok(report) => assert_eq!(report.flip.unwrap().winning_move_count.0, right, "{place}"),
                    Err(Error::Refuted(_)) => _ = seen.insert("refuted"),
                    Err(error) => seen.extend(error.to_string().contains("no longer those").then_some("outdated")),
                }
                match run.solve_board(&Board::square(side), 0) {
                    Ok(answer) => {
                        assert_eq!(answer.winning_move_count, right, "{place}");
                        seen.insert(if side < WRONG_AT as u64 {
                            "answered before the fault"
                        } else {
                            "answered beyond it"
                        });
                    }
                    Err(Error::Damaged { .. }) => _ = seen.insert("refused"),
                    Err(error) => panic!("{place}: {error}"),
                }
                let is_shown = published.contains(&format!("W({side}) = ")) && !published.contains("Do not trust");
                assert!(!is_shown || published.contains(&format!("W({side}) = {right}\n")), "{place}");
            }
            if let Ok(terms) =
                run.export(ExportTable::HeightValues, &job(1), Extent::UpTo(5000)).and_then(|all| all.to_vec())
            {
                assert!(
                    terms.into_iter().eq(strips.windows(2).map(|pair| u128::from(pair[0] ^ pair[1]))),
                    "seed {seed}"
                );
                // Entries that can be exported must answer a query too.
                assert_eq!(
                    run.solve_board(&Board::square(5000), 0).unwrap().winning_move_count,
                    counts[2],
                    "seed {seed}"
                );
                seen.insert("repaired");
            }
        }
    }
    let cases = ["answered before the fault", "answered beyond it", "outdated", "refused", "refuted", "repaired"];
    assert_eq!(seen, BTreeSet::from(cases));
}
