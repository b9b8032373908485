//! Notes the operands of each instruction, when a kernel is lowered to be observed.

use wavesmith_device::Role;

use super::{Lowering, Operand};
use crate::error::Parsed;
use crate::program::ScalarOperand;
use crate::types::Type;

/// The operations whose results are among their operands.
const COPIES: [&str; 7] = [
    "phi",
    "bitcast",
    "extractelement",
    "insertelement",
    "shufflevector",
    "extractvalue",
    "insertvalue",
];

fn scalars(operand: &Operand, name: &str, role: Role) -> Vec<ScalarOperand> {
    let scalar = |(leaf, (_, scalar))| {
        let name = match operand.ty {
            Type::Scalar(_) => format!("%{name}"),
            _ => format!("%{name}[{leaf}]"),
        };
        ScalarOperand { name, slot: operand.slot.plus(leaf), scalar, role }
    };
    operand.ty.scalars().into_iter().enumerate().map(scalar).collect()
}

impl Lowering<'_> {
    /// Notes an operand of the current instruction. A constant has no `name`.
    pub fn note_input(&mut self, operand: &Operand, name: Option<&str>) {
        if let Some(site) = self.observed.as_mut().filter(|_| !self.in_constant) {
            let role = if self.body.operation == "phi" { Role::Carried } else { Role::Data };
            site.inputs.extend(scalars(operand, name.unwrap_or_default(), role));
        }
    }

    /// Gives a result slots of its own, so that an observer can change it and leave its operands.
    pub fn unshared(&mut self, result: Operand) -> Parsed<Operand> {
        match self.observed {
            Some(_) => self.gather(result.ty.clone(), result.leaves()),
            None => Ok(result),
        }
    }

    /// Notes the result of the current instruction.
    pub fn note_result(&mut self, result: &Operand, name: Option<&str>) {
        if let Some(site) = &mut self.observed {
            site.outputs = scalars(result, name.unwrap_or_default(), Role::Data);
            site.copies = COPIES.contains(&self.body.operation);
        }
    }
}
