//! How a scan was launched, and what has become of it.

use mexwave_checkpoint::Migrated;
use mexwave_games::{MoveSet, Period, StoredPeriod};
use serde::{Deserialize, Serialize};
use serde_with::{As, FromInto};

use super::Scan;

/// Its encoding with bincode is a storage format.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Record {
    pub to: Option<u64>,
    /// 0 if release 0.1.2 wrote the record after losing it.
    pub window: u64,
    /// The [`Options`](crate::Options), as JSON.
    pub options: String,
    /// It stays set after a kill.
    pub is_running: bool,
    pub failure: Option<String>,
    pub kernels: Vec<String>,
    pub seconds: f64,
    pub heaps_per_second: f64,
    pub verified: Option<Verified>,
    pub refuted: Option<Refuted>,
    /// How many heaps this launch is known to have stored, so that the loss of its last snapshot shows.
    #[serde(skip)]
    pub saved: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Verified {
    /// The digest of the heaps that were verified.
    pub digest: String,
    /// A period that is proved later, from the same heaps, has not been verified.
    #[serde(with = "As::<Option<FromInto<StoredPeriod>>>")]
    pub period: Option<Period>,
    pub kernel: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Refuted {
    /// The snapshots up to this length stand.
    pub good_len: u64,
    pub message: String,
}

/// A record with what storage format 2 adds to it.
#[derive(Serialize, Deserialize)]
pub(super) struct LabelledRecord {
    /// `None` in format 1.
    pub game: Option<String>,
    pub saved: u64,
    pub record: Record,
}

pub(super) type StoredRecord = Migrated<Record, LabelledRecord>;

impl From<Record> for LabelledRecord {
    fn from(record: Record) -> LabelledRecord {
        LabelledRecord { game: None, saved: 0, record }
    }
}

impl Record {
    /// The scan as it was last launched.
    pub fn scan(&self, game: &MoveSet) -> Scan {
        let usual = Scan::new(game.clone());
        Scan { to: self.to, window: if self.window == 0 { usual.window } else { self.window }, ..usual }
    }
}
