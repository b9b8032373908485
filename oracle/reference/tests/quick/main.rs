//! The crate through its public interface.

#![cfg(test)]

mod evaluate;
mod generated;
mod sweeps;

use wavesmith_generator::syntax::DataModel;
use wavesmith_reference::Conditions;

/// Linux, with strict arithmetic and no waivers.
fn on_linux() -> Conditions {
    let (model, waivers) = (DataModel::Lp64, Default::default());
    Conditions {
        model,
        generation: Default::default(),
        waivers,
        atomic_attribute: true,
        fast_math: false,
        flushes: false,
    }
}
