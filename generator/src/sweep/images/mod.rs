//! The cells of the sweep of images: each operation, dimension, format and `dmask`.

mod case;

use strum::VariantArray;

use self::case::{Case, Level, Load, Operation};
use super::Groups;
use crate::Feature;
use crate::syntax::{
    AtomicOp, ChannelMask, Grid, Image, ImageKind, Lod, Lookup, Sampling, Scalar, Update,
};

/// Each has a texel for each thread. No two of its axes are alike, so that swapping them shows, unless a
/// cube demands it.
const DIMENSIONS: [(&str, &[u32], bool, ImageKind); 8] = [
    ("1d", &[64], false, ImageKind::Plain),
    ("2d", &[16, 4], false, ImageKind::Plain),
    ("3d", &[8, 4, 2], false, ImageKind::Plain),
    ("1darray", &[16, 4], true, ImageKind::Plain),
    ("2darray", &[8, 4, 2], true, ImageKind::Plain),
    ("cube", &[4, 4, 6], true, ImageKind::Cube),
    ("2dmsaa", &[16, 4], false, ImageKind::Multisampled(4)),
    ("2darraymsaa", &[8, 4, 2], true, ImageKind::Multisampled(2)),
];
const CELLS_PER_KERNEL: usize = 16;
const EVERY_CHANNEL: ChannelMask = ChannelMask(15);

pub(super) fn enumerate(groups: &mut Groups) {
    if !groups.has(Feature::Images) {
        return;
    }
    let formats = Image::FORMATS.iter().flat_map(|&(element, stored)| {
        [None].into_iter().chain(stored.iter().copied().map(Some)).map(move |it| (element, it))
    });
    for (element, stored) in formats {
        for (column, extent, layered, kind) in DIMENSIONS {
            let image = Image { stored, layered, kind, ..Image::plain(extent.into(), 1, element) };
            if exists(groups, &image) {
                Column { groups, name: column, image }.add_all();
            }
        }
    }
}

fn exists(groups: &Groups, image: &Image) -> bool {
    let needs = [
        (Feature::ImageFormats, !image.has_plain_format()),
        (Feature::ImageArrays, image.is_stacked()),
        (Feature::Half, image.element.least_bits() == 16 || image.channel() == Scalar::F16),
    ];
    groups.config.language.has_image_format(image.element, image.stored)
        && (groups.config.language.is_bare() || image.kind == ImageKind::Plain)
        && needs.into_iter().all(|(feature, is_needed)| !is_needed || groups.has(feature))
}

/// One dimension in one format.
struct Column<'a, 'b> {
    groups: &'a mut Groups<'b>,
    name: &'static str,
    /// It has one channel.
    image: Image,
}

impl Column<'_, '_> {
    fn add_all(&mut self) {
        let (image, is_plain) = (self.image.clone(), self.image.kind == ImageKind::Plain);
        // An intrinsic knows only how wide a channel is. So these two formats stand for all, in the
        // operations that no library has.
        let stands_for_all = self.groups.config.language.is_bare()
            && image.stored.is_none()
            && image.element.is_float();
        self.add_atomics();
        if image.element.least_bits() < 64 && (is_plain || stands_for_all) {
            self.add_transfers("", &image);
        }
        if is_plain && image.element.least_bits() < 64 {
            let lookup = Lookup::Sample(Sampling::default());
            self.add(
                "sample",
                self.loads(&image, |masks| {
                    masks
                        .filter(|it| stands_for_all || it.is_whole())
                        .map(|it| Load { lookup, ..it })
                        .collect()
                }),
            );
        }
        if !stands_for_all {
            return;
        }
        let full = Image { channels: 4, ..image.clone() };
        let with_status =
            Load::each(EVERY_CHANNEL).map(|it| Operation::Load(Load { has_status: true, ..it }));
        self.add("load tfe", self.cases(&full, with_status));
        if is_plain {
            self.add_transfers(".mip", &mipmapped(&image));
            self.add_samples(&full);
        }
        if image.element == Scalar::F32 {
            self.add_sizes(&if is_plain { mipmapped(&image) } else { image });
        }
    }

    fn add(&mut self, operation: &str, cases: Vec<Case>) {
        let Image { element, stored, .. } = self.image;
        let format = stored.map_or(element.to_string(), |it| format!("{it} as {element}"));
        let cells = cases.into_iter().map(Case::into_cell).collect();
        self.groups.add(
            [&format!("{operation} {format}"), self.name],
            Grid::default(),
            CELLS_PER_KERNEL,
            cells,
        );
    }

    /// A cell for each of `operations`, and a further one in which the last has a choice of images. The
    /// kinds of level take turns.
    fn cases(&self, image: &Image, operations: impl Iterator<Item = Operation>) -> Vec<Case> {
        let levels = Level::VARIANTS.iter().copied().cycle();
        let case =
            |(operation, level)| Case { image: image.clone(), operation, level, is_chosen: false };
        let mut all = Vec::from_iter(operations.zip(levels).map(case));
        let chosen = all.last().filter(|_| self.groups.has(Feature::ChosenImages));
        all.extend(chosen.map(|it| Case { is_chosen: true, ..it.clone() }));
        all
    }

