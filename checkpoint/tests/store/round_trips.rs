//! Undamaged files, on a real disk where that matters.

use std::sync::Arc;

use mexwave_checkpoint::{Disk, Error, Memory, Storage, Store, StoredTable, read_record};
use mexwave_games::{Heaps, Slice, Table, TableKind};
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

use crate::sample::{HEADER_LEN, LOG, PAGE_LEN, Sample, entries, files_of, memory_with, open, solved};

#[test]
fn a_real_directory_holds_the_same_bytes_as_memory_and_gives_everything_back() {
    let sample = Sample::new();
    let parent = tempfile::tempdir().unwrap();
    let directory = parent.path().join("new/store");
    let disk = Arc::new(Disk::new(&directory));
    assert!(StoredTable::open(&*disk, sample.tables[0].spec()).unwrap().is_none());
    assert!(read_record::<String>(&*disk, "record").unwrap().is_none());
    assert!(!directory.exists(), "reading made the directory");

    sample.fill(&mut Store::open(disk.clone()).unwrap(), &entries(0..5));
    assert_eq!(files_of(&*disk), sample.files);
    std::fs::create_dir(directory.join("lost+found")).unwrap();
    std::fs::write(directory.join("notes.txt"), "a stranger's file").unwrap();
    assert_eq!(sample.load(&mut Store::open(disk).unwrap()).unwrap(), sample.whole());
}

#[test]
fn a_write_that_the_system_refuses_names_the_file() {
    let directory = tempfile::tempdir().unwrap();
    let mut store = Store::open(Arc::new(Disk::new(directory.path()))).unwrap();
    std::fs::create_dir(directory.path().join(LOG)).unwrap();
    let refusal = store.append(LOG, &entries(0..1)).unwrap_err().to_string();
    assert!(refusal.starts_with(&format!("cannot write {}: ", directory.path().join(LOG).display())), "{refusal}");
}

/// Any values, or cold heaps in stretches of every density from all to one in 2^30.
fn random_table(random: &mut StdRng, kind: TableKind) -> Table {
    let slice = if kind == TableKind::Cold {
        let mut heaps = Vec::new();
        let mut next = 0;
        for _ in 0..random.random_range(1..8) {
            let widest = [1, 2, 14, 17, 130, 300, 1 << 15, 1 << 30u64][random.random_range(0..8)];
            for _ in 0..random.random_range(0..9000) {
                next += random.random_range(1..=widest);
                heaps.push(next - 1);
            }
        }
        Slice::of_cold(0..next + random.random_range(1..20_000), heaps)
    } else {
        Slice::of_values(0, (0..random.random_range(1..20_000)).map(|_| random.random()).collect())
    };
    let table = Table::new(Heaps::squares(0).table(kind), slice.range().end).unwrap();
    table.append(&slice).unwrap();
    table
}

#[test]
fn any_part_of_any_table_comes_back_however_it_was_checkpointed() {
    for seed in 0..40 {
        let mut random = StdRng::seed_from_u64(seed);
        let memory = Memory::default();
        let table = random_table(&mut random, [TableKind::Nim, TableKind::Cold][seed as usize % 2]);
        let len = table.len();
        let mut saved = 0;
        while saved < len {
            saved = len.min(saved + random.random_range(1..=len.div_ceil(4)));
            let mut store = open(&memory).unwrap();
            store.extend_table(&table, saved).unwrap();
            store.commit().unwrap();
        }
        let stored = StoredTable::open(&memory, table.spec()).unwrap().unwrap();
        assert_eq!(stored.positions().unwrap(), len, "seed {seed}");
        assert_eq!(stored.load(len).unwrap().slice(0..len), table.slice(0..len), "seed {seed}");
        assert!(stored.page_with(len).unwrap().is_none() && stored.slices(len..u64::MAX).next().is_none());
        for _ in 0..10 {
            let start = random.random_range(0..len);
            let page = stored.page_with(start).unwrap().unwrap();
            let end = random.random_range(start + 1..=len);
            assert!(page.range().contains(&start) && page == table.slice(page.range()), "seed {seed}");
            let reached = stored.slices(start..end).map(Result::unwrap).fold(start, |next, slice| {
                assert_eq!(slice, table.slice(next..slice.range().end), "seed {seed}");
                slice.range().end
            });
            assert_eq!(reached, end, "seed {seed}");
        }
    }
}

#[test]
fn a_smaller_job_keeps_the_longer_table() {
    let sample = Sample::new();
    let memory = memory_with(&sample.files);
    let whole = &sample.tables[0];
    let mut store = open(&memory).unwrap();
    let table = store.load_table(whole.spec(), 100).unwrap();
    assert_eq!(table.values(), &whole.values()[..100]);
    store.extend_table(&table, 100).unwrap();
    store.commit().unwrap();
    assert_eq!(files_of(&memory), sample.files);
}

#[test]
fn a_checkpoint_only_adds_to_a_table_and_readers_see_it_once_it_is_committed() {
    let memory = Memory::default();
    let table = solved(TableKind::Nim, 5000);
    let positions = || StoredTable::open(&memory, table.spec()).unwrap().map(|stored| stored.positions().unwrap());
    let mut store = open(&memory).unwrap();
    store.extend_table(&table, 4000).unwrap();
    assert_eq!(positions(), None);
    store.commit().unwrap();
    let before = memory.read("nim-squares.table").unwrap().unwrap();
    store.extend_table(&table, 4100).unwrap();
    assert_eq!(positions(), Some(4000));
    store.commit().unwrap();
    assert_eq!(positions(), Some(4100));
    let after = memory.read("nim-squares.table").unwrap().unwrap();
    assert!(after.starts_with(&before) && after.len() == before.len() + PAGE_LEN);
}

#[test]
fn a_reader_whose_table_is_cut_under_it_is_told_so() {
    let directory = tempfile::tempdir().unwrap();
    let table = solved(TableKind::Nim, 5000);
    let disk = Arc::new(Disk::new(directory.path()));
    let mut store = Store::open(disk.clone()).unwrap();
    store.extend_table(&table, 5000).unwrap();
    store.commit().unwrap();
    let stored = StoredTable::open(&*disk, table.spec()).unwrap().unwrap();
    store.cut_table(table.spec(), 0).unwrap();
    assert_eq!(disk.read("nim-squares.table").unwrap().unwrap().len(), HEADER_LEN);
    assert!(matches!(stored.load(5000), Err(Error::Damaged { .. })));
}

#[test]
fn removing_tables_spares_the_kept_ones_and_all_other_files() {
    let sample = Sample::new();
    let memory = memory_with(&sample.files);
    memory.replace("nim-squares.table.damaged", b"remains").unwrap();
    open(&memory).unwrap().remove_tables_except(&[sample.tables[1].spec().clone()]).unwrap();
    assert!(!memory.list().unwrap().iter().any(|name| name.starts_with("nim-")));
    let mut expected = sample.whole();
    expected.lens[0] = 0;
    assert_eq!(sample.load(&mut open(&memory).unwrap()).unwrap(), expected);
}
