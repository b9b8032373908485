//! Findings that have been seen before. They are data: one JSON file for each bug, embedded from
//! `corpus/known` or given by the user.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};
use wavesmith_storage::{Stored, cannot_list};

pub use crate::label::{Label, Status};
use crate::{Finding, Key};

/// One known bug.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Known {
    /// A short name.
    pub name: String,
    /// What is wrong, in a line.
    pub title: String,
    /// Its public reports, if any were found.
    pub links: Vec<String>,
    /// What has become of it.
    pub status: Status,
    /// The major versions of clang in which it has been seen.
    pub affected: Vec<u32>,
    /// The keys under which it shows.
    pub keys: Vec<Key>,
    /// Keys that it also shows under with any further operations. That suits a fault in one rare
    /// operation: a reduced kernel keeps that only if it matters, and keeps whatever else happens
    /// to use its result.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub cores: Vec<Key>,
    /// Any other fields of its file, such as a user's notes, which saving it must not lose.
    #[serde(flatten, deserialize_with = "without_format")]
    pub others: Map<String, Value>,
}

fn without_format<'de, D: Deserializer<'de>>(from: D) -> Result<Map<String, Value>, D::Error> {
    let mut fields = Map::deserialize(from)?;
    fields.remove("format");
    Ok(fields)
}

impl Stored for Known {
    const FORMAT: u32 = 1;
    const KIND: &str = "well-formed known bug";
}

impl Known {
    /// The bug in a file, or those in a folder's JSON files, each with its file.
    pub fn load_all(path: &Path) -> Result<Vec<(PathBuf, Self)>> {
        let mut all = Vec::new();
        for entry in walkdir::WalkDir::new(path).max_depth(1).sort_by_file_name() {
            let entry = entry.map_err(cannot_list)?;
            let is_json =
                entry.path().extension().is_some_and(|it| it.eq_ignore_ascii_case("json"));
            if !entry.path().is_dir() && (entry.depth() == 0 || is_json) {
                let known = Self::read(entry.path())?;
                all.push((entry.into_path(), known));
            }
        }
        Ok(all)
    }

    /// Adds `finding` to the bug called `name` in `folder`, or starts a new bug. Returns the bug and
    /// the file in which to save it.
    pub fn with_finding(folder: &Path, name: &str, finding: &Finding) -> Result<(PathBuf, Self)> {
        ensure!(
            finding.key.names_cause() || finding.reduced,
            "until it is reduced, this finding looks like any other wrong value. Run `wavesmith reduce` on it first."
        );
        let is_plain =
            !name.is_empty() && name.chars().all(|it| it.is_alphanumeric() || "-_".contains(it));
        ensure!(is_plain, "`{name}` cannot name a file. Use letters, digits, - and _.");
        let own = folder.is_dir().then(|| Self::load_all(folder)).transpose()?.unwrap_or_default();
        let (file, mut known) = match own.into_iter().rfind(|(_, it)| it.name == name) {
            Some(existing) => existing,
            None => {
                let file = folder.join(format!("{name}.json"));
                ensure!(
                    !file.exists(),
                    "{} holds another bug. Choose another --name.",
                    file.display()
                );
                // The file will replace a built-in bug of the same name, so it starts as a copy.
                let built_in = KnownList::built_in()?.0.into_iter().find(|it| it.name == name);
                (file, built_in.unwrap_or_else(|| Self::new(name, &finding.title)))
            }
        };
        append_new(&mut known.keys, [finding.key.clone()]);
        known.add_details(Vec::new(), vec![finding.compiler.major]);
        Ok((file, known))
    }

    fn new(name: &str, title: &str) -> Self {
        let (links, affected, keys, cores, others) = Default::default();
        let (name, title) = (name.into(), title.into());
        Self { name, title, links, status: Status::Open, affected, keys, cores, others }
    }

    /// Adds links to public reports, and major versions of clang that have the bug.
    pub fn add_details(&mut self, links: Vec<String>, affected: Vec<u32>) {
        append_new(&mut self.links, links);
        append_new(&mut self.affected, affected);
        self.affected.sort_unstable();
    }

    /// Its label for a finding with this key, in a clang of this major version.
    pub(crate) fn label(&self, key: &Key, major: u32) -> Option<Label> {
        // A bug cannot explain a compiler from before it began.
        let began = self.affected.iter().min().is_none_or(|&first| first <= major);
        let matches = self.keys.iter().any(|it| key.matches(it))
            || self.cores.iter().any(|it| key.extends(it));
        let returned = self.status == Status::Fixed && !self.affected.contains(&major);
        (began && matches).then(|| Label {
            name: self.name.clone(),
            status: self.status,
            links: self.links.clone(),
            returned,
            evidence: String::new(),
        })
    }
}

/// Appends the items that are new, and keeps the order that the file's author chose.
fn append_new<T: PartialEq>(items: &mut Vec<T>, more: impl IntoIterator<Item = T>) {
    for item in more {
        if !items.contains(&item) {
            items.push(item);
        }
    }
}

/// The known bugs.
#[derive(Clone, Debug, Default)]
pub struct KnownList(Vec<Known>);

impl KnownList {
    /// Those that come with wavesmith.
    pub fn built_in() -> Result<Self> {
        let parse = |file: &wavesmith_corpus::File| {
            Known::parse(&String::from_utf8_lossy(file.contents()))
                .with_context(|| format!("cannot read the built-in {}", file.path().display()))
        };
        wavesmith_corpus::KNOWN.files().map(parse).collect::<Result<_>>().map(Self)
    }

    /// Adds the bug in a file, or those in a folder's JSON files. Each replaces any of its name.
    pub fn add(&mut self, path: &Path) -> Result<()> {
        for (_, known) in Known::load_all(path)? {
            self.0.retain(|it| it.name != known.name);
            self.0.push(known);
        }
        Ok(())
    }

    /// The bugs.
    pub fn entries(&self) -> &[Known] {
        &self.0
    }

    /// The label of the bug that `key` belongs to in a clang of this major version. One that
    /// explains the key comes before one that would have returned.
    pub fn label(&self, key: &Key, major: u32) -> Option<Label> {
        self.0.iter().filter_map(|it| it.label(key, major)).min_by_key(|it| it.returned)
    }

    /// Labels `finding`.
    pub fn apply(&self, finding: &mut Finding) {
        finding.known = self.label(&finding.key, finding.compiler.major);
    }
}
