//! A kernel that is ready to run, and the way back from its sites to its text.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::OnceLock;

use wavesmith_device::Site;
use wavesmith_ir_text::Entity;

use crate::arith::{Denormals, Flushing};
use crate::program::{Op, Program};
use crate::{Function, Header, Module, SourcePosition};

/// An explicit parameter of a kernel.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parameter {
    /// Its name without `%`, which is a number unless the compiler kept names.
    pub name: String,
    /// Its type in the IR; for a `byref` struct, the struct's.
    pub ty: String,
    /// What a launch must give for it.
    pub kind: ParameterKind,
    /// The scalars that it is made of, in order; none if there are over 4,096.
    pub leaves: Vec<Leaf>,
}

/// A scalar within a parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Leaf {
    /// Its distance in bytes from the parameter's start.
    pub offset: usize,
    /// Its bytes.
    pub size: usize,
    /// What it holds.
    pub kind: LeafKind,
}

/// What a [`Leaf`] holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LeafKind {
    /// An integer of either signedness, a pointer into LDS or private memory, or a buffer resource.
    Integer,
    /// A float.
    Float,
    /// A pointer that can lead to global memory.
    Pointer,
}

/// What a launch must give for a parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParameterKind {
    /// A buffer or images.
    Pointer,
    /// Four bytes: a place in the LDS that the launch adds to the kernel's own.
    LdsPointer,
    /// A scalar, vector or struct.
    Value {
        /// Its bytes.
        size: usize,
    },
}

/// A variable in the LDS of each group.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LdsVariable {
    /// Its name without `@`.
    pub name: String,
    /// Where the interpreter puts it. The back end has a layout of its own.
    pub offset: usize,
    /// Its bytes. A dynamic array has none of its own: the launch gives it its size.
    pub size: usize,
}

/// Where a site came from.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Origin<'m> {
    pub line: usize,
    pub text: &'m str,
    pub operation: &'m str,
}

/// A kernel with the functions and variables that it reaches.
#[derive(Debug)]
pub struct Kernel<'m> {
    pub(crate) module: &'m Module,
    pub(crate) program: Program,
    pub(crate) origins: Vec<Origin<'m>>,
    /// The definition of each routine.
    pub(crate) definitions: Vec<&'m Entity>,
    pub(crate) parameters: Vec<Parameter>,
    pub(crate) lds_variables: Vec<LdsVariable>,
    pub(crate) denormals: Denormals,
    pub(crate) digest: OnceLock<u64>,
}

/// A kernel that knows the operands of its instructions, and is slower for it.
#[derive(Debug)]
pub struct ObservableKernel<'m>(pub(crate) Kernel<'m>);

impl<'m> ObservableKernel<'m> {
    /// The kernel itself.
    pub fn kernel(&self) -> &Kernel<'m> {
        &self.0
    }
}

impl<'m> Kernel<'m> {
    /// Its explicit parameters.
    pub fn parameters(&self) -> &[Parameter] {
        &self.parameters
    }

    /// Its signature as written, with the attributes of its parameters.
    pub fn header(&self) -> Header<'m> {
        Header::read(self.module, self.definitions[0])
    }

    /// The LDS variables that it reaches.
    pub fn lds_variables(&self) -> &[LdsVariable] {
        &self.lds_variables
    }

    /// The size of its groups along x, y and z, if `!reqd_work_group_size` fixes that.
    pub fn required_block(&self) -> Option<[u32; 3]> {
        let header = self.module.source(&self.definitions[0].header);
        let node = self.module.node_after(header, "!reqd_work_group_size !")?;
        let mut sizes = node.split([' ', ',', '}']).filter_map(|it| it.parse().ok());
        Some(std::array::from_fn(|_| sizes.next().unwrap_or(1)))
    }

    /// Whether it or a function that it calls has one loop inside another.
    pub fn has_nested_loops(&self) -> bool {
        self.program.has_nested_loops
    }

    /// What it holds that the interpreter cannot execute, whether or not a launch reaches that.
    pub fn unsupported(&self) -> impl Iterator<Item = &str> {
        self.program.ops.iter().filter_map(|op| match op {
            Op::Unsupported(construct) => Some(construct.as_str()),
            _ => None,
        })
    }

    /// Whether its denormal mode lets a `float` be flushed.
    pub fn may_flush_floats(&self) -> bool {
        self.denormals.float != Flushing::Kept
    }

    /// How many sites it has.
    pub fn site_count(&self) -> usize {
        self.origins.len()
    }

    /// The line of an instruction in the module's text, counted from 1.
    pub fn line(&self, site: Site) -> usize {
        self.origins[site.0 as usize].line
    }

    fn routine_at(&self, site: Site) -> usize {
        self.program.routines.partition_point(|it| it.entry <= site) - 1
    }

    /// The symbol of the function that holds an instruction.
    pub fn function_at(&self, site: Site) -> &'m str {
        &self.definitions[self.routine_at(site)].symbol
    }

    /// The line of an instruction in `original`, the text that LLVM read before it printed this
    /// module. An instruction has none if it is unnamed and LLVM added or removed others.
    pub fn line_in(&self, original: &Module, site: Site) -> Option<usize> {
        let routine = self.routine_at(site);
        let index = (site.0 - self.program.routines[routine].entry.0) as usize;
        let function = self.definitions[routine];
        let ours = self.module.results(function);
        let theirs = original.results(original.definition_of(&function.symbol)?);
        let same = match ours[index] {
            _ if ours.len() == theirs.len() => &theirs[index],
            (_, None) => return None,
            (_, name) => theirs.iter().find(|it| it.1 == name)?,
        };
        Some(same.0)
    }

    /// The text of an instruction.
    pub fn text(&self, site: Site) -> &'m str {
        self.origins[site.0 as usize].text
    }

    /// Where an instruction came from, if the module has line tables.
    pub fn source_position(&self, site: Site) -> Option<SourcePosition> {
        self.module.source_position(self.text(site))
    }

    /// The kind of an instruction, such as `add`, `atomicrmw fadd` or `llvm.amdgcn.ballot`.
    pub fn operation(&self, site: Site) -> &'m str {
        self.origins[site.0 as usize].operation
    }

    /// A hash of all that execution depends on. Kernels with the same digest give the same
    /// [`crate::Interpretation`], sites included. It is not meant to be stored.
    pub fn digest(&self) -> u64 {
        let hash = || BuildHasherDefault::<DefaultHasher>::default().hash_one(&self.program);
        *self.digest.get_or_init(hash)
    }

    /// The kernel, then the definitions that it reaches, then the declarations that they call.
    pub fn functions(&self) -> Vec<Function<'m>> {
        let defined = self.definitions.iter().zip(&self.program.routines);
        let mut functions: Vec<_> = defined
            .map(|(definition, routine)| {
                Function::read(self.module, definition, Some(routine.entry))
            })
            .collect();
        let mut callees: Vec<_> = functions
            .iter()
            .flat_map(|function| &function.calls)
            .filter_map(|call| self.module.definition(call.callee))
            .filter(|callee| !callee.has_body())
            .collect();
        callees.sort_by_key(|callee| callee.header.line);
        callees.dedup_by_key(|callee| callee.header.line);
        functions.extend(callees.iter().map(|callee| Function::read(self.module, callee, None)));
        functions
    }
}
