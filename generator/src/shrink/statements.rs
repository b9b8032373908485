//! Steps on whole statements.

use super::edit::{Change, Edit};
use crate::syntax::{
    Access, Arm, Array, Atomic, AtomicOp, Await, Block, ChannelMask, Contents, Declaration, Expr,
    Family, Fence, ImageLoad, Inlining, Language, Lod, Lookup, Loop, LoopForm, Op, Order, Sampling,
    Scalar, Scope, Space, Stmt, Target, Variable, Yield, statements, visit_variables,
};
use crate::{Kernel, Pattern};

/// The edits that put each of a statement's `alternatives` in its place.
fn replacements(kernel: &Kernel, alternatives: impl Fn(&Stmt) -> Vec<Block>) -> Vec<Edit> {
    let each = kernel.statements().enumerate().flat_map(|(at, stmt)| {
        alternatives(stmt).into_iter().map(move |block| Change::Statement(at, block).into())
    });
    each.collect()
}

pub(super) fn delete(kernel: &Kernel) -> Vec<Edit> {
    replacements(kernel, |_| vec![Block::new()])
}

/// Deletes each half of the kernel's own statements, and then each eighth, while they are many.
pub(super) fn delete_runs(kernel: &Kernel) -> Vec<Edit> {
    let own = |stmt: &Stmt| kernel.body.iter().any(|it| std::ptr::eq(it, stmt));
    let deletions = kernel.statements().enumerate().filter(|(_, stmt)| own(stmt));
    let deletions: Vec<Change> =
        deletions.map(|(at, _)| Change::Statement(at, Block::new())).collect();
    let runs = [2, 8]
        .into_iter()
        .flat_map(|parts| deletions.chunks(deletions.len().div_ceil(parts).max(1)));
    runs.filter(|run| run.len() > 1).map(|run| Edit(run.to_vec())).collect()
}

pub(super) fn unwrap(kernel: &Kernel) -> Vec<Edit> {
    let variables = kernel.statements().flat_map(Stmt::variables);
    let unused_id = variables.map(|it| it.id + 1).max().unwrap_or(0);
    replacements(kernel, |stmt| match stmt {
        Stmt::Call { .. } => Vec::from_iter(inlined(kernel, stmt, unused_id)),
        // A branch is simpler than a loop, and often all that a fault needs of one.
        Stmt::Loop(Loop { limit, body, .. }) => {
            let entered = limit.clone().with(Op::NotEqual, Expr::whole(Scalar::U32, 0));
            vec![body.clone(), vec![Stmt::when(entered, body.clone())]]
        }
        Stmt::Switch { selector, arms } => arms
            .iter()
            .flat_map(|arm| {
                let chosen = arm.cases.first().map(|&case| {
                    let case = Expr::constant(Scalar::U32, case.into());
                    vec![Stmt::when(selector.clone().with(Op::Equal, case), arm.body.clone())]
                });
                [arm.body.clone()].into_iter().chain(chosen)
            })
            .collect(),
        _ => stmt.blocks().into_iter().filter(|it| !it.is_empty()).cloned().collect(),
    })
}

/// The body of the called helper if it returns only at its end, with variables from `first_id` on.
fn inlined(kernel: &Kernel, call: &Stmt, first_id: u16) -> Option<Block> {
    let Stmt::Call { helper, arguments, result } = call else { return None };
    let helper = &kernel[*helper];
    let mut body = helper.body.clone();
    visit_variables(&mut body, &mut |variable| variable.id += first_id);
    let Some(Stmt::Return(Some(value))) = body.pop() else { return None };
    let parameters = helper.parameters.iter().map(|it| Variable { id: it.id + first_id, ..*it });
    let passing =
        parameters.zip(arguments).map(|(parameter, value)| Stmt::assign(parameter, value.clone()));
    let returns_early = statements(&body).any(|it| matches!(it, Stmt::Return(_)));
    (!returns_early)
        .then(|| passing.chain(body).chain(result.map(|it| Stmt::assign(it, value))).collect())
}

pub(super) fn simplify(kernel: &Kernel) -> Vec<Edit> {
    let mut edits = replacements(kernel, |stmt| {
        simpler(stmt, kernel.language).into_iter().map(|it| vec![it]).collect()
    });
    for inlining in [Inlining::Free, Inlining::Never] {
        edits.extend(kernel.helper_ids().map(|id| Change::Inlining(id, inlining).into()));
    }
    for (id, array) in kernel.arrays() {
        let usual = Array { declaration: Declaration::Usual, ..array.clone() };
        let global = Array { space: Space::Global(Contents::Any), ..usual.clone() };
        if let Declaration::Constant(values) = &array.declaration {
            edits.push(Edit(vec![
                Change::Array(id, global.clone()),
                Change::ArrayData(id, Pattern(values.clone())),
            ]));
        }
        let uncontended = Array { contended: false, ..array.clone() };
        let plain = Array { access: Access::Plain, ..array.clone() };
        edits.extend([uncontended, global, usual, plain].map(|it| Change::Array(id, it).into()));
    }
    edits
}

