//! Floats of 16 and 8 bits that exist only as the operands and results of conversions.

use strum::VariantArray;

use super::{Builder, ExprSpec, Feature, Position};
use crate::syntax::{Block, Constant, Conversion, Expr, Float8, Half, Op, Scalar, Stmt};

fn convert(conversion: Conversion, operands: impl Into<Vec<Expr>>) -> Expr {
    Expr::apply(Op::Convert(conversion), operands)
}

impl Builder<'_> {
    /// Defines a variable with some conversions, whether or not the kernel has other floats.
    pub(super) fn narrow_float_definition(&mut self, at: Position) -> Block {
        let uniformity = self.any_uniformity();
        let spec = at.spec(uniformity, self.rng.range(1..=2));
        let value = match (self.rng.one_in(2), self.prefers_bfloat()) {
            (true, _) => self.widened(Scalar::F32, spec),
            (false, true) if self.rng.one_in(2) => self.bfloat(spec),
            (false, true) => {
                let [low, high] = [(); 2].map(|()| self.bfloat(spec).cast(Scalar::U32));
                low.with(Op::Or, high.with(Op::ShiftLeft, super::unsigned(16)))
            }
            (false, false) => self.float8_word(spec),
        };
        let ty = value.scalar_type().unwrap_or(Scalar::F32);
        vec![Stmt::assign(self.define(ty, uniformity), value)]
    }

    pub(super) fn narrow_float_weight(&self) -> u32 {
        self.swarm.weight(Feature::Bfloat) + self.swarm.weight(Feature::Float8)
    }

    fn prefers_bfloat(&mut self) -> bool {
        self.sometimes(Feature::Bfloat, self.swarm.weight(Feature::Float8))
            || !self.swarm.has(Feature::Float8)
    }

    /// A narrow float, as a `ty`.
    pub(super) fn widened(&mut self, ty: Scalar, spec: ExprSpec) -> Expr {
        if self.prefers_bfloat() {
            return convert(Conversion::FromBfloat, [self.bfloat(spec)]).cast(ty);
        }
        let (format, byte) = (self.float8(), self.rng.below(4) as u8);
        let conversion = self
            .rng
            .pick(&[Conversion::FromByte(format, byte), Conversion::FromPair(format, byte)]);
        convert(conversion, [self.float8_word(spec.deeper())]).cast(ty)
    }

    /// The bits of a `__bf16`. The optimiser does arithmetic in that type if it finds it between
    /// conversions.
    fn bfloat(&mut self, spec: ExprSpec) -> Expr {
        if spec.depth == 0 {
            return self.value(Scalar::U16, spec);
        }
        let operand = |it: &mut Self| convert(Conversion::FromBfloat, [it.bfloat(spec.deeper())]);
        let wide = match self.rng.below(4) {
            0 => self.value(Scalar::F32, spec.deeper()),
            1 => Expr::apply(self.rng.pick(&[Op::Negate, Op::Abs]), [operand(self)]),
            _ => {
                let ops = [Op::Add, Op::Subtract, Op::Multiply, Op::Min, Op::Max, Op::CopySign];
                Expr::apply(self.rng.pick(&ops), [operand(self), operand(self)])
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
    fn float8_word(&mut self, spec: ExprSpec) -> Expr {
        if spec.depth == 0 {
            return self.value(Scalar::U32, spec);
        }
        let conversion = Conversion::ToPair(self.float8(), self.rng.pick(Half::VARIANTS));
        let [low, high] = [(); 2].map(|()| self.finite_float8(spec.deeper()));
        convert(conversion, [low, high, self.float8_word(spec.deeper())])
    }

    /// Mostly a `float` that every format holds, since the bits of a NaN would leave the word open.
    fn finite_float8(&mut self, spec: ExprSpec) -> Expr {
        const LARGEST: i32 = 240;
        let value = self.value(Scalar::F32, spec);
        let bounds = [-LARGEST, LARGEST].map(|it| Expr::Constant(Constant::whole(Scalar::F32, it)));
        if self.rng.one_in(4) { value } else { self.clamp(value, bounds) }
    }
}
