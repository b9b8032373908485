//! Finds the kernels in which LLVM does not define which lanes take part in a wave operation.
//!
//! In the reference, lanes reconverge after every branch. IR without convergence tokens does not
//! guarantee that at a `continue`, a label or a fall-through, between two branches that jump
//! threading can merge, or after a loop that may be merged with the enclosing one.

use wavesmith_generator::Kernel;
use wavesmith_generator::syntax::{Expr, Op, Stmt, statements};

use crate::{Stage, Symptom};

/// Whether `symptom`, a wrong value from this reduced kernel, may be caused only by lanes
/// reconverging elsewhere. That cannot be so if the IR ran correctly, because the IR fixes which
/// lanes execute together and the back end must preserve that.
pub fn may_depend_on_reconvergence(kernel: &Kernel, symptom: &Symptom) -> bool {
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
        || kernel.bodies().any(|body| between_equal_branches(kernel, body))
}

/// Whether the kernel has a wave operation in a loop nest. The optimiser may give two loops one
/// header, and then only the back end decides where the lanes reconverge.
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

fn between_equal_branches(kernel: &Kernel, body: &[Stmt]) -> bool {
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
