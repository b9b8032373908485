//! The `llvm.amdgcn` intrinsics, apart from images and plain floating-point functions.

use wavesmith_device::{Atomicity, Order, PRIVATE_APERTURE, SHARED_APERTURE, Scope, Waivers};
use wavesmith_gpu::WAVE_SIZE;

use super::intrinsic::{Intrinsic, float_op};
use super::{Lowering, Operand};
use crate::arith::{
    FastMath, Float, FloatOp, Format, GpuOp, IntOp, Predicate, Pure, Space, Value, Width,
};
use crate::error::{Parsed, unsupported};
use crate::program::{CrossLane, Dpp, Op, Slot, Symbol};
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
        match name {
            "workitem.id.x" | "workitem.id.y" | "workitem.id.z" | "workgroup.id.x"
            | "workgroup.id.y" | "workgroup.id.z" => self.id(name),
            "dispatch.ptr" => Ok(self.constant_pointer(Symbol::DispatchPacket)),
            "kernarg.segment.ptr" => Ok(self.argument_pointer(Symbol::Arguments)),
            "implicitarg.ptr" => Ok(self.argument_pointer(Symbol::HiddenArguments)),
            "implicit.offset" => self.global_offset(call),
            "wavefrontsize" => Ok(self.integer(WAVE_SIZE as u128, WORD)),
            "struct.buffer.load.format" => self.load_element(call),
            "s.memtime" | "s.memrealtime" => self.clock(),
            // A program cannot rely on where its wave runs or on the hardware's state.
            "s.getreg" => {
                Ok(Operand { ty: Type::int(32), slot: self.literal(Value::open(0, WORD)) })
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

    fn wave_intrinsic(&mut self, name: &str, call: &Intrinsic) -> Parsed<Operand> {
        use CrossLane::{BackwardPermute, Ballot, InverseBallot, Permute, ReadFirstLane, ReadLane};
        let ty = call.ty.clone();
        match name {
            "ballot" => self.cross_lane(Ballot, ty, &call.arguments::<1>()?),
            "icmp" | "fcmp" => self.ballot_of_comparison(call),
            "inverse.ballot" => self.cross_lane(InverseBallot, ty, &call.arguments::<1>()?),
            "readfirstlane" => self.cross_lane(ReadFirstLane, ty, &call.arguments::<1>()?),
            "readlane" => self.cross_lane(ReadLane, ty, &call.arguments::<2>()?),
            "writelane" => {
                let [value, index, old] = call.arguments()?;
                let lane = self.cross_lane(CrossLane::LaneId, Type::int(32), &[])?;
                // The instruction reads only enough bits to name a lane.
                let index = self.resize(index, Type::int(WAVE_SIZE.ilog2()))?;
                let equal = Pure::compare(Predicate::Eq, WORD);
                let is_target = self.map(Type::int(1), equal, &[&lane, &index])?;
                self.map(old.ty.clone(), Pure::Select, &[&is_target, value, old])
            }
            "mbcnt.lo" | "mbcnt.hi" => {
                let [mask, addend] = call.arguments()?;
                let first_lane = if name == "mbcnt.lo" { 0 } else { 32 };
                let count = self.cross_lane(CrossLane::CountBelow { first_lane }, ty, &[mask])?;
                self.integer_op(IntOp::Add, &[&count, addend])
            }
            "ds.permute" | "ds.bpermute" => {
                let [address, value] = call.arguments()?;
                let function = if name == "ds.permute" { Permute } else { BackwardPermute };
                self.cross_lane(function, ty, &[value, address])
            }
            "ds.swizzle" => {
                let [value, pattern] = call.arguments()?;
                self.cross_lane(CrossLane::Swizzle(self.immediate(pattern)? as u16), ty, &[value])
            }
            "wave.shuffle" => {
                let ([value, lane], two) = (call.arguments()?, self.integer(2, WORD));
                let address = self.integer_op(IntOp::Shl, &[lane, &two])?;
                self.cross_lane(BackwardPermute, ty, &[value, &address])
            }
            "update.dpp" => {
                let [old, source, settings @ ..] = call.arguments::<6>()?;
                self.cross_lane(self.dpp(settings)?, ty, &[source, old])
            }
            "mov.dpp" => {
                let [source, settings @ ..] = call.arguments::<5>()?;
                let width = ty.element().map_or(WORD, Scalar::width);
                let old =
                    Operand { ty: Type::int(width.0), slot: self.literal(Value::undef(width)) };
                self.cross_lane(self.dpp(settings)?, ty, &[source, &old])
            }
            _ => unsupported(format!("intrinsic llvm.{}", call.name)),
        }
    }

    fn cross_lane(&mut self, op: CrossLane, ty: Type, operands: &[&Operand]) -> Parsed<Operand> {
        let fits = |it: &&Operand| matches!(it.ty, Type::Scalar(_)) || it.ty == ty;
        let Some(width) = ty.element().map(Scalar::width).filter(|_| operands.iter().all(fits))
        else {
            return unsupported(format!("form of {}", self.body.operation));
        };
        let result = self.fresh(ty)?;
        for (leaf, result) in result.leaves().enumerate() {
            let operands =
                [0, 1].map(|index| operands.get(index).map_or(Slot::ZERO, |it| it.leaf(leaf)));
            self.push(Op::CrossLane { result, function: op, operands, width });
        }
        Ok(result)
    }

    fn dpp(&self, [control, rows, banks, bound]: [&Operand; 4]) -> Parsed<CrossLane> {
        Ok(CrossLane::Dpp(Dpp {
            control: self.immediate(control)?,
            rows: self.immediate(rows)?,
            banks: self.immediate(banks)?,
            zero_if_invalid: self.immediate(bound)? != 0,
        }))
    }

    fn ballot_of_comparison(&mut self, call: &Intrinsic) -> Parsed<Operand> {
        let [a, b, predicate] = call.arguments()?;
        b.require(&a.ty)?;
        let number = self.immediate(predicate)? as u8;
        let function = match (a.ty.element(), Predicate::from_repr(number)) {
            (Some(Scalar::Float(format)), _) if number < 16 => {
                self.float(FloatOp::Compare(number), format, call.math)
            }
            (Some(Scalar::Int(width)), Some(predicate)) => Pure::compare(predicate, width),
            _ => return call.unknown_form(),
        };
        let holds = self.map(Type::int(1), function, &[a, b])?;
        self.cross_lane(CrossLane::Ballot, call.ty.clone(), &[&holds])
    }

    pub fn read_exec(&mut self, call: &Intrinsic) -> Parsed<Operand> {
        let [first_lane] = call.arguments()?;
        let always = self.integer(1, Width(1));
        let exec = self.cross_lane(CrossLane::Ballot, Type::int(WAVE_SIZE as u32), &[&always])?;
        let part = self.integer_op(IntOp::LShr, &[&exec, first_lane])?;
        self.resize(&part, call.ty.clone())
    }

    fn reduce_wave(&mut self, name: &str, call: &Intrinsic) -> Parsed<Operand> {
        let [value, _strategy] = call.arguments()?;
        // `sub` subtracts every lane from zero, so it is the negated sum.
        let combine = match (value.ty.element(), name) {
            (Some(Scalar::Int(width)), _) => {
                let op = match name {
                    "min" => IntOp::SMin,
                    "max" => IntOp::SMax,
                    "sub" => IntOp::Add,
                    _ => name.parse().or_else(|_| call.unknown_form())?,
                };
                Pure::integer(op, width)
            }
            (Some(Scalar::Float(format)), "fmin" | "fmax")
                if let Some(op) = float_op(name, None) =>
            {
                self.float(op, format, call.math)
            }
            (Some(Scalar::Float(format)), "fadd" | "fsub") => {
                self.float(FloatOp::FAdd, format, FastMath { reassociate: true, ..call.math })
            }
            _ => return call.unknown_form(),
        };
        let result = self.cross_lane(CrossLane::Reduce(combine), value.ty.clone(), &[value])?;
        let zero = Operand { ty: value.ty.clone(), slot: Slot::ZERO };
        match (name, combine) {
            ("sub", _) => self.integer_op(IntOp::Sub, &[&zero, &result]),
            ("fsub", Pure::Float(sum)) => {
                let subtract = Pure::Float(Float { op: FloatOp::FSub, ..sum });
                self.map(value.ty.clone(), subtract, &[&zero, &result])
            }
            _ => Ok(result),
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
        self.modify(operation, pointer, value, Atomicity::new(order, scope), None)
    }

    /// These intrinsics ask for the hardware instruction, so they waive what it cannot do.
    fn native_atomic(&mut self, operation: &str, call: &Intrinsic) -> Parsed<Operand> {
        let [pointer, value] = call.arguments()?;
        let ignore_denormal_mode = value.ty == Type::Scalar(Scalar::Float(Format::Float));
        let waivers =
            Waivers { no_fine_grained_memory: true, ignore_denormal_mode, ..Waivers::default() };
        let atomicity = Atomicity { waivers, ..Atomicity::new(Order::Relaxed, Scope::Agent) };
        self.modify(operation, pointer, value, atomicity, None)
    }
}
