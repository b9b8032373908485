//! Takes an input through generation, a real compiler and the oracles. docs/campaigns.md is the manual.

#![no_main]

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::PathBuf;
use std::sync::atomic::{AtomicU8, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::{env, fs, process};

use anyhow::Result;
use libfuzzer_sys::{Corpus, fuzz_target};
use wavesmith::options::{HarnessArgs, HarnessSetup};
use wavesmith_campaign::corpus::FuzzInput;
use wavesmith_campaign::harness::{Harness, Session};
use wavesmith_triage::Finding;
use wavesmith_triage::known::Label;

/// The compiler is another process, so libFuzzer is told what it emitted. It clears and reads any
/// counters that it finds in this section.
#[unsafe(link_section = "__libfuzzer_extra_counters")]
static EMITTED: [AtomicU8; 1 << 16] = [const { AtomicU8::new(0) }; _];

static FUZZER: OnceLock<Mutex<Fuzzer>> = OnceLock::new();

struct Fuzzer {
    session: Session<'static>,
    keeps_going: bool,
}

fuzz_target!(
    init: {
        FUZZER.get_or_init(|| Mutex::new(or_exit(Fuzzer::new())));
    },
    |bytes: &[u8]| -> Corpus {
        let mut fuzzer = FUZZER.wait().lock().unwrap_or_else(PoisonError::into_inner);
        or_exit(fuzzer.take(bytes))
    }
);

impl Fuzzer {
    fn new() -> Result<Self> {
        let HarnessSetup { matrix, steering, known, keeps_going } =
            HarnessArgs::from_environment()?;
        let harness = Harness::new(Box::leak(Box::new(matrix)), steering, known)?;
        Ok(Self { session: Session::new(harness), keeps_going })
    }

    fn take(&mut self, bytes: &[u8]) -> Result<Corpus> {
        let attempt = self.session.harness().attempt(&FuzzInput::from(bytes))?;
        for name in &attempt.executed {
            let hash = BuildHasherDefault::<DefaultHasher>::default().hash_one(name);
            EMITTED[hash as usize % EMITTED.len()].store(1, Ordering::Relaxed);
        }
        // The mutants of a kernel that fails would mostly show the same bug again.
        let worth = if attempt.is_pass() { Corpus::Keep } else { Corpus::Reject };
        for finding in self.session.first_met(attempt.failures)? {
            eprintln!(
                "wavesmith: found ({}): {}",
                Label::describe(finding.known.as_ref()),
                finding.title
            );
            if finding.is_new() {
                let artifact = save(bytes, &finding)?;
                eprintln!(
                    "wavesmith: for its report, run: wavesmith reduce {}",
                    artifact.display()
                );
                if !self.keeps_going {
                    process::abort();
                }
            }
        }
        Ok(worth)
    }
}

/// Writes the input where libFuzzer would, and its tree and configuration beside it.
fn save(bytes: &[u8], finding: &Finding) -> Result<PathBuf> {
    let prefix =
        env::args().rev().find_map(|it| it.strip_prefix("-artifact_prefix=").map(String::from));
    let name = sha1_smol::Sha1::from(bytes).digest();
    let artifact = PathBuf::from(format!("{}crash-{name}", prefix.unwrap_or_default()));
    wavesmith_report::write_case(finding, &Finding::beside(&artifact))?;
    fs::write(&artifact, bytes)?;
    Ok(artifact)
}

/// A fault of the set-up is not the input's. An ordinary exit would have libFuzzer save it as a crash.
fn or_exit<T>(result: Result<T>) -> T {
    unsafe extern "C" {
        safe fn _exit(status: i32) -> !;
    }
    result.unwrap_or_else(|error| {
        eprintln!("wavesmith: {error:#}");
        _exit(2)
    })
}
