//! The instructions with which the LDS unit moves data between lanes.

use std::array;

use wavesmith_gpu::MAX_LANES;

use super::Wavefront;
use super::bits::Version;
use super::dpp::in_quad;
use crate::instruction::{Instruction, slot};
use crate::rules::Route;
use crate::table::{Lanes, Shuffle};

impl Wavefront<'_> {
    /// An inactive lane supplies zero.
    pub(super) fn shuffle(&mut self, it: &Instruction, shuffle: Shuffle) {
        let pattern = it.immediate as usize;
        let reach = self.generation().permute_lanes().min(self.dispatch.shape.wave.lanes());
        let exec = self.registers.exec();
        let [real, shadow] = [Version::Real, Version::Shadow].map(|version| {
            let [mut addresses, mut data] = [[0; MAX_LANES]; 2];
            self.registers.read(it.sources[slot::ADDRESS], 0, version, &mut addresses);
            self.registers.read(it.sources[slot::DATA], 0, version, &mut data);
            let named = |lane: usize| {
                lane / reach * reach + (addresses[lane] as usize + pattern) / 4 % reach
            };
            let pull = |from: &Lanes, lane| if exec.contains(lane) { from[lane] } else { 0 };
            match shuffle {
                Shuffle::Swizzle => {
                    array::from_fn(|lane| pull(&addresses, swizzled(pattern, lane)))
                }
                Shuffle::Pull { fetches_inactive: true } => {
                    array::from_fn(|lane| data[named(lane)])
                }
                Shuffle::Pull { .. } => array::from_fn(|lane| pull(&data, named(lane))),
                Shuffle::Push => {
                    let mut received = [0; MAX_LANES];
                    exec.iter().for_each(|lane| received[named(lane)] = data[lane]);
                    received
                }
            }
        });
        if let Some(result) = it.result.span() {
            self.registers.row_mut(result.first).write(exec, &real, Some(&shadow));
        }
        self.count(it, Route::Lds, None);
    }
}

fn swizzled(pattern: usize, lane: usize) -> usize {
    let [and, or, xor] = [0, 5, 10].map(|at| pattern >> at & 31);
    let (half, own, kept) = (lane & 32, lane & 31, lane & and);
    match pattern >> 13 {
        // The FFT mode.
        7 => half | kept | own.reverse_bits() >> (usize::BITS - 5) >> and.count_ones(),
        // The rotate mode, in which bit 10 turns the direction round.
        6 => {
            let by = if pattern >> 10 & 1 == 0 { or } else { or.wrapping_neg() };
            half | kept | own.wrapping_add(by) & 31 & !and
        }
        4 | 5 => in_quad(pattern, lane),
        _ => half | (kept | or) ^ xor,
    }
}
