//! The examples at the end of each command's `--help`.

use clap::Command;

/// The words after `wavesmith`, and what they do.
const EXAMPLES: &[(&str, &str)] = &[
    ("run", "a minute on the newest clang"),
    ("run --compiler build/bin/clang --time 8h", "a night on your own build"),
    ("run --compiler dpcpp@2025.3.2 --kernels 500", "SYCL, through the real DPC++"),
    ("run --baseline last-night --out tonight", "fail only for what is new"),
    ("run --seed 7 --kernels 9000 --shard 2/4", "the second of four parts"),
    ("compare --base old/bin/clang --new new/bin/clang", "what a patch changed"),
    ("compare --base clang@17 --new clang@18 --kernels 16", "what a release changed"),
    ("merge shard-1 shard-2 --out night", "one report of two shards"),
    ("check kernel.hip --compiler clang@22", "on seeded inputs, over the matrix"),
    ("check kernel.ll --launch launch.json --trace", "on your own, showing each access"),
    ("generate --seed 1 --index 5", "the sixth kernel of seed 1"),
    ("generate --seed 1 --lang sycl --focus images", "one with bindless images"),
    ("features --json", "the list, for a script"),
    ("reduce wavesmith-out/findings/ID", "after a campaign with --no-reduce"),
    ("bisect wavesmith-out/findings/ID", "try every release"),
    ("replay wavesmith-out --compiler clang@23", "are these fixed?"),
    ("replay FINDING --git-bisect --compiler bin/clang", "as the command of git bisect run"),
    ("report wavesmith-out", "write report.html again"),
    ("lowering add f32 global", "what a float add becomes"),
    ("lowering --compiler clang@17 --compiler clang@18", "where two releases differ"),
    ("crosscheck --compiler dpcpp@2025.3.2", "a hundred kernels"),
    ("rediscover udiv-sign-bits --cpu-time 2m", "one built-in case"),
    ("bench --compiler clang@23 --compiler dpcpp@2025.3.2", "HIP and SYCL side by side"),
    ("known list", "the built-in list"),
    ("known add FINDING --name NAME", "it is no news to `run --known known`"),
    ("corpus add FINDING corpus/findings/NAME", "keep a case for replay"),
    ("toolchain install clang@22", "fetch it before going offline"),
    ("toolchain probe build/bin/clang", "what its front end lacks"),
    ("completions bash", "save it where your shell looks for completions"),
];

/// `root` with each command's examples after its help, and the first two of all after its own.
pub fn with_examples(root: Command) -> Command {
    let root = root.mut_subcommands(|command| {
        let own = Vec::from_iter(examples_of(command.get_name()));
        showing(command, &own)
    });
    showing(root, &EXAMPLES[..2])
}

fn examples_of(command: &str) -> impl Iterator<Item = (&'static str, &'static str)> {
    EXAMPLES.iter().copied().filter(move |(words, _)| words.split(' ').next() == Some(command))
}

fn showing(command: Command, examples: &[(&str, &str)]) -> Command {
    let style = command.get_styles().get_header();
    let lines = examples.iter().map(|(words, what)| format!("\n  # {what}\n  wavesmith {words}"));
    let note = command.get_after_help().map(|it| format!("{it}\n\n")).unwrap_or_default();
    let help = format!("{note}{style}Examples:{style:#}{}", String::from_iter(lines));
    command.after_help(help)
}

#[cfg(test)]
mod tests {
    use super::super::Cli;
    use super::*;

    #[test]
    fn every_command_has_an_example_and_every_example_parses() {
        let root = Cli::documented();
        for command in root.get_subcommands() {
            assert!(examples_of(command.get_name()).next().is_some(), "{}", command.get_name());
        }
        for (words, _) in EXAMPLES {
            let parsed = root.clone().no_binary_name(true).try_get_matches_from(words.split(' '));
            assert!(parsed.is_ok(), "{words}: {parsed:?}");
        }
    }
}
