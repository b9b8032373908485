//! Accesses through a buffer resource or a fat pointer, and loads to LDS. An access first finds each
//! lane's global address, and is then an ordinary one of the lanes that are in range.

use wavesmith_device::{AccessOp, Atomicity, Semantics};

use super::intrinsic::Intrinsic;
use super::memory::{Target, access, atomicrmw_name, native_atomicity};
use super::{Lowering, Operand};
use crate::arith::{Pure, Space, Value, Width};
use crate::error::{Parsed, unsupported};
use crate::program::{BufferAddress, BufferSpan, BufferUser, CrossLane, Op, Slot, TexelAddress};
use crate::types::{Scalar, Type};

const WORD: Width = Width(32);

impl Lowering<'_> {
    /// Where an access of a `ty` through `pointer` goes.
    pub fn target(&mut self, pointer: &Operand, ty: &Type, user: BufferUser) -> Parsed<Target> {
        if pointer.ty != Type::FatPointer {
            return Ok(Target { pointer: pointer.clone(), in_range: None });
        }
        self.locate(pointer.slot.plus(1), BufferAddress::raw(pointer.slot), ty, user)
    }

    fn locate(
        &mut self,
        resource: Slot,
        address: BufferAddress,
        ty: &Type,
        user: BufferUser,
    ) -> Parsed<Target> {
        let (pointer, in_range) =
            (self.fresh(Type::pointer(Space::Global))?, self.fresh(Type::int(1))?.slot);
        let span =
            Box::new(BufferSpan { resource, address, size: ty.stored_size() as usize, user });
        self.push(Op::Locate { pointer: pointer.slot, in_range, span });
        Ok(Target { pointer, in_range: Some(in_range) })
    }

    /// Out of range, a load gives zero. The manual does not say what an atomic returns.
    pub fn push_access(&mut self, target: &Target, op: Op) {
        let Some(mask) = target.in_range else { return self.push(op) };
        match &op {
            Op::Load { result, access } => {
                (0..access.fields.len())
                    .for_each(|leaf| self.emit(result.plus(leaf), Pure::Copy, []));
            }
            Op::Atomic { result, access, .. } => {
                let success = (access.op == AccessOp::CompareExchange).then_some(Width(1));
                for (leaf, width) in
                    access.fields.iter().map(|it| it.width).chain(success).enumerate()
                {
                    let open = self.literal(Value::open(0, width));
                    self.emit(result.plus(leaf), Pure::Copy, [open]);
                }
            }
            _ => {}
        }
        self.push(Op::Masked { mask, op: Box::new(op) });
    }

    pub fn make_resource(&mut self, call: &Intrinsic) -> Parsed<Operand> {
        let [base, stride, records, flags] = call.arguments()?;
        let fields = [(base, 0, 48), (stride, 48, 16), (records, 64, 32), (flags, 96, 32)];
        let slot = fields.into_iter().try_fold(Slot::ZERO, |resource, (field, to, bits)| {
            let Type::Scalar(_) = field.ty else { return call.unknown_form() };
            self.temporary(
                Pure::Splice { to, from: 0, width: Width(bits) },
                &[resource, field.slot],
            )
        })?;
        match call.ty {
            Type::FatPointer => self.gather(Type::FatPointer, [Slot::ZERO, slot]),
            _ => Ok(Operand { ty: Type::Scalar(Scalar::RESOURCE), slot }),
        }
    }

    fn resource(&mut self, operand: &Operand, call: &Intrinsic) -> Parsed<Slot> {
        match operand.ty {
            Type::Scalar(Scalar::RESOURCE) | Type::Vector(4, Scalar::Int(WORD)) => {
                Ok(self.reinterpret(operand, Type::Scalar(Scalar::RESOURCE))?.slot)
            }
            _ => call.unknown_form(),
        }
    }

    pub fn scalar_buffer_load(&mut self, call: &Intrinsic) -> Parsed<Operand> {
        let [resource, offset, _cache_policy] = call.arguments()?;
        let resource = self.cross_lane(CrossLane::Uniform, resource.ty.clone(), &[resource])?;
        let resource = self.resource(&resource, call)?;
        let target = self.locate(
            resource,
            BufferAddress::raw(offset.int()?),
            &call.ty,
            BufferUser::ScalarLoad,
        )?;
        self.load_at(&target, call.ty.clone())
    }

    /// `family` is the name up to `buffer`, such as `raw.ptr.` or `struct.t`, and `operation` the rest.
    pub fn buffer(&mut self, family: &str, operation: &str, call: &Intrinsic) -> Parsed<Operand> {
        let data = match operation {
            "atomic.cmpswap" => 2,
            _ => usize::from(!operation.starts_with("load")),
        };
        let Some((data, [resource, rest @ .., _cache_policy])) =
            call.arguments.split_at_checked(data)
        else {
            return call.unknown_form();
        };
        let is_typed = family.ends_with('t');
        let (lds, rest, last) = match rest {
            [lds, size, rest @ .., offset] if operation == "load.lds" => {
                (Some([lds, size]), rest, self.immediate(offset)?)
            }
            [rest @ .., format] if is_typed => (None, rest, self.immediate(format)?),
            _ => (None, rest, 0),
        };
        let (index, offset, scalar_offset) = match (family.starts_with("struct"), rest) {
            (true, [index, offset, scalar]) => (Some(index.int()?), offset.int()?, scalar.int()?),
            (false, [offset, scalar]) => (None, offset.int()?, scalar.int()?),
            _ => return call.unknown_form(),
        };
        let resource = self.resource(resource, call)?;
        let address = BufferAddress { index, offset, scalar_offset, immediate: 0 };
        if let Some([lds, size]) = lds {
            let (address, ty) =
                (BufferAddress { immediate: last as u32, ..address }, self.lds_data(size, call)?);
            let target = self.locate(resource, address, &ty, BufferUser::Intrinsic)?;
            return self.copy_to_lds(&target, ty, lds, last as u32);
        }
        let element = |ty: &Type| {
            let channels = ty.leaves().min(4) as usize;
            (
                TexelAddress::Element { address, typed: is_typed.then_some(last as u8), channels },
                (1 << channels) - 1,
            )
        };
        match (operation, is_typed, data) {
            ("load", true, []) | ("load.format", false, []) => {
                let (address, dmask) = element(&call.ty);
                self.load_texel(resource, address, dmask, call)
            }
            ("store", true, [value]) | ("store.format", false, [value]) => {
                let (address, dmask) = element(&value.ty);
                self.store_texel(resource, address, value, dmask, call)
            }
            ("load", ..) => {
                let result = self.fresh(call.ty.clone())?;
                self.move_elements(AccessOp::Load, resource, address, &result).map(|()| result)
            }
            ("store", _, [value]) => {
                self.move_elements(AccessOp::Store, resource, address, value)?;
                self.fresh(Type::Void)
            }
            (_, false, [value, ..]) if let Some(operation) = operation.strip_prefix("atomic.") => {
                let target = self.locate(resource, address, &value.ty, BufferUser::Intrinsic)?;
                self.buffer_atomic(operation, &target, data, call)
            }
            _ => unsupported(format!("intrinsic llvm.{}", call.name)),
        }
    }

    /// The range of each element is checked by itself, as that of each dword is in the hardware.
    fn move_elements(
        &mut self,
        op: AccessOp,
        resource: Slot,
        address: BufferAddress,
        value: &Operand,
    ) -> Parsed<()> {
        let Some(element) = value.ty.element().filter(|it| it.width().0.is_multiple_of(8)) else {
            return unsupported(format!("form of {}", self.body.operation));
        };
        let ty = Type::Scalar(element);
        for (immediate, slot) in (0..).step_by(element.width().bytes()).zip(value.leaves()) {
            let target = self.locate(
                resource,
                BufferAddress { immediate, ..address },
                &ty,
                BufferUser::Intrinsic,
            )?;
            self.move_at(op, &target, &ty, slot)?;
        }
        Ok(())
    }

    fn buffer_atomic(
        &mut self,
        operation: &str,
        target: &Target,
        data: &[Operand],
        call: &Intrinsic,
    ) -> Parsed<Operand> {
        data.iter()
            .try_for_each(|it| if it.ty == call.ty { Ok(()) } else { call.unknown_form() })?;
        let atomicity = native_atomicity(&call.ty);
        let [desired, expected] = data else {
            return self.modify(atomicrmw_name(operation), target, &data[0], atomicity, None);
        };
        let Type::Scalar(_) = call.ty else { return call.unknown_form() };
        let semantics =
            Semantics::Atomic(Atomicity { failure: Some(atomicity.order), ..atomicity });
        let pair = self.exchange_if_equal(target, [expected, desired], semantics, None)?;
        Ok(Operand { ty: call.ty.clone(), ..pair })
    }

    /// A plain load into `slot`, or a store from it, at any alignment.
    pub fn move_at(&mut self, op: AccessOp, target: &Target, ty: &Type, slot: Slot) -> Parsed<()> {
        let access = access(op, &target.pointer, ty, Semantics::Plain, Some(1))?;
        let op = match op {
            AccessOp::Load => Op::Load { result: slot, access },
            _ => Op::Store { value: slot, access },
        };
        self.push_access(target, op);
        Ok(())
    }

    fn load_at(&mut self, target: &Target, ty: Type) -> Parsed<Operand> {
        let result = self.fresh(ty)?;
        self.move_at(AccessOp::Load, target, &result.ty, result.slot).map(|()| result)
    }

    /// `global.load.lds` and `load.to.lds`.
    pub fn load_to_lds(&mut self, call: &Intrinsic) -> Parsed<Operand> {
        let [source, lds, size, offset, _cache_policy] = call.arguments()?;
        let (ty, immediate) = (self.lds_data(size, call)?, self.immediate(offset)? as u32);
        let target = if source.ty == Type::FatPointer {
            let address = BufferAddress { immediate, ..BufferAddress::raw(source.slot) };
            self.locate(source.slot.plus(1), address, &ty, BufferUser::Intrinsic)?
        } else {
            Target { pointer: self.advanced(source, offset.int()?, 1)?, in_range: None }
        };
        self.copy_to_lds(&target, ty, lds, immediate)
    }

    fn lds_data(&self, size: &Operand, call: &Intrinsic) -> Parsed<Type> {
        match self.immediate(size)? {
            bytes @ (1 | 2 | 4) => Ok(Type::int(8 * bytes as u32)),
            _ => call.unknown_form(),
        }
    }

    /// Each lane has a dword of LDS. What a narrower load leaves in the rest of it is not documented.
    fn copy_to_lds(
        &mut self,
        source: &Target,
        ty: Type,
        lds: &Operand,
        offset: u32,
    ) -> Parsed<Operand> {
        let (width, loaded) =
            (Width::of_bytes(ty.stored_size() as usize), self.load_at(source, ty)?);
        let rest = self.literal(Value::open(0, WORD));
        let value = self.temporary(Pure::Splice { to: 0, from: 0, width }, &[rest, loaded.slot])?;
        let base = self.cross_lane(CrossLane::Uniform, lds.ty.clone(), &[lds])?;
        let (lane, offset) = (
            self.cross_lane(CrossLane::LaneId, Type::int(32), &[])?,
            self.integer(offset.into(), WORD),
        );
        let start = self.advanced(&base, offset.slot, 1)?;
        let own = self.advanced(&start, lane.slot, WORD.bytes() as u64)?;
        let access = access(AccessOp::Store, &own, &Type::int(32), Semantics::Plain, None)?;
        self.effect(Op::Store { value, access })
    }

    /// `pointer` plus a signed 32-bit `index` times `stride`.
    fn advanced(&mut self, pointer: &Operand, index: Slot, stride: u64) -> Parsed<Operand> {
        let offset = Pure::Offset {
            pointer: pointer.pointer()?.space.width(),
            index: WORD,
            stride,
            no_signed_wrap: false,
        };
        Ok(Operand {
            ty: pointer.ty.clone(),
            slot: self.temporary(offset, &[pointer.slot, index])?,
        })
    }
}
