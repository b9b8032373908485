//! One kernel of a code object, decoded and ready to run.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHashMap;
use sha2::{Digest, Sha256};
use wavesmith_device::Site;
use wavesmith_gpu::{Chip, WaveSize};

use crate::instruction::{Instruction, register};
use crate::link::{Linker, Slot, instruction_at, named_registers};
use crate::object::{Chunk, CodeObject, KernelDescriptor, KernelMetadata, LoadError, malformed};
use crate::rules::Precheck;
use crate::table::Transfer;
use crate::text;

/// With preloaded arguments, a wave skips this much code, which is there for older firmware.
const PRELOAD_PROLOGUE: u64 = 256;

/// A kernel with every function that it can reach. A [`Site`] is an index into its listing.
#[derive(Debug)]
pub struct Kernel<'a> {
    pub(crate) object: &'a CodeObject,
    pub(crate) metadata: &'a KernelMetadata,
    pub(crate) descriptor: KernelDescriptor,
    pub(crate) chunks: Vec<&'a Chunk>,
    pub(crate) slots: Vec<Slot>,
    /// What the rules can tell of each slot without running it.
    pub(crate) prechecks: Vec<Precheck>,
    pub(crate) entry: Site,
    /// How many VGPRs and AGPRs the code or the descriptor names.
    pub(crate) vector_registers: [usize; 2],
    is_single_wave: bool,
    sites: FxHashMap<u64, Site>,
    digest: u128,
}

/// One instruction of a listing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line<'a> {
    /// Its place in the listing.
    pub site: Site,
    /// The function that it is in.
    pub function: &'a str,
    /// Its distance in bytes from the start of that function.
    pub offset: usize,
    /// Where its bytes are in the object's file.
    pub file_offset: usize,
    /// Its bytes as the file has them, before relocation.
    pub bytes: &'a [u8],
    /// What LLVM's disassembler prints for them, or only the name of an unmodelled instruction.
    pub text: String,
}

impl CodeObject {
    /// Decodes a kernel and every function that it can reach.
    pub fn kernel(&self, name: &str) -> Result<Kernel<'_>, LoadError> {
        let metadata = self.kernels.iter().find(|kernel| kernel.name == name);
        Kernel::new(self, metadata.ok_or_else(|| LoadError::NoSuchKernel(name.to_owned()))?)
    }
}

impl<'a> Kernel<'a> {
    fn new(object: &'a CodeObject, metadata: &'a KernelMetadata) -> Result<Self, LoadError> {
        let layout = &object.layout;
        let missing = || malformed(format!("no kernel descriptor `{}`", metadata.symbol));
        let chunk = layout.chunks.iter().find(|chunk| chunk.name == metadata.symbol);
        let addresses = chunk.ok_or_else(missing)?.addresses.clone();
        let bytes = layout.image[addresses.clone()].first_chunk().ok_or_else(missing)?;
        let (descriptor, distance) = KernelDescriptor::parse(object.chip(), bytes);
        let skipped = if descriptor.preload.1 > 0 { PRELOAD_PROLOGUE } else { 0 };
        let entry = distance.wrapping_add(addresses.start as u64 + skipped);

        let Linker { chunks, slots, hash, .. } = Linker::link(object, entry, descriptor.wave)?;
        let sites: FxHashMap<u64, Site> =
            (0..).zip(&slots).map(|(site, slot)| (slot.address as u64, Site(site))).collect();
        let mut hasher = Sha(hash);
        let is_single_wave = metadata.largest_group <= descriptor.wave.lanes();
        (object.target, &descriptor, &metadata.parameters, is_single_wave).hash(&mut hasher);
        let entry =
            *sites.get(&entry).ok_or_else(|| malformed("a kernel's entry is not in code"))?;
        Ok(Self {
            object,
            metadata,
            entry,
            is_single_wave,
            prechecks: Precheck::of_all(&slots, object.target, &descriptor),
            vector_registers: [(register::V0, descriptor.vgprs), (register::A0, descriptor.agprs)]
                .map(|(file, declared)| registers_needed(&slots, file).max(declared).into()),
            digest: hasher.wide(),
            descriptor,
            chunks,
            slots,
            sites,
        })
    }

    /// The processor that it was compiled for.
    pub fn chip(&self) -> Chip {
        self.object.chip()
    }

