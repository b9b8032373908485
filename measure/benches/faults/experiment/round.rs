//! Builds and checks mutants. The kernels of a file share no code, so each round changes one line
//! of every kernel and starts the compiler once.

use std::collections::HashSet;
use std::fmt::Write;

use anyhow::{Context, Result, ensure};
use strum::VariantArray;
use wavesmith_generator::{Input, Kernel};
use wavesmith_oracle::{Artifacts, Class, Oracle, Symptom, TreeChecker, UncheckedCause, Verdict};
use wavesmith_toolchain::Build;

use super::mutation::Route;
use super::optimiser::{Optimised, may_poison_user};
use super::original::{File, Original};
use super::{Kind, MutantResult, Mutation, Outcome};

/// How many more sets of inputs a survivor is run on, in search of proof that it was missed.
const EXTRA_INPUT_SETS: u64 = 12;

#[derive(Clone, Copy)]
struct Mutant<'a> {
    /// Its kernel's position in the file.
    kernel: usize,
    id: &'a str,
    mutation: &'a Mutation,
}

/// Checks the mutants of `file` whose IDs are `chosen`.
pub fn check_mutants(file: &File, chosen: &HashSet<&str>) -> Result<Vec<MutantResult>> {
    let generated = file.kernels.iter().map(|it| &it.generated);
    let mut checkers: Vec<_> =
        generated.map(|it| TreeChecker::new(&it.kernel, &it.inputs)).collect();
    let (mut results, optimised) = (Vec::new(), Optimised::new(file, &file.ir)?);
    for &route in Route::VARIANTS {
        let queues = file.kernels.iter().enumerate().map(|(kernel, it)| {
            let mutants =
                it.mutations.iter().map(move |(id, mutation)| Mutant { kernel, id, mutation });
            mutants.filter(|it| it.mutation.kind.route() == route && chosen.contains(it.id))
        });
        let mut queues: Vec<_> = queues.collect();
        loop {
            let mut round: Vec<_> = queues.iter_mut().filter_map(Iterator::next).collect();
            if round.is_empty() {
                break;
            }
            let build = build(file, route, &mut round)?;
            let equivalent = optimised_alike(file, &optimised, &round)?;
            let names = round.iter().map(|it| file.kernels[it.kernel].artifacts.name.clone());
            let built = Artifacts::of_batch(names.map(|name| (name, build.clone())));
            for (mutant, artifacts) in round.into_iter().zip(built) {
                let Mutant { kernel, id, mutation } = mutant;
                let rule = "IR that the optimiser turns into the original's code";
                let mutation = &mutation.clone().equivalent_if(equivalent.contains(id), rule);
                let mutant = Mutant { mutation, ..mutant };
                let verdict = checkers[kernel].check(file.builder.target(), &artifacts);
                if let Some(outcome) = outcome(file, mutant, &artifacts, &verdict) {
                    let context = context(file, &file.kernels[kernel], mutation)?;
                    let (id, mutation) = (id.into(), mutation.clone());
                    let breaks_rule =
                        [Oracle::Ordering, Oracle::Machine].iter().any(|&it| objects(it, &verdict));
                    let goes_wrong = objects(Oracle::Value, &verdict);
                    results.push(MutantResult {
                        id,
                        mutation,
                        outcome,
                        breaks_rule,
                        goes_wrong,
                        context,
                    });
                }
            }
        }
    }
    Ok(results)
}

fn apply(text: &str, round: &[Mutant]) -> String {
    let mut lines = Vec::from_iter(text.lines());
    round.iter().for_each(|it| lines[it.mutation.line] = &it.mutation.text);
    lines.join("\n") + "\n"
}

/// The IDs of the changed opcodes in `round` after which their kernel is optimised as in `original`.
fn optimised_alike<'a>(
    file: &File,
    original: &Optimised,
    round: &[Mutant<'a>],
) -> Result<HashSet<&'a str>> {
    let mut round = round.to_vec();
    round.retain(|it| {
        it.mutation.kind == Kind::IrOpcode && !may_poison_user(&file.ir, it.mutation.line)
    });
    if round.is_empty() {
        return Ok(HashSet::new());
    }
    let mutated = Optimised::new(file, &apply(&file.ir, &round))?;
    round.retain(|it| mutated.agrees(original, file, &file.kernels[it.kernel]));
    Ok(round.iter().map(|it| it.id).collect())
}

