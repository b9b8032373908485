//! The usual load or store, done for all lanes at once: every lane stays inside one allocation, and
//! addresses and data are defined. Anything else is left untouched, to be done lane by lane.

use std::array;

use wavesmith_device::{Certainty, Device, LaneAccess, LaneMask, Place, Segment, Word};
use wavesmith_gpu::WAVE_SIZE;

use super::Wavefront;
use super::address::Origin;
use super::bits::World;
use super::memory::{is_traced, lane_access};
use crate::instruction::{Instruction, Operand, Select, slot};
use crate::math::{bit_field, low_bits};
use crate::rules::Route;
use crate::table::{Lanes, Memory, Transfer};

/// What the lanes of one instruction move, dword by dword.
type Data = [Lanes; 4];

/// Where the active lanes of one instruction go.
struct Targets {
    exec: LaneMask,
    start: Place,
    /// What each lane adds to `start`.
    own: [u64; WAVE_SIZE],
    /// The lowest active lane, whose place names the allocation.
    leader: usize,
}

impl Targets {
    fn place(&self, lane: usize) -> Place {
        self.start.offset(self.own[lane] as i64)
    }

    /// Each active lane with its offset in an allocation, given the leader's.
    fn offsets(&self, leaders: usize) -> impl Iterator<Item = (usize, usize)> {
        let origin = leaders.wrapping_sub(self.own[self.leader] as usize);
        self.exec.iter().map(move |lane| (lane, origin.wrapping_add(self.own[lane] as usize)))
    }
}

impl Wavefront<'_> {
    /// Performs a usual access, and gives its route and its entries for the trace.
    pub(super) fn gather_or_scatter(
        &mut self,
        it: &Instruction,
        memory: Memory,
        origin: Origin,
        device: &mut Device,
    ) -> Option<(Route, Vec<LaneAccess>)> {
        let data = match memory.transfer {
            _ if memory.pair_stride.is_some() => return None,
            Transfer::Load { into: Select::Dword, .. } => None,
            Transfer::Store { from: Select::Dword } => Some(it.sources[slot::DATA]),
            _ => return None,
        };
        let targets = self.targets(it.sources[slot::ADDRESS], origin)?;
        let moved = match data {
            None => self.load_all(it, memory, &targets, device)?,
            Some(data) => self.store_all(data, memory, &targets, device)?,
        };
        let place = targets.place(targets.leader);
        let mut traced = Vec::new();
        if is_traced(memory, place, device) {
            traced.reserve_exact(targets.exec.0.count_ones() as usize);
            traced.extend(targets.exec.iter().map(|lane| {
                let value = u64::from(moved[0][lane]) | u64::from(moved[1][lane]) << 32;
                lane_access(memory, lane, targets.place(lane), value)
            }));
        }
        Some((if matches!(place, Place::Lds(_)) { Route::Lds } else { Route::Vector }, traced))
    }

    fn targets(&self, address: Operand, origin: Origin) -> Option<Targets> {
        let exec = self.registers.exec();
        let start = match origin {
            Origin::At(place) => place,
            // No allocation lies in an aperture, so a lane that goes to one misses.
            Origin::Flat(offset) => Place::Global(offset as u64),
        };
        let [low, high, ..] = self.defined(address, address.span()?.count, exec)?;
        let own = array::from_fn(|lane| u64::from(low[lane]) | u64::from(high[lane]) << 32);
        Some(Targets { exec, start, own, leader: exec.first()? })
    }

    /// The first `dwords` of an operand, unless one of `lanes` has undefined bits in it.
    fn defined(&self, operand: Operand, dwords: u16, lanes: LaneMask) -> Option<Data> {
        (!self.registers.in_doubt(operand, lanes)).then(|| {
            let mut data: Data = [[0; _]; _];
            for (dword, row) in (0..dwords).zip(&mut data) {
                self.registers.read(operand, dword, World::Real, row);
            }
            data
        })
    }

    fn load_all(
        &mut self,
        it: &Instruction,
        memory: Memory,
        targets: &Targets,
        device: &Device,
    ) -> Option<Data> {
        let (segment, leaders) = match targets.place(targets.leader) {
            Place::Global(address) => device.memory.segment(address)?,
            Place::Lds(offset) => (device.lds(self.id.group), offset as usize),
            Place::Private(_) => return None,
        };
        let (size, dwords) = (memory.bytes.min(4), usize::from(memory.dwords()));
        let mut data: Data = [[0; _]; _];
        for (lane, offset) in targets.offsets(leaders) {
            for (dword, row) in data.get_mut(..dwords)?.iter_mut().enumerate() {
                let word = segment.load(offset + 4 * dword, size as usize)?;
                row[lane] = (word.certainty != Certainty::Undefined).then_some(word.bits as u32)?;
            }
        }
        let is_signed = matches!(memory.transfer, Transfer::Load { signed: true, .. });
        for (register, row) in (it.result.span()?.first..).zip(&data[..dwords]) {
            let extend = |bits: u32| bit_field(i64::from(bits), 0, 8 * size) as u32;
            let row = if is_signed { &row.map(extend) } else { row };
            self.registers.row_mut(register).write(targets.exec, row, None);
        }
        Some(data)
    }

    fn store_all(
        &self,
        source: Operand,
        memory: Memory,
        targets: &Targets,
        device: &mut Device,
    ) -> Option<Data> {
        let (segment, leaders): (&mut Segment, _) = match targets.place(targets.leader) {
            Place::Global(address) => device.memory.writable_segment(address)?,
            Place::Lds(offset) => (device.lds_mut(self.id.group), offset as usize),
            Place::Private(_) => return None,
        };
        let last_start = segment.bytes().len().checked_sub(memory.bytes as usize)?;
        if targets.offsets(leaders).any(|(_, offset)| offset > last_start) {
            return None;
        }
        let size = memory.bytes.min(4);
        let mut data = self.defined(source, memory.dwords(), targets.exec)?;
        data[0] = data[0].map(|bits| bits & low_bits(8 * size) as u32);
        let rows = data.get(..memory.dwords().into())?;
        for (lane, offset) in targets.offsets(leaders) {
            for (dword, row) in rows.iter().enumerate() {
                segment.store(offset + 4 * dword, size as usize, Word::exact(row[lane].into()))?;
            }
        }
        Some(data)
    }
}
