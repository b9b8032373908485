//! Says what each GPU is: its name, wave size, features and instruction encoding.
//!
//! An [`Arch`] is any GPU that a compiler can be asked to build for. A [`Chip`] is one of those
//! whose machine code wavesmith can also execute. Other crates never compare chips. They ask
//! whether a chip has a [`Feature`], so that a new chip starts as one entry in `chip.rs`.

mod arch;
mod cache;
mod chip;
mod feature;
mod generation;
mod wave;

pub use arch::{Arch, ParseArchError};
pub use cache::{Cache, CacheSet, Sharers};
pub use chip::Chip;
pub use feature::Feature;
pub use generation::Generation;
pub use wave::{MAX_LANES, ParseWaveSizeError, WaveSize};
