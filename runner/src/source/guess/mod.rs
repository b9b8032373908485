//! Finds launches for a kernel whose launch file is missing or leaves something out.
//!
//! A signature does not say what a kernel needs, so each guess is tried on the reference. That shows
//! what the buffers hold and how long they must be, whether lanes would race, and what code is still
//! to be reached.

mod arguments;
mod blocks;
mod facts;
mod values;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};
use wavesmith_device::{Launch, Site};
use wavesmith_gpu::{Generation, WaveSize};
use wavesmith_ir::{Kernel, ParameterKind};
use wavesmith_oracle::source::{Probe, Problem, Race, Results, Scenario};

use self::arguments::{Guess, Room};
use self::facts::Facts;
use super::launch_file::{Extent, LaunchFile, check_size};

/// A guess on which a kernel spins should be given up soon.
const FUEL: u64 = 400_000;
/// The instructions that all guesses together may execute.
const BUDGET: u64 = 3_000_000;
/// The guesses that are tried on a kernel of HIP or SYCL while none has given a result.
const MOST_GUESSES: u64 = 128;
/// One lane sees only one value of each input, so it is given more guesses.
const GUESSES_FOR_ONE_LANE: u64 = 16;
/// The guesses with only open results that are kept. Each is a chance to match the reference exactly.
const MOST_WITH_OPEN_RESULTS: usize = 16;
/// An access further out than this is taken for a fault of the kernel's.
const LONGEST_BUFFER: usize = 1 << 21;

const ONE_LANE: [u32; 3] = [1; 3];
/// The launches of a kernel. There is at least one.
pub(super) struct Launches {
    pub files: Vec<LaunchFile>,
    /// Each of them, bound to the kernel's parameters.
    pub scenarios: Vec<Scenario>,
    /// What was made up, in sentences for the user.
    pub assumptions: Vec<String>,
}

/// A launch, and what the reference does on it.
struct Attempt {
    file: LaunchFile,
    scenario: Scenario,
    probe: Probe,
}

impl Attempt {
    fn is_good(&self) -> bool {
        self.probe.problem.is_none() && self.changes_memory()
    }

    fn changes_memory(&self) -> bool {
        self.probe.results == Results::Changed
    }

    fn race(&self) -> Option<&Race> {
        if let Some(Problem::Race(race)) = &self.probe.problem { Some(race) } else { None }
    }

    fn is_for_one_lane(&self) -> bool {
        self.scenario.launch.shape.block == ONE_LANE
    }

    /// Which of y and z is the last that it reads. SYCL's library reads both, whatever the kernel asks.
    fn further_axes(&self) -> Option<usize> {
        ["workitem.id.y", "workitem.id.z"].iter().rposition(|it| self.has_run(it))
    }

    fn has_run(&self, operation: &str) -> bool {
        self.probe.operations.iter().any(|it| it.contains(operation))
    }
}

/// What the guesses gave in one block.
#[derive(Default)]
struct Found {
    kept: Vec<Attempt>,
    rejected: Vec<Attempt>,
    /// The sites that the kept ones reach.
    executed: BTreeSet<Site>,
}

impl Found {
    fn has_results(&self) -> bool {
        self.kept.iter().any(|it| it.probe.results >= Results::Open)
    }
}

/// How the code was written, which decides what is put down to its launch and what is a fault of its own.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Origin {
    /// A kernel for a GPU. If it tells its lanes apart, a race among them is its own fault.
    Kernel,
    /// IR, or a function that is no kernel. It may be meant for one lane.
    Fragment,
    /// A lit test, which was never meant to run at all.
    LitTest,
}

pub(super) struct Search<'a> {
    kernel: &'a Kernel<'a>,
    gpu: (Generation, WaveSize),
    given: &'a LaunchFile,
    probe: &'a dyn Fn(&Scenario) -> Probe,
    origin: Origin,
    /// See [`Scenario::is_idle`].
    is_idle: bool,
    facts: Facts,
    steps: u64,
}

impl<'a> Search<'a> {
    pub fn new(
        kernel: &'a Kernel<'a>,
        gpu: (Generation, WaveSize),
        given: &'a LaunchFile,
        (origin, is_idle): (Origin, bool),
        probe: &'a dyn Fn(&Scenario) -> Probe,
    ) -> Self {
        Self { kernel, gpu, given, probe, origin, is_idle, facts: Facts::of(kernel), steps: 0 }
    }

