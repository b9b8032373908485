//! What one atomic does to a value.

use wavesmith_device::{Certainty, Word};
use wavesmith_generator::syntax::{AtomicOp, DataModel, Encoding, Op, Scalar, Update};

use crate::conversion::round_to_bfloat;
use crate::float;
use crate::scalar::{Number, Operation};

/// Which updates of a `float` may lose denormals.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Flush {
    None,
    Sums,
    All,
}

/// One lane's atomic, with its operands evaluated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Effect {
    pub(crate) op: AtomicOp,
    pub(crate) element: Number,
    pub(crate) operands: [Word; 2],
    pub(crate) flush: Flush,
    /// Whether `min` and `max` are known to pass over a NaN.
    pub(crate) skips_nan: bool,
}

impl Effect {
    /// What it writes on seeing `old`, if anything.
    pub(crate) fn apply(&self, old: Word) -> Option<Word> {
        let [operand, desired] = self.operands;
        let open = Word { certainty: Certainty::Open, ..old };
        let exact = old.certainty.max(operand.certainty) == Certainty::Exact;
        match self.op {
            AtomicOp::Load => None,
            AtomicOp::Store | AtomicOp::Update(Update::Exchange, _) => Some(operand),
            AtomicOp::Update(update, _) if self.element.ty.is_float() => {
                Some(self.update_float(update, old).unwrap_or(open))
            }
            _ if !exact => Some(open),
            AtomicOp::Update(update, _) => Some(Word::exact(self.update_integer(update, old.bits))),
            AtomicOp::Encoded(update, encoding) => {
                Some(self.update_encoded(update, encoding, old.bits).map_or(open, Word::exact))
            }
            AtomicOp::CompareExchange { .. } => (old.bits == operand.bits).then_some(desired),
        }
    }

    fn update_integer(&self, update: Update, old: u64) -> u64 {
        let (a, b) = (self.element.value(old), self.element.value(self.operands[0].bits));
        self.element.wrap(match update {
            Update::Add => a + b,
            Update::Sub => a - b,
            Update::And => a & b,
            Update::Or => a | b,
            Update::Xor => a ^ b,
            Update::Nand => !(a & b),
            Update::Min => a.min(b),
            Update::Max => a.max(b),
            Update::Inc if a >= b => 0,
            Update::Inc => a + 1,
            Update::Dec if a != 0 && a <= b => a - 1,
            Update::Dec | Update::Exchange => b,
        })
    }

    /// `None` unless every bit of the result is fixed.
    fn update_encoded(&self, update: Update, encoding: Encoding, old: u64) -> Option<u64> {
        let compute = |ty, part: &dyn Fn(u64) -> u64| {
            let element = Number::new(ty, DataModel::Lp64);
            let effect = Self {
                element,
                operands: self.operands.map(|it| Word::exact(part(it.bits))),
                ..*self
            };
            let new = effect.update_float(update, Word::exact(part(old)))?;
            (new.certainty == Certainty::Exact).then_some(new.bits)
        };
        // A `float` has over twice the precision, so rounding twice does no harm.
        let bfloat =
            |at: u32| compute(Scalar::F32, &|it| (it >> at & 0xffff) << 16).map(round_to_bfloat);
        let half = |at: u32| compute(Scalar::F16, &|it| it >> at & 0xffff);
        Some(match encoding {
            Encoding::Bfloat => bfloat(0)?,
            Encoding::Bfloat2 => bfloat(0)? | bfloat(16)? << 16,
            Encoding::Half2 => half(0)? | half(16)? << 16,
        })
    }

    fn update_float(&self, update: Update, old: Word) -> Option<Word> {
        let op = match update {
            Update::Add => Op::Add,
            Update::Sub => Op::Subtract,
            Update::Min => Op::Min,
            _ => Op::Max,
        };
        let (element, operand) = (self.element, self.operands[0]);
        let new = Operation { op, first: element, last: element, result: element };
        let new = new.apply(&[old, operand]).ok()?;
        // A subtraction is covered too, since it can be made an addition.
        let sums = matches!(update, Update::Add | Update::Sub);
        let flushes = element.ty == Scalar::F32
            && (self.flush == Flush::All || self.flush == Flush::Sums && sums);
        let denormal = [old, operand, new].iter().any(|it| float::is_denormal(element.ty, it.bits));
        let nan = [old, operand].iter().any(|it| float::is_nan(element.ty, it.bits));
        let is_open = flushes && denormal || nan && !sums && !self.skips_nan;
        (!is_open).then_some(new)
    }
}

#[cfg(test)]
mod tests {
    use wavesmith_generator::syntax::Yield;

    use super::*;

    #[test]
    fn encoded_floats_round_to_even_and_a_nan_leaves_them_open() {
        for (encoding, old, operand, new) in [
            // 256 + 1 and 258 + 1 are both ties.
            (Encoding::Bfloat, 0x4380, 0x3f80, Some(0x4380)),
            (Encoding::Bfloat, 0x4381, 0x3f80, Some(0x4382)),
            (Encoding::Bfloat2, 0x4380_4381, 0x3f80_3f80, Some(0x4380_4382)),
            (Encoding::Half2, 0x3c00_4000, 0xbc00_3c00, Some(0x4200)),
            (Encoding::Half2, 0x7c00_0000, 0xfc00_0000, None),
        ] {
            let (op, operands) =
                (AtomicOp::Encoded(Update::Add, encoding), [Word::exact(operand); 2]);
            let element = Number::new(encoding.bits_type(), DataModel::Lp64);
            let effect = Effect { op, element, operands, flush: Flush::None, skips_nan: true };
            let open = Word { bits: old, certainty: Certainty::Open };
            assert_eq!(effect.apply(Word::exact(old)), Some(new.map_or(open, Word::exact)));
        }
    }

    #[test]
    fn only_a_permitted_float_sum_may_lose_a_denormal() {
        for (update, ty, flush, exact) in [
            (Update::Add, Scalar::F32, Flush::Sums, None),
            (Update::Sub, Scalar::F32, Flush::Sums, None),
            (Update::Sub, Scalar::F32, Flush::None, Some(2)),
            (Update::Min, Scalar::F32, Flush::Sums, Some(1)),
            (Update::Min, Scalar::F32, Flush::All, None),
            (Update::Add, Scalar::F64, Flush::Sums, Some(4)),
        ] {
            let (op, operands) = (AtomicOp::Update(update, Yield::Old), [Word::exact(1); 2]);
            let element = Number::new(ty, DataModel::Lp64);
            let effect = Effect { op, element, operands, flush, skips_nan: true };
            let open = Word { bits: 3, certainty: Certainty::Open };
            assert_eq!(effect.apply(Word::exact(3)), Some(exact.map_or(open, Word::exact)));
        }
    }
}
