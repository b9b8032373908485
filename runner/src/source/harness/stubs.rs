//! Gives an effect that can be compared to the calls whose effect lies outside the module. Each
//! stores its operands through `undef`, which then becomes a buffer like any other placeholder.

use std::collections::HashSet;

use regex::{Captures, regex};
use wavesmith_ir::{Header, Module, Typed};
use wavesmith_ir_text::{Cursor, Entity, Kind, splice};

use super::{address_taken, convention, definition, is_of_abi, is_shader, spelled};

const SINK: &str = "ptr addrspace(1) undef";

/// `module` with stores in place of a shader's exports, if it has any.
pub(super) fn store_exports(module: &Module) -> Option<Module> {
    let export =
        regex!(r"(?m)^[ \t]*(?:tail )?call void @llvm\.amdgcn\.exp\.(?:compr\.)?\w+\((.*)\).*$");
    let stores = |call: &Captures| {
        let operands = Vec::from_iter(Cursor::new(&call[1]).items());
        // The target and the mask come before the values, and two flags after them.
        let values = operands.get(2..operands.len().saturating_sub(2)).unwrap_or_default();
        Vec::from_iter(values.iter().map(|it| format!("  store {it}, {SINK}"))).join("\n")
    };
    let calls_export =
        export.is_match(module.as_str()) && !module.as_str().contains("amdgcn.exp.row");
    Module::parse(&calls_export.then(|| export.replace_all(module.as_str(), stores))?).ok()
}

/// `module` with a definition for each function and variable that it only declares, if any may have one.
pub(super) fn define_externals(module: &Module) -> Option<Module> {
    let functions = module.functions();
    let calls = || functions.iter().flat_map(|it| &it.calls);
    let taken = HashSet::<_>::from_iter(address_taken(module).map(|it| &*it.name));
    let may_write = |name: &str| {
        let calls = calls().filter(|it| it.callee == name);
        calls.map(|it| it.attributes.memory()).all(|it| it.may_write && !it.arguments_only)
    };
    let declared = functions.iter().filter(|it| !it.is_defined && !it.name.starts_with("llvm."));
    let declared = declared
        .filter(|it| !calls().any(|call| call.callee == it.name && call.attributes.has("builtin")));
    let stubs = declared.filter_map(|it| {
        let function = module.definition_of(it.name)?;
        let memory = it.memory();
        let has_effects = memory.may_write && !memory.arguments_only && may_write(it.name);
        let text = stub(module, function, has_effects && !taken.contains(it.name))?;
        Some((function.span.clone(), text))
    });
    let variables =
        module.entities().iter().filter_map(|it| Some((it.span.clone(), variable(module, it)?)));
    let mut stubs = Vec::from_iter(stubs.chain(variables));
    stubs.sort_by_key(|(span, _)| span.start);
    Module::parse(&(!stubs.is_empty()).then(|| splice(module.as_str(), stubs.into_iter()))?).ok()
}

/// The definition of an external variable in global or constant memory, which starts as zero.
fn variable(module: &Module, variable: &Entity) -> Option<String> {
    let text = module
        .source(&variable.header)
        .strip_prefix("external ")
        .filter(|_| variable.kind == Kind::Variable)?;
    let [kind, rest] =
        regex!(r"^([\w ]*addrspace\([14]\) (?:global|constant) )(.*)").captures(text)?.extract().1;
    let mut rest = Cursor::new(rest);
    let ty = Some(rest.skip_type()).filter(|it| module.size_of(it).is_some_and(|size| size > 0))?;
    Some(format!("{} = {kind}{ty} zeroinitializer{}\n", spelled('@', &variable.name), rest.rest()))
}

/// There is none for a function that promises what a stub would not keep.
fn stub(module: &Module, function: &Entity, has_effects: bool) -> Option<String> {
    let header = Header::read(module, function);
    let Header { result, parameters, attributes, .. } = &header;
    let is_plain = |it: &Typed| it.ty != "..." && !it.attributes.has("returned");
    if attributes.has("noreturn")
        || convention(&header) == Some("amdgpu_kernel")
        || !parameters.iter().all(is_plain)
    {
        return None;
    }
    let (mut declared, mut body) = (Vec::new(), Vec::new());
    for (index, Typed { ty, attributes, .. }) in parameters.iter().enumerate() {
        declared.push(format!("{ty}{} %p{index}", attributes.spelled(is_of_abi)));
        body.extend(match (attributes.value("byval"), attributes.value("sret")) {
            (Some(pointee), _) => vec![
                format!("%v{index} = load {pointee}, {ty} %p{index}, align 1"),
                format!("store {pointee} %v{index}, {SINK}"),
            ],
            (_, Some(pointee)) => vec![
                format!("%v{index} = load {pointee}, {SINK}"),
                format!("store {pointee} %v{index}, {ty} %p{index}, align 1"),
            ],
            _ => vec![format!("store {ty} %p{index}, {SINK}")],
        });
    }
    // This shows that it was called, whatever it was given.
    body.push(format!("store i32 -1, {SINK}"));
    match (result.ty, has_effects) {
        ("void", true) => body.push("ret void".into()),
        ("void", false) => body = vec!["ret void".into()],
        (ty, true) => {
            body.extend([format!("%result = load {ty}, {SINK}"), format!("ret {ty} %result")])
        }
        (ty, false) => {
            let alike = parameters.iter().rposition(|it| it.ty == ty);
            body = vec![
                alike.map_or(format!("ret {ty} zeroinitializer"), |it| format!("ret {ty} %p{it}")),
            ];
        }
    }
    // Without `nobuiltin`, LLVM might take it for the library function of the same name.
    let header = format!(
        "define{}{} {} {}({}){}",
        convention(&header).map(|it| format!(" {it}")).unwrap_or_default(),
        result.attributes.spelled(is_of_abi),
        result.ty,
        spelled('@', &function.name),
        declared.join(", "),
        if is_shader(&header) { "" } else { " noinline nobuiltin" },
    );
    Some(definition(&header, body))
}
