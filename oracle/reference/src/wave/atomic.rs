//! How a wave performs atomics on memory.

use wavesmith_device::{
    self as device, AccessOp, Atomicity, Certainty, LaneMask, Place, RmwOp, Semantics, Stop,
    Waivers, Word, locate,
};
use wavesmith_generator::syntax::{
    Atomic, AtomicOp, Contents, Family, Order, Scalar, Scope, Space, Target, Update, Yield,
};
use wavesmith_gpu::MAX_LANES;

use super::expr::{Cell, Cells, Lanes, uniform};
use super::{Executor, Result, undefined};
use crate::Conditions;
use crate::contention::Contender;
use crate::effect::{Effect, Flush};

pub(super) fn order(order: Order) -> device::Order {
    match order {
        Order::Relaxed => device::Order::Relaxed,
        Order::Acquire => device::Order::Acquire,
        Order::Release => device::Order::Release,
        Order::AcqRel => device::Order::AcqRel,
        Order::SeqCst => device::Order::SeqCst,
    }
}

pub(super) fn scope(scope: Scope) -> device::Scope {
    match scope {
        Scope::SingleThread => device::Scope::SingleThread,
        Scope::Wavefront => device::Scope::Wavefront,
        Scope::Workgroup => device::Scope::Workgroup,
        Scope::Agent => device::Scope::Agent,
        Scope::System => device::Scope::System,
    }
}

/// What the trace calls `op` on `ty`.
fn access_op(op: AtomicOp, ty: Scalar) -> AccessOp {
    let by_type = |float, signed, unsigned| match ty {
        _ if ty.is_float() => float,
        _ if ty.is_signed() => signed,
        _ => unsigned,
    };
    AccessOp::Rmw(match op {
        AtomicOp::Load => return AccessOp::Load,
        AtomicOp::Store => return AccessOp::Store,
        AtomicOp::CompareExchange { .. } => return AccessOp::CompareExchange,
        AtomicOp::Encoded(update, _) => {
            return access_op(AtomicOp::Update(update, Yield::Old), Scalar::F32);
        }
        AtomicOp::Update(Update::Add, _) => by_type(RmwOp::FAdd, RmwOp::Add, RmwOp::Add),
        AtomicOp::Update(Update::Sub, _) => by_type(RmwOp::FSub, RmwOp::Sub, RmwOp::Sub),
        AtomicOp::Update(Update::Min, _) => by_type(RmwOp::FMin, RmwOp::Min, RmwOp::UMin),
        AtomicOp::Update(Update::Max, _) => by_type(RmwOp::FMax, RmwOp::Max, RmwOp::UMax),
        AtomicOp::Update(Update::And, _) => RmwOp::And,
        AtomicOp::Update(Update::Or, _) => RmwOp::Or,
        AtomicOp::Update(Update::Xor, _) => RmwOp::Xor,
        AtomicOp::Update(Update::Nand, _) => RmwOp::Nand,
        AtomicOp::Update(Update::Exchange, _) => RmwOp::Xchg,
        AtomicOp::Update(Update::Inc, _) => RmwOp::UIncWrap,
        AtomicOp::Update(Update::Dec, _) => RmwOp::UDecWrap,
    })
}

/// An atomic of a whole wave, with its pointer and operands evaluated.
pub(super) struct Request {
    pub(super) op: AtomicOp,
    pub(super) semantics: Semantics,
    /// Whether it is a compiler's builtin, and not a library's function.
    pub(super) is_builtin: bool,
    pub(super) lanes: LaneMask,
    pub(super) cells: Cells,
    pub(super) operands: Vec<Lanes>,
}

impl Request {
    pub(super) fn effect(&self, lane: usize, cell: Cell, conditions: Conditions) -> Effect {
        let operand = |at: usize| self.operands.get(at).map_or(Word::exact(0), |it| it[lane]);
        let operands = [operand(0), operand(1)];
        let flush = match self.semantics {
            _ if conditions.flushes => Flush::All,
            Semantics::Atomic(it) if it.waivers.ignore_denormal_mode => Flush::Sums,
            _ => Flush::None,
        };
        Effect { op: self.op, element: cell.element, operands, flush, skips_nan: self.is_builtin }
    }
}

