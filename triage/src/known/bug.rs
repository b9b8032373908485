//! One known bug. This is a file of `corpus/known`, or one that `wavesmith known add` wrote.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use regex::regex;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};
use wavesmith_storage::{Stored, cannot_list};

use super::Test;
use crate::label::{Label, Status};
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
    /// Tests that show a finding to be this bug. One that passes is enough.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub cause_tests: Vec<Test>,
    /// The keys under which it has shown. One that has a message or a cure serves as a test. One that
    /// lists operations can only show a resemblance.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub keys: Vec<Key>,
    /// More lists of operations, from release 0.1.0.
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

    /// Those that come with wavesmith.
    pub(super) fn built_in() -> Result<Vec<Self>> {
        let parse = |file: &wavesmith_corpus::File| {
            Self::parse(&String::from_utf8_lossy(file.contents()))
                .with_context(|| format!("cannot read the built-in {}", file.path().display()))
        };
        wavesmith_corpus::KNOWN.files().map(parse).collect()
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
                let built_in = Self::built_in()?.into_iter().find(|it| it.name == name);
                (file, built_in.unwrap_or_else(|| Self::new(name, &finding.title)))
            }
        };
        match finding.key.names_cause() {
            true => append_new(&mut known.keys, [finding.key.clone()]),
            false => append_new(&mut known.cause_tests, [Test::of_finding(finding)]),
        }
        known.add_details(Vec::new(), vec![finding.compiler.major]);
        Ok((file, known))
    }

    fn new(name: &str, title: &str) -> Self {
        let (links, affected, cause_tests, keys, cores, others) = Default::default();
        let (name, title) = (name.into(), title.into());
        Self {
            name,
            title,
            links,
            status: Status::Open,
            affected,
            cause_tests,
            keys,
            cores,
            others,
        }
    }

    /// Adds links to public reports, and major versions of clang that have the bug.
    pub fn add_details(&mut self, links: Vec<String>, affected: Vec<u32>) {
        append_new(&mut self.links, links);
        append_new(&mut self.affected, affected);
        self.affected.sort_unstable();
    }

    /// The tests of which a finding must pass one to be this bug.
    pub fn tests(&self) -> impl Iterator<Item = Cow<'_, Test>> {
        let of_keys = self.keys.iter().filter_map(Test::of_key).map(Cow::Owned);
        self.cause_tests.iter().map(Cow::Borrowed).chain(of_keys)
    }

    /// The id of its findings. A crash or a broken rule keeps the id that it has when it is not known.
    pub(super) fn id(&self) -> String {
        let own = self.keys.first().filter(|it| it.names_cause());
        own.map_or_else(|| regex!(r"[^\w-]|^$").replace_all(&self.name, "-").into(), Key::id)
    }

    /// Whether it had begun by this major version of clang, and so can explain a finding there.
    pub(super) fn has_begun(&self, major: u32) -> bool {
        self.affected.iter().min().is_none_or(|&first| first <= major)
    }

    /// Whether it was fixed before this major version of clang.
    pub(super) fn is_fixed_in(&self, major: u32) -> bool {
        self.status == Status::Fixed && !self.affected.contains(&major)
    }

    /// Its label for a finding in a clang of this major version.
    pub(super) fn label(&self, major: u32, evidence: String) -> Label {
        let (name, links) = (self.name.clone(), self.links.clone());
        Label { name, status: self.status, links, returned: self.is_fixed_in(major), evidence }
    }

    /// Whether one of its keys lists mostly `operations` that a kernel with this `key` has too.
    pub(super) fn has_operations_like(&self, key: &Key, operations: &BTreeSet<String>) -> bool {
        let alike = self.keys.iter().chain(&self.cores).filter(|it| it.stage == key.stage);
        let mut lists = alike.filter_map(|it| it.operations.as_ref());
        lists.any(|it| 2 * it.intersection(operations).count() >= it.len().max(1))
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
