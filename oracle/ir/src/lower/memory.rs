//! Allocas, loads, stores, atomics and fences.

use wavesmith_device::{
    AccessOp, Atomicity, Fence, Order, RmwOp, Scope, Semantics, Spaces, Waivers,
};

use super::metadata::Attachments;
use super::{Lowering, Operand};
use crate::arith::{
    Extremum, FastMath, Float, FloatOp, Flushing, Format, IntFlags, IntOp, Pure, Resize, Space,
    Value, Width,
};
use crate::error::{Parsed, unsupported};
use crate::program::{BufferUser, MemoryAccess, Op, Slot, Update};
use crate::text::order_named;
use crate::types::{Field, Scalar, Type};

pub(super) fn fields_in_memory(ty: &Type) -> Parsed<Vec<Field>> {
    let fields = ty.fields();
    let overruns =
        |last: &Field| u64::from(last.offset) + last.width.bytes() as u64 > ty.stored_size();
    if ty.packs_bits() || fields.iter().any(overruns) {
        return unsupported("vector of partial bytes in memory");
    }
    Ok(fields)
}

/// The type that memory holds for `ty`. A vector whose elements share bytes is one integer.
fn in_memory(ty: &Type) -> Type {
    match ty.bits() {
        Some(bits) if ty.packs_bits() && bits <= Width::MAX.0.into() => Type::int(bits as u32),
        _ => ty.clone(),
    }
}

pub(super) fn access(
    op: AccessOp,
    pointer: &Operand,
    ty: &Type,
    semantics: Semantics,
    align: Option<u64>,
) -> Parsed<Box<MemoryAccess>> {
    let (size, align) = (ty.stored_size() as usize, align.unwrap_or_else(|| ty.align()));
    let (pointer, fields) = (pointer.pointer()?, fields_in_memory(ty)?);
    Ok(Box::new(MemoryAccess { pointer, op, semantics, size, align, fields }))
}

/// Where an access goes.
pub(super) struct Target {
    pub pointer: Operand,
    /// Whether the lane is in a buffer's range or in a mask, without which `pointer` means nothing.
    pub in_range: Option<Slot>,
}

/// The name in `atomicrmw` of the operation of an image or buffer atomic.
pub(super) fn atomicrmw_name(operation: &str) -> &str {
    match operation {
        "swap" => "xchg",
        "smin" => "min",
        "smax" => "max",
        "inc" => "uinc_wrap",
        "dec" => "udec_wrap",
        _ => operation,
    }
}

/// That of an intrinsic which asks for the hardware's atomic, and so waives what that cannot do.
pub(super) fn native_atomicity(ty: &Type) -> Atomicity {
    let ignore_denormal_mode = *ty == Type::Scalar(Scalar::Float(Format::Float));
    let waivers =
        Waivers { no_fine_grained_memory: true, ignore_denormal_mode, ..Waivers::default() };
    Atomicity { waivers, ..Atomicity::new(Order::Relaxed, Scope::Agent) }
}

impl<'m> Lowering<'m> {
    pub fn alloca(&mut self) -> Parsed<Operand> {
        let ty = self.ty()?;
        let count = match self.cursor.at(b',') && self.cursor.peek_second().starts_type() {
            true => self.next_operand()?,
            false => self.integer(1, Width(32)),
        };
        if !self.cursor.rest().contains("addrspace(5)") {
            return unsupported("alloca outside private memory");
        }
        let align = self.attachments()?.align.unwrap_or_else(|| ty.align());
        self.allocate(&ty, count.int()?, align)
    }

    pub fn allocate(&mut self, ty: &Type, count: Slot, align: u64) -> Parsed<Operand> {
        let result = self.fresh(Type::pointer(Space::Private))?;
        self.push(Op::Alloca { result: result.slot, count, size: ty.size(), align });
        Ok(result)
    }

    /// Takes `syncscope(...)` and an order.
    fn atomicity(&mut self) -> Parsed<Atomicity> {
        let name =
            if self.cursor.eat_word("syncscope") { self.cursor.parenthesised() } else { None };
        let name = name.unwrap_or_default().trim_matches('"');
        let shorter = name.strip_suffix("one-as").map(|it| it.trim_end_matches('-'));
        let scope = match shorter.unwrap_or(name) {
            "singlethread" => Scope::SingleThread,
            "wavefront" => Scope::Wavefront,
            "workgroup" => Scope::Workgroup,
            "agent" | "cluster" => Scope::Agent,
            "" => Scope::System,
            _ => return unsupported(format!("syncscope {name}")),
        };
        let one_address_space = shorter.is_some();
        Ok(Atomicity { one_address_space, ..Atomicity::new(self.order()?, scope) })
    }

    fn order(&mut self) -> Parsed<Order> {
        order_named(self.cursor.word()?).map_or_else(|| unsupported("memory order"), Ok)
    }

