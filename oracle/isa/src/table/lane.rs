//! The operand types of ALU entries, and the macros that turn one line into an entry.
//!
//! A line reads `name | later_name(a: Type, ..) -> Type, [FORM], Has(FEATURE) => expression;`. The form
//! and the predicate are optional. The types tell the decoder how wide each operand is, the printer
//! how to show its constants, and the emulator whether MODE flushes it.

use wavesmith_gpu::MAX_LANES;

use crate::math::{self, Format};

/// One dword for each lane.
pub type Lanes = [u32; MAX_LANES];

/// The sources of a vector operation, each as its low and high dwords.
pub struct Operands {
    pub sources: [[Lanes; 2]; 4],
    /// Whether an integer result saturates.
    pub clamp: bool,
}

#[derive(Clone)]
pub struct Results {
    pub dwords: [Lanes; 2],
    pub carries: Lanes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    None,
    /// One bit: SCC, or a lane's bit of a mask.
    Bit,
    /// The lane's own number, which no field names.
    LaneId,
    /// Eight bits in the fields of the modifiers, which give a function of three bits.
    TruthTable,
    /// A bit for each of the first two sources, in the field of `neg`, that says whether it is signed.
    Signedness,
    Int16,
    Int32,
    Signed64,
    Unsigned64,
    /// A float whose denormals follow MODE.
    Float(Format),
    /// A float that takes sign modifiers but that MODE leaves alone.
    Raw(Format),
    /// Two halves in one dword.
    HalfPair,
    /// Two 16-bit integers in one dword.
    ShortPair,
}

impl Type {
    pub fn format(self) -> Option<Format> {
        match self {
            Self::Float(format) | Self::Raw(format) => Some(format),
            _ => None,
        }
    }

    pub const fn bits(self) -> u32 {
        match self {
            Self::None | Self::LaneId => 0,
            Self::Bit => 1,
            Self::TruthTable | Self::Signedness => 8,
            Self::Int16 => 16,
            Self::Int32 | Self::HalfPair | Self::ShortPair => 32,
            Self::Signed64 | Self::Unsigned64 => 64,
            Self::Float(format) | Self::Raw(format) => format.bits(),
        }
    }

