//! Every operation whose result depends only on up to three scalars of the same lane.

mod class;
mod compare;
mod denormal;
mod float;
mod float8;
mod format;
mod gpu;
mod integer;
mod interval;
mod math;
mod shader;
mod space;
mod texel;
mod value;
mod width;

use wavesmith_device::{ChannelFormat, NumberFormat};

pub(crate) use class::Classes;
pub(crate) use compare::{Comparison, Predicate};
pub(crate) use denormal::{Denormals, Flushing};
pub(crate) use float::{FastMath, Float};
pub(crate) use float8::Float8;
pub(crate) use format::Format;
pub(crate) use gpu::GpuOp;
pub(crate) use integer::{IntFlags, IntOp, Integer, Resize};
pub(crate) use math::{Approximation, Extremum, FloatOp};
pub(crate) use shader::ShaderOp;
pub(crate) use space::Space;
pub(crate) use texel::Texel;
pub(crate) use value::Value;
pub(crate) use width::Width;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Pure {
    Copy,
    Freeze(Width),
    Select,
    Integer(Integer),
    /// Whether the operation would violate its flags.
    Overflows(Integer),
    Compare(Comparison),
    Resize(Resize),
    Float(Float),
    /// The operand, poison if it is in one of the classes.
    Exclude(Format, Classes),
    /// A pointer, poison unless it is a multiple of this.
    Aligned(u64),
    Gpu(GpuOp),
    /// A byte as a `float`, and the reverse.
    Widen(Float8),
    Narrow(Float8),
    /// A float as a normalised integer of 16 bits.
    Normalise {
        signed: bool,
    },
    /// The first operand, with `width` bits at `to` replaced by those of the second at `from`.
    Splice {
        to: u32,
        from: u32,
        width: Width,
    },
    /// A pointer plus a signed index times `stride`.
    Offset {
        pointer: Width,
        index: Width,
        stride: u64,
        /// Whether it is poison unless the product fits the pointer's width.
        no_signed_wrap: bool,
    },
    CastSpace {
        from: Space,
        to: Space,
    },
}

impl Pure {
    pub fn integer(op: IntOp, width: Width) -> Self {
        Self::Integer(Integer { op, width, flags: IntFlags::default() })
    }

    pub fn compare(predicate: Predicate, width: Width) -> Self {
        Self::Compare(Comparison { predicate, width, same_sign: false })
    }

    /// Whether an operand that it does more with than to pass it on is `undef` or poison.
    #[inline]
    pub fn inspects_undefined(&self, operands: &[Value; 3]) -> bool {
        match self {
            Self::Copy | Self::Aligned(_) | Self::Splice { .. } => false,
            Self::Select => !operands[0].is_defined(),
            _ => !operands.iter().all(Value::is_defined),
        }
    }

    /// Operands that the operation does not take are exact zeros.
    pub fn apply(&self, operands: &[Value; 3]) -> Value {
        let [a, b, c] = *operands;
        match *self {
            Self::Copy => a,
            Self::Freeze(width) => a.frozen(width),
            Self::Select => select(a, b, c),
            Self::Integer(integer) => integer.apply(operands).unless_mistaken_for_nan(|_| false),
            Self::Overflows(integer) => {
                let (_, overflows) = integer.compute([a.bits, b.bits, c.bits]);
                Value::derived(overflows.into(), Width(1), operands)
            }
            Self::Compare(comparison) => comparison.apply(a, b),
            Self::Resize(resize) => resize.apply(a),
            Self::Float(float) => float.apply(operands),
            Self::Exclude(format, classes) => classes.exclude(format, a),
            Self::Aligned(align) => {
                a.poisoned_if(a.is_exact() && !a.bits.is_multiple_of(align.into()))
            }
            Self::Gpu(op) => {
                let bits = op.compute(operands.map(|it| it.bits as u32));
                Value::derived(bits.into(), Width(32), operands)
            }
            Self::Widen(format) => format.widen(a),
            Self::Narrow(format) => format.narrow(a),
            Self::Normalise { signed } => {
                let number = if signed { NumberFormat::Snorm } else { NumberFormat::Unorm };
                Texel { channel: ChannelFormat { number, bytes: 2 }, data: Width(32) }.store(a)
            }
            Self::Splice { to, from, width } => a.insert(to, width, b.extract(from, width)),
            Self::Offset { pointer, index, stride, no_signed_wrap } => {
                let index = index.signed(b.bits);
                let bits = offset(a.bits as u64, index, stride);
                address(u128::from(bits) & pointer.mask(), pointer, &[a, b])
                    .poisoned_if(no_signed_wrap && b.is_exact() && wraps(pointer, index, stride))
            }
            Self::CastSpace { from, to } => {
                address(space::cast_space(a.bits as u64, from, to).into(), to.width(), &[a])
            }
        }
    }
}

#[inline]
pub(crate) fn offset(pointer: u64, index: i128, stride: u64) -> u64 {
    pointer.wrapping_add((index as u64).wrapping_mul(stride))
}

/// Whether `index` times `stride` is too large for a signed offset from a pointer of this width.
#[inline]
pub(crate) fn wraps(pointer: Width, index: i128, stride: u64) -> bool {
    let product = i64::try_from(index).ok().and_then(|it| it.checked_mul(stride as i64));
    product.is_none_or(|it| !pointer.holds_signed(it.into()))
}

/// An address depends on every bit of its inputs, so an `undef` input makes it poison.
fn address(bits: u128, width: Width, inputs: &[Value]) -> Value {
    let value = Value::derived(bits, width, inputs);
    value.poisoned_if(inputs.iter().any(|it| !it.is_defined()))
}

fn select(condition: Value, if_true: Value, if_false: Value) -> Value {
    let (chosen, other) =
        if condition.bits == 0 { (if_false, if_true) } else { (if_true, if_false) };
    if condition.unknown() == 0 || chosen.poison {
        return chosen.poisoned_if(condition.poison);
    }
    let differing = chosen.bits ^ other.bits | other.unknown();
    let either =
        Value { open: (chosen.open | differing) & !chosen.undef, tolerance: None, ..chosen };
    either.unless_mistaken_for_nan(|it| it.is_open_nan(&chosen) && it.is_open_nan(&other))
}
