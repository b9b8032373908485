//! Arrays, and plain accesses that cannot race: to inputs that nothing writes, to elements that one
//! thread owns, and to other threads' elements between two barriers.

mod access;
mod pointer;

use std::collections::BTreeMap;

use super::{Builder, Divergent, ExprSpec, Feature, Role, Uniformity, WaveUniform, unsigned};
use crate::syntax::{
    Array, ArrayId, ArrayRef, Block, Contents, Declaration, Expr, Id, Op, RecordId, Scalar, Space,
    Stmt,
};

const MAX_OWNED_ARRAYS: usize = 8;
/// How many neighbouring elements of an input a thread may read.
const INPUT_OFFSETS: u32 = 8;

/// The arrays made so far, by purpose.
#[derive(Default)]
pub(super) struct Memory {
    shared: BTreeMap<Purpose, ArrayRef>,
    owned: Vec<Owned>,
    /// Gives LDS its first values.
    pub(super) set_up: Block,
    /// Copies LDS to where the host sees it.
    pub(super) copy_out: Block,
}

/// What an array holds, if a kernel has only one array for that.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Purpose {
    Inputs(Scalar, Contents),
    VectorInputs(Scalar, u8),
    Results(Scalar),
    Records(RecordId, Direction),
    Argument(Scalar),
    Table(Scalar),
    Variable(Scalar),
}

/// Each record type has one buffer that is only read, and one that is only written.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Direction {
    In,
    Out,
}

/// An array in which each thread has `each` elements to itself.
#[derive(Clone, Copy)]
pub(super) struct Owned {
    array: ArrayRef,
    space: Space,
    each: u32,
    /// The number of the only function that may name it, if it is on a stack.
    function: Option<u32>,
}

impl Owned {
    /// The element at `within` among those of `thread`, as the array's space numbers threads.
    fn element_of(self, thread: Expr, within: Expr) -> Expr {
        let first =
            if self.each == 1 { thread } else { thread.with(Op::Multiply, unsigned(self.each)) };
        self.array.at(plus(first, within))
    }

    fn own_element(self, within: Expr) -> Expr {
        match self.space {
            Space::Global(_) => self.element_of(Expr::Id(Id::Global), within),
            Space::Lds => self.element_of(Expr::Id(Id::Item), within),
            Space::Private => self.array.at(within),
        }
    }
}

/// The sum of two `unsigned` values, without adding a literal zero.
pub(super) fn plus(left: Expr, right: Expr) -> Expr {
    if right == unsigned(0) { left } else { left.with(Op::Add, right) }
}

