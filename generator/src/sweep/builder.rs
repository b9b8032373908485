//! Puts cells together into a kernel. Each cell has its own variables and its own part of each array,
//! so that no pass can share work between two of them.

use super::table::Table;
use crate::Kernel;
use crate::syntax::{
    Array, ArrayId, ArrayRef, Block, Contents, Expr, Grid, Id, Image, ImageId, Language, Op,
    Scalar, Space, Stmt, Type, Variable,
};
use crate::validate::MAX_ELEMENTS;

/// Each slice starts at a multiple of this many elements, so that a vector can be loaded from it.
const ALIGNMENT: u32 = 8;

pub(super) const THREAD: Expr = Expr::Id(Id::Global);

pub(super) fn unsigned(value: u32) -> Expr {
    Expr::constant(Scalar::U32, value.into())
}

/// Whether the thread's number has any of the bits of `mask`.
pub(super) fn thread_has(mask: u32) -> Expr {
    THREAD.with(Op::And, unsigned(mask)).with(Op::NotEqual, unsigned(0))
}

/// One cell's part of an array.
#[derive(Clone, Copy)]
pub(super) struct Slice {
    pub array: ArrayRef,
    pub start: u32,
}

impl Slice {
    pub fn at(self, index: Expr) -> Expr {
        self.array.at(match (self.start, index) {
            (0, index) => index,
            (start, Expr::Constant(index)) => unsigned(start + index.bits as u32),
            (start, index) => index.with(Op::Add, unsigned(start)),
        })
    }
}

pub(super) struct Builder {
    pub kernel: Kernel,
    pub tables: Vec<Table>,
    /// What comes before every cell. Only there, before any store, does a uniform load become scalar.
    uniform_loads: Block,
    /// Gives LDS its first values, before a barrier.
    pub set_up: Block,
    /// Copies LDS to where the host sees it, after another.
    pub copy_out: Block,
    variables: u16,
}

impl Builder {
    pub fn new(language: Language, grid: Grid) -> Self {
        let kernel = Kernel { language, grid, ..Kernel::default() };
        let (tables, uniform_loads, set_up, copy_out) = Default::default();
        Self { kernel, tables, uniform_loads, set_up, copy_out, variables: 0 }
    }

    pub fn finish(self) -> (Kernel, Vec<Table>) {
        let Self { mut kernel, tables, uniform_loads, set_up, copy_out, .. } = self;
        let barrier = Vec::from_iter((!set_up.is_empty()).then_some(Stmt::Barrier));
        let body = std::mem::take(&mut kernel.body);
        kernel.body = [uniform_loads, set_up, barrier.clone(), body, barrier, copy_out].concat();
        (kernel, tables)
    }

    pub fn threads(&self) -> u32 {
        self.kernel.grid.threads()
    }

    pub fn push(&mut self, stmt: Stmt) {
        self.kernel.body.push(stmt);
    }

    pub fn variable(&mut self, ty: impl Into<Type>) -> Variable {
        self.variables += 1;
        Variable { id: self.variables - 1, ty: ty.into() }
    }

    pub fn image(&mut self, image: Image) -> ImageId {
        self.kernel.images.push(image);
        ImageId(self.kernel.images.len() as u16 - 1)
    }

    /// The elements of `wanted`, at the end of an array that is like it in all but its length.
    pub fn slice(&mut self, wanted: Array) -> Slice {
        let arrays = &mut self.kernel.arrays;
        let has_room = |it: &Array| {
            Array { len: wanted.len, ..it.clone() } == wanted
                && it.len.next_multiple_of(ALIGNMENT) + wanted.len <= MAX_ELEMENTS
        };
        let at = arrays.iter().position(has_room).unwrap_or_else(|| {
            arrays.push(Array { len: 0, ..wanted.clone() });
            arrays.len() - 1
        });
        let start = arrays[at].len.next_multiple_of(ALIGNMENT);
        arrays[at].len = start + wanted.len;
        Slice { array: ArrayRef { id: ArrayId(at as u16), element: wanted.element }, start }
    }

    pub fn global(&mut self, contents: Contents, ty: Scalar, len: u32) -> Slice {
        self.slice(Array::new(Space::Global(contents), ty, len))
    }

    /// An input that differs between threads.
    pub fn divergent(&mut self, contents: Contents, ty: Scalar) -> Expr {
        self.global(contents, ty, self.threads()).at(THREAD).load()
    }

    /// An input that is the same in all threads.
    pub fn uniform(&mut self, contents: Contents, ty: Scalar) -> Expr {
        let (variable, pointer) = (self.variable(ty), self.global(contents, ty, 1).at(unsigned(0)));
        self.uniform_loads.push(Stmt::assign(variable, pointer.load()));
        Expr::Variable(variable)
    }

    /// A pointer to where the thread leaves a result.
    pub fn result(&mut self, ty: Scalar) -> Expr {
        self.global(Contents::Blank, ty, self.threads()).at(THREAD)
    }

    /// The store of `value` as a result.
    pub fn observe(&mut self, value: Expr) -> Stmt {
        let ty = storable(&value);
        Stmt::store(self.result(ty), value.cast(ty))
    }
}

/// The type in which memory can hold `value`, or each of its elements.
pub(super) fn storable(value: &Expr) -> Scalar {
    value.ty().and_then(Type::element).filter(|&it| it != Scalar::Bool).unwrap_or(Scalar::U32)
}
