//! Reads and writes the JSON files that wavesmith keeps. Each states the version of its format.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

const LARGEST_FILE: u64 = 64 << 20;

/// A kind of file. Its JSON has a `format` field beside its own.
pub(crate) trait Stored: Serialize + DeserializeOwned {
    /// The version that this release writes, and the newest that it reads.
    const FORMAT: u32;
    /// What messages call it.
    const KIND: &str;

    fn parse(text: &str) -> Result<Self> {
        #[derive(Deserialize)]
        struct Header {
            format: u32,
        }
        let text = text.trim_start_matches('\u{feff}');
        let malformed = || format!("it is not a {}", Self::KIND);
        let Header { format } = serde_json::from_str(text).with_context(malformed)?;
        ensure!(
            (1..=Self::FORMAT).contains(&format),
            "it has format {format}, and this wavesmith reads up to {}. Upgrade wavesmith",
            Self::FORMAT
        );
        serde_json::from_str(text).with_context(malformed)
    }

    fn read(path: &Path) -> Result<Self> {
        let size = fs_err::metadata(path)?.len();
        ensure!(
            size <= LARGEST_FILE,
            "{} is over the limit of {} MiB",
            path.display(),
            LARGEST_FILE >> 20
        );
        Self::parse(&fs_err::read_to_string(path)?)
            .with_context(|| format!("cannot read {}", path.display()))
    }

    fn to_json(&self) -> Result<String> {
        #[derive(Serialize)]
        struct Versioned<'a, T> {
            format: u32,
            #[serde(flatten)]
            contents: &'a T,
        }
        Ok(serde_json::to_string_pretty(&Versioned { format: Self::FORMAT, contents: self })?
            + "\n")
    }

    /// Replaces the file in one step, so that a kill leaves the old one or the new.
    fn write(&self, path: &Path) -> Result<()> {
        let draft = path.with_extension("json.part");
        fs_err::File::create(&draft)?.write_all(self.to_json()?.as_bytes())?;
        Ok(fs_err::rename(draft, path)?)
    }
}

/// Every file called `name` under `path`, in the order of their paths, or `path` if it is a file.
pub(crate) fn files_named(name: &str, path: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in walkdir::WalkDir::new(path).sort_by_file_name() {
        let entry = entry.map_err(|error| anyhow::anyhow!("{error}"))?;
        if !entry.path().is_dir() && (entry.depth() == 0 || entry.file_name() == name) {
            files.push(entry.into_path());
        }
    }
    Ok(files)
}
