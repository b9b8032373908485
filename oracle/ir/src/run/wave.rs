//! One wave's control: its calls, and which lanes run which block next.
//!
//! Lanes that take an edge wait at the edge's rank. When the running lanes leave their block, those
//! of the lowest rank run next, together. A call ends when all its lanes have returned.

use std::cell::{Cell, RefCell};

use wavesmith_device::{
    Device, EventKind, Fault, FaultKind, LaneMask, Shape, Site, Status, Stop, Wave, WaveId,
};

use super::private::Private;
use super::register::{Active, Register};
use super::{Result, alu};
use crate::Guide;
use crate::arith::{Value, Width};
use crate::program::{Edge, Invocation, Op, Program, Routine, Slot};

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
}

struct Waiting {
    rank: u32,
    target: Site,
    lanes: LaneMask,
}

/// The state of a call.
pub(super) struct Frame<'p> {
    routine: usize,
    locals: Vec<Register>,
    constants: &'p [Register],
    /// In descending order of rank.
    waiting: Vec<Waiting>,
    private_top: usize,
    pub site: Site,
    /// The running lanes, among those that made the call.
    pub active: Active,
}

impl Dispatch<'_> {
    /// The frame in which `lanes` enter `routine`.
    fn frame(&self, routine: usize, mut locals: Vec<Register>, lanes: LaneMask) -> Frame<'_> {
        let Routine { entry: site, slots, .. } = self.program.routines[routine];
        locals.resize_with(slots, Register::default);
        let (constants, active) = (&self.constants, Active { lanes, live: lanes });
        Frame { routine, locals, constants, waiting: Vec::new(), private_top: 0, site, active }
    }
}

impl Frame<'_> {
    #[inline]
    pub fn get(&self, slot: Slot) -> &Register {
        match slot {
            Slot::Local(index) => &self.locals[index as usize],
            Slot::Constant(index) => &self.constants[index as usize],
        }
    }

    #[inline]
    pub fn get_mut(&mut self, slot: Slot) -> &mut Register {
        &mut self.locals[slot.index()]
    }

    /// Lets `write` change one register while it reads the others.
    #[inline]
    pub fn update(&mut self, slot: Slot, write: impl FnOnce(&mut Register, &Self)) {
        let mut register = std::mem::take(self.get_mut(slot));
        write(&mut register, self);
        *self.get_mut(slot) = register;
    }

    pub fn fill(&mut self, slot: Slot, value: Value) {
        let active = self.active;
        self.get_mut(slot).fill(active, value);
    }

    /// Splits the running lanes by their value in `slot`, as far as that is cheap.
    pub fn values(&self, slot: Slot) -> impl Iterator<Item = (LaneMask, Value)> {
        let (register, lanes) = (self.get(slot), self.active.lanes);
        let common = register.common(lanes).map(|&value| (lanes, value));
        let apart = if common.is_some() { LaneMask::NONE } else { lanes };
        common.into_iter().chain(apart.iter().map(|it| (LaneMask::only(it), register.get(it))))
    }
}

