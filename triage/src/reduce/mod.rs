//! Shrinks a failing program, its launch, its data and its configuration.
//!
//! [`search`] is the one loop. The modules beside it say what to propose and how to test it: `tree`
//! for a generated kernel, `batched` and `slice` for one whose header makes each compile costly, and
//! `text` for a source file or IR. `ir` edits instructions, for `text` and for reports.

mod batched;
mod candidate;
mod ir;
mod restore;
mod search;
mod slice;
mod text;
mod trail;
mod tree;

use anyhow::Result;
use wavesmith_runner::{Program, has_costly_header};
use wavesmith_toolchain::Compiler;

use self::trail::{Invariant, Trail};
use crate::blame::{complaint, has_blame};
use crate::{Blame, Failing, blame};
pub use ir::reduce_ir;

/// How far a program is reduced.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Effort {
    /// With a budget that is enough for most. The others become small enough for their cause to be found.
    Brief,
    /// As far as it goes.
    Full,
}

/// The outcome of a reduction.
#[derive(Debug)]
pub(crate) struct Reduced {
    /// The smallest program found.
    pub failing: Failing,
    /// Where its fault comes in.
    pub blame: Blame,
    /// Whether more [`Effort`] may make it smaller.
    pub is_cut_short: bool,
}

/// The smallest program found that fails like `failing`, and its blame.
///
/// A wrong value looks the same whatever caused it, so shrinking could slip from one bug to another.
/// If the blame has moved at the end, or a `base` compiler that passed fails too, the reducer goes back
/// to the last program for which neither was so. From there it checks every step, if compiles are
/// cheap enough.
pub(crate) fn reduce(failing: Failing, base: Option<&Compiler>, effort: Effort) -> Result<Reduced> {
    let is_costly = has_costly_header(failing.builder.config.lang);
    let (mut trail, mut is_cut_short) =
        shrink(failing.remembering(), &Invariant::default(), effort)?;
    let (mut kept, mut lost) = (0, trail.len() - 1);
    let last = blame(&trail[lost])?;
    let original = trail[0].for_drafts();
    let is_ambiguous = original.symptom.subject.is_unknown();
    let has_moved =
        is_ambiguous && !has_blame(&original, &last)? && !share_complaint(&original, &trail[lost])?;
    if !has_moved && base.map_or(Ok(true), |it| trail[lost].passes_on(it))? {
        return Ok(Reduced { failing: trail.swap_remove(lost), blame: last, is_cut_short });
    }
    let wanted = if has_moved { blame(&original)? } else { last };
    let invariant = Invariant { blame: is_ambiguous.then_some(wanted), base };
    while lost - kept > 1 {
        let middle = kept.midpoint(lost);
        if invariant.is_kept_by(&trail[middle].for_drafts())? {
            kept = middle
        } else {
            lost = middle
        }
    }
    let first = trail[0].clone();
    let mut smallest = trail.swap_remove(kept);
    if is_costly {
        // So far it has only failed in a batch.
        smallest = smallest.with(&smallest.builder)?.unwrap_or(first);
    } else {
        (trail, is_cut_short) = shrink(smallest, &invariant, effort)?;
        smallest = trail.swap_remove(trail.len() - 1);
    }
    Ok(Reduced { blame: blame(&smallest)?, failing: smallest, is_cut_short })
}

/// Whether the machine verifier refuses both alike. Any pass can then be the one that sets the scene.
fn share_complaint(original: &Failing, reduced: &Failing) -> Result<bool> {
    let ours = complaint(reduced, None)?;
    Ok(ours.is_some() && ours == complaint(original, None)?)
}

/// Each program that was the best in its time, from `failing` to the smallest, and whether the
/// `effort` was too small to finish.
fn shrink(failing: Failing, invariant: &Invariant, effort: Effort) -> Result<(Vec<Failing>, bool)> {
    let is_costly = has_costly_header(failing.builder.config.lang);
    Ok(match failing.program.clone() {
        Program::Generated(case) if is_costly => (batched::shrink(case, failing)?, false),
        Program::Generated(case) => {
            tree::shrink(case, Trail::new(failing, invariant), effort == Effort::Brief)?
        }
        Program::Source(source) => (text::shrink(source, Trail::new(failing, invariant))?, false),
    })
}
