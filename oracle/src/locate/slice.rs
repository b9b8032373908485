//! A backward slice of a recording: the results that an error depends on, through registers and
//! memory.

use rustc_hash::{FxHashMap, FxHashSet};
use wavesmith_device::{LaneMask, MemoryRange, Operand, Place, Role, Site, Step, StepKind, WaveId};

use super::case::Errors;
use super::number::low_bits;
use super::recording::{Port, Recording};

/// Of a longer `memcpy`, only this many bytes are followed.
const MAX_RANGE: u32 = 1 << 10;

/// Where a slice starts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Criterion {
    /// At the first wrong word, or at the inputs of the instruction that stopped the run.
    Data,
    /// Also at what decides which lanes write where: branches, EXEC and the addresses of stores.
    DataAndControl,
}

#[derive(Default)]
pub(super) struct Slice {
    /// Each instruction in it, with the positions of the outputs that are in it.
    pub sites: FxHashMap<Site, FxHashSet<usize>>,
    /// The earliest step in it that computes with an undefined value, and a lane in which it does.
    pub first_undefined_use: Option<(usize, usize)>,
}

/// A byte of memory, with the group or thread that owns it.
type Byte = (Place, Option<(WaveId, usize)>);

/// What the steps so far, from the end, have read and not written.
#[derive(Default)]
struct Live {
    /// The lanes that matter. In a scalar register, they say whose bits of a mask to follow.
    registers: FxHashMap<(WaveId, u32), LaneMask>,
    bytes: FxHashSet<Byte>,
}

fn bytes(wave: WaveId, range: MemoryRange) -> impl Iterator<Item = Byte> {
    let owner = match range.place {
        Place::Global(_) => None,
        Place::Lds(_) => Some((WaveId { index: 0, ..wave }, 0)),
        Place::Private(_) => Some((wave, range.lane)),
    };
    (0..range.size.min(MAX_RANGE)).map(move |offset| (range.place.offset(offset.into()), owner))
}

fn registers(wave: WaveId, operand: &Operand) -> impl Iterator<Item = (WaveId, u32)> {
    operand
        .registers
        .into_iter()
        .flat_map(|it| it.first..it.first + it.count)
        .map(move |it| (wave, it))
}

impl Live {
    /// Takes out what `output` writes, and gives the lanes of it that were live.
    fn define(&mut self, wave: WaveId, output: &Operand) -> LaneMask {
        let written = output.lanes.unwrap_or(LaneMask::ALL);
        let mut needed = LaneMask::NONE;
        for register in registers(wave, output) {
            if let Some(lanes) = self.registers.get_mut(&register) {
                needed |= *lanes & written;
                *lanes &= !written;
            }
        }
        needed
    }

    /// Follows the accesses of `step`, and adds the lanes that write a live byte to `needed`.
    fn access(&mut self, step: &Step, needed: &mut LaneMask) {
        let has_scalar_result = step.outputs.iter().any(|it| it.lanes.is_none());
        for &range in step.memory.iter().rev() {
            if range.writes && !self.bytes.is_empty() {
                if bytes(step.wave, range).filter(|it| self.bytes.remove(it)).count() > 0 {
                    *needed |= LaneMask::only(range.lane);
                }
            } else if !range.writes
                && (needed.contains(range.lane) || has_scalar_result && !needed.is_empty())
            {
                self.bytes.extend(bytes(step.wave, range));
            }
        }
    }

    /// Adds an input for a result in the `needed` lanes, and gives the lanes of it that matter.
    fn read(&mut self, step: &Step, input: &Operand, needed: LaneMask) -> LaneMask {
        let lanes = match input.lanes {
            Some(lanes) if step.kind == StepKind::CrossLane || (lanes & needed).is_empty() => lanes,
            Some(lanes) => lanes & needed,
            None => needed,
        };
        registers(step.wave, input).for_each(|it| *self.registers.entry(it).or_default() |= lanes);
        lanes
    }
}

impl Slice {
    /// The slice of `recording` for `errors`. It does not go past an operand that `is_right`.
    pub fn new(
        recording: &Recording,
        (errors, criterion): (&Errors, Criterion),
        mut is_right: impl FnMut(&Step, Port) -> bool,
    ) -> Self {
        let (mut slice, mut live) = (Self::default(), Live::default());
        if let Some(word) = errors.words.first() {
            let addresses = word.address..word.address + word.size as u64;
            live.bytes.extend(addresses.map(|it| (Place::Global(it), None)));
        }
        let has_control = criterion == Criterion::DataAndControl;
        for (position, step) in recording.steps.iter().enumerate().rev() {
            let is_start = errors.stop == Some((step.wave, step.site))
                || has_control && step.kind == StepKind::Branch;
            let mut needed = if is_start { LaneMask::ALL } else { LaneMask::NONE };
            for (index, output) in step.outputs.iter().enumerate() {
                let mut lanes = live.define(step.wave, output);
                if has_control && output.role == Role::Exec {
                    lanes = LaneMask::ALL;
                }
                if !lanes.is_empty() {
                    slice.sites.entry(step.site).or_default().insert(index);
                    if !is_right(step, Port::Output(index)) {
                        needed |= lanes;
                    }
                }
            }
            live.access(step, &mut needed);
            let is_shared_write =
                |it: &MemoryRange| it.writes && !matches!(it.place, Place::Private(_));
            let needs_address = has_control && step.memory.iter().any(is_shared_write);
            if needed.is_empty() && !needs_address {
                continue;
            }
            slice.sites.entry(step.site).or_default();
            for (index, input) in step.inputs.iter().enumerate() {
                let needed = match input.role {
                    Role::Address if !is_start && is_right(step, Port::Input(index)) => continue,
                    Role::Address if needs_address => step.lanes,
                    _ => needed,
                };
                if needed.is_empty() {
                    continue;
                }
                let lanes = live.read(step, input, needed) & step.lanes;
                let used = low_bits(input.ty.bits());
                let undefined = lanes.iter().find(|&it| input.values.get(it).undefined & used != 0);
                if step.kind != StepKind::Copy && input.role != Role::Carried {
                    let here = undefined.map(|lane| (position, lane));
                    slice.first_undefined_use = here.or(slice.first_undefined_use);
                }
            }
        }
        slice
    }
}
