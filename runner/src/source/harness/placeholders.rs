//! A test that is never executed may store through `undef`, or use it as a descriptor. Each such
//! operand becomes a further parameter of its function, and of the functions that call that one.

use std::collections::{BTreeMap, HashMap, HashSet};

use regex::{Captures, regex};
use wavesmith_ir::{Header, Module};
use wavesmith_ir_text::{Cursor, Entity, Kind, Token, splice};

use super::{Freedom, address_taken, definition, is_shader};

/// The bytes that each use of an undefined pointer gets to itself, so that no store hides another.
const SLOT: usize = 128;

/// A module whose placeholders are parameters.
pub(super) struct Replaced {
    pub module: Module,
    /// The symbols of the functions that have gained a parameter.
    changed: HashSet<String>,
}

impl Replaced {
    pub fn affects(&self, symbol: &str) -> bool {
        self.changed.contains(symbol)
    }
}

/// The types of the placeholders in some code, with how many there are of each.
type Uses = BTreeMap<String, usize>;

/// Replaces the placeholders of `module`, if it has any.
pub(super) fn replace(module: &Module, freedom: Freedom) -> Option<Replaced> {
    let fixed = with_fixed_signature(module);
    let free = || module.defined_functions().filter(|it| !fixed.contains(&*it.name));

    let bodies: HashMap<&str, Body> =
        free().map(|it| (&*it.name, Body::of(module, it, freedom))).collect();
    let mut added: HashMap<&str, Uses> = HashMap::new();
    for function in module.defined_functions() {
        let reached = module.reachable([function].into_iter());
        let reached = reached.iter().filter(|it| it.kind == Kind::Function);
        for (ty, &count) in reached.filter_map(|it| bodies.get(&*it.name)).flat_map(|it| &it.uses) {
            let most = added.entry(&function.name).or_default().entry(ty.clone()).or_default();
            *most = count.max(*most);
        }
    }
    let edits = module.defined_functions().filter_map(|function| {
        let (uses, body) = (added.get(&*function.name)?, &bodies[&*function.name]);
        let statements = body.statements.iter().map(|it| with_arguments(it, &added));
        Some((function.span.clone(), definition(&header(module, function, uses), statements)))
    });
    let changed = added.keys().filter_map(|it| module.definition_of(it));
    let changed = HashSet::from_iter(changed.map(|it| it.symbol.to_string()));
    let text = (!changed.is_empty()).then(|| splice(module.as_str(), edits))?;
    Some(Replaced { module: Module::parse(&text).ok()?, changed })
}

/// The names of the functions that cannot gain a parameter: those that are variadic or whose address
/// is taken, and all that these reach.
fn with_fixed_signature(module: &Module) -> HashSet<&str> {
    let is_variadic =
        |it: &&Entity| Header::read(module, it).parameters.last().is_some_and(|it| it.ty == "...");
    let roots = module.defined_functions().filter(is_variadic).chain(address_taken(module));
    module.reachable(roots).into_iter().map(|it| &*it.name).collect()
}

/// A function's statements, which use parameters in place of its placeholders.
struct Body {
    statements: Vec<String>,
    uses: Uses,
}

impl Body {
    fn of(module: &Module, function: &Entity, freedom: Freedom) -> Self {
        let (mut uses, mut slots) = (Uses::new(), Vec::new());
        let operand = regex!(
            r"(ptr(?: addrspace\(\d\))?|<[48] x i32>|br i1) (undef|poison|null|zeroinitializer)\b"
        );
        let mut rewrite = |statement: &str| {
            let stand_in = |found: &Captures| {
                let (whole, [before, constant]) = found.extract();
                let (ty, rest) =
                    (before.trim_start_matches("br "), &statement[found.get_match().end()..]);
                let is_undefined = ["undef", "poison"].contains(&constant);
                if !(is_undefined || freedom == Freedom::LitTest)
                    || !needs_value(statement, ty, rest)
                {
                    return whole.into();
                }
                let slot = format!("%undef.slot{}", slots.len());
                if ty == "ptr addrspace(5)" {
                    slots.push(format!("{slot} = alloca [{SLOT} x i8], align 16, addrspace(5)"));
                    uses.entry(ty.into()).or_default();
                    return format!("{ty} {slot}");
                }
                let count = uses.entry(ty.into()).or_default();
                if !is_address(ty) {
                    return format!("{before} {}", name(ty));
                }
                let offset = SLOT * std::mem::replace(count, *count + 1);
                slots.push(format!("{slot} = getelementptr i8, {ty} {}, i32 {offset}", name(ty)));
                format!("{ty} {slot}")
            };
            operand.replace_all(statement, stand_in).into_owned()
        };
        let mut statements =
            Vec::from_iter(module.body(function).iter().map(|it| rewrite(module.source(it))));
        let start = usize::from(statements.first().is_some_and(|it| it.ends_with(':')));
        statements.splice(start..start, slots);
        Self { statements, uses }
    }
}

