//! The basic blocks of a part of a compiler, numbered so that a set of them is small.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use super::symbols::{Address, Function, Symbols};
use crate::regex;

/// Code that is closer than this is patched in one piece.
const GAP: u64 = 4096;

/// The position of a block in its [`BlockMap`].
pub type BlockId = usize;

/// The blocks of some of a compiler's functions.
#[derive(Debug)]
pub struct BlockMap {
    pub(super) symbols: Arc<Symbols>,
    /// In the order of their files and names.
    pub functions: Vec<MappedFunction>,
    /// In the order of their addresses.
    pub(super) blocks: Vec<(Address, BlockId)>,
    /// The code that holds them, in the same order.
    pub(super) code: Code,
}

/// All the code that has one name in one source file: its overloads, lambdas and cold parts.
#[derive(Debug)]
pub struct MappedFunction {
    /// Its source file without the folder, or nothing if the symbol table does not say.
    pub file: Arc<str>,
    /// Its name, as [`Function::name`] gives it.
    pub name: String,
    /// Its blocks.
    pub blocks: Range<BlockId>,
}

/// Pieces of a compiler's code, each with the address of its start.
#[derive(Clone, Debug, Default)]
pub(super) struct Code(pub Vec<(Address, Vec<u8>)>);

impl Code {
    fn position(&self, address: Address) -> (usize, usize) {
        let piece = self.0.partition_point(|it| it.0 <= address) - 1;
        (piece, (address.offset - self.0[piece].0.offset) as usize)
    }

    /// The byte at `address`, which one of the pieces holds.
    pub fn byte(&self, address: Address) -> u8 {
        let (piece, at) = self.position(address);
        self.0[piece].1[at]
    }

    pub fn set_byte(&mut self, address: Address, byte: u8) {
        let (piece, at) = self.position(address);
        self.0[piece].1[at] = byte;
    }
}

impl BlockMap {
    /// Finds the blocks of the functions that are `wanted`.
    pub fn new(symbols: Arc<Symbols>, wanted: impl Fn(&Function) -> bool) -> Self {
        let chosen = Vec::from_iter(symbols.functions().iter().filter(|it| wanted(it)));
        let is_near = |a: &&Function, b: &&Function| {
            a.entry.file == b.entry.file && b.entry.offset < a.end() + GAP
        };
        let (mut code, mut named) = (Code::default(), BTreeMap::<_, Vec<Address>>::new());
        for run in chosen.chunk_by(is_near) {
            let (start, end) = (run[0].entry, run.iter().map(|it| it.end()).max().unwrap_or(0));
            let Some(bytes) = symbols.code(start, end) else { continue };
            for function in run {
                let own = &bytes[(function.entry.offset - start.offset) as usize..];
                let blocks = named.entry((function.file.clone(), function.name())).or_default();
                blocks.extend(function.blocks_in(own));
            }
            code.0.push((start, bytes));
        }
        let (mut functions, mut blocks) = (Vec::new(), Vec::new());
        for ((file, name), own) in named.into_iter().filter(|it| !it.1.is_empty()) {
            let first = blocks.len();
            blocks.extend(own.into_iter().zip(first..));
            functions.push(MappedFunction { file, name, blocks: first..blocks.len() });
        }
        blocks.sort_unstable();
        Self { symbols, functions, blocks, code }
    }

    /// How many blocks it has.
    pub fn block_count(&self) -> usize {
        self.blocks.len()
    }

    pub(super) fn block_at(&self, address: Address) -> Option<BlockId> {
        Some(self.blocks[self.blocks.binary_search_by_key(&address, |it| it.0).ok()?].1)
    }
}

impl Function {
    /// Whether it is in the part of LLVM's AMDGPU target that a compile for a GCN GPU can run.
    pub fn is_in_back_end(&self) -> bool {
        let is_amdgpu = regex!(r"^(AMDGPU|SI[A-Z]|GCN)");
        // Other tools use these, and clang has files named `AMDGPU.cpp`.
        let is_other = regex!(r"^AMDGPU(AsmParser|Disassembler|CustomBehaviour|\.cpp)");
        let holds = |name: &str| is_amdgpu.is_match(name) && !is_other.is_match(name);
        // A build with LTO names no source files.
        let is_in_target = match &*self.file {
            "" => regex!("AMDGPU|SI[A-Z]|GCN").is_match(&self.symbol) && holds(&self.name()),
            file => holds(file),
        };
        is_in_target && !self.is_library_code()
    }

    /// Whether it is an instance of a container or the like, which lands in any file that uses it.
    pub fn is_library_code(&self) -> bool {
        regex!(
            r"^_ZN?K?(St|9__gnu_cxx|4llvm\d+(Dense|Small|SetVector|MapVector|StringMap|BumpPtr|detail|cl\d|function_ref|PatternMatch))"
        )
        .is_match(&self.symbol)
    }
}
