//! The integer, floating-point and relational functions that have an exact result, after SYCL 2020 and
//! SPIR-V's OpenCL.std. Each function here gives code that leaves the builtin's value in `%result`.

use super::Signature;
use super::types::Type;

const OPERANDS: [&str; 3] = ["%p0", "%p1", "%p2"];

/// The classes that each test accepts, in the bits of `llvm.is.fpclass`.
const CLASSES: [(&str, u32); 4] =
    [("IsNan", 0x3), ("IsInf", 0x204), ("IsFinite", 0x1f8), ("IsNormal", 0x108)];
const RELATIONS: [(&str, &str); 6] = [
    ("Equal", "eq"),
    ("NotEqual", "ne"),
    ("LessThan", "lt"),
    ("LessThanEqual", "le"),
    ("GreaterThan", "gt"),
    ("GreaterThanEqual", "ge"),
];

impl Signature<'_> {
    pub fn math(&self, name: &str) -> Option<String> {
        let (ty, result) = (Type::parse(self.parameters.first()?)?, Type::parse(self.result)?);
        let operands = OPERANDS.get(..self.parameters.len())?;
        let is_uniform = self.parameters.iter().all(|it| *it == self.parameters[0]);
        let code = match name.strip_prefix("ocl_") {
            Some("ldexp") => ldexp(ty, Type::parse(self.parameters.get(1)?)?)?,
            _ if !is_uniform => return None,
            Some("s_upsample" | "u_upsample") => upsample(ty, result),
            Some(_) if ty != result => return None,
            Some("bitselect") => bit_select(ty),
            Some(name) if ty.is_float() => float(name, ty, operands)?,
            Some(name) => bits(name, ty).or_else(|| integer(name, ty, operands))?,
            None => relation(name, ty, result)?,
        };
        Some(format!("{code}\nret {result} %result"))
    }
}

fn bits(name: &str, ty: Type) -> Option<String> {
    let count = |name| format!("{ty} {}({ty} %p0, i1 false)", ty.overload(name));
    let callee = match name {
        "clz" => count("ctlz"),
        "ctz" => count("cttz"),
        "popcount" => ty.callee("ctpop", &["%p0"]),
        "rotate" => ty.callee("fshl", &["%p0", "%p0", "%p1"]),
        _ => return None,
    };
    Some(format!("%result = call {callee}"))
}

/// `name` starts with `s_` or `u_`.
fn integer(name: &str, ty: Type, operands: &[&str]) -> Option<String> {
    let (sign, name) = name.split_once('_').filter(|it| matches!(it.0, "s" | "u"))?;
    let call =
        |name: &str, operands| format!("call {}", ty.callee(&format!("{sign}{name}"), operands));
    Some(match name {
        // SYCL leaves the magnitude of the least integer undefined.
        "abs" if sign == "s" => {
            format!("%result = call {ty} {}({ty} %p0, i1 true)", ty.overload("abs"))
        }
        "abs" => format!("%result = bitcast {ty} %p0 to {ty}"),
        "abs_diff" => format!(
            "%high = {}\n%low = {}\n%result = sub {ty} %high, %low",
            call("max", operands),
            call("min", operands)
        ),
        "min" | "max" | "add_sat" | "sub_sat" => {
            format!("%result = {}", call(&name.replace('_', "."), operands))
        }
        "mad_hi" => {
            let high = without_overflow("mul_hi", sign == "s", ty, operands)?;
            // SYCL defines it by an addition, which C++ does not let overflow.
            let flag = if sign == "s" && ty.bits() >= 32 { "nsw" } else { "" };
            format!("{}\n%result = add {flag} {ty} %high, %p2", high.replace("%result", "%high"))
        }
        "clamp" => {
            clamp(ty, [&format!("{sign}max"), &format!("{sign}min")], &format!("icmp {sign}gt"))
        }
        _ => without_overflow(name, sign == "s", ty, operands)?,
    })
}

/// The functions that compute in integers of twice the width.
fn without_overflow(name: &str, signed: bool, ty: Type, operands: &[&str]) -> Option<String> {
    let (wide, extend) = (ty.with_integers(2 * ty.bits()), if signed { "sext" } else { "zext" });
    let (one, width) = (wide.splat(1), wide.splat(ty.bits()));
    let sum = format!("%sum = add {wide} %p0.wide, %p1.wide");
    let product = format!("%product = mul {wide} %p0.wide, %p1.wide");
    let code = match name {
        "hadd" => format!("{sum}\n%wide = lshr {wide} %sum, {one}"),
        "rhadd" => format!("{sum}\n%up = add {wide} %sum, {one}\n%wide = lshr {wide} %up, {one}"),
        "mul_hi" => format!("{product}\n%wide = lshr {wide} %product, {width}"),
        "mad_sat" => {
            let most = (1i128 << (ty.bits() - u32::from(signed))) - 1;
            let (min, max, least) =
                if signed { ("smin", "smax", -most - 1) } else { ("umin", "umax", 0) };
            format!(
                "{product}\n%sum = add {wide} %product, %p2.wide\n%capped = call {}\n%wide = call {}",
                wide.callee(min, &["%sum", &wide.splat(most)]),
                wide.callee(max, &["%capped", &wide.splat(least)])
            )
        }
        _ => return None,
    };
    let extended = operands.iter().map(|it| format!("{it}.wide = {extend} {ty} {it} to {wide}\n"));
    Some(format!("{}{code}\n%result = trunc {wide} %wide to {ty}", String::from_iter(extended)))
}

