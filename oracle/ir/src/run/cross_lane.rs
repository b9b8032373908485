//! Operations between the lanes of a wave.
//!
//! LangRef does not say what a poison lane does to its neighbours, and compilers hoist these
//! operations over the branches that would have made it harmless. So unknown bits spread only as far
//! as the hardware would move them, and reading an inactive lane gives an open value.

use wavesmith_device::{Device, LaneMask, Stop};
use wavesmith_gpu::{MAX_LANES, WaveSize};

use super::register::{Active, Register};
use super::{Interpreter, Result};
use crate::arith::{Value, Width};
use crate::program::{CrossLane, Dpp, Op, Slot};

const ROW: usize = 16;

fn every_lane(size: WaveSize) -> Active {
    let lanes = LaneMask::lowest(size.lanes());
    Active { lanes, live: lanes }
}

impl Interpreter<'_> {
    pub fn cross_lane(
        &mut self,
        result: Slot,
        function: CrossLane,
        [a, b]: [Slot; 2],
        width: Width,
        size: WaveSize,
    ) -> Result<(), Stop> {
        let size = size.lanes();
        let reach = self.generation.permute_lanes().min(size);
        if let CrossLane::Dpp(dpp) = function {
            dpp_source(dpp.control, 0, size)?;
        }
        self.frame.update(result, |result, frame| {
            let (a, b, lanes) = (frame.get(a), frame.get(b), frame.active.lanes);
            let wave = Operands { a, b, lanes, width, size, reach };
            match wave.uniform_result(function) {
                Some(value) => result.fill(frame.active, value),
                None => lanes.iter().for_each(|it| result.set(it, wave.lane_result(function, it))),
            }
        });
        Ok(())
    }

    pub fn set_inactive(&mut self, result: Slot, active: Slot, inactive: Slot, size: WaveSize) {
        let whole = every_lane(size);
        self.frame.update(result, |result, frame| {
            result.copy_from(frame.get(inactive), whole);
            result.copy_from(frame.get(active), whole.only(frame.active.lanes));
        });
    }

    pub fn whole_wave(
        &mut self,
        ops: &[Op],
        needs_every_lane: bool,
        device: &mut Device,
    ) -> Result<(), Stop> {
        let whole = every_lane(device.shape().wave);
        if needs_every_lane && self.frame.active.lanes != whole.lanes {
            return Err(Stop::Unsupported("load, vote or derivative in inactive lanes".into()));
        }
        let running = std::mem::replace(&mut self.frame.active, whole);
        let done = ops.iter().try_for_each(|op| self.perform(op, device));
        self.frame.active = running;
        done
    }
}

struct Operands<'a> {
    a: &'a Register,
    b: &'a Register,
    lanes: LaneMask,
    /// The width of the result.
    width: Width,
    /// The lanes in the wave.
    size: usize,
    /// The lanes among which the LDS unit permutes.
    reach: usize,
}

