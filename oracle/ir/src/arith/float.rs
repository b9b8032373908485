//! What flags, the denormal mode and doubtful operands make of a floating-point result.

use super::{FloatOp, Format};
use crate::value::Value;

/// The fast-math flags, and `!fpmath`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct FastMath {
    pub no_nans: bool,
    pub no_infinities: bool,
    pub no_signed_zeros: bool,
    pub contract: bool,
    pub reassociate: bool,
    /// `arcp`, `afn` or `!fpmath`.
    pub approximate: bool,
}

/// What happens to `float` denormals. LLVM may fold an operation that would have flushed, so a
/// result that depends on flushing is open.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Denormals {
    #[default]
    Kept,
    Flushed,
    /// Kept here, but another implementation may flush them.
    Either,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Float {
    pub op: FloatOp,
    /// The format of the operands, or of the result if none is a float.
    pub format: Format,
    pub math: FastMath,
    pub denormals: Denormals,
}

impl Float {
    /// Whether [`FloatOp::compute`] alone gives the result for exact operands.
    pub fn is_strict(self) -> bool {
        let is_bitwise = matches!(
            self.op,
            FloatOp::Identity | FloatOp::FNeg | FloatOp::FAbs | FloatOp::CopySign
        );
        !is_bitwise && self.math == FastMath::default() && self.denormals == Denormals::Kept
    }

    pub fn apply(self, operands: &[Value; 3]) -> Value {
        let [a, b, _] = *operands;
        let sign = self.format.sign();
        let result = match self.op {
            FloatOp::Identity => a,
            FloatOp::FNeg => Value { bits: a.bits ^ sign, ..a },
            FloatOp::FAbs => a.rearranged(|bits| bits & !sign),
            FloatOp::CopySign => {
                let (top, one) = (sign.ilog2(), super::Width(1));
                a.insert(top, one, b.extract(top, one)).poisoned_if(b.poison)
            }
            _ if self.math.no_signed_zeros || !operands.iter().all(Value::is_exact) => {
                self.on_doubtful(operands)
            }
            _ => self.on_exact(operands.map(|it| it.bits)),
        };
        if self.math == FastMath::default() { result } else { self.relax(result, operands) }
    }

    fn opened(self, value: Value) -> Value {
        let width = self.op.result(self.format).map_or_else(|width| width, Format::width);
        Value::open(value.bits, width)
    }

    fn on_exact(self, mut operands: [u128; 3]) -> Value {
        let kept = self.op.compute(self.format, operands);
        if self.denormals == Denormals::Kept || self.op == FloatOp::Class {
            return kept;
        }
        let flush = |format: Format, bits: &mut u128| {
            if format == Format::Float && format.is_denormal(*bits) {
                *bits &= format.sign();
            }
        };
        operands[..self.op.float_operands()].iter_mut().for_each(|it| flush(self.format, it));
        let mut flushed = self.op.compute(self.format, operands);
        if let Ok(format) = self.op.result(self.format) {
            flush(format, &mut flushed.bits);
        }
        match self.denormals {
            _ if flushed == kept => kept,
            Denormals::Flushed => self.opened(flushed),
            _ => self.opened(kept),
        }
    }

    /// Tries both signs of each operand whose sign alone is open. Any NaN is as good as another.
    fn on_doubtful(self, operands: &[Value; 3]) -> Value {
        let (format, bits) = (self.format, operands.map(|it| it.bits));
        let mut result = self.on_exact(bits);
        if operands.iter().any(|it| it.poison) {
            return result.poisoned_if(true);
        }
        let mut unsigned = 0;
        for (index, operand) in operands.iter().enumerate() {
            let is_float = index < self.op.float_operands();
            let is_zero = is_float && format.magnitude(operand.bits) == 0;
            match operand.unknown() {
                0 => unsigned |= usize::from(is_zero && self.math.no_signed_zeros) << index,
                unknown if is_float && unknown == format.sign() => unsigned |= 1 << index,
                _ if is_float && format.is_open_nan(operand) => {}
                _ => return self.opened(result),
            }
        }
        for flips in (1..8).filter(|flips| flips & !unsigned == 0) {
            let flip = |index: usize| if flips >> index & 1 == 0 { 0 } else { format.sign() };
            let other = self.on_exact(std::array::from_fn(|index| bits[index] ^ flip(index)));
            match (other.bits ^ result.bits, self.op.result(format)) {
                _ if other == result => {}
                _ if other.poison || result.poison => return self.opened(result),
                (changed, Ok(to)) if changed & !to.sign() == 0 => {
                    result.open |= changed | other.open
                }
                _ => return self.opened(result),
            }
        }
        result
    }

    /// Applies the flags to a result that was computed without them.
    fn relax(self, mut result: Value, operands: &[Value; 3]) -> Value {
        let Self { op, format, math, .. } = self;
        let is_excluded = |format: Format, value: &Value| {
            value.unknown() & format.infinity() == 0
                && (math.no_nans && format.is_nan(value.bits)
                    || math.no_infinities && format.magnitude(value.bits) == format.infinity())
        };
        let mut poison = operands[..op.float_operands()].iter().any(|it| is_excluded(format, it));
        if let Ok(format) = op.result(format) {
            poison |= is_excluded(format, &result);
            let copies_zero_sign =
                op == FloatOp::CopySign && format.magnitude(operands[1].bits) == 0;
            if math.no_signed_zeros && (format.magnitude(result.bits) == 0 || copies_zero_sign) {
                result.open |= format.sign();
            }
        }
        let may_differ = match op {
            FloatOp::FAdd | FloatOp::FSub | FloatOp::Fma | FloatOp::FMulAdd => math.reassociate,
            FloatOp::FDiv | FloatOp::FRem | FloatOp::Sqrt => math.reassociate || math.approximate,
            // An addition that absorbs the product sees it unrounded.
            FloatOp::FMul => math.reassociate || math.contract && self.rounds(result, operands),
            _ => false,
        };
        if may_differ && !result.poison { self.opened(result) } else { result }.poisoned_if(poison)
    }

    fn rounds(self, product: Value, [a, b, _]: &[Value; 3]) -> bool {
        let [x, y, z] = [a.bits, b.bits, product.bits].map(|bits| self.format.decode(bits));
        x.is_finite() && y.is_finite() && x.mul_add(y, -z) != 0.0
    }
}
