//! Tells a broken machine or wrapper from a broken compiler, so that only the latter is a finding.

use std::io;
use std::path::Path;

use nix::sys::resource::{Resource, getrlimit};

use crate::failure::is_out_of_memory;
use crate::{Args, Error, Exit, Limits, Output, Result, process, regex};

/// How much of a stray line is quoted.
const QUOTED_CHARS: usize = 100;

/// Runs `program` and checks its output with [`check_output`].
pub(crate) fn run(program: &Path, args: impl Args, stdin: &[u8], limits: Limits) -> Result<Output> {
    check_output(program, limits, process::run(program, args, stdin, limits)?)
}

/// Turns a failure that the machine caused, and not the input, into an error. The exit status may be
/// 0, because a wrapper script carries on after it has failed to write a file.
pub(crate) fn check_output(program: &Path, limits: Limits, output: Output) -> Result<Output> {
    // The loader's and the shell's statuses, as when a tree is rebuilt under a campaign.
    let never_started = matches!(output.exit, Exit::Code(126 | 127))
        .then(|| output.stderr.lines().last().unwrap_or("it did not start"));
    let cause = tighter_limit(limits, &output).or(system_error(&output.stderr)).or(never_started);
    match cause {
        Some(cause) => Err(Error::Run { program: program.into(), cause: io::Error::other(cause) }),
        None => Ok(output),
    }
}

/// The first line that says that the system has refused something.
fn system_error(stderr: &str) -> Option<&str> {
    let refusal = regex!(
        "(?i)No space left on device|Disk quota exceeded|Read-only file system|File too large\
         |Input/output error|Stale file handle|Too many open files|Resource temporarily unavailable\
         |can(not|'t) fork|IO failure on output stream|unable to make temporary file\
         |(unable to|cannot) open output file|error while loading shared libraries"
    );
    let quotes_source = |line: &str| regex!(r"^ *\d+ \| ").is_match(line);
    stderr.lines().find(|it| refusal.is_match(it) && !quotes_source(it))
}

/// A limit that the program ran into, and that came from a shell or a batch system and not from us.
fn tighter_limit(limits: Limits, output: &Output) -> Option<&'static str> {
    let is_tighter = |resource| getrlimit(resource).is_ok_and(|(_, hard)| hard < limits.memory);
    if output.exit == Exit::Signal("SIGXFSZ") && is_tighter(Resource::RLIMIT_FSIZE) {
        Some("it reached the inherited limit on the size of a file, `ulimit -f`")
    } else if is_out_of_memory(&output.stderr)
        && (is_tighter(Resource::RLIMIT_AS) || is_tighter(Resource::RLIMIT_DATA))
    {
        Some("it reached the inherited limit on memory, `ulimit -v` or `ulimit -d`")
    } else {
        None
    }
}

/// What a step is asked to write.
#[derive(Clone, Copy, Debug, strum::Display)]
pub(crate) enum Product {
    #[strum(serialize = "LLVM IR")]
    Module,
    #[strum(serialize = "a code object")]
    Object,
}

impl Product {
    /// Refuses the output of a `program` that reports success and has written something else. Only
    /// the ends are looked at: a wrapper's messages appear there, and a compiler's bugs do not.
    pub(crate) fn check(self, program: &Path, output: &Output) -> Result<()> {
        let Some(problem) = self.problem(output).filter(|_| output.success()) else {
            return Ok(());
        };
        Err(Error::StrayOutput { program: program.into(), expected: self.to_string(), problem })
    }

    fn problem(self, Output { stdout, stderr, .. }: &Output) -> Option<String> {
        let mut lines = stdout.trim_ascii().split(|&it| it == b'\n');
        let first = lines.next().unwrap_or_default();
        let last = lines.next_back().unwrap_or(first);
        let ir_line = regex!(
            r"^([;!^@%$}]|(attributes|declare|define|module|source_filename|target) |uselistorder)"
        );
        let is_ir = |line: &[u8]| ir_line.is_match(&String::from_utf8_lossy(line));
        match self {
            _ if first.is_empty() => Some(match stderr.lines().find(|it| it.contains("error")) {
                Some(error) => format!("it is empty, after {}", quoted(error.as_bytes())),
                None => "it is empty".into(),
            }),
            Self::Module if stdout.starts_with(b"BC\xc0\xde") => None,
            Self::Module if is_ir(first) => {
                (!is_ir(last)).then(|| format!("it ends with {}", quoted(last)))
            }
            Self::Object if stdout.starts_with(b"\x7fELF") => {
                (!is_whole_elf(stdout)).then(|| "it has lost some of its bytes".into())
            }
            _ => Some(format!("it begins with {}", quoted(first))),
        }
    }
}

/// Whether it holds the whole of its table of sections, which comes last.
fn is_whole_elf(bytes: &[u8]) -> bool {
    const ENTRY_SIZE: u16 = 64;
    let half = |at: usize| Some(u16::from_le_bytes(*bytes.get(at..)?.first_chunk()?));
    let end = || {
        let (start, entries) =
            (u64::from_le_bytes(*bytes.get(0x28..)?.first_chunk()?), half(0x3c)?);
        start.checked_add(u64::from(entries) * u64::from(ENTRY_SIZE))
    };
    half(0x3a) == Some(ENTRY_SIZE) && end().is_some_and(|end| end <= bytes.len() as u64)
}

fn quoted(line: &[u8]) -> String {
    let line = String::from_utf8_lossy(line);
    let printable = line.chars().take_while(|it| !it.is_control());
    format!("`{}`", String::from_iter(printable.take(QUOTED_CHARS)))
}
