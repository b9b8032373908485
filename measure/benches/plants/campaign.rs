//! Runs a `wavesmith` binary, and reads only those parts of its output that every release has.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use anyhow::{Context, Result, bail};
use serde::Deserialize;
use serde_json::Value;

use crate::plant::Plant;

/// One configuration, and small kernels, which are quick to reduce.
const OPTIONS: &str = "--arch gfx90a --host linux --fp-atomics safe --pipeline direct --axis all=off \
                       --statements 8 --batch 16 --max-inconclusive 100 --no-settings --json";

/// What all the campaigns share.
pub struct Campaigns {
    pub wavesmith: PathBuf,
    pub seed: u64,
}

#[derive(Deserialize)]
pub struct Summary {
    pub findings: Vec<Finding>,
    pub cpu_seconds: CpuSeconds,
}

#[derive(Deserialize)]
pub struct CpuSeconds {
    pub compiler: f64,
    pub own: f64,
}

#[derive(Deserialize)]
pub struct Finding {
    pub oracle: String,
    pub known: Option<Label>,
    pub count: u64,
    path: PathBuf,
}

#[derive(Deserialize, PartialEq)]
pub struct Label {
    pub name: String,
}

impl Campaigns {
    /// Fuzzes `compiler` as the steering of `plant` says, at -O2 unless that says otherwise.
    pub fn run(&self, compiler: &Path, plant: &Plant, out: &Path) -> Result<Summary> {
        let (seed, Plant { steering, kernels, .. }) = (self.seed, plant);
        let level = if steering.contains("--opt") { "" } else { "--opt 2" };
        let options = format!("run --seed {seed} --kernels {kernels} {OPTIONS} {level} {steering}");
        let mut command = Command::new(&self.wavesmith);
        command.args(options.split_whitespace()).arg("--compiler").arg(compiler);
        let Output { stdout, stderr, .. } = self.output(command.arg("--out").arg(out))?;
        serde_json::from_slice(&stdout)
            .with_context(|| format!("the campaign failed:\n{}", String::from_utf8_lossy(&stderr)))
    }

    /// Whether `compiler` passes the reproducer of `finding`.
    pub fn passes(&self, compiler: &Path, finding: &Finding) -> Result<bool> {
        let mut command = Command::new(&self.wavesmith);
        command.arg("replay").arg(&finding.path).args(["--json", "--compiler"]).arg(compiler);
        let Output { status, stdout, stderr } = self.output(&mut command)?;
        match status.code() {
            // A disputed finding that still fails exits with 0 too.
            Some(0 | 1 | 3) => {
                let replayed: serde_json::Value = serde_json::from_slice(&stdout)?;
                Ok(replayed["results"][0]["outcome"] == "passes")
            }
            _ => bail!("the replay failed:\n{}", String::from_utf8_lossy(&stderr)),
        }
    }

    fn output(&self, command: &mut Command) -> Result<Output> {
        command.output().with_context(|| {
            format!("cannot run {}. Build it, or give --wavesmith", self.wavesmith.display())
        })
    }
}

impl Finding {
    /// The kernels that were triaged and turned out to be it.
    pub fn members(&self) -> Result<BTreeSet<OsString>> {
        let folder = self.path.join("members");
        if !folder.exists() {
            return Ok(BTreeSet::new());
        }
        fs_err::read_dir(folder)?.map(|entry| Ok(entry?.file_name())).collect()
    }

    /// The pass that it names. A release that records no cause presents its blame as the culprit.
    pub fn pass(&self) -> Result<Option<String>> {
        let stored: Value = serde_json::from_slice(&fs_err::read(self.path.join("finding.json"))?)?;
        let pass = stored.get("cause").map_or(&stored["blame"]["pass"]["name"], |it| &it["pass"]);
        Ok(pass.as_str().map(Into::into))
    }
}
