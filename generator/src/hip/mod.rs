//! Prints a kernel as HIP that needs no header.

mod atomic;
mod expr;
mod image;
mod locals;
mod stmt;

use std::collections::BTreeSet;

pub use atomic::{atomic_builtin, scope_argument};
pub use expr::{literal, type_name};

use crate::syntax::{Array, ArrayId, Contents, Expr, Helper, Id, Inlining, Kernel, Space, Stmt};
use locals::Locals;

const BARRIER: &str = r#"static __attribute__((device, always_inline)) inline void barrier() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}"#;

/// A printed kernel.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    /// A whole translation unit.
    pub text: String,
    /// The line, from 1, of each of [`Kernel::statements`].
    pub statement_lines: Vec<usize>,
    /// The lines inside the braces of the kernel and its helpers.
    pub body_lines: usize,
}

/// Prints a valid `kernel` as the `extern "C"` function `name`. All else in the text has internal
/// linkage, so kernels in namespaces of their own can share a file and nothing more.
pub fn print(kernel: &Kernel, name: &str) -> Source {
    let mut printer = Printer {
        kernel,
        lines: Vec::new(),
        depth: 0,
        statement_lines: Vec::new(),
        body_lines: 0,
        locals: Locals::default(),
        temporaries: 0,
    };
    printer.paragraph(image::declarations(kernel));
    if kernel.statements().any(|stmt| *stmt == Stmt::Barrier) {
        printer.paragraph(BARRIER.lines().map(String::from).collect());
    }
    for (index, helper) in kernel.helpers.iter().enumerate() {
        printer.helper(index, helper);
    }
    printer.entry(name);
    let Printer { lines, statement_lines, body_lines, .. } = printer;
    Source { text: lines.join("\n") + "\n", statement_lines, body_lines }
}

/// What the source calls an array.
pub fn array_name(id: ArrayId, array: &Array) -> String {
    let role = match array.space {
        Space::Global(Contents::Blank) => "out",
        Space::Global(_) => "buf",
        Space::Lds => "lds",
        Space::Private => "own",
    };
    format!("{role}{}", id.0)
}

struct Printer<'a> {
    kernel: &'a Kernel,
    lines: Vec<String>,
    depth: usize,
    statement_lines: Vec<usize>,
    body_lines: usize,
    locals: Locals,
    temporaries: usize,
}

/// The kernel's memory that a helper reaches, which it receives after its own parameters.
struct Captures {
    arrays: BTreeSet<ArrayId>,
    images: bool,
}

impl Printer<'_> {
    fn line(&mut self, text: impl AsRef<str>) {
        self.lines.push(format!("{}{}", "  ".repeat(self.depth), text.as_ref()));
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
        let nodes = reached.iter().flat_map(|stmt| stmt.operands()).flat_map(Expr::nodes);
        let arrays = nodes.filter_map(|node| match node {
            Expr::Array(array) => Some(array.id),
            _ => None,
        });
        Captures { arrays: arrays.collect(), images: reached.iter().any(|it| it.texel().is_some()) }
    }

    fn memory_parameters(&self, captures: Captures) -> impl Iterator<Item = String> {
        let arrays = captures.arrays.into_iter();
        let pointer =
            |id: ArrayId| format!("{}* {}", type_name(self.kernel[id].element), self.array(id));
        arrays.map(pointer).chain(captures.images.then(|| "const Descriptor* images".into()))
    }

    fn helper(&mut self, index: usize, helper: &Helper) {
        self.locals = Locals::of(&helper.parameters, &helper.body);
        let attributes = match helper.inlining {
            Inlining::Free => "device",
            Inlining::Never => "device, noinline",
        };
        let own = helper.parameters.iter().map(|&it| self.locals.declaration(it));
        let parameters = own.chain(self.memory_parameters(self.captures(helper))).collect();
        let result = type_name(helper.result);
        self.header(&format!("static __attribute__(({attributes})) {result} f{index}"), parameters);
        self.body(&[], &helper.body);
        self.line("");
    }

    fn entry(&mut self, name: &str) {
        let kernel = self.kernel;
        self.locals = Locals::of(&[], &kernel.body);
        let arrays = kernel.buffers().map(|(id, _)| id).collect();
        let parameters =
            self.memory_parameters(Captures { arrays, images: !kernel.images.is_empty() });
        let parameters = parameters.collect();
        self.header(&format!("extern \"C\" __attribute__((global)) void {name}"), parameters);
        let declarations = kernel.arrays().filter_map(|(id, array)| {
            let declarator =
                format!("{} {}[{}]", type_name(array.element), self.array(id), array.len);
            match array.space {
                Space::Global(_) => None,
                Space::Lds => Some(format!("__attribute__((shared)) {declarator};")),
                Space::Private => Some(format!("{declarator} = {{}};")),
            }
        });
        self.body(&declarations.collect::<Vec<_>>(), &kernel.body);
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
            self.line(format!("{} = 0;", self.locals.declaration(variable)));
        }
        body.iter().for_each(|stmt| self.statement(stmt));
        self.depth -= 1;
        self.body_lines += self.lines.len() - first_line;
        self.line("}");
    }

    fn thread_ids(&mut self, body: &[Stmt]) {
        const ITEM: &str = "__builtin_amdgcn_workitem_id_x()";
        const GROUP: &str = "__builtin_amdgcn_workgroup_id_x()";
        let uses = |id| {
            let operands = crate::syntax::statements(body).flat_map(Stmt::operands);
            operands.flat_map(Expr::nodes).any(|node| *node == Expr::Id(id))
        };
        let (item, group) = (uses(Id::Item), uses(Id::Group));
        if item {
            self.line(format!("unsigned t = {ITEM};"));
        }
        if group {
            self.line(format!("unsigned group = {GROUP};"));
        }
        if uses(Id::Global) {
            let (item, group) =
                (if item { "t" } else { ITEM }, if group { "group" } else { GROUP });
            self.line(format!("unsigned g = {group} * {} + {item};", self.kernel.grid.block));
        }
    }
}
