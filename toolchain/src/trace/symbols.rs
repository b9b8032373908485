//! The functions of a compiler's binary and of its LLVM libraries, from their symbol tables.

use std::ffi::CStr;
use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use cpp_demangle::DemangleOptions;
use iced_x86::{Decoder, DecoderOptions, FlowControl, Mnemonic};
use object::elf::{EM_X86_64, FileHeader64, SHT_SYMTAB, STT_FUNC};
use object::read::elf::{FileHeader, SectionHeader, Sym};
use object::{LittleEndian as LE, ReadCache};

use crate::regex;

/// A place in a compiler's code, which is the same wherever its files are loaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Address {
    /// The index of the file.
    pub(super) file: usize,
    /// The position in that file.
    pub(super) offset: u64,
}

/// A function of a compiler.
#[derive(Debug, PartialEq, Eq)]
pub struct Function {
    /// Its first instruction.
    pub entry: Address,
    pub(super) size: u64,
    /// Its mangled name.
    pub symbol: Box<str>,
}

/// The functions of a compiler.
#[derive(Debug)]
pub struct Symbols {
    files: Vec<(PathBuf, File)>,
    /// In the order of their addresses.
    functions: Vec<Function>,
}

impl Symbols {
    /// Reads those of `paths` that are x86-64 programs or libraries with a symbol table, if any is.
    pub(super) fn read<'a>(paths: impl IntoIterator<Item = &'a Path>) -> Option<Self> {
        let (mut files, mut functions) = (Vec::new(), Vec::new());
        for path in paths.into_iter().filter_map(|it| it.canonicalize().ok()) {
            if files.iter().all(|(known, _)| *known != path)
                && let Ok(file) = File::open(&path)
                && let Some(found) = functions_in(&file, files.len())
            {
                functions.extend(found);
                files.push((path, file));
            }
        }
        functions.sort_by_key(|it| it.entry);
        functions.dedup_by_key(|it| it.entry);
        (!functions.is_empty()).then_some(Self { files, functions })
    }

    /// Every function.
    pub fn functions(&self) -> &[Function] {
        &self.functions
    }

    /// The function in which `address` lies.
    pub fn function_at(&self, address: Address) -> Option<&Function> {
        let function =
            self.functions[..self.functions.partition_point(|it| it.entry <= address)].last()?;
        let Address { file, offset } = function.entry;
        (file == address.file && address.offset - offset < function.size).then_some(function)
    }

    /// Where each basic block of `function` starts. There are none if its code cannot be read.
    pub fn blocks(&self, function: &Function) -> Vec<Address> {
        let Address { file, offset } = function.entry;
        let mut code = vec![0; function.size as usize];
        let was_read = self.files[file].1.read_exact_at(&mut code, offset).is_ok();
        let starts = block_starts(&code, offset).filter(|_| was_read).unwrap_or_default();
        starts.into_iter().map(|offset| Address { file, offset }).collect()
    }

    pub(super) fn file_index(&self, path: &Path) -> Option<usize> {
        self.files.iter().position(|(it, _)| it == path)
    }
}

impl Function {
    /// Its name as LLVM's own source would write it, without parameters or template arguments.
    pub fn name(&self) -> String {
        plain_name(&self.symbol)
    }
}

fn functions_in(file: &File, index: usize) -> Option<Vec<Function>> {
    let length = file.metadata().ok()?.len();
    let data = &ReadCache::new(file);
    let header = FileHeader64::<LE>::parse(data).ok().filter(|it| it.e_machine(LE) == EM_X86_64)?;
    let sections = header.sections(LE, data).ok()?;
    let table = sections.symbols(LE, data, SHT_SYMTAB).ok()?;
    // Read at once, since the table would make a system call for each name.
    let names = sections.section(table.string_section()).ok()?.data(LE, data).ok()?;
    let functions = table.iter().filter(|it| it.st_type() == STT_FUNC).filter_map(|symbol| {
        let section = sections.iter().as_slice().get(usize::from(symbol.st_shndx(LE)))?;
        let within = symbol.st_value(LE).checked_sub(section.sh_addr(LE))?;
        let (offset, size) = (section.sh_offset(LE).checked_add(within)?, symbol.st_size(LE));
        let name = CStr::from_bytes_until_nul(names.get(symbol.st_name(LE) as usize..)?).ok()?;
        let (entry, symbol) = (Address { file: index, offset }, name.to_str().ok()?.into());
        (size > 0 && offset.checked_add(size)? <= length).then_some(Function {
            entry,
            size,
            symbol,
        })
    });
    Some(functions.collect())
}

