//! A game, and how it is scanned.

use crate::moves::Code;
use crate::recurrence::Purpose;
use crate::splitting::mask::Mask;
use crate::{Error, Kernel, MoveSet};

/// The smallest window.
pub const LEAST_WINDOW: u64 = 1 << 12;
/// The largest window. A snapshot must stay below 4 GB.
pub const MAX_WINDOW: u64 = 1 << 30;
/// The largest heap that a scan goes to. Every heap's number is then exact in JSON.
pub const MAX_SCANNED_HEAP: u64 = 1 << 52;
/// A game that has no mask at this many heaps is refused.
pub const SPARSE_BY: u64 = 1 << 16;

/// A game, and how it is scanned.
#[derive(Clone, Copy)]
pub struct Setup {
    pub(super) code: Code,
    pub(super) kernel: Kernel,
    pub(super) purpose: Purpose,
    pub(super) window: usize,
    pub(super) takes_dense_games: bool,
    /// The mask to use, in place of the best one for the heaps so far.
    pub(super) mask: Option<Mask>,
}

impl Setup {
    /// The window is rounded up to a power of two.
    pub fn new(moves: &MoveSet, kernel: Kernel, window: u64) -> Result<Setup, Error> {
        let not_a_code = || Error::InvalidMoves("only a game that is given by a code can be scanned".into());
        let code = moves.code().ok_or_else(not_a_code)?;
        if !(LEAST_WINDOW..=MAX_WINDOW).contains(&window) {
            return Err(Error::InvalidJob("a scan's window is from 2^12 to 2^30 heaps".into()));
        }
        Ok(Setup {
            code,
            kernel,
            purpose: Purpose::Compute,
            window: window.next_power_of_two() as usize,
            takes_dense_games: false,
            mask: None,
        })
    }

    /// The same, but a dense game is refused only at the end of the window. One thread solves it.
    pub fn taking_dense_games(self) -> Setup {
        Setup { takes_dense_games: true, ..self }
    }

    /// The same, with the methods that verifying uses. It looks for no period.
    pub fn verifying(self) -> Setup {
        Setup { purpose: Purpose::Verify, takes_dense_games: true, ..self }
    }

    /// The number of heaps by which a game must have a mask, or be refused.
    pub fn sparse_by(self) -> u64 {
        if self.takes_dense_games { self.window() } else { self.window().min(SPARSE_BY) }
    }

    /// The heaps that it may hold at each end.
    pub fn window(self) -> u64 {
        self.window as u64
    }

    /// Roughly the most memory that a scan of `len` heaps takes.
    pub fn about_bytes(self, len: u64) -> f64 {
        2.0 * (len as f64).min(2.25 * self.window as f64) + 30e6
    }
}
