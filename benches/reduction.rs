//! Measures reduction, and races it against C-Vise.
//!
//! `cargo bench --bench reduction`, with `cvise` on PATH.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use serde_json::{Value, json};
use wavesmith_campaign::Settings;
use wavesmith_device::Argument;
use wavesmith_generator::shrink::Case;
use wavesmith_generator::syntax::DataModel;
use wavesmith_oracle::{Oracle, RuleName, Stage};
use wavesmith_runner::{Axes, KERNEL_NAME, Matrix};
use wavesmith_toolchain::{Arch, Config, FpAtomics, Host, Silent, Store};
use wavesmith_triage::{Failing, Finding};

const RELEASES: [&str; 3] = ["clang@16", "clang@18", "clang@22"];
const KERNELS: u64 = 192;
/// C-Vise is stopped once it has taken this many times as long.
const CAP: u32 = 30;
const POLL: Duration = Duration::from_millis(200);

struct Reduction {
    original: Failing,
    time: Duration,
    body_lines: usize,
    size: usize,
}

fn main() -> Result<()> {
    let mut reductions = Vec::new();
    for release in RELEASES {
        for (title, original) in unreduced(release)? {
            let started = Instant::now();
            let (reduced, _) = original.clone().reduce_and_blame(None)?;
            let time = started.elapsed();
            let [before, after] = [&original, &reduced]
                .map(|it| it.program.case().map(|it| it.kernel.print(KERNEL_NAME)));
            let (Some(before), Some(after)) = (before, after) else { continue };
            println!(
                "{release} {:5.1} s {:4} -> {:2} lines  {title}",
                time.as_secs_f64(),
                before.body_lines,
                after.body_lines
            );
            reductions.push(Reduction {
                original,
                time,
                body_lines: after.body_lines,
                size: size(&after.text),
            });
        }
    }
    println!(
        "{} findings: median {:.1} s, median {} lines of body",
        reductions.len(),
        median(reductions.iter().map(|it| it.time)).as_secs_f64(),
        median(reductions.iter().map(|it| it.body_lines)),
    );
    for oracle in [Oracle::Contract, Oracle::Crash, Oracle::Value] {
        let of_kind = reductions.iter().filter(|it| it.original.symptom.oracle == oracle);
        let mut raceable = of_kind.filter_map(|it| Some((it, interestingness_test(&it.original)?)));
        let (reduction, test) = raceable.next().context("no finding suits C-Vise")?;
        race(reduction, &test)?;
    }
    Ok(())
}

/// The findings of a short campaign, as they were generated.
fn unreduced(release: &str) -> Result<Vec<(String, Failing)>> {
    let compiler = Store::user()?.resolve(&release.parse()?, &Silent)?;
    let axes =
        Axes { archs: vec![Arch::GFX90A], fp_atomics: vec![FpAtomics::Safe], ..Axes::default() };
    let out = tempfile::tempdir()?;
    let plain = Settings::new(Matrix::new(vec![compiler], axes)?, out.path().into());
    let settings = Settings { seed: Some(1), kernels: Some(KERNELS), reduce: false, ..plain };
    wavesmith_campaign::run(&settings, &settings.start_clock(), &())?;
    let load = |file: &std::path::PathBuf| {
        let Finding { title, config, program, symptom, .. } = Finding::load(file)?;
        Ok((
            title,
            Failing {
                builder: settings.matrix.builders(&[config]).swap_remove(0),
                program,
                symptom,
            },
        ))
    };
    Finding::files_under(out.path())?.iter().map(load).collect()
}

fn median<T: Ord>(values: impl Iterator<Item = T>) -> T {
    let mut values: Vec<T> = values.collect();
    values.sort();
    values.swap_remove(values.len() / 2)
}

/// The tokens of a source, so that neither layout nor the length of names counts. The kernel's
/// parameters are left out, since a launch file keeps C-Vise from dropping them.
fn size(source: &str) -> usize {
    let (before, kernel) = source.split_once("global").unwrap_or((source, ""));
    let source = [before, kernel.split_once('{').map_or(kernel, |(_, body)| body)].join(" ");
    let is_word = |it: char| it.is_alphanumeric() || it == '_';
    let words = source.split(|it| !is_word(it)).filter(|it| !it.is_empty()).count();
    words + source.chars().filter(|&it| !is_word(it) && !it.is_whitespace()).count()
}

