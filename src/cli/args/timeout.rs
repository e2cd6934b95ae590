//! The one setting of the network that comes from the environment, since all processes of a cluster should share it.

use std::time::Duration;

use mexwave_proto::Timeout;

use crate::{Error, Result, input};

const VARIABLE: &str = "MEXWAVE_TIMEOUT";
/// With less, a busy machine would lose its connections all the time.
const SHORTEST: Duration = Duration::from_secs(1);

/// How long a connection may be silent.
pub fn timeout() -> Result<Timeout> {
    let text = std::env::var_os(VARIABLE).unwrap_or_default();
    if text.is_empty() {
        return Ok(Timeout::default());
    }
    match input::duration(&text.to_string_lossy()) {
        Ok(time) if time >= SHORTEST => Ok(Timeout(time)),
        Ok(_) => Err(Error::invalid(format!("{VARIABLE} must be at least 1s"))),
        Err(fault) => Err(Error::invalid(format!("cannot use {VARIABLE}: {fault}"))),
    }
}
