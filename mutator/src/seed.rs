//! Cuts a file into seeds. A seed refers to no attribute group or numbered metadata, and has its own
//! copy of each global and type, so seeds of different files can share a module.

use std::collections::BTreeMap;

use regex::regex;
use wavesmith_ir_edit::{Function, with_named_values};
use wavesmith_ir_text::{Entity, Kind, ModuleText, ParseError, splice};

use crate::promises;

/// Stands for a mutant's number in the names of a seed.
pub(crate) const NUMBER: &str = "$number$";
/// A mutation of a longer function is mostly lost in it, and its findings are slow to reduce.
const MOST_LINES: usize = 400;

/// A module, as LLVM prints it.
#[derive(Debug)]
pub struct SeedFile(ModuleText);

/// One function with all that it reaches.
#[derive(Clone, Debug)]
pub struct Seed {
    pub(crate) symbol: String,
    pub(crate) function: Function,
    /// The types, variables and other functions.
    pub(crate) support: String,
    /// The declaration of each intrinsic, by its name.
    pub(crate) declarations: BTreeMap<String, String>,
}

/// Why a function cannot be a seed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unusable {
    /// It is too long.
    #[error("it is longer than {MOST_LINES} lines")]
    TooLong,
    /// It cannot be executed.
    #[error("it uses a function that its file does not define")]
    UndefinedCallee,
    /// Its callers would have to change with its signature.
    #[error("it is recursive")]
    Recursive,
    /// It has a construct whose rules the mutations would break.
    #[error("it has strictfp, musttail, varargs, exceptions, tokens or metadata operands")]
    Restricted,
}

/// About how many functions the text of a file defines. The text need not be valid.
pub fn count_definitions(text: &str) -> usize {
    text.lines().filter(|it| it.trim_start().starts_with("define ")).count()
}

impl SeedFile {
    /// Reads a module that LLVM has printed.
    pub fn parse(text: &str) -> Result<Self, ParseError> {
        ModuleText::parse(text).map(Self)
    }

    /// The names of the functions that it defines.
    pub fn functions(&self) -> Vec<&str> {
        self.0.entities().iter().filter(|it| it.has_body()).map(|it| &*it.name).collect()
    }

    /// The seed for one of its [functions](Self::functions).
    pub fn seed(&self, name: &str) -> Result<Seed, Unusable> {
        let root = self.0.find(Kind::Function, name).filter(|it| it.has_body());
        let root = root.ok_or(Unusable::UndefinedCallee)?;
        let mut reached = self.0.reachable([root].into_iter());
        reached.retain(|it| matches!(it.kind, Kind::Function | Kind::Variable | Kind::Type));
        if reached.iter().map(|it| self.0.body(it).len()).sum::<usize>() > MOST_LINES {
            return Err(Unusable::TooLong);
        }
        let mentions = reached.iter().flat_map(|it| self.0.references(it));
        if mentions.filter(|(_, it)| it.span == root.span).count() > 1 {
            return Err(Unusable::Recursive);
        }
        // A type must be defined before an instruction needs its size.
        reached.sort_by_key(|it| it.span.start);
        let (mut text, mut declarations) = (String::new(), BTreeMap::new());
        for entity in reached {
            if entity.kind != Kind::Function || entity.has_body() {
                text += &self.self_contained(entity);
            } else if !entity.name.starts_with("llvm.") {
                return Err(Unusable::UndefinedCallee);
            } else if !promises::is_only_a_promise(&entity.name) {
                let declaration = regex!(r" #\d+").replace(self.0.source(&entity.header), "");
                declarations.insert(entity.name.to_string(), declaration.into());
            }
        }
        Seed::read(&text, own_name(root), declarations).ok_or(Unusable::Restricted)
    }

    /// The text of `entity`, with the attributes and flat metadata that it refers to written in place.
    fn self_contained(&self, entity: &Entity) -> String {
        let replacement = |it: &Entity| {
            let value = self.0.source(&it.header);
            match it.kind {
                Kind::AttributeGroup => Some(promises::harmless_attributes(value)),
                Kind::Metadata => regex!(r"^!\{[^!@]*\}$").is_match(value).then(|| value.into()),
                Kind::Type => Some(format!("%{}", own_name(it))),
                _ => (!it.name.starts_with("llvm.")).then(|| format!("@{}", own_name(it))),
            }
        };
        let edits = self.0.references(entity).filter_map(|(at, it)| Some((at, replacement(it)?)));
        splice(&self.0.as_str()[entity.span.clone()], edits)
    }
}

impl Seed {
    fn read(text: &str, symbol: String, declarations: BTreeMap<String, String>) -> Option<Self> {
        let module = ModuleText::parse(&with_named_values(text)).ok()?;
        let (mut root, mut support) = (None, String::new());
        for entity in module.entities() {
            if !entity.has_body() {
                support += &promises::without_metadata(&module.as_str()[entity.span.clone()]);
                continue;
            }
            let mut function = Function::read(&module, entity);
            function.prune();
            promises::remove(&mut function);
            let printed = function.to_string();
            let restricted =
                regex!(r" (strictfp|musttail|personality|token)\b|metadata !|\.\.\.\)");
            if restricted.is_match(&printed) {
                return None;
            }
            match *entity.name == symbol {
                true => root = Some(function),
                false => support += &printed,
            }
        }
        let mut function = root?;
        // Nothing calls it, so with most linkages it would be dropped.
        let linkage =
            regex!(r"^define (internal|private|linkonce\w*|weak\w*|available_externally)");
        function.header = linkage.replace(&function.header, "define").into();
        Some(Self { symbol, function, support, declarations })
    }
}

/// The name of a mutant's copy of `entity`. It needs no quotes.
fn own_name(entity: &Entity) -> String {
    let plain = regex!(r"^[A-Za-z_][A-Za-z0-9_.]*$");
    match plain.is_match(&entity.name) {
        true => format!("{}_{NUMBER}", entity.name),
        false => format!("unnamed{}_{NUMBER}", entity.span.start),
    }
}
