//! `main.hip` or `main.cpp`: a program that runs a finding's launch on a real GPU.
//!
//! It holds the first contents of each allocation, and the runs of elements in which the
//! reference's final memory differs from those or leaves something open.

use anyhow::{Context, Result};
use minijinja::context;
use serde::Serialize;
use wavesmith_device::{
    Argument, Binding, Certainty, Descriptor, GlobalMemory, Grain, Segment, Word,
};
use wavesmith_generator::syntax::{Image, ImageId, Scalar};
use wavesmith_oracle::{TreeChecker, Trial, View};
use wavesmith_runner::{KERNEL_NAME, enclosed_name};
use wavesmith_toolchain::Host;

use super::rebuilt::Rebuilt;
use super::template;

/// A buffer, or the texels of an image.
#[derive(Serialize)]
struct Allocation<'a> {
    name: &'a str,
    size: usize,
    count: usize,
    fine_grained: bool,
    /// Its first elements, which repeat.
    period: Vec<String>,
    results: Vec<Run>,
    /// An image's descriptor, with an address of 0.
    descriptor: Option<Vec<String>>,
}

/// Consecutive elements that must all end as one value.
#[derive(Debug, PartialEq, Eq, Serialize)]
struct Run {
    offset: usize,
    size: usize,
    count: usize,
    bits: String,
    rule: &'static str,
}

/// `None` if the kernel is undefined on the finding's input, as that of a crash may be, or if it was
/// not generated, since only then is its signature one that the program can call. The program also
/// makes only linear images with one level, and no samplers.
pub(super) fn render(rebuilt: &Rebuilt) -> Result<Option<String>> {
    let Some(case) = rebuilt.finding.program.case() else { return Ok(None) };
    let is_plain = |(id, it): (u16, &Image)| {
        it.levels() == 1 && (case.kernel.language.is_bare() || !case.kernel.samples(ImageId(id)))
    };
    if !(0..).zip(&case.kernel.images).all(is_plain) {
        return Ok(None);
    }
    let config = &rebuilt.builder.config;
    let mut checker = TreeChecker::new(&case.kernel, std::slice::from_ref(&case.input));
    let Some(&trial) = checker.trials(rebuilt.builder.target()).first() else { return Ok(None) };
    let mut options =
        vec![format!("--offload-arch={}", config.target_id()), format!("-O{}", config.opt)];
    options.extend(rebuilt.builder.compiler.float_options(config));
    options.extend(config.fp_atomics_options().iter().map(|&it| it.into()));
    options.extend(config.driver_flags().cloned());
    let origin = rebuilt.finding.origin.filter(|_| rebuilt.symptom().evidence.batch.is_some());
    let name = origin.map_or(KERNEL_NAME.into(), |it| enclosed_name(it.index));
    let windows = config.host == Host::Windows;
    let context = context! {
        title => rebuilt.finding.title,
        options => template::shell_line(&options),
        windows,
        long_size => case.kernel.mentions_type(Scalar::is_long).then_some(if windows { 4 } else { 8 }),
        source => rebuilt.source.trim_end(),
        lang => config.lang,
        scope => origin.map(|_| format!("{name}::")).unwrap_or_default(),
        name,
        extents => case.kernel.grid.extents(),
        values => values(trial, case.kernel.arguments().count()),
        allocations => allocations(trial).context("the reference lacks a buffer of its launch")?,
    };
    template::render("main.hip", context).map(Some)
}

/// The bytes of the last `count` arguments, which are passed by value.
fn values(trial: &dyn Trial, count: usize) -> Vec<Vec<String>> {
    let arguments = &trial.launch().arguments;
    let bytes = |it: &Argument| match it {
        Argument::Value(bytes) => Some(bytes.iter().map(|&it| hex(it.into())).collect()),
        _ => None,
    };
    arguments[arguments.len() - count..].iter().filter_map(bytes).collect()
}

