//! Prints instructions exactly as LLVM's disassembler does, which is how the decoder is tested.

mod control;
mod memory;
mod operand;
mod scalar;
mod vector;

use wavesmith_gpu::{Chip, WaveSize};

use crate::decode::decode;
use crate::instruction::{Encoding, Flag, Instruction, register};
use crate::table::{Family, Form, Kind};

/// One instruction, as text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Disassembly {
    /// Its length in bytes.
    pub size: usize,
    /// Its mnemonic without an encoding suffix.
    pub opcode: &'static str,
    /// Its text, or `None` if the emulator knows no more of it than its name.
    pub text: Option<String>,
}

/// Disassembles the instruction at the start of `bytes`, or gives `None` if `chip` lacks it.
pub fn disassemble(chip: Chip, wave: WaveSize, bytes: &[u8]) -> Option<Disassembly> {
    let it = decode(chip, wave, bytes)?;
    let texts: Option<Vec<String>> = it.operations().map(|it| text(it, chip)).collect();
    let (size, opcode) = (it.size.into(), it.opcode.name);
    Some(Disassembly { size, opcode, text: texts.map(|it| it.join(" :: ")) })
}

fn text(it: &Instruction, chip: Chip) -> Option<String> {
    let parts = match it.opcode.kind {
        Kind::Scalar(alu) => scalar::arithmetic(it, alu),
        Kind::Control(control) => control::control(it, control, chip),
        Kind::Vector(alu) => vector::arithmetic(it, alu, chip.generation()),
        Kind::CrossLane(kind) => vector::cross_lane(it, kind, chip.generation()),
        Kind::Memory(_) | Kind::Shuffle(_) => memory::access(it, chip.generation()),
        Kind::Cache(_) | Kind::ScopedCache(_) => memory::cache(it),
        Kind::Unmodelled => return None,
    };
    Some(parts.join(it.opcode.name))
}

/// What follows the mnemonic.
#[derive(Default)]
struct Parts {
    suffix: &'static str,
    operands: Vec<String>,
    modifiers: Vec<String>,
}

impl Parts {
    fn operands(operands: impl IntoIterator<Item = String>) -> Self {
        Self { operands: operands.into_iter().collect(), ..Self::default() }
    }

    fn join(self, mnemonic: &str) -> String {
        let head = [format!("{mnemonic}{}", self.suffix), self.operands.join(", ")];
        let words = head.into_iter().chain(self.modifiers).filter(|word| !word.is_empty());
        words.collect::<Vec<_>>().join(" ")
    }
}

/// The names of the modifiers that an instruction uses.
pub fn modifier_names(it: &Instruction) -> impl Iterator<Item = &'static str> {
    let (alu, dpp) = (it.alu, it.dpp());
    let is_memory = matches!(it.opcode.kind, Kind::Memory(_) | Kind::Shuffle(_));
    let names_agpr = it.registers().any(|span| span.first >= register::A0);
    let used = [
        ("sdwa", matches!(alu.encoding, Encoding::Sdwa(_))),
        ("dpp", dpp.is_some()),
        ("bound_ctrl", dpp.is_some_and(|it| it.bound_ctrl)),
        ("row_mask", dpp.is_some_and(|it| it.row_mask != 0xf)),
        ("bank_mask", dpp.is_some_and(|it| it.bank_mask != 0xf)),
        ("neg", alu.neg.any()),
        ("neg_hi", alu.neg_hi.any()),
        ("abs", alu.abs.any()),
        ("sext", alu.sext.any()),
        ("op_sel", alu.op_sel.any()),
        ("op_sel_hi", has_unusual_high_selection(it)),
        ("clamp", alu.clamp),
        ("omod", alu.omod != 0),
        ("literal", it.has_literal && it.control().is_none()),
        ("fi", dpp.is_some_and(|it| it.fetches_inactive)),
        ("nsa", it.image.is_some_and(|it| it.named > 1)),
        ("scope", it.policy.is_some_and(|it| it.scope != 0)),
        ("th", it.policy.is_some_and(|it| it.hint != 0)),
        ("offset", is_memory && it.opcode.family != Family::Image && it.immediate != 0),
        ("acc", is_memory && names_agpr),
    ];
    let flags = it.flags.iter().map(<&str as From<Flag>>::from);
    used.into_iter().filter_map(|(name, used)| used.then_some(name)).chain(flags)
}

/// A packed instruction takes high halves by default, and a mixed one takes floats.
fn has_unusual_high_selection(it: &Instruction) -> bool {
    let Kind::Vector(alu) = it.opcode.kind else { return false };
    let usual = matches!(alu.form, Form::Packed | Form::Dot | Form::Gather);
    (0..alu.signature.sources.len()).any(|source| it.alu.op_sel_hi.has(source) != usual)
}
