//! Tests of the store through its public interface: round trips, crashes, damage and fuzzing.

mod crashes;
mod damage;
mod fuzz;
mod round_trips;
mod sample;
