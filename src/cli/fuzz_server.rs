//! `wavesmith fuzz-server`, which `cargo fuzz run differential` starts. Users have no need of it.

use std::io;

use anyhow::Result;
use wavesmith_campaign::fuzzer::Fuzzer;
use wavesmith_campaign::fuzzer::server::Server;
use wavesmith_campaign::harness::Harness;

use super::Status;
use crate::note;
use crate::options::HarnessArgs;

pub fn run() -> Result<Status> {
    let args = HarnessArgs::from_environment()?;
    let (steering, known, matrix) = (args.steering()?, args.known.list()?, args.matrix.matrix()?);
    let fuzzer = Fuzzer::new(Harness::new(&matrix, &steering, &known)?)?;
    let note = &|line| note(format_args!("wavesmith: {line}"));
    Server { fuzzer, keep_going: args.keep_going, note }.serve(io::stdin().lock(), io::stdout())?;
    Ok(Status::Clean)
}
