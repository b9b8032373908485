//! The bytes from which a kernel, its inputs and its configuration are made.

use std::path::{Path, PathBuf};

use anyhow::Result;
use rand::Rng;
use wavesmith_generator::{GenConfig, generate};
use wavesmith_runner::{GeneratedKernel, Stream, random_bytes};
use wavesmith_storage::{digest, is_taken, replace};

/// The header selects the configuration and seeds the kernel's inputs. The generator reads the rest.
const HEADER_SIZE: usize = 4;

/// An input of the fuzzer. Any sequence of bytes is valid.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct FuzzInput(Vec<u8>);

impl From<&[u8]> for FuzzInput {
    fn from(bytes: &[u8]) -> Self {
        let mut bytes = bytes.to_vec();
        bytes.resize(bytes.len().max(HEADER_SIZE), 0);
        Self(bytes)
    }
}

impl FuzzInput {
    /// The input that generates the kernel at `index` of a campaign with no corpus.
    pub(crate) fn drawn(seed: u64, index: u64) -> Self {
        let mut rng = Stream::Kernel(index).of(seed);
        let kernel = random_bytes(&mut rng);
        Self::of(rng.random(), &kernel)
    }

    fn of(header: [u8; HEADER_SIZE], kernel: &[u8]) -> Self {
        Self([&header, kernel].concat())
    }

    /// The bytes, as they are stored.
    pub fn bytes(&self) -> &[u8] {
        &self.0
    }

    fn header(&self) -> [u8; HEADER_SIZE] {
        std::array::from_fn(|at| self.0[at])
    }

    fn kernel(&self) -> &[u8] {
        &self.0[HEADER_SIZE..]
    }

    /// Two numbers, which select a batch to take the level and flags from, and one of its builders.
    pub fn selectors(&self) -> [u16; 2] {
        let [a, b, c, d] = self.header();
        [[a, b], [c, d]].map(u16::from_le_bytes)
    }

    /// Generates the kernel and its inputs.
    pub fn generated(&self, gen_config: &GenConfig) -> GeneratedKernel {
        let seed = u32::from_le_bytes(self.header());
        GeneratedKernel::of(self.kernel(), gen_config, Stream::Start.of(seed.into()))
    }

    /// The same input without the bytes that the generator leaves unread.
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
        Self::of(self.header(), &bytes[..enough])
    }

    /// A mutant with a new header. The generator reads the features first and then one statement
    /// after another, so a mutation preserves everything that comes before it.
    pub(super) fn mutated(&self, partner: &Self, rng: &mut impl Rng) -> Self {
        let mut bytes = self.kernel().to_vec();
        let mut position = |it: &[u8]| rng.random_range(0..=it.len());
        let (cut, splice_from) = (position(&bytes), position(partner.kernel()));
        match rng.random_range(0..3) {
            0 => bytes.truncate(cut),
            1 => drop(bytes.splice(cut.., partner.kernel()[splice_from..].iter().copied())),
            _ => {
                let changed = bytes.iter_mut().skip(cut).step_by(rng.random_range(1..200)).take(8);
                changed.for_each(|it| *it = rng.random());
            }
        }
        bytes.extend(random_bytes(rng));
        Self::of(rng.random(), &bytes)
    }

    /// The input's path in `folder`. The name is a digest of the bytes, which tells wavesmith's files
    /// from anyone else's.
    pub(crate) fn file_in(&self, folder: &Path) -> PathBuf {
        folder.join(format!("{}.bin", digest(&self.0)))
    }

    /// Writes the input to `folder`, and returns its path.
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