/// Whether an operand of type `ty`, which `rest` follows, must be valid for `statement` to run.
fn needs_value(statement: &str, ty: &str, rest: &str) -> bool {
    let mut cursor = Cursor::new(statement);
    if matches!(cursor.peek(), Token::Local(_)) {
        cursor.take();
        cursor.take();
    }
    // A constant expression cannot use a parameter.
    let is_in_constant = rest.matches(')').count() > rest.matches('(').count();
    let takes_descriptors = regex!(r"@llvm\.amdgcn\.[\w.]*(buffer|image)\.").is_match(statement);
    match (cursor.take(), ty) {
        (Token::Word("br"), "i1") => true,
        (_, "<4 x i32>" | "<8 x i32>" | "ptr addrspace(8)") => takes_descriptors,
        _ if !is_address(ty) && ty != "ptr addrspace(5)" => false,
        // The first operand of a store is its value.
        (Token::Word("store"), _) => !is_in_constant && !rest.starts_with(", ptr"),
        (Token::Word("load" | "atomicrmw" | "cmpxchg" | "getelementptr"), _) => !is_in_constant,
        _ => regex!(r"@llvm\.(mem|amdgcn\.(atomic|ds|flat|global)\.)").is_match(statement),
    }
}

/// Whether a launch can give a kernel a pointer of this type, with memory behind it.
fn is_address(ty: &str) -> bool {
    regex!(r"^ptr( addrspace\([134]\))?$").is_match(ty)
}

fn name(ty: &str) -> &'static str {
    match ty {
        "ptr" => "%undef_flat",
        "ptr addrspace(1)" => "%undef_global",
        "ptr addrspace(3)" => "%undef_local",
        "ptr addrspace(4)" => "%undef_constant",
        "ptr addrspace(8)" => "%undef_resource",
        "<4 x i32>" => "%undef_descriptor",
        "<8 x i32>" => "%undef_image",
        _ => "%undef_condition",
    }
}

/// `text`, in which the bracket at `close` ends a list, with an item for each of `uses`.
fn extended(text: &str, close: usize, uses: &Uses, header: Option<&Header>) -> String {
    let (is_header, of_shader) = (header.is_some(), header.is_some_and(is_shader));
    let item = |(ty, &count): (&String, &usize)| match count {
        1.. if is_header => format!("{ty} dereferenceable({}) {}", SLOT * count, name(ty)),
        // A shader's descriptors are uniform, unless it says otherwise.
        _ if of_shader && !is_address(ty) && ty != "i1" => format!("{ty} inreg {}", name(ty)),
        _ => format!("{ty} {}", name(ty)),
    };
    let items = Vec::from_iter(uses.iter().filter(|it| it.0 != "ptr addrspace(5)").map(item));
    let (list, tail) = text.split_at(close);
    let comma = if items.is_empty() || list.trim_end().ends_with('(') { "" } else { ", " };
    format!("{list}{comma}{}{tail}", items.join(", "))
}

fn header(module: &Module, function: &Entity, uses: &Uses) -> String {
    let text = module.source(&function.header);
    let header = Header::read(module, function);
    let list = &text[..text.len() - header.tail.len()];
    extended(text, list.rfind(')').unwrap_or(list.len()), uses, Some(&header))
}

/// `statement`, with the further arguments that its callee now takes if it is a call.
fn with_arguments(statement: &str, added: &HashMap<&str, Uses>) -> String {
    let mut cursor = Cursor::new(statement);
    while cursor.peek() != Token::End {
        if let Token::Global(callee) = cursor.take()
            && let Some(uses) = added.get(callee)
            && cursor.parenthesised().is_some()
        {
            let list = statement[..statement.len() - cursor.rest().len()].trim_end();
            return extended(statement, list.len() - 1, uses, None);
        }
    }
    statement.into()
}
