//! Moving data between lanes: lane reads and writes, DPP, and the shuffles of the LDS unit.

use std::array;

use wavesmith_device::{LaneMask, Stop};

use super::bits::{Bits, Version};
use super::{Wavefront, unsupported};
use crate::WAVE_SIZE;
use crate::instruction::{Dpp, Instruction, Permutation, slot};
use crate::rules::Route;
use crate::table::{CrossLane, Lanes, Shuffle};

const ROW: usize = 16;

impl Wavefront<'_> {
    pub(super) fn cross_lane(&mut self, it: &Instruction, kind: CrossLane) -> Result<(), Stop> {
        let Some(result) = it.result.span() else { return Ok(()) };
        let (registers, [source, selector, ..]) = (&mut self.registers, it.sources);
        let exec = registers.exec();
        match (kind, source.span()) {
            (CrossLane::ReadFirstLane, Some(source)) => {
                // With no lane active the hardware reads lane 0, for code that no lane depends on.
                let idle = Bits::known(registers.lane(source, 0).value);
                let bits = exec.first().map_or(idle, |lane| registers.lane(source, lane));
                registers.set_scalars(result, bits);
            }
            (CrossLane::ReadLane, Some(source)) => {
                let lane = |version| registers.uniform(selector).get(version) as usize % WAVE_SIZE;
                let bits = Bits::from_versions(|version| {
                    registers.lane(source, lane(version)).get(version)
                });
                registers.set_scalars(result, bits);
            }
            (CrossLane::WriteLane, _) => {
                let lane = registers.uniform(selector).value as usize % WAVE_SIZE;
                registers.set_lane(result, lane, registers.uniform(source));
            }
            (CrossLane::Swap, Some(source)) => {
                let [first, second] = [result, source].map(|it| registers.row(it.first).clone());
                registers.row_mut(result.first).copy_from(exec, &second);
                registers.row_mut(source.first).copy_from(exec, &first);
            }
            (CrossLane::SwapRows(row), Some(source)) => {
                // The manual does not say what a lane gets from an inactive partner.
                if exec.iter().any(|lane| !exec.contains(lane ^ row)) {
                    return Err(unsupported(it, "an inactive lane"));
                }
                for even in exec.iter().filter(|lane| lane & row == 0) {
                    let [ours, theirs] =
                        [registers.lane(source, even), registers.lane(result, even + row)];
                    registers.set_lane(source, even, theirs);
                    registers.set_lane(result, even + row, ours);
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// An inactive lane supplies zero.
    pub(super) fn shuffle(&mut self, it: &Instruction, shuffle: Shuffle) {
        let pattern = it.immediate as usize;
        let exec = self.registers.exec();
        let [real, shadow] = [Version::Real, Version::Shadow].map(|version| {
            let [mut addresses, mut data] = [[0; WAVE_SIZE]; 2];
            self.registers.read(it.sources[slot::ADDRESS], 0, version, &mut addresses);
            self.registers.read(it.sources[slot::DATA], 0, version, &mut data);
            let named = |lane: usize| (addresses[lane] as usize + pattern) / 4 % WAVE_SIZE;
            let pull = |from: &Lanes, lane| if exec.contains(lane) { from[lane] } else { 0 };
            match shuffle {
                Shuffle::Swizzle => {
                    array::from_fn(|lane| pull(&addresses, swizzled(pattern, lane)))
                }
                Shuffle::Pull => array::from_fn(|lane| pull(&data, named(lane))),
                Shuffle::Push => {
                    let mut received = [0; WAVE_SIZE];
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

fn in_quad(selectors: usize, lane: usize) -> usize {
    lane & !3 | selectors >> (2 * (lane & 3)) & 3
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

/// The lane that `lane` reads, unless there is none or it is inactive.
fn dpp_source(dpp: Dpp, exec: LaneMask, lane: usize) -> Option<usize> {
    let (row, column) = (lane / ROW * ROW, lane % ROW);
    let source = match dpp.permutation {
        Permutation::Quad(selectors) => in_quad(selectors.into(), lane),
        Permutation::RowShiftLeft(by) => {
            row + Some(column + usize::from(by)).filter(|&it| it < ROW)?
        }
        Permutation::RowShiftRight(by) => row + column.checked_sub(by.into())?,
        Permutation::RowRotateRight(by) => row + (column + ROW - usize::from(by)) % ROW,
        Permutation::WaveShiftLeft => Some(lane + 1).filter(|&it| it < WAVE_SIZE)?,
        Permutation::WaveRotateLeft => (lane + 1) % WAVE_SIZE,
        Permutation::WaveShiftRight => lane.checked_sub(1)?,
        Permutation::WaveRotateRight => (lane + WAVE_SIZE - 1) % WAVE_SIZE,
        Permutation::RowMirror => lane ^ 15,
        Permutation::RowHalfMirror => lane ^ 7,
        Permutation::Broadcast15 => row.checked_sub(1)?,
        Permutation::Broadcast31 => (lane > 31).then_some(31)?,
        Permutation::RowBroadcast(column) => row + usize::from(column),
    };
    exec.contains(source).then_some(source)
}

pub fn dpp_permute(dpp: Dpp, exec: LaneMask, lanes: &mut Lanes) {
    *lanes = array::from_fn(|lane| dpp_source(dpp, exec, lane).map_or(0, |source| lanes[source]));
}

pub fn dpp_written(dpp: Dpp, exec: LaneMask) -> LaneMask {
    exec.filter(|lane| {
        let enabled = dpp.row_mask >> (lane / ROW) & dpp.bank_mask >> (lane % ROW / 4) & 1 != 0;
        enabled && (dpp.bound_ctrl || dpp_source(dpp, exec, lane).is_some())
    })
}
