//! One wave's control: its calls, and which lanes run which block next.
//!
//! Lanes that take an edge wait at the edge's rank. When the running lanes leave their block, those
//! of the lowest rank run next, together. A call ends when all its lanes have returned. Lanes that
//! call different functions through a pointer take turns, lowest lane first.

use std::cell::{Cell, RefCell};

use wavesmith_device::{
    Device, EventKind, Fault, FaultKind, LaneMask, Shape, Site, Status, Stop, Wave, WaveId,
};
use wavesmith_gpu::Generation;

use super::Result;
use super::frame::{Frame, Waiting};
use super::private::Private;
use super::register::{Active, Register};
use crate::Guide;
use crate::arith::{Value, Width};
use crate::program::{CallTarget, Edge, Invocation, Op, Program, Slot};

const MAX_CALL_DEPTH: usize = 256;

/// What the waves of a dispatch share, apart from the device.
pub(super) struct Dispatch<'p> {
    pub program: &'p Program,
    pub constants: Vec<Register>,
    /// The leaves of the kernel's arguments.
    pub arguments: Vec<Value>,
    /// The bytes of private memory before the first alloca.
    pub displacement: usize,
    pub guide: Option<&'p RefCell<dyn Guide + 'p>>,
    pub relied_on_open_value: Cell<Option<Site>>,
    pub computed_with_undefined: Cell<bool>,
}

/// A call that has not returned.
struct Caller<'p> {
    frame: Frame<'p>,
    invocation: &'p Invocation,
    /// The operations that follow the call within its instruction.
    rest: &'p [Op],
    /// The lanes that have yet to call another function.
    waiting: LaneMask,
}

pub(super) struct Interpreter<'p> {
    pub dispatch: &'p Dispatch<'p>,
    /// The time that the guide has planned for the access that the wave is waiting to make.
    pub due: Option<u64>,
    pub id: WaveId,
    pub generation: Generation,
    pub frame: Frame<'p>,
    callers: Vec<Caller<'p>>,
    /// For each routine, the registers of its last call, to be used again.
    spare_locals: Vec<Vec<Register>>,
    pub private: Private,
    /// The lanes that have stored out of a fat pointer's range.
    pub dropped_stores: LaneMask,
    /// Whether an [`Op::UnsetRegister`] has run.
    has_unset_registers: bool,
}

impl Wave for Interpreter<'_> {
    fn site(&self) -> Site {
        self.frame.site
    }

    fn due(&self) -> u64 {
        self.due.unwrap_or(0)
    }

    fn step(&mut self, device: &mut Device) -> Result<Status, Stop> {
        let program = self.dispatch.program;
        let ops = &program.sites[self.frame.site.0 as usize];
        self.run(&program.ops[ops.start as usize..ops.end as usize], device)
    }
}

impl<'p> Interpreter<'p> {
    pub fn new(dispatch: &'p Dispatch<'p>, id: WaveId, shape: Shape) -> Self {
        let arguments = dispatch.arguments.iter().copied().map(Register::uniform).collect();
        let frame = dispatch.frame(0, arguments, shape.live_lanes(id));
        let spare_locals = vec![Vec::new(); dispatch.program.routines.len()];
        let private = Private::after(dispatch.displacement);
        Self {
            dispatch,
            due: None,
            id,
            generation: shape.generation,
            frame,
            callers: Vec::new(),
            spare_locals,
            private,
            dropped_stores: LaneMask::NONE,
            has_unset_registers: false,
        }
    }

