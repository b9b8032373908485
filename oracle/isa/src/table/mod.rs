//! The instruction set as data. An entry gives an opcode's number, name, predicate, operand types
//! and meaning; the decoder, the printer and the emulator know only the kinds and forms of entries.

#[macro_use]
mod lane;

mod compare;
mod control;
mod convert;
mod float;
mod integer;
mod lds;
mod memory;
mod packed;
mod sample;
mod scalar;

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use wavesmith_device::CacheOp;
use wavesmith_gpu::{CacheSet, Chip, Feature};

pub use control::{Condition, Control, CrossLane};
pub use lane::{Lanes, Operands, Results, Select, Signature, Type};
pub use memory::{Atomic, Memory, Shuffle, TexelAddress, Transfer};
pub use sample::{Level, Sampling};
pub use scalar::{ScalarAlu, ScalarForm, Scc};

/// A space of opcode numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Family {
    Sop1,
    Sop2,
    Sopk,
    Sopc,
    Sopp,
    Smem,
    Vop1,
    Vop2,
    Vopc,
    Vop3,
    Vop3p,
    Interpolate,
    Ds,
    Flat,
    Global,
    Scratch,
    Buffer,
    TypedBuffer,
    Image,
}

#[derive(Clone, Debug)]
pub struct Opcode {
    pub family: Family,
    pub number: u16,
    pub name: String,
    predicate: Predicate,
    pub kind: Kind,
}

impl Opcode {
    fn new(family: Family, number: u16, name: impl Into<String>, kind: Kind) -> Self {
        Self { family, number, name: name.into(), predicate: Predicate::Always, kind }
    }

    fn when(self, predicate: Predicate) -> Self {
        Self { predicate, ..self }
    }
}

/// Which chips have an opcode or a hazard, like a `SubtargetPredicate` in LLVM.
#[derive(Clone, Copy, Debug)]
pub enum Predicate {
    Always,
    Has(Feature),
    Lacks(Feature),
    /// Those that have the first and lack the second.
    Between(Feature, Feature),
}

impl Predicate {
    pub fn holds(self, chip: Chip) -> bool {
        match self {
            Self::Always => true,
            Self::Has(feature) => chip.has(feature),
            Self::Lacks(feature) => !chip.has(feature),
            Self::Between(first, second) => chip.has(first) && !chip.has(second),
        }
    }
}

/// What implements an opcode.
#[derive(Clone, Copy, Debug)]
pub enum Kind {
    Scalar(ScalarAlu),
    Control(Control),
    Vector(VectorAlu),
    CrossLane(CrossLane),
    Memory(Memory),
    Shuffle(Shuffle),
    Cache(CacheOp),
    /// A cache operation whose modifiers say how far it reaches.
    ScopedCache(fn(CacheSet) -> CacheOp),
    /// The chip has it and the emulator does not. The name may stand for a whole group.
    Unmodelled,
}

/// An operation that every lane does by itself.
#[derive(Clone, Copy, Debug)]
pub struct VectorAlu {
    pub signature: Signature,
    pub form: Form,
    pub run: fn(&Operands, &mut Results),
}

impl VectorAlu {
    pub fn writes_exec(&self) -> bool {
        matches!(self.form, Form::Compare { writes_exec: true, .. })
    }
}

/// Where a vector operation finds its sources and leaves its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// In the usual fields. A 16-bit result clears the high half of its register.
    Plain,
    /// The last source is the result's register.
    Accumulate,
    /// It also gives one bit for each lane, such as a carry.
    CarryOut,
    /// The second source is a literal.
    LiteralFactor,
    /// The third source is a literal.
    LiteralAddend,
    /// As `Plain`, but SDWA can only pick a part of its source.
    Unpack,
    /// `op_sel` picks the halves of 16-bit operands, and the result's other half stays.
    Halves,
    /// A lane's bit is set if its result shares a bit with `accepts`.
    Compare { accepts: u8, writes_exec: bool },
    /// It runs twice, on the elements that `op_sel` and `op_sel_hi` pick.
    Packed,
    /// It runs once, on whole registers of packed elements.
    Dot,
    /// `v_pk_mov_b32`: each source gives one element of the result.
    Gather,
    /// Each source is a float or either half; a half result goes to the named half.
    Mix { high: bool },
    /// A move in which the source, the result or both are AGPRs.
    Agpr { source: bool, result: bool },
}

type Index = FxHashMap<(Chip, Family, u16), &'static Opcode>;

static OPCODES: LazyLock<Vec<Opcode>> = LazyLock::new(|| {
    let tables = [
        scalar::opcodes,
        control::opcodes,
        integer::opcodes,
        float::opcodes,
        convert::opcodes,
        compare::opcodes,
        packed::opcodes,
        memory::opcodes,
        lds::opcodes,
        sample::opcodes,
    ];
    tables.into_iter().flat_map(|table| table()).collect()
});

static INDEX: LazyLock<Index> = LazyLock::new(|| {
    let keyed = |chip| on(chip).map(move |it| ((chip, it.family, it.number), it));
    Chip::ALL.into_iter().flat_map(keyed).collect()
});

fn on(chip: Chip) -> impl Iterator<Item = &'static Opcode> {
    OPCODES.iter().filter(move |opcode| opcode.predicate.holds(chip))
}

pub fn lookup(chip: Chip, family: Family, number: u32) -> Option<&'static Opcode> {
    INDEX.get(&(chip, family, number as u16)).copied()
}

/// The mnemonics that the emulator executes on `chip`, in alphabetical order.
pub fn opcodes(chip: Chip) -> Vec<&'static str> {
    let modelled = on(chip).filter(|opcode| !matches!(opcode.kind, Kind::Unmodelled));
    let mut names: Vec<&str> = modelled.map(|opcode| opcode.name.as_str()).collect();
    names.sort_unstable();
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_two_entries_share_a_number() {
        let entries: usize = Chip::ALL.into_iter().map(|chip| on(chip).count()).sum();
        assert_eq!(INDEX.len(), entries);
    }
}
