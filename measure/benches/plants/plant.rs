//! A planted bug, and the compiler that has it.

use std::collections::BTreeMap;
use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Deserialize;

/// One table of `plants.toml`.
#[derive(Deserialize)]
pub struct Plant {
    #[serde(flatten)]
    edit: Edit,
    pub resembles: Option<String>,
    pub steering: String,
    #[serde(default = "usual_kernels")]
    pub kernels: u64,
}

fn usual_kernels() -> u64 {
    48
}

/// A script for `sed -E`.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Edit {
    Ir(String),
    Assembly(String),
}

impl Plant {
    /// The plants in `file`, by name.
    pub fn load_all(file: &Path) -> Result<BTreeMap<String, Self>> {
        toml::from_str(&fs_err::read_to_string(file)?)
            .with_context(|| format!("cannot read {}", file.display()))
    }

    /// Writes a wrapper of `clang` that has this bug into the empty `folder`, and gives its path.
    pub fn install(&self, clang: &Path, folder: &Path) -> Result<PathBuf> {
        let (name, script) = match &self.edit {
            Edit::Ir(script) => ("ir.sed", script),
            Edit::Assembly(script) => ("assembly.sed", script),
        };
        fs_err::write(folder.join(name), script)?;
        fs_err::os::unix::fs::symlink(clang, folder.join("clang"))?;
        let wrapper = folder.join("planted-clang");
        fs_err::write(&wrapper, include_str!("planted-clang"))?;
        fs_err::set_permissions(&wrapper, Permissions::from_mode(0o755))?;
        Ok(wrapper)
    }
}
