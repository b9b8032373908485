//! What SYCL's builtins mean, as IR. With these in place of libspirv, the front end's IR says what the
//! source asked for, and can be the reference that libspirv is held to.
//!
//! A builtin that is not here stays undefined, and makes the check inconclusive.

use std::collections::BTreeSet;
use std::fmt::Write;

use regex::{Captures, regex};
use wavesmith_device::Waivers;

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

/// The intrinsics that the definitions call.
const INTRINSICS: [&str; 12] = [
    "i32 @llvm.amdgcn.workitem.id.x()",
    "i32 @llvm.amdgcn.workitem.id.y()",
    "i32 @llvm.amdgcn.workitem.id.z()",
    "i32 @llvm.amdgcn.workgroup.id.x()",
    "i32 @llvm.amdgcn.workgroup.id.y()",
    "i32 @llvm.amdgcn.workgroup.id.z()",
    "ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()",
    "i32 @llvm.amdgcn.mbcnt.lo(i32, i32)",
    "i32 @llvm.amdgcn.mbcnt.hi(i32, i32)",
    "i64 @llvm.amdgcn.ballot.i64(i1)",
    "i32 @llvm.amdgcn.ds.bpermute(i32, i32)",
    "void @llvm.amdgcn.s.barrier()",
];

const LANE: &str = "%low = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)\n%lane = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %low)\n";

/// `ir` with a definition in place of each declaration of a builtin that has one here. Its
/// atomic adds may lose denormals if `waivers` allow that.
pub(super) fn define_builtins(ir: &str, waivers: Waivers) -> String {
    // A builtin may lose denormals wherever the kernel's own arithmetic may.
    let modes = BTreeSet::from_iter(
        regex!(r#""denormal-fp-math(-f32)?"="[^"]*"|denormal_fpenv\([^)]*\)"#)
            .find_iter(ir)
            .map(|it| it.as_str()),
    );
    let attributes = ["convergent"].into_iter().chain(modes).collect::<Vec<_>>().join(" ");
    let mut defined = regex!(r"(?m)^declare (?:!dbg !\d+ )?(?:(?:dso_local|hidden|noundef|zeroext|signext|spir_func|nofpclass\([^)]*\)) )*(.+?) @(_Z(\d+)(__spirv_\w+))\((.*)\)[^()\n]*$")
        .replace_all(ir, |found: &Captures| {
            define(found, &attributes, waivers).unwrap_or_else(|| found[0].into())
        })
        .into_owned();
    let name = |signature: &'static str| {
        signature.split_inclusive('(').find(|it| it.contains('@'))?.rsplit(' ').next()
    };
    let missing: BTreeSet<_> = INTRINSICS
        .into_iter()
        .filter(|it| name(it).is_some_and(|name| !ir.contains(name)))
        .collect();
    missing.into_iter().for_each(|it| _ = write!(defined, "\ndeclare {it}\n"));
    defined
}

/// The types of a builtin. Its parameters are `%p0`, `%p1` and so on.
struct Signature<'a> {
    result: &'a str,
    parameters: Vec<&'a str>,
    may_flush: bool,
}

fn define(declaration: &Captures, attributes: &str, waivers: Waivers) -> Option<String> {
    let (_, [result, symbol, length, mangled, parameters]) = declaration.extract();
    let name = mangled.get("__spirv_".len()..length.parse().ok()?)?;
    let markers = [" noundef", " zeroext", " signext", " nofpclass"];
    let bare =
        |it: &'_ str| markers.iter().filter_map(|word| it.find(word)).min().unwrap_or(it.len());
    let parameters = parameters.split(", ").filter(|it| !it.is_empty()).map(|it| &it[..bare(it)]);
    let may_flush = waivers.ignore_denormal_mode;
    let signature = Signature { result, parameters: parameters.collect(), may_flush };
    let body = signature.body(name)?;
    let list: Vec<String> =
        signature.parameters.iter().enumerate().map(|(at, ty)| format!("{ty} %p{at}")).collect();
    let indent = |line: &str| format!("{}{line}\n", if line.ends_with(':') { "" } else { "  " });
    Some(format!(
        "define {result} @{symbol}({}) {attributes} {{\nentry:\n{}}}",
        list.join(", "),
        body.lines().map(indent).collect::<String>()
    ))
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
            "SubgroupMaxSize" | "BuiltInSubgroupMaxSize" => "ret i32 64".into(),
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
             %moved = call i32 @llvm.amdgcn.ds.bpermute(i32 %address, i32 %bits)\n%inside = icmp ult i32 %source, 64\n\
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
            "SubgroupId" => "lshr i32 %linear, 6",
            "NumSubgroups" => "lshr i32 %rounded, 6",
            "SubgroupSize" => "select i1 %is.full, i32 64, i32 %left",
            _ => return None,
        };
        let mut code =
            String::from("%packet = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()\n");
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
                 %area = mul i32 %block0, %block1\n%volume = mul i32 %area, %block2\n%rounded = add i32 %volume, 63\n\
                 %first = and i32 %linear, -64\n%left = sub i32 %volume, %first\n%is.full = icmp uge i32 %left, 64\n";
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
