//! Performs operations under a [`Guide`].

use std::cell::RefCell;

use wavesmith_device::{Access, Certainty, Device, LaneMask, Place, Semantics, Status, Stop, Word};

use super::{Interpreter, Result};
use crate::arith::Value;
use crate::program::{ImageAction, Op, Slot, Update};
use crate::types::Field;
use crate::{Guide, Request, Turn};

impl Interpreter<'_> {
    /// Returns [`Status::Waiting`] if the operation has only been planned.
    pub fn perform_guided(
        &mut self,
        op: &Op,
        device: &mut Device,
        guide: &RefCell<dyn Guide + '_>,
    ) -> Result<Status, Stop> {
        // A planned instruction starts again, so one with several accesses cannot be planned.
        if let Op::Masked { mask, op } = op
            && let Op::Load { access, .. } | Op::Store { access, .. } | Op::Atomic { access, .. } =
                &**op
            && matches!(access.semantics, Semantics::Atomic(_))
        {
            let status = self.masked(*mask, |this| this.perform_guided(op, device, guide))?;
            return Ok(status.unwrap_or(Status::Running));
        }
        let guide = &mut *guide.borrow_mut();
        if matches!(op, Op::CrossLane { function, .. } if function.depends_on_exec())
            || matches!(op, Op::SetInactive { .. } | Op::WholeWave { .. })
        {
            guide.wave_operation(self.id, self.frame.active.lanes);
        }
        match self.request(op, guide)? {
            None => self.perform(op, device)?,
            Some(request) if self.due.take().is_some() => {
                self.take_turns(op, device, &request, guide)?;
            }
            Some(request) => {
                self.due = Some(guide.plan(&request));
                return Ok(Status::Waiting);
            }
        }
        Ok(Status::Running)
    }

    fn request(&self, op: &Op, guide: &dyn Guide) -> Result<Option<Request>, Stop> {
        let texel;
        let (kind, semantics, fields, operand) = match op {
            Op::Load { access, .. } => (access.op, access.semantics, &access.fields[..], None),
            Op::Store { value, access } => {
                (access.op, access.semantics, &access.fields[..], Some(*value))
            }
            Op::Atomic { update, access, .. } => {
                (access.op, access.semantics, &access.fields[..], Some(operand_of(*update)))
            }
            Op::Image(access) => {
                let ImageAction::Atomic { update, .. } = access.action else {
                    return Ok(None);
                };
                texel = [Field { offset: 0, width: access.width }];
                (access.op, Semantics::Image, &texel[..], Some(operand_of(update)))
            }
            _ => return Ok(None),
        };
        let (wave, site) = (self.id, self.frame.site);
        let size = fields.last().map_or(0, |it| it.offset as usize + it.width.bytes());
        if !(1..=8).contains(&size) || !guide.steers(site, kind, semantics) {
            return Ok(None);
        }
        let mut turns = Vec::new();
        for lane in self.frame.active.lanes.iter() {
            if let Some(place) = self.shared_place(op, lane)? {
                let operand = operand.map_or(Word::exact(0), |it| self.word(it, fields, lane));
                turns.push(Turn { lane: lane as u8, place, operand });
            }
        }
        let element_size = fields[0].width.bytes();
        Ok(Some(Request { wave, site, op: kind, semantics, size, element_size, turns }))
    }

    fn shared_place(&self, op: &Op, lane: usize) -> Result<Option<Place>, Stop> {
        let place = match op {
            Op::Load { access, .. } | Op::Store { access, .. } | Op::Atomic { access, .. } => {
                Some(self.lane_place(access, lane)?)
            }
            Op::Image(access) => self.texel_place(access, lane)?,
            _ => None,
        };
        Ok(place.filter(|it| !matches!(it, Place::Private(_))))
    }

    /// The leaves from `first` as memory would hold them.
    fn word(&self, first: Slot, fields: &[Field], lane: usize) -> Word {
        let value = (0..).zip(fields).fold(Value::exact(0), |whole, (leaf, field)| {
            whole.insert(8 * field.offset, field.width, self.frame.get(first.plus(leaf)).get(lane))
        });
        let certainty = if value.is_exact() { Certainty::Exact } else { Certainty::Open };
        Word { bits: value.bits as u64, certainty }
    }

    /// Runs the access a lane at a time, and records it as one event.
    fn take_turns(
        &mut self,
        op: &Op,
        device: &mut Device,
        request: &Request,
        guide: &mut dyn Guide,
    ) -> Result<(), Stop> {
        let (lanes, trace) = (self.frame.active.lanes, std::mem::take(&mut device.trace));
        let done = lanes.iter().try_for_each(|lane| {
            self.frame.active.lanes = LaneMask::only(lane);
            let Some(index) = request.turns.iter().position(|it| usize::from(it.lane) == lane)
            else {
                return self.perform(op, device);
            };
            let place = request.turns[index].place;
            self.replace(device, place, request.size, |it| guide.before(request, index, it))?;
            self.perform(op, device)?;
            Ok(self.replace(device, place, request.size, |it| guide.after(request, index, it))?)
        });
        self.frame.active.lanes = lanes;
        let turns = std::mem::replace(&mut device.trace, trace);
        let lanes = turns.accesses().flat_map(|(_, it)| &it.lanes).copied().collect();
        let Request { op, size, semantics, .. } = *request;
        self.record(device, Access { op, size: size as u32, semantics, lanes });
        done
    }

    fn replace(
        &self,
        device: &mut Device,
        place: Place,
        size: usize,
        choose: impl FnOnce(Word) -> Word,
    ) -> Result<()> {
        let old = match place {
            Place::Global(address) => device.memory.load(address, size)?,
            Place::Lds(offset) => device.load_lds(self.id.group, offset, size)?,
            Place::Private(_) => return Ok(()),
        };
        match (place, choose(old)) {
            (Place::Global(address), new) if new != old => device.memory.store(address, size, new),
            (Place::Lds(at), new) if new != old => device.store_lds(self.id.group, at, size, new),
            _ => Ok(()),
        }
    }
}

pub(super) fn operand_of(update: Update) -> Slot {
    let (Update::Exchange(slot)
    | Update::Combine(_, slot)
    | Update::CompareExchange { expected: slot, .. }) = update;
    slot
}
