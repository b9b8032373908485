//! The templates, and the filters that keep a compiler's text from becoming markup or a command.
//!
//! The page and the XML are escaped automatically. The other templates must pass all outside text through
//! `prose`, `cell`, `code`, `fence`, `quote` or `comment`.

use std::sync::LazyLock;

use anyhow::Result;
use minijinja::{Environment, UndefinedBehavior, Value};
use regex::regex;

static TEMPLATES: LazyLock<Environment> = LazyLock::new(|| {
    let mut environment = Environment::new();
    environment.set_trim_blocks(true);
    environment.set_lstrip_blocks(true);
    environment.set_keep_trailing_newline(true);
    environment.set_undefined_behavior(UndefinedBehavior::SemiStrict);
    environment.add_filter("prose", prose);
    // A bar ends a table's cell even inside a code span.
    environment.add_filter("cell", |text: &str| {
        regex!(r"\\?\|").replace_all(&prose(text), r"\|").into_owned()
    });
    // XML has no way to write these.
    environment.add_filter("printable", |text: &str| {
        regex!(r"[\p{Cc}\x{fffe}\x{ffff}--\n\t]").replace_all(text, " ").into_owned()
    });
    environment.add_filter("code", code);
    environment.add_filter("fence", fence);
    environment.add_filter("comment", comment);
    environment.add_filter("quote", |word: &str| shell_line(&[word]));
    environment.add_filter("counted", counted);
    let sources = [
        ("brief.md", include_str!("templates/brief.md")),
        ("coverage.html", include_str!("templates/coverage.html")),
        ("junit.xml", include_str!("templates/junit.xml")),
        ("known.md", include_str!("templates/known.md")),
        ("main.hip", include_str!("templates/main.hip")),
        ("page.css", include_str!("templates/page.css")),
        ("page.html", include_str!("templates/page.html")),
        ("report.md", include_str!("templates/report.md")),
        ("repro.sh", include_str!("templates/repro.sh")),
        ("sweeps.html", include_str!("templates/sweeps.html")),
        ("summary.md", include_str!("templates/summary.md")),
    ];
    for (name, source) in sources {
        environment.add_template(name, source).expect("the templates are well formed");
    }
    environment
});

pub(super) fn render(name: &str, context: Value) -> Result<String> {
    Ok(TEMPLATES.get_template(name)?.render(context)?)
}

/// `words` as a POSIX shell must be given them.
pub(super) fn shell_line(words: &[impl AsRef<str>]) -> String {
    let quoted = words.iter().map(|it| shell_escape::unix::escape(it.as_ref().into()));
    quoted.collect::<Vec<_>>().join(" ")
}

/// `text` as comment lines that each begin with `leader`.
pub(super) fn comment(text: &str, leader: &str) -> String {
    // In C++, a backslash at the end would make the next line a comment too.
    let line = |line: &str| format!("{leader} {line}").trim_end_matches(['\\', ' ']).to_owned();
    text.split(['\n', '\r']).map(line).collect::<Vec<_>>().join("\n")
}

/// One line of Markdown that shows `text`, of which only the spans in backticks are markup.
fn prose(text: &str) -> String {
    let text = regex!(r"\s+").replace_all(text, " ");
    // On GitHub, `@k` would notify a user and `#1` would link an issue.
    let special = regex!(r"`([^`]+)`|([@#]\w+)|[\\`*<|&~$]|\][(:]|\b_");
    let escaped = special.replace_all(&text, |found: &regex::Captures| {
        found.get(1).or(found.get(2)).map_or(format!("\\{}", &found[0]), |it| code(it.as_str()))
    });
    // Two spans that touch would read as one with a double backtick inside.
    escaped.replace("``", "` `")
}

/// A code span.
fn code(text: &str) -> String {
    let (ticks, text) = (backticks(text, 1), regex!(r"\s+").replace_all(text, " "));
    let padding = if ticks.len() > 1 { " " } else { "" };
    format!("{ticks}{padding}{text}{padding}{ticks}")
}

/// A code block.
fn fence(text: &str, language: &str) -> String {
    let ticks = backticks(text, 3);
    format!("{ticks}{language}\n{}\n{ticks}", text.trim_end())
}

/// A run of backticks that nothing in `text` can close.
fn backticks(text: &str, least: usize) -> String {
    let longest = text.split(|it| it != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}

/// A count with its noun, as in `1 kernel` or `2 kernels`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fence_cannot_be_closed_from_inside() {
        assert_eq!(fence("a\n````\n<b>\n", "text"), "`````text\na\n````\n<b>\n`````");
        assert_eq!(code("a`b"), "`` a`b ``");
    }

    #[test]
    fn prose_keeps_code_spans_and_nothing_else() {
        assert_eq!(prose("`a<b`\n<img> [x](y) v_add __z"), r"`a<b` \<img> [x\](y) v_add \__z");
        assert_eq!(prose("in @k #0, ` *"), r"in `@k` `#0`, \` \*");
        assert_eq!(prose("`a``<b>`"), "`a` `<b>`");
    }

    #[test]
    fn every_line_of_a_comment_is_one() {
        assert_eq!(comment("a\\\nrm x\rb", "#"), "# a\n# rm x\n# b");
    }
}
