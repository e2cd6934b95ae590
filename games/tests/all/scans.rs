//! Scans, against tables and against the theorem of Guy and Smith.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::panic::{AssertUnwindSafe, catch_unwind};

use mexwave_games::figures::NimValues;
use mexwave_games::scan::{Halt, Host, Scan, ScanFigures, Setup, Snapshot};
use mexwave_games::{Error, Kernel, MoveSet, Table, TableKind, TableSpec, reference, solve_table};
use rand::prelude::*;

use crate::common::kernels;
use crate::flips::{self, flip_a_bit};

/// Two threads, and snapshots in memory.
#[derive(Default)]
struct Snapshots(RefCell<BTreeMap<u64, Snapshot<'static>>>);

impl Snapshots {
    fn keep(&self, snapshot: &Snapshot) {
        self.0.borrow_mut().insert(snapshot.len(), snapshot.to_owned_values());
    }
}

impl Host for Snapshots {
    fn on_each_thread(&self, work: &(dyn Fn() + Sync)) {
        std::thread::scope(|scope| {
            scope.spawn(work);
            work();
        });
    }

    fn stored_lens(&self) -> Vec<u64> {
        self.0.borrow().keys().copied().collect()
    }

    fn load(&self, len: u64) -> Option<Snapshot<'static>> {
        self.0.borrow().get(&len).cloned()
    }

    fn before_replay(&self, snapshot: &Snapshot) {
        self.keep(snapshot);
    }

    fn is_interrupted(&self) -> bool {
        false
    }
}

fn setup(code: &str, kernel: Kernel, window: u64) -> Setup {
    Setup::new(&MoveSet::from_code(code).unwrap(), kernel, window).unwrap()
}

fn table(code: &str, len: u64) -> Table {
    solve_table(Kernel::best(), TableSpec { kind: TableKind::Nim, moves: MoveSet::from_code(code).unwrap() }, len)
        .unwrap()
}

/// Scans up to each of the `stops`, and goes on from a snapshot of each.
fn scan(setup: Setup, stops: &[u64], snapshots: &Snapshots) -> Result<Snapshot<'static>, Halt> {
    let mut scan = Scan::new(setup);
    for &stop in stops {
        scan = Scan::resume(setup, &scan.snapshot()?, snapshots)?;
        while scan.len() < stop && scan.period().is_none() {
            scan.step(stop, snapshots)?;
        }
        snapshots.keep(&scan.snapshot()?);
    }
    Ok(scan.snapshot()?.to_owned_values())
}

fn assert_equals_table(figures: ScanFigures, table: &Table) {
    let len = figures.max_heap + 1;
    let expected = NimValues::new(table, figures.max_heap).unwrap();
    let mut splitting = expected.splitting.unwrap();
    splitting.sample.clear();
    assert_eq!(figures.digest, table.digest(len).unwrap().to_string(), "{}", figures.game);
    assert_eq!(figures.prefixes, table.prefixes(len));
    assert_eq!((figures.largest, figures.largest_first_at), (expected.largest, expected.largest_first_at));
    assert_eq!(figures.splitting, splitting);
}

/// The codes have 2, 4 and 8 planes of ranks, ranks that the planes cannot hold, and masks that take in the parity.
#[test]
fn a_scan_has_the_figures_and_the_digest_of_a_table_wherever_it_is_resumed() {
    for code in [".106", ".167", ".174", "4.404", "4.367", ".6"] {
        let table = table(code, 120_001);
        for position in (1000..table.len()).step_by(1777) {
            assert_eq!(table.entry(position), reference::entry(&table, position), "{code} at {position}");
        }
        for kernel in kernels() {
            let len = if kernel == Kernel::PORTABLE { 45_000 } else { table.len() };
            let setup = setup(code, kernel, if code == ".6" { 1 << 17 } else { 1 << 15 });
            let end = scan(setup, &[1, 700, 9001, 20_000, 40_002, len], &Snapshots::default()).unwrap();
            assert_eq!(end.len(), len);
            assert_equals_table(ScanFigures::new(setup, &end), &table);
        }
    }
}

