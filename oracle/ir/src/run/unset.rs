//! Guards the results of inline assembly that writes no register.
//!
//! To the emulator those are undefined. Moving them is harmless, but the back end may expand a
//! computation into a branch or an address, as it does a division or a variable index into a vector.
//! That would look like its own mistake, so the execution counts as relying on an open value.

use super::Interpreter;
use super::guided::operand_of;
use crate::arith::Pure;
use crate::program::{Compute, Op, Slot};

impl Interpreter<'_> {
    #[cold]
    pub fn guard_unset_registers(&self, op: &Op) {
        let guard = |slot: Slot| {
            if self.frame.values(slot).any(|(_, it)| it.open != 0) {
                self.rely_on_open_value();
            }
        };
        match op {
            Op::Compute(Compute { function: Pure::Copy | Pure::Splice { .. }, .. }) => {}
            Op::Compute(compute) => compute.operands.into_iter().for_each(guard),
            Op::CrossLane { operands, .. } => operands.iter().copied().for_each(guard),
            Op::Atomic { update, .. } => guard(operand_of(*update)),
            Op::Masked { op, .. } => self.guard_unset_registers(op),
            _ => {}
        }
    }
}
