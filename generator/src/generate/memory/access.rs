//! The statements that load and store the elements that threads own.

use super::{MAX_OWNED_ARRAYS, plus};
use crate::generate::{Builder, Divergent, Feature, GroupUniform, Position, unsigned};
use crate::syntax::{
    Access, Array, Block, Contents, Expr, Id, Op, Scalar, Space, Stmt, Target, Type,
};

impl Builder<'_> {
    pub(in crate::generate) fn owned_load(&mut self, at: Position) -> Block {
        let ty = self.memory_type();
        let op = if self.sometimes(Feature::Volatile, 3) { Op::VolatileLoad } else { Op::Load };
        let value = Expr::apply(op, [self.owned_pointer(ty, at)]);
        vec![Stmt::assign(self.result_variable(ty, at), value)]
    }

    pub(in crate::generate) fn owned_store(&mut self, at: Position) -> Block {
        let ty = self.memory_type();
        let pointer = self.owned_pointer(ty, at);
        let target = Target::Memory { pointer, volatile: self.sometimes(Feature::Volatile, 3) };
        vec![Stmt::Assign { target, value: self.operand(ty, at) }]
    }

    /// Loads and stores at uniform addresses, by one thread of each group. Such a load can be scalar.
    pub(in crate::generate) fn group_accesses(&mut self, at: Position) -> Block {
        let (ty, each) = (self.memory_type(), self.rng.pick(&[2, 2, 4]));
        let len = each * self.kernel.grid.groups;
        let array = self.new_array(Array::new(Space::Global(Contents::Any), ty, len));
        let inner = Position { wave_operations: false, ..at.under(Divergent) };
        let (outer, mut block) = (self.function.locals.len(), Block::new());
        for _ in 0..self.rng.range(2..=4) {
            let within = self.below(each, inner.spec(GroupUniform, 0));
            let element =
                array.at(plus(Expr::Id(Id::Group).with(Op::Multiply, unsigned(each)), within));
            block.push(match block.is_empty() || self.rng.one_in(2) {
                true => Stmt::assign(self.define(ty, Divergent), element.load()),
                false => Stmt::store(element, self.operand(ty, inner)),
            });
        }
        block.extend(self.observe_locals(outer, inner));
        let owner = unsigned(self.rng.below(self.kernel.grid.block));
        vec![Stmt::when(Expr::Id(Id::Item).with(Op::Equal, owner), block)]
    }

    /// Copies an input straight into the thread's word of LDS, and may read it at once.
    pub(in crate::generate) fn load_to_lds(&mut self, at: Position) -> Block {
        let targets = self
            .memory
            .owned
            .iter()
            .filter(|it| self.kernel[it.array.id].access == Access::DirectToLds);
        let is_full = self.memory.owned.len() >= MAX_OWNED_ARRAYS;
        let target = match self.rng.pick_any(targets).copied() {
            Some(existing) if is_full || self.rng.one_in(2) => existing,
            _ => {
                let ty = self.rng.pick(&Access::LDS_WORDS);
                let ty =
                    if ty.is_float() && !self.swarm.has(Feature::Float) { Scalar::U32 } else { ty };
                let new = self.new_owned(ty, Space::Lds, 1, self.kernel.grid.block);
                self.kernel.arrays[usize::from(new.array.id.0)].access = Access::DirectToLds;
                new
            }
        };
        let (word, ty) = (target.own_element(unsigned(0)), target.array.element);
        let spec = at.spec(self.any_uniformity(), 0);
        let mut block = vec![Stmt::store(word.clone(), self.input_of(Contents::Any, ty, spec))];
        if self.rng.one_in(2) {
            block.push(Stmt::assign(self.result_variable(ty, at), word.load()));
        }
        block
    }

    pub(in crate::generate) fn pointer_definition(&mut self, at: Position) -> Block {
        let ty = self.memory_type();
        let pointer = self.owned_pointer(ty, at);
        let variable = self.define(Type::Pointer(ty), Divergent);
        vec![
            Stmt::assign(variable, pointer),
            Stmt::store(Expr::Variable(variable), self.operand(ty, at)),
        ]
    }

    /// Each thread writes its own element, and between two barriers reads some other thread's.
    pub(in crate::generate) fn exchange(&mut self, at: Position) -> Block {
        let (ty, space) = (self.memory_type(), self.shared_space(Contents::Any));
        let owned = self.owned(ty, space, false);
        let write = Stmt::store(self.pointer_into(owned, at), self.operand(ty, at));
        let block = self.kernel.grid.block;
        let spec = at.spec(self.any_uniformity(), 0);
        let mut thread = match self.rng.below(3) {
            0 => unsigned(block - 1).with(Op::Subtract, Expr::Id(Id::Item)),
            _ => self.below(block, spec),
        };
        if space != Space::Lds {
            thread = Expr::Id(Id::Group).with(Op::Multiply, unsigned(block)).with(Op::Add, thread);
        }
        let value = owned.element_of(thread, unsigned(self.rng.below(owned.each))).load();
        vec![write, Stmt::Barrier, Stmt::assign(self.result_variable(ty, at), value), Stmt::Barrier]
    }
}
