//! What the first heaps of a code suggest for the cost of the later ones. No result depends on it.

use std::hash::{Hash, Hasher};
use std::sync::{Arc, OnceLock};

/// What kind of game a code seems to be.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Forecast {
    /// The number of rare heaps in all, if the game is sparse.
    pub rares: Option<f64>,
    pub mean_value: f64,
    pub is_periodic: bool,
}

/// A forecast that is made once, and shared by all clones of a move set. It plays no part in comparing sets.
#[derive(Clone, Default)]
pub(super) struct CachedForecast(pub Arc<OnceLock<Forecast>>);

impl std::fmt::Debug for CachedForecast {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("..")
    }
}

impl PartialEq for CachedForecast {
    fn eq(&self, _: &CachedForecast) -> bool {
        true
    }
}

impl Eq for CachedForecast {}

impl Hash for CachedForecast {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}
