//! `mexwave survey`: the periods of a family of games.

use std::io::Write;

use anyhow::{Result, anyhow};

use super::export::destination::{Destination, named_file};
use crate::cli::args::{Common, SurveyArgs};
use crate::cli::signals::cancel_on_signal;
use crate::cli::{log, output};
use crate::input;
use crate::{Error, SetFamily, Survey, SurveyEstimate, SurveySummary};
use mexwave_text::{bytes, duration};

fn survey(common: &Common, args: &SurveyArgs) -> Result<Survey> {
    let family = match args.moves.zip(args.largest_up_to) {
        Some((count, largest)) => SetFamily::Moves { count, largest },
        None => args.digits.map_or(SetFamily::Largest(args.largest.unwrap_or(0)), SetFamily::Digits),
    };
    let mut survey = match &args.games {
        Some(path) => Survey::of_games(output::with_notes(input::games(path)?)),
        None => Survey::new(family),
    };
    survey.measure = args.measure.measure();
    survey.longest = args.longest;
    survey.figures = args.figures;
    survey.up_to = args.up_to.unwrap_or(survey.up_to);
    survey.part = args.part.unwrap_or(survey.part);
    survey.json = common.json;
    survey.threads = args.threads;
    survey.kernel = args.kernel;
    Ok(survey)
}

pub fn run(common: &Common, args: &SurveyArgs) -> Result<()> {
    let survey = survey(common, args)?;
    if args.dry_run {
        let estimate @ SurveyEstimate { games, seconds, output_bytes } = survey.estimate()?;
        let text = format!("{games} games: about {} here, and {} of rows", duration(seconds), bytes(output_bytes));
        return if common.json { output::print_json(&estimate) } else { output::print(text) };
    }

    let run = common.directory(&[])?;
    let output = named_file(&args.output);
    let destination = Destination::new(output, run.path())?;
    destination.refuse_other_formats(
        if common.json { &["json", "jsonl", "ndjson"] } else { &[] },
        "a survey writes CSV, or with --json JSON Lines",
    )?;
    log::start()?;
    let (run, caught) = cancel_on_signal(run)?;
    // A checkpoint takes a moment, and a blocked reader of the rows must not keep a signal from ending the process.
    caught.end_work();
    let mut summary = None;
    let mut stream = |out: &mut dyn Write| Ok(run.survey(&survey, out).map(|done| summary = Some(done))?);
    let ended = match (&destination, output) {
        (Destination::File(path), _) => {
            run.survey_to_file(&survey, path).map(|done| summary = Some(done)).map_err(|error| match error {
                Error::Write(cause) => anyhow!("cannot write {}: {cause}", path.display()),
                error => error.into(),
            })
        }
        (_, Some(name)) => destination.write(name, &mut stream).map(drop),
        (_, None) => output::to_stdout(&mut stream),
    };
    ended.map_err(|error| caught.explain(error))?;
    if let Some(SurveySummary { games, unsettled: unsettled @ 1.. }) = summary {
        let effect =
            if survey.longest { "the longest period is only a lower bound" } else { "their rows have no period" };
        let limit = survey.common_limit().map_or("the usual --up-to".to_owned(), |up_to| format!("--up-to {up_to}"));
        output::note(format_args!("note: {unsettled} of {games} games are not settled by {limit}, so {effect}"));
    }
    Ok(())
}
