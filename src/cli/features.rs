//! `wavesmith features`.

use anyhow::Result;
use serde_json::json;
use strum::VariantArray;
use wavesmith_generator::{Feature, GenConfig};
use wavesmith_runner::language;
use wavesmith_runner::sampled::{AXES, Axis};
use wavesmith_toolchain::{Arch, Lang};

use super::{Status, show, table};

#[derive(clap::Args)]
#[command(
    after_help = "Use the features with --focus and --without, and the sampled flags with --axis."
)]
pub struct Args {
    /// Print the lists as one JSON object
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> Result<Status> {
        show(if self.json { as_json()? } else { format!("{}\n\n{}", features(), axes()) })?;
        Ok(Status::Clean)
    }
}

fn langs_of(feature: Feature) -> Vec<Lang> {
    let has_it = |&lang: &Lang| feature.is_in(&GenConfig::for_any_gpu(language(lang)));
    Lang::VARIANTS.iter().copied().filter(has_it).collect()
}

fn archs_of(feature: Feature) -> Vec<Arch> {
    Arch::EMULATED.into_iter().filter(|&it| feature.is_for(it)).collect()
}

fn listed<T: PartialEq + ToString>(some: &[T], all: &[T]) -> String {
    match some == all {
        true => "all".into(),
        false => Vec::from_iter(some.iter().map(T::to_string)).join(", "),
    }
}

fn features() -> String {
    let mut table = table(["feature", "languages", "GPUs", "what it is"]);
    for &it in Feature::VARIANTS {
        table.add_row([
            it.to_string(),
            listed(&langs_of(it), Lang::VARIANTS),
            listed(&archs_of(it), &Arch::EMULATED),
            it.description().into(),
        ]);
    }
    table.trim_fmt()
}

fn axes() -> String {
    let mut table = table(["--axis", "languages", "sampled in", "flags"]);
    for Axis { name, settings, one_in, by_default, langs, .. } in &AXES {
        let drawn =
            format!("1 batch in {one_in}{}", if *by_default { "" } else { ", if asked for" });
        for it in *settings {
            let choice = format!("{name}={}", it.name);
            table.add_row([
                choice,
                listed(langs, Lang::VARIANTS),
                drawn.clone(),
                it.flags.join(" "),
            ]);
        }
    }
    table.trim_fmt()
}

fn as_json() -> Result<String> {
    let feature = |&it: &Feature| json!({ "name": it, "description": it.description(), "langs": langs_of(it), "archs": archs_of(it) });
    let features: Vec<_> = Feature::VARIANTS.iter().map(feature).collect();
    Ok(serde_json::to_string_pretty(&json!({ "format": 1, "features": features, "axes": AXES }))?)
}
