//! Makes IR that was written to be compiled fit to be executed. Only a kernel can be launched, and
//! only what it leaves in its arguments can be compared, so the harness is more IR: parameters in
//! place of undefined operands, and a kernel that calls each other function.

mod caller;
mod effects;
mod instructions;
mod placeholders;
mod relax;
mod stubs;

use std::collections::HashMap;

use regex::regex;
use wavesmith_ir::{Function, Header, Module, Typed};
use wavesmith_ir_text::{Entity, Kind, splice};

use self::caller::Caller;
use self::effects::may_write;

/// How far a module may be changed.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Freedom {
    /// Each function keeps its parameters, because a front end or a launch file has fixed them.
    #[default]
    Callers,
    /// Undefined operands and uninitialised LDS may become inputs.
    Inputs,
    /// In a lit test, a null pointer means any address, and an undefined function any function.
    LitTest,
}

/// A module with a harness.
#[derive(Default)]
pub(super) struct Harness {
    pub freedom: Freedom,
    /// Its text, unless no function needs any change.
    pub text: Option<String>,
    /// How each of the functions that were asked for is run, by its symbol.
    pub entries: HashMap<String, Entry>,
}

/// How a function is run.
#[derive(Clone, Default)]
pub(super) struct Entry {
    /// The symbol of the kernel that calls it, unless it is launched itself.
    pub caller: Option<String>,
    /// Whether it is an entry point of a lit test that by its very text writes nothing.
    pub is_idle: bool,
    /// What the harness has made up, in sentences for the user.
    pub assumptions: Vec<String>,
}

impl Harness {
    /// Prepares `module` for running the functions with these `symbols`.
    pub fn new(module: &Module, symbols: &[String], freedom: Freedom) -> Self {
        let (mut harness, original) = (Self { freedom, ..Self::default() }, module);
        let relaxed = (freedom == Freedom::LitTest).then(|| relax::relax(module)).flatten();
        let module = relaxed.as_ref().unwrap_or(module);
        let defined =
            (freedom == Freedom::LitTest).then(|| stubs::define_externals(module)).flatten();
        let module = defined.as_ref().unwrap_or(module);
        let stored = (freedom > Freedom::Callers).then(|| stubs::store_exports(module)).flatten();
        let module = stored.as_ref().unwrap_or(module);
        let replaced =
            (freedom > Freedom::Callers).then(|| placeholders::replace(module, freedom)).flatten();
        let replaced = replaced.filter(|it| symbols.iter().any(|name| it.affects(name)));
        let module = replaced.as_ref().map_or(module, |it| &it.module);
        let (mut callers, mut inlined) = (Vec::new(), Vec::new());
        for function in symbols.iter().filter_map(|it| module.definition_of(it)) {
            let entry = harness.entries.entry(function.symbol.to_string()).or_default();
            let reached = original.reached_from(&function.symbol);
            let has_stub = |it: &Function| {
                !it.is_defined && module.definition_of(it.name).is_some_and(Entity::has_body)
            };
            let header = Header::read(module, function);
            entry.is_idle = freedom == Freedom::LitTest
                && (module.is_kernel(function) || is_shader(&header))
                && header.result.ty == "void"
                && !may_write(module, &module.reached_from(&function.symbol));
            let is_relaxed =
                relaxed.as_ref().is_some_and(|it| differs(original, it, &function.symbol));
            let assumptions = [
                (
                    is_relaxed,
                    "Its least group size is lifted, or its undefined offsets are constants.",
                ),
                (
                    entry.is_idle,
                    "It writes nothing, so it only has to end and leave memory as it was.",
                ),
                (
                    reached.iter().any(has_stub),
                    "A stub stands in for each function that is only declared.",
                ),
                (
                    stored.is_some() && calls_intrinsic(&reached, ".exp."),
                    "Its exports are stored in a buffer.",
                ),
                (
                    replaced.as_ref().is_some_and(|it| it.affects(&function.symbol)),
                    "Arguments stand in for operands such as an undefined pointer.",
                ),
            ];
            entry.assumptions.extend(assumptions.iter().filter(|it| it.0).map(|it| it.1.into()));
            let Some(caller) = Caller::of(module, function, freedom) else { continue };
            entry.caller = Some(caller.symbol());
            entry.assumptions.splice(..0, caller.assumptions());
            inlined.extend(module.is_kernel(function).then_some(function));
            callers.push(caller.print());
        }
        harness.text = match callers.is_empty() {
            true => (!std::ptr::eq(module, original)).then(|| module.as_str().into()),
            false => Some(with_callers(module, &inlined, &callers.concat())),
        };
        harness
    }
}

