//! The power fails at every write in turn, and again while the directory is being mended.

use mexwave_checkpoint::{Error, Memory, Storage, StoredTable};
use mexwave_games::{Slice, Table, TableKind};
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

use crate::sample::{Entry, LOG, Sample, entries, is_prefix, memory_with, open, solved};

const LEN: u64 = 3000;
const FIRST_WRONG: u64 = 1200;

/// The contents of a directory between two checkpoints.
#[derive(Clone, Debug, Default, PartialEq)]
struct State {
    values: Vec<u16>,
    log: Vec<Entry>,
}

/// Stores a table with wrong entries, cuts it back and stores the right one. Calls `committed` after each commit.
fn story(memory: &Memory, right: &Table, mut committed: impl FnMut()) -> Result<(), Error> {
    let wrong = right.truncated(FIRST_WRONG)?;
    wrong.append(&Slice::of_values(FIRST_WRONG, vec![9; 1000]))?;
    let mut store = open(memory)?;
    for (step, (table, len)) in (0..).zip([(&wrong, 700), (&wrong, 2200), (right, 1900), (right, LEN)]) {
        if step == 2 {
            store.cut_table(right.spec(), FIRST_WRONG)?;
            committed();
        }
        store.extend_table(table, len)?;
        store.append(LOG, &entries(3 * step..3 * step + 3))?;
        store.commit()?;
        committed();
    }
    Ok(())
}

fn load(memory: &Memory, right: &Table) -> Result<State, Error> {
    let mut store = open(memory)?;
    let state = State { values: store.load_table(right.spec(), LEN)?.values().to_vec(), log: store.load_log(LOG)? };
    let notes = store.take_notes();
    assert!(
        !notes.iter().any(|note| note.contains("damaged") || note.contains("lost")),
        "a crash is no damage: {notes:?}"
    );
    Ok(state)
}

#[test]
fn a_crash_at_any_write_leaves_the_last_checkpoint_or_the_next() {
    let right = solved(TableKind::Nim, LEN);
    let without_crashes = Memory::default();
    let mut states = vec![State::default()];
    story(&without_crashes, &right, || {
        states.push(load(&memory_with(&crate::sample::files_of(&without_crashes)), &right).unwrap())
    })
    .unwrap();
    assert_eq!(states.last(), Some(&State { values: right.values().to_vec(), log: entries(0..12) }));
    assert!(states[3].values.len() as u64 <= FIRST_WRONG);

    for writes in 0.. {
        for seed in 0..24 {
            let mut random = StdRng::seed_from_u64(writes << 8 | seed);
            let memory = Memory::default();
            let mut reached = 0;
            memory.fail_after(writes);
            if story(&memory, &right, || reached += 1).is_ok() {
                assert!(writes > 30);
                return;
            }
            memory.crash(|n| random.random_range(0..n));
            let read = StoredTable::open(&memory, right.spec()).unwrap().map(|stored| stored.load(LEN).unwrap());
            memory.fail_after(random.random_range(0..3));
            let _ = load(&memory, &right);
            memory.crash(|n| random.random_range(0..n));

            let state = load(&memory, &right).unwrap();
            assert!(states[reached..=reached + 1].contains(&state), "crash after {writes} writes, seed {seed}");
            assert_eq!(read.as_ref().map_or(&[][..], Table::values), state.values);
        }
    }
}

#[test]
fn what_a_crash_left_behind_is_not_built_on() {
    let sample = Sample::new();
    let longer = solved(TableKind::Nim, LEN);
    let memory = memory_with(&sample.files);
    for name in [LOG, "nim-squares.table"].iter() {
        memory.append(name, b"half a write").unwrap();
    }
    let mut store = open(&memory).unwrap();
    store.append(LOG, &entries(5..7)).unwrap();
    store.extend_table(&longer, LEN).unwrap();
    store.commit().unwrap();
    assert_eq!(load(&memory, &longer).unwrap(), State { values: longer.values().to_vec(), log: entries(0..7) });
}

#[test]
fn cut_entries_stay_gone_even_if_the_manifest_is_lost() {
    let sample = Sample::new();
    let memory = memory_with(&sample.files);
    let table = &sample.tables[0];
    open(&memory).unwrap().cut_table(table.spec(), 600).unwrap();
    memory.crash(|_| 0);
    for name in ["manifest", "manifest.copy"].iter() {
        memory.remove(name).unwrap();
    }
    let kept = open(&memory).unwrap().load_table(table.spec(), table.len()).unwrap();
    assert!((1..=600).contains(&kept.len()) && is_prefix(&kept, table));
}

#[test]
fn a_crash_while_mending_loses_nothing_more() {
    let sample = Sample::new();
    for name in sample.files.keys() {
        let mut files = sample.files.clone();
        let bytes = files.get_mut(name).unwrap();
        let byte = 2 * bytes.len() / 3;
        bytes[byte] ^= 1;
        let mend = |memory: &Memory| {
            let loaded = sample.load(&mut open(memory)?)?;
            Ok::<_, Error>((loaded.lens, loaded.log, loaded.record, loaded.twin))
        };
        let expected = mend(&memory_with(&files)).unwrap();
        for (writes, seed) in (0..14).flat_map(|writes| (0..6).map(move |seed| (writes, seed))) {
            let mut random = StdRng::seed_from_u64(seed);
            let memory = memory_with(&files);
            memory.fail_after(writes);
            assert!(mend(&memory).is_ok() || writes < 13, "the sweep stops short of the last write");
            memory.crash(|n| random.random_range(0..n));
            assert_eq!(mend(&memory).unwrap(), expected, "{name}, crash after {writes} writes, seed {seed}");
        }
    }
}