impl Builder<'_> {
    pub(super) fn new_array(&mut self, mut array: Array) -> ArrayRef {
        array.access = self.access_for(&array);
        let new = ArrayRef { id: ArrayId(self.kernel.arrays.len() as u16), element: array.element };
        self.kernel.arrays.push(array);
        new
    }

    /// The one array for `purpose`, which is declared when it is first needed.
    pub(super) fn array_for(&mut self, purpose: Purpose) -> ArrayRef {
        if let Some(&array) = self.memory.shared.get(&purpose) {
            return array;
        }
        let threads = self.kernel.grid.threads();
        let buffer = |contents, ty, len| Array::new(Space::Global(contents), ty, len);
        let array = match purpose {
            Purpose::Inputs(ty, contents) => {
                let is_restricted = self.sometimes(Feature::Hints, 3);
                let declaration =
                    if is_restricted { Declaration::Restricted } else { Declaration::Usual };
                Array { declaration, ..buffer(contents, ty, threads.max(64) + INPUT_OFFSETS) }
            }
            Purpose::VectorInputs(ty, width) => {
                buffer(Contents::Any, ty, threads * u32::from(width))
            }
            Purpose::Results(ty) => buffer(Contents::Blank, ty, 0),
            Purpose::Records(id, _) => buffer(Contents::Records(id), Scalar::U8, threads),
            Purpose::Argument(ty) => self.argument(ty),
            Purpose::Table(ty) => self.table(ty),
            Purpose::Variable(ty) => self.device_variable(ty),
        };
        let array = self.new_array(array);
        *self.memory.shared.entry(purpose).or_insert(array)
    }

    pub(super) fn with_memory_set_up_and_observed(&mut self, body: Block) -> Block {
        let owned = std::mem::take(&mut self.memory.owned);
        let private = self.observe_owned(owned);
        let mut whole = std::mem::take(&mut self.memory.set_up);
        whole.extend((!whole.is_empty()).then_some(Stmt::Barrier));
        whole.extend(body.into_iter().chain(private));
        whole.extend((!self.memory.copy_out.is_empty()).then_some(Stmt::Barrier));
        whole.append(&mut self.memory.copy_out);
        whole
    }

    /// Stores the elements of the arrays on the stack of the helper that is being finished.
    pub(super) fn observe_stack(&mut self) -> Block {
        let function = Some(self.function.number);
        let own = self.memory.owned.extract_if(.., |it| it.function == function).collect();
        self.observe_owned(own)
    }

    /// Stores the running thread's elements of those `arrays` that the host does not see.
    fn observe_owned(&mut self, arrays: Vec<Owned>) -> Block {
        let hidden = arrays.into_iter().filter(|it| !matches!(it.space, Space::Global(_)));
        let elements = hidden.flat_map(|it| (0..it.each).map(move |within| (it, unsigned(within))));
        elements
            .map(|(it, within)| self.observe(it.own_element(within).load(), it.array.element))
            .collect()
    }

    /// A pointer to an element that no other statement and no other thread touches.
    pub(super) fn result_slot(&mut self, ty: Scalar) -> Expr {
        let array = self.array_for(Purpose::Results(ty));
        let len = &mut self.kernel.arrays[usize::from(array.id.0)].len;
        let start = std::mem::replace(len, *len + self.kernel.grid.threads());
        array.at(plus(Expr::Id(Id::Global), unsigned(start)))
    }

    pub(super) fn input(&mut self, ty: Scalar, spec: ExprSpec) -> Expr {
        // A helper is passed its buffers, and to the compiler every argument is divergent.
        if self.function.number > 0 && spec.uniformity < Divergent && self.rng.one_in(2) {
            return self.value_of_group(ty);
        }
        // A table cannot keep to the small floats that an input has.
        let is_invariant = [Feature::KernelArguments, Feature::GlobalVariables]
            .iter()
            .any(|&it| self.sometimes(it, 6));
        match is_invariant && !self.is_kept_small(ty) {
            true => self.invariant_input(ty, spec),
            false => self.input_of(Contents::Any, ty, spec),
        }
    }

    /// A small number that follows from the group's id.
    fn value_of_group(&mut self, ty: Scalar) -> Expr {
        plus(Expr::Id(Id::Group), unsigned(self.rng.below(3))).with(Op::And, unsigned(7)).cast(ty)
    }

    /// The buffer of such inputs, which nothing writes.
    pub(super) fn input_array(&mut self, contents: Contents, ty: Scalar) -> ArrayRef {
        self.array_for(Purpose::Inputs(ty, contents))
    }

    pub(super) fn vector_input(&mut self, ty: Scalar, width: u8, uniformity: Uniformity) -> Expr {
        let array = self.array_for(Purpose::VectorInputs(ty, width));
        let index = if self.rng.one_in(4) {
            unsigned(self.rng.below(INPUT_OFFSETS))
        } else {
            self.thread_id(uniformity)
        };
        let first = index.with(Op::Multiply, unsigned(width.into()));
        Expr::apply(Op::VectorLoad(width), [array.at(first)])
    }

    pub(super) fn input_of(&mut self, contents: Contents, ty: Scalar, spec: ExprSpec) -> Expr {
        let array = self.input_array(contents, ty);
        let shift = unsigned(self.rng.below(INPUT_OFFSETS));
        let counters = self
            .function
            .locals
            .iter()
            .filter(|it| it.role == Role::LoopCounter && it.uniformity <= spec.uniformity);
        if let Some(counter) = self.rng.pick_any(counters).filter(|_| self.rng.one_in(3)) {
            return array.at(plus(Expr::Variable(counter.variable), shift)).load();
        }
        let index = match self.rng.below(8) {
            0..6 if spec.uniformity == Divergent => plus(self.thread_id(Divergent), shift),
            0..5 => shift,
            5 | 6 => plus(self.thread_id(spec.uniformity.min(WaveUniform)), shift),
            _ => self.below(64, spec.deeper()),
        };
        array.at(index).load()
    }

    pub(super) fn shared_space(&mut self, contents: Contents) -> Space {
        if self.sometimes(Feature::Lds, 3) { Space::Lds } else { Space::Global(contents) }
    }

    pub(super) fn any_space(&mut self) -> Space {
        let private =
            self.sometimes(Feature::PrivateArrays, 3) || self.sometimes(Feature::StackArrays, 3);
        if private { Space::Private } else { self.shared_space(Contents::Any) }
    }

    /// An array in `space` whose elements threads own. A `fresh` one is new while there is room,
    /// since the ordering check is sharpest where an address has just one atomic.
    pub(super) fn owned(&mut self, ty: Scalar, space: Space, fresh: bool) -> Owned {
        let visible = self
            .memory
            .owned
            .iter()
            .filter(|it| it.function.is_none_or(|it| it == self.function.number));
        let fitting = visible.filter(|it| it.array.element == ty && it.space == space);
        let is_full = self.memory.owned.len() >= MAX_OWNED_ARRAYS;
        if let Some(&existing) = self.rng.pick_any(fitting).filter(|_| is_full || !fresh) {
            return existing;
        }
        let (each, owners) = match space {
            Space::Global(_) => (self.rng.pick(&[1, 2, 2, 4]), self.kernel.grid.threads()),
            Space::Lds => (self.rng.pick(&[1, 2, 2]), self.kernel.grid.block),
            Space::Private => (self.rng.pick(&[2, 3, 4, 4, 5, 8, 12]), 1),
        };
        self.new_owned(ty, space, each, owners)
    }

    fn new_owned(&mut self, ty: Scalar, space: Space, each: u32, owners: u32) -> Owned {
        let declaration = self.declaration_for(space);
        let function = declaration.is_local().then_some(self.function.number);
        let array = self.new_array(Array { declaration, ..Array::new(space, ty, each * owners) });
        let owned = Owned { array, space, each, function };
        for within in (0..each).filter(|_| space == Space::Lds) {
            let value = self.first_value(Contents::Any, ty);
            self.memory.set_up.push(Stmt::store(owned.own_element(unsigned(within)), value));
        }
        self.memory.owned.push(owned);
        owned
    }

    /// A divergent input that mentions no variable, for use before the kernel's body.
    pub(super) fn first_value(&mut self, contents: Contents, ty: Scalar) -> Expr {
        let function = std::mem::take(&mut self.function);
        let spec = ExprSpec { uniformity: Divergent, depth: 0, wave_operations: false };
        let value = self.input_of(contents, ty, spec);
        self.function = function;
        value
    }

    /// Mostly a type that some owned array has already, so that loads meet earlier stores.
    pub(super) fn memory_type(&mut self) -> Scalar {
        let existing = self.rng.pick_any(self.memory.owned.iter().map(|it| it.array.element));
        existing.filter(|_| !self.rng.one_in(4)).unwrap_or_else(|| self.any_type())
    }
}
