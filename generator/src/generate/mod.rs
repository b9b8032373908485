//! Builds a kernel from bytes.
//!
//! The builder offers only choices that keep the tree valid, and guards most risky operations, so
//! that most inputs are defined. It tracks the uniformity of each value, because uniform and
//! divergent values take different paths through the back end.
//!
//! Each kernel chooses its own subset of features, so that one common bug cannot hide the others. The
//! guards vary too, because one fixed guard would hide the patterns that instruction selection matches.
//! The default size is a compromise: smaller kernels are hardly cheaper to compile, and much larger
//! ones found fewer bugs in the same time.

mod atomic;
mod call;
mod collective;
mod contention;
mod control;
mod declaration;
mod election;
mod float;
mod halves;
mod hints;
mod idiom;
mod image;
mod integer;
mod launch;
mod logic;
mod looping;
mod memory;
mod narrow_float;
mod record;
mod reuse;
mod rng;
mod spill;
mod statement;
mod swarm;
mod sync;
mod value;
mod vector;
mod wave;
mod whole_wave;

use std::collections::BTreeMap;

use crate::syntax::{
    Block, Expr, Grid, HelperId, Kernel, Label, Op, Part, RecordId, Scalar, Stmt, Type, Variable,
};
use crate::{Feature, GenConfig};
use Uniformity::{Divergent, GroupUniform, WaveUniform};
use rng::ByteRng;
use swarm::Swarm;

/// Builds a valid kernel from `config`. Any bytes will do; a few thousand give a
/// kernel of full size.
pub fn generate(bytes: &[u8], config: &GenConfig) -> Kernel {
    generate_for(None, bytes, config)
}

/// [`generate`], for a `grid` that may be given.
pub(crate) fn generate_for(grid: Option<Grid>, bytes: &[u8], config: &GenConfig) -> Kernel {
    let mut rng = ByteRng::new(bytes);
    let swarm = Swarm::draw(&mut rng, config);
    let grid = grid.unwrap_or_else(|| launch::grid(&mut rng, &swarm, config.wave));
    let statements_left = rng.range(config.statements.div_ceil(6)..=config.statements);
    let kernel = Kernel {
        language: config.language,
        small_floats: config.small_floats,
        grid,
        ..Kernel::default()
    };
    let builder = Builder {
        rng,
        swarm,
        config,
        kernel,
        statements_left,
        value_depth: 0,
        function: Function::default(),
        functions_begun: 0,
        helpers: Vec::new(),
        memory: memory::Memory::default(),
        images: Vec::new(),
        used_leaves: BTreeMap::new(),
        sync: sync::State::default(),
    };
    builder.finish()
}

/// Across which threads a value is known to be the same. The variants go from the most uniform to
/// the least, so `a <= b` means that `a` can stand in for `b`, and `max` combines two operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Uniformity {
    GroupUniform,
    WaveUniform,
    Divergent,
}

/// A variable that code may read.
#[derive(Clone, Copy)]
struct Local {
    variable: Variable,
    uniformity: Uniformity,
    role: Role,
}

/// What a variable is for. Only a plain one may be assigned again.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Plain,
    LoopCounter,
    Election(election::Election),
}

/// The function being built.
#[derive(Default)]
struct Function {
    /// The kernel's own is 0.
    number: u32,
    recurses: bool,
    locals: Vec<Local>,
    subexpressions: Vec<reuse::Subexpression>,
    next_variable: u16,
    next_label: u16,
    result: Option<Type>,
}

/// The constraints on an expression that is being built.
#[derive(Clone, Copy)]
struct ExprSpec {
    /// It is at least this uniform.
    uniformity: Uniformity,
    /// The levels of operations left.
    depth: u32,
    wave_operations: bool,
}

impl ExprSpec {
    fn deeper(self) -> Self {
        Self { depth: self.depth.saturating_sub(1), ..self }
    }
}

