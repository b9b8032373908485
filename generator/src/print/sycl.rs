//! SYCL 2020. A kernel is a function object, whose members are its parameters in order, and `launch`
//! hands it to a command group.

use super::{Access, AtomicCall, Captures, Dialect, Printer, image_name, type_name};
use crate::syntax::{
    Atomic, AtomicOp, Collective, Combiner, Expr, Family, Fence, Id, Image, Inlining, Kernel,
    LANES, Language, Op, Order, Scalar, Scope, Space, Stmt, Target, TexelRef, Update, Variable,
    Yield,
};

const SUB_GROUP: &str = "item.get_sub_group()";

const ATOMIC_REF: &str = "template <class T, memory_scope Scope, address_space Space, memory_order Order = memory_order::relaxed>
using Ref = sycl::atomic_ref<T, Order, Scope, Space>;";

const BALLOT: &str = "static unsigned long long ballot(sycl::sub_group group, bool vote) {
  unsigned long long bits;
  sycl::ext::oneapi::group_ballot(group, vote).extract_bits(bits);
  return bits;
}";

pub(super) struct Sycl;

impl Dialect for Sycl {
    fn declarations(&self, kernel: &Kernel) -> Vec<Vec<String>> {
        let atomics = kernel.statements().any(|it| it.atomic().is_some());
        let fences = kernel.statements().any(|it| matches!(it, Stmt::Fence(_)));
        let ballots = kernel.expressions().any(|it| it.op() == Some(Op::Ballot));
        let names = [
            (!kernel.images.is_empty(), "namespace bindless = sycl::ext::oneapi::experimental;"),
            (atomics || fences, "using sycl::memory_order, sycl::memory_scope;"),
            (atomics, "using sycl::access::address_space;"),
            (atomics, ATOMIC_REF),
        ];
        let paragraph = |parts: &[(bool, &str)]| {
            let used = parts.iter().filter(|(used, _)| *used);
            used.flat_map(|(_, text)| text.lines()).map(String::from).collect()
        };
        vec![paragraph(&names), paragraph(&[(ballots, BALLOT)])]
    }

