//! The `ordering` oracle: on the executed path, tested code synchronises at least as much as its
//! source. The source of IR is the reference, and the source of machine code is the IR.
//!
//! Waves may take the arms of a branch in any order, so the two traces are compared one thread at a
//! time. [`align`] finds the tested accesses that can stand for each source atomic, and a rule is
//! broken only if none of them keeps it. Where nothing can be matched, nothing is claimed.

mod align;
mod flaw;
mod ir;
mod machine;
mod motion;
mod sharing;
mod thread;
mod timeline;

use wavesmith_device::{Execution, Site};

use crate::policy::Dialect;
use crate::{Stage, Symptom};
use align::Alignment;
use flaw::Flaw;
use machine::Hardware;
use sharing::Sharing;
use thread::{Thread, WaveTrace};
use timeline::Timeline;

/// Holds an execution of IR to the reference's.
pub(crate) fn check_ir(dialect: Dialect, source: &Execution, tested: &Execution) -> Vec<Symptom> {
    compare(Stage::Ir, source, tested, |_| {
        |alignment: &Alignment| {
            ir::flaws(alignment, dialect).chain(motion::moved(alignment)).collect()
        }
    })
}

/// Holds an execution of `kernel` to one of its IR or, failing that, to the reference's.
pub(crate) fn check_machine_code(
    kernel: &wavesmith_isa::Kernel,
    dialect: Dialect,
    reference: &Execution,
    ir: Option<&Execution>,
    tested: &Execution,
) -> Vec<Symptom> {
    let hardware = Hardware {
        chip: kernel.chip(),
        splits_groups: kernel.splits_groups(),
        implies_one_address_space: ir.is_none() && dialect.one_address_space,
    };
    let mut symptoms = check_sequences(hardware, ir.unwrap_or(reference), tested);
    if let Some(ir) = ir {
        for site in symptoms.iter_mut().map(|it| &mut it.evidence.source_site) {
            *site = site.and_then(|it| origin(Site(it), ir, reference)).map(|it| it.0);
        }
    }
    symptoms
}

fn check_sequences(hardware: Hardware, source: &Execution, tested: &Execution) -> Vec<Symptom> {
    compare(Stage::Isa, source, tested, |wave| {
        let timeline = Timeline::new(wave);
        move |alignment: &Alignment| {
            let scalar = motion::scalar_load(alignment, &timeline);
            let sequences = machine::flaws(alignment, &timeline, hardware);
            sequences.chain(motion::moved(alignment)).chain(scalar).collect()
        }
    })
}

/// The site in the reference that an atomic or fence of the IR most likely came from.
fn origin(site: Site, ir: &Execution, reference: &Execution) -> Option<Site> {
    let mut waves = WaveTrace::split(reference).into_iter().zip(WaveTrace::split(ir));
    let (ours, theirs) = waves.find(|(_, ir)| ir.events.iter().any(|(_, it)| it.site == site))?;
    let sharing = Sharing::new(reference);
    theirs.representatives().iter().find_map(|lane| {
        let threads = [&ours, &theirs].map(|wave| Thread::new(wave, lane as u8));
        Alignment::new(&threads, &sharing)?.origin(site)
    })
}

/// Whether `symptom` accounts for a wrong result in the emulator. The others are claims about a
/// path, which such a result may have left.
pub(crate) fn explains_results(symptom: &Symptom) -> bool {
    symptom.rule.name == flaw::Kind::ScalarLoad.rule().name
}

/// `prepare` gives the check for the threads of one tested wave.
fn compare<Check: Fn(&Alignment) -> Vec<Flaw>>(
    stage: Stage,
    source: &Execution,
    tested: &Execution,
    prepare: impl Fn(&WaveTrace) -> Check,
) -> Vec<Symptom> {
    let (sharing, mut symptoms) = (Sharing::new(source), Vec::<Symptom>::new());
    let mut reported = Vec::new();
    for (ours, theirs) in WaveTrace::split(source).iter().zip(&WaveTrace::split(tested)) {
        let lanes = ours.representatives();
        if lanes.is_empty() {
            continue;
        }
        let check = prepare(theirs);
        for lane in lanes.iter() {
            let threads = [ours, theirs].map(|wave| Thread::new(wave, lane as u8));
            let Some(alignment) = Alignment::new(&threads, &sharing) else { continue };
            for flaw in check(&alignment) {
                if !reported.contains(&flaw.identity()) {
                    reported.push(flaw.identity());
                    symptoms.push(flaw.symptom(stage, &threads[0]));
                }
            }
        }
    }
    symptoms
}
