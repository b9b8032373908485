//! The final buffers and the trace of each stage's execution, for people who want to look.

use std::fmt;

use serde::Serialize;
use wavesmith_device::{
    Access, Binding, Certainty, EventKind, Execution, LaneAccess, Schedule, Site,
};
use wavesmith_oracle::Artifacts;
use wavesmith_oracle::source::Scenario;

use crate::Builder;

const WORDS_IN_ROW: usize = 8;
/// Machine code takes more steps than the IR that it came from.
const FUEL_FACTOR: u64 = 10;

/// What one execution left.
#[derive(Clone, Debug, Serialize)]
pub struct Dump {
    /// The compiler and its configuration.
    #[serde(rename = "point")]
    pub builder: String,
    /// `reference`, `ir` or `isa`.
    pub stage: &'static str,
    /// Why it ended early, if it did.
    pub halt: Option<String>,
    /// Its buffers and images.
    pub buffers: Vec<DumpedBuffer>,
    /// A line for each of its events.
    pub trace: Vec<String>,
}

/// An allocation's last contents.
#[derive(Clone, Debug, Serialize)]
pub struct DumpedBuffer {
    /// Its name.
    pub name: String,
    /// Its 32-bit words, with `None` for one that is undefined.
    pub words: Vec<Option<u32>>,
}

/// The dumps of the reference's execution, and of one by each stage that can run.
pub(super) fn stages(
    builder: &Builder,
    scenario: &Scenario,
    (reference, execution): (&wavesmith_ir::Kernel, Execution),
    artifacts: &Artifacts,
) -> Vec<Dump> {
    let dump = |stage, execution: &Execution, text: &dyn Fn(Site) -> String| Dump {
        builder: builder.to_string(),
        stage,
        halt: execution.halt.as_ref().map(|it| format!("{it}, at `{}`", text(it.site))),
        buffers: buffers(scenario, execution),
        trace: trace(scenario, execution, text),
    };
    let (launch, fuel) = (&scenario.launch, FUEL_FACTOR * scenario.fuel);
    let ir = artifacts.ir_kernel().and_then(|kernel| {
        let run = kernel.execute(launch, Schedule::InOrder, fuel).ok()?;
        Some(dump("ir", &run.execution, &|it| kernel.text(it).into()))
    });
    let isa = artifacts.machine_kernel().and_then(|kernel| {
        let run = kernel.execute(launch, Schedule::InOrder, fuel).ok()?;
        Some(dump("isa", &run.execution, &|it| kernel.text(it)))
    });
    let reference = dump("reference", &execution, &|it| reference.text(it).into());
    [Some(reference), ir, isa].into_iter().flatten().collect()
}

fn buffers(scenario: &Scenario, execution: &Execution) -> Vec<DumpedBuffer> {
    let starts = execution.bindings.iter().flat_map(Binding::outputs);
    let buffer = |(name, &start): (&String, _)| {
        let (segment, _) = execution.memory.segment(start)?;
        let words = (0..).map_while(|index| segment.load(4 * index, 4));
        let words =
            words.map(|it| (it.certainty != Certainty::Undefined).then_some(it.bits as u32));
        Some(DumpedBuffer { name: name.clone(), words: words.collect() })
    };
    scenario.outputs.iter().zip(starts).filter_map(buffer).collect()
}

fn trace(scenario: &Scenario, execution: &Execution, text: &dyn Fn(Site) -> String) -> Vec<String> {
    let entry = |it: &LaneAccess| {
        let seen = it.seen.map(|bits| format!(" sees {bits:#x}")).unwrap_or_default();
        let left = it.left.map(|bits| format!(" leaves {bits:#x}")).unwrap_or_default();
        format!("lane {} at {}{seen}{left}", it.lane, scenario.name_of(it.place, execution))
    };
    let lanes = |access: &Access| match &access.lanes[..] {
        [first, _, .., last] => {
            format!("{} ... {} ({} lanes)", entry(first), entry(last), access.lanes.len())
        }
        few => few.iter().map(entry).collect::<Vec<_>>().join(", "),
    };
    let lines = execution.trace.events().iter().filter_map(|event| {
        let head = format!("{}: {}", event.wave, text(event.site));
        match &event.kind {
            EventKind::Access(access) => Some(format!("{head}  ; {}", lanes(access))),
            EventKind::Completed(_) | EventKind::SideCompleted(..) => None,
            _ => Some(head),
        }
    });
    lines.collect()
}

impl fmt::Display for Dump {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "== {}: {}", self.builder, self.stage)?;
        self.trace.iter().try_for_each(|line| writeln!(f, "  {line}"))?;
        self.halt.iter().try_for_each(|halt| writeln!(f, "  stopped: {halt}"))?;
        for DumpedBuffer { name, words } in &self.buffers {
            let mut previous = None;
            for (row, words) in words.chunks(WORDS_IN_ROW).enumerate() {
                // As in a hex dump, a row that repeats the one before is left out.
                if previous.replace(words) != Some(words) {
                    let cells = words
                        .iter()
                        .map(|it| it.map_or("????????".into(), |bits| format!("{bits:08x}")));
                    let label = format!("{name}[{}]", row * WORDS_IN_ROW);
                    writeln!(f, "  {label:12} {}", cells.collect::<Vec<_>>().join(" "))?;
                }
            }
        }
        Ok(())
    }
}
