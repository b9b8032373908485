//! Keys, known bugs and replays, on the findings of the corpus. None of this needs a compiler.

use std::path::Path;

use wavesmith_oracle::Class;
use wavesmith_runner::Program;
use wavesmith_runner::source::Source;
use wavesmith_storage::Stored;
use wavesmith_toolchain::{Lang, Start};

use crate::known::{Known, KnownList, Status};
use crate::{Finding, Key};

pub fn finding(name: &str) -> Finding {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../corpus/findings").join(name);
    Finding::load(&folder).unwrap()
}

fn key_of(Finding { symptom, config, program, blame, .. }: &Finding) -> Key {
    Key::new(symptom, config, blame.as_ref().map(|it| (program, it)))
}

fn as_source(finding: Finding, text: &str) -> Finding {
    let (file, text) = ("k.hip".into(), text.into());
    let (lang, start) = (Lang::Hip, Start::FrontEnd);
    let source = Source { file, lang, start, text, kernel: None, launch: None };
    Finding { program: Program::Source(source), ..finding }
}

#[test]
fn a_stored_finding_has_the_key_that_it_would_get_today() {
    for name in ["fmin-leaks-nsz", "scc-def-dropped", "sdwa-peephole-crash", "sycl-one-as"] {
        let finding = finding(name);
        assert_eq!((key_of(&finding), finding.key.id()), (finding.key, finding.id), "{name}");
    }
}

#[test]
fn further_operations_extend_a_key_and_fewer_do_not() {
    let core = finding("fmin-leaks-nsz").key;
    let mut larger = core.clone();
    larger.operations.as_mut().unwrap().insert("ballot".into());
    assert!(larger.extends(&core) && !larger.matches(&core) && !core.extends(&larger));
    assert!(!Key { pass: Some("gvn".into()), ..larger.clone() }.extends(&core));
    assert!(!Key { class: Class::Disputed, ..larger }.extends(&core));
}

#[test]
fn a_wrong_result_in_a_source_resembles_no_known_bug_and_no_other_source() {
    let [one, other] = ["a", "b"].map(|it| key_of(&as_source(finding("fmin-leaks-nsz"), it)));
    assert_ne!(one.id(), other.id());
    assert_eq!(KnownList::built_in().unwrap().label(&one, 23), None);
}

#[test]
fn a_known_bug_explains_only_the_releases_from_its_first_and_returns_after_its_fix() {
    let key = finding("scc-def-dropped").key;
    let list = KnownList::built_in().unwrap();
    let open = list.entries().iter().find(|it| it.name == "scc-def-dropped").unwrap();
    let open = Known { affected: vec![18, 19], status: Status::Open, ..open.clone() };
    let fixed = Known { status: Status::Fixed, ..open.clone() };
    let returned = |known: &Known| [17, 19, 20].map(|it| Some(known.label(&key, it)?.returned));
    assert_eq!(returned(&open), [None, Some(false), Some(false)]);
    assert_eq!(returned(&fixed), [None, Some(false), Some(true)]);
}

#[test]
fn a_finding_keeps_a_source_and_refuses_a_bad_launch() {
    let json = as_source(finding("fmin-leaks-nsz"), "text").to_json().unwrap();
    let with_launch = |it: &str| Finding::parse(&json.replace(r#""launch": null"#, it));
    let good = with_launch(r#""launch": {"args": [{"words": 4, "expect": {"3": 1}}]}"#).unwrap();
    assert!(good.program.source().unwrap().launch.as_ref().unwrap().has_expectations());
    assert_eq!(Finding::parse(&good.to_json().unwrap()).unwrap(), good);
    let error = with_launch(r#""launch": {"block": 5000}"#).unwrap_err();
    assert!(format!("{error:#}").contains("over the limit"), "{error:#}");
}
