//! The image intrinsics. The `dmask` says which channels the elements of the data stand for.

use wavesmith_device::{AccessOp, Waivers};

use super::call::Intrinsic;
use super::memory::modification;
use super::{Lowering, Operand};
use crate::arith::{FloatOp, Format, Pure, Width};
use crate::error::{Parsed, unsupported};
use crate::program::{ImageAccess, ImageAction, Op, Slot, Update};
use crate::types::{Scalar, Type};
use crate::value::Value;

const CHANNEL: Scalar = Scalar::Int(Width(32));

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
            Some((operation, "2d")) => (operation, 2),
            Some((operation, "3d")) => (operation, 3),
            _ => return unknown(),
        };
        let [front @ .., descriptor, texture_fail, _cache_policy] = call.arguments.as_slice()
        else {
            return call.unknown_form();
        };
        // Images have one level, so only level 0 can be named.
        let (operation, front) = match (operation.strip_suffix(".mip"), front) {
            (Some(operation), [front @ .., level]) if self.known(level.slot) == Some(0) => {
                (operation, front)
            }
            _ => (operation, front),
        };
        let Some(data) = front.len().checked_sub(dimensions) else { return call.unknown_form() };
        if descriptor.ty != Type::Vector(8, CHANNEL) || self.immediate(texture_fail)? != 0 {
            return call.unknown_form();
        }
        let (data, position) = front.split_at(data);
        let mut coordinates = [Slot::ZERO; 3];
        for (coordinate, operand) in coordinates.iter_mut().zip(position) {
            *coordinate = operand.int()?;
        }
        let access = |op, action| {
            Op::Image(Box::new(ImageAccess {
                op,
                descriptor: descriptor.slot,
                coordinates,
                action,
            }))
        };
        match (operation, operation.strip_prefix("atomic."), data) {
            ("load", _, [dmask]) => {
                let texel = self.fresh(Type::Vector(4, CHANNEL))?;
                self.push(access(AccessOp::Load, ImageAction::Load(texel.slot)));
                self.loaded_channels(&texel, self.immediate(dmask)?, call)
            }
            ("store", _, [value, dmask]) => {
                let texel = self.stored_channels(value, self.immediate(dmask)?, call)?;
                self.effect(access(AccessOp::Store, ImageAction::Store(texel)))
            }
            (_, Some(operation), [value, rest @ ..]) => {
                let Type::Scalar(scalar) = value.ty else { return call.unknown_form() };
                let (op, update) = self.image_update(operation, value, rest, call)?;
                // A compare-exchange also says whether it wrote, which the intrinsic drops.
                let result = self.fresh(Type::Vector(2, scalar))?.slot;
                self.push(access(
                    op,
                    ImageAction::Atomic { result, update, width: scalar.width() },
                ));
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

    fn loaded_channels(
        &mut self,
        texel: &Operand,
        dmask: usize,
        call: &Intrinsic,
    ) -> Parsed<Operand> {
        let ty = call.ty.clone();
        let Some(scalar) = ty.element() else { return call.unknown_form() };
        let spare = std::iter::repeat(self.literal(Value::undef(CHANNEL.width())));
        let channels = listed(dmask).map(|channel| texel.leaf(channel)).chain(spare);
        let channels = self.gather(ty.with_element(CHANNEL), channels)?;
        match scalar {
            Scalar::Float(Format::Half) => self.map(
                ty,
                self.float(FloatOp::Convert(Format::Half), Format::Float, call.math),
                &[&channels],
            ),
            Scalar::Int(Width(16)) => self.resize(&channels, ty),
            _ if scalar.width() == CHANNEL.width() => Ok(Operand { ty, ..channels }),
            _ => call.unknown_form(),
        }
    }

    /// The whole texel is written, with zero in the channels that are not listed.
    fn stored_channels(
        &mut self,
        value: &Operand,
        dmask: usize,
        call: &Intrinsic,
    ) -> Parsed<[Slot; 4]> {
        let widen = match value.ty.element() {
            Some(Scalar::Float(Format::Half)) => {
                self.float(FloatOp::Convert(Format::Float), Format::Half, call.math)
            }
            Some(scalar) if scalar.width() == CHANNEL.width() => Pure::Copy,
            _ => return call.unknown_form(),
        };
        let value = self.map(value.ty.with_element(CHANNEL), widen, &[value])?;
        let spare = std::iter::repeat(self.literal(Value::undef(CHANNEL.width())));
        let mut texel = [Slot::ZERO; 4];
        listed(dmask)
            .zip(value.leaves().chain(spare))
            .for_each(|(channel, slot)| texel[channel] = slot);
        Ok(texel)
    }
}
