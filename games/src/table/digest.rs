//! Hashes that identify the prefixes of a table.

use std::fmt;
use std::sync::{Mutex, PoisonError};

use serde::{Deserialize, Serialize};

use super::{Encoding, Table};

/// A BLAKE3 hash of a table's prefix. It depends on the entries alone, not on the slices that they came in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Digest(pub [u8; 32]);

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&blake3::Hash::from_bytes(self.0).to_hex())
    }
}

/// A hash chain over fixed-size blocks of entries. Its links are cached, so the digest of a prefix that it already
/// covers costs at most one block of hashing.
#[derive(Debug, Default)]
pub(super) struct Chain(Mutex<Vec<Digest>>);

impl Table {
    /// Whether the entries have each of these digests at its length. They are hashed afresh, without holding up
    /// [`Table::digest`] on other threads.
    pub fn has_digests(&self, digests: &[(u64, Digest)]) -> bool {
        let chain = Chain::default();
        digests.iter().all(|&(len, digest)| len <= self.len() && chain.digest(self, len) == digest)
    }
}

impl Chain {
    pub(super) fn forget(&self) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).clear();
    }

    /// Each link hashes the link before it, the position at which its block ends, and the encoded block.
    /// The last block is short, and may be empty.
    pub(super) fn digest(&self, table: &Table, len: u64) -> Digest {
        let block = match table.kind().encoding() {
            Encoding::Values => 1 << 14,
            Encoding::ColdHeaps => 1 << 20,
        };
        let link = |previous: Digest, start: u64, end: u64| {
            let mut hasher = blake3::Hasher::new();
            hasher.update(&previous.0).update(&end.to_le_bytes());
            Digest(hasher.update(&table.slice(start..end).encode()).finalize().into())
        };
        let mut links = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if links.is_empty() {
            links.push(Digest(blake3::hash(table.spec().key().as_bytes()).into()));
        }
        let whole_blocks = len / block;
        for index in links.len() as u64 - 1..whole_blocks {
            let next = link(links[index as usize], index * block, (index + 1) * block);
            links.push(next);
        }
        link(links[whole_blocks as usize], whole_blocks * block, len)
    }
}
