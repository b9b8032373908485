//! The image and texture intrinsics. The `dmask` says which channels the data holds.

use wavesmith_device::{AccessOp, Waivers};

use super::intrinsic::Intrinsic;
use super::memory::atomicrmw_name;
use super::{Lowering, Operand};
use crate::arith::{Format, IntOp, Value, Width};
use crate::error::{Parsed, unsupported};
use crate::program::{Axes, ImageAccess, ImageAction, Op, Slot, TexelAddress, Update};
use crate::types::{Scalar, Type};

const WORD: Scalar = Scalar::Int(Width(32));

/// The channels that `dmask` lists.
fn listed(dmask: usize) -> impl Iterator<Item = usize> {
    (0..4).filter(move |channel| dmask >> channel & 1 != 0)
}

impl Lowering<'_> {
    /// `name` is what follows `image.`, such as `atomic.add.2d`.
    pub fn image(&mut self, name: &str, call: &Intrinsic) -> Parsed<Operand> {
        let unknown = || unsupported(format!("intrinsic llvm.{}", call.name));
        let Some((operation, dimension)) = name.rsplit_once('.') else { return unknown() };
        // To the hardware, the face of a cube is a layer.
        let (spatial, has_layers) = match dimension {
            "1d" => (1, false),
            "1darray" => (1, true),
            "2d" | "2dmsaa" => (2, false),
            "2darray" | "2darraymsaa" | "cube" => (2, true),
            "3d" => (3, false),
            _ => return unknown(),
        };
        let place_others = operation.split('.').any(|it| matches!(it, "mip" | "d" | "cd"));
        let axes =
            Axes { spatial, has_layers, has_samples: dimension.ends_with("msaa"), place_others };
        let [front @ .., texture_fail, _cache_policy] = call.arguments.as_slice() else {
            return call.unknown_form();
        };
        if self.immediate(texture_fail)? != 0 {
            return self.with_status(name, call);
        }
        if operation.starts_with("sample") || operation.starts_with("gather4") {
            return self.sample(operation, axes, call);
        }
        let [front @ .., descriptor] = front else { return call.unknown_form() };
        if descriptor.ty != Type::Vector(8, WORD) {
            return call.unknown_form();
        }
        if let ("getresinfo", [dmask, level]) = (operation, front) {
            let address = TexelAddress::Size { level: level.int()? };
            return self.load_texel(descriptor.slot, address, self.immediate(dmask)?, call);
        }
        let (operation, front, level) = match (operation.strip_suffix(".mip"), front) {
            (Some(operation), [front @ .., level]) => (operation, front, level.int()?),
            (None, [front @ .., sample]) if axes.has_samples => (operation, front, sample.int()?),
            _ => (operation, front, Slot::ZERO),
        };
        let Some(data) = front.len().checked_sub(axes.count()) else { return call.unknown_form() };
        let (data, position) = front.split_at(data);
        let mut coordinates = [Slot::ZERO; 3];
        for (coordinate, operand) in coordinates.iter_mut().zip(position) {
            *coordinate = operand.int()?;
        }
        let address = TexelAddress::Coordinates { axes, coordinates, level };
        match (operation, operation.strip_prefix("atomic."), data) {
            ("load", _, [dmask]) => {
                self.load_texel(descriptor.slot, address, self.immediate(dmask)?, call)
            }
            ("msaa.load", _, [dmask]) => {
                let (dmask, sample) =
                    (self.immediate(dmask)?, Operand { ty: Type::int(32), slot: level });
                let mut samples = Vec::new();
                for index in 0..4 {
                    let [high, low] = [!3u32, index].map(|it| self.integer(it.into(), Width(32)));
                    let first = self.integer_op(IntOp::And, &[&sample, &high])?;
                    let level = self.integer_op(IntOp::Or, &[&first, &low])?.slot;
                    let address = TexelAddress::Coordinates { axes, coordinates, level };
                    samples.push(self.load_texel(descriptor.slot, address, dmask, call)?.slot);
                }
                self.gather(call.ty.clone(), samples)
            }
            ("store", _, [value, dmask]) => {
                self.store_texel(descriptor.slot, address, value, self.immediate(dmask)?, call)
            }
            (_, Some(operation), [value, rest @ ..]) => {
                let Type::Scalar(scalar) = value.ty else { return call.unknown_form() };
                let (op, update) = match (operation, rest) {
                    ("cmpswap", [expected]) => {
                        let (expected, desired) = (expected.int()?, value.slot);
                        (AccessOp::CompareExchange, Update::CompareExchange { expected, desired })
                    }
                    (_, []) => self.rmw(atomicrmw_name(operation), value, Waivers::default())?,
                    _ => return call.unknown_form(),
                };
                // A compare-exchange also says whether it wrote, which the intrinsic drops.
                let result = self.fresh(Type::Vector(2, scalar))?.slot;
                let (descriptor, width, action) =
                    (descriptor.slot, scalar.width(), ImageAction::Atomic { result, update });
                self.push(Op::Image(Box::new(ImageAccess {
                    op,
                    descriptor,
                    address,
                    width,
                    action,
                })));
                Ok(Operand { ty: value.ty.clone(), slot: result })
            }
            _ => unknown(),
        }
    }

    /// A load with `tfe` or `lwe`. Every image is resident, so the status after its data is zero.
    fn with_status(&mut self, name: &str, call: &Intrinsic) -> Parsed<Operand> {
        let (Type::Aggregate(_), Some(data)) = (&call.ty, call.ty.member(0)) else {
            return call.unknown_form();
        };
        let mut arguments = call.arguments.clone();
        arguments[call.arguments.len() - 2].slot = Slot::ZERO;
        let data = self.image(name, &Intrinsic { ty: data.ty, arguments, ..*call })?;
        self.gather(call.ty.clone(), data.leaves().chain([Slot::ZERO]))
    }

    /// `operation` is such as `sample.b.o` or `gather4.lz`. A bias, a clamp and derivatives
    /// are ignored, so only an image with one mip level can be sampled by them.
    fn sample(&mut self, operation: &str, axes: Axes, call: &Intrinsic) -> Parsed<Operand> {
        let [dmask, front @ .., descriptor, sampler, unnormalised, _texture_fail, _cache_policy] =
            call.arguments.as_slice()
        else {
            return call.unknown_form();
        };
        let has = |part| operation.split('.').any(|it| it == part);
        let is_known = |part| matches!(part, "b" | "cd" | "cl" | "d" | "l" | "lz" | "o");
        if !operation.split('.').skip(1).all(is_known) {
            return unsupported(format!("intrinsic llvm.{}", call.name));
        }
        let start = front.len().saturating_sub(axes.count() + usize::from(has("l") || has("cl")));
        let position = front.get(start..start + axes.count()).unwrap_or_default();
        let format = match position.first().map(|it| &it.ty) {
            Some(&Type::Scalar(Scalar::Float(format @ (Format::Half | Format::Float)))) => format,
            _ => return call.unknown_form(),
        };
        if descriptor.ty != Type::Vector(8, WORD) || sampler.ty != Type::Vector(4, WORD) {
            return call.unknown_form();
        }
        let position =
            std::array::from_fn(|axis| position.get(axis).map_or(Slot::ZERO, |it| it.slot));
        let offsets = if has("o") { front[0].int()? } else { Slot::ZERO };
        let (dmask, sampler) = (self.immediate(dmask)?, sampler.slot);
        let level =
            front.last().filter(|_| has("l")).map(|it| it.slot).or(has("lz").then_some(Slot::ZERO));
        let is_unnormalised = self.immediate(unnormalised)? != 0;
        let address = |corner| TexelAddress::Sampled {
            axes,
            position,
            level,
            is_unnormalised,
            format,
            offsets,
            corner,
            sampler,
        };
        if !has("gather4") {
            return self.load_texel(descriptor.slot, address(None), dmask, call);
        }
        if !dmask.is_power_of_two() {
            return call.unknown_form();
        }
        let corners =
            (0..4).map(|it| self.load_texel(descriptor.slot, address(Some(it)), dmask, call));
        let corners = corners.collect::<Parsed<Vec<_>>>()?;
        self.gather(call.ty.clone(), corners.iter().map(|it| it.slot))
    }

    pub fn load_texel(
        &mut self,
        descriptor: Slot,
        address: TexelAddress,
        dmask: usize,
        call: &Intrinsic,
    ) -> Parsed<Operand> {
        let element = channel(&call.ty, call)?;
        let texel = self.fresh(Type::Vector(4, element))?;
        let width = element.width();
        let (op, action) = (AccessOp::Load, ImageAction::Load(texel.slot));
        self.push(Op::Image(Box::new(ImageAccess { op, descriptor, address, width, action })));
        let spare = std::iter::repeat(self.literal(Value::undef(width)));
        let channels = listed(dmask).map(|channel| texel.leaf(channel));
        self.gather(call.ty.clone(), channels.chain(spare))
    }

    pub fn store_texel(
        &mut self,
        descriptor: Slot,
        address: TexelAddress,
        value: &Operand,
        dmask: usize,
        call: &Intrinsic,
    ) -> Parsed<Operand> {
        let width = channel(&value.ty, call)?.width();
        let spare = std::iter::repeat(self.literal(Value::undef(width)));
        let mut texel = [None; 4];
        for (channel, slot) in listed(dmask).zip(value.leaves().chain(spare)) {
            texel[channel] = Some(slot);
        }
        let (op, action) = (AccessOp::Store, ImageAction::Store(texel));
        self.effect(Op::Image(Box::new(ImageAccess { op, descriptor, address, width, action })))
    }
}

/// One element of loaded or stored data. Only its width counts: the image says what its bits mean.
fn channel(data: &Type, call: &Intrinsic) -> Parsed<Scalar> {
    let element = data.element().filter(|it| matches!(it.width(), Width(16 | 32)));
    element.map_or_else(|| call.unknown_form(), Ok)
}
