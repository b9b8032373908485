//! The masked loads, stores, gathers and scatters, as one access for each element.

use wavesmith_device::{AccessOp, Semantics};

use super::call::Intrinsic;
use super::memory::access;
use super::{Lowering, Operand};
use crate::arith::{Pure, Width};
use crate::error::{Parsed, unsupported};
use crate::program::{MemoryAccess, Op};
use crate::types::{Scalar, Type};

impl Lowering<'_> {
    /// Before LLVM 22, the alignment is an operand that follows the pointer. It is not checked.
    pub(super) fn masked(&mut self, name: &str, call: &Intrinsic) -> Parsed<Operand> {
        match (name, &call.arguments[..]) {
            ("load" | "gather", [pointer, .., mask, otherwise]) => {
                let loaded = self.fresh(otherwise.ty.clone())?;
                let accesses = self.element_accesses(AccessOp::Load, pointer, &loaded, mask)?;
                for ((mask, result), access) in mask.leaves().zip(loaded.leaves()).zip(accesses) {
                    self.push(Op::Masked { mask, op: Box::new(Op::Load { result, access }) });
                }
                self.map(loaded.ty.clone(), Pure::Select, &[mask, &loaded, otherwise])
            }
            ("store" | "scatter", [vector, pointer, .., mask]) => {
                let accesses = self.element_accesses(AccessOp::Store, pointer, vector, mask)?;
                for ((mask, value), access) in mask.leaves().zip(vector.leaves()).zip(accesses) {
                    self.push(Op::Masked { mask, op: Box::new(Op::Store { value, access }) });
                }
                self.fresh(Type::Void)
            }
            _ => unsupported(format!("intrinsic llvm.{}", call.name)),
        }
    }

    /// `pointer` is that of the whole `vector`, or a vector of those of its elements.
    #[expect(clippy::vec_box, reason = "each box goes into an operation")]
    fn element_accesses(
        &mut self,
        op: AccessOp,
        pointer: &Operand,
        vector: &Operand,
        mask: &Operand,
    ) -> Parsed<Vec<Box<MemoryAccess>>> {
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
        let offset = Pure::Offset { pointer: address.width(), index: Width(32), stride };
        let element_access = |index: usize| {
            let position = self.integer(index as u128, Width(32)).slot;
            let slot = self.temporary(offset, &[pointer.leaf(index), position])?;
            let pointer = Operand { ty: Type::Scalar(address), slot };
            access(op, &pointer, &Type::Scalar(element), Semantics::Plain, Some(1))
        };
        (0..count).map(element_access).collect()
    }
}
