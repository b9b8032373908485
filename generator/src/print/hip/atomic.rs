//! Spells atomics and fences in each family of builtins.

use super::buffer;
use crate::print::expr::Precedence;
use crate::print::{AtomicCall, Printer, type_name};
use crate::syntax::{
    Atomic, AtomicOp, AtomicOptions, Encoding, Family, Fence, FenceSpelling, Order, Scalar, Scope,
    Update, Yield,
};

/// The builtin of `family` that does `op` on `ty`.
pub fn atomic_builtin(family: Family, op: AtomicOp, ty: Scalar) -> String {
    let operation = match (family, op) {
        _ if family.is_buffer() => return buffer::function(family, op, ty),
        (Family::AmdgcnGlobal | Family::AmdgcnFlat, _) => {
            format!("f{}_{}", op.name(), buffer::mangled(op, ty))
        }
        (Family::Amdgcn, _) => format!("{}{}", op.name(), ty.least_bits()),
        (Family::AmdgcnLds, _) => format!("f{}f", op.name()),
        (Family::Sync, AtomicOp::Update(Update::Exchange, _)) => "swap".into(),
        (Family::Sync, AtomicOp::Update(update, Yield::Old)) => format!("fetch_and_{update}"),
        (Family::Sync, AtomicOp::Update(update, Yield::New)) => format!("{update}_and_fetch"),
        (Family::Sync, _) => "val_compare_and_swap".into(),
        (Family::Hip, AtomicOp::CompareExchange { weak, .. }) => {
            format!("compare_exchange_{}", if weak { "weak" } else { "strong" })
        }
        (_, AtomicOp::CompareExchange { .. }) => "compare_exchange_n".into(),
        (_, AtomicOp::Load | AtomicOp::Store | AtomicOp::Update(Update::Exchange, _)) => {
            op.name() + if family == Family::Hip { "" } else { "_n" }
        }
        (_, AtomicOp::Update(update, Yield::Old) | AtomicOp::Encoded(update, _)) => {
            format!("fetch_{update}")
        }
        (_, AtomicOp::Update(update, Yield::New)) => format!("{update}_fetch"),
    };
    let prefix = match family {
        Family::Hip => "__hip_atomic_",
        Family::Scoped => "__scoped_atomic_",
        Family::Gnu => "__atomic_",
        Family::Sync => "__sync_",
        Family::Amdgcn => "__builtin_amdgcn_atomic_",
        Family::AmdgcnGlobal => "__builtin_amdgcn_global_atomic_",
        Family::AmdgcnFlat => "__builtin_amdgcn_flat_atomic_",
        _ => "__builtin_amdgcn_ds_",
    };
    format!("{prefix}{operation}")
}

fn order_name(order: Order) -> String {
    format!("__ATOMIC_{order}").to_uppercase()
}

/// The argument that names `scope`, if the family takes one.
pub fn scope_argument(family: Family, scope: Scope) -> Option<String> {
    let (hip, scoped, amdgcn) = match scope {
        Scope::SingleThread => ("SINGLETHREAD", "SINGLE", "singlethread"),
        Scope::Wavefront => ("WAVEFRONT", "WVFRNT", "wavefront"),
        Scope::Workgroup => ("WORKGROUP", "WRKGRP", "workgroup"),
        Scope::Agent => ("AGENT", "DEVICE", "agent"),
        Scope::System => ("SYSTEM", "SYSTEM", ""),
    };
    match family {
        Family::Hip => Some(format!("__HIP_MEMORY_SCOPE_{hip}")),
        Family::Scoped => Some(format!("__MEMORY_SCOPE_{scoped}")),
        Family::Amdgcn => Some(format!("\"{amdgcn}\"")),
        _ => None,
    }
}

pub fn attribute(options: AtomicOptions) -> String {
    let arguments = [
        (options.fine_grained_memory, "fine_grained_memory"),
        (options.remote_memory, "remote_memory"),
        (options.ignore_denormal_mode, "ignore_denormal_mode"),
    ];
    let given = arguments
        .into_iter()
        .filter_map(|(on, name)| on.map(|on| format!("{}{name}", if on { "" } else { "no_" })));
    format!("[[clang::atomic({})]]", given.collect::<Vec<_>>().join(", "))
}

