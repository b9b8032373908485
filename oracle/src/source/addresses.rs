//! Finds the results that depend on the addresses of variables, which the compiler may choose.

use wavesmith_device::{Binding, Certainty, Execution, Word};

const WORD: u64 = 4;

/// `displaced` repeats the first of the `runs` with the kernel's own objects at other addresses.
/// Each word of an argument that differs between the two is marked as unspecified in all runs.
pub(super) fn leave_open(runs: &mut [&mut Execution], displaced: &Execution) {
    let Some(first) = runs.first().filter(|_| displaced.halt.is_none()) else { return };
    let starts = first.bindings.iter().flat_map(Binding::outputs).copied();
    let changed = starts.filter(|&it| first.memory.segment(it) != displaced.memory.segment(it));
    let differing = changed.flat_map(|start| {
        let size = first.memory.segment(start).map_or(0, |(it, _)| it.bytes().len() as u64);
        let word = |it: &Execution, at| it.memory.load(at, WORD as usize).ok();
        let words = (start..start + size).step_by(WORD as usize);
        words.filter(move |&at| word(first, at) != word(displaced, at))
    });
    // Displacement changes only one half of a 64-bit pointer, but a compiler chooses both.
    let halves = Vec::from_iter(differing.flat_map(|at| [at, at ^ WORD]));
    for memory in runs.iter_mut().map(|it| &mut it.memory) {
        for &at in &halves {
            if let Ok(word) = memory.load(at, WORD as usize) {
                let open = Word { certainty: word.certainty.max(Certainty::Open), ..word };
                // The other half may lie past the end of its buffer.
                _ = memory.store(at, WORD as usize, open);
            }
        }
    }
}
