//! How far the games have come whose rows are not yet written. One game can be all of a survey's work.

use std::collections::BTreeMap;
use std::ops::Range;

use parking_lot::Mutex;

/// For the end of each batch that has begun, how many of its games are done.
#[derive(Default)]
pub(super) struct UnderWay(Mutex<BTreeMap<u64, f64>>);

impl UnderWay {
    /// Notes the share that is done of a batch's current game. Only a batch of one game is worth following.
    pub fn note_share(&self, games: &Range<u64>, share: f64) {
        if games.end - games.start == 1 && share.is_finite() {
            self.0.lock().insert(games.end, share.clamp(0.0, 1.0));
        }
    }

    pub fn note_done(&self, games: &Range<u64>) {
        self.0.lock().insert(games.end, (games.end - games.start) as f64);
    }

    /// Drops the batch with this end, once it is counted among those that are written.
    pub fn forget(&self, end: u64) {
        self.0.lock().remove(&end);
    }

    pub fn games_done(&self) -> f64 {
        self.0.lock().values().sum()
    }
}
