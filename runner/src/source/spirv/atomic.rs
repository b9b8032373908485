//! Atomics, fences and barriers.

use super::Signature;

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

pub(super) fn barrier(name: &str) -> Option<String> {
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
        _ => return None,
    })
}

impl Signature<'_> {
    pub fn atomic(&self, name: &str) -> Option<String> {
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
