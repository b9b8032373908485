//! The fast path, which does a load or store for all lanes at once. It applies if every lane stays
//! inside one allocation, and addresses and data are defined. Anything else is done lane by lane.

use std::array;

use wavesmith_device::{Certainty, LaneAccess, LaneMask, Place, Word};
use wavesmith_gpu::MAX_LANES;

use super::MemoryOp;
use super::address::Origin;
use super::bits::Version;
use crate::instruction::{Operand, slot};
use crate::math::{bit_field, low_bits};
use crate::rules::Route;
use crate::table::{Lanes, Select, Transfer};

/// What the lanes of one instruction move, dword by dword.
type Data = [Lanes; 4];

/// Where the active lanes of one instruction go.
struct Targets {
    exec: LaneMask,
    start: Place,
    /// What each lane adds to `start`.
    own: [u64; MAX_LANES],
    /// The lowest active lane, whose place names the allocation.
    leader: usize,
}

impl Targets {
    fn place(&self, lane: usize) -> Place {
        self.start.offset(self.own[lane] as i64)
    }

    /// Each active lane with its offset in an allocation, given the leader's.
    fn offsets(&self, leader_offset: usize) -> impl Iterator<Item = (usize, usize)> {
        let origin = leader_offset.wrapping_sub(self.own[self.leader] as usize);
        self.exec.iter().map(move |lane| (lane, origin.wrapping_add(self.own[lane] as usize)))
    }
}

impl MemoryOp<'_, '_> {
    /// Performs the access if it can, and gives its route and its entries for the trace.
    pub fn gather_or_scatter(&mut self, origin: Origin) -> Option<(Route, Vec<LaneAccess>)> {
        let loads = match self.memory.transfer {
            _ if self.memory.pair_stride.is_some() || self.is_weak() => return None,
            Transfer::Load { into: Select::Dword, .. } => true,
            Transfer::Store { from: Select::Dword } => false,
            _ => return None,
        };
        let targets = self.targets(origin)?;
        let moved = if loads { self.load_all(&targets)? } else { self.store_all(&targets)? };
        let place = targets.place(targets.leader);
        let mut traced = Vec::new();
        if self.is_traced(place) {
            traced.reserve_exact(targets.exec.0.count_ones() as usize);
            traced.extend(targets.exec.iter().map(|lane| {
                let value = u64::from(moved[0][lane]) | u64::from(moved[1][lane]) << 32;
                self.trace_entry(lane, targets.place(lane), value)
            }));
        }
        Some((if matches!(place, Place::Lds(_)) { Route::Lds } else { Route::Vector }, traced))
    }

    fn targets(&self, origin: Origin) -> Option<Targets> {
        let (address, exec) = (self.it.sources[slot::ADDRESS], self.wave.registers.exec());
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
        (!self.wave.registers.has_undef(operand, lanes)).then(|| {
            let mut data: Data = [[0; _]; _];
            for (dword, row) in (0..dwords).zip(&mut data) {
                self.wave.registers.read(operand, dword, Version::Real, row);
            }
            data
        })
    }

    fn load_all(&mut self, targets: &Targets) -> Option<Data> {
        let Self { it, memory, .. } = *self;
        let (segment, leader_offset) = match targets.place(targets.leader) {
            Place::Global(address) => self.device.memory.segment(address)?,
            Place::Lds(offset) => (self.device.lds(self.wave.id.group), offset as usize),
            Place::Private(_) => return None,
        };
        let (size, dwords) = (memory.bytes.min(4), usize::from(memory.dwords()));
        let mut data: Data = [[0; _]; _];
        for (lane, offset) in targets.offsets(leader_offset) {
            for (dword, row) in data.get_mut(..dwords)?.iter_mut().enumerate() {
                let word = segment.load(offset + 4 * dword, size as usize)?;
                row[lane] = (word.certainty != Certainty::Undefined).then_some(word.bits as u32)?;
            }
        }
        let is_signed = matches!(memory.transfer, Transfer::Load { signed: true, .. });
        for (register, row) in it.result.registers().zip(&data[..dwords]) {
            let extend = |bits: u32| bit_field(i64::from(bits), 0, 8 * size) as u32;
            let row = if is_signed { &row.map(extend) } else { row };
            self.wave.registers.row_mut(register).write(targets.exec, row, None);
        }
        Some(data)
    }

    fn store_all(&mut self, targets: &Targets) -> Option<Data> {
        let memory = self.memory;
        let mut data = self.defined(self.it.sources[slot::DATA], memory.dwords(), targets.exec)?;
        let (segment, leader_offset) = match targets.place(targets.leader) {
            Place::Global(address) => self.device.memory.writable_segment(address)?,
            Place::Lds(offset) => (self.device.lds_mut(self.wave.id.group), offset as usize),
            Place::Private(_) => return None,
        };
        let last_start = segment.bytes().len().checked_sub(memory.bytes as usize)?;
        if targets.offsets(leader_offset).any(|(_, offset)| offset > last_start) {
            return None;
        }
        let size = memory.bytes.min(4);
        data[0] = data[0].map(|bits| bits & low_bits(8 * size) as u32);
        let rows = data.get(..memory.dwords().into())?;
        for (lane, offset) in targets.offsets(leader_offset) {
            for (dword, row) in rows.iter().enumerate() {
                segment.store(offset + 4 * dword, size as usize, Word::exact(row[lane].into()))?;
            }
        }
        Some(data)
    }
}
