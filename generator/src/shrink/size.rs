//! The order in which one case is smaller than another. Every step that is kept goes down in it, so
//! reduction ends.

use super::Case;
use crate::syntax::{
    Access, Atomic, AtomicOp, Constant, Declaration, Expr, Id, Language, Lod, LoopForm, Op, Scope,
    Space, Stmt, Target, Yield,
};

/// How much there is to read in a case: first its code, then its threads, then its data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Size {
    code: usize,
    threads: u32,
    data: usize,
}

impl Case {
    /// Its size.
    pub fn size(&self) -> Size {
        const HELPER: usize = 20;
        let Self { kernel, input } = self;
        let helpers = kernel.helpers.iter().map(|it| {
            HELPER
                + it.parameters.len()
                + usize::from(it.result.is_compound())
                + it.inlining as usize
        });
        let arrays = kernel.arrays.iter().map(|it| {
            let is_unusual = [
                it.contended,
                !matches!(it.space, Space::Global(_)),
                it.declaration != Declaration::Usual,
                it.access != Access::Plain,
            ];
            is_unusual.into_iter().map(usize::from).sum()
        });
        let statements = kernel.statements().map(|it| statement(it, kernel.language));
        let code = statements.chain(kernel.expressions().map(node));
        let patterns = input.arrays.iter().chain(&input.images);
        let grid = kernel.grid;
        let launch = [!grid.is_linear(), !grid.has_full_waves(), kernel.waves_per_unit.is_some()];
        Size {
            code: code.chain(helpers).chain(arrays).chain(launch.map(usize::from)).sum(),
            threads: grid.threads(),
            data: patterns.map(|it| it.0.len()).sum::<usize>()
                + usize::from(input.schedule.is_some()),
        }
    }
}

fn statement(stmt: &Stmt, language: Language) -> usize {
    const LINE: usize = 6;
    const CONSTRUCT: usize = 12;
    let extra = match stmt {
        Stmt::Assign { target, .. } => {
            matches!(target, Target::Memory { volatile: true, .. }).into()
        }
        Stmt::Atomic { atomic: it, result } => {
            CONSTRUCT + atomic(it, language) + usize::from(result.is_some())
        }
        Stmt::Await(it) => {
            2 * CONSTRUCT + atomic(&it.atomic, language) + usize::from(it.signals - 1)
        }
        Stmt::Fence(it) => {
            it.order as usize + scope(it.scope) + usize::from(it.spelling != language.fences()[0])
        }
        Stmt::Loop(it) => CONSTRUCT + usize::from(it.form != LoopForm::For),
        Stmt::Switch { arms, .. } => {
            let arms = arms.iter().map(|it| LINE + it.cases.len() + usize::from(it.falls_through));
            CONSTRUCT + arms.sum::<usize>()
        }
        Stmt::Call { result, .. } => CONSTRUCT + usize::from(result.is_some()),
        Stmt::ImageLoad(it) => {
            let sampling = it.lookup.sampling().map(|it| {
                1 + usize::from(it.offsets.is_some())
                    + usize::from(it.a16)
                    + usize::from(it.lod != Lod::Implicit)
            });
            CONSTRUCT + it.results.len() + usize::from(it.status.is_some()) + sampling.unwrap_or(0)
        }
        Stmt::ImageStore { .. } => CONSTRUCT,
        Stmt::ImageAtomic { result, .. } => CONSTRUCT + usize::from(result.is_some()),
        _ => 0,
    };
    LINE + extra
}

fn atomic(atomic: &Atomic, language: Language) -> usize {
    let spelling = match atomic.op {
        AtomicOp::Update(_, gives) => usize::from(gives == Yield::New),
        AtomicOp::CompareExchange { weak, failure } => usize::from(weak) + failure as usize,
        AtomicOp::Load | AtomicOp::Store | AtomicOp::Encoded(..) => 0,
    };
    let unusual =
        usize::from(atomic.family != language.families()[0]) + usize::from(atomic.volatile);
    spelling + unusual + atomic.order as usize + scope(atomic.scope)
}

/// Agent scope is the usual one.
fn scope(scope: Scope) -> usize {
    (scope != Scope::Agent).into()
}

pub(super) fn expression(expr: &Expr) -> usize {
    expr.nodes().map(node).sum()
}

fn node(expr: &Expr) -> usize {
    match *expr {
        Expr::Constant(it) if it.bits == 0 => 1,
        Expr::Constant(it) if it == Constant::whole(it.ty, 1) => 2,
        Expr::Constant(_) | Expr::Array(_) => 3,
        Expr::Id(Id::Item) | Expr::Variable(_) => 4,
        Expr::Id(_) | Expr::Apply(Op::VolatileLoad, _) => 5,
        Expr::Apply(Op::Load | Op::Offset, _) => 1,
        Expr::Apply(Op::Cast(_), _) => 3,
        Expr::Apply(..) => 6,
    }
}
