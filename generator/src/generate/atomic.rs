//! The choice of an atomic builtin, atomics on elements that one thread owns, and fences.

use strum::VariantArray;

use super::{Builder, Divergent, Feature, Position, select, unsigned};
use crate::Capability;
use crate::syntax::{
    Atomic, AtomicOp, AtomicOptions, Block, Contents, Encoding, Expr, Family, Fence, FenceSpelling,
    Op, Order, Scalar, Scope, Space, Stmt, Target, Update, Yield, statements,
};

/// An operation in a family that has it.
#[derive(Clone, Copy)]
pub(super) struct Spelling {
    pub(super) family: Family,
    pub(super) op: AtomicOp,
}

impl Builder<'_> {
    pub(super) fn atomic_type(&mut self) -> Scalar {
        let float = self.rng.weighted(&[
            (self.swarm.weight(Feature::IntegerAtomics), false),
            (self.swarm.weight(Feature::FpAtomics), true),
        ]);
        match self.type_where(|ty| ty.is_float() == float) {
            ty if ty.is_float() == float => ty,
            _ => Scalar::F32,
        }
    }

    /// One of the compiler's atomics on `ty` that reaches all of `spaces`, and for which `wanted` holds.
    pub(super) fn spelling(
        &mut self,
        ty: Scalar,
        spaces: &[Space],
        wanted: impl Fn(Spelling) -> bool,
    ) -> Option<Spelling> {
        let families = self.config.language.families().iter();
        let families = families.filter(|family| spaces.iter().all(|&it| family.reaches(it)));
        let mut options = Vec::new();
        for &family in families {
            for op in family.operations(ty) {
                let spelling = Spelling { family, op };
                if self.config.has(Capability::atomic(family, op, ty)) && wanted(spelling) {
                    options.push((family_weight(family) * operation_weight(op), spelling));
                }
            }
        }
        let mut chosen = (!options.is_empty()).then(|| self.rng.weighted(&options))?;
        if let AtomicOp::CompareExchange { weak, failure } = &mut chosen.op
            && chosen.family.exchanges_in_place()
        {
            (*weak, *failure) = (self.rng.one_in(2), self.rng.pick(&Order::READING));
        }
        Some(chosen)
    }

    /// An atomic of any order, and of any scope that is at least `least`.
    pub(super) fn atomic(
        &mut self,
        Spelling { family, op }: Spelling,
        pointer: Expr,
        operands: Vec<Expr>,
        least: Scope,
    ) -> Atomic {
        let orders = family.orders(op);
        let order = if self.rng.one_in(4) { orders[0] } else { self.rng.pick(orders) };
        let volatile = family.takes_volatile() && self.sometimes(Feature::Volatile, 6);
        let scope = self.scope(family.scopes(), least);
        Atomic { family, op, pointer, operands, order, scope, volatile }
    }

    fn scope(&mut self, scopes: &[Scope], least: Scope) -> Scope {
        // The wide scopes are the ones that need waits and cache operations.
        let weight = |scope| match scope {
            _ if scope < least => 0,
            Scope::SingleThread | Scope::Wavefront => 1,
            Scope::Workgroup | Scope::Agent | Scope::System => 3,
        };
        self.rng.weighted(&scopes.iter().map(|&scope| (weight(scope), scope)).collect::<Vec<_>>())
    }

    pub(super) fn owned_atomic(&mut self, at: Position) -> Block {
        let ty = self.atomic_type();
        let fresh = !self.rng.one_in(4);
        let space = self.shared_space(Contents::Any);
        let owned = self.owned(ty, space, fresh);
        let (pointer, spaces) = if self.sometimes(Feature::ChosenPointers, 2) {
            let other_space = self.second_space(space);
            let other = self.owned(ty, other_space, fresh);
            (self.chosen_pointer([owned, other], at), [space, other_space])
        } else {
            (self.pointer_into(owned, at), [space; 2])
        };
        let Some(spelling) = self.spelling(ty, &spaces, |_| true) else { return Block::new() };
        let mut operands = self.atomic_operands(spelling.op, ty, at);
        if matches!(spelling.op, AtomicOp::CompareExchange { .. }) && !self.rng.one_in(3) {
            // Random values seldom match, so some lanes expect what is really there.
            let condition = self.condition(at.spec(Divergent, 0));
            operands[0] = select(condition, pointer.clone().load(), operands[0].clone());
        }
        let atomic = self.atomic(spelling, pointer, operands, Scope::SingleThread);
        let used = spelling.op != AtomicOp::Store && !self.rng.one_in(3);
        let result = used.then(|| Target::Variable(self.result_variable(ty, at)));
        vec![Stmt::Atomic { atomic, result }]
    }

    /// An add by one of the builtins that name an instruction.
    pub(super) fn packed_atomic(&mut self, at: Position) -> Block {
        let (op, ty) = self.rng.pick(&[
            (AtomicOp::Encoded(Update::Add, Encoding::Half2), Scalar::U32),
            (AtomicOp::Encoded(Update::Add, Encoding::Bfloat2), Scalar::U32),
            (AtomicOp::Update(Update::Add, Yield::Old), Scalar::F32),
        ]);
        let space = self.shared_space(Contents::Any);
        let families = [Family::AmdgcnGlobal, Family::AmdgcnFlat].into_iter();
        let families = families
            .filter(|&it| it.reaches(space) && self.config.has(Capability::atomic(it, op, ty)));
        let families = families.filter(|it| it.needs(op, ty).is_none_or(|it| self.config.runs(it)));
        let Some(family) = self.rng.pick_any(families) else { return Block::new() };
        let owned = self.owned(ty, space, true);
        let pointer = self.pointer_into(owned, at);
        // A half that is a NaN would leave the element open on every input.
        let finite =
            |it: Expr| if ty.is_float() { it } else { it.with(Op::And, unsigned(0xfbff_fbff)) };
        let operands = self.atomic_operands(op, ty, at).into_iter().map(finite).collect();
        let atomic = self.atomic(Spelling { family, op }, pointer, operands, Scope::SingleThread);
        // In a loop, a NaN that one pass leaves makes the next result open, so nothing may depend on it.
        let old = self.rng.one_in(2).then(|| self.new_variable(ty));
        let mut block = vec![Stmt::Atomic { atomic, result: old.map(Target::Variable) }];
        block.extend(old.map(|it| self.observe(Expr::Variable(it), ty)));
        block
    }

    pub(super) fn atomic_operands(&mut self, op: AtomicOp, ty: Scalar, at: Position) -> Vec<Expr> {
        let operand = |_| match (self.rng.below(8), op) {
            (0, AtomicOp::Update(update, _)) if !self.is_kept_small(ty) => {
                Expr::Constant(update.identity(ty))
            }
            (1, _) => self.constant(ty),
            _ => self.operand(ty, at),
        };
        (0..op.operand_count()).map(operand).collect()
    }

    pub(super) fn atomic_options(&mut self, at: Position) -> Block {
        let mut option = || self.rng.pick(&[None, Some(true), Some(false)]);
        let mut options = AtomicOptions {
            fine_grained_memory: option(),
            remote_memory: option(),
            ignore_denormal_mode: option(),
        };
        if options == AtomicOptions::default() {
            options.fine_grained_memory = Some(true);
        }
        let outer = self.function.locals.len();
        let inner = self.nested(at, at.control);
        let mut body = self.owned_atomic(inner);
        if self.rng.one_in(2) {
            body.extend(self.statement(inner));
        }
        body.extend(self.observe_locals(outer, at));
        vec![Stmt::WithAtomicOptions { options, body }]
    }

    /// A fence orders nothing without atomics around it, so it mostly gets a relaxed one on each side.
    pub(super) fn any_fence(&mut self, at: Position) -> Block {
        let order = self.rng.pick(&Order::VARIANTS[1..]);
        let fence = self.fence(order, Scope::SingleThread);
        if !self.permits(Feature::IntegerAtomics) || self.rng.one_in(8) {
            return vec![fence];
        }
        let [before, after] = [(); 2].map(|()| self.relaxed_increment(at));
        before.into_iter().chain([fence]).chain(after).collect()
    }

    fn relaxed_increment(&mut self, at: Position) -> Option<Stmt> {
        let (ty, space) = (Scalar::U32, Space::Global(Contents::Any));
        let adds = |Spelling { family, op }| {
            op == AtomicOp::Update(Update::Add, Yield::Old)
                && family.orders(op).contains(&Order::Relaxed)
        };
        let (spelling, owned) = (self.spelling(ty, &[space], adds)?, self.owned(ty, space, true));
        let pointer = self.pointer_into(owned, at);
        let atomic = self.atomic(spelling, pointer, vec![Expr::whole(ty, 1)], Scope::System);
        Some(Stmt::Atomic { atomic: Atomic { order: Order::Relaxed, ..atomic }, result: None })
    }

    /// An acquire needs no invalidate unless a load follows it, so a `body` that has one ends in a load.
    pub(super) fn load_after_acquires(&mut self, body: &Block) -> Option<Stmt> {
        let mut orders =
            statements(body).chain(self.kernel.statements()).filter_map(|it| match it {
                Stmt::Fence(fence) => Some(fence.order),
                _ => it.atomic().map(|it| it.order),
            });
        let acquires = orders.any(|it| !matches!(it, Order::Relaxed | Order::Release));
        drop(orders);
        let value = acquires.then(|| self.first_value(Contents::Any, Scalar::U32))?;
        Some(self.observe(value, Scalar::U32))
    }

    /// A fence of any scope that is at least `least`.
    pub(super) fn fence(&mut self, order: Order, least: Scope) -> Stmt {
        let (spelling, order) = self.fence_spelling(order, |_| true);
        Stmt::Fence(Fence { spelling, order, scope: self.scope(spelling.scopes(), least) })
    }

    /// A fence of just this `scope`, which is a work-group or wider.
    pub(super) fn fence_at(&mut self, order: Order, scope: Scope) -> Stmt {
        let (spelling, order) = self.fence_spelling(order, |it| it.scopes().contains(&scope));
        Stmt::Fence(Fence { spelling, order, scope })
    }

    /// A `wanted` way to write a fence, and the order that it gives where `order` is asked for.
    fn fence_spelling(
        &mut self,
        order: Order,
        wanted: impl Fn(FenceSpelling) -> bool,
    ) -> (FenceSpelling, Order) {
        let weight = |spelling| match spelling {
            _ if !wanted(spelling) => 0,
            FenceSpelling::Scoped => self.config.has(Capability::ScopedFence).into(),
            FenceSpelling::Amdgcn => 3,
            _ => 1,
        };
        let spellings = self.config.language.fences().iter().map(|&it| (weight(it), it));
        let spelling = self.rng.weighted(&spellings.collect::<Vec<_>>());
        (spelling, if spelling.orders().contains(&order) { order } else { Order::SeqCst })
    }
}

/// Makes up for the families with more spellings of the same operation, and favours HIP's own.
fn family_weight(family: Family) -> u32 {
    match family {
        Family::Hip | Family::Api => 6,
        Family::Amdgcn | Family::AmdgcnLds | Family::SyclGlobal | Family::SyclLocal => 4,
        Family::ApiUnsafe | Family::ApiSafe => 4,
        Family::Scoped | Family::Gnu | Family::ApiSystem | Family::Sycl => 2,
        Family::Sync => 1,
        Family::AmdgcnGlobal | Family::AmdgcnFlat | Family::RawBuffer | Family::StructBuffer => 0,
    }
}

fn operation_weight(op: AtomicOp) -> u32 {
    match op {
        AtomicOp::Update(Update::Add, _) | AtomicOp::Load | AtomicOp::Store => 2,
        AtomicOp::CompareExchange { .. } => 2,
        AtomicOp::Update(..) | AtomicOp::Encoded(..) => 1,
    }
}
