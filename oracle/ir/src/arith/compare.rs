//! `icmp`, which is exact whenever the known bits decide it.

use super::{Value, Width};

/// In the order of LLVM's predicate numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::EnumString, strum::FromRepr)]
#[strum(serialize_all = "lowercase")]
#[repr(u8)]
pub(crate) enum Predicate {
    Eq = 32,
    Ne,
    Ugt,
    Uge,
    Ult,
    Ule,
    Sgt,
    Sge,
    Slt,
    Sle,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Comparison {
    pub predicate: Predicate,
    pub width: Width,
    pub same_sign: bool,
}

impl Comparison {
    /// Flipping these bits turns the comparison into an unsigned one.
    #[inline]
    fn bias(self) -> u128 {
        if self.predicate as u8 >= Predicate::Sgt as u8 { self.width.sign() } else { 0 }
    }

    #[inline]
    fn holds_unsigned(self, a: u128, b: u128) -> bool {
        match self.predicate {
            Predicate::Eq => a == b,
            Predicate::Ne => a != b,
            Predicate::Ugt | Predicate::Sgt => a > b,
            Predicate::Uge | Predicate::Sge => a >= b,
            Predicate::Ult | Predicate::Slt => a < b,
            Predicate::Ule | Predicate::Sle => a <= b,
        }
    }

    /// The result for exact operands, and whether it is poison.
    #[inline(always)]
    pub fn compute(self, a: u128, b: u128) -> (u128, bool) {
        let holds = self.holds_unsigned(a ^ self.bias(), b ^ self.bias());
        (holds.into(), self.same_sign && (a ^ b) & self.width.sign() != 0)
    }

    pub fn apply(self, a: Value, b: Value) -> Value {
        let (bits, is_poison) = self.compute(a.bits, b.bits);
        let (x, y) = (a.bits ^ self.bias(), b.bits ^ self.bias());
        let depends_on = |p: u128, q: u128| match self.predicate {
            Predicate::Eq | Predicate::Ne => p | q != 0 && (x ^ y) & !(p | q) == 0,
            _ => self.holds_unsigned(x & !p, y | q) != self.holds_unsigned(x | p, y & !q),
        };
        let undef = depends_on(a.undef, b.undef);
        let open = !undef && depends_on(a.unknown(), b.unknown());
        Value { bits, open: open.into(), undef: undef.into(), ..Value::default() }
            .poisoned_if(a.poison || b.poison || is_poison && a.is_exact() && b.is_exact())
    }
}
