//! One wave's walk through the statements.
//!
//! A stack of frames holds what is left to do, each with the lanes that will do it. A jump removes
//! its lanes from the frames that it skips, so they reconverge with the others at its destination.

mod atomic;
mod compound;
mod cross_lane;
mod expr;
mod image;
mod record;
mod rows;
mod spin;
mod variables;

use std::cell::{Cell, RefCell};
use std::ptr;

use rustc_hash::FxHashMap;
use wavesmith_device::{
    Device, EventKind, Fault, Fence, LaneMask, Order, Scope, Segment, Semantics, Site, Spaces,
    Status, Stop, Waivers, Wave, WaveId, Word,
};
use wavesmith_generator::Kernel;
use wavesmith_generator::syntax::{
    Arm, AtomicOptions, Expr, HelperId, Label, Loop, LoopForm, Op, Stmt, Target, Variable, WaveOp,
};

use self::atomic::{order, scope};
use self::expr::{Lanes, uniform};
use self::variables::Variables;
use crate::Conditions;
use crate::contention::Contention;
use crate::layout::Layout;
use crate::lock::Lock;
use crate::outcomes::Outcomes;

pub use rows::is_defined;

const MAX_CALL_DEPTH: usize = 16;

/// Any part of a step can stop the wave.
type Result<T = (), E = Stop> = std::result::Result<T, E>;

/// What the waves of one evaluation share.
pub(crate) struct Program<'k> {
    pub(crate) kernel: &'k Kernel,
    pub(crate) conditions: Conditions,
    pub(crate) layout: Layout,
    pub(crate) contention: RefCell<Contention>,
    pub(crate) lock: RefCell<Lock>,
    /// They are noted only when inputs are being chosen.
    pub(crate) outcomes: Option<RefCell<Outcomes>>,
    /// See [`crate::Evaluation::work`].
    pub(crate) work: Cell<u64>,
    sites: FxHashMap<*const Stmt, Site>,
}

impl<'k> Program<'k> {
    pub(crate) fn new(kernel: &'k Kernel, conditions: Conditions, layout: Layout) -> Self {
        let sites = kernel.statements().map(ptr::from_ref).zip((0..).map(Site)).collect();
        let (contention, lock, outcomes, work) = Default::default();
        Self { kernel, conditions, layout, contention, lock, outcomes, work, sites }
    }

    /// Counts `op` on this many parts. A few become long routines, where most become an
    /// instruction or two.
    pub(crate) fn charge(&self, op: Op, parts: u64) {
        let cost = match op {
            Op::Wave(WaveOp::Reduce(..)) => 64,
            Op::Divide | Op::Remainder => 32,
            _ => 1,
        };
        self.work.update(|work| work + cost * parts);
    }
}

struct Frame<'k> {
    lanes: LaneMask,
    /// What `[[clang::atomic]]` and the compiler's options allow here.
    waivers: Waivers,
    work: Work<'k>,
}

enum Work<'k> {
    Statements(&'k [Stmt]),
    Loop {
        site: Site,
        looping: &'k Loop,
        limit: Lanes,
        iteration: u64,
    },
    /// The return from a call: the caller's variables, and the one that takes the result.
    Return {
        variables: Variables<'k>,
        result: Option<Variable>,
    },
    /// The end of a labelled block.
    Label(Label),
    /// The acquiring half of a barrier.
    LeaveBarrier(Site),
}

pub(crate) struct TreeWave<'k> {
    program: &'k Program<'k>,
    id: WaveId,
    variables: Variables<'k>,
    /// The private memory of each lane.
    private: Vec<Segment>,
    /// The statement being executed.
    site: Site,
    frames: Vec<Frame<'k>>,
}

