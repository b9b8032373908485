//! Scores finished campaigns under the known list as it is now. It starts no compiler.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use wavesmith_oracle::Class;
use wavesmith_report::summary::{FirstSeen, Summary};
use wavesmith_runner::Steering;
use wavesmith_storage::{Stored, files_named, finding_folder};
use wavesmith_toolchain::{Arch, Lang};
use wavesmith_triage::CompilerRecord;
use wavesmith_triage::known::{KnownList, Label};

use super::{Candidate, Gpu, KnownCase};

/// A campaign's results, and where they are.
#[derive(Clone, Debug)]
pub struct FinishedCampaign {
    /// Its folder.
    pub folder: PathBuf,
    /// Its summary.
    pub summary: Summary,
}

/// The benchmark's results. This is `rediscovery.json`, and the output of `--json`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Score {
    /// The CPU seconds within which a case must appear.
    pub budget_seconds: f64,
    /// How many did.
    pub rediscovered: usize,
    /// Each case: the soonest first, and then those that never appeared.
    pub cases: Vec<CaseScore>,
    /// The campaigns that were scored.
    pub campaigns: Vec<CampaignScore>,
}

/// What became of one case.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CaseScore {
    /// Its name.
    pub name: String,
    /// Its title.
    pub title: String,
    /// Whether it was found.
    pub status: CaseStatus,
    /// Whether the known list has a key for it. If not, no finding can count as it.
    pub has_keys: bool,
    /// Its earliest appearance in a bad compiler.
    pub first: Option<Appearance>,
}

/// Whether a case was found.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::Display,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum CaseStatus {
    /// Within the budget.
    Found,
    /// Only after it.
    Late,
    /// Never, though a campaign could have.
    Missed,
    /// No campaign ran on a bad compiler with its language, GPU and flags.
    Untried,
}

/// A finding as it first appeared in one compiler.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Appearance {
    /// The finding's id.
    pub id: String,
    /// Its title.
    pub title: String,
    /// Whether it is surely a bug.
    pub class: Class,
    /// Its folder.
    pub path: PathBuf,
    /// The campaign's seed.
    pub seed: u64,
    /// Where and when.
    #[serde(flatten)]
    pub seen: FirstSeen,
}

/// A campaign in brief.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CampaignScore {
    /// Its folder.
    pub path: PathBuf,
    /// Its seed.
    pub seed: u64,
    /// The names of its compilers.
    pub compilers: Vec<String>,
    /// Its flags.
    pub flags: Vec<String>,
    /// How it was steered.
    pub steering: Steering,
    /// How many kernels it generated.
    pub kernels: u64,
    /// Its CPU time.
    pub cpu_seconds: f64,
    /// The findings that the known list does not label. One may be a missed case under a new key.
    pub unlabelled: Vec<Appearance>,
}

/// An appearance, with what the known list makes of it.
struct Labelled {
    appearance: Appearance,
    compiler: Candidate,
    bug: Option<String>,
}

impl FinishedCampaign {
    /// Every campaign at or under `path`.
    pub fn under(path: &Path) -> Result<Vec<Self>> {
        let advice = "Name the folder that `wavesmith run` or `wavesmith rediscover` wrote.";
        let files = files_named(Summary::FILE, path, advice)?;
        let read = |file: &PathBuf| {
            let summary = Summary::read(file)?;
            Ok(Self { folder: file.parent().unwrap_or(path).into(), summary })
        };
        files.iter().map(read).collect()
    }

    fn candidate(&self, CompilerRecord { name, major, .. }: &CompilerRecord) -> Candidate {
        let own = self.summary.configurations.iter().filter(|it| it.compiler == *name);
        let mut langs: Vec<Lang> = own.map(|it| it.lang).collect();
        // A bug of the compiler itself is the same bug when a header is in the way.
        langs.extend(langs.contains(&Lang::HipApi).then_some(Lang::Hip));
        Candidate { name: name.clone(), major: *major, langs }
    }

    fn could_find(&self, case: &KnownCase) -> bool {
        let Summary { compilers, configurations, flags, steering, .. } = &self.summary;
        let has_gpu = configurations.iter().any(|it| match case.gpu {
            Some(gpu) => gpu == Gpu { arch: it.arch, wave: it.wave },
            None => Arch::DEFAULTS.contains(&it.arch),
        });
        let asked: Vec<&str> = steering.axes.iter().flat_map(|it| it.flags()).collect();
        has_gpu
            && case.flags.iter().all(|it| flags.contains(it) || asked.contains(&it.as_str()))
            && compilers.iter().any(|it| case.is_in(&self.candidate(it)))
    }

