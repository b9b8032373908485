//! Runs campaigns: generates kernels in batches, checks them over the matrix, and triages failures.
//!
//! Worker threads do all the compiling and executing. One coordinator takes their results in batch
//! order and makes every decision, so the findings do not depend on the number of workers. It
//! records those decisions in the campaign's state, from which an interrupted campaign resumes.
//!
//! The steps from a kernel to a finding are in the `pipeline` module, which the fuzz [`harness`]
//! uses too.

mod baseline;
mod batch;
mod buckets;
pub mod check;
mod comparison;
mod coordinator;
pub mod corpus;
mod counting;
mod coverage;
mod deadline;
mod declarations;
mod feedback;
mod finished;
mod folder;
pub mod fuzzer;
mod guide;
pub mod harness;
mod job;
mod merge;
mod mutation;
mod panic;
mod parameters;
mod pipeline;
mod queue;
mod refresh;
mod relabel;
mod schedule;
mod settings;
mod shard;
mod state;
mod sweep;
mod unfinished;
mod workers;

use anyhow::{Result, bail};
use wavesmith_report::summary::Summary;
use wavesmith_runner::{refuse_inexact_floats, self_test};
use wavesmith_triage::{Finding, History};

use self::baseline::BaselineCampaign;
use self::coordinator::Coordinator;
use self::corpus::Corpus;
use self::coverage::Meter;
use self::folder::OutputFolder;
use self::guide::Guide;
use self::parameters::Parameters;
use self::pipeline::Tester;
use self::state::State;

pub use coverage::CoverageMode;
pub use deadline::{Deadline, NotStarted};
pub use finished::compare_finished;
pub use folder::prepare_folder;
pub use merge::merge;
pub use refresh::{Refreshed, refresh_corpus};
pub use schedule::Schedule;
pub use settings::{Settings, fresh_seed};
pub use shard::Shard;

/// Receives a campaign's progress.
pub trait Observer {
    /// The campaign is about to start, or to resume from `summary`.
    fn started(&self, _summary: &Summary) {}
    /// Called about once a second. `pending` failures are waiting for triage or being triaged.
    fn progress(&self, _summary: &Summary, _pending: usize) {}
    /// A finding has been seen for the first time.
    fn found(&self, _finding: &Finding) {}
    /// It has been asked whether the baseline's compiler has the bug of a finding.
    fn compared(&self, _finding: &Finding, _history: &History) {}
}

/// Ignores all progress.
impl Observer for () {}

/// The read-only context that the coordinator and the workers share.
struct Campaign<'a> {
    settings: &'a Settings,
    seed: u64,
    schedule: Schedule<'a>,
    /// The files whose mutants take the place of generated kernels.
    mutated: Option<mutation::Files>,
    tester: Tester<'a>,
    meter: Option<Meter>,
    /// What the meter leaves out, or why there is none.
    unmeasured: Vec<String>,
    deadline: Deadline,
}

/// Runs a campaign to its end and writes its folder. If the folder already holds the same campaign,
/// that one is resumed.
pub fn run(settings: &Settings, deadline: &Deadline, observer: &dyn Observer) -> Result<Summary> {
    refuse_inexact_floats(&settings.matrix.axes().flags)?;
    let folder = OutputFolder::lock(&settings.out)?;
    let (campaign, state) = deadline.set_up(|| prepare(settings, deadline, &folder))?;

    let mut coordinator = Coordinator::new(&campaign, state, observer)?;
    workers::run(&campaign, &mut coordinator)?;
    coordinator.start_histories();
    workers::run(&campaign, &mut coordinator)?;
    coordinator.start_reports();
    workers::run(&campaign, &mut coordinator)?;
    let summary = coordinator.finish()?;
    wavesmith_report::write_overviews(&settings.out)?;
    Ok(summary)
}

