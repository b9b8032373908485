//! A module whose functions can be edited.

use std::ops::Range;
use std::rc::Rc;

use regex::regex;
use wavesmith_ir_text::{Entity, Kind, ModuleText, splice};

use super::edit::Edit;
use super::function::{Block, Function};
use super::instruction::{Id, Instruction, uses};

#[derive(Clone)]
pub(in crate::reduce) struct Module {
    /// The text as it was read, which has all but the functions' definitions.
    text: Rc<str>,
    kernel: Rc<str>,
    /// Each definition, and its place in that text.
    functions: Vec<(Range<usize>, Function)>,
}

/// An edit to one of a module's functions.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(in crate::reduce) struct Change(usize, Edit);

impl Change {
    /// Whether it is worth trying again after other edits. A store or a branch is often needed only by
    /// code that has since gone, whereas a value that had to stay seldom ceases to matter.
    pub fn may_work_later(&self) -> bool {
        matches!(self.1, Edit::Delete(_) | Edit::Fold(..))
    }
}

impl Module {
    /// Reads `ir`, in which the function `kernel` is to be kept. Numbered values are given names,
    /// because their numbers must have no gaps.
    pub fn parse(ir: &str, kernel: &str) -> Option<Self> {
        let named =
            regex!(r#"(?m)"[^"\n]*"|%(\d+)\b|^(\d+:)"#).replace_all(ir, |it: &regex::Captures| {
                match (it.get(1), it.get(2)) {
                    (Some(value), _) => format!("%i{}", value.as_str()),
                    (_, Some(label)) => format!("i{}", label.as_str()),
                    _ => it[0].into(),
                }
            });
        let module = ModuleText::parse(&named).ok()?;
        let definitions = module.entities().iter().filter(|it| it.has_body());
        let functions = definitions.map(|it| (it.span.clone(), read(&module, it))).collect();
        Some(Self { text: module.as_str().into(), kernel: kernel.into(), functions })
    }

    pub fn changes(&self) -> Vec<Change> {
        let (printed, mut changes) = (self.print(), Vec::new());
        for (at, (_, function)) in self.functions.iter().enumerate() {
            if printed.contains(&function.header) {
                changes.extend(Edit::all(function).into_iter().map(|edit| Change(at, edit)));
            }
        }
        changes
    }

    #[must_use]
    pub fn with(&self, Change(at, edit): &Change) -> Self {
        let mut module = self.clone();
        edit.apply(&mut module.functions[*at].1);
        module
    }

    /// Its text, without what the kernel no longer needs.
    pub fn print(&self) -> String {
        let functions = self.functions.iter().map(|(span, it)| (span.clone(), it.to_string()));
        let text = splice(&self.text, functions);
        let Ok(module) = ModuleText::parse(&text) else { return text };
        let is_root = |it: &Entity| match it.kind {
            Kind::Function | Kind::Variable | Kind::Type => *it.symbol == *self.kernel,
            _ => !it.is_numbered(),
        };
        splice(&text, module.unreachable(is_root).map(|it| (it.span.clone(), "")))
    }
}

fn read(module: &ModuleText, definition: &Entity) -> Function {
    let header = module.source(&definition.header).trim_end_matches([' ', '{']).to_owned();
    let mut blocks: Vec<Block> = Vec::new();
    for (at, statement) in module.body(definition).iter().map(|it| module.source(it)).enumerate() {
        let label = statement.strip_suffix(':').map(|it| format!("%{it}"));
        let is_label = label.is_some();
        if let Some(label) = label.or_else(|| blocks.is_empty().then(|| entry_label(&header))) {
            blocks.push(Block { label, instructions: Vec::new() });
        }
        if let Some(block) = blocks.last_mut().filter(|_| !is_label) {
            block.instructions.push(Instruction::parse(Id(at), statement));
        }
    }
    Function { header, blocks }
}

/// An entry block without a label takes the number after those of the parameters.
fn entry_label(header: &str) -> String {
    let parameters = uses(header);
    let is_taken = |label: &String| parameters.iter().any(|it| it.name == label);
    (0..=parameters.len()).map(|it| format!("%i{it}")).find(|it| !is_taken(it)).unwrap_or_default()
}
