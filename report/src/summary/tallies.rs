//! A campaign's counts of verdicts.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};
use wavesmith_oracle::{Oracle, Verdict};
use wavesmith_runner::{Builder, Steering};
use wavesmith_toolchain::{Arch, FpAtomics, Host, Lang, WaveSize};

/// The counts for one compiler, language, architecture, wave size, host and mode of atomics.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ConfigurationTally {
    /// The compiler's name.
    pub compiler: String,
    /// The language.
    pub lang: Lang,
    /// The GPU.
    pub arch: Arch,
    /// The lanes in a wave.
    #[serde(default)]
    pub wave: WaveSize,
    /// The host.
    pub host: Host,
    /// The mode of floating-point atomics.
    pub fp_atomics: FpAtomics,
    /// The kernels checked.
    pub checked: u64,
    /// Those that some oracle could not check.
    pub inconclusive: u64,
    /// The counts for each oracle.
    pub oracles: BTreeMap<Oracle, OracleTally>,
}

/// The kernels that did not pass one oracle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct OracleTally {
    /// Those in which it found a fault, disputed or not.
    pub failed: u64,
    /// Those that it could not check.
    pub inconclusive: u64,
}

/// One reason for inconclusive checks.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct InconclusiveReason {
    /// The reason, such as an unknown instruction.
    pub reason: String,
    /// The number of builds that it affected.
    pub count: u64,
    /// The index of the first kernel among them.
    pub first_kernel: u64,
}

impl ConfigurationTally {
    /// Empty counts for the oracles that `steering` selects.
    pub fn new(Builder { compiler, config, .. }: &Builder, steering: &Steering) -> Self {
        Self {
            compiler: compiler.name().into(),
            lang: config.lang,
            arch: config.arch,
            wave: config.wave,
            host: config.host,
            fp_atomics: config.fp_atomics,
            checked: 0,
            inconclusive: 0,
            oracles: steering.enabled_oracles().map(|it| (it, OracleTally::default())).collect(),
        }
    }

    /// Whether it counts the kernels of this builder.
    pub fn covers(&self, Builder { compiler, config, .. }: &Builder) -> bool {
        (&*self.compiler, self.lang, self.arch, self.wave, self.host, self.fp_atomics)
            == (
                compiler.name(),
                config.lang,
                config.arch,
                config.wave,
                config.host,
                config.fp_atomics,
            )
    }

    /// What a table shows for `oracle`: the kernels that failed it, and any that it could not check.
    pub fn cell(&self, oracle: Oracle) -> String {
        let OracleTally { failed, inconclusive } =
            self.oracles.get(&oracle).copied().unwrap_or_default();
        let checks_machine_code = self.arch.is_emulated() || !oracle.executes();
        match (checks_machine_code, failed, inconclusive) {
            _ if self.checked == 0 => "n/a".into(),
            (false, 0, _) => "n/a".into(),
            (false, ..) => format!("{failed} in IR"),
            (true, _, 0) => failed.to_string(),
            (true, ..) => format!("{failed} ({inconclusive}?)"),
        }
    }

    /// Counts one kernel.
    pub fn count(&mut self, verdict: &Verdict) {
        self.checked += 1;
        self.inconclusive += u64::from(verdict.inconclusive().next().is_some());
        for (oracle, tally) in &mut self.oracles {
            tally.failed += u64::from(verdict.symptoms.iter().any(|it| it.oracle == *oracle));
            tally.inconclusive +=
                u64::from(verdict.inconclusive().any(|it| it.oracles.contains(oracle)));
        }
    }

    pub(super) fn absorb(&mut self, other: &Self) {
        self.checked += other.checked;
        self.inconclusive += other.inconclusive;
        for (ours, theirs) in self.oracles.values_mut().zip(other.oracles.values()) {
            ours.failed += theirs.failed;
            ours.inconclusive += theirs.inconclusive;
        }
    }
}

impl fmt::Display for ConfigurationTally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { compiler, lang, arch, wave, host, fp_atomics, .. } = self;
        write!(f, "{compiler} {lang} {} {host} {fp_atomics}", arch.in_waves_of(*wave))
    }
}

impl InconclusiveReason {
    /// Adds it to `tallies`, which stay in order.
    pub fn add_to(self, tallies: &mut Vec<Self>) {
        match tallies.iter_mut().find(|it| it.reason == self.reason) {
            Some(same) => {
                same.count += self.count;
                same.first_kernel = same.first_kernel.min(self.first_kernel);
            }
            None => tallies.push(self),
        }
        tallies.sort_by_cached_key(|it| (Reverse(it.count), it.reason.clone()));
    }
}
