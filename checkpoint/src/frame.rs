//! The header that begins every file, and the checksummed frames that hold bincode values.
//!
//! Header: the magic number `mexwave\0`, the format version (u32), and a CRC-32 of both.
//! Frame: the payload's length (u32), its CRC-32, a CRC-32 of those eight bytes, and the payload in bincode 2's
//! standard encoding. All numbers are little-endian. A record is one frame, and a log a series of them.
//!
//! Format 1 differs from format 2 only in that nothing is in doubt, and that a scan's files name no game and have no
//! digest.

use std::marker::PhantomData;

use serde::de::DeserializeOwned;
use serde::{Serialize, Serializer};

use crate::{Error, FORMAT_VERSION};

pub(crate) const HEADER_LEN: usize = 16;
const MAGIC: &[u8; 8] = b"mexwave\0";
const FRAME_HEAD_LEN: usize = 12;

/// What a record can hold. For a type that serde can read, the layout is the same in every format.
///
/// Logs and tables are appended to under the header that they were made with, so their layout cannot change: a new
/// layout needs a new file name.
pub trait FromPayload: Sized {
    /// The value that a file of this format holds in `payload`, unless that makes no sense.
    fn from_payload(format: u32, payload: &[u8]) -> Option<Self>;
}

impl<T: DeserializeOwned> FromPayload for T {
    fn from_payload(_: u32, payload: &[u8]) -> Option<T> {
        value_of(payload)
    }
}

/// A record that format 1 has as an `Old`, and later formats as a `New`. It is migrated each time it is read.
pub struct Migrated<Old, New> {
    /// The value, as it is written from now on.
    pub value: New,
    old: PhantomData<Old>,
}

impl<Old: DeserializeOwned + Into<New>, New: DeserializeOwned> FromPayload for Migrated<Old, New> {
    fn from_payload(format: u32, payload: &[u8]) -> Option<Self> {
        let value = if format == 1 { value_of::<Old>(payload)?.into() } else { value_of(payload)? };
        Some(Migrated { value, old: PhantomData })
    }
}

impl<Old, New: Serialize> Serialize for Migrated<Old, New> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.value.serialize(serializer)
    }
}

pub(crate) fn header() -> Vec<u8> {
    with_checksum([&MAGIC[..], &FORMAT_VERSION.to_le_bytes()].concat())
}

