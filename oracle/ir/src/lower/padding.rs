//! The bits that a value takes up in memory and that belong to none of its leaves.

use super::{Lowering, Operand};
use crate::arith::{Promises, Pure, Resize, Width};
use crate::error::Parsed;
use crate::program::Slot;
use crate::types::{Field, Type};
use crate::value::Value;

/// The type that memory holds for `ty`. A vector whose elements share bytes is one integer.
pub(super) fn in_memory(ty: &Type) -> Type {
    match ty.bits() {
        Some(bits) if ty.packs_bits() && bits <= Width::MAX.0.into() => Type::int(bits as u32),
        _ => ty.clone(),
    }
}

impl Lowering<'_> {
    /// Narrows leaves that were `loaded` as whole bytes to their `widths`. One is poison unless its
    /// extra bits are zeros, as a store leaves them.
    pub(super) fn without_padding(&mut self, loaded: Operand, widths: &[Width]) -> Parsed<Operand> {
        if widths.iter().all(|it| it.0.is_multiple_of(8)) {
            return Ok(loaded);
        }
        let result = self.fresh(loaded.ty.clone())?;
        let promises = Promises { no_unsigned_wrap: true, ..Promises::default() };
        for (leaf, &to) in widths.iter().enumerate() {
            let resize = Resize { from: Width::of_bytes(to.bytes()), to, signed: false, promises };
            self.emit(result.slot.plus(leaf), Pure::Resize(resize), [loaded.leaf(leaf)]);
        }
        Ok(result)
    }

    /// Adds the padding of an aggregate to the `fields` of its store, which leaves `undef` there.
    /// Gives the first of the slots to store.
    pub(super) fn with_padding(
        &mut self,
        value: &Operand,
        fields: &mut Vec<Field>,
    ) -> Parsed<Slot> {
        let end = |field: &Field| field.offset + field.width.bytes() as u32;
        let starts = fields.iter().map(|it| it.offset).chain([value.ty.stored_size() as u32]);
        let gaps = [0].into_iter().chain(fields.iter().map(end)).zip(starts);
        let padding = Vec::from_iter(gaps.flat_map(|(start, end)| start..end));
        if padding.is_empty() {
            return Ok(value.slot);
        }
        let (width, mut parts) = (Width(8), Vec::from_iter(fields.drain(..).zip(value.leaves())));
        let undef = self.literal(Value::undef(width));
        parts.extend(padding.into_iter().map(|offset| (Field { offset, width }, undef)));
        parts.sort_by_key(|(field, _)| field.offset);
        fields.extend(parts.iter().map(|&(field, _)| field));
        let row = Type::array(parts.len() as u64, Type::int(8))?;
        Ok(self.gather(row, parts.into_iter().map(|(_, slot)| slot))?.slot)
    }
}
