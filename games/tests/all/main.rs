//! The games through their public interface: every kernel against the reference, and published values.

mod cold;
mod common;
mod counts;
mod flips;
mod inspections;
mod names;
mod periods;
mod plausibility;
mod published;
mod questions;
mod scans;
mod splitting;
mod sums;
mod values;
mod workers;