    /// `image` with each number of channels, and the widest mask that the language can give it.
    fn widths(&self, image: &Image) -> [(Image, ChannelMask); 3] {
        [1, 2, 4].map(|channels| {
            let width = if self.groups.config.language.is_bare() { 4 } else { channels };
            (Image { channels, ..image.clone() }, ChannelMask((1 << width) - 1))
        })
    }

    /// The cases that `vary` makes of the loads of `image`, with each number of channels.
    fn loads(
        &self,
        image: &Image,
        vary: impl Fn(&mut dyn Iterator<Item = Load>) -> Vec<Load>,
    ) -> Vec<Case> {
        // How a `float` channel is rounded to `half` is not specified, so such a load has no right value.
        let widths = self
            .widths(image)
            .into_iter()
            .filter(|_| (image.element, image.channel()) != (Scalar::F16, Scalar::F32));
        widths
            .flat_map(|(image, all)| {
                self.cases(&image, vary(&mut Load::each(all)).into_iter().map(Operation::Load))
            })
            .collect()
    }

    fn add_transfers(&mut self, suffix: &str, image: &Image) {
        self.add(&format!("load{suffix}"), self.loads(image, |all| all.collect()));
        let stores = self.widths(image).into_iter().flat_map(|(image, all)| {
            self.cases(&image, (1..=all.0).map(|it| Operation::Store(ChannelMask(it))))
        });
        self.add(&format!("store{suffix}"), stores.collect());
    }

    fn add_atomics(&mut self) {
        use Update::{Add, And, Max, Min, Or, Sub, Xor};
        let (image, has_atomics) = (self.image.clone(), self.groups.has(Feature::ImageAtomics));
        for op in image.atomics().filter(|_| has_atomics) {
            let commutes =
                matches!(op, AtomicOp::Update(Add | Sub | And | Or | Xor | Min | Max, _));
            let [used, unused] = [true, false].map(|is_used| Operation::Atomic { op, is_used });
            let mut cases = self.cases(&image, [used, unused].into_iter());
            // Contention can be checked by a log of the results, or else if the order makes no difference.
            let contended = [used].into_iter().chain(commutes.then_some(unused));
            cases.extend(self.cases(&Image { contended: true, ..image.clone() }, contended));
            self.add(&format!("atomic {}", op.name()), cases);
        }
    }

    fn add_sizes(&mut self, image: &Image) {
        let loads = Load::each(image.size_channels())
            .map(|it| Operation::Load(Load { lookup: Lookup::Size, ..it }));
        self.add("size", self.cases(image, loads));
    }

    /// Each variant of a sample and a gather, with each kind of offset and each width of coordinate. The
    /// masks and `tfe` take turns.
    fn add_samples(&mut self, full: &Image) {
        const OFFSETS: [Option<[i8; 3]>; 3] = [None, Some([-3, 2, 1]), Some([0; 3])];
        let masks = Vec::from_iter(Load::each(EVERY_CHANNEL));
        let mut masks = masks.iter().copied().cycle().step_by(7).zip(0..);
        for &lod in Lod::VARIANTS {
            let image = if lod.is_exact() { mipmapped(full) } else { full.clone() };
            let variants = OFFSETS
                .into_iter()
                .flat_map(|offsets| [false, true].map(|a16| Sampling { lod, offsets, a16 }));
            let (mut samples, mut gathers) = (Vec::new(), Vec::new());
            for (sampling, (load, turn)) in variants.zip(masks.by_ref()) {
                let has_status = turn % 5 == 0;
                samples.push(Load { lookup: Lookup::Sample(sampling), has_status, ..load });
                let (channels, used) = (ChannelMask(1 << (turn % 4)), EVERY_CHANNEL);
                gathers.push(Load { channels, used, lookup: Lookup::Gather(sampling), has_status });
            }
            gathers.retain(|_| image.spatial_axes() == 2 && !lod.has_derivatives());
            for (verb, mut loads) in [("sample", samples), ("gather4", gathers)] {
                // Cells that share a kernel must need the same of a GPU.
                let needs = |it: &Load| (it.has_status, it.lookup.needs());
                loads.sort_by_key(needs);
                for alike in loads.chunk_by(|a, b| needs(a) == needs(b)) {
                    let cases = self.cases(&image, alike.iter().copied().map(Operation::Load));
                    self.add(&format!("{verb}{}", lod.suffix()), cases);
                }
            }
        }
    }
}

/// `image` as level 1 of two.
fn mipmapped(image: &Image) -> Image {
    let mut extent = image.extent.clone();
    extent[..image.spatial_axes()].iter_mut().for_each(|it| *it *= 2);
    Image { extent, kind: ImageKind::Mipmapped(2), ..image.clone() }
}
