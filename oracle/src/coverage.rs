//! What the executors have executed of a compiler's output.

use std::collections::BTreeSet;

use wavesmith_toolchain::Arch;

/// What any wave has executed, on any trial and in any configuration.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Coverage {
    /// The mnemonics of the machine code.
    pub opcodes: BTreeSet<&'static str>,
    /// The modifiers of those instructions.
    pub modifiers: BTreeSet<&'static str>,
    /// The IR's instructions and intrinsics.
    pub operations: BTreeSet<String>,
    /// The digest of each distinct piece of machine code, which is a kernel with all that it reaches.
    pub machine_code: BTreeSet<u128>,
}

impl Coverage {
    /// Every opcode that the emulator could execute for `arch`.
    pub fn possible_opcodes(arch: Arch) -> Vec<&'static str> {
        arch.chip().map(wavesmith_isa::opcodes).unwrap_or_default()
    }
}

/// The union.
impl<'a> FromIterator<&'a Self> for Coverage {
    fn from_iter<I: IntoIterator<Item = &'a Self>>(parts: I) -> Self {
        let mut all = Self::default();
        for part in parts {
            all.opcodes.extend(&part.opcodes);
            all.modifiers.extend(&part.modifiers);
            all.operations.extend(part.operations.iter().cloned());
            all.machine_code.extend(&part.machine_code);
        }
        all
    }
}
