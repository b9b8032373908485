//! Makes a source self-contained, so that a finding does not depend on the user's other files.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use regex::regex;

use super::{LARGEST_FILE, read_text};

/// `text` with each `#include "..."` replaced by the file that it names, where that file can be
/// found from `folder`. The others are left for the compiler's search path.
pub(super) fn inlined(text: &str, folder: &Path) -> Result<String> {
    let mut inliner = Inliner::default();
    inliner.append(text, folder)?;
    Ok(inliner.output)
}

#[derive(Default)]
struct Inliner {
    output: String,
    /// The files that are being read, and those that have said `#pragma once`.
    excluded: HashSet<PathBuf>,
}

impl Inliner {
    /// Gives whether `text` says `#pragma once`.
    fn append(&mut self, text: &str, folder: &Path) -> Result<bool> {
        let mut is_once = false;
        for line in text.lines() {
            let named = regex!(r#"^\s*#\s*include\s*"([^"]+)"\s*(//.*)?$"#).captures(line);
            if let Some(file) = named.map(|it| folder.join(&it[1])).filter(|it| it.is_file()) {
                self.include(&file)?;
            } else if regex!(r"^\s*#\s*pragma\s+once\s*$").is_match(line) {
                is_once = true;
            } else {
                self.output.extend([line, "\n"]);
            }
        }
        ensure!(
            self.output.len() as u64 <= LARGEST_FILE,
            "with its headers, the source is over the limit of {} MiB",
            LARGEST_FILE >> 20
        );
        Ok(is_once)
    }

    fn include(&mut self, file: &Path) -> Result<()> {
        let identity = fs_err::canonicalize(file)?;
        if self.excluded.insert(identity.clone())
            && !self.append(&read_text(file)?, file.parent().unwrap_or(file))?
        {
            self.excluded.remove(&identity);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn local_headers_are_inlined_as_often_as_the_preprocessor_would_read_them() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::create_dir(folder.path().join("sub")).unwrap();
        let files = [
            ("sub/once.h", "\u{feff}#pragma once\r\n#include \"cycle.h\"\r\nonce\r\n"),
            ("sub/cycle.h", "#include \"once.h\"\ncycle"),
            ("table.def", "row\n"),
        ];
        for (name, text) in files {
            std::fs::write(folder.path().join(name), text).unwrap();
        }
        let text = ["sub/once.h", "table.def", "absent.h", "sub/once.h", "table.def"]
            .map(|it| format!("#include \"{it}\"\n"))
            .concat();
        assert_eq!(
            inlined(&text, folder.path()).unwrap(),
            "cycle\nonce\nrow\n#include \"absent.h\"\nrow\n"
        );
    }
}