    /// Takes the words between `load` or `store` and its type. Returns `None` for an atomic.
    fn qualifiers(&mut self) -> Option<Semantics> {
        let (atomic, volatile) = (self.cursor.eat_word("atomic"), self.cursor.eat_word("volatile"));
        // One atomic access is a valid way to perform an elementwise one.
        self.cursor.eat_word("elementwise");
        (!atomic).then_some(if volatile { Semantics::Volatile } else { Semantics::Plain })
    }

    /// Takes what follows the pointer of a load or store.
    fn access_tail(&mut self, plain: Option<Semantics>) -> Parsed<(Semantics, Attachments<'m>)> {
        let semantics = match plain {
            Some(semantics) => semantics,
            // It is weaker than any order in the source language, and synchronises with nothing.
            None if self.cursor.rest().contains("unordered") => {
                self.atomicity().map(|_| Semantics::Plain)?
            }
            None => Semantics::Atomic(self.atomicity()?),
        };
        Ok((semantics, self.attachments()?))
    }

    pub fn load(&mut self) -> Parsed<Operand> {
        let plain = self.qualifiers();
        let ty = self.ty()?;
        let loaded = self.fresh(in_memory(&ty))?;
        let pointer = self.next_operand()?;
        let (semantics, attachments) = self.access_tail(plain)?;
        let target = self.target(&pointer, &loaded.ty, BufferUser::Load)?;
        let mut access =
            access(AccessOp::Load, &target.pointer, &loaded.ty, semantics, attachments.align)?;

        let has_padding = access.fields.iter().any(|it| !it.width.0.is_multiple_of(8));
        access.fields.iter_mut().for_each(|it| it.width = Width::of_bytes(it.width.bytes()));
        self.push_access(&target, Op::Load { result: loaded.slot, access });
        if plain.is_none() {
            self.body.operation = "load atomic";
        }
        let mut result = if has_padding { self.without_padding(&loaded)? } else { loaded };
        if result.ty != ty {
            result = self.reinterpret(&result, ty)?;
        }
        self.constrain(result, attachments.constraints)
    }

    pub fn store(&mut self) -> Parsed<()> {
        let plain = self.qualifiers();
        let (mut value, pointer) = (self.typed_operand()?, self.next_operand()?);
        if in_memory(&value.ty) != value.ty {
            value = self.reinterpret(&value, in_memory(&value.ty))?;
        }
        let (semantics, attachments) = self.access_tail(plain)?;
        let target = self.target(&pointer, &value.ty, BufferUser::Store)?;
        let mut access =
            access(AccessOp::Store, &target.pointer, &value.ty, semantics, attachments.align)?;
        let value = self.with_padding(&value, &mut access.fields)?;
        self.push_access(&target, Op::Store { value, access });
        if plain.is_none() {
            self.body.operation = "store atomic";
        }
        Ok(())
    }

    /// Truncates leaves that were loaded as whole bytes. A leaf is poison unless its extra bits are
    /// zero, as a store leaves them.
    fn without_padding(&mut self, loaded: &Operand) -> Parsed<Operand> {
        let flags = IntFlags { no_unsigned_wrap: true, ..IntFlags::default() };
        self.map_leaves(loaded, |scalar| {
            let to = scalar.width();
            Pure::Resize(Resize { from: Width::of_bytes(to.bytes()), to, signed: false, flags })
        })
    }

