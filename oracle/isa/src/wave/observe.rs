//! Describes the registers and the scratch that an instruction reads and writes.

use wavesmith_device::{
    self as device, Device, LaneMask, LaneValue, LaneValues, MemoryRange, Observable, Place,
    Registers, Role, Site, Status, Step, StepKind, Stop, ValueType, Wave,
};

use super::bits::Bits;
use super::{Wavefront, dpp};
use crate::instruction::{Encoding, Instruction, Operand, Span, Special, register, slot};
use crate::math::Format;
use crate::table::{
    Condition, Control, CrossLane, Family, Form, Kind, ScalarForm, Scc, Select, Transfer, Type,
};

/// SCC takes a number that no register has.
const SCC: Span = Span { first: register::END, count: 1 };

/// The name of the registers of an operand that an observer saw.
pub fn register_name(registers: Registers) -> String {
    match span_of(registers) {
        SCC => "scc".into(),
        span => span.to_string(),
    }
}

fn span_of(Registers { first, count }: Registers) -> Span {
    Span { first: first as u16, count: count as u16 }
}

/// An operand of one or two registers, before its values are read.
#[derive(Clone, Copy)]
struct Use {
    span: Span,
    role: Role,
    /// Without one, it is an integer that fills its registers.
    ty: Option<ValueType>,
    lanes: LaneMask,
}

impl Use {
    fn of(span: Span, role: Role, lanes: LaneMask) -> impl Iterator<Item = Self> {
        (span.first..span.end()).step_by(2).map(move |first| {
            let span = Span { first, count: (span.end() - first).min(2) };
            Self { span, role, ty: None, lanes }
        })
    }
}

impl Observable for Wavefront<'_> {
    fn describe_step(&mut self, device: &mut Device, invert: bool) -> (Step, Result<Status, Stop>) {
        let (wave, site, lanes) = (self.id, self.site, self.registers.exec());
        let (inputs, outputs, memory) = Default::default();
        let mut step = Step { wave, site, kind: StepKind::Other, lanes, inputs, outputs, memory };
        let Some(mut it) = self.dispatch.kernel.instruction(site).cloned() else {
            return (step, self.step(device));
        };
        if self.is_indexed(&it) {
            it = self.index_vgprs(&it);
        }
        (step.kind, step.memory) = (kind(&it), self.private(&it));
        step.inputs = it.operations().flat_map(|it| self.inputs(it)).collect();
        let written = self.written(&it);
        let status = self.step(device);
        step.outputs = written.into_iter().map(|it| self.read(it)).collect();
        if invert && step.kind == StepKind::Branch {
            self.take_other_way(&it, site);
        }
        (step, status)
    }

    fn overwrite(&mut self, output: &device::Operand) {
        let Some(span) = output.registers.map(span_of) else { return };
        let bits = |lane| {
            let LaneValue { bits, undefined, .. } = output.values.get(lane);
            Bits { value: bits, undef: undefined }
        };
        match output.lanes {
            Some(lanes) => lanes.iter().for_each(|it| self.registers.set_lane(span, it, bits(it))),
            None if span == SCC => self.registers.scc = bits(0),
            None => self.registers.set_scalars(span, bits(0)),
        }
    }
}

