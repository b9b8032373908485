//! The mutations. Each gives `None` if the function has nothing that it applies to.

mod address_spaces;
mod atomics;
mod attributes;
mod control_flow;
mod flags;
mod splice;
mod types;
mod uniformity;
mod values;

use crate::Seed;
use crate::editor::Editor;

/// A kind of change to a function.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display, strum::VariantArray,
)]
#[strum(serialize_all = "kebab-case")]
pub enum Mutation {
    /// Computes, loads, stores or passes a value in another type.
    Type,
    /// Changes a constant, or makes an operand constant.
    Constant,
    /// Changes an operand, an opcode or a predicate, or inserts an operation.
    Operation,
    /// Changes a poison flag, a fast-math flag, `volatile` or an alignment.
    Flag,
    /// Changes an attribute of the function or of a parameter.
    Attribute,
    /// Changes an atomic ordering, makes an access atomic, or inserts a fence.
    Order,
    /// Changes the scope of an atomic or a fence.
    Scope,
    /// Moves a pointer or a value into another address space.
    AddressSpace,
    /// Makes a value or an address divergent or uniform.
    Uniformity,
    /// Adds a branch, a switch, a loop or a return, or swaps the targets of a branch.
    ControlFlow,
    /// Copies an expression from another function, or calls that function.
    Splice,
}

impl Mutation {
    /// Instruction selection has the most cases, so the mutations that change its input come most often.
    pub(crate) fn weight(self) -> usize {
        match self {
            Self::Type | Self::Operation | Self::Splice => 4,
            Self::Constant | Self::Uniformity | Self::ControlFlow => 3,
            Self::Flag | Self::AddressSpace => 2,
            Self::Attribute | Self::Order | Self::Scope => 1,
        }
    }

    pub(crate) fn apply(self, editor: &mut Editor, donors: &[&Seed]) -> Option<()> {
        let choices: &[fn(&mut Editor) -> Option<()>] = match self {
            Self::Type => &[types::operations, types::operations, types::access, types::parameter],
            Self::Constant => &[values::constant],
            Self::Operation => &[
                values::operand,
                values::opcode,
                values::keyword,
                values::insert_operation,
                values::insert_operation,
                values::insert_select,
            ],
            Self::Flag => &[flags::poison, flags::fast_math, flags::volatile, flags::alignment],
            Self::Attribute => &[attributes::function, attributes::parameter],
            Self::Order => &[atomics::order, atomics::order, atomics::make_atomic, atomics::fence],
            Self::Scope => &[atomics::scope],
            Self::AddressSpace => &[
                address_spaces::flat_access,
                address_spaces::parameter,
                address_spaces::round_trip,
            ],
            Self::Uniformity => {
                &[uniformity::divergent, uniformity::uniform, uniformity::addresses]
            }
            Self::ControlFlow => &[
                control_flow::guard,
                control_flow::guard,
                control_flow::repeat,
                control_flow::repeat,
                control_flow::early_return,
                control_flow::swap_targets,
            ],
            Self::Splice => return splice::splice(editor, donors),
        };
        editor.one_of(choices)(editor)
    }
}
