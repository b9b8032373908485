//! Runs one program under limits, and leaves no process or temporary file behind.
//!
//! The program leads a process group, which is killed when it ends, and it dies with its parent.
//! Its streams are files in memory: unlike pipes they need no threads, and a stray grandchild that
//! holds one open cannot keep us waiting.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::os::unix::fs::FileExt;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Command, ExitStatus};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use nix::errno::Errno;
use nix::sys::memfd::{MFdFlags, memfd_create};
use nix::sys::personality::{self, Persona};
use nix::sys::prctl::set_pdeathsig;
use nix::sys::ptrace::traceme;
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use nix::sys::signal::Signal;
use nix::sys::wait::{Id, WaitPidFlag, WaitStatus, waitid, waitpid};
use nix::unistd::Pid;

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

/// Follows a program under ptrace to its end, given its process and its standard error.
pub(crate) type Follow<'a> = dyn FnMut(Pid, &File) -> io::Result<()> + 'a;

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
    run_in(scratch_for(program)?.path(), &[], program, args, stdin, limits)
}

/// [`run`], with this thread as the program's tracer. It is an error if ptrace is refused.
pub(crate) fn run_traced(
    program: &Path,
    args: impl Args,
    stdin: &[u8],
    limits: Limits,
    follow: &mut Follow,
) -> Result<Output> {
    let scratch = scratch_for(program)?;
    run_command(program, &command(scratch.path(), program, args), stdin, limits, Some(follow))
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
    let command = command(scratch, program, args);
    let command = variables.iter().fold(command, |command, (name, value)| command.env(name, value));
    run_command(program, &command, stdin, limits, None)
}

/// DPC++'s driver leaves its temporary files, and any program does when it is killed.
fn scratch_for(program: &Path) -> Result<tempfile::TempDir> {
    tempfile::tempdir().map_err(|cause| Error::Run { program: program.into(), cause })
}

fn command(scratch: &Path, program: &Path, args: impl Args) -> duct::Expression {
    // Symbolising a backtrace takes far longer than the compile that crashed.
    duct::cmd(program, args.into_iter().map(|arg| arg.as_ref().to_owned()))
        .env("LLVM_DISABLE_SYMBOLIZATION", "1")
        .env("TMPDIR", scratch)
}

fn run_command(
    program: &Path,
    command: &duct::Expression,
    stdin: &[u8],
    limits: Limits,
    mut follow: Option<&mut Follow>,
) -> Result<Output> {
    let mut restarts = 0;
    loop {
        Cancellation::check()?;
        let output = run_once(program, command, stdin, limits, follow.as_deref_mut())
            .map_err(|cause| Error::Run { program: program.into(), cause })??;
        let Some(signal) = kill_from_outside(&output) else { return Ok(output) };
        if restarts == RESTARTS {
            return Err(Error::Killed { program: program.into(), signal });
        }
        restarts += 1;
    }
}

/// The signal with which another process has ended a program, if one has.
pub(crate) fn kill_from_outside(output: &Output) -> Option<&'static str> {
    match output.exit {
        Exit::Signal(signal @ ("SIGHUP" | "SIGINT" | "SIGKILL" | "SIGTERM")) => Some(signal),
        _ => None,
    }
}

/// The inner error is that of a cancellation.
fn run_once(
    program: &Path,
    command: &duct::Expression,
    stdin: &[u8],
    limits: Limits,
    follow: Option<&mut Follow>,
) -> io::Result<Result<Output>> {
    let streams = Streams::new()?;
    streams.reset(stdin)?;
    let child = start(command, &streams, limits, follow.is_some())?;
    let leader = Pid::from_raw(child.pids()[0].cast_signed());
    let (group, must_end) = (Group::led_by(leader), supervisor(program, limits));
    let cut_short = match follow {
        None => wait(&child, group, must_end),
        Some(follow) => watch(|| follow(leader, &streams.stderr), group, must_end),
    };
    streams.output(child.wait()?.status, cut_short)
}

fn start(
    command: &duct::Expression,
    Streams { stdin, stdout, stderr }: &Streams,
    limits: Limits,
    is_traced: bool,
) -> io::Result<duct::Handle> {
    command
        .stdin_file(stdin.try_clone()?)
        .stdout_file(stdout.try_clone()?)
        .stderr_file(stderr.try_clone()?)
        .before_spawn(move |command| prepare(command, limits, is_traced))
        .unchecked()
        .start()
}

/// Starts `program` with this thread as its tracer, and leaves it to the caller.
pub(crate) fn start_traced(
    (program, args): (&Path, impl Args),
    scratch: &Path,
    streams: &Streams,
    limits: Limits,
) -> io::Result<duct::Handle> {
    start(&command(scratch, program, args), streams, limits, true)
}

