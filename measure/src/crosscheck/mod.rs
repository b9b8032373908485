//! An outside check of our own semantics: generated SYCL kernels run on DPC++'s CPU device, and
//! must leave what the reference evaluator says.
//!
//! It leaves out images, which that device lacks, and messages between waves, for which it may wait for
//! ever. A kernel that differs is also executed for gfx90a, to show which side stands alone.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use serde::Serialize;
use wavesmith_device::{Argument, Execution, Word};
use wavesmith_generator::syntax::{Expr, Language};
use wavesmith_generator::{Feature, GenConfig};
use wavesmith_oracle::{Oracle, Policy, Stage, TreeChecker, Trial};
use wavesmith_runner::{Builder, GeneratedKernel, KERNEL_NAME, Steering, enclosed_name, units};
use wavesmith_toolchain::{Compiler, Config, CpuProgram, Lang};

const HARNESS: &str = include_str!("harness.cpp");
const KERNELS_PER_PROGRAM: u64 = 100;
/// The CPU device has no bindless images. It also runs a group's sub-groups one after another, so
/// that one which waits for another's message or lock may wait for ever.
const NOT_ON_THE_CPU: [Feature; 3] = [Feature::Images, Feature::Messages, Feature::Locks];

/// The results of a cross-check.
#[derive(Debug, Default, Serialize)]
pub struct Results {
    /// The version of this JSON.
    format: u32,
    /// The kernels whose results are all allowed.
    pub agreed: u64,
    /// Those that have no input to be run on.
    pub undefined: u64,
    /// The others.
    pub disagreements: Vec<Disagreement>,
}

/// A kernel on which the CPU device and the reference differ.
#[derive(Debug, Serialize)]
pub struct Disagreement {
    /// Its index.
    pub index: u64,
    /// The first difference.
    pub detail: String,
    /// What is wrong with the values of its IR and machine code for an AMD GPU, on the same inputs. If
    /// nothing is, the CPU device is the only one of four executors that disagrees.
    pub on_gpu: Vec<String>,
    /// The kernel.
    pub source: String,
}

/// Runs the kernels of `seed` at `indices`, and tells `progress` how many are done.
pub fn crosscheck(
    dpcpp: &Compiler,
    seed: u64,
    mut steering: Steering,
    indices: Range<u64>,
    progress: &dyn Fn(u64),
) -> Result<Results> {
    if let Some(lacking) = NOT_ON_THE_CPU.iter().find(|it| steering.focus.contains(it)) {
        bail!("the CPU device cannot run {lacking}. Take it out of --focus.");
    }
    steering.without.extend(NOT_ON_THE_CPU);
    steering.validate()?;
    let gen_config = steering.gen_config(GenConfig::full(Language::Sycl), Lang::Sycl)?;
    let draw = |index| GeneratedKernel::draw(seed, index, &gen_config);
    let config = Config { lang: Lang::Sycl, ..Config::default() };
    let builder =
        Builder { compiler: dpcpp.clone(), config, policy: Arc::new(Policy::built_in().clone()) };
    if let Err(failure) = dpcpp.build_for_cpu(&source(0, &[]))? {
        bail!("{} cannot build for the CPU device:\n{}", dpcpp.name(), failure.stderr);
    }
    let mut results = Results { format: 1, ..Results::default() };
    for first in indices.clone().step_by(KERNELS_PER_PROGRAM as usize) {
        let end = indices.end.min(first.saturating_add(KERNELS_PER_PROGRAM));
        check_program(&builder, &draw, first..end, &mut results)?;
        progress(end - indices.start);
    }
    Ok(results)
}

/// A program that can launch each of the kernels, which are numbered from `first`.
fn source(first: u64, generated: &[GeneratedKernel]) -> String {
    let units = units(first, generated.iter().map(|it| &it.kernel));
    let kernels: String = units.iter().map(|it| &*it.source).collect();
    let launch = |(index, _)| format!("runner({}::launch),\n", enclosed_name(index));
    let launches: String = (first..).zip(generated).map(launch).collect();
    [Language::Sycl.header(), &kernels, &HARNESS.replace("LAUNCHES", &launches)].concat()
}

