//! The object as it lies in memory, from address 0, cut into chunks at its symbols.
//!
//! Code finds everything relative to itself, so the image works at any base once the base has been
//! added to its [`Layout::pointers`].

use std::collections::BTreeMap;
use std::ops::Range;

use object::elf::{SHF_ALLOC, SHF_EXECINSTR, SHF_WRITE, SHT_NOBITS, SHT_PROGBITS};
use object::read::elf::SectionHeader;
use object::{LittleEndian, Object, ObjectKind, ObjectSection, ObjectSymbol};
use object::{SectionIndex, SymbolKind};
use rustc_hash::FxHashMap;

use super::{Elf, LoadError, malformed};

/// The most that code and data may take together.
const MAX_BYTES: u64 = 64 << 20;
/// Every section of a relocatable object starts on such a boundary.
const SECTION_ALIGNMENT: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Content {
    Code,
    Constants,
    Variables,
}

/// A function, a variable, or the nameless bytes between two.
#[derive(Clone, Debug)]
pub struct Chunk {
    pub name: String,
    pub addresses: Range<usize>,
    pub content: Content,
    /// Where its bytes are in the file, unless they are all zero.
    pub file_offset: Option<usize>,
}

#[derive(Debug, Default)]
pub struct Layout {
    pub image: Vec<u8>,
    /// In the order of their addresses.
    pub chunks: Vec<Chunk>,
    /// The places that hold an absolute address, with that address.
    pub pointers: BTreeMap<usize, u64>,
    /// The places that need a symbol which the object lacks, with its name.
    pub unresolved: BTreeMap<usize, String>,
    /// What to add to the value of a symbol of each loaded section.
    pub(super) section_bases: FxHashMap<SectionIndex, u64>,
}

impl Layout {
    /// The sections in place, with their relocations still to be applied.
    pub fn new(elf: &Elf) -> Result<Self, LoadError> {
        let mut layout = Self::default();
        let sections = layout.place_sections(elf)?;
        let symbols = layout.symbols(elf)?;
        layout.chunks = sections.iter().flat_map(|section| cut(section, &symbols)).collect();
        Ok(layout)
    }

    /// The chunk that holds `address`, or else one that ends there.
    pub fn chunk_at(&self, address: u64) -> Option<&Chunk> {
        let after = self.chunks.partition_point(|chunk| chunk.addresses.start as u64 <= address);
        self.chunks[..after].last().filter(|chunk| address <= chunk.addresses.end as u64)
    }

    fn place_sections(&mut self, elf: &Elf) -> Result<Vec<Chunk>, LoadError> {
        let mut sections: Vec<_> =
            elf.sections().filter_map(|it| Some((content(&it)?, it))).collect();
        // With the data together, a dispatch need not copy any code.
        sections.sort_by_key(|(content, section)| (section.address(), *content != Content::Code));
        let mut placed = Vec::new();
        for (content, section) in sections {
            let free = self.image.len().next_multiple_of(SECTION_ALIGNMENT) as u64;
            let start =
                if elf.kind() == ObjectKind::Relocatable { free } else { section.address() };
            let (end, bytes) = (start.saturating_add(section.size()), section.data()?);
            if end > MAX_BYTES {
                return Err(LoadError::Unsupported("code object of over 64 MiB".to_owned()));
            }
            if start < self.image.len() as u64 {
                return Err(malformed("overlapping sections"));
            }
            self.image.resize(start as usize, 0);
            self.image.extend(bytes);
            self.image.resize(end as usize, 0);
            self.section_bases.insert(section.index(), start.wrapping_sub(section.address()));
            let file_offset = section.file_range().map(|(offset, _)| offset as usize);
            let (name, addresses) = (section.name()?.to_owned(), start as usize..end as usize);
            placed.push(Chunk { name, addresses, content, file_offset });
        }
        Ok(placed)
    }

    /// The name and size of what starts at each address.
    fn symbols<'a>(&self, elf: &Elf<'a>) -> Result<BTreeMap<usize, (&'a str, usize)>, LoadError> {
        let mut symbols = BTreeMap::new();
        for symbol in elf.symbols().chain(elf.dynamic_symbols()) {
            let names_a_chunk = matches!(symbol.kind(), SymbolKind::Text | SymbolKind::Data);
            if let Some(address) = self.address_of(&symbol).filter(|_| names_a_chunk) {
                symbols.insert(address as usize, (symbol.name()?, symbol.size() as usize));
            }
        }
        Ok(symbols)
    }

    pub(super) fn address_of<'a>(&self, symbol: &impl ObjectSymbol<'a>) -> Option<u64> {
        Some(self.section_bases.get(&symbol.section_index()?)?.wrapping_add(symbol.address()))
    }
}

fn content(section: &object::read::elf::ElfSection64<LittleEndian>) -> Option<Content> {
    let header = section.elf_section_header();
    let has = |flag: u32| header.sh_flags(LittleEndian) & u64::from(flag) != 0;
    match header.sh_type(LittleEndian) {
        _ if !has(SHF_ALLOC) || section.size() == 0 => None,
        SHT_PROGBITS if has(SHF_EXECINSTR) => Some(Content::Code),
        SHT_PROGBITS | SHT_NOBITS if has(SHF_WRITE) => Some(Content::Variables),
        SHT_PROGBITS => Some(Content::Constants),
        _ => None,
    }
}

/// Cuts a section wherever a symbol starts or ends. The global offset table is cut at each slot, or
/// a kernel that uses one would seem to need the symbols of all.
fn cut(section: &Chunk, symbols: &BTreeMap<usize, (&str, usize)>) -> Vec<Chunk> {
    let Range { start, end } = section.addresses;
    let inside = symbols.range(start..end);
    let bounds = inside.flat_map(|(&at, &(_, size))| [at, at.saturating_add(size).min(end)]);
    let slots = (start..end).step_by(8).take_while(|_| section.name == ".got");
    let mut bounds: Vec<usize> = bounds.chain(slots).chain([start, end]).collect();
    bounds.sort_unstable();
    bounds.dedup();
    let chunk = |bounds: &[usize]| Chunk {
        name: symbols.get(&bounds[0]).map_or(section.name.as_str(), |symbol| symbol.0).to_owned(),
        addresses: bounds[0]..bounds[1],
        content: section.content,
        file_offset: section.file_offset.map(|offset| offset + (bounds[0] - start)),
    };
    bounds.windows(2).map(chunk).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_got_slot_is_its_own_chunk() {
        let starts = |name: &str| {
            let (name, content) = (name.into(), Content::Variables);
            let section = Chunk { name, addresses: 64..88, content, file_offset: None };
            Vec::from_iter(cut(&section, &BTreeMap::new()).iter().map(|it| it.addresses.start))
        };
        assert_eq!(starts(".got"), [64, 72, 80]);
        assert_eq!(starts(".data"), [64]);
    }
}
