//! Counts the bytes between one worker and its coordinator, TLS and gRPC included, by relaying them on loopback.

use std::io;
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::thread::{self, JoinHandle};

use anyhow::{Result, anyhow};

/// A relay for one connection.
pub struct Meter {
    /// What the worker dials.
    pub address: SocketAddr,
    relay: JoinHandle<io::Result<Traffic>>,
}

/// Bytes from a worker, and to it.
#[derive(Clone, Copy, Default)]
pub struct Traffic {
    pub up: u64,
    pub down: u64,
}

/// Copies until either side ends, and returns the bytes that were read.
fn copy(from: &TcpStream, mut to: &TcpStream) -> u64 {
    let mut counted = io::Read::take(from, u64::MAX);
    // A reset at the end of a job is as good as a close.
    let _ = io::copy(&mut counted, &mut to);
    let _ = to.shutdown(Shutdown::Write);
    u64::MAX - counted.limit()
}

impl Meter {
    pub fn start(coordinator: String) -> Result<Meter> {
        let listener = TcpListener::bind("127.0.0.1:0")?;
        let address = listener.local_addr()?;
        let relay = thread::spawn(move || {
            let worker = listener.accept()?.0;
            let coordinator = TcpStream::connect(coordinator)?;
            worker.set_nodelay(true).and(coordinator.set_nodelay(true))?;
            Ok(thread::scope(|scope| {
                let up = scope.spawn(|| copy(&worker, &coordinator));
                Traffic { down: copy(&coordinator, &worker), up: up.join().unwrap_or_default() }
            }))
        });
        Ok(Meter { address, relay })
    }

    /// Waits for the connection to end.
    pub fn finish(self) -> Result<Traffic> {
        Ok(self.relay.join().map_err(|_| anyhow!("a relay failed"))??)
    }
}
