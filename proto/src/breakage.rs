//! Why a session's stream broke, in words for a log.

use std::error::Error;
use std::io;

use mexwave_text::printable_start;

/// The innermost cause. The outer ones only say which layer of the connection noticed it.
pub fn cause_of_break(fault: &tonic::Status) -> String {
    let Some(cause) = std::iter::successors(fault.source(), |&cause| cause.source()).last() else {
        return printable_start(fault.message(), 200);
    };
    let io_error = cause.downcast_ref::<h2::Error>().and_then(h2::Error::get_io);
    if io_error.is_some_and(|error| error.kind() == io::ErrorKind::UnexpectedEof) {
        // The TLS library would speak of a missing `close_notify`, and link to its manual.
        return "closed without a goodbye, as after a kill".to_owned();
    }
    printable_start(&cause.to_string(), 200)
}
