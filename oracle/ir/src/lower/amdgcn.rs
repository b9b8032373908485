//! The `llvm.amdgcn` intrinsics, apart from those for images, for buffers and between lanes, and
//! plain floating-point functions.

use wavesmith_device::{Atomicity, Order, PRIVATE_APERTURE, SHARED_APERTURE, Scope};

use super::intrinsic::Intrinsic;
use super::memory::native_atomicity;
use super::{Lowering, Operand};
use crate::arith::{FastMath, FloatOp, Format, GpuOp, IntOp, Predicate, Pure, Space, Width};
use crate::error::Parsed;
use crate::program::{BufferUser, Op, Slot, Symbol};
use crate::types::{Scalar, Type};

const WORD: Width = Width(32);

impl Lowering<'_> {
    pub fn amdgcn(&mut self, name: &str, call: &Intrinsic) -> Parsed<Operand> {
        if let Ok(op) = name.parse() {
            return self.gpu_arithmetic(op, call);
        }
        if let Some(name) = name.strip_prefix("image.") {
            return self.image(name, call);
        }
        if let Some(name) = name.strip_prefix("wave.reduce.") {
            return self.reduce_wave(name, call);
        }
        if let Some((family, operation)) = name.split_once("buffer.")
            && (family.starts_with("raw.") || family.starts_with("struct."))
        {
            return self.buffer(family, operation, call);
        }
        match name {
            "workitem.id.x" | "workitem.id.y" | "workitem.id.z" | "workgroup.id.x"
            | "workgroup.id.y" | "workgroup.id.z" => self.id(name),
            "dispatch.ptr" => Ok(self.constant_pointer(Symbol::DispatchPacket)),
            // The back end gives any other function a null pointer.
            "kernarg.segment.ptr" if !self.body.is_in_kernel => self.open(call.ty.clone()),
            "kernarg.segment.ptr" => Ok(self.argument_pointer(Symbol::Arguments)),
            "implicitarg.ptr" => Ok(self.argument_pointer(Symbol::HiddenArguments)),
            "implicit.offset" => self.global_offset(call),
            "make.buffer.rsrc" => self.make_resource(call),
            "s.buffer.load" => self.scalar_buffer_load(call),
            "global.load.lds" | "load.to.lds" => self.load_to_lds(call),
            "unreachable" => self.effect(Op::Unreachable),
            "s.memtime" | "s.memrealtime" => self.clock(),
            // A program cannot rely on where its wave runs, on the hardware's state or on its layout.
            "s.getreg" | "s.getpc" | "dispatch.id" | "queue.ptr" | "groupstaticsize"
            | "lds.kernel.id" => self.open(call.ty.clone()),
            // Only the whole division that it is a step of has a documented result.
            "div.scale" => self.open(call.ty.clone()),
            "div.fmas" => {
                let [a, b, c, rescale] = call.arguments()?;
                let fma = self.float(FloatOp::Fma, a.float_format(call.name)?, call.math);
                let (plain, scaled) =
                    (self.map(a.ty.clone(), fma, &[a, b, c])?, self.open(a.ty.clone())?);
                self.map(a.ty.clone(), Pure::Select, &[rescale, &scaled, &plain])
            }
            "cvt.pknorm.i16" | "cvt.pknorm.u16" => {
                let [low, high] = call.arguments()?;
                let floats = self
                    .gather(Type::Vector(2, Scalar::Float(Format::Float)), [low.slot, high.slot])?;
                let normalise = Pure::Normalise { signed: name == "cvt.pknorm.i16" };
                self.map(Type::Vector(2, Scalar::Int(Width(16))), normalise, &[&floats])
            }
            "s.barrier" => self.effect(Op::Barrier),
            "is.shared" => self.in_aperture(SHARED_APERTURE, call),
            "is.private" => self.in_aperture(PRIVATE_APERTURE, call),
            "addrspacecast.nonnull" => {
                let [pointer] = call.arguments()?;
                let Type::Scalar(Scalar::Pointer(to)) = call.ty else { return call.unknown_form() };
                let from = pointer.pointer()?.space;
                self.map(call.ty.clone(), Pure::CastSpace { from, to }, &[pointer])
            }
            "sdot2" | "udot2" | "sdot4" | "udot4" | "sdot8" | "udot8" => self.dot(name, call),
            "qsad.pk.u16.u8" => self.sliding_distances(GpuOp::SadU8, call),
            "mqsad.pk.u16.u8" => self.sliding_distances(GpuOp::MaskedSadU8, call),
            "cvt.pk.u8" => self.pack_byte(call),
            "cvt.f32.fp8" | "cvt.f32.bf8" | "cvt.pk.f32.fp8" | "cvt.pk.f32.bf8" => {
                self.widen_float8(name, call)
            }
            "cvt.pk.fp8" | "cvt.pk.bf8" => self.narrow_to_float8(name, call),
            "fdot2" => self.float_dot(call),
            "cvt.pkrtz" => {
                let [low, high] = call.arguments()?;
                let pair = |format| Type::Vector(2, Scalar::Float(format));
                let floats = self.gather(pair(Format::Float), [low.slot, high.slot])?;
                let op = FloatOp::ConvertTowardZero(Format::Half);
                self.map(pair(Format::Half), self.float(op, Format::Float, call.math), &[&floats])
            }
            "atomic.inc" => self.atomic_with_order("uinc_wrap", call),
            "atomic.dec" => self.atomic_with_order("udec_wrap", call),
            "ds.fadd" | "ds.fmin" | "ds.fmax" => self.atomic_with_order(&name["ds.".len()..], call),
            "global.atomic.fadd" | "global.atomic.fmin" | "global.atomic.fmax"
            | "flat.atomic.fadd" | "flat.atomic.fmin" | "flat.atomic.fmax" => {
                self.native_atomic(&name[name.len() - "fadd".len()..], call)
            }
            _ => self.wave_intrinsic(name, call),
        }
    }

    pub fn clock(&mut self) -> Parsed<Operand> {
        let time = self.fresh(Type::int(64))?;
        self.push(Op::Clock(time.slot));
        Ok(time)
    }

    fn id(&mut self, name: &str) -> Parsed<Operand> {
        let id = self.fresh(Type::int(32))?;
        let axis = ['x', 'y'].iter().position(|&it| name.ends_with(it)).unwrap_or(2);
        self.push(match name.starts_with("workitem") {
            true => Op::ItemId { result: id.slot, axis },
            false => Op::GroupId { result: id.slot, axis },
        });
        Ok(id)
    }

    /// DPC++'s pointer to the three words of the launch's global offset, which is always zero.
    fn global_offset(&mut self, call: &Intrinsic) -> Parsed<Operand> {
        if call.ty == Type::pointer(Space::Constant) {
            return Ok(self.constant_pointer(Symbol::Zeros));
        }
        let [words, zero, bytes, volatile] = [(3, 32), (0, 8), (12, 64), (0, 1)]
            .map(|(value, bits)| self.integer(value, Width(bits)));
        let offset = self.allocate(&Type::int(32), words.slot, 4)?;
        let arguments = vec![offset.clone(), zero, bytes, volatile];
        self.intrinsic(&Intrinsic { name: "memset", ty: Type::Void, arguments, math: call.math })?;
        Ok(offset)
    }

    fn constant_pointer(&mut self, symbol: Symbol) -> Operand {
        Operand { ty: Type::pointer(Space::Constant), slot: self.symbol(symbol) }
    }

    fn argument_pointer(&mut self, symbol: Symbol) -> Operand {
        self.kernel.program.modern_hidden_arguments = self.module.code_object_version() >= 500;
        self.constant_pointer(symbol)
    }

    fn in_aperture(&mut self, aperture: u64, call: &Intrinsic) -> Parsed<Operand> {
        let [pointer] = call.arguments()?;
        let high_half = Pure::Splice { to: 0, from: 32, width: WORD };
        let high_half = self.temporary(high_half, &[Slot::ZERO, pointer.pointer()?.slot])?;
        let expected = self.integer((aperture >> 32).into(), WORD).slot;
        let slot = self.temporary(Pure::compare(Predicate::Eq, WORD), &[high_half, expected])?;
        Ok(Operand { ty: Type::int(1), slot })
    }

    fn gpu_arithmetic(&mut self, op: GpuOp, call: &Intrinsic) -> Parsed<Operand> {
        let word = Type::int(32);
        if call.arguments.len() != op.operands() || call.arguments.iter().any(|it| it.ty != word) {
            return call.unknown_form();
        }
        let result = self.map(word, Pure::Gpu(op), &call.arguments.iter().collect::<Vec<_>>())?;
        match op {
            GpuOp::PackSigned | GpuOp::PackUnsigned => self.reinterpret(&result, call.ty.clone()),
            _ => Ok(result),
        }
    }

    /// Four distances of 16 bits, each from a window that starts one byte further on.
    fn sliding_distances(&mut self, distance: GpuOp, call: &Intrinsic) -> Parsed<Operand> {
        let [bytes, reference, addends] = call.arguments()?;
        let field = |to, from, bits| Pure::Splice { to, from, width: Width(bits) };
        let slot = (0..4).try_fold(Slot::ZERO, |all, index| {
            let window = self.temporary(field(0, 8 * index, 32), &[Slot::ZERO, bytes.int()?])?;
            let addend = self.temporary(field(0, 16 * index, 16), &[Slot::ZERO, addends.int()?])?;
            let sum = self.temporary(Pure::Gpu(distance), &[window, reference.int()?, addend])?;
            self.temporary(field(16 * index, 0, 16), &[all, sum])
        })?;
        Ok(Operand { ty: Type::int(64), slot })
    }

    /// The manual says neither how it rounds nor that it saturates, so only a whole byte is exact.
    fn pack_byte(&mut self, call: &Intrinsic) -> Parsed<Operand> {
        let ([value, index, word], byte) = (call.arguments()?, Width(8));
        let [to_byte, to_float, equal] = [
            FloatOp::ToInt { width: byte, signed: false, saturate: true },
            FloatOp::FromInt { width: byte, signed: false, non_negative: false },
            FloatOp::Compare(1),
        ]
        .map(|op| self.float(op, Format::Float, FastMath::default()));
        let nearby = self.temporary(to_byte, &[value.slot])?;
        let whole = self.temporary(to_float, &[nearby])?;
        let is_exact = self.temporary(equal, &[whole, value.slot])?;
        let (open, three) = (self.open(Type::int(8))?.slot, self.integer(3, WORD).slot);
        let packed = self.temporary(Pure::Select, &[is_exact, nearby, open])?;
        // Rotating brings the chosen byte to the bottom and back.
        let bits = self.temporary(Pure::integer(IntOp::Shl, WORD), &[index.int()?, three])?;
        let down =
            self.temporary(Pure::integer(IntOp::FShr, WORD), &[word.int()?, word.slot, bits])?;
        let merged =
            self.temporary(Pure::Splice { to: 0, from: 0, width: byte }, &[down, packed])?;
        let slot = self.temporary(Pure::integer(IntOp::FShl, WORD), &[merged, merged, bits])?;
        Ok(Operand { ty: Type::int(32), slot })
    }

    /// `name` ends in the number of products.
    fn dot(&mut self, name: &str, call: &Intrinsic) -> Parsed<Operand> {
        let [a, b, addend, clamp] = call.arguments()?;
        let (a, b) = (self.reinterpret(a, Type::int(32))?, self.reinterpret(b, Type::int(32))?);
        let bits = 32 / name["sdot".len()..].parse().unwrap_or(1);
        let op =
            GpuOp::Dot { bits, signed: name.starts_with('s'), clamp: self.immediate(clamp)? != 0 };
        self.map(Type::int(32), Pure::Gpu(op), &[&a, &b, addend])
    }

    /// The hardware's rounding of the sum is not documented, so the result is open, clamped or not.
    fn float_dot(&mut self, call: &Intrinsic) -> Parsed<Operand> {
        let [a, b, addend, _clamp] = call.arguments()?;
        let floats = Type::Vector(2, Scalar::Float(Format::Float));
        let widen = self.float(FloatOp::Convert(Format::Float), Format::Half, call.math);
        let (a, b) = (self.map(floats.clone(), widen, &[a])?, self.map(floats, widen, &[b])?);
        let math = FastMath { reassociate: true, ..call.math };
        let fma = self.float(FloatOp::Fma, Format::Float, math);
        let mut pairs = a.leaves().zip(b.leaves());
        let slot = pairs.try_fold(addend.slot, |sum, (a, b)| self.temporary(fma, &[a, b, sum]))?;
        Ok(Operand { ty: addend.ty.clone(), slot })
    }

    /// Only system scope has a fixed number. LLVM upgrades the others to agent scope.
    fn atomic_with_order(&mut self, operation: &str, call: &Intrinsic) -> Parsed<Operand> {
        let [pointer, value, order, scope, _volatile] = call.arguments()?;
        let scope = if self.immediate(scope)? == 1 { Scope::System } else { Scope::Agent };
        let order = match self.immediate(order)? {
            0..=2 => Order::Relaxed,
            4 => Order::Acquire,
            5 => Order::Release,
            6 => Order::AcqRel,
            _ => Order::SeqCst,
        };
        let target = self.target(pointer, &value.ty, BufferUser::Store)?;
        self.modify(operation, &target, value, Atomicity::new(order, scope), None)
    }

    fn native_atomic(&mut self, operation: &str, call: &Intrinsic) -> Parsed<Operand> {
        let [pointer, given] = call.arguments()?;
        // The intrinsics for a pair of `bfloat` are older than that type.
        let value = &match given.ty {
            Type::Vector(2, Scalar::Int(_)) => {
                self.reinterpret(given, Type::Vector(2, Scalar::Float(Format::BFloat)))?
            }
            _ => given.clone(),
        };
        let target = self.target(pointer, &value.ty, BufferUser::Store)?;
        let old = self.modify(operation, &target, value, native_atomicity(&value.ty), None)?;
        self.reinterpret(&old, given.ty.clone())
    }
}
