//! The user's file, and what each compiler makes of it.

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use regex::Regex;
use wavesmith_device::Site;
use wavesmith_generator::syntax::Language;
use wavesmith_ir::{Function, Kernel, Module};
use wavesmith_oracle::source::Claims;
use wavesmith_runner::{Axes, Builder};
use wavesmith_toolchain::{Build, Config, Failure, FailureKind, Ir, Lang, OptLevel, RecordLayout};

use super::gpu::Wanted;
use super::spirv;

const LARGEST_FILE: u64 = 16 << 20;
/// They let messages name lines and parameters, and change no instruction.
const NAMES_AND_LINES: [&str; 2] = ["-gline-tables-only", "-fno-discard-value-names"];
/// Recent releases allow more than their stack can hold.
const NESTING_LIMIT: &str = "-fbracket-depth=256";
const HEADERS_HINT: &str =
    "This needs HIP's header. Include <hip/hip_runtime.h>, or give --lang hip-api.";

/// A file of HIP, SYCL or LLVM IR.
pub struct Subject {
    path: PathBuf,
    text: String,
    /// `None` for IR.
    lang: Option<Lang>,
    /// IR as it was written, if it is laid out so that its lines can be found.
    written: Option<Module>,
}

/// What came of asking for the reference.
pub(super) enum Unoptimised {
    Ir(Ir),
    /// The file is at fault, for this compiler and target.
    Refused {
        headline: String,
        diagnostics: String,
    },
    /// The compiler is.
    Failed(Box<Failure>),
}

/// The kernel to check, in the unoptimised IR.
#[derive(Clone, Copy)]
pub(super) struct Reference<'a> {
    pub ir: &'a Ir,
    pub module: &'a Module,
    pub symbol: &'a str,
}

impl<'a> Reference<'a> {
    /// The kernel, then all that it calls.
    pub fn functions(&self) -> Vec<Function<'a>> {
        self.module.reached_from(self.symbol)
    }
}

/// Reads a text file of bounded size, without its byte order mark.
pub(super) fn read_text(path: &Path) -> Result<String> {
    let (name, metadata) = (path.display(), fs_err::metadata(path)?);
    ensure!(metadata.is_file(), "{name} is not a file");
    ensure!(
        metadata.len() <= LARGEST_FILE,
        "{name} is over the limit of {} MiB",
        LARGEST_FILE >> 20
    );
    let bytes = fs_err::read(path)?;
    ensure!(!bytes.contains(&0), "{name} is binary or UTF-16. Give it as text, in UTF-8");
    Ok(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').into())
}

/// The name that a SYCL kernel's type has in the source, if its symbol ends in that.
fn sycl_name(symbol: &str) -> Option<&str> {
    let mangled = symbol.strip_prefix("_ZTS")?;
    let ends_in_name = |text: &str| {
        (1..text.len()).find(|&length| {
            text.get(..text.len() - length).is_some_and(|it| it.ends_with(&length.to_string()))
        })
    };
    let nested = mangled.strip_suffix('E').filter(|_| mangled.starts_with('N'));
    let text = nested.unwrap_or(mangled);
    text.get(text.len() - ends_in_name(text)?..)
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.path.display().fmt(f)
    }
}

impl Subject {
    /// Reads a file. Its language is the one `chosen`, or else what its name and includes suggest.
    pub fn load(path: &Path, chosen: &[Lang]) -> Result<Self> {
        let (text, name) = (read_text(path)?, path.display());
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        let lang = match (extension.to_str(), chosen) {
            (Some("ll"), _) => None,
            (_, [_, _, ..]) => bail!("{name} has one language. Give --lang only that"),
            (Some("hip" | "cpp"), &[lang]) => Some(lang),
            (Some("hip" | "cpp"), _) if text.contains("hip/hip_runtime.h") => Some(Lang::HipApi),
            (Some("hip"), _) => Some(Lang::Hip),
            (Some("cpp"), _) => Some(Lang::Sycl),
            _ => bail!(
                "cannot tell the language of {name}. Name HIP .hip, SYCL .cpp, and LLVM IR .ll"
            ),
        };
        let can_include = path.to_str().is_some_and(|it| !it.contains(['"', '\n', '\r']));
        ensure!(
            can_include || lang.is_none(),
            "clang cannot include {name}. Use a path in UTF-8, with no double quote or line break"
        );
        let written = lang.is_none().then(|| Module::parse(&text).ok()).flatten();
        Ok(Self { path: path.into(), text, lang, written })
    }