    pub fn dwords(self) -> u16 {
        self.bits().div_ceil(32) as u16
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Signature {
    pub sources: &'static [Type],
    pub result: Type,
    /// Whether the `clamp` modifier saturates an integer result.
    pub saturates: bool,
}

/// A type as the tables name it.
pub trait Lane {
    const TYPE: Type;
    type Value;
    fn read(bits: u64) -> Self::Value;
}

/// What an expression may give for a result of type `L`.
pub trait Outcome<L> {
    const SATURATES: bool = false;
    const CARRIES: bool = false;
    /// The result's bits and its carry.
    fn finish(self, clamp: bool) -> (u64, bool);
}

/// An integer result before it wraps or saturates. It carries if its type cannot hold it.
pub struct Wide(pub i64);
/// A result and its carry.
pub struct WithCarry<T>(pub T, pub bool);

/// No result.
pub enum Nothing {}
pub enum LaneId {}
pub enum TruthTable {}
pub enum Signedness {}
/// A half, computed on as an `f64`, which is wide enough that rounding twice does no harm.
pub enum Half {}
/// A half or float whose denormals are flushed whatever MODE says.
pub enum FlushedHalf {}
pub enum Flushed {}
/// The bits of a bfloat, half, float or double.
pub enum Bfloat {}
pub enum Raw16 {}
pub enum Raw32 {}
pub enum Raw64 {}
/// The two halves or 16-bit integers of a dword.
pub enum HalfPair {}
pub enum ShortPair {}

macro_rules! lanes {
    ($($lane:ty: $kind:expr, $value:ty, $read:expr, $write:expr;)*) => {$(
        impl Lane for $lane {
            const TYPE: Type = $kind;
            type Value = $value;
            #[inline(always)]
            fn read(bits: u64) -> $value {
                $read(bits)
            }
        }

        impl Outcome<$lane> for $value {
            #[inline(always)]
            fn finish(self, _: bool) -> (u64, bool) {
                ($write(self), false)
            }
        }

        impl Outcome<$lane> for WithCarry<$value> {
            const CARRIES: bool = true;
            #[inline(always)]
            fn finish(self, _: bool) -> (u64, bool) {
                ($write(self.0), self.1)
            }
        }
    )*};
}

lanes! {
    Nothing: Type::None, (), |_| (), |()| 0;
    bool: Type::Bit, bool, |x| x as u32 != 0, u64::from;
    LaneId: Type::LaneId, u32, |x| x as u32, u64::from;
    TruthTable: Type::TruthTable, u8, |x| x as u8, u64::from;
    Signedness: Type::Signedness, [bool; 2], |x| [x & 1 != 0, x & 2 != 0], |_| 0;
    u16: Type::Int16, u16, |x| x as u16, u64::from;
    i16: Type::Int16, i16, |x| x as i16, |x| u64::from(x as u16);
    u32: Type::Int32, u32, |x| x as u32, u64::from;
    i32: Type::Int32, i32, |x| x as i32, |x| u64::from(x as u32);
    u64: Type::Unsigned64, u64, |x| x, |x| x;
    i64: Type::Signed64, i64, |x| x as i64, |x| x as u64;
    f32: Type::Float(Format::Single), f32, single, single_bits;
    f64: Type::Float(Format::Double), f64, f64::from_bits, f64::to_bits;
    Half: Type::Float(Format::Half), f64, half, half_bits;
    FlushedHalf: Type::Raw(Format::Half), f64,
        |x| half(Format::Half.flush(x)), |x| Format::Half.flush(half_bits(x));
    Flushed: Type::Raw(Format::Single), f32,
        |x| math::flush(single(x)), |x| single_bits(math::flush(x));
    Bfloat: Type::Raw(Format::Bfloat), u16, |x| x as u16, u64::from;
    Raw16: Type::Raw(Format::Half), u16, |x| x as u16, u64::from;
    Raw32: Type::Raw(Format::Single), u32, |x| x as u32, u64::from;
    Raw64: Type::Raw(Format::Double), u64, |x| x, |x| x;
    HalfPair: Type::HalfPair, [f64; 2],
        |x| [half(x), half(x >> 16)], |[low, high]: [f64; 2]| half_bits(low) | half_bits(high) << 16;
    ShortPair: Type::ShortPair, u32, |x| x as u32, u64::from;
}

#[inline(always)]
fn single(bits: u64) -> f32 {
    f32::from_bits(bits as u32)
}

#[inline(always)]
fn single_bits(value: f32) -> u64 {
    value.to_bits().into()
}

fn half(bits: u64) -> f64 {
    math::widen_half(bits as u16)
}

fn half_bits(value: f64) -> u64 {
    math::round_to_half(value).into()
}

macro_rules! saturating {
    ($($int:ty),*) => {$(
        impl Outcome<$int> for Wide {
            const SATURATES: bool = true;
            const CARRIES: bool = true;
            #[inline(always)]
            fn finish(self, clamp: bool) -> (u64, bool) {
                let wrapped = self.0 as $int;
                let saturated = self.0.clamp(<$int>::MIN.into(), <$int>::MAX.into()) as $int;
                let result = if clamp { saturated } else { wrapped };
                (Outcome::<$int>::finish(result, clamp).0, i64::from(wrapped) != self.0)
            }
        }
    )*};
}

saturating!(u16, i16, u32, i32);

/// Applies `operation` to every lane, active or not, so that the loop has no branch.
#[inline(always)]
pub fn each_lane<L: Lane, O: Outcome<L>>(
    operands: &Operands,
    results: &mut Results,
    operation: impl Fn([u64; 4]) -> O,
) {
    for lane in 0..MAX_LANES {
        let source = |index: usize| {
            let [low, high] = &operands.sources[index];
            u64::from(low[lane]) | u64::from(high[lane]) << 32
        };
        let outcome = operation([source(0), source(1), source(2), source(3)]);
        let (bits, carry) = outcome.finish(operands.clamp);
        results.dwords[0][lane] = bits as u32;
        if const { L::TYPE.bits() == 64 } {
            results.dwords[1][lane] = (bits >> 32) as u32;
        }
        if O::CARRIES {
            results.carries[lane] = carry.into();
        }
    }
}

pub fn saturates<L, O: Outcome<L>>(_: impl Fn([u64; 4]) -> O) -> bool {
    O::SATURATES
}

/// The expression of a line, as a function of its sources' bits.
macro_rules! operation {
    (($($name:ident: $lane:ty),*) $body:expr) => {
        |[$($name,)* ..]: [u64; 4]| {
            $(let $name = <$lane as $crate::table::lane::Lane>::read($name);)*
            $body
        }
    };
}

macro_rules! signature {
    (($($name:ident: $lane:ty),*) -> $result:ty => $body:expr) => {{
        use $crate::table::lane::{Lane, Signature, saturates};
        Signature {
            sources: &[$(<$lane as Lane>::TYPE),*],
            result: <$result as Lane>::TYPE,
            saturates: saturates::<$result, _>(operation!(($($name: $lane),*) $body)),
        }
    }};
}

macro_rules! or_else {
    (; $default:expr) => {
        $default
    };
    ($given:expr; $default:expr) => {
        $given
    };
}

macro_rules! vector_alu {
    ($form:expr, $sources:tt -> $result:ty => $body:expr) => {
        $crate::table::VectorAlu {
            signature: signature!($sources -> $result => $body),
            form: $form,
            run: |operands, results| {
                let operation = operation!($sources $body);
                $crate::table::lane::each_lane::<$result, _>(operands, results, operation)
            },
        }
    };
}

macro_rules! vector_table {
    ($(
        $($name:ident)|+ ($($sources:tt)*) -> $result:ty
        $(, [$form:expr])? $(, $predicate:ident($feature:ident))? => $body:expr;
    )*) => {
        vec![$({
            use $crate::table::{Kind, Meaning};
            let form = or_else!($($form)?; $crate::table::Form::Plain);
            let kind = Kind::Vector(vector_alu!(form, ($($sources)*) -> $result => $body));
            Meaning::new(stringify!($($name)+), kind)
                $(.when($crate::table::Predicate::$predicate(wavesmith_gpu::Feature::$feature)))?
        }),*]
    };
}

/// The part of a register that SDWA reads or writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::FromRepr, strum::Display)]
#[repr(u32)]
pub enum Select {
    #[strum(serialize = "BYTE_0")]
    Byte0,
    #[strum(serialize = "BYTE_1")]
    Byte1,
    #[strum(serialize = "BYTE_2")]
    Byte2,
    #[strum(serialize = "BYTE_3")]
    Byte3,
    #[strum(serialize = "WORD_0")]
    Word0,
    #[strum(serialize = "WORD_1")]
    Word1,
    #[strum(serialize = "DWORD")]
    Dword,
}

impl Select {
    /// Its lowest bit and its width.
    pub fn field(self) -> (u32, u32) {
        match self {
            Self::Word0 => (0, 16),
            Self::Word1 => (16, 16),
            Self::Dword => (0, 32),
            byte => (8 * byte as u32, 8),
        }
    }

    pub fn word(high: bool) -> Self {
        if high { Self::Word1 } else { Self::Word0 }
    }
}
