//! Hashes that identify the prefixes of a table.

use std::fmt;
use std::sync::{Mutex, PoisonError};

use serde::{Deserialize, Serialize};

use super::slice::encode_values;
use super::{Encoding, Table, TableSpec};
use crate::Error;
use crate::integrity::{Inspection, RunningChecksum};

/// The entries in a block of the hash chain, in a table of values and in one of cold heaps.
const VALUES_IN_BLOCK: u64 = 1 << 14;
const HEAPS_IN_BLOCK: u64 = 1 << 20;

/// A BLAKE3 hash of a table's prefix. It depends on the entries alone, not on the slices that they came in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Digest(pub [u8; 32]);

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&blake3::Hash::from_bytes(self.0).to_hex())
    }
}

impl Digest {
    /// The start of a table's hash chain.
    fn first_link(spec: &TableSpec) -> Digest {
        Digest(blake3::hash(spec.key().as_bytes()).into())
    }

    /// Each link hashes the link before it, the position at which its block ends, and the encoded block. The last block
    /// is short, and may be empty.
    fn next_link(self, end: u64, encoded: &[u8]) -> Digest {
        Digest(blake3::Hasher::new().update(&self.0).update(&end.to_le_bytes()).update(encoded).finalize().into())
    }
}

/// The digest of a table's first entries, as the job of a smaller size would report it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PrefixDigest {
    /// That size: the last position that the digest covers.
    pub up_to: u64,
    /// The digest, in hexadecimal.
    pub digest: String,
}

impl PrefixDigest {
    /// The sizes whose digests are listed: the powers of two and of ten, ascending.
    pub(crate) fn sizes() -> impl Iterator<Item = u64> {
        let next = |&size: &u64| Some((2 << size.ilog2()).min(10_u64.checked_pow(size.ilog10() + 1)?));
        std::iter::successors(Some(1), next)
    }
}

/// The digest of values that are not kept.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct RunningDigest {
    /// The link after the last whole block.
    link: Digest,
    /// The values since then.
    block: Vec<u16>,
    len: u64,
    /// The digests at the [`PrefixDigest::sizes`] that it has reached.
    prefixes: Vec<Digest>,
}

impl RunningDigest {
    pub fn new(spec: &TableSpec) -> RunningDigest {
        RunningDigest { link: Digest::first_link(spec), block: Vec::new(), len: 0, prefixes: Vec::new() }
    }

    pub fn extend(&mut self, mut values: &[u16]) {
        while !values.is_empty() {
            let prefix_len = PrefixDigest::sizes().nth(self.prefixes.len()).map_or(u64::MAX, |size| size + 1);
            let room = (VALUES_IN_BLOCK - self.len % VALUES_IN_BLOCK).min(prefix_len.saturating_sub(self.len));
            let (taken, rest) = values.split_at(values.len().min(room as usize));
            self.block.extend_from_slice(taken);
            self.len += taken.len() as u64;
            if self.block.len() as u64 == VALUES_IN_BLOCK {
                self.link = self.digest();
                self.block.clear();
            }
            if self.len >= prefix_len {
                self.prefixes.push(self.digest());
            }
            values = rest;
        }
    }

    /// Whether the digests of its prefixes agree with those of fewer values, as far as those go.
    pub fn starts_with(&self, shorter: &RunningDigest) -> bool {
        self.prefixes.starts_with(&shorter.prefixes)
    }

    /// Whether it is of this many values, and some last values agree with those that it still holds.
    pub fn ends_with(&self, len: u64, latest: &[u16]) -> bool {
        let shared = self.block.len().min(latest.len());
        self.len == len && latest.ends_with(&self.block[self.block.len() - shared..])
    }

    pub fn digest(&self) -> Digest {
        self.link.next_link(self.len, &encode_values(&self.block))
    }

    /// The digests at the sizes below the last position.
    pub fn prefixes(&self) -> Vec<PrefixDigest> {
        let shorter = PrefixDigest::sizes().take_while(|&up_to| up_to + 1 < self.len).zip(&self.prefixes);
        shorter.map(|(up_to, digest)| PrefixDigest { up_to, digest: digest.to_string() }).collect()
    }
}

/// A hash chain over fixed-size blocks of entries. Its links are cached, so the digest of a prefix that it already
/// covers costs at most one block of hashing.
#[derive(Debug, Default)]
pub(super) struct Chain(Mutex<Links>);

#[derive(Debug, Default)]
struct Links {
    digests: Vec<[u8; 32]>,
    checksum: RunningChecksum,
}

impl Links {
    fn push(&mut self, link: Digest) {
        self.checksum.extend(&link.0);
        self.digests.push(link.0);
    }

    fn get(&self, index: u64) -> Digest {
        Digest(self.digests[index as usize])
    }
}

impl Table {
    /// The digests of the first `len` entries' prefixes that end at a power of two or of ten.
    pub fn prefixes(&self, len: u64) -> Vec<PrefixDigest> {
        let shorter = PrefixDigest::sizes().take_while(|&up_to| up_to + 1 < len.min(self.len()));
        shorter.map(|up_to| PrefixDigest { up_to, digest: self.0.chain.digest(self, up_to + 1).to_string() }).collect()
    }
}

fn block_len(table: &Table) -> u64 {
    match table.kind().encoding() {
        Encoding::Values => VALUES_IN_BLOCK,
        Encoding::ColdHeaps => HEAPS_IN_BLOCK,
    }
}

impl Chain {
    pub(super) fn inspect(&self, inspection: &mut Inspection) -> Result<(), Error> {
        let links = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        links.checksum.compare("digests of a table", &links.digests, inspection)
    }

    /// Gives a new table with the first of this chain's entries the links for those. It fails if a bit of them has
    /// flipped, which the copy's checksum would hide.
    pub(super) fn copy_to(&self, table: &Table) -> Result<(), Error> {
        let whole_blocks = table.len() / block_len(table);
        let links = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut copy = table.0.chain.0.lock().unwrap_or_else(PoisonError::into_inner);
        for &link in links.digests.iter().take(whole_blocks as usize + 1) {
            copy.push(Digest(link));
        }
        drop(links);
        self.inspect(&mut Inspection::default())
    }

    pub(super) fn digest(&self, table: &Table, len: u64) -> Digest {
        let block = block_len(table);
        let link = |previous: Digest, start: u64, end: u64| previous.next_link(end, &table.slice(start..end).encode());
        let mut links = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if links.digests.is_empty() {
            links.push(Digest::first_link(table.spec()));
        }
        let whole_blocks = len / block;
        for index in links.digests.len() as u64 - 1..whole_blocks {
            let next = link(links.get(index), index * block, (index + 1) * block);
            links.push(next);
        }
        link(links.get(whole_blocks), whole_blocks * block, len)
    }
}
