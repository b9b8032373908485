//! Prints a kernel as source. What all the languages share is C++, and is here; each [`Dialect`]
//! spells the rest.

mod arrays;
mod compound;
mod expr;
mod hip;
mod hip_api;
mod locals;
mod stmt;
mod sycl;

use std::collections::BTreeSet;

pub use arrays::array_name;
pub use compound::type_name;
pub use expr::literal;
pub(crate) use hip::encoded_type;
pub use hip::scope_argument;

use crate::syntax::{
    ArrayId, Atomic, AtomicOp, ChannelMask, Declaration, Expr, Family, Fence, Helper, Id, ImageId,
    ImageLoad, Inlining, Kernel, Language, Op, Scalar, Space, Stmt, TexelRef, Type,
};
use compound::spelling;
use locals::Locals;

/// A printed kernel.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    /// A whole translation unit.
    pub text: String,
    /// The kernel's symbol in the compiler's output.
    pub symbol: String,
    /// The line, from 1, of each of [`Kernel::statements`].
    pub statement_lines: Vec<usize>,
    /// The lines inside the braces of the kernel and its helpers.
    pub body_lines: usize,
}

/// What one language spells in its own way.
trait Dialect {
    /// The lines that must come before `kernel`, which is called `name`, in paragraphs.
    fn declarations(&self, kernel: &Kernel, name: &str) -> Vec<Vec<String>>;

    /// What stands between `static` and a helper's type, with a space after it.
    fn helper_attributes(&self, inlining: Inlining) -> &'static str;

    /// The type and name of each parameter through which a function reaches all but arrays.
    fn context(&self, kernel: &Kernel, captures: &Captures) -> Vec<(&'static str, String)>;

    /// Prints the kernel's own function.
    fn entry(&self, printer: &mut Printer, name: &str);

    /// The symbol of the kernel `name`, in a namespace of that name if it is `enclosed`.
    fn symbol(&self, name: &str, _enclosed: bool) -> String {
        name.into()
    }

    /// An expression for an id, unless the language leaves it to be computed from the others.
    fn id(&self, id: Id, kernel: &Kernel) -> Option<String>;

    fn barrier(&self) -> &'static str;

    fn fence(&self, fence: Fence) -> String;

    /// An operation that C++ has no operator for, on a first operand of type `ty`.
    fn function(&self, op: Op, ty: Scalar, arguments: &[String]) -> String;

    /// The same on vectors of `ty`, for an operation that works on each element.
    fn elementwise(&self, op: Op, _ty: Scalar, arguments: &[String]) -> String {
        let name = match op {
            Op::AddSaturating => "add_sat",
            Op::SubtractSaturating => "sub_sat",
            _ => op.into(),
        };
        format!("__builtin_elementwise_{name}({})", arguments.join(", "))
    }

    /// `vector` with each element converted, which gives the type `to`.
    fn convert(&self, vector: &str, _from: Type, to: Type) -> String {
        format!("__builtin_convertvector({vector}, {})", spelling(to))
    }

    /// A number of type `ty`, as the language's vectors and functions take it.
    fn to_library(&self, _ty: Scalar, number: String) -> String {
        number
    }

    /// The reverse.
    fn to_native(&self, _ty: Scalar, number: String) -> String {
        number
    }

    fn atomic(&self, printer: &Printer, call: AtomicCall) -> String;

    fn image_load(&self, printer: &mut Printer, load: &ImageLoad);

    fn image_store(&self, printer: &mut Printer, access: Access, values: &[Expr]);
}

/// The channels of a texel that a statement writes.
#[derive(Clone, Copy)]
struct Access<'a> {
    texel: &'a TexelRef,
    mask: ChannelMask,
}

/// An atomic, with the text of its arguments.
struct AtomicCall<'a> {
    atomic: &'a Atomic,
    /// The variable that holds its address, if its own expression is not to be evaluated again.
    saved_pointer: Option<&'a str>,
    /// A compare-exchange that works [in place](Family::exchanges_in_place) has its variable first.
    operands: &'a [String],
}

impl Language {
    fn dialect(self) -> &'static dyn Dialect {
        match self {
            Self::Hip => &hip::Hip,
            Self::HipApi => &hip_api::HipApi,
            Self::Sycl => &sycl::Sycl,
        }
    }

    /// What every file in it starts with.
    pub fn header(self) -> &'static str {
        match self {
            Self::Hip => "",
            Self::HipApi => "#include <hip/hip_runtime.h>\n\n",
            Self::Sycl => "#include <sycl/sycl.hpp>\n\n",
        }
    }

    /// The extension of its files.
    pub fn extension(self) -> &'static str {
        if self == Self::Sycl { "cpp" } else { "hip" }
    }
}

