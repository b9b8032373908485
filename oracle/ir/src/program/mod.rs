//! A kernel as the interpreter runs it: each instruction is a short run of operations on scalars,
//! whose operands are numbered slots.
//!
//! Unless it is to be observed, it holds no name, line or attribute number, so its hash identifies
//! what the kernel does.

mod image;

use std::ops::Range;

use wavesmith_device::{AccessOp, Fence, Role, Semantics, Site};

use crate::arith::{Pure, Space, Value, Width};
use crate::types::{Field, Scalar};
pub(crate) use image::{Axes, ImageAccess, ImageAction, TexelAddress};

/// A scalar for each lane. The leaves of a value have consecutive slots.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Slot {
    /// In the frame of the current call.
    Local(u32),
    /// In the kernel's pool of constants.
    Constant(u32),
}

impl Slot {
    /// Every pool starts with a zero, for operands that an operation does not take.
    pub const ZERO: Self = Self::Constant(0);

    pub fn plus(self, leaves: usize) -> Self {
        match self {
            Self::Local(index) => Self::Local(index + leaves as u32),
            Self::Constant(index) => Self::Constant(index + leaves as u32),
        }
    }

    #[inline]
    pub fn index(self) -> usize {
        let (Self::Local(index) | Self::Constant(index)) = self;
        index as usize
    }
}

#[derive(Debug, Default, Hash)]
pub(crate) struct Program {
    /// The kernel comes first.
    pub routines: Vec<Routine>,
    /// The operations of each site, as positions in `ops`.
    pub sites: Vec<Range<u32>>,
    pub ops: Vec<Op>,
    /// The operands of each site, if it was lowered to be observed.
    pub operands: Vec<SiteOperands>,
    /// `None` for those that `symbols` or `constant_expressions` supply at the launch.
    pub constants: Vec<Option<Value>>,
    pub symbols: Vec<(Slot, Symbol)>,
    pub constant_expressions: Vec<Compute>,
    pub variables: Vec<Variable>,
    pub inputs: Vec<Input>,
    pub lds_size: usize,
    pub has_nested_loops: bool,
    /// Whether the hidden arguments are those of code object 5 and later. Set only if they are used.
    pub modern_hidden_arguments: bool,
    /// The bytes of them that the kernel has asked for, unless it gets them all.
    pub hidden_argument_bytes: Option<usize>,
}

/// What an instruction reads and writes, leaf by leaf.
#[derive(Debug, Default, Hash)]
pub(crate) struct SiteOperands {
    pub inputs: Vec<ScalarOperand>,
    pub outputs: Vec<ScalarOperand>,
    /// Whether it only passes on its inputs.
    pub copies: bool,
}

#[derive(Debug, Hash)]
pub(crate) struct ScalarOperand {
    /// Such as `%add` or `%vector[1]`.
    pub name: String,
    pub slot: Slot,
    pub scalar: Scalar,
    pub role: Role,
}

/// An address that is known at the launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Symbol {
    /// Sixteen constant bytes of zero.
    Zeros,
    Variable(usize),
    /// The address of a routine.
    Function(usize),
    DispatchPacket,
    Arguments,
    HiddenArguments,
}

#[derive(Debug, Hash)]
pub(crate) enum Variable {
    Lds {
        offset: usize,
    },
    /// Zeros, but for the listed constants.
    Global {
        size: usize,
        writable: bool,
        contents: Vec<(Field, Slot)>,
        /// The bytes whose initialiser is `undef` or `poison`.
        open: Vec<Range<usize>>,
    },
}

/// A parameter of the kernel, in the argument segment.
#[derive(Debug, Hash)]
pub(crate) struct Input {
    /// Whether it counts from the start of the LDS that the launch adds.
    pub points_into_lds: bool,
    pub offset: usize,
    /// Its leaves, or `None` if the kernel receives its address (`byref`).
    pub fields: Option<Vec<Field>>,
}

/// A function. Its parameters' leaves are its first slots.
#[derive(Debug, Hash)]
pub(crate) struct Routine {
    pub entry: Site,
    pub slots: usize,
    /// Where `ret` leaves the result.
    pub result: Slot,
    pub edges: Vec<Edge>,
    /// Its calling convention and its type.
    pub signature: String,
}

/// A way from one block to another.
#[derive(Debug, Default, Hash)]
pub(crate) struct Edge {
    pub target: Site,
    /// Waiting lanes of the lowest rank run first.
    pub rank: u32,
    /// Destinations and sources: what the target's phis will read.
    pub moves: Vec<(Slot, Slot)>,
}

#[derive(Clone, Copy, Debug, Hash)]
pub(crate) struct Compute {
    pub result: Slot,
    pub function: Pure,
    pub operands: [Slot; 3],
}