    /// The error is that what was given does not fit the kernel.
    pub fn run(mut self) -> Result<Launches> {
        let (taken, given) = (self.kernel.parameters().len(), self.given);
        let is_complete = (0..taken).all(|it| given.argument(it).is_some());
        if given.args.len() > taken || is_complete && given.block.is_some() {
            let scenario = given.scenario(self.kernel, self.gpu)?;
            return Ok(Launches {
                files: vec![given.clone()],
                scenarios: vec![scenario],
                assumptions: Vec::new(),
            });
        }
        ensure!(
            is_complete || !given.has_expectations(),
            "the kernel takes {taken} arguments, and `expect` needs all of them in `args`"
        );
        let attempts = match is_complete && given.has_arguments() {
            true => vec![self.in_any_lanes(Guess::numbered(0), self.usual_block())?],
            false => self.guesses()?,
        };
        let assumptions = self.describe(&attempts, is_complete);
        let (files, scenarios) = attempts.into_iter().map(|it| (it.file, it.scenario)).unzip();
        Ok(Launches { files, scenarios, assumptions })
    }

    fn guesses(&mut self) -> Result<Vec<Attempt>> {
        self.find_images()?;
        let block = self.choose_block()?;
        let mut found = self.guesses_in(block)?;
        if !found.has_results()
            && blocks::races_follow_inputs(&found.rejected)
            && self.allows(ONE_LANE)
        {
            found = Some(self.guesses_in(ONE_LANE)?).filter(Found::has_results).unwrap_or(found);
        }
        let Found { mut kept, rejected, executed } = found;
        kept.extend(self.in_two_groups(&kept)?);
        kept.extend(self.with_more_axes(&kept)?);
        Ok(with_worst_problem(kept, rejected, &executed))
    }

    fn guesses_in(&mut self, mut block: [u32; 3]) -> Result<Found> {
        self.steps = self.steps.min(BUDGET / 2);
        let Found { mut kept, mut rejected, mut executed } = Found::default();
        // These are needed only if no guess fixes a result.
        let mut spare = Vec::<Attempt>::new();
        for number in 0..MOST_GUESSES {
            let has_results = kept.iter().any(Attempt::changes_memory);
            let is_serial = kept.iter().any(Attempt::is_for_one_lane);
            let is_usual = number < if is_serial { GUESSES_FOR_ONE_LANE } else { Guess::USUAL };
            let is_done = !is_usual && has_results && executed.len() == self.kernel.site_count();
            let is_last_resort = number >= Guess::VARIED;
            if is_done
                || is_last_resort && (has_results || self.origin > Origin::Kernel)
                || number > 0 && self.steps > BUDGET
            {
                break;
            }
            let attempt = self.in_any_lanes(Guess::numbered(number), block)?;
            // If all lanes are alike, they would race on other inputs too.
            if attempt.is_for_one_lane()
                && !attempt.has_run("workitem.id")
                && !attempt.has_run("atomic")
            {
                block = ONE_LANE;
            }
            let is_new = attempt.probe.executed.iter().any(|it| !executed.contains(it))
                || attempt.changes_memory() && !has_results
                || is_usual && kept.iter().all(|it| it.file != attempt.file);
            if !attempt.probe.is_usable() {
                // What goes wrong on an unusual guess is the fault of that guess.
                rejected.extend((number < Guess::USUAL).then_some(attempt));
            } else if is_new && !attempt.probe.has_open_path {
                executed.extend(&attempt.probe.executed);
                kept.push(attempt);
            } else if attempt.probe.results == Results::Open
                && spare.len() < MOST_WITH_OPEN_RESULTS
                && kept.iter().chain(&spare).all(|it| it.file != attempt.file)
                || attempt.probe.has_open_path && spare.is_empty()
            {
                spare.push(attempt);
            }
        }
        if !kept.iter().any(Attempt::changes_memory) {
            executed.extend(spare.iter().flat_map(|it| &it.probe.executed));
            kept.extend(spare);
        }
        Ok(Found { kept, rejected, executed })
    }

    /// Tries each pointer as the one that leads to the descriptors of images, if none is passed by value.
    fn find_images(&mut self) -> Result<()> {
        let parameters = self.kernel.parameters();
        if self.facts.image.is_none() || parameters.iter().any(|it| it.ty == "<8 x i32>") {
            return Ok(());
        }
        for at in (0..parameters.len()).filter(|&it| parameters[it].kind == ParameterKind::Pointer)
        {
            self.facts.images = Some(at);
            for number in 0..Guess::USUAL {
                let probe = self.attempt(Guess::numbered(number), self.usual_block(), None)?.probe;
                if probe.is_usable() || matches!(probe.problem, Some(Problem::Race(_))) {
                    return Ok(());
                }
            }
        }
        self.facts.images = None;
        Ok(())
    }

