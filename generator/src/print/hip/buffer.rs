//! Spells atomics that go through a buffer resource.

use std::collections::BTreeSet;

use super::atomic::data_type;
use super::intrinsic::{self, atomic_operation, atomic_parameters};
use crate::print::Printer;
use crate::print::compound::stem;
use crate::syntax::{Atomic, AtomicOp, Encoding, Expr, Family, Kernel, Op, Scalar, Stmt};

const RESOURCE: &str = "typedef unsigned Resource __attribute__((ext_vector_type(4)));
static __attribute__((device, always_inline)) inline Resource resource(void* base, unsigned stride) {
  unsigned long long address = (unsigned long long)base;
  // The last word has a format of 32 bits, and on RDNA says how the range is checked.
#if defined(__GFX10__) || defined(__GFX11__) || defined(__GFX12__)
  unsigned flags = 20 << 12 | (stride ? 1 : 3) << 28;
#else
  unsigned flags = 4 << 15;
#endif
#if defined(__GFX10__)
  flags |= 1 << 24;
#endif
  return Resource{(unsigned)address, (unsigned)(address >> 32) | stride << 16, 1 << 20, flags};
}";

/// What a name calls the data of `op` on `ty`. Only pairs of encoded floats have instructions.
pub(super) fn mangled(op: AtomicOp, ty: Scalar) -> String {
    match op.encoding() {
        None => intrinsic::mangled(ty, 1),
        Some(Encoding::Half2) => intrinsic::mangled(Scalar::F16, 2),
        Some(_) => "v2bf16".into(),
    }
}

fn operation(family: Family, op: AtomicOp, ty: Scalar) -> String {
    let kind = if family == Family::RawBuffer { "raw" } else { "struct" };
    format!("{kind}.buffer.atomic.{}", atomic_operation(op, ty))
}

pub(super) fn function(family: Family, op: AtomicOp, ty: Scalar) -> String {
    let data = op.encoding().map_or(stem(ty), |_| data_type(op, ty));
    format!("{}_{data}", operation(family, op, ty).replace('.', "_"))
}

fn declaration(atomic: &Atomic) -> Option<String> {
    let (&Atomic { family, op, .. }, ty) = (atomic, atomic.element()?);
    let data = data_type(op, ty);
    let index = if family == Family::StructBuffer { "unsigned index, " } else { "" };
    let mut parameters = atomic_parameters(op, data);
    parameters.push(format!("Resource, {index}unsigned offset, int, int"));
    let label = format!("{}.{}", operation(family, op, ty), mangled(op, ty));
    Some(intrinsic::declaration(data, &function(family, op, ty), &parameters, &label))
}

/// The lines that the kernel's buffer atomics need.
pub(super) fn declarations(kernel: &Kernel) -> Vec<String> {
    let atomics = kernel.statements().filter_map(Stmt::atomic).filter(|it| it.family.is_buffer());
    let functions = BTreeSet::from_iter(atomics.filter_map(declaration));
    let resource = functions.first().map(|_| RESOURCE);
    resource
        .into_iter()
        .chain(functions.iter().map(String::as_str))
        .flat_map(str::lines)
        .map(String::from)
        .collect()
}

/// The resource starts at the array, if the pointer names one. Any other may be divergent.
pub(super) fn call(printer: &Printer, atomic: &Atomic, operands: &[String]) -> String {
    let ty = atomic.element().unwrap_or(Scalar::U32);
    let (base, index) = match &atomic.pointer {
        Expr::Apply(Op::Offset, it) if it[0].array().is_some() => {
            (&it[0], it[1].clone().cast(Scalar::U32))
        }
        other => (other, Expr::whole(Scalar::U32, 0)),
    };
    let size = ty.least_bits() as i32 / 8;
    let place = match atomic.family {
        Family::StructBuffer => format!("{size}), {}, 0", printer.text(&index)),
        _ => format!(
            "0), {}",
            printer.text(&index.with(Op::Multiply, Expr::whole(Scalar::U32, size)))
        ),
    };
    let operands = Vec::from_iter(operands.iter().rev().cloned()).join(", ");
    let name = function(atomic.family, atomic.op, ty);
    format!("{name}({operands}, resource({}, {place}, 0, 0)", printer.text(base))
}