/// The C++ name of the floats of `encoding`.
pub fn encoded_type(encoding: Encoding) -> &'static str {
    match encoding {
        Encoding::Bfloat => "__bf16",
        Encoding::Half2 => "halfx2",
        Encoding::Bfloat2 => "shortx2",
    }
}

/// The type in which a builtin for `op` sees an element of type `ty`.
pub(super) fn data_type(op: AtomicOp, ty: Scalar) -> &'static str {
    op.encoding().map_or(type_name(ty), encoded_type)
}

pub(super) fn call(printer: &Printer, call: AtomicCall) -> String {
    let Some(encoding) = call.atomic.op.encoding() else { return typed_call(printer, call) };
    let (bits, floats) = (type_name(encoding.bits_type()), encoded_type(encoding));
    // The inner cast undoes any promotion.
    let operands = &[format!("__builtin_bit_cast({floats}, ({bits})({}))", call.operands[0])];
    format!("__builtin_bit_cast({bits}, {})", typed_call(printer, AtomicCall { operands, ..call }))
}

fn typed_call(printer: &Printer, call: AtomicCall) -> String {
    let AtomicCall { atomic, saved_pointer, operands } = call;
    let &Atomic { family, op, order, scope, .. } = atomic;
    if family.is_buffer() {
        return buffer::call(printer, atomic, operands);
    }
    let pointer = saved_pointer.map_or_else(|| own_pointer(printer, atomic), String::from);
    let mut arguments = [&[pointer], operands].concat();
    let ty = atomic.element().unwrap_or(Scalar::U32);
    match (family, op) {
        (Family::Sync | Family::AmdgcnGlobal | Family::AmdgcnFlat, _) => {}
        (Family::AmdgcnLds, _) => arguments.push("0, 0, false".into()),
        (_, AtomicOp::CompareExchange { weak, failure }) => {
            arguments[1].insert(0, '&');
            arguments.extend((family != Family::Hip).then(|| weak.to_string()));
            arguments.extend([order, failure].map(order_name));
        }
        _ => arguments.push(order_name(order)),
    }
    arguments.extend(scope_argument(family, scope));
    format!("{}({})", atomic_builtin(family, op, ty), arguments.join(", "))
}

fn own_pointer(printer: &Printer, atomic: &Atomic) -> String {
    let ty = atomic.element().unwrap_or(Scalar::U32);
    let (data, volatile) =
        (data_type(atomic.op, ty), if atomic.volatile { "volatile " } else { "" });
    let pointee = match (atomic.family, ty) {
        (Family::AmdgcnLds, _) => format!("__attribute__((address_space(3))) {data}"),
        (Family::AmdgcnGlobal, _) => format!("__attribute__((address_space(1))) {data}"),
        // These builtins take `uint64_t`, which is `unsigned long` on Linux.
        (Family::Amdgcn, Scalar::U64) => format!("{volatile}__UINT64_TYPE__"),
        _ if atomic.op.encoding().is_some() => format!("{volatile}{data}"),
        _ => return printer.pointer(&atomic.pointer, atomic.volatile).text,
    };
    format!("({pointee}*){}", printer.expression(&atomic.pointer).at_least(Precedence::Prefix))
}

pub(super) fn fence(Fence { spelling, order, scope }: Fence) -> String {
    let (builtin, family) = match spelling {
        FenceSpelling::Gnu => ("__atomic_thread_fence", Family::Gnu),
        FenceSpelling::Scoped => ("__scoped_atomic_thread_fence", Family::Scoped),
        _ => ("__builtin_amdgcn_fence", Family::Amdgcn),
    };
    let scope = scope_argument(family, scope).map(|it| format!(", {it}")).unwrap_or_default();
    format!("{builtin}({}{scope})", order_name(order))
}
