//! The steps of one execution, with an index of when each lane executed each instruction.

use rustc_hash::FxHashMap;
use wavesmith_device::{
    Execution, LaneMask, LaneValue, LaneValues, Observer, Operand, Role, Site, Step, StepKind,
    ValueType, WaveId,
};
use wavesmith_gpu::MAX_LANES;

/// The most values in one recording, which then takes about 100 MB.
pub(super) const LARGEST: usize = 4_000_000;
/// A step or an operand takes as much room as this many values, beside its own.
const OVERHEAD: usize = 4;

/// One operand of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Port {
    Input(usize),
    Output(usize),
}

impl Port {
    pub fn of(self, step: &Step) -> Option<&Operand> {
        match self {
            Self::Input(index) => step.inputs.get(index),
            Self::Output(index) => step.outputs.get(index),
        }
    }
}

/// The steps in which one wave executed one instruction.
#[derive(Default)]
pub(super) struct Executions {
    steps: Vec<usize>,
    /// Those of each lane. It stays empty while the same lanes take part every time.
    by_lane: Vec<Vec<usize>>,
}

impl Executions {
    pub fn of_wave(&self) -> &[usize] {
        &self.steps
    }

    /// For a lane that took no part, it may give steps in which that lane is inactive.
    pub fn of_lane(&self, lane: usize) -> &[usize] {
        self.by_lane.get(lane).unwrap_or(&self.steps)
    }
}

#[derive(Default)]
pub(super) struct Recording {
    pub steps: Vec<Step>,
    /// About how many values it holds. Steps after [`LARGEST`] are left out.
    pub size: usize,
    /// The wave that it is limited to.
    only: Option<WaveId>,
    by_site: FxHashMap<Site, Vec<usize>>,
    by_wave: FxHashMap<(Site, WaveId), Executions>,
}

impl Recording {
    pub fn new(only: Option<WaveId>) -> Self {
        Self { only, ..Self::default() }
    }

    /// What `execution` read from memory and wrote to it, as if those were all its instructions.
    pub fn of_trace(execution: &Execution, only: Option<WaveId>) -> Self {
        let mut recording = Self::new(only);
        let (mut sites, mut runs) = (FxHashMap::default(), FxHashMap::default());
        for (event, access) in execution.trace.accesses() {
            if !recording.watches(event.wave, event.site) {
                continue;
            }
            // One statement makes several accesses, which only their order tells apart.
            let (last, position) = runs.entry(event.wave).or_insert((event.site, 0));
            *position = if *last == event.site { *position + 1 } else { 1 };
            *last = event.site;
            let unused = Site(sites.len() as u32);
            let site =
                *sites.entry((event.site, *position, access.op, access.size)).or_insert(unused);

            let lanes = LaneMask::ALL.filter(|lane| !access.of_lane(lane as u8).is_empty());
            let width = 8 * access.size.min(8);
            let operand = |is_written: bool| {
                let values = LaneValues::new(lanes, |lane| {
                    let it = access.of_lane(lane as u8)[0];
                    let unknown = LaneValue { open: u64::MAX, ..LaneValue::default() };
                    if is_written { it.left } else { it.seen }.map_or(unknown, LaneValue::exact)
                });
                let (role, ty) = (Role::Data, ValueType::Integer(width));
                Operand { registers: None, role, width, ty, lanes: Some(lanes), values }
            };
            let (wave, kind, inputs) =
                (event.wave, StepKind::Other, [false, true].map(operand).into());
            let (outputs, memory) = Default::default();
            recording.observe(Step { wave, site, kind, lanes, inputs, outputs, memory });
        }
        recording
    }

    /// Takes each float whose sign alone is open to have the sign that it was given.
    pub fn settle_signs(&mut self) {
        for step in &mut self.steps {
            for operand in step.inputs.iter_mut().chain(&mut step.outputs) {
                let ValueType::Float(width) = operand.ty else { continue };
                let settled = |lane| match operand.values.get(lane) {
                    value if value.open == 1 << (width - 1) => LaneValue { open: 0, ..value },
                    value => value,
                };
                operand.values = LaneValues::new(step.lanes, settled);
            }
        }
    }

    pub fn is_complete(&self) -> bool {
        self.size < LARGEST
    }

    /// The executions of `site` by all waves, each with its position among the steps.
    pub fn at(&self, site: Site) -> impl Iterator<Item = (usize, &Step)> {
        self.by_site.get(&site).into_iter().flatten().map(|&index| (index, &self.steps[index]))
    }

    pub fn executions(&self, site: Site, wave: WaveId) -> Option<&Executions> {
        self.by_wave.get(&(site, wave))
    }
}

impl Observer for Recording {
    fn watches(&self, wave: WaveId, _: Site) -> bool {
        self.is_complete() && self.only.is_none_or(|it| it == wave)
    }

    fn observe(&mut self, step: Step) -> Option<Operand> {
        let operands = step.inputs.iter().chain(&step.outputs);
        let values: usize = operands.map(|it| OVERHEAD + it.values.stored()).sum();
        self.size += OVERHEAD + values + step.memory.len();
        let index = self.steps.len();
        self.by_site.entry(step.site).or_default().push(index);
        let Executions { steps, by_lane } = self.by_wave.entry((step.site, step.wave)).or_default();
        let earlier_lanes = steps.first().map_or(step.lanes, |&first| self.steps[first].lanes);
        if by_lane.is_empty() && earlier_lanes != step.lanes {
            let of_lane = |lane| if earlier_lanes.contains(lane) { steps.clone() } else { vec![] };
            *by_lane = (0..MAX_LANES).map(of_lane).collect();
        }
        if !by_lane.is_empty() {
            step.lanes.iter().for_each(|lane| by_lane[lane].push(index));
        }
        steps.push(index);
        self.steps.push(step);
        None
    }
}