/// The first value of 64 comes at heap 22778.
#[test]
fn a_value_with_a_new_bit_may_come_beyond_the_window() {
    let table = table(".56", 30_000);
    assert_eq!(table.values().iter().position(|&value| value >= 64), Some(22_778));
    for kernel in kernels() {
        let setup = setup(".56", kernel, 1 << 14);
        let end = scan(setup, &[table.len()], &Snapshots::default()).unwrap();
        assert_equals_table(ScanFigures::new(setup, &end), &table);
    }
}

#[test]
fn verifying_makes_a_stretch_again_and_notices_a_changed_value() {
    let setup = setup(".167", Kernel::best(), 1 << 12);
    let snapshots = Snapshots::default();
    let end = scan(setup, &[30_000, 50_000], &snapshots).unwrap();
    let again = |start: &Snapshot| Scan::confirms_stretch(setup, Some(start), &end, &snapshots, &|_| {});
    let mut start = snapshots.load(30_000).unwrap();
    assert_eq!(again(&start), Ok(true));
    for value in start.latest.to_mut().iter_mut().rev().take(3) {
        *value ^= 2;
    }
    assert_eq!(again(&start), Err(Halt::BadSnapshot));
    // As storage format 1 has it. The figures still show that the values are not its own.
    let mut start = snapshots.load(30_000).unwrap();
    start.latest_digest = None;
    assert_eq!(again(&start), Ok(true));
    *start.latest.to_mut().last_mut().unwrap() ^= 2;
    assert_eq!(again(&start), Err(Halt::BadSnapshot));
    assert_eq!(
        Scan::resume(self::setup(".174", Kernel::best(), 1 << 12), &end, &snapshots).err(),
        Some(Halt::BadSnapshot)
    );
}

/// Where a scan is stopped decides its mask, and so which heaps it can settle beyond the window.
#[test]
fn verifying_confirms_a_right_scan_from_any_of_its_snapshots() {
    let rng = &mut StdRng::seed_from_u64(0);
    let mut cases = vec![("0.651".to_owned(), vec![3814, 5104])];
    for _ in 0..150 {
        let code = format!("0.{:03o}", rng.random_range(0o100..0o1000));
        cases.push((code, vec![rng.random_range(2000..4096), rng.random_range(4097..6000), 7000]));
    }
    let mut beyond_the_window = 0;
    for (code, stops) in cases {
        let setup = setup(&code, Kernel::best(), 1 << 12);
        let host = Snapshots::default();
        let halt = scan(setup, &stops, &host).err();
        assert!(matches!(halt, None | Some(Halt::NotSparse | Halt::BeyondWindow(_))), "{code}: {halt:?}");
        let snapshots: Vec<Snapshot> = host.0.borrow().values().cloned().collect();
        for (index, end) in snapshots.iter().enumerate().filter(|(_, end)| end.len() > 1 << 12) {
            beyond_the_window += 1;
            for start in snapshots[..index].iter().map(Some).chain([None]) {
                let verdict = Scan::confirms_stretch(setup, start, end, &host, &|_| {});
                assert_eq!(verdict, Ok(true), "{code} from {:?} of {stops:?}", start.map(Snapshot::len));
            }
        }
    }
    assert!(beyond_the_window > 10, "{beyond_the_window}");
}

#[test]
fn a_bit_that_flips_in_any_part_of_a_scan_keeps_it_from_its_next_snapshot() {
    let setup = setup(".167", Kernel::best(), 1 << 14);
    let mut parts = BTreeSet::new();
    for seed in 0..20 {
        let rng = &mut StdRng::seed_from_u64(seed);
        let snapshots = Snapshots::default();
        let mut scan = Scan::new(setup);
        let go_to = |scan: &mut Scan, end: u64| {
            while scan.len() < end {
                scan.step(end, &snapshots)?;
            }
            scan.snapshot().map(drop).map_err(Halt::from)
        };
        go_to(&mut scan, rng.random_range(100_000..200_000)).unwrap();
        let all = flips::parts(|inspection| scan.inspect(inspection).unwrap());
        let (&part, regions) = all.iter().cycle().nth(seed as usize).unwrap();
        // SAFETY: the scan has not changed since it was inspected.
        unsafe { flip_a_bit(rng, regions) };
        // It goes so far that the faulty value has left its window. A kernel may also crash on it.
        let halt = match catch_unwind(AssertUnwindSafe(|| go_to(&mut scan, 400_000))) {
            Ok(ended) => ended.err(),
            Err(_) => scan.snapshot().err().map(Halt::from),
        };
        assert_eq!(halt, Some(Halt::Failed(Error::MemoryFault { part })), "seed {seed}");
        parts.insert(part);
    }
    assert!(parts.is_superset(&["values of a scan", "figures of a scan", "list of rare heaps"].into()), "{parts:?}");
}