impl<'k> TreeWave<'k> {
    pub(crate) fn new(program: &'k Program<'k>, id: WaveId, lanes: LaneMask) -> Self {
        let private = Segment::from_bytes(program.layout.private.clone());
        let work = Work::Statements(&program.kernel.body);
        Self {
            program,
            id,
            variables: Variables::new(program.kernel),
            private: lanes.iter().map(|_| private.clone()).collect(),
            site: Site::default(),
            frames: vec![Frame { lanes, waivers: program.conditions.waivers, work }],
        }
    }

    fn on<'a>(&'a mut self, device: &'a mut Device) -> Executor<'a, 'k> {
        let Self { program, id, site, ref mut variables, ref mut private, ref mut frames } = *self;
        let waivers = frames.last().map(|it| it.waivers).unwrap_or_default();
        let outside_whole_wave = LaneMask::default();
        Executor {
            program,
            id,
            site,
            waivers,
            variables,
            private,
            frames,
            device,
            outside_whole_wave,
        }
    }
}

/// One step of a [`TreeWave`], with the device that it runs on.
struct Executor<'a, 'k> {
    program: &'k Program<'k>,
    id: WaveId,
    site: Site,
    /// Those of the innermost frame, which each frame that this step pushes takes over.
    waivers: Waivers,
    variables: &'a mut Variables<'k>,
    private: &'a mut [Segment],
    frames: &'a mut Vec<Frame<'k>>,
    device: &'a mut Device,
    /// In whole-wave mode, the lanes that are active outside it.
    outside_whole_wave: LaneMask,
}