impl Kernel {
    /// Prints a valid kernel under `name`, for a file of its own.
    pub fn print(&self, name: &str) -> Source {
        let Printer { lines, mut statement_lines, body_lines, dialect, .. } =
            Printer::of(self, name);
        let header = self.language.header();
        statement_lines.iter_mut().for_each(|line| *line += header.lines().count());
        let text = format!("{header}{}\n", lines.join("\n"));
        Source { text, symbol: dialect.symbol(name, false), statement_lines, body_lines }
    }

    /// Its symbol and its source in a namespace called `name`. Kernels of different names can then
    /// share a file and nothing more.
    pub fn print_enclosed(&self, name: &str) -> (String, String) {
        let (header, definitions) = (self.language.header(), self.definitions(name));
        let symbol = self.language.dialect().symbol(name, true);
        (symbol, format!("{header}namespace {name} {{\n{definitions}}}\n"))
    }

    /// All of its source but the header.
    pub(crate) fn definitions(&self, name: &str) -> String {
        Printer::of(self, name).lines.join("\n") + "\n"
    }
}

/// What reports call the channels of an image, which the source has no name for.
pub fn channels_name(language: Language, id: ImageId) -> String {
    image_name(language, id) + ".channels"
}

fn image_name(language: Language, ImageId(id): ImageId) -> String {
    if language.is_bare() { format!("images[{id}]") } else { format!("image{id}") }
}

/// The builtin or function of `family` that does `op` on `ty`.
pub fn atomic_name(family: Family, op: AtomicOp, ty: Scalar) -> String {
    match family {
        _ if family.is_builtin() => hip::atomic_builtin(family, op, ty),
        Family::Sycl | Family::SyclGlobal | Family::SyclLocal => sycl::atomic_name(family, op),
        _ => hip_api::atomic_function(family, op),
    }
}

struct Printer<'a> {
    kernel: &'a Kernel,
    dialect: &'static dyn Dialect,
    lines: Vec<String>,
    depth: usize,
    statement_lines: Vec<usize>,
    body_lines: usize,
    locals: Locals,
    temporaries: usize,
}

/// What a function reaches beyond its own variables. A helper receives it after its parameters.
#[derive(PartialEq, Eq)]
struct Captures {
    arrays: BTreeSet<ArrayId>,
    images: BTreeSet<ImageId>,
    /// Whether it asks where its thread is, or works with other threads.
    thread: bool,
}

impl<'a> Printer<'a> {
    fn of(kernel: &'a Kernel, name: &str) -> Self {
        let dialect = kernel.language.dialect();
        let mut printer = Self {
            kernel,
            dialect,
            lines: Vec::new(),
            depth: 0,
            statement_lines: Vec::new(),
            body_lines: 0,
            locals: Locals::default(),
            temporaries: 0,
        };
        dialect.declarations(kernel, name).into_iter().for_each(|it| printer.paragraph(it));
        printer.paragraph(printer.file_scope_declarations());
        for (index, helper) in kernel.helpers.iter().enumerate() {
            printer.helper(index, helper);
        }
        printer.locals = Locals::of(&[], &kernel.body);
        dialect.entry(&mut printer, name);
        printer
    }

    fn line(&mut self, text: impl AsRef<str>) {
        let line = format!("{}{}", "  ".repeat(self.depth), text.as_ref());
        self.lines.push(line.trim_end().into());
    }

    fn paragraph(&mut self, lines: Vec<String>) {
        if !lines.is_empty() {
            self.lines.extend(lines);
            self.line("");
        }
    }

    fn temporary(&mut self, stem: &str) -> String {
        self.temporaries += 1;
        format!("{stem}{}", self.temporaries - 1)
    }

    fn array(&self, id: ArrayId) -> String {
        array_name(id, &self.kernel[id])
    }

    fn captures(&self, helper: &Helper) -> Captures {
        let reached = self.kernel.reachable(&helper.body);
        let nodes = || reached.iter().flat_map(|stmt| stmt.operands()).flat_map(Expr::nodes);
        let is_passed = |&id: &ArrayId| {
            let declaration = &self.kernel[id].declaration;
            !declaration.is_local()
                && !matches!(declaration, Declaration::FileScope | Declaration::Constant(_))
        };
        Captures {
            arrays: nodes().filter_map(Expr::array).filter(is_passed).collect(),
            images: reached.iter().filter_map(|it| it.texel()).flat_map(TexelRef::images).collect(),
            thread: reached.contains(&&Stmt::Barrier)
                || nodes().any(|it| matches!(it, Expr::Id(_)) || it.is_wave_operation()),
        }
    }

