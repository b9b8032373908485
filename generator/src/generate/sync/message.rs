//! Message passing: a wave writes data and releases a flag, and another awaits the flag and reads the
//! data. The two need not share an address space, or a group.

use super::super::{Builder, Divergent, Position};
use super::party::Party;
use super::{Flag, sets};
use crate::syntax::{AtomicOp, Await, Block, Expr, Order, Scalar, Stmt, Update};

/// Data that has been written.
type Payload = (Expr, Scalar);

impl Builder<'_> {
    pub(in super::super) fn message(&mut self, at: Position) -> Block {
        let Some(party) = self.party(3) else { return Block::new() };
        let locals = self.function.locals.len();
        let is_counted = party.waves.len() > 2 && self.rng.one_in(2);
        let parts = if is_counted { self.arrivals(&party, at) } else { self.chain(&party, at) };
        let Some(mut parts) = parts else {
            self.function.locals.truncate(locals);
            return Block::new();
        };
        // The parts are for different waves, so their order in the source is free.
        let first = self.rng.below(parts.len() as u32);
        parts.rotate_left(first as usize);
        parts.concat()
    }

    /// Each wave awaits the one before it, reads all that has been written, and signals the next.
    fn chain(&mut self, party: &Party, at: Position) -> Option<Vec<Block>> {
        let (mut parts, mut written) = (vec![Block::new(); party.waves.len()], Vec::new());
        for writer in 0..party.waves.len() - 1 {
            let flag = self.new_flag(party, &party.waves[writer..writer + 2]);
            let (write, payload) = self.write_payload(party, &party.waves[writer..], at);
            written.push(payload);
            let signal = self.release(&flag, Order::Release, sets, 1)?;
            parts[writer]
                .push(Stmt::when(party.writes_for(writer), [vec![write], signal].concat()));
            parts[writer + 1]
                .push(Stmt::when(party.is_in(writer + 1), self.receive(&flag, 1, &written)?));
        }
        Some(parts)
    }

    /// The other waves each add 1 to a flag, and the last awaits their number. Whichever adds first is
    /// heard only through the release sequence, which even a relaxed addition continues.
    fn arrivals(&mut self, party: &Party, at: Position) -> Option<Vec<Block>> {
        let (flag, reader) = (self.new_flag(party, &party.waves), party.waves.len() - 1);
        let (mut parts, mut written) = (Vec::new(), Vec::new());
        for writer in 0..reader {
            let (mut block, mut order) = (Block::new(), Order::Relaxed);
            if writer == 0 || self.rng.one_in(2) {
                let (write, payload) = self.write_payload(party, &party.waves, at);
                (block, order) = (vec![write], Order::Release);
                written.push(payload);
            }
            block.extend(self.release(
                &flag,
                order,
                |it| matches!(it, AtomicOp::Update(Update::Add, _)),
                1,
            )?);
            parts.push(vec![Stmt::when(party.writes_for(writer), block)]);
        }
        parts.push(vec![Stmt::when(
            party.is_in(reader),
            self.receive(&flag, reader as u8, &written)?,
        )]);
        Some(parts)
    }

    fn write_payload(&mut self, party: &Party, waves: &[u32], at: Position) -> (Stmt, Payload) {
        let ty = self.any_type();
        let pointer = self.payload(party, waves, ty);
        (Stmt::store(pointer.clone(), self.operand(ty, at.under(Divergent))), (pointer, ty))
    }

    fn receive(&mut self, flag: &Flag, signals: u8, written: &[Payload]) -> Option<Block> {
        let (atomic, fence) = self.poll(flag, Order::Acquire)?;
        let mut block =
            Block::from_iter([Stmt::Await(Await { atomic, signals })].into_iter().chain(fence));
        for (pointer, ty) in written {
            block.push(Stmt::assign(self.define(*ty, Divergent), pointer.clone().load()));
        }
        Some(block)
    }
}