/// Sees a running `child` of this process to its end, as [`run`] would if it had started it. The inner
/// error is that of a cancellation.
pub(crate) fn finish(
    (program, child): (&Path, Pid),
    streams: &Streams,
    limits: Limits,
) -> io::Result<Result<Output>> {
    let ends = || Ok(await_change(child).map(drop)?);
    let cut_short = watch(ends, Group::led_by(child), supervisor(program, limits));
    let status = match waitpid(child, None)? {
        WaitStatus::Exited(_, code) => code << 8,
        WaitStatus::Signaled(_, signal, _) => signal as i32,
        other => return Err(io::Error::other(format!("it has not ended: {other:?}"))),
    };
    streams.output(ExitStatus::from_raw(status), cut_short)
}

/// Waits until `child` ends or its tracer must see to it. Other threads' children are left alone, and
/// it is not reaped.
pub(crate) fn await_change(child: Pid) -> nix::Result<WaitStatus> {
    loop {
        match waitid(Id::Pid(child), WaitPidFlag::WEXITED | WaitPidFlag::WNOWAIT) {
            Err(Errno::EINTR) => {}
            result => return result,
        }
    }
}

/// Tells whether a program that starts now must be cut short, and why.
fn supervisor(program: &Path, limits: Limits) -> impl Fn() -> Option<Result<Exit>> + Send {
    let started = Instant::now();
    move || match started.elapsed() {
        time if time >= limits.time.saturating_mul(WALL_CLOCK_FACTOR) => Some(Ok(Exit::Timeout)),
        time => Cancellation::check_during(Some(program), time).err().map(Err),
    }
}

/// Waits until `child` ends or `must_end` gives a reason, and then kills what is left of it.
fn wait<T>(
    child: &duct::Handle,
    _group: Group,
    must_end: impl Fn() -> Option<T>,
) -> io::Result<Option<T>> {
    while child.wait_timeout(POLL)?.is_none() {
        if let reason @ Some(_) = must_end() {
            return Ok(reason);
        }
    }
    Ok(None)
}

/// [`wait`] for a traced program. Its tracer blocks and cannot poll, so another thread does.
fn watch<T: Send>(
    follow: impl FnOnce() -> io::Result<()>,
    group: Group,
    must_end: impl Fn() -> Option<T> + Send,
) -> io::Result<Option<T>> {
    let cancellation = Cancellation::current();
    thread::scope(|scope| {
        let (following, has_ended) = mpsc::channel::<()>();
        let poll = move || {
            let _group = group;
            let ticks = std::iter::repeat_with(|| has_ended.recv_timeout(POLL));
            ticks.take_while(|it| *it == Err(RecvTimeoutError::Timeout)).find_map(|_| must_end())
        };
        let watcher = thread::Builder::new().spawn_scoped(scope, || cancellation.during(poll))?;
        let followed = follow();
        drop(following);
        match watcher.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)) {
            // The kill may have made the tracer fail.
            reason @ Some(_) => Ok(reason),
            None => followed.map(|()| None),
        }
    })
}

fn prepare(command: &mut Command, limits: Limits, is_traced: bool) -> io::Result<()> {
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
        set_pdeathsig(Signal::SIGKILL)?;
        if is_traced {
            // With fixed addresses, tables that hash pointers take the same paths in every run. A
            // container may forbid that, which costs only repeatability.
            let _ = personality::set(Persona::ADDR_NO_RANDOMIZE);
            traceme()?;
        }
        Ok(())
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

/// A program's standard streams.
pub(crate) struct Streams {
    stdin: File,
    stdout: File,
    stderr: File,
}

impl Streams {
    pub fn new() -> io::Result<Self> {
        let file = || memfd_create("wavesmith", MFdFlags::MFD_CLOEXEC).map(File::from);
        Ok(Self { stdin: file()?, stdout: file()?, stderr: file()? })
    }

    /// Makes them ready for a run on this `input`.
    pub fn reset(&self, input: &[u8]) -> io::Result<()> {
        for mut file in [&self.stdin, &self.stdout, &self.stderr] {
            file.set_len(0)?;
            file.rewind()?;
        }
        self.stdin.write_all_at(input, 0)
    }

    /// The output of a program that has just been reaped.
    fn output(
        &self,
        status: ExitStatus,
        cut_short: io::Result<Option<Result<Exit>>>,
    ) -> io::Result<Result<Output>> {
        charge_ended_programs();
        let ended = cut_short?.unwrap_or_else(|| Ok(exit(status)));
        let (stdout, stderr) = (contents(&self.stdout)?, contents(&self.stderr)?);
        Ok(ended.map(|exit| Output {
            exit,
            stdout,
            stderr: String::from_utf8_lossy(&stderr).into(),
        }))
    }
}

fn contents(mut file: &File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}
