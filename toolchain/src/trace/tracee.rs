//! A process under ptrace. What is written to its code goes to private copies of the pages, and
//! never to its files.

use std::ffi::{OsString, c_long};
use std::fs::{self, File};
use std::io;
use std::ops::Range;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::Path;

use nix::libc::AT_ENTRY;
use nix::sys::ptrace::{self, AddressType, Event, Options};
use nix::sys::signal::Signal;
use nix::sys::wait::WaitStatus;
use nix::unistd::Pid;
use rustc_hash::FxHashMap;

use super::symbols::{Address, Symbols};
use crate::process::await_change;
use crate::regex;

pub(super) const INT3: u8 = 0xcc;
const SYSCALL: [u8; 2] = [0x0f, 0x05];
const PAGE: u64 = 4096;

/// The register at `index` of x86-64's `user_regs_struct`.
const fn register(index: usize) -> AddressType {
    std::ptr::without_provenance_mut(index * 8)
}

const RAX: AddressType = register(10);
const RDX: AddressType = register(12);
const RIP: AddressType = register(16);
const RSP: AddressType = register(19);
/// `rdi`, `rsi`, `rdx`, `rcx`, `r8` and `r9`.
const ARGUMENTS: [AddressType; 6] =
    [register(14), register(13), RDX, register(11), register(9), register(8)];

/// A child that has asked to be traced by this thread.
pub(super) struct Tracee {
    pid: Pid,
    memory: File,
    /// The byte that each breakpoint has replaced.
    breakpoints: FxHashMap<u64, u8>,
}

/// Why a tracee has stopped.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Stop {
    /// It has come to the breakpoint at this address, which is now gone.
    Breakpoint(u64),
    /// It has become another program.
    Exec,
    /// It has ended, and is left for its owner to reap.
    Exit,
}

impl Tracee {
    /// Takes over the child, once it has stopped after its first `exec`.
    pub fn new(pid: Pid) -> io::Result<Self> {
        await_change(pid)?;
        ptrace::setoptions(pid, Options::PTRACE_O_EXITKILL | Options::PTRACE_O_TRACEEXEC)?;
        Ok(Self { pid, memory: memory_of(pid)?, breakpoints: FxHashMap::default() })
    }

    /// Lets it run to its next stop. It gets its own signals as it would untraced.
    pub fn resume(&mut self) -> io::Result<Stop> {
        self.resume_among(|_| None)
    }

    /// Lets it run to its end.
    pub fn run_to_end(&mut self) -> io::Result<()> {
        while self.resume()? != Stop::Exit {}
        Ok(())
    }

    /// [`Tracee::resume`], where the caller has written breakpoints of its own. `original` gives the
    /// byte that each has replaced.
    pub fn resume_among(&mut self, original: impl Fn(u64) -> Option<u8>) -> io::Result<Stop> {
        let mut pending = None;
        loop {
            ptrace::cont(self.pid, pending)?;
            let WaitStatus::PtraceEvent(_, signal, event) = await_change(self.pid)? else {
                return Ok(Stop::Exit);
            };
            if event == Event::PTRACE_EVENT_EXEC as i32 {
                (self.memory, self.breakpoints) = (memory_of(self.pid)?, FxHashMap::default());
                return Ok(Stop::Exec);
            }
            if signal == Signal::SIGTRAP {
                let address = self.register(RIP)?.wrapping_sub(1);
                let own = self.breakpoints.remove(&address);
                if let Some(byte) = original(address).or(own) {
                    self.write(address, &[byte])?;
                    ptrace::write_user(self.pid, RIP, address as c_long)?;
                    return Ok(Stop::Breakpoint(address));
                }
            }
            pending = Some(signal);
        }
    }

    /// Lets it run until it is `binary` and has loaded its libraries. A wrapper may never get there.
    pub fn run_to_start_of(&mut self, binary: &Path) -> io::Result<bool> {
        let binary = binary.canonicalize()?;
        loop {
            if fs::read_link(format!("/proc/{}/exe", self.pid))? == binary {
                self.set_breakpoints(vec![self.entry_point()?])?;
            }
            match self.resume()? {
                Stop::Breakpoint(_) => return Ok(true),
                Stop::Exit => return Ok(false),
                Stop::Exec => {}
            }
        }
    }

    /// Sets breakpoints that each stop it once.
    pub fn set_breakpoints(&mut self, mut addresses: Vec<u64>) -> io::Result<()> {
        addresses.sort_unstable();
        addresses.dedup();
        self.breakpoints.reserve(addresses.len());
        let mut page = [0; PAGE as usize];
        for in_page in addresses.chunk_by(|a, b| a / PAGE == b / PAGE) {
            let start = in_page[0] / PAGE * PAGE;
            self.memory.read_exact_at(&mut page, start)?;
            for &address in in_page {
                let byte = std::mem::replace(&mut page[(address - start) as usize], INT3);
                self.breakpoints.insert(address, byte);
            }
            self.write(start, &page)?;
        }
        Ok(())
    }