/// Compilers put no data among x86-64 instructions, so decoding them in a row finds them all. What
/// follows a jump or a return starts a block too, which covers the targets of jump tables.
fn block_starts(code: &[u8], start: u64) -> Option<Vec<u64>> {
    let (mut starts, mut follows_jump) = (Vec::new(), true);
    for instruction in Decoder::with_ip(64, code, start, DecoderOptions::NONE) {
        match instruction.mnemonic() {
            Mnemonic::INVALID => return None,
            Mnemonic::Nop | Mnemonic::Int3 => continue,
            _ => starts.extend(follows_jump.then(|| instruction.ip())),
        }
        let flow = instruction.flow_control();
        follows_jump =
            !matches!(flow, FlowControl::Next | FlowControl::Call | FlowControl::IndirectCall);
        starts.extend(follows_jump.then(|| instruction.near_branch_target()));
    }
    starts.retain(|it| (start..start + code.len() as u64).contains(it));
    starts.sort_unstable();
    starts.dedup();
    Some(starts)
}

fn plain_name(symbol: &str) -> String {
    // GCC names the pieces and copies of a function `.cold`, `.part.0` and so on.
    let symbol = symbol.split('.').next().unwrap_or(symbol);
    let options = DemangleOptions::new().no_params().no_return_type();
    let parsed = cpp_demangle::Symbol::new(symbol).ok();
    let demangled = parsed.and_then(|it| it.demangle_with_options(&options).ok());
    let mut name = demangled.unwrap_or_else(|| symbol.into());
    let clutter =
        regex!(r"\(anonymous namespace\)::|\bllvm::|\[abi:\w+\]|<[^<>]*>|\([^()]*\)( const)?");
    while clutter.is_match(&name) {
        name = clutter.replace_all(&name, "").into_owned();
    }
    name.split("::{lambda").next().unwrap_or_default().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_as_the_source_writes_it() {
        for (symbol, name) in [
            ("_ZN4llvm12SelectionDAG7CombineEv", "SelectionDAG::Combine"),
            ("_ZN12_GLOBAL__N_111DAGCombiner7visitOREPN4llvm6SDNodeE.cold", "DAGCombiner::visitOR"),
            ("_ZL4foldIN4llvm3BoxIiEEEbT_.isra.0", "fold"),
            ("_ZZNK4llvm4Pass3runEiENKUliE_clEi", "Pass::run"),
            ("main", "main"),
        ] {
            assert_eq!(plain_name(symbol), name);
        }
    }

    #[test]
    fn a_block_starts_at_each_target_and_after_each_jump_and_its_padding() {
        let code: [&[u8]; 7] = [
            &[0x85, 0xff],       // 100: test edi, edi
            &[0x74, 0x09],       // 102: je 113
            &[0xe8, 0, 0, 0, 0], // 104: call
            &[0xc3],             // 109: ret
            &[0x90],             // 110: nop
            &[0x31, 0xc0],       // 111: xor eax, eax
            &[0xeb, 0x40],       // 113: jmp to another function
        ];
        assert_eq!(block_starts(&code.concat(), 100), Some(vec![100, 104, 111, 113]));
        assert_eq!(block_starts(&[0x06], 100), None);
    }

    #[test]
    fn a_stripped_program_or_any_other_file_has_no_symbols() {
        // An ELF header, and a table that holds only the null section and that of their names.
        let mut stripped = [0; 3 * 64];
        stripped[..7].copy_from_slice(b"\x7fELF\x02\x01\x01");
        for (at, byte) in [(0x12, EM_X86_64 as u8), (0x28, 64), (0x3a, 64), (0x3c, 2), (0x3e, 1)] {
            stripped[at] = byte;
        }
        for contents in [&stripped[..], &stripped[..70], b"#!/bin/sh\n", b""] {
            let file = tempfile::NamedTempFile::new().unwrap();
            std::fs::write(&file, contents).unwrap();
            assert!(Symbols::read([file.path(), "/no/such/file".as_ref()]).is_none());
        }
    }
}
