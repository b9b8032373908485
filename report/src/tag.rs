//! The tag in front of a report's title, by which LLVM's issues name the code that they concern.

use regex::regex;
use wavesmith_oracle::Stage;
use wavesmith_toolchain::Lang;
use wavesmith_triage::{Component, Finding};

/// The words of a pass's name that LLVM does not spell with one capital at the start.
const SPELLINGS: &[(&str, &str)] = &[
    ("adce", "ADCE"),
    ("bdce", "BDCE"),
    ("cse", "CSE"),
    ("dse", "DSE"),
    ("globalopt", "GlobalOpt"),
    ("gvn", "GVN"),
    ("indvars", "IndVars"),
    ("instcombine", "InstCombine"),
    ("instsimplify", "InstSimplify"),
    ("ipsccp", "IPSCCP"),
    ("licm", "LICM"),
    ("memcpyopt", "MemCpyOpt"),
    ("sccp", "SCCP"),
    ("simplifycfg", "SimplifyCFG"),
    ("slp", "SLP"),
    ("sroa", "SROA"),
];

pub(super) fn of(Finding { cause, symptom, config, program, .. }: &Finding) -> String {
    let tag = match (cause.component, &cause.pass) {
        (Some(Component::Optimiser), Some(pass)) => return of_pass(pass),
        (Some(Component::FrontEnd), _) => "clang",
        (Some(Component::BackEnd | Component::Optimiser), _) => "AMDGPU",
        (None, _) if symptom.stage == Stage::Isa || program.is_ir() => "AMDGPU",
        _ if config.lang == Lang::Sycl => "SYCL",
        _ => "HIP",
    };
    tag.into()
}

/// `pass` is a name in a pipeline, or in older releases that of a class.
fn of_pass(pass: &str) -> String {
    if regex!("(?i)^amdgpu").is_match(pass) {
        return "AMDGPU".into();
    }
    let spelled = |word: &str| {
        let special = SPELLINGS.iter().find(|(plain, _)| *plain == word);
        let (first, rest) = word.split_at(word.ceil_char_boundary(1));
        special.map_or(first.to_uppercase() + rest, |(_, it)| (*it).into())
    };
    regex!(r"(Pass)?(<.*)?$").replace(pass, "").split('-').map(spelled).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pass_is_spelled_as_llvm_spells_it() {
        let passes =
            ["InstCombinePass", "slp-vectorizer", "simplifycfg<hoist>", "amdgpu-attributor"];
        assert_eq!(passes.map(of_pass), ["InstCombine", "SLPVectorizer", "SimplifyCFG", "AMDGPU"]);
    }
}
