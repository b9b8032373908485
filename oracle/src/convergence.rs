//! Where it is unsettled which lanes take part in a wave operation.
//!
//! The reference has lanes rejoin after each branch. IR without convergence tokens does not promise
//! that at a `continue`, a label or a fall-through, or between two branches that jump threading can
//! merge, or after a loop that may be merged with the one around it.

use wavesmith_generator::Kernel;
use wavesmith_generator::syntax::{Expr, Op, Stmt, statements};

use crate::{Stage, Symptom};

/// Whether `symptom`, a wrong value from this reduced kernel, may be only a matter of reconvergence.
/// It is not if the IR ran correctly: that settles which lanes meet, and the back end must keep to it.
pub fn convergence_is_unsettled(kernel: &Kernel, symptom: &Symptom) -> bool {
    if symptom.stage == Stage::Isa && !symptom.evidence.ir_unchecked {
        return false;
    }
    let has_wave_operation =
        |block: &[Stmt]| statements(block).any(|it| kernel.has_wave_operation(it));
    let after_continue = kernel.statements().any(|stmt| match stmt {
        Stmt::Loop(it) => it.body.iter().any(Stmt::continues_loop) && has_wave_operation(&it.body),
        _ => false,
    });
    after_continue
        || after_unstructured_join(kernel)
        || loops_may_merge(kernel)
        || kernel.bodies().any(|body| between_twin_branches(kernel, body))
}

/// Whether it has a wave operation in a loop that holds another. The optimiser may give the two one
/// header, and only the back end, which usually parts them again, decides where lanes then rejoin.
fn loops_may_merge(kernel: &Kernel) -> bool {
    kernel.statements().any(|stmt| {
        let Stmt::Loop(outer) = stmt else { return false };
        let inside = kernel.reachable(&outer.body);
        inside.iter().any(|it| matches!(it, Stmt::Loop(_) | Stmt::Await(_)))
            && inside.iter().any(|it| kernel.has_wave_operation(it))
    })
}

fn after_unstructured_join(kernel: &Kernel) -> bool {
    let joins = |stmt: &Stmt| match stmt {
        Stmt::Goto(_) => true,
        Stmt::Switch { arms, .. } => arms.iter().rev().skip(1).any(|it| it.falls_through),
        _ => false,
    };
    kernel.bodies().any(|body| {
        let in_order: Vec<&Stmt> = statements(body).collect();
        in_order.iter().position(|it| joins(it)).is_some_and(|join| {
            // Around a loop's back edge, what comes before the join also follows it.
            let first = in_order[..join].iter().position(|it| matches!(it, Stmt::Loop(_)));
            in_order[first.unwrap_or(join) + 1..].iter().any(|it| kernel.has_wave_operation(it))
        })
    })
}

fn between_twin_branches(kernel: &Kernel, body: &[Stmt]) -> bool {
    let in_order: Vec<&Stmt> = statements(body).collect();
    let branches: Vec<(usize, &Expr)> = in_order
        .iter()
        .enumerate()
        .flat_map(|(at, stmt)| conditions(stmt).map(move |it| (at, it)))
        .collect();
    branches.iter().enumerate().any(|(index, &(first, condition))| {
        branches[index + 1..].iter().filter(|(_, other)| *other == condition).any(|&(last, _)| {
            // Around a loop's back edge, what lies outside the pair is between them too.
            let in_loop = in_order[..first].iter().any(|it| matches!(it, Stmt::Loop(_)));
            let between = if in_loop { &in_order[..] } else { &in_order[first..=last] };
            between.iter().any(|stmt| kernel.has_wave_operation(stmt))
        })
    })
}

/// The conditions on which a statement itself branches.
fn conditions(stmt: &Stmt) -> impl Iterator<Item = &Expr> {
    let own = if let Stmt::If { condition, .. } = stmt { Some(condition) } else { None };
    let inner = stmt.operands().into_iter().flat_map(Expr::nodes).filter_map(|node| match node {
        Expr::Apply(Op::Select | Op::LogicalAnd | Op::LogicalOr, operands) => operands.first(),
        _ => None,
    });
    own.into_iter().chain(inner)
}
