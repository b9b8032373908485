//! Where a kernel's arrays and images are on the device.

use std::ops::Range;

use wavesmith_device::{
    Argument, Binding, Buffer, Dimension, Image, Launch, NumberFormat, Place, Shape,
};
use wavesmith_generator::syntax::{
    self, ArrayId, Constant, DataModel, Declaration, Field, ImageId, ImageKind, Language, Op,
    RecordId, Space,
};
use wavesmith_generator::{Input, Kernel, Pattern};

use crate::Conditions;
use crate::scalar::Number;

/// The launch of `kernel` on `input`, as the host of these conditions makes it. Every buffer is
/// coarse-grained.
pub fn launch(
    kernel: &Kernel,
    input: &Input,
    Conditions { model, generation, .. }: Conditions,
) -> Launch {
    let buffers = kernel.buffers().map(|(id, array)| {
        let len = elements(kernel, array, model) as usize;
        let bytes = input.arrays[usize::from(id.0)].bytes(len, array.element, model);
        Argument::Buffer(Buffer {
            alignment: alignment(kernel, array, model),
            ..Buffer::new(bytes)
        })
    });
    let images =
        kernel.images.iter().zip(&input.images).map(|(it, texels)| image(it, texels, model));
    let [groups, block] = kernel.grid.extents();
    let mut launch = Launch {
        shape: Shape { groups, block, shared_bytes: 0, wave: kernel.grid.wave, generation },
        arguments: buffers.collect(),
    };
    match kernel.language {
        Language::Hip if kernel.images.is_empty() => {}
        Language::Hip => launch.arguments.push(Argument::Images(images.collect())),
        Language::HipApi | Language::Sycl => launch.arguments.extend(images.map(Argument::Image)),
    }
    let values = kernel.arguments().filter_map(|(id, _)| first_contents(kernel, input, id, model));
    launch.arguments.extend(values.map(Argument::Value));
    if kernel.language == Language::Sycl {
        add_local_accessors(kernel, model, &mut launch);
    }
    launch
}

/// The bytes with which a private array starts, unless they are zeros.
fn first_contents(
    kernel: &Kernel,
    input: &Input,
    id: ArrayId,
    model: DataModel,
) -> Option<Vec<u8>> {
    let syntax::Array { element, len, declaration, .. } = &kernel[id];
    let pattern = match declaration {
        Declaration::Argument => input.arrays[usize::from(id.0)].clone(),
        // A `long` means the same on every host.
        Declaration::Constant(values) => {
            Pattern(values.iter().map(|&it| Constant::new(*element, it).integer() as u64).collect())
        }
        _ => return None,
    };
    Some(pattern.bytes(*len as usize, *element, model))
}

/// The least alignment that the kernel's accesses to `array` need. A buffer starts that far below a
/// 4 GiB boundary, so the less it is, the smaller the offsets that carry into an address's high half.
fn alignment(kernel: &Kernel, array: &syntax::Array, model: DataModel) -> u64 {
    // An atomic on a narrower element works on the word around it.
    const WORD: usize = 4;
    let lengths = kernel.expressions().filter_map(|it| match it.op()? {
        Op::VectorLoad(len) if it.ty()?.element()? == array.element => Some(usize::from(len)),
        _ => None,
    });
    let bytes = match array.record() {
        Some(id) => RecordLayout::of(kernel, id, model).align as usize / 8,
        None => lengths.max().unwrap_or(1) * array.element.size(model),
    };
    bytes.max(WORD) as u64
}

/// DPC++ passes a `local_accessor` as its place in the launch's LDS, two ranges and an offset.
fn add_local_accessors(kernel: &Kernel, model: DataModel, launch: &mut Launch) {
    for array in kernel.arrays.iter().filter(|it| it.space == Space::Lds) {
        let place = launch.shape.shared_bytes.to_le_bytes().to_vec();
        let sizes = [array.len, array.len, 0].map(|it| u64::from(it).to_le_bytes().to_vec());
        launch.arguments.extend([place].into_iter().chain(sizes).map(Argument::Value));
        launch.shape.shared_bytes += footprint(array, model);
    }
}

/// The length of an array, which for records is in bytes.
fn elements(kernel: &Kernel, array: &syntax::Array, model: DataModel) -> u32 {
    array.len * array.record().map_or(1, |id| RecordLayout::of(kernel, id, model).bytes())
}

