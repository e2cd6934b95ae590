//! `mexwave period`: the least period and preperiod of one game, its saltus, and the values that repeat.

use anyhow::Result;
use mexwave_games::{Heaps, Job, Measure, MoveSet, Period, Proof};
use serde::Serialize;

use crate::cli::args::{Common, PeriodArgs, SetArg};
use crate::cli::{log, output};
use crate::report::words;
use crate::values::Pattern;
use crate::{Error, RunDirectory};

#[derive(Serialize)]
struct Json {
    game: String,
    of: &'static str,
    period: String,
    preperiod: String,
    saltus: String,
    #[serde(flatten)]
    pattern: Option<Pattern>,
}

pub fn run(common: &Common, args: &PeriodArgs) -> Result<()> {
    let take = args.game.given().as_ref().map_or(Ok(MoveSet::SQUARES), SetArg::load_whole)?;
    let run = common.directory(&[args.game.given()])?;
    let up_to = args.up_to.map_or_else(|| run.usual_period_limit(&take), Ok)?;
    let measure = args.measure.measure();
    let game = take.label();
    log::start()?;
    let Some(found) = run.period(&take, measure, up_to)? else {
        return Err(not_proved(&run, args, &take, up_to)?.into());
    };
    let pattern = run.pattern(&take, measure, found)?;
    if common.json {
        return output::print_json(&Json {
            game,
            of: measure.name(),
            period: found.period.to_string(),
            preperiod: found.preperiod.to_string(),
            saltus: found.saltus.to_string(),
            pattern,
        });
    }
    let kind = words::kind_of_moves(take.game());
    let mut lines = vec![format!("The {} of {kind} {game}: {}", measure.name(), words::period(found))];
    if let Some(pattern) = pattern {
        lines.extend(pattern_lines(&pattern, measure, found));
    }
    output::print_lines(lines)
}

fn pattern_lines(pattern: &Pattern, measure: Measure, Period { period, saltus, .. }: Period) -> Vec<String> {
    let residues = if period == 1 { "every n".to_owned() } else { format!("n mod {period} from 0 to {}", period - 1) };
    let (symbol, heading) = match measure {
        Measure::NimValues if (period, saltus) == (1, 1) => ("G", "The value G(n) of heap n is n plus:".to_owned()),
        Measure::NimValues if saltus > 0 => {
            ("G", format!("The value G(n) of heap n is {saltus} * floor(n / {period}) plus, for {residues}:"))
        }
        Measure::NimValues => ("G", format!("The value G(n) of heap n is, for {residues}:")),
        _ => ("win", format!("win(n), which is 1 if the player to move wins, is for {residues}:")),
    };
    let values: Vec<String> = pattern.values.iter().map(i64::to_string).collect();
    let mut lines = output::wrapped(&heading);
    lines.extend(output::indented(&values.join(" ")));
    let listed = pattern.exceptions.len();
    lines.push(match pattern.exception_count {
        0 => "with no exception.".to_owned(),
        1 => "with 1 exception:".to_owned(),
        count if count == listed => format!("with {count} exceptions:"),
        count => format!("with {count} exceptions, of which the first {listed} are:"),
    });
    if listed > 0 {
        let exceptions = pattern.exceptions.iter().map(|(heap, entry)| format!("{symbol}({heap})={entry}"));
        lines.extend(output::indented(&exceptions.collect::<Vec<_>>().join(" ")));
    }
    lines
}

/// The error for a search that has reached `up_to`. It names the commands that go further.
fn not_proved(run: &RunDirectory, args: &PeriodArgs, take: &MoveSet, up_to: u64) -> Result<Error> {
    let measure = args.measure.measure();
    let needs_table = measure.proof_for(take)?.1 == Proof::Table;
    if up_to == u64::MAX && !needs_table {
        return Ok(Error::invalid("the period does not fit in 64 bits"));
    }
    let flags = [(args.measure.outcomes, " --outcomes"), (args.measure.misere, " --misere")];
    let flags: String = flags.into_iter().filter_map(|(given, flag)| given.then_some(flag)).collect();
    let (factor, least) = if needs_table { (4, 1 << 14) } else { (100, 1_000_000) };
    let further = up_to.saturating_mul(factor).max(least);
    let again = run.place.command_on_game(&format!("period{flags} --up-to {further}"), take);
    let mut message =
        format!("the heaps up to {up_to} prove no period of the {}; `{again}` goes further", measure.name());
    let job = Job { nim_values: Some(Heaps { max_heap: further, take: take.clone() }), ..Job::default() };
    if needs_table && job.validate().is_ok() {
        message +=
            &format!(", and `{}` does so on all cores and keeps the table", run.place.command_on_job("run", &job));
    }
    if needs_table && measure == Measure::NimValues {
        message += &format!("; if the game is sparse, `{}` needs no table", run.place.command_on_game("scan", take));
    }
    Ok(Error::NeedsRun { message: message.into(), job: None })
}
