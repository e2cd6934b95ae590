//! What all heap games share: sums of heaps, misère play, lost positions, periods and figures.
//!
//! What differs between the games it asks of [`HeapGame`](crate::recurrence::HeapGame), through the `catalog`.

pub mod figures;
mod fit;
pub(crate) mod lost;
pub(crate) mod periodic;
mod periods;
pub(crate) mod play;
mod rising;
pub(crate) mod sum;