pub(super) struct Interpreter<'p> {
    dispatch: &'p Dispatch<'p>,
    /// The time that the guide has planned for the access that the wave is waiting to make.
    pub due: Option<u64>,
    pub id: WaveId,
    pub frame: Frame<'p>,
    /// Each with its call, and the operations that follow that within its instruction.
    callers: Vec<(Frame<'p>, &'p Invocation, &'p [Op])>,
    /// For each routine, the registers of its last call, to be used again.
    spare_locals: Vec<Vec<Register>>,
    pub private: Private,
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
        Self { dispatch, due: None, id, frame, callers: Vec::new(), spare_locals, private }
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
        self.callers.last().map(|(frame, ..)| frame.site)
    }

    /// Runs what is left of the current instruction.
    #[inline]
    fn run(&mut self, ops: &'p [Op], device: &mut Device) -> Result<Status, Stop> {
        let mut status = Status::Running;
        for (index, op) in ops.iter().enumerate() {
            match op {
                Op::Compute(compute) => self.frame.update(compute.result, |result, frame| {
                    let [a, b, c] = compute.operands;
                    let operands = [frame.get(a), frame.get(b), frame.get(c)];
                    alu::compute(result, &compute.function, operands, frame.active);
                }),
                Op::Barrier => status = Status::AtBarrier,
                Op::Call(invocation) => {
                    return self.call(invocation, &ops[index + 1..]).map(|()| status);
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
            Op::CrossLane { result, function, operands, width } => {
                self.cross_lane(result, function, operands, width)?;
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
            Op::Masked { mask, ref op } => self.masked(device, mask, op)?,
            Op::Transfer(ref transfer) => self.transfer(device, transfer)?,
            Op::Image(ref access) => self.image(device, access)?,
            Op::Fence(fence) => {
                device.trace.record(self.id, self.frame.site, EventKind::Fence(fence, lanes));
            }
            Op::Unreachable => return undefined("`unreachable` is reached"),
            Op::Trap => return Err(Fault::new(FaultKind::Trap, "a trap").into()),
            Op::Unsupported(ref construct) => return Err(Stop::Unsupported(construct.clone())),
            Op::Compute(_)
            | Op::Barrier
            | Op::Call(_)
            | Op::Jump(_)
            | Op::Switch { .. }
            | Op::Return => {
                unreachable!("`run` performs these")
            }
        }
        Ok(())
    }

    /// The bits of a value that is used as a branch condition, an address or in another such `role`.
    #[inline]
    pub fn decide(&self, value: Value, role: &str) -> Result<u128> {
        if !value.is_exact() {
            self.check_inexact(value, role)?;
        }
        Ok(value.bits)
    }

    #[cold]
    fn check_inexact(&self, value: Value, role: &str) -> Result<()> {
        if !value.is_defined() {
            let kind = if value.poison { "poison" } else { "undef" };
            return Err(Fault::undefined(format!("{role} that is {kind}")));
        }
        let first = &self.dispatch.relied_on_open_value;
        first.set(first.get().or(Some(self.frame.site)));
        Ok(())
    }

    fn check_division(&self, operands: [Slot; 2], width: Width, signed: bool) -> Result<(), Stop> {
        let (dividend, divisors) = (self.frame.get(operands[0]), self.frame.values(operands[1]));
        for (lanes, divisor) in divisors {
            if divisor.poison || divisor.bits & !divisor.undef == 0 {
                return Err(match divisor.open {
                    0 => Fault::undefined("a division by zero, undef or poison").into(),
                    _ => Stop::Unspecified,
                });
            }
            if signed
                && divisor == Value::exact(width.mask())
                && lanes.iter().any(|lane| dividend.get(lane) == Value::exact(width.sign()))
            {
                return Err(Fault::undefined("a signed division that overflows").into());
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
        let Some((caller, invocation, rest)) = self.callers.pop() else { return Ok(Status::Ended) };
        let callee = std::mem::replace(&mut self.frame, caller);
        let result = self.dispatch.program.routines[callee.routine].result;
        let active = self.frame.active;
        for leaf in 0..invocation.result_leaves {
            let register = self.frame.get_mut(invocation.result.plus(leaf));
            register.copy_from(callee.get(result.plus(leaf)), active);
        }
        self.private.release(callee.private_top);
        self.spare_locals[callee.routine] = callee.locals;
        self.run(rest, device)
    }

    fn call(&mut self, invocation: &'p Invocation, rest: &'p [Op]) -> Result<(), Stop> {
        if self.callers.len() == MAX_CALL_DEPTH {
            return Err(Stop::Unsupported(format!("calls nested over {MAX_CALL_DEPTH} deep")));
        }
        let locals = std::mem::take(&mut self.spare_locals[invocation.routine]);
        let mut callee = self.dispatch.frame(invocation.routine, locals, self.frame.active.lanes);
        callee.private_top = self.private.top();
        for (parameter, &argument) in callee.locals.iter_mut().zip(&invocation.arguments) {
            parameter.copy_from(self.frame.get(argument), callee.active);
        }
        self.callers.push((std::mem::replace(&mut self.frame, callee), invocation, rest));
        Ok(())
    }

    /// The running lanes, among all of the wave: private memory outlives a call.
    pub fn active_in_wave(&self) -> Active {
        let kernel = self.callers.first().map_or(&self.frame, |(frame, ..)| frame);
        kernel.active.only(self.frame.active.lanes)
    }
}
