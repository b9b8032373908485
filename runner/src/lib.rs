//! Builds a program with each compiler configuration and checks the result.
//!
//! A [`Builder`] is one compiler with its options, as a buildbot's builder is. A [`Matrix`] is all
//! those that a user has chosen.

mod aim;
mod axes;
mod builder;
mod generated;
mod language;
mod matrix;
mod outcome;
pub mod probe;
mod program;
mod rng;
pub mod sampled;
mod self_test;
pub mod source;
mod steering;
mod tgsplit;
mod verdict;

pub use aim::{Aim, Aimed, Changed, aim_pattern};
pub use axes::{Axes, or};
pub use builder::{Builder, KERNEL_NAME, enclosed_name, unit, units};
pub use generated::{GeneratedKernel, groups_of, random_bytes};
pub use language::{batch_size, has_costly_header, language};
pub use matrix::Matrix;
pub use outcome::{Outcome, nothing_checked};
pub use probe::capabilities;
pub use program::{Program, Runner};
pub use rng::Stream;
pub use self_test::{makes_floats_inexact, refuse_inexact_floats, self_test};
pub use steering::Steering;
pub use tgsplit::without_forbidden_lds;
pub use verdict::OverallVerdict;
