//! Whole-wave mode. The operand of `strict.wwm` is computed as if every lane were active, so the
//! operations that it depends on are repeated in all lanes, into slots of their own.
//!
//! An inactive lane gets a value only from a constant or from `set.inactive`. From anything else it
//! gets poison, which leaves open the results that it reaches.
//!
//! The back end also follows the operand through phis, and into blocks that ran with other lanes.
//! That is not modelled, so operations between lanes must be in the block of their `strict.wwm`.
//!
//! A local variable of unoptimised IR is followed within a block, as the optimiser will make it a
//! register. Under `optnone` it stays in memory, which the inactive lanes have not written.

use rustc_hash::{FxHashMap, FxHashSet};
use wavesmith_device::Semantics;

use super::intrinsic::Intrinsic;
use super::{Lowering, Operand};
use crate::arith::{Pure, Value};
use crate::error::{Parsed, unsupported};
use crate::program::{Compute, CrossLane, ImageAction, Op, Slot};
use crate::types::Type;

/// What some slots depend on.
#[derive(Default)]
struct Dependencies {
    /// The operations to repeat, last first.
    ops: Vec<Op>,
    /// The slots that only the active lanes have.
    partial: FxHashSet<Slot>,
    /// Whether the back end would load or vote in the inactive lanes too, which is not modelled.
    needs_every_lane: bool,
}

impl Lowering<'_> {
    pub fn set_inactive(&mut self, call: &Intrinsic) -> Parsed<Operand> {
        let [active, inactive] = call.arguments()?;
        inactive.require(&active.ty)?;
        let (inactive, merged) = (self.in_whole_wave(inactive)?, self.fresh(active.ty.clone())?);
        for ((result, active), inactive) in merged.leaves().zip(active.leaves()).zip(inactive) {
            self.push(Op::SetInactive { result, active, inactive });
        }
        // A lane that has left a loop keeps its copy while the others go on.
        self.gather(merged.ty.clone(), merged.leaves())
    }

    pub fn whole_wave_result(&mut self, call: &Intrinsic) -> Parsed<Operand> {
        let [value] = call.arguments()?;
        let leaves = self.in_whole_wave(value)?;
        let result = self.gather(value.ty.clone(), leaves)?;
        self.map_leaves(&result, |scalar| Pure::Freeze(scalar.width()))
    }

    /// Helper lanes are not modelled, so there must be none.
    pub fn whole_quad_result(&mut self, call: &Intrinsic) -> Parsed<Operand> {
        let [value] = call.arguments()?;
        self.push(Op::WholeWave { ops: Vec::new(), needs_every_lane: true });
        Ok(value.clone())
    }

    /// Slots that hold the leaves of `value` for every lane.
    fn in_whole_wave(&mut self, value: &Operand) -> Parsed<Vec<Slot>> {
        let Dependencies { mut ops, partial, needs_every_lane } = self.dependencies(value)?;
        let (inactive, mut copies) =
            (self.literal(Value::exact(0).poisoned_if(true)), FxHashMap::default());
        for active in partial {
            let result = self.fresh(Type::int(1))?.slot;
            self.push(Op::SetInactive { result, active, inactive });
            copies.insert(active, result);
        }
        ops.reverse();
        for op in &mut ops {
            let Some((result, operands)) = slots_of(op) else { continue };
            operands.iter_mut().for_each(|it| *it = copies.get(it).copied().unwrap_or(*it));
            let copy = self.fresh(Type::int(1))?.slot;
            copies.insert(std::mem::replace(result, copy), copy);
        }
        self.push(Op::WholeWave { ops, needs_every_lane });
        Ok(value.leaves().map(|it| copies.get(&it).copied().unwrap_or(it)).collect())
    }

    fn dependencies(&mut self, value: &Operand) -> Parsed<Dependencies> {
        let is_local = |slot: &Slot| matches!(slot, Slot::Local(_));
        let mut wanted: FxHashSet<_> = value.leaves().filter(is_local).collect();
        let (mut found, mut is_same_block) = (Dependencies::default(), true);
        let stored = match self.body.is_optnone {
            true => FxHashMap::default(),
            false => stored_values(&self.kernel.program.ops[self.body.first_op..]),
        };
        for op in self.kernel.program.ops[self.body.first_op..].iter_mut().rev() {
            is_same_block &= !ends_block(op);
            let mut copy = match *op {
                Op::Compute(compute) if wanted.remove(&compute.result) => Op::Compute(compute),
                Op::CrossLane { result, function, operands, width, ref mut is_open }
                    if (is_same_block || !function.depends_on_exec()) && wanted.remove(&result) =>
                {
                    // The back end has one instruction for both modes, so other users may see either.
                    *is_open = function.depends_on_exec();
                    found.needs_every_lane |= matches!(
                        function,
                        CrossLane::Ballot
                            | CrossLane::Reduce(_)
                            | CrossLane::ReadFirstLane
                            | CrossLane::Uniform
                    );
                    Op::CrossLane { result, function, operands, width, is_open: false }
                }
                Op::SetInactive { result, .. } if is_same_block && wanted.remove(&result) => {
                    continue;
                }
                Op::ItemId { result, .. } | Op::GroupId { result, .. } => {
                    found.partial.extend(wanted.take(&result));
                    continue;
                }
                Op::WholeWave { ref mut ops, .. } => {
                    let results = ops.iter_mut().filter_map(slots_of);
                    found.partial.extend(results.filter_map(|(result, _)| wanted.take(result)));
                    continue;
                }
                _ => {
                    // Earlier operations on a load's slots only set what it gives out of range.
                    for result in Vec::from_iter(loaded_slots(op).filter(|it| wanted.remove(it))) {
                        if let Some(&value) = stored.get(&result).filter(|_| is_same_block) {
                            let (function, operands) =
                                (Pure::Copy, [value, Slot::ZERO, Slot::ZERO]);
                            found.ops.push(Op::Compute(Compute { result, function, operands }));
                            wanted.extend(Some(value).filter(is_local));
                        } else {
                            found.partial.insert(result);
                            found.needs_every_lane = true;
                        }
                    }
                    continue;
                }
            };
            if let Some((_, operands)) = slots_of(&mut copy) {
                wanted.extend(operands.iter().copied().filter(is_local));
            }
            found.ops.push(copy);
        }
        if wanted.iter().any(|it| it.index() >= self.body.parameter_slots) {
            return unsupported("whole-wave mode across blocks or calls");
        }
        found.partial.extend(wanted);
        Ok(found)
    }
}

