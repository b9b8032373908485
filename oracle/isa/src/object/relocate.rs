//! Applies relocations, as a linker and a loader would between them.

use object::{Object, ObjectKind, ObjectSection, ObjectSymbol, ObjectSymbolTable};
use object::{Relocation, RelocationFlags, RelocationTarget};

use super::{Chunk, Content, Elf, Layout, LoadError, malformed};

/// The `R_AMDGPU_*` types that code for HSA uses.
#[derive(Clone, Copy, PartialEq, Eq, strum::FromRepr)]
#[repr(u32)]
enum Kind {
    Absolute64 = 3,
    Relative32 = 4,
    Relative64 = 5,
    GotLow = 8,
    GotHigh = 9,
    RelativeLow = 10,
    RelativeHigh = 11,
    LoadBase = 13,
    Branch = 14,
}

pub fn relocated(elf: &Elf, mut layout: Layout) -> Result<Layout, LoadError> {
    apply(elf, &mut layout)?;
    layout.chunks.sort_by_key(|chunk| chunk.addresses.start);
    Ok(layout)
}

fn apply(elf: &Elf, layout: &mut Layout) -> Result<(), LoadError> {
    let mut relocator = Relocator { layout, slots: Vec::new() };
    if elf.kind() != ObjectKind::Relocatable {
        let mut relocations = elf.dynamic_relocations().into_iter().flatten();
        let symbols = elf.dynamic_symbol_table();
        return relocations.try_for_each(|(at, it)| relocator.apply(at, &it, symbols.as_ref()));
    }
    for section in elf.sections() {
        let Some(&base) = relocator.layout.section_bases.get(&section.index()) else { continue };
        for (at, relocation) in section.relocations() {
            relocator.apply(base.wrapping_add(at), &relocation, elf.symbol_table().as_ref())?;
        }
    }
    Ok(())
}

struct Relocator<'a> {
    layout: &'a mut Layout,
    /// The global offset table: each target with the address of its slot.
    slots: Vec<(u64, u64)>,
}

impl Relocator<'_> {
    fn apply<'data>(
        &mut self,
        at: u64,
        relocation: &Relocation,
        symbols: Option<&impl ObjectSymbolTable<'data>>,
    ) -> Result<(), LoadError> {
        let RelocationFlags::Elf { r_type } = relocation.flags() else { return Ok(()) };
        let unsupported = || LoadError::Unsupported(format!("relocation type {r_type}"));
        let kind = Kind::from_repr(r_type).ok_or_else(unsupported)?;
        let mut target = 0;
        if let (RelocationTarget::Symbol(index), Some(symbols)) = (relocation.target(), symbols) {
            let symbol = symbols.symbol_by_index(index)?;
            let Some(address) = self.layout.address_of(&symbol) else {
                self.layout.unresolved.insert(at as usize, symbol.name()?.to_owned());
                return Ok(());
            };
            target = address;
        }
        if matches!(kind, Kind::GotLow | Kind::GotHigh) {
            target = self.slot(target);
        }
        let absolute = target.wrapping_add_signed(relocation.addend());
        let relative = absolute.wrapping_sub(at);
        match kind {
            Kind::Absolute64 | Kind::LoadBase => {
                self.layout.pointers.insert(at as usize, absolute);
                self.write(at, 8, 0)
            }
            Kind::Relative64 => self.write(at, 8, relative),
            Kind::Relative32 | Kind::RelativeLow | Kind::GotLow => self.write(at, 4, relative),
            Kind::RelativeHigh | Kind::GotHigh => self.write(at, 4, relative >> 32),
            Kind::Branch => self.write(at, 2, relative.wrapping_sub(4) >> 2),
        }
    }

    fn slot(&mut self, target: u64) -> u64 {
        if let Some(&(_, slot)) = self.slots.iter().find(|slot| slot.0 == target) {
            return slot;
        }
        let start = self.layout.image.len().next_multiple_of(8);
        self.layout.image.resize(start + 8, 0);
        self.layout.pointers.insert(start, target);
        let (name, addresses, content) = (".got".to_owned(), start..start + 8, Content::Constants);
        self.layout.chunks.push(Chunk { name, addresses, content, file_offset: None });
        self.slots.push((target, start as u64));
        start as u64
    }

    fn write(&mut self, at: u64, size: usize, value: u64) -> Result<(), LoadError> {
        let place = self.layout.image.get_mut(at as usize..).and_then(|it| it.get_mut(..size));
        let place = place.ok_or_else(|| malformed("a relocation outside every section"))?;
        place.copy_from_slice(&value.to_le_bytes()[..size]);
        Ok(())
    }
}
