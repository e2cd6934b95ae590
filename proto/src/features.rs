//! What a peer understands beyond the first release of the protocol.

use tonic::metadata::MetadataMap;

const KEY: &str = "mexwave-features";

/// Each side announces these in the metadata of a session. A peer that announces nothing has none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Features {
    /// It can play games that are given by a code.
    pub codes: bool,
    /// It reads entries as [`pack`](crate::pack) writes them. A worker also keeps the entries that it has reported, and
    /// appends them when it gets a `Feed` with no bytes.
    pub packing: bool,
}

impl Features {
    /// Those of this release.
    pub const ALL: Features = Features { codes: true, packing: true };

    /// Those that a peer announced. Names that this release does not know are ignored.
    pub fn read(metadata: &MetadataMap) -> Features {
        let names = metadata.get(KEY).and_then(|value| value.to_str().ok()).unwrap_or_default();
        let has = |name| names.split(',').any(|other| other == name);
        Features { codes: has("codes"), packing: has("packing") }
    }

    /// Announces those of this release.
    pub fn announce(metadata: &mut MetadataMap) {
        metadata.insert(KEY, tonic::metadata::MetadataValue::from_static("codes,packing"));
    }
}