impl<'k> Executor<'_, 'k> {
    fn step(&mut self) -> Result<Status> {
        let Some(Frame { lanes, work, .. }) = self.frames.last_mut() else {
            return Ok(Status::Ended);
        };
        let mut status = Status::Running;
        match work {
            Work::Statements(rest) => {
                let lanes = *lanes;
                if let Some(stmt) = rest.split_off_first() {
                    status = self.statement(stmt, lanes)?;
                }
            }
            Work::Loop { looping, limit, iteration, .. } => {
                let untested = looping.form == LoopForm::DoWhile && *iteration == 0;
                let staying = lanes.filter(|lane| untested || *iteration < limit[lane].bits);
                if looping.form == LoopForm::Untested && staying != *lanes {
                    return undefined("a loop that does not exit within its bound");
                }
                *lanes = staying;
                self.variables.set(looping.counter, &uniform(*iteration), *lanes);
                *iteration += 1;
                let body = Work::Statements(&looping.body);
                self.push(staying, body);
            }
            Work::LeaveBarrier(_) => {
                let lanes = std::mem::take(lanes);
                self.fence(Order::Acquire, Scope::Workgroup, lanes);
            }
            Work::Return { .. } | Work::Label(_) => {}
        }
        self.unwind();
        Ok(if self.frames.is_empty() { Status::Ended } else { status })
    }

    fn push(&mut self, lanes: LaneMask, work: Work<'k>) {
        self.frames.push(Frame { lanes, waivers: self.waivers, work });
    }

    fn statement(&mut self, stmt: &'k Stmt, lanes: LaneMask) -> Result<Status> {
        match stmt {
            Stmt::Assign { target, value } => {
                let value = self.evaluate_parts(value, lanes)?;
                self.assign(target, &value, lanes)?;
            }
            Stmt::If { condition, then, otherwise } => {
                let taken = self.decide(condition, lanes)?;
                self.push(lanes & !taken, Work::Statements(otherwise));
                self.push(taken, Work::Statements(then));
            }
            Stmt::Switch { selector, arms } => {
                let selector = self.evaluate_exactly(selector, lanes)?;
                let entering = arms.iter().zip(lanes_of_arms(arms, &selector, lanes)).rev();
                entering.for_each(|(arm, lanes)| self.push(lanes, Work::Statements(&arm.body)));
            }
            Stmt::Labelled { body, label } => {
                self.push(lanes, Work::Label(*label));
                self.push(lanes, Work::Statements(body));
            }
            Stmt::Goto(to) => {
                self.jump(lanes, |it| matches!(it, Work::Label(it) if it == to));
            }
            Stmt::Loop(looping) => {
                let limit = self.evaluate_exactly(&looping.limit, lanes)?;
                self.push(lanes, Work::Loop { site: self.site, looping, limit, iteration: 0 });
            }
            Stmt::Break => {
                if let Some(looping) = self.jump(lanes, |it| matches!(it, Work::Loop { .. })) {
                    looping.lanes &= !lanes;
                }
            }
            Stmt::Continue => drop(self.jump(lanes, |it| matches!(it, Work::Loop { .. }))),
            Stmt::Return(value) => self.leave(value.as_ref(), lanes)?,
            Stmt::Call { helper, arguments, result } => {
                self.call(*helper, arguments, *result, lanes)?
            }
            Stmt::Atomic { atomic, result } => {
                let request = self.request(atomic, lanes)?;
                self.perform(&request, result.as_ref())?;
            }
            Stmt::Await(spin) => {
                let waiting = self.spin(spin, lanes)?;
                if !waiting.is_empty() {
                    self.push(waiting, Work::Statements(std::slice::from_ref(stmt)));
                    return Ok(Status::Waiting);
                }
            }
            Stmt::Fence(fence) => self.fence(order(fence.order), scope(fence.scope), lanes),
            Stmt::Barrier => {
                if lanes != self.device.shape().live_lanes(self.id) {
                    return undefined("a barrier that only some lanes reach");
                }
                self.fence(Order::Release, Scope::Workgroup, lanes);
                self.push(lanes, Work::LeaveBarrier(self.site));
                return Ok(Status::AtBarrier);
            }
            Stmt::WithAtomicOptions { options, body } => {
                if self.program.conditions.atomic_attribute {
                    self.waivers = overridden(self.waivers, *options);
                }
                self.push(lanes, Work::Statements(body));
            }
            Stmt::ImageLoad(load) => self.image_load(load, lanes)?,
            Stmt::ImageStore { texel, channels, values } => {
                self.image_store(texel, *channels, values, lanes)?
            }
            Stmt::ImageAtomic { texel, op, operands, result } => {
                self.image_atomic(texel, *op, operands, result.as_ref(), lanes)?;
            }
        }
        Ok(Status::Running)
    }

    fn assign(&mut self, target: &Target, value: &[Lanes], lanes: LaneMask) -> Result {
        match target {
            Target::Variable(variable) => self.variables.set_parts(*variable, value, lanes),
            Target::Place(place) => self.update(place, value, lanes)?,
            Target::Memory { pointer, volatile } => {
                let semantics = if *volatile { Semantics::Volatile } else { Semantics::Plain };
                let cells = self.cells(pointer, lanes, semantics != Semantics::Plain)?;
                self.store_cells(&cells, semantics, &value[0])?;
            }
        }
        Ok(())
    }

    fn fence(&mut self, order: Order, scope: Scope, lanes: LaneMask) {
        let fence = Fence { order, scope, one_address_space: false, spaces: Spaces::All };
        self.device.trace.record(self.id, self.site, EventKind::Fence(fence, lanes));
    }

    /// Takes `lanes` out of every frame above the innermost destination, and gives that one.
    fn jump(
        &mut self,
        lanes: LaneMask,
        is_destination: impl Fn(&Work) -> bool,
    ) -> Option<&mut Frame<'k>> {
        for frame in self.frames.iter_mut().rev() {
            if is_destination(&frame.work) {
                return Some(frame);
            }
            frame.lanes &= !lanes;
        }
        None
    }

    fn call(
        &mut self,
        helper: HelperId,
        arguments: &[Expr],
        result: Option<Variable>,
        lanes: LaneMask,
    ) -> Result {
        let helper = &self.program.kernel[helper];
        let mut variables = Variables::new(self.program.kernel);
        for (&parameter, argument) in helper.parameters.iter().zip(arguments) {
            variables.set_parts(parameter, &self.evaluate_parts(argument, lanes)?, lanes);
        }
        if self.frames.iter().filter(|it| matches!(it.work, Work::Return { .. })).count()
            == MAX_CALL_DEPTH
        {
            return undefined("calls that are nested too deeply for a GPU's stack");
        }
        for id in self.program.kernel.locals_of(&helper.body) {
            let extent = *self.program.layout.array(id);
            for (lane, index) in
                lanes.iter().flat_map(|it| (0..extent.len).map(move |index| (it, index)))
            {
                self.write(lane, extent.cell(index)?, Word::exact(0))?;
            }
        }
        let variables = std::mem::replace(self.variables, variables);
        // The attribute is lexical, so it does not follow a call.
        self.waivers = self.program.conditions.waivers;
        self.push(lanes, Work::Return { variables, result });
        self.push(lanes, Work::Statements(&helper.body));
        Ok(())
    }

    fn leave(&mut self, value: Option<&Expr>, lanes: LaneMask) -> Result {
        let value = value.map(|it| self.evaluate_parts(it, lanes)).transpose()?;
        let caller =
            self.jump(lanes, |it| matches!(it, Work::Return { .. })).map(|it| &mut it.work);
        if let (Some(Work::Return { variables, result: Some(result) }), Some(value)) =
            (caller, value)
        {
            variables.set_parts(*result, &value, lanes);
        }
        Ok(())
    }

    /// Drops the frames that have nothing left to do, so that the top one names the next site.
    fn unwind(&mut self) {
        let finished = |frame: &mut Frame| {
            frame.lanes.is_empty()
                || matches!(frame.work, Work::Statements([]) | Work::Return { .. } | Work::Label(_))
        };
        while let Some(frame) = self.frames.pop_if(finished) {
            if let Work::Return { variables, .. } = frame.work {
                *self.variables = variables;
            }
        }
    }
}

