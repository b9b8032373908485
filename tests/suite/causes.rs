//! The benchmark of causes and identity, held to its targets.

use wavesmith_measure::causes::{Labels, Scores, measure};
use wavesmith_triage::known::KnownList;

use crate::common::in_project;

#[test]
#[ignore = "slow tier: every release, and minutes of triage"]
fn triage_finds_most_causes_and_never_names_a_wrong_pass_or_bug() {
    let Labels(reproducers) = Labels::load(&in_project("corpus")).unwrap();
    let known = KnownList::built_in().unwrap();
    let (at_hand, others): (Vec<_>, Vec<_>) = reproducers.iter().partition(|it| it.can_be_built());
    println!("{} reproducers need a build of main, and are not measured.", others.len());
    let all = Vec::from_iter(at_hand.into_iter().map(|it| measure(it, &known, false).unwrap()));
    all.iter().for_each(|it| println!("{it}"));
    let scores = Scores::of(&all);
    assert!(!scores.misleads(), "{scores}");
    for tally in [&scores.passes, &scores.instructions] {
        assert!(tally.right * 5 >= tally.total() * 4, "{scores}");
    }
    assert_eq!(scores.labels.unknown, 0, "{scores}");
}
