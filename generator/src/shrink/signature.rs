//! Steps on what a helper takes and gives. A record that is only passed along would otherwise stay,
//! and be taken for the cause.

use super::edit::{Change, Edit};
use super::tidy::visit_statements;
use crate::Kernel;
use crate::syntax::{Expr, HelperId, Scalar, Stmt};

/// A part of a helper's signature.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Slot {
    /// Without it, the variable starts as zero like any other.
    Parameter(usize),
    /// Without it, the helper gives an `unsigned` zero that no caller uses.
    Result,
}

pub(super) fn narrow(kernel: &Kernel) -> impl Iterator<Item = Edit> {
    (0..).map(HelperId).zip(&kernel.helpers).flat_map(|(id, helper)| {
        let slots = (0..helper.parameters.len()).map(Slot::Parameter).chain([Slot::Result]);
        slots.map(move |slot| Change::Signature(id, slot).into())
    })
}

/// Takes `slot` out of a helper and out of every call to it.
pub(super) fn remove(kernel: &mut Kernel, id: HelperId, slot: Slot) {
    let helper = &mut kernel.helpers[usize::from(id.0)];
    match slot {
        Slot::Parameter(at) => _ = helper.parameters.remove(at),
        Slot::Result => {
            helper.result = Scalar::U32.into();
            visit_statements(&mut helper.body, &mut |stmt| {
                if let Stmt::Return(value) = stmt {
                    *value = Some(Expr::whole(Scalar::U32, 0));
                }
            });
        }
    }
    for body in kernel.bodies_mut() {
        visit_statements(body, &mut |stmt| match (stmt, slot) {
            (Stmt::Call { helper, arguments, .. }, Slot::Parameter(at)) if *helper == id => {
                _ = arguments.remove(at)
            }
            (Stmt::Call { helper, result, .. }, Slot::Result) if *helper == id => *result = None,
            _ => {}
        });
    }
}
