//! The cells of the sweep of atomics.
//!
//! Every operation, type, order, scope and address space meets each kind of address and of operand.
//! Across those, it also meets every combination of a used result and `volatile`, and the builtins
//! that can spell it take turns.

use std::sync::Arc;

use strum::VariantArray;

use super::builder::{Builder, THREAD, thread_has, unsigned};
use super::{Cell, Groups};
use crate::Capability;
use crate::syntax::{
    Array, Atomic, AtomicOp, Constant, Contents, Expr, Family, Grid, LANES, Op, Order, Scalar,
    Scope, Space, Stmt, Target, Update, Yield,
};

/// With a single wave, LLVM could narrow the scope of a work-group.
const THREADS: u32 = 2 * LANES;
/// The thread that acts if only one may. It is not the first, and its number is odd.
const LONE_THREAD: u32 = 5;

const GLOBAL: Space = Space::Global(Contents::Any);
/// A pointer that is chosen between two spaces at run time is flat.
const SPACES: [&[Space]; 5] =
    [&[GLOBAL], &[Space::Lds], &[Space::Private], &[GLOBAL, Space::Lds], &[GLOBAL, Space::Private]];

#[derive(Clone, Copy, PartialEq, Eq, VariantArray)]
enum Operand {
    Divergent,
    Uniform,
    /// The constant that leaves memory as it was.
    Identity,
    /// Whichever of 0 and -1 is not that.
    Constant,
}

#[derive(Clone, Copy)]
struct Case {
    family: Family,
    op: AtomicOp,
    ty: Scalar,
    order: Order,
    scope: Scope,
    spaces: &'static [Space],
    has_uniform_address: bool,
    operand: Operand,
    is_used: bool,
    volatile: bool,
}

pub(super) fn enumerate(groups: &mut Groups) {
    let updates = Update::VARIANTS.iter().map(|&it| AtomicOp::Update(it, Yield::Old));
    let others = [AtomicOp::Load, AtomicOp::Store, Family::Hip.compare_exchange()];
    for name in updates.chain(others).map(AtomicOp::name) {
        for (ty, spaces) in groups.types().flat_map(|ty| SPACES.map(|it| (ty, it))) {
            let spellings = spellings(groups, &name, ty, spaces);
            for variation in 0..2 * Operand::VARIANTS.len() {
                let cells = cells(&spellings, ty, spaces, variation);
                groups.add([&name, &ty.to_string()], Grid::linear(1, THREADS), usize::MAX, cells);
            }
        }
    }
}

/// The builtins for the operation called `name` that reach all of `spaces`.
fn spellings(groups: &Groups, name: &str, ty: Scalar, spaces: &[Space]) -> Vec<(Family, AtomicOp)> {
    let families = groups.config.language.families().iter().copied();
    let families = families.filter(|family| spaces.iter().all(|&it| family.reaches(it)));
    let all = families.flat_map(|family| family.operations(ty).map(move |op| (family, op)));
    all.filter(|&(it, op)| op.name() == name && groups.config.has(Capability::atomic(it, op, ty)))
        .collect()
}

/// Each order and scope, with the kinds of address and operand that `variation` numbers.
fn cells(
    spellings: &[(Family, AtomicOp)],
    ty: Scalar,
    spaces: &'static [Space],
    variation: usize,
) -> Vec<Cell> {
    let (has_uniform_address, operand) = (variation % 2 == 1, Operand::VARIANTS[variation / 2]);
    let pairs =
        Order::VARIANTS.iter().flat_map(|&it| Scope::VARIANTS.iter().map(move |&s| (it, s)));
    let cell = |(position, (order, scope))| {
        let fitting = Vec::from_iter(spellings.iter().copied().filter(|(family, op)| {
            family.orders(*op).contains(&order) && family.scopes().contains(&scope)
        }));
        let (family, mut op): (Family, AtomicOp) =
            *fitting.get((position + variation) % fitting.len().max(1))?;
        let turn: usize = position + variation / 2 + variation % 2;
        if let AtomicOp::CompareExchange { weak, failure } = &mut op
            && family.exchanges_in_place()
        {
            (*weak, *failure) = (turn / 4 % 2 == 1, Order::READING[turn % Order::READING.len()]);
        }
        let is_used = turn.is_multiple_of(2) && op != AtomicOp::Store;
        let volatile = turn / 2 % 2 == 1 && family.takes_volatile();
        let case = Case {
            family,
            op,
            ty,
            order,
            scope,
            spaces,
            has_uniform_address,
            operand,
            is_used,
            volatile,
        };
        Some(Arc::new(move |it: &mut Builder| case.add_to(it)) as Cell)
    };
    pairs.enumerate().filter_map(cell).collect()
}

impl Case {
    /// Whether several threads update one element. They do wherever the outcome can be checked.
    fn is_contended(self) -> bool {
        use Update::{Add, And, Max, Min, Or, Sub, Xor};
        let can_be_checked = match self.op {
            AtomicOp::Load | AtomicOp::Store => false,
            // A log names each operation by the value that it saw.
            AtomicOp::Update(_, gives) if self.is_used => gives == Yield::Old,
            AtomicOp::Update(update, _) => matches!(update, Add | Sub | And | Or | Xor | Min | Max),
            AtomicOp::CompareExchange { .. } => self.is_used,
        };
        can_be_checked
            && self.has_uniform_address
            && self.scope > Scope::SingleThread
            && !self.spaces.contains(&Space::Private)
    }

