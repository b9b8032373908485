//! A module whose functions can be edited.

use std::ops::Range;
use std::rc::Rc;

use wavesmith_ir_edit::{Function, with_named_values};
use wavesmith_ir_text::{Entity, Kind, ModuleText, splice};

use super::edit::Edit;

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
    /// Reads `ir`, in which the function `kernel` is to be kept.
    pub fn parse(ir: &str, kernel: &str) -> Option<Self> {
        let module = ModuleText::parse(&with_named_values(ir)).ok()?;
        let definitions = module.entities().iter().filter(|it| it.has_body());
        let functions =
            definitions.map(|it| (it.span.clone(), Function::read(&module, it))).collect();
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
