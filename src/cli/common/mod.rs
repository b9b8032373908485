//! What several commands share.

pub mod help;
pub mod progress;
pub mod signals;
pub mod summary;
