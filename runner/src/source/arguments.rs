//! Turns the entries of a launch file into arguments for a kernel's parameters.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;
use wavesmith_device::{
    Argument, Buffer, BufferResource, ChannelFormat, Descriptor, Dimension, Image, Launch,
    NumberFormat, Shape,
};
use wavesmith_gpu::{Generation, WaveSize};
use wavesmith_ir::{Kernel, Leaf, LeafKind, Parameter, ParameterKind};
use wavesmith_oracle::source::{Expectation, Scenario};

use super::launch_file::{Entry, ImageEntry, LARGEST_BLOCK, LaunchFile, TexelFormat};

/// What a descriptor can hold along each axis.
const LARGEST_IMAGE: [u32; 3] = [1 << 14, 1 << 14, 1 << 13];
const WORD: usize = 4;
pub(super) const LDS_BYTES: usize = 64 << 10;
const DEFAULT_SHARED_BYTES: usize = 16 << 10;
/// The instructions that the reference may execute, in all waves together.
const FUEL: u64 = 2_000_000;
/// Enough for any vector.
const ACCESSOR_ALIGNMENT: u32 = 16;
const RESOURCE_BYTES: usize = 16;
/// What a buffer resource can hold.
const LARGEST_STRIDE: u16 = (1 << 14) - 1;
/// The bytes between the targets of a table's pointers.
const POINTER_SPACING: usize = 256;

