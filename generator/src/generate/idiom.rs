//! Integer arithmetic in the shapes that instruction selection matches. Each shape draws its widths,
//! signs and operators, so that near misses are as common as matches.

use strum::VariantArray;

use super::{Builder, ExprSpec, select, unsigned};
use crate::syntax::{Expr, Op, Scalar, WordOp};

fn left(value: Expr, by: u32) -> Expr {
    if by == 0 { value } else { value.with(Op::ShiftLeft, unsigned(by)) }
}

fn right(value: Expr, by: u32) -> Expr {
    if by == 0 { value } else { value.with(Op::ShiftRight, unsigned(by)) }
}

/// The `bits` from `offset` of an unsigned `value`, extended to its type.
fn field(value: Expr, ty: Scalar, (offset, bits): (u32, u32), signed: bool) -> Expr {
    let spare = ty.least_bits() - bits;
    match signed {
        true => right(left(value, spare - offset).cast(ty.signed()), spare).cast(ty),
        false => right(value, offset).with(Op::And, Expr::constant(ty, u64::MAX >> (64 - bits))),
    }
}

impl Builder<'_> {
    /// `unsigned` or `unsigned long long`.
    pub(super) fn word_type(&mut self) -> Scalar {
        self.type_where(|ty| matches!(ty, Scalar::U32 | Scalar::U64))
    }

    /// Operands for a shape, which is deep enough itself.
    fn sources<const N: usize>(&mut self, ty: Scalar, spec: ExprSpec) -> [Expr; N] {
        std::array::from_fn(|_| self.value(ty, spec.deeper()))
    }

    pub(super) fn in_either_order(&mut self, a: Expr, op: Op, b: Expr) -> Expr {
        if self.rng.one_in(2) { b.with(op, a) } else { a.with(op, b) }
    }

    pub(super) fn packing(&mut self, ty: Scalar, spec: ExprSpec) -> Expr {
        let word = self.word_type();
        if self.rng.one_in(8) {
            return self.loaded_field(word, spec).cast(ty);
        }
        let (width, [a, b]) = (word.least_bits(), self.sources(word, spec));
        let value = match self.rng.below(7) {
            0 | 1 => self.permuted_parts([a, b], word),
            2 => {
                let bits = self.rng.range(1..=width - 1);
                let place = (self.rng.range(0..=width - bits), bits);
                field(a, word, place, self.rng.one_in(2))
            }
            3 => {
                let [offset, bits] = [(); 2].map(|()| self.below(width, spec.deeper()));
                let one = || Expr::whole(word, 1);
                let mask = one().with(Op::ShiftLeft, bits).with(Op::Subtract, one());
                match self.rng.one_in(3) {
                    true => mask.with(Op::ShiftLeft, offset),
                    false => a.with(Op::ShiftRight, offset).with(Op::And, mask),
                }
            }
            4 => {
                let mask = self.next_operand(&a, word, spec.deeper());
                let rest = b.with(Op::And, Expr::apply(Op::Complement, [mask.clone()]));
                let join = self.rng.pick(&[Op::Or, Op::Or, Op::Xor, Op::Add]);
                self.in_either_order(a.with(Op::And, mask), join, rest)
            }
            5 => {
                let by = self.rng.range(1..=width - 1);
                self.in_either_order(left(a, by), Op::Or, right(b, width - by))
            }
            _ => {
                let [high, low] = [a, b].map(|it| it.cast(Scalar::U32).cast(Scalar::U64));
                let by = self.below(32, spec.deeper());
                left(high, 32).with(Op::Or, low).with(Op::ShiftRight, by).cast(Scalar::U32)
            }
        };
        value.cast(ty)
    }

    /// A field of a load that may be narrow. The back end can fold its extension into the load.
    fn loaded_field(&mut self, word: Scalar, spec: ExprSpec) -> Expr {
        let loaded = self.type_where(|it| it.is_integer() && it.promotes());
        let bits = self.rng.range(1..=loaded.least_bits() - 1);
        let offset = if self.rng.one_in(3) { loaded.least_bits() - bits } else { 0 };
        field(self.input(loaded, spec).cast(word), word, (offset, bits), !self.rng.one_in(3))
    }

    /// A byte of `value`, mostly at a byte's boundary, after a shift that may move it.
    pub(super) fn byte_of(&mut self, value: Expr) -> Expr {
        let [up, down] = [[0, 0, 0, 8, 16, 4], [0, 8, 16, 24, 8, 12]].map(|it| self.rng.pick(&it));
        let ty = self.rng.pick(&[Scalar::U32, Scalar::I32]);
        field(left(value.cast(Scalar::U32), up), Scalar::U32, (down, 8), self.rng.one_in(6))
            .cast(ty)
    }

    /// A word put together from the bytes, halves or quarters of two others.
    fn permuted_parts(&mut self, sources: [Expr; 2], word: Scalar) -> Expr {
        let bits = word.least_bits() / self.rng.pick(&[2, 4, 4]);
        let slots = word.least_bits() / bits;
        let piece = |builder: &mut Self, slot: u32| {
            let source = sources[builder.rng.below(2) as usize].clone();
            let place = (bits * builder.rng.below(slots), bits);
            left(field(source, word, place, builder.rng.one_in(8)), slot * bits)
        };
        let mut whole = piece(self, 0);
        for slot in 1..slots {
            if slot + 1 == slots || !self.rng.one_in(4) {
                let next = piece(self, slot);
                let join = self.rng.pick(&[Op::Or, Op::Or, Op::Or, Op::Add, Op::Xor]);
                whole = self.in_either_order(whole, join, next);
            }
        }
        whole
    }

    pub(super) fn product(&mut self, ty: Scalar, spec: ExprSpec) -> Expr {
        let word = self.word_type();
        let signs = self.rng.pick(&[[false; 2], [false; 2], [true; 2], [true; 2], [true, false]]);
        let value = match self.rng.below(8) {
            0..3 => return self.dot_product(signs, spec).cast(ty),
            3 if self.config.language.has_operation(Op::MultiplyHigh, Scalar::U64) => {
                let wide = if signs[0] { Scalar::I64 } else { Scalar::U64 };
                Expr::apply(Op::MultiplyHigh, self.sources::<2>(wide, spec)).cast(word)
            }
            _ => {
                let within = self.rng.pick(&[Scalar::U32, Scalar::U64, Scalar::U64]);
                let [a, b] = signs.map(|signed| {
                    let bits = self.rng.pick(&[24, 24, 24, 32, 32, 16, 23, 25]);
                    let [source] = self.sources(within, spec);
                    field(source, within, (0, bits), signed)
                });
                let high = within == Scalar::U64 && self.rng.one_in(2);
                right(a.with(Op::Multiply, b), if high { 32 } else { 0 }).cast(word)
            }
        };
        let [addend] = self.sources(word, spec);
        if self.rng.one_in(2) { self.in_either_order(value, Op::Add, addend) } else { value }
            .cast(ty)
    }

    /// Products or distances of the parts of two words, which are mostly summed.
    fn dot_product(&mut self, signs: [bool; 2], spec: ExprSpec) -> Expr {
        let word = Scalar::U32;
        let [a, b, start] = self.sources(word, spec);
        let bits = self.rng.pick(&[8, 8, 8, 8, 16, 16, 4]);
        let steps = if self.rng.one_in(2) { 32 / bits } else { self.rng.range(2..=4) };
        let by_distance = self.rng.one_in(5);
        let mut sum = if self.rng.one_in(3) { self.constant(word) } else { start };
        for step in 0..steps {
            let slot =
                if self.rng.one_in(2 * steps) { self.rng.below(4) } else { step } % (32 / bits);
            let [x, y] = [(&a, signs[0]), (&b, signs[1])]
                .map(|(it, signed)| field(it.clone(), word, (slot * bits, bits), signed));
            let term = match by_distance {
                true => x.clone().with(Op::Max, y.clone()).with(Op::Subtract, x.with(Op::Min, y)),
                false => x.with(Op::Multiply, y),
            };
            let joins = [(12, Op::Add), (1, Op::Subtract), (1, Op::And), (1, Op::Or), (1, Op::Xor)];
            let join = self.rng.weighted(&joins);
            sum = self.in_either_order(sum, join, term);
        }
        sum
    }

    /// The next limb of a long sum or difference, or the carry out of it.
    pub(super) fn carry_chain(&mut self, ty: Scalar, spec: ExprSpec) -> Expr {
        let word = self.word_type();
        let steps = [(Op::Add, Op::AddOverflows), (Op::Subtract, Op::SubtractOverflows)];
        let (op, test) = self.rng.pick(&steps);
        let carry = self.overflow(Scalar::Bool, spec).cast(word);
        let [a, b] = self.sources(word, spec);
        let limb = a.clone().with(op, b.clone());
        let (op, second_test) = if self.rng.one_in(6) { self.rng.pick(&steps) } else { (op, test) };
        let carry_out = limb.clone().with(second_test, carry.clone());
        match self.rng.below(4) {
            0 => limb.with(op, carry),
            1 => carry_out,
            2 => a.with(test, b).cast(word).with(Op::Or, carry_out.cast(word)),
            _ => limb.with(op, carry).with(Op::Xor, carry_out.cast(word)),
        }
        .cast(ty)
    }

    pub(super) fn overflow(&mut self, _: Scalar, spec: ExprSpec) -> Expr {
        let ty =
            if self.rng.one_in(3) { self.type_where(Scalar::is_integer) } else { self.word_type() };
        let tests = [(3, Op::AddOverflows), (2, Op::SubtractOverflows), (1, Op::MultiplyOverflows)];
        Expr::apply(self.rng.weighted(&tests), self.sources::<2>(ty, spec))
    }

    pub(super) fn saturation(&mut self, ty: Scalar, spec: ExprSpec) -> Expr {
        let op = self.rng.pick(&[Op::AddSaturating, Op::SubtractSaturating]);
        match self.rng.below(5) {
            0 if self.config.language.has_operation(op, ty) => {
                Expr::apply(op, self.sources::<2>(ty, spec))
            }
            1 => {
                let narrow = self.rng.pick(&[Scalar::I16, Scalar::U16, Scalar::I8, Scalar::U8]);
                let [a, b] = self.sources(narrow, spec).map(|it| it.cast(Scalar::I32));
                let span = 1 << narrow.least_bits();
                let lowest = if narrow.is_signed() { -span / 2 } else { 0 };
                let bounds = [lowest, lowest + span - 1].map(|it| Expr::whole(Scalar::I32, it));
                let exact = a.with(self.rng.pick(&[Op::Add, Op::Subtract]), b);
                self.clamp(exact, bounds).cast(narrow).cast(ty)
            }
            2 => {
                let [a, b] = self.sources(ty.unsigned(), spec);
                let difference = a.clone().with(Op::Subtract, b.clone());
                let reversed = b.clone().with(Op::Subtract, a.clone());
                let otherwise =
                    if self.rng.one_in(2) { reversed } else { Expr::whole(ty.unsigned(), 0) };
                select(a.with(Op::Greater, b), difference, otherwise).cast(ty)
            }
            _ => self.median(ty, spec),
        }
    }

    /// A clamp to two constants in any order, or the middle of three values, in any type.
    pub(super) fn median(&mut self, ty: Scalar, spec: ExprSpec) -> Expr {
        let [a, b, c] = self.sources(ty, spec);
        let has_builtin = self.config.language.has_operation(Op::Median, ty)
            && Op::Median.result(&[ty.into(); 3]).is_some();
        if has_builtin && self.rng.one_in(3) {
            let mut operands = match self.rng.below(3) {
                0 => [a, b, c],
                1 => [a, b, self.constant(ty)],
                _ => [a, self.constant(ty), self.constant(ty)],
            };
            operands.rotate_left(self.rng.below(3) as usize);
            return Expr::apply(Op::Median, operands);
        }
        match self.rng.below(3) {
            0 => {
                let (low, high) = (a.clone().with(Op::Min, b.clone()), a.with(Op::Max, b));
                let capped = self.in_either_order(high, Op::Min, c);
                self.in_either_order(low, Op::Max, capped)
            }
            1 if ty.is_float() => self.clamp(a, [0, 1].map(|it| Expr::whole(ty, it))),
            _ => {
                let bounds = [(); 2].map(|()| self.constant(ty));
                self.clamp(a, bounds)
            }
        }
    }

    pub(super) fn clamp(&mut self, value: Expr, [low, high]: [Expr; 2]) -> Expr {
        match self.rng.one_in(2) {
            true => value.with(Op::Max, low).with(Op::Min, high),
            false => value.with(Op::Min, high).with(Op::Max, low),
        }
    }

    pub(super) fn word_builtin(&mut self, ty: Scalar, spec: ExprSpec) -> Expr {
        let op = self.rng.pick(WordOp::VARIANTS);
        let first = self.value(Scalar::U32, spec);
        let [mut second, mut third] =
            [(); 2].map(|()| self.next_operand(&first, Scalar::U32, spec.deeper()));
        match op {
            _ if self.rng.one_in(3) => {}
            WordOp::Perm => {
                third = unsigned(u32::from_le_bytes([(); 4].map(|()| self.rng.below(14) as u8)));
            }
            WordOp::Ubfe | WordOp::Sbfe => {
                [second, third] = [(); 2].map(|()| unsigned(self.rng.below(32)));
            }
            _ => {}
        }
        Expr::apply(Op::Word(op), [first, second, third]).cast(ty)
    }
}