    /// Which threads perform it, unless all do.
    fn guard(self) -> Option<Expr> {
        let is_shared = self.has_uniform_address && self.spaces != [Space::Private];
        match self.scope {
            _ if !is_shared || self.op == AtomicOp::Load && self.scope > Scope::Wavefront => None,
            _ if !self.is_contended() => Some(THREAD.with(Op::Equal, unsigned(LONE_THREAD))),
            Scope::Wavefront => Some(THREAD.with(Op::Less, unsigned(LANES))),
            _ => None,
        }
    }

    /// What memory holds at first, and what operands are drawn from.
    fn contents(self) -> [Contents; 2] {
        match self.op {
            _ if !self.is_contended() => [Contents::Any; 2],
            AtomicOp::Update(Update::Add | Update::Sub, _) if self.ty.is_float() => {
                [Contents::Summable; 2]
            }
            AtomicOp::CompareExchange { .. } => [Contents::Zero, Contents::Any],
            _ => [Contents::Any; 2],
        }
    }

    fn add_to(self, builder: &mut Builder) {
        let Self { family, op, ty, order, scope, volatile, .. } = self;
        let pointer = match *self.spaces {
            [then, otherwise] => {
                let condition = match self.has_uniform_address {
                    true => builder
                        .uniform(Contents::Any, Scalar::I32)
                        .with(Op::Less, Expr::whole(Scalar::I32, 8)),
                    false => thread_has(2),
                };
                let [then, otherwise] = [then, otherwise].map(|it| self.pointer_into(it, builder));
                Expr::apply(Op::Select, [condition, then, otherwise])
            }
            _ => self.pointer_into(self.spaces[0], builder),
        };
        let operands = self.operands(&pointer, builder);
        let result = self.is_used.then(|| Target::at(builder.result(ty)));
        let atomic = Atomic { family, op, pointer, operands, order, scope, volatile };
        // An order shows only in how it holds back other accesses, to global memory and to LDS.
        let neighbour = (order != Order::Relaxed)
            .then(|| builder.slice(Array::new(Space::Lds, Scalar::U32, THREADS)).at(THREAD));
        if let Some(neighbour) = &neighbour {
            let earlier = [builder.observe(THREAD), Stmt::store(neighbour.clone(), THREAD)];
            builder.kernel.body.extend(earlier);
        }
        let stmt = Stmt::Atomic { atomic, result };
        builder.push(self.guard().map_or(stmt.clone(), |it| Stmt::when(it, vec![stmt])));
        if let Some(neighbour) = neighbour {
            let later =
                builder.divergent(Contents::Any, Scalar::U32).with(Op::Xor, neighbour.load());
            let later = builder.observe(later);
            builder.push(later);
        }
    }

    /// A pointer to new memory in `space`, which has its first value and is observed at the end.
    fn pointer_into(self, space: Space, builder: &mut Builder) -> Expr {
        let ([contents, _], ty) = (self.contents(), self.ty);
        let (space, len, index) = match (space, self.has_uniform_address) {
            (Space::Private, true) => (space, 1, unsigned(0)),
            (Space::Private, false) => (space, 2, THREAD.with(Op::And, unsigned(1))),
            (Space::Lds, true) => (space, 1, unsigned(0)),
            (Space::Lds, false) => (space, THREADS, THREAD),
            (_, true) => (Space::Global(contents), 1, unsigned(0)),
            (_, false) => (Space::Global(contents), THREADS, THREAD),
        };
        let array = Array { space, element: ty, len, contended: self.is_contended() };
        let pointer = builder.slice(array).at(index);
        if !matches!(space, Space::Global(_)) {
            let first = Stmt::store(pointer.clone(), builder.divergent(contents, ty));
            let last = builder.observe(pointer.clone().load());
            let in_first_thread = THREAD.with(Op::Equal, unsigned(0));
            builder.set_up.push(match space == Space::Lds && self.has_uniform_address {
                true => Stmt::when(in_first_thread, vec![first]),
                false => first,
            });
            builder.copy_out.push(last);
        }
        pointer
    }

    fn operands(self, pointer: &Expr, builder: &mut Builder) -> Vec<Expr> {
        let ([_, contents], ty) = (self.contents(), self.ty);
        let [zero, minus_one] = [0, -1].map(|it| Constant::whole(ty, it));
        let identity = match self.op {
            AtomicOp::Load => return Vec::new(),
            AtomicOp::Update(update, _) => update.identity(ty),
            _ => zero,
        };
        let value = match self.operand {
            Operand::Divergent => builder.divergent(contents, ty),
            Operand::Uniform => builder.uniform(contents, ty),
            Operand::Identity => Expr::Constant(identity),
            Operand::Constant => Expr::Constant(if identity == zero { minus_one } else { zero }),
        };
        match self.op {
            AtomicOp::CompareExchange { .. } if self.is_contended() => {
                vec![Expr::Constant(zero), value]
            }
            // Random values seldom match, so half of the lanes expect what is really there.
            AtomicOp::CompareExchange { .. } => {
                let expected = [thread_has(1), pointer.clone().load(), value.clone()];
                vec![Expr::apply(Op::Select, expected), value]
            }
            _ => vec![value],
        }
    }
}