/// `module` with the text of its `callers`, into which its shaders and these `kernels` are inlined.
fn with_callers(module: &Module, kernels: &[&Entity], callers: &str) -> String {
    let is_inlined = |it: &&Entity| {
        kernels.iter().any(|kernel| kernel.span == it.span) || is_shader(&Header::read(module, it))
    };
    let rewritten = module.defined_functions().filter(is_inlined).map(|function| {
        let body = module.body(function).iter().map(|it| module.source(it));
        (function.span.clone(), definition(&caller::inlinable_header(module, function), body))
    });
    let text = splice(module.as_str(), rewritten);
    // What is left of these conventions is at calls and declarations.
    let text = regex!(r" amdgpu_(?:gfx|cs_chain|cs_chain_preserve) ").replace_all(&text, " ");
    format!("{text}\n{callers}{}", instructions::declarations(module, callers))
}

/// Whether the function `symbol` has other instructions or bounds for its groups in `changed`.
fn differs(original: &Module, changed: &Module, symbol: &str) -> bool {
    let [before, after] = [original, changed].map(|module| {
        let function = module.definition_of(symbol)?;
        let bounds = Header::read(module, function).attributes.value("amdgpu-flat-work-group-size");
        Some((bounds, Vec::from_iter(module.body(function).iter().map(|it| module.source(it)))))
    });
    before != after
}

/// The calling convention in a header, if it names one.
fn convention<'m>(header: &Header<'m>) -> Option<&'m str> {
    let is_convention = |it: &&str| regex!(r"^(amdgpu_|spir_)|cc$|^cc\d+$").is_match(it);
    header.result.attributes.names().find(is_convention)
}

/// Whether its convention is one of those for graphics, which HSA lacks.
fn is_shader(header: &Header) -> bool {
    convention(header).is_some_and(|it| it.starts_with("amdgpu_") && it != "amdgpu_kernel")
}

/// Whether a call and its callee must agree on this attribute of a parameter or a result.
fn is_of_abi(attribute: &str) -> bool {
    ["signext", "zeroext", "inreg", "byval", "byref", "sret", "align"].contains(&attribute)
}

/// The functions that `module` mentions other than to call them.
fn address_taken(module: &Module) -> impl Iterator<Item = &Entity> {
    module.entities().iter().flat_map(|user| {
        let text = &module.as_str()[user.span.clone()];
        let mentions = module.references(user).filter(|(_, it)| it.kind == Kind::Function);
        mentions.filter(|(at, _)| !text[at.end..].trim_start().starts_with('(')).map(|(_, it)| it)
    })
}

/// Whether any of `functions` calls an intrinsic whose name contains `part`.
fn calls_intrinsic(functions: &[Function], part: &str) -> bool {
    let mut callees = functions.iter().flat_map(|it| &it.calls).map(|it| it.callee);
    callees.any(|it| it.starts_with("llvm.") && it.contains(part))
}

/// A name after its sigil, in quotes if it needs them.
fn spelled(sigil: char, name: &str) -> String {
    match regex!(r"^(\d+|[A-Za-z._$-][\w.$-]*)$").is_match(name) && name.is_ascii() {
        true => format!("{sigil}{name}"),
        false => format!("{sigil}\"{name}\""),
    }
}

/// A parameter as a header has it, with the attributes for whose name `is_kept` holds.
fn declared(parameter: &Typed, is_kept: impl Fn(&str) -> bool) -> String {
    let name = parameter.name.map(|it| format!(" {}", spelled('%', it))).unwrap_or_default();
    format!("{}{}{name}", parameter.ty, parameter.attributes.spelled(is_kept))
}

/// The text of a function with this header and these labels and instructions.
fn definition(header: &str, body: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let mut text = format!("{} {{\n", header.trim_end_matches([' ', '{']));
    for statement in body {
        let indent = if statement.as_ref().ends_with(':') { "" } else { "  " };
        text.extend([indent, statement.as_ref(), "\n"]);
    }
    text + "}\n"
}

#[cfg(test)]
mod tests;
