//! `repro.sh`: shows a finding again, with clang alone if nothing need be executed.

use anyhow::Result;
use minijinja::context;
use wavesmith_oracle::Oracle;
use wavesmith_toolchain::Step;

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