/// Whether other lanes may run after it.
fn ends_block(op: &Op) -> bool {
    matches!(op, Op::Kill { .. } | Op::Jump(_) | Op::Switch { .. } | Op::Return | Op::Unreachable)
}

/// For each slot that is loaded from an alloca, the slot that the same block has stored there.
fn stored_values(ops: &[Op]) -> FxHashMap<Slot, Slot> {
    let (mut allocas, mut contents) = (FxHashMap::default(), FxHashMap::default());
    let mut values = FxHashMap::default();
    for op in ops {
        match op {
            Op::Alloca { result, .. } => _ = allocas.insert(*result, *result),
            Op::Compute(Compute {
                result,
                function: Pure::Copy | Pure::CastSpace { .. },
                operands: [pointer, ..],
            }) => allocas.extend(allocas.get(pointer).map(|&alloca| (*result, alloca))),
            Op::Store { value, access }
                if let Some(&alloca) = allocas.get(&access.pointer.slot) =>
            {
                contents.insert(alloca, (*value, access));
            }
            Op::Load { result, access } => {
                let held = allocas.get(&access.pointer.slot).and_then(|it| contents.get(it));
                if let Some((value, store)) = held
                    && store.fields == access.fields
                    && [store.semantics, access.semantics] == [Semantics::Plain; 2]
                {
                    let leaves = 0..access.fields.len();
                    values.extend(leaves.map(|leaf| (result.plus(leaf), value.plus(leaf))));
                }
            }
            Op::Forget(pointer) if let Some(alloca) = allocas.get(&pointer.slot) => {
                contents.remove(alloca);
            }
            Op::Compute(_)
            | Op::CrossLane { .. }
            | Op::SetInactive { .. }
            | Op::WholeWave { .. } => {}
            _ => contents.clear(),
        }
    }
    values
}

/// The result and the operands of an operation that can be repeated.
fn slots_of(op: &mut Op) -> Option<(&mut Slot, &mut [Slot])> {
    match op {
        Op::Compute(Compute { result, operands, .. }) => Some((result, operands)),
        Op::CrossLane { result, operands, .. } => Some((result, operands)),
        _ => None,
    }
}

fn loaded_slots(op: &Op) -> impl Iterator<Item = Slot> + use<> {
    let (first, count) = match op {
        Op::Load { result, access } | Op::Atomic { result, access, .. } => {
            (*result, access.fields.len())
        }
        Op::Image(access) if let ImageAction::Load(result) = access.action => (result, 4),
        Op::Masked { op, .. } => return loaded_slots(op),
        _ => (Slot::ZERO, 0),
    };
    (0..count).map(move |leaf| first.plus(leaf))
}
