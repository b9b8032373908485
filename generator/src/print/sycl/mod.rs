//! SYCL 2020. A kernel is a function object, whose members are its parameters in order, and `launch`
//! hands it to a command group.

mod function;
mod image;

use super::{Access, AtomicCall, Captures, Dialect, Printer, compound, image_name, type_name};
use crate::syntax::{
    Atomic, AtomicOp, Expr, Family, Fence, Grid, Id, ImageLoad, Inlining, Kernel, Language, Op,
    Order, Scalar, Scope, Space, Stmt, Type, Update, Yield,
};

const ATOMIC_REF: &str = "template <class T, memory_scope Scope, address_space Space, memory_order Order = memory_order::relaxed>
using Ref = sycl::atomic_ref<T, Order, Scope, Space>;";

pub(super) struct Sycl;

impl Dialect for Sycl {
    fn declarations(&self, kernel: &Kernel, _: &str) -> Vec<Vec<String>> {
        let atomics = kernel.statements().any(|it| it.atomic().is_some());
        let fences = kernel.statements().any(|it| matches!(it, Stmt::Fence(_)));
        let names = [
            (!kernel.images.is_empty(), "namespace bindless = sycl::ext::oneapi::experimental;"),
            (atomics || fences, "using sycl::memory_order, sycl::memory_scope;"),
            (atomics, "using sycl::access::address_space;"),
            (atomics, ATOMIC_REF),
        ];
        let names = names.iter().filter(|(used, _)| *used).flat_map(|(_, text)| text.lines());
        let vector = |name: &str, element, len| {
            format!("using {name} = sycl::vec<{}, {len}>;", library_type(element))
        };
        let first =
            names.map(String::from).chain(compound::definitions(kernel, kernel.types(), vector));
        let helpers = function::helpers(kernel).map(|it| it.lines().map(String::from).collect());
        [first.collect()].into_iter().chain(helpers).collect()
    }