impl Wave for TreeWave<'_> {
    fn site(&self) -> Site {
        match self.frames.last().map(|frame| &frame.work) {
            Some(Work::Statements([next, ..])) => self.program.sites[&ptr::from_ref(next)],
            Some(Work::Loop { site, .. } | Work::LeaveBarrier(site)) => *site,
            _ => self.site,
        }
    }

    fn step(&mut self, device: &mut Device) -> Result<Status> {
        self.site = self.site();
        self.on(device).step()
    }
}

fn undefined<T>(behaviour: &'static str) -> Result<T> {
    Err(Fault::undefined(behaviour).into())
}

/// The lanes that reach each arm, by its cases or from the arm before, unless they jump first.
fn lanes_of_arms(arms: &[Arm], selector: &Lanes, lanes: LaneMask) -> Vec<LaneMask> {
    let matching =
        |arm: &Arm| lanes.filter(|lane| arm.cases.contains(&(selector[lane].bits as u32)));
    let unmatched = arms.iter().fold(lanes, |rest, arm| rest & !matching(arm));
    let mut falling = LaneMask::NONE;
    let reaching = |arm: &Arm| {
        let all = falling | if arm.cases.is_empty() { unmatched } else { matching(arm) };
        falling = if arm.falls_through { all } else { LaneMask::NONE };
        all
    };
    arms.iter().map(reaching).collect()
}

fn overridden(waivers: Waivers, options: AtomicOptions) -> Waivers {
    let waived = |needed: Option<bool>, before| needed.map_or(before, |needed: bool| !needed);
    Waivers {
        no_fine_grained_memory: waived(options.fine_grained_memory, waivers.no_fine_grained_memory),
        no_remote_memory: waived(options.remote_memory, waivers.no_remote_memory),
        ignore_denormal_mode: options.ignore_denormal_mode.unwrap_or(waivers.ignore_denormal_mode),
        ..waivers
    }
}
