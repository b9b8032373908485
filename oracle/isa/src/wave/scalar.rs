//! The scalar ALU and scalar loads.

use wavesmith_device::{LaneAccess, Place, Site, Stop};
use wavesmith_gpu::Sharers;

use super::bits::{Bits, Version};
use super::{MemoryOp, Wavefront};
use crate::instruction::{Instruction, Span, slot};
use crate::math::{bit_field, low_bits};
use crate::rules::{Route, Rule};
use crate::table::{ScalarAlu, ScalarForm, Scc, Transfer, Type};

/// A scalar load that may not have read its data yet.
pub struct ScalarLoad {
    site: Site,
    address: u64,
    result: Span,
}

impl Wavefront<'_> {
    pub(super) fn scalar_alu(&mut self, it: &Instruction, alu: &ScalarAlu) -> Result<(), Stop> {
        let (registers, signature) = (&mut self.registers, alu.signature);
        let mode = registers.mode;
        let mut sources = it.sources.map(|source| registers.uniform(source));
        for (source, &kind) in sources.iter_mut().zip(signature.sources) {
            if let Type::Float(format) = kind
                && mode.flushes_sources(format)
            {
                *source = source.map(|bits| format.flush(bits));
            }
        }
        let run = |version| (alu.run)(sources.map(|source| source.get(version)));
        let real = run(Version::Real);
        let shadow =
            if sources.iter().any(|it| it.undef != 0) { run(Version::Shadow) } else { real };
        let mut result = Bits::new(real.0, shadow.0);
        if let Type::Float(format) = signature.result {
            mode.check_rounding(format)?;
            if mode.flushes_results(format) {
                result = result.map(|bits| format.flush(bits));
            }
        }
        registers.scc = match alu.scc {
            Scc::Kept => registers.scc,
            Scc::NonZero => result.map(|bits| (bits != 0).into()),
            Scc::Carry => Bits::new(real.1.into(), shadow.1.into()),
        };
        let saved = if alu.form == ScalarForm::SaveExec { sources[1] } else { result };
        registers.set_uniform(it.result, saved);
        if matches!(alu.form, ScalarForm::SaveExec | ScalarForm::WriteExec) {
            registers.set_uniform(it.sources[1], result);
        }
        Ok(())
    }
}

impl MemoryOp<'_, '_> {
    pub fn scalar_load(&mut self) -> Result<(), Stop> {
        let it = self.it;
        let Some(result) = it.result.span() else { return Ok(()) };
        let (address, in_range) = self.scalar_address(result.count);
        let can_change = self.device.memory.is_writable(address);
        for register in result.first + in_range..result.end() {
            self.wave.registers.set_scalar(register, Bits::UNDEFINED);
        }
        for dword in 0..in_range {
            let address = address.wrapping_add(4 * u64::from(dword));
            let size = self.memory.bytes.min(4);
            let mut bits = self.load(Place::Global(address), 0, size as usize)?;
            if can_change && !it.caches.contains(Sharers::ComputeUnit) {
                bits = self.through_scalar_cache(address, size, bits);
            }
            if let Transfer::Load { signed: true, .. } = self.memory.transfer {
                bits = bits.map(|bits| bit_field(bits as i64, 0, 8 * size) as u64);
            }
            self.wave.registers.set_scalar(result.first + dword, bits);
        }
        let mut traced = Vec::new();
        if can_change {
            self.wave.scalar_loads.retain(|earlier| earlier.result != result);
            let load = ScalarLoad { site: self.wave.site, address, result };
            self.wave.scalar_loads.extend((self.memory.bytes >= 4).then_some(load));
            let value = self.wave.registers.scalars(result).value;
            traced = vec![self.trace_entry(0, Place::Global(address), value)];
        }
        self.issue(Route::Scalar, traced);
        Ok(())
    }

    /// The address of the first of `dwords`, and how many of them are in range.
    fn scalar_address(&self, dwords: u16) -> (u64, u16) {
        let (wave, it) = (&*self.wave, self.it);
        let offset = wave.registers.uniform(it.sources[slot::SCALAR_OFFSET]);
        let offset = offset.map(|offset| offset.wrapping_add_signed(it.immediate.into()));
        // The hardware ignores the bits of the sum that would misalign it.
        let alignment = u64::from(self.memory.bytes.min(4));
        if self.memory.has_resource {
            let (resource, offset) = (wave.buffer_resource(it), wave.address(offset));
            let locate =
                |dword| resource.locate_scalar(offset.saturating_add(4 * u64::from(dword)));
            let within = offset & 3 & !(alignment - 1);
            return (locate(0).unwrap_or(0) + within, (0..dwords).map_while(locate).count() as u16);
        }
        let base = wave.registers.uniform(it.sources[slot::BASE]);
        (
            wave.address(
                base.zip(offset, |base, offset| base.wrapping_add(offset) & !(alignment - 1)),
            ),
            dwords,
        )
    }

    /// Lets the writes of `lanes` reach memory before the wave's outstanding scalar loads do. Those
    /// really get the new data, which is harmless if it goes unused.
    pub fn overtake_scalar_loads(&mut self, lanes: &[LaneAccess]) {
        let size = u64::from(self.memory.bytes);
        let covers = |lane: &LaneAccess, dword: u64| matches!(lane.place, Place::Global(start) if start < dword + 4 && dword < start + size);
        for load in &self.wave.scalar_loads {
            let dwords = (load.result.first..load.result.end()).zip((load.address..).step_by(4));
            for (register, address) in
                dwords.filter(|it| lanes.iter().any(|lane| covers(lane, it.1)))
            {
                let old = self.wave.registers.scalar(register);
                if let Ok(new) = self.load(Place::Global(address), 0, 4)
                    && new != old
                {
                    let (now, before) = (new.value, old.value);
                    let detail = format_args!(
                        "an earlier scalar load may read {now:#x} in place of {before:#x}"
                    );
                    self.wave.report(Rule::ScalarLoadOvertaken, Some(load.site), detail);
                    self.wave.registers.set_scalar(register, new);
                }
            }
        }
    }

    fn through_scalar_cache(&self, address: u64, size: u32, current: Bits) -> Bits {
        let mut cache = self.wave.dispatch.scalar_cache.borrow_mut();
        let dword = cache.read(&self.device.memory, address & !3, self.wave.site);
        match dword.map(|(bits, site)| (bits >> (8 * (address & 3)) & low_bits(8 * size), site)) {
            Some((value, filled_by)) if value != current.value => {
                let detail =
                    format_args!("it reads {value:#x} where memory holds {:#x}", current.value);
                self.wave.report(Rule::StaleScalarRead, Some(filled_by), detail);
                Bits { value, ..current }
            }
            _ => current,
        }
    }
}