/// Where a statement stands, and so what it may do.
#[derive(Clone, Copy)]
struct Position {
    /// The uniformity of the conditions under which this code runs.
    control: Uniformity,
    /// The blocks and calls around it.
    nesting: u32,
    /// Whether a thread runs it at most once.
    once: bool,
    wave_operations: bool,
    /// For each jump, the least uniform control that allows it, or `None` if it is not allowed.
    breaks: Option<Uniformity>,
    continues: Option<Uniformity>,
    returns: Option<Uniformity>,
    gotos: Option<(Uniformity, Label)>,
    in_loop: bool,
}

impl Position {
    fn spec(self, uniformity: Uniformity, depth: u32) -> ExprSpec {
        ExprSpec { uniformity, depth, wave_operations: self.wave_operations }
    }
}

/// A helper that later code may call again.
#[derive(Clone, Copy)]
struct Callable {
    id: HelperId,
    wave_operations: bool,
    recurses: bool,
    /// Another with the same signature, which a pointer may choose in its place.
    twin: Option<HelperId>,
}

struct Builder<'a> {
    rng: ByteRng<'a>,
    swarm: Swarm,
    config: &'a GenConfig,
    kernel: Kernel,
    statements_left: u32,
    /// How many values enclose the one being built.
    value_depth: u32,
    function: Function,
    functions_begun: u32,
    helpers: Vec<Callable>,
    memory: memory::Memory,
    sync: sync::State,
    images: Vec<image::ImageInfo>,
    /// The leaves that the kernel uses of each outermost record. They lie in one member of each union.
    used_leaves: BTreeMap<RecordId, Vec<Part>>,
}

