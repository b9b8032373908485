//! The intrinsics that every target has.

use wavesmith_device::Semantics;

use super::arithmetic::Flags;
use super::{Lowering, Operand};
use crate::arith::Approximation::{Cos, Sin};
use crate::arith::{
    Extremum, FastMath, FloatOp, IntFlags, IntOp, Integer, Predicate, Pure, Resize, Value, Width,
};
use crate::error::{Parsed, unsupported};
use crate::program::{Op, Slot, Source, Transfer};
use crate::types::{Scalar, Type};

/// A call to an intrinsic.
pub(super) struct Intrinsic<'a> {
    /// Without `llvm.` and the suffixes that name types.
    pub name: &'a str,
    pub ty: Type,
    pub arguments: Vec<Operand>,
    pub math: FastMath,
}

impl Intrinsic<'_> {
    pub fn arguments<const N: usize>(&self) -> Parsed<[&Operand; N]> {
        match <&[Operand; N]>::try_from(self.arguments.as_slice()) {
            Ok(arguments) => Ok(arguments.each_ref()),
            Err(_) => self.unknown_form(),
        }
    }

    /// Signatures change between releases, so an unexpected one is unsupported and not invalid.
    pub fn unknown_form<T>(&self) -> Parsed<T> {
        unsupported(format!("form of llvm.{}", self.name))
    }
}

/// Whether an intrinsic has no result and no effect on values.
pub(super) fn is_annotation(name: &str) -> bool {
    matches!(
        name,
        "experimental.noalias.scope.decl"
            | "donothing"
            | "sideeffect"
            | "fake.use"
            | "debugtrap"
            | "prefetch"
            | "invariant.end"
            | "var.annotation"
            | "stackrestore"
            | "amdgcn.wave.barrier"
            | "amdgcn.sched.barrier"
            | "amdgcn.sched.group.barrier"
            | "amdgcn.iglp.opt"
            | "amdgcn.s.sleep"
            | "amdgcn.s.incperflevel"
            | "amdgcn.s.decperflevel"
            | "amdgcn.s.nop"
            | "amdgcn.s.setprio"
            | "amdgcn.s.waitcnt"
            | "amdgcn.s.dcache.inv"
            | "amdgcn.s.dcache.inv.vol"
            | "amdgcn.buffer.wbinvl1"
            | "amdgcn.buffer.wbinvl1.vol"
    )
}

pub(super) fn float_op(name: &str, result: Option<Scalar>) -> Option<FloatOp> {
    Some(match (name, result) {
        ("minnum" | "fmin", _) => FloatOp::Min(Extremum::Loose),
        ("maxnum" | "fmax", _) => FloatOp::Max(Extremum::Loose),
        ("minimum" | "fminimum", _) => FloatOp::Min(Extremum::Nan),
        ("maximum" | "fmaximum", _) => FloatOp::Max(Extremum::Nan),
        ("minimumnum", _) => FloatOp::Min(Extremum::Number),
        ("maximumnum", _) => FloatOp::Max(Extremum::Number),
        ("fptosi.sat" | "fptoui.sat", Some(Scalar::Int(width))) => {
            FloatOp::ToInt { width, signed: name == "fptosi.sat", saturate: true }
        }
        ("amdgcn.frexp.exp", Some(Scalar::Int(width))) => FloatOp::FrexpExponent(width),
        _ if let Some(Ok(op)) = name.strip_prefix("amdgcn.").map(str::parse) => FloatOp::Shader(op),
        _ => name.parse().or_else(|_| name.parse().map(FloatOp::Approximate)).ok()?,
    })
}

/// The operation of an `llvm.fpbuiltin` intrinsic.
fn approximated(name: &str) -> Option<FloatOp> {
    match name {
        "fdiv" => Some(FloatOp::FDiv),
        "sqrt" => Some(FloatOp::Sqrt),
        _ => None,
    }
}

