//! Answers the `differential` fuzz target, which runs in another process.
//!
//! `cargo fuzz` instruments every crate that it builds, and that makes the executors three times as
//! slow. Their coverage is of no use in finding a compiler's bugs. So the target only passes messages
//! to an ordinary build of wavesmith, each as one line of JSON.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::{BufRead, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use wavesmith_triage::Finding;
use wavesmith_triage::known::Label;

use super::{Fuzzer, Tested};
use crate::corpus::FuzzInput;

const COUNTERS_FOR_BLOCKS: usize = 1 << 18;
const COUNTERS_FOR_OUTPUT: usize = 1 << 16;
/// How many counters libFuzzer is given. They stand for the compiler's blocks and for what it emitted.
pub const COUNTERS: usize = COUNTERS_FOR_BLOCKS + COUNTERS_FOR_OUTPUT;

/// What the target asks.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "each variant's comment covers its fields")]
pub enum Request {
    /// Asks for the next input to try, as libFuzzer asks a mutator. The answer is its bytes.
    Mutate { input: Vec<u8>, max_size: usize, seed: u32 },
    /// Asks for the [`Feedback`] on an input, which is saved as `artifact` if it shows a new finding.
    Test { input: Vec<u8>, artifact: PathBuf },
}

/// What libFuzzer is to learn from one input.
#[derive(Debug, Serialize, Deserialize)]
pub struct Feedback {
    /// Those of the [`COUNTERS`] that it sets.
    pub counters: Vec<usize>,
    /// Whether it may join the corpus. The mutants of a failing kernel would mostly show the same bug again.
    pub is_worth_mutating: bool,
    /// Whether fuzzing ends with it, as with a crash.
    pub is_fatal: bool,
}

/// A [`Fuzzer`] that speaks to the target.
pub struct Server<'a> {
    /// What does the work.
    pub fuzzer: Fuzzer<'a>,
    /// Whether fuzzing goes on after a new finding.
    pub keep_going: bool,
    /// Shows the user a line.
    pub note: &'a dyn Fn(String),
}

impl Server<'_> {
    /// Writes `null` to say that it is ready, and then answers `requests` until they end.
    pub fn serve(&mut self, requests: impl BufRead, mut answers: impl Write) -> Result<()> {
        self.fuzzer.caveats.iter().cloned().for_each(self.note);
        writeln!(answers, "null")?;
        for line in requests.lines() {
            let answer = match serde_json::from_str(&line?)? {
                Request::Mutate { input, max_size, seed } => {
                    let mutant = self.fuzzer.mutate(FuzzInput::from(&input[..]), max_size, seed)?;
                    serde_json::to_string(&mutant.bytes()[..mutant.bytes().len().min(max_size)])
                }
                Request::Test { input, artifact } => {
                    serde_json::to_string(&self.test(&input, &artifact)?)
                }
            };
            writeln!(answers, "{}", answer?)?;
        }
        Ok(())
    }

    fn test(&mut self, input: &[u8], artifact: &Path) -> Result<Feedback> {
        let Tested { checked, blocks } = self.fuzzer.test(&FuzzInput::from(input))?;
        let mut is_fatal = false;
        for finding in self.fuzzer.harness.triage_unseen(&checked)? {
            let label = Label::describe(finding.known.as_ref());
            (self.note)(format!("found ({label}): {}", finding.title));
            if finding.is_new() {
                fs_err::write(artifact, input)?;
                let folder = Finding::beside(artifact);
                self.fuzzer.harness.write_report(finding, &folder)?;
                (self.note)(format!("the report is in {}", folder.display()));
                is_fatal = !self.keep_going;
            }
            if is_fatal {
                break;
            }
        }
        let hash = |name| BuildHasherDefault::<DefaultHasher>::default().hash_one(name) as usize;
        let output = checked.executed.iter().map(|it| hash(it) % COUNTERS_FOR_OUTPUT);
        let blocks = blocks.into_iter().map(|it| COUNTERS_FOR_OUTPUT + it % COUNTERS_FOR_BLOCKS);
        let counters = output.chain(blocks).collect();
        Ok(Feedback { counters, is_worth_mutating: checked.is_pass(), is_fatal })
    }
}
