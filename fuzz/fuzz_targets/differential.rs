//! Generates a kernel from each input, and checks it on a real compiler as a campaign would.

#![no_main]

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::PathBuf;
use std::sync::atomic::{AtomicU8, Ordering};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::{env, fs, process};

use anyhow::Result;
use libfuzzer_sys::{Corpus, fuzz_mutator, fuzz_target};
use wavesmith::options::HarnessArgs;
use wavesmith_campaign::corpus::FuzzInput;
use wavesmith_campaign::fuzzer::{Fuzzer, Tested};
use wavesmith_triage::Finding;
use wavesmith_triage::known::Label;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The compiler runs in another process, so its blocks and what it emitted are counted by hand.
/// libFuzzer clears and reads any counters that it finds in this section.
#[unsafe(link_section = "__libfuzzer_extra_counters")]
static COUNTERS: [AtomicU8; FOR_BLOCKS + FOR_OUTPUT] = [const { AtomicU8::new(0) }; _];
const FOR_BLOCKS: usize = 1 << 18;
const FOR_OUTPUT: usize = 1 << 16;

/// The build script puts this in the place of libFuzzer's hooks for comparisons.
#[unsafe(no_mangle)]
extern "C" fn ignore_comparison() {}

static TARGET: OnceLock<Mutex<Target>> = OnceLock::new();

struct Target {
    fuzzer: Fuzzer<'static>,
    keep_going: bool,
}

fuzz_target!(
    init: {
        TARGET.get_or_init(|| Mutex::new(or_exit(Target::new())));
    },
    |bytes: &[u8]| -> Corpus { or_exit(target().test(bytes)) }
);

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let mutant = or_exit(target().fuzzer.mutate(FuzzInput::from(&data[..size]), max_size, seed));
    let size = mutant.bytes().len().min(max_size);
    data[..size].copy_from_slice(&mutant.bytes()[..size]);
    size
});

fn target() -> MutexGuard<'static, Target> {
    TARGET.wait().lock().unwrap_or_else(PoisonError::into_inner)
}

impl Target {
    fn new() -> Result<Self> {
        let args = HarnessArgs::from_environment()?;
        let fuzzer = Fuzzer::new(args.harness()?)?;
        fuzzer.caveats.iter().for_each(|it| eprintln!("wavesmith: {it}"));
        Ok(Self { fuzzer, keep_going: args.keep_going })
    }

    fn test(&mut self, bytes: &[u8]) -> Result<Corpus> {
        let Tested { checked, blocks } = self.fuzzer.test(&FuzzInput::from(bytes))?;
        let hash = |name| BuildHasherDefault::<DefaultHasher>::default().hash_one(name) as usize;
        let output = checked.executed.iter().map(|it| FOR_BLOCKS + hash(it) % FOR_OUTPUT);
        for counter in blocks.into_iter().map(|it| it % FOR_BLOCKS).chain(output) {
            COUNTERS[counter].store(1, Ordering::Relaxed);
        }
        for finding in self.fuzzer.harness.triage_unseen(&checked)? {
            let label = Label::describe(finding.known.as_ref());
            eprintln!("wavesmith: found ({label}): {}", finding.title);
            if finding.is_new() {
                let folder = Finding::beside(&save_artifact(bytes)?);
                self.fuzzer.harness.write_report(finding, &folder)?;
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
