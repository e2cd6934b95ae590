/// Why a game could not be solved.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// A size lies outside the limits, or a job asks for nothing.
    #[error("{0}")]
    InvalidJob(String),
    /// More winning moves were asked for than can be listed.
    #[error("more than 10^7 moves win")]
    TooManyMoves,
    /// A move set breaks one of the rules of [`MoveSet`](crate::MoveSet).
    #[error("{0}")]
    InvalidMoves(String),
    /// A slice is malformed, or does not continue the table that it was offered to.
    #[error("invalid table slice: {0}")]
    InvalidSlice(&'static str),
    /// The table is not of the kind that the operation needs.
    #[error("a table of {table} cannot answer this question")]
    WrongTable {
        /// The table that was given, in words.
        table: String,
    },
    /// The kernel's name is unknown, or this CPU cannot run it.
    #[error("{0}")]
    UnavailableKernel(String),
    /// The system would not reserve the memory for a table.
    #[error("cannot reserve {bytes} bytes of memory for a table")]
    OutOfMemory {
        /// The size of the request.
        bytes: u64,
    },
    /// A table entry does not fit in 16 bits.
    #[error("the value at position {position} does not fit in 16 bits")]
    ValueOverflow {
        /// The first such entry.
        position: u64,
    },
    /// Something in memory no longer has the checksum that it was written with.
    #[error("a bit has flipped in this machine's memory, in the {part}; test its memory, and try again")]
    MemoryFault {
        /// What has changed, in words.
        part: &'static str,
    },
    /// Counting has met an entry of a strip table that equals one of its options, which the rules exclude.
    #[error("entry {position} of a strip table equals entry {option}, which a move leads to, so the table is wrong")]
    ContradictoryStrip {
        /// The later of the two entries.
        position: u64,
        /// The earlier one.
        option: u64,
    },
}