    /// Adds the padding of an aggregate to the `fields` of its store, which leaves `undef` there.
    /// Returns the first of the slots to store.
    fn with_padding(&mut self, value: &Operand, fields: &mut Vec<Field>) -> Parsed<Slot> {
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

    /// `text` starts at the opcode.
    pub fn read_modify_write(&mut self, text: &'m str) -> Parsed<Operand> {
        // One atomic access is a valid way to perform an elementwise one.
        while self.cursor.eat_word("volatile") || self.cursor.eat_word("elementwise") {}
        let name = self.cursor.word()?;
        self.body.operation = text[..text.len() - self.cursor.rest().len()].trim_end();
        let (pointer, value) = (self.typed_operand()?, self.next_operand()?);
        let atomicity = self.atomicity()?;
        let Attachments { align, waivers, .. } = self.attachments()?;
        let target = self.target(&pointer, &value.ty, BufferUser::Store)?;
        self.modify(name, &target, &value, Atomicity { waivers, ..atomicity }, align)
    }

    pub fn modify(
        &mut self,
        name: &str,
        target: &Target,
        value: &Operand,
        mut atomicity: Atomicity,
        align: Option<u64>,
    ) -> Parsed<Operand> {
        atomicity.waivers.unsafe_fp_atomics |= self.body.unsafe_fp_atomics;
        let (op, update) = self.rmw(name, value, atomicity.waivers)?;
        let result = self.fresh(value.ty.clone())?;
        let access = access(op, &target.pointer, &value.ty, Semantics::Atomic(atomicity), align)?;
        self.push_access(target, Op::Atomic { result: result.slot, update, access });
        Ok(result)
    }

    /// What the operation of `atomicrmw` with this `name` does with `value`.
    pub fn rmw(&self, name: &str, value: &Operand, waivers: Waivers) -> Parsed<(AccessOp, Update)> {
        let (user, math, mut denormals) =
            (self.body.operation, FastMath::default(), self.body.denormals);
        // The instructions that these waivers permit flush no type but `float`.
        let may_flush = waivers.ignore_denormal_mode || waivers.unsafe_fp_atomics;
        if may_flush && denormals.float == Flushing::Kept {
            denormals.float = Flushing::Either;
        }
        let int = |op| value.int_width(user).map(|width| Pure::integer(op, width));
        let float = |op| {
            value
                .float_format(user)
                .map(|format| Pure::Float(Float { op, format, math, denormals }))
        };
        let (op, function) = match name {
            "xchg" => return Ok((AccessOp::Rmw(RmwOp::Xchg), Update::Exchange(value.slot))),
            "add" => (RmwOp::Add, int(IntOp::Add)?),
            "sub" => (RmwOp::Sub, int(IntOp::Sub)?),
            "and" => (RmwOp::And, int(IntOp::And)?),
            "nand" => (RmwOp::Nand, int(IntOp::Nand)?),
            "or" => (RmwOp::Or, int(IntOp::Or)?),
            "xor" => (RmwOp::Xor, int(IntOp::Xor)?),
            "min" => (RmwOp::Min, int(IntOp::SMin)?),
            "max" => (RmwOp::Max, int(IntOp::SMax)?),
            "umin" => (RmwOp::UMin, int(IntOp::UMin)?),
            "umax" => (RmwOp::UMax, int(IntOp::UMax)?),
            "uinc_wrap" => (RmwOp::UIncWrap, int(IntOp::UIncWrap)?),
            "udec_wrap" => (RmwOp::UDecWrap, int(IntOp::UDecWrap)?),
            "usub_cond" => (RmwOp::Other, int(IntOp::USubCond)?),
            "usub_sat" => (RmwOp::Other, int(IntOp::USubSat)?),
            "fadd" => (RmwOp::FAdd, float(FloatOp::FAdd)?),
            "fsub" => (RmwOp::FSub, float(FloatOp::FSub)?),
            "fmin" => (RmwOp::FMin, float(FloatOp::Min(Extremum::Loose))?),
            "fmax" => (RmwOp::FMax, float(FloatOp::Max(Extremum::Loose))?),
            "fminimum" => (RmwOp::FMin, float(FloatOp::Min(Extremum::Nan))?),
            "fmaximum" => (RmwOp::FMax, float(FloatOp::Max(Extremum::Nan))?),
            "fminimumnum" => (RmwOp::FMin, float(FloatOp::Min(Extremum::Number))?),
            "fmaximumnum" => (RmwOp::FMax, float(FloatOp::Max(Extremum::Number))?),
            _ => return unsupported(format!("atomicrmw {name}")),
        };
        Ok((AccessOp::Rmw(op), Update::Combine(function, value.slot)))
    }

    pub fn compare_exchange(&mut self) -> Parsed<Operand> {
        while self.cursor.eat_word("weak") || self.cursor.eat_word("volatile") {}
        let (pointer, expected, desired) =
            (self.typed_operand()?, self.next_operand()?, self.next_operand()?);
        desired.require(&expected.ty)?;
        if expected.pointer().is_err() {
            expected.int()?;
        }
        let (atomicity, failure) = (self.atomicity()?, Some(self.order()?));
        let Attachments { align, waivers, .. } = self.attachments()?;
        let semantics = Semantics::Atomic(Atomicity { failure, waivers, ..atomicity });
        let target = self.target(&pointer, &expected.ty, BufferUser::Store)?;
        self.exchange_if_equal(&target, [&expected, &desired], semantics, align)
    }

    pub fn exchange_if_equal(
        &mut self,
        target: &Target,
        [expected, desired]: [&Operand; 2],
        semantics: Semantics,
        align: Option<u64>,
    ) -> Parsed<Operand> {
        let access =
            access(AccessOp::CompareExchange, &target.pointer, &expected.ty, semantics, align)?;
        let result =
            self.fresh(Type::structure(None, vec![expected.ty.clone(), Type::int(1)], false)?)?;
        let update = Update::CompareExchange { expected: expected.slot, desired: desired.slot };
        self.push_access(target, Op::Atomic { result: result.slot, update, access });
        Ok(result)
    }

    pub fn fence(&mut self) -> Parsed<()> {
        let Atomicity { order, scope, one_address_space, .. } = self.atomicity()?;
        let node = self.attachments()?.relaxations.unwrap_or_default();
        // The node is one tag, or a list of the nodes of several.
        let listed = node.split(['!', ',', '}']).filter_map(|name| self.module.metadata(name));
        let tags = listed
            .chain([node])
            .filter(|it| it.contains("\"amdgpu-as\"") || it.contains("\"amdgpu-synchronize-as\""));
        let names = |space| tags.clone().any(|tag| tag.contains(space));
        let spaces = match (names("\"global\""), names("\"local\"")) {
            (true, false) => Spaces::Global,
            (false, true) => Spaces::Lds,
            _ => Spaces::All,
        };
        self.push(Op::Fence(Fence { order, scope, one_address_space, spaces }));
        Ok(())
    }
}
