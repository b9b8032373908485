//! Prints the declarations of arrays, and the accesses that an array has a spelling of its own for.

use super::hip::{buffer_load, buffer_store};
use super::{Printer, literal, type_name};
use crate::syntax::{Access, Array, ArrayId, Constant, Contents, Declaration, Expr, Space, Stmt};

const VALUES_PER_LINE: usize = 4;

impl Printer<'_> {
    /// What the arrays need before the first function.
    pub(super) fn file_scope_declarations(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for (id, Array { element, len, declaration, .. }) in self.kernel.arrays() {
            let (ty, name, number) = (type_name(*element), self.array(id), id.0);
            match declaration {
                Declaration::FileScope => {
                    lines.push(format!("__attribute__((shared)) {ty} {name}[{len}];"))
                }
                Declaration::DeviceVariable => {
                    let threads = self.kernel.grid.threads();
                    lines.push(format!(
                        "__attribute__((device)) {ty} variable{number}[{threads}][{len}];"
                    ));
                }
                Declaration::Argument if *len > 1 => {
                    lines.push(format!("struct Argument{number} {{ {ty} elements[{len}]; }};"));
                }
                Declaration::Constant(values) => {
                    lines.push(format!("__attribute__((constant)) {ty} {name}[{len}] = {{"));
                    lines.extend(values.chunks(VALUES_PER_LINE).map(|row| {
                        let literals = row.iter().map(|&it| literal(Constant::new(*element, it)));
                        format!("    {},", Vec::from_iter(literals).join(", "))
                    }));
                    lines.push("};".into());
                }
                _ => {}
            }
        }
        lines
    }

    /// The kernel's parameters that are passed by value.
    pub(super) fn value_parameters(&self) -> impl Iterator<Item = String> {
        self.kernel.arguments().map(|(ArrayId(number), array)| match array.len {
            1 => format!("{} argument{number}", type_name(array.element)),
            _ => format!("Argument{number} argument{number}"),
        })
    }

    /// The declarations of the arrays on the stack of the function with this `body`.
    pub(super) fn local_declarations(&self, body: &[Stmt]) -> Vec<String> {
        let ids = self.kernel.locals_of(body).into_iter();
        ids.flat_map(|id| self.private_declaration(id)).collect()
    }

    /// The lines with which a function declares a private array, unless no function does.
    pub(super) fn private_declaration(&self, id: ArrayId) -> Vec<String> {
        let Array { element, len, declaration, .. } = &self.kernel[id];
        let (ty, name, number) = (type_name(*element), self.array(id), id.0);
        match declaration {
            Declaration::Constant(_) => Vec::new(),
            Declaration::Argument if *len == 1 => {
                vec![format!("{ty}* {name} = &argument{number};")]
            }
            Declaration::Argument => vec![format!("{ty}* {name} = argument{number}.elements;")],
            Declaration::DeviceVariable => {
                vec![format!("{ty}* {name} = variable{number}[{}];", self.global_id(|_| false))]
            }
            Declaration::Alloca => vec![
                format!(
                    "{ty}* {name} = ({ty}*)__builtin_alloca(({len} + __builtin_amdgcn_workgroup_id_x()) * sizeof({ty}));"
                ),
                format!("for (int i = 0; i < {len}; i++) {name}[i] = 0;"),
            ],
            _ => vec![format!("{ty} {name}[{len}] = {{}};")],
        }
    }

    /// The load through `pointer`, if its array is not accessed plainly.
    pub(super) fn special_load(&self, pointer: &Expr) -> Option<String> {
        Some(match self.kernel.access_through(pointer) {
            Access::Plain | Access::DirectToLds => return None,
            Access::Nontemporal => format!("__builtin_nontemporal_load({})", self.text(pointer)),
            buffer => buffer_load(self, buffer, pointer)?,
        })
    }

    /// The same for a store of `value`.
    pub(super) fn special_store(&self, pointer: &Expr, value: &str) -> Option<String> {
        Some(match self.kernel.access_through(pointer) {
            Access::Plain | Access::DirectToLds => return None,
            Access::Nontemporal => {
                format!("__builtin_nontemporal_store({value}, {})", self.text(pointer))
            }
            buffer => buffer_store(self, buffer, pointer, value)?,
        })
    }
}

/// What the source calls an array.
pub fn array_name(id: ArrayId, array: &Array) -> String {
    let role = match array.space {
        Space::Global(Contents::Blank) => "out",
        Space::Global(_) => "buf",
        Space::Lds => "lds",
        Space::Private if matches!(array.declaration, Declaration::Constant(_)) => "table",
        Space::Private => "own",
    };
    format!("{role}{}", id.0)
}
