//! A spin lock, under which one lane of each of a few waves adds to plain data.

use super::super::{Builder, Divergent, Position, unsigned};
use super::Flag;
use crate::syntax::{AtomicOp, Block, Contents, Expr, Id, Op, Order, Scalar, Scope, Stmt, Update};

/// The reference runs each order of them.
const MOST_WAVES: u32 = 3;

impl Builder<'_> {
    pub(in super::super) fn lock(&mut self, at: Position) -> Block {
        let (grid, lanes) = (self.kernel.grid, self.lanes());
        let (item, group) = (Expr::Id(Id::Item), Expr::Id(Id::Group));
        let is_below = |id: &Expr, limit| id.clone().with(Op::Less, unsigned(limit));
        let (takers, scope) = match (grid.groups > 1, grid.block > lanes) {
            (false, false) => return Block::new(),
            (true, has_waves) if !has_waves || self.rng.one_in(2) => (
                vec![is_below(&item, 1), is_below(&group, MOST_WAVES)],
                self.scope_between_groups(),
            ),
            _ => {
                let is_first = is_below(&item.clone().with(Op::And, unsigned(lanes - 1)), 1);
                (
                    vec![is_first, is_below(&item, MOST_WAVES * lanes), is_below(&group, 1)],
                    Scope::Workgroup,
                )
            }
        };
        let Some(section) = self.critical_section(scope, at) else { return Block::new() };
        self.sync.has_lock = true;
        takers.into_iter().fold(section, |inner, condition| vec![Stmt::when(condition, inner)])
    }

    fn critical_section(&mut self, scope: Scope, at: Position) -> Option<Block> {
        let (ty, space) = (self.flag_type(), self.space_within(scope, Contents::Zero));
        let pointer = Expr::Array(self.contended_array(ty, space, Contents::Zero, 1));
        let lock = Flag { pointer, ty, space, scope };
        let operands = |_: &mut Self, op: AtomicOp| {
            (2 - op.operand_count()..2).map(|it| Expr::whole(ty, it as i32)).collect()
        };
        let (take, fence) = self.ordered(&lock, Order::Acquire, |it| it.op.can_lock(), operands)?;
        let clears = |it| {
            matches!(it, AtomicOp::Store | AtomicOp::Update(Update::Exchange | Update::And, _))
        };
        let unlock = self.release(&lock, Order::Release, clears, 0)?;

        let space = self.space_within(scope, Contents::Any);
        let data = Expr::Array(self.contended_array(Scalar::U32, space, Contents::Any, 1));
        // After a wave that adds zero, the next could miss its write and still be right.
        let odd = self.operand(Scalar::U32, at.under(Divergent)).with(Op::Or, unsigned(1));
        let sum = data.clone().load().with(Op::Add, odd);
        let section =
            [Stmt::Await(take.into())].into_iter().chain(fence).chain([Stmt::store(data, sum)]);
        Some(section.chain(unlock).collect())
    }
}
