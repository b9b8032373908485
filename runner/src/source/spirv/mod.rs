//! What SYCL's builtins mean, as IR. With these in place of libspirv's, the front end's IR says what
//! the source asked for, and can be the reference that libspirv is held to.
//!
//! A builtin is here only if the specification fixes its result. Any other, such as `sin` or a sum of
//! floats over a group, keeps libspirv's definition.

mod atomic;
mod geometry;
mod group;
mod local_memory;
mod math;
#[cfg(test)]
mod tests;
mod types;

use wavesmith_device::Waivers;
use wavesmith_ir::{Function, Module};
use wavesmith_ir_text::{Kind, splice};

/// `ir` with our definition of each builtin that has one here. Its atomic adds may lose denormals
/// if `waivers` allow that.
pub(super) fn define_builtins(ir: &str, waivers: Waivers) -> String {
    let allocated = Module::parse(ir).and_then(|it| Module::parse(&local_memory::allocate(&it)));
    let Ok(module) = allocated else { return ir.into() };
    let functions = module.functions();
    // A builtin may lose denormals wherever the kernel's own arithmetic may.
    let kernel = functions.iter().find(|it| it.header.contains(" amdgpu_kernel "));
    let attributes = Vec::from_iter(kernel.into_iter().flat_map(denormal_modes)).join(" ");
    let definitions = functions.iter().filter_map(|it| {
        Some((
            module.find(Kind::Function, it.name)?.span.clone(),
            define(it, &attributes, waivers)?,
        ))
    });
    splice(module.as_str(), definitions) + &group::variables()
}

/// The attributes that set a function's denormal mode, in the older spelling or the newer.
fn denormal_modes(Function { attributes, .. }: &Function) -> impl Iterator<Item = String> {
    let older = ["denormal-fp-math", "denormal-fp-math-f32"]
        .map(|name| attributes.value(name).map(|mode| format!(r#""{name}"="{mode}""#)));
    let newer = attributes.value("denormal_fpenv").map(|mode| format!("denormal_fpenv({mode})"));
    older.into_iter().flatten().chain(newer)
}

/// The types of a builtin. Its parameters are `%p0`, `%p1` and so on.
struct Signature<'a> {
    result: &'a str,
    parameters: &'a [&'a str],
    may_flush: bool,
}

fn define(builtin: &Function, attributes: &str, waivers: Waivers) -> Option<String> {
    let (result, parameters) = (builtin.return_type, &builtin.parameter_types);
    let signature = Signature { result, parameters, may_flush: waivers.ignore_denormal_mode };
    let body = signature.body(builtin.spirv_builtin()?.strip_prefix("__spirv_")?)?;
    let list = Vec::from_iter(parameters.iter().enumerate().map(|(at, ty)| format!("{ty} %p{at}")));
    let indent = |line: &str| format!("{}{line}\n", if line.ends_with(':') { "" } else { "  " });
    let (name, list, body) =
        (builtin.name, list.join(", "), String::from_iter(body.lines().map(indent)));
    Some(format!("define {result} @{name}({list}) convergent {attributes} {{\nentry:\n{body}}}\n"))
}

impl Signature<'_> {
    fn body(&self, name: &str) -> Option<String> {
        let families = [Self::atomic, Self::geometry, Self::group, Self::math, Self::cast];
        atomic::barrier(name).or_else(|| families.iter().find_map(|define| define(self, name)))
    }

    fn cast(&self, name: &str) -> Option<String> {
        let (result, pointer) = (self.result, self.parameters.first()?);
        let space = name.strip_prefix("GenericCastToPtr")?.trim_start_matches("Explicit");
        matches!(space, "_ToGlobal" | "_ToLocal").then(|| {
            format!("%result = addrspacecast {pointer} %p0 to {result}\nret {result} %result")
        })
    }
}
