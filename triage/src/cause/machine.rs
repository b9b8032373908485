//! Finds the machine pass at fault. MIR cannot be executed, so this follows the wrong instruction
//! back through the dumps, and names a pass only if that pass made or changed it.

use anyhow::Result;
use regex::regex;
use wavesmith_gpu::Feature;
use wavesmith_oracle::{Condition, Confidence, MachineRule, Mark, OrderingRule, Reason, RuleName};
use wavesmith_runner::Builder;
use wavesmith_toolchain::{Dump, Dumps, OptLevel};

use super::mir::{Mnemonic, PassRun, runs_on};
use super::scc::{self, SccUse};
use super::{Cause, Component, change};
use crate::blame::OTHER_ALLOCATOR;
use crate::experiment::Experiment;

const COPY_EXPANSION: &str = "postrapseudos";
const SGPR_HAZARDS: &str = "amdgpu-wait-sgpr-hazards";
const DEAD_LANES: &str = "detect-dead-lanes";
const HAZARD_RECOGNIZER: &str = "post-RA-hazard-rec";
const INSERT_WAITCNTS: &str = "si-insert-waitcnts";
const MEMORY_LEGALIZER: &str = "si-memory-legalizer";
/// Options that choose another register allocator than that of -O0, and than that of the other levels.
const GREEDY: &[&str] = &[OTHER_ALLOCATOR];
const BASIC: &[&str] = &["-sgpr-regalloc=basic", "-vgpr-regalloc=basic"];
const GLOBAL_ISEL_SELECTOR: &str = "instruction-select";
const SELECTORS: [&str; 2] = ["amdgpu-isel", GLOBAL_ISEL_SELECTOR];

/// Adds the pass to `cause`. `bisected` is the first optional pass with which the program fails.
pub(super) fn cause(
    experiment: &Experiment,
    dumps: &[Dump],
    bisected: Option<usize>,
    mut cause: Cause,
) -> Result<Cause> {
    let symptom = &experiment.failing.symptom;
    let kernel = experiment.artifacts.machine_kernel();
    let listing = Vec::from_iter(kernel.iter().flat_map(|it| it.listing()));
    let site = cause.code.as_ref().and_then(|it| it.site);
    let line = listing.iter().find(|it| Some(it.site.0) == site);
    let function = line.map_or(experiment.runner.symbol(), |it| it.function);
    let runs = runs_on(dumps, function);
    let mnemonic = line.map(|it| Mnemonic::of(&it.text));
    let is_confirmed =
        cause.reasons.instruction.iter().any(|it| it.confidence == Confidence::Confirmed);
    let marked =
        listing.iter().filter(|it| symptom.evidence.marks.contains(&Mark::Site(it.site.0)));
    let marked = marked.map(|it| Mnemonic::of(&it.text)).collect();
    let suspects = Suspects {
        experiment,
        marked,
        dumps,
        runs: &runs,
        mnemonic: mnemonic.as_ref(),
        is_confirmed,
    };
    let bisected = dumps.iter().find(|it| bisected.is_some() && it.index == bisected);
    let found = match symptom.subject.is_unknown() {
        true if let found @ Some(_) = suspects.for_stale_scc(&cause) => found,
        true => suspects.for_wrong_value(bisected)?,
        false => suspects.for_broken_rule(bisected)?,
    };
    let Some((dump, reason)) = found else { return Ok(cause) };
    if let Some(run) = suspects.run_of(dump) {
        let (rewritten, mnemonic) = (run.rewritten(), mnemonic.as_ref());
        let made =
            mnemonic.and_then(|it| it.lines_in(run.after).max_by_key(|it| rewritten.contains(it)));
        match run.before {
            Some(before) => cause = cause.with_change(before, run.after, made),
            None => {
                let source = cause.values.as_ref().and_then(|it| it.implements.as_deref());
                cause.change = made.map(|it| change::replacement(source, Some(it)));
            }
        }
    }
    Ok(cause.in_pass(Component::BackEnd, &dump.pass, reason))
}

/// The passes that ran on the function with the wrong instruction.
struct Suspects<'a> {
    experiment: &'a Experiment<'a>,
    dumps: &'a [Dump],
    runs: &'a [PassRun<'a>],
    mnemonic: Option<&'a Mnemonic>,
    /// Those of all the instructions that the oracle has marked.
    marked: Vec<Mnemonic>,
    /// Whether an experiment has confirmed that the instruction is the wrong one.
    is_confirmed: bool,
}

type Found<'a> = Option<(&'a Dump, Reason)>;

