//! The masked loads, stores, gathers and scatters, as one access for each element.

use wavesmith_device::AccessOp;

use super::intrinsic::Intrinsic;
use super::memory::Target;
use super::{Lowering, Operand};
use crate::arith::{Pure, Width};
use crate::error::{Parsed, unsupported};
use crate::types::{Scalar, Type};

impl Lowering<'_> {
    /// Before LLVM 22, the alignment is an operand that follows the pointer. It is not checked.
    pub fn masked(&mut self, name: &str, call: &Intrinsic) -> Parsed<Operand> {
        match (name, &call.arguments[..]) {
            ("load" | "gather", [pointer, .., mask, otherwise]) => {
                let loaded = self.fresh(otherwise.ty.clone())?;
                self.elementwise(AccessOp::Load, [pointer, &loaded, mask])?;
                self.map(loaded.ty.clone(), Pure::Select, &[mask, &loaded, otherwise])
            }
            ("store" | "scatter", [vector, pointer, .., mask]) => {
                self.elementwise(AccessOp::Store, [pointer, vector, mask])?;
                self.fresh(Type::Void)
            }
            _ => unsupported(format!("intrinsic llvm.{}", call.name)),
        }
    }

    /// `pointer` points to the whole `vector`, or is a vector with a pointer to each element.
    fn elementwise(&mut self, op: AccessOp, [pointer, vector, mask]: [&Operand; 3]) -> Parsed<()> {
        let (count, element) = vector.vector()?;
        mask.require(&vector.ty.with_element(Scalar::BOOL))?;
        let Some(address @ Scalar::Pointer(_)) = pointer.ty.element() else {
            return unsupported(format!("form of {}", self.body.operation));
        };
        if !element.width().0.is_multiple_of(8) {
            return unsupported("vector of partial bytes in memory");
        }
        let stride = match pointer.ty {
            Type::Scalar(_) => element.width().bytes() as u64,
            _ => pointer.require(&vector.ty.with_element(address)).map(|()| 0)?,
        };
        let offset = Pure::Offset {
            pointer: address.width(),
            index: Width(32),
            stride,
            no_signed_wrap: false,
        };
        for index in 0..count {
            let position = self.integer(index as u128, Width(32)).slot;
            let slot = self.temporary(offset, &[pointer.leaf(index), position])?;
            let pointer = Operand { ty: Type::Scalar(address), slot };
            let target = Target { pointer, in_range: Some(mask.leaf(index)) };
            self.move_at(op, &target, &Type::Scalar(element), vector.leaf(index))?;
        }
        Ok(())
    }
}
