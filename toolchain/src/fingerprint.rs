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

/// The fingerprint of a compiler. `memos` is the folder of remembered digests.
pub(crate) fn fingerprint(identity: &Identity, memos: &Path) -> io::Result<String> {
    let mut files = llvm_libraries(&identity.binary)?;
    // A wrapper script counts too, since it may add flags.
    files.extend([identity.path.clone(), identity.binary.clone()]);
    if identity.has_sycl {
        let tools = ["sycl-post-link", "lld"].map(|it| identity.binary.with_file_name(it));
        files.extend(
            tools.into_iter().filter(|it| it.is_file()).chain(bundled_libspirv(identity.root())),
        );
    }
    let digests: BTreeSet<String> =
        files.iter().map(|file| digest(file, memos)).collect::<io::Result<_>>()?;
    Ok(shortened(Sha256::new_with_prefix(String::from_iter(digests))))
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

fn digest(path: &Path, memos: &Path) -> io::Result<String> {
    let file = File::open(path)?;
    let stat = file.metadata()?;
    let (device, inode, size) = (stat.dev(), stat.ino(), stat.len());
    let memo =
        memos.join(format!("{device}-{inode}-{size}-{}.{}", stat.ctime(), stat.ctime_nsec()));
    // Another process may be half-way through writing the memo.
    if let Ok(digest) = fs::read_to_string(&memo)
        && digest.len() == DIGEST_DIGITS
    {
        return Ok(digest);
    }
    let mut hasher = Sha256::new();
    io::copy(&mut BufReader::with_capacity(1 << 20, file), &mut hasher)?;
    let digest = format!("{:x}", hasher.finalize());
    // A read-only cache only costs time.
    let _ = fs::create_dir_all(memos).and_then(|()| fs::write(memo, &digest));
    Ok(digest)
}
