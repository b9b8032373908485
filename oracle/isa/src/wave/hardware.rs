//! The hardware registers that `s_getreg` and `s_setreg` reach.

use wavesmith_device::{PRIVATE_APERTURE, SHARED_APERTURE, Stop};
use wavesmith_gpu::Generation::{Gfx9, Gfx10, Gfx11, Gfx12};

use super::bits::Bits;
use super::{Wavefront, unsupported};
use crate::instruction::{HardwareField, Instruction, register};
use crate::math::{insert, low_bits};

impl Wavefront<'_> {
    pub(super) fn get_register(&mut self, it: &Instruction, clock: u64) -> Result<(), Stop> {
        let field = HardwareField::of(it.immediate);
        let whole = match (field.register, self.generation()) {
            (HardwareField::MODE, _) => self.registers.mode.bits.into(),
            // Every wave claims to run on the first compute unit.
            (HardwareField::HARDWARE_ID, Gfx9)
            | (HardwareField::HARDWARE_ID_1, Gfx10 | Gfx11 | Gfx12) => 0,
            (HardwareField::MEMORY_BASES, Gfx9 | Gfx10 | Gfx11) => {
                SHARED_APERTURE >> 48 << 16 | PRIVATE_APERTURE >> 48
            }
            (HardwareField::CYCLES, Gfx10 | Gfx11 | Gfx12) => clock,
            (HardwareField::CYCLES_HI, Gfx12) => clock >> 32,
            (other, _) => return Err(unsupported(it, &format!("hardware register {other}"))),
        };
        let value = whole >> field.at & low_bits(field.width);
        self.registers.set_uniform(it.result, Bits::known(value));
        Ok(())
    }

    pub(super) fn set_register(&mut self, it: &Instruction, source: Bits) -> Result<(), Stop> {
        let field = HardwareField::of(it.immediate);
        let updated = |old, new| insert(old, field.at, field.width, new);
        match (field.register, self.generation()) {
            (HardwareField::MODE, _) => {
                let mode = &mut self.registers.mode.bits;
                *mode = updated((*mode).into(), source.value) as u32;
            }
            (half @ (HardwareField::FLAT_SCRATCH_LO | HardwareField::FLAT_SCRATCH_HI), Gfx10) => {
                let index = register::FLAT_SCRATCH + (half - HardwareField::FLAT_SCRATCH_LO) as u16;
                self.registers.set_scalar(index, self.registers.scalar(index).zip(source, updated));
            }
            (other, _) => return Err(unsupported(it, &format!("hardware register {other}"))),
        }
        Ok(())
    }
}
