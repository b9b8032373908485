//! Branches, switches and jumps.

use super::memory::plus;
use super::{Builder, Feature, Position, Spread, unsigned};
use crate::syntax::{Arm, Block, Expr, Label, Op, Scalar, Stmt, statements};

impl Position {
    /// Inside a block that runs under a condition of this spread.
    pub(super) fn under(self, condition: Spread) -> Self {
        Self { control: self.control.max(condition), nesting: self.nesting + 1, ..self }
    }

    pub(super) fn without_exits(self) -> Self {
        Self { breaks: None, returns: None, gotos: None, ..self }
    }
}

impl Builder<'_> {
    /// Inside a loop, a nested block has wave operations or exits, but not both: the compiler may
    /// run a block that leaves the loop once, after it.
    pub(super) fn nested(&mut self, at: Position, condition: Spread) -> Position {
        let inner = at.under(condition);
        if !at.in_loop || at.breaks.or(at.returns).is_none() && at.gotos.is_none() {
            inner
        } else if self.dice.one_in(2) {
            Position { wave_operations: false, ..inner }
        } else {
            inner.without_exits()
        }
    }

    pub(super) fn branch(&mut self, at: Position) -> Block {
        if self.dice.one_in(4) {
            return self.branch_on_data(at);
        }
        let (spread, depth) = (self.any_spread(), self.dice.below(3));
        let condition = self.condition(at.demand(spread, depth));
        let inner = self.nested(at, spread);
        vec![Stmt::If { condition, then: self.block(inner), otherwise: self.optional_block(inner) }]
    }

    /// A branch whose condition is an operand too. A uniform one must then be copied between the
    /// scalar condition code and a lane mask.
    fn branch_on_data(&mut self, at: Position) -> Block {
        let spread = if self.dice.one_in(2) { Spread::Groups } else { self.any_spread() };
        let (flag, demand) = (self.new_variable(Scalar::Bool), at.demand(spread, 0));
        let test = if self.dice.one_in(3) {
            self.condition(demand)
        } else {
            self.comparison(Scalar::Bool, demand)
        };
        let (value, ty) = self.consumer(Expr::Variable(flag), Scalar::Bool, demand);
        let datum = self.define(ty, spread);
        let (inner, outer) = (self.nested(at, spread), self.function.locals.len());
        let mut then = vec![self.follow_up(Expr::Variable(datum), ty, Spread::Lanes, inner)];
        then.extend(self.observe_locals(outer));
        then.extend(self.optional_block(inner));
        let condition = match self.dice.one_in(2) {
            true => Expr::apply(Op::LogicalNot, [Expr::Variable(flag)]),
            false => Expr::Variable(flag),
        };
        let otherwise = if self.dice.one_in(3) { self.block(inner) } else { Block::new() };
        vec![
            Stmt::assign(flag, test),
            Stmt::assign(datum, value),
            Stmt::If { condition, then, otherwise },
        ]
    }

    pub(super) fn switch(&mut self, at: Position) -> Block {
        let spread = self.any_spread();
        let values = self.dice.range(3..=8);
        let (first, stride) = self.dice.pick(&[(0, 1), (0, 1), (5, 1), (0, 64), (u32::MAX - 2, 1)]);
        let mut selector = self.below(values, at.demand(spread, 1));
        if stride != 1 {
            selector = selector.with(Op::Multiply, unsigned(stride));
        }
        let selector = plus(selector, unsigned(first));
        let inner = Position { breaks: None, ..self.nested(at, spread) };
        let mut cases = vec![Vec::new(); self.dice.range(2..=4) as usize];
        for value in 0..values {
            // Some values have no arm.
            let arm = self.dice.below(cases.len() as u32 + 1) as usize;
            if let Some(arm) = cases.get_mut(arm) {
                arm.push(first.wrapping_add(value * stride));
            }
        }
        cases.retain(|it| !it.is_empty());
        if cases.is_empty() || self.dice.one_in(2) {
            cases.insert(self.dice.below(cases.len() as u32 + 1) as usize, Vec::new());
        }
        let arm =
            |cases| Arm { cases, body: self.block(inner), falls_through: self.dice.one_in(4) };
        vec![Stmt::Switch { selector, arms: cases.into_iter().map(arm).collect() }]
    }

    /// A block that some threads leave early, often from deep inside it.
    pub(super) fn labelled(&mut self, at: Position) -> Block {
        let (label, spread) = (Label(self.function.next_label), self.any_spread());
        self.function.next_label += 1;
        let mut inner = at.under(spread);
        inner.gotos = Some((inner.control, label));
        inner.wave_operations &= !at.in_loop;
        let outer = self.function.locals.len();
        let mut body = if self.dice.one_in(3) { self.statement(inner) } else { self.branch(inner) };
        if !statements(&body).any(|it| *it == Stmt::Goto(label)) {
            body.extend(self.jump_if(Stmt::Goto(label), inner.control, inner));
        }
        body.extend(self.observe_locals(outer));
        body.extend(self.block(inner));
        vec![Stmt::Labelled { body, label }]
    }

    /// The jumps that may stand at a position, each with the widest condition that it may have.
    pub(super) fn jumps(&self, at: Position) -> Vec<(Spread, Stmt)> {
        let plain = [
            (at.breaks, Stmt::Break),
            (at.continues, Stmt::Continue),
            (at.returns, Stmt::Return(None)),
        ];
        let plain = plain.into_iter().filter(|_| self.swarm.has(Feature::Jumps));
        let goto = at.gotos.map(|(widest, label)| (widest, Stmt::Goto(label)));
        let all = plain.filter_map(|(widest, jump)| Some((widest?, jump))).chain(goto);
        all.filter(|(widest, _)| *widest >= at.control).collect()
    }

    pub(super) fn guarded_jump(&mut self, at: Position) -> Block {
        let jump = self.dice.pick_any(self.jumps(at));
        jump.map(|(widest, jump)| self.jump_if(jump, widest, at)).unwrap_or_default()
    }

    /// `if (condition) { ...; jump; }`.
    fn jump_if(&mut self, mut jump: Stmt, widest: Spread, at: Position) -> Block {
        let spread = self.any_spread().min(widest);
        let mut condition = self.condition(at.demand(spread, 1));
        let mut inner = at.under(spread);
        inner.wave_operations &= !at.in_loop;
        let mut then = self.optional_block(inner);
        if let Stmt::Return(value) = &mut jump {
            *value = self.function.result.map(|ty| self.passed(ty, inner, &mut then));
            // Threads that return early test nothing more, so few should.
            condition = condition.with(Op::LogicalAnd, self.condition(at.demand(spread, 0)));
        }
        then.push(jump);
        vec![Stmt::when(condition, then)]
    }
}
