//! The choice among statements, and plain assignments.

use super::{Builder, Divergent, Feature, GroupUniform, Position, Role, WaveUniform};
use crate::syntax::{Block, Expr, Op, Scalar, Stmt, Type};

const MAX_NESTING: u32 = 4;

impl Builder<'_> {
    /// One step of the kernel, which may take several statements.
    pub(super) fn statement(&mut self, at: Position) -> Block {
        self.statements_left = self.statements_left.saturating_sub(1);
        let weight = |feature, allowed: bool| if allowed { self.swarm.weight(feature) } else { 0 };
        let nests = at.nesting < MAX_NESTING && self.statements_left > 0;
        let whole_group = at.control == GroupUniform;
        let whole_waves = at.control <= WaveUniform && at.wave_operations;
        let needs_all = self.config.language.needs_whole_waves();
        let wave_operations = if needs_all { whole_waves } else { at.wave_operations };
        let shuffles = wave_operations && (!needs_all || self.kernel.grid.has_full_waves());
        let atomics = weight(Feature::IntegerAtomics, true) + weight(Feature::FpAtomics, true);
        let contended = weight(Feature::Contention, atomics > 0);
        let jumps = weight(Feature::Jumps, true) + 2 * weight(Feature::Gotos, at.gotos.is_some());
        let loops = nests && at.nesting < 3;
        let calls = weight(Feature::Calls, loops)
            + weight(Feature::Records, loops && self.permits(Feature::Calls));
        let spills = at.nesting == 0 && self.kernel.waves_per_unit.is_none();
        let accesses = weight(Feature::Memory, true) + weight(Feature::StackArrays, true);
        let packs = self.swarm.has(Feature::Memory) && self.swarm.has(Feature::NarrowIntegers);
        let halves = weight(Feature::Packing, packs);
        let elections = weight(Feature::WaveLoops, self.elections().next().is_some());
        let make = self.rng.weighted::<fn(&mut Self, Position) -> Block>(&[
            (if at.nesting == 0 { 6 } else { 2 }, |it, at| vec![it.definition(at)]),
            (if at.nesting == 0 { 2 } else { 8 }, Self::reassignment),
            (2 * weight(Feature::Branches, nests), Self::branch),
            (weight(Feature::Branches, true).min(1), Self::sinkable_value),
            (weight(Feature::Switches, loops), Self::switch),
            (2 * weight(Feature::Gotos, loops), Self::labelled),
            (2 * weight(Feature::Loops, loops), Self::counted_loop),
            (2 * weight(Feature::WaveLoops, loops && wave_operations), Self::wave_loop),
            (if nests && !self.jumps(at).is_empty() { 3 * jumps } else { 0 }, Self::guarded_jump),
            (calls, Self::call),
            (2 * weight(Feature::Vectors, true), Self::vector_definition),
            (weight(Feature::Records, true), Self::record_definition),
            (2 * weight(Feature::SharedRecords, true), Self::shared_record_access),
            (2 * weight(Feature::Shuffles, shuffles), Self::shuffle),
            (3 * weight(Feature::Spills, spills), Self::register_pressure),
            (accesses, Self::owned_load),
            (accesses, Self::owned_store),
            (halves, Self::load_into_half),
            (halves.div_ceil(2), Self::store_from_half),
            (weight(Feature::ChosenPointers, true), Self::pointer_definition),
            (weight(Feature::Barriers, whole_group), Self::exchange),
            (2 * atomics, Self::owned_atomic),
            (2 * contended, Self::contended_atomic),
            (weight(Feature::AtomicOptions, nests && atomics > 0), Self::atomic_options),
            (weight(Feature::Fences, true), Self::any_fence),
            (weight(Feature::Messages, at.nesting == 0), Self::message),
            (2 * weight(Feature::Locks, at.nesting == 0 && !self.sync.has_lock), Self::lock),
            (2 * weight(Feature::StoreBuffering, at.nesting == 0), Self::store_buffering),
            (2 * weight(Feature::Images, true), Self::image_access),
            (2 * weight(Feature::ImageAtomics, true), Self::image_atomic),
            (if whole_waves { 2 * self.collective_weight() } else { 0 }, Self::collective),
            (if nests { 3 * elections } else { 0 }, |it, at| vec![it.branch_on_election(at)]),
            (if nests && whole_waves { 2 * elections } else { 0 }, Self::broadcast_of_any_value),
            (2 * self.narrow_float_weight(), Self::narrow_float_result),
            (2 * weight(Feature::TernaryLogic, true), Self::logic_definition),
            (
                2 * weight(Feature::LaneSwaps, whole_waves && self.kernel.grid.has_full_waves()),
                Self::lane_swap,
            ),
            (2 * weight(Feature::PackedAtomics, true), Self::packed_atomic),
            (weight(Feature::GlobalVariables, true), Self::variable_access),
            (weight(Feature::Hints, true), Self::assumption),
            (weight(Feature::Hints, true), Self::scheduling_hint),
            (weight(Feature::DirectToLds, true), Self::load_to_lds),
            (2 * weight(Feature::WholeWave, wave_operations), Self::whole_wave),
        ]);
        // What one statement computed may name variables that the next cannot.
        self.function.subexpressions.clear();
        let block = make(self, at);
        self.function.subexpressions.clear();
        block
    }

    /// A few statements in a scope of their own.
    pub(super) fn block(&mut self, at: Position) -> Block {
        let outer = self.function.locals.len();
        let mut block = Block::new();
        for _ in 0..self.rng.range(1..=3) {
            block.extend(self.statement(at));
            if self.statements_left == 0 {
                break;
            }
        }
        block.extend(self.observe_locals(outer, at));
        block
    }

    pub(super) fn optional_block(&mut self, at: Position) -> Block {
        if self.rng.one_in(2) { self.block(at) } else { Block::new() }
    }

    pub(super) fn rare_block(&mut self, at: Position) -> Block {
        if self.rng.one_in(5) { self.block(at) } else { Block::new() }
    }

    /// A value of any uniformity and size.
    pub(super) fn operand(&mut self, ty: Scalar, at: Position) -> Expr {
        let spec = at.spec(self.any_uniformity(), self.rng.below(3));
        self.value(ty, spec)
    }

    pub(super) fn definition(&mut self, at: Position) -> Stmt {
        let ty = if self.rng.one_in(8) { Scalar::Bool } else { self.any_type() };
        let uniformity = self.any_uniformity();
        let depth = self.rng.range(0..=3);
        let value = self.value(ty, at.spec(uniformity, depth));
        // A uniform start lets the variable become divergent through control flow alone.
        let declared = if self.rng.one_in(3) { Divergent } else { uniformity };
        Stmt::assign(self.define(ty, declared), value)
    }

    fn reassignment(&mut self, at: Position) -> Block {
        let assignable = self.function.locals.iter().copied();
        let assignable =
            assignable.filter(|it| it.role == Role::Plain && it.uniformity >= at.control);
        let Some(local) = self.rng.pick_any(assignable) else { return vec![self.definition(at)] };
        let spec = at.spec(self.any_uniformity().min(local.uniformity), self.rng.range(0..=2));
        let mut block = Block::new();
        let value = match local.variable.ty {
            Type::Vector(element, len) => {
                return vec![self.vector_update(local.variable, element, len, spec)];
            }
            Type::Record(id) if self.rng.one_in(3) => self.record(id, at, &mut block),
            Type::Record(id) => {
                return vec![self.leaf_update(Expr::Variable(local.variable), id, at)];
            }
            Type::Pointer(element) => self.owned_pointer(element, at),
            Type::Scalar(ty) => {
                let value = self.value(ty, spec);
                // Keeping the old value alive gives loops and branches something to carry.
                let ops: &[Op] = if ty.is_signed() { &[Op::Xor] } else { &[Op::Add, Op::Xor] };
                let op = self.rng.pick(ops);
                let accumulates = op.result(&[ty.into(); 2]).is_some() && !self.rng.one_in(3);
                if accumulates { Expr::Variable(local.variable).with(op, value) } else { value }
            }
        };
        block.push(Stmt::assign(local.variable, value));
        block
    }
}
