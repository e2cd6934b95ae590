//! A listening socket that cannot use up the process's file descriptors.
//!
//! A connection is unauthenticated until it has shown the secret. Such connections are closed after a while, and the
//! oldest at once if a new one needs its place, so idle connections never keep out a worker.

use std::collections::BTreeMap;
use std::io;
use std::net::SocketAddr;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use mexwave_proto::Timeout;
use parking_lot::Mutex;
use rustix::process::{Resource, getrlimit};
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, oneshot};
use tonic::transport::server::Connected;

/// Each costs memory, however many descriptors there are.
const MOST_UNAUTHENTICATED: usize = 4096;
/// Descriptors that are left for checkpoints and the rest of the process.
const RESERVED: usize = 64;
const MOST_VIEWERS: usize = 64;

/// Accepts connections, up to a limit.
pub struct LimitedListener {
    listener: TcpListener,
    places: Arc<Semaphore>,
    registry: Arc<Mutex<Registry>>,
    timeout: Timeout,
    last_id: u64,
}

/// The open connections.
struct Registry {
    /// For each unauthenticated connection, oldest first, the channel that closes it.
    unauthenticated: BTreeMap<u64, oneshot::Sender<()>>,
    /// How many more connections may stay for good. It leaves places for health checks, and for saying that it is full.
    lasting_places: usize,
}

impl Registry {
    /// Closes a connection, unless it has been authenticated or has ended.
    fn close_if_unauthenticated(&mut self, id: u64) {
        if let Some(closer) = self.unauthenticated.remove(&id) {
            // It fails only if the connection is ending anyway.
            let _ = closer.send(());
        }
    }

    fn close_oldest_unauthenticated(&mut self) {
        if let Some(&oldest) = self.unauthenticated.keys().next() {
            self.close_if_unauthenticated(oldest);
        }
    }
}

/// Whether a connection has shown the secret yet, and so may stay open.
#[derive(Clone)]
pub struct Admission {
    id: u64,
    registry: Arc<Mutex<Registry>>,
    is_lasting: Arc<std::sync::OnceLock<()>>,
}

/// An accepted connection.
pub struct Connection {
    stream: TcpStream,
    admission: Admission,
    /// Fires when the listener closes the connection. `None` once it has fired, or can no longer fire.
    closed: Option<oneshot::Receiver<()>>,
    is_closed: bool,
    _place: OwnedSemaphorePermit,
}

/// How many connections each of the process's two listeners may have.
struct Limits {
    viewers: usize,
    workers: usize,
}

fn limits() -> Limits {
    let descriptors = getrlimit(Resource::Nofile).current.map_or(1 << 20, |limit| limit.min(1 << 20) as usize);
    let viewers = (descriptors / 16).clamp(1, MOST_VIEWERS);
    Limits { viewers, workers: descriptors.saturating_sub(RESERVED + viewers).max(4) }
}

impl LimitedListener {
    /// The listener of the live page. It must be called inside a runtime.
    pub fn for_viewers(listener: std::net::TcpListener, timeout: Timeout) -> io::Result<LimitedListener> {
        LimitedListener::new(listener, limits().viewers, timeout)
    }

    pub(crate) fn for_workers(listener: std::net::TcpListener, timeout: Timeout) -> io::Result<LimitedListener> {
        LimitedListener::new(listener, limits().workers, timeout)
    }

    fn new(listener: std::net::TcpListener, places: usize, timeout: Timeout) -> io::Result<LimitedListener> {
        listener.set_nonblocking(true)?;
        let registry = Registry { unauthenticated: BTreeMap::new(), lasting_places: places - (places / 4).min(32) };
        Ok(LimitedListener {
            listener: TcpListener::from_std(listener)?,
            places: Arc::new(Semaphore::new(places)),
            registry: Arc::new(Mutex::new(registry)),
            timeout,
            last_id: 0,
        })
    }

    /// Where it listens.
    pub fn local_addr(&self) -> io::Result<SocketAddr> {
        self.listener.local_addr()
    }

    /// The next connection, and where it comes from.
    pub async fn accept(&mut self) -> (Connection, SocketAddr) {
        let (stream, peer) = loop {
            match self.listener.accept().await {
                Ok(accepted) => break accepted,
                // A connection that was reset in the queue, or a system that is short of something for now.
                Err(_) => tokio::time::sleep(Duration::from_millis(10)).await,
            }
        };
        // Only latency depends on it.
        let _ = stream.set_nodelay(true);
        if self.places.available_permits() == 0 || self.registry.lock().unauthenticated.len() >= MOST_UNAUTHENTICATED {
            self.registry.lock().close_oldest_unauthenticated();
        }
        let place = self.places.clone().acquire_owned().await.expect("the semaphore is never closed");

        self.last_id += 1;
        let id = self.last_id;
        let (closer, closed) = oneshot::channel();
        self.registry.lock().unauthenticated.insert(id, closer);
        let registry = self.registry.clone();
        let patience = self.timeout.for_an_answer();
        tokio::spawn(async move {
            tokio::time::sleep(patience).await;
            registry.lock().close_if_unauthenticated(id);
        });
        let admission = Admission { id, registry: self.registry.clone(), is_lasting: Arc::default() };
        (Connection { stream, admission, closed: Some(closed), is_closed: false, _place: place }, peer)
    }
}

impl Admission {
    /// Lets the connection stay for as long as it likes, if there is room. Returns whether it may.
    pub(crate) fn let_stay(&self) -> bool {
        let mut registry = self.registry.lock();
        if registry.lasting_places > 0 && registry.unauthenticated.remove(&self.id).is_some() {
            registry.lasting_places -= 1;
            self.is_lasting.get_or_init(|| ());
        }
        self.is_lasting.get().is_some()
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        let mut registry = self.admission.registry.lock();
        registry.unauthenticated.remove(&self.admission.id);
        registry.lasting_places += usize::from(self.admission.is_lasting.get().is_some());
    }
}

impl Connection {
    /// The socket, unless the listener has closed the connection. The task is woken when it does.
    fn socket(&mut self, context: &mut Context) -> io::Result<Pin<&mut TcpStream>> {
        if let Some(Poll::Ready(signal)) = self.closed.as_mut().map(|closed| Pin::new(closed).poll(context)) {
            self.closed = None;
            self.is_closed = signal.is_ok();
        }
        if self.is_closed { Err(io::ErrorKind::ConnectionAborted.into()) } else { Ok(Pin::new(&mut self.stream)) }
    }
}

impl AsyncRead for Connection {
    fn poll_read(mut self: Pin<&mut Self>, context: &mut Context, buffer: &mut ReadBuf) -> Poll<io::Result<()>> {
        self.socket(context)?.poll_read(context, buffer)
    }
}

impl AsyncWrite for Connection {
    fn poll_write(mut self: Pin<&mut Self>, context: &mut Context, bytes: &[u8]) -> Poll<io::Result<usize>> {
        self.socket(context)?.poll_write(context, bytes)
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        parts: &[io::IoSlice],
    ) -> Poll<io::Result<usize>> {
        self.socket(context)?.poll_write_vectored(context, parts)
    }

    fn is_write_vectored(&self) -> bool {
        self.stream.is_write_vectored()
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        self.socket(context)?.poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        self.socket(context)?.poll_shutdown(context)
    }
}

impl Connected for Connection {
    type ConnectInfo = Admission;

    fn connect_info(&self) -> Admission {
        self.admission.clone()
    }
}
