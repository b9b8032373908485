//! Identifies a compiler by the contents of its binary and of its LLVM and clang libraries.
//!
//! A rebuilt tree keeps its path and often its version, and in a shared-library build even its
//! binary. The files come to hundreds of megabytes, so each one's digest is remembered on disk
//! under its inode, size and time of change.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, BufReader};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};
use strum::VariantArray;

use crate::identity::Identity;
use crate::libraries::{bundled_libspirv, libspirv_for};
use crate::{Host, regex};

const DIGEST_DIGITS: usize = 64;
const FINGERPRINT_DIGITS: usize = 16;

/// The files that make up a compiler, as they were when it was found.
#[derive(Debug)]
pub(crate) struct Parts {
    parts: Vec<Part>,
    cache: DigestCache,
}

#[derive(Debug)]
struct Part {
    path: PathBuf,
    stamp: String,
    digest: String,
}

/// The folder of cached digests.
#[derive(Debug)]
pub(crate) struct DigestCache {
    pub folder: PathBuf,
    pub is_writable: bool,
}

impl Parts {
    pub(crate) fn of(identity: &Identity, cache: DigestCache) -> io::Result<Self> {
        let mut files = llvm_libraries(&identity.binary)?;
        // A wrapper script counts too, since it may add flags.
        files.extend([identity.path.clone(), identity.binary.clone()]);
        files.extend(identity.lld.clone());
        if identity.has_sycl {
            files.push(identity.binary.with_file_name("sycl-post-link"));
            files.extend(bundled_libspirv(identity.root()));
        }
        let part =
            |path: PathBuf| Ok(Part { stamp: stamp(&path)?, digest: cache.digest(&path)?, path });
        Ok(Self { parts: files.into_iter().map(part).collect::<io::Result<_>>()?, cache })
    }

    pub(crate) fn fingerprint(&self) -> String {
        let digests = BTreeSet::from_iter(self.parts.iter().map(|it| it.digest.as_str()));
        shortened(Sha256::new_with_prefix(String::from_iter(digests)))
    }

    pub(crate) fn paths(&self) -> impl Iterator<Item = &Path> {
        self.parts.iter().map(|it| it.path.as_path())
    }

    /// One of them that has gone or has other contents by now.
    pub(crate) fn changed(&self) -> Option<&Path> {
        let is_intact = |Part { path, stamp: before, digest }: &Part| {
            stamp(path).is_ok_and(|now| now == *before)
                || self.cache.digest(path).is_ok_and(|now| now == *digest)
        };
        self.parts.iter().find(|it| !is_intact(it)).map(|it| it.path.as_path())
    }
}

/// The fingerprint of a compiler that is given `libspirv`, and the one for Windows beside it, in
/// place of its own. A file that cannot be read adds nothing, since nothing compiles with it.
pub(crate) fn with_libspirv(own: &str, libspirv: &Path) -> String {
    let files = Host::VARIANTS.iter().map(|&it| libspirv_for(it, &libspirv.to_string_lossy()));
    let contents = files.filter_map(|it| fs::read(it).ok());
    shortened(contents.fold(Sha256::new_with_prefix(own), Sha256::chain_update))
}

fn shortened(hasher: Sha256) -> String {
    format!("{:x}", hasher.finalize())[..FINGERPRINT_DIGITS].into()
}

/// Asks the dynamic loader, as `ldd` does. A static binary prints its version instead.
fn llvm_libraries(binary: &Path) -> io::Result<Vec<PathBuf>> {
    let listing = duct::cmd!(binary, "--version")
        .env("LD_TRACE_LOADED_OBJECTS", "1")
        .stdin_null()
        .stderr_null()
        .read()?;
    let libraries = regex!(r"(?m)^\s*lib(?:LLVM|clang)\S* => (.+) \(0x").captures_iter(&listing);
    Ok(libraries.map(|library| library[1].into()).collect())
}

/// What changes whenever a file does.
fn stamp(path: &Path) -> io::Result<String> {
    let stat = path.metadata()?;
    let (device, inode, size) = (stat.dev(), stat.ino(), stat.len());
    Ok(format!("{device}-{inode}-{size}-{}.{}", stat.ctime(), stat.ctime_nsec()))
}

impl DigestCache {
    fn digest(&self, path: &Path) -> io::Result<String> {
        let entry = self.folder.join(stamp(path)?);
        // Another process may be half-way through writing the entry.
        if let Ok(digest) = fs::read_to_string(&entry)
            && digest.len() == DIGEST_DIGITS
        {
            return Ok(digest);
        }
        let mut hasher = Sha256::new();
        io::copy(&mut BufReader::with_capacity(1 << 20, File::open(path)?), &mut hasher)?;
        let digest = format!("{:x}", hasher.finalize());
        if self.is_writable {
            // A cache that refuses the entry only costs time.
            let _ = fs::create_dir_all(&self.folder).and_then(|()| fs::write(entry, &digest));
        }
        Ok(digest)
    }
}
