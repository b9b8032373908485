//! The parts of loops, switches and gotos, and where jumps lead.

use serde::{Deserialize, Serialize};

use super::{Block, Expr, Stmt, Variable};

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
