//! The instruction set as data. A [`Meaning`] gives an operation's names, operand types and
//! effect, once for all chips, and [`numbering`] says which opcodes of a chip have it. The decoders,
//! the printer and the emulator know only the kinds and forms of meanings.

#[macro_use]
mod lane;
#[macro_use]
mod scalar;

mod compare;
mod control;
mod convert;
mod float;
mod integer;
mod lds;
mod memory;
mod numbering;
mod packed;
mod sample;
mod scalar_float;

use std::sync::LazyLock;

use wavesmith_device::CacheOp;
use wavesmith_gpu::{CacheSet, Chip, Feature};

pub use control::{Awaited, Condition, Control, Counter, CrossLane};
pub use lane::{Lanes, Operands, Results, Select, Signature, Type};
pub use memory::{Atomic, Memory, Shuffle, TexelAddress, Transfer};
pub use numbering::{lookup, opcodes, split_encoding, synonyms};
pub use sample::{Level, Sampling};
pub use scalar::{ScalarAlu, ScalarForm, Scc};

/// A space of opcode numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::EnumString)]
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
    Vopd,
    Interpolate,
    Ds,
    Flat,
    Global,
    Scratch,
    Buffer,
    TypedBuffer,
    Image,
}

/// An instruction of one chip.
#[derive(Clone, Copy, Debug)]
pub struct Opcode {
    pub family: Family,
    /// Its mnemonic on that chip.
    pub name: &'static str,
    /// The oldest mnemonic of its meaning, by which rules know it on every chip.
    pub meaning: &'static str,
    pub kind: Kind,
}

/// An operation, whatever its number.
#[derive(Clone, Debug)]
pub struct Meaning {
    /// Its mnemonics, oldest first, with spaces between them.
    names: String,
    predicate: Predicate,
    kind: Kind,
}

impl Meaning {
    fn new(names: impl Into<String>, kind: Kind) -> Self {
        Self { names: names.into(), predicate: Predicate::Always, kind }
    }

    fn when(self, predicate: Predicate) -> Self {
        Self { predicate, ..self }
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        self.names.split_whitespace()
    }
}

/// Which chips have a meaning or a hazard, like a `SubtargetPredicate` in LLVM.
#[derive(Clone, Copy, Debug)]
pub enum Predicate {
    Always,
    Has(Feature),
    Lacks(Feature),
}

impl Predicate {
    pub fn holds(self, chip: Chip) -> bool {
        match self {
            Self::Always => true,
            Self::Has(feature) => chip.has(feature),
            Self::Lacks(feature) => !chip.has(feature),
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
    /// In the usual fields. On GFX9, a 16-bit result clears the high half of its register.
    Plain,
    /// The last source is the result's register.
    Accumulate,
    /// It also gives one bit for each lane, such as a carry.
    CarryOut,
    /// The second source is a literal.
    LiteralFactor,
    /// The third source is a literal.
    LiteralAddend,
    /// As `Plain`, but SDWA or `op_sel` can only pick a part of its source.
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
    /// A move in which the source, the result or both are M0 registers further on.
    Relative { source: bool, result: bool },
    /// It runs once for the whole wave, whatever EXEC is, and its result is an SGPR.
    Uniform,
}

static MEANINGS: LazyLock<Vec<Meaning>> = LazyLock::new(|| {
    let tables = [
        scalar::meanings,
        scalar_float::meanings,
        control::meanings,
        integer::meanings,
        float::meanings,
        convert::meanings,
        compare::meanings,
        packed::meanings,
        memory::meanings,
        lds::meanings,
        sample::meanings,
    ];
    tables.into_iter().flat_map(|table| table()).collect()
});
