//! Statements, and the ways to walk them.

use serde::{Deserialize, Serialize};

use super::{
    Atomic, AtomicOp, AtomicOptions, Await, ChannelMask, Expr, Fence, ImageLoad, TexelRef, Type,
    Variable,
};

/// Statements in sequence.
pub type Block = Vec<Stmt>;

/// The position of a helper among the kernel's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct HelperId(pub u16);

/// A statement. Lanes that diverge at a branch, loop or call reconverge after it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "each variant's comment covers its fields")]
pub enum Stmt {
    /// `target = value`.
    Assign { target: Target, value: Expr },
    /// `if (condition) then else otherwise`.
    If { condition: Expr, then: Block, otherwise: Block },
    /// A `switch` on an `unsigned`.
    Switch { selector: Expr, arms: Vec<Arm> },
    /// A block with a label after it.
    Labelled { body: Block, label: Label },
    /// Leaves the block around it that has this label.
    Goto(Label),
    /// A counted loop.
    Loop(Loop),
    /// Leaves the innermost loop.
    Break,
    /// Goes on to its next iteration.
    Continue,
    /// Leaves the function, with a value if it is a helper.
    Return(Option<Expr>),
    /// `result = helper(arguments)`.
    Call { helper: HelperId, arguments: Vec<Expr>, result: Option<Variable> },
    /// An atomic, and where its result goes.
    Atomic { atomic: Atomic, result: Option<Target> },
    /// A spin loop.
    Await(Await),
    /// A fence.
    Fence(Fence),
    /// `__syncthreads()`. Every thread of the group must execute the same ones.
    Barrier,
    /// A block under `[[clang::atomic(options)]]`.
    WithAtomicOptions { options: AtomicOptions, body: Block },
    /// Reads an image.
    ImageLoad(ImageLoad),
    /// Writes `values` to the chosen channels of a texel, and zero to its others.
    ImageStore { texel: TexelRef, channels: ChannelMask, values: Vec<Expr> },
    /// A relaxed update or compare-exchange of a one-channel texel, giving the old value.
    ImageAtomic { texel: TexelRef, op: AtomicOp, operands: Vec<Expr>, result: Option<Target> },
}

/// Where a value goes.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Target {
    /// To a variable.
    Variable(Variable),
    /// To memory. The pointer is evaluated after the value.
    Memory {
        /// Where.
        pointer: Expr,
        /// Whether the store is volatile.
        volatile: bool,
    },
    /// To what an expression names that [is a place](Expr::is_place).
    Place(Expr),
}

impl Target {
    /// A plain store through `pointer`.
    pub fn at(pointer: Expr) -> Self {
        Self::Memory { pointer, volatile: false }
    }

    /// The type of value that it takes, or `None` if it is ill-typed.
    pub fn ty(&self) -> Option<Type> {
        match self {
            Self::Variable(variable) => Some(variable.ty),
            Self::Memory { pointer, .. } => pointer.ty()?.pointee().map(Type::Scalar),
            Self::Place(place) => place.ty().filter(|_| place.is_place()),
        }
    }
}

/// Defines the accessors that exist both shared and mutable, so that the two cannot drift apart.
macro_rules! parts {
    ($operands:ident, $blocks:ident, $assigned:ident, $texel:ident, $($mutability:tt)?) => {
        /// The expressions of the statement itself, apart from those of nested blocks.
        pub fn $operands(&$($mutability)? self) -> Vec<&$($mutability)? Expr> {
            let mut found: Vec<&$($mutability)? Expr> = Vec::new();
            let target = match self {
                Self::Assign { target, value } => {
                    found.push(value);
                    Some(target)
                }
                Self::Atomic { atomic: Atomic { pointer, operands, .. }, result } => {
                    found.push(pointer);
                    found.extend(operands);
                    Option::from(result)
                }
                Self::ImageAtomic { texel, operands, result, .. } => {
                    found.extend(texel.$operands());
                    found.extend(operands);
                    Option::from(result)
                }
                Self::Await(Await { atomic: Atomic { pointer, operands, .. }, .. }) => {
                    return [pointer].into_iter().chain(operands).collect();
                }
                Self::ImageStore { texel, values, .. } => {
                    return texel.$operands().chain(values).collect();
                }
                Self::ImageLoad(ImageLoad { texel, .. }) => return texel.$operands().collect(),
                Self::If { condition: only, .. }
                | Self::Switch { selector: only, .. }
                | Self::Loop(Loop { limit: only, .. })
                | Self::Return(Some(only)) => return vec![only],
                Self::Call { arguments, .. } => return IntoIterator::into_iter(arguments).collect(),
                Self::Break
                | Self::Continue
                | Self::Labelled { .. }
                | Self::Goto(_)
                | Self::Return(None)
                | Self::Fence(_)
                | Self::Barrier
                | Self::WithAtomicOptions { .. } => None,
            };
            if let Some(Target::Memory { pointer: place, .. } | Target::Place(place)) = target {
                found.push(place);
            }
            found
        }

        /// The blocks directly inside it.
        pub fn $blocks(&$($mutability)? self) -> Vec<&$($mutability)? Block> {
            match self {
                Self::If { then, otherwise, .. } => vec![then, otherwise],
                Self::Switch { arms, .. } => {
                    IntoIterator::into_iter(arms).map(|Arm { body, .. }| body).collect()
                }
                Self::Loop(Loop { body, .. })
                | Self::Labelled { body, .. }
                | Self::WithAtomicOptions { body, .. } => vec![body],
                _ => Vec::new(),
            }
        }

        /// The variables that the statement itself assigns as a whole.
        pub fn $assigned(&$($mutability)? self) -> Vec<&$($mutability)? Variable> {
            match self {
                Self::Assign { target: Target::Variable(variable), .. }
                | Self::Atomic { result: Some(Target::Variable(variable)), .. }
                | Self::ImageAtomic { result: Some(Target::Variable(variable)), .. }
                | Self::Call { result: Some(variable), .. }
                | Self::Loop(Loop { counter: variable, .. }) => vec![variable],
                Self::ImageLoad(ImageLoad { results, status, .. }) => {
                    IntoIterator::into_iter(results).chain(status).collect()
                }
                _ => Vec::new(),
            }
        }

        /// The texel that it accesses.
        pub fn $texel(&$($mutability)? self) -> Option<&$($mutability)? TexelRef> {
            match self {
                Self::ImageLoad(ImageLoad { texel, .. })
                | Self::ImageStore { texel, .. }
                | Self::ImageAtomic { texel, .. } => Some(texel),
                _ => None,
            }
        }
    };
}

