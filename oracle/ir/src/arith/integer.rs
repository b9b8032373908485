//! Integer operations of any width up to 128 bits, after LangRef.

use super::{Value, Width};

/// The flags that make a result poison when they do not hold.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct IntFlags {
    pub no_signed_wrap: bool,
    pub no_unsigned_wrap: bool,
    /// `exact`, `disjoint`, `nneg` or `samesign`. No operation takes more than one of these.
    pub op_specific: bool,
}

/// The names are those of the instructions, intrinsics and `atomicrmw` operations.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum IntOp {
    Add,
    Sub,
    Mul,
    UDiv,
    SDiv,
    URem,
    SRem,
    And,
    Or,
    Xor,
    Shl,
    LShr,
    AShr,
    Nand,
    SMin,
    SMax,
    UMin,
    UMax,
    Abs,
    CtPop,
    Ctlz,
    Cttz,
    BSwap,
    BitReverse,
    FShl,
    FShr,
    UMulH,
    SMulH,
    ClMul,
    PDep,
    PExt,
    #[strum(serialize = "uadd.sat")]
    UAddSat,
    #[strum(serialize = "usub.sat", serialize = "usub_sat")]
    USubSat,
    #[strum(serialize = "sadd.sat")]
    SAddSat,
    #[strum(serialize = "ssub.sat")]
    SSubSat,
    #[strum(serialize = "ushl.sat")]
    UShlSat,
    #[strum(serialize = "sshl.sat")]
    SShlSat,
    #[strum(serialize = "uinc_wrap")]
    UIncWrap,
    #[strum(serialize = "udec_wrap")]
    UDecWrap,
    #[strum(serialize = "usub_cond")]
    USubCond,
    /// Sets each group of four bits in which one is set.
    #[strum(disabled)]
    WholeQuads,
    /// One bit for each group of four, set if any of them is.
    #[strum(disabled)]
    QuadMask,
    /// The first operand, poison outside the wrapping range from the second up to the third.
    #[strum(disabled)]
    InRange,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Integer {
    pub op: IntOp,
    pub width: Width,
    pub flags: IntFlags,
}

impl Integer {
    /// The result for exact operands, and whether it is poison. A division by zero, which the
    /// caller has ruled out, gives zero.
    #[inline(always)]
    pub fn compute(self, [a, b, c]: [u128; 3]) -> (u128, bool) {
        let Self { op, width, flags } = self;
        let (x, y) = (width.signed(a), width.signed(b));
        let wraps = |unsigned: Option<u128>, signed: Option<i128>| {
            flags.no_unsigned_wrap && unsigned.is_none_or(|it| it > width.mask())
                || flags.no_signed_wrap && signed.is_none_or(|it| !width.holds_signed(it))
        };
        let too_far = b >= u128::from(width.0);
        let amount = if too_far { 0 } else { b as u32 };
        let loses_bits = || too_far || flags.op_specific && a >> amount << amount != a;
        let (bits, poison) = match op {
            IntOp::Add => (a.wrapping_add(b), wraps(a.checked_add(b), x.checked_add(y))),
            IntOp::Sub => (a.wrapping_sub(b), wraps(a.checked_sub(b), x.checked_sub(y))),
            IntOp::Mul => (a.wrapping_mul(b), wraps(a.checked_mul(b), x.checked_mul(y))),
            IntOp::And => (a & b, false),
            IntOp::Or => (a | b, flags.op_specific && a & b != 0),
            IntOp::Xor => (a ^ b, false),
            IntOp::Shl => {
                let bits = a << amount & width.mask();
                let wraps = flags.no_unsigned_wrap && bits >> amount != a
                    || flags.no_signed_wrap && width.signed(bits) >> amount != x;
                (bits, too_far || wraps)
            }
            IntOp::LShr => (a >> amount, loses_bits()),
            IntOp::AShr => ((x >> amount) as u128, loses_bits()),
            _ => self.compute_rare(a, b, c),
        };
        (bits & width.mask(), poison)
    }