    fn helper_attributes(&self, inlining: Inlining) -> &'static str {
        match inlining {
            Inlining::Free => "",
            Inlining::Never => "__attribute__((noinline)) ",
        }
    }

    fn context(&self, captures: &Captures) -> Vec<(&'static str, String)> {
        let handle = |&id| ("bindless::unsampled_image_handle", image_name(Language::Sycl, id));
        let item = captures.thread.then(|| ("sycl::nd_item<1>", "item".into()));
        captures.images.iter().map(handle).chain(item).collect()
    }

    fn entry(&self, printer: &mut Printer, name: &str) {
        let kernel = printer.kernel;
        let (parameters, mut members) = printer.kernel_parameters();
        printer.line(format!("struct {name} {{"));
        printer.depth += 1;
        parameters.iter().for_each(|it| printer.line(format!("{it};")));
        for (id, array) in kernel.arrays().filter(|(_, it)| it.space == Space::Lds) {
            let ty = type_name(array.element);
            printer.line(format!("sycl::local_accessor<{ty}> {}_memory;", printer.array(id)));
            members.push(format!("{{{}, handler}}", array.len));
        }
        printer.line("");
        if kernel.expressions().any(Expr::is_wave_operation) {
            printer.line(format!("[[sycl::reqd_sub_group_size({LANES})]]"));
        }
        printer.line("void operator()(sycl::nd_item<1> item) const {");
        printer.kernel_body(|ty, name, _| format!("{ty}* {name} = &{name}_memory[0];"));
        printer.depth -= 1;
        printer.line("};");
        printer.line("");
        printer.header("void launch", [vec!["sycl::handler& handler".into()], parameters].concat());
        let range = format!("sycl::nd_range<1>({}, {})", kernel.grid.threads(), kernel.grid.block);
        printer.line(format!("  handler.parallel_for({range}, {name}{{{}}});", members.join(", ")));
        printer.line("}");
    }

    /// DPC++ names a kernel by the mangled name of its type's type information.
    fn symbol(&self, name: &str, enclosed: bool) -> String {
        let name = format!("{}{name}", name.len());
        if enclosed { format!("_ZTSN{name}{name}E") } else { format!("_ZTS{name}") }
    }

    fn id(&self, id: Id, _: &Kernel) -> Option<String> {
        Some(String::from(match id {
            Id::Item => "item.get_local_id(0)",
            Id::Group => "item.get_group(0)",
            Id::Global => "item.get_global_id(0)",
        }))
    }

    fn barrier(&self) -> &'static str {
        "sycl::group_barrier(item.get_group())"
    }

    fn fence(&self, Fence { order, scope, .. }: Fence) -> String {
        format!("sycl::atomic_fence({}, {})", order_name(order), scope_name(scope))
    }

    fn function(&self, op: Op, ty: Scalar, arguments: &[String]) -> String {
        let list = arguments.join(", ");
        let name = match op {
            Op::Ballot => return format!("ballot({SUB_GROUP}, {list})"),
            Op::Collective(it) => return collective(it, ty, &list),
            // These give the operand's type.
            Op::PopCount => return format!("int(sycl::popcount({list}))"),
            Op::LeadingZeros => return format!("int(sycl::clz({list}))"),
            Op::TrailingZeros => return format!("int(sycl::ctz({list}))"),
            Op::BitCast(to) => &format!("bit_cast<{}>", type_name(to)),
            Op::Min if ty.is_float() => "fmin",
            Op::Max if ty.is_float() => "fmax",
            Op::Abs => "fabs",
            Op::CopySign => "copysign",
            Op::RotateLeft => "rotate",
            // `min`, `max`, `fma` and the roundings go by their own names.
            _ => op.into(),
        };
        format!("sycl::{name}({list})")
    }

    fn atomic(&self, printer: &Printer, call: AtomicCall) -> String {
        let AtomicCall { atomic, saved_pointer, operands } = call;
        let &Atomic { family, op, order, scope, .. } = atomic;
        let object = match saved_pointer {
            None => printer.lvalue(&atomic.pointer, false).text,
            Some(name) => format!("*{name}"),
        };
        let ty = type_name(atomic.element().unwrap_or(Scalar::U32));
        let reference = format!("Ref<{ty}, {}, {}", scope_name(scope), space_name(family));
        let orders = match op {
            AtomicOp::Update(_, Yield::New) => {
                let (order, operator) = (order_name(order), member(op));
                return format!("({reference}, {order}>({object}) {operator} {})", operands[0]);
            }
            AtomicOp::CompareExchange { failure, .. } => vec![order, failure],
            _ => vec![order],
        };
        let arguments = operands.iter().cloned().chain(orders.into_iter().map(order_name));
        let arguments = Vec::from_iter(arguments).join(", ");
        format!("{reference}>({object}).{}({arguments})", member(op))
    }

    fn image_load(&self, printer: &mut Printer, access: Access, results: &[Variable]) {
        let Access { texel, mask } = access;
        let image = &printer.kernel[texel.image];
        let fetch =
            format!("bindless::fetch_image<{}>({})", texel_type(image), place(printer, texel));
        if image.channels == 1 {
            return printer.emit(Some(&Target::Variable(results[0])), &fetch);
        }
        let loaded = printer.temporary("texel");
        printer.line(format!("auto {loaded} = {fetch};"));
        for (channel, result) in mask.channels().zip(results) {
            printer.emit(Some(&Target::Variable(*result)), &format!("{loaded}[{channel}]"));
        }
    }

    fn image_store(&self, printer: &mut Printer, access: Access, values: &[Expr]) {
        let (texel, image) = (access.texel, &printer.kernel[access.texel.image]);
        let data = match &printer.whole_texel(access, values)[..] {
            [only] => only.clone(),
            several => format!("{}{{{}}}", texel_type(image), several.join(", ")),
        };
        printer.emit(None, &format!("bindless::write_image({}, {data})", place(printer, texel)));
    }
}