/// Takes out of `round` the mutants that the assembler refuses.
fn build(file: &File, route: Route, round: &mut Vec<Mutant>) -> Result<Build> {
    let (compiler, config) = (&file.builder.compiler, &file.builder.config);
    let object = match route {
        Route::Ir => {
            return Ok(Build { ir: Ok(apply(&file.ir, round).as_str().into()), object: None });
        }
        Route::BackEnd => {
            let object = compiler.emit_object(&apply(&file.ir, round).as_str().into(), config)?;
            object.ok().context("the back end refuses a marker")?
        }
        Route::Assembler => loop {
            let line =
                format!("-x assembler --target=amdgcn-amd-amdhsa -mcpu={} -c - -o -", config.arch);
            let output = compiler.run(line.split(' '), apply(&file.assembly, round).as_bytes())?;
            if output.success() {
                break output.stdout;
            }
            let before = round.len();
            round.retain(|it| !output.stderr.contains(&format!(":{}:", it.mutation.line + 1)));
            ensure!(round.len() < before, "the assembler failed: {}", output.stderr);
        },
    };
    Ok(Build { ir: Ok(file.ir.clone()), object: Some(Ok(object.into())) })
}

/// A disputed symptom does not fail a campaign, so it catches nothing.
fn wrong_symptom(verdict: &Verdict) -> Option<&Symptom> {
    verdict.symptoms.iter().find(|it| it.class == Class::Wrong)
}

/// Whether `oracle` has a symptom in `verdict`, of its own or as the consequence of another.
fn objects(oracle: Oracle, verdict: &Verdict) -> bool {
    let is_its = |it: &Symptom| it.oracle == oracle && it.class == Class::Wrong;
    let is_consequence =
        |it: &Symptom| oracle == Oracle::Value && it.evidence.related.iter().any(is_its);
    verdict.symptoms.iter().any(|it| is_its(it) || is_consequence(it))
}

/// `None` if no fault was planted after all: the IR is invalid, or the back end kept its loop.
fn outcome(file: &File, mutant: Mutant, built: &Artifacts, verdict: &Verdict) -> Option<Outcome> {
    let (original, mutation) = (&file.kernels[mutant.kernel], mutant.mutation);
    let is_invalid = verdict.symptoms.iter().any(|it| it.oracle == Oracle::Crash);
    let kept_loop = mutation.kind == Kind::NativeAtomic
        && native_atomics(built) <= native_atomics(&original.artifacts);
    if is_invalid || kept_loop {
        return None;
    }
    Some(
        match (
            wrong_symptom(verdict),
            verdict.inconclusive().find(|it| it.cause != UncheckedCause::NotBuilt),
        ) {
            (Some(it), _) => {
                Outcome::Caught(format!("{} ({}): {}", it.oracle, it.rule.name, it.detail))
            }
            (None, Some(unchecked)) => Outcome::Inconclusive(unchecked.reason.clone()),
            _ if mutation.equivalence.is_none() && fails_on_other_inputs(file, original, built) => {
                Outcome::CaughtOnOtherInputs
            }
            _ => Outcome::Survived,
        },
    )
}

fn native_atomics(artifacts: &Artifacts) -> usize {
    let Some(kernel) = artifacts.machine_kernel() else { return 0 };
    let opcodes = kernel.listing().map(|it| kernel.opcode(it.site));
    opcodes.filter(|it| it.contains("_atomic_") && it.contains("_f")).count()
}

fn fails_on_other_inputs(file: &File, original: &Original, mutant: &Artifacts) -> bool {
    let (kernel, target) = (&original.generated.kernel, file.builder.target());
    let size = original.generated.inputs.len() as u64;
    (0..EXTRA_INPUT_SETS).any(|set| {
        let seeds = set * size..(set + 1) * size;
        let inputs: Vec<_> = seeds.map(|seed| Input::candidate(kernel, seed)).collect();
        let mut checker = TreeChecker::new(kernel, &inputs);
        wrong_symptom(&checker.check(target, mutant)).is_some()
            && checker.check(target, &original.artifacts).is_pass()
    })
}

/// The kernel's code as a diff, with `.` beside what no trial executes, and then its source.
fn context(file: &File, original: &Original, mutation: &Mutation) -> Result<String> {
    let (text, executed) = match mutation.kind.route() {
        Route::Assembler => (&*file.assembly, &original.executed_assembly),
        Route::Ir | Route::BackEnd => (&*file.ir, &original.executed_ir),
    };
    let (first, last) = executed.first().zip(executed.last()).context("nothing was executed")?;
    let Kernel { grid, images, .. } = &original.generated.kernel;
    let mut context = format!("{}\n{grid:?}\n{images:?}\n\n", file.builder);
    for (index, line) in text.lines().enumerate().take(last + 1).skip(*first) {
        match index {
            _ if index == mutation.line => writeln!(context, "-{line}\n+{}", mutation.text)?,
            _ if executed.contains(&index) => writeln!(context, " {line}")?,
            _ if line.trim_start().starts_with(';') || line.starts_with("\t.") => {}
            _ => writeln!(context, ".{line}")?,
        }
    }
    Ok(format!("{context}\n{}", original.source))
}