impl Executor<'_, '_> {
    pub(super) fn request(&mut self, atomic: &Atomic, lanes: LaneMask) -> Result<Request> {
        let cells = self.cells(&atomic.pointer, lanes, true)?;
        let reaches = |place| {
            atomic.family.reaches(match place {
                Place::Global(_) => Space::Global(Contents::Any),
                Place::Lds(_) => Space::Lds,
                Place::Private(_) => Space::Private,
            })
        };
        if !cells.iter().all(|(_, cell)| reaches(cell.place)) {
            return undefined("an atomic outside the address spaces of its builtin");
        }
        let failure = match atomic.op {
            AtomicOp::CompareExchange { failure, .. } => Some(order(failure)),
            _ => None,
        };
        let waivers = self.waivers;
        // These name an instruction, and so accept its limits.
        let waivers = match atomic.family {
            Family::Amdgcn | Family::AmdgcnLds => {
                Waivers { no_fine_grained_memory: true, ..waivers }
            }
            it if it == Family::ApiUnsafe || it.is_native() => {
                Waivers { no_fine_grained_memory: true, ignore_denormal_mode: true, ..waivers }
            }
            Family::ApiSafe => Waivers::default(),
            _ => waivers,
        };
        let ordering = Atomicity::new(order(atomic.order), scope(atomic.scope));
        let semantics = Semantics::Atomic(Atomicity { failure, waivers, ..ordering });
        let operands = self.evaluate_all(&atomic.operands, lanes)?;
        let is_builtin = atomic.family.is_builtin();
        Ok(Request { op: atomic.op, semantics, is_builtin, lanes, cells, operands })
    }

    pub(super) fn perform(&mut self, request: &Request, result: Option<&Target>) -> Result {
        let lock = self.program.lock.borrow().location();
        if request.cells.iter().any(|(_, it)| Some(locate(self.id, it.place)) == lock) {
            return if result.is_none() { self.unlock(request) } else { Err(Stop::Unspecified) };
        }
        let (mut given, event) = (uniform(0), self.device.trace.events().len());
        let mut values = [(None, None); MAX_LANES];
        let mut contenders = Vec::new();
        for &(lane, cell) in &request.cells {
            let effect = request.effect(lane, cell, self.program.conditions);
            let stores = request.op == AtomicOp::Store;
            let old = match self.read(lane, cell) {
                Err(_) if stores => Word { bits: 0, certainty: Certainty::Undefined },
                old => old?,
            };
            // If the value depends on the order, continuing with the actual bits keeps this run
            // valid.
            let was_order_dependent = cell.contended && old.certainty == Certainty::Open;
            let mut new =
                effect.apply(if was_order_dependent { Word::exact(old.bits) } else { old });
            values[lane] = ((!stores).then_some(old.bits), new.map(|it| it.bits));
            given[lane] = new
                .filter(|_| matches!(request.op, AtomicOp::Update(_, Yield::New)))
                .unwrap_or(old);
            if cell.contended {
                let contender = Contender { wave: self.id, lane, effect, event, log: None };
                let (id, is_order_independent) =
                    self.program.contention.borrow_mut().enter(cell.place, old, contender);
                contenders.push(id);
                given[lane].certainty = Certainty::Open;
                if was_order_dependent || !is_order_independent {
                    new = Some(Word { certainty: Certainty::Open, ..new.unwrap_or(old) });
                }
            }
            new.map_or(Ok(()), |new| self.write(lane, cell, new))?;
        }
        self.trace(request, &request.cells, |lane| values[lane]);
        match result {
            Some(Target::Memory { pointer, volatile: false })
                if contenders.len() == request.cells.len() =>
            {
                let slots = self.cells(pointer, request.lanes, false)?;
                self.store_cells(&slots, Semantics::Plain, &given)?;
                for (id, (_, slot)) in contenders.into_iter().zip(slots) {
                    self.program.contention.borrow_mut().log(id, slot.place);
                }
                Ok(())
            }
            Some(target) => self.assign(target, &[given], request.lanes),
            None => Ok(()),
        }
    }

    pub(super) fn trace(
        &mut self,
        request: &Request,
        cells: &[(usize, Cell)],
        values: impl Fn(usize) -> (Option<u64>, Option<u64>),
    ) {
        if let Some((_, cell)) = cells.first() {
            self.record(access_op(request.op, cell.element.ty), request.semantics, cells, values);
        }
    }
}
