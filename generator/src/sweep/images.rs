//! The cells of the sweep of images: each operation, dimension, format and `dmask`.

use std::sync::Arc;

use super::builder::{Builder, THREAD, thread_has, unsigned};
use super::{Cell, Groups};
use crate::Feature;
use crate::syntax::{
    Alternative, AtomicOp, ChannelMask, Contents, Expr, Grid, Image, Op, Scalar, Stmt, Target,
    TexelRef, Update,
};

/// Each has a texel for each thread. No two of its axes are alike, so that swapping them shows.
const DIMENSIONS: [(&str, &[u32], bool); 5] = [
    ("1d", &[64], false),
    ("2d", &[16, 4], false),
    ("3d", &[8, 4, 2], false),
    ("1darray", &[16, 4], true),
    ("2darray", &[8, 4, 2], true),
];
const CELLS_PER_KERNEL: usize = 16;

#[derive(Clone, Copy)]
enum Operation {
    /// The channels that are loaded, and those of them that are used. LLVM shrinks the mask to the latter.
    Load {
        channels: ChannelMask,
        used: ChannelMask,
    },
    Store(ChannelMask),
    Atomic {
        op: AtomicOp,
        is_used: bool,
    },
}

#[derive(Clone)]
struct Case {
    image: Image,
    operation: Operation,
    /// Whether lanes choose between two descriptors, which takes a waterfall loop.
    is_chosen: bool,
}

pub(super) fn enumerate(groups: &mut Groups) {
    if !groups.has(Feature::Images) {
        return;
    }
    let formats = Image::FORMATS.iter().flat_map(|&(element, stored)| {
        [None].into_iter().chain(stored.iter().copied().map(Some)).map(move |it| (element, it))
    });
    for (element, stored) in formats {
        for (column, extent, layered) in DIMENSIONS {
            let plain = Image { stored, layered, ..Image::plain(extent.into(), 1, element) };
            if exists(groups, &plain) {
                add_transfers(groups, column, &plain);
                add_atomics(groups, column, &plain);
            }
        }
    }
}

fn exists(groups: &Groups, image: &Image) -> bool {
    let needs = [
        (Feature::ImageFormats, !image.has_plain_format()),
        (Feature::ImageArrays, image.layered || image.extent.len() == 3),
        (Feature::Half, image.element.least_bits() == 16 || image.channel() == Scalar::F16),
    ];
    groups.config.language.has_image_format(image.element, image.stored)
        && needs.into_iter().all(|(feature, is_needed)| !is_needed || groups.has(feature))
}

fn add_transfers(groups: &mut Groups, column: &str, plain: &Image) {
    let (mut loads, mut stores) = (Vec::new(), Vec::new());
    for channels in [1, 2, 4].into_iter().filter(|_| plain.element.least_bits() < 64) {
        let image = Image { channels, ..plain.clone() };
        let all = (1 << if groups.config.language.is_bare() { 4 } else { channels }) - 1;
        let (masks, all) = ((1..=all).map(ChannelMask), ChannelMask(all));
        let whole = masks.clone().map(|it| Operation::Load { channels: it, used: it });
        let shrunk = masks.clone().filter(|&it| it != all);
        let shrunk = shrunk.map(|used| Operation::Load { channels: all, used });
        loads.extend(cases(groups, &image, whole.chain(shrunk)));
        stores.extend(cases(groups, &image, masks.map(Operation::Store)));
    }
    // How a `float` channel is rounded to `half` is not specified, so such a load has no right value.
    loads.retain(|_| (plain.element, plain.channel()) != (Scalar::F16, Scalar::F32));
    let format =
        plain.stored.map_or(plain.element.to_string(), |it| format!("{it} as {}", plain.element));
    for (name, cells) in [("load", loads), ("store", stores)] {
        groups.add([&format!("{name} {format}"), column], Grid::default(), CELLS_PER_KERNEL, cells);
    }
}

