//! Finds what a kernel can reach, decodes it, and hashes it.
//!
//! Compilers take an address in one way: `s_getpc_b64`, then `s_add_u32` and `s_addc_u32` of a
//! constant. Following those, and the pointers in data, gives the same answer for a relocatable and
//! a linked object. The hash names each target by the order in which it was found, not by address.

use sha2::{Digest, Sha256};

use crate::decode::decode;
use crate::instruction::{Instruction, Operand};
use crate::object::{CodeObject, Content, LoadError, Piece};

/// An instruction's place in the image, and the instruction unless the bytes there are none.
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

pub struct Linked<'a> {
    pub pieces: Vec<&'a Piece>,
    /// The code of those pieces, one after another.
    pub slots: Vec<Slot>,
    pub hash: Sha256,
}

pub fn link(object: &CodeObject, entry: u64) -> Result<Linked<'_>, LoadError> {
    let layout = &object.layout;
    let mut linker = Linker { object, found: Vec::new(), hash: Sha256::new() };
    linker.reach(entry);
    let (mut pieces, mut slots) = (Vec::new(), Vec::new());
    while let Some(&index) = linker.found.get(pieces.len()) {
        let piece = &layout.pieces[index];
        if let Some((_, name)) = layout.unresolved.range(piece.addresses.clone()).next() {
            return Err(LoadError::Undefined(name.clone()));
        }
        linker.hash.update([piece.content as usize, piece.addresses.len()].map(number).concat());
        match piece.content {
            Content::Code => slots.extend(linker.code(piece)),
            Content::Constants | Content::Variables => linker.data(piece),
        }
        pieces.push(piece);
    }
    Ok(Linked { pieces, slots, hash: linker.hash })
}

struct Linker<'a> {
    object: &'a CodeObject,
    /// Indices of pieces, in the order that they were found.
    found: Vec<usize>,
    hash: Sha256,
}

impl Linker<'_> {
    fn reach(&mut self, address: u64) {
        let Some(index) = self.object.layout.piece_at(address) else {
            return self.hash.update(address.to_le_bytes());
        };
        let order = self.found.iter().position(|&found| found == index).unwrap_or_else(|| {
            self.found.push(index);
            self.found.len() - 1
        });
        let offset = address as usize - self.object.layout.pieces[index].addresses.start;
        self.hash.update([order, offset].map(number).concat());
    }

    fn data(&mut self, piece: &Piece) {
        let layout = &self.object.layout;
        self.hash.update(&layout.image[piece.addresses.clone()]);
        for (&at, &target) in layout.pointers.range(piece.addresses.clone()) {
            self.hash.update(number(at - piece.addresses.start));
            self.reach(target);
        }
    }

    fn code(&mut self, piece: &Piece) -> Vec<Slot> {
        let (chip, image) = (self.object.chip(), &self.object.layout.image[..piece.addresses.end]);
        let slot = |address: usize| {
            let bytes = image.get(address..).filter(|bytes| bytes.len() >= 4)?;
            Some(Slot { address, instruction: decode(chip, bytes) })
        };
        let slots: Vec<Slot> =
            std::iter::successors(slot(piece.addresses.start), |last| slot(last.end())).collect();
        let mut bytes = image[piece.addresses.clone()].to_vec();
        for window in slots.windows(3) {
            let Some(target) = address_taken(window) else { continue };
            self.reach(target);
            for sum in &window[1..] {
                bytes[sum.address + 4 - piece.addresses.start..sum.end() - piece.addresses.start]
                    .fill(0);
            }
        }
        self.hash.update(bytes);
        slots
    }
}

fn number(value: usize) -> [u8; 8] {
    (value as u64).to_le_bytes()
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