fn image(image: &syntax::Image, texels: &Pattern, model: DataModel) -> Image {
    let (channel, bytes) = (image.channel(), image.channel().size(model));
    let is_multisampled = matches!(image.kind, ImageKind::Multisampled(_));
    Image {
        dimension: match (image.extent.len(), image.layered) {
            _ if image.kind == ImageKind::Cube => Dimension::Cube,
            (2, _) if is_multisampled => Dimension::TwoMsaa,
            _ if is_multisampled => Dimension::TwoArrayMsaa,
            (1, _) => Dimension::One,
            (2, false) => Dimension::Two,
            (2, true) => Dimension::OneArray,
            (_, false) => Dimension::Three,
            (_, true) => Dimension::TwoArray,
        },
        extent: std::array::from_fn(|axis| image.extent.get(axis).copied().unwrap_or(1)),
        levels: image.levels(),
        // A 64-bit atomic works on two 32-bit channels.
        channels: usize::from(image.channels) * bytes.div_ceil(4),
        channel_bytes: bytes.min(4),
        number: match (image.element.is_float(), channel.is_signed()) {
            _ if channel.is_float() => NumberFormat::Float,
            (true, true) => NumberFormat::Snorm,
            (true, false) => NumberFormat::Unorm,
            (false, true) => NumberFormat::Sint,
            (false, false) => NumberFormat::Uint,
        },
        texels: texels.bytes(image.channel_count(), channel, model),
    }
}

/// The memory of one array, or of one image's channels.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Extent {
    pub(crate) start: Place,
    pub(crate) element: Number,
    pub(crate) len: u32,
    pub(crate) contended: bool,
    pub(crate) is_read_only: bool,
    /// Whether it may have no atomic or volatile access.
    pub(crate) is_only_plain: bool,
}

impl Extent {
    pub(crate) fn at(&self, index: u32) -> Place {
        self.start.offset(i64::from(index) * self.element.size() as i64)
    }

    fn contains(&self, place: Place) -> bool {
        (self.start..self.at(self.len)).contains(&place)
    }
}

/// The extent of each array and image.
#[derive(Debug)]
pub(crate) struct Layout {
    arrays: Vec<Extent>,
    images: Vec<Extent>,
    /// What the private memory of each thread starts with.
    pub(crate) private: Vec<u8>,
}

impl Layout {
    pub(crate) fn lds_bytes(kernel: &Kernel, model: DataModel) -> usize {
        let in_lds = kernel.arrays.iter().filter(|array| array.space == Space::Lds);
        in_lds.map(|array| footprint(array, model) as usize).sum()
    }

    pub(crate) fn new(
        kernel: &Kernel,
        input: &Input,
        model: DataModel,
        bindings: &[Binding],
    ) -> Self {
        let mut addresses = bindings.iter().flat_map(Binding::outputs).copied();
        let mut global =
            || Place::Global(addresses.next().expect("`launch` binds every array and image"));
        let (mut lds_bytes, mut private) = (0, Vec::new());
        let arrays = kernel.arrays().map(|(id, array)| {
            let size = footprint(array, model);
            let start = match array.space {
                Space::Global(_) => global(),
                Space::Lds => {
                    lds_bytes += size;
                    Place::Lds(lds_bytes - size)
                }
                Space::Private => {
                    let start = private.len();
                    private.extend(first_contents(kernel, input, id, model).unwrap_or_default());
                    private.resize(start + size as usize, 0);
                    Place::Private(start as u32)
                }
            };
            let element = Number::new(array.element, model);
            let len = elements(kernel, array, model);
            let (is_read_only, is_only_plain) =
                (array.declaration.is_read_only(), array.declaration.is_global_variable());
            Extent { start, element, len, contended: array.contended, is_read_only, is_only_plain }
        });
        let arrays = arrays.collect();
        let images = kernel.images.iter().map(|image| Extent {
            start: global(),
            element: Number::new(image.channel(), model),
            len: image.channel_count() as u32,
            contended: image.contended,
            is_read_only: false,
            is_only_plain: false,
        });
        Self { arrays, images: images.collect(), private }
    }

    pub(crate) fn array(&self, id: ArrayId) -> &Extent {
        &self.arrays[usize::from(id.0)]
    }

    pub(crate) fn image(&self, id: ImageId) -> &Extent {
        &self.images[usize::from(id.0)]
    }

    pub(crate) fn is_contended(&self, place: Place) -> bool {
        self.arrays.iter().chain(&self.images).any(|it| it.contended && it.contains(place))
    }
}

