//! Works out where the compiler went wrong.

mod record;

pub use record::{Cause, Code, Component, Reasons};
