//! `mexwave run`, `coordinator`, `scan` and `resume`.

use std::sync::Arc;

use anyhow::Result;
use mexwave_games::Job;

use super::dry_run;
use crate::cli::args::{Common, LaunchArgs, NetworkArgs, ScanArgs, ScanChoice, timeout};
use crate::cli::live::Live;
use crate::cli::progress::ProgressDisplay;
use crate::cli::signals::cancel_on_signal;
use crate::cli::{log, output, summary};
use crate::run::refuse_if_held;
use crate::{AnyReport, Error, Options, RunDirectory, Scan, Subject, render};

/// What is launched.
enum Work {
    Job(Job),
    Scan(Scan),
}

/// A launch, as the flags describe it.
struct Order {
    work: Work,
    options: Options,
    is_dry_run: bool,
    /// The cores that a dry run estimates for.
    cores: Option<u32>,
}

impl Order {
    fn new(work: Work, options: Options, args: &LaunchArgs) -> Order {
        Order { work, options, is_dry_run: args.dry_run, cores: args.cores }
    }
}

pub fn run(common: &Common, args: &LaunchArgs) -> Result<()> {
    let run = common.directory(&args.job.sets())?;
    let job = args.job.resolve_or_default(&run)?;
    let options = with_flags(Options::default(), args, &NetworkArgs::default());
    launch(common, run, Order::new(Work::Job(job), options, args))
}

pub fn coordinator(common: &Common, args: &LaunchArgs, network: &NetworkArgs) -> Result<()> {
    let run = common.directory(&args.job.sets())?;
    let job = args.job.resolve_or_default(&run)?;
    let options = with_flags(Options { serves: true, threads: Some(0), ..Options::default() }, args, network);
    launch(common, run, Order::new(Work::Job(job), options, args))
}

pub fn scan(common: &Common, args: &ScanArgs) -> Result<()> {
    let usual = Scan::new(args.code.load()?);
    let scan = Scan { to: args.to, window: args.window.unwrap_or(usual.window), ..usual };
    let options = args.compute.over(Options::default());
    let order = Order { work: Work::Scan(scan), options, is_dry_run: args.dry_run, cores: None };
    launch(common, common.directory(&[])?, order)
}

pub fn resume(common: &Common, args: &LaunchArgs, network: &NetworkArgs, choice: ScanChoice) -> Result<()> {
    let run = common.directory(&args.job.sets())?;
    let order = match choice.subject(&args.job, &run)? {
        Subject::Job(job) => {
            let options = with_flags(run.options_of(&job)?, args, network);
            Order::new(Work::Job(job), options, args)
        }
        Subject::Scan(game) => {
            let (scan, options) = run.scan_as_launched(&game)?;
            let options = with_flags(options, args, network);
            if options.serves || options.double_check || options.http.is_some() || args.cores.is_some() {
                let message = "a scan runs on one machine, and takes only --threads, --kernel and --checkpoint-every";
                return Err(Error::invalid(message).into());
            }
            Order::new(Work::Scan(scan), options, args)
        }
    };
    launch(common, run, order)
}

/// `options`, with the flags that were given in place of its own.
fn with_flags(options: Options, launch: &LaunchArgs, network: &NetworkArgs) -> Options {
    let NetworkArgs { listen, advertise, credentials, linger } = network.clone();
    let options = launch.compute.over(options);
    let wants_workers = listen.is_some() || advertise.is_some() || credentials.is_some() || options.threads == Some(0);
    Options {
        serves: options.serves || wants_workers,
        double_check: launch.double_check || options.double_check,
        http: launch.http.clone().or(options.http),
        listen: listen.or(options.listen),
        advertise: advertise.or(options.advertise),
        credentials: credentials.map(|path| std::path::absolute(&path).unwrap_or(path)).or(options.credentials),
        linger: linger.or(options.linger),
        ..options
    }
}

fn launch(common: &Common, run: RunDirectory, order: Order) -> Result<()> {
    let Order { work, options, is_dry_run, cores } = order;
    if is_dry_run {
        return match &work {
            Work::Job(job) => dry_run::print_for_job(common, &run.estimate(job, &options, cores)?),
            Work::Scan(scan) => dry_run::print_for_scan(common, &run.estimate_scan(scan, &options)?),
        };
    }
    let subject = match &work {
        Work::Job(job) => Subject::from(job),
        Work::Scan(scan) => Subject::from(scan),
    };
    let options = Options { timeout: timeout()?, ..options };
    log::start()?;
    if options.http.is_some() {
        refuse_if_held(&run.folder_of(&subject))?;
    }
    let live = options.http.as_deref().map(|address| Live::bind(address, options.timeout)).transpose()?.map(Arc::new);
    if let Some(live) = &live {
        log::info(format!("The live page is at {}", live.url()));
    }
    let (run, caught) = cancel_on_signal(run.on_event(ProgressDisplay::listener(live.clone())))?;
    let ending = match &work {
        Work::Job(job) => run.solve(job, &options).map(AnyReport::from),
        Work::Scan(scan) => run.scan(scan, &options).map(AnyReport::from),
    };
    caught.end_work();
    if let (Some(live), Ok(report)) = (&live, &ending) {
        live.show_report(report, run.status(&subject).ok());
    }
    let summary = ending.as_ref().ok().map(|report| summary::of(report, &subject, &run));
    // The progress bars go with it.
    drop(run);
    let report = ending.map_err(|error| caught.explain(error.into()))?;
    output::print(match summary {
        _ if common.json => render::json(report),
        Some(summary) if output::is_on_screen() => summary,
        _ => render::text(report),
    })
}
