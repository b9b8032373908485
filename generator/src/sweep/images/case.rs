//! One cell of the sweep of images, and its statements.

use std::sync::Arc;

use strum::VariantArray;

use crate::sweep::Cell;
use crate::sweep::builder::{Builder, THREAD, thread_has, unsigned};
use crate::syntax::{
    Alternative, AtomicOp, ChannelMask, Contents, Expr, Image, ImageKind, ImageLoad, Lod, Lookup,
    Op, Scalar, Stmt, Target, TexelRef,
};

#[derive(Clone, Copy)]
pub(super) struct Load {
    pub channels: ChannelMask,
    /// The channels that are used, to which LLVM shrinks the mask.
    pub used: ChannelMask,
    pub lookup: Lookup,
    pub has_status: bool,
}

impl Load {
    /// A load of each part of `all`, and then a load of all of it for each part that can be used alone.
    pub fn each(all: ChannelMask) -> impl Iterator<Item = Self> {
        let parts = (1..=all.0).filter(move |it| it & !all.0 == 0).map(ChannelMask);
        let shrunk = parts.clone().filter(move |&it| it != all).map(move |used| (all, used));
        let masks = parts.map(|it| (it, it)).chain(shrunk);
        masks.map(|(channels, used)| Self {
            channels,
            used,
            lookup: Lookup::Texel,
            has_status: false,
        })
    }

    /// Whether it loads and uses every channel up to some one.
    pub fn is_whole(self) -> bool {
        self.channels == self.used && [1, 3, 15].contains(&self.channels.0)
    }
}

#[derive(Clone, Copy)]
pub(super) enum Operation {
    Load(Load),
    Store(ChannelMask),
    Atomic { op: AtomicOp, is_used: bool },
}

/// The operand for a mip level or a sample.
#[derive(Clone, Copy, VariantArray)]
pub(super) enum Level {
    Divergent,
    /// LLVM drops a level that is the constant 0.
    Zero,
    Uniform,
    One,
}

#[derive(Clone)]
pub(super) struct Case {
    pub image: Image,
    pub operation: Operation,
    pub level: Level,
    /// Whether lanes choose between two descriptors, which takes a waterfall loop.
    pub is_chosen: bool,
}

impl Case {
    pub fn into_cell(self) -> Cell {
        Arc::new(move |it: &mut Builder| self.add_to(it))
    }

    fn add_to(&self, builder: &mut Builder) {
        let (texel, ty) = (self.texel(builder), self.image.element);
        match self.operation {
            Operation::Load(load) => self.add_load(builder, texel, load),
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

    fn add_load(&self, builder: &mut Builder, texel: TexelRef, load: Load) {
        let Load { channels, used, lookup, has_status } = load;
        let ty = lookup.result_type(&self.image);
        let results = Vec::from_iter((0..lookup.results(channels)).map(|_| builder.variable(ty)));
        let status = has_status.then(|| builder.variable(Scalar::U32));
        builder.push(Stmt::ImageLoad(ImageLoad {
            texel,
            channels,
            results: results.clone(),
            lookup,
            status,
        }));
        let filled = if matches!(lookup, Lookup::Gather(_)) { used } else { channels };
        let results =
            filled.channels().zip(results).filter(|(channel, _)| used.0 >> channel & 1 != 0);
        for variable in results.map(|it| it.1).chain(status) {
            let store = builder.observe(Expr::Variable(variable));
            builder.push(store);
        }
    }

    fn lookup(&self) -> Lookup {
        if let Operation::Load(it) = self.operation { it.lookup } else { Lookup::Texel }
    }

    /// The thread's own texel of a new image, or under contention one that four threads share.
    fn texel(&self, builder: &mut Builder) -> TexelRef {
        let owner = if self.image.contended { THREAD.with(Op::Or, unsigned(3)) } else { THREAD };
        let axes = if self.lookup() == Lookup::Size { 0 } else { self.image.extent.len() };
        let mut shift = 0;
        let coordinates = (0..axes).map(|axis| {
            let rest = owner.clone().with(Op::ShiftRight, unsigned(shift));
            let size = self.image.size_at(self.image.levels() - 1, axis).next_power_of_two();
            shift += size.ilog2();
            let coordinate = rest.with(Op::And, unsigned(size - 1));
            // A sampler's coordinates are those of level 0.
            match self.lookup().sampling().map(|_| self.image.extent[axis] / size) {
                None | Some(1) => coordinate,
                Some(scale) => coordinate.with(Op::Multiply, unsigned(scale)),
            }
        });
        let texel = TexelRef::new(builder.image(self.image.clone()), coordinates.collect());
        let level = self.has_level().then(|| Box::new(self.level(builder, owner)));
        let other =
            || Alternative { condition: thread_has(8), image: builder.image(self.image.clone()) };
        TexelRef { level, alternative: self.is_chosen.then(other).map(Box::new), ..texel }
    }

    fn has_level(&self) -> bool {
        match (self.image.kind, self.lookup()) {
            (ImageKind::Plain | ImageKind::Cube, _)
            | (ImageKind::Multisampled(_), Lookup::Size) => false,
            (_, lookup) => lookup.sampling().is_none_or(|it| it.lod == Lod::Explicit),
        }
    }

    fn level(&self, builder: &mut Builder, owner: Expr) -> Expr {
        let any = match self.level {
            Level::Zero => return unsigned(0),
            Level::One => return unsigned(1),
            Level::Divergent => owner.with(Op::Divide, unsigned(5)),
            Level::Uniform => builder.uniform(Contents::Any, Scalar::U32),
        };
        any.with(Op::And, unsigned(self.image.levels() - 1))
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
