//! Edits of statements and of the blocks that hold them.

use std::ops::Range;

use rand::Rng;
use rand::seq::{IndexedRandom, IteratorRandom};

use super::Editor;
use super::expressions::{converted, values_in};
use crate::syntax::{
    Arm, Block, Expr, Id, Loop, LoopForm, Op, Scalar, Stmt, Variable, statements, visit_statements,
};

/// The most statements that are wrapped or deleted at once.
const LONGEST_RUN: usize = 6;

/// The position of a function in [`crate::Kernel::bodies`].
#[derive(Clone, Copy)]
pub(super) struct FunctionId(usize);

/// A variable number that is higher than any in `body`, or among `parameters`.
pub(super) fn unused_variable(body: &Block, parameters: &[Variable]) -> u16 {
    let used = statements(body).flat_map(Stmt::variables).chain(parameters.iter().copied());
    used.map(|it| it.id.saturating_add(1)).max().unwrap_or(0)
}

/// The block at `position` among `body` and all those in it.
fn nth_block<'a>(body: &'a mut Block, position: &mut usize) -> Option<&'a mut Block> {
    let Some(left) = position.checked_sub(1) else { return Some(body) };
    *position = left;
    body.iter_mut().flat_map(Stmt::blocks_mut).find_map(|it| nth_block(it, position))
}

impl<R: Rng> Editor<'_, R> {
    /// One of the functions, in proportion to its statements.
    pub(super) fn any_function(&mut self) -> FunctionId {
        let sizes =
            Vec::from_iter(self.kernel.bodies().map(|it| statements(it).count()).enumerate());
        let chosen = sizes.choose_weighted(self.rng, |it| it.1);
        FunctionId(chosen.map_or(self.kernel.helpers.len(), |it| it.0))
    }

    pub(super) fn body(&mut self, FunctionId(at): FunctionId) -> &mut Block {
        self.kernel.helpers.get_mut(at).map_or(&mut self.kernel.body, |it| &mut it.body)
    }

    /// Lets `change` edit a run of statements in some block of `function`.
    fn edit_run(
        &mut self,
        function: FunctionId,
        change: impl FnOnce(&mut Block, Range<usize>, &mut R),
    ) -> Option<()> {
        let mut body = std::mem::take(self.body(function));
        let blocks = statements(&body).flat_map(Stmt::blocks).count();
        let mut position = if self.rng.random() { 0 } else { self.rng.random_range(0..=blocks) };
        let block = nth_block(&mut body, &mut position)?;
        let start = (0..block.len()).choose(self.rng)?;
        let end = block.len().min(start + self.rng.random_range(1..=LONGEST_RUN));
        change(block, start..end, self.rng);
        *self.body(function) = body;
        Some(())
    }

    pub(super) fn delete_statements(&mut self) -> Option<()> {
        let function = self.any_function();
        self.edit_run(function, |block, run, _| drop(block.drain(run)))
    }

    /// Moves or copies a statement to just beyond its neighbours.
    pub(super) fn move_statement(&mut self) -> Option<()> {
        let function = self.any_function();
        self.edit_run(function, |block, run, rng| match rng.random_range(0..3) {
            0 => block[run].rotate_left(1),
            1 => block[run].rotate_right(1),
            _ => block.insert(run.end, block[run.start].clone()),
        })
    }

    /// Puts statements under a branch, a `switch` or a loop.
    pub(super) fn wrap_statements(&mut self) -> Option<()> {
        let function = self.any_function();
        let parameters = self.kernel.helpers.get(function.0).map(|it| it.parameters.clone());
        let id = unused_variable(self.body(function), &parameters.unwrap_or_default());
        let (counter, selector) =
            (Variable { id, ty: Scalar::U32.into() }, self.selector(function)?);
        let low_bits = |mask| selector.clone().with(Op::And, Expr::whole(Scalar::U32, mask));
        self.edit_run(function, |block, run, rng| {
            let mut first = Vec::from_iter(block.drain(run.clone()));
            let cut = rng.random_range(1..=first.len());
            let wrapper = match rng.random_range(0..5) {
                0 | 1 => {
                    let condition = low_bits(3).with(Op::NotEqual, Expr::whole(Scalar::U32, 0));
                    Stmt::If { condition, otherwise: first.split_off(cut), then: first }
                }
                2 => {
                    let default =
                        Arm { cases: Vec::new(), body: first.split_off(cut), falls_through: false };
                    let arm = Arm { cases: vec![0, 2], body: first, falls_through: rng.random() };
                    Stmt::Switch { selector: low_bits(3), arms: vec![arm, default] }
                }
                _ => {
                    let form = if rng.random() { LoopForm::For } else { LoopForm::DoWhile };
                    Stmt::Loop(Loop { form, counter, limit: low_bits(3), body: first })
                }
            };
            block.insert(run.start, wrapper);
        })
    }

    /// An `unsigned` that decides a branch. It may be uniform or not.
    fn selector(&mut self, function: FunctionId) -> Option<Expr> {
        if self.rng.random() {
            return [Id::Item, Id::Group].choose(self.rng).copied().map(Expr::Id);
        }
        let body = self.kernel.bodies().nth(function.0)?;
        let inputs = values_in(body).filter(|it| matches!(it.op(), None | Some(Op::Load)));
        converted(inputs.choose(self.rng)?.clone(), Scalar::U32.into())
    }

    /// Gives an atomic or a fence another operation, order or scope.
    pub(super) fn change_atomic(&mut self) -> Option<()> {
        let is_wanted = |it: &Stmt| matches!(it, Stmt::Atomic { .. } | Stmt::Fence(_));
        let chosen =
            (0..self.kernel.statements().filter(|it| is_wanted(it)).count()).choose(self.rng)?;
        let (mut numbers, mut result) = (0.., None);
        for body in self.kernel.bodies_mut() {
            visit_statements(body, &mut |stmt| {
                if is_wanted(stmt) && numbers.next() == Some(chosen) {
                    result = change_synchronisation(stmt, self.rng);
                }
            });
        }
        result
    }
}

fn change_synchronisation(stmt: &mut Stmt, rng: &mut impl Rng) -> Option<()> {
    match stmt {
        Stmt::Fence(it) if rng.random() => it.order = *it.spelling.orders().choose(rng)?,
        Stmt::Fence(it) => it.scope = *it.spelling.scopes().choose(rng)?,
        Stmt::Atomic { atomic: it, .. } => match rng.random_range(0..4) {
            0 => it.order = *it.family.orders(it.op).choose(rng)?,
            1 => it.scope = *it.family.scopes().choose(rng)?,
            _ => {
                let operations = it.family.operations(it.element()?);
                it.op =
                    operations.filter(|op| op.operand_count() == it.operands.len()).choose(rng)?;
            }
        },
        _ => return None,
    }
    Some(())
}
