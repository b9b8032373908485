//! The functions of a compiler's binary and of its LLVM libraries, from their symbol tables.

use std::collections::HashSet;
use std::ffi::CStr;
use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use cpp_demangle::DemangleOptions;
use iced_x86::{Decoder, DecoderOptions, FlowControl, Mnemonic};
use object::elf::{EM_X86_64, FileHeader64, SHT_SYMTAB, STB_LOCAL, STT_FILE, STT_FUNC};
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
    /// Its source file without the folder, or nothing if that is not known.
    pub file: Arc<str>,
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
        infer_files(&mut functions);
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
        let code = self.code(function.entry, function.end());
        code.map(|it| function.blocks_in(&it)).unwrap_or_default()
    }

    /// The bytes from `start` up to the offset `end` in its file.
    pub(super) fn code(&self, start: Address, end: u64) -> Option<Vec<u8>> {
        let mut code = vec![0; (end - start.offset) as usize];
        self.files[start.file].1.read_exact_at(&mut code, start.offset).ok().map(|()| code)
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

    pub(super) fn end(&self) -> u64 {
        self.entry.offset + self.size
    }

    /// Where its blocks start, given `code` that starts with its own.
    pub(super) fn blocks_in(&self, code: &[u8]) -> Vec<Address> {
        let starts = block_starts(&code[..self.size as usize], self.entry.offset);
        starts.into_iter().flatten().map(|offset| Address { offset, ..self.entry }).collect()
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
    let (mut source, unknown) = (Arc::<str>::default(), Arc::<str>::default());
    let functions = table.iter().filter_map(|symbol| {
        let name = || CStr::from_bytes_until_nul(names.get(symbol.st_name(LE) as usize..)?).ok();
        if symbol.st_type() == STT_FILE {
            let name = name()?.to_str().ok()?.rsplit('/').next()?;
            source = if name.ends_with(".o") { unknown.clone() } else { name.into() };
        }
        let section = sections.iter().as_slice().get(usize::from(symbol.st_shndx(LE)))?;
        let within = symbol.st_value(LE).checked_sub(section.sh_addr(LE))?;
        let (offset, size) = (section.sh_offset(LE).checked_add(within)?, symbol.st_size(LE));
        if symbol.st_type() != STT_FUNC || size == 0 || offset.checked_add(size)? > length {
            return None;
        }
        // Local symbols follow that of their source file.
        let file = if symbol.st_bind() == STB_LOCAL { &source } else { &unknown }.clone();
        // GCC gives some functions this second name, and only one name is kept for an address.
        let symbol = name()?.to_str().ok()?.trim_end_matches(".localalias").into();
        Some(Function { entry: Address { file: index, offset }, size, symbol, file })
    });
    Some(functions.collect())
}

/// Gives a source file to the functions for which the table names none. A linker keeps the code of
/// each file together, so these belong to the file before them or to the one after.
fn infer_files(functions: &mut [Function]) {
    let named = Vec::from_iter((0..functions.len()).filter(|&it| !functions[it].file.is_empty()));
    let files = HashSet::<Arc<str>>::from_iter(
        named
            .chunk_by(|&a, &b| functions[a].file == functions[b].file)
            .map(|it| functions[it[0]].file.clone()),
    );
    for &[before, after] in named.array_windows() {
        let [first, second] = [before, after].map(|it| functions[it].file.clone());
        if functions[before].entry.file != functions[after].entry.file {
            continue;
        }
        let between = &mut functions[before + 1..after];
        // Where the files meet, the names of their classes show best which functions are whose.
        let (mut lead, mut best) = (0, (0, 0));
        for (at, function) in between.iter().enumerate().filter(|_| first != second) {
            lead += likeness(&function.symbol, &first) - likeness(&function.symbol, &second);
            best = best.max((lead, at + 1));
        }
        for (at, function) in between.iter_mut().enumerate() {
            let neighbour = if at < best.1 { &first } else { &second };
            // A file with no local function in this section has left no trace here.
            let own = class_of(&function.symbol).filter(|_| first != second);
            let own = own.and_then(|it| files.get(&*format!("{it}.cpp")));
            function.file = own.unwrap_or(neighbour).clone();
        }
    }
}

/// The class or namespace within `llvm` that `symbol` is in.
fn class_of(symbol: &str) -> Option<&str> {
    let found = regex!(r"^_ZNK?4llvm([0-9]+)").captures(symbol)?;
    symbol[found[0].len()..].get(..found[1].parse().ok()?)
}

/// How long a start of the name of `file` is found in `symbol`. One letter would be chance.
fn likeness(symbol: &str, file: &str) -> isize {
    let starts = (2..=file.len()).map_while(|end| file.get(..end).filter(|it| symbol.contains(it)));
    starts.count().cast_signed()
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
    fn a_function_between_two_files_belongs_to_the_one_that_it_is_named_like() {
        let table = [
            ("helper", "SIFoldOperands.cpp"),
            ("anyName", ""),
            ("other", "SIFoldOperands.cpp"),
            ("SIFoldOperandsPass3run", ""),
            ("SIFrameLowering8emitCSR", ""),
            ("anyOther", ""),
            ("last", "SIFrameLowering.cpp"),
        ];
        let function = |((symbol, file), offset): ((&str, &str), u64)| {
            let entry = Address { file: 0, offset };
            Function { entry, size: 1, symbol: symbol.into(), file: file.into() }
        };
        let mut functions = Vec::from_iter(table.into_iter().zip(0..).map(function));
        infer_files(&mut functions);
        let in_first = functions.iter().map(|it| it.file.starts_with("SIFold"));
        assert_eq!(Vec::from_iter(in_first), [true, true, true, true, false, false, false]);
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
