//! Clang has no builtins for most operations on images and buffers, so their intrinsics are declared
//! under asm labels.

use crate::syntax::{AtomicOp, Scalar, Update};

/// Declares the function `name` as the intrinsic `llvm.amdgcn.{intrinsic}`.
pub(super) fn declaration(
    result: &str,
    name: &str,
    parameters: &[String],
    intrinsic: &str,
) -> String {
    format!(
        "extern \"C\" __attribute__((device)) {result} {name}({})\n    __asm(\"llvm.amdgcn.{intrinsic}\");",
        parameters.join(", ")
    )
}

/// What an intrinsic's name calls `op` on `ty`.
pub(super) fn atomic_operation(op: AtomicOp, ty: Scalar) -> String {
    match op {
        _ if ty.is_float() || op.encoding().is_some() => format!("f{}", op.name()),
        AtomicOp::CompareExchange { .. } => "cmpswap".into(),
        AtomicOp::Update(Update::Exchange, _) => "swap".into(),
        AtomicOp::Update(Update::Min | Update::Max, _) => {
            format!("{}{}", if ty.is_signed() { 's' } else { 'u' }, op.name())
        }
        _ => op.name(),
    }
}

/// The parameters for the operands of `op`. A compare-exchange takes the new value first.
pub(super) fn atomic_parameters(op: AtomicOp, data: &str) -> Vec<String> {
    match op {
        AtomicOp::CompareExchange { .. } => {
            vec![format!("{data} desired"), format!("{data} expected")]
        }
        _ => vec![data.into()],
    }
}

/// What an intrinsic's name calls `width` elements of type `ty`.
pub(super) fn mangled(ty: Scalar, width: usize) -> String {
    let element = format!("{}{}", if ty.is_float() { 'f' } else { 'i' }, ty.least_bits());
    if width == 1 { element } else { format!("v{width}{element}") }
}