fn simpler(stmt: &Stmt, language: Language) -> Vec<Stmt> {
    let usual_family = language.families()[0];
    let mut all = match stmt.clone() {
        Stmt::Assign { target: Target::Memory { pointer, volatile: true }, value } => {
            vec![Stmt::store(pointer, value)]
        }
        Stmt::Switch { selector, arms } => simpler_arms(&arms)
            .map(|arms| Stmt::Switch { selector: selector.clone(), arms })
            .collect(),
        Stmt::Loop(inner) => vec![Stmt::Loop(Loop { form: LoopForm::For, ..inner })],
        Stmt::Call { helper, arguments, .. } => {
            vec![Stmt::Call { helper, arguments, result: None }]
        }
        Stmt::Atomic { atomic, result } => {
            let spellings = simpler_atomics(&atomic, usual_family).into_iter();
            let spellings = spellings.map(|atomic| Stmt::Atomic { atomic, result: result.clone() });
            let value = atomic.pointer.clone().load();
            let load = result.clone().map(|target| Stmt::Assign { target, value });
            let store =
                atomic.operands.last().map(|it| Stmt::store(atomic.pointer.clone(), it.clone()));
            let unused = Stmt::Atomic { atomic: atomic.clone(), result: None };
            load.into_iter().chain(store).chain([unused]).chain(spellings).collect()
        }
        Stmt::Await(Await { atomic, signals }) => {
            let once = Stmt::Atomic { atomic: atomic.clone(), result: None };
            let spellings = simpler_atomics(&atomic, usual_family).into_iter();
            [once]
                .into_iter()
                .chain(spellings.map(|atomic| Stmt::Await(Await { atomic, signals })))
                .collect()
        }
        Stmt::Fence(fence) => {
            let orders = [Order::Acquire, Order::Release].map(|order| Fence { order, ..fence });
            let (spelling, scope) = (language.fences()[0], Scope::Agent);
            let usual = [Fence { spelling, ..fence }, Fence { scope, ..fence }];
            orders.into_iter().chain(usual).map(Stmt::Fence).collect()
        }
        Stmt::ImageLoad(load) => simpler_loads(&load).map(Stmt::ImageLoad).collect(),
        Stmt::ImageStore { texel, channels, values } => without_each_channel(channels, &values)
            .map(|(channels, values)| Stmt::ImageStore { texel: texel.clone(), channels, values })
            .collect(),
        Stmt::ImageAtomic { texel, op, operands, .. } => {
            vec![Stmt::ImageAtomic { texel, op, operands, result: None }]
        }
        _ => Vec::new(),
    };
    let mut of_one_image = stmt.clone();
    of_one_image.texel_mut().into_iter().for_each(|it| it.alternative = None);
    all.push(of_one_image);
    all.retain(|it| it != stmt);
    all
}

/// The arms without one of them, with one that does not fall through, or with one's first case alone.
fn simpler_arms(arms: &[Arm]) -> impl Iterator<Item = Vec<Arm>> {
    arms.iter().enumerate().flat_map(|(at, arm)| {
        let closed = Arm { falls_through: false, ..arm.clone() };
        let single = Arm { cases: arm.cases.iter().copied().take(1).collect(), ..arm.clone() };
        [vec![], vec![closed], vec![single]].map(|it| [&arms[..at], &it, &arms[at + 1..]].concat())
    })
}

fn simpler_atomics(atomic: &Atomic, usual: Family) -> Vec<Atomic> {
    let op = match atomic.op {
        AtomicOp::Update(update, _) => AtomicOp::Update(update, Yield::Old),
        AtomicOp::CompareExchange { .. } => {
            AtomicOp::CompareExchange { weak: false, failure: Order::Relaxed }
        }
        other => other,
    };
    let (family, scope, same) = (usual, Scope::Agent, || atomic.clone());
    vec![
        Atomic { family, op, order: Order::Relaxed, scope, volatile: false, ..same() },
        Atomic { order: Order::Relaxed, ..same() },
        Atomic { order: Order::Acquire, ..same() },
        Atomic { order: Order::Release, ..same() },
        Atomic { op, ..same() },
        Atomic { family, ..same() },
        Atomic { scope, ..same() },
        Atomic { volatile: false, ..same() },
    ]
}

fn simpler_loads(load: &ImageLoad) -> impl Iterator<Item = ImageLoad> {
    let respelled = |it: Sampling| {
        let variants = [
            Sampling { offsets: None, ..it },
            Sampling { a16: false, ..it },
            Sampling { lod: Lod::Implicit, ..it },
        ];
        variants.map(if matches!(load.lookup, Lookup::Gather(_)) {
            Lookup::Gather
        } else {
            Lookup::Sample
        })
    };
    let lookups =
        [Lookup::Texel].into_iter().chain(load.lookup.sampling().into_iter().flat_map(respelled));
    without_each_channel(load.channels, &load.results)
        .map(|(channels, results)| ImageLoad { channels, results, ..load.clone() })
        .chain(lookups.map(|lookup| ImageLoad { lookup, ..load.clone() }))
        .chain([ImageLoad { status: None, ..load.clone() }])
}

fn without_each_channel<T: Clone>(
    mask: ChannelMask,
    items: &[T],
) -> impl Iterator<Item = (ChannelMask, Vec<T>)> {
    let without = move |(at, channel): (usize, usize)| {
        (ChannelMask(mask.0 & !(1 << channel)), [&items[..at], &items[at + 1..]].concat())
    };
    mask.channels().enumerate().map(without)
}
