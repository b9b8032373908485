//! Records which blocks a compiler reaches over many runs.
//!
//! A block has a breakpoint only until it is first reached, so the cost falls as coverage grows.

use std::collections::HashMap;
use std::io;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use nix::unistd::Pid;

use super::blocks::{BlockId, BlockMap, Code};
use super::symbols::Address;
use super::tracee::{INT3, Layout, Stop, Tracee};
use crate::{Limits, Output, Result, process};

/// The functions with which LLVM's two pass managers start on a function of the IR, and which of
/// their arguments that is.
const FUNCTION_PIPELINES: [(&str, usize); 2] = [
    ("_ZN4llvm13FPPassManager13runOnFunctionERNS_8FunctionE", 1),
    ("_ZN4llvm11PassManagerINS_8FunctionENS_15AnalysisManagerIS1_JEEEJEE3runERS1_RS3_", 2),
];

/// `llvm::Value::getName() const`.
const GET_NAME: &str = "_ZNK4llvm5Value7getNameEv";

/// A block that has been reached for the first time.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NewBlock {
    /// The block.
    pub block: BlockId,
    /// The function of the IR on which passes had last started, if that was asked for.
    pub compiling: Option<Arc<str>>,
}

/// What a [`Recorder`] needs to know of the compiler to tell what it is compiling.
#[derive(Debug)]
pub struct PassManagers {
    pipelines: Vec<(Address, usize)>,
    get_name: Address,
}

impl PassManagers {
    /// There are none if the compiler lacks those symbols.
    pub fn of(map: &BlockMap) -> Option<Self> {
        let entry = |name: &str| map.symbols.functions().iter().find(|it| *it.symbol == *name);
        let pipelines =
            FUNCTION_PIPELINES.iter().filter_map(|&(it, at)| Some((entry(it)?.entry, at)));
        Some(Self { pipelines: pipelines.collect(), get_name: entry(GET_NAME)?.entry })
    }
}

/// Runs a compiler under ptrace, and collects the blocks that no earlier run has reached.
#[derive(Debug)]
pub struct Recorder {
    map: Arc<BlockMap>,
    managers: Option<Arc<PassManagers>>,
    progress: Mutex<Progress>,
}

#[derive(Debug)]
struct Progress {
    /// The map's code, with a breakpoint on each block that has not been reached.
    patched: Code,
    reached: Vec<NewBlock>,
}

/// Why a compiler's coverage cannot be recorded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Untraceable {
    /// It has no symbols that can be read.
    #[error("it has no symbol table, or is not a program for x86-64")]
    NoSymbols,
    /// The system does not allow it.
    #[error("this machine does not allow ptrace")]
    Refused,
    /// It fails if it is traced.
    #[error("it fails under ptrace")]
    Fails,
    /// It is a script that runs the compiler as a child.
    #[error("it is a wrapper that does not end in `exec`")]
    Wrapped,
}

impl Recorder {
    /// Watches the blocks of `map` that are not `known`. With `managers`, it also finds out what the
    /// compiler is working on when it reaches them.
    pub fn new(
        map: Arc<BlockMap>,
        known: impl Fn(BlockId) -> bool,
        managers: Option<Arc<PassManagers>>,
    ) -> Self {
        let mut patched = map.code.clone();
        map.blocks.iter().filter(|it| !known(it.1)).for_each(|it| patched.set_byte(it.0, INT3));
        Self { map, managers, progress: Mutex::new(Progress { patched, reached: Vec::new() }) }
    }

    /// The blocks that have been reached since the last call, in that order.
    pub fn take_reached(&self) -> Vec<NewBlock> {
        std::mem::take(&mut self.progress().reached)
    }

    fn progress(&self) -> MutexGuard<'_, Progress> {
        self.progress.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Runs `program`, which is `binary` or a wrapper of it.
    pub(crate) fn run(
        &self,
        [program, binary]: [&Path; 2],
        args: impl crate::Args,
        stdin: &[u8],
        limits: Limits,
    ) -> Result<Output> {
        process::run_traced(program, args, stdin, limits, &mut |pid, _| self.follow(pid, binary))
    }

    fn follow(&self, pid: Pid, binary: &Path) -> io::Result<()> {
        let mut tracee = Tracee::new(pid)?;
        if !tracee.run_to_start_of(binary)? {
            return Ok(());
        }
        let (layout, mut progress) = (tracee.layout(&self.map.symbols)?, self.progress());
        for (start, bytes) in &progress.patched.0 {
            layout.in_memory(*start).map(|at| tracee.write(at, bytes)).transpose()?;
        }
        let mut names = Names::new(self.managers.as_deref(), &layout);
        tracee.set_breakpoints(names.pipelines.keys().copied().collect())?;
        let block_at = |at| layout.in_files(at).and_then(|it| Some((it, self.map.block_at(it)?)));
        let original = |at| block_at(at).map(|(address, _)| self.map.code.byte(address));
        loop {
            let at = match tracee.resume_among(original)? {
                Stop::Breakpoint(at) => at,
                Stop::Exec => return tracee.run_to_end(),
                Stop::Exit => return Ok(()),
            };
            names.update(&mut tracee, at, original)?;
            if let Some((address, block)) = block_at(at)
                && progress.patched.byte(address) == INT3
            {
                progress.patched.set_byte(address, self.map.code.byte(address));
                progress.reached.push(NewBlock { block, compiling: names.current.clone() });
            }
        }
    }
}

/// Follows which function of the IR one process is compiling.
#[derive(Default)]
struct Names {
    /// Where each pipeline starts in memory, and which argument is the function.
    pipelines: HashMap<u64, usize>,
    get_name: u64,
    by_pointer: HashMap<u64, Arc<str>>,
    current: Option<Arc<str>>,
}

impl Names {
    fn new(managers: Option<&PassManagers>, layout: &Layout) -> Self {
        let of = |it: &PassManagers| {
            let pipelines =
                it.pipelines.iter().filter_map(|it| Some((layout.in_memory(it.0)?, it.1)));
            let get_name = layout.in_memory(it.get_name)?;
            Some(Self { pipelines: pipelines.collect(), get_name, ..Self::default() })
        };
        managers.and_then(of).unwrap_or_default()
    }

    /// Notes that `tracee` has stopped `at` a breakpoint, and sets that again if it starts a pipeline.
    fn update(
        &mut self,
        tracee: &mut Tracee,
        at: u64,
        original: impl Fn(u64) -> Option<u8> + Copy,
    ) -> io::Result<()> {
        let Some(&argument) = self.pipelines.get(&at) else { return Ok(()) };
        let function = tracee.argument(argument)?;
        if !self.by_pointer.contains_key(&function) {
            let name = tracee.call_for_string(self.get_name, function, original)?;
            self.by_pointer.insert(function, name.into());
        }
        self.current = self.by_pointer.get(&function).cloned();
        tracee.step_and_break_again(at)
    }
}
