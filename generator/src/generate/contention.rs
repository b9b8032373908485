//! Atomics of many threads on one element.
//!
//! Their order is not fixed, so a result either goes nowhere, and the operations commute, or goes
//! straight to a log that is checked for a serial order.

use super::memory::plus;
use super::value::wave_in_group;
use super::{Builder, Divergent, Position, unsigned};
use crate::syntax::{
    Array, ArrayRef, AtomicOp, Block, Contents, Expr, Id, Op, Scalar, Scope, Space, Stmt, Target,
    Update, Yield,
};

impl Builder<'_> {
    pub(super) fn contended_atomic(&mut self, at: Position) -> Block {
        let ty = self.atomic_type();
        let logged = at.once && !self.rng.one_in(3);
        let space = self.shared_space(Contents::Any);
        let Some(spelling) = self.spelling(ty, &[space], |it| match it.op {
            // A log names each operation by the value that it saw.
            AtomicOp::Update(_, Yield::New) if logged => false,
            AtomicOp::Update(Update::Exchange | Update::Nand | Update::Inc | Update::Dec, _) => {
                logged
            }
            AtomicOp::Update(..) => true,
            AtomicOp::CompareExchange { .. } => logged,
            AtomicOp::Load | AtomicOp::Store | AtomicOp::Encoded(..) => false,
        }) else {
            return Block::new();
        };
        let sums = matches!(spelling.op, AtomicOp::Update(Update::Add | Update::Sub, _));
        // One float added many times rounds alike in every order, unless the additions are regrouped.
        let rounds = ty.is_float() && sums && !self.config.small_floats && self.rng.one_in(3);
        let contents =
            if ty.is_float() && sums && !rounds { Contents::Summable } else { Contents::Any };
        let space = if space == Space::Lds { space } else { Space::Global(contents) };
        let (pointer, scope) = self.contended_pointer(ty, space, contents, at);
        let operands = match (contents, spelling.op) {
            _ if rounds => vec![Expr::Array(self.input_array(contents, ty)).load()],
            (Contents::Summable, _) => {
                let spec = at.spec(self.any_uniformity(), 0);
                vec![self.input_of(contents, ty, spec)]
            }
            // Few distinct values, so that some compare-exchanges succeed.
            (_, AtomicOp::CompareExchange { .. }) => {
                (0..2).map(|_| self.below(4, at.spec(Divergent, 0)).cast(ty)).collect()
            }
            _ => self.atomic_operands(spelling.op, ty, at),
        };
        // A second atomic lets the log show whether each lane's own order was kept.
        let repeats = if self.rng.one_in(4) { 2 } else { 1 };
        let statement = |_| {
            let atomic = self.atomic(spelling, pointer.clone(), operands.clone(), scope);
            Stmt::Atomic { atomic, result: logged.then(|| Target::at(self.result_slot(ty))) }
        };
        (0..repeats).map(statement).collect()
    }

    /// A pointer that several threads compute alike, and the least scope that holds them all.
    fn contended_pointer(
        &mut self,
        ty: Scalar,
        space: Space,
        contents: Contents,
        at: Position,
    ) -> (Expr, Scope) {
        let grid = self.kernel.grid;
        let (in_lds, waves) = (space == Space::Lds, grid.block.div_ceil(grid.lanes()));
        let (owner, owners, scope) = match self.rng.below(6) {
            0 if in_lds => (wave_in_group(self.lanes()), waves, Scope::Wavefront),
            _ if in_lds => (unsigned(0), 1, Scope::Workgroup),
            0 => {
                let earlier = Expr::Id(Id::Group).with(Op::Multiply, unsigned(waves));
                (plus(earlier, wave_in_group(self.lanes())), grid.groups * waves, Scope::Wavefront)
            }
            1 | 2 => (Expr::Id(Id::Group), grid.groups, Scope::Workgroup),
            _ => (unsigned(0), 1, Scope::Agent),
        };
        let each = self.rng.pick(&[1, 1, 1, 2, 4]);
        let spec = at.spec(self.any_uniformity(), 0);
        let within = self.below(each, spec);
        let index = match owners {
            1 => within,
            _ if each == 1 => owner,
            _ => plus(owner.with(Op::Multiply, unsigned(each)), within),
        };
        (self.contended_array(ty, space, contents, owners * each).at(index), scope)
    }

    /// A new array for contended atomics. One in LDS is given first values and is copied out.
    pub(super) fn contended_array(
        &mut self,
        ty: Scalar,
        space: Space,
        contents: Contents,
        len: u32,
    ) -> ArrayRef {
        let array = self.new_array(Array { contended: true, ..Array::new(space, ty, len) });
        if space == Space::Lds {
            let mine = || array.at(Expr::Id(Id::Item));
            let if_mine =
                |stmt| Stmt::when(Expr::Id(Id::Item).with(Op::Less, unsigned(len)), vec![stmt]);
            let first = match contents {
                Contents::Zero => Expr::whole(ty, 0),
                _ => self.first_value(contents, ty),
            };
            self.memory.set_up.push(if_mine(Stmt::store(mine(), first)));
            if contents != Contents::Zero {
                let last = self.observe(mine().load(), ty);
                self.memory.copy_out.push(if_mine(last));
            }
        }
        array
    }
}
