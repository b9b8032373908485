//! Ties each instruction of the assembly to the line of IR that it comes from, through debug locations.

use std::fmt::Write;

use anyhow::Result;
use regex::regex;
use wavesmith_runner::Builder;

use super::flow::Flow;

/// Numbers for metadata nodes, above any that a compiler has used.
const FIRST_NODE: usize = 1_000_000;

/// The index of a line of `ir` for each instruction of `flow`, which is its assembly. There is none
/// in a function whose code changes with the debug locations.
pub fn ir_lines(builder: &Builder, ir: &str, flow: &Flow) -> Result<Vec<Option<usize>>> {
    let assembly = builder.compiler.emit_assembly(&with_locations(ir), &builder.config)?;
    let assembly = assembly.unwrap_or_default();
    let mut latest = None;
    let locations = Vec::from_iter(assembly.lines().map(|text| {
        if let Some(location) = regex!(r"^\t\.loc\t\d+ (\d+)").captures(text) {
            latest = location[1].parse::<usize>().ok().and_then(|it| it.checked_sub(1));
        }
        latest
    }));
    let located = Flow::new(&assembly).instructions;
    let functions = flow.instructions.chunk_by(|a, b| a.function == b.function);
    let of_function = functions.flat_map(|ours| {
        let theirs = Vec::from_iter(located.iter().filter(|it| it.function == ours[0].function));
        match theirs.iter().map(|it| it.mnemonic).eq(ours.iter().map(|it| it.mnemonic)) {
            true => Vec::from_iter(theirs.iter().map(|it| locations[it.line])),
            false => vec![None; ours.len()],
        }
    });
    Ok(of_function.collect())
}

/// `ir` with each instruction's own line as its location.
fn with_locations(ir: &str) -> String {
    let (file, unit, flag) = (FIRST_NODE, FIRST_NODE + 1, FIRST_NODE + 2);
    let (mut code, mut nodes, mut function) = (String::new(), String::new(), flag);
    for (text, line) in ir.lines().zip(1..) {
        _ = match text.strip_suffix('{').filter(|_| text.starts_with("define ")) {
            Some(header) => {
                function += 1;
                _ = writeln!(
                    nodes,
                    "!{function} = distinct !DISubprogram(file: !{file}, unit: !{unit}, type: !DISubroutineType(types: !{{}}), spFlags: DISPFlagDefinition)"
                );
                writeln!(code, "{header}!dbg !{function} {{")
            }
            // The cases of a `switch` have lines of their own.
            None if regex!(r"^  \S").is_match(text) && !text.ends_with('[') => {
                writeln!(code, "{text}, !dbg !DILocation(line: {line}, scope: !{function})")
            }
            None => writeln!(code, "{text}"),
        };
    }
    format!(
        "{code}{nodes}!llvm.dbg.cu = !{{!{unit}}}
!llvm.module.flags = !{{!{flag}}}
!{file} = !DIFile(filename: \"ir\", directory: \"\")
!{unit} = distinct !DICompileUnit(language: DW_LANG_C, file: !{file}, emissionKind: LineTablesOnly)
!{flag} = !{{i32 2, !\"Debug Info Version\", i32 3}}
"
    )
}
