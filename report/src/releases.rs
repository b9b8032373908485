//! The releases on which a finding was tried, as ranges.

use wavesmith_runner::Outcome;
use wavesmith_toolchain::Release;
use wavesmith_triage::ReleaseOutcome;

/// Sentences such as `It fails on clang 16-23. It passes on clang 15.`, or nothing if none was tried.
pub(super) fn describe(tried: &[ReleaseOutcome]) -> String {
    let sentence = |start: &str, has: fn(&Outcome) -> bool| {
        let those =
            release_ranges(|name| tried.iter().any(|it| it.release == name && has(&it.outcome)));
        those.map(|it| format!("{start} on {it}."))
    };
    let sentences = [
        sentence("It fails", |it| *it == Outcome::Fails),
        sentence("It passes", |it| *it == Outcome::Passes),
        sentence("It is inconclusive", |it| matches!(it, Outcome::Inconclusive(_))),
    ];
    sentences.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

/// The releases whose names are included, as in `clang 15, 17-19`. A range never spans one that is not.
pub fn release_ranges(is_included: impl Fn(&str) -> bool) -> Option<String> {
    let included = Vec::from_iter(Release::all().filter(|it| is_included(&it.to_string())));
    let are_adjacent = |a: &Release, b: &Release| matches!((a, b), (Release::Clang(a), Release::Clang(b)) if a + 1 == *b);
    let version = |it: &Release| match it {
        Release::Clang(major) => major.to_string(),
        Release::Dpcpp { version, .. } => (*version).into(),
    };
    let runs = included.chunk_by(are_adjacent).map(|run| match run {
        [first, .., last] => format!("{}-{}", version(first), version(last)),
        _ => version(&run[0]),
    });
    let runs = runs.collect::<Vec<_>>().join(", ");
    Some(match included.first()? {
        Release::Clang(_) => format!("clang {runs}"),
        Release::Dpcpp { .. } => format!("DPC++ {runs}"),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_does_not_span_a_release_that_was_not_tried() {
        let tried = [15, 17, 18, 19, 21, 22].map(|major| ReleaseOutcome {
            release: format!("clang@{major}"),
            outcome: if major == 22 { Outcome::Passes } else { Outcome::Fails },
        });
        assert_eq!(describe(&tried), "It fails on clang 15, 17-19, 21. It passes on clang 22.");
    }
}