fn with_checksum(mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

fn checked(bytes: &[u8]) -> Option<&[u8]> {
    let (body, checksum) = bytes.split_last_chunk()?;
    (crc32fast::hash(body) == u32::from_le_bytes(*checksum)).then_some(body)
}

/// Checks the start of a file. The checksum comes first, so that a flipped bit is not taken for a newer format.
pub(crate) fn check_header(path: &str, bytes: &[u8]) -> Result<(), Error> {
    version_of(path, bytes).map(drop)
}

/// The format version in a header, if this release reads it.
fn version_of(path: &str, bytes: &[u8]) -> Result<u32, Error> {
    let short = if bytes.is_empty() { "it is empty" } else { "it is cut short" };
    let header = bytes.get(..HEADER_LEN).ok_or_else(|| Error::damaged(path, short))?;
    let version = checked(header).and_then(|body| body.strip_prefix(MAGIC)?.try_into().ok()).map(u32::from_le_bytes);
    match version {
        Some(version) if version > FORMAT_VERSION => Err(Error::NewerFormat { path: path.to_owned(), version }),
        Some(version @ 1..) => Ok(version),
        _ => Err(Error::damaged(path, "its header is wrong")),
    }
}

pub(crate) fn frame(value: &impl Serialize) -> Vec<u8> {
    let payload = bincode::serde::encode_to_vec(value, bincode::config::standard())
        .expect("stored types have no sequence of unknown length");
    let head = [payload.len() as u32, crc32fast::hash(&payload)].map(u32::to_le_bytes).concat();
    [with_checksum(head), payload].concat()
}

/// The value in the frame that `bytes` begin with, and that frame's length.
pub(crate) fn unframe<T: DeserializeOwned>(bytes: &[u8]) -> Option<(T, usize)> {
    let payload = payload_of(bytes)?;
    Some((value_of(payload)?, FRAME_HEAD_LEN + payload.len()))
}

fn payload_of(frame: &[u8]) -> Option<&[u8]> {
    let (len, checksum) = checked(frame.get(..FRAME_HEAD_LEN)?)?.split_first_chunk()?;
    let payload = frame[FRAME_HEAD_LEN..].get(..u32::from_le_bytes(*len) as usize)?;
    (crc32fast::hash(payload).to_le_bytes() == checksum).then_some(payload)
}

fn value_of<T: DeserializeOwned>(payload: &[u8]) -> Option<T> {
    // A one-byte number decodes to at most 16 bytes. bincode takes its limit on memory only as a constant.
    match payload.len() {
        ..0x1_0000 => decode::<T, 0x10_0000>(payload),
        0x1_0000..0x100_0000 => decode::<T, 0x1000_0000>(payload),
        _ => decode::<T, 0x8000_0000>(payload),
    }
}

fn decode<T: DeserializeOwned, const LIMIT: usize>(payload: &[u8]) -> Option<T> {
    let config = bincode::config::standard().with_limit::<LIMIT>();
    let (value, used) = bincode::serde::decode_from_slice(payload, config).ok()?;
    (used == payload.len()).then_some(value)
}

/// The bytes of a file that holds one value.
///
/// The type must not use serde's `flatten`, `skip_serializing_if`, `tag` or `untagged`, which bincode cannot read back.
pub fn seal(value: &impl Serialize) -> Vec<u8> {
    [header(), frame(value)].concat()
}

/// Reads what [`seal`] wrote, in this release or an earlier one. `path` names the file in errors.
pub fn unseal<T: FromPayload>(path: &str, bytes: &[u8]) -> Result<T, Error> {
    let format = version_of(path, bytes)?;
    let whole = |payload: &&[u8]| HEADER_LEN + FRAME_HEAD_LEN + payload.len() == bytes.len();
    let payload = payload_of(&bytes[HEADER_LEN..]).filter(whole);
    let value = payload.and_then(|payload| T::from_payload(format, payload));
    value.ok_or_else(|| Error::damaged(path, "its checksum does not match"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_flipped_bit_and_every_cut_is_damage() {
        let bytes = seal(&(7u64, "text"));
        assert_eq!(unseal::<(u64, String)>("f", &bytes).unwrap(), (7, "text".into()));
        for bit in 0..8 * bytes.len() {
            let mut flipped = bytes.clone();
            flipped[bit / 8] ^= 1 << (bit % 8);
            assert!(matches!(unseal::<(u64, String)>("f", &flipped), Err(Error::Damaged { .. })));
            assert!(matches!(unseal::<(u64, String)>("f", &bytes[..bit / 8]), Err(Error::Damaged { .. })));
        }
    }

    #[test]
    fn a_record_of_format_1_is_migrated_and_one_of_a_later_release_is_refused() {
        let in_format = |version: u32, frame: Vec<u8>| {
            [with_checksum([&MAGIC[..], &version.to_le_bytes()].concat()), frame].concat()
        };
        let read = |bytes: Vec<u8>| unseal::<Migrated<u8, Option<u8>>>("f", &bytes).map(|record| record.value);
        assert_eq!(read(in_format(1, frame(&7u8))).unwrap(), Some(7));
        assert_eq!(read(seal(&Some(8u8))).unwrap(), Some(8));
        assert!(matches!(read(in_format(FORMAT_VERSION + 1, frame(&7u8))), Err(Error::NewerFormat { .. })));
        assert!(matches!(read(in_format(0, frame(&7u8))), Err(Error::Damaged { .. })));
    }

    #[test]
    fn a_huge_length_with_a_good_checksum_allocates_nothing() {
        assert!(unseal::<String>("f", &seal(&(1u64 << 40))).is_err());
        assert!(unseal::<Vec<u64>>("f", &seal(&(1u64 << 40))).is_err());
    }
}
