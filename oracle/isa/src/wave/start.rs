//! The state in which a wave starts. All that is not set here is undefined.

use wavesmith_device::WaveId;
use wavesmith_gpu::{Feature, MAX_LANES};

use super::bits::Bits;
use super::registers::{Mode, Registers};
use super::scratch::{self, Scratch};
use super::{Dispatch, Wavefront, vector};
use crate::instruction::{Span, register};
use crate::object::UserSgpr;
use crate::rules::{AluHazards, Counters};

impl<'a> Wavefront<'a> {
    pub fn new(dispatch: &'a Dispatch<'a>, id: WaveId) -> Self {
        let kernel = dispatch.kernel;
        let (size, generation) = (kernel.wave_size(), kernel.chip().generation());
        let mode = Mode { bits: kernel.descriptor.mode, generation };
        let mut wave = Self {
            dispatch,
            id,
            site: kernel.entry,
            registers: Registers::undefined(kernel.vector_registers, size, mode),
            scratch: Scratch::new(dispatch.shape.position(id), size, dispatch.private_bytes),
            counters: Counters::new(generation),
            alu_hazards: AluHazards::of(kernel.chip(), size),
            signal: None,
            history: Default::default(),
            clause: Default::default(),
            half_vcc_write: None,
            scalar_loads: Vec::new(),
            late_loads: Vec::new(),
            workspace: vector::Workspace::EMPTY,
        };
        let (user, system) = (wave.user_sgprs(), wave.system_sgprs());
        let first_system = kernel.descriptor.user_sgpr_count;
        for (index, value) in (0..first_system).zip(user).chain((first_system..).zip(system)) {
            wave.registers.set_scalar(index, Bits::known(value.into()));
        }
        wave.registers.set_scalars(Span::EXEC, Bits::known(dispatch.shape.live_lanes(id).0));
        if kernel.descriptor.scratch && kernel.chip().has(Feature::ArchitectedFlatScratch) {
            let base = scratch::BASE + u64::from(wave.scratch.wave_offset);
            wave.registers.set_scalars(Span::FLAT_SCRATCH, Bits::known(base));
        }
        if kernel.chip().has(Feature::ArchitectedSgprs) {
            wave.set_trap_sgprs();
        }
        wave.set_item_ids();
        wave
    }

    fn user_sgprs(&self) -> Vec<u32> {
        let (dispatch, descriptor) = (self.dispatch, &self.dispatch.kernel.descriptor);
        let pair = |value: u64| vec![value as u32, (value >> 32) as u32];
        let requested = descriptor.user_sgprs().flat_map(|sgpr| match sgpr {
            UserSgpr::ScratchResource => scratch::RESOURCE.to_vec(),
            UserSgpr::DispatchPacket => pair(dispatch.packet_address),
            UserSgpr::Kernargs => pair(dispatch.kernarg_address),
            UserSgpr::Queue | UserSgpr::DispatchId => pair(0),
            UserSgpr::FlatScratchInit => pair(scratch::BASE),
            UserSgpr::PrivateSize => vec![dispatch.private_bytes],
        });
        let (first, count) = descriptor.preload;
        let (arguments, _) = dispatch.kernargs.as_chunks();
        let preloaded = arguments.iter().skip(first as usize).take(count as usize);
        requested.chain(preloaded.copied().map(u32::from_le_bytes)).collect()
    }

    fn system_sgprs(&self) -> Vec<u32> {
        let (shape, descriptor) = (self.dispatch.shape, &self.dispatch.kernel.descriptor);
        let info = u32::from(self.id.index == 0) << 31 | shape.waves_per_group();
        let has_offset =
            descriptor.scratch && !self.dispatch.kernel.chip().has(Feature::ArchitectedFlatScratch);
        let others = [(descriptor.group_info, info), (has_offset, self.scratch.wave_offset)];
        let has_ids = !self.dispatch.kernel.chip().has(Feature::ArchitectedSgprs);
        let all = descriptor
            .group_ids
            .map(|it| it && has_ids)
            .into_iter()
            .zip(shape.group_id(self.id))
            .chain(others);
        all.filter_map(|(enabled, value)| enabled.then_some(value)).collect()
    }

    /// RDNA 4 ISA, 3.5.3.4.
    fn set_trap_sgprs(&mut self) {
        let ([x, y, z], [_, has_y, has_z]) =
            (self.dispatch.shape.group_id(self.id), self.dispatch.kernel.descriptor.group_ids);
        let mut set = |ttmp, value: u32| {
            self.registers.set_scalar(register::TTMP0 + ttmp, Bits::known(value.into()))
        };
        set(9, x);
        set(8, u32::from(has_y || has_z) << 30 | self.id.index << 25);
        if has_y || has_z {
            set(7, y | if has_z { z << 16 } else { 0 });
        }
    }

    fn set_item_ids(&mut self) {
        let (shape, kernel) = (self.dispatch.shape, self.dispatch.kernel);
        let ids: [[u32; 3]; MAX_LANES] = std::array::from_fn(|lane| shape.item_id(self.id, lane));
        let (lanes, axes) = (shape.live_lanes(self.id), 0..kernel.descriptor.item_ids);
        let mut set =
            |vgpr, values| self.registers.row_mut(register::V0 + vgpr).write(lanes, &values, None);
        match kernel.chip().has(Feature::PackedTid) {
            false => axes.for_each(|axis| set(axis as u16, ids.map(|id| id[axis]))),
            true => set(0, ids.map(|id| axes.clone().map(|axis| id[axis] << (10 * axis)).sum())),
        }
    }
}
