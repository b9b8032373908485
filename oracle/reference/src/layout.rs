//! Where a kernel's arrays and images are on the device.

use wavesmith_device::{
    Argument, Binding, Buffer, Dimension, Grain, Image, Launch, NumberFormat, Place, Shape,
};
use wavesmith_generator::syntax::{self, ArrayId, DataModel, ImageId, Language, Space};
use wavesmith_generator::{Input, Kernel, Pattern};

use crate::record::RecordLayout;
use crate::scalar::Number;

/// The launch of `kernel` on `input`, as a host with this data model makes it. Every buffer is
/// coarse-grained.
pub fn launch(kernel: &Kernel, input: &Input, model: DataModel) -> Launch {
    let buffers = kernel.buffers().map(|(id, array)| {
        let bytes = input.arrays[usize::from(id.0)].bytes(
            elements(kernel, array, model) as usize,
            array.element,
            model,
        );
        Argument::Buffer(Buffer { bytes, grain: Grain::Coarse })
    });
    let images =
        kernel.images.iter().zip(&input.images).map(|(it, texels)| image(it, texels, model));
    let [groups, block] = kernel.grid.extents();
    let mut launch =
        Launch { shape: Shape { groups, block, shared_bytes: 0 }, arguments: buffers.collect() };
    match kernel.language {
        Language::Hip if kernel.images.is_empty() => {}
        Language::Hip => launch.arguments.push(Argument::Images(images.collect())),
        Language::HipApi | Language::Sycl => launch.arguments.extend(images.map(Argument::Image)),
    }
    if kernel.language == Language::Sycl {
        add_local_accessors(kernel, model, &mut launch);
    }
    launch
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
    Image {
        dimension: match (image.extent.len(), image.layered) {
            (1, _) => Dimension::One,
            (2, false) => Dimension::Two,
            (2, true) => Dimension::OneArray,
            (_, false) => Dimension::Three,
            (_, true) => Dimension::TwoArray,
        },
        extent: std::array::from_fn(|axis| image.extent.get(axis).copied().unwrap_or(1)),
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
    pub(crate) private_bytes: u32,
}

impl Layout {
    pub(crate) fn lds_bytes(kernel: &Kernel, model: DataModel) -> usize {
        let in_lds = kernel.arrays.iter().filter(|array| array.space == Space::Lds);
        in_lds.map(|array| footprint(array, model) as usize).sum()
    }

    pub(crate) fn new(kernel: &Kernel, model: DataModel, bindings: &[Binding]) -> Self {
        let mut addresses = bindings.iter().flat_map(Binding::outputs).copied();
        let mut global =
            || Place::Global(addresses.next().expect("`launch` binds every array and image"));
        let (mut lds_bytes, mut private_bytes) = (0, 0);
        let arrays = kernel.arrays.iter().map(|array| {
            let take = |used: &mut u32| std::mem::replace(used, *used + footprint(array, model));
            let start = match array.space {
                Space::Global(_) => global(),
                Space::Lds => Place::Lds(take(&mut lds_bytes)),
                Space::Private => Place::Private(take(&mut private_bytes)),
            };
            let element = Number::new(array.element, model);
            Extent {
                start,
                element,
                len: elements(kernel, array, model),
                contended: array.contended,
            }
        });
        let arrays = arrays.collect();
        let images = kernel.images.iter().map(|image| Extent {
            start: global(),
            element: Number::new(image.channel(), model),
            len: image.channel_count() as u32,
            contended: image.contended,
        });
        Self { arrays, images: images.collect(), private_bytes }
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
