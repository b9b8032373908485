//! The image intrinsics. The `dmask` says which channels the elements of the data stand for.

use wavesmith_device::{AccessOp, Waivers};

use super::call::Intrinsic;
use super::memory::modification;
use super::{Lowering, Operand};
use crate::arith::Width;
use crate::error::{Parsed, unsupported};
use crate::program::{ImageAccess, ImageAction, Op, Slot, TexelAddress, Update};
use crate::types::{Scalar, Type};
use crate::value::Value;

pub(super) const WORD: Scalar = Scalar::Int(Width(32));

/// The channels that `dmask` lists.
fn listed(dmask: usize) -> impl Iterator<Item = usize> {
    (0..4).filter(move |channel| dmask >> channel & 1 != 0)
}

impl Lowering<'_> {
    /// `name` is what follows `image.`, such as `atomic.add.2d`.
    pub(super) fn image(&mut self, name: &str, call: &Intrinsic) -> Parsed<Operand> {
        let unknown = || unsupported(format!("intrinsic llvm.{}", call.name));
        let (operation, dimensions) = match name.rsplit_once('.') {
            Some((operation, "1d")) => (operation, 1),
            Some((operation, "2d" | "1darray")) => (operation, 2),
            Some((operation, "3d" | "2darray")) => (operation, 3),
            _ => return unknown(),
        };
        if let Some(variant) = operation.strip_prefix("sample") {
            return self.sample(variant, dimensions, call);
        }
        let [front @ .., descriptor, texture_fail, _cache_policy] = call.arguments.as_slice()
        else {
            return call.unknown_form();
        };
        let (operation, front, level) = match (operation.strip_suffix(".mip"), front) {
            (Some(operation), [front @ .., level]) => (operation, front, level.int()?),
            _ => (operation, front, Slot::ZERO),
        };
        let Some(data) = front.len().checked_sub(dimensions) else { return call.unknown_form() };
        if descriptor.ty != Type::Vector(8, WORD) || self.immediate(texture_fail)? != 0 {
            return call.unknown_form();
        }
        let (data, position) = front.split_at(data);
        let mut coordinates = [Slot::ZERO; 3];
        for (coordinate, operand) in coordinates.iter_mut().zip(position) {
            *coordinate = operand.int()?;
        }
        let address = TexelAddress::Coordinates { coordinates, level };
        let access = |op, width, action| {
            let descriptor = descriptor.slot;
            Op::Image(Box::new(ImageAccess { op, descriptor, address, width, action }))
        };
        match (operation, operation.strip_prefix("atomic."), data) {
            ("load", _, [dmask]) => {
                self.load_texel(descriptor, address, self.immediate(dmask)?, call)
            }
            ("store", _, [value, dmask]) => {
                let width = channel(&value.ty, call)?.width();
                let texel = self.stored_channels(value, self.immediate(dmask)?, width);
                self.effect(access(AccessOp::Store, width, ImageAction::Store(texel)))
            }
            (_, Some(operation), [value, rest @ ..]) => {
                let Type::Scalar(scalar) = value.ty else { return call.unknown_form() };
                let (op, update) = self.image_update(operation, value, rest, call)?;
                // A compare-exchange also says whether it wrote, which the intrinsic drops.
                let result = self.fresh(Type::Vector(2, scalar))?.slot;
                self.push(access(op, scalar.width(), ImageAction::Atomic { result, update }));
                Ok(Operand { ty: value.ty.clone(), slot: result })
            }
            _ => unknown(),
        }
    }

    fn image_update(
        &self,
        operation: &str,
        value: &Operand,
        rest: &[Operand],
        call: &Intrinsic,
    ) -> Parsed<(AccessOp, Update)> {
        let name = match (operation, rest) {
            ("cmpswap", [expected]) => {
                let update =
                    Update::CompareExchange { expected: expected.int()?, desired: value.slot };
                return Ok((AccessOp::CompareExchange, update));
            }
            (_, [_, ..]) => return call.unknown_form(),
            ("swap", _) => "xchg",
            ("smin", _) => "min",
            ("smax", _) => "max",
            ("inc", _) => "uinc_wrap",
            ("dec", _) => "udec_wrap",
            _ => operation,
        };
        let (op, modification) = modification(name)?;
        Ok((AccessOp::Rmw(op), self.update(modification, value, Waivers::default())?))
    }

    pub(super) fn load_texel(
        &mut self,
        descriptor: &Operand,
        address: TexelAddress,
        dmask: usize,
        call: &Intrinsic,
    ) -> Parsed<Operand> {
        let element = channel(&call.ty, call)?;
        let texel = self.fresh(Type::Vector(4, element))?;
        self.push(Op::Image(Box::new(ImageAccess {
            op: AccessOp::Load,
            descriptor: descriptor.slot,
            address,
            width: element.width(),
            action: ImageAction::Load(texel.slot),
        })));
        let spare = std::iter::repeat(self.literal(Value::undef(element.width())));
        let channels = listed(dmask).map(|channel| texel.leaf(channel));
        self.gather(call.ty.clone(), channels.chain(spare))
    }

    /// The whole texel is written, with zero in the channels that are not listed.
    fn stored_channels(&mut self, value: &Operand, dmask: usize, width: Width) -> [Slot; 4] {
        let spare = std::iter::repeat(self.literal(Value::undef(width)));
        let mut texel = [Slot::ZERO; 4];
        listed(dmask)
            .zip(value.leaves().chain(spare))
            .for_each(|(channel, slot)| texel[channel] = slot);
        texel
    }
}

/// One element of loaded or stored data. Only its width counts: the image says what its bits mean.
fn channel(data: &Type, call: &Intrinsic) -> Parsed<Scalar> {
    let element = data.element().filter(|it| matches!(it.width(), Width(16 | 32)));
    element.map_or_else(|| call.unknown_form(), Ok)
}
