//! Finds what a kernel can reach, decodes it, and hashes it.
//!
//! Compilers take an address in one way: `s_getpc_b64`, then `s_add_u32` and `s_addc_u32` of a
//! constant. Following those, and the pointers in data, gives the same answer for a relocatable and
//! a linked object. The hash names each target by the order in which it was found, not by address.

use sha2::{Digest, Sha256};
use wavesmith_device::Site;
use wavesmith_gpu::WaveSize;

use crate::decode::decode;
use crate::instruction::{Instruction, Operand, Span};
use crate::object::{Chunk, CodeObject, Content, LoadError};

/// An instruction's place in the image, and the instruction, if the bytes there are valid.
#[derive(Debug)]
pub struct Slot {
    pub address: usize,
    pub instruction: Option<Instruction>,
}

impl Slot {
    pub fn end(&self) -> usize {
        self.address + self.instruction.as_ref().map_or(4, |it| it.size.into())
    }
}

#[inline]
pub fn instruction_at(slots: &[Slot], site: Site) -> Option<&Instruction> {
    slots.get(site.0 as usize)?.instruction.as_ref()
}

/// Every register that the code reads or writes.
pub fn named_registers(slots: &[Slot]) -> impl Iterator<Item = Span> {
    slots.iter().flat_map(|slot| &slot.instruction).flat_map(Instruction::registers)
}

pub struct Linker<'a> {
    object: &'a CodeObject,
    wave: WaveSize,
    /// In the order that they were found.
    pub chunks: Vec<&'a Chunk>,
    /// The code of those chunks, one after another.
    pub slots: Vec<Slot>,
    pub hash: Sha256,
}

impl<'a> Linker<'a> {
    pub fn link(object: &'a CodeObject, entry: u64, wave: WaveSize) -> Result<Self, LoadError> {
        let mut linker = Self { object, wave, chunks: vec![], slots: vec![], hash: Sha256::new() };
        linker.reach(entry);
        let mut next = 0;
        while let Some(&chunk) = linker.chunks.get(next) {
            if let Some((_, name)) = object.layout.unresolved.range(chunk.addresses.clone()).next()
            {
                return Err(LoadError::Undefined(name.clone()));
            }
            linker.hash_numbers(&[chunk.content as usize, chunk.addresses.len()]);
            match chunk.content {
                Content::Code => linker.code(chunk),
                Content::Constants | Content::Variables => linker.data(chunk),
            }
            next += 1;
        }
        Ok(linker)
    }

    fn hash_numbers(&mut self, numbers: &[usize]) {
        numbers.iter().for_each(|&it| self.hash.update((it as u64).to_le_bytes()));
    }

    fn reach(&mut self, address: u64) {
        let Some(chunk) = self.object.layout.chunk_at(address) else {
            return self.hash.update(address.to_le_bytes());
        };
        let order =
            self.chunks.iter().position(|&it| std::ptr::eq(it, chunk)).unwrap_or_else(|| {
                self.chunks.push(chunk);
                self.chunks.len() - 1
            });
        self.hash_numbers(&[order, address as usize - chunk.addresses.start]);
    }

    fn data(&mut self, chunk: &Chunk) {
        let layout = &self.object.layout;
        self.hash.update(&layout.image[chunk.addresses.clone()]);
        for (&at, &target) in layout.pointers.range(chunk.addresses.clone()) {
            self.hash_numbers(&[at - chunk.addresses.start]);
            self.reach(target);
        }
    }

    fn code(&mut self, chunk: &Chunk) {
        let (chip, image) = (self.object.chip(), &self.object.layout.image[..chunk.addresses.end]);
        let slot = |address: usize| {
            let bytes = image.get(address..).filter(|bytes| bytes.len() >= 4)?;
            Some(Slot { address, instruction: decode(chip, self.wave, bytes) })
        };
        let slots: Vec<Slot> =
            std::iter::successors(slot(chunk.addresses.start), |last| slot(last.end())).collect();
        let mut bytes = image[chunk.addresses.clone()].to_vec();
        for start in 0..slots.len() {
            let Some((target, sums)) = address_taken(&slots[start..]) else { continue };
            self.reach(target);
            for sum in sums {
                bytes[sum.address + 4 - chunk.addresses.start..sum.end() - chunk.addresses.start]
                    .fill(0);
            }
        }
        self.hash.update(bytes);
        self.slots.extend(slots);
    }
}

/// The address that the first instructions compute from the program counter, and their two sums.
fn address_taken(slots: &[Slot]) -> Option<(u64, [&Slot; 2])> {
    let meaning = |slot: &Slot| slot.instruction.as_ref().map(|it| it.opcode.meaning);
    let (get_pc, rest) = slots.split_first().filter(|it| meaning(it.0) == Some("s_getpc_b64"))?;
    // GFX12 extends the counter's sign, and waits between the steps.
    let mut sums = rest.iter().filter(|it| {
        !matches!(meaning(it), Some("s_sext_i32_i16" | "s_waitcnt_depctr" | "s_delay_alu"))
    });
    let mut addend = |name| {
        let sum = sums.next().filter(|it| meaning(it) == Some(name))?;
        match sum.instruction.as_ref()?.sources[1] {
            Operand::Constant(bits) => Some((sum, bits)),
            _ => None,
        }
    };
    let (low, high) = (addend("s_add_u32")?, addend("s_addc_u32")?);
    Some(((low.1 | high.1 << 32).wrapping_add(get_pc.end() as u64), [low.0, high.0]))
}
