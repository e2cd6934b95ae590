//! Plots as SVG: the charts of a page, and the plot of an exported sequence.

mod axis;
mod charts;
mod sequence;

pub use charts::{bars, board, histogram, log_log, scatter};
pub use sequence::{Captions, SequencePlot};
