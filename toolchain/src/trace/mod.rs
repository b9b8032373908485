//! Watches which of its own code a compiler runs, and skips functions of it, without rebuilding it.
//!
//! Coverage comes from breakpoints that each stop the compiler once, so its cost grows with the code
//! that is reached and not with the length of the compile. This needs ptrace, x86-64 and a symbol
//! table. A wrapper script is followed if it ends in `exec`. Programs that the compiler starts, such
//! as lld, are not traced.

mod blocks;
mod fork_server;
mod recorder;
mod symbols;
mod tracee;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Seek};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use nix::unistd::Pid;

use self::tracee::{Layout, Stop, Tracee};
use crate::{Compiler, Error, Exit, Limits, Output, Result, process, regex};

pub use blocks::{BlockId, BlockMap, MappedFunction};
pub use recorder::{NewBlock, PassManagers, Recorder, Untraceable};
pub use symbols::{Address, Function, Symbols};

/// `xor eax, eax; xor edx, edx; ret`, which gives `false`, a null pointer or an empty `SDValue`.
const RETURN_ZERO: [u8; 5] = [0x31, 0xc0, 0x31, 0xd2, 0xc3];

/// What to do to a compiler's code before it starts.
#[derive(Clone, Debug, Default)]
pub struct Instrumentation {
    /// The instructions of which to record whether they are reached.
    pub breakpoints: Vec<Address>,
    /// The entry of a function that is to return zero at once. To most of LLVM's transformations
    /// that means "no change". Any other function may well make the compiler crash or hang.
    pub skipped: Option<Address>,
}

/// What one run of a compiler did.
#[derive(Clone, Debug, Default)]
pub struct Trace {
    /// The breakpoints that it reached, in that order.
    pub hits: Vec<Hit>,
    /// The frames of the backtrace that it printed, from the innermost out, as far as they are its own.
    pub backtrace: Vec<Address>,
    /// Its standard error.
    pub stderr: String,
}

/// The first time that a breakpoint was reached.
#[derive(Clone, Copy, Debug)]
pub struct Hit {
    /// The breakpoint.
    pub address: Address,
    /// How many bytes of standard error were written by then, which can tell what pass was running.
    pub stderr_len: usize,
}

/// Runs a compiler under ptrace, and keeps the trace of its last run.
#[derive(Debug)]
pub(crate) struct Tracer {
    binary: PathBuf,
    symbols: Arc<Symbols>,
    instrumentation: Instrumentation,
    last: Mutex<Option<Trace>>,
}

impl Tracer {
    pub fn new(binary: PathBuf, symbols: Arc<Symbols>, instrumentation: Instrumentation) -> Self {
        Self { binary, symbols, instrumentation, last: Mutex::default() }
    }

    /// Runs `program`, which is the binary or a wrapper of it.
    pub fn run(
        &self,
        program: &Path,
        args: impl crate::Args,
        stdin: &[u8],
        limits: Limits,
    ) -> Result<Output> {
        let mut seen = None;
        let output = process::run_traced(program, args, stdin, limits, &mut |pid, stderr| {
            self.follow(pid, stderr).map(|it| seen = it)
        })?;
        *self.last.lock().unwrap_or_else(PoisonError::into_inner) =
            seen.map(|(layout, hits)| Trace {
                hits,
                backtrace: backtrace(&output.stderr, &layout),
                stderr: output.stderr.clone(),
            });
        Ok(output)
    }

    /// The trace of the last run, unless that never became the compiler's binary.
    pub fn take_trace(&self) -> Option<Trace> {
        self.last.lock().unwrap_or_else(PoisonError::into_inner).take()
    }