impl Wavefront<'_> {
    fn take_other_way(&mut self, it: &Instruction, branch: Site) {
        let (kernel, next) = (self.dispatch.kernel, Site(branch.0 + 1));
        let end = kernel.slots[branch.0 as usize].end() as u64;
        let target = end.wrapping_add_signed(4 * i64::from(it.immediate as i16));
        let other = kernel.site_at(if self.site == next { target } else { end });
        self.site = other.unwrap_or(self.site);
    }

    fn read(&self, Use { span, role, ty, lanes }: Use) -> device::Operand {
        let value = |Bits { value, undef }| LaneValue { bits: value, open: 0, undefined: undef };
        let (lanes, values) = match span {
            SCC => (None, LaneValues::uniform(value(self.registers.scc))),
            _ if span.is_vector() => {
                (Some(lanes), LaneValues::new(lanes, |it| value(self.registers.lane(span, it))))
            }
            _ => (None, LaneValues::uniform(value(self.registers.scalars(span)))),
        };
        let width = if span == SCC { 1 } else { 32 * u32::from(span.count) };
        let registers = Some(Registers { first: span.first.into(), count: span.count.into() });
        let ty = ty.filter(|it| it.bits() <= width).unwrap_or(ValueType::Integer(width));
        device::Operand { registers, role, width, ty, lanes, values }
    }

    /// The part of a pair that holds a lane mask.
    fn in_wave(&self, pair: Span) -> Span {
        Span { count: (self.dispatch.shape.wave.lanes() / 32) as u16, ..pair }
    }

    /// The lane that `v_readlane` or `v_writelane` names.
    fn named_lane(&self, it: &Instruction) -> LaneMask {
        LaneMask::only(
            self.registers.uniform(it.sources[1]).value as usize % self.dispatch.shape.wave.lanes(),
        )
    }

    fn inputs(&self, it: &Instruction) -> Vec<device::Operand> {
        let exec = self.registers.exec();
        let lanes = match it.opcode.kind {
            Kind::CrossLane(CrossLane::ReadLane) => self.named_lane(it),
            _ => exec,
        };
        let mut inputs = Vec::new();
        for (index, &source) in it.sources.iter().enumerate() {
            let span = match source {
                Operand::Registers(span) => span,
                Operand::Special(Special::Scc) => SCC,
                Operand::Special(Special::Vccz) => self.in_wave(Span::VCC),
                Operand::Special(Special::Execz) => self.in_wave(Span::EXEC),
                _ => continue,
            };
            let (ty, is_high) = source_type(it, index);
            for part in Use::of(span, source_role(it, index, span), lanes) {
                let mut input = self.read(Use { ty, ..part });
                if is_high {
                    let high = |lane| input.values.get(lane).map(|bits| bits >> 16);
                    (input.values, input.width) = (LaneValues::new(lanes, high), 16);
                }
                inputs.push(input);
            }
        }
        let condition = match it.control() {
            Some(Control::Branch(Condition::Scc(_))) => Some((SCC, Role::Data)),
            Some(Control::Branch(Condition::VccIsZero(_))) => {
                Some((self.in_wave(Span::VCC), Role::Data))
            }
            Some(Control::Branch(Condition::ExecIsZero(_))) => {
                Some((self.in_wave(Span::EXEC), Role::Exec))
            }
            _ => None,
        };
        let kept = it.result.span().filter(|_| it.keeps_part()).map(|span| (span, Role::Carried));
        let address =
            it.image.iter().flat_map(|it| it.spans().skip(1)).map(|it| (it, Role::Address));
        let unnamed =
            condition.filter(|_| inputs.is_empty()).into_iter().chain(kept).chain(address);
        let unnamed = unnamed.flat_map(|(span, role)| Use::of(span, role, exec));
        inputs.extend(unnamed.map(|it| self.read(it)));
        inputs
    }

    fn written(&self, it: &Instruction) -> Vec<Use> {
        let exec = self.registers.exec();
        let lanes = match (it.opcode.kind, it.dpp()) {
            (Kind::CrossLane(CrossLane::WriteLane), _) => self.named_lane(it),
            (_, Some(it)) => dpp::written(it, exec),
            _ => exec,
        };
        let mut spans = Vec::from_iter(it.writes());
        if let Kind::Scalar(alu) = it.opcode.kind {
            let writes_exec = matches!(alu.form, ScalarForm::SaveExec | ScalarForm::WriteExec);
            spans.extend(it.sources[1].span().filter(|_| writes_exec));
            spans.extend((alu.scc != Scc::Kept).then_some(SCC));
        }
        let uses = spans.into_iter().flat_map(|span| {
            let role = if span.overlaps(Span::EXEC) { Role::Exec } else { Role::Data };
            let ty =
                it.operations().find(|it| it.result.span() == Some(span)).and_then(result_type);
            Use::of(span, role, lanes).map(move |it| Use { ty, ..it })
        });
        uses.collect()
    }

    fn private(&self, it: &Instruction) -> Vec<MemoryRange> {
        let may_be_private =
            matches!(it.opcode.family, Family::Flat | Family::Scratch | Family::Buffer);
        let memory = it.memory().filter(|it| may_be_private && it.texel.is_none());
        let exec = self.registers.exec();
        let Some(memory) = memory.filter(|_| !exec.is_empty()) else { return Vec::new() };
        let Ok(origin) = self.origin(it) else { return Vec::new() };
        let writes = !matches!(memory.transfer, Transfer::Load { .. });
        let range = |lane| match self.place(it, origin, lane) {
            Ok(place @ Place::Private(_)) => {
                Some(MemoryRange { lane, place, size: memory.bytes, writes })
            }
            _ => None,
        };
        exec.iter().filter_map(range).collect()
    }
}

