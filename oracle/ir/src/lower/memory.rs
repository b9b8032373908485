//! Allocas, loads, stores, atomics and fences.

use wavesmith_device::{
    AccessOp, Atomicity, Fence, Order, RmwOp, Scope, Semantics, Spaces, Waivers,
};

use super::metadata::Attachments;
use super::padding::in_memory;
use super::{Lowering, Operand};
use crate::arith::{Extremum, FastMath, Float, FloatOp, Flushing, IntOp, Integer, Pure, Width};
use crate::error::{Parsed, invalid, unsupported};
use crate::program::{MemoryAccess, Op, Pointer, Slot, Update};
use crate::text::order_named;
use crate::types::{Field, Scalar, Space, Type};

impl Operand {
    pub(super) fn pointer(&self) -> Parsed<Pointer> {
        match self.ty {
            Type::Scalar(Scalar::Pointer(space)) => Ok(Pointer { slot: self.slot, space }),
            _ => invalid(format!("expected a pointer, found {}", self.ty)),
        }
    }
}

pub(super) fn fields_in_memory(ty: &Type) -> Parsed<Vec<Field>> {
    let fields = ty.fields();
    let overruns =
        |last: &Field| u64::from(last.offset) + last.width.bytes() as u64 > ty.stored_size();
    if ty.packs_bits() || fields.iter().any(overruns) {
        return unsupported("vector of partial bytes in memory");
    }
    Ok(fields)
}

/// What a read-modify-write computes.
#[derive(Clone, Copy)]
pub(super) enum Modification {
    Exchange,
    Integer(IntOp),
    Float(FloatOp),
}

