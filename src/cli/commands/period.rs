//! `mexwave period`: the least period and preperiod of one game.

use anyhow::Result;
use mexwave_games::{Heaps, Job, Measure, MoveSet, Proof};
use serde_json::json;

use crate::Error;
use crate::cli::args::{Common, PeriodArgs, SetArg};

use crate::cli::{log, output};
use crate::report::words;

pub fn run(common: &Common, args: &PeriodArgs) -> Result<()> {
    let take = args.game.given().as_ref().map_or(Ok(MoveSet::SQUARES), SetArg::load_whole)?;
    let run = common.directory(&[args.game.given()])?;
    let up_to = args.up_to.map_or_else(|| run.usual_period_limit(&take), Ok)?;
    let measure = args.measure.measure();
    let game = take.label();
    log::start()?;
    let Some(found) = run.period(&take, measure, up_to)? else {
        let needs_table = measure.proof_for(&take)?.1 == Proof::Table;
        if take.is_endless() {
            return Err(Error::invalid(format!("{game} is an infinite set, whose nim-values grow without end")).into());
        }
        if up_to == u64::MAX && !needs_table {
            return Err(Error::invalid("the period does not fit in 64 bits").into());
        }
        let flags = [(args.measure.outcomes, " --outcomes"), (args.measure.misere, " --misere")];
        let flags: String = flags.into_iter().filter_map(|(given, flag)| given.then_some(flag)).collect();
        let (factor, least) = if needs_table { (4, 1 << 14) } else { (100, 1_000_000) };
        let further = up_to.saturating_mul(factor).max(least);
        let again = run.place.command_on_game(&format!("period{flags} --up-to {further}"), &take);
        let mut message =
            format!("the heaps up to {up_to} prove no period of the {}; `{again}` goes further", measure.name());
        let job = Job { nim_values: Some(Heaps { max_heap: further, take: take.clone() }), ..Job::default() };
        if needs_table && job.validate().is_ok() {
            message +=
                &format!(", and `{}` does so on all cores and keeps the table", run.place.command_on_job("run", &job));
        }
        if needs_table && measure == Measure::NimValues {
            message +=
                &format!("; if the game is sparse, `{}` needs no table", run.place.command_on_game("scan", &take));
        }
        return Err(Error::NeedsRun { message: message.into(), job: None }.into());
    };
    if common.json {
        let period = found.period.to_string();
        let preperiod = found.preperiod.to_string();
        return output::print_json(
            &json!({ "game": game, "of": measure.name(), "period": period, "preperiod": preperiod }),
        );
    }
    output::print(format_args!(
        "The {} of {} {game}: {}",
        measure.name(),
        words::kind_of_moves(take.game()),
        words::period(found)
    ))
}
