//! What SYCL's builtins mean, as IR. With these in place of libspirv, the front end's IR says what the
//! source asked for, and can be the reference that libspirv is held to.
//!
//! A builtin that is not here stays undefined, and makes the check inconclusive.

use std::collections::BTreeSet;
use std::fmt::Write;

use wavesmith_device::Waivers;
use wavesmith_gpu::WAVE_SIZE;
use wavesmith_ir::{Function, Module};
use wavesmith_ir_text::{Kind, splice};

/// SPIR-V's scopes, in the order of their numbers.
const SCOPES: [&str; 5] = [
    "",
    r#"syncscope("agent")"#,
    r#"syncscope("workgroup")"#,
    r#"syncscope("wavefront")"#,
    r#"syncscope("singlethread")"#,
];
/// SPIR-V's bits for each order.
const ORDERS: [(u32, &str); 5] =
    [(0, "monotonic"), (2, "acquire"), (4, "release"), (8, "acq_rel"), (16, "seq_cst")];

/// The result, name and parameters of each intrinsic that the definitions call.
const INTRINSICS: [(&str, &str, &str); 12] = [
    ("i32", "llvm.amdgcn.workitem.id.x", ""),
    ("i32", "llvm.amdgcn.workitem.id.y", ""),
    ("i32", "llvm.amdgcn.workitem.id.z", ""),
    ("i32", "llvm.amdgcn.workgroup.id.x", ""),
    ("i32", "llvm.amdgcn.workgroup.id.y", ""),
    ("i32", "llvm.amdgcn.workgroup.id.z", ""),
    ("ptr addrspace(4)", "llvm.amdgcn.dispatch.ptr", ""),
    ("i32", "llvm.amdgcn.mbcnt.lo", "i32, i32"),
    ("i32", "llvm.amdgcn.mbcnt.hi", "i32, i32"),
    ("i64", "llvm.amdgcn.ballot.i64", "i1"),
    ("i32", "llvm.amdgcn.ds.bpermute", "i32, i32"),
    ("void", "llvm.amdgcn.s.barrier", ""),
];

const LANE: &str = "%low = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)\n%lane = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %low)\n";

