//! The ids of a work-item and the sizes of the grid.

use std::fmt::Write;

use super::Signature;

/// Code that finds a work-item's place: `%item0` and `%block0` for each axis, its `%linear` id among
/// the group's `%volume`, and its `%lane` among the wave's `%lanes`.
pub(super) fn position() -> String {
    let mut code = String::from(
        "%lanes = call i32 @llvm.amdgcn.wavefrontsize()\n%last = sub i32 %lanes, 1\n%packet = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()\n",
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
    code
}

impl Signature<'_> {
    /// An id or a size of the grid. Its axis is part of its name in older releases, and later its
    /// argument.
    pub fn geometry(&self, name: &str) -> Option<String> {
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
            "SubgroupLocalInvocationId" => "add i32 %lane, 0",
            "SubgroupMaxSize" => "add i32 %lanes, 0",
            "SubgroupId" => "udiv i32 %linear, %lanes",
            "NumSubgroups" => "udiv i32 %rounded, %lanes",
            "SubgroupSize" => "select i1 %is.full, i32 %lanes, i32 %left",
            _ => return None,
        };
        let mut code = position();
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
