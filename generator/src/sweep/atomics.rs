//! The cells of the sweep of atomics.
//!
//! Every operation, type, order, scope and address space meets each kind of address and of operand.
//! Across those, it also meets every combination of a used result and `volatile`, and the builtins
//! that can spell it take turns. C types that become the same IR share the kinds between them.

use std::collections::BTreeMap;
use std::sync::Arc;

use strum::VariantArray;

use super::builder::{Builder, THREAD, thread_has, unsigned};
use super::{Cell, Groups};
use crate::Capability;
use crate::syntax::{
    Array, Atomic, AtomicOp, Constant, Contents, Expr, Family, Grid, Op, Order, Scalar, Scope,
    Space, Stmt, Target, Update, Yield,
};

/// With a single wave, LLVM could narrow the scope of a work-group.
const THREADS: u32 = 2 * wavesmith_gpu::MAX_LANES as u32;
/// The thread that acts if only one may. It is not the first, and its number is odd.
const LONE_THREAD: u32 = 5;

const GLOBAL: Space = Space::Global(Contents::Any);
/// A pointer that is chosen between two spaces at run time is flat.
const SPACES: [&[Space]; 5] =
    [&[GLOBAL], &[Space::Lds], &[Space::Private], &[GLOBAL, Space::Lds], &[GLOBAL, Space::Private]];

/// A choice between two buffers makes a resource divergent, which takes a waterfall loop.
const NATIVE_SPACES: [&[Space]; 3] = [&[GLOBAL], &[GLOBAL, GLOBAL], &[GLOBAL, Space::Lds]];
const CELLS_PER_KERNEL: usize = 24;
const GRID: Grid = Grid::linear(1, THREADS);
/// Each kind of operand, with a divergent and with a uniform address.
const VARIATIONS: usize = 2 * Operand::VARIANTS.len();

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
        for ty in groups.types() {
            for (column, cells) in by_column(groups, &name, ty) {
                for alike in cells.into_values() {
                    groups.add([&name, &column], GRID, CELLS_PER_KERNEL, alike);
                }
            }
        }
    }
    for family in Family::NATIVE.into_iter().filter(|&it| groups.config.language.has_family(it)) {
        for (ty, spaces) in groups.types().flat_map(|ty| NATIVE_SPACES.map(|it| (ty, it))) {
            for (_, op) in operations(groups, family, ty, spaces) {
                add_native(groups, family, op, ty, spaces);
            }
        }
    }
}

/// Cells by their order and scope. Bugs mostly go by those, so few kernels then have a cell that fails.
type Cells = BTreeMap<(Order, Scope), Vec<Cell>>;

/// The cells of the operation called `name` on `ty`, and on the floats that `ty` can encode.
fn by_column(groups: &Groups, name: &str, ty: Scalar) -> BTreeMap<String, Cells> {
    let mut columns = BTreeMap::<String, Cells>::new();
    for spaces in SPACES {
        let families = groups.config.language.families().iter().copied();
        let all = families.flat_map(|family| operations(groups, family, ty, spaces));
        let (encoded, plain): (Vec<_>, Vec<_>) =
            all.filter(|(_, op)| op.name() == name).partition(|(_, op)| op.encoding().is_some());
        for spellings in [plain, encoded] {
            let Some(&(family, op)) = spellings.first() else { continue };
            let variations = (0..VARIATIONS).filter(|&it| takes(family, op, ty, it));
            let cells = columns.entry(column(op, ty)).or_default();
            for case in variations.flat_map(|it| cases(&spellings, ty, spaces, it)) {
                cells.entry((case.order, case.scope)).or_default().push(case.into_cell());
            }
        }
    }
    columns
}

/// What `family` can do on `ty` in all of `spaces`.
fn operations(
    groups: &Groups,
    family: Family,
    ty: Scalar,
    spaces: &[Space],
) -> Vec<(Family, AtomicOp)> {
    let exists = |&op: &AtomicOp| {
        spaces.iter().all(|&it| family.reaches(it))
            && (family.is_buffer() || groups.config.has(Capability::atomic(family, op, ty)))
    };
    let all = family.operations(ty).chain(family.encoded_operations(ty));
    all.filter(exists).map(|op| (family, op)).collect()
}

fn column(op: AtomicOp, ty: Scalar) -> String {
    op.encoding().map_or(ty.to_string(), |it| it.to_string())
}

