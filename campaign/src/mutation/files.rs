//! The files of IR that a campaign mutates. They are loaded at the start, so later changes to them do
//! not matter, but a compiler reads each one only when it is first drawn.

use std::path::Path;
use std::sync::OnceLock;

use anyhow::{Result, bail, ensure};
use rand::Rng;
use wavesmith_mutator::{SeedFile, count_definitions};
use wavesmith_runner::source::Source;
use wavesmith_runner::{Builder, Matrix};
use wavesmith_storage::{digest, files_under};
use wavesmith_toolchain::OptLevel;

/// The `.ll` files under a path.
pub(crate) struct Files {
    /// Those that define a function, in the order of their paths.
    files: Vec<File>,
    /// Each file's position in `files`, once for each share that it has of the draws.
    shares: Vec<usize>,
    /// A sentence for each file that could not be loaded.
    pub unreadable: Vec<String>,
    /// The oldest compiler, because the others can read what it prints.
    reader: Builder,
}

pub(super) struct File {
    pub source: Source,
    /// The error says why it has no seeds.
    seeds: OnceLock<Result<SeedFile, String>>,
}

impl Files {
    /// It is an error if no file is valid IR that defines a function.
    pub(crate) fn load(path: &Path, matrix: &Matrix) -> Result<Self> {
        let mut paths = files_under(path)?;
        paths.retain(|it| it.extension().is_some_and(|it| it.eq_ignore_ascii_case("ll")));
        let name = path.display();
        ensure!(
            !paths.is_empty(),
            "there is no .ll file at {name}. Give --mutate LLVM IR as text."
        );
        let (mut files, mut shares, mut unreadable) = (Vec::new(), Vec::new(), Vec::new());
        for path in paths {
            match Source::load(&path, &[]) {
                Ok(source) => {
                    // A file of hundreds of functions mostly repeats a few with small changes.
                    let share = count_definitions(&source.text).isqrt();
                    shares.extend(std::iter::repeat_n(files.len(), share));
                    files.extend((share > 0).then(|| File { source, seeds: OnceLock::new() }));
                }
                Err(error) => unreadable.push(format!("A file was not mutated: {error:#}.")),
            }
        }
        let builders = matrix.builders(&matrix.axes().configs(OptLevel::O2));
        let Some(mut reader) = builders.into_iter().min_by_key(|it| it.compiler.version().major)
        else {
            bail!("--mutate needs a compiler.");
        };
        reader.config.flags.clear();
        let loaded = Self { files, shares, unreadable, reader };
        let mut first_problem = loaded.unreadable.first().cloned();
        for file in &loaded.files {
            match loaded.seeds_of(file)? {
                Ok(_) => return Ok(loaded),
                Err(problem) => first_problem = first_problem.or(Some(format!("{problem}."))),
            }
        }
        let problem = first_problem.unwrap_or("No file defines a function.".into());
        bail!("there is nothing to mutate at {name}. {problem}")
    }

    pub(crate) fn count(&self) -> usize {
        self.files.len()
    }

    /// It depends on the order and the contents of the files, but not on where they are.
    pub(crate) fn digest(&self) -> String {
        digest(String::from_iter(self.files.iter().map(|it| digest(&it.source.text))))
    }

    /// The release of LLVM that every compiler of the campaign has reached.
    pub(super) fn release(&self) -> u32 {
        self.reader.compiler.version().major
    }

    pub(super) fn draw(&self, rng: &mut impl Rng) -> &File {
        &self.files[self.shares[rng.random_range(0..self.shares.len())]]
    }

    /// The file as the compiler prints it, or a sentence that says why it has no seeds.
    pub(super) fn seeds_of<'a>(&self, file: &'a File) -> Result<&'a Result<SeedFile, String>> {
        if let Some(known) = file.seeds.get() {
            return Ok(known);
        }
        let (Builder { compiler, config, .. }, source) = (&self.reader, &file.source);
        let seeds = match compiler.read_ir(&source.text, config)? {
            Ok(ir) => match SeedFile::parse(&ir) {
                Ok(it) if it.functions().is_empty() => Err(format!("{source} defines no function")),
                parsed => parsed.map_err(|error| format!("{source} cannot be read: {error}")),
            },
            Err(it) => Err(format!("{} refuses {source}: {}", compiler.name(), it.headline)),
        };
        Ok(file.seeds.get_or_init(|| seeds))
    }
}
