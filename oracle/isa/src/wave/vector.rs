//! The vector ALU. Sources are copied to a workspace and modified there, the table's operation runs
//! on every lane, and the result is modified in turn and written under EXEC.

use std::array;

use wavesmith_device::{LaneMask, Stop};

use super::bits::{Bits, Version, blend, nonzero};
use super::registers::{Mode, Registers};
use super::{Wavefront, dpp, unsupported};
use crate::errata;
use crate::instruction::{Encoding, Instruction, Span, Unused};
use crate::math::{Format, low_bits};
use crate::rules::Rule;
use crate::table::{Form, Kind, Lanes, Operands, Results, Select, Type, VectorAlu};

pub struct Workspace {
    operands: Operands,
    results: Results,
}

impl Workspace {
    pub const EMPTY: Self = Self {
        operands: Operands { sources: [[[0; _]; _]; _], clamp: false },
        results: Results { dwords: [[0; _]; _], carries: [0; _] },
    };
}

/// One computation of one instruction's results, which it leaves in the workspace.
#[derive(Clone, Copy)]
struct Evaluation<'a> {
    it: &'a Instruction,
    alu: &'a VectorAlu,
    registers: &'a Registers,
    version: Version,
    /// The source that DPP permutes.
    permuted: usize,
}

impl Wavefront<'_> {
    pub(super) fn vector_alu(&mut self, it: &Instruction, alu: &VectorAlu) -> Result<(), Stop> {
        check_modelled(it, alu, self.registers.mode)?;
        let (registers, exec) = (&self.registers, self.registers.exec());
        let written = it.dpp().map_or(exec, |it| dpp::written(it, exec));
        let permuted =
            usize::from(errata::dpp_permutes_second_source(it, self.dispatch.kernel.chip()));
        let real = Evaluation { it, alu, registers, version: Version::Real, permuted };
        let merges = it.placement().is_some_and(|(_, unused)| unused == Unused::Preserve);
        let read =
            if it.dpp().is_some_and(|it| it.fetches_inactive) { LaneMask::ALL } else { exec };
        let has_undef = it.sources.iter().any(|&source| registers.has_undef(source, read))
            || merges && registers.has_undef(it.result, exec);

        let shadow = has_undef.then(|| {
            let mask = Evaluation { version: Version::Shadow, ..real }.run(&mut self.workspace);
            (self.workspace.results.dwords, mask)
        });
        let documented = (permuted != 0).then(|| {
            Evaluation { permuted: 0, ..real }.run(&mut self.workspace);
            self.workspace.results.dwords[0]
        });
        let mask = real.run(&mut self.workspace) & written;
        let dwords = &self.workspace.results.dwords;
        if let Some(documented) = documented
            && let Some(lane) = written.iter().find(|&lane| documented[lane] != dwords[0][lane])
        {
            let detail = format_args!("it changes the result of lane {lane}");
            self.report(Rule::DppReversedOperand, None, detail);
        }

        if alu.form == Form::Uniform {
            let shadow = shadow.map_or(dwords[0][0], |(dwords, _)| dwords[0][0]);
            self.registers.set_uniform(it.result, Bits::new(dwords[0][0].into(), shadow.into()));
            return Ok(());
        }
        for (dword, register) in it.result.registers().enumerate() {
            let shadow = shadow.as_ref().map(|(dwords, _)| &dwords[dword]);
            self.registers.row_mut(register).write(written, &dwords[dword], shadow);
        }
        if let Some(high) = it.result.registers().nth(1)
            && errata::spoils_high_half(it, self.dispatch.kernel.chip())
        {
            self.registers.row_mut(high).write(written, &dwords[1], Some(&dwords[1].map(|it| !it)));
        }
        let mask = Bits::new(mask.0, shadow.as_ref().map_or(mask, |it| it.1 & written).0);
        self.registers.set_uniform(it.mask_result, mask);
        if alu.writes_exec() {
            self.registers.set_scalars(Span::EXEC, mask);
        }
        Ok(())
    }

    /// The second operation sees the first one's register as it was.
    pub(super) fn dual_issue(&mut self, first: &Instruction, alu: &VectorAlu) -> Result<(), Stop> {
        let (Some(second), Some(result)) = (first.dual.as_deref(), first.result.span()) else {
            return Ok(());
        };
        let Kind::Vector(second_alu) = &second.opcode.kind else { return Ok(()) };
        let mut row = self.registers.row(result.first).clone();
        self.vector_alu(first, alu)?;
        std::mem::swap(&mut row, self.registers.row_mut(result.first));
        self.vector_alu(second, second_alu)?;
        *self.registers.row_mut(result.first) = row;
        Ok(())
    }
}

