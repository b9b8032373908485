//! HIP as its users write it, with the functions of `<hip/hip_runtime.h>`.

use super::expr::comparison;
use super::hip::Hip;
use super::{
    Access, AtomicCall, Captures, Dialect, Printer, compound, image_name, linear_id, type_name,
};
use crate::syntax::{
    AtomicOp, Collective, Expr, Family, Fence, Id, Image, ImageLoad, Inlining, Kernel, Language,
    Op, Scalar, Scope, Target, TexelRef, Update, WaveOp,
};

pub(super) struct HipApi;

impl Dialect for HipApi {
    fn declarations(&self, kernel: &Kernel, _: &str) -> Vec<Vec<String>> {
        vec![compound::definitions(kernel, kernel.types(), compound::native_vector)]
    }

    fn helper_attributes(&self, inlining: Inlining) -> &'static str {
        match inlining {
            Inlining::Free => "__device__ ",
            Inlining::Never | Inlining::Indirect | Inlining::Table => "__device__ __noinline__ ",
        }
    }

    fn context(&self, kernel: &Kernel, captures: &Captures) -> Vec<(&'static str, String)> {
        let handle = |&id| {
            let ty = if kernel.samples(id) { "hipTextureObject_t" } else { "hipSurfaceObject_t" };
            (ty, image_name(Language::HipApi, id))
        };
        captures.images.iter().map(handle).collect()
    }

    fn entry(&self, printer: &mut Printer, name: &str) {
        let limit = printer
            .kernel
            .waves_per_unit
            .map(|it| format!("__attribute__((amdgpu_waves_per_eu({it}))) "));
        let start = format!("extern \"C\" __global__ {}void {name}", limit.unwrap_or_default());
        printer.header(&start, printer.kernel_parameters().0);
        printer.kernel_body(|ty, name, len| format!("__shared__ {ty} {name}[{len}];"));
    }

    fn id(&self, id: Id, kernel: &Kernel) -> Option<String> {
        let [groups, block] = kernel.grid.extents();
        match id {
            Id::Item => Some(linear_id(block, |axis| format!("threadIdx.{axis}"))),
            Id::Group => Some(linear_id(groups, |axis| format!("blockIdx.{axis}"))),
            Id::Global => {
                kernel.grid.is_linear().then(|| "blockIdx.x * blockDim.x + threadIdx.x".into())
            }
        }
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
            Op::Wave(op) => return lane_mask(op, arguments),
            // The header has nothing for these, so its users call clang's builtins.
            Op::BitCast(_)
            | Op::TrailingZeros
            | Op::Class
            | Op::AddOverflows
            | Op::SubtractOverflows
            | Op::MultiplyOverflows
            | Op::AddSaturating
            | Op::SubtractSaturating => return Hip.function(op, ty, arguments),
            _ if ty == Scalar::F16 => return Hip.function(op, ty, arguments),
            Op::Mantissa => return format!("({{ int e; frexp{float}({list}, &e); }})"),
            Op::Exponent => return format!("({{ int e; frexp{float}({list}, &e); e; }})"),
            Op::ReadFirstLane => {
                return format!("__shfl({list}, __ffsll((long long)__ballot(1)) - 1)");
            }
            Op::Permute => return format!("__shfl({}, ({}) / 4)", arguments[1], arguments[0]),
            Op::ReadLane => "__shfl".into(),
            Op::MultiplyHigh => if ty.is_signed() { "__mul64hi" } else { "__umul64hi" }.into(),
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
            // `fma`, `sqrt`, `ldexp` and the roundings go by their own names.
            _ => format!("{}{float}", <&str>::from(op)),
        };
        format!("{name}({list})")
    }

    fn atomic(&self, printer: &Printer, AtomicCall { atomic, operands, .. }: AtomicCall) -> String {
        let name = atomic_function(atomic.family, atomic.op);
        format!("{name}({}, {})", printer.text(&atomic.pointer), operands.join(", "))
    }

    fn image_load(&self, printer: &mut Printer, load: &ImageLoad) {
        let ImageLoad { texel, channels: mask, results, lookup, .. } = load;
        let (image, loaded) = (&printer.kernel[texel.image], printer.temporary("texel"));
        if lookup.sampling().is_some() {
            printer.line(format!("auto {loaded} = {};", texture_call(printer, texel)));
        } else {
            printer.line(format!("{} {loaded};", texel_type(image)));
            printer.emit(None, &surface_call(printer, "read", &format!("&{loaded}"), texel));
        }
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

/// An operation on a mask of lanes.
fn lane_mask(op: WaveOp, arguments: &[String]) -> String {
    let count = |shift| {
        format!(
            "(__popcll((unsigned long long)({}) << {shift} & __lanemask_lt()) + ({}))",
            arguments[0], arguments[1]
        )
    };
    match op {
        WaveOp::CompareMask(relation) => format!("__ballot({})", comparison(relation, arguments)),
        WaveOp::InverseBallot => format!("bool(({}) >> __lane_id() & 1)", arguments[0]),
        WaveOp::CountLow => count(0),
        WaveOp::CountHigh => count(32),
        _ => "__ballot(1)".into(),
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
        (element, channels) => format!("{}{channels}", compound::stem(element)),
    }
}

fn surface_call(printer: &Printer, operation: &str, data: &str, texel: &TexelRef) -> String {
    // A surface counts along its first axis in bytes.
    let image = &printer.kernel[texel.image];
    let size = image.element.least_bits() as i32 / 8 * i32::from(image.channels);
    let mut coordinates = texel.coordinates.clone();
    coordinates[0] = coordinates[0].clone().with(Op::Multiply, Expr::whole(Scalar::U32, size));
    let (handle, coordinates) =
        (printer.image_handle(texel), printer.list(&coordinates).join(", "));
    format!("surf{}{operation}({data}, {handle}, {coordinates})", dimension(image))
}

fn texture_call(printer: &Printer, texel: &TexelRef) -> String {
    let image = &printer.kernel[texel.image];
    let layer = printer.list(&texel.coordinates[image.spatial_axes()..]);
    let arguments = [vec![printer.image_handle(texel)], printer.sample_position(texel), layer];
    format!("tex{}<{}>({})", dimension(image), texel_type(image), arguments.concat().join(", "))
}

fn dimension(image: &Image) -> String {
    format!("{}D{}", image.spatial_axes(), if image.layered { "Layered" } else { "" })
}