/// `ir` with a definition in place of each declaration of a builtin that has one here. Its
/// atomic adds may lose denormals if `waivers` allow that.
pub(super) fn define_builtins(ir: &str, waivers: Waivers) -> String {
    let Ok(module) = Module::parse(ir) else { return ir.into() };
    let functions = module.functions();
    // A builtin may lose denormals wherever the kernel's own arithmetic may.
    let modes = BTreeSet::from_iter(functions.iter().flat_map(denormal_modes));
    let attributes = Vec::from_iter(modes).join(" ");
    let definitions = functions.iter().filter(|it| !it.is_defined).filter_map(|it| {
        Some((
            module.find(Kind::Function, it.name)?.span.clone(),
            define(it, &attributes, waivers)?,
        ))
    });
    let mut defined = splice(module.as_str(), definitions);
    for (result, name, parameters) in INTRINSICS {
        if module.find(Kind::Function, name).is_none() {
            _ = write!(defined, "\ndeclare {result} @{name}({parameters})\n");
        }
    }
    defined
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
        let (result, first) = (self.result, self.parameters.first().copied().unwrap_or_default());
        let fence = |scope: &str, order: &str| match order {
            "monotonic" => String::new(),
            _ => format!("fence {scope} {order}\n"),
        };
        Some(match name {
            "MemoryBarrier" => {
                by_scope_and_order("%p0", "%p1", |scope, order, _| fence(scope, order) + "ret void")
            }
            "ControlBarrier" => by_scope_and_order("%p1", "%p2", |scope, order, label| {
                let [release, acquire] = ["release", "acquire"]
                    .map(|half| fence(scope, if order == "monotonic" { order } else { half }));
                format!(
                    "{release}%all.{label} = icmp ule i32 %p0, 2\nbr i1 %all.{label}, label %wait.{label}, label %on.{label}\n\
                     wait.{label}:\ncall void @llvm.amdgcn.s.barrier()\nbr label %on.{label}\non.{label}:\n{acquire}ret void"
                )
            }),
            "GroupNonUniformBallot" => format!(
                "%bits = call i64 @llvm.amdgcn.ballot.i64(i1 %p1)\n%wide = zext i64 %bits to i128\n\
                 %result = bitcast i128 %wide to {result}\nret {result} %result"
            ),
            "GenericCastToPtrExplicit_ToGlobal"
            | "GenericCastToPtrExplicit_ToLocal"
            | "GenericCastToPtr_ToGlobal"
            | "GenericCastToPtr_ToLocal" => {
                format!("%result = addrspacecast {first} %p0 to {result}\nret {result} %result")
            }
            "SubgroupLocalInvocationId" | "BuiltInSubgroupLocalInvocationId" => {
                format!("{LANE}ret i32 %lane")
            }
            "SubgroupMaxSize" | "BuiltInSubgroupMaxSize" => format!("ret i32 {WAVE_SIZE}"),
            _ => {
                return self
                    .atomic(name)
                    .or_else(|| self.shuffle(name))
                    .or_else(|| self.geometry(name));
            }
        })
    }

    fn atomic(&self, name: &str) -> Option<String> {
        let (ty, pointer) = (self.result, format!("{} %p0", self.parameters.first()?));
        let value = *self.parameters.last()?;
        let align = |ty: &str| if ["i64", "double"].contains(&ty) { "align 8" } else { "align 4" };
        let operation = match name.strip_prefix("Atomic")? {
            "Load" => {
                return Some(by_scope_and_order("%p1", "%p2", |scope, order, label| {
                    format!(
                        "%{label}.old = load atomic {ty}, {pointer} {scope} {}, {}\nret {ty} %{label}.old",
                        reading(order),
                        align(ty)
                    )
                }));
            }
            "Store" => {
                return Some(by_scope_and_order("%p1", "%p2", |scope, order, _| {
                    format!(
                        "store atomic {value} %p3, {pointer} {scope} {}, {}\nret void",
                        writing(order),
                        align(value)
                    )
                }));
            }
            "CompareExchange" => return Some(self.compare_exchange(&pointer)),
            "Exchange" => "xchg",
            "IAdd" => "add",
            "ISub" => "sub",
            "And" => "and",
            "Or" => "or",
            "Xor" => "xor",
            "SMin" => "min",
            "SMax" => "max",
            "UMin" => "umin",
            "UMax" => "umax",
            "FAddEXT" => "fadd",
            "FMinEXT" => "fmin",
            "FMaxEXT" => "fmax",
            _ => return None,
        };
        let flushes = self.may_flush && (operation, ty) == ("fadd", "float");
        let marker = if flushes { ", !amdgpu.ignore.denormal.mode !{}" } else { "" };
        Some(by_scope_and_order("%p1", "%p2", |scope, order, label| {
            format!(
                "%{label}.old = atomicrmw {operation} {pointer}, {ty} %p3 {scope} {order}, {}{marker}\nret {ty} %{label}.old",
                align(ty)
            )
        }))
    }

    fn compare_exchange(&self, pointer: &str) -> String {
        let ty = self.result;
        by_scope_and_order("%p1", "%p2", |scope, success, outer| {
            let cases = ORDERS.map(|(bits, failure)| {
                let label = format!("{outer}.{bits}");
                let code = format!(
                    "%{label}.pair = cmpxchg {pointer}, {ty} %p5, {ty} %p4 {scope} {success} {}\n\
                     %{label}.old = extractvalue {{ {ty}, i1 }} %{label}.pair, 0\nret {ty} %{label}.old",
                    reading(failure)
                );
                (bits, label, code)
            });
            format!(
                "%{outer}.failure = and i32 %p3, 30\n{}",
                switch(&format!("%{outer}.failure"), &cases)
            )
        })
    }

    /// A value of 32 bits from another lane.
    fn shuffle(&self, name: &str) -> Option<String> {
        let ty = Some(self.result).filter(|it| ["i32", "float"].contains(it))?;
        let (value, source) = match name {
            "SubgroupShuffleINTEL" => ("%p0", "add i32 %p1, 0"),
            "SubgroupShuffleXorINTEL" => ("%p0", "xor i32 %lane, %p1"),
            "SubgroupShuffleUpINTEL" => ("%p1", "sub i32 %lane, %p2"),
            "SubgroupShuffleDownINTEL" => ("%p0", "add i32 %lane, %p2"),
            "GroupNonUniformShuffle" => ("%p1", "add i32 %p2, 0"),
            "GroupNonUniformShuffleXor" => ("%p1", "xor i32 %lane, %p2"),
            "GroupNonUniformShuffleUp" => ("%p1", "sub i32 %lane, %p2"),
            "GroupNonUniformShuffleDown" => ("%p1", "add i32 %lane, %p2"),
            _ => return None,
        };
        Some(format!(
            "{LANE}%source = {source}\n%address = shl i32 %source, 2\n%bits = bitcast {ty} {value} to i32\n\
             %moved = call i32 @llvm.amdgcn.ds.bpermute(i32 %address, i32 %bits)\n%inside = icmp ult i32 %source, {WAVE_SIZE}\n\
             %any = freeze i32 undef\n%chosen = select i1 %inside, i32 %moved, i32 %any\n\
             %result = bitcast i32 %chosen to {ty}\nret {ty} %result"
        ))
    }

    /// An id or a size of the grid. Its axis is part of its name in older releases, and later its
    /// argument.
    fn geometry(&self, name: &str) -> Option<String> {
        let name = name.trim_start_matches("BuiltIn");
        let (name, axis) =
            name.split_once('_').map_or((name, None), |(name, axis)| (name, "xyz".find(axis)));
        let formula = match name {
            "LocalInvocationId" => "add i32 %item#, 0",
            "WorkgroupId" => "add i32 %group#, 0",
            "GlobalInvocationId" => "add i32 %start#, %item#",
            "WorkgroupSize" => "add i32 %block#, 0",
            "GlobalSize" => "add i32 %grid#, 0",
            "NumWorkgroups" => "udiv i32 %grid#, %block#",
            "GlobalOffset" => "add i32 0, 0",
            "SubgroupId" => "udiv i32 %linear, %lanes",
            "NumSubgroups" => "udiv i32 %rounded, %lanes",
            "SubgroupSize" => "select i1 %is.full, i32 %lanes, i32 %left",
            _ => return None,
        };
        let mut code = format!(
            "%lanes = add i32 {WAVE_SIZE}, 0\n%last = sub i32 %lanes, 1\n%packet = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()\n"
        );
        for (at, axis) in ["x", "y", "z"].into_iter().enumerate() {
            _ = write!(
                code,
                "%item{at} = call i32 @llvm.amdgcn.workitem.id.{axis}()\n%group{at} = call i32 @llvm.amdgcn.workgroup.id.{axis}()\n\
                 %block{at}.at = getelementptr i8, ptr addrspace(4) %packet, i64 {}\n%block{at}.short = load i16, ptr addrspace(4) %block{at}.at, align 2\n\
                 %block{at} = zext i16 %block{at}.short to i32\n%start{at} = mul i32 %group{at}, %block{at}\n\
                 %grid{at}.at = getelementptr i8, ptr addrspace(4) %packet, i64 {}\n%grid{at} = load i32, ptr addrspace(4) %grid{at}.at, align 4\n",
                4 + 2 * at,
                12 + 4 * at
            );
        }
        code += "%plane = mul i32 %item2, %block1\n%row = add i32 %plane, %item1\n%rows = mul i32 %row, %block0\n%linear = add i32 %rows, %item0\n\
                 %area = mul i32 %block0, %block1\n%volume = mul i32 %area, %block2\n%rounded = add i32 %volume, %last\n\
                 %lane = and i32 %linear, %last\n%first = sub i32 %linear, %lane\n%left = sub i32 %volume, %first\n%is.full = icmp uge i32 %left, %lanes\n";
        (0..3).for_each(|at| {
            _ = writeln!(code, "%value{at} = {}", formula.replace('#', &at.to_string()))
        });
        let axis =
            if self.parameters.is_empty() { axis.unwrap_or(0).to_string() } else { "%p0".into() };
        let (ty, widen) = (self.result, if self.result == "i32" { "bitcast" } else { "zext" });
        Some(format!(
            "{code}%is.x = icmp eq i32 {axis}, 0\n%is.y = icmp eq i32 {axis}, 1\n%other = select i1 %is.y, i32 %value1, i32 %value2\n\
             %value = select i1 %is.x, i32 %value0, i32 %other\n%result = {widen} i32 %value to {ty}\nret {ty} %result"
        ))
    }
}

