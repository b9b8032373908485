//! Starts a compiler by copying one that has already loaded its libraries.
//!
//! Loading LLVM takes longer than compiling a reduced kernel. So each thread keeps a process of the
//! compiler stopped at its entry point, has it fork for every run, and gives the copy its arguments.
//! The copy is a child of this process and is not traced, so it runs as any other would. Its
//! addresses are always the same, though, so this is no way to test whether a crash is flaky.

use std::cell::RefCell;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use nix::libc::{
    CLONE_PARENT, CLONE_PTRACE, PR_SET_PDEATHSIG, SIGCHLD, SIGKILL, SYS_clone, SYS_prctl,
};
use nix::sys::signal::{Signal, kill};
use nix::sys::wait::waitpid;
use nix::unistd::{Pid, setpgid};

use super::tracee::Tracee;
use crate::process::{self, Streams};
use crate::{Cancellation, Compiler, Limits, Output, Result};

/// The bytes that a server keeps free for the arguments of its copies.
const ARGUMENT_ROOM: usize = 16 << 10;
/// A comparison has two compilers, and a reduction may lower the limits.
const SERVERS_IN_A_THREAD: usize = 4;

/// A compiler's path and fingerprint, and the limits that a server hands down.
type Key = (PathBuf, String, Limits);

thread_local! {
    /// Only the thread that started a tracee can control it. A server that has failed stays as `None`.
    static SERVERS: RefCell<Vec<(Key, Option<ForkServer>)>> = const { RefCell::new(Vec::new()) };
}

struct ForkServer {
    _process: Killed,
    tracee: Tracee,
    streams: Streams,
    /// The folder for its copies' temporary files, which exists only while one is running.
    scratch: PathBuf,
}

/// A child that is killed when this is dropped.
struct Killed(duct::Handle);

impl Drop for Killed {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait().map(drop));
    }
}

impl ForkServer {
    fn start(program: &Path, limits: Limits) -> io::Result<Self> {
        let (streams, scratch) = (Streams::new()?, tempfile::tempdir()?.path().to_owned());
        let command = (program, [" ".repeat(ARGUMENT_ROOM)]);
        let process = Killed(process::start_traced(command, &scratch, &streams, limits)?);
        let mut tracee = Tracee::new(Pid::from_raw(process.0.pids()[0].cast_signed()))?;
        match tracee.run_to_start_of(program)? {
            true => Ok(Self { _process: process, tracee, streams, scratch }),
            false => Err(io::ErrorKind::UnexpectedEof.into()),
        }
    }

    /// The inner error is that of a cancellation.
    fn run(
        &mut self,
        (program, args): (&Path, &[OsString]),
        stdin: &[u8],
        limits: Limits,
    ) -> io::Result<Result<Output>> {
        let _scratch = tempfile::Builder::new().prefix(&self.scratch).rand_bytes(0).tempdir()?;
        self.streams.reset(stdin)?;
        let flags = (CLONE_PARENT | CLONE_PTRACE | SIGCHLD) as u64;
        let child = Pid::from_raw(self.tracee.system_call(SYS_clone, [flags, 0])? as i32);
        if let Err(error) = self.release(child, args) {
            let _ = kill(child, Signal::SIGKILL).and_then(|()| waitpid(child, None));
            return Err(error);
        }
        process::finish((program, child), &self.streams, limits)
    }

    /// Gives a new copy its arguments and what it does not inherit, and lets it go.
    fn release(&self, child: Pid, args: &[OsString]) -> io::Result<()> {
        let mut copy = self.tracee.copy(child)?;
        setpgid(child, child)?;
        copy.system_call(SYS_prctl, [PR_SET_PDEATHSIG as u64, SIGKILL as u64])?;
        copy.replace_last_argument(args)?;
        copy.detach()
    }
}

impl Compiler {
    /// Runs it as a copy of this thread's server, or else in the usual way.
    pub(crate) fn run_forked(&self, args: &[OsString], stdin: &[u8]) -> Result<Output> {
        Cancellation::check()?;
        let fits = args.iter().map(|it| it.len() + 1).sum::<usize>() <= ARGUMENT_ROOM;
        match fits.then(|| SERVERS.with_borrow_mut(|it| self.run_on(it, args, stdin))).flatten() {
            Some(Ok(output)) if process::kill_from_outside(&output).is_none() => Ok(output),
            Some(Err(cancelled)) => Err(cancelled),
            _ => process::run(self.path(), args, stdin, self.limits()),
        }
    }

    fn run_on(
        &self,
        servers: &mut Vec<(Key, Option<ForkServer>)>,
        args: &[OsString],
        stdin: &[u8],
    ) -> Option<Result<Output>> {
        let key = (self.path().into(), self.fingerprint().into(), self.limits());
        if servers.iter().all(|it| it.0 != key) {
            // A wrapper must see the arguments of every run.
            let [path, binary] =
                [self.path(), &self.identity.binary].map(|it| it.canonicalize().ok());
            let can_fork = cfg!(target_arch = "x86_64") && path == binary;
            let server = can_fork.then(|| ForkServer::start(self.path(), self.limits()).ok());
            servers.truncate(SERVERS_IN_A_THREAD - 1);
            servers.insert(0, (key.clone(), server.flatten()));
        }
        let (_, server) = servers.iter_mut().find(|it| it.0 == key)?;
        let output = server.as_mut()?.run((self.path(), args), stdin, self.limits());
        output.inspect_err(|_| *server = None).ok()
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::Exit;

    fn shell(limits: Limits) -> impl FnMut(&str, &str) -> Output {
        let shell = Path::new("/bin/sh");
        let mut server = ForkServer::start(shell, limits).unwrap();
        move |script, stdin| {
            let args = ["-c", script, "name", "", "last word"].map(OsString::from);
            server.run((shell, &args), stdin.as_bytes(), limits).unwrap().unwrap()
        }
    }

    #[test]
    fn each_copy_has_its_own_arguments_streams_and_exit() {
        let mut run = shell(Limits::default());
        let first = run(r#"cat; echo "$# $2" >&2; touch "$TMPDIR/left"; exit 3"#, "a long input");
        assert_eq!((&*first.text(), &*first.stderr), ("a long input", "2 last word\n"));
        assert_eq!(first.exit, Exit::Code(3));
        let second = run(r#"cat; ls "$TMPDIR"; kill -SEGV $$"#, "b");
        assert_eq!((&*second.text(), &*second.stderr), ("b", ""));
        assert_eq!(second.exit, Exit::Signal("SIGSEGV"));
    }

    #[test]
    fn a_copy_that_hangs_is_killed_and_the_next_one_runs() {
        let mut run = shell(Limits { time: Duration::from_millis(300), ..Limits::default() });
        assert_eq!(run("sleep 1000", "").exit, Exit::Timeout);
        assert_eq!(run("ulimit -t", "").text(), "1\n");
    }
}
