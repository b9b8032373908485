//! Spells the atomics, loads and stores that go through a buffer resource.

use std::collections::BTreeSet;

use super::atomic::data_type;
use super::intrinsic::{self, atomic_operation, atomic_parameters};
use crate::print::compound::stem;
use crate::print::{Printer, type_name};
use crate::syntax::{
    Access, Atomic, AtomicOp, Encoding, Expr, Family, Kernel, Op, Scalar, Stmt, Target, Type,
};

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

/// The name of the function that is to `load` or `store` a `ty`, and its declaration.
fn transfer(access: Access, verb: &str, ty: Scalar) -> (String, String) {
    let (kind, index) =
        if access == Access::StructBuffer { ("struct", "unsigned index, ") } else { ("raw", "") };
    let (name, data) = (format!("{kind}_buffer_{verb}_{}", stem(ty)), type_name(ty));
    let (result, value) =
        if verb == "load" { (data, String::new()) } else { ("void", format!("{data}, ")) };
    let parameters = [format!("{value}Resource, {index}unsigned offset, int, int")];
    let label = format!("{kind}.buffer.{verb}.{}", intrinsic::mangled(ty, 1));
    let declaration = intrinsic::declaration(result, &name, &parameters, &label);
    (name, declaration)
}

/// The declarations for the loads and stores of `stmt`.
fn transfers(kernel: &Kernel, stmt: &Stmt) -> Vec<String> {
    let nodes = stmt.operands().into_iter().flat_map(Expr::nodes);
    let loads = nodes.filter(|it| it.op() == Some(Op::Load)).map(|it| ("load", &it.operands()[0]));
    let store = match stmt.target() {
        Some(Target::Memory { pointer, volatile: false }) => Some(("store", pointer)),
        _ => None,
    };
    let declaration = |(verb, pointer): (_, &Expr)| match kernel.access_through(pointer) {
        Access::Plain | Access::Nontemporal | Access::DirectToLds => None,
        access => Some(transfer(access, verb, pointer.ty()?.pointee()?).1),
    };
    loads.chain(store).filter_map(declaration).collect()
}

pub(in crate::print) fn buffer_load(
    printer: &Printer,
    access: Access,
    pointer: &Expr,
) -> Option<String> {
    let (name, _) = transfer(access, "load", pointer.ty()?.pointee()?);
    Some(format!("{name}({})", address(printer, pointer, access == Access::StructBuffer)))
}

pub(in crate::print) fn buffer_store(
    printer: &Printer,
    access: Access,
    pointer: &Expr,
    value: &str,
) -> Option<String> {
    let (name, _) = transfer(access, "store", pointer.ty()?.pointee()?);
    Some(format!("{name}({value}, {})", address(printer, pointer, access == Access::StructBuffer)))
}

/// The lines that the kernel's accesses through buffer resources need.
pub(super) fn declarations(kernel: &Kernel) -> Vec<String> {
    let atomics = kernel.statements().filter_map(Stmt::atomic).filter(|it| it.family.is_buffer());
    let mut functions = BTreeSet::from_iter(atomics.filter_map(declaration));
    if kernel.arrays.iter().any(|it| it.access != Access::Plain) {
        functions.extend(kernel.statements().flat_map(|it| transfers(kernel, it)));
    }
    let resource = functions.first().map(|_| RESOURCE);
    resource
        .into_iter()
        .chain(functions.iter().map(String::as_str))
        .flat_map(str::lines)
        .map(String::from)
        .collect()
}

pub(super) fn call(printer: &Printer, atomic: &Atomic, operands: &[String]) -> String {
    let name = function(atomic.family, atomic.op, atomic.element().unwrap_or(Scalar::U32));
    let operands = Vec::from_iter(operands.iter().rev().cloned()).join(", ");
    format!(
        "{name}({operands}, {})",
        address(printer, &atomic.pointer, atomic.family == Family::StructBuffer)
    )
}

/// The arguments from the resource on. That starts at the array, if `pointer` names one. Any other
/// may be divergent.
fn address(printer: &Printer, pointer: &Expr, is_indexed: bool) -> String {
    let (base, index) = match pointer {
        Expr::Apply(Op::Offset, it) if it[0].array().is_some() => {
            (&it[0], it[1].clone().cast(Scalar::U32))
        }
        other => (other, Expr::whole(Scalar::U32, 0)),
    };
    let size = pointer.ty().and_then(Type::pointee).map_or(4, |it| it.least_bits() as i32 / 8);
    let place = match is_indexed {
        true => format!("{size}), {}, 0", printer.text(&index)),
        false => {
            let counts_down = index.nodes().any(|it| it.op() == Some(Op::Subtract));
            let offset = index.with(Op::Multiply, Expr::whole(Scalar::U32, size));
            // LLVM would split such an offset into a negative register and a constant, and the manuals
            // do not say whether their sum wraps.
            let masked = || offset.clone().with(Op::And, Expr::whole(Scalar::U32, 0xfffff));
            format!("0), {}", printer.text(&if counts_down { masked() } else { offset }))
        }
    };
    format!("resource({}, {place}, 0, 0", printer.text(base))
}
