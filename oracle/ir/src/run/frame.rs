//! The registers of one call, and the lanes that run or wait in it.

use std::cell::Cell;

use wavesmith_device::{LaneMask, Site};

use super::alu;
use super::register::{Active, Register};
use super::wave::Dispatch;
use crate::arith::Value;
use crate::program::{Compute, Routine, Slot};

pub(super) struct Waiting {
    pub rank: u32,
    pub target: Site,
    pub lanes: LaneMask,
}

/// The state of a call.
pub(super) struct Frame<'p> {
    pub routine: usize,
    pub locals: Vec<Register>,
    constants: &'p [Register],
    computed_with_undefined: &'p Cell<bool>,
    /// In descending order of rank.
    pub waiting: Vec<Waiting>,
    pub private_top: usize,
    pub site: Site,
    /// The running lanes, among those that made the call.
    pub active: Active,
}

impl Dispatch<'_> {
    /// The frame in which `lanes` enter `routine`.
    pub fn frame(&self, routine: usize, mut locals: Vec<Register>, lanes: LaneMask) -> Frame<'_> {
        let Routine { entry: site, slots, .. } = self.program.routines[routine];
        locals.resize_with(slots, Register::default);
        Frame {
            routine,
            locals,
            constants: &self.constants,
            computed_with_undefined: &self.computed_with_undefined,
            waiting: Vec::new(),
            private_top: 0,
            site,
            active: Active { lanes, live: lanes },
        }
    }
}

impl Frame<'_> {
    #[inline]
    pub fn get(&self, slot: Slot) -> &Register {
        match slot {
            Slot::Local(index) => &self.locals[index as usize],
            Slot::Constant(index) => &self.constants[index as usize],
        }
    }

    #[inline]
    pub fn get_mut(&mut self, slot: Slot) -> &mut Register {
        &mut self.locals[slot.index()]
    }

    /// Lets `write` change one register while it reads the others.
    #[inline]
    pub fn update(&mut self, slot: Slot, write: impl FnOnce(&mut Register, &Self)) {
        let mut register = std::mem::take(self.get_mut(slot));
        write(&mut register, self);
        *self.get_mut(slot) = register;
    }

    #[inline]
    pub fn compute(&mut self, compute: &Compute) {
        self.update(compute.result, |result, frame| {
            let [a, b, c] = compute.operands;
            let operands = [frame.get(a), frame.get(b), frame.get(c)];
            if alu::compute(result, &compute.function, operands, frame.active) {
                frame.computed_with_undefined.set(true);
            }
        });
    }

    pub fn fill(&mut self, slot: Slot, value: Value) {
        let active = self.active;
        self.get_mut(slot).fill(active, value);
    }

    /// Splits the running lanes by their value in `slot`, as far as that is cheap.
    pub fn values(&self, slot: Slot) -> impl Iterator<Item = (LaneMask, Value)> {
        let (register, lanes) = (self.get(slot), self.active.lanes);
        let common = register.common(lanes).map(|&value| (lanes, value));
        let apart = if common.is_some() { LaneMask::NONE } else { lanes };
        common.into_iter().chain(apart.iter().map(|it| (LaneMask::only(it), register.get(it))))
    }
}