fn kind(it: &Instruction) -> StepKind {
    let is_move = it.operations().all(is_move);
    match (it.opcode.kind, it.alu.encoding) {
        (Kind::Control(Control::Branch(condition)), _) if condition != Condition::Always => {
            StepKind::Branch
        }
        (
            Kind::Shuffle(_)
            | Kind::CrossLane(
                CrossLane::SwapRows(_) | CrossLane::PermuteRow { .. } | CrossLane::OtherHalf,
            ),
            _,
        )
        | (_, Encoding::Dpp(_)) => StepKind::CrossLane,
        (Kind::CrossLane(_), _) => StepKind::Copy,
        (_, Encoding::Short | Encoding::Long) if is_move => StepKind::Copy,
        _ => StepKind::Other,
    }
}

fn is_move(it: &Instruction) -> bool {
    let name = it.opcode.meaning;
    let moves = ["v_mov_b", "s_mov_b", "v_pk_mov_b", "v_accvgpr_", "v_movrel"];
    // The maximum of a float and itself is how LLVM quiets a NaN.
    let is_maximum = name.contains("_max_f") || name.contains("_max_num_f");
    moves.iter().any(|prefix| name.starts_with(prefix))
        || is_maximum && it.memory().is_none() && it.sources[0] == it.sources[1] && !it.alu.clamp
}

fn source_role(it: &Instruction, index: usize, span: Span) -> Role {
    let is_data = index == slot::DATA && it.opcode.family != Family::Smem
        || index == slot::SECOND_DATA && it.opcode.family == Family::Ds;
    match it.memory() {
        Some(_) if !is_data => Role::Address,
        _ if span.overlaps(Span::EXEC) => Role::Exec,
        _ => Role::Data,
    }
}

fn value_type(ty: Type, form: Form) -> Option<ValueType> {
    match (ty, ty.format()) {
        (Type::HalfPair, _) => Some(ValueType::HalfPair),
        (_, Some(Format::Bfloat)) => Some(ValueType::Integer(16)),
        (_, Some(_)) if form == Form::Packed => (ty.bits() == 16).then_some(ValueType::HalfPair),
        (_, Some(_)) => Some(ValueType::Float(ty.bits())),
        (Type::Int16, _) if form != Form::Packed => Some(ValueType::Integer(16)),
        _ => None,
    }
}

fn result_type(it: &Instruction) -> Option<ValueType> {
    let Kind::Vector(alu) = it.opcode.kind else { return None };
    value_type(alu.signature.result, alu.form)
}

/// The type of a source, and whether it is the high half of its register.
fn source_type(it: &Instruction, index: usize) -> (Option<ValueType>, bool) {
    let Kind::Vector(alu) = it.opcode.kind else { return (None, false) };
    let ty = match alu.form {
        Form::Mix { .. } if it.alu.op_sel_hi.has(index) => Some(ValueType::Float(16)),
        form => alu.signature.sources.get(index).and_then(|&ty| value_type(ty, form)),
    };
    let is_high = match it.alu.encoding {
        Encoding::Sdwa(sdwa) => sdwa.sources.get(index) == Some(&Select::Word1),
        _ => it.alu.op_sel.has(index),
    };
    (ty, is_high && ty.is_some_and(|it| it.bits() == 16))
}