    fn labelled(&self, known: &KnownList) -> Vec<Labelled> {
        // Only a campaign can run the tests that need a compiler, so its own labels count too.
        let is_listed = |label: &Label| known.entries().iter().any(|it| it.name == label.name);
        let mut all = Vec::new();
        for compiler in &self.summary.compilers {
            for entry in &self.summary.findings {
                let seen = entry.first_seen.iter().find(|it| it.compiler == compiler.name);
                let Some(seen) = seen else { continue };
                all.push(Labelled {
                    appearance: Appearance {
                        id: entry.id.clone(),
                        title: entry.title.clone(),
                        class: entry.class,
                        path: finding_folder(&self.folder, &entry.id),
                        seed: self.summary.seed,
                        seen: seen.clone(),
                    },
                    compiler: self.candidate(compiler),
                    bug: known
                        .label(&entry.key, compiler.major)
                        .or(entry.known.clone().filter(is_listed))
                        .map(|it| it.name),
                });
            }
        }
        all
    }

    fn brief(&self, labelled: Vec<Labelled>) -> CampaignScore {
        let Summary { seed, compilers, flags, steering, kernels, cpu_seconds, .. } = &self.summary;
        let unlabelled = labelled.into_iter().filter(|it| it.bug.is_none());
        CampaignScore {
            path: self.folder.clone(),
            seed: *seed,
            compilers: compilers.iter().map(|it| it.name.clone()).collect(),
            flags: flags.clone(),
            steering: steering.clone(),
            kernels: *kernels,
            cpu_seconds: cpu_seconds.total(),
            unlabelled: unlabelled.map(|it| it.appearance).collect(),
        }
    }
}

impl Stored for Score {
    const FORMAT: u32 = 1;
    const KIND: &str = "rediscovery score";
}

impl Score {
    /// Its file's name in the benchmark's folder.
    pub const FILE: &str = "rediscovery.json";

    /// A case is credited to whichever campaign on one of its bad compilers found it soonest.
    pub fn new(
        cases: &[KnownCase],
        campaigns: &[FinishedCampaign],
        known: &KnownList,
        budget: Duration,
    ) -> Self {
        let labelled: Vec<_> = campaigns.iter().map(|it| it.labelled(known)).collect();
        let budget_seconds = budget.as_secs_f64();
        let score = |case: &KnownCase| {
            let own = labelled.iter().flatten().filter(|it| it.bug.as_ref() == Some(&case.name));
            let own = own.filter(|it| case.is_in(&it.compiler)).map(|it| &it.appearance);
            let first = own.min_by(|a, b| a.seen.cpu_seconds.total_cmp(&b.seen.cpu_seconds));
            let mut bugs = known.entries().iter();
            CaseScore {
                name: case.name.clone(),
                title: case.title.clone(),
                status: match first {
                    Some(it) if it.seen.cpu_seconds <= budget_seconds => CaseStatus::Found,
                    Some(_) => CaseStatus::Late,
                    None if campaigns.iter().any(|it| it.could_find(case)) => CaseStatus::Missed,
                    None => CaseStatus::Untried,
                },
                has_keys: bugs.any(|it| it.name == case.name && it.tests().next().is_some()),
                first: first.cloned(),
            }
        };
        let mut cases: Vec<CaseScore> = cases.iter().map(score).collect();
        let seconds = |it: &CaseScore| it.first.as_ref().map_or(0.0, |it| it.seen.cpu_seconds);
        cases.sort_by(|a, b| a.status.cmp(&b.status).then(seconds(a).total_cmp(&seconds(b))));
        Self {
            budget_seconds,
            rediscovered: cases.iter().filter(|it| it.status == CaseStatus::Found).count(),
            cases,
            campaigns: campaigns.iter().zip(labelled).map(|(it, all)| it.brief(all)).collect(),
        }
    }

    /// Whether the case called `name` appeared within the budget.
    pub fn has_found(&self, name: &str) -> bool {
        self.cases.iter().any(|it| it.name == name && it.status == CaseStatus::Found)
    }

    /// Writes it into `folder`.
    pub fn save(&self, folder: &Path) -> Result<()> {
        let file = folder.join(Self::FILE);
        Self::ensure_replaceable(&file)?;
        self.write(&file)
    }
}
