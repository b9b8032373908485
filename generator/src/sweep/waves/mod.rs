//! The cells of the sweep of wave operations: each of them under each kind of control flow.

mod operations;

use std::collections::BTreeSet;
use std::sync::Arc;

use strum::VariantArray;

use self::operations::{Leaf, Operation};
use super::builder::{Builder, THREAD, storable, thread_has, unsigned};
use super::{Cell, Groups};
use crate::Feature;
use crate::syntax::{
    Block, Collective, Contents, Expr, Grid, Helper, HelperId, Inlining, Loop, LoopForm, Op,
    Scalar, Stmt, Variable,
};

const CELLS_PER_KERNEL: usize = 24;
/// The most iterations that a lane takes.
const ITERATIONS: u32 = 4;
/// Lanes with none of these bits skip a divergent branch. Lane 0 is one, and most quads are split.
const ACTIVE_LANES: u32 = 5;
/// What a partial wave lacks, so that it ends within a row and within a quad.
const MISSING_LANES: u32 = 25;

/// Where the operation stands, and where its operand is computed.
#[derive(Clone, Copy, PartialEq, Eq, VariantArray, strum::Display)]
#[strum(serialize_all = "kebab-case")]
enum Flow {
    Straight,
    PartialWave,
    UniformBranch,
    /// The operand is computed in the branch.
    DivergentBranch,
    /// The operand is computed before the branch, so that it has a value in inactive lanes too.
    OperandBeforeBranch,
    DivergentLoop,
    /// Each lane's operand comes from the iteration in which it left the loop.
    AfterLoop,
    /// In a function that is called under a divergent branch.
    Call,
}

pub(super) fn enumerate(groups: &mut Groups) {
    let needs_whole_waves = groups.config.language.needs_whole_waves();
    for (row, operations) in operations::all(groups) {
        for &flow in Flow::VARIANTS {
            let is_whole = matches!(flow, Flow::Straight | Flow::UniformBranch | Flow::AfterLoop);
            let is_possible = flow != Flow::PartialWave || groups.has(Feature::PartialWaves);
            let fitting = operations.iter().filter(|it| {
                is_possible && (is_whole || !needs_whole_waves && !reads_named_lane(&it.result))
            });
            let cell = |it: Operation| {
                Arc::new(move |builder: &mut Builder| add(builder, &it, flow)) as Cell
            };
            let threads =
                2 * groups.lanes() - if flow == Flow::PartialWave { MISSING_LANES } else { 0 };
            let (grid, cells) = (Grid::linear(1, threads), fitting.cloned().map(cell).collect());
            groups.add([&row, &flow.to_string()], grid, CELLS_PER_KERNEL, cells);
        }
    }
}

/// Whether it has a library's shuffle, which is undefined if the lane that it reads is inactive.
fn reads_named_lane(expr: &Expr) -> bool {
    let is_shuffle = |it| !matches!(it, Collective::Any | Collective::All);
    expr.nodes().any(|it| matches!(it.op(), Some(Op::Collective(it)) if is_shuffle(it)))
}

fn add(builder: &mut Builder, operation: &Operation, flow: Flow) {
    let counter = builder.variable(Scalar::U32);
    let (threads, loops) =
        (builder.threads(), matches!(flow, Flow::DivergentLoop | Flow::AfterLoop));
    let each_iteration =
        Expr::Variable(counter).with(Op::Multiply, unsigned(threads)).with(Op::Add, THREAD);
    let index = |repeats| if repeats { each_iteration.clone() } else { THREAD };

    let operand = builder.variable(operation.operand.ty().expect("a template is well typed"));
    let first =
        Stmt::assign(operand, with_inputs(builder, &operation.operand, operand, index(loops)));
    let value = with_inputs(builder, &operation.result, operand, THREAD);
    let ty = storable(&value);
    let slot = builder.global(Contents::Blank, ty, ITERATIONS * threads);
    let store =
        |value: Expr| Stmt::store(slot.at(index(flow == Flow::DivergentLoop)), value.cast(ty));
    let limit = THREAD.with(Op::And, unsigned(ITERATIONS - 1)).with(Op::Add, unsigned(1));
    let repeat = |body| Stmt::Loop(Loop { form: LoopForm::DoWhile, counter, limit, body });
    let in_some_lanes = |body| Stmt::when(thread_has(ACTIVE_LANES), body);
    let block = match flow {
        Flow::Straight | Flow::PartialWave => vec![first, store(value)],
        Flow::UniformBranch => {
            let is_taken =
                builder.uniform(Contents::Zero, Scalar::U32).with(Op::Equal, unsigned(0));
            vec![first, Stmt::when(is_taken, vec![store(value)])]
        }
        Flow::DivergentBranch => vec![in_some_lanes(vec![first, store(value)])],
        // Without a use of its own, the operand would sink into the branch.
        Flow::OperandBeforeBranch => {
            vec![first, builder.observe(Expr::Variable(operand)), in_some_lanes(vec![store(value)])]
        }
        Flow::DivergentLoop => vec![repeat(vec![first, store(value)])],
        Flow::AfterLoop => vec![repeat(vec![first]), store(value)],
        Flow::Call => {
            let result = builder.variable(ty);
            let call = call_for(builder, value.cast(ty), result);
            vec![first, in_some_lanes(vec![call, store(Expr::Variable(result))])]
        }
    };
    builder.kernel.body.extend::<Block>(block);
}

/// `template` with an input for each of its leaves. A divergent one is loaded from `index`.
fn with_inputs(builder: &mut Builder, template: &Expr, operand: Variable, index: Expr) -> Expr {
    let mut inputs = Vec::<(Variable, Expr)>::new();
    template.substituted(&mut |leaf| {
        let ty = leaf.ty.scalar().unwrap_or(Scalar::U32);
        if let Some((_, input)) = inputs.iter().find(|it| it.0 == leaf) {
            return input.clone();
        }
        let input = match Leaf::of(leaf) {
            Leaf::Operand => Expr::Variable(operand),
            Leaf::Uniform | Leaf::OtherUniform => builder.uniform(Contents::Any, ty),
            Leaf::Divergent | Leaf::OtherDivergent => {
                let len = ITERATIONS * builder.threads();
                builder.global(Contents::Any, ty, len).at(index.clone()).load()
            }
        };
        inputs.push((leaf, input.clone()));
        input
    })
}

/// A call of a new function that computes `value` from its variables.
fn call_for(builder: &mut Builder, value: Expr, result: Variable) -> Stmt {
    let body = vec![Stmt::Return(Some(value))];
    let parameters = Vec::from_iter(BTreeSet::from_iter(body[0].read()));
    let arguments = parameters.iter().copied().map(Expr::Variable).collect();
    let helpers = &mut builder.kernel.helpers;
    helpers.push(Helper { inlining: Inlining::Never, parameters, result: result.ty, body });
    Stmt::Call { helper: HelperId(helpers.len() as u16 - 1), arguments, result: Some(result) }
}
