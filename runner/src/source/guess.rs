//! Launches for a kernel that comes without a launch file. A signature does not say what a buffer
//! holds, so there is one launch for each of several kinds of content.

use anyhow::{Result, bail};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::Value;
use wavesmith_device::Launch;
use wavesmith_ir::{Kernel, Leaf, LeafKind, Parameter, ParameterKind};
use wavesmith_oracle::source::Scenario;

use super::arguments::group_sizes;
use super::launch_file::{Entry, Extent, ImageEntry, LaunchFile, TexelFormat};

/// Enough for a 64 by 64 matrix of `float4`.
const WORDS: usize = 1 << 14;
const LDS_WORDS: usize = 1 << 10;
const IMAGES: usize = 4;
/// Along x, y and z.
const IMAGE_SIZE: [u32; 3] = [64, 16, 4];
/// A guess on which a kernel spins should be given up soon.
const FUEL: u64 = 400_000;

/// What a buffer holds.
#[derive(Clone, Copy)]
enum Fill {
    /// Lane numbers, which are also valid indices.
    Small,
    Positive,
    /// Sixteenths, whose sums are exact.
    Floats,
    Bits,
    /// As counters, flags and locks start.
    Zeros,
}

/// The fill of the first buffer, that of the others, and the value of each integer.
const GUESSES: [(Fill, Fill, u32); 6] = [
    (Fill::Small, Fill::Small, 64),
    (Fill::Floats, Fill::Floats, 64),
    (Fill::Bits, Fill::Bits, 8),
    (Fill::Positive, Fill::Zeros, 50),
    (Fill::Positive, Fill::Positive, 5),
    (Fill::Zeros, Fill::Zeros, 1),
];

/// The guesses for `kernel`. If it uses images, each pointer is tried as the one that leads to their
/// descriptors, until the reference `runs`.
pub(super) fn launches(
    kernel: &Kernel,
    runs: impl Fn(&[Scenario]) -> bool,
) -> Result<Vec<(LaunchFile, Scenario)>> {
    let Some(image) = image_for(kernel) else { return each_guess(kernel, None).collect() };
    let parameters = kernel.parameters().iter().enumerate();
    for (table, _) in parameters.filter(|(_, it)| it.kind == ParameterKind::Pointer) {
        let (launches, scenarios): (Vec<_>, Vec<_>) =
            each_guess(kernel, Some((table, &image))).collect::<Result<_>>()?;
        if runs(&scenarios) {
            return Ok(launches.into_iter().zip(scenarios).collect());
        }
    }
    bail!(
        "the kernel uses images, and runs with none of its pointers as their descriptors. Give it `images` with --launch FILE"
    )
}

/// The first guess alone, with the last parameter leading to any images.
pub fn any_launch(kernel: &Kernel) -> Option<Launch> {
    let image = image_for(kernel);
    let images = kernel.parameters().len().checked_sub(1).zip(image.as_ref());
    Some(each_guess(kernel, images).next()?.ok()?.1.launch)
}

fn each_guess(
    kernel: &Kernel,
    images: Option<(usize, &ImageEntry)>,
) -> impl Iterator<Item = Result<(LaunchFile, Scenario)>> {
    let (least, most) = group_sizes(kernel);
    let guess = move |(seed, (first, others, integer))| {
        let mut guesser =
            Guesser { rng: ChaCha8Rng::seed_from_u64(seed), fill: first, others, integer };
        let entry = |(index, parameter)| match images {
            Some((table, image)) if table == index => guesser.images(image),
            _ => guesser.argument(parameter),
        };
        let args = kernel.parameters().iter().enumerate().map(entry).collect();
        let is_free = kernel.required_block().is_none();
        let block = is_free.then(|| Extent::Line(64.min(most).max(least)));
        let launch = LaunchFile { block, args, ..LaunchFile::default() };
        let scenario = Scenario { fuel: FUEL, ..launch.scenario(kernel)? };
        Ok((launch, scenario))
    };
    (0..).zip(GUESSES).map(guess)
}

/// An empty image that suits the kernel's image intrinsics, if it has any.
fn image_for(kernel: &Kernel) -> Option<ImageEntry> {
    let functions = kernel.functions();
    let names = functions.iter().filter_map(|it| it.name.strip_prefix("llvm.amdgcn.image."));
    let axes =
        |name: &str| [".1d.", ".2d.", ".3d."].iter().position(|it| name.contains(it)).unwrap_or(0);
    Some(ImageEntry {
        size: Extent::Axes(IMAGE_SIZE[..=names.clone().map(axes).max()?].into()),
        // An atomic needs a texel of its own size.
        channels: Some(if names.clone().any(|it| it.starts_with("atomic")) { 1 } else { 4 }),
        format: TexelFormat::Uint,
        values: Vec::new(),
        expect: [].into(),
    })
}

struct Guesser {
    rng: ChaCha8Rng,
    /// For the next buffer.
    fill: Fill,
    others: Fill,
    integer: u32,
}

impl Guesser {
    fn argument(&mut self, parameter: &Parameter) -> Entry {
        match parameter.kind {
            ParameterKind::Pointer => self.buffer(),
            ParameterKind::LdsPointer => Entry { words: Some(LDS_WORDS), ..Entry::default() },
            ParameterKind::Value { size } if parameter.leaves.is_empty() => {
                Entry { bytes: Some(vec![0; size]), ..Entry::default() }
            }
            ParameterKind::Value { .. } => {
                let fields = parameter.leaves.iter().map(|leaf| self.field(leaf)).collect();
                Entry { fields: Some(fields), ..Entry::default() }
            }
        }
    }

    fn field(&mut self, leaf: &Leaf) -> Entry {
        let value = match (leaf.kind, leaf.size) {
            (LeafKind::Pointer, _) => return self.buffer(),
            (LeafKind::Float, 2) => "0x3e00".into(),
            (LeafKind::Float, _) => 1.5.into(),
            // It may be a `bool`.
            (LeafKind::Integer, 1) => (self.integer % 2).into(),
            (LeafKind::Integer, _) => self.integer.into(),
        };
        Entry { value: Some(value), ..Entry::default() }
    }

    fn buffer(&mut self) -> Entry {
        Entry { words: Some(WORDS), values: self.values(WORDS), ..Entry::default() }
    }

    fn images(&mut self, image: &ImageEntry) -> Entry {
        let words =
            image.size.axes().iter().product::<u32>() as usize * image.channels.unwrap_or(1);
        let images =
            (0..IMAGES).map(|_| ImageEntry { values: self.values(words), ..image.clone() });
        Entry { images: Some(images.collect()), ..Entry::default() }
    }

    fn values(&mut self, count: usize) -> Vec<Value> {
        let (fill, rng) = (std::mem::replace(&mut self.fill, self.others), &mut self.rng);
        let mut word = || match fill {
            Fill::Small => rng.random_range(0..64),
            Fill::Positive => rng.random_range(1..16),
            Fill::Floats => (f32::from(rng.random::<i8>()) / 16.0).to_bits(),
            Fill::Bits => rng.random(),
            Fill::Zeros => 0,
        };
        (0..count).map(|_| word().into()).collect()
    }
}
