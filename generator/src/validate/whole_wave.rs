//! The rules for whole-wave mode. LLVM gives it a meaning only within one basic block, and only for
//! values that `set.inactive` has given to the inactive lanes.

use super::{Validity, require};
use crate::syntax::{Expr, Op, WaveOp};

pub(super) fn validate(expr: &Expr) -> Validity {
    match (expr.op(), expr.operands()) {
        (Some(Op::Wave(WaveOp::WholeWave)), [value]) => {
            require(is_set_in_every_lane(value), "whole-wave mode uses what inactive lanes lack")
        }
        (op, operands) => {
            let is_stray = op == Some(Op::Wave(WaveOp::SetInactive));
            require(!is_stray, "set.inactive is outside whole-wave mode")?;
            operands.iter().try_for_each(validate)
        }
    }
}

fn is_set_in_every_lane(expr: &Expr) -> bool {
    match expr {
        Expr::Constant(_) => true,
        Expr::Apply(Op::Wave(WaveOp::SetInactive), operands) => {
            matches!(operands[1], Expr::Constant(_))
                && operands[0].nodes().filter_map(Expr::op).all(is_arithmetic)
        }
        Expr::Apply(op, operands) => {
            (is_arithmetic(*op) || matches!(op, Op::Wave(WaveOp::Dpp(_))))
                && operands.iter().all(is_set_in_every_lane)
        }
        _ => false,
    }
}

/// Whether the front end makes it without a branch or an access to memory.
fn is_arithmetic(op: Op) -> bool {
    use Op::{Add, And, Cast, Max, Min, Multiply, Or, ShiftLeft, ShiftRight, Subtract, Xor};
    matches!(op, Add | Subtract | Multiply | And | Or | Xor | Min | Max | ShiftLeft | ShiftRight)
        || matches!(op, Cast(to) if to.is_integer())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::{Id, Scalar};

    #[test]
    fn inactive_lanes_have_only_constants_and_what_is_set() {
        let (id, one) = (Expr::Id(Id::Item), Expr::whole(Scalar::U32, 1));
        let set =
            |inactive: &Expr| id.clone().with(Op::Wave(WaveOp::SetInactive), inactive.clone());
        let is_valid = |it| validate(&Expr::apply(Op::Wave(WaveOp::WholeWave), [it])).is_ok();
        assert!(is_valid(set(&one).with(Op::Add, one.clone())));
        assert!(!is_valid(set(&one).with(Op::Add, id.clone())));
        assert!(!is_valid(set(&id)));
        assert!(validate(&set(&one).with(Op::Add, one.clone())).is_err());
    }
}
