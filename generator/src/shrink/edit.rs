//! Changes to a case, addressed so that several can be made at once.

use std::collections::{BTreeMap, BTreeSet};

use super::Case;
use crate::syntax::{
    Array, ArrayId, Block, Expr, Grid, HelperId, Inlining, Scalar, Stmt, visit_statements,
};
use crate::{Kernel, Pattern};

/// One shrinking step.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit(pub(super) Vec<Change>);

/// A node of an expression: its statement's position in [`crate::Kernel::statements`], and its own
/// among the nodes of that statement's operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Node {
    pub(super) statement: usize,
    pub(super) index: usize,
}

/// A part of a helper's signature.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Slot {
    /// Without it, the variable starts as zero like any other.
    Parameter(usize),
    /// Without it, the helper gives an `unsigned` zero that no caller uses.
    Result,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Change {
    Statement(usize, Block),
    Expression(Node, Expr),
    /// Declares an array, or replaces its declaration. Its id may leave a gap, which no tree uses.
    Array(ArrayId, Array),
    ArrayData(ArrayId, Pattern),
    ImageData(usize, Pattern),
    Inlining(HelperId, Inlining),
    Signature(HelperId, Slot),
    Grid(Grid),
    AnyRegisters,
    InOrder,
}

impl From<Change> for Edit {
    fn from(change: Change) -> Self {
        Self(vec![change])
    }
}

impl Case {
    /// The case with `edits` made, and with all that it no longer uses removed. Where edits overlap
    /// the outer one wins, and then the earlier.
    pub fn with<'a>(
        &self,
        edits: impl IntoIterator<Item = &'a Edit, IntoIter: DoubleEndedIterator>,
    ) -> Self {
        let mut case = self.with_changes(edits.into_iter().rev().flat_map(|edit| &edit.0));
        case.tidy();
        case
    }

    /// Later changes win.
    pub(super) fn with_changes<'a>(&self, changes: impl Iterator<Item = &'a Change>) -> Self {
        let Self { mut kernel, mut input } = self.clone();
        let (mut rewrite, mut removed) = (Rewrite::default(), BTreeSet::new());
        for change in changes {
            match change {
                Change::Statement(at, block) => drop(rewrite.statements.insert(*at, block)),
                Change::Expression(at, expr) => drop(rewrite.expressions.insert(*at, expr)),
                Change::Array(id, array) => *slot(&mut kernel.arrays, *id, array) = array.clone(),
                Change::ArrayData(id, data) => *slot(&mut input.arrays, *id, data) = data.clone(),
                Change::ImageData(id, data) => input.images[*id] = data.clone(),
                Change::Inlining(id, inlining) => {
                    kernel.helpers[usize::from(id.0)].inlining = *inlining
                }
                Change::Signature(id, slot) => removed.extend([(*id, *slot)]),
                Change::Grid(grid) => kernel.grid = *grid,
                Change::AnyRegisters => kernel.waves_per_unit = None,
                Change::InOrder => input.schedule = None,
            }
        }
        input.arrays.resize(kernel.arrays.len(), Pattern::default());
        kernel.bodies_mut().for_each(|body| rewrite.block(body));
        // From the last, so that no parameter has moved by its turn.
        removed.into_iter().rev().for_each(|(id, slot)| remove_slot(&mut kernel, id, slot));
        Self { kernel, input }
    }
}

fn slot<'a, T: Clone>(items: &'a mut Vec<T>, id: ArrayId, filler: &T) -> &'a mut T {
    let index = usize::from(id.0);
    items.resize(items.len().max(index + 1), filler.clone());
    &mut items[index]
}

/// Takes `slot` out of a helper and out of every call to it.
fn remove_slot(kernel: &mut Kernel, id: HelperId, slot: Slot) {
    let helper = &mut kernel.helpers[usize::from(id.0)];
    match slot {
        Slot::Parameter(at) => _ = helper.parameters.remove(at),
        Slot::Result => {
            helper.result = Scalar::U32.into();
            visit_statements(&mut helper.body, &mut |stmt| {
                if let Stmt::Return(value) = stmt {
                    *value = Some(Expr::whole(Scalar::U32, 0));
                }
            });
        }
    }
    for body in kernel.bodies_mut() {
        visit_statements(body, &mut |stmt| match (stmt, slot) {
            (Stmt::Call { helper, arguments, .. }, Slot::Parameter(at)) if *helper == id => {
                _ = arguments.remove(at)
            }
            (Stmt::Call { helper, result, .. }, Slot::Result) if *helper == id => *result = None,
            _ => {}
        });
    }
}

#[derive(Default)]
struct Rewrite<'a> {
    statements: BTreeMap<usize, &'a Block>,
    expressions: BTreeMap<Node, &'a Expr>,
    next_statement: usize,
}

impl Rewrite<'_> {
    fn block(&mut self, block: &mut Block) {
        for mut stmt in std::mem::take(block) {
            let position = self.next_statement;
            self.statement(&mut stmt);
            match self.statements.get(&position) {
                Some(replacement) => block.extend_from_slice(replacement),
                None => block.push(stmt),
            }
        }
    }

    fn statement(&mut self, stmt: &mut Stmt) {
        let mut node = Node { statement: self.next_statement, index: 0 };
        self.next_statement += 1;
        stmt.operands_mut().into_iter().for_each(|operand| self.expression(operand, &mut node));
        stmt.blocks_mut().into_iter().for_each(|block| self.block(block));
    }

    fn expression(&self, expr: &mut Expr, next: &mut Node) {
        let replacement = self.expressions.get(next);
        next.index += 1;
        if let Expr::Apply(_, operands) = expr {
            operands.iter_mut().for_each(|operand| self.expression(operand, next));
        }
        if let Some(&replacement) = replacement {
            expr.clone_from(replacement);
        }
    }
}
