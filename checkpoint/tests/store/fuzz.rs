//! Fuzzes the decoders with seeded random corruption. The checksums are recomputed, so that it gets past them.
//!
//! `MEXWAVE_FUZZ_CASES` sets how many cases each test tries.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::collections::BTreeMap;

use mexwave_checkpoint::{Storage, StoredTable, seal, unseal};
use mexwave_games::{Board, Heaps, Job, MoveSet};
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

use crate::sample::{Entry, HEADER_LEN, LOG, PAGE_LEN, Sample, entries, memory_with, open};

/// The files here have a few kilobytes, but serde reserves up to a megabyte for a length that it has read.
const LARGEST_ALLOCATION: usize = 2 << 20;

thread_local!(static LARGEST: Cell<usize> = const { Cell::new(0) });

/// An allocator that records each thread's largest allocation.
struct TrackingAllocator;

// SAFETY: every call is passed on to the system's allocator unchanged.
unsafe impl GlobalAlloc for TrackingAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        LARGEST.set(LARGEST.get().max(layout.size()));
        // SAFETY: the caller's promises are those that `System` needs.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: TrackingAllocator = TrackingAllocator;

fn fuzz(usual_cases: u64, mut case: impl FnMut(&mut StdRng)) {
    for seed in 0..std::env::var("MEXWAVE_FUZZ_CASES").map_or(usual_cases, |cases| cases.parse().unwrap()) {
        LARGEST.set(0);
        let run = std::panic::AssertUnwindSafe(|| case(&mut StdRng::seed_from_u64(seed)));
        assert!(std::panic::catch_unwind(run).is_ok(), "seed {seed} panicked");
        assert!(LARGEST.get() <= LARGEST_ALLOCATION, "seed {seed} allocated {} bytes", LARGEST.get());
    }
}

/// Overwrites a few places, mostly near the start, with noise or with bytes that are special in a varint.
fn mutate(random: &mut StdRng, bytes: &mut [u8]) {
    for _ in 0..random.random_range(1..4) {
        let reach = if random.random() { bytes.len() } else { bytes.len().min(24) };
        let start = random.random_range(0..reach);
        let fill = [0, 1, 0x7f, 0x80, 251, 252, 253, 254, 255][random.random_range(0..9)];
        for byte in bytes[start..].iter_mut().take(random.random_range(1..10)) {
            *byte = if random.random_ratio(1, 4) { random.random() } else { fill };
        }
    }
}

/// A file of one frame, whose payload is that of `value` after some mutation.
fn forged(random: &mut StdRng, value: &impl serde::Serialize) -> Vec<u8> {
    let sealed = seal(value);
    let mut payload = sealed[HEADER_LEN + 12..].to_vec();
    mutate(random, &mut payload);
    if random.random_ratio(1, 4) {
        payload.resize(random.random_range(0..2 * payload.len()), random.random());
    }
    let head = [payload.len() as u32, crc32fast::hash(&payload)].map(u32::to_le_bytes).concat();
    [&sealed[..HEADER_LEN], &head, &crc32fast::hash(&head).to_le_bytes(), &payload].concat()
}

#[test]
fn forged_records_are_refused_or_usable() {
    let take = MoveSet::from_moves([1, 5, 300, 70_000, 1 << 40]).unwrap();
    let job = Job { board: Some(Board::new(7, 1 << 20)), stones: Some(Heaps { max_heap: 99, take }), nim_values: None };
    let nested = vec![BTreeMap::from([(u128::MAX, entries(0..2))])];
    let mut usable = 0;
    fuzz(20_000, |random| {
        let _ = unseal::<Vec<BTreeMap<u128, Vec<Entry>>>>("file", &forged(random, &nested));
        if let Ok(job) = unseal::<Job>("file", &forged(random, &job)) {
            usable += 1;
            assert_eq!(unseal::<Job>("file", &seal(&job)).unwrap().id(), job.id());
            let _ = (job.validate(), job.tables(), job.to_string());
        }
    });
    assert!(usable > 0, "no forgery got past the checksums");
}

#[test]
fn forged_pages_logs_and_manifests_do_no_harm() {
    let sample = Sample::new();
    let manifest: [BTreeMap<String, u64>; 2] = unseal("manifest", &sample.files["manifest"]).unwrap();
    fuzz(3000, |random| {
        let memory = memory_with(&sample.files);
        let table = &sample.tables[random.random_range(0..2)];
        let key = table.spec().key();
        let spec = table.spec();
        let name = format!("{key}.table");
        let mut bytes = sample.files[&name].clone();
        let (page, checksum) = bytes[HEADER_LEN + random.random_range(0..2) * PAGE_LEN..].split_at_mut(PAGE_LEN - 4);
        mutate(random, page);
        checksum[..4].copy_from_slice(&crc32fast::hash(&[key.as_bytes(), page].concat()).to_le_bytes());
        memory.replace(&name, &bytes).unwrap();
        memory.replace(LOG, &forged(random, &entries(0..1)[0])).unwrap();
        if random.random() {
            let sizes: BTreeMap<_, _> =
                manifest[0].keys().map(|name| (name, random.random::<u64>() >> random.random_range(0..64))).collect();
            let sealed = if random.random() { seal(&[&sizes, &sizes]) } else { forged(random, &manifest) };
            memory.replace("manifest", &sealed).unwrap();
        }

        if let Ok(Some(stored)) = StoredTable::open(&memory, spec) {
            let position = random.random::<u64>() >> random.random_range(0..64);
            if let Ok(Some(page)) = stored.page_with(position) {
                assert!(page.range().contains(&position) && page.suits(spec.kind));
            }
            let _ = (stored.positions(), stored.load(table.len()), stored.slices(position..u64::MAX).count());
        }
        let mut store = open(&memory).unwrap();
        store.load_log::<Entry>(LOG).unwrap();
        store.load_table(spec, table.len()).unwrap();
        store.cut_table(spec, 0).unwrap();
        store.extend_table(table, table.len()).unwrap();
        store.commit().unwrap();
        assert_eq!(
            StoredTable::open(&memory, spec).unwrap().unwrap().load(table.len()).unwrap().digest(table.len()),
            table.digest(table.len())
        );
    });
}