impl Operands<'_> {
    fn open_unless(&self, is_exact: bool, value: Value) -> Value {
        if is_exact { value } else { Value::open(value.bits, self.width) }
    }

    fn uniform_result(&self, function: CrossLane) -> Option<Value> {
        let Self { a, b, lanes, width, size, .. } = *self;
        let first = lanes.first()?;
        Some(match function {
            CrossLane::Ballot => {
                let bits = lanes.filter(|lane| a.get(lane).bits != 0).0.into();
                let open = (lanes & a.not_plain()).0.into();
                Value { open, ..Value::exact(bits) }.extract(0, width)
            }
            CrossLane::Uniform => {
                self.open_unless(lanes.iter().all(|lane| a.get(lane) == a.get(first)), a.get(first))
            }
            CrossLane::WaveSize => Value::exact(size as u128),
            CrossLane::ReadFirstLane => a.get(first),
            CrossLane::ReadLane => {
                let index = b.get(first);
                let source = index.bits as usize % size;
                let is_uniform = index.is_exact() && lanes.iter().all(|lane| b.get(lane) == index);
                self.open_unless(is_uniform && lanes.contains(source), a.get(source))
            }
            CrossLane::Reduce(combine) => {
                let values = lanes.iter().map(|lane| a.get(lane).frozen(width));
                values.reduce(|all, one| combine.apply(&[all, one, Value::exact(0)]))?
            }
            _ => return None,
        })
    }

    fn lane_result(&self, function: CrossLane, lane: usize) -> Value {
        let Self { a, b, lanes, width, size, reach } = *self;
        let from =
            |source: Option<usize>| source.filter(|&it| lanes.contains(it)).map(|it| a.get(it));
        let or_zero = |source| from(source).unwrap_or_default();
        let addressed = |lane| lane / reach * reach + b.get(lane).bits as usize / 4 % reach;

        match function {
            CrossLane::InverseBallot => a.get(lane).extract(lane as u32, width),
            CrossLane::CountBelow { first_lane } => {
                let below = u128::from(LaneMask::lowest(lane).0 >> first_lane);
                let mask = a.get(lane).rearranged(|bits| bits & below);
                Value::derived(mask.bits.count_ones().into(), width, &[mask])
            }
            CrossLane::BackwardPermute => {
                self.open_unless(b.get(lane).is_exact(), or_zero(Some(addressed(lane))))
            }
            CrossLane::Shuffle { zero_if_inactive } => {
                let source =
                    b.get(lane).bits as usize % if zero_if_inactive { size } else { MAX_LANES };
                let is_known =
                    b.get(lane).is_exact() && (zero_if_inactive || lanes.contains(source));
                self.open_unless(is_known, or_zero(Some(source)))
            }
            CrossLane::Permute => {
                let last_writer = lanes.iter().filter(|&it| addressed(it) == lane).last();
                self.open_unless((b.not_plain() & lanes).is_empty(), or_zero(last_writer))
            }
            CrossLane::Swizzle(pattern) => or_zero(Some(swizzle_source(pattern.into(), lane))),
            CrossLane::SwapRows { row, receives_in_odd_rows } => {
                let partner = lane ^ usize::from(row);
                let value = if (lane > partner) == receives_in_odd_rows {
                    a.get(partner)
                } else {
                    b.get(lane)
                };
                self.open_unless(lanes.contains(partner), value)
            }
            CrossLane::Dpp(dpp) => {
                let Dpp { control, rows, banks, zero_if_invalid } = dpp;
                let is_written = (rows >> (lane / ROW)) & (banks >> (lane % ROW / 4)) & 1 != 0;
                let moved = from(dpp_source(control, lane, size).ok().flatten());
                let moved = moved.or(zero_if_invalid.then(Value::default));
                moved.filter(|_| is_written).unwrap_or_else(|| b.get(lane))
            }
            _ => Value::exact(lane as u128),
        }
    }
}

fn quad_source(selectors: usize, lane: usize) -> usize {
    lane & !3 | selectors >> (2 * (lane % 4)) & 3
}

/// No mode crosses between the halves of a wave.
fn swizzle_source(pattern: usize, lane: usize) -> usize {
    let [mask, second, third] = [0, 5, 10].map(|shift| pattern >> shift & 31);
    let source = match pattern {
        0xe000.. => {
            let reversed = usize::from((lane as u8).reverse_bits() >> 3);
            reversed >> mask.count_ones() | lane & mask
        }
        0xc000.. => {
            let rotated = if third & 1 == 0 { lane + second } else { lane + 32 - second };
            lane & mask | rotated & !mask
        }
        0x8000.. => quad_source(pattern, lane),
        _ => (lane & mask | second) ^ third,
    };
    lane & 32 | source & 31
}

/// The lane that `lane` reads, if any.
fn dpp_source(control: usize, lane: usize, size: usize) -> Result<Option<usize>, Stop> {
    let (column, amount) = (lane % ROW, control % ROW);
    let row_start = lane - column;
    Ok(match control {
        0..=0xff => Some(quad_source(control, lane)),
        0x101..=0x10f => (column + amount < ROW).then_some(lane + amount),
        0x111..=0x11f => column.checked_sub(amount).map(|it| row_start + it),
        0x121..=0x12f => Some(row_start + (column + ROW - amount) % ROW),
        0x130 => Some(lane + 1).filter(|&it| it < size),
        0x134 => Some((lane + 1) % size),
        0x138 => lane.checked_sub(1),
        0x13c => Some((lane + size - 1) % size),
        0x140 => Some(lane ^ 15),
        0x141 => Some(lane ^ 7),
        0x142 => row_start.checked_sub(1),
        0x143 => (lane >= 32).then_some(31),
        0x150..=0x15f => Some(row_start + amount),
        0x160..=0x16f => Some(lane ^ amount),
        _ => return Err(Stop::Unsupported(format!("DPP control {control:#x}"))),
    })
}
