//! `mexwave export`: a stored table as a sequence of integers.

pub(super) mod destination;

use std::io::Write;

use anyhow::Result;
use clap::ValueEnum;
use mexwave_games::{Board, Heaps, Job, MoveSet};

use super::query::play;
use crate::Error;
use crate::cli::args::{Common, ExportArgs, ExportFormat, load_or};
use crate::cli::output::{self, to_stdout};
use crate::{Extent, Form, RunDirectory, Selection};
use destination::{Destination, named_file};
use mexwave_text::bytes;

pub fn run(common: &Common, args: &ExportArgs) -> Result<()> {
    let form = form(common, args)?;
    let run = common.directory(&args.job.sets())?;
    if args.header && form != Form::Bfile {
        return Err(Error::invalid("--header writes the comments of a b-file, so it goes with no other format").into());
    }
    let destination = Destination::new(named_file(&args.output), run.path())?;
    destination.refuse_other_formats(
        &["npy", "svg"],
        "an export is a b-file, a .csv, a .npy or a .svg, and is not compressed",
    )?;
    let extent = args.terms.map(Extent::Terms).or(args.to.map(Extent::UpTo)).unwrap_or(Extent::Whole);
    let first_index = args.offset.unwrap_or(args.table.first_position() as i64);
    let skip = args.from.map_or(0, |from| from - i128::from(first_index));
    if skip < 0 {
        return Err(Error::invalid(format!("--from cannot be below the first index, which is {first_index}")).into());
    }
    let skip = u64::try_from(skip).map_err(|_| Error::invalid("--from is past the 2^64-th term"))?;
    let sequence = run.export(args.table, &job(args, &run)?, Selection { extent, skip, play: play(args.misere) })?;

    let header = if args.header { run.header(&sequence, args.offset)? } else { String::new() };
    let write = |out: &mut dyn Write| {
        out.write_all(header.as_bytes())?;
        Ok(sequence.write(form, args.offset, out)?)
    };

    if let Some((room, bound)) = destination.room() {
        // The exact size takes a pass over the table, which is worth it only when the bounds leave a doubt.
        let (least, most) = sequence.size_bounds(form, args.offset)?;
        let size = if least <= room && most > room { destination::size_of(write)? } else { least };
        if size > room {
            let size = bytes(size as f64);
            let room = bytes(room as f64);
            return Err(Error::invalid(format!("this export needs at least {size}, but only {room} is {bound}")).into());
        }
    }
    let name = args.table.name();
    let game = &sequence.game;
    let Some(path) = named_file(&args.output) else {
        return to_stdout(|out| {
            write(out)?;
            out.flush()?;
            output::note(format_args!("wrote {name} for {game}"));
            Ok(())
        });
    };
    let Some(terms) = destination.write(path, write)? else { return Ok(()) };
    let path = path.to_string_lossy();
    if common.json {
        return output::print_json(&serde_json::json!({ "table": name, "game": game, "terms": terms, "output": path }));
    }
    output::note(format_args!("wrote {terms} terms of {name} for {game} to {path}"));
    Ok(())
}

fn form(common: &Common, args: &ExportArgs) -> Result<Form, Error> {
    let output = named_file(&args.output);
    let extension = output.and_then(|path| path.extension()?.to_str());
    let format = args.format.or_else(|| ExportFormat::from_str(extension?, true).ok());
    let usage = |text: &str| Err(Error::invalid(text));
    match format {
        None if common.json && output.is_none() => Ok(Form::JsonLines),
        Some(_) if common.json && output.is_none() => usage("--json with --format needs --output as well"),
        None | Some(ExportFormat::Bfile) => Ok(Form::Bfile),
        Some(ExportFormat::Csv) => Ok(Form::Csv),
        Some(ExportFormat::Npy) if args.offset.is_some() => {
            usage("--offset has no effect on an array, which has no indices")
        }
        Some(ExportFormat::Npy) if output.is_none() && output::is_on_screen() => {
            usage("an array is binary, so give --output or redirect it")
        }
        Some(ExportFormat::Npy) => Ok(Form::Npy),
        Some(ExportFormat::Svg) if output.is_none() && output::is_on_screen() => {
            usage("a terminal cannot show a plot, so give --output or redirect it")
        }
        Some(ExportFormat::Svg) => Ok(Form::Svg),
    }
}

/// The job whose table is meant.
fn job(args: &ExportArgs, run: &RunDirectory) -> Result<Job> {
    let table = args.table;
    let flags = &args.job;
    if let Some(given) = flags.job()? {
        return Ok(match flags.size {
            // A bare size names a job with no nim-values, but here it is the size of whichever table is asked for.
            Some(size) if table.last_in(&given).is_none() => table.resized(&given, size),
            _ => given,
        });
    }
    let (unused, game) = match table.axes() {
        [] => (flags.widths.is_some() || flags.heights.is_some(), "--widths and --heights have".to_owned()),
        _ => (flags.game.given().is_some(), format!("{} has", flags.game.flag())),
    };
    if unused {
        return Err(Error::invalid(format!("{game} no effect on {}", table.name())).into());
    }
    let jobs: Vec<Job> = run.jobs()?.into_iter().filter(|job| table.last_in(job).is_some()).collect();
    if let Some(latest) = flags.latest(jobs.iter().cloned())? {
        let chosen = table.game_in(&latest);
        let fits = |job: &&Job| flags.latest([Job::clone(job)].into_iter()).is_ok_and(|job| job.is_some());
        if let Some(other) = jobs.iter().rev().filter(fits).map(|job| table.game_in(job)).find(|game| *game != chosen) {
            output::note(format_args!(
                "warning: this directory has {} for several games. This is the latest, {chosen}; another is {other}",
                table.name()
            ));
        }
        return Ok(latest);
    }
    let widths = load_or(&flags.widths, MoveSet::SQUARES)?;
    let heights = load_or(&flags.heights, MoveSet::TRIANGULAR)?;
    let rules = Job {
        board: Some(Board { widths, heights, ..Board::square(1) }),
        stones: Some(Heaps { max_heap: 0, take: flags.game.load()? }),
        nim_values: None,
    };
    Ok(table.resized(&rules, 1_000_000))
}
