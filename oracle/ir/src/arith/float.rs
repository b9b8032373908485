//! How fast-math flags, the denormal mode and unknown operand bits affect a floating-point result.

use wavesmith_device::Tolerance;

use super::{Denormals, FloatOp, Flushing, Format, Value};

/// The fast-math flags, and `!fpmath`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct FastMath {
    pub no_nans: bool,
    pub no_infinities: bool,
    pub no_signed_zeros: bool,
    pub contract: bool,
    pub reassociate: bool,
    /// `arcp`, `afn`, or an `!fpmath` that allows more than any tolerance.
    pub approximate: bool,
    /// That of `!fpmath`.
    pub tolerance: Option<Tolerance>,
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
        !is_bitwise && self.math == FastMath::default() && self.denormals == Denormals::default()
    }

    pub fn apply(self, operands: &[Value; 3]) -> Value {
        if operands.iter().any(|it| it.tolerance.is_some())
            && let Some(bounded) = self.on_intervals(operands)
        {
            return bounded;
        }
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
                self.on_inexact(operands)
            }
            _ => self.on_exact(operands.map(|it| it.bits)),
        };
        if self.math == FastMath::default() { result } else { self.apply_flags(result, operands) }
    }

    fn opened(self, value: Value) -> Value {
        let width = self.op.result(self.format).map_or_else(|width| width, Format::width);
        Value::open(value.bits, width)
    }

    fn on_exact(self, operands: [u128; 3]) -> Value {
        let Self { op, format, denormals, .. } = self;
        let kept = op.compute(format, operands);
        if denormals == Denormals::default() || op == FloatOp::Class {
            return kept;
        }
        // `sign` masks what a denormal keeps of its sign.
        let flush = |format: Format, bits: u128, sign: u128| {
            let flushes = denormals.of(format) != Flushing::Kept && format.is_denormal(bits);
            if flushes { bits & format.sign() & sign } else { bits }
        };
        let with_flushed_operands = |sign| {
            let mut flushed = operands;
            flushed[..op.float_operands()].iter_mut().for_each(|it| *it = flush(format, *it, sign));
            op.compute(format, flushed)
        };
        let (between, result) = (with_flushed_operands(u128::MAX), op.result(format));
        let bits = result.map_or(between.bits, |it| flush(it, between.bits, u128::MAX));
        let modes = [format, result.unwrap_or(format)].map(|it| denormals.of(it));
        let sign_matters = modes[0] == Flushing::Either && with_flushed_operands(0) != kept;
        match between == kept && bits == kept.bits && !sign_matters {
            true => kept,
            false if modes.contains(&Flushing::Flushed) => self.opened(Value { bits, ..between }),
            false => self.opened(kept),
        }
    }

    /// Tries both signs of each operand whose sign alone is open. All NaNs give the same result,
    /// except in a test for one kind of them.
    fn on_inexact(self, operands: &[Value; 3]) -> Value {
        let (format, bits) = (self.format, operands.map(|it| it.bits));
        let mut result = self.on_exact(bits);
        if operands.iter().any(|it| it.poison) {
            return result.poisoned_if(true);
        }
        // A computed NaN may be an operand that was not quieted.
        let tells_nans_apart = self.op == FloatOp::Class && (bits[1] ^ bits[1] >> 1) & 1 != 0;
        let mut any_sign = 0;
        for (index, operand) in operands.iter().enumerate() {
            let is_float = index < self.op.float_operands();
            let is_zero = is_float && format.magnitude(operand.bits) == 0;
            match operand.unknown() {
                0 => any_sign |= usize::from(is_zero && self.math.no_signed_zeros) << index,
                unknown if is_float && unknown == format.sign() => any_sign |= 1 << index,
                _ if is_float && format.is_open_nan(operand) && !tells_nans_apart => {}
                _ => return self.opened(result),
            }
        }
        for flips in (1..8).filter(|flips| flips & !any_sign == 0) {
            let flip = |index: usize| if flips >> index & 1 == 0 { 0 } else { format.sign() };
            let other = self.on_exact(std::array::from_fn(|index| bits[index] ^ flip(index)));
            match (other.bits ^ result.bits, self.op.result(format)) {
                _ if other == result => {}
                _ if other.poison || result.poison => return self.opened(result),
                (diff, Ok(to)) if diff & !to.sign() == 0 && result.tolerance.is_none() => {
                    result.open |= diff | other.open
                }
                _ => return self.opened(result),
            }
        }
        result
    }

    /// Applies the flags to a result that was computed without them.
    fn apply_flags(self, mut result: Value, operands: &[Value; 3]) -> Value {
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
        let is_relaxed = math.reassociate || math.approximate;
        let may_differ = match op {
            FloatOp::FAdd | FloatOp::FSub | FloatOp::FMul | FloatOp::Fma | FloatOp::FMulAdd => {
                math.reassociate
            }
            FloatOp::FDiv | FloatOp::Sqrt
                if math.tolerance.is_some()
                    && !is_relaxed
                    && result.is_exact()
                    && operands.iter().all(Value::is_exact) =>
            {
                let operands = &operands.map(|it| it.bits)[..op.float_operands()];
                return format
                    .approximately(result.bits, operands, math.tolerance)
                    .poisoned_if(poison);
            }
            FloatOp::FDiv | FloatOp::FRem | FloatOp::Sqrt => is_relaxed || math.tolerance.is_some(),
            FloatOp::Approximate(_) => {
                !result.is_exact() && (is_relaxed || math.tolerance.is_some())
            }
            _ => false,
        };
        // If this operation is fused into another, its result is not rounded.
        let may_be_fused = math.contract && self.may_round(result, operands);
        match op.result(format) {
            _ if result.poison || !may_differ && !may_be_fused => result,
            Ok(format) if !may_differ && result.is_exact() => {
                format.approximately(result.bits, &[], Some(Tolerance::Ulps(1)))
            }
            _ => self.opened(result),
        }
        .poisoned_if(poison)
    }

    /// Whether `result` may differ from the one of infinite precision.
    fn may_round(self, result: Value, operands: &[Value; 3]) -> bool {
        let Ok(format) = self.op.result(self.format) else { return false };
        let [x, y, z] = operands.map(|it| self.format.decode(it.bits));
        let r = format.decode(result.bits);
        let is_product = |x: f64, y: f64, product: f64| x.mul_add(y, -product) == 0.0;
        // Subtracting the larger term from a rounded sum is exact, so it reveals any rounding.
        let is_sum = |x: f64, y: f64| r - x == y && r - y == x;
        let is_exact = match self.op {
            FloatOp::FAdd => is_sum(x, y),
            FloatOp::FSub => is_sum(x, -y),
            FloatOp::FMul => is_product(x, y, r),
            FloatOp::Fma | FloatOp::FMulAdd => is_product(x, y, x * y) && is_sum(x * y, z),
            FloatOp::FDiv => y == 0.0 || is_product(r, y, x),
            FloatOp::Sqrt => is_product(r, r, x),
            FloatOp::Convert(_) => r == x,
            _ => true,
        };
        !is_exact && !r.is_nan() && [x, y, z].iter().all(|it| it.is_finite())
    }
}
