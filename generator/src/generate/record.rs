//! Structs, unions and bit-fields: as values, and in buffers that the host lays out.

use super::memory::{Direction, Purpose};
use super::{Builder, Divergent, Feature, Position, select, unsigned};
use crate::syntax::{Block, Expr, Field, Id, Op, Part, Record, RecordId, Scalar, Stmt, Type};

const MAX_RECORDS: usize = 3;

impl Builder<'_> {
    /// The parts that a value of type `ty` is sure to have.
    pub(super) fn parts_of(&self, ty: Type) -> Vec<Part> {
        match ty {
            Type::Vector(ty, len) => (0..len).map(|index| Part { index, ty }).collect(),
            Type::Record(id) => self.used_leaves[&id].clone(),
            Type::Scalar(_) | Type::Pointer(_) => Vec::new(),
        }
    }

    pub(super) fn record_type(&mut self) -> RecordId {
        if let Some(id) = self.rng.pick_any(self.used_leaves.keys().copied())
            && (self.used_leaves.len() >= MAX_RECORDS || !self.rng.one_in(3))
        {
            return id;
        }
        let id = self.new_record(true);
        let mut leaves: Vec<_> = (0..).zip(self.kernel.leaves(id)).collect();
        let first = self.rng.below(leaves.len() as u32);
        leaves.rotate_left(first as usize);
        let mut kept = Vec::new();
        for (index, leaf) in leaves {
            if !kept.iter().any(|(_, other)| self.kernel.in_different_union_members(&leaf, other)) {
                kept.push((index, leaf));
            }
        }
        let parts = kept.into_iter().map(|(index, leaf)| Part { index, ty: leaf.ty }).collect();
        self.used_leaves.insert(id, parts);
        id
    }

    fn new_record(&mut self, is_outermost: bool) -> RecordId {
        let is_union = self.rng.one_in(if is_outermost { 3 } else { 8 });
        let count = if is_union { 2 } else { self.rng.range(2..=if is_outermost { 4 } else { 3 }) };
        let bit_fields = if is_union { 0 } else { self.rng.pick(&[0, 2, 12]) };
        let nested = u32::from(is_outermost) * if is_union { 6 } else { 1 };
        let field = |_| {
            let ty = self.field_type();
            let arrays = if is_union { 5 } else { 1 };
            match self.rng.weighted(&[(4, 0), (bit_fields, 1), (arrays, 2), (nested, 3)]) {
                1 if ty.is_integer() => Field::Bits(ty, self.rng.range(1..=ty.least_bits()) as u8),
                2 => Field::Array(ty, self.rng.range(2..=4) as u8),
                3 => Field::Record(self.new_record(false)),
                _ => Field::Scalar(ty),
            }
        };
        let fields = (0..count).map(field).collect();
        self.kernel.records.push(Record { is_union, fields });
        RecordId(self.kernel.records.len() as u16 - 1)
    }

    /// Padding needs mixed widths, so a record has narrow fields whatever the kernel's own types.
    fn field_type(&mut self) -> Scalar {
        match self.rng.one_in(3) && self.permits(Feature::NarrowIntegers) {
            true => self.rng.pick(&[Scalar::U8, Scalar::I8, Scalar::U16, Scalar::I16]),
            false => self.any_type(),
        }
    }

    pub(super) fn record_definition(&mut self, at: Position) -> Block {
        let (id, mut block) = (self.record_type(), Block::new());
        let mut value = self.record(id, at, &mut block);
        if self.rng.one_in(3) {
            let other = self.record(id, at, &mut block);
            value = select(self.operand(Scalar::Bool, at), value, other);
        }
        block.push(Stmt::assign(self.define(Type::Record(id), Divergent), value));
        block
    }

    /// A record with all its used leaves, which statements added to `before` may prepare.
    pub(super) fn record(&mut self, id: RecordId, at: Position, before: &mut Block) -> Expr {
        let ty = Type::Record(id);
        let locals = self.function.locals.iter().filter(|it| it.variable.ty == ty);
        if let Some(local) = self.rng.pick_any(locals).filter(|_| self.rng.one_in(2)) {
            return Expr::Variable(local.variable);
        }
        if self.sometimes(Feature::SharedRecords, 2) {
            return self.shared_record(id, Direction::In);
        }
        let whole = Expr::Variable(self.new_variable(ty));
        for part in self.parts_of(ty) {
            let spec = at.spec(self.any_uniformity(), self.rng.below(2));
            before.push(Stmt::update(whole.clone().part(part), self.value(part.ty, spec)));
        }
        whole
    }

    /// A new value for one leaf of the record at `place`.
    pub(super) fn leaf_update(&mut self, place: Expr, id: RecordId, at: Position) -> Stmt {
        let part = self.rng.pick(&self.parts_of(Type::Record(id)));
        Stmt::update(place.part(part), self.operand(part.ty, at))
    }

    pub(super) fn shared_record_access(&mut self, at: Position) -> Block {
        let (id, mut block) = (self.record_type(), Block::new());
        let direction = self.rng.pick(&[Direction::In, Direction::Out]);
        let place = self.shared_record(id, direction);
        let last = match (direction, self.rng.one_in(2)) {
            (Direction::In, true) => Stmt::assign(self.define(Type::Record(id), Divergent), place),
            (Direction::In, false) => {
                let part = self.rng.pick(&self.parts_of(Type::Record(id)));
                Stmt::assign(self.result_variable(part.ty, at), place.part(part))
            }
            (Direction::Out, true) => Stmt::update(place, self.record(id, at, &mut block)),
            (Direction::Out, false) => self.leaf_update(place, id, at),
        };
        block.push(last);
        block
    }

    fn shared_record(&mut self, id: RecordId, direction: Direction) -> Expr {
        let buffer = self.array_for(Purpose::Records(id, direction));
        let index = match direction {
            Direction::In if self.rng.one_in(3) => unsigned(self.rng.below(4)),
            _ => Expr::Id(Id::Global),
        };
        Expr::Array(buffer).with(Op::Record(id), index)
    }
}
