//! The bytes from which a kernel, its inputs and its configuration are made.

use std::path::{Path, PathBuf};

use anyhow::Result;
use miniz_oxide::deflate::compress_to_vec;
use miniz_oxide::inflate::decompress_to_vec_with_limit;
use rand::Rng;
use wavesmith_generator::{GenConfig, Kernel, generate};
use wavesmith_runner::{GeneratedKernel, Stream, random_bytes};
use wavesmith_storage::{digest, is_taken, replace};

/// The header selects the configuration and seeds the kernel's inputs. The generator reads the rest,
/// unless that starts with [`TREE`].
const HEADER_SIZE: usize = 4;

/// What follows this is a kernel's tree, as the JSON of a finding has it, compressed with deflate.
const TREE: &[u8] = b"wavesmith tree 1";
const COMPRESSION_LEVEL: u8 = 6;
const MAX_TREE_BYTES: usize = 4 << 20;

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

    /// The input that holds `kernel` as a tree, which no bytes of the generator's may give.
    pub(crate) fn of_tree(header: u32, kernel: &Kernel) -> Result<Self> {
        let packed = compress_to_vec(&serde_json::to_vec(kernel)?, COMPRESSION_LEVEL);
        Ok(Self::of(header.to_le_bytes(), &[TREE, &packed].concat()))
    }

    /// Reads the input in `folder` that has this `digest`.
    pub(crate) fn named(digest: &str, folder: &Path) -> Result<Self> {
        Ok(Self::from(&fs_err::read(file_named(digest, folder))?[..]))
    }

    fn of(header: [u8; HEADER_SIZE], kernel: &[u8]) -> Self {
        Self([&header, kernel].concat())
    }

    /// The bytes, as they are stored.
    pub fn bytes(&self) -> &[u8] {
        &self.0
    }

    pub(crate) fn header(&self) -> [u8; HEADER_SIZE] {
        std::array::from_fn(|at| self.0[at])
    }

    fn body(&self) -> &[u8] {
        &self.0[HEADER_SIZE..]
    }

    /// Two numbers, which select a batch to take the level and flags from, and one of its builders.
    pub fn selectors(&self) -> [u16; 2] {
        let [a, b, c, d] = self.header();
        [[a, b], [c, d]].map(u16::from_le_bytes)
    }

    /// The tree that it holds, if that is whole and valid.
    pub(crate) fn tree(&self) -> Option<Kernel> {
        let json = decompress_to_vec_with_limit(self.body().strip_prefix(TREE)?, MAX_TREE_BYTES);
        serde_json::from_slice(&json.ok()?).ok().filter(|it: &Kernel| it.validate().is_ok())
    }

    /// Its kernel. A tree that does not fit `gen_config` is read as any other bytes are.
    pub(crate) fn kernel(&self, gen_config: &GenConfig) -> Kernel {
        let tree = self.tree().filter(|it| it.fits(gen_config));
        tree.unwrap_or_else(|| generate(self.body(), gen_config))
    }

    /// Its kernel with inputs.
    pub fn generated(&self, gen_config: &GenConfig) -> GeneratedKernel {
        GeneratedKernel::of_tree(self.kernel(gen_config), self.random_numbers())
    }

    /// The random numbers that decide its kernel's inputs.
    pub(crate) fn random_numbers(&self) -> impl Rng + use<> {
        Stream::Start.of(u32::from_le_bytes(self.header()).into())
    }

    /// The same input without the bytes that the generator leaves unread.
    pub(crate) fn trimmed(&self, gen_config: &GenConfig) -> Self {
        let (bytes, whole) = (self.body(), generate(self.body(), gen_config));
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

    /// The input's path in `folder`. The name is a digest of the bytes, which tells wavesmith's files
    /// from anyone else's.
    pub(crate) fn file_in(&self, folder: &Path) -> PathBuf {
        file_named(&digest(&self.0), folder)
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

fn file_named(digest: &str, folder: &Path) -> PathBuf {
    folder.join(format!("{digest}.bin"))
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
            let as_tree = FuzzInput::of_tree(0, &drawn.kernel).unwrap();
            assert_eq!(as_tree.kernel(&gen_config), drawn.kernel);
            assert_eq!(FuzzInput::from(&as_tree.bytes()[..40]).tree(), None);
        }
    }
}
