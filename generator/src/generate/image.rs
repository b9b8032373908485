//! Image loads, stores and atomics. A texel is written by one thread, or by atomics alone.

use super::{Builder, Divergent, Feature, Position, unsigned};
use crate::syntax::{
    Alternative, AtomicOp, Block, ChannelMask, Expr, Id, Image, ImageId, ImageKind, ImageLoad, Op,
    Scalar, Stmt, Target, TexelRef, Update,
};

const MAX_IMAGES: usize = 4;

/// Who may touch an image's texels.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Use {
    /// Any thread reads any texel, and none writes.
    Read,
    /// Each thread has one texel.
    Owned,
    /// Each thread has one texel, and none reads: the result of a conversion may be unspecified.
    Written,
    /// One atomic statement updates any texel.
    Contended,
}

#[derive(Clone, Copy)]
pub(super) struct ImageInfo {
    id: ImageId,
    /// Another like it, which some accesses choose at run time.
    alternative: Option<ImageId>,
    used: Use,
    is_written: bool,
}

impl Builder<'_> {
    pub(super) fn image_access(&mut self, at: Position) -> Block {
        let (used, stores) = self.rng.pick(&[
            (Use::Read, false),
            (Use::Read, false),
            (Use::Owned, true),
            (Use::Owned, false),
            (if at.once { Use::Written } else { Use::Owned }, true),
        ]);
        // What was written before would be lost, unless this store is conditional.
        let overwrites = stores && (at.nesting == 0 || !at.once);
        let info = self.pick_image(used, false, overwrites);
        self.note_write(info, stores);
        let texel = self.texel(info, at);
        let ty = self.kernel[info.id].element;
        let width = if self.config.language.is_bare() { 4 } else { self.kernel[info.id].channels };
        let channels = self.channel_mask(width);
        if stores {
            let stored = self.kernel[info.id].channel();
            let values = channels.channels().map(|_| self.channel_value(ty, stored, at)).collect();
            let store = Stmt::ImageStore { texel: texel.clone(), channels, values };
            let read_back = if at.once { Block::new() } else { self.accumulate_texel(texel, ty) };
            return [store].into_iter().chain(read_back).collect();
        }
        let mut loads = vec![self.image_load(texel.clone(), channels, at)];
        // The back end merges loads of one texel, most of all those of its samples.
        let odds = if texel.level.is_some() { 4 } else { 1 };
        while loads.len() < 4 && self.rng.below(6) < odds {
            let level = if self.rng.one_in(2) { self.level(info, at) } else { texel.level.clone() };
            // The same number of channels, from another one on.
            let turned = u32::from(channels.0) << self.rng.below(width.into());
            let channels = ChannelMask(((turned | turned >> width) % (1 << width)) as u8);
            loads.push(self.image_load(TexelRef { level, ..texel.clone() }, channels, at));
        }
        loads
    }

    fn channel_mask(&mut self, width: u8) -> ChannelMask {
        let all = (1 << width) - 1;
        ChannelMask(match self.rng.below(5) {
            0 => all,
            1 | 2 => 1 << self.rng.below(width.into()),
            _ => self.rng.range(1..=all),
        } as u8)
    }

    fn image_load(&mut self, texel: TexelRef, channels: ChannelMask, at: Position) -> Stmt {
        let ty = self.kernel[texel.image].element;
        // An unread channel lets the compiler shrink the mask.
        let mut results = Vec::new();
        for _ in channels.channels() {
            let result = if self.rng.one_in(4) {
                self.new_variable(ty)
            } else {
                self.result_variable(ty, at)
            };
            results.push(if results.contains(&result) {
                self.define(ty, Divergent)
            } else {
                result
            });
        }
        Stmt::ImageLoad(ImageLoad::plain(texel, channels, results))
    }

    /// Reads a texel into results, where the next iteration's store cannot hide what this one wrote.
    fn accumulate_texel(&mut self, texel: TexelRef, ty: Scalar) -> Block {
        let count = self.kernel[texel.image].channels;
        let results = Vec::from_iter((0..count).map(|_| self.new_variable(ty)));
        let load = ImageLoad::plain(texel, ChannelMask((1 << count) - 1), results.clone());
        let observed = results.into_iter().map(Expr::Variable).map(|it| match ty.is_float() {
            // The bits of a NaN are not specified.
            true => self.accumulate(it.with(Op::Greater, Expr::whole(ty, 0)), Scalar::U32),
            false => self.accumulate(it, ty),
        });
        [Stmt::ImageLoad(load)].into_iter().chain(observed).collect()
    }

    /// Mostly a value that converts to the stored type in one agreed way.
    fn channel_value(&mut self, ty: Scalar, stored: Scalar, at: Position) -> Expr {
        match (ty.is_float(), stored.is_float()) {
            (true, false) if !self.rng.one_in(3) => {
                let largest = (1 << (stored.least_bits() - u32::from(stored.is_signed()))) - 1;
                self.operand(stored, at).cast(ty).with(Op::Divide, Expr::whole(ty, largest))
            }
            (true, false) => self.operand(ty, at),
            _ if stored.least_bits() < ty.least_bits() => self.operand(stored, at).cast(ty),
            _ => self.operand(ty, at),
        }
    }

    pub(super) fn image_atomic(&mut self, at: Position) -> Block {
        let contended = self.sometimes(Feature::Contention, 2);
        let logged = contended && at.once && self.rng.one_in(2);
        let info =
            self.pick_image(if contended { Use::Contended } else { Use::Owned }, true, false);
        self.note_write(info, true);
        let image = &self.kernel[info.id];
        let ty = image.element;
        let commutes = |op| {
            use Update::{Add, And, Max, Min, Or, Sub, Xor};
            matches!(op, AtomicOp::Update(Add | Sub | And | Or | Xor | Min | Max, _))
        };
        let ops = image.atomics().filter(|&op| !contended || logged || commutes(op));
        let Some(op) = self.rng.pick_any(ops) else { return Block::new() };
        let texel = self.texel(info, at);
        let operands = self.atomic_operands(op, ty, at);
        let result = match (contended, logged) {
            (true, true) => Some(Target::at(self.result_slot(ty))),
            (false, _) if !self.rng.one_in(3) => {
                Some(Target::Variable(self.result_variable(ty, at)))
            }
            _ => None,
        };
        vec![Stmt::ImageAtomic { texel, op, operands, result }]
    }

    fn note_write(&mut self, info: ImageInfo, writes: bool) {
        self.images.iter_mut().filter(|it| it.id == info.id).for_each(|it| it.is_written |= writes);
    }

    fn pick_image(&mut self, used: Use, for_atomics: bool, overwrites: bool) -> ImageInfo {
        let fitting = self.images.iter().filter(|info| {
            let image = &self.kernel[info.id];
            let suits =
                if for_atomics { image.takes_atomics() } else { image.element.least_bits() < 64 };
            info.used == used && used != Use::Contended && suits && !(overwrites && info.is_written)
        });
        if let Some(&existing) = self.rng.pick_any(fitting)
            && (self.images.len() >= MAX_IMAGES || !self.rng.one_in(3))
        {
            return existing;
        }
        let (extent, layered) = self.extent(used);
        let (element, stored) = self.format(used, for_atomics);
        let channels = if for_atomics { 1 } else { self.rng.pick(&[4, 2, 1]) };
        let contended = used == Use::Contended;
        let mut image =
            Image { stored, layered, contended, ..Image::plain(extent, channels, element) };
        if used == Use::Read
            && self.config.language.is_bare()
            && self.sometimes(Feature::ImageArrays, 2)
        {
            image = self.of_another_kind(image);
        }
        let copies = 1 + usize::from(self.sometimes(Feature::ChosenImages, 2));
        let first = self.kernel.images.len() as u16;
        self.kernel.images.extend(vec![image; copies]);
        let info = ImageInfo {
            id: ImageId(first),
            alternative: (copies == 2).then_some(ImageId(first + 1)),
            used,
            is_written: false,
        };
        self.images.push(info);
        info
    }

    /// The size along each axis, and whether the last one numbers layers.
    fn extent(&mut self, used: Use) -> (Vec<u32>, bool) {
        let mut left = match used {
            Use::Read => 64,
            Use::Owned | Use::Written => self.kernel.grid.threads(),
            Use::Contended => 8,
        };
        let is_array = self.sometimes(Feature::ImageArrays, 2);
        let axes = self.rng.range(1..=2) + u32::from(is_array);
        let mut extent = Vec::new();
        for _ in 1..axes {
            let size = left.div_ceil(self.rng.pick(&[2, 4, 8]));
            extent.push(size);
            left = left.div_ceil(size);
        }
        extent.push(left);
        (extent, is_array && (axes == 2 || self.rng.one_in(2)))
    }

    /// `image` as a cube, with mip levels, or with several samples.
    fn of_another_kind(&mut self, image: Image) -> Image {
        match self.rng.below(4) {
            0 => Image { kind: ImageKind::Cube, extent: vec![4, 4, 6], layered: true, ..image },
            1 => Image { kind: ImageKind::Mipmapped(self.rng.pick(&[2, 3])), ..image },
            _ => {
                let extent = [8, 4].into_iter().chain(image.layered.then_some(2)).collect();
                Image { kind: ImageKind::Multisampled(self.rng.pick(&[2, 4, 8])), extent, ..image }
            }
        }
    }

    /// A mip level or a sample, if the image has several.
    fn level(&mut self, info: ImageInfo, at: Position) -> Option<Box<Expr>> {
        let levels = Some(self.kernel[info.id].levels()).filter(|&it| it > 1)?;
        let spec = at.spec(self.any_uniformity(), 0);
        let is_constant = !self.rng.one_in(3);
        Some(
            if is_constant { unsigned(self.rng.below(levels)) } else { self.below(levels, spec) }
                .into(),
        )
    }

    fn format(&mut self, used: Use, for_atomics: bool) -> (Scalar, Option<Scalar>) {
        use Scalar::{F16, F32, I32, I64, U32, U64};
        let has_float = self.permits(Feature::Float);
        match (for_atomics, self.sometimes(Feature::ImageFormats, 2)) {
            (true, false) => (self.rng.pick(&[U32, I32]), None),
            (true, true) => (self.rng.pick(&[U64, I64]), None),
            (false, false) => (self.rng.pick(&[U32, I32, F32][..2 + usize::from(has_float)]), None),
            (false, true) => {
                let all = Image::FORMATS.iter().flat_map(|&(element, stored)| {
                    stored.iter().copied().map(Some).chain([None]).map(move |it| (element, it))
                });
                // What is read back must be exact, which a rounded channel is not.
                let usable = all.filter(|&(element, stored)| match (element, stored) {
                    (U64 | I64, _) | (U32 | I32 | F32, None) => false,
                    _ if !self.config.language.has_image_format(element, stored) => false,
                    // A normalised channel is seldom a whole number.
                    (F32, Some(_)) if self.config.small_floats => false,
                    (F32, _) if !has_float => false,
                    (_, Some(F16)) if !self.permits(Feature::Half) => false,
                    _ if element.least_bits() == 16 && !self.permits(Feature::Half) => false,
                    (F16, Some(_)) => used == Use::Written,
                    (F32, Some(stored)) => stored == F16 || used != Use::Owned,
                    _ => true,
                });
                self.rng.pick_any(usable.collect::<Vec<_>>()).unwrap_or((U32, None))
            }
        }
    }

    fn texel(&mut self, info: ImageInfo, at: Position) -> TexelRef {
        let image = &self.kernel[info.id];
        let smallest = (0..image.extent.len()).map(|axis| image.size_at(image.levels() - 1, axis));
        let extent = Vec::from_iter(smallest);
        let (mut rest, last) = (Expr::Id(Id::Global), extent.len() - 1);
        let coordinate = |(axis, size)| match info.used {
            Use::Owned | Use::Written if axis == last => rest.clone(),
            Use::Owned | Use::Written => {
                let along = rest.clone().with(Op::Remainder, unsigned(size));
                rest = rest.clone().with(Op::Divide, unsigned(size));
                along
            }
            Use::Read | Use::Contended => {
                let spec = at.spec(self.any_uniformity(), 0);
                self.below(size, spec)
            }
        };
        let coordinates = extent.into_iter().enumerate().map(coordinate).collect();
        let alternative = info.alternative.map(|image| {
            let spec = at.spec(self.any_uniformity(), 0);
            Box::new(Alternative { condition: self.condition(spec), image })
        });
        TexelRef { alternative, level: self.level(info, at), ..TexelRef::new(info.id, coordinates) }
    }
}
