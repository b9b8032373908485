//! The options that aim at a part of the compiler.

use std::io::Read;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use wavesmith_runner::{Aim, Changed, aim_pattern};

const MAX_PATCH_MIB: u64 = 64;

/// The functions of the compiler to reach.
#[derive(clap::Args)]
#[command(about = None, next_help_heading = "Steering")]
pub struct AimArgs {
    /// Steer toward the functions of the compiler whose name or source file matches, as in SIFoldOperands
    #[arg(long, value_name = "REGEX", value_parser = aim_pattern)]
    aim: Vec<String>,
    /// Steer toward the functions that this unified diff changes
    #[arg(long, value_name = "FILE")]
    aim_patch: Option<PathBuf>,
}

impl AimArgs {
    /// The aim that these options ask for, if they do.
    pub fn aim(&self) -> Result<Option<Aim>> {
        let read = |file: &PathBuf| {
            // It may be a pipe, which has no size to ask for.
            let mut bytes = Vec::new();
            fs_err::File::open(file)?.take(MAX_PATCH_MIB << 20).read_to_end(&mut bytes)?;
            let name = file.display();
            ensure!(
                bytes.len() >> 20 < MAX_PATCH_MIB as usize,
                "{name} is over the limit of {MAX_PATCH_MIB} MiB"
            );
            Changed::in_patch(&String::from_utf8_lossy(&bytes))
                .with_context(|| format!("cannot aim at {name}"))
        };
        let aim = Aim {
            patterns: self.aim.clone(),
            patch: self.aim_patch.as_ref().map(read).transpose()?,
        };
        Ok(Some(aim).filter(|it| *it != Aim::default()))
    }
}
