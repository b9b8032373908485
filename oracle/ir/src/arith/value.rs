//! One lane's scalar, with what is known about each of its bits.
//!
//! The bits are always one of the values that the language allows, so execution can go on whatever
//! the uncertainty. Masks are enough for floats too: a NaN of any payload has an exact exponent and the
//! rest open, and a zero of either sign has one open bit.

use wavesmith_device::{Certainty, Tolerance, Word};

use super::{Format, Width};

/// The bits of `undef` and `poison`. Zero would too often be the right answer by luck.
const JUNK: u128 = u128::MAX / 0xff * 0xa5;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Value {
    /// Zero-extended.
    pub bits: u128,
    /// The bits that have some value, which the language does not fix.
    pub open: u128,
    /// The bits that are `undef`.
    pub undef: u128,
    pub poison: bool,
    /// How near to `bits` an open float is. An operation on its bits drops this.
    pub tolerance: Option<Tolerance>,
}

impl Value {
    #[inline]
    pub const fn exact(bits: u128) -> Self {
        Self { bits, open: 0, undef: 0, poison: false, tolerance: None }
    }

    pub fn open(bits: u128, width: Width) -> Self {
        Self { open: width.mask(), ..Self::exact(bits) }
    }

    pub fn undef(width: Width) -> Self {
        Self { undef: width.mask(), ..Self::exact(JUNK & width.mask()) }
    }

    pub fn poison(width: Width) -> Self {
        Self::exact(JUNK & width.mask()).poisoned_if(true)
    }

    #[inline]
    pub fn poisoned_if(self, poison: bool) -> Self {
        if poison { Self { poison, ..Self::exact(self.bits) } } else { self }
    }

    /// These bits, computed from `inputs` in a way that is not followed bit by bit. `undef` inputs
    /// give an open result, because the operation may well have dropped them.
    pub fn derived(bits: u128, width: Width, inputs: &[Value]) -> Self {
        let open = if inputs.iter().all(Self::is_exact) { 0 } else { width.mask() };
        Self { open, ..Self::exact(bits) }.poisoned_if(inputs.iter().any(|it| it.poison))
    }

    #[inline]
    pub fn unknown(&self) -> u128 {
        self.open | self.undef
    }

    #[inline]
    pub fn is_exact(&self) -> bool {
        self.unknown() == 0 && !self.poison
    }

    /// Whether a `u64` says all about it.
    #[inline]
    pub fn is_plain(&self) -> bool {
        self.is_exact() && self.bits >> 64 == 0
    }

    pub fn is_defined(&self) -> bool {
        self.undef == 0 && !self.poison
    }

    /// Moves or drops bits, and what is known about them.
    #[inline]
    pub fn rearranged(self, rearrange: impl Fn(u128) -> u128) -> Self {
        let [bits, open, undef] = [self.bits, self.open, self.undef].map(rearrange);
        Self { bits, open, undef, tolerance: None, ..self }
    }

    pub fn extract(self, shift: u32, width: Width) -> Self {
        self.rearranged(|bits| bits >> shift & width.mask())
    }

    /// The scalar in the bytes that were loaded for it. A float fills them, and so keeps its error.
    pub fn without_padding(self, width: Width) -> Self {
        if width.0.is_multiple_of(8) { self } else { self.extract(0, width) }
    }

    /// Replaces `width` bits. A poison part becomes `undef`, so that it spoils only its own bits.
    pub fn insert(self, shift: u32, width: Width, part: Value) -> Self {
        let undef = if part.poison { width.mask() } else { part.undef };
        let merge = |old: u128, new| old & !(width.mask() << shift) | (new & width.mask()) << shift;
        Self {
            bits: merge(self.bits, part.bits),
            open: merge(self.open, part.open),
            undef: merge(self.undef, undef),
            poison: self.poison,
            tolerance: None,
        }
    }

    /// A value whose bits were worked out one by one. If just its fraction came out open, it would pass
    /// for any NaN although it may be an infinity, so a bit of its exponent is opened too.
    pub fn unless_mistaken_for_nan(self, is_nan: impl Fn(Format) -> bool) -> Self {
        let formats = [Format::Half, Format::Float, Format::Double];
        let mistaken = formats.into_iter().find(|&it| it.is_open_nan(&self) && !is_nan(it));
        Self { open: self.open | mistaken.map_or(0, |it| it.fraction() + 1), ..self }
    }

    pub fn frozen(self, width: Width) -> Self {
        let open = if self.poison { width.mask() } else { self.unknown() };
        Self { open, ..Self::exact(self.bits) }
    }

    pub fn from_word(word: Word, size: usize) -> Self {
        let (bits, width) = (u128::from(word.bits), Width::of_bytes(size));
        let open = match (word.certainty, Format::of_size(size)) {
            (Certainty::Exact, _) => 0,
            (Certainty::Undefined, _) => return Self { undef: width.mask(), ..Self::exact(bits) },
            (Certainty::Within(tolerance), _) => {
                return Self { tolerance: Some(tolerance), ..Self::open(bits, width) };
            }
            (Certainty::AnySign, _) => width.sign(),
            (Certainty::AnyNan, Some(format)) => format.any_nan().open,
            _ => width.mask(),
        };
        Self { open, ..Self::exact(bits) }
    }

    /// The value as `size` bytes of one certainty, or `None` if it takes smaller pieces.
    pub fn to_word(self, size: usize) -> Option<Word> {
        let (all, format) = (Width::of_bytes(size).mask(), Format::of_size(size));
        let certainty = match format {
            _ if size > 8 => return None,
            _ if self.is_exact() => Certainty::Exact,
            _ if self.poison || self.undef == all => Certainty::Undefined,
            _ if let Some(tolerance) = self.tolerance => Certainty::Within(tolerance),
            _ if size == 1 || self.open == all => Certainty::Open,
            Some(format) if self.undef == 0 && self.open == format.sign() => Certainty::AnySign,
            Some(format) if format.is_open_nan(&self) => Certainty::AnyNan,
            _ => return None,
        };
        Some(Word { bits: self.bits as u64, certainty })
    }
}

impl Format {
    /// What an operation gives when it computes a NaN.
    pub fn any_nan(self) -> Value {
        let bits = self.infinity() | self.quiet_bit();
        Value { open: self.sign() | self.fraction(), ..Value::exact(bits) }
    }

    /// A result that is within `tolerance` of the correctly rounded `bits`. The documented errors hold
    /// only from zeros and normal numbers to normal numbers, so any other result is open. So is a
    /// `bfloat`, which memory would take for a `half`.
    pub fn approximately(
        self,
        bits: u128,
        operands: &[u128],
        tolerance: Option<Tolerance>,
    ) -> Value {
        let is_plain = |&it: &u128| self.is_normal(it) || self.magnitude(it) == 0;
        let is_normal =
            self != Self::BFloat && self.is_normal(bits) && operands.iter().all(is_plain);
        Value { tolerance: tolerance.filter(|_| is_normal), ..Value::open(bits, self.width()) }
    }

    /// Whether `value` is a NaN whose payload is open.
    pub fn is_open_nan(self, value: &Value) -> bool {
        value.is_defined()
            && self.is_nan(value.bits)
            && self.magnitude(value.open) == self.fraction()
    }
}
