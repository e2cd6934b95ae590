//! `mexwave credentials`: the keys and the join file, ahead of time.

use anyhow::Result;
use mexwave_proto::DEFAULT_PORT;

use crate::cli::args::{Common, CredentialsArgs};
use crate::cli::output;
use crate::job::address::host_and_port;
use crate::job::keys::{KEYS, keys_of, write_join};
use mexwave_text::printable;

pub fn run(common: &Common, args: &CredentialsArgs) -> Result<()> {
    let run = common.directory(&[])?;
    let address = host_and_port("--advertise", &args.advertise, DEFAULT_PORT)?;
    let _lock = crate::run::lock(run.path())?;
    let join = write_join(run.path(), &keys_of(&run)?.join(address.clone()))?;
    let keys = run.path().join(KEYS).display().to_string();
    let join = join.display().to_string();
    if common.json {
        return output::print_json(&serde_json::json!({ "credentials": keys, "join": join, "address": address }));
    }
    let keys = printable(&keys);
    let join = printable(&join);
    output::print(format_args!(
        "{keys} is for the coordinator, which finds it in its --dir or takes it with --credentials.\n\
         {join} is for the workers, which will dial {address}.\n\
         Keep both secret."
    ))
}