    fn compute_rare(self, a: u128, b: u128, c: u128) -> (u128, bool) {
        let Self { op, width, flags } = self;
        let (x, y) = (width.signed(a), width.signed(b));
        let (unused, max) = (128 - width.0, (width.mask() >> 1) as i128);
        let saturate = |value: i128| value.clamp(-max - 1, max) as u128;
        let remainder = || a.checked_rem(b).unwrap_or(0);
        let signed_remainder = || x.checked_rem(y).unwrap_or(0) as u128;
        let rotation = || (c % u128::from(width.0)) as u32;
        let ones = |bits: u128| (0..width.0).filter(move |at| bits >> at & 1 != 0);
        let high_product = || {
            let (low, high) = a.carrying_mul(b, 0);
            high << unused | low.unbounded_shr(width.0)
        };
        let bits = match op {
            IntOp::UDiv => a.checked_div(b).unwrap_or(0),
            IntOp::SDiv => x.checked_div(y).unwrap_or(0) as u128,
            IntOp::URem => remainder(),
            IntOp::SRem => signed_remainder(),
            IntOp::Nand => !(a & b),
            IntOp::SMin => x.min(y) as u128,
            IntOp::SMax => x.max(y) as u128,
            IntOp::UMin => a.min(b),
            IntOp::UMax => a.max(b),
            IntOp::Abs => x.unsigned_abs(),
            IntOp::CtPop => a.count_ones().into(),
            IntOp::Ctlz => (a << unused).leading_zeros().min(width.0).into(),
            IntOp::Cttz => a.trailing_zeros().min(width.0).into(),
            IntOp::BSwap => a.swap_bytes() >> unused,
            IntOp::BitReverse => a.reverse_bits() >> unused,
            IntOp::FShl => a << rotation() | b.unbounded_shr(width.0 - rotation()),
            IntOp::FShr => a.unbounded_shl(width.0 - rotation()) | b >> rotation(),
            IntOp::UMulH => high_product(),
            // Read as unsigned, a negative factor adds the other one to the high half.
            IntOp::SMulH => high_product()
                .wrapping_sub(if x < 0 { b } else { 0 })
                .wrapping_sub(if y < 0 { a } else { 0 }),
            IntOp::ClMul => ones(b).fold(0, |product, at| product ^ a << at),
            IntOp::PDep => ones(b).zip(0..).map(|(to, from)| (a >> from & 1) << to).sum(),
            IntOp::PExt => ones(b).zip(0..).map(|(from, to)| (a >> from & 1) << to).sum(),
            IntOp::UAddSat => a.saturating_add(b).min(width.mask()),
            IntOp::USubSat => a.saturating_sub(b),
            IntOp::SAddSat => saturate(x.saturating_add(y)),
            IntOp::SSubSat => saturate(x.saturating_sub(y)),
            IntOp::UShlSat => a.saturating_mul(1 << (b % 128)).min(width.mask()),
            IntOp::SShlSat => saturate((0..b % 128).fold(x, |it, _| it.saturating_mul(2))),
            IntOp::UIncWrap if a >= b => 0,
            IntOp::UIncWrap => a + 1,
            IntOp::UDecWrap if a == 0 || a > b => b,
            IntOp::UDecWrap => a - 1,
            IntOp::USubCond => a.checked_sub(b).unwrap_or(a),
            IntOp::WholeQuads => ones(a).fold(0, |quads, at| quads | 15 << (at & !3)),
            IntOp::QuadMask => ones(a).fold(0, |quads, at| quads | 1 << (at / 4)),
            _ => a,
        };
        let poison = match op {
            IntOp::UDiv => flags.op_specific && remainder() != 0,
            IntOp::SDiv => flags.op_specific && signed_remainder() != 0,
            IntOp::Abs => b != 0 && a == width.sign(),
            IntOp::Ctlz | IntOp::Cttz => b != 0 && a == 0,
            IntOp::UShlSat | IntOp::SShlSat => b >= u128::from(width.0),
            IntOp::InRange => a.wrapping_sub(b) & width.mask() >= c.wrapping_sub(b) & width.mask(),
            _ => false,
        };
        (bits, poison)
    }

    pub fn apply(self, operands: &[Value; 3]) -> Value {
        let (bits, is_poison) = self.compute(operands.map(|it| it.bits));
        if operands.iter().all(Value::is_exact) {
            return Value::exact(bits).poisoned_if(is_poison);
        }
        // An `undef` may take whichever value is out of range.
        let [a, b, c] = operands;
        if self.op == IntOp::InRange && a.undef != 0 {
            let extremes = [a.bits & !a.undef, a.bits | a.undef];
            if extremes.iter().any(|&it| self.compute([it, b.bits, c.bits]).1) {
                return a.poisoned_if(true);
            }
        }
        // If an operand has unknown bits, we cannot tell that a flag is violated.
        let propagate = |mask_of: fn(&Value) -> u128| {
            self.propagate(operands.map(|it| it.bits), operands.each_ref().map(mask_of))
        };
        match (propagate(Value::unknown), propagate(|it| it.undef)) {
            (Some(unknown), Some(undef)) => {
                Value { bits, open: unknown & !undef, undef, ..Value::default() }
                    .poisoned_if(operands.iter().any(|it| it.poison))
            }
            _ => Value::derived(bits, self.width, operands),
        }
    }

    /// The bits of the result that depend on the `unknown` bits of the operands, for the operations
    /// where that is easy to tell.
    fn propagate(self, [a, b, c]: [u128; 3], unknown: [u128; 3]) -> Option<u128> {
        let [p, q, r] = unknown;
        let on = |operands| self.compute(operands).0;
        Some(match self.op {
            IntOp::And | IntOp::Nand => p & q | p & b | q & a,
            IntOp::Or => p & q | p & !b | q & !a,
            IntOp::Xor => p | q,
            IntOp::Add => on([a & !p, b & !q, 0]) ^ on([a | p, b | q, 0]) | p | q,
            IntOp::Sub => on([a & !p, b | q, 0]) ^ on([a | p, b & !q, 0]) | p | q,
            IntOp::Mul if a | p == 0 || b | q == 0 => 0,
            IntOp::Shl | IntOp::LShr | IntOp::AShr if q == 0 => on([p, b, 0]),
            IntOp::FShl | IntOp::FShr if r == 0 => on([p, q, c]),
            IntOp::BSwap | IntOp::BitReverse | IntOp::InRange => on([p, 0, 0]),
            _ => return None,
        })
    }
}

/// `trunc`, `zext`, `sext`, and the casts between pointers and integers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Resize {
    pub from: Width,
    pub to: Width,
    pub signed: bool,
    pub flags: IntFlags,
}

impl Resize {
    #[inline(always)]
    pub fn compute(self, a: u128) -> (u128, bool) {
        let Self { from, to, signed, flags } = self;
        let bits = if signed { from.signed(a) as u128 } else { a } & to.mask();
        let poison = flags.op_specific && a & from.sign() != 0
            || flags.no_unsigned_wrap && bits != a
            || flags.no_signed_wrap && to.signed(bits) != from.signed(a);
        (bits, poison)
    }

    pub fn apply(self, a: Value) -> Value {
        a.rearranged(|bits| self.compute(bits).0)
            .poisoned_if(a.is_exact() && self.compute(a.bits).1)
    }
}
