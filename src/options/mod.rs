//! The options that the command line, `wavesmith.toml` and the fuzz target share.

mod campaign;
mod file;
mod harness;
mod known;
mod machine;
mod matrix;
mod steering;

pub use campaign::{CampaignArgs, SidesArgs, allotted_jobs, duration, percentage};
pub use file::{SettingsArgs, with_settings};
pub use harness::{HarnessArgs, HarnessSetup};
pub use known::KnownArgs;
pub use machine::{MachineArgs, progress_bar};
pub use matrix::{CompilerArgs, MatrixArgs};
pub use steering::{FeatureArgs, SteeringArgs, oracle};
