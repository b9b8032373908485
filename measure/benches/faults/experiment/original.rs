//! The correct code: small generated kernels that pass every oracle, and the faults that could be
//! planted in the instructions that their trials execute.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};
use regex::regex;
use strum::VariantArray;
use wavesmith_campaign::Schedule;
use wavesmith_generator::syntax::{Language, Stmt};
use wavesmith_generator::{Feature, GenConfig, Kernel};
use wavesmith_measure::digest;
use wavesmith_oracle::{Artifacts, TreeChecker};
use wavesmith_runner::{Axes, Builder, GeneratedKernel, KERNEL_NAME, Matrix};
use wavesmith_toolchain::{Arch, Compiler, Config, Ir, WaveSize};

use super::flow::Flow;
use super::known_bits::KnownBits;
use super::{Kind, Mutation, Plan, assembly, executed, ir, origin};

const KERNELS_PER_FILE: usize = 16;
/// A survivor in a larger kernel takes too long to read.
const MAX_STATEMENTS: usize = 40;
/// The most mutants of one kind in one kernel.
const MOST_OF_A_KIND: usize = 6;

/// Kernels that were compiled together.
pub struct File {
    pub builder: Builder,
    pub ir: Ir,
    pub assembly: String,
    pub kernels: Vec<Original>,
}

pub struct Original {
    pub generated: GeneratedKernel,
    pub source: String,
    pub artifacts: Artifacts,
    /// The indices of the lines that some trial executes.
    pub executed_ir: BTreeSet<usize>,
    pub executed_assembly: BTreeSet<usize>,
    /// Each with its ID.
    pub mutations: Vec<(String, Mutation)>,
}

/// Of the usual GPUs, only gfx90a has write-backs and native float atomics, so it gets two files in three.
fn configs(compiler: &Compiler, chosen: Option<Arch>) -> Result<[Config; 3]> {
    const FINE_GRAINED: &str = "-fatomic-fine-grained-memory";
    let flags = compiler.accepts_flag(FINE_GRAINED)?.then(|| FINE_GRAINED.into());
    let on = |usual| Config::on(chosen.unwrap_or(usual));
    Ok([
        Config { flags: Vec::from_iter(flags), ..on(Arch::GFX90A) },
        on(Arch::GFX900),
        on(Arch::GFX90A),
    ])
}

/// Store buffering is left out. Its `seq_cst` also acquires and releases, although it passes no data.
fn sync_config(wave: WaveSize) -> GenConfig {
    use Feature::*;
    let focus = BTreeSet::from([Messages, Locks]);
    let needed = [IntegerAtomics, Fences, Lds, NarrowIntegers, WideIntegers, Float];
    let others =
        Feature::VARIANTS.iter().copied().filter(|it| !focus.contains(it) && !needed.contains(it));
    GenConfig {
        without: others.collect(),
        focus,
        mixes_scopes: false,
        statements: 3,
        wave,
        ..GenConfig::full(Language::Hip)
    }
}

/// Whether it has atomics, and all of them and its fences are in the branches that choose a wave.
fn only_synchronises(kernel: &Kernel) -> bool {
    kernel.statements().any(|it| it.atomic().is_some())
        && kernel.body.iter().all(|it| it.atomic().is_none() && !matches!(it, Stmt::Fence(_)))
}

pub fn build(compiler: Compiler, plan: &Plan) -> Result<Vec<File>> {
    let configs = configs(&compiler, plan.arch)?;
    let matrix =
        Matrix::new(vec![compiler], Axes { archs: Vec::from_iter(plan.arch), ..Axes::default() })?;
    let schedule = Schedule::new(&matrix)?;
    let sync = sync_config(configs[0].wave);
    let drawn = (0..).filter_map(|index| match plan.only_sync {
        true => Some(GeneratedKernel::draw(plan.seed, index, &sync))
            .filter(|it| only_synchronises(&it.kernel)),
        false => Some(schedule.draw(plan.seed, index)),
    });
    let small = drawn.filter(|it| it.kernel.statements().count() <= MAX_STATEMENTS);
    let generated: Vec<_> = small.take(plan.kernels).collect();
    let (builders, mut files) = (matrix.builders(&configs), Vec::new());
    for (generated, builder) in generated.chunks(KERNELS_PER_FILE).zip(builders.iter().cycle()) {
        let built = builder.build_all(generated.iter().map(|it| &it.kernel))?;
        let mut built: Vec<_> = generated.iter().zip(built).collect();
        built.retain(|(_, it)| it.build.failure().is_none());
        // A kernel that crashes the compiler splits its batch into several files.
        while let Some((_, first)) = built.first() {
            let ir = first.build.ir.clone().ok().context("a build that did not fail has IR")?;
            let members = built.extract_if(.., |(_, it)| it.build.ir.as_ref() == Ok(&ir)).collect();
            files.push(File::new(builder, ir, members)?);
        }
    }
    Ok(files)
}

