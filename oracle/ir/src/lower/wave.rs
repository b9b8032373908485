//! The `llvm.amdgcn` intrinsics that work between the lanes of a wave.

use wavesmith_gpu::MAX_LANES;

use super::intrinsic::{Intrinsic, float_op};
use super::{Lowering, Operand};
use crate::arith::{FastMath, Float, FloatOp, IntOp, Predicate, Pure, Value, Width};
use crate::error::{Parsed, unsupported};
use crate::program::{CrossLane, Dpp, Op, Slot};
use crate::types::{Scalar, Type};

const WORD: Width = Width(32);

impl Lowering<'_> {
    pub fn wave_intrinsic(&mut self, name: &str, call: &Intrinsic) -> Parsed<Operand> {
        use CrossLane::{BackwardPermute, Ballot, InverseBallot, Permute, ReadFirstLane, ReadLane};
        let ty = call.ty.clone();
        match name {
            "wavefrontsize" => self.cross_lane(CrossLane::WaveSize, ty, &[]),
            "ballot" => self.cross_lane(Ballot, ty, &call.arguments::<1>()?),
            "icmp" | "fcmp" => self.ballot_of_comparison(call),
            "inverse.ballot" => self.cross_lane(InverseBallot, ty, &call.arguments::<1>()?),
            "readfirstlane" => self.cross_lane(ReadFirstLane, ty, &call.arguments::<1>()?),
            "readlane" => self.cross_lane(ReadLane, ty, &call.arguments::<2>()?),
            "writelane" => {
                let [value, index, old] = call.arguments()?;
                let lane = self.cross_lane(CrossLane::LaneId, Type::int(32), &[])?;
                // The instruction reads only enough bits to name a lane.
                let size = self.cross_lane(CrossLane::WaveSize, Type::int(32), &[])?;
                let one = self.integer(1, WORD);
                let last = self.integer_op(IntOp::Sub, &[&size, &one])?;
                let index = self.integer_op(IntOp::And, &[index, &last])?;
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
            "permlane16.swap" => self.swap_rows(16, call),
            "permlane32.swap" => self.swap_rows(32, call),
            "wave.shuffle" => self.cross_lane(
                CrossLane::Shuffle { zero_if_inactive: true },
                ty,
                &call.arguments::<2>()?,
            ),
            "permlane16" | "permlanex16" => self.permute_row(name == "permlanex16", call),
            "permlane16.var" | "permlanex16.var" => {
                self.permute_row(name == "permlanex16.var", call)
            }
            "permlane64" => self.other_half(call),
            "mov.dpp8" => self.permute_octet(call),
            "update.dpp" => {
                let [old, source, settings @ ..] = call.arguments::<6>()?;
                let is_undefined = |it| matches!(it, Slot::Constant(at) if self.kernel.program.constants[at as usize].is_some_and(|it| !it.is_exact()));
                let old =
                    if old.leaves().all(is_undefined) { self.leftover(&ty)? } else { old.clone() };
                self.cross_lane(self.dpp(settings)?, ty, &[source, &old])
            }
            "mov.dpp" => {
                let [source, settings @ ..] = call.arguments::<5>()?;
                let old = self.leftover(&ty)?;
                self.cross_lane(self.dpp(settings)?, ty, &[source, &old])
            }
            "wqm.vote" => {
                let votes =
                    self.cross_lane(Ballot, Type::int(MAX_LANES as u32), &call.arguments::<1>()?)?;
                let quads = self.integer_op(IntOp::WholeQuads, &[&votes])?;
                self.cross_lane(InverseBallot, ty, &[&quads])
            }
            "s.wqm" | "s.quadmask" => {
                let mask = self.cross_lane(CrossLane::Uniform, ty, &call.arguments::<1>()?)?;
                let op = if name == "s.wqm" { IntOp::WholeQuads } else { IntOp::QuadMask };
                self.integer_op(op, &[&mask])
            }
            "s.bitreplicate" => {
                let bits =
                    self.cross_lane(CrossLane::Uniform, Type::int(32), &call.arguments::<1>()?)?;
                let [even, three] = [u64::MAX / 3, 3].map(|it| self.integer(it.into(), Width(64)));
                let spread =
                    self.map(ty, Pure::integer(IntOp::PDep, Width(64)), &[&bits, &even])?;
                self.integer_op(IntOp::Mul, &[&spread, &three])
            }
            // A caller would make the lanes active again. `wqm.demote` is left out, because it has a
            // meaning only in a pixel shader, which always becomes part of a kernel here.
            "kill" if self.body.is_in_kernel => {
                self.effect(Op::Kill { unless: call.arguments::<1>()?[0].int()? })
            }
            "ps.live" | "live.mask" => Ok(self.integer(1, Width(1))),
            "set.inactive" => self.set_inactive(call),
            "strict.wwm" | "wwm" => self.whole_wave_result(call),
            "wqm" | "softwqm" | "strict.wqm" => self.whole_quad_result(call),
            _ => unsupported(format!("intrinsic llvm.{}", call.name)),
        }
    }

    /// Swaps the odd rows of the first operand with the even rows of the second, and gives both.
    fn swap_rows(&mut self, row: u8, call: &Intrinsic) -> Parsed<Operand> {
        let [first, second, _fetch_inactive, _bound_control] = call.arguments()?;
        let mut swapped = |own, other, receives_in_odd_rows| {
            let function = CrossLane::SwapRows { row, receives_in_odd_rows };
            Ok(self.cross_lane(function, Type::int(32), &[other, own])?.slot)
        };
        let slots: [Parsed<Slot>; 2] =
            [swapped(first, second, true), swapped(second, first, false)];
        self.gather(call.ty.clone(), slots.into_iter().collect::<Parsed<Vec<_>>>()?)
    }

    /// What a lane keeps if a DPP move with no old value does not write it: whatever its register
    /// held. Clang spells that `poison`, yet the wave scans of libraries pass it on as `noundef`.
    fn leftover(&mut self, ty: &Type) -> Parsed<Operand> {
        let widths = ty.fields().into_iter().map(|it| it.width);
        let leaves =
            Vec::from_iter(widths.map(|it| self.literal(Value::open(Value::undef(it).bits, it))));
        self.gather(ty.clone(), leaves)
    }

    pub fn cross_lane(
        &mut self,
        op: CrossLane,
        ty: Type,
        operands: &[&Operand],
    ) -> Parsed<Operand> {
        let fits = |it: &&Operand| matches!(it.ty, Type::Scalar(_)) || it.ty == ty;
        let Some(width) = ty.element().map(Scalar::width).filter(|_| operands.iter().all(fits))
        else {
            return unsupported(format!("form of {}", self.body.operation));
        };
        let result = self.fresh(ty)?;
        for (leaf, result) in result.leaves().enumerate() {
            let operands =
                [0, 1].map(|index| operands.get(index).map_or(Slot::ZERO, |it| it.leaf(leaf)));
            self.push(Op::CrossLane { result, function: op, operands, width, is_open: false });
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
        let exec = self.cross_lane(CrossLane::Ballot, Type::int(MAX_LANES as u32), &[&always])?;
        let part = self.integer_op(IntOp::LShr, &[&exec, first_lane])?;
        self.resize(&part, call.ty.clone())
    }

    pub fn reduce_wave(&mut self, name: &str, call: &Intrinsic) -> Parsed<Operand> {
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
}
