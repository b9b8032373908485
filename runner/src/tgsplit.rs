//! Threadgroup split mode, in which a work-group may span compute units and so has no LDS.

use anyhow::{Result, ensure};
use wavesmith_generator::{Feature, GenConfig, Kernel};
use wavesmith_toolchain::{Config, Lang};

use crate::{Matrix, Steering, language};

/// Takes LDS out of `gen_config` if some builder of the matrix builds `lang` in that mode. A kernel's
/// descriptor decides, since compilers differ in the flags that they obey.
pub fn without_forbidden_lds(
    mut gen_config: GenConfig,
    (matrix, lang): (&Matrix, Lang),
    steering: &Steering,
) -> Result<GenConfig> {
    let (axes, empty) = (matrix.axes(), Kernel { language: language(lang), ..Kernel::default() });
    // It is no compiler's default, and the question costs a compilation with each builder.
    if axes.flags.is_empty() {
        return Ok(gen_config);
    }
    let base = Config {
        lang,
        host: axes.hosts_of(lang)[0],
        flags: axes.flags.clone(),
        ..Config::default()
    };
    for builder in matrix.builders(&axes.on_each_gpu(&base)) {
        if builder.build(&empty)?.machine_kernel().is_some_and(|it| it.is_tgsplit()) {
            ensure!(
                !steering.focus.contains(&Feature::Lds),
                "{builder} builds in tgsplit mode, which forbids LDS. Take lds out of --focus."
            );
            gen_config.without.insert(Feature::Lds);
            break;
        }
    }
    Ok(gen_config)
}