/// The bytes of an array, padded so that the next is aligned for any type.
fn footprint(array: &syntax::Array, model: DataModel) -> u32 {
    (array.len * array.element.size(model) as u32).next_multiple_of(8)
}

/// Where the leaves of a record lie, in bits. Linux has Itanium's C++ ABI, and Windows has
/// Microsoft's.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct RecordLayout {
    pub(crate) size: u32,
    align: u32,
    pub(crate) leaves: Vec<Range<u32>>,
}

impl RecordLayout {
    pub(crate) fn of(kernel: &Kernel, id: RecordId, model: DataModel) -> Self {
        let record = &kernel[id];
        let mut whole = Self { size: 0, align: 8, leaves: Vec::new() };
        // Microsoft's rules keep a unit open for the bit-fields of one size: its width, and its next bit.
        let mut unit: Option<(u32, u32)> = None;
        for &field in &record.fields {
            let own = Self::of_field(kernel, field, model);
            let next = if record.is_union { 0 } else { whole.size };
            let aligned = next.next_multiple_of(own.align);
            let (start, end) = match (field, model) {
                (Field::Bits(_, bits), DataModel::Lp64) => {
                    let straddles = next % own.align + u32::from(bits) > own.size;
                    let start = if straddles { aligned } else { next };
                    (start, start + u32::from(bits))
                }
                (Field::Bits(_, bits), DataModel::Llp64) => {
                    let open = unit
                        .filter(|&(width, at)| width == own.size && at + u32::from(bits) <= next);
                    let (start, end) =
                        open.map_or((aligned, aligned + own.size), |(_, at)| (at, next));
                    unit = Some((own.size, start + u32::from(bits)));
                    (start, end)
                }
                _ => {
                    unit = None;
                    (aligned, aligned + own.size)
                }
            };
            whole.leaves.extend(own.leaves.iter().map(|it| start + it.start..start + it.end));
            (whole.size, whole.align) = (whole.size.max(end), whole.align.max(own.align));
        }
        Self { size: whole.size.next_multiple_of(whole.align), ..whole }
    }

    fn of_field(kernel: &Kernel, field: Field, model: DataModel) -> Self {
        let (ty, count, bits) = match field {
            Field::Record(inner) => return Self::of(kernel, inner, model),
            Field::Scalar(ty) => (ty, 1, None),
            Field::Bits(ty, bits) => (ty, 1, Some(bits.into())),
            Field::Array(ty, len) => (ty, len.into(), None),
        };
        let width = ty.bits(model);
        let leaves = (0..count).map(|at| at * width..at * width + bits.unwrap_or(width));
        Self { size: count * width, align: width, leaves: leaves.collect() }
    }

    pub(crate) fn bytes(&self) -> u32 {
        self.size / 8
    }
}

#[cfg(test)]
mod tests {
    use wavesmith_generator::syntax::Record;
    use wavesmith_generator::syntax::Scalar::{Long, U8, U16, U32};

    use super::*;

    /// The size in bytes, and the first bit of each leaf.
    fn layout(is_union: bool, fields: &[Field], model: DataModel) -> (u32, Vec<u32>) {
        let records = vec![Record { is_union, fields: fields.into() }];
        let kernel = Kernel { records, ..Kernel::default() };
        let layout = RecordLayout::of(&kernel, RecordId(0), model);
        (layout.bytes(), layout.leaves.iter().map(|it| it.start).collect())
    }

    #[test]
    fn only_itanium_packs_bit_fields_of_different_sizes() {
        let fields =
            [Field::Bits(U8, 3), Field::Bits(U32, 5), Field::Bits(U32, 25), Field::Scalar(U8)];
        assert_eq!(layout(false, &fields, DataModel::Lp64), (12, vec![0, 3, 32, 64]));
        assert_eq!(layout(false, &fields, DataModel::Llp64), (12, vec![0, 32, 37, 64]));
        let fields = [Field::Bits(U32, 9), Field::Scalar(U16)];
        assert_eq!(layout(false, &fields, DataModel::Lp64), (4, vec![0, 16]));
        assert_eq!(layout(false, &fields, DataModel::Llp64), (8, vec![0, 32]));
    }

    #[test]
    fn a_union_is_as_large_as_its_largest_member_when_aligned() {
        let fields = [Field::Array(U16, 3), Field::Scalar(Long)];
        assert_eq!(layout(true, &fields, DataModel::Llp64), (8, vec![0, 16, 32, 0]));
    }
}
