//! Tries the bugs of `corpus/bugs.toml` on every release and on the build of LLVM's main branch that
//! `WAVESMITH_CLANG_MAIN` names. It then rewrites their reports, `corpus/survey.json` and `docs/bugs.md`:
//! `cargo bench --bench bugs -- [NAME]...`.

use std::path::Path;

use anyhow::{Result, ensure};
use clap::Parser;
use wavesmith_measure::bugs::{Survey, Surveyor, descriptions, page};
use wavesmith_measure::causes::{Labels, main_branch};
use wavesmith_storage::Stored;
use wavesmith_triage::known::KnownList;

#[derive(Parser)]
struct Args {
    /// Survey only these bugs
    names: Vec<String>,
    /// Write the page from the last survey, without compiling anything
    #[arg(long, conflicts_with = "names")]
    page_only: bool,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> Result<()> {
    let Args { names, page_only, .. } = Args::parse();
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("../corpus");
    if !page_only {
        survey(&corpus, &names)?;
    }
    Ok(fs_err::write(corpus.join("../docs/bugs.md"), page(&corpus)?)?)
}

fn survey(corpus: &Path, names: &[String]) -> Result<()> {
    let (described, main) = (descriptions(corpus)?, main_branch()?);
    let unknown = Vec::from_iter(names.iter().filter(|it| !described.contains_key(*it)));
    ensure!(unknown.is_empty(), "bugs.toml does not describe {unknown:?}");
    let (file, version) = (corpus.join(Survey::FILE), main.version().text.clone());
    let mut survey = match names {
        [] => Survey { main: version.clone(), ..Survey::default() },
        _ => Survey::read(&file)?,
    };
    ensure!(survey.main == version, "the other bugs were tried on another main. Survey them all.");
    let mut known = KnownList::default();
    known.add(&corpus.join("known"))?;
    let (surveyor, Labels(labels)) = (Surveyor::new(main, known)?, Labels::load(corpus)?);
    for name in described.keys().filter(|it| names.is_empty() || names.contains(it)) {
        let reproducers = Vec::from_iter(labels.iter().filter(|it| it.bug == *name));
        let report = corpus.join("findings").join(name).join("report.md");
        match surveyor.survey(&reproducers, &report) {
            Ok(presence) => {
                println!("{name}: {}", serde_json::to_string(&presence)?);
                survey.bugs.insert(name.clone(), presence);
            }
            Err(error) => {
                println!("{name}: ERROR: {error:#}");
                survey.bugs.remove(name);
            }
        }
        survey.write(&file)?;
    }
    Ok(())
}
