//! The variables of one call.

use rustc_hash::FxHashMap;
use wavesmith_device::{Certainty, LaneMask, Word};
use wavesmith_generator::Kernel;
use wavesmith_generator::syntax::{Type, Variable};

use super::expr::{Lanes, splat};

/// A leaf of a union's member that was not the last to be written.
pub(super) const ABSENT: Word = Word { bits: 0, certainty: Certainty::Undefined };

/// Each variable's parts. A number or pointer has one.
pub(super) struct Variables<'k> {
    kernel: &'k Kernel,
    values: FxHashMap<Variable, Vec<Lanes>>,
}

impl<'k> Variables<'k> {
    pub(super) fn new(kernel: &'k Kernel) -> Self {
        Self { kernel, values: FxHashMap::default() }
    }

    pub(super) fn parts(&mut self, variable: Variable) -> &mut [Lanes] {
        let (kernel, zero) = (self.kernel, Word::exact(0));
        self.values.entry(variable).or_insert_with(|| match variable.ty {
            Type::Scalar(_) | Type::Pointer(_) => vec![splat(zero)],
            Type::Vector(_, len) => vec![splat(zero); len.into()],
            Type::Record(id) => {
                let first =
                    |leaf| splat(if kernel.is_initially_active(leaf) { zero } else { ABSENT });
                kernel.leaves(id).iter().map(first).collect()
            }
        })
    }

    pub(super) fn set_parts(&mut self, variable: Variable, parts: &[Lanes], lanes: LaneMask) {
        for (stored, value) in self.parts(variable).iter_mut().zip(parts) {
            lanes.iter().for_each(|lane| stored[lane] = value[lane]);
        }
    }

    pub(super) fn set(&mut self, variable: Variable, value: &Lanes, lanes: LaneMask) {
        self.set_parts(variable, std::slice::from_ref(value), lanes);
    }
}
