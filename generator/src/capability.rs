//! The parts of the language that some releases of clang lack, and how to ask a front end for each.

use std::collections::BTreeSet;
use std::fmt;

use strum::VariantArray;

use crate::hip;
use crate::syntax::{
    Array, ArrayId, ArrayRef, Atomic, AtomicOp, Block, Contents, Expr, Family, Fence,
    FenceSpelling, Grid, Kernel, Op, Order, Scalar, Scope, Space, Stmt, Update, Yield,
};

/// Something that a kernel may use only if the compiler has it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Capability {
    /// `__builtin_amdgcn_ballot_w64`.
    Ballot,
    /// `_Float16`.
    Half,
    /// `__scoped_atomic_thread_fence`.
    ScopedFence,
    /// `[[clang::atomic(...)]]`.
    AtomicOptions,
    /// An atomic builtin on a class of types; see [`Capability::atomic`].
    Atomic(Family, AtomicOp, Scalar),
}

/// What a compiler has.
pub type Capabilities = BTreeSet<Capability>;

impl Capability {
    /// What an atomic needs. Front ends treat all integers alike, and `float` like `double`.
    pub fn atomic(family: Family, op: AtomicOp, ty: Scalar) -> Self {
        let class = match ty {
            Scalar::F16 => Scalar::F16,
            Scalar::F32 | Scalar::F64 => Scalar::F32,
            _ => Scalar::U32,
        };
        let op = match op {
            AtomicOp::CompareExchange { .. } => STRONG_COMPARE_EXCHANGE,
            other => other,
        };
        Self::Atomic(family, op, class)
    }

    /// Every capability that the generator can use.
    pub fn all() -> Capabilities {
        let mut all =
            BTreeSet::from([Self::Ballot, Self::Half, Self::ScopedFence, Self::AtomicOptions]);
        for &family in Family::VARIANTS {
            for op in atomic_operations() {
                let classes = [Scalar::U32, Scalar::F16, Scalar::F32].into_iter();
                let spelt = classes.filter(|&class| family.spells(op, class));
                all.extend(spelt.map(|class| Self::Atomic(family, op, class)));
            }
        }
        all
    }

    /// HIP that a front end accepts exactly if it has the capability. It defines only `name`.
    pub fn probe(self, name: &str) -> String {
        let pointer = |element| Expr::Array(ArrayRef { id: ArrayId(0), element });
        let store = |value: Expr, element| (element, Stmt::store(pointer(element), value));
        let (element, stmt) = match self {
            // An unknown attribute is only a warning.
            Self::AtomicOptions => {
                return "static_assert(__has_cpp_attribute(clang::atomic), \"\");\n".into();
            }
            Self::Ballot => {
                store(Expr::apply(Op::Ballot, [Expr::whole(Scalar::Bool, 1)]), Scalar::U64)
            }
            Self::Half => store(Expr::whole(Scalar::F16, 1), Scalar::F16),
            Self::ScopedFence => {
                let (order, scope) = (Order::SeqCst, Scope::Agent);
                (Scalar::U32, Stmt::Fence(Fence { spelling: FenceSpelling::Scoped, order, scope }))
            }
            Self::Atomic(family, op, ty) => {
                let atomic = Atomic {
                    family,
                    op,
                    pointer: pointer(ty),
                    operands: vec![Expr::whole(ty, 1); op.operand_count()],
                    order: family.orders(op)[0],
                    scope: family.scopes()[0],
                    volatile: false,
                };
                (ty, Stmt::Atomic { atomic, result: None })
            }
        };
        let space = Space::Global(Contents::Any);
        let kernel = Kernel {
            grid: Grid { groups: 1, block: 1 },
            arrays: vec![Array { space, element, len: 1, contended: false }],
            images: Vec::new(),
            helpers: Vec::new(),
            body: Block::from([stmt]),
        };
        hip::print(&kernel, name).text
    }
}

impl fmt::Display for Capability {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Ballot => f.write_str("__builtin_amdgcn_ballot_w64"),
            Self::Half => f.write_str("_Float16"),
            Self::ScopedFence => f.write_str("__scoped_atomic_thread_fence"),
            Self::AtomicOptions => f.write_str("[[clang::atomic]]"),
            Self::Atomic(family, op, class) => {
                let types = match class {
                    Scalar::F16 => "_Float16",
                    Scalar::F32 => "floats",
                    _ => "integers",
                };
                write!(f, "{} on {types}", hip::atomic_builtin(family, op, class))
            }
        }
    }
}

const STRONG_COMPARE_EXCHANGE: AtomicOp =
    AtomicOp::CompareExchange { weak: false, failure: Order::SeqCst };

/// Every operation, with one compare-exchange standing for all.
pub(crate) fn atomic_operations() -> impl Iterator<Item = AtomicOp> {
    let updates = Update::VARIANTS
        .iter()
        .flat_map(|&update| [Yield::Old, Yield::New].map(|gives| AtomicOp::Update(update, gives)));
    updates.chain([AtomicOp::Load, AtomicOp::Store, STRONG_COMPARE_EXCHANGE])
}

impl Kernel {
    /// What a compiler needs to have to compile it.
    pub fn capabilities(&self) -> Capabilities {
        let of_statement = |stmt: &Stmt| match stmt {
            Stmt::Fence(Fence { spelling: FenceSpelling::Scoped, .. }) => {
                Some(Capability::ScopedFence)
            }
            Stmt::WithAtomicOptions { .. } => Some(Capability::AtomicOptions),
            _ => stmt
                .atomic()
                .and_then(|it| Some(Capability::atomic(it.family, it.op, it.element()?))),
        };
        let ballot = self.expressions().any(|expr| matches!(expr, Expr::Apply(Op::Ballot, _)));
        let half = self.mentions_type(|ty| ty == Scalar::F16);
        let of_values = [ballot.then_some(Capability::Ballot), half.then_some(Capability::Half)];
        self.statements().map(of_statement).chain(of_values).flatten().collect()
    }
}