impl File {
    fn new(builder: &Builder, ir: Ir, members: Vec<(&GeneratedKernel, Artifacts)>) -> Result<Self> {
        let assembly = builder.compiler.emit_assembly(&ir, &builder.config)?;
        let assembly = assembly.ok().context("the back end gives an object but no assembly")?;
        // LLVM prints this source without its half, and its assembler then refuses it.
        let unnamed_half = regex!(r"(?m)v_cvt_pk_f32_(fp8|bf8)_e32 \S+ v\d+$");
        let assembly = unnamed_half.replace_all(&assembly, "$0.l").into_owned();
        let (ir_lines, flow) = (Vec::from_iter(ir.lines()), Flow::new(&assembly));
        let (origins, mut kernels) = (origin::ir_lines(builder, &ir, &flow)?, Vec::new());
        for (generated, artifacts) in members {
            let mut checker = TreeChecker::new(&generated.kernel, &generated.inputs);
            if !checker.check(builder.target(), &artifacts).is_pass() {
                continue;
            }
            let trials = checker.trials(builder.target());
            let executed_ir = executed::in_ir(&generated.kernel, &artifacts, &trials)?;
            let instructions =
                executed::in_assembly(&generated.kernel, &artifacts, &trials, &flow)?;
            let has_lds = !assembly.contains(&format!(
                ".amdhsa_kernel {}\n\t\t.amdhsa_group_segment_fixed_size 0\n",
                artifacts.name
            ));
            let generation = builder.config.arch.generation();
            let in_ir = executed_ir
                .iter()
                .flat_map(|(&line, channels)| ir::mutations(&ir_lines, line, channels, generation));
            let known = KnownBits::new(&flow, &assembly, &artifacts.name, generated.kernel.grid);
            let mut texels = generated.kernel.statements().filter_map(Stmt::texel);
            let facts = assembly::Facts {
                generation,
                known,
                ir: &ir_lines,
                origins: &origins,
                has_lds,
                chooses_images: texels.any(|it| it.alternative.is_some()),
            };
            let in_assembly = instructions
                .iter()
                .flat_map(|(&it, channels)| assembly::mutations(&facts, it, channels));
            let source = generated.kernel.print(KERNEL_NAME).text;
            let identify = |it: Mutation| {
                let text = format!("{}{source}{} {} {}", builder.config, it.kind, it.line, it.text);
                (digest(text)[..10].to_owned(), it)
            };
            let lines = instructions.keys().map(|&it| flow.instructions[it].line);
            kernels.push(Original {
                generated: generated.clone(),
                mutations: spread(in_ir.chain(in_assembly).map(identify).collect()),
                executed_assembly: lines.collect(),
                executed_ir: executed_ir.into_keys().collect(),
                source,
                artifacts,
            });
        }
        Ok(Self { builder: builder.clone(), ir, assembly, kernels })
    }
}

/// One of each kind at each place, and a few in all, so that neither an instruction with many variants
/// nor an unrolled loop crowds out the others. The choice goes by the end of the ID, and so is
/// independent of the sample, which goes by its start.
fn spread(mut mutations: Vec<(String, Mutation)>) -> Vec<(String, Mutation)> {
    mutations.sort_by_cached_key(|(id, _)| String::from_iter(id.chars().rev()));
    let mut taken = BTreeMap::<Kind, BTreeSet<usize>>::new();
    mutations.retain(|(_, it)| {
        let lines = taken.entry(it.kind).or_default();
        lines.len() < MOST_OF_A_KIND && lines.insert(it.line)
    });
    mutations
}
