//! What people type and save, and what must come of it.

use std::time::Duration;

use mexwave_games::Position;

use super::text::{Parsed, decode};
use super::*;

/// The same lines as editors, spreadsheets and chat programs save them.
fn as_saved(clean: &str) -> Vec<Vec<u8>> {
    let double_spaced = clean.replace('\n', "\n\n").into_bytes();
    [as_saved_with_no_gaps(clean), vec![double_spaced]].concat()
}

/// Those of them that have no blank line between two others.
fn as_saved_with_no_gaps(clean: &str) -> Vec<Vec<u8>> {
    let windows = clean.replace('\n', "\r\n");
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
    let texts = [
        clean.into(),
        clean.trim_end().into(),
        clean.replace('\n', "\r"),
        clean.replace('\n', "\r\r\n"),
        format!("\u{feff}{windows}"),
        format!("\n\n{}\n", clean.replace('\n', " \t\n")),
        format!("sep=;\n{clean}"),
        format!("# made in 2024, by 3 people\n{}", clean.replace('\n', " // fine\n")),
        format!("My favourite game\n{clean}"),
        format!("```text\n{clean}```\n"),
    ];
    let encoded = [
        utf16(&format!("\u{feff}{windows}"), u16::to_le_bytes),
        utf16(&format!("\u{feff}# é\n{windows}"), u16::to_be_bytes),
        [b"# caf\xe9\n", clean.as_bytes()].concat(),
    ];
    texts.map(String::into_bytes).into_iter().chain(encoded).collect()
}

fn read<T>(bytes: impl Into<Vec<u8>>, parse: fn(&str) -> Result<Parsed<T>, String>) -> Result<T, String> {
    Ok(parse(&decode(&bytes.into())?)?.value)
}

pub(super) fn positions_of_heaps(bytes: &[u8]) -> Result<Vec<Vec<u64>>, String> {
    let mut lines = HeapLines::new(bytes, drop);
    let mut all = Vec::new();
    while let Some(heaps) = lines.next(|| Ok(())).map_err(|error| error.to_string())? {
        all.push(heaps.to_vec());
    }
    Ok(all)
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: Result<T, impl ToString>, cause: &str) {
    let message = result.map_err(|error| error.to_string()).unwrap_err();
    assert!(message.contains(cause), "'{message}' does not say '{cause}'");
}

#[test]
fn numbers_are_exact_or_refused() {
    for text in ["2500000", "2_500_000", "2,500,000", "2.5e6", "25E+5", " +2500000.0 ", "250000000e-2"] {
        assert_eq!(number(text), Ok(2_500_000), "{text}");
    }
    assert_eq!(["10^6", "2**30", "9.007199254740993e15"].map(number), [1_000_000, 1 << 30, (1 << 53) + 1].map(Ok));
    for (text, cause) in [
        ("-5", "negative"),
        ("1.5", "whole"),
        ("1e30", "large"),
        ("2^64", "large"),
        ("1,00", "threes"),
        ("1.000", "point"),
    ] {
        assert_refused(number(text), cause);
    }
    assert_eq!(["30x2e1", "7"].map(board_size), [Ok((30, 20)), Ok((7, 7))]);
    assert_eq!(["1h30m", "500ms", "2"].map(duration), [5_400_000, 500, 2000].map(|ms| Ok(Duration::from_millis(ms))));
}

#[test]
fn move_files_give_one_set_however_they_are_saved() {
    for clean in [
        "1\n4\n9\n1296\n",
        "1296;9;9;0;4\n1\n",
        "[1, 4, 9, 1296]\n",
        "1\t4\t9\t\"1,296\"\n",
        "1 4 9 1.296E+03\n",
        "0 0\n1 1\n2 4\n3 9\n4 1296\n",
        "moves = [1,\n 4,\n 9, 1296]\n",
        "[1] 1 4 9\n[4] 1296\n",
        "[1]    1    4\n[3]    9 1296\n",
        "x <- c(1L, 4L, 9L, 1296L)\n",
        "\"\",\"x\"\n\"1\",1\n\"2\",4\n\"3\",9\n\"4\",1296\n",
        "array([   1.,    4.,\n   9., 1296.], dtype=float32)\n",
        "[np.int64(1), np.int64(4), np.int64(9), np.int64(1296)]\n",
        "ans =\n Columns 1 through 3\n 1 4 9\n Column 4\n 1296\n",
        "%1 = [1, 4, 9, 1296]\n",
        "Out[1]= {1, 4, 9, 1296}\n",
        "{{1, 1}, {2, 4}, {3, 9}, {4, 1296}}\n",
        "$S = \\{1,4,9,1296\\}$\n",
        "{\n \"moves\": [\n 1,\n 4,\n 9,\n 1296\n ]\n}\n",
        "{\"moves\": [1, 4, 9, 1296]}\n",
        "{'take': [1, 4, 9, 1296]}\n",
        "1) 1\n2) 4\n3) 9\n4) 1296\n",
        "1,\n4,\n9,\n1296,\n",
        "1 1\n2 4\n3 9\n4 1296\n5 51090942171709440000\n",
        "n,a(n)\n1,1\n2,4\n3,9\n4,1296\n",
    ] {
        for bytes in as_saved(clean) {
            let set = read(&bytes[..], moves::parse_file).map(|set| set.to_string());
            assert_eq!(set.as_deref(), Ok("1,4,9,1296"), "{}", bytes.escape_ascii());
        }
    }
}

