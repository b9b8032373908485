//! Generates a kernel from each input, and checks it on a real compiler as a campaign would.

#![no_main]

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::PathBuf;
use std::sync::atomic::{AtomicU8, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::{env, fs, process};

use anyhow::Result;
use libfuzzer_sys::{Corpus, fuzz_target};
use wavesmith::options::HarnessArgs;
use wavesmith_campaign::corpus::FuzzInput;
use wavesmith_campaign::harness::Harness;
use wavesmith_triage::Finding;
use wavesmith_triage::known::Label;

/// The compiler runs in another process, so what it emitted serves as coverage. libFuzzer clears and
/// reads any counters that it finds in this section.
#[unsafe(link_section = "__libfuzzer_extra_counters")]
static EMITTED: [AtomicU8; 1 << 16] = [const { AtomicU8::new(0) }; _];

static FUZZER: OnceLock<Mutex<Fuzzer>> = OnceLock::new();

struct Fuzzer {
    harness: Harness<'static>,
    keep_going: bool,
}

fuzz_target!(
    init: {
        FUZZER.get_or_init(|| Mutex::new(or_exit(Fuzzer::new())));
    },
    |bytes: &[u8]| -> Corpus {
        let mut fuzzer = FUZZER.wait().lock().unwrap_or_else(PoisonError::into_inner);
        or_exit(fuzzer.test(bytes))
    }
);

impl Fuzzer {
    fn new() -> Result<Self> {
        let args = HarnessArgs::from_environment()?;
        Ok(Self { harness: args.harness()?, keep_going: args.keep_going })
    }

    fn test(&mut self, bytes: &[u8]) -> Result<Corpus> {
        let checked = self.harness.check(&FuzzInput::from(bytes))?;
        for name in &checked.executed {
            let hash = BuildHasherDefault::<DefaultHasher>::default().hash_one(name);
            EMITTED[hash as usize % EMITTED.len()].store(1, Ordering::Relaxed);
        }
        for finding in self.harness.triage_unseen(&checked.occurrences)? {
            let label = Label::describe(finding.known.as_ref());
            eprintln!("wavesmith: found ({label}): {}", finding.title);
            if finding.is_new() {
                let folder = Finding::beside(&save_artifact(bytes)?);
                self.harness.write_report(finding, &folder)?;
                eprintln!("wavesmith: the report is in {}", folder.display());
                if !self.keep_going {
                    process::abort();
                }
            }
        }
        // The mutants of a failing kernel would mostly show the same bug again.
        Ok(if checked.is_pass() { Corpus::Keep } else { Corpus::Reject })
    }
}

/// Writes the input where libFuzzer would save a crash, and returns that path.
fn save_artifact(bytes: &[u8]) -> Result<PathBuf> {
    let prefix =
        env::args().rev().find_map(|it| it.strip_prefix("-artifact_prefix=").map(String::from));
    let name = sha1_smol::Sha1::from(bytes).digest();
    let artifact = PathBuf::from(format!("{}crash-{name}", prefix.unwrap_or_default()));
    fs::write(&artifact, bytes)?;
    Ok(artifact)
}

/// Exits on an error in the set-up. After an ordinary exit, libFuzzer would save the input as a crash.
fn or_exit<T>(result: Result<T>) -> T {
    unsafe extern "C" {
        safe fn _exit(status: i32) -> !;
    }
    result.unwrap_or_else(|error| {
        eprintln!("wavesmith: {error:#}");
        _exit(2)
    })
}