/// The part of an order that a read can have.
fn reading(order: &str) -> &str {
    match order {
        "release" => "monotonic",
        "acq_rel" => "acquire",
        _ => order,
    }
}

/// The part that a write can have.
fn writing(order: &str) -> &str {
    match order {
        "acquire" => "monotonic",
        "acq_rel" => "release",
        _ => order,
    }
}

/// Unoptimised code passes scopes and orders as values, where IR needs them spelt out. `code` is given
/// each pair, and a label that no other has.
fn by_scope_and_order(
    scope: &str,
    semantics: &str,
    code: impl Fn(&str, &str, &str) -> String,
) -> String {
    let pairs = (0..).zip(SCOPES).flat_map(|scope| ORDERS.map(|order| (scope, order)));
    let case = |((number, scope), (bits, order)): ((u32, _), (u32, _))| {
        let label = format!("s{number}o{bits}");
        let code = code(scope, order, &label);
        (number << 8 | bits, label, code)
    };
    let cases: Vec<_> = pairs.map(case).collect();
    format!(
        "%scope = shl i32 {scope}, 8\n%order = and i32 {semantics}, 30\n%key = or i32 %scope, %order\n{}",
        switch("%key", &cases)
    )
}

/// Goes to the code of the case with the number `value`, or else to that of the first.
fn switch(value: &str, cases: &[(u32, String, String)]) -> String {
    let targets: String =
        cases.iter().map(|(number, label, _)| format!(" i32 {number}, label %{label}")).collect();
    let blocks: String =
        cases.iter().map(|(_, label, code)| format!("\n{label}:\n{code}")).collect();
    format!("switch i32 {value}, label %{} [{targets} ]{blocks}", cases[0].1)
}

