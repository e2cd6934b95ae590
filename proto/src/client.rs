//! Dialling a coordinator.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use hyper_util::rt::TokioIo;
use mexwave_text::printable_start;
use tokio::net::TcpStream;
use tokio_rustls::TlsConnector;
use tokio_rustls::rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use tokio_rustls::rustls::crypto::{self, WebPkiSupportedAlgorithms};
use tokio_rustls::rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use tokio_rustls::rustls::{self, CertificateError, ClientConfig, DigitallySignedStruct, SignatureScheme};
use tonic::codegen::tokio_stream::Stream;
use tonic::transport::{Channel, Endpoint};
use tonic::{Code, Request, Streaming};

use crate::credentials::{AUTHORIZATION, PROTOCOL, SERVER_NAME};
use crate::wire::coordinator_client::CoordinatorClient;
use crate::{Join, PROTOCOL_VERSION, Secret, Status, Timeout, wire};

const ANSWER_TIMEOUT: Duration = Duration::from_secs(15);
/// A job's move sets can come from files of 100 MB.
const LARGEST_MESSAGE: usize = 1 << 30;

/// Why a coordinator could not be used.
#[derive(Clone, Debug, thiserror::Error)]
pub enum ConnectError {
    /// Nobody answered, or the connection broke.
    #[error("{0}")]
    Unreachable(String),
    /// Whoever answered is not the coordinator of the join file. The secret was not sent.
    #[error("its certificate is not the one in the join file")]
    WrongCertificate,
    /// The coordinator refused the secret or the protocol version.
    #[error("{0}")]
    Refused(String),
}

impl From<tonic::Status> for ConnectError {
    fn from(status: tonic::Status) -> ConnectError {
        let message = printable_start(status.message(), 500);
        match status.code() {
            Code::Unauthenticated | Code::FailedPrecondition => ConnectError::Refused(message),
            _ => ConnectError::Unreachable(message),
        }
    }
}

/// A connection to the coordinator of a join file.
#[derive(Clone, Debug)]
pub struct Client {
    channel: Channel,
    secret: Secret,
}

/// Resolves the join file's address, connects, and checks the certificate.
pub async fn connect(join: &Join, timeout: Timeout) -> Result<Client, ConnectError> {
    let connect = async {
        let mut stream = Some(dial(join).await?);
        // The channel gets this one connection and cannot reconnect by itself, so that each retry rereads the join
        // file.
        let connector = tower::service_fn(move |_| {
            std::future::ready(stream.take().map(TokioIo::new).ok_or(io::Error::from(io::ErrorKind::NotConnected)))
        });
        let endpoint = Endpoint::from_static("http://mexwave")
            .http2_keep_alive_interval(timeout.between_pings())
            .keep_alive_timeout(timeout.for_an_answer())
            .initial_stream_window_size(8 << 20)
            .initial_connection_window_size(8 << 20);
        endpoint.connect_with_connector(connector).await.map_err(|error| ConnectError::Unreachable(error.to_string()))
    };
    Ok(Client { channel: in_time(connect).await?, secret: join.secret.clone() })
}

async fn in_time<T, E: Into<ConnectError>>(call: impl Future<Output = Result<T, E>>) -> Result<T, ConnectError> {
    let late = |_| ConnectError::Unreachable(format!("no answer in {} s", ANSWER_TIMEOUT.as_secs()));
    tokio::time::timeout(ANSWER_TIMEOUT, call).await.map_err(late)?.map_err(Into::into)
}

async fn dial(join: &Join) -> Result<tokio_rustls::client::TlsStream<TcpStream>, ConnectError> {
    let handshake = async {
        #[allow(
            deprecated,
            reason = "ring has no post-quantum key exchange, but builds quickly with a C compiler alone"
        )]
        let provider = crypto::ring::default_provider();
        let pinned = Pinned { fingerprint: join.fingerprint, algorithms: provider.signature_verification_algorithms };
        let mut config = ClientConfig::builder_with_provider(Arc::new(provider))
            .with_protocol_versions(&[&rustls::version::TLS13])
            .map_err(io::Error::other)?
            .dangerous()
            .with_custom_certificate_verifier(Arc::new(pinned))
            .with_no_client_auth();
        config.alpn_protocols = vec![b"h2".to_vec()];
        let stream = TcpStream::connect(&join.address).await?;
        stream.set_nodelay(true)?;
        let name = ServerName::try_from(SERVER_NAME).map_err(io::Error::other)?;
        TlsConnector::from(Arc::new(config)).connect(name, stream).await
    };
    handshake.await.map_err(|error| match error.get_ref().and_then(|cause| cause.downcast_ref()) {
        Some(rustls::Error::InvalidCertificate(_)) => ConnectError::WrongCertificate,
        _ => ConnectError::Unreachable(error.to_string()),
    })
}

impl Client {
    /// The bare connection, for the health service, which needs no secret.
    pub fn channel(&self) -> Channel {
        self.channel.clone()
    }

    /// Opens a worker's session.
    pub async fn session(
        &self,
        outgoing: impl Stream<Item = wire::FromWorker> + Send + 'static,
    ) -> Result<Streaming<wire::ToWorker>, ConnectError> {
        Ok(in_time(self.service().session(self.request(outgoing))).await?.into_inner())
    }

    /// Fetches the run's current status.
    pub async fn status(&self) -> Result<Status, ConnectError> {
        let reply = in_time(self.service().status(self.request(wire::StatusRequest {}))).await?;
        serde_json::from_str(&reply.into_inner().json).map_err(|error| ConnectError::Unreachable(error.to_string()))
    }

    fn service(&self) -> CoordinatorClient<Channel> {
        CoordinatorClient::new(self.channel()).max_decoding_message_size(LARGEST_MESSAGE)
    }

    fn request<T>(&self, message: T) -> Request<T> {
        let mut request = Request::new(message);
        request.metadata_mut().insert(PROTOCOL, PROTOCOL_VERSION.into());
        request.metadata_mut().insert(AUTHORIZATION, self.secret.bearer().parse().expect("a bearer token is ASCII"));
        request
    }
}

/// Accepts one certificate, whatever its name and dates, from a server that proves it has the key.
#[derive(Debug)]
struct Pinned {
    fingerprint: [u8; 32],
    algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for Pinned {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        _intermediates: &[CertificateDer<'_>],
        _name: &ServerName<'_>,
        _ocsp: &[u8],
        _now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        if blake3::hash(certificate) == self.fingerprint {
            Ok(ServerCertVerified::assertion())
        } else {
            Err(CertificateError::UnknownIssuer.into())
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        crypto::verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        crypto::verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
