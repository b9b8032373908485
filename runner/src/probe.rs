//! What kernels may use, given the compilers and GPUs at hand.

use std::collections::BTreeSet;

use anyhow::Result;
use wavesmith_generator::{Capabilities, Capability, GenConfig};
use wavesmith_toolchain::{Arch, Compiler, Config, Host, Lang};

use crate::{Builder, Matrix, has_costly_header, language};

/// What every compiler of the matrix has of `lang`, on every host and GPU.
pub fn common_gen_config(matrix: &Matrix, lang: Lang) -> Result<GenConfig> {
    let mut common = Capability::all(language(lang));
    for Builder { compiler, config, .. } in matrix.builders(&probed_configs(matrix, lang)) {
        if has_costly_header(lang) {
            let config = Config { flags: matrix.axes().flags.clone(), ..config.clone() };
            compiler.validate(&config, language(lang).header())?;
        }
        common = accepted(&compiler, &config, &common)?;
    }
    Ok(GenConfig { archs: matrix.axes().archs(), ..GenConfig::of(language(lang), common) })
}

/// Each host, and each GPU beyond the usual ones, between which no front end makes a difference.
fn probed_configs(matrix: &Matrix, lang: Lang) -> Vec<Config> {
    let (hosts, usual) = (matrix.axes().hosts_of(lang), Config { lang, ..Config::default() });
    let mut on_others = matrix.axes().on_each_gpu(&Config { host: hosts[0], ..usual.clone() });
    on_others.retain(|it| !Arch::DEFAULTS.contains(&it.arch));
    hosts.iter().map(|&host| Config { host, ..usual.clone() }).chain(on_others).collect()
}

/// The names of all that `compiler` accepts in the matrix's languages, wherever it is probed.
pub fn accepted_names(matrix: &Matrix, compiler: &Compiler) -> Result<BTreeSet<String>> {
    let mut names = BTreeSet::new();
    for &lang in matrix.axes().langs.iter().filter(|&&it| compiler.supports(it)) {
        let narrow = |all, config: &Config| accepted(compiler, config, &all);
        let all = Capability::all(language(lang));
        names.extend(named(lang, &probed_configs(matrix, lang).iter().try_fold(all, narrow)?));
    }
    Ok(names)
}

/// Capabilities by name, so that a summary outlives changes to the kernel language.
pub fn named(lang: Lang, capabilities: &Capabilities) -> impl Iterator<Item = String> {
    capabilities.iter().map(move |it| format!("{lang}: {it}"))
}

/// All of `lang` that a compiler's front end accepts for `host`.
pub fn capabilities(compiler: &Compiler, lang: Lang, host: Host) -> Result<Capabilities> {
    accepted(
        compiler,
        &Config { lang, host, ..Config::default() },
        &Capability::all(language(lang)),
    )
}

/// Those of `wanted` that the front end accepts for the language, host, GPU and wave size of `config`. Only it
/// is asked: a probe that generated code would turn off the very features in which the compiler has bugs.
pub fn accepted(
    compiler: &Compiler,
    config: &Config,
    wanted: &Capabilities,
) -> Result<Capabilities> {
    let Config { lang, host, arch, wave, .. } = *config;
    let probe =
        |(at, it): (usize, &Capability)| it.probe(language(lang), wave, &format!("probe{at}"));
    let probes: Vec<String> = wanted.iter().enumerate().map(probe).collect();
    let probes = Vec::from_iter(probes.iter().map(String::as_str));
    let config = Config { lang, host, arch, wave, ..Config::default() };
    let answers = compiler.accepts(&config, language(lang).header(), &probes)?;
    Ok(wanted.iter().zip(answers).filter_map(|(&it, yes)| yes.then_some(it)).collect())
}