/// A script that succeeds while `kernel.cpp` shows the symptom. Except for a wrong value it allows
/// undefined behaviour, which only helps C-Vise.
fn interestingness_test(Failing { builder, program, symptom }: &Failing) -> Option<String> {
    let commands = builder.compiler.commands(&builder.config, "kernel.cpp");
    let test = match (symptom.oracle, symptom.stage, &symptom.rule.name) {
        (Oracle::Contract, _, RuleName::LaneMaskWidth) => {
            format!("{} && grep -q ballot.i32 kernel.ll", commands.front_end)
        }
        (Oracle::Crash, Stage::Isa, _) => {
            // The first words of a headline are as the compiler printed them.
            let plain = |it: char| it.is_ascii_alphabetic() || it == ' ';
            let message = symptom
                .subject
                .as_str()
                .split(|it| !plain(it))
                .next()
                .filter(|it| it.contains(' '))?;
            format!(
                "{} && {} -fno-crash-diagnostics 2>&1 | grep -q '{message}'",
                commands.front_end, commands.back_end
            )
        }
        (Oracle::Value, Stage::Isa, RuleName::WrongResult)
            if builder.config.host == Host::Linux =>
        {
            let Config { arch, fp_atomics, opt, .. } = builder.config;
            format!(
                "cp kernel.cpp k.hip && echo '{}' >launch.json && '{}' check k.hip --launch launch.json \
                 --compiler {} --host linux --arch {arch} --fp-atomics {fp_atomics} --opt {opt} --json \
                 | grep -q wrong-result",
                launch_file(program.case()?)?,
                env!("CARGO_BIN_EXE_wavesmith"),
                builder.compiler.name(),
            )
        }
        _ => return None,
    };
    Some(format!("#!/bin/sh\nexport LLVM_DISABLE_SYMBOLIZATION=1\n{test}\n"))
}

/// The launch of a case that has only buffers.
fn launch_file(Case { kernel, input }: &Case) -> Option<Value> {
    let launch = wavesmith_reference::launch(kernel, input, DataModel::Lp64);
    let argument = |argument: &Argument| {
        let Argument::Buffer(buffer) = argument else { return None };
        let word = |bytes: &[u8]| bytes.iter().rev().fold(0, |word, &it| word << 8 | u32::from(it));
        let values: Vec<u32> = buffer.bytes.chunks(4).map(word).collect();
        Some(json!({ "words": values.len(), "values": values }))
    };
    let arguments: Vec<Value> = launch.arguments.iter().map(argument).collect::<Option<_>>()?;
    Some(json!({ "block": kernel.grid.block, "groups": kernel.grid.groups, "args": arguments }))
}

fn race(reduction: &Reduction, test: &str) -> Result<()> {
    let dir = tempfile::tempdir()?;
    let (file, script) = (dir.path().join("kernel.cpp"), dir.path().join("test.sh"));
    let source = reduction.original.program.text();
    std::fs::write(&file, &*source)?;
    std::fs::write(&script, test)?;
    std::fs::set_permissions(&script, std::fs::Permissions::from_mode(0o755))?;

    let cap = reduction.time * CAP;
    let limit = format!("{}s", cap.as_secs_f64());
    let cvise =
        duct::cmd!("timeout", limit, "cvise", "--n", "1", &script, "kernel.cpp").dir(dir.path());
    let (cvise, started) = (cvise.stdout_null().stderr_null().unchecked().start()?, Instant::now());
    let mut as_small = None;
    while cvise.try_wait()?.is_none() && as_small.is_none() {
        std::thread::sleep(POLL);
        as_small = (1..=reduction.size).contains(&size_of(&file)?).then(|| started.elapsed());
    }
    // `timeout` passes a TERM on to all that C-Vise started.
    duct::cmd!("kill", cvise.pids()[0].to_string()).stderr_null().unchecked().run()?;
    cvise.wait()?;

    let theirs = as_small.unwrap_or(started.elapsed());
    println!(
        "{}: {}\n  from {} tokens, wavesmith reached {} in {:.1} s; C-Vise {} {} in {:.1} s, {:.1} times as long",
        reduction.original.builder,
        reduction.original.symptom.subject,
        size(&source),
        reduction.size,
        reduction.time.as_secs_f64(),
        if as_small.is_some() { "reached" } else { "stopped at" },
        size_of(&file)?,
        theirs.as_secs_f64(),
        theirs.div_duration_f64(reduction.time),
    );
    Ok(())
}

fn size_of(file: &Path) -> Result<usize> {
    Ok(size(&std::fs::read_to_string(file)?))
}
