//! What floating-point operations give for exact operands under IEEE rules.

use wavesmith_device::Tolerance;

use super::{Classes, Format, ShaderOp, Value, Width};

/// How a minimum or maximum treats NaNs and zeros.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Extremum {
    /// `minnum`. Releases differ on signalling NaNs and on the order of zeros, so both are open.
    Loose,
    /// `minimum`: a NaN wins.
    Nan,
    /// `minimumnum`: a number wins.
    Number,
}

/// A function that need not be correctly rounded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Approximation {
    Sin,
    Cos,
    Exp,
    #[strum(serialize = "exp2", serialize = "amdgcn.exp2")]
    Exp2,
    Exp10,
    Log,
    #[strum(serialize = "log2", serialize = "amdgcn.log")]
    Log2,
    Log10,
    Pow,
    #[strum(serialize = "amdgcn.rcp")]
    Reciprocal,
    #[strum(serialize = "amdgcn.rsq", serialize = "amdgcn.rsq.clamp")]
    ReciprocalRoot,
    #[strum(serialize = "amdgcn.sqrt")]
    Root,
    #[strum(serialize = "amdgcn.sin")]
    SinOfTurns,
    #[strum(serialize = "amdgcn.cos")]
    CosOfTurns,
    #[strum(serialize = "amdgcn.fdiv.fast")]
    Quotient,
}

/// The names are those of the instructions and intrinsics.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum FloatOp {
    /// The operand, under the flags of a `select` or `phi`.
    #[strum(disabled)]
    Identity,
    FNeg,
    FAbs,
    CopySign,
    FAdd,
    FSub,
    FMul,
    FDiv,
    FRem,
    Fma,
    FMulAdd,
    Sqrt,
    Floor,
    Ceil,
    Trunc,
    #[strum(serialize = "rint", serialize = "nearbyint", serialize = "roundeven")]
    Rint,
    Round,
    Canonicalize,
    #[strum(serialize = "ldexp", serialize = "amdgcn.ldexp")]
    Ldexp,
    #[strum(serialize = "amdgcn.frexp.mant")]
    FrexpFraction,
    #[strum(serialize = "amdgcn.fract")]
    Fract,
    #[strum(serialize = "amdgcn.trig.preop")]
    TrigPreop,
    #[strum(serialize = "amdgcn.fmed3")]
    Median,
    #[strum(serialize = "is.fpclass", serialize = "amdgcn.class")]
    Class,
    /// The fractional part that `modf` returns.
    #[strum(disabled)]
    ModfFraction,
    #[strum(disabled)]
    FrexpExponent(Width),
    #[strum(disabled)]
    Min(Extremum),
    #[strum(disabled)]
    Max(Extremum),
    #[strum(disabled)]
    Approximate(Approximation),
    #[strum(disabled)]
    Shader(ShaderOp),
    /// LLVM's predicate number, whose bits accept equal, greater, less and unordered.
    #[strum(disabled)]
    Compare(u8),
    #[strum(disabled)]
    Convert(Format),
    #[strum(disabled)]
    ConvertTowardZero(Format),
    #[strum(disabled)]
    ToInt {
        width: Width,
        signed: bool,
        saturate: bool,
    },
    #[strum(disabled)]
    FromInt {
        width: Width,
        signed: bool,
        non_negative: bool,
    },
}

impl FloatOp {
    /// How many of the operands are floats. Integers come after them.
    pub fn float_operands(self) -> usize {
        use Approximation::{Pow, Quotient};
        match self {
            Self::FromInt { .. } => 0,
            Self::Shader(op) => op.operands(),
            Self::CopySign | Self::FAdd | Self::FSub | Self::FMul | Self::FDiv | Self::FRem => 2,
            Self::Min(_) | Self::Max(_) | Self::Compare(_) | Self::Approximate(Pow | Quotient) => 2,
            Self::Fma | Self::FMulAdd | Self::Median => 3,
            _ => 1,
        }
    }

    /// The format of the result, or its width if it is an integer.
    #[inline]
    pub fn result(self, format: Format) -> Result<Format, Width> {
        match self {
            Self::Class | Self::Compare(_) => Err(Width(1)),
            Self::FrexpExponent(width) | Self::ToInt { width, .. } => Err(width),
            Self::Convert(to) | Self::ConvertTowardZero(to) => Ok(to),
            _ => Ok(format),
        }
    }