/// Probes the compilers, runs the self-test, and returns the state to start or resume from.
fn prepare<'a>(
    settings: &'a Settings,
    deadline: &Deadline,
    folder: &OutputFolder,
) -> Result<(Campaign<'a>, State)> {
    let is_wanted = |it: &Summary| !it.finished || settings.seed == Some(it.seed);
    let mut resumed = folder.load_state()?.filter(|it| !settings.restart && is_wanted(&it.summary));
    let seed = settings.seed.or(resumed.as_ref().map(|it| it.summary.seed));
    let frozen = resumed.as_ref().and(folder.frozen_corpus());
    let corpus =
        settings.corpus.as_deref().map(|live| Corpus::load(frozen.as_deref().unwrap_or(live)));
    let corpus = corpus.transpose()?.unwrap_or_default();
    let baseline = settings.baseline.as_deref().map(|it| BaselineCampaign::load(it, &settings.out));
    let baseline = baseline.transpose()?;

    let seed = seed.map_or_else(fresh_seed, Ok)?;
    let campaign = Campaign::new(settings, seed, corpus.clone(), deadline.clone())?;
    let baseline_digest = baseline.as_ref().map(BaselineCampaign::digest);
    let parameters = Parameters::of(&campaign, &corpus, baseline_digest);
    if let Some(Err(conflict)) = resumed.as_mut().map(|it| it.resume(&parameters, settings.shard)) {
        bail!(
            "cannot resume the campaign in {}: {conflict}. Choose another --out, or start again with --restart.",
            settings.out.display()
        );
    }
    self_test(&settings.matrix, &settings.steering)?;
    if let Some(mut state) = resumed {
        // Release 0.1.0 did not record them.
        if let Some((ours, baseline)) = state.summary.baseline.as_mut().zip(baseline) {
            ours.compilers = baseline.compilers().into();
        }
        return Ok((campaign, state));
    }
    let mut state = State::new(parameters, &campaign);
    campaign.begin(&mut state, baseline)?;
    folder.clear(&corpus)?;
    Ok((campaign, state))
}

/// Runs only a campaign's batches and their triage, so that a benchmark can time them. The
/// self-test, the declarations and the reports are left out.
pub fn run_batches(settings: &Settings, seed: u64) -> Result<Summary> {
    prepare_folder(&settings.out)?;
    let campaign = Campaign::new(settings, seed, Corpus::default(), settings.start_clock())?;
    let state = State::new(Parameters::of(&campaign, &Corpus::default(), None), &campaign);
    let mut coordinator = Coordinator::new(&campaign, state, &())?;
    workers::run(&campaign, &mut coordinator)?;
    coordinator.finish()
}

impl<'a> Campaign<'a> {
    fn new(settings: &'a Settings, seed: u64, corpus: Corpus, deadline: Deadline) -> Result<Self> {
        let Settings { matrix, steering, known, compares, .. } = settings;
        let mut schedule = Schedule::steered(matrix, steering)?.for_campaign(corpus, *compares);
        if settings.mutate.is_some() {
            schedule = schedule.for_ir();
        }
        if !settings.sweeps.is_empty() {
            let plan = sweep::SweepPlan::new(settings, &schedule, seed)?;
            schedule = schedule.following(plan);
        }
        let tester = Tester { matrix, steering, known, compares: *compares };
        let mutated =
            settings.mutate.as_deref().map(|it| mutation::Files::load(it, matrix)).transpose()?;
        let mode = settings.coverage_mode();
        let guides = mode == CoverageMode::Guide && mutated.is_none() && settings.sweeps.is_empty();
        let (aim, mut unmeasured) = (steering.aim.as_ref(), Vec::new());
        let meter = match mode {
            CoverageMode::Off => None,
            _ => {
                Meter::new(matrix, aim, guides || settings.save_corpus.is_some(), &mut unmeasured)?
            }
        };
        if guides && meter.as_ref().is_some_and(Meter::attributes) {
            schedule = schedule.guided_by(Guide::new(aim.is_some(), settings.shard));
        }
        Ok(Self { settings, seed, schedule, mutated, tester, meter, unmeasured, deadline })
    }

    /// Does the work that comes before the first batch of a new campaign.
    fn begin(&self, state: &mut State, baseline: Option<BaselineCampaign>) -> Result<()> {
        let Settings { matrix, compares, shard, .. } = self.settings;
        state.summary.comparison =
            compares.then(|| comparison::begin(matrix, *shard)).transpose()?;
        if let Some(baseline) = baseline {
            state.inherited.findings = baseline.compare_with(&mut state.summary);
        }
        if shard.is_first() && self.mutated.is_none() && self.schedule.sweep().is_none() {
            let occurrences = self.check_declarations(&mut state.summary.untested)?;
            state.add_occurrences(occurrences);
        }
        Ok(())
    }
}
