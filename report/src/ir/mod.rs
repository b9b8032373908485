//! Makes a finding's IR small and plain enough for a test.

mod reduce;
mod tidy;
mod trial;

pub(super) use reduce::{Reduced, Skipped, reduce};
pub(super) use tidy::tidy;