    /// The declaration and the name of each parameter that passes `captures`.
    fn parameters(&self, captures: &Captures) -> (Vec<String>, Vec<String>) {
        let array = |&id: &ArrayId| {
            let is_restricted = self.kernel[id].declaration == Declaration::Restricted;
            let pointer = if is_restricted { "* __restrict__" } else { "*" };
            (spelling(self.kernel[id].declared_type()) + pointer, self.array(id))
        };
        let arrays = captures.arrays.iter().map(array);
        let context = self
            .dialect
            .context(self.kernel, captures)
            .into_iter()
            .map(|(ty, name)| (ty.into(), name));
        arrays.chain(context).map(|(ty, name)| (format!("{ty} {name}"), name)).unzip()
    }

    /// [`Printer::parameters`] for what the host passes.
    fn kernel_parameters(&self) -> (Vec<String>, Vec<String>) {
        self.parameters(&Captures {
            arrays: self.kernel.buffers().map(|(id, _)| id).collect(),
            images: (0..self.kernel.images.len() as u16).map(ImageId).collect(),
            thread: false,
        })
    }

    fn helper(&mut self, index: usize, helper: &Helper) {
        self.locals = Locals::of(&helper.parameters, &helper.body);
        let attributes = self.dialect.helper_attributes(helper.inlining);
        let own = helper.parameters.iter().map(|&it| self.locals.declaration(it));
        let parameters = own.chain(self.parameters(&self.captures(helper)).0).collect();
        let result = spelling(helper.result);
        self.header(&format!("static {attributes}{result} f{index}"), parameters);
        self.body(&self.local_declarations(&helper.body), &helper.body);
        self.line("");
    }

    /// Prints the kernel's body. `in_lds` declares an array in LDS, given its type, name and length.
    fn kernel_body(&mut self, in_lds: impl Fn(&str, &str, u32) -> String) {
        let kernel = self.kernel;
        let declarations = kernel.arrays().flat_map(|(id, array)| match array.space {
            Space::Lds if array.declaration == Declaration::Usual => {
                vec![in_lds(type_name(array.element), &self.array(id), array.len)]
            }
            Space::Private if !array.declaration.is_local() => self.private_declaration(id),
            _ => Vec::new(),
        });
        self.body(
            &Vec::from_iter(declarations.chain(self.local_declarations(&kernel.body))),
            &kernel.body,
        );
    }

    fn header(&mut self, start: &str, parameters: Vec<String>) {
        const PER_LINE: usize = 4;
        if parameters.len() <= PER_LINE {
            return self.line(format!("{start}({}) {{", parameters.join(", ")));
        }
        self.line(format!("{start}("));
        let rows: Vec<String> = parameters.chunks(PER_LINE).map(|row| row.join(", ")).collect();
        let text = rows.join(",\n") + ") {";
        text.lines().for_each(|row| self.line(format!("    {row}")));
    }

    fn body(&mut self, arrays: &[String], body: &[Stmt]) {
        let first_line = self.lines.len();
        self.depth += 1;
        self.thread_ids(body);
        arrays.iter().for_each(|declaration| self.line(declaration));
        for variable in self.locals.hoisted() {
            let zero = if variable.ty.is_compound() { "{}" } else { "0" };
            self.line(format!("{} = {zero};", self.locals.declaration(variable)));
        }
        body.iter().for_each(|stmt| self.statement(stmt));
        self.depth -= 1;
        self.body_lines += self.lines.len() - first_line;
        self.line("}");
    }

    fn thread_ids(&mut self, body: &[Stmt]) {
        let uses = |id| {
            let operands = crate::syntax::statements(body).flat_map(Stmt::operands);
            operands.flat_map(Expr::nodes).any(|node| *node == Expr::Id(id))
        };
        for id in [Id::Item, Id::Group, Id::Global].into_iter().filter(|&id| uses(id)) {
            let value = self.dialect.id(id, self.kernel).unwrap_or_else(|| self.global_id(uses));
            self.line(format!("unsigned {} = {value};", id_name(id)));
        }
    }

    /// The thread's number in the grid, from the other two ids. Those that `is_declared` have a name.
    fn global_id(&self, is_declared: impl Fn(Id) -> bool) -> String {
        let [item, group] = [Id::Item, Id::Group].map(|id| match is_declared(id) {
            true => id_name(id).into(),
            false => self.dialect.id(id, self.kernel).unwrap_or_default(),
        });
        let group = if group.contains(' ') { format!("({group})") } else { group };
        format!("{group} * {} + {item}", self.kernel.grid.block)
    }
}

/// The number of a thread or a group, given its position `along` each axis of this `extent`.
fn linear_id([x, y, z]: [u32; 3], along: impl Fn(char) -> String) -> String {
    let outer_axes = [('y', y, x), ('z', z, x * y)].into_iter().filter(|&(_, size, _)| size > 1);
    outer_axes
        .fold(along('x'), |sum, (axis, _, stride)| format!("{sum} + {stride} * {}", along(axis)))
}

fn id_name(id: Id) -> &'static str {
    match id {
        Id::Item => "t",
        Id::Group => "group",
        Id::Global => "g",
    }
}
