//! The bytes from which a kernel, its inputs and its configuration are made.

use std::path::{Path, PathBuf};

use anyhow::Result;
use rand::Rng;
use wavesmith_generator::{GenConfig, generate};
use wavesmith_runner::{GeneratedKernel, Stream, random_bytes};
use wavesmith_storage::{digest, is_taken, replace};

/// The first bytes pick the configuration and seed the inputs. The generator has the rest.
const SETTING: usize = 4;

/// An input of the fuzzer. Any bytes will do.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct FuzzInput(Vec<u8>);

impl From<&[u8]> for FuzzInput {
    fn from(bytes: &[u8]) -> Self {
        let mut bytes = bytes.to_vec();
        bytes.resize(bytes.len().max(SETTING), 0);
        Self(bytes)
    }
}

impl FuzzInput {
    /// That of the kernel at `index` of a campaign with no corpus.
    pub(crate) fn drawn(seed: u64, index: u64) -> Self {
        let mut rng = Stream::Kernel(index).of(seed);
        let kernel = random_bytes(&mut rng);
        Self::of(rng.random(), &kernel)
    }

    fn of(setting: [u8; SETTING], kernel: &[u8]) -> Self {
        Self([&setting, kernel].concat())
    }

    /// Its bytes.
    pub fn bytes(&self) -> &[u8] {
        &self.0
    }

    fn setting(&self) -> [u8; SETTING] {
        std::array::from_fn(|at| self.0[at])
    }

    fn kernel(&self) -> &[u8] {
        &self.0[SETTING..]
    }

    /// The batch whose level and flags it takes, and which of that batch's builders.
    pub fn picks(&self) -> [u16; 2] {
        let [a, b, c, d] = self.setting();
        [[a, b], [c, d]].map(u16::from_le_bytes)
    }

    /// Its kernel and inputs.
    pub fn generated(&self, gen_config: &GenConfig) -> GeneratedKernel {
        let seed = u32::from_le_bytes(self.setting());
        GeneratedKernel::of(self.kernel(), gen_config, Stream::Start.of(seed.into()))
    }

    /// The same without the bytes that the generator leaves unread.
    pub(crate) fn trimmed(&self, gen_config: &GenConfig) -> Self {
        let (bytes, whole) = (self.kernel(), generate(self.kernel(), gen_config));
        let (mut too_few, mut enough) = (0, bytes.len());
        while enough - too_few > 1 {
            let middle = too_few.midpoint(enough);
            if generate(&bytes[..middle], gen_config) == whole {
                enough = middle
            } else {
                too_few = middle
            }
        }
        Self::of(self.setting(), &bytes[..enough])
    }

    /// A relative with other inputs. The generator reads its features first and then one statement
    /// after another, so a change keeps all that came before it.
    pub(super) fn mutated(&self, partner: &Self, rng: &mut impl Rng) -> Self {
        let mut bytes = self.kernel().to_vec();
        let mut place = |it: &[u8]| rng.random_range(0..=it.len());
        let (cut, graft) = (place(&bytes), place(partner.kernel()));
        match rng.random_range(0..3) {
            0 => bytes.truncate(cut),
            1 => drop(bytes.splice(cut.., partner.kernel()[graft..].iter().copied())),
            _ => {
                let changed = bytes.iter_mut().skip(cut).step_by(rng.random_range(1..200)).take(8);
                changed.for_each(|it| *it = rng.random());
            }
        }
        bytes.extend(random_bytes(rng));
        Self::of(rng.random(), &bytes)
    }

    /// Its file in `folder`. Its bytes decide the name, which so tells it from a file of anyone else's.
    pub(super) fn file_in(&self, folder: &Path) -> PathBuf {
        folder.join(format!("{}.bin", digest(&self.0)))
    }

    /// Writes it to `folder`, and gives the file.
    pub fn save_in(&self, folder: &Path) -> Result<PathBuf> {
        let file = self.file_in(folder);
        fs_err::create_dir_all(folder)?;
        if !is_taken(&file) {
            replace(&file, &self.0)?;
        }
        Ok(file)
    }
}

#[cfg(test)]
mod tests {
    use wavesmith_generator::syntax::Language;

    use super::*;

    #[test]
    fn a_saved_kernel_is_the_one_that_the_campaign_drew() {
        let gen_config = GenConfig::full(Language::Hip);
        for index in 0..20 {
            let (whole, drawn) =
                (FuzzInput::drawn(3, index), GeneratedKernel::draw(3, index, &gen_config));
            let trimmed = whole.trimmed(&gen_config);
            assert_eq!(trimmed.generated(&gen_config).kernel, drawn.kernel);
            assert!(trimmed.bytes().len() < whole.bytes().len());
        }
    }
}