    /// Executes the instruction `at` the breakpoint where it has stopped, and puts the breakpoint back.
    pub fn step_and_break_again(&mut self, at: u64) -> io::Result<()> {
        self.step()?;
        self.set_breakpoint(at)
    }

    fn step(&self) -> io::Result<()> {
        let mut pending = None;
        loop {
            ptrace::step(self.pid, pending)?;
            match await_change(self.pid)? {
                WaitStatus::PtraceEvent(_, Signal::SIGTRAP, _) => return Ok(()),
                WaitStatus::PtraceEvent(_, signal, _) => pending = Some(signal),
                _ => return Err(io::ErrorKind::Interrupted.into()),
            }
        }
    }

    fn set_breakpoint(&mut self, at: u64) -> io::Result<()> {
        let mut byte = [0];
        self.memory.read_exact_at(&mut byte, at)?;
        self.breakpoints.insert(at, byte[0]);
        self.write(at, &[INT3])
    }

    fn register(&self, register: AddressType) -> io::Result<u64> {
        Ok(ptrace::read_user(self.pid, register)? as u64)
    }

    /// The integer argument at `position` of the function at whose entry it has stopped.
    pub fn argument(&self, position: usize) -> io::Result<u64> {
        self.register(ARGUMENTS[position])
    }

    /// Has it call `function`, which takes one integer and returns a `StringRef`. It must have stopped
    /// at the entry of a function that takes no floats, and it is there again afterwards.
    pub fn call_for_string(
        &mut self,
        function: u64,
        argument: u64,
        original: impl Fn(u64) -> Option<u8> + Copy,
    ) -> io::Result<String> {
        let saved = ARGUMENTS.into_iter().chain([RSP]).map(|it| Ok((it, self.register(it)?)));
        let saved = saved.collect::<io::Result<Vec<_>>>()?;
        // A multiple of 16 keeps the stack as it must be at an entry.
        let (here, stack) = (self.register(RIP)?, self.register(RSP)? - 16);
        self.write(stack, &here.to_ne_bytes())?;
        self.set_breakpoint(here)?;
        self.set_registers(&[(RIP, function), (RSP, stack), (ARGUMENTS[0], argument)])?;
        loop {
            match self.resume_among(original)? {
                Stop::Breakpoint(at) if at == here => break,
                Stop::Breakpoint(_) => {}
                Stop::Exec | Stop::Exit => return Err(io::ErrorKind::Interrupted.into()),
            }
        }
        let mut text = vec![0; self.register(RDX)?.min(PAGE) as usize];
        self.memory.read_exact_at(&mut text, self.register(RAX)?)?;
        self.set_registers(&saved)?;
        Ok(String::from_utf8_lossy(&text).into())
    }

    /// Has it make a system call, after which it is where it was. The call must not read `rdx`.
    pub fn system_call(&mut self, number: c_long, arguments: [u64; 2]) -> io::Result<u64> {
        let position = self.position()?;
        self.write(position.0, &SYSCALL)?;
        let [first, second] = [0, 1].map(|it| (ARGUMENTS[it], arguments[it]));
        self.set_registers(&[(RAX, number as u64), first, second])?;
        self.step()?;
        self.go_back_to(position)?;
        match self.register(RAX)?.cast_signed() {
            error @ -4095..0 => Err(io::Error::from_raw_os_error(-error as i32)),
            result => Ok(result.cast_unsigned()),
        }
    }

    /// Takes over a copy that it has made of itself with [`Tracee::system_call`], and puts that where
    /// it is itself.
    pub fn copy(&self, pid: Pid) -> io::Result<Self> {
        let copy = Self::new(pid)?;
        copy.go_back_to(self.position()?).map(|()| copy)
    }

    /// Where it is, with the code there that a system call overwrites.
    fn position(&self) -> io::Result<(u64, [u8; SYSCALL.len()])> {
        let (here, mut code) = (self.register(RIP)?, [0; SYSCALL.len()]);
        self.memory.read_exact_at(&mut code, here).map(|()| (here, code))
    }

    fn go_back_to(&self, (here, code): (u64, [u8; SYSCALL.len()])) -> io::Result<()> {
        self.write(here, &code)?;
        Ok(self.set_registers(&[(RIP, here)])?)
    }

    /// Replaces its last argument with `arguments`, which must take no more room. It must be at its
    /// entry point, where the stack holds their number and then a pointer to each.
    pub fn replace_last_argument(&self, arguments: &[OsString]) -> io::Result<()> {
        let stack = self.register(RSP)?;
        let word = |at: u64| {
            let mut bytes = [0; 8];
            self.memory
                .read_exact_at(&mut bytes, stack + 8 * at)
                .map(|()| u64::from_ne_bytes(bytes))
        };
        let count = word(0)?;
        let (mut words, mut texts) =
            ((0..count).map(word).collect::<io::Result<Vec<_>>>()?, vec![]);
        let room = word(count)?;
        for argument in arguments {
            words.push(room + texts.len() as u64);
            texts.extend([argument.as_bytes(), &[0]].concat());
        }
        words[0] = words.len() as u64 - 1;
        // The list still ends where it did, because the environment must follow it.
        let top = stack + 8 * (count + 1) - 8 * words.len() as u64;
        self.write(room, &texts)?;
        self.write(top, &Vec::from_iter(words.into_iter().flat_map(u64::to_ne_bytes)))?;
        Ok(self.set_registers(&[(RSP, top)])?)
    }

