//! Narrow changes that steer a compiler around one bug. A reproducer that such a change makes right
//! has that bug, and no other.

use std::fmt;

use anyhow::Result;
use regex::{Captures, regex};
use serde::{Deserialize, Serialize};
use wavesmith_ir_text::Cursor;
use wavesmith_oracle::RuleName;
use wavesmith_runner::source::Source;
use wavesmith_runner::{Outcome, Program};
use wavesmith_toolchain::{Input, Start};

use super::pattern::Pattern;
use crate::Failing;
use crate::experiment::Experiment;

/// A change to how a program is built. The result is held to the meaning of the original program, so
/// an edit that changes that meaning cures nothing.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Cure {
    /// Options for `-mllvm`.
    Options(Vec<String>),
    /// Passes the result of each IR instruction that matches through volatile memory, so that the
    /// compiler cannot combine it with its users. It is done to the input of the stage at fault.
    Isolate(Pattern),
    /// Replaces each match of `from`. The replacement may refer to groups as `$1`.
    Rewrite { text: Text, from: Pattern, to: String },
}

/// A form of the program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
pub enum Text {
    /// What the compiler is given.
    #[strum(to_string = "the source")]
    Source,
    /// What the optimiser is given. SYCL has none.
    #[strum(to_string = "the unoptimised IR")]
    UnoptimisedIr,
    /// What the back end is given, or would be.
    #[strum(to_string = "the optimised IR")]
    Ir,
}

impl fmt::Display for Cure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Options(options) => write!(f, "with `-mllvm {}`", options.join(" -mllvm ")),
            Self::Isolate(it) => {
                write!(
                    f,
                    "if the instructions that match `{}` are hidden from their users",
                    it.as_str()
                )
            }
            Self::Rewrite { text, from, to } => {
                write!(f, "if `{}` is replaced by `{to}` in {text}", from.as_str())
            }
        }
    }
}

/// Tries `cure` on the program of `experiment`.
pub(super) fn cures(cure: &Cure, experiment: &Experiment) -> Result<bool> {
    let Failing { builder, program, symptom } = experiment.failing;
    let (text, edit): (_, &dyn Fn(&str) -> String) = match cure {
        Cure::Options(options) => {
            let config = builder.config.with_llvm_options(options);
            return experiment.is_cured_by(experiment.runner.input(), &config);
        }
        Cure::Isolate(it) if symptom.needs_back_end() => (Text::Ir, &|ir| isolate(ir, it)),
        Cure::Isolate(it) => (Text::UnoptimisedIr, &|ir| isolate(ir, it)),
        Cure::Rewrite { text, from, to } => (*text, &|it| from.replace_all(it, to.as_str()).into()),
    };
    let given = experiment.runner.input();
    let (original, start) = match text {
        Text::UnoptimisedIr if given.start != Start::Optimiser => {
            (experiment.unoptimised_ir()?, Start::Optimiser)
        }
        Text::Source | Text::UnoptimisedIr => (Some(given.text.into()), given.start),
        Text::Ir => (experiment.ir().cloned(), Start::BackEnd),
    };
    let Some(original) = original else { return Ok(false) };
    let edited = edit(&original);
    if edited == *original {
        return Ok(false);
    }
    // The source's own IR is what is wrong then, and only its launch says what the source means.
    if let Some(source) = program.source()
        && (text, &symptom.rule.name) == (Text::Source, &RuleName::UnexpectedResult)
    {
        let verdict = Program::Source(Source { text: edited, ..source.clone() }).run(builder)?;
        return Ok(Outcome::of_fix(&verdict, symptom) == Outcome::Passes);
    }
    experiment.is_cured_by(Input { text: &edited, start }, &builder.config)
}

/// `ir` with the result of each instruction that matches `pattern` stored and loaded again.
fn isolate(ir: &str, pattern: &Pattern) -> String {
    let isolated = regex!(r"(?m)^  %([\w.]+) = (.*)$").replace_all(ir, |it: &Captures| {
        let (line, [name, instruction]) = it.extract();
        let Some(ty) = result_type(instruction).filter(|_| pattern.is_match(instruction)) else {
            return line.to_owned();
        };
        format!(
            "  %isolated.{name} = {instruction}\n  \
             store volatile {ty} %isolated.{name}, ptr addrspace(5) %isolated\n  \
             %{name} = load volatile {ty}, ptr addrspace(5) %isolated"
        )
    });
    if isolated == ir {
        return ir.into();
    }
    // One slot of the largest size serves all, since each value is loaded at once.
    let slot = "$0\n  %isolated = alloca [32 x i32], align 128, addrspace(5)";
    regex!(r"(?m)^define .*\{$(\n[\w.]+:.*)?").replace_all(&isolated, slot).into()
}

/// The type of an instruction's result, for those that compute a value from their operands.
fn result_type(instruction: &str) -> Option<&str> {
    if regex!(r"^(phi|alloca|[if]cmp|getelementptr|extractvalue|cmpxchg|atomicrmw|shufflevector) ")
        .is_match(instruction)
    {
        return None;
    }
    let start = regex!(
        r"(?:^select .*?, |^extractelement <\d+ x |\S to |^[a-z ]*?(?:\w+\(.*?\) )*)(<\d+ x|i\d+|half|bfloat|float|double)\b"
    );
    let cast = instruction.rfind(" to ").map_or(0, |at| at - 1);
    let at = cast + start.captures(&instruction[cast..])?.get(1)?.start();
    Some(Cursor::new(&instruction[at..]).skip_type())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_type_of_a_result_is_read_from_its_instruction() {
        let types = [
            ("fsub nsz <2 x half> zeroinitializer, %x", Some("<2 x half>")),
            ("tail call range(i32 0, 33) i32 @llvm.ctpop.i32(i32 %1)", Some("i32")),
            ("select i1 %c, double %a, double %b", Some("double")),
            ("zext nneg i8 %a to i64", Some("i64")),
            ("extractelement <4 x float> %v, i64 1", Some("float")),
            ("fcmp olt float %a, %b", None),
            ("load ptr, ptr %p", None),
        ];
        for (instruction, ty) in types {
            assert_eq!(result_type(instruction), ty, "{instruction}");
        }
    }
}
