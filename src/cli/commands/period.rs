//! `mexwave period`: the least period and preperiod of one game.

use anyhow::Result;
use mexwave_games::{MoveSet, Periodic};
use serde_json::json;

use crate::Error;
use crate::cli::args::{Common, PeriodArgs, load_or};
use crate::cli::{output, stderr};
use crate::render::words;

const USUAL_LIMIT: u64 = 1_000_000_000;

pub fn run(common: &Common, args: &PeriodArgs) -> Result<()> {
    let (run, take) = (common.directory(&[&args.take])?, load_or(&args.take, MoveSet::SQUARES)?);
    let up_to = args.up_to.unwrap_or(if Periodic::of_one_run(&take).is_some() { u64::MAX } else { USUAL_LIMIT });
    let (measure, game) = (args.measure.measure(), take.label());
    stderr::write_in_background()?;
    let Some(found) = run.period(&take, measure, up_to)? else {
        if up_to == u64::MAX {
            return Err(Error::invalid("the period does not fit in 64 bits").into());
        }
        let flags = [(args.measure.outcomes, " --outcomes"), (args.measure.misere, " --misere")];
        let flags: String = flags.into_iter().filter_map(|(given, flag)| given.then_some(flag)).collect();
        let further = run
            .commands
            .with_take(&format!("period{flags} --up-to {}", up_to.saturating_mul(100).max(1_000_000)), &take);
        let message =
            format!("the heaps up to {up_to} prove no period of the {}; `{further}` goes further", measure.name());
        return Err(Error::NeedsRun { message, job: None }.into());
    };
    if common.json {
        let (period, preperiod) = (found.period.to_string(), found.preperiod.to_string());
        return output::print_json(
            &json!({ "game": game, "of": measure.name(), "period": period, "preperiod": preperiod }),
        );
    }
    output::print(format_args!("The {} of take {game}: {}", measure.name(), words::period(found)))
}
