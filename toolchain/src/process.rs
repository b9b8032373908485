//! Runs one program under limits, and leaves no process or temporary file behind.
//!
//! The program leads a process group, which is killed when it ends, and it dies with its parent.
//! Its streams are files in memory: unlike pipes they need no threads, and a stray grandchild that
//! holds one open cannot keep us waiting.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Command, ExitStatus};
use std::time::{Duration, Instant};

use nix::sys::memfd::{MFdFlags, memfd_create};
use nix::sys::prctl::set_pdeathsig;
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use nix::sys::signal::Signal;

use crate::cpu_time::charge_ended_programs;
use crate::running::Group;
use crate::{Cancellation, Error, Exit, Output, Result};

/// How many times its CPU limit a program may take by the clock, in case it sleeps for ever.
const WALL_CLOCK_FACTOR: u32 = 10;

/// CPU seconds past the limit in which LLVM can print the pass that it was running.
const GRACE_SECONDS: u64 = 5;

/// How often a program is started again after another process has killed it.
const RESTARTS: usize = 2;

/// How often to check for cancellation while waiting for a program.
const POLL: Duration = Duration::from_millis(200);

/// A list of command-line arguments.
pub trait Args: IntoIterator<Item: AsRef<OsStr>> {}

impl<T: IntoIterator<Item: AsRef<OsStr>>> Args for T {}

/// What one run of a compiler or tool may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// CPU time, rounded up to whole seconds. Ten times as much may pass on the clock.
    pub time: Duration,
    /// Bytes of heap, and also of each output. `u64::MAX` lifts the limit.
    pub memory: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self { time: Duration::from_secs(60), memory: 4 << 30 }
    }
}

/// Runs `program` to its end. A kill by another process says nothing about the program, so it
/// leads to a restart and eventually to an error, never to an [`Exit`].
pub(crate) fn run(program: &Path, args: impl Args, stdin: &[u8], limits: Limits) -> Result<Output> {
    // DPC++'s driver leaves its temporary files, and any program does when it is killed.
    let scratch =
        tempfile::tempdir().map_err(|cause| Error::Run { program: program.into(), cause })?;
    run_in(scratch.path(), &[], program, args, stdin, limits)
}

/// [`run`], with its temporary files in `scratch` and these variables added to the environment.
pub(crate) fn run_in(
    scratch: &Path,
    variables: &[(&str, &Path)],
    program: &Path,
    args: impl Args,
    stdin: &[u8],
    limits: Limits,
) -> Result<Output> {
    // Symbolising a backtrace takes far longer than the compile that crashed.
    let command = duct::cmd(program, args.into_iter().map(|arg| arg.as_ref().to_owned()))
        .env("LLVM_DISABLE_SYMBOLIZATION", "1")
        .env("TMPDIR", scratch);
    let command = variables.iter().fold(command, |command, (name, value)| command.env(name, value));
    let mut restarts = 0;
    loop {
        Cancellation::check()?;
        let output = run_once(program, &command, stdin, limits)
            .map_err(|cause| Error::Run { program: program.into(), cause })??;
        let Exit::Signal(signal @ ("SIGHUP" | "SIGINT" | "SIGKILL" | "SIGTERM")) = output.exit
        else {
            return Ok(output);
        };
        if restarts == RESTARTS {
            return Err(Error::Killed { program: program.into(), signal });
        }
        restarts += 1;
    }
}

/// The inner error is that of a cancellation.
fn run_once(
    program: &Path,
    command: &duct::Expression,
    stdin: &[u8],
    limits: Limits,
) -> io::Result<Result<Output>> {
    let (stdout, stderr) = (memory_file(&[])?, memory_file(&[])?);
    let child = command
        .stdin_file(memory_file(stdin)?)
        .stdout_file(stdout.try_clone()?)
        .stderr_file(stderr.try_clone()?)
        .before_spawn(move |command| set_limits(command, limits))
        .unchecked()
        .start()?;
    let (group, started) = (Group::led_by(child.pids()[0]), Instant::now());
    let ended = loop {
        if let Some(output) = child.wait_timeout(POLL)? {
            break Ok(exit(output.status));
        } else if started.elapsed() >= limits.time.saturating_mul(WALL_CLOCK_FACTOR) {
            break Ok(Exit::Timeout);
        } else if let Err(cancelled) = Cancellation::check_during(Some(program), started.elapsed())
        {
            break Err(cancelled);
        }
    };
    drop(group);
    child.wait()?;
    charge_ended_programs();
    let (stdout, stderr) = (contents(stdout)?, contents(stderr)?);
    Ok(ended.map(|exit| Output { exit, stdout, stderr: String::from_utf8_lossy(&stderr).into() }))
}

fn set_limits(command: &mut Command, limits: Limits) -> io::Result<()> {
    let seconds = limits.time.as_secs_f64().ceil() as u64;
    let mut bounds = [
        (Resource::RLIMIT_CPU, seconds, seconds.saturating_add(GRACE_SECONDS)),
        (Resource::RLIMIT_DATA, limits.memory, limits.memory),
        (Resource::RLIMIT_FSIZE, limits.memory, limits.memory),
        (Resource::RLIMIT_CORE, 0, 0),
    ];
    // A batch system may have set tighter limits, which cannot be raised.
    for (resource, soft, hard) in &mut bounds {
        let (_, ceiling) = getrlimit(*resource)?;
        (*soft, *hard) = (ceiling.min(*soft), ceiling.min(*hard));
    }
    let in_child = move || {
        for (resource, soft, hard) in bounds {
            setrlimit(resource, soft, hard)?;
        }
        Ok(set_pdeathsig(Signal::SIGKILL)?)
    };
    // SAFETY: the closure only makes system calls. It takes no lock and allocates nothing.
    #[expect(unsafe_code, reason = "only the child can ask for a parent-death signal")]
    unsafe {
        command.process_group(0).pre_exec(in_child)
    };
    Ok(())
}

fn exit(status: ExitStatus) -> Exit {
    // Clang's crash handler, like a shell, reports a signal as 128 plus its number.
    let code = status.code().unwrap_or_else(|| 128 + status.signal().unwrap_or_default());
    match Signal::try_from(code - 128) {
        Ok(Signal::SIGXCPU) => Exit::Timeout,
        Ok(signal) => Exit::Signal(signal.as_str()),
        Err(_) => Exit::Code(code),
    }
}

fn memory_file(bytes: &[u8]) -> io::Result<File> {
    let mut file = File::from(memfd_create("wavesmith", MFdFlags::MFD_CLOEXEC)?);
    file.write_all(bytes)?;
    file.rewind()?;
    Ok(file)
}

fn contents(mut file: File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}
