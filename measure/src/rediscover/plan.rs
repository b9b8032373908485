//! Chooses few campaigns that between them could find every case.

use std::collections::BTreeSet;
use std::fmt;

use serde::Serialize;
use strum::VariantArray;
use wavesmith_toolchain::{Compiler, CompilerSpec, Lang, Origin, Release};

use super::{Gpu, KnownCase};

/// A compiler on which a campaign could run, or has run. It need not be installed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Candidate {
    /// Its name.
    pub name: String,
    /// The major version of its clang.
    pub major: u32,
    /// The languages that it compiles.
    pub langs: Vec<Lang>,
}

impl From<&Release> for Candidate {
    fn from(release: &Release) -> Self {
        let (&Release::Clang(major) | &Release::Dpcpp { clang: major, .. }) = release;
        let langs = Lang::VARIANTS.iter().copied().filter(|&it| release.supports(it)).collect();
        Self { name: release.to_string(), major, langs }
    }
}

impl From<&Compiler> for Candidate {
    fn from(compiler: &Compiler) -> Self {
        let langs = Lang::VARIANTS.iter().copied().filter(|&it| compiler.supports(it)).collect();
        Self { name: compiler.name().into(), major: compiler.version().major, langs }
    }
}

impl KnownCase {
    /// Whether `compiler` is one of its bad compilers, by name or by release.
    pub fn is_in(&self, compiler: &Candidate) -> bool {
        let names_it = |spec: &CompilerSpec| match spec.origin {
            Origin::Release(Release::Clang(major) | Release::Dpcpp { clang: major, .. }) => {
                major == compiler.major
            }
            Origin::Program(_) => spec.name.clone().unwrap_or(spec.to_string()) == compiler.name,
        };
        compiler.langs.contains(&self.lang) && self.bad.iter().any(names_it)
    }
}

/// One campaign of the benchmark.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct PlannedCampaign {
    /// The name of its compiler.
    pub compiler: String,
    /// Its language.
    pub lang: Lang,
    /// Its GPU, unless it has the default matrix.
    #[serde(flatten)]
    pub gpu: Option<Gpu>,
    /// Its flags.
    pub flags: Vec<String>,
    /// The cases that it runs for.
    pub cases: BTreeSet<String>,
}

/// Takes the campaign that covers the most cases, again and again. Of two that cover as many, it
/// takes the later candidate. A case that no candidate has is in no campaign.
pub fn plan(cases: &[KnownCase], candidates: &[Candidate]) -> Vec<PlannedCampaign> {
    let (mut left, mut campaigns) = (Vec::from_iter(cases), Vec::new());
    loop {
        let around = |candidate: &Candidate, KnownCase { lang, gpu, flags, .. }: &KnownCase| {
            let alike =
                left.iter().filter(|it| (&it.lang, &it.gpu, &it.flags) == (lang, gpu, flags));
            let cases = alike.filter(|it| it.is_in(candidate)).map(|it| it.name.clone()).collect();
            let compiler = candidate.name.clone();
            PlannedCampaign { compiler, lang: *lang, gpu: *gpu, flags: flags.clone(), cases }
        };
        let options = candidates.iter().flat_map(|it| left.iter().map(|case| around(it, case)));
        let best = options.max_by_key(|it| it.cases.len()).filter(|it| !it.cases.is_empty());
        let Some(best) = best else { return campaigns };
        left.retain(|it| !best.cases.contains(&it.name));
        campaigns.push(best);
    }
}

impl fmt::Display for PlannedCampaign {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.compiler, self.lang)?;
        self.gpu.iter().try_for_each(|Gpu { arch, wave }| write!(f, " {arch} wave{wave}"))?;
        self.flags.iter().try_for_each(|it| write!(f, " {it}"))
    }
}

impl PlannedCampaign {
    /// A name for its folder that tells it from the benchmark's other campaigns.
    pub fn folder_name(&self, seed: u64) -> String {
        let whole = format!("{self} {seed}");
        let words = whole.split(|it: char| !it.is_ascii_alphanumeric()).filter(|it| !it.is_empty());
        Vec::from_iter(words).join("-")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_built_in_case_is_in_one_campaign_on_a_compiler_that_has_it() {
        let cases = KnownCase::built_in().unwrap();
        let candidates = Vec::from_iter(Release::all().map(|it| Candidate::from(&it)));
        let campaigns = plan(&cases, &candidates);
        assert!(cases.len() > 2 * campaigns.len(), "{campaigns:#?}");
        for case in &cases {
            let own = Vec::from_iter(campaigns.iter().filter(|it| it.cases.contains(&case.name)));
            let [PlannedCampaign { compiler, lang, gpu, flags, .. }] = own[..] else {
                panic!("{case:?}")
            };
            assert!(case.bad.iter().any(|it| it.to_string() == *compiler), "{case:?}");
            assert_eq!((lang, gpu, flags), (&case.lang, &case.gpu, &case.flags));
        }
        assert_eq!(plan(&cases, &[]), []);
    }
}
