//! Branches, loops, jumps and calls.

use super::{Builder, Callable, Feature, Function, Local, Position, Spread, unsigned};
use crate::syntax::{Block, Helper, HelperId, Inlining, Loop, LoopForm, Op, Scalar, Stmt};

const MOST_HELPERS: usize = 3;

impl Position {
    pub(super) fn may_jump(self) -> bool {
        [self.breaks, self.continues, self.returns].iter().any(|it| *it >= Some(self.control))
    }

    /// Inside a block that runs under a condition of this spread.
    pub(super) fn under(self, condition: Spread) -> Self {
        Self { control: self.control.max(condition), nesting: self.nesting + 1, ..self }
    }

    pub(super) fn without_exits(self) -> Self {
        Self { breaks: None, returns: None, ..self }
    }
}

impl Builder<'_> {
    /// Inside a loop, a nested block has wave operations or exits, but not both: the compiler may
    /// run a block that leaves the loop once, after it.
    pub(super) fn nested(&mut self, at: Position, condition: Spread) -> Position {
        let inner = at.under(condition);
        if !at.in_loop || at.breaks.or(at.returns).is_none() {
            inner
        } else if self.dice.one_in(2) {
            Position { wave_operations: false, ..inner }
        } else {
            inner.without_exits()
        }
    }

    pub(super) fn branch(&mut self, at: Position) -> Block {
        let spread = self.any_spread();
        let depth = self.dice.below(3);
        let condition = self.condition(at.demand(spread, depth));
        let inner = self.nested(at, spread);
        let then = self.block(inner);
        let otherwise = if self.dice.one_in(2) { self.block(inner) } else { Block::new() };
        vec![Stmt::If { condition, then, otherwise }]
    }

    pub(super) fn counted_loop(&mut self, at: Position) -> Block {
        let spread = self.any_spread();
        let limit = match self.dice.below(4) {
            0 => unsigned(self.dice.range(1..=5)),
            1 => self.below(4, at.demand(spread, 1)).with(Op::Add, unsigned(1)),
            _ => self.below(if at.in_loop { 4 } else { 6 }, at.demand(spread, 1)),
        };
        let jumps = self.swarm.has(Feature::Jumps).then(|| self.any_spread());
        let outer = self.nested(at, spread.max(jumps.unwrap_or(spread)));
        let mut inner =
            Position { once: false, in_loop: true, breaks: jumps, continues: None, ..outer };
        // After a `continue`, the rest of the body is a block that may leave the loop.
        match self.dice.below(4) {
            0 => inner = Position { continues: jumps, ..inner.without_exits() },
            1 if jumps.is_some() => {
                inner = Position { continues: jumps, wave_operations: false, ..inner }
            }
            _ => {}
        }
        let counter = self.new_variable(Scalar::U32);
        // Lanes in a loop are all in the same iteration.
        let spread = inner.control.min(Spread::Waves);
        self.function.locals.push(Local { variable: counter, spread, assignable: false });
        let body = self.block(inner);
        self.function.locals.pop();
        let form = self.dice.pick(&[LoopForm::For, LoopForm::For, LoopForm::DoWhile]);
        vec![Stmt::Loop(Loop { form, counter, limit, body })]
    }

    /// `if (condition) { ...; jump; }`.
    pub(super) fn guarded_jump(&mut self, at: Position) -> Block {
        let jumps = [
            (at.breaks, Stmt::Break),
            (at.continues, Stmt::Continue),
            (at.returns, Stmt::Return(None)),
        ];
        let allowed = jumps.into_iter().filter_map(|(widest, jump)| Some((widest?, jump)));
        let Some((widest, mut jump)) = self.dice.pick_any(allowed.filter(|it| it.0 >= at.control))
        else {
            return Block::new();
        };
        let spread = self.any_spread().min(widest);
        let mut condition = self.condition(at.demand(spread, 1));
        let mut inner = at.under(spread);
        inner.wave_operations &= !at.in_loop;
        let mut then = if self.dice.one_in(2) { self.block(inner) } else { Block::new() };
        if let Stmt::Return(value) = &mut jump {
            *value = self.function.result.map(|ty| self.operand(ty, inner));
            // Threads that return early test nothing more, so few should.
            condition = condition.with(Op::LogicalAnd, self.condition(at.demand(spread, 0)));
        }
        then.push(jump);
        vec![Stmt::when(condition, then)]
    }

    pub(super) fn call(&mut self, at: Position) -> Block {
        let reusable = self.helpers.iter().filter(|it| at.wave_operations || !it.wave_operations);
        let full = self.kernel.helpers.len() >= MOST_HELPERS;
        let helper = match self.dice.pick_any(reusable).map(|it| it.id) {
            Some(id) if full || self.dice.one_in(3) => id,
            _ => self.helper(at),
        };
        let types = self.kernel[helper].parameters.iter().filter_map(|it| it.ty.scalar());
        let types: Vec<Scalar> = types.collect();
        let arguments = types.into_iter().map(|ty| self.operand(ty, at)).collect();
        let result = Some(self.receiver(self.kernel[helper].result, at));
        vec![Stmt::Call { helper, arguments, result }]
    }

    fn helper(&mut self, at: Position) -> HelperId {
        let result = if self.dice.one_in(8) { Scalar::Bool } else { self.any_type() };
        let callee = Function { result: Some(result), ..Function::default() };
        let caller = std::mem::replace(&mut self.function, callee);
        let parameters = (0..self.dice.range(0..=3)).map(|_| {
            let ty = self.any_type();
            self.define(ty, Spread::Lanes)
        });
        let parameters: Vec<_> = parameters.collect();
        let inside = Position {
            once: false,
            breaks: None,
            continues: None,
            returns: Some(Spread::Lanes),
            in_loop: false,
            ..at.under(Spread::Lanes)
        };
        let mut body = vec![self.definition(inside)];
        for _ in 0..self.dice.range(1..=3) {
            body.extend(self.statement(inside));
        }
        let value = self.value(result, inside.demand(Spread::Lanes, 2));
        body.extend(self.observe_locals(parameters.len()));
        body.push(Stmt::Return(Some(value)));
        self.function = caller;

        let wave_operations =
            crate::syntax::statements(&body).any(|it| self.kernel.has_wave_operation(it));
        let inlining = self.dice.pick(&[Inlining::Free, Inlining::Never, Inlining::Never]);
        let id = HelperId(self.kernel.helpers.len() as u16);
        self.kernel.helpers.push(Helper { inlining, parameters, result, body });
        self.helpers.push(Callable { id, wave_operations });
        id
    }
}
