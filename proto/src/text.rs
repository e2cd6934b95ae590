//! Bytes as text, for the join file and for whatever else users save or pipe in.

use std::io::Read;

use encoding_rs_io::DecodeReaderBytesBuilder;

/// Reads `bytes` as UTF-8, or as UTF-16 after a byte-order mark, and gives valid UTF-8. Other bytes become U+FFFD.
///
/// ASCII that was saved as UTF-16 with no mark comes out with a NUL beside each character, so parsers drop NUL.
#[doc(hidden)]
pub fn as_text(bytes: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().encoding(Some(encoding_rs::UTF_8)).bom_override(true).build(bytes)
}
