//! HIP that needs no header: clang's builtins, and intrinsics under asm labels.

mod atomic;
mod image;

pub use atomic::scope_argument;
pub(super) use atomic::{atomic_builtin, attribute};

use super::{Captures, Dialect, Pointer, Printer, type_name};
use crate::syntax::{
    Atomic, ChannelMask, Expr, Fence, Id, Inlining, Kernel, Op, Scalar, Stmt, TexelRef, Variable,
};

const BARRIER: &str = r#"static __attribute__((device, always_inline)) inline void barrier() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}"#;

pub(super) struct Hip;

impl Dialect for Hip {
    fn declarations(&self, kernel: &Kernel) -> Vec<Vec<String>> {
        let has_barrier = kernel.statements().any(|stmt| *stmt == Stmt::Barrier);
        let barrier = BARRIER.lines().filter(|_| has_barrier).map(String::from);
        vec![image::declarations(kernel), barrier.collect()]
    }

    fn helper_attributes(&self, inlining: Inlining) -> &'static str {
        match inlining {
            Inlining::Free => "__attribute__((device)) ",
            Inlining::Never => "__attribute__((device, noinline)) ",
        }
    }

    fn context(&self, captures: &Captures) -> Vec<(&'static str, String)> {
        Vec::from_iter(captures.images.first().map(|_| ("const Descriptor*", "images".into())))
    }

    fn entry(&self, printer: &mut Printer, name: &str) {
        let start = format!("extern \"C\" __attribute__((global)) void {name}");
        printer.header(&start, printer.kernel_parameters().0);
        printer.kernel_body(|ty, name, len| format!("__attribute__((shared)) {ty} {name}[{len}];"));
    }

    fn id(&self, id: Id, _: &Kernel) -> Option<&'static str> {
        match id {
            Id::Item => Some("__builtin_amdgcn_workitem_id_x()"),
            Id::Group => Some("__builtin_amdgcn_workgroup_id_x()"),
            Id::Global => None,
        }
    }

    fn barrier(&self) -> &'static str {
        "barrier()"
    }

    fn fence(&self, fence: Fence) -> String {
        atomic::fence(fence)
    }

    fn function(&self, op: Op, ty: Scalar, arguments: &[String]) -> String {
        let arguments = arguments.join(", ");
        match op {
            Op::BitCast(to) => format!("__builtin_bit_cast({}, {arguments})", type_name(to)),
            _ => format!("{}({arguments})", builtin(op, ty)),
        }
    }

    fn atomic(
        &self,
        printer: &Printer,
        atomic: &Atomic,
        pointer: Pointer,
        operands: &[String],
    ) -> String {
        atomic::call(printer, atomic, pointer, operands)
    }

    fn image_load(
        &self,
        printer: &mut Printer,
        texel: &TexelRef,
        mask: ChannelMask,
        results: &[Variable],
    ) {
        printer.load_by_intrinsic(texel, mask, results);
    }

    fn image_store(
        &self,
        printer: &mut Printer,
        texel: &TexelRef,
        mask: ChannelMask,
        values: &[Expr],
    ) {
        printer.store_by_intrinsic(texel, mask, values);
    }
}

/// The builtin for `op` on a first operand of type `ty`.
fn builtin(op: Op, ty: Scalar) -> String {
    let float = if ty == Scalar::F32 { "f" } else { "" };
    let wide = if ty == Scalar::U64 { "ll" } else { "" };
    let bits = ty.least_bits().to_string();
    let (stem, suffix) = match op {
        Op::Min if ty.is_integer() => ("elementwise_min", ""),
        Op::Max if ty.is_integer() => ("elementwise_max", ""),
        Op::Min => ("fmin", float),
        Op::Max => ("fmax", float),
        Op::Abs => ("fabs", float),
        Op::CopySign => ("copysign", float),
        Op::PopCount => ("popcount", wide),
        Op::LeadingZeros => ("clz", wide),
        Op::TrailingZeros => ("ctz", wide),
        Op::ByteSwap => ("bswap", &*bits),
        Op::BitReverse => ("bitreverse", &*bits),
        Op::RotateLeft => ("rotateleft", &*bits),
        Op::Ballot => ("amdgcn_ballot_w64", ""),
        Op::ReadFirstLane => ("amdgcn_readfirstlane", ""),
        Op::ReadLane => ("amdgcn_readlane", ""),
        Op::Permute => ("amdgcn_ds_bpermute", ""),
        // `fma` and the roundings go by their own names.
        _ => (op.into(), float),
    };
    format!("__builtin_{stem}{suffix}")
}
