//! Makes a finding's IR small and plain enough for a test.

mod batch;
mod passes;
mod reduce;
mod reference;
mod tidy;
mod trial;

pub(super) use passes::Passes;
pub(super) use reduce::{Reduced, Skipped, reduce};
pub(super) use reference::Reference;
