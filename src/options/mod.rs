//! The options that the command line, `wavesmith.toml` and the fuzz target share.

mod aim;
mod campaign;
mod file;
mod harness;
mod known;
mod machine;
mod matrix;
mod steering;

use std::collections::BTreeSet;

use clap::{Arg, Args, Command};

pub use aim::AimArgs;
pub use campaign::{CampaignArgs, ComparisonArgs, allotted_jobs, duration, percentage};
pub use file::{SettingsArgs, with_settings};
pub use harness::HarnessArgs;
pub use known::KnownArgs;
pub use machine::{MachineArgs, progress_bar};
pub use matrix::{Archs, CompilerArgs, MatrixArgs};
pub use steering::{FeatureArgs, SteeringArgs, variant};

/// The options that apply to a single invocation, and so make no sense in a file.
const NOT_SETTINGS: [&str; 3] = ["settings", "no-settings", "restart"];

/// The keys that a settings file may have. Each command reads its own, and ignores the others.
fn setting_names() -> BTreeSet<String> {
    let augmenters =
        [CampaignArgs::augment_args, ComparisonArgs::augment_args, HarnessArgs::augment_args];
    let commands = augmenters.map(|augment| augment(Command::new("settings")));
    let names = commands.iter().flat_map(Command::get_arguments).filter_map(Arg::get_long);
    names.filter(|it| !NOT_SETTINGS.contains(it)).map(String::from).collect()
}
