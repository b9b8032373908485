//! The launch file: a grid, and a description of each argument.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Deserializer, Serialize, de};
use serde_json::Value;
use wavesmith_device::Shape;
use wavesmith_gpu::WaveSize;

use super::read_text;

const FORMAT: u32 = 1;
/// The 32-bit words of all buffers and images together.
pub(super) const MOST_WORDS: u64 = 1 << 22;
pub(super) const LARGEST_BLOCK: u64 = 1024;
/// All waves are resident at once, and each pair of threads may be checked for a race.
const MOST_WAVES: u64 = 256;

/// A grid and the kernel's arguments, as a user writes them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with `block` and `args`")]
pub struct LaunchFile {
    /// Where it was read from, for messages.
    #[serde(skip)]
    pub(super) path: Option<PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) format: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) block: Option<Extent>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) groups: Option<Extent>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) shared: Option<usize>,
    /// An entry that is empty or missing is left to be guessed.
    #[serde(default, deserialize_with = "entries")]
    pub(super) args: Vec<Entry>,
}

/// `null` stands for an empty entry.
fn entries<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<Entry>, D::Error> {
    Ok(Vec::deserialize(from)?.into_iter().map(Option::unwrap_or_default).collect())
}

/// A size along up to three axes.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(untagged, expecting = "a size must be a positive whole number, or a list of up to three")]
pub(super) enum Extent {
    Line(u32),
    Axes(Vec<u32>),
}

/// An argument, or a field of one. Its keys tell which kind.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object such as {\"words\": 64} or {\"value\": 5}")]
pub(super) struct Entry {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub words: Option<usize>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub values: Vec<Value>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub repeat: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pointers: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub start: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stride: Option<u16>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub format: Option<TexelFormat>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub expect: BTreeMap<usize, Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fields: Option<Vec<Entry>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bytes: Option<Vec<u8>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub images: Option<Vec<ImageEntry>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub image: Option<ImageEntry>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with a `size`")]
pub(super) struct ImageEntry {
    pub size: Extent,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub channels: Option<usize>,
    #[serde(default)]
    pub format: TexelFormat,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub array: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub values: Vec<Value>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub repeat: bool,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub expect: BTreeMap<usize, Value>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum TexelFormat {
    #[default]
    Uint,
    Sint,
    Float,
}

/// The first values of a buffer or an image, and those that are expected at the end.
type Contents<'a> = (&'a mut Vec<Value>, &'a mut BTreeMap<usize, Value>);

impl Entry {
    fn contents(&mut self) -> Vec<Contents<'_>> {
        let images = self.images.iter_mut().flatten().chain(&mut self.image);
        let images = images.map(|it| (&mut it.values, &mut it.expect));
        let fields = self.fields.iter_mut().flatten().flat_map(Self::contents);
        [(&mut self.values, &mut self.expect)].into_iter().chain(images).chain(fields).collect()
    }
}

impl fmt::Display for Extent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Vec::from_iter(self.axes().iter().map(u32::to_string)).join(" by ").fmt(f)
    }
}

impl Extent {
    /// The shortest spelling of `sizes`.
    pub fn of(sizes: [u32; 3]) -> Self {
        match sizes {
            [x, 1, 1] => Self::Line(x),
            [x, y, 1] => Self::Axes(vec![x, y]),
            _ => Self::Axes(sizes.into()),
        }
    }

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

fn volume(sizes: [u32; 3]) -> u64 {
    sizes.into_iter().map(u64::from).fold(1, u64::saturating_mul)
}

impl ImageEntry {
    pub fn words(&self) -> Result<u64> {
        Ok(volume(self.size.sizes("size")?).saturating_mul(self.channels.unwrap_or(1) as u64))
    }
}

/// Refuses entries that would take too much memory.
pub(super) fn check_size(entries: &[Entry]) -> Result<()> {
    let words = words_in(entries)?;
    ensure!(
        words <= MOST_WORDS,
        "its buffers and images have {words} words, over the limit of {MOST_WORDS}"
    );
    Ok(())
}

fn words_in(entries: &[Entry]) -> Result<u64> {
    let mut total = 0u64;
    for entry in entries {
        total = total.saturating_add(entry.words.unwrap_or(0) as u64);
        total = total.saturating_add((entry.pointers.unwrap_or(0) as u64).saturating_mul(2));
        total = total.saturating_add(words_in(entry.fields.as_deref().unwrap_or_default())?);
        for image in entry.images.iter().flatten().chain(&entry.image) {
            total = total.saturating_add(image.words()?);
        }
    }
    Ok(total)
}

impl fmt::Display for LaunchFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.path {
            Some(path) => path.display().fmt(f),
            None => f.write_str("the launch"),
        }
    }
}