impl Builder<'_> {
    fn finish(mut self) -> Kernel {
        use Feature::{
            Barriers, LaneSwaps, Lds, Locks, Messages, Shuffles, StoreBuffering, WaveLoops,
        };
        // A thread may not return early where the others of its group or wave rely on it.
        let synchronises =
            [Lds, Barriers, Messages, Locks, StoreBuffering, Shuffles, LaneSwaps, WaveLoops]
                .map(|it| self.swarm.has(it));
        let may_return = !synchronises.contains(&true) && self.collective_weight() == 0;
        let top = Position {
            control: GroupUniform,
            nesting: 0,
            once: true,
            wave_operations: true,
            breaks: None,
            continues: None,
            returns: may_return.then_some(Divergent),
            gotos: None,
            in_loop: false,
        };
        let mut body = Block::new();
        for _ in 0..self.rng.range(1..=3) {
            body.push(self.definition(top));
        }
        // A load becomes scalar only where no store can come before it.
        if self.sometimes(Feature::Messages, 2) {
            body.extend(self.message(top));
        } else if self.permits(Feature::Branches) && self.sometimes(Feature::Memory, 16) {
            body.extend(self.group_accesses(top));
        }
        while self.statements_left > 0 && !self.rng.is_exhausted() {
            body.extend(self.statement(top));
        }
        body.extend(self.observe_locals(0, top));
        body.extend(self.load_after_acquires(&body));
        self.kernel.body = self.with_memory_set_up_and_observed(body);
        self.kernel
    }

    /// Stores each variable defined since there were `outer` of them, so that none is dead.
    fn observe_locals(&mut self, outer: usize, at: Position) -> Block {
        let locals = self.function.locals.split_off(outer);
        let values: Vec<_> = locals.iter().flat_map(|it| self.numbers_in(it.variable)).collect();
        let observe = |(value, ty): (Expr, Scalar)| match at.once || ty.is_float() {
            true => self.observe(value, ty),
            false => self.accumulate(value, ty),
        };
        values.into_iter().map(observe).collect()
    }

    /// Mixes an integer into a result. A plain store would show only the last iteration of a loop.
    fn accumulate(&mut self, value: Expr, ty: Scalar) -> Stmt {
        let ty = if ty.promotes() { Scalar::U32 } else { ty.unsigned() };
        let slot = self.result_slot(ty);
        let earlier = slot.clone().load().with(Op::Multiply, Expr::whole(ty, 3));
        Stmt::store(slot, earlier.with(Op::Add, value.cast(ty)))
    }

    /// The variable if it is a number, or else each number that it is sure to hold.
    fn numbers_in(&self, variable: Variable) -> impl Iterator<Item = (Expr, Scalar)> + use<> {
        let parts = self.parts_of(variable.ty).into_iter();
        let parts = parts.map(move |it| (Expr::Variable(variable).part(it), it.ty));
        parts.chain(variable.ty.scalar().map(|ty| (Expr::Variable(variable), ty)))
    }

    fn observe(&mut self, value: Expr, ty: Scalar) -> Stmt {
        let ty = if ty == Scalar::Bool { Scalar::U32 } else { ty };
        Stmt::store(self.result_slot(ty), value.cast(ty))
    }

    /// The lanes in a wave.
    fn lanes(&self) -> u32 {
        self.kernel.grid.lanes()
    }

    fn new_variable(&mut self, ty: impl Into<Type>) -> Variable {
        self.function.next_variable += 1;
        Variable { id: self.function.next_variable - 1, ty: ty.into() }
    }

    fn define(&mut self, ty: impl Into<Type>, uniformity: Uniformity) -> Variable {
        let variable = self.new_variable(ty);
        self.function.locals.push(Local { variable, uniformity, role: Role::Plain });
        variable
    }

    /// A variable to receive a divergent result: in a nested block, most often one that outlives it.
    fn result_variable(&mut self, ty: impl Into<Type>, at: Position) -> Variable {
        let ty = ty.into();
        let outer = self.function.locals.iter().filter(|local| {
            local.role == Role::Plain && local.uniformity == Divergent && local.variable.ty == ty
        });
        let reused = self.rng.pick_any(outer).filter(|_| at.nesting > 0).map(|it| it.variable);
        reused.unwrap_or_else(|| self.define(ty, Divergent))
    }

    /// True about `weight` times in `out_of`, and never without the feature.
    fn sometimes(&mut self, feature: Feature, out_of: u32) -> bool {
        let weight = self.swarm.weight(feature);
        weight > 0 && self.rng.below(out_of + weight) >= out_of
    }

    /// Whether the configuration allows a feature, even if this kernel's swarm left it out.
    fn permits(&self, feature: Feature) -> bool {
        feature.is_in(self.config)
    }

    fn any_uniformity(&mut self) -> Uniformity {
        let waves = 1 + self.swarm.weight(Feature::Ballot);
        self.rng.weighted(&[(8, Divergent), (4, GroupUniform), (waves, WaveUniform)])
    }

    /// An arithmetic type of this kernel for which `wanted` holds; `unsigned` if it has none.
    fn type_where(&mut self, wanted: impl Fn(Scalar) -> bool) -> Scalar {
        let weight = |feature| self.swarm.weight(feature);
        let (narrow, wide) = (weight(Feature::NarrowIntegers), weight(Feature::WideIntegers));
        let options = [
            (4, Scalar::U32),
            (3, Scalar::I32),
            (narrow, Scalar::U8),
            (narrow, Scalar::I8),
            (narrow, Scalar::U16),
            (narrow, Scalar::I16),
            (wide, Scalar::U64),
            (wide, Scalar::I64),
            (weight(Feature::Long), Scalar::ULong),
            (weight(Feature::Long), Scalar::Long),
            (2 * weight(Feature::Half), Scalar::F16),
            (2 * weight(Feature::Float), Scalar::F32),
            (2 * weight(Feature::Double), Scalar::F64),
        ];
        self.rng.weighted(&options.map(|(weight, ty)| (if wanted(ty) { weight } else { 0 }, ty)))
    }

    fn any_type(&mut self) -> Scalar {
        self.type_where(|_| true)
    }
}

/// An `unsigned` constant.
fn unsigned(value: u32) -> Expr {
    Expr::constant(Scalar::U32, value.into())
}

/// Whether a test of `value` says what it will be in the lanes that pass the test. A wave operation
/// may give those another result.
fn can_be_tested_first(value: &Expr, spec: ExprSpec) -> bool {
    spec.uniformity < Divergent || !value.nodes().any(Expr::is_wave_operation)
}

/// `condition ? then : otherwise`.
fn select(condition: Expr, then: Expr, otherwise: Expr) -> Expr {
    Expr::apply(Op::Select, [condition, then, otherwise])
}
