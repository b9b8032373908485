//! Which features a statement uses. It is read from the tree, so it holds for reduced kernels too.

use std::collections::BTreeSet;

use super::Feature;
use crate::Kernel;
use crate::syntax::{
    Access, Array, Declaration, Expr, Family, LoopForm, Op, Order, Scalar, Space, Stmt, Target,
    Type, WaveOp,
};

const MANY_ARGUMENTS: usize = 8;

impl Feature {
    /// Whether it is a pattern of operations, which a kernel may form by chance.
    pub(crate) fn is_pattern(self) -> bool {
        matches!(self, Self::Packing | Self::TernaryLogic | Self::Products)
    }
}

impl Kernel {
    /// The features that it uses anywhere.
    pub fn features(&self) -> BTreeSet<Feature> {
        self.statements().flat_map(|it| self.features_of(it)).collect()
    }

    /// The features that `stmt` itself uses, apart from those of nested blocks and callees.
    pub fn features_of(&self, stmt: &Stmt) -> BTreeSet<Feature> {
        let mut found = BTreeSet::from_iter(self.of_statement(stmt));
        found.extend(present([
            (Feature::PartialWaves, !self.grid.has_full_waves()),
            (Feature::Dimensions, !self.grid.is_linear()),
            (Feature::Spills, self.waves_per_unit.is_some()),
        ]));
        if let Some(texel) = stmt.texel() {
            let image = &self[texel.image];
            found.extend(present([
                (Feature::ImageFormats, !image.has_plain_format()),
                (Feature::ImageArrays, image.is_stacked()),
                (Feature::ChosenImages, texel.alternative.is_some()),
                (Feature::Contention, image.contended),
            ]));
        }
        for node in stmt.operands().into_iter().flat_map(Expr::nodes) {
            found.extend(node.ty().and_then(of_type));
            found.extend(self.of_expression(node));
        }
        found
    }

    fn of_statement(&self, stmt: &Stmt) -> Vec<Feature> {
        let (always, sometimes) = match stmt {
            Stmt::Assign { target: Target::Memory { volatile: true, .. }, .. } => {
                (Feature::Volatile, None)
            }
            Stmt::Assign { .. } | Stmt::Labelled { .. } => return Vec::new(),
            Stmt::Switch { .. } => (Feature::Switches, None),
            Stmt::Goto(_) => (Feature::Gotos, None),
            Stmt::If { then, .. } => (
                Feature::Branches,
                self.is_store_buffering(then).then_some(Feature::StoreBuffering),
            ),
            Stmt::Loop(it) => {
                let has_wave_operation = it.form == LoopForm::Untested
                    && it.body.iter().any(|it| self.has_wave_operation(it));
                (Feature::Loops, has_wave_operation.then_some(Feature::WaveLoops))
            }
            Stmt::Return(_) if self.bodies().any(|it| ends_with(it, stmt)) => return Vec::new(),
            Stmt::Break | Stmt::Continue | Stmt::Return(_) => (Feature::Jumps, None),
            Stmt::Call { helper, arguments, .. } => {
                let kinds = present([
                    (Feature::IndirectCalls, self[*helper].inlining.is_indirect()),
                    (Feature::Recursion, self.recurses(*helper)),
                    (Feature::ManyArguments, arguments.len() >= MANY_ARGUMENTS),
                ]);
                return kinds.chain([Feature::Calls]).collect();
            }
            Stmt::Atomic { atomic, .. }
                if matches!(atomic.family, Family::AmdgcnGlobal | Family::AmdgcnFlat)
                    && atomic.element() != Some(Scalar::F64) =>
            {
                (Feature::FpAtomics, Some(Feature::PackedAtomics))
            }
            Stmt::Atomic { atomic, .. } => {
                let is_float = atomic.element().is_some_and(Scalar::is_float)
                    || atomic.op.encoding().is_some();
                let kind = if is_float { Feature::FpAtomics } else { Feature::IntegerAtomics };
                (kind, atomic.volatile.then_some(Feature::Volatile))
            }
            Stmt::Await(it) if it.is_lock() => (Feature::Locks, None),
            Stmt::Await(_) => (Feature::Messages, None),
            Stmt::Fence(_) => (Feature::Fences, None),
            Stmt::Barrier => (Feature::Barriers, None),
            Stmt::WithAtomicOptions { .. } => (Feature::AtomicOptions, None),
            Stmt::ImageLoad(_) | Stmt::ImageStore { .. } => (Feature::Images, None),
            Stmt::ImageAtomic { .. } => (Feature::ImageAtomics, None),
        };
        [always].into_iter().chain(sometimes).collect()
    }

