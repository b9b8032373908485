//! Walks that may change what they meet.

use super::{Block, Expr, Stmt, Variable};

/// Each mention of a variable in `block`.
pub(crate) fn visit_variables(block: &mut Block, visit: &mut impl FnMut(&mut Variable)) {
    visit_statements(block, &mut |stmt| {
        visit_expressions(stmt, &mut |expr| {
            if let Expr::Variable(variable) = expr {
                visit(variable);
            }
        });
        stmt.assigned_mut().into_iter().for_each(&mut *visit);
    });
}

/// The statements of `block` at any depth, each before those inside it.
pub(crate) fn visit_statements(block: &mut Block, visit: &mut impl FnMut(&mut Stmt)) {
    for stmt in block {
        visit(stmt);
        stmt.blocks_mut().into_iter().for_each(|inner| visit_statements(inner, visit));
    }
}

/// Each node of the expressions of `stmt` itself.
pub(crate) fn visit_expressions(stmt: &mut Stmt, visit: &mut impl FnMut(&mut Expr)) {
    stmt.operands_mut().into_iter().for_each(|operand| operand.visit_mut(visit));
}
