//! Reads the files of a project and their flags from its `compile_commands.json`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use wavesmith_runner::source::{FileKind, read_text};
use wavesmith_toolchain::Lang;

use super::Input;

const DATABASE: &str = "compile_commands.json";
/// The options that decide what the source says, and take a path. All others are the matrix's to choose.
const WITH_PATH: [&str; 5] = ["-I", "-isystem", "-iquote", "-idirafter", "-include"];
const WITH_MACRO: [&str; 2] = ["-D", "-U"];

#[derive(Deserialize)]
struct Command {
    directory: PathBuf,
    file: PathBuf,
    arguments: Option<Vec<String>>,
    command: Option<String>,
}

impl Input {
    /// The files of HIP and SYCL in the compilation database at or in `path`.
    pub fn all_of_project(path: &Path) -> Result<Vec<Self>> {
        let path = if path.is_dir() { path.join(DATABASE) } else { path.into() };
        let (text, name) = (read_text(&path)?, path.display());
        let inputs = parse(&text, path.parent().unwrap_or(&path));
        let inputs = inputs.with_context(|| format!("{name} is not a compilation database"))?;
        ensure!(!inputs.is_empty(), "no command of {name} compiles HIP or SYCL");
        Ok(inputs)
    }
}

fn parse(text: &str, folder: &Path) -> Result<Vec<Input>> {
    let mut inputs = Vec::new();
    for Command { directory, file, arguments, command } in serde_json::from_str::<Vec<_>>(text)? {
        let split =
            || anyhow::Ok(shell_words::split(&command.context("an entry has no `command`")?)?);
        let (words, directory) = (arguments.map_or_else(split, Ok)?, folder.join(directory));
        if let lang @ Some(_) = language(&words, &file) {
            let flags = flags(&words, &directory);
            inputs.push(Input { path: directory.join(file), lang, flags, is_named: false });
        }
    }
    let mut seen = HashSet::new();
    inputs.retain(|it| seen.insert((it.path.clone(), it.flags.clone())));
    Ok(inputs)
}

fn language(words: &[String], file: &Path) -> Option<Lang> {
    let has = |word: &str| words.iter().any(|it| it == word);
    let is_hip = FileKind::of(file) == Some(FileKind::Hip)
        || has("-xhip")
        || words.windows(2).any(|it| it == ["-x", "hip"])
        || FileKind::of(file).is_some() && words.iter().take(2).any(|it| it.ends_with("hipcc"));
    match is_hip {
        _ if has("-fsycl") => Some(Lang::Sycl),
        true if has("-nogpuinc") => Some(Lang::Hip),
        true => Some(Lang::HipApi),
        false => None,
    }
}

fn flags(words: &[String], directory: &Path) -> Vec<String> {
    let (mut flags, mut words) = (Vec::new(), words.iter());
    while let Some(word) = words.next() {
        let mut options = WITH_PATH.into_iter().chain(WITH_MACRO);
        let Some((option, joined)) = options.find_map(|it| Some((it, word.strip_prefix(it)?)))
        else {
            flags.extend(word.starts_with("-std=").then(|| word.clone()));
            continue;
        };
        let value = if joined.is_empty() { words.next().map_or("", |it| it) } else { joined };
        let path = directory.join(value);
        // A forced header that is not beside the command is looked for among the others.
        let is_path = WITH_PATH.contains(&option) && (option != "-include" || path.exists());
        if !value.starts_with('-') {
            flags.push(format!(
                "{option}{}",
                if is_path { path.display().to_string() } else { value.into() }
            ));
        }
    }
    flags
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_gives_its_language_and_what_the_preprocessor_needs() {
        let text = r#"[
            {"directory": "/b", "file": "a.cpp", "command": "clang++ -x hip -I ../inc -D'N=(1 + 2)' -O3 -std=c++20 -fplugin=p.so -c a.cpp"},
            {"directory": "out", "file": "s.cpp", "arguments": ["icpx", "-fsycl", "-isystem/opt/x", "s.cpp"]},
            {"directory": "/b", "file": "host.cpp", "command": "c++ -c host.cpp"}]"#;
        let inputs = parse(text, Path::new("/p")).unwrap();
        let seen = inputs.iter().map(|it| (it.path.to_str().unwrap(), it.lang, it.flags.join("|")));
        let expected = [
            ("/b/a.cpp", Some(Lang::HipApi), "-I/b/../inc|-DN=(1 + 2)|-std=c++20".into()),
            ("/p/out/s.cpp", Some(Lang::Sycl), "-isystem/opt/x".into()),
        ];
        assert_eq!(Vec::from_iter(seen), expected);
    }
}
