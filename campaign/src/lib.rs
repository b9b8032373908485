//! A campaign: batches of generated kernels over the matrix, with triage as it goes.
//!
//! Workers do all the compiling and executing. One coordinator takes their results in the order of
//! the batches and makes every decision, so the findings do not depend on the number of workers. All
//! that it has decided is in one ledger, from which a campaign goes on after any interruption.

mod backlog;
mod baseline;
mod batch;
mod buckets;
pub mod check;
mod comparison;
mod coordinator;
pub mod corpus;
mod counting;
mod deadline;
mod folder;
pub mod harness;
mod ledger;
mod merge;
mod own_bug;
mod pace;
mod plan;
mod schedule;
mod settings;
mod shard;
mod sighting;
mod sweep;
mod workers;
mod wrap_up;

use anyhow::{Result, bail};
use wavesmith_report::summary::Summary;
use wavesmith_runner::{refuse_inexact_floats, self_test};
use wavesmith_triage::Finding;

use self::baseline::EarlierNight;
use self::coordinator::Coordinator;
use self::folder::Folder;
use self::ledger::Ledger;
use self::plan::Plan;
use crate::corpus::Corpus;

pub(crate) use batch::hear;
pub use deadline::{Deadline, NotStarted};
pub use folder::prepare_folder;
pub use merge::merge;
pub use schedule::Schedule;
pub use settings::{Settings, fresh_seed};
pub use shard::Shard;

/// Follows a campaign.
pub trait Observer {
    /// It is about to start, or to go on from `summary`.
    fn started(&self, _summary: &Summary) {}
    /// Time has passed. `pending` triages are queued or under way.
    fn progress(&self, _summary: &Summary, _pending: usize) {}
    /// A finding has been seen for the first time.
    fn found(&self, _finding: &Finding) {}
}

/// Follows nothing.
impl Observer for () {}

/// What the workers share.
struct Campaign<'a> {
    settings: &'a Settings,
    seed: u64,
    schedule: Schedule<'a>,
    deadline: Deadline,
}

/// Runs a campaign to its end, and writes its folder. If the folder holds the same campaign already,
/// it goes on from there.
pub fn run(settings: &Settings, deadline: &Deadline, observer: &dyn Observer) -> Result<Summary> {
    refuse_inexact_floats(&settings.matrix.axes().flags)?;
    let folder = Folder::claim(&settings.out)?;
    let (campaign, ledger) = deadline.set_up(|| prepare(settings, deadline, &folder))?;

    let mut coordinator = Coordinator::new(&campaign, ledger, observer)?;
    campaign.drive(&mut coordinator)?;
    coordinator.start_reports();
    campaign.drive(&mut coordinator)?;
    let summary = coordinator.finish()?;
    wavesmith_report::write_overviews(&settings.out)?;
    Ok(summary)
}

/// Probes and tests the compilers, and gives the ledger to go on from.
fn prepare<'a>(
    settings: &'a Settings,
    deadline: &Deadline,
    folder: &Folder,
) -> Result<(Campaign<'a>, Ledger)> {
    let resumed = folder.ledger()?.filter(|it| settings.resumes(&it.summary));
    let seed = settings.seed.or(resumed.as_ref().map(|it| it.summary.seed));
    let frozen = resumed.as_ref().and(folder.frozen_corpus());
    let corpus =
        settings.corpus.as_deref().map(|live| Corpus::load(frozen.as_deref().unwrap_or(live)));
    let corpus = corpus.transpose()?.unwrap_or_default();
    let night =
        settings.baseline.as_deref().map(|it| EarlierNight::load(it, &settings.out)).transpose()?;

    let campaign = Campaign::new(settings, seed.map_or_else(fresh_seed, Ok)?, corpus.clone())?;
    let campaign = Campaign { deadline: deadline.clone(), ..campaign };
    let plan = Plan::of(&campaign, &corpus, night.as_ref());
    if let Some(difference) = resumed.as_ref().and_then(|it| it.obstacle(&plan, settings.shard)) {
        bail!(
            "cannot resume the campaign in {}: {difference}. Choose another --out, or set that one aside with --restart.",
            settings.out.display()
        );
    }
    self_test(&settings.matrix, &settings.steering)?;
    let ledger = match resumed {
        Some(ledger) => ledger,
        None => {
            let ledger = campaign.first_ledger(plan, night)?;
            folder.clear(&corpus)?;
            ledger
        }
    };
    Ok((campaign, ledger))
}

/// The part of a campaign that grows with its kernels, and the time of that alone: there is no
/// self-test or sweep before it, and no report after.
pub fn run_batches(settings: &Settings, seed: u64) -> Result<Summary> {
    prepare_folder(&settings.out)?;
    let campaign = Campaign::new(settings, seed, Corpus::default())?;
    let plan = Plan::of(&campaign, &Corpus::default(), None);
    let ledger = Ledger::new(plan, campaign.empty_summary(), settings.shard, settings.reduce);
    let mut coordinator = Coordinator::new(&campaign, ledger, &())?;
    campaign.drive(&mut coordinator)?;
    coordinator.finish()
}

impl<'a> Campaign<'a> {
    fn new(settings: &'a Settings, seed: u64, corpus: Corpus) -> Result<Self> {
        let schedule = Schedule::steered(&settings.matrix, &settings.steering)?.mutating(corpus);
        let schedule = if settings.compares { schedule.in_step() } else { schedule };
        Ok(Self { settings, seed, schedule, deadline: settings.start_clock() })
    }

    /// Does what comes before the first batch.
    fn first_ledger(&self, plan: Plan, night: Option<EarlierNight>) -> Result<Ledger> {
        let settings = self.settings;
        let mut ledger = Ledger::new(plan, self.empty_summary(), settings.shard, settings.reduce);
        ledger.summary.comparison =
            settings.compares.then(|| comparison::begin(self)).transpose()?;
        if let Some(night) = night {
            let (baseline, inherited) = night.hand_on(&settings.matrix, &ledger.summary);
            (ledger.summary.baseline, ledger.inherited) = (Some(baseline), inherited);
        }
        if settings.shard.is_first() {
            let sightings = self.sweep(&mut ledger.summary.untested)?;
            ledger.consider(sightings);
        }
        Ok(ledger)
    }
}
