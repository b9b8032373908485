//! Keys, known bugs and replays, on the findings of the corpus. None of this needs a compiler.

use std::path::Path;

use wavesmith_runner::Program;
use wavesmith_runner::source::Source;
use wavesmith_storage::Stored;
use wavesmith_toolchain::{Lang, Start};

use crate::known::KnownList;
use crate::{Finding, Key};

pub fn finding(name: &str) -> Finding {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../corpus/findings").join(name);
    Finding::load(&folder).unwrap()
}

fn as_source(finding: Finding, text: &str) -> Finding {
    let (file, text) = ("k.hip".into(), text.into());
    let (lang, start) = (Lang::Hip, Start::FrontEnd);
    let source = Source { file, lang, start, text, kernel: None, launch: None };
    Finding { program: Program::Source(source), ..finding }
}

#[test]
fn a_crash_keeps_its_id_whether_or_not_it_is_known() {
    let mut crash = finding("sdwa-peephole-crash");
    assert_eq!(Key::new(&crash.symptom, &crash.config).id(), "isa-crash-eadcaf43");
    KnownList::built_in().unwrap().apply_by_key(&mut crash);
    assert_eq!(
        (&*crash.id, &*crash.known.unwrap().name),
        ("isa-crash-eadcaf43", "sdwa-peephole-crash")
    );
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