    fn helper_attributes(&self, inlining: Inlining) -> &'static str {
        match inlining {
            Inlining::Free => "",
            Inlining::Never | Inlining::Indirect | Inlining::Table => "__attribute__((noinline)) ",
        }
    }

    fn context(&self, kernel: &Kernel, captures: &Captures) -> Vec<(&'static str, String)> {
        let handle = |&id| match kernel.samples(id) {
            true => ("bindless::sampled_image_handle", image_name(Language::Sycl, id)),
            false => ("bindless::unsampled_image_handle", image_name(Language::Sycl, id)),
        };
        let item = captures.thread.then(|| (item_type(kernel.grid), "item".into()));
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
            printer.line(format!("[[sycl::reqd_sub_group_size({})]]", kernel.grid.wave));
        }
        printer.line(format!("void operator()({} item) const {{", item_type(kernel.grid)));
        printer.kernel_body(|ty, name, _| format!("{ty}* {name} = &{name}_memory[0];"));
        printer.depth -= 1;
        printer.line("};");
        printer.line("");
        printer.header("void launch", [vec!["sycl::handler& handler".into()], parameters].concat());
        let range = nd_range(kernel.grid);
        printer.line(format!("  handler.parallel_for({range}, {name}{{{}}});", members.join(", ")));
        printer.line("}");
    }

    /// DPC++ names a kernel by the mangled name of its type's type information.
    fn symbol(&self, name: &str, enclosed: bool) -> String {
        let name = format!("{}{name}", name.len());
        if enclosed { format!("_ZTSN{name}{name}E") } else { format!("_ZTS{name}") }
    }

    fn id(&self, id: Id, kernel: &Kernel) -> Option<String> {
        Some(String::from(match (id, kernel.grid.is_linear()) {
            (Id::Item, true) => "item.get_local_id(0)",
            (Id::Group, true) => "item.get_group(0)",
            (Id::Global, true) => "item.get_global_id(0)",
            (Id::Item, false) => "item.get_local_linear_id()",
            (Id::Group, false) => "item.get_group_linear_id()",
            (Id::Global, false) => return None,
        }))
    }

    fn barrier(&self) -> &'static str {
        "sycl::group_barrier(item.get_group())"
    }

    fn fence(&self, Fence { order, scope, .. }: Fence) -> String {
        format!("sycl::atomic_fence({}, {})", order_name(order), scope_name(scope))
    }

    fn function(&self, op: Op, ty: Scalar, arguments: &[String]) -> String {
        function::call(op, ty, arguments)
    }

    fn elementwise(&self, op: Op, ty: Scalar, arguments: &[String]) -> String {
        let name = function::name(op, ty);
        if !matches!(ty, Scalar::I64 | Scalar::U64) {
            return format!("sycl::{name}({})", arguments.join(", "));
        }
        // These functions take vectors of the fixed-width types only, and `long long` may not be one.
        let fixed = if ty.is_signed() { "std::int64_t" } else { "std::uint64_t" };
        let arguments =
            Vec::from_iter(arguments.iter().map(|it| format!("({it}).convert<{fixed}>()")));
        format!("sycl::{name}({}).convert<{}>()", arguments.join(", "), type_name(ty))
    }

    fn convert(&self, vector: &str, from: Type, to: Type) -> String {
        let [from, to] = [from, to].map(|it| it.element().unwrap_or(Scalar::I32));
        // The default mode rounds a float to the nearest integer, where a cast truncates it.
        let mode =
            if from.is_float() && to.is_integer() { ", sycl::rounding_mode::rtz" } else { "" };
        format!("{vector}.convert<{}{mode}>()", library_type(to))
    }

    fn to_library(&self, ty: Scalar, number: String) -> String {
        if ty == Scalar::F16 { format!("sycl::bit_cast<sycl::half>({number})") } else { number }
    }

    fn to_native(&self, ty: Scalar, number: String) -> String {
        if ty == Scalar::F16 { format!("sycl::bit_cast<_Float16>({number})") } else { number }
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

    fn image_load(&self, printer: &mut Printer, load: &ImageLoad) {
        image::load(printer, load);
    }

    fn image_store(&self, printer: &mut Printer, access: Access, values: &[Expr]) {
        image::store(printer, access, values);
    }
}

/// The type that SYCL's vectors and functions take for `ty`. Arithmetic stays in `_Float16`, since
/// `sycl::half` converts by way of `float`, and so may round twice.
fn library_type(ty: Scalar) -> &'static str {
    if ty == Scalar::F16 { "sycl::half" } else { type_name(ty) }
}

/// How many axes a launch has.
fn axes(grid: Grid) -> usize {
    let [groups, block] = grid.extents();
    (1..3).rfind(|&axis| groups[axis] * block[axis] > 1).map_or(1, |last| last + 1)
}

fn item_type(grid: Grid) -> &'static str {
    ["sycl::nd_item<1>", "sycl::nd_item<2>", "sycl::nd_item<3>"][axes(grid) - 1]
}

/// SYCL's last dimension is the hardware's x.
fn nd_range(grid: Grid) -> String {
    let ([groups, block], axes) = (grid.extents(), axes(grid));
    let range = |size: &dyn Fn(usize) -> u32| match axes {
        1 => size(0).to_string(),
        _ => format!(
            "{{{}}}",
            Vec::from_iter((0..axes).rev().map(|it| size(it).to_string())).join(", ")
        ),
    };
    format!(
        "sycl::nd_range<{axes}>({}, {})",
        range(&|it| groups[it] * block[it]),
        range(&|it| block[it])
    )
}

pub(super) fn atomic_name(family: Family, op: AtomicOp) -> String {
    format!("atomic_ref's {} in {}", member(op), space_name(family))
}

/// The member function or operator of `atomic_ref`.
fn member(op: AtomicOp) -> String {
    match op {
        AtomicOp::Load
        | AtomicOp::Store
        | AtomicOp::Update(Update::Exchange, _)
        | AtomicOp::Encoded(..) => op.name(),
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