/// Whether `ty` gets `variation`. Where a builtin makes the same IR of a signed and an unsigned type, each
/// of the two gets every kind of operand, and they take opposite kinds of address. A `long` is treated
/// likewise, since it is the same in IR as another type.
fn takes(family: Family, op: AtomicOp, ty: Scalar, variation: usize) -> bool {
    use Update::{Dec, Inc, Max, Min};
    let has_sign = matches!(op, AtomicOp::Update(Min | Max | Inc | Dec, _) | AtomicOp::Encoded(..));
    let has_twin = family.is_builtin() && ty.is_integer() && (!has_sign || ty.is_long());
    !has_twin || (variation + variation / 2).is_multiple_of(2) == (ty.is_signed() != ty.is_long())
}

/// It has one order and one scope, so every variation is tried with its result used and unused.
fn add_native(
    groups: &mut Groups,
    family: Family,
    op: AtomicOp,
    ty: Scalar,
    spaces: &'static [Space],
) {
    let (order, scope) = (family.orders(op)[0], family.scopes()[0]);
    let cell = |number: usize| {
        let (has_uniform_address, operand) = varied(number / 2);
        let (is_used, volatile) = (number.is_multiple_of(2), false);
        Case {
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
        }
        .into_cell()
    };
    let prefix = match family {
        Family::AmdgcnGlobal => "global_atomic",
        Family::AmdgcnFlat => "flat_atomic",
        Family::RawBuffer => "raw buffer",
        _ => "struct buffer",
    };
    let cells = (0..2 * VARIATIONS).map(cell).collect();
    groups.add([&format!("{prefix} {}", op.name()), &column(op, ty)], GRID, usize::MAX, cells);
}

/// Whether `variation` has a uniform address, and its kind of operand.
fn varied(variation: usize) -> (bool, Operand) {
    (variation % 2 == 1, Operand::VARIANTS[variation / 2])
}

/// Each order and scope, with the kinds of address and operand that `variation` numbers.
fn cases(
    spellings: &[(Family, AtomicOp)],
    ty: Scalar,
    spaces: &'static [Space],
    variation: usize,
) -> Vec<Case> {
    let (has_uniform_address, operand) = varied(variation);
    let pairs =
        Order::VARIANTS.iter().flat_map(|&it| Scope::VARIANTS.iter().map(move |&s| (it, s)));
    let case = |(position, (order, scope))| {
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
        Some(Case {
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
        })
    };
    pairs.enumerate().filter_map(case).collect()
}

impl Case {
    fn into_cell(self) -> Cell {
        Arc::new(move |it: &mut Builder| self.add_to(it))
    }

    /// Whether several threads update one element. They do wherever the outcome can be checked.
    fn is_contended(self) -> bool {
        use Update::{Add, And, Max, Min, Or, Sub, Xor};
        let can_be_checked = match self.op {
            AtomicOp::Load | AtomicOp::Store | AtomicOp::Encoded(..) => false,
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

    /// Which threads perform it in waves of so many `lanes`, unless all do.
    fn guard(self, lanes: u32) -> Option<Expr> {
        let is_shared = self.has_uniform_address && self.spaces != [Space::Private];
        match self.scope {
            _ if !is_shared || self.op == AtomicOp::Load && self.scope > Scope::Wavefront => None,
            _ if !self.is_contended() => Some(THREAD.with(Op::Equal, unsigned(LONE_THREAD))),
            Scope::Wavefront => Some(THREAD.with(Op::Less, unsigned(lanes))),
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
        let guard = self.guard(builder.kernel.grid.lanes());
        builder.push(guard.map_or(stmt.clone(), |it| Stmt::when(it, vec![stmt])));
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
        let array = Array { contended: self.is_contended(), ..Array::new(space, ty, len) };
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
        let constant = |of: &dyn Fn(Scalar) -> Constant| {
            self.op.encoding().map_or_else(|| of(ty), |it| it.splat(of))
        };
        let [zero, minus_one] = [0, -1].map(|it| constant(&|ty| Constant::whole(ty, it)));
        let identity = match self.op {
            AtomicOp::Load => return Vec::new(),
            AtomicOp::Update(update, _) | AtomicOp::Encoded(update, _) => {
                constant(&|ty| update.identity(ty))
            }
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