fn allocations(trial: &dyn Trial) -> Option<Vec<Allocation<'_>>> {
    let (reference, mut views) = (trial.reference(), trial.views().iter());
    let mut all = Vec::new();
    for bound in trial.launch().arguments.iter().zip(&reference.bindings) {
        match bound {
            (Argument::Buffer(buffer), _) => all.push(Allocation {
                fine_grained: buffer.grain == Grain::Fine,
                ..Allocation::new(views.next()?, &buffer.bytes, &reference.memory)?
            }),
            (Argument::Images(images), Binding::Table { table, .. }) => {
                for (image, address) in images.iter().zip((*table..).step_by(Descriptor::SIZE)) {
                    all.push(Allocation {
                        descriptor: Some(descriptor(&reference.memory, address, 8)?),
                        ..Allocation::new(views.next()?, &image.texels, &reference.memory)?
                    });
                }
            }
            (Argument::Image(image), Binding::Table { table, .. }) => all.push(Allocation {
                descriptor: Some(descriptor(&reference.memory, *table, 12)?),
                ..Allocation::new(views.next()?, &image.texels, &reference.memory)?
            }),
            // The rest are [`values`], or SYCL's local accessors, which its `launch` makes.
            _ => {}
        }
    }
    Some(all)
}

impl<'a> Allocation<'a> {
    fn new(view: &'a View, bytes: &[u8], last: &GlobalMemory) -> Option<Self> {
        let first = Segment::from_bytes(bytes.into());
        let elements = (0..).step_by(view.size).map_while(|at| first.load(at, view.size));
        let elements: Vec<Word> = elements.collect();
        let count = elements.len();
        let period = (1..count).find(|&it| elements[it..] == elements[..count - it]);
        Some(Self {
            name: &view.name,
            size: view.size,
            count,
            fine_grained: false,
            period: elements[..period.unwrap_or(count)].iter().map(|it| hex(it.bits)).collect(),
            results: results(&first, last.segment(view.address)?.0, view.size),
            descriptor: None,
        })
    }
}

fn results(first: &Segment, last: &Segment, element_size: usize) -> Vec<Run> {
    let (mut runs, mut offset) = (Vec::<Run>::new(), 0);
    // A float that is open in part may be wider than the elements.
    let size_at = |offset| element_size.max(last.stored_size(offset));
    while let Some(word) = last.load(offset, size_at(offset)) {
        let size = size_at(offset);
        let (bits, rule) = match word.certainty {
            Certainty::Exact => (hex(word.bits), "Exact"),
            Certainty::AnySign => (hex(word.bits), "AnySign"),
            Certainty::AnyNan => (hex(0), "AnyNan"),
            Certainty::Within(_) | Certainty::Open | Certainty::Undefined => (hex(0), "Any"),
        };
        let continues = |run: &&mut Run| {
            (run.offset + run.size * run.count, run.size, &run.bits, run.rule)
                == (offset, size, &bits, rule)
        };
        if let Some(run) = runs.last_mut().filter(continues) {
            run.count += 1;
        } else if first.load(offset, size) != Some(word) {
            runs.push(Run { offset, size, count: 1, bits, rule });
        }
        offset += size;
    }
    runs
}

fn descriptor(memory: &GlobalMemory, address: u64, words: usize) -> Option<Vec<String>> {
    // The texels' address fills the first word and the low byte of the second.
    let masks = [0, !0xff].into_iter().chain(std::iter::repeat(u64::MAX)).take(words);
    let word = |(mask, at): (u64, u64)| Some(hex(memory.load(at, 4).ok()?.bits & mask));
    masks.zip((address..).step_by(4)).map(word).collect()
}

fn hex(bits: u64) -> String {
    format!("{bits:#x}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_hold_what_changed_and_what_is_open() {
        let first = Segment::from_bytes(vec![0; 16]);
        let mut last = first.clone();
        last.store(2, 4, Word::exact(0x0007_0007)).unwrap();
        last.store(8, 4, Word { bits: 0x7fc0_0000, certainty: Certainty::AnyNan }).unwrap();
        last.store(14, 2, Word { bits: 0, certainty: Certainty::Open }).unwrap();
        let run =
            |offset, size, count, bits, rule| Run { offset, size, count, bits: hex(bits), rule };
        assert_eq!(
            results(&first, &last, 2),
            [run(2, 2, 2, 7, "Exact"), run(8, 4, 1, 0, "AnyNan"), run(14, 2, 1, 0, "Any")]
        );
    }
}
