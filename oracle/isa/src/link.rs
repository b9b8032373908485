//! Finds what a kernel can reach, decodes it, and hashes it.
//!
//! Compilers take an address in one way: `s_getpc_b64`, then `s_add_u32` and `s_addc_u32` of a
//! constant. Following those, and the pointers in data, gives the same answer for a relocatable and
//! a linked object. The hash names each target by the order in which it was found, not by address.

use sha2::{Digest, Sha256};
use wavesmith_device::Site;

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
    /// In the order that they were found.
    pub chunks: Vec<&'a Chunk>,
    /// The code of those chunks, one after another.
    pub slots: Vec<Slot>,
    pub hash: Sha256,
}

impl<'a> Linker<'a> {
    pub fn link(object: &'a CodeObject, entry: u64) -> Result<Self, LoadError> {
        let mut linker = Self { object, chunks: vec![], slots: vec![], hash: Sha256::new() };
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
            Some(Slot { address, instruction: decode(chip, bytes) })
        };
        let slots: Vec<Slot> =
            std::iter::successors(slot(chunk.addresses.start), |last| slot(last.end())).collect();
        let mut bytes = image[chunk.addresses.clone()].to_vec();
        for window in slots.windows(3) {
            let Some(target) = address_taken(window) else { continue };
            self.reach(target);
            for sum in &window[1..] {
                bytes[sum.address + 4 - chunk.addresses.start..sum.end() - chunk.addresses.start]
                    .fill(0);
            }
        }
        self.hash.update(bytes);
        self.slots.extend(slots);
    }
}

/// The address that three instructions compute from the program counter.
fn address_taken(slots: &[Slot]) -> Option<u64> {
    let named = |index: usize, name: &str| {
        slots[index].instruction.as_ref().filter(|it| it.opcode.name == name)
    };
    let addend = |index, name| match named(index, name)?.sources[1] {
        Operand::Constant(bits) => Some(bits),
        _ => None,
    };
    named(0, "s_getpc_b64")?;
    let distance = addend(1, "s_add_u32")? | addend(2, "s_addc_u32")? << 32;
    Some(distance.wrapping_add(slots[0].end() as u64))
}
