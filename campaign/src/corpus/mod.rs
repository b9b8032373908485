//! A corpus of fuzz inputs. `cargo fuzz` starts from them, a campaign can mutate them, and `replay`
//! checks them.

mod fuzz_input;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, ensure};
use rand::Rng;
use rand::seq::IndexedRandom;
use regex::regex;
use wavesmith_generator::GenConfig;
use wavesmith_oracle::Symptom;
use wavesmith_runner::{GeneratedKernel, Stream};
use wavesmith_storage::{digest, files_under};
use wavesmith_triage::Finding;

pub use fuzz_input::FuzzInput;

/// Four times what the generator can use.
const MAX_INPUT_KIB: u64 = 64;
/// One kernel in this many of a campaign with a corpus is a mutant.
const MUTANT_ODDS: u32 = 2;

/// Distinct inputs, sorted by their bytes. Clones are cheap.
#[derive(Clone, Debug, Default)]
pub struct Corpus(Arc<[FuzzInput]>);

/// Reads each input at or under `path`. An input's name ends in `.bin`, or is one that libFuzzer gives.
pub fn inputs_under(path: &Path) -> Result<Vec<(PathBuf, FuzzInput)>> {
    let is_input =
        |file: &PathBuf| regex!(r"(?i)(\.bin|[/-][0-9a-f]{40})$").is_match(&file.to_string_lossy());
    let read = |file: PathBuf| {
        let fits = fs_err::metadata(&file)?.len() <= MAX_INPUT_KIB << 10;
        ensure!(fits, "{} is over the limit of {MAX_INPUT_KIB} KiB for an input", file.display());
        let input = FuzzInput::from(&fs_err::read(&file)?[..]);
        Ok((file, input))
    };
    files_under(path)?.into_iter().filter(is_input).map(read).collect()
}

impl Corpus {
    /// Reads the inputs at or under `path`. It is an error if there are none.
    pub fn load(path: &Path) -> Result<Self> {
        let inputs = BTreeSet::from_iter(inputs_under(path)?.into_iter().map(|(_, it)| it));
        ensure!(
            !inputs.is_empty(),
            "{} holds no inputs. Name a folder that `wavesmith corpus refresh`, --save-corpus or cargo fuzz has filled.",
            path.display()
        );
        Ok(Self(inputs.into_iter().collect()))
    }

    pub(crate) fn save(&self, folder: &Path) -> Result<()> {
        self.0.iter().try_for_each(|it| it.save_in(folder).map(drop))
    }

    /// A digest of all the inputs, or `None` if there are none.
    pub(crate) fn digest(&self) -> Option<String> {
        (!self.0.is_empty())
            .then(|| digest(String::from_iter(self.0.iter().map(|it| digest(it.bytes())))))
    }

    /// The kernel at `index` of the campaign with this `seed`, if that is a mutant.
    pub(crate) fn mutant(
        &self,
        seed: u64,
        index: u64,
        gen_config: &GenConfig,
    ) -> Option<GeneratedKernel> {
        let mut rng = Stream::Mutation(index).of(seed);
        let is_mutant = rng.random_ratio(1, MUTANT_ODDS);
        let mut draw = || Some(self.0.choose(&mut rng).filter(|_| is_mutant)?.kernel(gen_config));
        GeneratedKernel::mutant(
            [&draw()?, &draw()?],
            gen_config,
            &mut rng,
            Stream::Kernel(index).of(seed),
        )
    }
}

/// Writes the reproducer of `finding` to `folder`, without any paths of the machine that found it.
pub fn keep_finding(mut finding: Finding, folder: &Path) -> Result<()> {
    fn without_stderr(symptom: &mut Symptom) {
        symptom.evidence.stderr = None;
        symptom.evidence.related.iter_mut().for_each(without_stderr);
    }
    without_stderr(&mut finding.symptom);
    (finding.compiler.path, finding.compiler.libraries) = Default::default();
    finding.matrix.clear();
    wavesmith_report::write_case(&finding, folder)
}