    fn follow(&self, pid: Pid, mut stderr: &File) -> io::Result<Option<(Layout, Vec<Hit>)>> {
        let Instrumentation { breakpoints, skipped } = &self.instrumentation;
        let mut tracee = Tracee::new(pid)?;
        if !tracee.run_to_start_of(&self.binary)? {
            return Ok(None);
        }
        let layout = tracee.layout(&self.symbols)?;
        if let Some(entry) = *skipped {
            let has_room = |it: &Function| it.size >= RETURN_ZERO.len() as u64;
            let fits = self.symbols.function_at(entry).is_some_and(has_room);
            let at = layout.in_memory(entry).filter(|_| fits).ok_or(io::ErrorKind::InvalidInput)?;
            tracee.write(at, &RETURN_ZERO)?;
        }
        tracee
            .set_breakpoints(breakpoints.iter().filter_map(|&it| layout.in_memory(it)).collect())?;
        let mut hits = Vec::new();
        loop {
            match tracee.resume()? {
                Stop::Breakpoint(at) => {
                    let stderr_len = stderr.stream_position()? as usize;
                    hits.extend(layout.in_files(at).map(|address| Hit { address, stderr_len }));
                }
                Stop::Exec => return Err(io::Error::other("it has become another program")),
                Stop::Exit => return Ok(Some((layout, hits))),
            }
        }
    }
}

impl Compiler {
    /// Its symbols, if it can be traced on this machine. The only error is a cancellation.
    pub fn traceable_symbols(&self) -> Result<Result<Arc<Symbols>, Untraceable>> {
        let Some(symbols) = self.symbols() else { return Ok(Err(Untraceable::NoSymbols)) };
        let tracer = Tracer::new(self.identity.binary.clone(), symbols.clone(), Default::default());
        Ok(match tracer.run(self.path(), ["--version"], &[], self.limits()) {
            Err(Error::Cancelled) => return Err(Error::Cancelled),
            Err(_) => Err(Untraceable::Refused),
            // LeakSanitizer, for one, refuses to be traced.
            Ok(output) if !output.success() => Err(Untraceable::Fails),
            Ok(_) => tracer.take_trace().map(|_| symbols).ok_or(Untraceable::Wrapped),
        })
    }

    /// Runs it under `recorder`. Tracing must not change a verdict, so a run that it may have spoilt
    /// is repeated without it. A thread that the compiler starts would die at a breakpoint, say.
    pub(crate) fn run_recorded(
        &self,
        recorder: &Recorder,
        args: &[OsString],
        stdin: &[u8],
    ) -> Result<Output> {
        let output = recorder.run([self.path(), &self.identity.binary], args, stdin, self.limits());
        match output {
            Ok(Output { exit: Exit::Signal("SIGTRAP") | Exit::Timeout, .. })
            | Err(Error::Run { .. }) => process::run(self.path(), args, stdin, self.limits()),
            output => output,
        }
    }
}

/// The symbols of the compiler that consists of `files`. They are read once for each fingerprint.
pub(crate) fn symbols(fingerprint: &str, files: Vec<PathBuf>) -> Option<Arc<Symbols>> {
    type Cache = BTreeMap<(String, Vec<PathBuf>), Option<Arc<Symbols>>>;
    static CACHE: Mutex<Cache> = Mutex::new(BTreeMap::new());
    if !cfg!(target_arch = "x86_64") {
        return None;
    }
    let mut cache = CACHE.lock().unwrap_or_else(PoisonError::into_inner);
    let entry = cache.entry((fingerprint.into(), files));
    entry
        .or_insert_with_key(|(_, files)| {
            Symbols::read(files.iter().map(AsRef::as_ref)).map(Arc::new)
        })
        .clone()
}

/// The compiler's own frames in a backtrace that LLVM has printed, with or without a symboliser.
fn backtrace(stderr: &str, layout: &Layout) -> Vec<Address> {
    let frames = regex!(r"(?m)^ *#?[0-9]+ +(?:\S+ +)??0x([0-9a-f]{16})").captures_iter(stderr);
    let (mut addresses, mut has_called) = (Vec::new(), false);
    for at in frames.filter_map(|it| u64::from_str_radix(&it[1], 16).ok()) {
        // A call that never returns may be the last instruction of its function. Below the C
        // library's signal frame, though, the address is that of the faulting instruction itself.
        let own = layout.in_files(at.saturating_sub(has_called.into()));
        addresses.extend(own);
        has_called = own.is_some();
    }
    addresses
}
