//! What the benchmark needs of a folder in the format of `corpus/cases`.

use std::path::Path;
use std::str::FromStr;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use wavesmith_runner::makes_floats_inexact;
use wavesmith_runner::sampled::Setting;
use wavesmith_storage::{Stored, files_named};
use wavesmith_toolchain::{Arch, CompilerSpec, Lang, Origin, Release, WaveSize};

const FILE: &str = "case.json";

#[derive(Serialize, Deserialize)]
struct CaseFile {
    #[serde(default)]
    title: String,
    #[serde(default)]
    args: Vec<String>,
    bad: Vec<String>,
}

impl Stored for CaseFile {
    const FORMAT: u32 = 1;
    const KIND: &str = "case";
}

/// A GPU in one of its wave sizes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Gpu {
    /// The GPU.
    pub arch: Arch,
    /// The lanes in a wave.
    pub wave: WaveSize,
}

/// A bug of some released compilers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KnownCase {
    /// The name of its folder, and of the bug in the known list.
    pub name: String,
    /// What is wrong, in a line.
    pub title: String,
    /// The language in which it shows.
    pub lang: Lang,
    /// The GPU that it needs, unless the default matrix has one.
    pub gpu: Option<Gpu>,
    /// The flags that it needs and that a campaign would not use by default.
    pub flags: Vec<String>,
    /// The compilers that have it.
    pub bad: Vec<CompilerSpec>,
}

impl KnownCase {
    /// Those that come with wavesmith.
    pub fn built_in() -> Result<Vec<Self>> {
        let files = wavesmith_corpus::CASES
            .dirs()
            .filter_map(|it| Some((it.path(), it.get_file(it.path().join(FILE))?)));
        let read = |(folder, file): (&Path, &wavesmith_corpus::File)| {
            Self::new(folder, CaseFile::parse(&String::from_utf8_lossy(file.contents()))?)
        };
        files.map(read).collect()
    }

    /// The cases at or under each of `paths`. One that does not exist may name a built-in case.
    pub fn gather(paths: &[impl AsRef<Path>]) -> Result<Vec<Self>> {
        let mut cases = Vec::<Self>::new();
        for path in paths {
            for case in Self::at(path.as_ref())? {
                let same = cases.iter().find(|it| it.name == case.name).map(|it| *it == case);
                ensure!(same != Some(false), "two cases are called {}. Rename one.", case.name);
                cases.extend(same.is_none().then_some(case));
            }
        }
        Ok(cases)
    }

    fn at(path: &Path) -> Result<Vec<Self>> {
        if !path.exists() {
            let named = Self::built_in()?.into_iter().find(|it| Path::new(&it.name) == path);
            return named.map(|it| vec![it]).with_context(|| {
                format!("{} is neither a folder nor the name of a built-in case.", path.display())
            });
        }
        let read = |file: &std::path::PathBuf| {
            let whole = std::path::absolute(file)?;
            Self::new(whole.parent().unwrap_or(&whole), CaseFile::read(file)?)
                .with_context(|| format!("cannot use {}", file.display()))
        };
        let files = files_named(FILE, path, "Name a case's folder, or a folder of them.")?;
        files.iter().map(read).collect()
    }

    fn new(folder: &Path, CaseFile { title, args, bad }: CaseFile) -> Result<Self> {
        let bad = bad.iter().map(|it| it.parse()).collect::<Result<Vec<CompilerSpec>, _>>()?;
        ensure!(!bad.is_empty(), "it names no bad compiler");
        let is_dpcpp =
            |it: &CompilerSpec| matches!(it.origin, Origin::Release(Release::Dpcpp { .. }));
        let usual = if bad.iter().all(is_dpcpp) { Lang::Sycl } else { Lang::Hip };
        let lang = values_of("--lang", &args).next().map_or(Ok(usual), str::parse)?;
        let arch =
            values_of("--arch", &args).find(|&it| it != "all").map(first_of::<Arch>).transpose()?;
        let wave = values_of("--wave", &args).next().map(first_of).transpose()?;
        let gpu = arch
            .filter(|it| !Arch::DEFAULTS.contains(it))
            .map(|arch| Gpu { arch, wave: wave.unwrap_or(arch.default_wave_size()) });
        let mut flags: Vec<String> = values_of("--flag", &args).map(Into::into).collect();
        Setting::sampled_by_default().for_each(|it| it.remove_from(&mut flags));
        flags.retain(|it| !makes_floats_inexact(it));
        let name = folder.file_name().context("its folder has no name")?.to_string_lossy().into();
        Ok(Self { name, title, lang, gpu, flags, bad })
    }
}

fn first_of<T: FromStr>(list: &str) -> Result<T, T::Err> {
    list.split_once(',').map_or(list, |it| it.0).parse()
}

/// The values of an option of `wavesmith check`, written as one word or two.
fn values_of<'a>(option: &'a str, args: &'a [String]) -> impl Iterator<Item = &'a str> {
    let mut words = args.iter().map(String::as_str);
    std::iter::from_fn(move || {
        loop {
            match words.next()?.strip_prefix(option) {
                Some("") => return words.next(),
                Some(rest) if rest.starts_with('=') => return Some(&rest[1..]),
                _ => {}
            }
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_case_brings_only_what_a_campaign_would_not_do_by_default() {
        let args = "--arch gfx90a --opt 0 --host windows --flag=-mllvm --flag=-verify-machineinstrs --flag -mllvm \
                    --flag=-global-isel --flag=-mxnack --lang hip-api";
        let args = args.split_whitespace().map(Into::into).collect();
        let file = CaseFile { title: String::new(), args, bad: vec!["clang@17".into()] };
        let case = KnownCase::new(Path::new("cases/one"), file).unwrap();
        assert_eq!((&*case.name, case.lang, case.gpu), ("one", Lang::HipApi, None));
        assert_eq!(case.flags, ["-mllvm", "-global-isel"]);
    }
}
