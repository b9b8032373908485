//! Checks the kernel of each input on a real compiler, as a campaign would. The work is done by an
//! ordinary build of wavesmith, for the reason that [`wavesmith_campaign::fuzzer::server`] gives.

#![no_main]

use std::io::{BufRead, BufReader, Write};
use std::process::{self, Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::atomic::{AtomicU8, Ordering};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::{env, io};

use libfuzzer_sys::{Corpus, fuzz_mutator, fuzz_target};
use serde::de::DeserializeOwned;
use wavesmith_campaign::fuzzer::server::{self, Feedback, Request};

/// wavesmith's exit code for an error in the usage or the set-up.
const BAD_INPUT: i32 = 2;

/// libFuzzer clears and reads any counters that it finds in this section. Nothing here reads them, so
/// they would otherwise be optimised away.
#[used]
#[unsafe(link_section = "__libfuzzer_extra_counters")]
static COUNTERS: [AtomicU8; server::COUNTERS] = [const { AtomicU8::new(0) }; _];

static SERVER: OnceLock<Mutex<Server>> = OnceLock::new();

fuzz_target!(
    init: {
        SERVER.get_or_init(|| Mutex::new(Server::start()));
    },
    |bytes: &[u8]| -> Corpus {
        let request = Request::Test { input: bytes.into(), artifact: artifact(bytes).into() };
        let Feedback { counters, is_worth_mutating, is_fatal } = server().ask(&request);
        if is_fatal {
            process::abort();
        }
        counters.into_iter().for_each(|it| COUNTERS[it].store(1, Ordering::Relaxed));
        if is_worth_mutating { Corpus::Keep } else { Corpus::Reject }
    }
);

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let mutant: Vec<u8> =
        server().ask(&Request::Mutate { input: data[..size].into(), max_size, seed });
    data[..mutant.len()].copy_from_slice(&mutant);
    mutant.len()
});

fn server() -> MutexGuard<'static, Server> {
    SERVER.wait().lock().unwrap_or_else(PoisonError::into_inner)
}

/// Where libFuzzer would save `bytes` as a crash.
fn artifact(bytes: &[u8]) -> String {
    let prefix =
        env::args().rev().find_map(|it| it.strip_prefix("-artifact_prefix=").map(String::from));
    format!("{}crash-{}", prefix.unwrap_or_default(), sha1_smol::Sha1::from(bytes).digest())
}

struct Server {
    process: Child,
    requests: ChildStdin,
    answers: BufReader<ChildStdout>,
}

impl Server {
    /// Builds wavesmith from this checkout, and waits until it is ready.
    fn start() -> Self {
        let manifest = concat!(env!("CARGO_MANIFEST_DIR"), "/../Cargo.toml");
        let started = Command::new(env!("CARGO"))
            .args(["run", "--release", "--locked", "--manifest-path", manifest, "fuzz-server"])
            // `cargo fuzz` has put the options for instrumentation there.
            .env_remove("RUSTFLAGS")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn();
        let mut process = started.unwrap_or_else(|error| {
            eprintln!("wavesmith: cannot run cargo: {error}");
            exit_without_artifact()
        });
        let requests = process.stdin.take().expect("a pipe");
        let answers = BufReader::new(process.stdout.take().expect("a pipe"));
        let mut server = Self { process, requests, answers };
        server.answer::<()>().unwrap_or_else(|_| exit_without_artifact());
        server
    }

    /// If wavesmith panics, that is a crash of this input. Any other error has been printed.
    fn ask<T: DeserializeOwned>(&mut self, request: &Request) -> T {
        let line = serde_json::to_string(request).map_err(io::Error::from);
        let sent = line.and_then(|it| writeln!(self.requests, "{it}"));
        sent.and_then(|()| self.answer()).unwrap_or_else(|_| {
            match self.process.wait().map(|it| it.code()) {
                Ok(Some(BAD_INPUT)) => exit_without_artifact(),
                _ => process::abort(),
            }
        })
    }

    fn answer<T: DeserializeOwned>(&mut self) -> io::Result<T> {
        let mut line = String::new();
        self.answers.read_line(&mut line)?;
        Ok(serde_json::from_str(&line)?)
    }
}

/// After an ordinary exit, libFuzzer would save the input as a crash.
fn exit_without_artifact() -> ! {
    unsafe extern "C" {
        safe fn _exit(status: i32) -> !;
    }
    _exit(BAD_INPUT)
}
