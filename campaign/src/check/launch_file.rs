//! The launch file: a grid, and a description of each argument.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use serde_json::Value;
use wavesmith_device::Shape;
use wavesmith_ir::Kernel;
use wavesmith_oracle::source::Scenario;

use super::arguments;
use super::subject::read_text;

const FORMAT: u32 = 1;
const LARGEST_BLOCK: u64 = 1024;
/// All waves are resident at once, and each pair of threads may be checked for a race.
const MOST_WAVES: u64 = 256;
pub(super) const LDS_BYTES: usize = 64 << 10;
const DEFAULT_SHARED_BYTES: usize = 16 << 10;
/// The instructions that the reference may execute, in all waves together.
const FUEL: u64 = 2_000_000;

/// A launch file that has been read.
pub struct LaunchFile {
    path: PathBuf,
    plan: Plan,
}

/// The contents of a launch file.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with `block` and `args`")]
pub(super) struct Plan {
    #[serde(rename = "format")]
    pub _format: Option<u32>,
    pub block: Option<Extent>,
    pub groups: Option<Extent>,
    pub shared: Option<usize>,
    #[serde(default)]
    pub args: Vec<Entry>,
}

/// A size along up to three axes.
#[derive(Clone, Deserialize)]
#[serde(untagged, expecting = "a size must be a positive whole number, or a list of up to three")]
pub(super) enum Extent {
    Line(u32),
    Axes(Vec<u32>),
}

/// An argument, or a field of one. Its keys tell which kind.
#[derive(Clone, Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object such as {\"words\": 64} or {\"value\": 5}")]
pub(super) struct Entry {
    pub words: Option<usize>,
    #[serde(default)]
    pub values: Vec<Value>,
    #[serde(default)]
    pub expect: BTreeMap<usize, Value>,
    pub value: Option<Value>,
    pub fields: Option<Vec<Entry>>,
    pub bytes: Option<Vec<u8>>,
    pub images: Option<Vec<ImageEntry>>,
    pub image: Option<ImageEntry>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with a `size`")]
pub(super) struct ImageEntry {
    pub size: Extent,
    pub channels: Option<usize>,
    #[serde(default)]
    pub format: TexelFormat,
    #[serde(default)]
    pub values: Vec<Value>,
    #[serde(default)]
    pub expect: BTreeMap<usize, Value>,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum TexelFormat {
    #[default]
    Uint,
    Sint,
    Float,
}

impl Extent {
    pub fn axes(&self) -> &[u32] {
        match self {
            Self::Line(size) => std::slice::from_ref(size),
            Self::Axes(sizes) => sizes,
        }
    }

    /// The size along x, y and z. `key` is what messages call it.
    pub fn sizes(&self, key: &str) -> Result<[u32; 3]> {
        let axes = self.axes();
        ensure!(
            (1..=3).contains(&axes.len()) && !axes.contains(&0),
            "`{key}` must have one to three sizes, none of them 0"
        );
        Ok(std::array::from_fn(|axis| axes.get(axis).copied().unwrap_or(1)))
    }
}

pub(super) fn volume(sizes: [u32; 3]) -> u64 {
    sizes.into_iter().map(u64::from).fold(1, u64::saturating_mul)
}

impl fmt::Display for LaunchFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.path.display().fmt(f)
    }
}

impl LaunchFile {
    /// Reads a launch file, and checks all that does not depend on the kernel.
    pub fn load(path: &Path) -> Result<Self> {
        let text = read_text(path)?;
        let plan = Plan::parse(&text)
            .with_context(|| format!("cannot use the launch file {}", path.display()))?;
        Ok(Self { path: path.into(), plan })
    }

    pub(super) fn scenario(&self, kernel: &Kernel) -> Result<Scenario> {
        self.plan.scenario(kernel, FUEL)
    }
}

impl Plan {
    pub fn parse(text: &str) -> Result<Self> {
        // Another format may have other keys, so its number is the better complaint.
        let json: Value = serde_json::from_str(text).context("it is not JSON")?;
        ensure!(json.is_object(), "it must be an object with `block` and `args`");
        if let Some(format) = json.get("format").filter(|&it| it != FORMAT) {
            bail!("it has format {format}, and this wavesmith reads format {FORMAT}");
        }
        let plan: Self = serde_json::from_str(text)?;
        plan.grid(None)?;
        arguments::check_size(&plan.args)?;
        Ok(plan)
    }

    /// `required` is the only block that the kernel takes, if there is just one.
    fn grid(&self, required: Option<[u32; 3]>) -> Result<Shape> {
        let default = required.map_or(Extent::Line(64), |it| Extent::Axes(it.into()));
        let block = self.block.as_ref().unwrap_or(&default).sizes("block")?;
        if let Some(required) = required {
            ensure!(
                block == required,
                "`block` is {block:?}, and the kernel requires {required:?}"
            );
        }
        let groups = self.groups.as_ref().unwrap_or(&Extent::Line(1)).sizes("groups")?;
        let items = volume(block);
        ensure!(
            items <= LARGEST_BLOCK,
            "`block` has {items} work-items, over the limit of {LARGEST_BLOCK}"
        );
        let waves = volume(groups).saturating_mul(items.div_ceil(64));
        ensure!(waves <= MOST_WAVES, "the grid has {waves} waves, over the limit of {MOST_WAVES}");
        Ok(Shape { groups, block, shared_bytes: 0 })
    }

    /// The launch of `kernel` that it describes.
    pub fn scenario(&self, kernel: &Kernel, fuel: u64) -> Result<Scenario> {
        let mut shape = self.grid(kernel.required_block())?;
        let (size, (least, most)) = (shape.group_size(), group_sizes(kernel));
        ensure!(
            (least..=most).contains(&size),
            "`block` has {size} work-items, and the kernel takes {least} to {most}"
        );
        if let Some(dynamic) = kernel.lds_variables().iter().find(|it| it.size == 0) {
            let free = LDS_BYTES - dynamic.offset;
            let bytes = self.shared.unwrap_or(DEFAULT_SHARED_BYTES.min(free));
            ensure!(
                bytes <= free,
                "`shared` is {bytes} bytes, and the kernel leaves {free} of its LDS"
            );
            shape.shared_bytes = bytes as u32;
        }
        arguments::bind(&self.args, kernel.parameters(), shape, fuel)
    }
}

/// The least and the most work-items that the kernel's launch bounds allow in a group.
pub(super) fn group_sizes(kernel: &Kernel) -> (u32, u32) {
    let bounds = || {
        let (least, most) = kernel.functions()[0]
            .attributes
            .value("amdgpu-flat-work-group-size")?
            .split_once(',')?;
        Some((least.parse().ok()?, most.parse().ok()?))
    };
    bounds().unwrap_or((1, LARGEST_BLOCK as u32))
}