#[test]
fn a_doubtful_move_file_is_refused_with_its_line() {
    for (text, cause) in [
        ("1\n4\n1,296\n", "line 3: '1,296' could be one move or several"),
        ("1 1\n2 4\n4 16\n5 25\n", "line 3: this could be a b-file"),
        ("1\n1.23E+11\n", "line 2: '1.23E+11' is no move: a spreadsheet"),
        ("move\nNaN\n4\n", "line 2: 'NaN' is no move"),
        ("move\n#DIV/0!\n4\n", "line 2: '#DIV/0!' is no move"),
        ("move\n１\n4\n", "line 2: '１' is no move"),
        ("move\nabout 1\n4\n", "line 2 could be a title or moves"),
        ("# nothing\n", "no moves"),
        ("n,move\n1,\n2,\n3,\n4,\n", "line 2: the first column counts the lines, and the second is empty"),
        ("n,move\n1,1\n2,\n3,9\n", "line 3: this could be a b-file"),
        ("1,296\n2,500\n3,600\n", "line 1: '1,296' could be one move or several"),
        ("n,move\nNaN,1\n2,4\n3,9\n", "line 2: 'NaN' is no move"),
        ("moves = 1\n4\n9\n", "line 1 could be a title or data"),
        ("moves 1,\n4\n", "line 1 could be a title or moves"),
        ("a = [1, 4]\nb = [9]\n", "line 1 could be a title or data"),
        ("[1, 4,\n9", "line 1: its bracket has no closing ']'"),
        ("[1] 1 4\n[5] 25\n", "line 2: [5] looks like an index"),
        ("range(1, 5)\n", "line 1 could be"),
        ("{\"moves\": [1, 4], \"heap\": 9}\n", "is no move"),
        ("{\"except\": [1, 4]}\n", "may change what follows"),
        ("[1, 4, ..., 81]\n", "line 1: '...' is no move: it stands for moves that are left out"),
        ("1\n4\0\0\0\0\n", "not plain text"),
        ("1\0\n\x004\0\n\0", "not plain text, so save it as text or CSV, in UTF-8"),
        ("PK\x03\x04\0\0", "not plain text"),
    ] {
        assert_refused(read(text, moves::parse_file), cause);
    }
    for (text, cause) in [("1,000", "only separate"), ("1..5", "write it as 1-5"), ("0.137", "octal game")] {
        assert_refused(text.parse::<SetText>(), cause);
    }
}

#[test]
fn printed_sets_are_read_on_the_command_line_and_from_pandas() {
    for text in ["S = {1,4,9}", "\\{1,4,9\\}", "Out[1]= {1, 4, 9}", "c(1, 4, 9)", "[1] 1 4 9"] {
        assert_eq!(text.parse::<SetText>().unwrap(), "1,4,9".parse().unwrap(), "{text}");
    }
    for text in ["0    1\n3    4\n8    9\nName: m, dtype: int64\n", ",0\n0,1\n1,4\n2,9\n"] {
        assert_eq!(read(text, moves::parse_file).unwrap().to_string(), "1,4,9", "{text}");
    }
}

#[test]
fn position_files_give_one_position_however_they_are_saved() {
    let expected = Position::new(3, vec![true, false, true, false, false, true]).unwrap();
    assert!(expected.is_white(1, 2) && !expected.is_white(1, 1));
    for clean in [
        "O.O\n..O\n",
        "o . o\n  . . o\n",
        "1,0,1\n0,0,1\n",
        "\"W\";\"B\";\"W\"\nb;b;w\n",
        "[[1 0 1]\n [0 0 1]]\n",
        "○●○\n●●○\n",
        "H T H\nT T H\n",
        "[[1, 0, 1], [0, 0, 1]]\n",
        "[[1. 0.\n  1.]\n [0. 0.\n  1.]]\n",
        "board = array([[ True, False,  True],\n  [False, False,  True]])\n",
        "1.000000e+00 0.000000e+00 1.000000e+00\n0.000000e+00 0.000000e+00 1.000000e+00\n",
        "{{1,0,1},{0,0,1}}\n",
        "1E+00,0E+00,1E+00\n0.00E+00,0,1\n",
        "A = [1 0 1; 0 0 1];\n",
        "[1;0;1]\n[0;0;1]\n",
        "     [,1] [,2] [,3]\n[1,]    1    0    1\n[2,]    0    0    1\n",
        "[\"O.O\", \"..O\"]\n",
        "1 0 1;\n# the bottom row\n0 0 1;\n",
        "\"O.O\",\n\"..O\"\n",
        "\tO.O\n\t..O\n",
        "[\n [1, 0, 1],\n\n [0, 0, 1]\n]\n",
        "{\"board\": [[1, 0, 1], [0, 0, 1]]}\n",
    ] {
        for bytes in as_saved_with_no_gaps(clean) {
            assert_eq!(read(&bytes[..], position::parse), Ok(expected.clone()), "{}", bytes.escape_ascii());
        }
    }
}

