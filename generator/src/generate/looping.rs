//! Loops: counted ones, and those whose exit depends on a wave operation.

use super::memory::plus;
use super::wave::first_lane_of;
use super::{
    Builder, Divergent, Feature, Local, Position, Role, Uniformity, WaveUniform, unsigned,
};
use crate::syntax::{
    Array, Block, Contents, Expr, Id, Loop, LoopForm, Op, Scalar, Space, Stmt, Target, Variable,
};

/// No loop has more iterations.
const MAX_ITERATIONS: u32 = 8;

impl Position {
    /// Inside a loop that no jump of the blocks within can leave.
    fn in_closed_loop(self, control: Uniformity) -> Self {
        Self { once: false, in_loop: true, continues: None, ..self.under(control).without_exits() }
    }
}

impl Builder<'_> {
    pub(super) fn counted_loop(&mut self, at: Position) -> Block {
        let uniformity = self.any_uniformity();
        let limit = match self.rng.below(4) {
            0 => unsigned(self.rng.range(1..=5)),
            1 => self.below(4, at.spec(uniformity, 1)).with(Op::Add, unsigned(1)),
            _ => self.below(if at.in_loop { 4 } else { 6 }, at.spec(uniformity, 1)),
        };
        let jumps = self.swarm.has(Feature::Jumps).then(|| self.any_uniformity());
        let outer = self.nested(at, uniformity.max(jumps.unwrap_or(uniformity)));
        let mut inner =
            Position { once: false, in_loop: true, breaks: jumps, continues: None, ..outer };
        // After a `continue`, the rest of the body is a block that may leave the loop.
        match self.rng.below(4) {
            0 => inner = Position { continues: jumps, ..inner.without_exits() },
            1 if jumps.is_some() => {
                inner = Position { continues: jumps, wave_operations: false, ..inner }
            }
            _ => {}
        }
        let form = self.rng.pick(&[LoopForm::For, LoopForm::DoWhile]);
        let mut carried = None;
        let mut block = vec![self.build_loop(form, limit, inner, |it, counter| {
            let first = it.rng.one_in(2).then(|| {
                let (value, ty) = it.changing_value(counter, inner);
                Stmt::assign(carried.insert((it.new_variable(ty), ty)).0, value)
            });
            first.into_iter().chain(it.block(inner)).collect()
        })];
        if let Some((variable, ty)) = carried {
            block.push(self.define_user(Expr::Variable(variable), ty, Divergent, at));
        }
        block
    }

    fn build_loop(
        &mut self,
        form: LoopForm,
        limit: Expr,
        inner: Position,
        body: impl FnOnce(&mut Self, Variable) -> Block,
    ) -> Stmt {
        let (counter, outer) = (self.new_variable(Scalar::U32), self.function.locals.len());
        // Lanes in a loop are all in the same iteration.
        let uniformity = inner.control.min(WaveUniform);
        self.function.locals.push(Local { variable: counter, uniformity, role: Role::LoopCounter });
        let body = body(self, counter);
        self.function.locals.truncate(outer);
        self.function.subexpressions.clear();
        Stmt::Loop(Loop { form, counter, limit, body })
    }

    /// A value that differs between iterations, and often not between lanes. Lanes that leave the
    /// loop at different times then hold different ones, though it lives in a scalar register.
    fn changing_value(&mut self, counter: Variable, inner: Position) -> (Expr, Scalar) {
        let spec = inner.spec(self.rng.pick(&[WaveUniform, WaveUniform, Divergent]), 0);
        let ty = self.word_type();
        let step = self.input_array(Contents::Any, ty).at(Expr::Variable(counter)).load();
        if self.rng.one_in(4) {
            return self.user_of(step, ty, spec);
        }
        let other = self.value(ty, spec);
        let test = match self.rng.one_in(2) {
            true => step.with(Op::Less, other),
            false => step.with(Op::And, Expr::whole(ty, 1)).with(Op::NotEqual, Expr::whole(ty, 0)),
        };
        if self.rng.one_in(6) {
            (test, Scalar::Bool)
        } else {
            self.user_of(test, Scalar::Bool, spec)
        }
    }

    pub(super) fn wave_loop(&mut self, at: Position) -> Block {
        let has_whole_waves = at.control <= WaveUniform;
        if has_whole_waves && (self.config.language.needs_whole_waves() || self.rng.one_in(2)) {
            self.uniform_exit_loop(at)
        } else {
            self.waterfall_loop(at)
        }
    }

    /// Each iteration serves the lanes whose key is that of the first one left.
    fn waterfall_loop(&mut self, at: Position) -> Block {
        let (key, keys) = (self.new_variable(Scalar::U32), self.rng.range(2..=5));
        let start = Stmt::assign(key, self.below(keys, at.spec(Divergent, 0)));
        let inner = at.in_closed_loop(Divergent);
        let (same, served) = (self.new_variable(Scalar::Bool), self.new_variable(Scalar::U64));
        let form = self.rng.pick(&[LoopForm::Untested, LoopForm::Untested, LoopForm::For]);
        let looping = self.build_loop(form, unsigned(MAX_ITERATIONS), inner, |it, _| {
            let first = it.define(Scalar::U32, WaveUniform);
            let matches = Expr::Variable(key).with(Op::Equal, Expr::Variable(first));
            let mut body = vec![
                Stmt::assign(first, first_lane_of(Expr::Variable(key))),
                Stmt::assign(same, matches),
                Stmt::assign(served, it.mask_of(Expr::Variable(same))),
            ];
            body.extend(it.optional_block(inner));
            let leaving = Position { wave_operations: false, ..inner.under(Divergent) };
            body.push(Stmt::when(
                Expr::Variable(same),
                [it.optional_block(leaving), vec![Stmt::Break]].concat(),
            ));
            body
        });
        vec![start, looping, self.define_user(Expr::Variable(served), Scalar::U64, Divergent, at)]
    }

    /// A loop that keeps its own count of iterations, and leaves when a wave operation on that count
    /// reaches a limit. The wave therefore leaves as a whole, and the loop always ends.
    ///
    /// The count lives in a variable or in memory. All lanes or only elected ones advance it, the
    /// test comes before or after that, and any statements may stand around both.
    fn uniform_exit_loop(&mut self, at: Position) -> Block {
        let mut block = Block::new();
        let election = self.election(at, &mut block);
        let limit = self.new_variable(Scalar::U32);
        block.push(Stmt::assign(limit, self.below(5, at.spec(WaveUniform, 0))));
        let (target, count) = self.zeroed_count(&mut block);
        let inner = at.in_closed_loop(WaveUniform);
        let body = |it: &mut Self, _| {
            let mut advance = Stmt::Assign { target, value: plus(count.clone(), unsigned(1)) };
            let is_tested_first = !it.rng.one_in(4);
            let mut body = it.rare_block(inner);
            let mut test = Block::new();
            let seen = it.broadcast_from(election, count, inner, &mut test);
            let is_done = Expr::Variable(seen).with(Op::GreaterOrEqual, Expr::Variable(limit));
            test.push(Stmt::when(is_done, vec![Stmt::Break]));
            let between = it.optional_block(inner);
            if !it.rng.one_in(4) {
                advance = it.in_elected_lanes(election, advance, inner);
            }
            body.extend(match is_tested_first {
                true => [test, between, vec![advance]].concat(),
                false => [vec![advance], test, between].concat(),
            });
            body.extend(it.rare_block(inner));
            body
        };
        block.push(self.build_loop(LoopForm::Untested, unsigned(MAX_ITERATIONS), inner, body));
        block
    }

    /// Where each thread can keep an `unsigned` that no other code touches, and how it is read.
    fn zeroed_count(&mut self, before: &mut Block) -> (Target, Expr) {
        if self.rng.one_in(3) {
            let variable = self.new_variable(Scalar::U32);
            before.push(Stmt::assign(variable, unsigned(0)));
            return (Target::Variable(variable), Expr::Variable(variable));
        }
        let array =
            Array::new(Space::Global(Contents::Zero), Scalar::U32, self.kernel.grid.threads());
        let pointer = self.new_array(array).at(Expr::Id(Id::Global));
        let volatile = self.rng.one_in(2) && self.permits(Feature::Volatile);
        let value =
            Expr::apply(if volatile { Op::VolatileLoad } else { Op::Load }, [pointer.clone()]);
        (Target::Memory { pointer, volatile }, value)
    }
}
