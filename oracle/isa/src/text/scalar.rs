//! Scalar arithmetic.

use super::Parts;
use super::operand::{plain, typed};
use crate::instruction::{Instruction, Operand};
use crate::table::ScalarForm::{Accumulate, LiteralAddend, LiteralFactor, SaveExec, WriteExec};
use crate::table::{ScalarAlu, Type};

pub fn arithmetic(it: &Instruction, alu: ScalarAlu) -> Parts {
    let last_is_implied = matches!(alu.form, Accumulate | SaveExec | WriteExec);
    let named = alu.signature.sources.len() - usize::from(last_is_implied);
    let sources = it.sources.iter().zip(&alu.signature.sources[..named]).enumerate();
    let sources =
        sources.filter_map(|(index, (&operand, &kind))| match (kind, alu.form, index, operand) {
            (Type::Bit, ..) => None,
            (Type::Int16, ..) => Some(format!("{:#x}", it.immediate)),
            (_, LiteralFactor, 1, Operand::Constant(bits))
            | (_, LiteralAddend, 2, Operand::Constant(bits)) => Some(format!("{bits:#x}")),
            _ => typed(operand, kind),
        });
    Parts::operands(plain(it.result).into_iter().chain(sources))
}
