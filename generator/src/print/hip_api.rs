//! HIP as its users write it, with the functions of `<hip/hip_runtime.h>`.

use super::hip::Hip;
use super::{Access, AtomicCall, Captures, Dialect, Printer, image_name, type_name};
use crate::syntax::{
    AtomicOp, Collective, Expr, Family, Fence, Id, Image, Inlining, Kernel, Language, Op, Scalar,
    Scope, Target, TexelRef, Update, Variable,
};

pub(super) struct HipApi;

impl Dialect for HipApi {
    fn helper_attributes(&self, inlining: Inlining) -> &'static str {
        match inlining {
            Inlining::Free => "__device__ ",
            Inlining::Never => "__device__ __noinline__ ",
        }
    }

    fn context(&self, captures: &Captures) -> Vec<(&'static str, String)> {
        let handle = |&id| ("hipSurfaceObject_t", image_name(Language::HipApi, id));
        captures.images.iter().map(handle).collect()
    }

    fn entry(&self, printer: &mut Printer, name: &str) {
        printer
            .header(&format!("extern \"C\" __global__ void {name}"), printer.kernel_parameters().0);
        printer.kernel_body(|ty, name, len| format!("__shared__ {ty} {name}[{len}];"));
    }

    fn id(&self, id: Id, _: &Kernel) -> Option<String> {
        Some(String::from(match id {
            Id::Item => "threadIdx.x",
            Id::Group => "blockIdx.x",
            Id::Global => "blockIdx.x * blockDim.x + threadIdx.x",
        }))
    }

    fn barrier(&self) -> &'static str {
        "__syncthreads()"
    }

    fn fence(&self, fence: Fence) -> String {
        let suffix = match fence.scope {
            Scope::System => "_system",
            Scope::Agent => "",
            _ => "_block",
        };
        format!("__threadfence{suffix}()")
    }

    fn function(&self, op: Op, ty: Scalar, arguments: &[String]) -> String {
        let float = if ty == Scalar::F32 { "f" } else { "" };
        let wide = if ty == Scalar::U64 { "ll" } else { "" };
        let list = arguments.join(", ");
        let name = match op {
            Op::BitCast(_) | Op::TrailingZeros => return Hip.function(op, ty, arguments),
            Op::Min | Op::Max if ty.is_integer() => <&str>::from(op).into(),
            Op::Min | Op::Max | Op::Abs => format!("f{}{float}", <&str>::from(op)),
            Op::CopySign => format!("copysign{float}"),
            Op::PopCount => format!("(int)__popc{wide}"),
            Op::LeadingZeros => format!("__clz{wide}"),
            Op::BitReverse => format!("__brev{wide}"),
            Op::Ballot => "__ballot".into(),
            Op::Collective(Collective::Any) => "(bool)__any".into(),
            Op::Collective(Collective::All) => "(bool)__all".into(),
            Op::Collective(Collective::Broadcast | Collective::Select) => "__shfl".into(),
            Op::Collective(shuffle) => format!("__shfl_{}", <&str>::from(shuffle)),
            // `fma` and the roundings go by their own names.
            _ => format!("{}{float}", <&str>::from(op)),
        };
        format!("{name}({list})")
    }

    fn atomic(&self, printer: &Printer, AtomicCall { atomic, operands, .. }: AtomicCall) -> String {
        let name = atomic_function(atomic.family, atomic.op);
        format!("{name}({}, {})", printer.text(&atomic.pointer), operands.join(", "))
    }

    fn image_load(&self, printer: &mut Printer, access: Access, results: &[Variable]) {
        let Access { texel, mask } = access;
        let (image, loaded) = (&printer.kernel[texel.image], printer.temporary("texel"));
        printer.line(format!("{} {loaded};", texel_type(image)));
        printer.emit(None, &surface_call(printer, "read", &format!("&{loaded}"), texel));
        for (channel, result) in mask.channels().zip(results) {
            let component =
                if image.channels == 1 { "" } else { [".x", ".y", ".z", ".w"][channel] };
            printer.emit(Some(&Target::Variable(*result)), &format!("{loaded}{component}"));
        }
    }

    fn image_store(&self, printer: &mut Printer, access: Access, values: &[Expr]) {
        let (texel, image) = (access.texel, &printer.kernel[access.texel.image]);
        let data = match &printer.whole_texel(access, values)[..] {
            [only] => only.clone(),
            several => format!("make_{}({})", texel_type(image), several.join(", ")),
        };
        printer.emit(None, &surface_call(printer, "write", &data, texel));
    }
}

pub(super) fn atomic_function(family: Family, op: AtomicOp) -> String {
    let operation = match op {
        AtomicOp::Update(Update::Exchange, _) => "Exch".into(),
        AtomicOp::Update(update, _) => format!("{update:?}"),
        _ => "CAS".into(),
    };
    match family {
        Family::ApiUnsafe => format!("unsafeAtomic{operation}"),
        Family::ApiSafe => format!("safeAtomic{operation}"),
        Family::ApiSystem => format!("atomic{operation}_system"),
        _ => format!("atomic{operation}"),
    }
}

fn texel_type(image: &Image) -> String {
    match (image.element, image.channels) {
        (element, 1) => type_name(element).into(),
        (Scalar::U32, channels) => format!("uint{channels}"),
        (element, channels) => format!("{}{channels}", type_name(element)),
    }
}

fn surface_call(printer: &Printer, operation: &str, data: &str, texel: &TexelRef) -> String {
    // A surface counts along its first axis in bytes.
    let size = 4 * i32::from(printer.kernel[texel.image].channels);
    let mut coordinates = texel.coordinates.clone();
    coordinates[0] = coordinates[0].clone().with(Op::Multiply, Expr::whole(Scalar::U32, size));
    let (axes, image) = (coordinates.len(), image_name(Language::HipApi, texel.image));
    format!("surf{axes}D{operation}({data}, {image}, {})", printer.list(&coordinates).join(", "))
}