impl LaunchFile {
    /// The launch of `kernel` that it describes.
    pub fn scenario(
        &self,
        kernel: &Kernel,
        (generation, wave): (Generation, WaveSize),
    ) -> Result<Scenario> {
        let mut shape = Shape { generation, ..self.grid(kernel.required_block(), wave)? };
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
        bind(&self.args, kernel.parameters(), shape)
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

/// The scenario in which each parameter gets its entry.
fn bind(entries: &[Entry], parameters: &[Parameter], shape: Shape) -> Result<Scenario> {
    let (given, taken) = (entries.len(), parameters.len());
    ensure!(given == taken, "the kernel takes {taken} arguments, and `args` has {given}");
    let launch = Launch { shape, arguments: Vec::new() };
    let (outputs, expectations) = Default::default();
    let mut binder = Binder(Scenario {
        launch,
        outputs,
        expectations,
        fuel: FUEL,
        is_guess: false,
        is_idle: false,
    });
    for (index, (entry, parameter)) in entries.iter().zip(parameters).enumerate() {
        // The front end adds a suffix to a pointer's name, and gives a struct only a number.
        let own = parameter
            .name
            .split('.')
            .next()
            .filter(|it| it.starts_with(|it: char| !it.is_ascii_digit()));
        let name = own.map_or_else(|| format!("args[{index}]"), Into::into);
        let argument = binder.argument(entry, parameter, &name);
        let called = own.map(|it| format!(" ({it})")).unwrap_or_default();
        binder.0.launch.arguments.push(argument.with_context(|| format!("args[{index}]{called}"))?);
    }
    Ok(binder.0)
}

/// The scenario so far.
struct Binder(Scenario);

impl Binder {
    fn argument(&mut self, entry: &Entry, parameter: &Parameter, name: &str) -> Result<Argument> {
        entry.check_keys()?;
        let ty = &parameter.ty;
        match (parameter.kind, entry) {
            (ParameterKind::Pointer, Entry { words: Some(words), .. }) => {
                let buffer = self.buffer(entry, *words, name)?;
                let Some(count) = entry.pointers else {
                    return Ok(match entry.start {
                        Some(_) => Argument::Struct {
                            bytes: start(entry)?.into(),
                            buffers: vec![(0, buffer)],
                        },
                        None => Argument::Buffer(buffer),
                    });
                };
                let targets = (0..buffer.bytes.len().max(1)).step_by(POINTER_SPACING);
                Ok(Argument::Pointers { offsets: targets.cycle().take(count).collect(), buffer })
            }
            (ParameterKind::Value { size }, Entry { words: Some(words), .. })
                if let Some(at) = resource_offset(parameter) =>
            {
                let mut bytes = vec![0; size];
                bytes[at..][..RESOURCE_BYTES].copy_from_slice(
                    &resource(entry, *words, self.0.launch.shape.generation)?.bits.to_le_bytes(),
                );
                Ok(Argument::Struct {
                    bytes,
                    buffers: vec![(at, self.buffer(entry, *words, name)?)],
                })
            }
            (ParameterKind::Value { size: Descriptor::SIZE }, Entry { image: Some(image), .. }) => {
                self.image(image, format!("{name}.channels")).map(Argument::Descriptor)
            }
            (
                ParameterKind::Pointer | ParameterKind::Value { size: 8 },
                Entry { image: Some(image), .. },
            ) => self.image(image, format!("{name}.channels")).map(Argument::Image),
            (ParameterKind::Pointer, Entry { images: Some(images), .. }) => {
                let image = |(at, it)| {
                    self.image(it, format!("{name}[{at}].channels"))
                        .with_context(|| format!("images[{at}]"))
                };
                images.iter().enumerate().map(image).collect::<Result<_>>().map(Argument::Images)
            }
            (ParameterKind::Pointer, Entry { value: Some(zero), .. }) if *zero == 0 => {
                Ok(Argument::Value(vec![0; 8]))
            }
            (ParameterKind::Pointer, _) => {
                bail!("it is a pointer. Give it `words` or `images`, or a `value` of 0 for null")
            }
            (ParameterKind::LdsPointer, Entry { words: Some(words), values, expect, .. })
                if values.is_empty() && expect.is_empty() =>
            {
                let shared = &mut self.0.launch.shape.shared_bytes;
                let start = shared.next_multiple_of(ACCESSOR_ALIGNMENT);
                let end = start as usize + WORD * words;
                ensure!(
                    end <= LDS_BYTES,
                    "the launch needs {end} bytes of LDS, over the limit of {LDS_BYTES}"
                );
                *shared = end as u32;
                Ok(Argument::Value(start.to_le_bytes().into()))
            }
            (ParameterKind::LdsPointer, _) => {
                bail!("it points into LDS. Give it `words` and nothing else")
            }
            (ParameterKind::Value { size }, Entry { bytes: Some(bytes), .. }) => {
                ensure!(
                    bytes.len() == size,
                    "{ty} has {size} bytes, and `bytes` has {}",
                    bytes.len()
                );
                Ok(Argument::Value(bytes.clone()))
            }
            (ParameterKind::Value { size }, Entry { fields: Some(fields), .. }) => {
                self.record(fields, parameter, size, name)
            }
            (ParameterKind::Value { size }, Entry { value: Some(_), .. })
                if parameter.leaves.len() == 1 =>
            {
                self.record(std::slice::from_ref(entry), parameter, size, name)
            }
            _ if parameter.leaves.len() == 1 => {
                bail!("it is a {ty}, passed by value. Give it a `value`")
            }
            _ => bail!("it is a {ty}, passed by value. Give it `fields` or `bytes`"),
        }
    }

    fn record(
        &mut self,
        fields: &[Entry],
        parameter: &Parameter,
        size: usize,
        name: &str,
    ) -> Result<Argument> {
        let Parameter { ty, leaves, .. } = parameter;
        let listed = || leaves.iter().map(describe).collect::<Vec<_>>().join(", ");
        ensure!(
            fields.len() == leaves.len(),
            "{ty} has {} scalars ({}), and `fields` has {}",
            leaves.len(),
            listed(),
            fields.len()
        );
        let (mut bytes, mut buffers) = (vec![0; size], Vec::new());
        for (index, (field, leaf)) in fields.iter().zip(leaves).enumerate() {
            let mut fill = || {
                field.check_keys()?;
                match (leaf.kind, field.words, &field.value) {
                    (LeafKind::Pointer, Some(words), _) => {
                        let field_bytes = bytes[leaf.offset..][..leaf.size].iter_mut();
                        field_bytes.zip(start(field)?).for_each(|(to, it)| *to = it);
                        buffers.push((
                            leaf.offset,
                            self.buffer(field, words, &format!("{name}.fields[{index}]"))?,
                        ));
                    }
                    (LeafKind::Pointer, _, Some(zero)) if *zero == 0 => {}
                    (LeafKind::Pointer, ..) => bail!("give it `words`, or a `value` of 0 for null"),
                    (_, _, None) => bail!("give it a `value`"),
                    (kind, _, Some(value)) => {
                        let bits = bits(value, leaf.size, kind == LeafKind::Float)?;
                        bytes[leaf.offset..][..leaf.size]
                            .copy_from_slice(&bits.to_le_bytes()[..leaf.size]);
                    }
                }
                Ok(())
            };
            fill().with_context(|| format!("the {} at byte {}", describe(leaf), leaf.offset))?;
        }
        Ok(Argument::Struct { bytes, buffers })
    }

    fn buffer(&mut self, entry: &Entry, words: usize, name: &str) -> Result<Buffer> {
        let bytes =
            self.output(name.into(), words, (&entry.values, entry.repeat), &entry.expect)?;
        Ok(Buffer::new(bytes))
    }

    fn image(&mut self, entry: &ImageEntry, name: String) -> Result<Image> {
        let (extent, channels) = (entry.size.sizes("size")?, entry.channels.unwrap_or(1));
        ensure!([1, 2, 4].contains(&channels), "`channels` must be 1, 2 or 4");
        let fits = extent.iter().zip(LARGEST_IMAGE).all(|(&size, most)| size <= most);
        ensure!(fits, "`size` is over the limit of {LARGEST_IMAGE:?}");
        let dimension = match (entry.size.axes().len(), entry.array) {
            (1, true) => bail!("an array needs a further `size`, for its layers"),
            (1, false) => Dimension::One,
            (2, false) => Dimension::Two,
            (2, true) => Dimension::OneArray,
            (_, false) => Dimension::Three,
            (_, true) => Dimension::TwoArray,
        };
        let values = (&*entry.values, entry.repeat);
        Ok(Image {
            dimension,
            extent,
            levels: 1,
            channels,
            channel_bytes: 4,
            number: entry.format.into(),
            texels: self.output(name, entry.words()? as usize, values, &entry.expect)?,
        })
    }

    /// Adds an allocation to the scenario's outputs, and gives its first contents.
    fn output(
        &mut self,
        name: String,
        words: usize,
        (values, repeats): (&[Value], bool),
        expect: &BTreeMap<usize, Value>,
    ) -> Result<Vec<u8>> {
        ensure!(values.len() <= words, "it has {words} words, and `values` has {}", values.len());
        let word = |value: &Value| bits(value, WORD, value.is_f64()).map(|it| it as u32);
        let mut bytes = Vec::new();
        for (index, value) in values.iter().enumerate() {
            bytes.extend(word(value).with_context(|| format!("values[{index}]"))?.to_le_bytes());
        }
        if repeats && !values.is_empty() {
            bytes = bytes.repeat(words.div_ceil(values.len()));
        }
        bytes.resize(WORD * words, 0);
        for (&index, value) in expect {
            ensure!(index < words, "it has {words} words, and `expect` names word {index}");
            let bits = word(value).with_context(|| format!("expect[{index}]"))?;
            self.0.expectations.push(Expectation { output: self.0.outputs.len(), index, bits });
        }
        self.0.outputs.push(name);
        Ok(bytes)
    }
}

impl Entry {
    fn check_keys(&self) -> Result<()> {
        let Self { words, values, expect, value, fields, bytes, images, image, .. } = self;
        let kinds = [
            words.is_some(),
            value.is_some(),
            fields.is_some(),
            bytes.is_some(),
            images.is_some(),
            image.is_some(),
        ];
        ensure!(
            words.is_some() || values.is_empty() && expect.is_empty(),
            "`values` and `expect` need `words`"
        );
        let has_layout = self.pointers.or(self.start).is_some()
            || self.stride.is_some()
            || self.format.is_some();
        ensure!(
            words.is_some() || !self.repeat && !has_layout,
            "`repeat`, `start`, `pointers`, `stride` and `format` need `words`"
        );
        ensure!(
            kinds.into_iter().filter(|&it| it).count() == 1,
            "it needs just one of `words`, `value`, `fields`, `bytes`, `images` and `image`"
        );
        Ok(())
    }
}

impl From<TexelFormat> for NumberFormat {
    fn from(format: TexelFormat) -> Self {
        match format {
            TexelFormat::Uint => Self::Uint,
            TexelFormat::Sint => Self::Sint,
            TexelFormat::Float => Self::Float,
        }
    }
}

/// Where a parameter has a buffer resource, if its type can hold one.
pub(super) fn resource_offset(parameter: &Parameter) -> Option<usize> {
    match &*parameter.ty {
        "<4 x i32>" | "ptr addrspace(8)" => Some(0),
        "ptr addrspace(7)" => {
            parameter.leaves.iter().find(|it| it.size == RESOURCE_BYTES).map(|it| it.offset)
        }
        _ => None,
    }
}

/// The distance of a pointer from the first word of its buffer.
fn start(entry: &Entry) -> Result<[u8; 8]> {
    let (start, words) = (entry.start.unwrap_or(0), entry.words.unwrap_or(0));
    ensure!(start <= words, "it has {words} words, and `start` is {start}");
    Ok(((WORD * start) as u64).to_le_bytes())
}

fn resource(entry: &Entry, words: usize, generation: Generation) -> Result<BufferResource> {
    let stride = entry.stride.unwrap_or(0);
    ensure!(stride <= LARGEST_STRIDE, "`stride` is over the limit of {LARGEST_STRIDE}");
    let channel = ChannelFormat { number: entry.format.unwrap_or_default().into(), bytes: WORD };
    Ok(BufferResource::spanning(WORD * words, stride, channel, generation))
}

fn describe(leaf: &Leaf) -> String {
    match leaf.kind {
        LeafKind::Integer => format!("{}-bit integer", 8 * leaf.size),
        LeafKind::Float => format!("{}-bit float", 8 * leaf.size),
        LeafKind::Pointer => "pointer".into(),
    }
}

/// The bits of a number of `size` bytes. A hexadecimal string gives them directly.
fn bits(value: &Value, size: usize, is_float: bool) -> Result<u128> {
    let width = 8 * size as u32;
    let largest = u128::MAX >> (128 - width);
    let pattern = value.as_str().and_then(|it| it.strip_prefix("0x").or(it.strip_prefix("0X")));
    let bits = match (value, pattern) {
        (_, Some(digits)) => u128::from_str_radix(digits, 16).ok().filter(|&it| it <= largest),
        (Value::Number(number), _) if is_float => number.as_f64().and_then(|it| match size {
            4 => Some(it as f32).filter(|it| it.is_finite()).map(|it| it.to_bits().into()),
            8 => Some(it.to_bits().into()),
            _ => None,
        }),
        (Value::Number(number), _) => {
            let fits = |&it: &i128| {
                if it < 0 { it.unsigned_abs() <= largest / 2 + 1 } else { it as u128 <= largest }
            };
            number.as_i128().filter(fits).map(|it| it as u128 & largest)
        }
        (Value::Bool(flag), _) if !is_float => Some((*flag).into()),
        _ => None,
    };
    let kind = if is_float { "float" } else { "integer" };
    bits.with_context(|| {
        format!("{value} is not a {width}-bit {kind}, nor its bits as in \"0x3c00\"")
    })
}
