//! Store buffering: two waves each set a flag and then read the other's. Under `seq_cst` they cannot
//! both read zero.

use super::super::{Builder, Position};
use super::{Flag, sets};
use crate::syntax::{Block, Expr, Order, Stmt, Target};

impl Builder<'_> {
    pub(in super::super) fn store_buffering(&mut self, _: Position) -> Block {
        let Some(party) = self.party(2) else { return Block::new() };
        let flags = [(); 2].map(|()| self.new_flag(&party, &party.waves));
        let half = |ours: usize| {
            let block = self.store_then_load(&flags[ours], &flags[1 - ours])?;
            Some(Stmt::when(party.writes_for(ours), block))
        };
        (0..2).map(half).collect::<Option<_>>().unwrap_or_default()
    }

    fn store_then_load(&mut self, ours: &Flag, theirs: &Flag) -> Option<Block> {
        let one = |_: &mut Self, _| vec![Expr::whole(ours.ty, 1)];
        let (store, fence) = self.ordered(ours, Order::SeqCst, |it| sets(it.op), one)?;
        // One fence between the two does for both.
        let order = if fence.is_some() { Order::Relaxed } else { Order::SeqCst };
        let (load, other_fence) = self.poll(theirs, order)?;
        let log = Some(Target::at(self.result_slot(theirs.ty)));
        let [store, load] =
            [(store, None), (load, log)].map(|(atomic, result)| Stmt::Atomic { atomic, result });
        Some([store].into_iter().chain(fence.or(other_fence)).chain([load]).collect())
    }
}
