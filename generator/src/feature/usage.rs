//! Which features a statement uses. It is read from the tree, so it holds for reduced kernels too.

use std::collections::BTreeSet;

use super::Feature;
use crate::Kernel;
use crate::syntax::{Expr, Op, Scalar, Space, Stmt, Target, Type};

impl Kernel {
    /// The features that `stmt` itself uses, apart from those of nested blocks and callees.
    pub fn features_of(&self, stmt: &Stmt) -> BTreeSet<Feature> {
        let mut found = BTreeSet::from_iter(self.of_statement(stmt));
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
            Stmt::Assign { .. } => return Vec::new(),
            Stmt::If { .. } => (Feature::Branches, None),
            Stmt::Loop(_) => (Feature::Loops, None),
            Stmt::Return(_) if self.bodies().any(|it| ends_with(it, stmt)) => return Vec::new(),
            Stmt::Break | Stmt::Continue | Stmt::Return(_) => (Feature::Jumps, None),
            Stmt::Call { .. } => (Feature::Calls, None),
            Stmt::Atomic { atomic, .. } => {
                let is_float = atomic.element().is_some_and(Scalar::is_float);
                let kind = if is_float { Feature::FpAtomics } else { Feature::IntegerAtomics };
                (kind, atomic.volatile.then_some(Feature::Volatile))
            }
            Stmt::Await(_) => (Feature::Messages, None),
            Stmt::Fence(_) => (Feature::Fences, None),
            Stmt::Barrier => (Feature::Barriers, None),
            Stmt::WithAtomicOptions { .. } => (Feature::AtomicOptions, None),
            Stmt::ImageLoad { .. } | Stmt::ImageStore { .. } => (Feature::Images, None),
            Stmt::ImageAtomic { texel, .. } => {
                (Feature::ImageAtomics, self[texel.image].contended.then_some(Feature::Contention))
            }
        };
        [always].into_iter().chain(sometimes).collect()
    }

    fn of_expression(&self, expr: &Expr) -> Vec<Feature> {
        match expr {
            Expr::Array(array) => {
                let array = &self[array.id];
                let space = match array.space {
                    Space::Global(_) => Feature::Memory,
                    Space::Lds => Feature::Lds,
                    Space::Private => Feature::PrivateArrays,
                };
                [space].into_iter().chain(array.contended.then_some(Feature::Contention)).collect()
            }
            Expr::Apply(op, _) => Vec::from_iter(of_operation(*op, expr)),
            _ => Vec::new(),
        }
    }
}

fn ends_with(body: &[Stmt], stmt: &Stmt) -> bool {
    body.last().is_some_and(|last| std::ptr::eq(last, stmt))
}

fn of_type(ty: Type) -> Option<Feature> {
    Some(match ty.scalar()? {
        Scalar::I8 | Scalar::U8 | Scalar::I16 | Scalar::U16 => Feature::NarrowIntegers,
        Scalar::I64 | Scalar::U64 => Feature::WideIntegers,
        Scalar::Long | Scalar::ULong => Feature::Long,
        Scalar::F16 => Feature::Half,
        Scalar::F32 => Feature::Float,
        Scalar::F64 => Feature::Double,
        Scalar::I32 | Scalar::U32 | Scalar::Bool => return None,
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
        Op::Collective(_) => Feature::Collectives,
        Op::VolatileLoad => Feature::Volatile,
        _ => return None,
    })
}