#[derive(Debug, Hash)]
pub(crate) enum Op {
    Compute(Compute),
    CrossLane {
        result: Slot,
        function: CrossLane,
        operands: [Slot; 2],
        width: Width,
        /// Whether whole-wave mode may be what computes it.
        is_open: bool,
    },
    /// Writes every lane of the wave, running or not.
    SetInactive {
        result: Slot,
        active: Slot,
        inactive: Slot,
    },
    /// Computations and operations between lanes, in every lane of the wave.
    WholeWave {
        ops: Vec<Op>,
        needs_every_lane: bool,
    },
    ItemId {
        result: Slot,
        axis: usize,
    },
    GroupId {
        result: Slot,
        axis: usize,
    },
    /// A time of 64 bits, which is open but never runs backwards.
    Clock(Slot),
    /// Faults unless the division is defined.
    CheckDivision {
        dividend: Slot,
        divisor: Slot,
        width: Width,
        signed: bool,
    },
    /// Faults on `undef` or poison.
    CheckDefined(Slot),
    Assume(Slot),
    /// Inline assembly has given a result in a register that nothing wrote.
    UnsetRegister,
    Alloca {
        result: Slot,
        count: Slot,
        size: u64,
        align: u64,
    },
    /// Makes an alloca's contents undefined again.
    Forget(Pointer),
    Load {
        result: Slot,
        access: Box<MemoryAccess>,
    },
    Store {
        value: Slot,
        access: Box<MemoryAccess>,
    },
    Atomic {
        result: Slot,
        update: Update,
        access: Box<MemoryAccess>,
    },
    /// Finds the global address of an access to a buffer, if that is in range.
    Locate {
        pointer: Slot,
        in_range: Slot,
        span: Box<BufferSpan>,
    },
    /// An access that only the lanes whose `mask` is set take part in.
    Masked {
        mask: Slot,
        op: Box<Op>,
    },
    Transfer(Box<Transfer>),
    Image(Box<ImageAccess>),
    Fence(Fence),
    Barrier,
    /// Ends lanes for good, in every call.
    Kill {
        unless: Slot,
    },
    Call(Box<Invocation>),
    /// The operand is a position in the routine's edges, here and in `Switch`.
    Jump(usize),
    Switch {
        selector: Slot,
        cases: Vec<(u128, usize)>,
        default: usize,
    },
    Return,
    Unreachable,
    Trap,
    Undefined(String),
    Unsupported(String),
}

#[derive(Clone, Copy, Debug, Hash)]
pub(crate) struct Pointer {
    pub slot: Slot,
    pub space: Space,
}

#[derive(Debug, Hash)]
pub(crate) struct MemoryAccess {
    pub pointer: Pointer,
    pub op: AccessOp,
    pub semantics: Semantics,
    pub size: usize,
    pub align: u64,
    pub fields: Vec<Field>,
}

/// Where in a buffer each lane goes.
#[derive(Clone, Copy, Debug, Hash)]
pub(crate) struct BufferAddress {
    pub index: Option<Slot>,
    pub offset: Slot,
    /// It is added to `offset`, without wrapping.
    pub immediate: u32,
    pub scalar_offset: Slot,
}

impl BufferAddress {
    pub fn raw(offset: Slot) -> Self {
        Self { index: None, offset, immediate: 0, scalar_offset: Slot::ZERO }
    }
}

/// The bytes of a buffer that each lane accesses.
#[derive(Debug, Hash)]
pub(crate) struct BufferSpan {
    pub resource: Slot,
    pub address: BufferAddress,
    pub size: usize,
    pub user: BufferUser,
}

/// What accesses a buffer, which decides how much is promised outside its range.
#[derive(Clone, Copy, Debug, Hash)]
pub(crate) enum BufferUser {
    /// An intrinsic that stands for a vector instruction.
    Intrinsic,
    /// `s.buffer.load`, for which the back end may choose a scalar or a vector load.
    ScalarLoad,
    /// A `load` through a fat pointer.
    Load,
    /// A `store` or an atomic through a fat pointer.
    Store,
}

/// What an atomic leaves in memory. Its result is what it saw.
#[derive(Clone, Copy, Debug, Hash)]
pub(crate) enum Update {
    Exchange(Slot),
    /// The function of what it saw and the operand.
    Combine(Pure, Slot),
    /// The result has a second leaf, which says whether it wrote.
    CompareExchange {
        expected: Slot,
        desired: Slot,
    },
}

/// `memcpy`, `memmove` or `memset`.
#[derive(Debug, Hash)]
pub(crate) struct Transfer {
    pub destination: Pointer,
    pub source: Source,
    pub length: Slot,
    pub semantics: Semantics,
}

#[derive(Clone, Copy, Debug, Hash)]
pub(crate) enum Source {
    Memory(Pointer),
    Byte(Slot),
}

#[derive(Debug, Hash)]
pub(crate) struct Invocation {
    pub target: CallTarget,
    pub arguments: Vec<Slot>,
    pub result: Slot,
    pub result_leaves: usize,
}

#[derive(Debug, Hash)]
pub(crate) enum CallTarget {
    Routine(usize),
    /// The routine at each lane's address, which must have this signature.
    Pointer {
        slot: Slot,
        signature: String,
    },
}

/// An operation whose result depends on other lanes, or on the lane's number.
#[derive(Clone, Copy, Debug, Hash)]
pub(crate) enum CrossLane {
    Ballot,
    /// The lane's own bit of a mask.
    InverseBallot,
    LaneId,
    WaveSize,
    /// The set bits of a 32-bit mask, which starts at this lane, that belong to lower lanes.
    CountBelow {
        first_lane: usize,
    },
    /// An operand that must be the same in all lanes, and is open otherwise.
    Uniform,
    ReadFirstLane,
    ReadLane,
    /// These take a value and the address of a lane, and may not reach the whole wave.
    Permute,
    BackwardPermute,
    /// Takes a value and the number of a lane. An inactive lane gives zero, or else an open value.
    Shuffle {
        zero_if_inactive: bool,
    },
    Swizzle(u16),
    /// In every other row, the first operand of the neighbouring row. Elsewhere, the second operand.
    SwapRows {
        row: u8,
        receives_in_odd_rows: bool,
    },
    /// Takes the source and the old value.
    Dpp(Dpp),
    Reduce(Pure),
}

impl CrossLane {
    /// Whether it matters which other lanes are active.
    pub fn depends_on_exec(self) -> bool {
        !matches!(self, Self::LaneId | Self::WaveSize | Self::CountBelow { .. })
    }
}

#[derive(Clone, Copy, Debug, Hash)]
pub(crate) struct Dpp {
    pub control: usize,
    pub rows: usize,
    pub banks: usize,
    pub zero_if_invalid: bool,
}
