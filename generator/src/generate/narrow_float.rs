//! Floats of 16 and 8 bits that exist only as the operands and results of conversions.

use strum::VariantArray;

use super::{Builder, ExprSpec, Feature, Position, unsigned};
use crate::syntax::{Block, Constant, Conversion, Expr, Float8, Half, Op, Scalar};

/// Which values a conversion may meet. A NaN leaves its result open, so then nothing may depend on that.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Range {
    Any,
    Finite,
}

fn convert(conversion: Conversion, operands: impl Into<Vec<Expr>>) -> Expr {
    Expr::apply(Op::Convert(conversion), operands)
}

impl Builder<'_> {
    /// Some conversions of any values, whose result goes straight to memory.
    pub(super) fn narrow_float_result(&mut self, at: Position) -> Block {
        let (spec, range) = (at.spec(self.any_uniformity(), self.rng.range(1..=2)), Range::Any);
        let value = match (self.rng.one_in(2), self.prefers_bfloat()) {
            (true, _) => self.widened_from(range, spec),
            (false, true) if self.rng.one_in(2) => self.bfloat(range, spec),
            (false, true) => {
                let [low, high] = [(); 2].map(|()| self.bfloat(range, spec).cast(Scalar::U32));
                low.with(Op::Or, high.with(Op::ShiftLeft, unsigned(16)))
            }
            (false, false) => self.float8_word(range, spec),
        };
        let ty = value.scalar_type().unwrap_or(Scalar::F32);
        vec![self.observe(value, ty)]
    }

    pub(super) fn narrow_float_weight(&self) -> u32 {
        self.swarm.weight(Feature::Bfloat) + self.swarm.weight(Feature::Float8)
    }

    fn prefers_bfloat(&mut self) -> bool {
        self.sometimes(Feature::Bfloat, self.swarm.weight(Feature::Float8))
    }

    /// A finite narrow float, as a `ty`.
    pub(super) fn widened(&mut self, ty: Scalar, spec: ExprSpec) -> Expr {
        self.widened_from(Range::Finite, spec).cast(ty)
    }

    fn widened_from(&mut self, range: Range, spec: ExprSpec) -> Expr {
        if self.prefers_bfloat() {
            return convert(Conversion::FromBfloat, [self.bfloat(range, spec)]);
        }
        let (format, byte) = (self.float8(), self.rng.below(4) as u8);
        let conversions = [Conversion::FromByte(format, byte), Conversion::FromPair(format, byte)];
        let word = self.float8_word(range, spec.deeper());
        // In no format is such a byte an infinity or a NaN.
        let finite =
            word.clone().with(Op::And, unsigned(0xfbfb_fbfb)).with(Op::Or, unsigned(0x0101_0101));
        convert(self.rng.pick(&conversions), [if range == Range::Any { word } else { finite }])
    }

    /// The bits of a `__bf16`. The optimiser does arithmetic in that type if it finds it between
    /// conversions.
    fn bfloat(&mut self, range: Range, spec: ExprSpec) -> Expr {
        if spec.depth == 0 {
            let bits = self.value(Scalar::U16, spec);
            let below_two = bits.clone().cast(Scalar::U32).with(Op::And, unsigned(0xbfff));
            return if range == Range::Any { bits } else { below_two.cast(Scalar::U16) };
        }
        let operand =
            |it: &mut Self| convert(Conversion::FromBfloat, [it.bfloat(range, spec.deeper())]);
        let wide = match self.rng.below(4) {
            0 => self.float_to_narrow(range, spec.deeper()),
            1 => Expr::apply(self.rng.pick(&[Op::Negate, Op::Abs]), [operand(self)]),
            _ => {
                // Of two zeros, either may be the least or the greatest, and that too would be open.
                let ops = [Op::Add, Op::Subtract, Op::Multiply, Op::CopySign, Op::Min, Op::Max];
                let op = self.rng.pick(if range == Range::Any { &ops } else { &ops[..4] });
                Expr::apply(op, [operand(self), operand(self)])
            }
        };
        convert(Conversion::ToBfloat, [wide])
    }

    fn float8(&mut self) -> Float8 {
        let formats = Float8::VARIANTS.iter().copied().filter(|it| self.config.runs(it.needs()));
        // Where any GPU will do, a kernel must still keep to the formats of one.
        self.rng.pick_any(formats.take(2)).unwrap_or(Float8::E5m2)
    }

    /// Four floats of 8 bits, of which none, two or all have just been converted.
    fn float8_word(&mut self, range: Range, spec: ExprSpec) -> Expr {
        if spec.depth == 0 {
            return self.value(Scalar::U32, spec);
        }
        let conversion = Conversion::ToPair(self.float8(), self.rng.pick(Half::VARIANTS));
        // Most floats are too large for 8 bits, and one such leaves the whole word open.
        let operands = if self.rng.one_in(4) { range } else { Range::Finite };
        let [low, high] = [(); 2].map(|()| self.float_to_narrow(operands, spec.deeper()));
        convert(conversion, [low, high, self.float8_word(range, spec.deeper())])
    }

    /// A `float`, which fits every narrow format if it is to be finite.
    fn float_to_narrow(&mut self, range: Range, spec: ExprSpec) -> Expr {
        const LARGEST: i32 = 240;
        if range == Range::Any {
            return self.value(Scalar::F32, spec);
        }
        let unit =
            Expr::Constant(Constant::float(Scalar::F32, LARGEST, -15 - self.rng.below(16) as i32));
        self.value(Scalar::I16, spec).cast(Scalar::F32).with(Op::Multiply, unit)
    }
}
