//! The scalar ALU and scalar loads.

use wavesmith_device::{AccessOp, Device, LaneAccess, Place, Site, Stop};

use super::Wavefront;
use super::bits::{Bits, World};
use crate::instruction::{Flag, Instruction, Span, slot};
use crate::rules::{Route, Rule};
use crate::table::{Memory, ScalarAlu, ScalarForm, Scc};

/// A scalar load that may not have read its data yet.
pub struct ScalarLoad {
    site: Site,
    address: u64,
    result: Span,
}

impl Wavefront<'_> {
    pub(super) fn scalar_alu(&mut self, it: &Instruction, alu: &ScalarAlu) {
        let registers = &mut self.registers;
        let sources = it.sources.map(|source| registers.uniform(source));
        let run = |world| (alu.run)(sources.map(|source| source.get(world)));
        let real = run(World::Real);
        let twin = if sources.iter().any(|it| it.doubt != 0) { run(World::Twin) } else { real };
        let result = Bits { value: real.0, doubt: real.0 ^ twin.0 };
        match alu.scc {
            Scc::Kept => {}
            Scc::NonZero => registers.scc = result.map(|bits| (bits != 0).into()),
            Scc::Carry => {
                registers.scc = Bits { value: real.1.into(), doubt: (real.1 != twin.1).into() }
            }
        }
        let saved = if alu.form == ScalarForm::SaveExec { sources[1] } else { result };
        registers.set_uniform(it.result, saved);
        if matches!(alu.form, ScalarForm::SaveExec | ScalarForm::WriteExec) {
            registers.set_scalars(Span::EXEC, result);
        }
    }

    pub(super) fn scalar_load(
        &mut self,
        it: &Instruction,
        memory: Memory,
        device: &mut Device,
    ) -> Result<(), Stop> {
        let [base, offset] =
            [slot::BASE, slot::SCALAR_OFFSET].map(|at| self.registers.uniform(it.sources[at]));
        // The hardware ignores the low two bits of the sum.
        let sum = |base: u64, offset| {
            base.wrapping_add(offset).wrapping_add_signed(it.immediate.into()) & !3
        };
        let address = self.require(base.zip(offset, sum), Rule::UndefinedAddress);
        let can_change = device.memory.is_writable(address);
        let Some(result) = it.result.span() else { return Ok(()) };
        for dword in 0..result.count {
            let address = address.wrapping_add(4 * u64::from(dword));
            let mut bits = self.load(device, Place::Global(address), 0, 4)?;
            if can_change && !it.flags.has(Flag::Glc) {
                bits = self.through_scalar_cache(device, address, bits);
            }
            self.registers.set_scalar(result.first + dword, bits);
        }
        if can_change {
            self.scalar_loads.retain(|earlier| earlier.result != result);
            self.scalar_loads.push(ScalarLoad { site: self.site, address, result });
        }
        let seen = Some(self.registers.scalars(result).value);
        let lane = can_change.then_some(LaneAccess {
            lane: 0,
            place: Place::Global(address),
            seen,
            left: None,
        });
        self.issue(
            it,
            Route::Scalar,
            AccessOp::Load,
            memory.bytes,
            lane.into_iter().collect(),
            device,
        );
        Ok(())
    }

    /// Lets a vector write of `size` bytes for each of `lanes` reach memory before the wave's
    /// outstanding scalar loads do. They really get the new data, which is harmless if it goes unused.
    pub(super) fn overtake_scalar_loads(
        &mut self,
        lanes: &[LaneAccess],
        size: u32,
        device: &Device,
    ) {
        let is_written = |dword: u64| {
            lanes.iter().any(|it| {
                matches!(it.place, Place::Global(start) if start < dword + 4 && dword < start + u64::from(size))
            })
        };
        for load in &self.scalar_loads {
            let dwords = (load.result.first..load.result.end()).zip((load.address..).step_by(4));
            for (register, address) in dwords.filter(|&(_, address)| is_written(address)) {
                let old = self.registers.scalar(register);
                if let Ok(new) = self.load(device, Place::Global(address), 0, 4)
                    && new != old
                {
                    self.report(Rule::ScalarLoadOvertaken, Some(load.site), || {
                        format!(
                            "an earlier scalar load may read {:#x} in place of {:#x}",
                            new.value, old.value
                        )
                    });
                    self.registers.set_scalar(register, new);
                }
            }
        }
    }

    fn through_scalar_cache(&self, device: &Device, address: u64, current: Bits) -> Bits {
        let cached =
            self.dispatch.scalar_cache.borrow_mut().read(&device.memory, address, self.site);
        match cached {
            Some((value, filled_by)) if value != current.value => {
                self.report(Rule::StaleScalarRead, Some(filled_by), || {
                    format!("it reads {value:#x} where memory holds {:#x}", current.value)
                });
                Bits { value, ..current }
            }
            _ => current,
        }
    }
}
