//! What excuses a finding, and what does not. None of this needs a compiler.

use serde_json::{Value, json};
use wavesmith_oracle::{Condition, Operand, Values};
use wavesmith_storage::Stored;

use super::{Known, KnownList, Test};
use crate::tests::finding;
use crate::{Cause, Component, Finding};

fn list(fields: Value) -> KnownList {
    let mut bug = json!({
        "format": 1, "name": "ours", "title": "", "links": [], "status": "open", "affected": [18, 19],
    });
    bug.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    KnownList(vec![Known::parse(&bug.to_string()).unwrap()])
}

/// A finding in which `pass` makes an `instruction` that is wrong under these `conditions`.
fn wrong_code(pass: &str, instruction: &str, conditions: &[Condition]) -> Finding {
    let values = Values {
        thread: String::new(),
        inputs: Vec::new(),
        actual: Operand { name: "v0".into(), value: "0".into() },
        expected: None,
        implements: None,
        conditions: conditions.iter().copied().collect(),
    };
    let cause = Cause {
        component: Some(Component::BackEnd),
        pass: Some(pass.into()),
        instruction: Some(instruction.into()),
        values: Some(values),
        ..Cause::default()
    };
    Finding { cause, ..finding("med3-of-nan") }
}

#[test]
fn every_part_of_a_test_must_hold() {
    let test =
        json!({"pass": "amdgpu-isel", "instruction": "^v_med3_f", "conditions": ["nan-operand"]});
    let test: Test = serde_json::from_value(test).unwrap();
    let (nan, med3) = ([Condition::NanOperand], "v_med3_f16 v0, v0, 0, 1.0");
    assert!(test.holds_for(&wrong_code("amdgpu-isel", med3, &nan)));
    assert!(!test.holds_for(&wrong_code("si-fold-operands", med3, &nan)));
    assert!(!test.holds_for(&wrong_code("amdgpu-isel", "v_max_f16 v0, v0, 0", &nan)));
    assert!(!test.holds_for(&Finding { blame: None, ..wrong_code("amdgpu-isel", med3, &nan) }));

    let always_wrong = wrong_code("amdgpu-isel", med3, &[]);
    assert!(!test.holds_for(&always_wrong) && test.nearly_holds_for(&always_wrong));
}

#[test]
fn a_test_that_would_excuse_too_much_is_refused() {
    let error = |test: Value| serde_json::from_value::<Test>(test).unwrap_err().to_string();
    assert!(error(json!({"stage": "isa", "pass": "amdgpu-isel"})).contains("other bugs too"));
    assert!(error(json!({"instruction": "v_", "condition": []})).contains("unknown field"));
    assert!(error(json!({"listing": ".*"})).contains("other bugs too"));
    assert!(error(json!({"instruction": "v_("})).contains("unclosed group"));
}

#[test]
fn a_list_of_operations_shows_only_a_resemblance() {
    let key = json!({
        "oracle": "value", "rule": "wrong-code", "stage": "isa", "class": "wrong",
        "operations": ["float min/max"],
    });
    for field in ["keys", "cores"] {
        let (known, mut finding) = (list(json!({field: [key]})), finding("med3-of-nan"));
        assert_eq!(known.entries()[0].tests().count(), 0);
        known.apply_by_key(&mut finding);
        assert_eq!((finding.known, finding.resembles), (None, vec!["ours".into()]));
    }
}

#[test]
fn a_bug_explains_only_the_releases_from_its_first_and_returns_after_its_fix() {
    let key = finding("sdwa-peephole-crash").key;
    let returned = |status: &str| {
        let known = list(json!({"keys": [key], "status": status}));
        [17, 19, 20].map(|it| Some(known.label(&key, it)?.returned))
    };
    assert_eq!(returned("open"), [None, Some(false), Some(false)]);
    assert_eq!(returned("fixed"), [None, Some(false), Some(true)]);
}

#[test]
fn a_finding_that_fails_the_test_of_a_bug_named_after_its_key_gets_another_id() {
    let mut finding = finding("med3-of-nan");
    let id = finding.key.id();
    list(json!({"name": id, "cause_tests": [{"operation": "v_mul"}]})).apply_by_key(&mut finding);
    assert_eq!((finding.known, finding.id), (None, id + "-other"));
}