pub(super) fn atomic_name(family: Family, op: AtomicOp) -> String {
    format!("atomic_ref's {} in {}", member(op), space_name(family))
}

/// The member function or operator of `atomic_ref`.
fn member(op: AtomicOp) -> String {
    match op {
        AtomicOp::Load | AtomicOp::Store | AtomicOp::Update(Update::Exchange, _) => op.name(),
        AtomicOp::Update(update, Yield::Old) => format!("fetch_{update}"),
        AtomicOp::Update(Update::Add, _) => "+=".into(),
        AtomicOp::Update(Update::Sub, _) => "-=".into(),
        AtomicOp::Update(Update::And, _) => "&=".into(),
        AtomicOp::Update(Update::Or, _) => "|=".into(),
        AtomicOp::Update(..) => "^=".into(),
        AtomicOp::CompareExchange { weak: true, .. } => "compare_exchange_weak".into(),
        AtomicOp::CompareExchange { .. } => "compare_exchange_strong".into(),
    }
}

fn order_name(order: Order) -> String {
    format!("memory_order::{order}")
}

fn scope_name(scope: Scope) -> &'static str {
    match scope {
        Scope::SingleThread => "memory_scope::work_item",
        Scope::Wavefront => "memory_scope::sub_group",
        Scope::Workgroup => "memory_scope::work_group",
        Scope::Agent => "memory_scope::device",
        Scope::System => "memory_scope::system",
    }
}

fn space_name(family: Family) -> &'static str {
    match family {
        Family::SyclGlobal => "address_space::global_space",
        Family::SyclLocal => "address_space::local_space",
        _ => "address_space::generic_space",
    }
}

fn collective(collective: Collective, ty: Scalar, arguments: &str) -> String {
    let (name, combiner) = match collective {
        Collective::Any => ("any_of_group", None),
        Collective::All => ("all_of_group", None),
        Collective::Broadcast => ("group_broadcast", None),
        Collective::Select => ("select_from_group", None),
        Collective::Xor => ("permute_group_by_xor", None),
        Collective::Up => ("shift_group_right", None),
        Collective::Down => ("shift_group_left", None),
        Collective::Reduce(by) => ("reduce_over_group", Some(by)),
        Collective::InclusiveScan(by) => ("inclusive_scan_over_group", Some(by)),
        Collective::ExclusiveScan(by) => ("exclusive_scan_over_group", Some(by)),
    };
    let combiner = combiner.map(|it| match it {
        Combiner::Add => "plus",
        Combiner::Min => "minimum",
        Combiner::Max => "maximum",
        Combiner::And => "bit_and",
        Combiner::Or => "bit_or",
        Combiner::Xor => "bit_xor",
    });
    let combiner = combiner.map(|it| format!(", sycl::{it}<{}>()", type_name(ty)));
    format!("sycl::{name}({SUB_GROUP}, {arguments}{})", combiner.unwrap_or_default())
}

fn texel_type(image: &Image) -> String {
    match (type_name(image.element), image.channels) {
        (element, 1) => element.into(),
        (element, channels) => format!("sycl::vec<{element}, {channels}>"),
    }
}

/// The arguments that name a texel.
fn place(printer: &Printer, texel: &TexelRef) -> String {
    let signed: Vec<Expr> =
        texel.coordinates.iter().map(|it| it.clone().cast(Scalar::I32)).collect();
    let coordinates = match &printer.list(&signed)[..] {
        [only] => only.clone(),
        several => format!("sycl::int{}{{{}}}", several.len(), several.join(", ")),
    };
    format!("{}, {coordinates}", image_name(Language::Sycl, texel.image))
}