    /// The size of its waves.
    pub fn wave_size(&self) -> WaveSize {
        self.descriptor.wave
    }

    /// Whether it runs in `tgsplit` mode, which has no LDS.
    pub fn is_tgsplit(&self) -> bool {
        self.descriptor.tgsplit
    }

    /// Whether a work-group may span compute units, as in `tgsplit` mode and in RDNA's WGP mode.
    pub fn splits_groups(&self) -> bool {
        self.descriptor.tgsplit || self.descriptor.wgp_mode
    }

    /// Whether its launch bounds allow only one wave in a work-group.
    pub fn is_single_wave(&self) -> bool {
        self.is_single_wave
    }

    /// The size in bytes of each explicit parameter.
    pub fn parameter_sizes(&self) -> impl Iterator<Item = usize> {
        let explicit = self.metadata.parameters.iter().filter(|it| it.hidden().is_none());
        explicit.map(|parameter| parameter.size.into())
    }

    /// A hash of all that decides how it runs. Its name, its place in the object and the other
    /// kernels there do not count, except that nameless constants which lie together count together.
    pub fn digest(&self) -> u128 {
        self.digest
    }

    /// How many sites it has.
    pub fn site_count(&self) -> usize {
        self.slots.len()
    }

    /// Every instruction: the kernel's own, then those of the functions that it reaches.
    pub fn listing(&self) -> impl Iterator<Item = Line<'a>> {
        (0..self.slots.len() as u32).map(|site| self.line(Site(site)))
    }

    /// The line of the listing for a site of this kernel.
    pub fn line(&self, site: Site) -> Line<'a> {
        let (slot, layout) = (&self.slots[site.0 as usize], &self.object.layout);
        let chunk = layout.chunk_at(slot.address as u64).unwrap_or(self.chunks[0]);
        let offset = slot.address - chunk.addresses.start;
        let file_offset = chunk.file_offset.unwrap_or_default() + offset;
        let bytes = &self.object.file[file_offset..][..slot.end() - slot.address];
        let word = bytes.first_chunk().map_or(0, |it| u32::from_le_bytes(*it));
        let text = match text::disassemble(self.chip(), self.wave_size(), bytes) {
            Some(it) => it.text.unwrap_or_else(|| it.opcode.to_owned()),
            None => format!(".long {word:#010x}"),
        };
        Line { site, function: &chunk.name, offset, file_offset, bytes, text }
    }

    /// The mnemonic at `site` without an encoding suffix, or `.long` for invalid bytes.
    pub fn opcode(&self, site: Site) -> &'static str {
        self.instruction(site).map_or(".long", |it| it.opcode.name)
    }

    /// The modifiers at `site`, such as `dpp`, `sdwa`, `neg`, `clamp` and `glc`.
    pub fn modifiers(&self, site: Site) -> Vec<&'static str> {
        self.instruction(site).into_iter().flat_map(text::modifier_names).collect()
    }

    /// Whether the instruction at `site` is an atomic that flushes denormals in global memory.
    pub fn flushes_atomic_denormals(&self, site: Site) -> bool {
        let Some(memory) = self.instruction(site).and_then(Instruction::memory) else {
            return false;
        };
        matches!(memory.transfer, Transfer::Atomic(atomic) if atomic.flushes_in_l2(memory.bytes, self.chip()))
    }

    pub(crate) fn instruction(&self, site: Site) -> Option<&Instruction> {
        instruction_at(&self.slots, site)
    }

    /// The instruction that starts at an address of the image.
    pub(crate) fn site_at(&self, address: u64) -> Option<Site> {
        self.sites.get(&address).copied()
    }
}

/// How many registers of the 256 from `file` it takes to hold those that the code names.
fn registers_needed(slots: &[Slot], file: u16) -> u16 {
    let inside = named_registers(slots).filter(|span| (file..file + 256).contains(&span.first));
    inside.map(|span| span.end() - file).max().unwrap_or(0)
}

/// Lets `#[derive(Hash)]` feed a hash that is wide enough to stand for identity.
struct Sha(Sha256);

impl Sha {
    fn wide(&self) -> u128 {
        self.0.clone().finalize().iter().fold(0, |digest, &byte| digest << 8 | u128::from(byte))
    }
}

impl Hasher for Sha {
    fn write(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    fn finish(&self) -> u64 {
        self.wide() as u64
    }
}
