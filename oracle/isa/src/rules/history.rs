//! Finds the [hazards](super::hazards) among the instructions that a wave has just executed.

use wavesmith_device::Site;
use wavesmith_gpu::{Chip, Generation};

use super::hazards::{HAZARDS, Hazard};
use crate::instruction::Instruction;
use crate::link::{Slot, instruction_at};
use crate::table::Control;

/// The most wait states that any pair needs.
const MAX_WAIT_STATES: usize = 5;
const _: () = assert!(HAZARDS.len() <= u32::BITS as usize, "each needs a bit in `Roles`");

/// The hazards that an instruction can begin and end, one bit for each.
#[derive(Clone, Copy, Debug, Default)]
pub struct Roles {
    first: u32,
    second: u32,
    states: u8,
}

impl Roles {
    pub fn of(it: &Instruction, chip: Chip) -> Self {
        if chip.generation() > Generation::Gfx9 {
            return Self::default();
        }
        let bits = |role: fn(&Hazard) -> fn(&Instruction) -> bool| {
            HAZARDS.iter().rev().fold(0, |bits, hazard| {
                bits << 1 | u32::from(hazard.chips.holds(chip) && role(hazard)(it))
            })
        };
        let states = match it.control() {
            Some(Control::Nop) => (it.immediate & 15) as u8 + 1,
            // Compilers take a call or a return to outlast every hazard.
            Some(Control::SetPc | Control::SwapPc | Control::Call) => MAX_WAIT_STATES as u8,
            _ => 1,
        };
        Self { first: bits(|hazard| hazard.first), second: bits(|hazard| hazard.second), states }
    }
}

/// The last few instructions of a wave, latest first.
#[derive(Default)]
pub struct History([(Site, Roles); MAX_WAIT_STATES]);

impl History {
    /// A hazard that `second` ends too early: the instruction that began it, and the states since.
    #[inline]
    pub fn find_hazard(
        &self,
        second: &Instruction,
        roles: Roles,
        slots: &[Slot],
    ) -> Option<(&'static Hazard, Site, u32)> {
        let mut states = 0;
        for &(site, earlier) in &self.0 {
            let mut candidates = earlier.first & roles.second;
            while candidates != 0 {
                let hazard = &HAZARDS[candidates.trailing_zeros() as usize];
                if states < hazard.states && (hazard.conflict)(instruction_at(slots, site)?, second)
                {
                    return Some((hazard, site, states));
                }
                candidates &= candidates - 1;
            }
            states += u32::from(earlier.states);
        }
        None
    }

    #[inline]
    pub fn push(&mut self, site: Site, roles: Roles) {
        self.0.copy_within(..MAX_WAIT_STATES - 1, 1);
        self.0[0] = (site, roles);
    }
}
