//! HIP that needs no header: clang's builtins, and intrinsics under asm labels.

mod atomic;
mod buffer;
mod builtin;
mod direct_to_lds;
mod hints;
mod image;
mod intrinsic;
mod wave;

pub(crate) use atomic::encoded_type;
pub use atomic::scope_argument;
pub(super) use atomic::{atomic_builtin, attribute};
pub(super) use buffer::{buffer_load, buffer_store};
pub(super) use builtin::{ballot, conversion};
pub(super) use direct_to_lds::load_to_lds;
pub(super) use hints::{from_table, opaque};

use super::{Access, AtomicCall, Captures, Dialect, Printer, compound, linear_id};
use crate::syntax::{Expr, Fence, Id, ImageLoad, Inlining, Kernel, Op, Scalar, Stmt};

const BARRIER: &str = r#"static __attribute__((device, always_inline)) inline void barrier() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}"#;

pub(super) struct Hip;

impl Dialect for Hip {
    fn declarations(&self, kernel: &Kernel, name: &str) -> Vec<Vec<String>> {
        let has_barrier = kernel.statements().any(|stmt| *stmt == Stmt::Barrier);
        let barrier = BARRIER.lines().filter(|_| has_barrier).map(String::from);
        let mut types = kernel.types();
        types.extend(image::data_types(kernel));
        let atomics = kernel.statements().filter_map(Stmt::atomic);
        types.extend(atomics.filter_map(|it| it.op.encoding()?.vector_type()));
        let declarations = [
            compound::definitions(kernel, types, compound::native_vector),
            image::declarations(kernel, name),
        ];
        vec![
            declarations.concat(),
            buffer::declarations(kernel),
            direct_to_lds::declarations(kernel),
            hints::declarations(kernel),
            wave::declarations(kernel),
            barrier.collect(),
        ]
    }

    fn helper_attributes(&self, inlining: Inlining) -> &'static str {
        match inlining {
            Inlining::Free => "__attribute__((device)) ",
            Inlining::Never | Inlining::Indirect | Inlining::Table => {
                "__attribute__((device, noinline)) "
            }
        }
    }

    fn context(&self, _: &Kernel, captures: &Captures) -> Vec<(&'static str, String)> {
        Vec::from_iter(captures.images.first().map(|_| ("const Descriptor*", "images".into())))
    }

    fn entry(&self, printer: &mut Printer, name: &str) {
        let limit = printer.kernel.waves_per_unit.map(|it| format!(", amdgpu_waves_per_eu({it})"));
        let limit = limit.unwrap_or_default();
        let start = format!("extern \"C\" __attribute__((global{limit})) void {name}");
        let parameters =
            printer.kernel_parameters().0.into_iter().chain(printer.value_parameters());
        printer.header(&start, parameters.collect());
        printer.kernel_body(|ty, name, len| format!("__attribute__((shared)) {ty} {name}[{len}];"));
    }

    fn id(&self, id: Id, kernel: &Kernel) -> Option<String> {
        let [groups, block] = kernel.grid.extents();
        let (kind, extent) = match id {
            Id::Item => ("workitem", block),
            Id::Group => ("workgroup", groups),
            Id::Global => return None,
        };
        Some(linear_id(extent, |axis| format!("__builtin_amdgcn_{kind}_id_{axis}()")))
    }

    fn barrier(&self) -> &'static str {
        "barrier()"
    }

    fn fence(&self, fence: Fence) -> String {
        atomic::fence(fence)
    }

    fn function(&self, op: Op, ty: Scalar, arguments: &[String]) -> String {
        let special = hints::call(op, arguments).or_else(|| wave::call(op, arguments));
        special.unwrap_or_else(|| builtin::call(op, ty, arguments))
    }

    fn atomic(&self, printer: &Printer, call: AtomicCall) -> String {
        atomic::call(printer, call)
    }

    fn image_load(&self, printer: &mut Printer, load: &ImageLoad) {
        printer.load_by_intrinsic(load);
    }

    fn image_store(&self, printer: &mut Printer, access: Access, values: &[Expr]) {
        printer.store_by_intrinsic(access, values);
    }
}
