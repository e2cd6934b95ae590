//! The report's three forms and the live page, without a browser. `.ci/browser_check.sh` tries them in one.

use std::fs;
use std::io::{Read, Write};
use std::net::TcpStream;

use serde_json::{Value, json};

use crate::support::{Sandbox, wait_until};

const NAME: &str = "<b>\"&'</td>";
const ESCAPED: &str = "&lt;b&gt;&quot;&amp;'&lt;/td&gt;";

fn printed(sandbox: &Sandbox, arguments: &str) -> String {
    sandbox.run(arguments).expect(0, "").stdout.clone()
}

fn published(sandbox: &Sandbox, extension: &str) -> String {
    fs::read_to_string(sandbox.path("mexwave-run/report").with_extension(extension)).unwrap()
}

/// The text of a page, as a reader would copy it.
fn copied(page: &str) -> String {
    page.split('<').filter_map(|piece| Some(piece.split_once('>')?.1)).collect()
}

fn ask(address: &str, request: &str) -> String {
    let mut stream = TcpStream::connect(address).unwrap();
    let mut answer = String::new();
    write!(stream, "{request} HTTP/1.1\r\nHost: {address}\r\nConnection: close\r\n\r\n").unwrap();
    stream.read_to_string(&mut answer).unwrap();
    answer
}

#[test]
fn the_page_shows_the_figures_of_the_json_and_needs_nothing_else() {
    let sandbox = Sandbox::new();
    let text = printed(&sandbox, "run --board 100 --stones 1e6 --nim-values 1e4");
    let [page, report] = ["html", "json"].map(|extension| published(&sandbox, extension));
    let report: Value = serde_json::from_str(&report).unwrap();
    assert_eq!(text, published(&sandbox, "txt"));
    assert_eq!(printed(&sandbox, "report --format html").trim_end(), page);

    for figure in
        ["W(100) = 31395", "cold heaps = 13952", "mexwave run --board 100 --stones 1000000 --nim-values 10000"]
    {
        assert!(text.contains(figure) && copied(&page).contains(figure), "{figure}");
    }
    for game in ["stones", "nim_values"] {
        assert!(
            page.contains(&format!("<sup>{:.3}</sup>", report[game]["fit"]["exponent"].as_f64().unwrap())),
            "{game}"
        );
    }
    let count = |list: &Value| list.as_array().unwrap().len();
    let points = count(&report["stones"]["growth"]) + count(&report["nim_values"]["first_occurrences"]) - 1;
    assert_eq!(page.matches("class=\"point\"").count(), points);
    assert_eq!(page.matches("class=\"bar\"").count(), 5 + 7 + 13);
    assert_eq!(page.matches("class=\"felt\"").count(), count(&report["flip"]["small_board"]["moves"]));
    assert_eq!(report["flip"]["small_board"]["winning_move_count"], json!(8));
    assert!(page.contains("<span>31</span><span>395</span>") && !page.contains('`'));
    let places = ["small-board", "factors", "scatter", "reproduce", "merge", "workers"];
    assert!(places.map(|id| page.find(&format!("id=\"{id}\"")).unwrap()).is_sorted());
    assert!(!["<script", "src=", "http:", "https:", "url("].iter().any(|fetch| page.contains(fetch)));
}

#[test]
fn jobs_with_next_to_nothing_to_plot_have_sound_pages() {
    let jobs = [
        "--stones 0 --nim-values 0",
        "--board 2",
        "--board 1x9",
        "9 --nim-values 9 --take 50 --widths 50",
        "--stones 999 --nim-values 999 --take all",
    ];
    for job in jobs {
        let sandbox = Sandbox::new();
        printed(&sandbox, &format!("run {job}"));
        let page = published(&sandbox, "html");
        assert!(
            page.contains("id=\"answers\"") && !["NaN", "inf\"", "=\"-1"].iter().any(|odd| page.contains(odd)),
            "{job}"
        );
    }
}

#[test]
fn a_page_is_headed_by_its_game_and_leaves_out_charts_of_little() {
    for (launch, heading, charts) in [
        ("run 20", "The Flipping Game and Stone Game IV", 0),
        ("run --stones 1000 --nim-values 1000 --code 0.77", "Kayles: period 12", 2),
        ("run --stones 30 --take 1,2", "Subtraction game 1-2: who wins has period 3", 0),
        ("run --nim-values 5 --code grundy", "Grundy's game", 0),
    ] {
        let sandbox = Sandbox::new();
        printed(&sandbox, launch);
        let page = published(&sandbox, "html");
        assert!(page.contains(&format!("<h1>{heading}</h1>")), "{launch}");
        assert_eq!(page.matches("<svg").count() - page.matches("class=\"felt\"").count(), charts, "{launch}");
    }
}

#[test]
fn the_live_page_is_read_only_and_keeps_secrets_and_names_stay_text() {
    let sandbox = Sandbox::new();
    let coordinator = sandbox.coordinator("100 --http 0");
    let log = coordinator.log();
    let address =
        log.lines().find_map(|line| Some(line.split_once("http://")?.1.trim_end_matches('/').to_owned())).unwrap();
    assert!(address.starts_with("127.0.0.1:"), "{address}");

    wait_until("the page", || ask(&address, "GET /").contains("waiting for workers"));
    let waiting = ask(&address, "GET /");
    let join = fs::read_to_string(sandbox.path("mexwave-run/join")).unwrap();
    let secret = join.lines().find_map(|line| line.strip_prefix("secret ")).unwrap();
    assert!(!waiting.contains(&secret[..16]) && !waiting.contains(&secret[secret.len() - 16..]));
    assert!(ask(&address, "POST /").starts_with("HTTP/1.1 405"));
    assert!(ask(&address, "GET /join").starts_with("HTTP/1.1 404"));

    let status = ask(&address, "GET /status.json");
    let metrics = ask(&address, "GET /metrics");
    let status: Value = serde_json::from_str(status.split_once("\r\n\r\n").unwrap().1).unwrap();
    assert_eq!([&status["format"], &status["waiting_for_workers"]], [&json!(1), &json!(true)]);
    for line in ["mexwave_workers{state=\"working\"} 0", "mexwave_needed_entries{table=\"width table\"} 101"] {
        assert!(metrics.lines().any(|other| other == line), "{metrics}");
    }

    let _worker = sandbox.worker(NAME);
    coordinator.wait().expect(0, "");
    let page = published(&sandbox, "html");
    assert!(page.contains(ESCAPED) && !page.contains(NAME));
    assert!(published(&sandbox, "txt").contains(NAME));
}
