//! Steps on what a helper takes and gives. A record that is only passed along would otherwise stay,
//! and be taken for the cause.

use super::edit::{Change, Edit, Slot};
use crate::Kernel;
use crate::syntax::HelperId;

pub(super) fn narrow(kernel: &Kernel) -> impl Iterator<Item = Edit> {
    (0..).map(HelperId).zip(&kernel.helpers).flat_map(|(id, helper)| {
        let slots = (0..helper.parameters.len()).map(Slot::Parameter).chain([Slot::Result]);
        slots.map(move |slot| Change::Signature(id, slot).into())
    })
}
