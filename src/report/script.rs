//! `repro.sh`: shows a finding again, with clang alone if nothing need be executed.

use anyhow::Result;
use minijinja::context;
use wavesmith_oracle::Oracle;
use wavesmith_toolchain::{Lang, Libraries, Step};

use super::exhibit::Exhibit;
use super::lit::Check;
use super::template;

pub(super) fn render(exhibit: &Exhibit) -> Result<String> {
    let [_, front_end, back_end] = exhibit.arguments();
    let compiler = &exhibit.point.compiler;
    let context = context! {
        title => exhibit.finding.title,
        clang => compiler.path().to_string_lossy(),
        wavesmith => std::env::current_exe()?.to_string_lossy(),
        file => exhibit.file,
        front_end,
        back_end,
        driver => exhibit.driver(),
        libraries => library_options(compiler.libraries()),
        needs_libraries => exhibit.point.config.lang != Lang::Hip || exhibit.is_linked(),
        fails_to_compile => exhibit.failure().is_some(),
        front_end_fails => exhibit.failure().is_some_and(|it| it.step == Step::FrontEnd),
        limits => exhibit.hangs().then(|| context! {
            seconds => compiler.limits().time.as_secs().max(1),
            kibibytes => compiler.limits().memory / 1024,
        }),
        contract => Check::new(exhibit.symptom(), &exhibit.listings.ir, &exhibit.source)
            .filter(|_| exhibit.symptom().oracle == Oracle::Contract),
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
