//! Works out where the compiler went wrong.

mod explanation;
mod marks;
mod record;

pub use explanation::{Explanation, Statement};
pub use marks::Marked;
pub use record::{Cause, Code, Component, Reasons};