    #[inline(always)]
    pub fn compute(self, format: Format, [a, b, c]: [u128; 3]) -> Value {
        let [x, y, z] = [format.decode(a), format.decode(b), format.decode(c)];
        // Rounding the basic operations twice is harmless: f64 has over twice the others' precision.
        let number = match self {
            Self::FAdd => x + y,
            Self::FSub => x - y,
            Self::FMul => x * y,
            Self::FDiv => x / y,
            Self::FRem => x % y,
            Self::Sqrt => x.sqrt(),
            Self::Fma => fused(format, x, y, z),
            Self::Floor => x.floor(),
            Self::Ceil => x.ceil(),
            Self::Trunc => x.trunc(),
            Self::Rint => x.round_ties_even(),
            Self::Round => x.round(),
            Self::Fract => (x - x.floor()).clamp(0.0, format.decode(format.encode(1.0) - 1)),
            // Of the NaNs that LangRef allows, this is the one that the hardware gives.
            Self::Convert(to) if x.is_nan() => {
                let any = to.any_nan();
                return Value { bits: format.convert(a, to) | any.bits, ..any };
            }
            Self::Convert(to) => return rounded(to, x),
            Self::Compare(accepted) => {
                let outcome =
                    x.partial_cmp(&y).map_or(8, |order| [4, 1, 2][(order as i8 + 1) as usize]);
                return Value::exact((accepted & outcome != 0).into());
            }
            _ => return self.compute_special(format, [a, b, c], [x, y, z]),
        };
        rounded(format, number)
    }

    fn compute_special(self, format: Format, [a, b, _]: [u128; 3], [x, y, z]: [f64; 3]) -> Value {
        let opened = |value: Value| Value::open(value.bits, format.width());
        let (significand, exponent) = format.decompose(a);
        let length = 128 - significand.leading_zeros() as i32;
        match self {
            Self::FMulAdd => {
                let unfused = rounded(format, format.decode(format.encode(x * y)) + z);
                format.hull(unfused, [rounded(format, fused(format, x, y, z))])
            }
            Self::Min(rule) => extremum(format, rule, [a, b], x.total_cmp(&y).is_le()),
            Self::Max(rule) => extremum(format, rule, [a, b], x.total_cmp(&y).is_ge()),
            Self::Median => {
                let mut sorted = [x, y, z];
                sorted.sort_by(f64::total_cmp);
                if sorted.iter().any(|it| it.is_nan()) {
                    return opened(rounded(format, x.min(y).min(z)));
                }
                let zeros = sorted.iter().filter(|&&it| it == 0.0).count();
                let open = if sorted[1] == 0.0 && zeros > 1 { format.sign() } else { 0 };
                Value { open, ..rounded(format, sorted[1]) }
            }
            Self::Ldexp if x.is_finite() => {
                let scale = (b as i32).clamp(-4096, 4096);
                Value::exact(format.round(x.is_sign_negative(), significand, exponent + scale))
            }
            Self::FrexpFraction if x.is_finite() => {
                Value::exact(format.round(x.is_sign_negative(), significand, -length))
            }
            Self::ModfFraction if x.is_infinite() => Value::exact(a & format.sign()),
            Self::ModfFraction => rounded(format, x.fract().copysign(x)),
            Self::FrexpExponent(_) if x == 0.0 => Value::exact(0),
            Self::FrexpExponent(width) if !x.is_finite() => Value::open(0, width),
            Self::FrexpExponent(width) => Value::exact((exponent + length) as u128 & width.mask()),
            Self::TrigPreop => Value::exact(super::gpu::two_over_pi(a as u64, b as u32)),
            Self::Class => Value::exact((b as u16 & Classes::of(format, a).0 != 0).into()),
            // ROCm's libraries scale a texture's coordinates by it, so it decides addresses.
            Self::Approximate(Approximation::Reciprocal) if x == 1.0 => Value::exact(a),
            Self::Approximate(function) => {
                let operands = &[a, b][..self.float_operands()];
                format.approximately(
                    format.encode(function.compute(x, y)),
                    operands,
                    function.tolerance(format),
                )
            }
            Self::Shader(op) => op.compute(format, [x, y, z]),
            Self::ConvertTowardZero(to) => {
                let nearest = rounded(to, x);
                let overshot = to.decode(nearest.bits).abs() > x.abs();
                Value { bits: nearest.bits - u128::from(overshot), ..nearest }
            }
            Self::ToInt { width, signed, saturate } => {
                let (bits, fits) = to_int(x, width, signed);
                Value::exact(bits).poisoned_if(!fits && !saturate)
            }
            Self::FromInt { width, signed, non_negative } => {
                let negative = signed && a & width.sign() != 0;
                let magnitude = if negative { width.signed(a).unsigned_abs() } else { a };
                Value::exact(format.round(negative, magnitude, 0))
                    .poisoned_if(non_negative && a & width.sign() != 0)
            }
            _ => rounded(format, x),
        }
    }
}

