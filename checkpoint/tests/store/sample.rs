//! A small directory with one file of every shape, and ways to read it back.

use std::collections::BTreeMap;
use std::sync::Arc;

use mexwave_checkpoint::{Error, Memory, Storage, Store, write_record};
use mexwave_games::{Heaps, Kernel, Table, TableKind, solve_table};

pub const HEADER_LEN: usize = 16;
pub const PAGE_LEN: usize = 1024;
pub const LOG: &str = "events.log";

pub type Entry = (u64, String);
pub type Files = BTreeMap<String, Vec<u8>>;

pub fn solved(kind: TableKind, len: u64) -> Table {
    solve_table(Kernel::best(), Heaps::squares(len).table(kind), len).unwrap()
}

pub fn entries(numbers: std::ops::Range<u64>) -> Vec<Entry> {
    numbers.map(|number| (number << 20, format!("entry {number}"))).collect()
}

pub fn open(memory: &Memory) -> Result<Store, Error> {
    Store::open(Arc::new(memory.clone()))
}

pub fn files_of(storage: &dyn Storage) -> Files {
    storage.list().unwrap().into_iter().map(|name| (name.clone(), storage.read(&name).unwrap().unwrap())).collect()
}

pub fn memory_with(files: &Files) -> Memory {
    let memory = Memory::default();
    for (name, bytes) in files.iter() {
        memory.replace(name, bytes).unwrap();
    }
    memory
}

pub fn is_prefix(part: &Table, whole: &Table) -> bool {
    part.slice(0..part.len()) == whole.slice(0..part.len())
}

/// Two tables of two pages each, a log, a record and a twin record.
pub struct Sample {
    pub tables: [Table; 2],
    pub files: Files,
}

/// What a store reads back from the sample's directory.
#[derive(Debug, PartialEq)]
pub struct Loaded {
    pub lens: [u64; 2],
    pub log: Vec<Entry>,
    pub record: Option<String>,
    pub twin: Option<String>,
    pub notes: Vec<String>,
}

impl Sample {
    pub fn new() -> Sample {
        let memory = Memory::default();
        let tables = [solved(TableKind::Nim, 900), solved(TableKind::Cold, 30_000)];
        let mut sample = Sample { tables, files: Files::new() };
        sample.fill(&mut open(&memory).unwrap(), &entries(0..5));
        sample.files = files_of(&memory);
        sample
    }

    /// Stores all of the sample but its log, to which it adds `entries`.
    pub fn fill(&self, store: &mut Store, entries: &[Entry]) {
        for table in self.tables.iter() {
            store.extend_table(table, table.len()).unwrap();
        }
        store.append(LOG, entries).unwrap();
        store.commit().unwrap();
        store.save_twin_record("twin", &"kept twice").unwrap();
        write_record(&**store.storage(), "record", &"kept once").unwrap();
    }

    /// Loads everything, and checks that no table has a wrong entry.
    pub fn load(&self, store: &mut Store) -> Result<Loaded, Error> {
        let mut lens = [0; 2];
        for (len, whole) in lens.iter_mut().zip(&self.tables) {
            let table = store.load_table(whole.spec(), whole.len())?;
            assert!(is_prefix(&table, whole), "a wrong entry was served");
            *len = table.len();
        }
        Ok(Loaded {
            lens,
            log: store.load_log(LOG)?,
            record: store.load_record("record")?,
            twin: store.load_twin_record("twin")?,
            notes: store.take_notes(),
        })
    }

    pub fn whole(&self) -> Loaded {
        Loaded {
            lens: self.tables.each_ref().map(Table::len),
            log: entries(0..5),
            record: Some("kept once".into()),
            twin: Some("kept twice".into()),
            notes: Vec::new(),
        }
    }
}
