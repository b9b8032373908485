//! Makes a source self-contained, so that it does not depend on its author's other files.

use regex::regex;

use crate::{Compiled, Compiler, Config, Step};

/// What `-dI` appends to each `#include` that it echoes.
const ECHOED: &str = " /* clang -E -dI */";

impl Compiler {
    /// `source` with its own headers copied in, and its comments and untaken `#if` branches left out.
    /// System headers are still included by name, and macros are not expanded.
    pub fn inline_headers(&self, source: &str, config: &Config) -> Compiled<String> {
        let action = ["-E", "-dI", "-fdirectives-only"];
        Ok(self.emit_text(Step::FrontEnd, source, config, &action)?.map(|it| own_lines(&it)))
    }
}

/// The lines that are not from a system header. A line marker has flag 1 where a file begins, 2
/// where it ends, and 3 for a system header.
fn own_lines(preprocessed: &str) -> String {
    let (mut lines, mut include) = (Vec::new(), None);
    // The number of open files from the first one that is not the author's.
    let mut foreign = 0usize;
    for line in preprocessed.lines().filter(|it| !it.trim().is_empty()) {
        let marker = regex!(r#"^# \d+ "(.*)"((?: \d)*)$"#).captures(line).map(|it| it.extract().1);
        match marker {
            Some([file, flags]) if flags.starts_with(" 1") => {
                if foreign > 0 || flags.contains('3') || file.starts_with('<') {
                    lines.extend(include.take());
                    foreign += 1;
                }
                include = None;
            }
            Some([_, flags]) if flags.starts_with(" 2") => foreign = foreign.saturating_sub(1),
            None if foreign == 0 => {
                include = line.strip_suffix(ECHOED);
                lines.extend(include.is_none().then_some(line));
            }
            _ => {}
        }
    }
    lines.into_iter().flat_map(|line| [line, "\n"]).collect()
}