#[inline]
fn rounded(format: Format, number: f64) -> Value {
    if number.is_nan() { format.any_nan() } else { Value::exact(format.encode(number)) }
}

/// A fused multiply-add whose result can be rounded to `format` without error.
fn fused(format: Format, x: f64, y: f64, z: f64) -> f64 {
    if format == Format::Double {
        return x.mul_add(y, z);
    }
    // The product is exact. An inexact sum is rounded to odd, which keeps it off every tie.
    let product = x * y;
    let sum = product + z;
    let from_z = sum - product;
    match (product - (sum - from_z)) + (z - from_z) {
        _ if sum.to_bits() & 1 != 0 => sum,
        error if error > 0.0 => sum.next_up(),
        error if error < 0.0 => sum.next_down(),
        _ => sum,
    }
}

fn extremum(format: Format, rule: Extremum, [a, b]: [u128; 2], first_wins: bool) -> Value {
    let bits = match (format.is_nan(a), format.is_nan(b)) {
        (false, false) if first_wins => a,
        (false, false) => b,
        (true, false) if rule != Extremum::Nan => b,
        (false, true) if rule != Extremum::Nan => a,
        _ => return format.any_nan(),
    };
    let open = match rule == Extremum::Loose {
        true if format.is_signalling(a) || format.is_signalling(b) => format.width().mask(),
        true if format.magnitude(a | b) == 0 => a ^ b,
        _ => 0,
    };
    Value { open, ..Value::exact(bits) }
}

/// The nearest integer of `width` toward zero, and whether the whole part of `x` fitted.
fn to_int(x: f64, width: Width, signed: bool) -> (u128, bool) {
    let limit = width.sign() as f64;
    if signed {
        let max = (width.mask() >> 1) as i128;
        let bits = (x as i128).clamp(-max - 1, max) as u128 & width.mask();
        (bits, (-limit..limit).contains(&x.trunc()))
    } else {
        ((x as u128).min(width.mask()), (0.0..2.0 * limit).contains(&x.trunc()))
    }
}

impl Approximation {
    /// Its documented error, if it has any.
    fn tolerance(self, format: Format) -> Option<Tolerance> {
        let is_root_or_reciprocal =
            matches!(self, Self::Reciprocal | Self::ReciprocalRoot | Self::Root);
        match (self, format) {
            (Self::Quotient, Format::Float) => Some(Tolerance::Ulps(3)),
            (_, Format::Double) => is_root_or_reciprocal.then_some(Tolerance::SinglePrecision),
            // LangRef defers to the C library. ROCm's is these intrinsics, and has OpenCL's limits.
            (Self::Exp | Self::Exp10 | Self::Log | Self::Log10, _) => Some(Tolerance::Ulps(3)),
            _ => (is_root_or_reciprocal || matches!(self, Self::Exp2 | Self::Log2))
                .then_some(Tolerance::Ulps(1)),
        }
    }

    fn compute(self, x: f64, y: f64) -> f64 {
        match self {
            Self::Sin => x.sin(),
            Self::Cos => x.cos(),
            Self::Exp => x.exp(),
            Self::Exp2 => x.exp2(),
            Self::Exp10 => 10f64.powf(x),
            Self::Log => x.ln(),
            Self::Log2 => x.log2(),
            Self::Log10 => x.log10(),
            Self::Pow => x.powf(y),
            Self::Reciprocal => x.recip(),
            Self::ReciprocalRoot => x.sqrt().recip(),
            Self::Root => x.sqrt(),
            Self::SinOfTurns => (x * std::f64::consts::TAU).sin(),
            Self::CosOfTurns => (x * std::f64::consts::TAU).cos(),
            Self::Quotient => x / y,
        }
    }
}
