//! Reads a function's definition from the text of a module.

use regex::regex;
use wavesmith_ir_text::{Entity, ModuleText};

use crate::{Block, Function, Id, Instruction, uses};

/// Gives names to the numbered values of `ir`, because their numbers must have no gaps.
pub fn with_named_values(ir: &str) -> String {
    let named = regex!(r#"(?m)"[^"\n]*"|%(\d+)\b|^(\d+:)"#).replace_all(
        ir,
        |it: &regex::Captures| match (it.get(1), it.get(2)) {
            (Some(value), _) => format!("%i{}", value.as_str()),
            (_, Some(label)) => format!("i{}", label.as_str()),
            _ => it[0].into(),
        },
    );
    named.into()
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