/// A program that does not build is halved, until the kernel at fault is alone.
fn check_program(
    builder: &Builder,
    draw: &dyn Fn(u64) -> GeneratedKernel,
    indices: Range<u64>,
    results: &mut Results,
) -> Result<()> {
    let generated: Vec<GeneratedKernel> = indices.clone().map(draw).collect();
    let disagreement = |index: u64, detail| {
        let generated = &generated[(index - indices.start) as usize];
        let source = generated.kernel.print(KERNEL_NAME).text;
        let on_gpu = problems_on_gpu(builder, generated)?;
        anyhow::Ok(Disagreement { index, detail, on_gpu, source })
    };
    let program = match builder.compiler.build_for_cpu(&source(indices.start, &generated))? {
        Ok(program) => program,
        Err(failure) if generated.len() == 1 => {
            let detail = format!("DPC++ cannot build it for the CPU: {}", failure.headline);
            results.disagreements.push(disagreement(indices.start, detail)?);
            return Ok(());
        }
        Err(_) => {
            let middle = indices.start.midpoint(indices.end);
            check_program(builder, draw, indices.start..middle, results)?;
            return check_program(builder, draw, middle..indices.end, results);
        }
    };
    let mut checkers: Vec<_> =
        generated.iter().map(|it| TreeChecker::new(&it.kernel, &it.inputs)).collect();
    let trials: Vec<Vec<&dyn Trial>> =
        checkers.iter_mut().map(|it| it.trials(builder.target())).collect();
    let mut outcomes = BTreeMap::new();
    for vectorises in [false, true] {
        let has_sub_groups =
            |at: usize| generated[at].kernel.expressions().any(Expr::is_wave_operation);
        let kernels = trials.iter().enumerate().filter(|&(at, _)| has_sub_groups(at) == vectorises);
        let kernels = Vec::from_iter(kernels.map(|(at, trials)| (at, &trials[..])));
        outcomes
            .extend(kernels.iter().map(|it| it.0).zip(run_all(&program, vectorises, &kernels)?));
    }
    for (index, (trials, outcome)) in indices.clone().zip(trials.iter().zip(outcomes.into_values()))
    {
        match outcome {
            _ if trials.is_empty() => results.undefined += 1,
            None => results.agreed += 1,
            Some(detail) => results.disagreements.push(disagreement(index, detail)?),
        }
    }
    Ok(())
}

/// All that keeps the `value` oracle from passing the kernel with `builder`.
fn problems_on_gpu(builder: &Builder, generated: &GeneratedKernel) -> Result<Vec<String>> {
    let GeneratedKernel { kernel, inputs } = generated;
    let mut verdict =
        TreeChecker::new(kernel, inputs).check(builder.target(), &builder.build(kernel)?);
    verdict.filter_by_oracle(|it| it == Oracle::Value);
    let wrong = verdict.symptoms.iter().map(|it| it.detail.clone());
    Ok(wrong.chain(verdict.inconclusive().map(|it| it.reason.clone())).collect())
}

/// The first difference of each kernel, which comes with its position in the program. After one that
/// kills the program, the rest run in another.
fn run_all(
    program: &CpuProgram,
    vectorises: bool,
    kernels: &[(usize, &[&dyn Trial])],
) -> Result<Vec<Option<String>>> {
    let mut outcomes = Vec::new();
    while outcomes.len() < kernels.len() {
        let rest = kernels.iter().copied().skip(outcomes.len());
        let requests = rest
            .clone()
            .flat_map(|(at, trials)| trials.iter().flat_map(move |it| request(at, *it)));
        let output = program.run(&requests.collect::<Vec<u8>>(), vectorises)?;
        let message =
            output.stderr.lines().find(|it| !it.trim().is_empty()).unwrap_or("no message");
        let mut results = output.stdout.strip_prefix(b"ready\n").with_context(|| {
            format!("DPC++ has no CPU device here ({message}). Use --compiler dpcpp@2025.3.2.")
        })?;
        for (_, trials) in rest {
            let executions = trials.iter().map(|it| Some((it, execution(*it, &mut results)?)));
            let Some(executions) = executions.collect::<Option<Vec<_>>>() else {
                outcomes
                    .push(Some(format!("the CPU device ended with {:?}: {message}", output.exit)));
                break;
            };
            let mut symptoms = executions
                .iter()
                .filter_map(|(trial, it)| trial.compare(Stage::Isa, it).outcome.ok()?);
            outcomes.push(symptoms.next().map(|it| it.detail));
        }
    }
    Ok(outcomes)
}

fn buffers(trial: &dyn Trial) -> impl Iterator<Item = &[u8]> {
    trial.launch().arguments.iter().filter_map(|it| match it {
        Argument::Buffer(buffer) => Some(&buffer.bytes[..]),
        _ => None,
    })
}

/// What the harness reads: the kernel's position, and then each buffer after its length.
fn request(position: usize, trial: &dyn Trial) -> Vec<u8> {
    let number = |it: usize| (it as u64).to_le_bytes();
    let buffers =
        buffers(trial).flat_map(|it| number(it.len()).into_iter().chain(it.iter().copied()));
    number(position).into_iter().chain(buffers).collect()
}

/// The reference's execution, with the next buffers of `results` in place of its own.
fn execution(trial: &dyn Trial, results: &mut &[u8]) -> Option<Execution> {
    let mut execution = trial.reference().clone();
    for (first, view) in buffers(trial).zip(trial.views()) {
        for (address, &byte) in (view.address..).zip(results.split_off(..first.len())?) {
            execution.memory.store(address, 1, Word::exact(byte.into())).ok()?;
        }
    }
    Some(execution)
}