impl LaunchFile {
    /// Reads a launch file, and checks all that does not depend on the kernel.
    pub fn load(path: &Path) -> Result<Self> {
        let text = read_text(path)?;
        let launch = Self::parse(&text)
            .with_context(|| format!("cannot use the launch file {}", path.display()))?;
        Ok(Self { path: Some(path.into()), ..launch })
    }

    /// The same, given the file's text.
    pub fn parse(text: &str) -> Result<Self> {
        // Another format may have other keys, so its number is the better complaint.
        let json: Value = serde_json::from_str(text).context("it is not JSON")?;
        ensure!(json.is_object(), "it must be an object with `block` and `args`");
        if let Some(format) = json.get("format").filter(|&it| it != FORMAT) {
            bail!("it has format {format}, and this wavesmith reads format {FORMAT}");
        }
        let launch: Self = serde_json::from_str(text)?;
        launch.grid(None, WaveSize::Wave64)?;
        check_size(&launch.args)?;
        Ok(launch)
    }

    /// Reads one that a finding holds, with the same checks as a file gets.
    pub(super) fn embedded<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Self>, D::Error> {
        let launch = Option::<Value>::deserialize(from)?.map(|it| Self::parse(&it.to_string()));
        launch.transpose().map_err(|error| de::Error::custom(format!("in its launch, {error:#}")))
    }

    /// A copy that does not name the user's file.
    pub(super) fn detached(&self) -> Self {
        Self { path: None, ..self.clone() }
    }

    /// Whether it describes any argument.
    pub fn has_arguments(&self) -> bool {
        (0..self.args.len()).any(|it| self.argument(it).is_some())
    }

    /// The entry for the parameter at `index`, unless that is left to be guessed.
    pub(super) fn argument(&self, index: usize) -> Option<&Entry> {
        self.args.get(index).filter(|it| **it != Entry::default())
    }

    /// Whether its author has said what some result must be.
    pub fn has_expectations(&self) -> bool {
        self.clone().contents().iter().any(|(_, expect)| !expect.is_empty())
    }

    /// Launches that are each one step simpler. The expected results go first, since they hold only
    /// for the data as it is. After that, a buffer's values are dropped or halved.
    pub fn simplifications(&self) -> Vec<Self> {
        let mut plain = self.clone();
        if self.has_expectations() {
            plain.contents().into_iter().for_each(|(_, expect)| expect.clear());
            return vec![plain];
        }
        let lengths = Vec::from_iter(plain.contents().iter().map(|(values, _)| values.len()));
        let filled = lengths.into_iter().enumerate().filter(|&(_, length)| length > 0);
        let cut = |(at, length): (usize, usize)| {
            let mut launch = self.clone();
            launch.contents()[at].0.truncate(length);
            launch
        };
        filled.flat_map(|(at, length)| [(at, 0), (at, length / 2)]).map(cut).collect()
    }

    fn contents(&mut self) -> Vec<Contents<'_>> {
        self.args.iter_mut().flat_map(Entry::contents).collect()
    }

    /// `required` is the only block that the kernel takes, if there is just one.
    pub(super) fn grid(&self, required: Option<[u32; 3]>, wave: WaveSize) -> Result<Shape> {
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
        let waves = volume(groups).saturating_mul(items.div_ceil(wave.lanes() as u64));
        ensure!(waves <= MOST_WAVES, "the grid has {waves} waves, over the limit of {MOST_WAVES}");
        Ok(Shape { groups, block, wave, ..Shape::linear(1, 1) })
    }
}
