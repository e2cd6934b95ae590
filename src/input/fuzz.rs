//! Seeded random input for every parser. None may panic, or take memory out of proportion to its input.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use mexwave_proto::{Credentials, Join};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};

use super::tests::positions_of_heaps;
use super::text::decode;
use super::*;

thread_local! {
    /// The bytes that this thread holds, and the most that it has held.
    static HELD: Cell<(isize, isize)> = const { Cell::new((0, 0)) };
}

struct Watched;

fn record(change: isize) {
    let (now, peak) = HELD.get();
    HELD.set((now + change, peak.max(now + change)));
}

// SAFETY: every call is passed on to the system's allocator as it came.
unsafe impl GlobalAlloc for Watched {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        record(layout.size() as isize);
        // SAFETY: the caller's promises are those that this call needs.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        record(-(layout.size() as isize));
        // SAFETY: as above.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Watched = Watched;

/// Runs a parser on `len` bytes. It may take a read buffer, and a few words for each byte.
fn bounded<T>(len: usize, parse: impl FnOnce() -> T) -> T {
    HELD.set((0, 0));
    let result = parse();
    let peak = HELD.get().1 as usize;
    assert!(peak <= (1 << 17) + 64 * len, "{peak} bytes were taken for {len}");
    result
}

/// Text made of the pieces that the parsers look for, since random characters seldom get past their first check.
fn near_misses(most_pieces: usize) -> impl Strategy<Value = String> {
    const PIECES: &str = "0~1~2~7~000~999~4294967296~18446744073709551615~99999999999999999999999~32767~e~E+~e-~^~**~\
        .~,~_~'~-~+~x~×~−~–~ ~ ~\t~;~\"~\n~\n~\r~#~//~#N/A~```~\u{feff}~\u{a0}~\0~ms~s~h~d~O~O~W~b~○~１~title~@~all~none~[~]~[~]~(~)~{~}~\\~=~:~[1] ~c(~1.~True~game~game,~take ~code ~sep=";
    let piece = prop_oneof![12 => select(PIECES.split('~').collect::<Vec<_>>()).prop_map(String::from), 1 => ".{0,3}"];
    prop::collection::vec(piece, 0..most_pieces).prop_map(|pieces| pieces.concat())
}

fn files() -> impl Strategy<Value = Vec<u8>> {
    prop_oneof![
        3 => near_misses(30).prop_map(String::into_bytes),
        1 => near_misses(30).prop_map(|text| text.encode_utf16().flat_map(u16::to_le_bytes).collect()),
        1 => "([O.#, ]{0,5}\n){0,5}|(-?[0-9]{1,2}[ ,][0-9]{1,4}\n){0,6}".prop_map(String::into_bytes),
        1 => prop::collection::vec(any::<u8>(), 0..60),
    ]
}

proptest! {
    #![proptest_config(Config { cases: 1500, rng_seed: RngSeed::Fixed(459), failure_persistence: None, ..Config::default() })]

    #[test]
    fn arguments(text in near_misses(7)) {
        bounded(text.len(), || {
            if let Ok(value) = number(&text) {
                assert_eq!(heap(&text).ok(), Some(value));
            }
            assert!(signed_number(&text).is_err() || text.contains(|c: char| c.is_ascii_digit()));
            assert!(duration(&text).ok().is_none_or(|time| std::time::Instant::now().checked_add(time).is_some()));
            assert!(board_size(&text).ok().is_none_or(|(w, h)| w.min(h) >= 1 && w.max(h) <= 1 << 32));
            if let Ok(SetText::Typed(Parsed { value: set, .. })) = text.parse() {
                assert_eq!(set.to_string().parse().ok(), Some(SetText::Typed(Parsed::new(set, Vec::new()))));
            }
        });
    }

    #[test]
    fn every_spelling_of_a_number_is_exact(value: u64, shift in 0_u32..64) {
        let value = value >> shift;
        let digits = value.to_string();
        let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
        let scientific = format!("{}.{}0e{}", &digits[..1], &digits[1..], digits.len() - 1);
        for text in [groups.join(","), groups.join("_"), scientific, format!("{digits}00e-2"), format!("{digits}^1")] {
            prop_assert_eq!(number(&text), Ok(value), "{}", text);
        }
    }

    #[test]
    fn files_of_moves_games_positions_and_heaps(bytes in files()) {
        let faults = bounded(bytes.len(), || {
            let text = decode(&bytes);
            let moves = text.clone().and_then(|text| moves::parse_file(&text)).err();
            let games = text.clone().and_then(|text| games::parse(&text)).err();
            [moves, games, text.and_then(|text| position::parse(&text)).err(), positions_of_heaps(&bytes).err()]
        });
        for fault in faults.into_iter().flatten() {
            prop_assert!(!fault.contains(char::is_control) && fault.len() < 600, "{:?}", fault);
        }
    }

    #[test]
    fn a_mangled_join_file_never_gives_other_keys(at: Index, cut in 0_usize..12, junk in files()) {
        thread_local!(static JOIN: Join = Credentials::generate().unwrap().join("localhost:7459".into()));
        let join = JOIN.with(Join::clone);
        let mut bytes = join.to_text().into_bytes();
        let start = at.index(bytes.len());
        bytes.splice(start..bytes.len().min(start + cut), junk);
        if let Ok(mut read) = bounded(bytes.len(), || Join::parse(&bytes)) {
            read.address.clone_from(&join.address);
            prop_assert_eq!(read, join);
        }
    }
}

#[test]
fn vast_ranges_and_endless_repeats_take_little_memory() {
    let text = "1-18446744073709551615\n7\n".repeat(100_000);
    assert_eq!(bounded(0, || moves::parse_file(&text)).unwrap().value.runs(), Some(&[(1, u64::MAX)][..]));
}