    /// Whether `block` only updates one contended array and then reads another, under `seq_cst`.
    fn is_store_buffering(&self, block: &[Stmt]) -> bool {
        use Stmt::Atomic;
        let [
            Atomic { atomic: store, result: None },
            between @ ..,
            Atomic { atomic: load, result: Some(_) },
        ] = block
        else {
            return false;
        };
        let is_sequential = match between {
            [] => store.order == Order::SeqCst && load.order == Order::SeqCst,
            [Stmt::Fence(fence)] => fence.order == Order::SeqCst,
            _ => false,
        };
        let flag =
            |pointer: &Expr| pointer.nodes().find_map(Expr::array).filter(|&it| self[it].contended);
        is_sequential && flag(&store.pointer).zip(flag(&load.pointer)).is_some_and(|(a, b)| a != b)
    }

    fn of_expression(&self, expr: &Expr) -> Vec<Feature> {
        match expr {
            Expr::Array(array) => of_array(&self[array.id]),
            Expr::Apply(op, operands) => {
                let logic = repeats_in_logic(expr).then_some(Feature::TernaryLogic);
                [of_operation(*op, expr), of_pattern(*op, operands), logic]
                    .into_iter()
                    .flatten()
                    .collect()
            }
            _ => Vec::new(),
        }
    }
}

fn of_array(array: &Array) -> Vec<Feature> {
    let space = match (&array.declaration, array.space) {
        (Declaration::Argument, _) => Feature::KernelArguments,
        (Declaration::Constant(_) | Declaration::DeviceVariable, _) => Feature::GlobalVariables,
        (_, Space::Global(_)) => Feature::Memory,
        (_, Space::Lds) => Feature::Lds,
        (_, Space::Private) => Feature::PrivateArrays,
    };
    let others = present([
        (Feature::Contention, array.contended),
        (Feature::StackArrays, array.declaration.is_local()),
        (Feature::DirectToLds, array.access == Access::DirectToLds),
        (Feature::GlobalVariables, array.declaration == Declaration::FileScope),
        (
            Feature::Hints,
            array.declaration == Declaration::Restricted || array.access == Access::Nontemporal,
        ),
        (Feature::BufferIntrinsics, array.access.is_buffer()),
    ]);
    others.chain([space]).collect()
}

fn present<const N: usize>(features: [(Feature, bool); N]) -> impl Iterator<Item = Feature> {
    features.into_iter().filter_map(|(feature, holds)| holds.then_some(feature))
}

fn ends_with(body: &[Stmt], stmt: &Stmt) -> bool {
    body.last().is_some_and(|last| std::ptr::eq(last, stmt))
}

fn of_type(ty: Type) -> Option<Feature> {
    Some(match ty {
        Type::Scalar(Scalar::I8 | Scalar::U8 | Scalar::I16 | Scalar::U16) => {
            Feature::NarrowIntegers
        }
        Type::Scalar(Scalar::I64 | Scalar::U64) => Feature::WideIntegers,
        Type::Scalar(Scalar::Long | Scalar::ULong) => Feature::Long,
        Type::Scalar(Scalar::F16) => Feature::Half,
        Type::Scalar(Scalar::F32) => Feature::Float,
        Type::Scalar(Scalar::F64) => Feature::Double,
        Type::Vector(..) => Feature::Vectors,
        Type::Record(_) => Feature::Records,
        Type::Scalar(Scalar::I32 | Scalar::U32 | Scalar::Bool) | Type::Pointer(_) => return None,
    })
}