#[test]
fn a_heap_beyond_the_window_is_named_and_a_wider_window_goes_on() {
    // This game has a rare heap at 20627, and Grundy's game has witnesses that lie deep.
    for (code, narrow, stops) in [(".6", 1 << 14, [16_400, 40_000]), ("grundy", 1 << 16, [60_000, 100_000])] {
        let table = table(code, stops[1]);
        let snapshots = Snapshots::default();
        let Err(Halt::BeyondWindow(heap)) = scan(setup(code, Kernel::best(), narrow), &stops, &snapshots) else {
            panic!("{code} did not stop");
        };
        let is_rare = |heap| NimValues::new(&table, heap).unwrap().splitting.unwrap().last_rare == Some(heap);
        assert!(heap >= narrow && is_rare(heap), "{code} at {heap}");
        let wide = setup(code, Kernel::best(), 1 << 20);
        let mut scan = Scan::resume(wide, &snapshots.load(stops[0]).unwrap(), &snapshots).unwrap();
        while scan.len() < stops[1] {
            scan.step(stops[1], &snapshots).unwrap();
        }
        assert_equals_table(ScanFigures::new(wide, &scan.snapshot().unwrap()), &table);
    }
}

#[test]
fn a_dense_game_is_refused_unless_it_is_asked_for() {
    let setup = setup(".06", Kernel::best(), 1 << 12);
    assert_eq!(scan(setup, &[5000], &Snapshots::default()).err(), Some(Halt::NotSparse));
    let snapshots = Snapshots::default();
    scan(setup, &[1 << 12], &snapshots).unwrap();
    let wide = self::setup(".06", Kernel::best(), 1 << 13).taking_dense_games();
    let mut scan = Scan::resume(wide, &snapshots.load(1 << 12).unwrap(), &snapshots).unwrap();
    while scan.len() < 5000 {
        scan.step(5000, &snapshots).unwrap();
    }
    assert_equals_table(ScanFigures::new(wide, &scan.snapshot().unwrap()), &table(".06", 5000));
}

/// With these windows the table is no longer whole when the period shows, so the recurrence proves it.
#[test]
fn periods_by_recurrence_are_those_of_guy_and_smith() {
    for (code, window, period, preperiod) in [
        (".356", 1 << 12, 142, 7315),
        (".127", 1 << 15, 4, 46_578),
        // Its first value of 64 comes beyond the window, at heap 22778, and gives the mask another bit.
        (".56", 1 << 14, 144, 326_640),
        (".16", 1 << 15, 149_459, 105_351),
    ] {
        let proof_len = 2 * preperiod + 2 * period + 3;
        let theorem = NimValues::new(&table(code, proof_len), proof_len).unwrap().period.unwrap();
        assert_eq!((theorem.period, theorem.preperiod), (period, preperiod), "{code}");
        // With no snapshots, and with many to bisect.
        for stops in [vec![1 << 20], (1..=30).map(|stop| stop * proof_len / 20).chain([1 << 20]).collect()] {
            let setup = setup(code, Kernel::best(), window);
            let snapshots = Snapshots::default();
            let end = scan(setup, &stops, &snapshots).unwrap();
            assert_eq!(end.period(), Some(theorem), "{code}");
            assert!(end.len() > 2 * window + window / 4, "{code} may have been proved from a whole table");
            assert_eq!(Scan::confirms_period(setup.verifying(), &end, &snapshots), Ok(true), "{code}");
        }
    }
}

#[test]
fn a_short_period_ends_a_scan_even_of_a_dense_game() {
    let setup = setup("kayles", Kernel::best(), 1 << 26);
    let snapshots = Snapshots::default();
    let end = scan(setup, &[1 << 40], &snapshots).unwrap();
    assert_eq!((end.len(), end.period().map(|found| (found.period, found.preperiod))), (1024, Some((12, 71))));
    assert_eq!(Scan::confirms_period(setup.verifying(), &end, &snapshots), Ok(true));
}
