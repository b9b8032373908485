//! Describes the values and the private memory that an instruction reads and writes.

use wavesmith_device::{
    Device, LaneValue, LaneValues, MemoryRange, Observable, Operand, Place, Registers, Role,
    Status, Step, StepKind, Stop, ValueType, Wave,
};

use super::Interpreter;
use crate::arith::{Format, Value};
use crate::program::{Op, Pointer, ScalarOperand, Slot, Source};
use crate::types::Scalar;

/// A register's number has the depth of its call above this many bits, and its slot in them.
const SLOT_BITS: u32 = 23;

pub(super) fn slot_of(registers: Registers) -> Slot {
    Slot::Local(registers.first & ((1 << SLOT_BITS) - 1))
}

fn registers(slot: Slot, depth: usize) -> Option<Registers> {
    let Slot::Local(index) = slot else { return None };
    Some(Registers { first: (depth as u32) << SLOT_BITS | index, count: 1 })
}

impl Observable for Interpreter<'_> {
    fn describe_step(&mut self, device: &mut Device, invert: bool) -> (Step, Result<Status, Stop>) {
        let (site, lanes, program) = (self.site(), self.frame.active.lanes, self.program());
        let (range, depth) = (&program.sites[site.0 as usize], self.depth());
        let ops = &program.ops[range.start as usize..range.end as usize];
        let operands = &program.operands[site.0 as usize];
        let mut inputs = Vec::from_iter(operands.inputs.iter().map(|it| self.operand(it)));
        let mut kind = if operands.copies { StepKind::Copy } else { StepKind::Other };
        // A call writes its callee's parameters, and a return writes the result of the call.
        let mut passed: Option<(Vec<Slot>, usize)> = None;
        let mut memory = Vec::new();
        for op in ops {
            match op {
                Op::CrossLane { .. } => kind = StepKind::CrossLane,
                Op::Switch { .. } => kind = StepKind::Branch,
                Op::Call(_) => {
                    passed = Some(((0..inputs.len() as u32).map(Slot::Local).collect(), depth + 1));
                }
                Op::Return => {
                    let call = self.call_site().map(|it| &program.operands[it.0 as usize]);
                    passed =
                        call.map(|it| (it.outputs.iter().map(|it| it.slot).collect(), depth - 1));
                }
                _ => memory.extend(self.private_ranges(op)),
            }
        }
        if let [Op::Load { access, .. } | Op::Store { access, .. } | Op::Atomic { access, .. }, ..] =
            ops
            && let Some(index) =
                operands.inputs.iter().rposition(|it| it.slot == access.pointer.slot)
        {
            inputs[index].role = Role::Address;
        }
        let status = match ops {
            [Op::Switch { selector, cases, default }] if invert && cases.len() == 1 => {
                let (bits, edge) = cases[0];
                let switched = self.switch(*selector, &[(bits, *default)], edge);
                switched.map_err(Stop::from).and_then(|()| self.resume(device))
            }
            _ => self.step(device),
        };
        let outputs = match passed {
            Some((slots, depth)) => {
                kind = StepKind::Copy;
                let pass = |(input, slot): (&Operand, _)| Operand {
                    registers: registers(slot, depth),
                    ..input.clone()
                };
                inputs.iter().zip(slots).map(pass).collect()
            }
            None => operands.outputs.iter().map(|it| self.operand(it)).collect(),
        };
        (Step { wave: self.id, site, kind, lanes, inputs, outputs, memory }, status)
    }

    fn overwrite(&mut self, output: &Operand) {
        // Lanes that return before the others leave their result in a frame that is not running.
        let is_here = |it: &Registers| (it.first >> SLOT_BITS) as usize == self.depth();
        let Some((registers, lanes)) = output.registers.filter(is_here).zip(output.lanes) else {
            return;
        };
        let register = self.frame.get_mut(slot_of(registers));
        for lane in lanes.iter() {
            let (old, new) = (register.get(lane), output.values.get(lane));
            if new != lane_value(old, output.width) {
                let (open, undef) = (new.open.into(), new.undefined.into());
                let bits = old.bits >> 64 << 64 | u128::from(new.bits);
                register.set(lane, Value { bits, open, undef, ..Value::default() });
            }
        }
    }
}

/// The low 64 bits of a value.
fn lane_value(value: Value, width: u32) -> LaneValue {
    let undefined = if value.poison { u64::MAX >> (64 - width) } else { value.undef as u64 };
    LaneValue { bits: value.bits as u64, open: value.open as u64, undefined }
}

impl Interpreter<'_> {
    fn operand(&self, &ScalarOperand { slot, scalar, role, .. }: &ScalarOperand) -> Operand {
        let (lanes, width) = (self.frame.active.lanes, scalar.width().0.min(64));
        let ty = match scalar {
            Scalar::Float(format) if format != Format::BFloat => ValueType::Float(width),
            _ => ValueType::Integer(width),
        };
        let register = self.frame.get(slot);
        let values = match register.common(lanes) {
            Some(&value) => LaneValues::uniform(lane_value(value, width)),
            None => LaneValues::new(lanes, |lane| lane_value(register.get(lane), width)),
        };
        let registers = registers(slot, self.depth());
        Operand { registers, role, width, ty, lanes: Some(lanes), values }
    }

    fn private_ranges(&self, op: &Op) -> Vec<MemoryRange> {
        let mut ranges = Vec::new();
        let mut add = |Pointer { slot, space }, size: &dyn Fn(usize) -> u32, writes| {
            for lane in self.frame.active.lanes.iter() {
                let place = self.place(space, self.frame.get(slot).get(lane), 1);
                if let Ok(place @ Place::Private(_)) = place {
                    ranges.push(MemoryRange { lane, place, size: size(lane), writes });
                }
            }
        };
        match op {
            Op::Load { access, .. } => add(access.pointer, &|_| access.size as u32, false),
            Op::Store { access, .. } => add(access.pointer, &|_| access.size as u32, true),
            Op::Transfer(transfer) => {
                let length = |lane| self.frame.get(transfer.length).get(lane).bits as u32;
                if let Source::Memory(source) = transfer.source {
                    add(source, &length, false);
                }
                add(transfer.destination, &length, true);
            }
            _ => {}
        }
        ranges
    }
}
