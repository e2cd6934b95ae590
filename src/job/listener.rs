//! Letting workers in: the listening socket, the keys and the join file.

use std::net::{SocketAddr, TcpListener};

use mexwave_coordinator::{Handle, Server};
use mexwave_proto::{Credentials, DEFAULT_PORT, Timeout};

use super::address::host_and_port;
use super::keys::{keys_of, read_keys, write_join};
use crate::{Error, Event, Options, Result, RunDirectory};

/// A socket that is bound. Nothing on disk has changed yet.
pub struct Listener {
    listener: TcpListener,
    bound: SocketAddr,
    advertised: String,
    keys: Option<Credentials>,
    timeout: Timeout,
}

impl Listener {
    pub fn bind(options: &Options) -> Result<Listener> {
        let address = host_and_port("--listen", options.listen.as_deref().unwrap_or("127.0.0.1"), DEFAULT_PORT)?;
        let keys = options.credentials.as_deref().map(read_keys).transpose()?;
        let listener = TcpListener::bind(&address)
            .map_err(Error::system(format!("listen on {address} (--listen chooses another address)")))?;
        let bound = listener.local_addr().map_err(Error::system("listen"))?;
        let advertised = match &options.advertise {
            Some(text) => host_and_port("--advertise", text, bound.port())?,
            None if bound.ip().is_unspecified() => format!("{}:{}", gethostname::gethostname().display(), bound.port()),
            None => bound.to_string(),
        };
        Ok(Listener { listener, bound, advertised, keys, timeout: options.timeout })
    }

    /// Starts serving, and writes the join file. The caller holds the directory's lock.
    pub fn open(self, run: &RunDirectory, coordinator: Handle) -> Result<Server> {
        let keys = self.keys.map_or_else(|| keys_of(run), Ok)?;
        let join_file = write_join(run.path(), &keys.join(self.advertised.clone()))?;
        let server = Server::start(self.listener, keys, coordinator, self.timeout)
            .map_err(Error::system("start the gRPC server"))?;
        run.context.tell(Event::Listening { bound: self.bound, address: &self.advertised, join_file: &join_file });
        Ok(server)
    }
}