fn add_atomics(groups: &mut Groups, column: &str, plain: &Image) {
    use Update::{Add, And, Max, Min, Or, Sub, Xor};
    let has_atomics = groups.has(Feature::ImageAtomics);
    for op in plain.atomics().filter(|_| has_atomics) {
        let commutes = matches!(op, AtomicOp::Update(Add | Sub | And | Or | Xor | Min | Max, _));
        let [used, unused] = [true, false].map(|is_used| Operation::Atomic { op, is_used });
        let mut cells = cases(groups, plain, [used, unused].into_iter());
        // Contention can be checked by a log of the results, or else if the order makes no difference.
        let contended = [used].into_iter().chain(commutes.then_some(unused));
        cells.extend(cases(groups, &Image { contended: true, ..plain.clone() }, contended));
        let row = format!("atomic {} {}", op.name(), plain.element);
        groups.add([&row, column], Grid::default(), CELLS_PER_KERNEL, cells);
    }
}

/// A cell for each of `operations`, and a further one in which the last has a choice of images.
fn cases(groups: &Groups, image: &Image, operations: impl Iterator<Item = Operation>) -> Vec<Cell> {
    let case = |operation| Case { image: image.clone(), operation, is_chosen: false };
    let mut all = Vec::from_iter(operations.map(case));
    let chosen = all.last().filter(|_| groups.has(Feature::ChosenImages));
    all.extend(chosen.map(|it| Case { is_chosen: true, ..it.clone() }));
    all.into_iter().map(|case| Arc::new(move |it: &mut Builder| case.add_to(it)) as Cell).collect()
}

impl Case {
    fn add_to(&self, builder: &mut Builder) {
        let (texel, ty) = (self.texel(builder), self.image.element);
        match self.operation {
            Operation::Load { channels, used } => {
                let results = Vec::from_iter(channels.channels().map(|_| builder.variable(ty)));
                builder.push(Stmt::ImageLoad { texel, channels, results: results.clone() });
                for (channel, result) in channels.channels().zip(results) {
                    if used.channels().any(|it| it == channel) {
                        let store = builder.observe(Expr::Variable(result));
                        builder.push(store);
                    }
                }
            }
            Operation::Store(channels) => {
                let values = channels.channels().map(|_| self.channel_value(builder)).collect();
                builder.push(Stmt::ImageStore { texel, channels, values });
            }
            Operation::Atomic { op, is_used } => {
                let operands =
                    (0..op.operand_count()).map(|_| builder.divergent(Contents::Any, ty));
                let operands = operands.collect();
                let result = is_used.then(|| Target::at(builder.result(ty)));
                builder.push(Stmt::ImageAtomic { texel, op, operands, result });
            }
        }
    }

    /// The thread's own texel of a new image, or under contention one that four threads share.
    fn texel(&self, builder: &mut Builder) -> TexelRef {
        let owner = if self.image.contended { THREAD.with(Op::Or, unsigned(3)) } else { THREAD };
        let mut shift = 0;
        let coordinates = self.image.extent.iter().map(|&size| {
            let rest = owner.clone().with(Op::ShiftRight, unsigned(shift));
            shift += size.ilog2();
            rest.with(Op::And, unsigned(size - 1))
        });
        let texel = TexelRef::new(builder.image(self.image.clone()), coordinates.collect());
        let other =
            || Alternative { condition: thread_has(8), image: builder.image(self.image.clone()) };
        TexelRef { alternative: self.is_chosen.then(other).map(Box::new), ..texel }
    }

    /// A value that converts to the stored type in one agreed way.
    fn channel_value(&self, builder: &mut Builder) -> Expr {
        let (ty, stored) = (self.image.element, self.image.channel());
        let narrower = if stored.least_bits() < ty.least_bits() { stored } else { ty };
        let value = builder.divergent(Contents::Any, narrower).cast(ty);
        if ty.is_float() && stored.is_integer() {
            let largest = (1 << (stored.least_bits() - u32::from(stored.is_signed()))) - 1;
            return value.with(Op::Divide, Expr::whole(ty, largest));
        }
        value
    }
}