impl<'a> Suspects<'a> {
    fn for_wrong_value(&self, bisected: Option<&'a Dump>) -> Result<Found<'a>> {
        // Skipping the selector only makes it run without optimisation.
        if let Some(dump) = bisected.filter(|it| SELECTORS.contains(&&*it.pass)) {
            let reason = "The kernel is right if this pass does not optimise, and no earlier IR was seen to be wrong.";
            return Ok(Some((dump, Reason::confirmed(reason))));
        }
        let is_rewritten = |dump: &&Dump| {
            let both = self.run_of(dump).zip(self.mnemonic);
            both.is_some_and(|(run, it)| it.is_among(&run.rewritten()))
        };
        if let Some(dump) = bisected.filter(is_rewritten) {
            let reason = "The kernel fails as soon as this pass runs, and the pass rewrites the wrong instruction.";
            return Ok(Some((dump, Reason::confirmed(reason))));
        }
        let sinks_exchange = |dump: &&Dump| {
            let both = self.run_of(dump).zip(self.mnemonic.filter(|it| it.crosses_lanes()));
            dump.pass.contains("sink")
                && both.is_some_and(|(run, it)| it.is_among(&run.moved_or_rewritten()))
        };
        if let Some(dump) = bisected.filter(sinks_exchange) {
            let reason = "The kernel fails as soon as this pass runs, and the pass moves the wrong instruction, which reads other lanes.";
            return Ok(Some((dump, Reason::confirmed(reason))));
        }
        if let Some(spiller) = self.runs.iter().rfind(|it| it.spills()) {
            let is_fast = self.experiment.failing.builder.config.opt == OptLevel::O0;
            if self.experiment.is_cured_in_back_end(if is_fast { GREEDY } else { BASIC })? {
                let reason = "The kernel is right with another register allocator, and this pass inserts its spills.";
                return Ok(Some((spiller.dump, Reason::likely(reason))));
            }
        }
        if let Some(run) =
            self.runs.iter().find(|it| it.dump.pass == DEAD_LANES && it.changed_from().is_some())
            && self.experiment.is_cured_in_back_end(&["-enable-subreg-liveness=false"])?
        {
            let reason = "The kernel is right if the parts of registers are not tracked, and this pass marks some as dead.";
            return Ok(Some((run.dump, Reason::likely(reason))));
        }
        // An instruction that was only inferred may be the victim of what the bisected pass rewrote.
        let rewrites = |dump| self.run_of(dump).is_some_and(|it| !it.rewritten().is_empty());
        Ok(self.selector().filter(|_| self.is_confirmed || !bisected.is_some_and(rewrites)))
    }

    /// An instruction that reads the wrong SCC is as it should be. What has changed lies before it.
    fn for_stale_scc(&self, cause: &Cause) -> Found<'a> {
        let is_seen =
            cause.values.iter().any(|it| it.conditions.contains(&Condition::UnrelatedScc));
        // The machine verifier lets this pass, because an update of EXEC does not mark SCC as dead.
        let is_suspect = |it: &SccUse| {
            it.is_left_by_exec
                || is_seen && self.mnemonic.is_some_and(|own| own.is_that_of(it.line))
        };
        scc::uses(self.runs.last()?.after).iter().any(is_suspect).then_some(())?;
        let run = self.runs.iter().rfind(|it| scc::is_redefined_by(it, is_suspect))?;
        let reason = "It is the last pass to change which instruction sets an SCC that is read.";
        Some((run.dump, Reason::likely(reason)))
    }

    fn for_broken_rule(&self, bisected: Option<&'a Dump>) -> Result<Found<'a>> {
        if let Some(pass) = self.responsible_for_rule()? {
            let reason =
                "An instruction is missing, and it is this pass's job to insert or keep it.";
            let run = self.runs.iter().rfind(|it| it.dump.pass == pass);
            return Ok(run.map(|it| (it.dump, Reason::likely(reason))));
        }
        let Some(dump) = bisected else { return Ok(None) };
        let changed = self.run_of(dump).map(PassRun::moved_or_rewritten).unwrap_or_default();
        if self.marked.iter().any(|it| it.is_among(&changed)) {
            let reason = "The kernel fails as soon as this pass runs, and the pass moves or rewrites an instruction that the rule concerns.";
            return Ok(Some((dump, Reason::confirmed(reason))));
        }
        let reason = Reason::likely("The kernel breaks the rule as soon as this pass runs.");
        let decides = SELECTORS.contains(&&*dump.pass) || self.only_annotates(dump);
        Ok(decides.then_some((dump, reason)))
    }

    /// The pass that should have inserted what the code lacks, if a rule asks for an instruction.
    fn responsible_for_rule(&self) -> Result<Option<&'static str>> {
        use MachineRule::*;
        use OrderingRule::*;
        let symptom = &self.experiment.failing.symptom;
        Ok(match symptom.rule.name {
            RuleName::Machine(AluWait)
                if self.experiment.failing.builder.config.arch.has(Feature::ValuReadSgprHazard) =>
            {
                Some(SGPR_HAZARDS)
            }
            RuleName::Machine(AluWait | WaitStates | SoftClause | LongSoftClause) => {
                Some(HAZARD_RECOGNIZER)
            }
            RuleName::Machine(
                ReadBeforeWait | WriteBeforeWait | CountAfterFlat | BarrierBeforeWait
                | ScalarLoadOvertaken | StaleVccz,
            ) => Some(INSERT_WAITCNTS),
            RuleName::Ordering(CachedAtomicLoad | CachedVolatileLoad) => Some(MEMORY_LEGALIZER),
            // The legalizer asks for a wait, which the next pass may find needless and drop.
            RuleName::Ordering(
                AcquireSequence | ReleaseSequence | WriteBackWait | SequentialLoad | VolatileWait,
            ) => {
                let mut runs = self.runs.iter().filter(|it| it.dump.pass == INSERT_WAITCNTS);
                // This option leaves RDNA's counter of stores alone.
                if self.experiment.is_cured_in_back_end(&["-amdgpu-waitcnt-forcezero"])? {
                    runs.any(|it| it.weakens_a_wait("")).then_some(INSERT_WAITCNTS)
                } else if symptom.evidence.lacks.as_ref().is_none_or(|it| it.starts_with("s_wait"))
                    && runs.any(|it| it.weakens_a_wait("VSCNT") || it.weakens_a_wait("STORECNT"))
                {
                    Some(INSERT_WAITCNTS)
                } else {
                    Some(MEMORY_LEGALIZER)
                }
            }
            _ => None,
        })
    }

