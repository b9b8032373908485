//! Prints instructions exactly as LLVM's disassembler does, which is how the decoder is tested.

mod memory;
mod operand;
mod scalar;
mod vector;

pub use operand::registers;

use crate::Chip;
use crate::decode::decode;
use crate::instruction::{Encoding, Flag, Instruction};
use crate::table::Kind;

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

/// Disassembles the instruction at the start of `bytes`, unless `chip` has none such.
pub fn disassemble(chip: Chip, bytes: &[u8]) -> Option<Disassembly> {
    let it = decode(chip, bytes)?;
    let parts = match it.opcode.kind {
        Kind::Scalar(alu) => Some(scalar::arithmetic(&it, alu)),
        Kind::Control(control) => Some(scalar::control(&it, control)),
        Kind::Vector(alu) => Some(vector::arithmetic(&it, alu)),
        Kind::CrossLane(kind) => Some(vector::cross_lane(&it, kind)),
        Kind::Memory(_) | Kind::Shuffle(_) => Some(memory::access(&it)),
        Kind::Cache(_) => Some(Parts::default()),
        Kind::Unmodelled => None,
    };
    let opcode = it.opcode.name.as_str();
    Some(Disassembly { size: it.size.into(), opcode, text: parts.map(|parts| parts.join(opcode)) })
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
pub fn modifier_names(it: &Instruction) -> Vec<&'static str> {
    let alu = it.alu;
    let used = [
        ("sdwa", matches!(alu.encoding, Encoding::Sdwa(_))),
        ("dpp", matches!(alu.encoding, Encoding::Dpp(_))),
        ("neg", alu.neg.any() || alu.neg_hi.any()),
        ("abs", alu.abs.any()),
        ("sext", alu.sext.any()),
        ("op_sel", alu.op_sel.any()),
        ("clamp", alu.clamp),
        ("omod", alu.omod != 0),
    ];
    let flags = it.flags.iter().map(<&str as From<Flag>>::from);
    used.into_iter().filter_map(|(name, used)| used.then_some(name)).chain(flags).collect()
}
