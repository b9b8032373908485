//! The state in which a wave starts. All that is not set here is undefined.

use wavesmith_device::WaveId;
use wavesmith_gpu::Feature;

use super::bits::Bits;
use super::registers::{Mode, Registers};
use super::scratch::{self, Scratch};
use super::{Dispatch, Wavefront, vector};
use crate::WAVE_SIZE;
use crate::instruction::{Span, register};
use crate::object::UserSgpr;

impl<'a> Wavefront<'a> {
    pub fn new(dispatch: &'a Dispatch<'a>, id: WaveId) -> Self {
        let kernel = dispatch.kernel;
        let mut wave = Self {
            dispatch,
            id,
            site: kernel.entry,
            registers: Registers::undefined(kernel.vector_registers, Mode(kernel.descriptor.mode)),
            scratch: Scratch::new(dispatch.shape.position(id), dispatch.private_bytes),
            counters: Default::default(),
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
        let all = descriptor.group_ids.into_iter().zip(shape.group_id(self.id)).chain(others);
        all.filter_map(|(enabled, value)| enabled.then_some(value)).collect()
    }

    fn set_item_ids(&mut self) {
        let (shape, kernel) = (self.dispatch.shape, self.dispatch.kernel);
        let ids: [[u32; 3]; WAVE_SIZE] = std::array::from_fn(|lane| shape.item_id(self.id, lane));
        let (lanes, axes) = (shape.live_lanes(self.id), 0..kernel.descriptor.item_ids);
        let mut set =
            |vgpr, values| self.registers.row_mut(register::V0 + vgpr).write(lanes, &values, None);
        match kernel.chip().has(Feature::PackedTid) {
            false => axes.for_each(|axis| set(axis as u16, ids.map(|id| id[axis]))),
            true => set(0, ids.map(|id| axes.clone().map(|axis| id[axis] << (10 * axis)).sum())),
        }
    }
}
