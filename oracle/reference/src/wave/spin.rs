//! How a wave spins. Only the try that ends a lane's wait is traced, since the number of the others
//! depends on the schedule.

use wavesmith_device::{Certainty, LaneMask, Stop, Word, locate};
use wavesmith_generator::syntax::{AtomicOp, Await};

use super::atomic::Request;
use super::expr::uniform;
use super::{Executor, Result};

impl Executor<'_, '_> {
    /// Tries once, and gives the lanes that must try again.
    pub(super) fn spin(&mut self, spin: &Await, lanes: LaneMask) -> Result<LaneMask> {
        let request = self.request(&spin.atomic, lanes)?;
        if spin.is_lock() { self.try_lock(&request) } else { self.poll(&request, spin.signals) }
    }

    fn poll(&mut self, request: &Request, signals: u8) -> Result<LaneMask> {
        let mut seen = uniform(0);
        for &(lane, cell) in &request.cells {
            let effect = request.effect(lane, cell, self.program.conditions);
            let flag = self.read(lane, cell)?;
            let keeps = |value| effect.apply(value).is_none_or(|new| new == value);
            let mut on_the_way = (0..signals).map(|it| Word::exact(it.into()));
            if !(on_the_way.all(keeps) && keeps(flag) && flag.certainty == Certainty::Exact) {
                return Err(Stop::Unspecified);
            }
            self.program.contention.borrow_mut().watch(self.id, cell.place, signals);
            seen[lane] = flag;
        }
        let has_ended = |lane: usize| match signals {
            1 => seen[lane].bits != 0,
            _ => seen[lane].bits == signals.into(),
        };
        let released = Vec::from_iter(request.cells.iter().copied().filter(|it| has_ended(it.0)));
        let writes = request.op != AtomicOp::Load;
        self.trace(request, &released, |lane| {
            (Some(seen[lane].bits), writes.then_some(seen[lane].bits))
        });
        Ok(request.lanes.filter(|lane| !has_ended(lane)))
    }

    fn try_lock(&mut self, request: &Request) -> Result<LaneMask> {
        // A lane that has the lock would wait for the others of its wave.
        let [(lane, cell)] = *request.cells else { return Err(Stop::Unspecified) };
        if !self.program.lock.borrow_mut().try_take(self.id, locate(self.id, cell.place))? {
            return Ok(request.lanes);
        }
        if self.read(lane, cell)? != Word::exact(0) {
            return Err(Stop::Unspecified);
        }
        self.write(lane, cell, Word::exact(1))?;
        self.trace(request, &request.cells, |_| (Some(0), Some(1)));
        Ok(LaneMask::NONE)
    }

    /// Performs an atomic on the lock that is no spin loop.
    pub(super) fn unlock(&mut self, request: &Request) -> Result {
        let [(lane, cell)] = *request.cells else { return Err(Stop::Unspecified) };
        let effect = request.effect(lane, cell, self.program.conditions);
        if effect.apply(Word::exact(1)) != Some(Word::exact(0)) {
            return Err(Stop::Unspecified);
        }
        self.program.lock.borrow_mut().release(self.id)?;
        self.write(lane, cell, Word::exact(0))?;
        self.trace(request, &request.cells, |_| {
            ((request.op != AtomicOp::Store).then_some(1), Some(0))
        });
        Ok(())
    }
}
