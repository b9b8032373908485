//! Carries the errors of approximate floats through the operations that use them.
//!
//! Such a float lies in an interval that has neither a zero nor an infinity. If an operation is
//! monotonic in each operand there, its results on the ends of the intervals bound all the others.

use wavesmith_device::Tolerance;

use super::{Approximation, Float, FloatOp, Format, Value};

/// The predicates `ogt` and `olt`.
const ORDERS: [u8; 2] = [2, 4];

impl Format {
    /// The two ends of the interval that `value` lies in, if it is exact or approximate.
    pub fn bounds(self, value: &Value) -> Option<[u128; 2]> {
        let Some(tolerance) = value.tolerance else {
            return value.is_exact().then_some([value.bits; 2]);
        };
        let (least, most) = tolerance.range(value.bits as u64, self.width().bytes()).into_inner();
        Some([least, most].map(u128::from))
            .filter(|it| self != Self::BFloat && it.iter().all(|&it| self.is_normal(it)))
    }

    /// `picked`, with an error that also covers each of `others`.
    pub fn hull(self, picked: Value, others: impl IntoIterator<Item = Value>) -> Value {
        let (mut tolerance, mut is_same) = (Some(Tolerance::Ulps(0)), true);
        for value in others.into_iter().chain([picked]) {
            is_same &= value == picked;
            tolerance = tolerance.and_then(|so_far| {
                let error =
                    |end| Tolerance::between(picked.bits as u64, end as u64, self.width().bytes());
                let [below, above] = self.bounds(&value)?.map(error);
                Some(so_far.max(below?).max(above?))
            });
        }
        if is_same { picked } else { self.approximately(picked.bits, &[], tolerance) }
    }
}

impl Float {
    /// The result for operands of which some are approximate, if their errors bound it.
    pub(super) fn on_intervals(self, operands: &[Value; 3]) -> Option<Value> {
        let (floats, integers) = operands.split_at(self.op.float_operands());
        if !self.op.is_monotonic() || !integers.iter().all(Value::is_exact) {
            return None;
        }
        let (picks, mut ends) = (operands.map(|it| Value::exact(it.bits)), [[0; 2]; 3]);
        let mut approximate = 0;
        for (index, operand) in floats.iter().enumerate() {
            ends[index] = self.format.bounds(operand)?;
            approximate |= usize::from(operand.tolerance.is_some()) << index;
        }
        let corners = (0..8).filter(|corner| corner & !approximate == 0).map(|corner| {
            std::array::from_fn(|index| match approximate >> index & 1 {
                0 => picks[index],
                _ => Value::exact(ends[index][corner >> index & 1]),
            })
        });
        let picked = Some(self.apply(&picks)).filter(|it| !it.poison)?;
        let is_constant = |op| {
            let function = Self { op, ..self };
            corners.clone().all(|it| function.apply(&it) == function.apply(&picks))
        };
        match (self.op, self.op.result(self.format)) {
            (_, Ok(format)) => Some(format.hull(picked, corners.map(|it| self.apply(&it)))),
            // A test for equality is not monotonic, but the order of its operands is.
            (FloatOp::Compare(_), _) => {
                ORDERS.map(FloatOp::Compare).into_iter().all(is_constant).then_some(picked)
            }
            (op, _) => is_constant(op).then_some(picked),
        }
    }
}

impl FloatOp {
    fn is_monotonic(self) -> bool {
        use Approximation::{Cos, CosOfTurns, Pow, Sin, SinOfTurns};
        use FloatOp::*;
        match self {
            Approximate(it) => !matches!(it, Sin | Cos | SinOfTurns | CosOfTurns | Pow),
            FAbs | CopySign | FAdd | FSub | FMul | FDiv | Fma | FMulAdd | Sqrt | Ldexp => true,
            Floor | Ceil | Trunc | Rint | Round | Canonicalize | Min(_) | Max(_) | Median => true,
            Class | Compare(_) | Convert(_) | ToInt { .. } => true,
            _ => false,
        }
    }
}