/// The operation of `atomicrmw` that has this name.
pub(super) fn modification(name: &str) -> Parsed<(RmwOp, Modification)> {
    let int = |op, function| (op, Modification::Integer(function));
    let float = |op, function| (op, Modification::Float(function));
    Ok(match name {
        "xchg" => (RmwOp::Xchg, Modification::Exchange),
        "add" => int(RmwOp::Add, IntOp::Add),
        "sub" => int(RmwOp::Sub, IntOp::Sub),
        "and" => int(RmwOp::And, IntOp::And),
        "nand" => int(RmwOp::Nand, IntOp::Nand),
        "or" => int(RmwOp::Or, IntOp::Or),
        "xor" => int(RmwOp::Xor, IntOp::Xor),
        "min" => int(RmwOp::Min, IntOp::SMin),
        "max" => int(RmwOp::Max, IntOp::SMax),
        "umin" => int(RmwOp::UMin, IntOp::UMin),
        "umax" => int(RmwOp::UMax, IntOp::UMax),
        "uinc_wrap" => int(RmwOp::UIncWrap, IntOp::UIncWrap),
        "udec_wrap" => int(RmwOp::UDecWrap, IntOp::UDecWrap),
        "usub_cond" => int(RmwOp::Other, IntOp::USubCond),
        "usub_sat" => int(RmwOp::Other, IntOp::USubSat),
        "fadd" => float(RmwOp::FAdd, FloatOp::FAdd),
        "fsub" => float(RmwOp::FSub, FloatOp::FSub),
        "fmin" => float(RmwOp::FMin, FloatOp::Min(Extremum::Loose)),
        "fmax" => float(RmwOp::FMax, FloatOp::Max(Extremum::Loose)),
        "fminimum" => float(RmwOp::FMin, FloatOp::Min(Extremum::Nan)),
        "fmaximum" => float(RmwOp::FMax, FloatOp::Max(Extremum::Nan)),
        "fminimumnum" => float(RmwOp::FMin, FloatOp::Min(Extremum::Number)),
        "fmaximumnum" => float(RmwOp::FMax, FloatOp::Max(Extremum::Number)),
        _ => return unsupported(format!("atomicrmw {name}")),
    })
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

impl<'m> Lowering<'m> {
    pub(super) fn alloca(&mut self) -> Parsed<Operand> {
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

    pub(super) fn allocate(&mut self, ty: &Type, count: Slot, align: u64) -> Parsed<Operand> {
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
        Ok(Atomicity {
            one_address_space: shorter.is_some(),
            ..Atomicity::new(self.order()?, scope)
        })
    }

    fn order(&mut self) -> Parsed<Order> {
        order_named(self.cursor.word()?).map_or_else(|| unsupported("memory order"), Ok)
    }

    /// Takes the words between `load` or `store` and its type. Gives `None` for an atomic.
    fn qualifiers(&mut self) -> Option<Semantics> {
        let (atomic, volatile) = (self.cursor.eat_word("atomic"), self.cursor.eat_word("volatile"));
        // An elementwise atomic is at least as well served by an indivisible one.
        self.cursor.eat_word("elementwise");
        (!atomic).then_some(if volatile { Semantics::Volatile } else { Semantics::Plain })
    }

    /// Takes what follows the pointer of a load or store.
    fn access_tail(&mut self, plain: Option<Semantics>) -> Parsed<(Semantics, Attachments<'m>)> {
        let semantics = match plain {
            Some(semantics) => semantics,
            // It is weaker than any order of the source, and synchronises with nothing.
            None if self.cursor.rest().contains("unordered") => {
                self.atomicity().map(|_| Semantics::Plain)?
            }
            None => Semantics::Atomic(self.atomicity()?),
        };
        Ok((semantics, self.attachments()?))
    }

    pub(super) fn load(&mut self) -> Parsed<Operand> {
        let plain = self.qualifiers();
        let ty = self.ty()?;
        let loaded = self.fresh(in_memory(&ty))?;
        let pointer = self.next_operand()?;
        let (semantics, attachments) = self.access_tail(plain)?;
        let mut access =
            access(AccessOp::Load, &pointer, &loaded.ty, semantics, attachments.align)?;
        let widths = Vec::from_iter(access.fields.iter().map(|it| it.width));
        access.fields.iter_mut().for_each(|it| it.width = Width::of_bytes(it.width.bytes()));
        self.push(Op::Load { result: loaded.slot, access });
        if plain.is_none() {
            self.body.operation = "load atomic";
        }
        let mut result = self.without_padding(loaded, &widths)?;
        if result.ty != ty {
            result = self.reinterpret(&result, ty)?;
        }
        self.constrain(result, attachments.constraints)
    }

    pub(super) fn store(&mut self) -> Parsed<()> {
        let plain = self.qualifiers();
        let (mut value, pointer) = (self.typed_operand()?, self.next_operand()?);
        if in_memory(&value.ty) != value.ty {
            value = self.reinterpret(&value, in_memory(&value.ty))?;
        }
        let (semantics, attachments) = self.access_tail(plain)?;
        let mut access =
            access(AccessOp::Store, &pointer, &value.ty, semantics, attachments.align)?;
        let value = self.with_padding(&value, &mut access.fields)?;
        self.push(Op::Store { value, access });
        if plain.is_none() {
            self.body.operation = "store atomic";
        }
        Ok(())
    }

    /// `text` starts at the opcode.
    pub(super) fn read_modify_write(&mut self, text: &'m str) -> Parsed<Operand> {
        // An elementwise atomic is at least as well served by an indivisible one.
        while self.cursor.eat_word("volatile") || self.cursor.eat_word("elementwise") {}
        let name = self.cursor.word()?;
        self.body.operation = text[..text.len() - self.cursor.rest().len()].trim_end();
        let (pointer, value) = (self.typed_operand()?, self.next_operand()?);
        let atomicity = self.atomicity()?;
        let Attachments { align, waivers, .. } = self.attachments()?;
        self.modify(name, &pointer, &value, Atomicity { waivers, ..atomicity }, align)
    }

    pub(super) fn modify(
        &mut self,
        name: &str,
        pointer: &Operand,
        value: &Operand,
        mut atomicity: Atomicity,
        align: Option<u64>,
    ) -> Parsed<Operand> {
        let (op, modification) = modification(name)?;
        atomicity.waivers.unsafe_fp_atomics |= self.body.unsafe_fp_atomics;
        let update = self.update(modification, value, atomicity.waivers)?;
        let result = self.fresh(value.ty.clone())?;
        let access =
            access(AccessOp::Rmw(op), pointer, &value.ty, Semantics::Atomic(atomicity), align)?;
        self.push(Op::Atomic { result: result.slot, update, access });
        Ok(result)
    }

    pub(super) fn update(
        &self,
        modification: Modification,
        value: &Operand,
        waivers: Waivers,
    ) -> Parsed<Update> {
        let user = self.body.operation;
        let function = match modification {
            Modification::Exchange => return Ok(Update::Exchange(value.slot)),
            Modification::Integer(op) => Pure::Integer(Integer::new(op, value.int_width(user)?)),
            Modification::Float(op) => {
                let may_flush = waivers.ignore_denormal_mode || waivers.unsafe_fp_atomics;
                // The instructions that these permit flush no other type.
                let mut denormals = self.body.denormals;
                if may_flush && denormals.float == Flushing::Kept {
                    denormals.float = Flushing::Either;
                }
                Pure::Float(Float {
                    op,
                    format: value.float_format(user)?,
                    math: FastMath::default(),
                    denormals,
                })
            }
        };
        Ok(Update::Combine(function, value.slot))
    }

    pub(super) fn compare_exchange(&mut self) -> Parsed<Operand> {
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
        let access = access(AccessOp::CompareExchange, &pointer, &expected.ty, semantics, align)?;
        let result = self.fresh(Type::structure(None, vec![expected.ty, Type::int(1)], false)?)?;
        let update = Update::CompareExchange { expected: expected.slot, desired: desired.slot };
        self.push(Op::Atomic { result: result.slot, update, access });
        Ok(result)
    }

    pub(super) fn fence(&mut self) -> Parsed<()> {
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
