//! The intrinsics that convert floats of 8 bits, whose formats depend on the GPU.

use wavesmith_gpu::{Arch, Chip, Feature};
use wavesmith_ir_text::target_triple;

use super::intrinsic::Intrinsic;
use super::{Lowering, Operand};
use crate::arith::{Float8, Format, Pure, Width};
use crate::error::{Parsed, unsupported};
use crate::program::Slot;
use crate::types::{Scalar, Type};

const BYTE: Width = Width(8);

impl Lowering<'_> {
    /// `cvt.f32.*` gives one byte of a word, and `cvt.pk.f32.*` one pair.
    pub fn widen_float8(&mut self, name: &str, call: &Intrinsic) -> Parsed<Operand> {
        let ([word, selector], format) = (call.arguments()?, self.float8(name)?);
        let float = Scalar::Float(Format::Float);
        let (count, ty) = if name.contains("pk") {
            (2, Type::Vector(2, float))
        } else {
            (1, Type::Scalar(float))
        };
        let first = count * (self.immediate(selector)? as u32 % (4 / count));
        let mut floats = Vec::new();
        for byte in first..first + count {
            let extract = Pure::Splice { to: 0, from: 8 * byte, width: BYTE };
            let byte = self.temporary(extract, &[Slot::ZERO, word.int()?])?;
            floats.push(self.temporary(Pure::Widen(format), &[byte])?);
        }
        self.gather(ty, floats)
    }

    pub fn narrow_to_float8(&mut self, name: &str, call: &Intrinsic) -> Parsed<Operand> {
        let ([low, high, old, half], format) = (call.arguments()?, self.float8(name)?);
        let (mut slot, first) = (old.int()?, 16 * (self.immediate(half)? as u32 % 2));
        for (to, float) in [(first, low), (first + 8, high)] {
            float.require(&Type::Scalar(Scalar::Float(Format::Float)))?;
            let byte = self.temporary(Pure::Narrow(format), &[float.slot])?;
            slot = self.temporary(Pure::Splice { to, from: 0, width: BYTE }, &[slot, byte])?;
        }
        Ok(Operand { ty: Type::int(32), slot })
    }

    fn float8(&self, intrinsic: &str) -> Parsed<Float8> {
        let triple = target_triple(self.module.as_str());
        let is_target = |chip: &Chip| {
            let arch = Arch::Emulated(*chip);
            self.body.processor == Some(arch.name())
                || triple == Some(&arch.triple(Arch::IN_TRIPLE_SINCE))
        };
        let Some(chip) = Chip::ALL.into_iter().find(is_target) else {
            return unsupported("floats of 8 bits in IR that names no emulated GPU");
        };
        let fraction_bits = if intrinsic.ends_with("bf8") { 2 } else { 3 };
        Ok(Float8 { fraction_bits, is_fnuz: chip.has(Feature::Fp8FnuzConversionInsts) })
    }
}
