//! Adds to clap's `--help`: the commands in groups, and examples for each command.

use clap::Command;

/// The commands by what the user wants to do, with the everyday ones first.
const GROUPS: &[(&str, &[&str])] = &[
    ("Find compiler bugs", &["run", "sweep", "compare", "check"]),
    ("Investigate a finding", &["replay", "reduce", "bisect", "known"]),
    ("Manage results", &["report", "merge", "corpus"]),
    ("Set up", &["toolchain", "completions"]),
    ("See what is tested", &["generate", "features", "lowering"]),
    ("Measure wavesmith itself", &["bench", "rediscover", "crosscheck"]),
];

/// The arguments after `wavesmith`, and what they do.
const EXAMPLES: &[(&str, &str)] = &[
    ("run", "Fuzz the newest clang for a minute"),
    ("run --compiler build/bin/clang --time 8h", "Fuzz your own build overnight"),
    ("run --compiler dpcpp@2025.3.2 --kernels 500", "Fuzz DPC++ with SYCL kernels"),
    ("run --baseline last-night --out tonight", "Fail only for new findings"),
    ("run --seed 7 --kernels 9000 --shard 2/4", "Run the second of four shards"),
    ("sweep atomics --compiler build/bin/clang", "Check every kind of atomic"),
    ("sweep images waves --opt 0,2 --arch gfx90a", "Run two sweeps at two levels"),
    ("compare --base old/bin/clang --new new/bin/clang", "Test a patch"),
    ("compare --base clang@17 --new clang@18 --kernels 16", "Compare two releases"),
    ("merge shard-1 shard-2 --out night", "Make one report from two shards"),
    ("check kernel.hip --compiler clang@22", "Check a kernel on generated inputs"),
    ("check llvm/test/CodeGen/AMDGPU --out results", "Check every function in a folder"),
    ("check kernel.ll --launch launch.json --trace", "Use your own inputs, and trace each access"),
    ("generate --seed 1 --index 5", "Print the sixth kernel of seed 1"),
    ("generate --seed 1 --lang sycl --focus images", "Print a kernel with bindless images"),
    ("features --json", "List the features for a script"),
    ("reduce wavesmith-out/findings/ID", "Reduce a finding of a campaign with --no-reduce"),
    ("bisect wavesmith-out/findings/ID", "Try every release"),
    ("replay wavesmith-out --compiler clang@23", "See which findings are fixed"),
    ("replay FINDING --git-bisect --compiler bin/clang", "Use this with git bisect run"),
    ("report wavesmith-out", "Write the reports again"),
    ("lowering add f32 global", "Show how an atomic float add is lowered"),
    ("lowering --compiler clang@17 --compiler clang@18", "Show where two releases differ"),
    ("crosscheck --compiler dpcpp@2025.3.2", "Run a hundred kernels on both"),
    ("rediscover udiv-sign-bits --cpu-time 2m", "Look for one built-in case"),
    ("bench --compiler clang@23 --compiler dpcpp@2025.3.2", "Measure HIP and SYCL side by side"),
    ("known list", "List the built-in known bugs"),
    ("known add FINDING --name NAME", "Have `run --known known` treat a finding as known"),
    ("corpus add FINDING corpus/findings/NAME", "Keep a finding as a regression test"),
    ("toolchain install clang@22", "Download a release before going offline"),
    ("toolchain probe build/bin/clang", "List what a compiler's front end lacks"),
    ("completions bash", "Print the script, to be saved where your shell looks for completions"),
];

/// Lists the commands of `root` in groups, and adds examples to its help and to each command's.
pub fn extend(root: Command) -> Command {
    let root = root.mut_subcommands(|command| {
        let own = Vec::from_iter(examples_of(command.get_name()));
        with_examples(command, &own)
    });
    let template = template(&root);
    with_examples(root, &EXAMPLES[..2]).help_template(template)
}

/// clap can only list commands under a single heading, so the groups are written into its template.
fn template(root: &Command) -> String {
    let (header, literal) = (root.get_styles().get_header(), root.get_styles().get_literal());
    let width = root.get_subcommands().map(|it| it.get_name().len()).max().unwrap_or(0);
    let mut text = String::from("{about}\n\n{usage-heading} {usage}\n\n");
    for (heading, names) in GROUPS {
        text += &format!("{header}{heading}:{header:#}\n");
        for command in names.iter().filter_map(|it| root.find_subcommand(it)) {
            let (name, about) =
                (command.get_name(), command.get_about().cloned().unwrap_or_default());
            text += &format!("  {literal}{name:width$}{literal:#}  {about}\n");
        }
        text += "\n";
    }
    text += "Run `wavesmith help COMMAND` to see a command's options and examples.\n\n";
    text + &format!("{header}Options:{header:#}\n{{options}}{{after-help}}")
}

fn examples_of(command: &str) -> impl Iterator<Item = (&'static str, &'static str)> {
    EXAMPLES.iter().copied().filter(move |(args, _)| args.split(' ').next() == Some(command))
}

fn with_examples(command: Command, examples: &[(&str, &str)]) -> Command {
    let style = command.get_styles().get_header();
    let lines = examples.iter().map(|(args, what)| format!("\n  # {what}\n  wavesmith {args}"));
    let note = command.get_after_help().map(|it| format!("{it}\n\n")).unwrap_or_default();
    let help = format!("{note}{style}Examples:{style:#}{}", String::from_iter(lines));
    command.after_help(help)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cli::Cli;

    fn shown(root: &Command) -> impl Iterator<Item = &Command> {
        root.get_subcommands().filter(|it| !it.is_hide_set())
    }

    #[test]
    fn every_command_is_in_exactly_one_group() {
        let root = Cli::with_help();
        let mut commands = Vec::from_iter(shown(&root).map(Command::get_name));
        let mut grouped = Vec::from_iter(GROUPS.iter().flat_map(|it| it.1).copied());
        commands.sort_unstable();
        grouped.sort_unstable();
        assert_eq!(grouped, commands);
    }

    #[test]
    fn every_command_has_an_example_and_every_example_parses() {
        let root = Cli::with_help();
        for command in shown(&root) {
            assert!(examples_of(command.get_name()).next().is_some(), "{}", command.get_name());
        }
        for (args, _) in EXAMPLES {
            let parsed = root.clone().no_binary_name(true).try_get_matches_from(args.split(' '));
            assert!(parsed.is_ok(), "{args}: {parsed:?}");
        }
    }
}
