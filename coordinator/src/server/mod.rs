//! The gRPC server. It only translates between the network and the [`Driver`](crate::Driver).

mod listener;

use std::convert::Infallible;
use std::io;
use std::net::TcpListener;
use std::pin::Pin;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use mexwave_proto::wire::coordinator_server::{self, CoordinatorServer};
use mexwave_proto::{Credentials, FromWorker, PROTOCOL_VERSION, Timeout, ToWorker, cause_of_break, protocol_of, wire};
use tokio::runtime::Runtime;
use tokio::sync::mpsc::error::TrySendError;
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinHandle;
use tokio_stream::wrappers::ReceiverStream;
use tokio_stream::{Stream, StreamExt};
use tonic::service::interceptor::InterceptedService;
use tonic::transport::server::TlsConnectInfo;
use tonic::{Request, Response, Status, Streaming};
use tonic_health::ServingStatus;

use crate::driver::Input;
use crate::{Event, Handle, LOCAL_SESSION};
use listener::Admission;
pub use listener::{Connection, LimitedListener};

/// The most messages queued for one worker. The feed's window already bounds table data; this bounds the small messages
/// to a worker that sends but does not read.
const OUTBOX_LEN: usize = 1 << 14;
/// At shutdown, how long workers get to receive their last messages and disconnect.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(2);
/// Enough for TLS to keep up with a fast network, without taking cores from a local worker.
const MOST_THREADS: usize = 8;

/// Serves workers, `status --join` and the standard health service, over TLS, on threads of its own.
pub struct Server {
    runtime: Runtime,
    stop: oneshot::Sender<()>,
    serving: JoinHandle<Result<(), tonic::transport::Error>>,
}

impl Server {
    /// Starts serving on a listener that is already bound.
    pub fn start(
        listener: TcpListener,
        credentials: Credentials,
        handle: Handle,
        timeout: Timeout,
    ) -> io::Result<Server> {
        let threads = (mexwave_platform::cores() as usize / 2).clamp(1, MOST_THREADS);
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(threads).enable_all().build()?;
        let _context = runtime.enter();
        let incoming =
            futures_util::stream::unfold(LimitedListener::for_workers(listener, timeout)?, async |mut listener| {
                Some((Ok::<_, Infallible>(listener.accept().await.0), listener))
            });
        let (reporter, health) = tonic_health::server::health_reporter();
        let service = Service { handle: handle.clone(), timeout, last_session: AtomicU64::new(LOCAL_SESSION) };
        let service = CoordinatorServer::new(service);
        let router = tonic::transport::Server::builder()
            .tls_config(credentials.tls().timeout(timeout.for_an_answer()))
            .map_err(io::Error::other)?
            .http2_keepalive_interval(Some(timeout.between_pings()))
            .http2_keepalive_timeout(Some(timeout.for_an_answer()))
            .add_service(health)
            .add_service(InterceptedService::new(service, move |request: Request<()>| {
                credentials.admit(request.metadata()).map(|()| request)
            }));
        runtime.spawn(async move {
            let mut last_health = None;
            loop {
                let health = if handle.is_stuck(timeout) { ServingStatus::NotServing } else { ServingStatus::Serving };
                if last_health.replace(health) != Some(health) {
                    // The empty name stands for the whole server.
                    for name in ["", coordinator_server::SERVICE_NAME] {
                        reporter.set_service_status(name, health).await;
                    }
                }
                tokio::time::sleep(Duration::from_secs(1)).await;
            }
        });
        let (stop, stopped) = oneshot::channel();
        let serving = runtime.spawn(router.serve_with_incoming_shutdown(incoming, async { _ = stopped.await }));
        Ok(Server { runtime, stop, serving })
    }

    /// Waits briefly for queued messages to be delivered, then stops. Call it after the driver has returned.
    pub fn finish(self) {
        let _ = self.stop.send(());
        let _ = self.runtime.block_on(async { tokio::time::timeout(SHUTDOWN_GRACE, self.serving).await });
        self.runtime.shutdown_background();
    }
}

struct Service {
    handle: Handle,
    timeout: Timeout,
    last_session: AtomicU64,
}

/// Exempts the connection of a request that had the secret from the listener's timeout, and says whether there was room.
fn let_stay<T>(request: &Request<T>) -> bool {
    request.extensions().get::<TlsConnectInfo<Admission>>().is_some_and(|info| info.get_ref().let_stay())
}

fn require_this_protocol<T>(request: &Request<T>) -> Result<(), Status> {
    match protocol_of(request.metadata()) {
        PROTOCOL_VERSION => Ok(()),
        other => Err(Status::failed_precondition(format!(
            "the coordinator speaks protocol version {PROTOCOL_VERSION} and the caller version {other}; run the same \
             release on both"
        ))),
    }
}

