//! A campaign: batches of generated kernels over the matrix, with triage as it goes.
//!
//! Workers do all the compiling and executing. One coordinator takes their results in the order of
//! the batches and makes every decision, so the findings do not depend on the number of workers. All
//! that it has decided is in one ledger, from which a campaign goes on after any interruption.

mod backlog;
mod baseline;
mod batch;
mod buckets;
mod caveats;
mod comparison;
mod coordinator;
mod coverage;
mod deadline;
mod entry;
mod folder;
mod ledger;
mod merge;
mod own_bug;
mod pace;
mod plan;
mod self_test;
mod settings;
mod sighting;
mod summary;
mod sweep;
mod tallies;
mod time;
mod verdict;
mod workers;
mod wrap_up;

use anyhow::{Result, bail};
pub use baseline::{Baseline, Past, Standing};
pub(crate) use batch::hear;
pub use caveats::unexecuted;
pub use comparison::{Change, Comparison};
pub(crate) use coverage::Executed;
pub use coverage::{Coverage, Tally};
pub use deadline::{Deadline, NotStarted};
pub use entry::{FindingEntry, FirstSeen};
pub use folder::prepare_folder;
pub use merge::{Shards, merge};
pub use own_bug::OwnBug;
pub(crate) use self_test::self_test;
pub use settings::{Settings, fresh_seed};
pub use summary::{Summary, Untriaged};
pub use tallies::{ConfigurationTally, InconclusiveReason, OracleTally};
pub use time::{CpuTime, Moment};

use crate::corpus::Corpus;
use crate::{Finding, Schedule, report};
use baseline::EarlierNight;
use coordinator::Coordinator;
use folder::Folder;
use ledger::Ledger;
use plan::Plan;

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
    report::write_overviews(&settings.out)?;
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
pub(crate) fn run_batches(settings: &Settings, seed: u64) -> Result<Summary> {
    prepare_folder(&settings.out)?;
    let campaign = Campaign::new(settings, seed, Corpus::default())?;
    let plan = Plan::of(&campaign, &Corpus::default(), None);
    let ledger = Ledger::new(plan, Summary::new(&campaign), settings.shard, settings.reduce);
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
        let mut ledger = Ledger::new(plan, Summary::new(self), settings.shard, settings.reduce);
        ledger.summary.comparison =
            settings.compares.then(|| Comparison::begin(self)).transpose()?;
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

pub(crate) fn refuse_inexact_floats(flags: &[String]) -> Result<()> {
    match flags.iter().find(|it| makes_floats_inexact(it)) {
        Some(flag) => bail!(
            "{flag} changes the results of float arithmetic, which generated kernels rely on. Leave it out, or use it with `wavesmith check`."
        ),
        None => Ok(()),
    }
}

/// The reference computes floats exactly, so a flag that frees the compiler from that would only
/// raise false alarms.
pub(crate) fn makes_floats_inexact(flag: &str) -> bool {
    const INEXACT: [&str; 15] = [
        "-Ofast",
        "-fapprox-func",
        "-fassociative-math",
        "-fdenormal-fp-math",
        "-ffast-math",
        "-ffinite-math-only",
        "-ffp-contract=fast",
        "-ffp-contract=on",
        "-ffp-model=",
        "-fp-model",
        "-fno-hip-fp32-correctly-rounded-divide-sqrt",
        "-fno-honor-",
        "-fno-signed-zeros",
        "-freciprocal-math",
        "-funsafe-math-optimizations",
    ];
    INEXACT.iter().any(|it| flag.starts_with(it))
}