    /// The language of the compilers that it needs. Any clang takes IR.
    pub fn lang(&self) -> Lang {
        self.lang.unwrap_or_default()
    }

    pub(super) fn is_ir(&self) -> bool {
        self.lang.is_none()
    }

    /// What the front end reads. By including the file, it finds the headers beside it, and names it
    /// in diagnostics.
    fn source(&self) -> String {
        let header = if self.lang == Some(Lang::HipApi) { Language::HipApi.header() } else { "" };
        format!("{header}#include \"{self}\"\n")
    }

    /// IR has its host and its permissions built in, and often its GPU.
    pub(super) fn configs(&self, axes: &Axes) -> Result<Vec<Config>> {
        let mut configs = axes.configs(OptLevel::O2);
        if !self.is_ir() {
            return Ok(configs);
        }
        let Config { host, fp_atomics, .. } = configs[0];
        configs.retain(|it| (it.host, it.fp_atomics) == (host, fp_atomics));
        let triple =
            Regex::new(r#"(?m)^[ \t]*target\s+triple\s*=\s*"([^"]*)""#)?.captures(&self.text);
        if let Some(wanted) = triple.as_ref().and_then(|it| Wanted::by_triple(&it[1])) {
            configs.retain(|it| wanted.admits(it.arch));
            ensure!(!configs.is_empty(), "{self} has {wanted}, which --arch leaves out");
        }
        Ok(configs)
    }

    pub(super) fn unoptimised(
        &self,
        builder @ Builder { compiler, config, .. }: &Builder,
    ) -> Result<Unoptimised> {
        if self.is_ir() {
            // Only invalid input makes LLVM complain before any pass has changed it.
            let read = compiler.read_ir(&self.text, config)?;
            return Ok(read.map_or_else(|it| self.refusal(&it), Unoptimised::Ir));
        }
        let mut config = config.clone();
        config.flags.extend(NAMES_AND_LINES.into_iter().chain([NESTING_LIMIT]).map(String::from));
        Ok(match compiler.emit_unoptimised_ir(&self.source(), &config)? {
            Ok(ir) if config.lang == Lang::Sycl => {
                let defined = spirv::define_builtins(&ir, builder.target().terms().waivers);
                Unoptimised::Ir(defined.as_str().into())
            }
            Ok(ir) => Unoptimised::Ir(ir),
            Err(failure) if failure.kind == FailureKind::Rejected => self.refusal(&failure),
            Err(failure) => Unoptimised::Failed(failure.into()),
        })
    }

    fn refusal(&self, failure: &Failure) -> Unoptimised {
        let lines =
            failure.stderr.lines().filter(|it| !it.starts_with("In file included from <stdin>"));
        let mut lines: Vec<String> =
            lines.map(|it| it.replace("<stdin>", &self.to_string())).collect();
        let needs_headers = self.lang == Some(Lang::Hip)
            && ["__global__", "threadIdx"].iter().any(|it| failure.stderr.contains(it));
        lines.extend(needs_headers.then(|| HEADERS_HINT.into()));
        Unoptimised::Refused { headline: failure.headline.clone(), diagnostics: lines.join("\n") }
    }

    /// IR is built as clang would, and also as llc would, since the optimiser often undoes the very
    /// pattern that it was written to test.
    pub(super) fn builds(&self, builder: &Builder, reference: &Reference) -> Result<Vec<Build>> {
        let Builder { compiler, config, .. } = builder;
        if !self.is_ir() {
            return Ok(vec![compiler.compile(&self.source(), config)?]);
        }
        let build = |ir: &Ir| -> Result<Vec<Build>> {
            let inputs = [Ok(ir.clone()), compiler.optimise_ir(ir, config)?];
            inputs.into_iter().map(|ir| Ok(compiler.finish_build(ir, config)?)).collect()
        };
        let builds = build(reference.ir)?;
        // The file's other functions may be for other GPUs, or be there to fail.
        let reached = reference.functions();
        let mut others = reference.module.functions();
        others.retain(|it| it.is_defined && reached.iter().all(|own| own.name != it.name));
        let may_be_theirs = |failure: &Failure| match &failure.function {
            Some(name) => reached.iter().all(|it| it.name != name),
            None => failure.kind == FailureKind::Rejected,
        };
        match !others.is_empty() && builds.iter().filter_map(Build::failure).any(may_be_theirs) {
            true => build(&reference.ir.without(&Vec::from_iter(others.iter().map(|it| it.name)))),
            false => Ok(builds),
        }
    }

    pub(super) fn claims(&self, Builder { compiler, config, .. }: &Builder) -> Result<Claims> {
        Ok(match self.lang {
            None => Claims::ALL,
            Some(Lang::Sycl) => Claims::NONE,
            Some(_) => Claims::of_hip(&compiler.preprocess(&self.source(), config)??),
        })
    }

    pub(super) fn record_layouts(
        &self,
        Builder { compiler, config, .. }: &Builder,
    ) -> Result<Vec<[RecordLayout; 2]>> {
        // The records of a library's header are not the author's to get right.
        Ok(match self.lang {
            Some(Lang::Hip) => compiler.record_layouts(&self.source(), config)?,
            _ => Vec::new(),
        })
    }

    /// The symbol of the kernel that `wanted` names: by its symbol, or as the source does, with or
    /// without template arguments.
    pub(super) fn choose_kernel<'m>(
        &self,
        module: &'m Module,
        wanted: Option<&str>,
    ) -> Result<&'m str> {
        let spelling = |symbol| {
            let name = sycl_name(symbol).map(Into::into).or_else(|| module.source_name(symbol));
            name.unwrap_or_else(|| symbol.into())
        };
        let answers = |symbol: &&'m str| {
            let name = spelling(symbol);
            wanted.is_none_or(|it| {
                [symbol, &*name, name.split('<').next().unwrap_or_default()].contains(&it)
            })
        };
        let list = |symbols: &[&'m str]| {
            let entry = |&symbol: &&'m str| match spelling(symbol) {
                name if name == symbol => name,
                name => format!("{name} ({symbol})"),
            };
            symbols.iter().map(entry).collect::<Vec<_>>().join(", ")
        };
        let all: Vec<&str> = module.kernel_names().collect();
        let cure = match self.lang {
            None => "Mark a function amdgpu_kernel",
            Some(Lang::Sycl) => "Give one to parallel_for or single_task",
            Some(_) => "Mark a function __attribute__((global))",
        };
        ensure!(!all.is_empty(), "{self} defines no kernel. {cure}");
        match all.iter().copied().filter(answers).collect::<Vec<_>>()[..] {
            [symbol] if symbol.bytes().all(|it| it.is_ascii_digit()) => {
                bail!("the kernel @{symbol} of {self} has no name to be launched by. Give it one")
            }
            [symbol] => Ok(symbol),
            [] => bail!(
                "{self} has no kernel named {}. It has: {}",
                wanted.unwrap_or_default(),
                list(&all)
            ),
            ref several => {
                bail!("{self} has several kernels: {}. Name one with --kernel", list(several))
            }
        }
    }

    /// Where a site of the reference is in the user's files, as `FILE:LINE`. An instruction of IR
    /// whose line cannot be found is quoted instead.
    pub(super) fn place(&self, reference: &Kernel, site: Site) -> Option<String> {
        match self.lang {
            None => Some(match self.written.as_ref().and_then(|it| reference.line_in(it, site)) {
                Some(line) => format!("{self}:{line}"),
                None => format!("{self}: `{}`", reference.text(site)),
            }),
            Some(_) => {
                Some(reference.source_position(site)?.to_string().trim_start_matches("./").into())
            }
        }
    }
}
