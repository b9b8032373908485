//! What the command says of itself.

use crate::common::{Ended, wavesmith};

#[test]
fn bash_completes_a_commands_options() {
    let script = wavesmith("completions bash", &[]).stdout;
    let typing = "COMP_WORDS=(wavesmith run --base); COMP_CWORD=2; _wavesmith wavesmith --base run";
    let session = format!("{script}\n{typing}\necho \"${{COMPREPLY[@]}}\"");
    assert_eq!(Ended::of(&duct::cmd!("bash").stdin_bytes(session)).stdout, "--baseline\n");
}

#[test]
fn help_ends_with_examples() {
    let help = wavesmith("run --help", &[]).stdout;
    let (note, examples) = help.split_once("Examples:").unwrap();
    assert!(note.contains("resumes") && examples.contains("wavesmith run --compiler"), "{help}");
}

#[test]
fn commands_are_listed_in_groups_with_the_everyday_ones_first() {
    let help = wavesmith("--help", &[]).stdout;
    let first_group = help.split("\n\n").nth(2).unwrap();
    assert!(first_group.starts_with("Find compiler bugs:\n  run "), "{help}");
    assert_eq!(help.matches("\n  reduce ").count(), 1, "{help}");
    assert!(wavesmith("help merge", &[]).stdout.contains("Usage: wavesmith merge"));
}
