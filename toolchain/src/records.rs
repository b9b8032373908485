//! How the device's compile and the host's lay out the records of one source.

use crate::compiler::{EMIT_IR, NO_PASSES};
use crate::{Compiler, Config, Result, Step, regex};

const DUMP: &[&str] =
    &["-Xclang", "-fdump-record-layouts", "-Xclang", "-fdump-record-layouts-canonical"];

/// The layout of a struct, class or union.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RecordLayout {
    /// Its name, as the source could write it unless it has none.
    pub name: String,
    /// Its bytes.
    pub size: u64,
    /// Its alignment.
    pub align: u64,
    /// The declaration and offset of each base and member, with those of nested records. A
    /// bit-field's offset is written as `byte:first-last`.
    pub members: Vec<(String, String)>,
}

impl Compiler {
    /// Each record that the device code of `source` depends on and that the host can name: its
    /// layout on the device, then on the host.
    pub fn record_layouts(&self, source: &str, config: &Config) -> Result<Vec<[RecordLayout; 2]>> {
        let action = [EMIT_IR, DUMP, NO_PASSES].concat();
        let mut device = read(&self.run_step(Step::FrontEnd, source, config, &action)?.text());
        device.retain(|it| !it.name.contains('('));
        if device.is_empty() {
            return Ok(Vec::new());
        }
        // A record is laid out only when needed. Errors are expected, since a local record has no
        // name out here and no runtime is declared, and they do not stop the dump.
        let demands =
            device.iter().map(|it| format!("\nstatic_assert(sizeof({}), \"\");", it.name));
        let source = format!("{source}{}", demands.collect::<String>());
        let action = [DUMP, &["--cuda-host-only", "-fsyntax-only", "-ferror-limit=0"]].concat();
        let host = read(&self.run_step(Step::FrontEnd, &source, config, &action)?.text());
        let paired = device.into_iter().filter_map(|ours| {
            let theirs = host.iter().find(|it| it.name == ours.name)?.clone();
            Some([ours, theirs])
        });
        Ok(paired.collect())
    }
}

fn read(dump: &str) -> Vec<RecordLayout> {
    let record = regex!(
        r"(?m)^\*\*\* Dumping AST Record Layout\n +0 \| (.+?)(?: \(empty\))?\n((?:.*\n)*?) +\| \[sizeof=(\d+),.*? align=(\d+)"
    );
    let layouts = record.captures_iter(dump).filter_map(|found| {
        let (_, [name, members, size, align]) = found.extract();
        let members = members.lines().filter_map(|line| line.split_once('|'));
        Some(RecordLayout {
            name: name.into(),
            size: size.parse().ok()?,
            align: align.parse().ok()?,
            members: members.map(|(offset, it)| (it.trim().into(), offset.trim().into())).collect(),
        })
    });
    layouts.collect()
}
