//! Reads and writes the JSON files that wavesmith keeps. Each states the version of its format.

use std::fs::Permissions;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use walkdir::{DirEntry, WalkDir};

const MAX_FILE_SIZE: u64 = 64 << 20;

/// The prefix of the temporary file to which [`replace`] writes.
const DRAFT: &str = ".wavesmith-draft";

/// The subfolder in which a campaign or a finding keeps its earlier contents.
const EARLIER: &str = "earlier";
/// The subfolder in which a campaign keeps a copy of its corpus as it was at the start.
pub const FROZEN_CORPUS: &str = "frozen-corpus";
/// The subfolder in which a guided campaign keeps the kernels that reached new blocks of the compiler.
pub const COVERAGE_CORPUS: &str = "coverage-corpus";

/// The subfolder of a campaign that holds one folder for each finding.
pub const FINDINGS: &str = "findings";

/// The folder of the finding `id` in a campaign's folder.
pub fn finding_folder(campaign: &Path, id: &str) -> PathBuf {
    campaign.join(FINDINGS).join(id)
}

/// Whether both paths lead to the same existing folder.
pub fn is_same_folder(one: &Path, other: &Path) -> bool {
    one.canonicalize().is_ok_and(|one| other.canonicalize().is_ok_and(|other| one == other))
}

/// A type that is stored as a JSON file, with a `format` field added to its own.
pub trait Stored: Serialize + DeserializeOwned {
    /// The version that this release writes, and the newest that it reads.
    const FORMAT: u32;
    /// What error messages call such a file.
    const KIND: &str;
    /// Whether the JSON is indented for people to read.
    const IS_INDENTED: bool = true;

    /// Parses the text of such a file. A newer format is an error that says to upgrade.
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

    /// Reads and parses the file at `path`.
    fn read(path: &Path) -> Result<Self> {
        let (size, name) = (fs_err::metadata(path)?.len(), path.display());
        ensure!(size <= MAX_FILE_SIZE, "{name} is over the limit of {} MiB", MAX_FILE_SIZE >> 20);
        Self::parse(&fs_err::read_to_string(path)?).with_context(|| format!("cannot read {name}"))
    }

    /// The text of the file.
    fn to_json(&self) -> Result<String> {
        #[derive(Serialize)]
        struct Versioned<'a, T> {
            format: u32,
            #[serde(flatten)]
            contents: &'a T,
        }
        let write =
            if Self::IS_INDENTED { serde_json::to_string_pretty } else { serde_json::to_string };
        Ok(write(&Versioned { format: Self::FORMAT, contents: self })? + "\n")
    }

    /// Writes the file with [`replace`].
    fn write(&self, path: &Path) -> Result<()> {
        replace(path, self.to_json()?.as_bytes())
    }

    /// Fails if `path` exists and is anything but a file of this kind.
    fn ensure_replaceable(path: &Path) -> Result<()> {
        let context = || format!("{} would be overwritten", path.display());
        is_taken(path).then(|| Self::read(path)).transpose().map(drop).with_context(context)
    }
}

/// Replaces a file atomically, so that a kill, a full disk or a power cut leaves the old one or the
/// new. A link to the file stays a link, and the file keeps its permissions.
pub fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || {
        let file = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let old = file.metadata().ok();
        if old.as_ref().is_some_and(|it| !it.is_file()) {
            // A device or a pipe is written to, and must not be replaced.
            return std::fs::write(file, bytes);
        }
        let mut draft = tempfile::Builder::new()
            .prefix(DRAFT)
            .permissions(Permissions::from_mode(0o666))
            .tempfile_in(file.parent().unwrap_or(&file))?;
        if let Some(old) = old {
            // A file system without permissions has none to keep.
            let _ = draft.as_file().set_permissions(old.permissions());
        }
        draft.write_all(bytes)?;
        draft.as_file().sync_data()?;
        draft.persist(file).map(drop).map_err(|it| it.error)
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// Whether `path` exists, counting a dangling link as existing.
pub fn is_taken(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

/// Moves the entries of `folder` with these `names`, in order, to the first free `earlier/N` in it.
pub fn set_aside(folder: &Path, names: &[impl AsRef<Path>]) -> Result<()> {
    let mut places = (1u64..).map(|number| folder.join(EARLIER).join(number.to_string()));
    let place = places.find(|it| !is_taken(it)).unwrap_or_default();
    names.iter().try_for_each(|name| {
        let target = place.join(name);
        fs_err::create_dir_all(target.parent().unwrap_or(&place))?;
        Ok(fs_err::rename(folder.join(name), target)?)
    })
}

/// Every file called `name` under `path`, in the order of their paths, or `path` if it is a file.
/// If there is none, the error ends with `advice`.
pub fn files_named(name: &str, path: &Path, advice: &str) -> Result<Vec<PathBuf>> {
    let mut files = files_under(path)?;
    files.retain(|it| it == path || it.ends_with(name));
    ensure!(!files.is_empty(), "{} holds no {name}. {advice}", path.display());
    Ok(files)
}

/// Every file at or under `path`, in the order of their paths. A campaign's earlier contents and its
/// corpora are not among its results, and are left out.
pub fn files_under(path: &Path) -> Result<Vec<PathBuf>> {
    let is_set_aside = |it: &DirEntry| {
        it.depth() > 0
            && [EARLIER, FROZEN_CORPUS, COVERAGE_CORPUS].iter().any(|name| it.file_name() == *name)
    };
    let mut files = Vec::new();
    let entries = WalkDir::new(path).sort_by_file_name().into_iter();
    for entry in entries.filter_entry(|it| !is_set_aside(it)) {
        let entry = entry.map_err(cannot_list)?;
        if !entry.path().is_dir() {
            files.push(entry.into_path());
        }
    }
    Ok(files)
}

/// The error for a folder that cannot be walked, with its path and the cause.
pub fn cannot_list(error: walkdir::Error) -> anyhow::Error {
    let path = error.path().unwrap_or(Path::new("")).display().to_string();
    anyhow::Error::from(error.into_io_error().unwrap_or(std::io::ErrorKind::Other.into()))
        .context(format!("cannot read {path}"))
}

/// The first sixteen hexadecimal digits of the SHA-256 of `bytes`.
pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    format!("{:x}", Sha256::digest(bytes))[..16].into()
}
