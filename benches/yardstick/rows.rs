//! Every speed target, as a row of the table.

use anyhow::{Context, Result};
use mexwave_games::{Axis, Board, Kernel, Nimber, TableSpec, solve_table};

use crate::trial::{Case, Trial, Way};

/// What a row states of its trial's time.
pub enum Goal {
    /// It is at least each of these many times faster than another trial.
    Faster(Trial, &'static [f64]),
    /// It takes at most this many times as long as other trials do on average.
    NoSlower(Vec<Trial>, f64),
    Seconds(f64),
    NanosecondsEach(u64, f64),
    /// No worker sends and receives more bytes than this, or no worker receives more.
    BytesBothWays(f64),
    BytesToEach(f64),
    /// Its time does not matter, but its answer is that of another trial.
    Agrees(Trial),
}

pub struct Row {
    /// For filters.
    pub name: &'static str,
    pub trial: Trial,
    pub goal: Goal,
    /// The most memory that it may take, in bytes.
    pub memory: Option<f64>,
}

impl Row {
    /// What it is compared with, then the trial itself.
    pub fn trials(&self) -> Vec<Trial> {
        let others = match &self.goal {
            Goal::Faster(other, _) | Goal::Agrees(other) => std::slice::from_ref(other),
            Goal::NoSlower(others, _) => others,
            Goal::Seconds(_) | Goal::NanosecondsEach(..) | Goal::BytesBothWays(_) | Goal::BytesToEach(_) => &[],
        };
        [others, &[self.trial]].concat()
    }
}

/// The rows. If `quick`, their jobs are small, and say nothing about the targets.
pub fn all(quick: bool) -> Result<Vec<Row>> {
    let side = |side: u64| if quick { side / 10 } else { side };
    let heaps = |heaps: u64| if quick { heaps >> 7 } else { heaps };
    let run = |threads| Way::Run { threads, kernel: "auto" };
    let avx2 = |threads| Way::Run { threads, kernel: "avx2" };
    let nim_values = Case::NimValues(if quick { 1 << 19 } else { 1 << 22 });
    let row = |name, case, way, goal| {
        let memory = matches!(way, Way::Run { .. }).then(|| memory_bound(case));
        Row { name, trial: (case, way), goal, memory }
    };
    let against_yardstick =
        |name, case, way, targets| row(name, case, way, Goal::Faster((case, Way::Yardstick), targets));
    let two_workers =
        |name, case, targets| row(name, case, Way::Workers(2), Goal::Faster((case, Way::Workers(1)), targets));

    let second_thread = |case| row("second-thread", case, run(2), Goal::NoSlower(vec![(case, run(1))], 1.0));

    let small = Case::Board(side(1_000_000));
    let middle = Case::Board(side(4_000_000));
    let large = Case::Board(side(10_000_000));
    let (dense, neighbours) = board_with_many_targets(1_000_000)?;
    let neighbours = neighbours.map(|side| (Case::Board(side), run(1)));
    let fibonacci = side(side(1_000_000_000));
    let crowd = Way::Workers(side(200) as u32);
    let code =
        |code, mask, max_heap: u64| Case::Code { code, mask, max_heap: if quick { max_heap >> 3 } else { max_heap } };
    let officers = code("0.6", "1ee", 1 << 21);
    let dense_code = code("0.06", "3a0", 1 << 17);
    let for_code = |avx2, avx512| if Kernel::best().name() == "avx512" { avx512 } else { avx2 };
    let mut rows = vec![
        row("start-up", Case::Both(100), run(2), Goal::Seconds(0.1)),
        against_yardstick("small-board", small, run(2), &[7.0]),
        against_yardstick("one-thread", middle, run(1), &[8.0, 25.0]),
        against_yardstick("two-threads", middle, run(2), &[6.5, 13.0]),
        against_yardstick("avx2-small-board", small, avx2(1), &[8.0]),
        against_yardstick("avx2-one-thread", middle, avx2(1), &[15.0]),
        against_yardstick("avx2-two-threads", middle, avx2(2), &[25.0]),
        against_yardstick("avx2-nim-values", nim_values, avx2(1), &[6.0]),
        against_yardstick("avx2-stones", Case::Stones(heaps(1 << 27)), avx2(1), &[30.0]),
        against_yardstick("portable", middle, Way::Run { threads: 1, kernel: "portable" }, &[1.3]),
        row("many-targets", Case::Board(dense), run(1), Goal::NoSlower(neighbours.into(), 1.5)),
        against_yardstick("stones", Case::Stones(heaps(1 << 30)), run(1), &[5.0, 20.0]),
        against_yardstick("nim-values", nim_values, run(1), &[1.8, 3.0]),
        against_yardstick("code-officers", officers, run(1), for_code(&[4.0], &[10.0])),
        against_yardstick("code-grundy", code("grundy", "fe", 1 << 21), run(1), for_code(&[4.0], &[10.0])),
        against_yardstick("code-few-rares", code("0.167", "3d", 1 << 24), run(1), for_code(&[3.0], &[5.0])),
        against_yardstick("code-dense", dense_code, run(1), for_code(&[6.0], &[12.0])),
        two_workers("code-workers-sparse", officers, &[1.6]),
        two_workers("code-workers-dense", dense_code, &[1.6]),
        row("fibonacci", Case::Fibonacci(fibonacci), run(1), Goal::NanosecondsEach(fibonacci, 100.0)),
        row("queries", Case::Stones(1_000_000), Way::Queries(side(1_000_000)), Goal::Seconds(5.0)),
        row("periodic-query", Case::Command("query stones 1e18 --take 2,5,7"), Way::Alone, Goal::Seconds(0.05)),
        row("survey-rows", Case::Command("survey --moves 3 --largest-up-to 25"), Way::Alone, Goal::Seconds(0.5)),
        against_yardstick("survey-longest", Case::Survey(if quick { 20 } else { 24 }), Way::Alone, &[5.0]),
        Row {
            memory: Some(20e6),
            ..row("period", Case::Command("period --take 2,16,61,75,77"), Way::Alone, Goal::Seconds(0.5))
        },
        two_workers("workers-stones", Case::Stones(heaps(1 << 31)), &[1.7]),
        two_workers("workers-row", Case::Row(side(10_000_000)), &[1.2]),
        two_workers("workers-board", large, &[1.7]),
        // One table, so the second thread can only absorb until it is full.
        second_thread(Case::Column(side(20_000_000))),
        second_thread(nim_values),
        row("remote", large, Way::Workers(1), Goal::NoSlower(vec![(large, run(1))], 1.1)),
        row("traffic-alone", small, Way::Metered(1), Goal::BytesBothWays(2.5e6)),
        row("traffic-four", large, Way::Metered(4), Goal::BytesToEach(14e6)),
        row("frozen", Case::Row(10_000_000), Way::Frozen, Goal::Seconds(2.0)),
        Row { memory: Some(500e6), ..row("crowd", large, crowd, Goal::Agrees((large, Way::Yardstick))) },
    ];
    if let Err(reason) = "avx2".parse::<Kernel>() {
        eprintln!("the avx2 rows are left out: {reason}");
        rows.retain(|row| !row.name.starts_with("avx2"));
    }
    Ok(rows)
}

/// Jobs on one thread against commit 5850e51, with each kernel that this processor has.
pub fn against_the_release() -> Vec<Row> {
    /// Two runs of one program differ by a few percent.
    const LEVEL: &[f64] = &[0.95];
    let row = |name, case, kernel, target| {
        let goal = Goal::Faster((case, Way::Released { kernel }), target);
        Row { name, trial: (case, Way::Run { threads: 1, kernel }), goal, memory: Some(memory_bound(case)) }
    };
    // No yardstick runs here, so no mask is needed.
    let code = |code, max_heap| Case::Code { code, mask: "", max_heap };
    let mut rows = Vec::new();
    for kernel in Kernel::available().into_iter().map(Kernel::name) {
        let with_avx2 = |target: &'static [f64]| if kernel == "avx2" { target } else { LEVEL };
        rows.push(row("release-strip-stand-in", Case::StripStandIn, kernel, with_avx2(&[2.0])));
        rows.push(row("release-nim-stand-in", Case::NimStandIn, kernel, with_avx2(&[1.3])));
        for case in [1_000_000, 2_000_000, 4_000_000].map(Case::Board).into_iter().chain([Case::NimValues(1 << 22)]) {
            rows.push(row("release-level", case, kernel, LEVEL));
        }
        // The rest would take the portable kernel many minutes.
        if kernel != Kernel::PORTABLE.name() {
            rows.push(row("release-level", Case::Board(10_000_000), kernel, LEVEL));
            rows.push(row("release-column", Case::Column(60_000_000), kernel, with_avx2(&[1.3])));
            rows.push(row("release-board-stand-in", Case::BoardStandIn, kernel, LEVEL));
            rows.push(row("release-large", Case::Board(30_000_000), kernel, LEVEL));
            rows.push(row("release-dense", code(".06", 1 << 19), kernel, LEVEL));
        }
    }
    let long_scans = [".106", ".167", ".174"].map(|digits| code(digits, 1 << 27));
    for case in long_scans.into_iter().chain([code(".36", 1 << 24), code("grundy", 1 << 24)]) {
        let goal = Goal::Faster((case, Way::Scan { is_released: true }), LEVEL);
        rows.push(Row {
            name: "release-scan",
            trial: (case, Way::Scan { is_released: false }),
            goal,
            memory: Some(350e6),
        });
    }
    rows
}

/// The most memory that a run may take.
fn memory_bound(case: Case) -> f64 {
    1.25 * table_bytes(case) + 100e6
}

/// Whether a trial takes a minute or so, or more, at full size. Those run in the first round only.
pub fn is_slow(trial: Trial) -> bool {
    match trial {
        (Case::Stones(heap), Way::Yardstick) => heap >= 1 << 28,
        (Case::Board(side), Way::Yardstick) => side >= 10_000_000,
        (Case::Fibonacci(heap), _) => heap >= 1_000_000_000,
        (_, Way::Workers(workers)) => workers >= 200,
        _ => false,
    }
}

/// Two bytes for each value, and eight for each cold heap, of which there are about 0.897·n^0.698 below n.
fn table_bytes(case: Case) -> f64 {
    let bytes = |(spec, len): (TableSpec, u64)| {
        if !spec.kind.holds_values() { 8.0 * 0.897 * (len as f64).powf(0.698) } else { 2.0 * len as f64 }
    };
    case.job().tables().into_iter().map(bytes).sum()
}

/// The side nearest to `near` whose board has a value from 1 to 255, and so 255 targets or more; and on either side of
/// it, the nearest whose board has a larger value.
fn board_with_many_targets(near: u64) -> Result<(u64, [u64; 2])> {
    let first = near - near / 20;
    let last = near + near / 20;
    let table = |axis| solve_table(Kernel::best(), Board::square(last).table(axis), last + 1);
    let across = table(Axis::Width)?;
    let up = table(Axis::Height)?;
    let value = |side: &u64| (Nimber(across.values()[*side as usize]) * Nimber(up.values()[*side as usize])).0;
    let find = || {
        let side =
            (first..=last).filter(|side| (1..256).contains(&value(side))).min_by_key(|side| side.abs_diff(near))?;
        Some((side, [(first..side).rfind(|side| value(side) >= 256)?, (side..=last).find(|side| value(side) >= 256)?]))
    };
    find().context("no board near that size has a value below 256")
}