    pub fn program(&self) -> &'p Program {
        self.dispatch.program
    }

    /// How many calls have not returned.
    pub fn depth(&self) -> usize {
        self.callers.len()
    }

    /// The call of the running function.
    pub fn call_site(&self) -> Option<Site> {
        self.callers.last().map(|it| it.frame.site)
    }

    /// Runs what is left of the current instruction.
    #[inline]
    fn run(&mut self, ops: &'p [Op], device: &mut Device) -> Result<Status, Stop> {
        let mut status = Status::Running;
        for (index, op) in ops.iter().enumerate() {
            if self.has_unset_registers {
                self.guard_unset_registers(op);
            }
            match op {
                Op::Compute(compute) => self.frame.compute(compute),
                Op::Barrier => status = Status::AtBarrier,
                Op::Call(invocation) => {
                    return self
                        .call(invocation, &ops[index + 1..], self.frame.active.lanes)
                        .map(|()| status);
                }
                Op::Jump(edge) => {
                    self.take_edge(*edge, self.frame.active.lanes);
                    return self.resume(device);
                }
                Op::Switch { selector, cases, default } => {
                    self.switch(*selector, cases, *default)?;
                    return self.resume(device);
                }
                Op::Return => return self.resume(device),
                Op::Kill { unless } => {
                    self.kill(*unless)?;
                    if self.frame.active.lanes.is_empty() {
                        return self.resume(device);
                    }
                }
                _ => match self.dispatch.guide {
                    None => self.perform(op, device)?,
                    Some(guide) => {
                        if self.perform_guided(op, device, guide)? == Status::Waiting {
                            return Ok(Status::Waiting);
                        }
                    }
                },
            }
        }
        self.frame.site.0 += 1;
        Ok(status)
    }

    pub fn perform(&mut self, op: &Op, device: &mut Device) -> Result<(), Stop> {
        let lanes = self.frame.active.lanes;
        let undefined = |what: &str| Err(Fault::undefined(what).into());
        match *op {
            Op::Compute(ref compute) => self.frame.compute(compute),
            Op::CrossLane { result, width, is_open: true, .. } => {
                self.frame.fill(result, Value::open(0, width))
            }
            Op::CrossLane { result, function, operands, width, .. } => {
                self.cross_lane(result, function, operands, width, device.shape().wave)?;
            }
            Op::SetInactive { result, active, inactive } => {
                self.set_inactive(result, active, inactive, device.shape().wave)
            }
            Op::WholeWave { ref ops, needs_every_lane } => {
                self.whole_wave(ops, needs_every_lane, device)?
            }
            Op::Locate { pointer, in_range, ref span } => {
                self.locate_in_buffer([pointer, in_range], span)?
            }
            Op::ItemId { result, axis } => {
                let bits = self.frame.get_mut(result).make_plain(lanes);
                let shape = device.shape();
                lanes.iter().for_each(|it| bits[it] = shape.item_id(self.id, it)[axis].into());
            }
            Op::GroupId { result, axis } => {
                let id = device.shape().group_id(self.id)[axis];
                self.frame.fill(result, Value::exact(id.into()));
            }
            Op::Clock(result) => {
                self.frame.fill(result, Value::open(device.clock().into(), Width(64)))
            }
            Op::CheckDivision { dividend, divisor, width, signed } => {
                self.check_division([dividend, divisor], width, signed)?;
            }
            Op::CheckDefined(slot) => {
                let register = self.frame.get(slot);
                if (register.not_plain() & lanes).iter().any(|it| !register.get(it).is_defined()) {
                    return undefined("undef or poison where `noundef` forbids it");
                }
            }
            Op::UnsetRegister => self.has_unset_registers = true,
            Op::Assume(slot) => {
                if self.frame.values(slot).any(|(_, it)| it.poison || it == Value::exact(0)) {
                    return undefined("an assumption that does not hold");
                }
            }
            Op::Alloca { result, count, size, align } => {
                let count = self.frame.values(count).map(|(_, it)| it.bits as u64).max();
                let offset =
                    self.private.allocate(size.saturating_mul(count.unwrap_or(0)), align)?;
                self.frame.fill(result, Value::exact(offset.into()));
            }
            Op::Forget(pointer) => self.forget(pointer),
            Op::Load { result, ref access } => self.load(device, result, access)?,
            Op::Store { value, ref access } => self.store(device, value, access)?,
            Op::Atomic { result, update, ref access } => {
                self.atomic(device, result, update, access)?
            }
            Op::Masked { mask, ref op } => {
                _ = self.masked(mask, |this| this.perform(op, device))?
            }
            Op::Transfer(ref transfer) => self.transfer(device, transfer)?,
            Op::Image(ref access) => self.image(device, access)?,
            Op::Fence(fence) => {
                device.trace.record(self.id, self.frame.site, EventKind::Fence(fence, lanes));
            }
            Op::Unreachable => return undefined("`unreachable` is reached"),
            Op::Undefined(ref what) => return undefined(what),
            Op::Trap => return Err(Fault::new(FaultKind::Trap, "a trap").into()),
            Op::Unsupported(ref construct) => return Err(Stop::Unsupported(construct.clone())),
            Op::Barrier
            | Op::Kill { .. }
            | Op::Call(_)
            | Op::Jump(_)
            | Op::Switch { .. }
            | Op::Return => {
                unreachable!("`run` performs these")
            }
        }
        Ok(())
    }

    pub fn switch(
        &mut self,
        selector: Slot,
        cases: &[(u128, usize)],
        default: usize,
    ) -> Result<()> {
        let (register, mut rest) = (self.frame.get(selector), self.frame.active.lanes);
        let not_plain = register.not_plain() & rest;
        for lane in not_plain.iter() {
            self.decide(register.get(lane), "a branch condition")?;
        }
        if let Some(value) = register.common(rest) {
            let case = cases.iter().find(|(bits, _)| *bits == value.bits);
            self.take_edge(case.map_or(default, |&(_, edge)| edge), rest);
            return Ok(());
        }
        let plain = register.plain(rest);
        for &(bits, edge) in cases {
            let register = self.frame.get(selector);
            let lanes = (rest & !not_plain).filter(|lane| u128::from(plain[lane]) == bits)
                | (rest & not_plain).filter(|lane| register.get(lane).bits == bits);
            self.take_edge(edge, lanes);
            rest &= !lanes;
        }
        self.take_edge(default, rest);
        Ok(())
    }

    fn take_edge(&mut self, edge: usize, lanes: LaneMask) {
        if lanes.is_empty() {
            return;
        }
        if let Some(guide) = self.dispatch.guide.filter(|_| lanes != self.frame.active.lanes) {
            guide.borrow_mut().split(self.id, self.frame.site, lanes);
        }
        let edge = &self.dispatch.program.routines[self.frame.routine].edges[edge];
        for &(destination, source) in &edge.moves {
            self.frame.update(destination, |register, frame| {
                register.copy_from(frame.get(source), frame.active.only(lanes));
            });
        }
        let (waiting, Edge { rank, target, .. }) = (&mut self.frame.waiting, edge);
        match waiting.binary_search_by(|it| rank.cmp(&it.rank)) {
            Ok(index) => waiting[index].lanes |= lanes,
            Err(index) => waiting.insert(index, Waiting { rank: *rank, target: *target, lanes }),
        }
    }

    /// Moves on once the running lanes have left their block.
    pub fn resume(&mut self, device: &mut Device) -> Result<Status, Stop> {
        if let Some(Waiting { target, lanes, .. }) = self.frame.waiting.pop() {
            (self.frame.site, self.frame.active.lanes) = (target, lanes);
            return Ok(Status::Running);
        }
        let Some(Caller { frame, invocation, rest, waiting }) = self.callers.pop() else {
            return Ok(Status::Ended);
        };
        let callee = std::mem::replace(&mut self.frame, frame);
        let result = self.dispatch.program.routines[callee.routine].result;
        let active = self.frame.active.only(callee.active.live);
        for leaf in 0..invocation.result_leaves {
            let register = self.frame.get_mut(invocation.result.plus(leaf));
            register.copy_from(callee.get(result.plus(leaf)), active);
        }
        self.private.release(callee.private_top);
        self.spare_locals[callee.routine] = callee.locals;
        match (waiting.is_empty(), self.frame.active.lanes.is_empty()) {
            (true, true) => self.resume(device),
            (true, false) => self.run(rest, device),
            (false, _) => self.call(invocation, rest, waiting).map(|()| Status::Running),
        }
    }

    fn kill(&mut self, unless: Slot) -> Result<()> {
        let killed = self.frame.active.lanes & !self.lanes_with(unless, "a kill")?;
        let callers = self.callers.iter_mut().map(|it| &mut it.frame);
        callers.chain([&mut self.frame]).for_each(|it| it.active.lanes &= !killed);
        Ok(())
    }

    fn call(
        &mut self,
        invocation: &'p Invocation,
        rest: &'p [Op],
        lanes: LaneMask,
    ) -> Result<(), Stop> {
        if self.callers.len() == MAX_CALL_DEPTH {
            return Err(Stop::Unsupported(format!("calls nested over {MAX_CALL_DEPTH} deep")));
        }
        let (routine, calling) = self.callee(&invocation.target, lanes)?;
        let locals = std::mem::take(&mut self.spare_locals[routine]);
        let mut callee = self.dispatch.frame(routine, locals, calling);
        callee.private_top = self.private.top();
        for (parameter, &argument) in callee.locals.iter_mut().zip(&invocation.arguments) {
            parameter.copy_from(self.frame.get(argument), callee.active);
        }
        let frame = std::mem::replace(&mut self.frame, callee);
        self.callers.push(Caller { frame, invocation, rest, waiting: lanes & !calling });
        Ok(())
    }

    /// The routine that the first of `lanes` calls, and all of them that call it.
    fn callee(&self, target: &CallTarget, lanes: LaneMask) -> Result<(usize, LaneMask), Stop> {
        let (pointers, signature) = match target {
            CallTarget::Routine(routine) => return Ok((*routine, lanes)),
            CallTarget::Pointer { slot, signature } => (self.frame.get(*slot), signature),
        };
        let pointer = pointers.get(lanes.first().unwrap_or(0));
        let (address, routines) =
            (self.decide(pointer, "a callee")? as u64, &self.program().routines);
        let is_there =
            |&it: &usize| super::function_address(it, self.dispatch.displacement) == address;
        match (0..routines.len()).find(is_there) {
            Some(routine) if routines[routine].signature == *signature => {
                Ok((routine, lanes.filter(|lane| pointers.get(lane) == pointer)))
            }
            Some(_) => Err(Stop::Unsupported("call that does not match its callee's type".into())),
            None => Err(Fault::undefined("a call of an address where no function starts").into()),
        }
    }

    /// The running lanes, among all of the wave: private memory outlives a call.
    pub fn active_in_wave(&self) -> Active {
        let kernel = self.callers.first().map_or(&self.frame, |it| &it.frame);
        kernel.active.only(self.frame.active.lanes)
    }
}