impl Lowering<'_> {
    /// An intrinsic without a result gives a void operand.
    pub fn intrinsic(&mut self, call: &Intrinsic) -> Parsed<Operand> {
        let name = call.name;
        if let Ok(op) = name.parse::<IntOp>() {
            return self.integer_intrinsic(op, call);
        }
        if let Some(op) = float_op(name, call.ty.element()) {
            return self.float_intrinsic(op, call);
        }
        if let Some(name) = name.strip_prefix("amdgcn.") {
            return self.amdgcn(name, call);
        }
        if let Some(name) = name.strip_prefix("experimental.constrained.") {
            return self.constrained(name, call);
        }
        // DPC++'s own. An attribute states their error, which the library may choose.
        if let Some(op) = name.strip_prefix("fpbuiltin.").and_then(approximated) {
            let math = FastMath { approximate: true, ..call.math };
            return self.float_intrinsic(
                op,
                &Intrinsic { name, ty: call.ty.clone(), arguments: call.arguments.clone(), math },
            );
        }
        if let Some(name) = name.strip_prefix("vector.reduce.") {
            return self.reduce_vector(name, call);
        }
        if let Some(name) = name.strip_prefix("masked.") {
            return self.masked(name, call);
        }
        if let Some(name) = name.strip_suffix(".with.overflow") {
            return self.with_overflow(name, call);
        }
        match name {
            "memcpy" | "memcpy.inline" | "memmove" | "memset" | "memset.inline" => {
                self.transfer(call)
            }
            "lifetime.start" | "lifetime.end" => match call.arguments.last() {
                Some(pointer) => self.effect(Op::Forget(pointer.pointer()?)),
                None => call.unknown_form(),
            },
            "assume" => self.effect(Op::Assume(call.arguments::<1>()?[0].int()?)),
            "trap" | "ubsantrap" => self.effect(Op::Trap),
            "expect"
            | "expect.with.probability"
            | "ssa.copy"
            | "arithmetic.fence"
            | "launder.invariant.group"
            | "strip.invariant.group"
            | "ptr.annotation" => {
                call.arguments.first().cloned().map_or_else(|| call.unknown_form(), Ok)
            }
            "is.constant" | "invariant.start" | "stacksave" => {
                self.gather(call.ty.clone(), std::iter::repeat(Slot::ZERO))
            }
            "objectsize" | "returnaddress" | "frameaddress" | "powi" => self.open(call.ty.clone()),
            // To nearest, which nothing that is modelled changes.
            "get.rounding" => Ok(self.integer(1, Width(32))),
            "fptrunc.round" => self.constrained("fptrunc", call),
            "ptrmask" if call.ty != Type::FatPointer => {
                let [pointer, mask] = call.arguments()?;
                let and = Pure::integer(IntOp::And, mask.int_width(name)?);
                self.map(pointer.ty.clone(), and, &[pointer, mask])
            }
            "scmp" | "ucmp" => self.three_way(call),
            "experimental.cttz.elts" => self.first_set_element(call),
            "experimental.vector.extract.last.active" => self.last_active_element(call),
            "frexp" => self.frexp(call),
            "modf" => self.float_pair([FloatOp::ModfFraction, FloatOp::Trunc], call),
            "sincos" => self.float_pair([Sin, Cos].map(FloatOp::Approximate), call),
            "lround" | "llround" => self.round_to_int(FloatOp::Round, call),
            "lrint" | "llrint" => self.round_to_int(FloatOp::Rint, call),
            "readcyclecounter" | "readsteadycounter" => self.clock(),
            "read_register" | "read_volatile_register" => self.read_exec(call),
            _ => unsupported(format!("intrinsic llvm.{name}")),
        }
    }

    /// In the default mode, and with no way to see exceptions, it is the plain operation.
    fn constrained(&mut self, name: &str, call: &Intrinsic) -> Parsed<Operand> {
        if let "fpext" | "fptrunc" | "fptosi" | "fptoui" | "sitofp" | "uitofp" = name {
            let [value] = call.arguments()?;
            return self.convert(
                name,
                value,
                call.ty.clone(),
                Flags { math: call.math, ..Flags::default() },
            );
        }
        self.intrinsic(&Intrinsic {
            name,
            ty: call.ty.clone(),
            arguments: call.arguments.clone(),
            math: call.math,
        })
    }

    pub fn effect(&mut self, op: Op) -> Parsed<Operand> {
        self.push(op);
        self.fresh(Type::Void)
    }

    fn integer_intrinsic(&mut self, op: IntOp, call: &Intrinsic) -> Parsed<Operand> {
        let (values, flags) = match op {
            IntOp::CtPop | IntOp::BSwap | IntOp::BitReverse => (1, 0),
            IntOp::Abs | IntOp::Ctlz | IntOp::Cttz => (1, 1),
            IntOp::FShl | IntOp::FShr => (3, 0),
            _ => (2, 0),
        };
        let arguments: Vec<_> = call.arguments.iter().collect();
        if arguments.len() != values + flags {
            return call.unknown_form();
        }
        arguments[..values].iter().try_for_each(|it| it.require(&call.ty))?;
        self.integer_op(op, &arguments)
    }

    fn float_intrinsic(&mut self, op: FloatOp, call: &Intrinsic) -> Parsed<Operand> {
        let takes_integer = matches!(op, FloatOp::Ldexp | FloatOp::Class | FloatOp::TrigPreop);
        let mut arguments: Vec<_> = call.arguments.iter().collect();
        if arguments.len() != op.float_operands() + usize::from(takes_integer) {
            return call.unknown_form();
        }
        let (first, exponent) = (arguments[0], arguments[arguments.len() - 1]);
        arguments[..op.float_operands()].iter().try_for_each(|it| it.require(&first.ty))?;
        let extended;
        if op == FloatOp::Ldexp && exponent.int_width(call.name)? != Width(32) {
            let (from, to) = (exponent.int_width(call.name)?, Width(32));
            if from > to {
                return call.unknown_form();
            }
            let extend =
                Pure::Resize(Resize { from, to, signed: true, flags: IntFlags::default() });
            extended = self.map(exponent.ty.with_element(Scalar::Int(to)), extend, &[exponent])?;
            arguments[1] = &extended;
        }
        let format = first.float_format(call.name)?;
        let ty = first.ty.with_element(op.result(format).map_or_else(Scalar::Int, Scalar::Float));
        self.map(ty, self.float(op, format, call.math), &arguments)
    }

    fn round_to_int(&mut self, rounding: FloatOp, call: &Intrinsic) -> Parsed<Operand> {
        let Some(Scalar::Int(width)) = call.ty.element() else { return call.unknown_form() };
        let whole = self.float_intrinsic(rounding, call)?;
        let convert = FloatOp::ToInt { width, signed: true, saturate: false };
        let convert = self.float(convert, whole.float_format(call.name)?, call.math);
        let result = self.map(call.ty.clone(), convert, &[&whole])?;
        // Out of range, the result is unspecified but not poison.
        self.map(call.ty.clone(), Pure::Freeze(width), &[&result])
    }

    fn pair(&mut self, first: Operand, second: Operand) -> Parsed<Operand> {
        let leaves = first.leaves().chain(second.leaves());
        self.gather(Type::structure(None, vec![first.ty, second.ty], false)?, leaves)
    }

    fn frexp(&mut self, call: &Intrinsic) -> Parsed<Operand> {
        let Some(Scalar::Int(width)) = call.ty.member(1).and_then(|it| it.ty.element()) else {
            return call.unknown_form();
        };
        self.float_pair([FloatOp::FrexpFraction, FloatOp::FrexpExponent(width)], call)
    }

    fn float_pair(&mut self, [first, second]: [FloatOp; 2], call: &Intrinsic) -> Parsed<Operand> {
        let (first, second) =
            (self.float_intrinsic(first, call)?, self.float_intrinsic(second, call)?);
        self.pair(first, second)
    }

    /// `name` is `sadd`, `umul` or the like.
    fn with_overflow(&mut self, name: &str, call: &Intrinsic) -> Parsed<Operand> {
        let [a, b] = call.arguments()?;
        b.require(&a.ty)?;
        let Some(Ok(op)) = name.get(1..).map(str::parse) else { return call.unknown_form() };
        let signed = name.starts_with('s');
        let flags =
            IntFlags { no_signed_wrap: signed, no_unsigned_wrap: !signed, op_specific: false };
        let test = Pure::Overflows(Integer { op, width: a.int_width(call.name)?, flags });
        let result = self.integer_op(op, &[a, b])?;
        let overflows = self.map(a.ty.with_element(Scalar::BOOL), test, &[a, b])?;
        self.pair(result, overflows)
    }

    fn three_way(&mut self, call: &Intrinsic) -> Parsed<Operand> {
        let [a, b] = call.arguments()?;
        b.require(&a.ty)?;
        let predicate = if call.name == "scmp" { Predicate::Sgt } else { Predicate::Ugt };
        let exceeds = Pure::compare(predicate, a.int_width(call.name)?);
        // A truth value is also the integer 0 or 1 of any width.
        let above = self.map(call.ty.clone(), exceeds, &[a, b])?;
        let below = self.map(call.ty.clone(), exceeds, &[b, a])?;
        self.integer_op(IntOp::Sub, &[&above, &below])
    }

    /// A sum or product of floats has a start value before the vector, and is evaluated in order.
    fn reduce_vector(&mut self, name: &str, call: &Intrinsic) -> Parsed<Operand> {
        let Some(vector) = call.arguments.last() else { return call.unknown_form() };
        let (_, scalar) = vector.vector()?;
        let function = match (scalar, name.parse(), float_op(name, None)) {
            (Scalar::Int(width), Ok(op), _) => Pure::integer(op, width),
            (Scalar::Float(format), _, Some(op)) => self.float(op, format, call.math),
            _ => return call.unknown_form(),
        };
        let mut leaves = call.arguments.iter().flat_map(Operand::leaves);
        let first = leaves.next().unwrap_or(Slot::ZERO);
        let slot = leaves.try_fold(first, |all, one| self.temporary(function, &[all, one]))?;
        Ok(Operand { ty: Type::Scalar(scalar), slot })
    }

    /// A chain of selects, so that a poison element after the first set one does no harm.
    fn first_set_element(&mut self, call: &Intrinsic) -> Parsed<Operand> {
        let [vector, zero_is_poison] = call.arguments()?;
        let (count, _) = vector.vector()?;
        let Type::Scalar(Scalar::Int(width)) = call.ty else { return call.unknown_form() };
        let none = Value::exact(count as u128 & width.mask());
        let none = self.literal(none.poisoned_if(self.immediate(zero_is_poison)? != 0));
        let slot = (0..count).try_rfold(none, |later, index| {
            let position = self.integer(index as u128, width).slot;
            self.temporary(Pure::Select, &[vector.leaf(index), position, later])
        })?;
        Ok(Operand { ty: call.ty.clone(), slot })
    }

    fn last_active_element(&mut self, call: &Intrinsic) -> Parsed<Operand> {
        let [vector, mask, otherwise] = call.arguments()?;
        let (count, scalar) = vector.vector()?;
        mask.require(&vector.ty.with_element(Scalar::BOOL))?;
        otherwise.require(&Type::Scalar(scalar))?;
        let slot = (0..count).try_fold(otherwise.slot, |earlier, index| {
            self.temporary(Pure::Select, &[mask.leaf(index), vector.leaf(index), earlier])
        })?;
        Ok(Operand { ty: Type::Scalar(scalar), slot })
    }

    fn transfer(&mut self, call: &Intrinsic) -> Parsed<Operand> {
        let [destination, source, length, volatile] = call.arguments()?;
        let source = match call.name.starts_with("memset") {
            true => Source::Byte(source.int()?),
            false => Source::Memory(source.pointer()?),
        };
        let semantics =
            if self.immediate(volatile)? == 0 { Semantics::Plain } else { Semantics::Volatile };
        let (destination, length) = (destination.pointer()?, length.int()?);
        self.effect(Op::Transfer(Box::new(Transfer { destination, source, length, semantics })))
    }
}
