//! Writes `docs/bugs.md`.

use std::fmt::Write;
use std::path::Path;

use anyhow::{Context, Result};
use wavesmith_gpu::Arch;
use wavesmith_report::release_ranges;
use wavesmith_runner::Outcome;
use wavesmith_storage::Stored;
use wavesmith_toolchain::Lang;
use wavesmith_triage::known::{Known, KnownList};

use super::{Description, Harm, Presence, Survey, descriptions};

/// The sections of the page, in their order.
#[derive(Clone, Copy, PartialEq, Eq, strum::Display, strum::VariantArray)]
enum Section {
    #[strum(to_string = "Miscompiles on main")]
    Miscompiles,
    #[strum(to_string = "Crashes on main")]
    Crashes,
    #[strum(to_string = "Bugs in the newest DPC++")]
    Dpcpp,
    #[strum(to_string = "Live bugs that are harmless, disputed or perhaps duplicates")]
    Doubtful,
    #[strum(to_string = "Bugs in HIP's headers")]
    Headers,
    #[strum(to_string = "Bugs whose reproducers pass on main, or have no verdict there")]
    Gone,
}

struct Row<'a> {
    known: &'a Known,
    description: &'a Description,
    presence: &'a Presence,
}

impl Row<'_> {
    fn section(&self) -> Section {
        match (self.presence.lang, self.description.harm) {
            (Lang::HipApi, _) => Section::Headers,
            _ if !self.presence.is_live() => Section::Gone,
            (_, Harm::Doubtful) => Section::Doubtful,
            (Lang::Sycl, _) => Section::Dpcpp,
            (Lang::Hip, Harm::Miscompile) => Section::Miscompiles,
            (Lang::Hip, Harm::Crash) => Section::Crashes,
        }
    }

    fn is_counted(&self) -> bool {
        matches!(self.section(), Section::Miscompiles | Section::Crashes | Section::Dpcpp)
    }

    fn cells(&self) -> [String; 7] {
        let Self { known: Known { name, links, .. }, description, presence } = self;
        let gpus = match presence.gpus == Arch::EMULATED {
            true => "all".into(),
            false => Vec::from_iter(presence.gpus.iter().map(Arch::name)).join(", "),
        };
        let main = match presence.main {
            Some(Outcome::Fails) => "fails",
            Some(Outcome::Passes) => "passes",
            Some(Outcome::Inconclusive(_)) => "no verdict",
            None => "",
        };
        let link = |url: &String| format!("[{}]({url})", url.rsplit('/').next().unwrap_or(url));
        [
            format!("[`{name}`](../corpus/findings/{name}/report.md)"),
            description.summary.replace('|', r"\|"),
            description.area.map(|it| it.to_string()).unwrap_or_default(),
            gpus,
            release_ranges(|it| presence.releases.iter().any(|own| own == it)).unwrap_or_default(),
            main.into(),
            Vec::from_iter(links.iter().map(link)).join(", "),
        ]
    }
}

/// The page for the folder `corpus`.
pub fn page(corpus: &Path) -> Result<String> {
    let (descriptions, survey) = (descriptions(corpus)?, Survey::read(&corpus.join(Survey::FILE))?);
    let mut known = KnownList::default();
    known.add(&corpus.join("known"))?;
    let mut rows = Vec::new();
    for (name, description) in &descriptions {
        let known = known.entries().iter().find(|it| it.name == *name);
        rows.push(Row {
            known: known.with_context(|| format!("{name} is not a known bug"))?,
            description,
            presence: survey
                .bugs
                .get(name)
                .with_context(|| format!("{name} has not been surveyed"))?,
        });
    }
    let counted = |has: fn(&Description) -> bool| {
        rows.iter().filter(|it| it.is_counted() && has(it.description)).count()
    };
    let mut page = format!(
        include_str!("introduction.md"),
        all = counted(|_| true),
        miscompiles = counted(|it| it.harm == Harm::Miscompile),
        crashes = counted(|it| it.harm == Harm::Crash),
        in_areas = counted(|it| it.area.is_some()),
        main = survey.main,
    );
    for &section in <Section as strum::VariantArray>::VARIANTS {
        writeln!(page, "\n## {section}\n")?;
        writeln!(page, "| Bug | What goes wrong | Area | GPUs | Releases | Main | Upstream |")?;
        writeln!(page, "|---|---|---|---|---|---|---|")?;
        for row in rows.iter().filter(|it| it.section() == section) {
            writeln!(page, "| {} |", row.cells().join(" | "))?;
        }
    }
    Ok(page)
}

#[cfg(test)]
mod tests {
    use wavesmith_triage::known::Status;

    use super::*;

    fn corpus() -> std::path::PathBuf {
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../corpus")
    }

    #[test]
    fn the_manual_has_the_page_that_the_corpus_gives() {
        let stored = fs_err::read_to_string(corpus().join("../docs/bugs.md")).unwrap();
        assert!(
            stored == page(&corpus()).unwrap(),
            "run `cargo bench --bench bugs -- --page-only`"
        );
    }

    #[test]
    fn each_surveyed_bug_has_a_report_and_is_open_while_main_has_it() {
        let Survey { bugs, .. } = Survey::read(&corpus().join(Survey::FILE)).unwrap();
        let known = KnownList::built_in().unwrap();
        for (name, presence) in bugs {
            assert!(corpus().join("findings").join(&name).join("report.md").is_file(), "{name}");
            let status = known.entries().iter().find(|it| it.name == name).map(|it| it.status);
            assert!(
                presence.main != Some(Outcome::Fails) || status == Some(Status::Open),
                "{name}"
            );
        }
    }
}