/// The one answer to a worker of an earlier protocol. It is given within the session, since that worker then says its
/// name, and takes the refusal as final.
async fn turn_away(
    handle: Handle,
    version: u32,
    mut incoming: Streaming<wire::FromWorker>,
) -> Result<wire::ToWorker, Status> {
    let first = incoming.message().await?.and_then(|message| FromWorker::try_from(message).ok());
    let Some(FromWorker::Hello(hello)) = first else { return Err(Status::invalid_argument("it did not say hello")) };
    let reason = format!(
        "it speaks protocol version {version}, and the coordinator version {PROTOCOL_VERSION}; upgrade it to mexwave {}",
        env!("CARGO_PKG_VERSION")
    );
    // It fails only once the run is over.
    let _ = handle.inbox.send_async(Input::Event(Event::Outdated { name: hello.name, reason: reason.clone() })).await;
    to_wire(ToWorker::Refused(reason))
}

fn to_wire(message: ToWorker) -> Result<wire::ToWorker, Status> {
    wire::ToWorker::try_from(message).map_err(|fault| Status::internal(fault.to_string()))
}

/// Queues a message for a worker, or says why that worker is lost.
fn queue(outbox: &mpsc::Sender<Result<wire::ToWorker, Status>>, message: ToWorker) -> Result<(), String> {
    let message =
        wire::ToWorker::try_from(message).map_err(|fault| format!("it could not be sent a message ({fault})"))?;
    outbox.try_send(Ok(message)).map_err(|error| match error {
        TrySendError::Full(_) => "it has stopped reading".to_owned(),
        TrySendError::Closed(_) => "its connection closed".to_owned(),
    })
}

#[tonic::async_trait]
impl coordinator_server::Coordinator for Service {
    type SessionStream = Pin<Box<dyn Stream<Item = Result<wire::ToWorker, Status>> + Send>>;

    async fn session(
        &self,
        request: Request<Streaming<wire::FromWorker>>,
    ) -> Result<Response<Self::SessionStream>, Status> {
        if self.handle.has_finished() {
            return Ok(Response::new(Box::pin(tokio_stream::once(to_wire(ToWorker::Done)))));
        }
        let version = protocol_of(request.metadata());
        if (1..PROTOCOL_VERSION).contains(&version) {
            let refusal = turn_away(self.handle.clone(), version, request.into_inner());
            return Ok(Response::new(Box::pin(futures_util::stream::once(refusal))));
        }
        require_this_protocol(&request)?;
        if !let_stay(&request) {
            return Err(Status::resource_exhausted(
                "it has as many workers as its limit on open files allows; raise `ulimit -n` there",
            ));
        }
        let session = self.last_session.fetch_add(1, Ordering::Relaxed) + 1;
        let inbox = self.handle.inbox.clone();
        let (outbox, outgoing) = mpsc::channel(OUTBOX_LEN);
        let error_outbox = outbox.downgrade();
        let outlet = move |message| queue(&outbox, message);
        let opened = inbox.send_async(Input::Opened(session, Box::new(outlet))).await;
        opened.map_err(|_| Status::unavailable("the coordinator is stopping"))?;
        let mut incoming = request.into_inner();
        tokio::spawn(async move {
            let mut last_event = Event::Closed(session);
            while let Some(message) = incoming.next().await {
                let checked = |message: wire::FromWorker| {
                    FromWorker::try_from(message).map_err(|fault| Status::invalid_argument(fault.to_string()))
                };
                match message.and_then(checked) {
                    Ok(message) => _ = inbox.send_async(Input::Event(Event::Message(session, message))).await,
                    Err(fault) => {
                        last_event =
                            Event::Broken(session, format!("its connection broke ({})", cause_of_break(&fault)));
                        if let Some(outbox) = error_outbox.upgrade() {
                            let _ = outbox.try_send(Err(fault));
                        }
                        break;
                    }
                }
            }
            let _ = inbox.send_async(Input::Event(last_event)).await;
        });
        Ok(Response::new(Box::pin(ReceiverStream::new(outgoing))))
    }

    async fn status(&self, request: Request<wire::StatusRequest>) -> Result<Response<wire::StatusReply>, Status> {
        require_this_protocol(&request)?;
        let_stay(&request);
        if self.handle.is_stuck(self.timeout) {
            return Err(Status::unavailable("its scheduler is stuck"));
        }
        let json = serde_json::to_string(&self.handle.status()).map_err(|error| Status::internal(error.to_string()))?;
        Ok(Response::new(wire::StatusReply { json }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The coordinator can send to a worker that has just died before it hears of the death.
    #[test]
    fn a_closed_connection_is_not_taken_for_a_worker_that_does_not_read() {
        let (outbox, outgoing) = mpsc::channel(1);
        assert_eq!(queue(&outbox, ToWorker::Done), Ok(()));
        assert_eq!(queue(&outbox, ToWorker::Done).unwrap_err(), "it has stopped reading");
        drop(outgoing);
        assert_eq!(queue(&outbox, ToWorker::Done).unwrap_err(), "its connection closed");
    }
}
