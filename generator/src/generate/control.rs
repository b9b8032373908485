//! Branches, switches and jumps.

use super::memory::plus;
use super::{Builder, Divergent, Feature, GroupUniform, Position, Uniformity, unsigned};
use crate::syntax::{Arm, Block, Expr, Label, Op, Scalar, Stmt, Variable, statements};

impl Position {
    /// Inside a block that runs under a condition of this uniformity.
    pub(super) fn under(self, condition: Uniformity) -> Self {
        Self { control: self.control.max(condition), nesting: self.nesting + 1, ..self }
    }

    pub(super) fn without_exits(self) -> Self {
        Self { breaks: None, returns: None, gotos: None, ..self }
    }
}

impl Builder<'_> {
    /// Inside a loop, a nested block has wave operations or exits, but not both: the compiler may
    /// run a block that leaves the loop once, after it.
    pub(super) fn nested(&mut self, at: Position, condition: Uniformity) -> Position {
        let inner = at.under(condition);
        if !at.in_loop || at.breaks.or(at.returns).is_none() && at.gotos.is_none() {
            inner
        } else if self.rng.one_in(2) {
            Position { wave_operations: false, ..inner }
        } else {
            inner.without_exits()
        }
    }

    pub(super) fn branch(&mut self, at: Position) -> Block {
        if self.rng.one_in(4) {
            return self.branch_on_data(at);
        }
        let (uniformity, depth) = (self.any_uniformity(), self.rng.below(3));
        let mut condition = self.condition(at.spec(uniformity, depth));
        if self.sometimes(Feature::Hints, 2) {
            condition = Expr::apply(Op::Expect(self.rng.one_in(2)), [condition]);
        }
        let inner = self.nested(at, uniformity);
        vec![Stmt::If { condition, then: self.block(inner), otherwise: self.optional_block(inner) }]
    }

    /// Stores `variable` only under a condition. If that is its one use, the compiler will want to sink its
    /// definition into the branch.
    pub(super) fn observe_in_branch(
        &mut self,
        variable: Variable,
        ty: Scalar,
        at: Position,
    ) -> Stmt {
        let spec = at.spec(self.any_uniformity(), 0);
        Stmt::when(self.condition(spec), vec![self.observe(Expr::Variable(variable), ty)])
    }

    /// A value, which may come from other lanes, whose only use is in a branch.
    pub(super) fn sinkable_value(&mut self, at: Position) -> Block {
        let ty = self.any_type();
        let (variable, spec) = (self.new_variable(ty), at.spec(self.any_uniformity(), 2));
        vec![Stmt::assign(variable, self.value(ty, spec)), self.observe_in_branch(variable, ty, at)]
    }

    /// A branch whose condition is an operand too. A uniform one must then be copied between the
    /// scalar condition code and a lane mask.
    fn branch_on_data(&mut self, at: Position) -> Block {
        let uniformity = if self.rng.one_in(2) { GroupUniform } else { self.any_uniformity() };
        let (flag, spec) = (self.new_variable(Scalar::Bool), at.spec(uniformity, 0));
        let test = if self.rng.one_in(3) {
            self.condition(spec)
        } else {
            self.comparison(Scalar::Bool, spec)
        };
        let (value, ty) = self.user_of(Expr::Variable(flag), Scalar::Bool, spec);
        let value_of_flag = self.define(ty, uniformity);
        let (inner, outer) = (self.nested(at, uniformity), self.function.locals.len());
        let mut then = vec![self.define_user(Expr::Variable(value_of_flag), ty, Divergent, inner)];
        then.extend(self.observe_locals(outer, at));
        then.extend(self.optional_block(inner));
        let condition = match self.rng.one_in(2) {
            true => Expr::apply(Op::LogicalNot, [Expr::Variable(flag)]),
            false => Expr::Variable(flag),
        };
        let otherwise = if self.rng.one_in(3) { self.block(inner) } else { Block::new() };
        vec![
            Stmt::assign(flag, test),
            Stmt::assign(value_of_flag, value),
            Stmt::If { condition, then, otherwise },
        ]
    }

    pub(super) fn switch(&mut self, at: Position) -> Block {
        let uniformity = self.any_uniformity();
        let values = self.rng.range(3..=8);
        let (first, stride) = self.rng.pick(&[(0, 1), (0, 1), (5, 1), (0, 64), (u32::MAX - 2, 1)]);
        let mut selector = self.below(values, at.spec(uniformity, 1));
        if stride != 1 {
            selector = selector.with(Op::Multiply, unsigned(stride));
        }
        let selector = plus(selector, unsigned(first));
        let inner = Position { breaks: None, ..self.nested(at, uniformity) };
        let mut cases = vec![Vec::new(); self.rng.range(2..=4) as usize];
        for value in 0..values {
            // Some values have no arm.
            let arm = self.rng.below(cases.len() as u32 + 1) as usize;
            if let Some(arm) = cases.get_mut(arm) {
                arm.push(first.wrapping_add(value * stride));
            }
        }
        cases.retain(|it| !it.is_empty());
        if cases.is_empty() || self.rng.one_in(2) {
            cases.insert(self.rng.below(cases.len() as u32 + 1) as usize, Vec::new());
        }
        let arm = |cases| Arm { cases, body: self.block(inner), falls_through: self.rng.one_in(4) };
        vec![Stmt::Switch { selector, arms: cases.into_iter().map(arm).collect() }]
    }

    /// A block that some threads leave early, often from deep inside it.
    pub(super) fn labelled(&mut self, at: Position) -> Block {
        let (label, uniformity) = (Label(self.function.next_label), self.any_uniformity());
        self.function.next_label += 1;
        let mut inner = at.under(uniformity);
        inner.gotos = Some((inner.control, label));
        inner.wave_operations &= !at.in_loop;
        let outer = self.function.locals.len();
        let mut body = if self.rng.one_in(3) { self.statement(inner) } else { self.branch(inner) };
        if !statements(&body).any(|it| *it == Stmt::Goto(label)) {
            body.extend(self.jump_if(Stmt::Goto(label), inner.control, inner));
        }
        body.extend(self.observe_locals(outer, at));
        body.extend(self.block(inner));
        vec![Stmt::Labelled { body, label }]
    }

    /// The jumps that may stand at a position, each with the least uniform condition that it may have.
    pub(super) fn jumps(&self, at: Position) -> Vec<(Uniformity, Stmt)> {
        let plain = [
            (at.breaks, Stmt::Break),
            (at.continues, Stmt::Continue),
            (at.returns, Stmt::Return(None)),
        ];
        let plain = plain.into_iter().filter(|_| self.swarm.has(Feature::Jumps));
        let goto = at.gotos.map(|(limit, label)| (limit, Stmt::Goto(label)));
        let all = plain.filter_map(|(limit, jump)| Some((limit?, jump))).chain(goto);
        all.filter(|(limit, _)| *limit >= at.control).collect()
    }

    pub(super) fn guarded_jump(&mut self, at: Position) -> Block {
        let jump = self.rng.pick_any(self.jumps(at));
        jump.map(|(limit, jump)| self.jump_if(jump, limit, at)).unwrap_or_default()
    }

    /// `if (condition) { ...; jump; }`.
    fn jump_if(&mut self, mut jump: Stmt, limit: Uniformity, at: Position) -> Block {
        let uniformity = self.any_uniformity().min(limit);
        let mut condition = self.condition(at.spec(uniformity, 1));
        let mut inner = at.under(uniformity);
        inner.wave_operations &= !at.in_loop;
        let mut then = self.optional_block(inner);
        if let Stmt::Return(value) = &mut jump {
            *value = self.function.result.map(|ty| self.passed_value(ty, inner, &mut then));
            // Threads that return early test nothing more, so few should.
            condition = condition.with(Op::LogicalAnd, self.condition(at.spec(uniformity, 0)));
        }
        then.push(jump);
        vec![Stmt::when(condition, then)]
    }
}
