//! Measures wavesmith itself: how fast it is, how soon it finds known bugs, and whether its
//! reference evaluator and its readers are right.

pub mod bench;
pub mod bugs;
pub mod causes;
pub mod crosscheck;
pub mod properties;
pub mod rediscover;

pub use wavesmith_storage::digest;