fn of_operation(op: Op, whole: &Expr) -> Option<Feature> {
    Some(match op {
        Op::Divide | Op::Remainder => Feature::Division,
        Op::PopCount
        | Op::LeadingZeros
        | Op::TrailingZeros
        | Op::ByteSwap
        | Op::BitReverse
        | Op::RotateLeft
        | Op::BitCast(_) => Feature::BitTricks,
        Op::Select if whole.ty()?.pointee().is_some() => Feature::ChosenPointers,
        Op::Select | Op::LogicalAnd | Op::LogicalOr => Feature::Branches,
        Op::Ballot => Feature::Ballot,
        Op::ReadFirstLane
        | Op::ReadLane
        | Op::Permute
        | Op::Wave(WaveOp::Scatter | WaveOp::Swizzle(_) | WaveOp::Dpp(_) | WaveOp::Reduce(..)) => {
            Feature::Shuffles
        }
        Op::Wave(WaveOp::Shuffle) => Feature::Shuffles,
        Op::Wave(WaveOp::ScalarAssembly(_)) => Feature::InlineAssembly,
        Op::Wave(WaveOp::WholeWave | WaveOp::SetInactive) => Feature::WholeWave,
        Op::Wave(WaveOp::Permute(_)) => Feature::Permlanes,
        Op::Wave(WaveOp::Swap { .. }) => Feature::LaneSwaps,
        Op::Wave(_) => Feature::LaneMasks,
        Op::Convert(it) => it.float8().map_or(Feature::Bfloat, |_| Feature::Float8),
        Op::Collective(_) => Feature::Collectives,
        Op::AddOverflows | Op::SubtractOverflows | Op::MultiplyOverflows => Feature::Carries,
        Op::AddSaturating | Op::SubtractSaturating | Op::Median => Feature::Saturation,
        Op::MultiplyHigh => Feature::Products,
        Op::Round | Op::Sqrt | Op::Ldexp | Op::Mantissa | Op::Exponent | Op::Class => {
            Feature::FloatFunctions
        }
        Op::Opaque(_) => Feature::InlineAssembly,
        Op::Expect(_) | Op::Assume | Op::Schedule(_) => Feature::Hints,
        Op::Word(_) => Feature::WordBuiltins,
        Op::Record(_) => Feature::SharedRecords,
        Op::VolatileLoad => Feature::Volatile,
        _ => return None,
    })
}

/// The features that are patterns of ordinary operations.
fn of_pattern(op: Op, operands: &[Expr]) -> Option<Feature> {
    let mut inner = operands.iter().map(Expr::op);
    let masks = |it| matches!(it, Some(Op::And | Op::ShiftLeft | Op::ShiftRight));
    match op {
        Op::Or | Op::And if inner.clone().any(masks) => Some(Feature::Packing),
        Op::Multiply if inner.clone().all(|it| masks(it) || matches!(it, Some(Op::Cast(_)))) => {
            Some(Feature::Products)
        }
        Op::Min | Op::Max if inner.any(|it| matches!(it, Some(Op::Min | Op::Max))) => {
            Some(Feature::Saturation)
        }
        _ => None,
    }
}

/// Whether `expr` is bitwise, and one of its operands is bitwise too and has a part of the other.
fn repeats_in_logic(expr: &Expr) -> bool {
    let is_logic = |it: &Expr| matches!(it.op(), Some(Op::And | Op::Or | Op::Xor | Op::Complement));
    let [a, b] = expr.operands() else { return false };
    let shares = |outer: &Expr, other: &Expr| {
        is_logic(outer) && outer.operands().iter().any(|it| other.nodes().any(|node| node == it))
    };
    is_logic(expr) && (shares(a, b) || shares(b, a))
}