fn upsample(ty: Type, wide: Type) -> String {
    format!(
        "%high = zext {ty} %p0 to {wide}\n%low = zext {ty} %p1 to {wide}\n\
         %shifted = shl {wide} %high, {}\n%result = or {wide} %shifted, %low",
        wide.splat(ty.bits())
    )
}

fn bit_select(ty: Type) -> String {
    let int = ty.with_integers(ty.bits());
    let casts = OPERANDS.map(|it| format!("{it}.bits = bitcast {ty} {it} to {int}\n")).concat();
    format!(
        "{casts}%differing = xor {int} %p0.bits, %p1.bits\n%flips = and {int} %differing, %p2.bits\n\
         %bits = xor {int} %p0.bits, %flips\n%result = bitcast {int} %bits to {ty}"
    )
}

/// The result is undefined if the bounds are `reversed`.
fn clamp(ty: Type, [max, min]: [&str; 2], reversed: &str) -> String {
    format!(
        "%raised = call {}\n%clamped = call {}\n%reversed = {reversed} {ty} %p1, %p2\n\
         %any = freeze {ty} undef\n%result = select {} %reversed, {ty} %any, {ty} %clamped",
        ty.callee(max, &["%p0", "%p1"]),
        ty.callee(min, &["%raised", "%p2"]),
        ty.with_integers(1)
    )
}

fn ldexp(ty: Type, exponent: Type) -> Option<String> {
    let name = ty.overload("ldexp") + exponent.overload("").trim_start_matches("@llvm.");
    (ty.count == exponent.count)
        .then(|| format!("%result = call {ty} {name}({ty} %p0, {exponent} %p1)"))
}

fn float(name: &str, ty: Type, operands: &[&str]) -> Option<String> {
    let (truth, zero, one) = (ty.with_integers(1), ty.splat("0.0"), ty.splat("1.0"));
    let call = |name| format!("%result = call {}", ty.callee(name, operands));
    // These are undefined for an infinity or a NaN.
    let common = |name| {
        format!(
            "%finite = call nnan ninf {}\n%result = freeze {ty} %finite",
            ty.callee(name, operands)
        )
    };
    Some(match name {
        "fabs" | "ceil" | "floor" | "trunc" | "rint" | "round" | "fma" | "copysign" => call(name),
        "fmin" => call("minnum"),
        "fmax" => call("maxnum"),
        "fmin_common" => common("minnum"),
        "fmax_common" => common("maxnum"),
        "fclamp" => clamp(ty, ["maxnum", "minnum"], "fcmp ugt"),
        "fmod" => format!("%result = frem {ty} %p0, %p1"),
        "fdim" => format!(
            "%at.most = fcmp ole {ty} %p0, %p1\n%difference = fsub {ty} %p0, %p1\n\
             %result = select {truth} %at.most, {ty} {zero}, {ty} %difference"
        ),
        "step" => format!(
            "%below = fcmp olt {ty} %p1, %p0\n%result = select {truth} %below, {ty} {zero}, {ty} {one}"
        ),
        "sign" => format!(
            "%is.nan = fcmp uno {ty} %p0, {zero}\n%number = select {truth} %is.nan, {ty} {zero}, {ty} %p0\n\
             %is.zero = fcmp oeq {ty} %number, {zero}\n%unit = call {}\n\
             %result = select {truth} %is.zero, {ty} %number, {ty} %unit",
            ty.callee("copysign", &[&one, "%p0"])
        ),
        _ => return None,
    })
}

/// A true element of a vector has all its bits set.
fn relation(name: &str, ty: Type, result: Type) -> Option<String> {
    let (truth, int) = (ty.with_integers(1), ty.with_integers(ty.bits()));
    let compare = |predicate: &str| format!("%holds = fcmp {predicate} {ty} %p0, %p1");
    let test = match name {
        "Ordered" => compare("ord"),
        "Unordered" => compare("uno"),
        "LessOrGreater" => compare("one"),
        "SignBitSet" => {
            format!(
                "%bits = bitcast {ty} %p0 to {int}\n%holds = icmp slt {int} %bits, zeroinitializer"
            )
        }
        _ if let Some((_, classes)) = CLASSES.iter().find(|it| it.0 == name) => {
            format!("%holds = call {truth} {}({ty} %p0, i32 {classes})", ty.overload("is.fpclass"))
        }
        _ => {
            let ordered = name.strip_prefix("FOrd").map(|it| ('o', it));
            let (order, relation) =
                ordered.or_else(|| Some(('u', name.strip_prefix("FUnord")?)))?;
            compare(&format!("{order}{}", RELATIONS.iter().find(|it| it.0 == relation)?.1))
        }
    };
    let widen = match result.count {
        _ if result == truth => "bitcast",
        Some(_) => "sext",
        None => "zext",
    };
    Some(format!("{test}\n%result = {widen} {truth} %holds to {result}"))
}