#[cfg(test)]
mod tests {
    use wavesmith_device::{Argument, Buffer, Grain, Launch, Schedule, Shape};

    use super::*;

    #[test]
    fn defined_builtins_can_be_executed() {
        let ir = "define amdgpu_kernel void @k(ptr addrspace(1) %out) {
              %size = call i32 @_Z20__spirv_SubgroupSizev()
              call i32 @_Z18__spirv_AtomicIAddPU3AS1jiij(ptr addrspace(1) %out, i32 1, i32 0, i32 %size)
              ret void
            }
            declare dso_local noundef i32 @_Z20__spirv_SubgroupSizev() #0
            declare i32 @_Z18__spirv_AtomicIAddPU3AS1jiij(ptr addrspace(1) noundef, i32, i32, i32)";
        let module = Module::parse(&define_builtins(ir, Waivers::default())).unwrap();
        let arguments = vec![Argument::Buffer(Buffer { bytes: vec![0; 4], grain: Grain::Coarse })];
        let launch = Launch { shape: Shape::linear(1, 70), arguments };
        let run = module.kernel("k").unwrap().execute(&launch, Schedule::InOrder, 999).unwrap();
        let sum = run.execution.memory.load(run.execution.bindings[0].outputs()[0], 4);
        assert_eq!(sum.unwrap().bits, 64 * 64 + 6 * 6);
    }
}