#[test]
fn a_doubtful_position_is_refused_with_its_line() {
    for (text, cause) in [
        ("OO\nOOO\n", "line 2 has 3 disks, but line 1 has 2"),
        ("OOXO\nOOOO\n", "line 1, character 3: 'X' is no disk"),
        ("XXXX\nOOOO\n", "line 1, character 1"),
        ("NaN,1,0\n1,1,0\n", "line 1, character 1"),
        ("O#O\nO#O\n", "line 1: # begins a comment"),
        ("OOO\n###\n", "line 2: # begins a comment"),
        ("OO\nO0\n", "line 2: the letter O"),
        ("1.0,0.5\n", "line 1, character 7: '5' is no disk"),
        ("1,,\n,1,\n", "line 1 has an empty cell"),
        (",1,0\n,0,1\n", "line 1 has an empty cell"),
        ("1;0;\n0;1;\n", "line 1 has an empty cell"),
        ("1\t0\t\n0\t1\t\n", "line 1 has an empty cell"),
        ("O,\nO,\n", "line 1 has an empty cell"),
        ("O.\n\n.O\n", "line 2 has no disks, and could part two boards"),
        ("1,0\n0,1\n,\n1,1\n", "line 3 has no disks"),
        ("# Board 1\nO.\n# Board 2\n.O\n", "line 3 has no disks"),
        ("```\nO.\n```\n```\n.O\n```\n", "line 4 has no disks"),
        ("[[1, 0]]\n[[0, 1]]\n", "line 2: a second list of rows"),
        ("[1 0; 0 1]\n[1 1; 0 0]\n", "line 2: a second list of rows"),
        ("1,,0\n,1,0\n1,0,\n", "line 1 has an empty cell"),
        ("\t1\t0\n1\t0\t\n", "line 1 has an empty cell"),
        ("[[1 1 ... 1 1]\n [1 1 ... 1 1]]\n", "line 1: '...' stands for disks"),
        ("[[[1, 0]], [[0, 1]]]\n", "line 1: a board is a list of rows"),
        ("[[1, 0], [1]]\n", "line 1 has 1 disks"),
        ("O.O,..O\n", "line 1: a cell has several disks"),
        ("O O\n OO\n", "line 2 does not line up"),
        ("", "no row of disks"),
    ] {
        assert_refused(read(text, position::parse), cause);
    }
}

#[test]
fn lines_of_heaps_are_read_however_they_are_saved() {
    for bytes in as_saved("4\n7, 2^5;1e2\n1,000,000 + 3\n\"1,296\",5\n") {
        let expected = [&[4][..], &[7, 32, 100], &[1_000_000, 3], &[1296, 5]];
        assert_eq!(positions_of_heaps(&bytes).unwrap(), expected, "{}", bytes.escape_ascii());
    }
    let lists = positions_of_heaps(b"[[1, 2], [3, 4]]\nheaps = [5,\n6]\n[1] 7 8\n");
    assert_eq!(lists.unwrap(), [[1, 2], [3, 4], [5, 6], [7, 8]]);
    for (text, cause) in [
        ("[1, 2,\n3", "line 1: its bracket has no closing"),
        ("1\r\n100,200\r\n", "line 2: '100,200' could be one heap or several"),
        ("1 000\n", "line 1: '000' looks like the end"),
        ("0 0\n1 2\n", "line 2: the first column counts up"),
        ("# b-file\n7 17\n8 20\n9 22\n", "line 4: the first column counts up"),
        (",a,b\n0,4,7\n1,5,9\n", "line 3: the first column counts up"),
        ("index,value\n5,12\n", "line 1: it heads indexes and values"),
        (",0\n0,4\n", "line 1: it heads indexes and values"),
        ("4\nfive\n", "line 2: 'five' is no heap"),
        ("#N/A,5\n", "line 1: '#N/A' is no heap"),
        (&"1".repeat(2 << 20), "line 1: it is longer"),
    ] {
        assert_refused(positions_of_heaps(text.as_bytes()), cause);
    }
}