    /// Lets it run on, untraced.
    pub fn detach(self) -> io::Result<()> {
        Ok(ptrace::detach(self.pid, None)?)
    }

    fn set_registers(&self, values: &[(AddressType, u64)]) -> nix::Result<()> {
        values.iter().try_for_each(|&(it, value)| ptrace::write_user(self.pid, it, value as c_long))
    }

    pub fn write(&self, address: u64, bytes: &[u8]) -> io::Result<()> {
        self.memory.write_all_at(bytes, address)
    }

    /// Where it has loaded the code that `symbols` describes.
    pub fn layout(&self, symbols: &Symbols) -> io::Result<Layout> {
        let maps = fs::read_to_string(format!("/proc/{}/maps", self.pid))?;
        let lines = regex!(r"(?m)^(\S+)-(\S+) r-xp (\S+) \S+ \S+ +(.+)").captures_iter(&maps);
        let mappings = lines.filter_map(|line| {
            let hex = |group| u64::from_str_radix(&line[group], 16).ok();
            let file = symbols.file_index(line[4].as_ref())?;
            Some((hex(1)?..hex(2)?, Address { file, offset: hex(3)? }))
        });
        Ok(Layout(mappings.collect()))
    }

    fn entry_point(&self) -> io::Result<u64> {
        let vector = fs::read(format!("/proc/{}/auxv", self.pid))?;
        let words = Vec::from_iter(vector.as_chunks().0.iter().copied().map(u64::from_ne_bytes));
        let entry = words.as_chunks().0.iter().find(|[key, _]| *key == AT_ENTRY);
        Ok(entry.ok_or(io::ErrorKind::NotFound)?[1])
    }
}

/// Each range of a process's memory that holds code of the compiler, and the address of its start.
#[derive(Debug)]
pub(super) struct Layout(Vec<(Range<u64>, Address)>);

impl Layout {
    pub fn in_memory(&self, address: Address) -> Option<u64> {
        self.0.iter().filter(|(_, start)| start.file == address.file).find_map(|(range, start)| {
            let at = range.start + address.offset.checked_sub(start.offset)?;
            range.contains(&at).then_some(at)
        })
    }

    pub fn in_files(&self, at: u64) -> Option<Address> {
        let (range, start) = self.0.iter().find(|(range, _)| range.contains(&at))?;
        Some(Address { offset: start.offset + (at - range.start), ..*start })
    }
}

fn memory_of(pid: Pid) -> io::Result<File> {
    File::options().read(true).write(true).open(format!("/proc/{pid}/mem"))
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use nix::errno::Errno;

    use super::*;
    use crate::{Cancellation, Exit, Limits, Output, process};

    /// Runs `script` under a tracer that is to let it stop `stops` times, and gives its process too.
    fn traced(script: &str, stops: usize, limits: Limits) -> (crate::Result<Output>, Pid) {
        let mut child = None;
        let mut follow = |pid, _: &File| {
            child = Some(pid);
            let mut tracee = Tracee::new(pid)?;
            for _ in 0..stops {
                if tracee.resume()? == Stop::Exit {
                    return Ok(());
                }
            }
            Err(io::Error::other("the tracer gives up"))
        };
        let output =
            process::run_traced("/bin/sh".as_ref(), ["-c", script], &[], limits, &mut follow);
        (output, child.unwrap())
    }

    fn is_gone(pid: Pid) -> bool {
        nix::sys::signal::kill(pid, None) == Err(Errno::ESRCH)
    }

    #[test]
    fn a_traced_program_keeps_its_output_and_its_signals() {
        let output = traced("echo a; exec sh -c 'kill -SEGV $$'", 9, Limits::default()).0.unwrap();
        assert_eq!((output.exit, &*output.text()), (Exit::Signal("SIGSEGV"), "a\n"));
    }

    #[test]
    fn a_traced_program_is_killed_at_its_limit_or_when_it_is_cancelled() {
        let limits = Limits { time: Duration::from_millis(10), ..Limits::default() };
        let (output, pid) = traced("sleep 1000", 9, limits);
        assert!(output.unwrap().exit == Exit::Timeout && is_gone(pid));

        let folder = tempfile::tempdir().unwrap();
        let started = folder.path().join("started");
        let script = format!("touch '{}'; sleep 1000", started.display());
        let work = || assert!(is_gone(traced(&script, 9, Limits::default()).1));
        let cancelled = Cancellation::when(move || started.exists()).apply_to(work).unwrap_err();
        assert_eq!(cancelled.program, Some("/bin/sh".into()));
    }

    #[test]
    fn a_tracer_that_fails_leaves_no_stopped_program() {
        let (output, pid) = traced("exec sleep 1000", 1, Limits::default());
        assert!(output.is_err() && is_gone(pid));
    }
}
