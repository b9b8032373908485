//! `repro.sh`: shows a finding again. It asks `wavesmith replay`, and where that is missing makes do
//! with clang alone if nothing need be executed.

use std::path::PathBuf;
use std::sync::OnceLock;

use anyhow::Result;
use minijinja::context;
use wavesmith_oracle::Oracle;
use wavesmith_runner::Builder;
use wavesmith_toolchain::{Lang, Libraries, Step};
use wavesmith_triage::Finding;

use super::lit::Check;
use super::rebuilt::{Rebuilt, arguments, compiled_file, driver};
use super::template;

static PROGRAM: OnceLock<PathBuf> = OnceLock::new();

/// Has scripts call `program` as wavesmith. Otherwise they look on PATH.
pub fn replay_with(program: PathBuf) {
    PROGRAM.get_or_init(|| program);
}

/// Unless the finding was `rebuilt`, the script always needs wavesmith.
pub(super) fn render(
    finding: &Finding,
    builder: &Builder,
    rebuilt: Option<&Rebuilt>,
) -> Result<String> {
    let [_, front_end, back_end] = arguments(finding, builder);
    let compiler = &builder.compiler;
    let is_bare = |it: &&Rebuilt| {
        builder.config.lang == Lang::Hip && !it.is_linked() && !finding.program.is_ir()
    };
    // One build by hand could not tell that a flaky crash is gone.
    let rebuilt = rebuilt.filter(is_bare).filter(|_| finding.flaky.is_none());
    let failure = rebuilt.and_then(Rebuilt::failure);
    let context = context! {
        title => finding.title,
        clang => compiler.path().to_string_lossy(),
        wavesmith => PROGRAM.get().map_or("wavesmith".into(), |it| it.to_string_lossy()),
        file => compiled_file(finding),
        front_end,
        back_end,
        driver => driver(builder),
        libraries => library_options(compiler.libraries()),
        fails_to_compile => failure.is_some(),
        front_end_fails => failure.is_some_and(|it| it.step == Step::FrontEnd),
        limits => rebuilt.is_some_and(Rebuilt::hangs).then(|| context! {
            seconds => compiler.limits().time.as_secs().max(1),
            kibibytes => compiler.limits().memory / 1024,
        }),
        contract => rebuilt
            .filter(|_| finding.symptom.oracle == Oracle::Contract)
            .and_then(|it| Check::new(it.symptom(), &it.listings.ir, &it.source)),
    };
    template::render("repro.sh", context)
}

/// The options that name these places to wavesmith, quoted.
fn library_options(Libraries { rocm, device_libs, libspirv, msvc_headers }: &Libraries) -> String {
    let named = [
        ("rocm-path", rocm.as_slice()),
        ("device-libs", device_libs.as_slice()),
        ("libspirv", libspirv.as_slice()),
        ("msvc-headers", msvc_headers),
    ];
    let options = named
        .iter()
        .flat_map(|(name, paths)| paths.iter().map(move |it| format!("--{name}={}", it.display())));
    template::shell_line(&options.collect::<Vec<_>>())
}