#[test]
fn pairs_of_heaps_that_cannot_be_numbered_lines_are_positions() {
    for text in ["1 + 5\n2 + 5\n3 + 5\n", "[[1, 5], [2, 5], [3, 5]]\n", "{\"heaps\": [1, 5]}\n2 5\n3 5\n"] {
        assert_eq!(positions_of_heaps(text.as_bytes()).unwrap(), [[1, 5], [2, 5], [3, 5]], "{text}");
    }
    assert_eq!(positions_of_heaps(b"1 5\n2 5\n2 6\n3 6\n4 6\n").unwrap().len(), 5);
}

/// If each row searched the whole line, this would take hours.
#[test]
fn a_board_may_have_all_its_rows_on_one_line() {
    const HEIGHT: usize = 400_000;
    for (row, between) in [("[1., 0.]", ", "), ("1 0", "; "), ("\"O.\"", ",")] {
        let text = format!("[{}]", vec![row; HEIGHT].join(between));
        assert_eq!(read(text, position::parse), Ok(Position::new(2, [true, false].repeat(HEIGHT)).unwrap()), "{row}");
    }
}

#[test]
fn a_label_or_a_title_that_may_change_the_meaning_is_refused() {
    let labels = ["except=", "not: ", "any-but:", "max=", "maxTake = ", "S != ", "m <= ", "S -= ", "up to: ", "no = "];
    for label in labels.into_iter().chain(["can't take: ", "non-moves = ", "invalid: "]) {
        assert_refused(format!("{label}2,3").parse::<SetText>(), "may change what follows");
        assert_refused(read(format!("{label}2,3\n"), moves::parse_file), "line 1: ");
        assert_refused(positions_of_heaps(format!("{label}[2,3]\n").as_bytes()), "may change what follows");
    }
    for title in ["All moves except these", "Forbidden", "max", "multiples of", "Do NOT take:"] {
        assert_refused(read(format!("{title}\n2\n3\n"), moves::parse_file), "may change what follows");
    }
    let plain = ["S = ", "moves = ", "primes = ", "x <- ", ">>> take = ", "primes_minus_one = ", "Out[1]= ", "S := "];
    for (label, notes) in plain.map(|label| (label, 0)).into_iter().chain([("odd ones: ", 1), ("verboten=", 1)]) {
        let Ok(SetText::Typed(Parsed { value: set, notes: found, .. })) = format!("{label}2,3").parse() else {
            panic!("{label}")
        };
        assert_eq!((set.to_string(), found.len()), ("2-3".to_owned(), notes), "{label}");
        assert_eq!(moves::parse_file(&format!("{label}[2,3]\n")).unwrap().notes.len(), notes, "{label}");
    }
    for label in ["let moves: Vec<u64> = ", "**Moves**: ", "moves <<- ", "S* = ", "Take one of: ", "step_sizes = "] {
        assert_eq!(read(format!("{label}2, 5, 7\n"), moves::parse_file).unwrap().to_string(), "2,5,7");
    }
    for title in ["Smallest set with period 22", "step", "Primes up to 100", "No", "primes minus one", "No. of stones"]
    {
        assert_eq!(read(format!("{title}\n2\n3\n"), moves::parse_file).unwrap().to_string(), "2-3");
    }
}

#[test]
fn lines_are_the_same_however_the_stream_is_cut() {
    struct ByteByByte<'a>(&'a [u8]);
    impl std::io::Read for ByteByByte<'_> {
        fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
            self.0.read(&mut buffer[..1])
        }
    }
    for bytes in as_saved("2\n4 7\nfive\n") {
        let mut lines = HeapLines::new(ByteByByte(&bytes), drop);
        assert_eq!(lines.next(|| Ok(())).unwrap(), Some(&[2][..]));
        assert_eq!(lines.next(|| Ok(())).unwrap(), Some(&[4, 7][..]));
        assert_eq!(lines.next(|| Ok(())).unwrap_err().to_string(), positions_of_heaps(&bytes).unwrap_err());
    }
}

#[test]
fn a_moment_is_in_utc_unless_it_says_otherwise() {
    let eight_o_clock = std::time::UNIX_EPOCH + Duration::from_secs(1_798_185_600);
    for text in ["2026-12-25T08:00", "2026-12-25 08:00:00", "2026-12-25T08:00Z", "2026-12-25T10:00+02:00"] {
        assert_eq!(moment(text), Ok(eight_o_clock), "{text}");
    }
    assert_eq!(moment("2026-12-25"), Ok(eight_o_clock - Duration::from_secs(8 * 3600)));
    assert!(moment("2026").is_err() && moment("2026-12-25T08:00[Asia/Tokyo]").is_err() && moment("12h ago").is_ok());
}