fn check_modelled(it: &Instruction, alu: &VectorAlu, mode: Mode) -> Result<(), Stop> {
    let (modifiers, signature) = (it.alu, alu.signature);
    let signs = modifiers.neg.0 | modifiers.neg_hi.0 | modifiers.abs.0;
    let modifies_an_integer = |(at, &kind): (usize, &Type)| {
        signs >> at & 1 != 0 && kind.format().is_none() && kind != Type::HalfPair
    };
    let halves_a_word = |(at, kind): (usize, &Type)| modifiers.op_sel.has(at) && kind.bits() == 32;
    let format = signature.result.format();
    format.map_or(Ok(()), |it| mode.check_rounding(it))?;
    if signs != 0 && signature.sources.iter().enumerate().any(modifies_an_integer) {
        Err(unsupported(it, "a sign modifier on an integer"))
    } else if alu.form == Form::Halves && signature.sources.iter().enumerate().any(halves_a_word) {
        Err(unsupported(it, "op_sel on a source of 32 bits"))
    } else if format.is_none() && (modifiers.omod != 0 || modifiers.clamp && !signature.saturates) {
        Err(unsupported(it, "an output modifier"))
    } else {
        Ok(())
    }
}

impl Evaluation<'_> {
    /// Gives the lanes' carries or comparisons.
    fn run(self, workspace: &mut Workspace) -> LaneMask {
        workspace.operands.clamp = self.it.alu.clamp;
        if self.alu.form == Form::Packed {
            self.pass(true, workspace);
            let high = workspace.results.dwords[0];
            self.pass(false, workspace);
            let [low, second] = &mut workspace.results.dwords;
            match self.alu.signature.result.bits() {
                16 => low.iter_mut().zip(high).for_each(|(low, high)| *low |= high << 16),
                _ => *second = high,
            }
            return LaneMask::NONE;
        }
        self.pass(false, workspace);
        let results = &mut workspace.results;
        if let Some((select, unused)) = self.it.placement() {
            self.place(&mut results.dwords[0], select, unused);
        }
        match self.alu.form {
            Form::CarryOut => nonzero(&results.carries),
            Form::Compare { accepts, .. } => {
                nonzero(&results.dwords[0].map(|it| it & u32::from(accepts)))
            }
            _ => LaneMask::NONE,
        }
    }

    /// Computes the result, or of a packed one the low or `high` element.
    fn pass(self, high: bool, workspace: &mut Workspace) {
        for (index, &kind) in self.alu.signature.sources.iter().enumerate() {
            self.fetch(index, kind, high, &mut workspace.operands.sources[index]);
        }
        (self.alu.run)(&workspace.operands, &mut workspace.results);
        if let Some(format) = self.alu.signature.result.format() {
            self.finish_float(format, &mut workspace.results.dwords);
        }
    }

    fn fetch(self, index: usize, kind: Type, high: bool, into: &mut [Lanes; 2]) {
        let (operand, modifiers) = (self.it.sources[index], &self.it.alu);
        let upper = if high { modifiers.op_sel_hi } else { modifiers.op_sel }.has(index);
        let read =
            |dword, into: &mut Lanes| self.registers.read(operand, dword, self.version, into);
        match (kind, self.alu.form) {
            (Type::LaneId, _) => return into[0] = array::from_fn(|lane| lane as u32),
            (Type::Bit, _) => {
                into[0].fill(0);
                let mask = LaneMask(self.registers.uniform(operand).get(self.version));
                return blend(&mut into[0], mask, &[1; _]);
            }
            (_, Form::Packed | Form::Gather) if kind.bits() == 32 => {
                read(upper.into(), &mut into[0])
            }
            _ => (0..kind.dwords()).zip(&mut *into).for_each(|(dword, into)| read(dword, into)),
        }
        match modifiers.encoding {
            Encoding::Short if !upper => {}
            Encoding::Sdwa(sdwa) if index < 2 => {
                extract(&mut into[0], sdwa.sources[index], modifiers.sext.has(index));
            }
            Encoding::Sdwa(_) => {}
            encoding => {
                if let Encoding::Dpp(it) = encoding
                    && index == self.permuted
                {
                    let dwords = into.iter_mut().take(kind.dwords().into());
                    dwords.for_each(|lanes| dpp::permute(it, self.registers.exec(), lanes));
                }
                self.select_halves(index, kind, upper, &mut into[0]);
            }
        }
        let negate = if high { modifiers.neg_hi } else { modifiers.neg }.has(index);
        self.prepare_float(kind, modifiers.abs.has(index), negate, into);
    }

    /// Applies `op_sel` and `op_sel_hi` to a source that is read by halves.
    fn select_halves(self, index: usize, kind: Type, upper: bool, lanes: &mut Lanes) {
        let modifiers = &self.it.alu;
        let half = |bits: u32, upper: bool| if upper { bits >> 16 } else { bits & 0xffff };
        match (self.alu.form, kind) {
            (Form::Mix { .. }, _) if modifiers.op_sel_hi.has(index) => {
                *lanes = lanes.map(|it| {
                    Format::Single.round(Format::Half.value(half(it, upper).into())) as u32
                });
            }
            (Form::Dot, Type::HalfPair | Type::ShortPair) => {
                let signs = u32::from(modifiers.neg.has(index)) << 15
                    | u32::from(modifiers.neg_hi.has(index)) << 31;
                *lanes = lanes.map(|it| {
                    (half(it, upper) | half(it, modifiers.op_sel_hi.has(index)) << 16) ^ signs
                });
            }
            // The two bits of the byte's number are in reverse order.
            (Form::Unpack, _) => {
                *lanes = lanes.map(|it| it >> (8 * (modifiers.op_sel.0.reverse_bits() >> 6)))
            }
            _ if upper && kind.bits() == 16 => extract(lanes, Select::Word1, false),
            _ => {}
        }
    }

    fn prepare_float(self, kind: Type, abs: bool, negate: bool, into: &mut [Lanes; 2]) {
        let Some(format) = kind.format() else { return };
        if abs || negate {
            let top = usize::from(format == Format::Double);
            let sign = (format.sign() >> (32 * top)) as u32;
            let (cleared, flipped) = (if abs { sign } else { 0 }, if negate { sign } else { 0 });
            into[top].iter_mut().for_each(|lane| *lane = *lane & !cleared ^ flipped);
        }
        let mode = self.registers.mode;
        if kind == Type::Float(format) && mode.flushes_sources(format) {
            map_floats(into, format, |bits| format.flush(bits));
        }
        // Outside IEEE mode, no operation tells a signalling NaN from a quiet one.
        if kind == Type::Float(format) && !mode.is_ieee() {
            map_floats(into, format, |bits| format.quiet(bits));
        }
    }

    fn finish_float(self, format: Format, dwords: &mut [Lanes; 2]) {
        let (modifiers, mode) = (&self.it.alu, self.registers.mode);
        if modifiers.omod != 0 && mode.honours_omod(format) {
            let factor = [1.0, 2.0, 4.0, 0.5][usize::from(modifiers.omod)];
            let scaled = |bits| format.flush(format.round(format.value(bits) * factor + 0.0));
            map_floats(dwords, format, scaled);
        }
        if modifiers.clamp {
            map_floats(dwords, format, |bits| match format.value(bits) {
                value if value.is_nan() && !mode.clamps_nan_to_zero() => bits,
                value if value > 0.0 => format.round(value.min(1.0)),
                _ => 0,
            });
        }
        if mode.flushes_results(format) {
            map_floats(dwords, format, |bits| format.flush(bits));
        }
    }

    fn place(self, lanes: &mut Lanes, select: Select, unused: Unused) {
        let (at, width) = select.field();
        let low = if width == 8 { Select::Byte0 } else { Select::Word0 };
        extract(lanes, low, unused == Unused::Sext);
        let mut old = [0; _];
        if unused == Unused::Preserve {
            self.registers.read(self.it.result, 0, self.version, &mut old);
        }
        let kept = !(low_bits(width) << at) as u32;
        *lanes = array::from_fn(|lane| lanes[lane] << at | old[lane] & kept);
    }
}

fn extract(lanes: &mut Lanes, select: Select, signed: bool) {
    let (at, width) = select.field();
    let (up, down) = (32 - at - width, 32 - width);
    if signed {
        lanes.iter_mut().for_each(|lane| *lane = ((*lane << up) as i32 >> down) as u32);
    } else {
        lanes.iter_mut().for_each(|lane| *lane = *lane << up >> down);
    }
}

fn map_floats([low, high]: &mut [Lanes; 2], format: Format, function: impl Fn(u64) -> u64) {
    for (low, high) in low.iter_mut().zip(high) {
        let bits = function((u64::from(*low) | u64::from(*high) << 32) & low_bits(format.bits()));
        (*low, *high) = (bits as u32, (bits >> 32) as u32);
    }
}