    fn run_of(&self, dump: &Dump) -> Option<&'a PassRun<'a>> {
        self.runs.iter().find(|it| std::ptr::eq(it.dump, dump))
    }

    /// The instruction selector, if it emitted every instruction that looks like the wrong one.
    fn selector(&self) -> Found<'a> {
        let (mnemonic, last) = (self.mnemonic?, self.runs.last()?);
        let selector = self.runs.iter().find(|it| SELECTORS.contains(&&*it.dump.pass))?;
        // GlobalISel has several passes, and a store that only passes a wrong value on points at none.
        if selector.dump.pass == GLOBAL_ISEL_SELECTOR && mnemonic.stores() && !self.is_confirmed {
            return None;
        }
        let count = |text| mnemonic.lines_in(text).count();
        let reason = "The wrong instruction is already in this pass's output, and no earlier IR was seen to be wrong.";
        (count(selector.after) >= count(last.after))
            .then(|| (selector.dump, Reason::likely(reason)))
    }

    /// Whether this run of an IR pass changed only metadata, which is a promise to the selector.
    fn only_annotates(&self, dump: &Dump) -> bool {
        let before = self.dumps.iter().take_while(|it| !std::ptr::eq(*it, dump)).last();
        dump.machine_function.is_none()
            && before.is_some_and(|it| change::changed_lines(&it.text, &dump.text).is_empty())
    }
}

/// Adds to `cause` the pass whose output the machine verifier refuses, if there is one.
pub(super) fn by_verifier(experiment: &Experiment, cause: Cause) -> Result<Option<Cause>> {
    let Builder { compiler, config, .. } = &experiment.failing.builder;
    let Some(ir) = experiment.ir() else { return Ok(None) };
    let Dumps { passes, complaint } =
        compiler.machine_dumps(ir, &config.with_llvm_options(&["-verify-machineinstrs"]))?;
    let function = passes.last().and_then(|it| it.machine_function.as_deref());
    let Some((complaint, function)) = complaint.zip(function) else { return Ok(None) };
    let field = |pattern: &regex::Regex| Some(pattern.captures(&complaint)?.get(1)?.as_str());
    let instruction = field(regex!(r"- instruction: (?:\d+B\s+)?(.*)"));
    let register = field(regex!(r"- operand \d+: .*(\$[a-z]+)(?:\n|\z)"));
    let virtual_register =
        field(regex!(r"- v\. register: (%\d+)")).filter(|_| instruction.is_none());

    // The verifier does not run after every pass, so several may be in question.
    let runs = runs_on(&passes, function);
    let unverified = Vec::from_iter(runs.iter().rev().take_while(|it| !it.dump.is_verified()));
    let concerns = |line: &str| {
        instruction.is_some_and(|it| super::mir::is_same_instruction(line, it))
            || register.is_some_and(|it| line.contains(it))
            || virtual_register.is_some_and(|it| line.contains(&format!("{it}:")))
    };
    let culprit = match unverified[..] {
        [only] => Some(only),
        _ => unverified.into_iter().find(|it| it.rewritten().into_iter().any(concerns)),
    };
    // The verifier lets a copy between any two registers pass, until it is expanded into moves.
    let Some(culprit) = culprit.filter(|it| it.dump.pass != COPY_EXPANSION) else {
        return Ok(None);
    };
    let headline = complaint.lines().next().unwrap_or_default().trim_matches(['*', ' ', '.']);
    let reason = Reason::confirmed(format!(
        "With `-verify-machineinstrs`, the code that this pass makes is the first to be refused: {headline}."
    ));
    let mut cause = cause.in_pass(Component::BackEnd, &culprit.dump.pass, reason);
    if let Some(before) = culprit.before {
        cause = cause.with_change(before, culprit.after, instruction);
    }
    if cause.instruction.is_none() {
        cause.instruction = instruction.map(Into::into);
        cause.reasons.instruction =
            instruction.map(|_| Reason::confirmed("The machine verifier names it."));
    }
    Ok(Some(cause))
}
