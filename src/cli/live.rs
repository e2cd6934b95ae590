//! The report's page, the status and the metrics, served while a job runs. They are read-only and hold no secret.

use std::io::ErrorKind;
use std::net::{SocketAddr, TcpListener};
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, anyhow};
use axum::Router;
use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::middleware::map_response;
use axum::response::{Html, Response};
use axum::routing::get;
use mexwave_coordinator::{Connection, LimitedListener};
use mexwave_games::Table;
use mexwave_games::figures::{NimValues, Stones};
use mexwave_proto::{Status, Timeout};
use parking_lot::Mutex;

use crate::AnyReport;
use crate::Error;
use crate::cli::metrics;
use crate::job::address::host_and_port;
use crate::render;
use crate::report::html;
use crate::report::sections::live_document;

/// The port of a host that is given without one.
const USUAL_PORT: u16 = 7460;
/// An open page asks again each second. If one has asked within this time, the process waits as long at the end, so
/// that it gets the finished report.
const VIEWER_PATIENCE: Duration = Duration::from_millis(1300);
/// A pass over the tables is followed by a rest this many times as long, so that viewers cannot slow a run down.
const REST: u32 = 50;

/// A web server that lasts as long as the process. Telling it something costs a copy; pages are drawn on demand.
pub struct Live {
    url: String,
    site: Arc<Site>,
}

/// What the server's routes show.
#[derive(Default)]
struct Site {
    run: Mutex<RunView>,
    figures: Mutex<Figures>,
    /// Requests wait here for the one thread that draws pages. One whose viewer has gone leaves the queue.
    turn_to_draw: Arc<tokio::sync::Mutex<()>>,
}

#[derive(Clone, Default)]
struct RunView {
    status: Status,
    tables: Vec<Table>,
    final_page: Option<Arc<str>>,
    last_visit: Option<Instant>,
}

#[derive(Default)]
struct Figures {
    stones: Option<Stones>,
    nim_values: Option<NimValues>,
    fresh_until: Option<Instant>,
}

struct Viewers(LimitedListener);

impl axum::serve::Listener for Viewers {
    type Io = Connection;
    type Addr = SocketAddr;

    async fn accept(&mut self) -> (Connection, SocketAddr) {
        self.0.accept().await
    }

    fn local_addr(&self) -> std::io::Result<SocketAddr> {
        self.0.local_addr()
    }
}

impl Live {
    /// Starts serving at `HOST:PORT`. With only a port, the host is loopback.
    pub fn bind(address: &str, timeout: Timeout) -> anyhow::Result<Live> {
        let full = host_and_port("--http", address, USUAL_PORT)?;
        let listener = TcpListener::bind(&full).map_err(|cause| {
            let message = format!("cannot serve the live page at {address:?}: {cause}");
            match cause.kind() {
                // The port may be freed, and the network may still be coming up.
                ErrorKind::AddrInUse | ErrorKind::AddrNotAvailable => {
                    anyhow!("{message}; --http chooses another address")
                }
                _ => Error::invalid(format!("{message}; --http takes PORT or HOST:PORT")).into(),
            }
        })?;
        let url = format!("http://{}/", listener.local_addr()?);
        let runtime = tokio::runtime::Builder::new_current_thread().max_blocking_threads(1).enable_all().build()?;
        let listener = Viewers(runtime.block_on(async { LimitedListener::for_viewers(listener, timeout) })?);
        let site = Arc::new(Site::default());
        let script = ([(header::CONTENT_TYPE, "text/javascript")], include_str!("../report/html/live.js"));
        let routes = Router::new()
            .route(
                "/",
                get(async |State(site): State<Arc<Site>>| {
                    // A pass over large tables takes seconds, in which the other routes must go on answering.
                    let turn = site.turn_to_draw.clone().lock_owned().await;
                    let draw = move || {
                        let _turn = turn;
                        site.page()
                    };
                    tokio::task::spawn_blocking(draw).await.map(Html).map_err(|_| StatusCode::INTERNAL_SERVER_ERROR)
                }),
            )
            .route(
                "/status.json",
                get(async |State(site): State<Arc<Site>>| {
                    let text = serde_json::to_string(&render::versioned(&site.status()));
                    text.map(|text| ([(header::CONTENT_TYPE, "application/json")], text))
                        .map_err(|_| StatusCode::INTERNAL_SERVER_ERROR)
                }),
            )
            .route(
                "/metrics",
                get(async |State(site): State<Arc<Site>>| {
                    let text = metrics::render(&site.status());
                    text.map(|text| ([(header::CONTENT_TYPE, prometheus::TEXT_FORMAT)], text))
                        .map_err(|_| StatusCode::INTERNAL_SERVER_ERROR)
                }),
            )
            .route("/live.js", get(script))
            // A connection that was kept open would be closed by the listener, perhaps in mid-request.
            .layer(map_response(async |response: Response| ([(header::CONNECTION, "close")], response)))
            .with_state(site.clone());
        let serve = move || runtime.block_on(axum::serve(listener, routes).into_future());
        thread::Builder::new().name("live page".into()).spawn(serve).context("cannot start the live page")?;
        Ok(Live { url, site })
    }

    /// Where to point a browser.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// Shows where the run stands.
    pub fn show_status(&self, status: &Status) {
        self.site.run.lock().status.clone_from(status);
    }

    /// Plots these tables from now on, as far as they are finished.
    pub fn show_tables(&self, tables: &[Table]) {
        self.site.run.lock().tables = tables.to_vec();
    }

    /// Shows the finished report, and the last status if it could be read, from now on.
    pub fn show_report(&self, report: &AnyReport, status: Option<Status>) {
        if let Some(status) = &status {
            self.show_status(status);
        }
        self.site.run.lock().final_page = Some(render::html(report).into());
    }
}

impl Drop for Live {
    fn drop(&mut self) {
        let run = self.site.run.lock().clone();
        if run.final_page.is_some() && run.last_visit.is_some_and(|visit| visit.elapsed() < VIEWER_PATIENCE) {
            thread::sleep(VIEWER_PATIENCE);
        }
    }
}

impl Site {
    fn status(&self) -> Status {
        self.run.lock().status.clone()
    }

    fn page(&self) -> String {
        let run = {
            let mut run = self.run.lock();
            run.last_visit = Some(Instant::now());
            run.clone()
        };
        if let Some(page) = run.final_page {
            return page.to_string();
        }
        let mut figures = self.figures.lock();
        let started = Instant::now();
        if figures.fresh_until.is_none_or(|until| until <= started) {
            let begun = || run.tables.iter().filter(|table| !table.is_empty());
            *figures = Figures {
                stones: begun().find_map(|table| Stones::new(table, u64::MAX).ok()),
                nim_values: begun().find_map(|table| NimValues::new(table, u64::MAX).ok()),
                fresh_until: Some(started + started.elapsed() * REST),
            };
        }
        html::render(&live_document(&run.status, figures.stones.as_ref(), figures.nim_values.as_ref()))
    }
}
