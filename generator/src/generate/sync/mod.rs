//! Waves that synchronise through atomics.
//!
//! Most atomics and fences have just the order and scope that they need, so that every wait,
//! write-back and invalidate made for them matters to a result. The others have more.

mod lock;
mod message;
mod party;
mod store_buffering;

use super::atomic::Spelling;
use super::{Builder, Feature};
use crate::syntax::{
    Atomic, AtomicOp, Block, Contents, Expr, Family, Order, Scalar, Scope, Space, Stmt, Update,
    Yield,
};

/// What the patterns of one kernel have in common.
#[derive(Default)]
pub(super) struct State {
    /// The reference tries every order in which waves may get a lock, so a kernel has only one.
    pub has_lock: bool,
    /// Groups may run on different GPUs only if all that joins them has system scope.
    between_groups: Option<Scope>,
}

/// An element through which waves synchronise.
#[derive(Clone)]
struct Flag {
    pointer: Expr,
    ty: Scalar,
    space: Space,
    /// The least that holds all who use it.
    scope: Scope,
}

/// Whether an atomic of `order` is enough where `wanted` is needed.
fn gives(order: Order, wanted: Order) -> bool {
    order == wanted || order >= wanted && order >= Order::AcqRel || wanted == Order::Relaxed
}

impl Builder<'_> {
    fn scope_between_groups(&mut self) -> Scope {
        *self
            .sync
            .between_groups
            .get_or_insert_with(|| self.rng.pick(&[Scope::Agent, Scope::System]))
    }

    /// Libraries have few atomics on other types than these.
    fn flag_type(&mut self) -> Scalar {
        match self.config.language.is_bare() {
            true => self.type_where(Scalar::is_integer),
            false => self.type_where(|it| matches!(it, Scalar::I32 | Scalar::U32 | Scalar::U64)),
        }
    }

    /// Global memory, or sometimes LDS if `scope` stays within a group.
    fn space_within(&mut self, scope: Scope, contents: Contents) -> Space {
        let is_lds = scope == Scope::Workgroup && self.permits(Feature::Lds) && self.rng.one_in(2);
        if is_lds { Space::Lds } else { Space::Global(contents) }
    }

    /// An atomic on `flag` for which `wanted` holds, and the fence that it needs to have `order`, if any.
    fn ordered(
        &mut self,
        flag: &Flag,
        order: Order,
        wanted: impl Fn(Spelling) -> bool,
        operands: impl FnOnce(&mut Self, AtomicOp) -> Vec<Expr>,
    ) -> Option<(Atomic, Option<Stmt>)> {
        let is_exact = !(self.config.mixes_scopes && self.rng.one_in(3));
        let fits = |Spelling { family, op }| {
            family.scopes().contains(&flag.scope) && family.orders(op).contains(&Order::Relaxed)
        };
        let exact =
            is_exact.then(|| self.spelling(flag.ty, &[flag.space], |it| wanted(it) && fits(it)));
        let reaches = |it: Spelling| it.family.scopes().iter().any(|&it| it >= flag.scope);
        let spelling = exact
            .flatten()
            .or_else(|| self.spelling(flag.ty, &[flag.space], |it| wanted(it) && reaches(it)))?;
        let operands = operands(self, spelling.op);
        let mut atomic = self.atomic(spelling, flag.pointer.clone(), operands, flag.scope);
        if is_exact && fits(spelling) {
            let has_order =
                spelling.family.orders(spelling.op).contains(&order) && !self.rng.one_in(3);
            atomic.order = if has_order { order } else { Order::Relaxed };
            (atomic.scope, atomic.volatile) = (flag.scope, false);
            if let AtomicOp::CompareExchange { failure, .. } = &mut atomic.op {
                *failure = Order::Relaxed;
            }
        }
        let fence = (!gives(atomic.order, order)).then(|| match is_exact {
            true => self.fence_at(order, flag.scope),
            false => {
                let order = self.rng.pick(&[order, order.max(Order::AcqRel), Order::SeqCst]);
                self.fence(order, flag.scope)
            }
        });
        Some((atomic, fence))
    }

    /// Gives `value` to a `wanted` operation on the flag, which releases with this `order`.
    fn release(
        &mut self,
        flag: &Flag,
        order: Order,
        wanted: impl Fn(AtomicOp) -> bool,
        value: i32,
    ) -> Option<Block> {
        let operands = |_: &mut Self, _| vec![Expr::whole(flag.ty, value)];
        let (atomic, fence) = self.ordered(flag, order, |it| wanted(it.op), operands)?;
        Some(fence.into_iter().chain([Stmt::Atomic { atomic, result: None }]).collect())
    }

    /// An atomic that reads the flag and changes nothing, and the fence that it needs to have `order`.
    fn poll(&mut self, flag: &Flag, order: Order) -> Option<(Atomic, Option<Stmt>)> {
        use Update::{Add, Max, Or};
        let reads = |it: Spelling| match it.op {
            AtomicOp::Load => true,
            op => {
                (it.family == Family::Hip || !it.family.is_builtin())
                    && matches!(op, AtomicOp::Update(Add | Or | Max, Yield::Old))
            }
        };
        self.ordered(flag, order, reads, |this, op| {
            // The optimiser makes a load of an update that it can see changes nothing.
            let zero = |_| match this.rng.one_in(3) {
                true => Expr::whole(flag.ty, 0),
                false => Expr::Array(this.input_array(Contents::Zero, flag.ty)).load(),
            };
            (0..op.operand_count()).map(zero).collect()
        })
    }
}

/// Whether `op` with an operand of 1 sets a flag that is zero.
fn sets(op: AtomicOp) -> bool {
    use Update::{Add, Exchange, Max, Or, Xor};
    matches!(op, AtomicOp::Store | AtomicOp::Update(Add | Or | Xor | Max | Exchange, _))
}
