//! Reads a function's definition from the text of a module.

use regex::{Captures, Match, regex};
use wavesmith_ir_text::{Entity, ModuleText};

use crate::{Block, Function, Id, Instruction, uses};

/// Gives names to the numbered values of `ir`, because their numbers must have no gaps. `%0` becomes
/// `%i0`, and a value that already has such a name gets an underscore after it.
pub fn with_named_values(ir: &str) -> String {
    // An entry block without a label has a number too.
    if !regex!(r"(?m)%\d|^\d+:|^define .*\n[ \t]").is_match(ir) {
        return ir.into();
    }
    let is_affected = |name: &Match| regex!(r"^(\d+|i\d+_*)$").is_match(name.as_str());
    let rename =
        |it: &Captures| match (it.get(2).or(it.get(3)).filter(is_affected), it.get(1).is_some()) {
            (None, _) => it[0].into(),
            (Some(name), is_value) => {
                let name = name.as_str();
                let new =
                    if name.starts_with('i') { format!("{name}_") } else { format!("i{name}") };
                if is_value { format!("%{new}") } else { format!("{new}:") }
            }
        };
    regex!(r#"(?m)"[^"\n]*"|(%)([\w.$-]+)|^([\w.$-]+):"#).replace_all(ir, rename).into()
}

impl Function {
    /// Reads a `definition` of `module`, whose text has come from [`with_named_values`].
    pub fn read(module: &ModuleText, definition: &Entity) -> Self {
        let header = module.source(&definition.header).trim_end_matches([' ', '{']).to_owned();
        let mut blocks: Vec<Block> = Vec::new();
        for (at, statement) in
            module.body(definition).iter().map(|it| module.source(it)).enumerate()
        {
            let label = statement.strip_suffix(':').map(|it| format!("%{it}"));
            let is_label = label.is_some();
            if let Some(label) = label.or_else(|| blocks.is_empty().then(|| entry_label(&header))) {
                blocks.push(Block { label, instructions: Vec::new() });
            }
            if let Some(block) = blocks.last_mut().filter(|_| !is_label) {
                block.instructions.push(Instruction::parse(Id(at), statement));
            }
        }
        Self { header, blocks }
    }
}

/// An entry block without a label takes the number after those of the parameters.
fn entry_label(header: &str) -> String {
    let parameters = uses(header);
    let is_taken = |label: &String| parameters.iter().any(|it| it.name == label);
    (0..=parameters.len()).map(|it| format!("%i{it}")).find(|it| !is_taken(it)).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_name_is_never_one_that_is_taken() {
        let ir =
            "define void @f(i32 %0, i32 %i0, i32 %i0.x) {\n  br label %i1\ni1:\n  ret void\n}\n";
        let named = "define void @f(i32 %i0, i32 %i0_, i32 %i0.x) {\n  br label %i1_\ni1_:\n  ret void\n}\n";
        assert_eq!(with_named_values(ir), named);
    }
}
