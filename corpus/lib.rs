//! The parts of this folder that are embedded in the binary, so that it works away from a checkout.

pub use include_dir::File;
use include_dir::{Dir, include_dir};

/// One JSON file for each known bug.
pub static KNOWN: Dir = include_dir!("$CARGO_MANIFEST_DIR/known");

/// One folder for each bug that `wavesmith rediscover` looks for.
pub static CASES: Dir = include_dir!("$CARGO_MANIFEST_DIR/cases");
