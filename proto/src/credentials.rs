//! What a coordinator needs to prove who it is, and to admit workers.

use serde::{Deserialize, Serialize};
use tonic::metadata::MetadataMap;
use tonic::transport::{Identity, ServerTlsConfig};

use crate::{Join, Secret};

pub(crate) const AUTHORIZATION: &str = "authorization";
pub(crate) const PROTOCOL: &str = "mexwave-protocol";
/// The name in every certificate. Workers check the certificate's fingerprint and not its name, so a coordinator may
/// move to any host.
pub(crate) const SERVER_NAME: &str = "mexwave";

/// A coordinator's self-signed certificate with its key, and the secret.
#[derive(Clone, Serialize, Deserialize)]
pub struct Credentials {
    certificate_pem: String,
    key_pem: String,
    fingerprint: [u8; 32],
    secret: Secret,
}

impl Credentials {
    /// Generates a certificate, a key and a secret from the system's randomness.
    pub fn generate() -> std::io::Result<Credentials> {
        let made = rcgen::generate_simple_self_signed([SERVER_NAME.to_owned()]).map_err(std::io::Error::other)?;
        let mut secret = [0; 24];
        getrandom::fill(&mut secret)?;
        Ok(Credentials {
            certificate_pem: made.cert.pem(),
            key_pem: made.signing_key.serialize_pem(),
            fingerprint: blake3::hash(made.cert.der()).into(),
            secret: Secret(secret),
        })
    }

    /// What a worker needs to reach this coordinator at `address`, a `HOST:PORT`.
    pub fn join(&self, address: String) -> Join {
        Join { address, fingerprint: self.fingerprint, secret: self.secret.clone(), finished: None }
    }

    /// The server's side of TLS.
    pub fn tls(&self) -> ServerTlsConfig {
        ServerTlsConfig::new().identity(Identity::from_pem(&self.certificate_pem, &self.key_pem))
    }

    /// Lets a call through if it has the secret.
    pub fn admit(&self, metadata: &MetadataMap) -> Result<(), tonic::Status> {
        let bearer = metadata.get(AUTHORIZATION).map_or(&[][..], |value| value.as_bytes());
        // Compare hashes, because `blake3::Hash` compares in constant time.
        if blake3::hash(bearer) != blake3::hash(self.secret.bearer().as_bytes()) {
            return Err(tonic::Status::unauthenticated("the secret is not this coordinator's"));
        }
        Ok(())
    }
}

/// The version of the protocol that a caller speaks, or 0 if it names none.
pub fn protocol_of(metadata: &MetadataMap) -> u32 {
    metadata.get(PROTOCOL).and_then(|value| value.to_str().ok()?.parse().ok()).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_call_needs_the_secret() {
        let credentials = Credentials::generate().unwrap();
        let call = |secret: &Secret| {
            let mut metadata = MetadataMap::new();
            metadata.insert(AUTHORIZATION, secret.bearer().parse().unwrap());
            credentials.admit(&metadata)
        };
        assert!(call(&credentials.secret).is_ok());
        assert_eq!(call(&Secret([0; 24])).unwrap_err().code(), tonic::Code::Unauthenticated);
        assert_eq!(credentials.admit(&MetadataMap::new()).unwrap_err().code(), tonic::Code::Unauthenticated);
    }
}
