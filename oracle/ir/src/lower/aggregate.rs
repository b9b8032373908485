//! `select`, `freeze`, `bitcast`, `getelementptr`, and the vector and aggregate instructions.

use super::arithmetic::Flags;
use super::{Lowering, Operand};
use crate::arith::{IntOp, Predicate, Pure, Space, Value, Width};
use crate::error::{Parsed, invalid, unsupported};
use crate::program::Slot;
use crate::types::{Member, Scalar, Type};

impl Lowering<'_> {
    pub fn structural(&mut self, opcode: &str, flags: Flags) -> Parsed<Operand> {
        if opcode == "getelementptr" {
            return self.element_pointer(flags.int.no_signed_wrap);
        }
        let first = self.typed_operand()?;
        match opcode {
            "select" => {
                let (a, b) = (self.next_operand()?, self.next_operand()?);
                b.require(&a.ty)?;
                if first.ty != Type::Scalar(Scalar::BOOL) {
                    first.require(&a.ty.with_element(Scalar::BOOL))?;
                }
                let chosen = self.map(a.ty.clone(), Pure::Select, &[&first, &a, &b])?;
                self.under_flags(chosen, flags.math)
            }
            "freeze" => self.map_leaves(&first, |scalar| Pure::Freeze(scalar.width())),
            "extractelement" => self.extract_element(&first),
            "insertelement" => self.insert_element(&first),
            "shufflevector" => self.shuffle(&first),
            "extractvalue" => {
                let Member { ty, first_leaf, .. } = self.member_path(&first.ty)?;
                Ok(Operand { ty, slot: first.slot.plus(first_leaf as usize) })
            }
            _ => {
                let part = self.next_operand()?;
                let member = self.member_path(&first.ty)?;
                part.require(&member.ty)?;
                let before = first.leaves().take(member.first_leaf as usize);
                let after = first.leaves().skip((member.first_leaf + part.ty.leaves()) as usize);
                self.gather(first.ty, before.chain(part.leaves()).chain(after))
            }
        }
    }

    fn member_path(&mut self, ty: &Type) -> Parsed<Member> {
        let mut member = Member { ty: ty.clone(), offset: 0, first_leaf: 0 };
        while self.cursor.eat_operand_comma() {
            let inner = member_of(&member.ty, self.cursor.number()?)?;
            member = Member { first_leaf: member.first_leaf + inner.first_leaf, ..inner };
        }
        Ok(member)
    }

    /// For each element, whether `index` names it. All are poison if it names none.
    fn index_tests(&mut self, index: &Operand, count: usize) -> Parsed<Vec<Slot>> {
        // Wide enough to hold `count`.
        let width = index.int_width(self.body.operation)?.max(Width(32));
        let limit = self.integer(count as u128, width).slot;
        let check = Pure::integer(IntOp::InRange, width);
        let checked = self.temporary(check, &[index.int()?, Slot::ZERO, limit])?;
        let equal = Pure::compare(Predicate::Eq, width);
        let test = |position| {
            let position = self.integer(position, width).slot;
            self.temporary(equal, &[checked, position])
        };
        (0..count as u128).map(test).collect()
    }

    fn known_index(&self, index: &Operand, count: usize) -> Option<usize> {
        self.known(index.slot).filter(|&it| it < count as u128).map(|it| it as usize)
    }

    fn extract_element(&mut self, vector: &Operand) -> Parsed<Operand> {
        let (count, scalar) = vector.vector()?;
        let index = self.next_operand()?;
        let ty = Type::Scalar(scalar);
        if let Some(position) = self.known_index(&index, count) {
            return Ok(Operand { ty, slot: vector.leaf(position) });
        }
        let mut slot = vector.slot;
        for (test, element) in self.index_tests(&index, count)?.into_iter().zip(vector.leaves()) {
            slot = self.temporary(Pure::Select, &[test, element, slot])?;
        }
        Ok(Operand { ty, slot })
    }

    fn insert_element(&mut self, vector: &Operand) -> Parsed<Operand> {
        let (count, scalar) = vector.vector()?;
        let (element, index) = (self.next_operand()?, self.next_operand()?);
        element.require(&Type::Scalar(scalar))?;
        if let Some(position) = self.known_index(&index, count) {
            let leaves =
                (0..count).map(|it| if it == position { element.slot } else { vector.leaf(it) });
            return self.gather(vector.ty.clone(), leaves);
        }
        let tests = self.index_tests(&index, count)?;
        let tests = self.gather(vector.ty.with_element(Scalar::BOOL), tests)?;
        self.map(vector.ty.clone(), Pure::Select, &[&tests, &element, vector])
    }

    fn shuffle(&mut self, first: &Operand) -> Parsed<Operand> {
        let (_, scalar) = first.vector()?;
        let (second, mask) = (self.next_operand()?, self.next_operand()?);
        second.require(&first.ty)?;
        mask.vector()?;
        let sources: Vec<_> = first.leaves().chain(second.leaves()).collect();
        let mut leaves = Vec::new();
        for selector in mask.leaves() {
            let Slot::Constant(_) = selector else {
                return invalid("a shuffle mask is no constant");
            };
            let selector = self.kernel.program.constants[selector.index()].unwrap_or_default();
            leaves.push(match sources.get(selector.bits as usize) {
                _ if selector.poison => self.literal(Value::poison(scalar.width())),
                _ if !selector.is_exact() => self.literal(Value::undef(scalar.width())),
                Some(&source) => source,
                None => return invalid("a shuffle mask is out of range"),
            });
        }
        self.gather(mask.ty.with_element(scalar), leaves)
    }

    /// `bitcast`. The first element of a vector is in the lowest bits.
    pub fn reinterpret(&mut self, value: &Operand, ty: Type) -> Parsed<Operand> {
        let widths = [&value.ty, &ty].map(|it| it.element().map(|scalar| scalar.width().0));
        let ([Some(from), Some(to)], true) = (widths, value.ty.bits() == ty.bits()) else {
            return invalid(format!("`bitcast` cannot turn {} into {ty}", value.ty));
        };
        if from == to {
            return Ok(Operand { ty, slot: value.slot });
        }
        let mut leaves = Vec::new();
        for start in (0..ty.leaves() as u32).map(|leaf| leaf * to) {
            let (mut leaf, mut bit) = (Slot::ZERO, start);
            while bit < start + to {
                let width = Width((from - bit % from).min(start + to - bit));
                let splice = Pure::Splice { to: bit - start, from: bit % from, width };
                leaf = self.temporary(splice, &[leaf, value.leaf((bit / from) as usize)])?;
                bit += width.0;
            }
            leaves.push(leaf);
        }
        self.gather(ty, leaves)
    }

    /// `getelementptr`. Its flags only limit each index: an address that leaves its object faults when used.
    fn element_pointer(&mut self, no_signed_wrap: bool) -> Parsed<Operand> {
        let source = self.ty()?;
        let base = self.next_operand()?;
        if base.ty != Type::FatPointer {
            let address = self.offset_by_indices(&source, base.clone(), no_signed_wrap)?;
            // AMDGPUUsage forbids all but trivial address computations on these.
            if base.ty.element() == Some(Scalar::RESOURCE) && address.slot != base.slot {
                return invalid("`getelementptr` cannot move a buffer resource");
            }
            return Ok(address);
        }
        // Only the offset moves, and it wraps as any pointer of 32 bits does.
        let offset = Operand { ty: Type::pointer(Space::Lds), slot: base.slot };
        match self.offset_by_indices(&source, offset, no_signed_wrap)? {
            Operand { ty: Type::Scalar(_), slot } => {
                self.gather(base.ty, [slot, base.slot.plus(1)])
            }
            _ => unsupported("vector of buffer fat pointers"),
        }
    }

    fn offset_by_indices(
        &mut self,
        source: &Type,
        mut address: Operand,
        no_signed_wrap: bool,
    ) -> Parsed<Operand> {
        let Some(scalar @ Scalar::Pointer(_)) = address.ty.element() else {
            return invalid(format!("`getelementptr` needs a pointer, not {}", address.ty));
        };
        let pointer = scalar.width();
        let (mut indexed, mut fixed) = (None::<Type>, 0u64);
        while self.cursor.eat_operand_comma() {
            self.cursor.eat_word("inrange");
            let index = self.typed_operand()?;
            let width = index.int_width("getelementptr")?;
            if matches!(index.ty, Type::Vector(..)) && matches!(address.ty, Type::Scalar(_)) {
                address =
                    self.gather(index.ty.with_element(scalar), std::iter::repeat(address.slot))?;
            }
            if let Some(structure) = indexed.as_ref().filter(|it| it.repeated().is_none()) {
                let field =
                    member_of(structure, self.known(index.slot).map_or(u64::MAX, |it| it as u64))?;
                (indexed, fixed) = (Some(field.ty), fixed.wrapping_add(field.offset));
                continue;
            }
            let element = indexed.and_then(|it| it.repeated()).unwrap_or_else(|| source.clone());
            let stride = element.size();
            match self.known(index.slot).filter(|_| index.ty.leaves() == 1) {
                Some(bits) => fixed = crate::arith::offset(fixed, width.signed(bits), stride),
                None => {
                    let offset = Pure::Offset { pointer, index: width, stride, no_signed_wrap };
                    address = self.map(address.ty.clone(), offset, &[&address, &index])?;
                }
            }
            indexed = Some(element);
        }
        if fixed == 0 {
            return Ok(address);
        }
        let bytes = self.integer(fixed.into(), pointer);
        let offset = Pure::Offset { pointer, index: pointer, stride: 1, no_signed_wrap: false };
        self.map(address.ty.clone(), offset, &[&address, &bytes])
    }
}

fn member_of(ty: &Type, index: u64) -> Parsed<Member> {
    ty.member(index).map_or_else(|| invalid(format!("an index names no member of {ty}")), Ok)
}