impl Stmt {
    parts!(operands, blocks, assigned, texel,);
    parts!(operands_mut, blocks_mut, assigned_mut, texel_mut, mut);

    /// `variable = value`.
    pub fn assign(variable: Variable, value: Expr) -> Self {
        Self::Assign { target: Target::Variable(variable), value }
    }

    /// `*pointer = value`.
    pub fn store(pointer: Expr, value: Expr) -> Self {
        Self::Assign { target: Target::at(pointer), value }
    }

    /// `place = value`.
    pub fn update(place: Expr, value: Expr) -> Self {
        Self::Assign { target: Target::Place(place), value }
    }

    /// An `if` with no `else`.
    pub fn when(condition: Expr, then: Block) -> Self {
        Self::If { condition, then, otherwise: Block::new() }
    }

    /// The helper that it calls.
    pub fn callee(&self) -> Option<HelperId> {
        if let Self::Call { helper, .. } = self { Some(*helper) } else { None }
    }

    /// Where its value goes, unless that can only be a variable.
    pub fn target(&self) -> Option<&Target> {
        match self {
            Self::Assign { target, .. } => Some(target),
            Self::Atomic { result, .. } | Self::ImageAtomic { result, .. } => result.as_ref(),
            _ => None,
        }
    }

    /// Its atomic on memory, if it has one.
    pub fn atomic(&self) -> Option<&Atomic> {
        match self {
            Self::Atomic { atomic, .. } | Self::Await(Await { atomic, .. }) => Some(atomic),
            _ => None,
        }
    }

    /// The variables that the statement itself reads, or changes in part.
    pub fn read(&self) -> impl Iterator<Item = Variable> {
        self.operands().into_iter().flat_map(Expr::variables)
    }

    /// Every mention of a variable in the statement itself.
    pub(crate) fn variables(&self) -> impl Iterator<Item = Variable> {
        self.read().chain(self.assigned().into_iter().copied())
    }
}

/// The statements of `block` at any depth, each before those inside it.
pub fn statements(block: &[Stmt]) -> impl Iterator<Item = &Stmt> {
    let mut pending: Vec<&Stmt> = block.iter().rev().collect();
    std::iter::from_fn(move || {
        let stmt = pending.pop()?;
        pending.extend(stmt.blocks().into_iter().flatten().rev());
        Some(stmt)
    })
}

/// A loop whose counter runs from 0 up to a limit that is evaluated once, so it always ends.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Loop {
    /// Where the test is.
    pub form: LoopForm,
    /// An `unsigned` that only the body reads and nothing else assigns.
    pub counter: Variable,
    /// An `unsigned`.
    pub limit: Expr,
    /// What is repeated.
    pub body: Block,
}

/// Where a loop tests its counter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LoopForm {
    /// Before each iteration.
    For,
    /// After each iteration, so that it runs at least once.
    DoWhile,
    /// Nowhere. The limit is a constant, and the loop is undefined unless a jump leaves it first.
    Untested,
}

/// One arm of a `switch`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Arm {
    /// The values that lead to it. With none, it is the default.
    pub cases: Vec<u32>,
    /// What it does. It has no [`Stmt::Break`] of an outer loop, which C++ cannot spell here.
    pub body: Block,
    /// Whether it goes on into the next arm.
    pub falls_through: bool,
}

/// Tells a label from the function's others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Label(pub u16);

impl Stmt {
    /// Whether it may leave the loop around it: by `break`, by `return`, or by a `goto` to a label
    /// that is not its own.
    pub(crate) fn leaves_loop(&self) -> bool {
        self.escapes(&[], true)
    }

    fn escapes(&self, own_labels: &[Label], by_break: bool) -> bool {
        match self {
            Self::Return(_) => true,
            Self::Break => by_break,
            Self::Goto(label) => !own_labels.contains(label),
            Self::Labelled { body, label } => {
                let own_labels = [own_labels, &[*label]].concat();
                body.iter().any(|it| it.escapes(&own_labels, by_break))
            }
            _ => {
                let by_break = by_break && !matches!(self, Self::Loop(_));
                self.blocks().into_iter().flatten().any(|it| it.escapes(own_labels, by_break))
            }
        }
    }

    /// Whether it can `continue` the loop around it.
    pub fn continues_loop(&self) -> bool {
        match self {
            Self::Continue => true,
            Self::Loop(_) => false,
            _ => self.blocks().into_iter().flatten().any(Self::continues_loop),
        }
    }
}
