//! Changes a kernel's tree at random.
//!
//! Unlike the generator, an edit knows nothing of what is uniform or who owns which memory. It only
//! has to be right often enough: a result that is invalid or undefined is thrown away.

mod expressions;
mod splice;
mod statements;

use rand::Rng;
use rand::seq::IndexedRandom;

use crate::generate::generate_for;
use crate::shrink::Case;
use crate::syntax::{DataModel, Space};
use crate::{GenConfig, Input, Kernel, Pattern};

/// How many groups of edits are tried. Each is kept or dropped as a whole, because it costs far more
/// to execute a kernel than to edit it.
const ROUNDS: u32 = 5;
const EDITS_IN_A_ROUND: u32 = 3;

/// A mutant has at most this many statements for each that the generator may draw, since one that is
/// drawn takes several in the tree.
const GROWTH: usize = 6;
/// Half of a compute unit's, which leaves room for what the back end moves there.
const MAX_LDS_BYTES: usize = 32 << 10;

/// The statements that are drawn for a kernel which only gives parts to others.
const DONOR_STATEMENTS: u32 = 8;
const DONOR_BYTES: usize = 4 << 10;

/// A kernel that is being edited.
struct Editor<'a, R> {
    kernel: Kernel,
    /// The kernel that new parts come from.
    donor: &'a Kernel,
    config: &'a GenConfig,
    rng: &'a mut R,
}

/// Gives nothing if it has found no place for itself.
type Edit<'a, R> = fn(&mut Editor<'a, R>) -> Option<()>;

impl<'a, R: Rng> Editor<'a, R> {
    const EDITS: [(u32, Edit<'a, R>); 10] = [
        (4, Self::change_operation),
        (4, Self::change_type),
        (4, Self::change_constant),
        (3, Self::reuse_value),
        (6, Self::graft),
        (2, Self::change_atomic),
        (3, Self::wrap_statements),
        (1, Self::move_statement),
        (2, Self::delete_statements),
        (2, Self::splice),
    ];

    /// Makes one edit, unless it would leave the tree invalid.
    fn edit(&mut self) {
        let Ok(&(_, edit)) = Self::EDITS.choose_weighted(self.rng, |it| it.0) else { return };
        let before = self.kernel.clone();
        if edit(self).is_none() || self.kernel.validate().is_err() {
            self.kernel = before;
        }
    }
}

/// A mutant of `parent` that [fits](Kernel::fits) `config` and `is_defined`, if one is found. It may
/// take parts from `partner`, or from a new kernel.
pub fn mutate(
    [parent, partner]: [&Kernel; 2],
    config: &GenConfig,
    rng: &mut impl Rng,
    is_defined: impl Fn(&Kernel) -> bool,
) -> Option<Kernel> {
    let mut bytes = [0; DONOR_BYTES];
    rng.fill_bytes(&mut bytes);
    let small = GenConfig { statements: DONOR_STATEMENTS.min(config.statements), ..config.clone() };
    let fresh = generate_for(Some(parent.grid), &bytes, &small);
    let limit = size(parent).max(GROWTH * config.statements as usize);
    let mut mutant = None;
    for _ in 0..ROUNDS {
        let current = mutant.as_ref().unwrap_or(parent);
        let donor = if rng.random() { partner } else { &fresh };
        let mut editor = Editor { kernel: current.clone(), donor, config, rng };
        (0..editor.rng.random_range(1..=EDITS_IN_A_ROUND)).for_each(|_| editor.edit());
        let edited = tidied(editor.kernel);
        let is_small = size(&edited) <= limit && lds_bytes(&edited) <= MAX_LDS_BYTES;
        if edited != *current && is_small && edited.fits(config) && is_defined(&edited) {
            mutant = Some(edited);
        }
    }
    mutant
}

fn size(kernel: &Kernel) -> usize {
    kernel.statements().count()
}

fn lds_bytes(kernel: &Kernel) -> usize {
    let arrays = kernel.arrays.iter().filter(|it| it.space == Space::Lds);
    arrays.map(|it| it.len as usize * it.element.size(DataModel::Lp64)).sum()
}

/// `kernel` without what it no longer uses.
fn tidied(kernel: Kernel) -> Kernel {
    let blank = |count| vec![Pattern::default(); count];
    let (arrays, images) = (blank(kernel.arrays.len()), blank(kernel.images.len()));
    let mut case = Case { kernel, input: Input { arrays, images, schedule: None } };
    case.tidy();
    case.kernel
}

impl Kernel {
    /// Whether it uses only what `config` allows.
    pub fn fits(&self, config: &GenConfig) -> bool {
        let written_for = (self.language, self.grid.wave, self.small_floats);
        written_for == (config.language, config.wave, config.small_floats)
            && self.capabilities().is_subset(&config.capabilities)
            && self.gpu_features().into_iter().all(|it| config.runs(it))
            && self.features().iter().all(|it| it.is_in(config) || it.is_pattern())
    }
}
