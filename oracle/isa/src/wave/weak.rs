//! A wave's side of [weak memory](crate::weak): it routes accesses through that model, and lets a
//! load fill its registers as late as the waits allow.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;
use wavesmith_device::{AccessOp, Device, Fault, LaneAccess, LaneMask, Place, Site, Status, Stop};

use super::bits::{Bits, Row};
use super::{MemoryOp, Wavefront};
use crate::instruction::{Instruction, Span, Subregister};
use crate::rules::Route;
use crate::table::{Control, Family, Kind};
use crate::weak::Read;

/// The contents of one register.
enum Saved {
    Scalar(Bits),
    Vector(Box<Row>),
}

/// A load that no wait has proved complete. Its data is put in place at once, and is taken out
/// again only if the wave touches its registers too early.
pub struct LateLoad {
    site: Site,
    result: Span,
    exec: LaneMask,
    before: Vec<Saved>,
    loaded: Vec<Saved>,
    /// Whether its data has still to arrive.
    is_postponed: bool,
}

impl Wavefront<'_> {
    /// [`Self::advance`], in a dispatch with weak memory.
    pub(super) fn advance_weakly(&mut self, device: &mut Device) -> Result<Status, Stop> {
        let Some((weak, it)) =
            self.dispatch.weak.as_ref().zip(self.dispatch.kernel.instruction(self.site))
        else {
            return self.advance(device);
        };
        let waits = matches!(it.opcode.kind, Kind::Control(Control::Wait(_) | Control::End));
        let is_slow_wait = waits && weak.borrow().has_outstanding(self.id);
        if weak.borrow_mut().stalls.gives_way(self.id, device.clock(), is_slow_wait) {
            return Ok(Status::Waiting);
        }
        let is_memory = matches!(it.opcode.kind, Kind::Memory(_) | Kind::Shuffle(_));
        it.subregisters_read().for_each(|used| self.postpone_load(used, None, true));
        it.writes()
            .filter(|_| !is_memory)
            .for_each(|span| self.postpone_load(span.into(), None, false));
        let (site, exec) = (self.site, self.registers.exec());
        let load = it.result.span().filter(|_| is_memory).map(|it| (it, self.save(it)));
        let status = self.advance(device)?;
        if let Some((result, before)) = load {
            let loaded = self.save(result);
            self.late_loads.retain(|it| it.site != site);
            self.late_loads.push(LateLoad {
                site,
                result,
                exec,
                before,
                loaded,
                is_postponed: false,
            });
        }
        self.land_loads();
        Ok(match status {
            Status::AtBarrier => {
                weak.borrow_mut().reach_barrier(device, self.id);
                status
            }
            Status::Running if is_memory && weak.borrow().stalls.is_polling(self.id) => {
                Status::Waiting
            }
            _ => status,
        })
    }

    /// Lets a load into `used` arrive after the current instruction, if it is still outstanding.
    pub(super) fn postpone_load(&mut self, used: Subregister, route: Option<Route>, is_read: bool) {
        let Some(conflict) = self.counters.conflict(used, route) else { return };
        let mut loads = std::mem::take(&mut self.late_loads);
        if let Some(load) = loads.iter_mut().find(|it| it.site == conflict.load && !it.is_postponed)
        {
            load.is_postponed = true;
            if is_read {
                self.restore(load, &load.before);
            }
        }
        self.late_loads = loads;
    }

    fn land_loads(&mut self) {
        let mut loads = std::mem::take(&mut self.late_loads);
        loads.retain(|load| {
            let is_outstanding = self.counters.is_outstanding(load.site);
            if load.is_postponed && !is_outstanding {
                self.restore(load, &load.loaded);
            }
            is_outstanding
        });
        self.late_loads = loads;
    }

    fn save(&self, span: Span) -> Vec<Saved> {
        let save = |register| match span.is_vector() {
            true => Saved::Vector(self.registers.row(register).clone().into()),
            false => Saved::Scalar(self.registers.scalar(register)),
        };
        (span.first..span.end()).map(save).collect()
    }

    fn restore(&mut self, load: &LateLoad, contents: &[Saved]) {
        for (register, saved) in (load.result.first..).zip(contents) {
            match saved {
                Saved::Scalar(bits) => self.registers.set_scalar(register, *bits),
                Saved::Vector(row) => self.registers.row_mut(register).copy_from(load.exec, row),
            }
        }
    }
}

impl MemoryOp<'_, '_> {
    /// Whether the access goes through weak memory. The scalar cache has a model of its own, and images
    /// are outside every scope.
    #[inline]
    pub fn is_weak(&self) -> bool {
        self.wave.dispatch.weak.is_some()
            && !matches!(self.it.opcode.family, Family::Smem | Family::Image)
            && self.memory.texel.is_none()
    }

    /// What a load or an atomic reads from global memory or LDS.
    pub fn load_weakly(&self, at: Place, size: usize) -> Result<Bits, Fault> {
        let how = match self.memory.op() {
            AccessOp::Load => Read::Past(self.it.caches),
            _ => Read::Latest,
        };
        (0..size as i64).rev().try_fold(Bits::known(0), |bits, index| {
            let place = at.offset(index);
            let mut byte = self.latest(place, 1)?;
            if let Some(weak) = &self.wave.dispatch.weak {
                byte = weak.borrow_mut().read(self.device, (self.wave.id, how), place, byte);
            }
            Ok(bits.zip(Bits::from_word(byte, 1), |bits, byte| bits << 8 | byte))
        })
    }

    /// Lets weak memory remember what a store of `bits` is about to replace.
    #[inline]
    pub fn note_store(&self, at: Place, size: usize, bits: Bits) {
        let Some(weak) = self.wave.dispatch.weak.as_ref().filter(|_| self.is_weak()) else {
            return;
        };
        let (mut weak, how) = (weak.borrow_mut(), (self.wave.id, self.it.caches));
        let step = if weak.can_go_stale(self.device, at) { 1 } else { size };
        for index in (0..size).step_by(step) {
            let (place, new) =
                (at.offset(index as i64), if step == 1 { bits.byte(index) } else { bits });
            if let Ok(old) = self.latest(place, step) {
                weak.write(self.device, how, place, [old, new.to_word()]);
            }
        }
    }

    /// Tells weak memory of the access that is about to enter the trace.
    pub fn issue_weakly(&self, lanes: &[LaneAccess]) {
        let Some(weak) = &self.wave.dispatch.weak else { return };
        let (mut weak, op) = (weak.borrow_mut(), self.memory.op());
        if op != AccessOp::Store && !lanes.is_empty() {
            // A compare-exchange that succeeds on its second try has seen one value twice, but is no poll.
            let seen = Vec::from_iter(lanes.iter().map(|it| (it.place, it.seen, it.left)));
            weak.stalls.note_read(self.wave.id, self.wave.site, FxBuildHasher.hash_one(seen));
        }
        // An atomic has been performed by the time that it has read what it returns.
        if returns_old_value(self.it, op) {
            weak.complete_current(self.device);
        }
    }
}

fn returns_old_value(it: &Instruction, op: AccessOp) -> bool {
    !matches!(op, AccessOp::Load | AccessOp::Store) && it.result.span().is_some()
}