    /// Runs `guess` until its buffers hold the right types and are long enough.
    fn attempt(&mut self, guess: Guess, block: [u32; 3], groups: Option<u32>) -> Result<Attempt> {
        let (mut sizes, mut last) = (BTreeMap::<_, Room>::new(), None);
        loop {
            let file = LaunchFile {
                block: self.given.block.clone().or(Some(Extent::of(block))),
                groups: self.given.groups.clone().or(groups.map(Extent::Line)),
                args: guess.arguments(self.kernel, self.given, &self.facts, &sizes),
                ..self.given.clone()
            };
            if let Some(last) =
                last.filter(|it: &Attempt| it.file == file || check_size(&file.args).is_err())
            {
                return Ok(last);
            }
            let mut scenario =
                Scenario { is_idle: self.is_idle, ..file.scenario(self.kernel, self.gpu)? };
            if file.args != self.given.args || !self.given.has_arguments() {
                (scenario.fuel, scenario.is_guess) = (FUEL, true);
            }
            let probe = (self.probe)(&scenario);
            // A long buffer takes time to set up, and much more memory if the guess can be kept.
            let words = sizes.values().map(|it| it.before + it.after).sum::<usize>() as u64;
            self.steps += probe.steps + words / if probe.is_usable() { 2 } else { 16 };
            let has_learnt = self.facts.learn(self.kernel, &probe);
            match probe.problem {
                _ if has_learnt => {}
                Some(Problem::Overrun(output, distance))
                    if distance.unsigned_abs() / 4 < LONGEST_BUFFER as u64 =>
                {
                    let room = sizes.entry(output).or_default();
                    let words = distance.unsigned_abs() as usize / 4 + 1;
                    // The margin keeps the pointer as aligned as it was.
                    match distance < 0 {
                        true => {
                            room.before = (room.before + words)
                                .next_power_of_two()
                                .clamp(1024, LONGEST_BUFFER)
                        }
                        false => room.after = words.next_power_of_two(),
                    }
                }
                _ => return Ok(Attempt { file, scenario, probe }),
            }
            last = Some(Attempt { file, scenario, probe });
        }
    }

    fn describe(&self, attempts: &[Attempt], is_complete: bool) -> Vec<String> {
        let (serial, parallel): (Vec<_>, Vec<_>) =
            attempts.iter().partition(|it| it.is_for_one_lane());
        let block = parallel.first().map(|it| Extent::of(it.scenario.launch.shape.block));
        let lanes = match (block, serial.is_empty()) {
            _ if self.given.block.is_some() => None,
            (None, _) if self.usual_block() == ONE_LANE => None,
            (None, _) => Some("It runs in one lane, because it does not work in several.".into()),
            (Some(block), true) => Some(format!("It runs in a block of {block} work-items.")),
            (Some(block), false) => Some(format!(
                "It runs in a block of {block} work-items, or in one lane where that does not work."
            )),
        };
        let inputs = (!is_complete).then(|| "Its inputs are guessed.".into());
        inputs.into_iter().chain(lanes).collect()
    }
}

/// The launches to check. A rejected one is among them if it explains why there is no result, or if
/// it has a race that is not just the fault of its inputs.
fn with_worst_problem(
    mut kept: Vec<Attempt>,
    mut rejected: Vec<Attempt>,
    executed: &BTreeSet<Site>,
) -> Vec<Attempt> {
    let races_in_new_code = |it: &Attempt| {
        it.race().is_some_and(|race| race.sites.iter().any(|it| !executed.contains(it)))
    };
    rejected.sort_by_key(|it| (!races_in_new_code(it), it.probe.problem != Some(Problem::Unknown)));
    let Some(worst) = rejected.into_iter().next() else { return kept };
    match &worst.probe.problem {
        _ if races_in_new_code(&worst) => kept.push(worst),
        _ if kept.iter().any(|it| it.probe.results > Results::None) => {}
        Some(Problem::Overrun(..) | Problem::Undefined)
            if worst.probe.executed.iter().all(|it| executed.contains(it)) && !kept.is_empty() => {}
        _ => kept = vec![worst],
    }
    kept
}

/// A launch that fits `kernel`, whether or not it is defined there.
pub fn any_launch(kernel: &Kernel) -> Option<Launch> {
    let (given, mut facts) = (LaunchFile::default(), Facts::of(kernel));
    facts.images = kernel.parameters().len().checked_sub(1);
    let args = Guess::numbered(0).arguments(kernel, &given, &facts, &BTreeMap::new());
    Some(LaunchFile { args, ..given }.scenario(kernel, Default::default()).ok()?.launch)
}
