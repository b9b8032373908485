//! The group functions and algorithms: shuffles, ballots, broadcasts, votes, reductions and scans.

use wavesmith_gpu::WaveSize;

use super::Signature;
use super::geometry::position;
use super::types::Type;

/// Where the waves of a work-group leave their totals for each other.
const TOTALS: &str = "@__spirv_wave_totals";
const MAX_WAVES: usize = 1024 / WaveSize::Wave32.lanes();
/// SPIR-V's number for the scope.
const SUBGROUP: u32 = 3;
/// SPIR-V's numbers for the group operations. The third is the exclusive scan.
const REDUCE: &str = "0";
const INCLUSIVE_SCAN: &str = "1";

/// Code that says in `%is.active` whether the lane `%source` is running.
const IS_ACTIVE: &str = "%exec = call i64 @llvm.amdgcn.ballot.i64(i1 true)\n\
    %source.wide = zext i32 %source to i64\n%from.source = lshr i64 %exec, %source.wide\n\
    %source.bit = trunc i64 %from.source to i1\n%in.wave = icmp ult i32 %source, %lanes\n\
    %is.active = select i1 %in.wave, i1 %source.bit, i1 false";

/// The variables that the definitions use.
pub(super) fn variables() -> String {
    format!("\n{TOTALS} = internal addrspace(3) global [{MAX_WAVES} x i64] undef, align 8\n")
}

/// An associative and commutative operation.
struct Combiner {
    ty: Type,
    /// An instruction's opcode or an intrinsic's name.
    name: &'static str,
    identity: String,
}

impl Combiner {
    /// The operation in the name of a builtin. The order of a sum or product of floats is open.
    fn named(name: &str, ty: Type) -> Option<Self> {
        let sign = 1i128 << (ty.bits() - 1);
        let integer = |name, identity: i128| (name, identity.to_string());
        let (name, identity) = match name.trim_end_matches("KHR") {
            "IAdd" => integer("add", 0),
            "IMul" => integer("mul", 1),
            "SMin" => integer("smin", sign - 1),
            "SMax" => integer("smax", -sign),
            "UMin" => integer("umin", -1),
            "UMax" => integer("umax", 0),
            "BitwiseAnd" | "LogicalAnd" | "All" => integer("and", -1),
            "BitwiseOr" | "LogicalOr" | "Any" => integer("or", 0),
            "BitwiseXor" | "LogicalXor" => integer("xor", 0),
            "FMin" => ("minnum", "0x7FF0000000000000".into()),
            "FMax" => ("maxnum", "0xFFF0000000000000".into()),
            _ => return None,
        };
        Some(Self { ty, name, identity })
    }

    fn apply(&self, a: &str, b: &str) -> String {
        let Self { ty, name, .. } = *self;
        match name {
            "add" | "mul" | "and" | "or" | "xor" => format!("{name} {ty} {a}, {b}"),
            // With a NaN, the result of `sycl::minimum` depends on the order.
            _ if ty.is_float() => format!("call nnan {}", ty.callee(name, &[a, b])),
            _ => format!("call {}", ty.callee(name, &[a, b])),
        }
    }

    /// Code that applies the group `operation` to `value` in the scope `%p0`, and gives `%combined`.
    /// It must be in the entry block, after [`position`].
    fn over_group(&self, operation: &str, value: &str) -> String {
        let Self { ty, identity, .. } = self;
        let read = ty.overload("amdgcn.readlane");
        let (add_lane, add_wave) = (self.apply("%total", "%term"), self.apply("%whole", "%theirs"));
        format!(
            "%is.reduction = icmp eq i32 {operation}, {REDUCE}
%is.inclusive = icmp eq i32 {operation}, {INCLUSIVE_SCAN}
%itself = zext i1 %is.inclusive to i32
%scanned = add i32 %lane, %itself
%counted = select i1 %is.reduction, i32 %lanes, i32 %scanned
br label %each.lane
each.lane:
%source = phi i32 [ 0, %entry ], [ %next.source, %each.lane ]
%total = phi {ty} [ {identity}, %entry ], [ %next.total, %each.lane ]
%part = phi {ty} [ {identity}, %entry ], [ %next.part, %each.lane ]
{IS_ACTIVE}
%read = call {ty} {read}({ty} {value}, i32 %source)
%term = select i1 %is.active, {ty} %read, {ty} {identity}
%next.total = {add_lane}
%lane.counts = icmp ult i32 %source, %counted
%next.part = select i1 %lane.counts, {ty} %next.total, {ty} %part
%next.source = add i32 %source, 1
%more.lanes = icmp ult i32 %next.source, %lanes
br i1 %more.lanes, label %each.lane, label %wave.done
wave.done:
%is.subgroup = icmp eq i32 %p0, {SUBGROUP}
br i1 %is.subgroup, label %done, label %elect
elect:
%wave = udiv i32 %linear, %lanes
%waves = udiv i32 %rounded, %lanes
%is.leader = icmp eq i32 %lane, 0
br i1 %is.leader, label %publish, label %wait
publish:
%ours.at = getelementptr i64, ptr addrspace(3) {TOTALS}, i32 %wave
store {ty} %next.total, ptr addrspace(3) %ours.at
br label %wait
wait:
call void @llvm.amdgcn.s.barrier()
br label %each.wave
each.wave:
%other = phi i32 [ 0, %wait ], [ %next.other, %each.wave ]
%whole = phi {ty} [ %next.part, %wait ], [ %next.whole, %each.wave ]
%theirs.at = getelementptr i64, ptr addrspace(3) {TOTALS}, i32 %other
%theirs = load {ty}, ptr addrspace(3) %theirs.at
%with.theirs = {add_wave}
%is.earlier = icmp ult i32 %other, %wave
%is.another = icmp ne i32 %other, %wave
%wave.counts = select i1 %is.reduction, i1 %is.another, i1 %is.earlier
%next.whole = select i1 %wave.counts, {ty} %with.theirs, {ty} %whole
%next.other = add i32 %other, 1
%more.waves = icmp ult i32 %next.other, %waves
br i1 %more.waves, label %each.wave, label %release
release:
call void @llvm.amdgcn.s.barrier()
br label %done
done:
%either = phi {ty} [ %next.part, %wave.done ], [ %next.whole, %release ]
%combined = freeze {ty} %either"
        )
    }
}

impl Signature<'_> {
    pub fn group(&self, name: &str) -> Option<String> {
        let ty = Type::parse(self.result)?;
        let code = match (name.strip_prefix("Group"), self.parameters) {
            (Some("NonUniformBallot"), _) => format!(
                "%bits = call i64 @llvm.amdgcn.ballot.i64(i1 %p1)\n%wide = zext i64 %bits to i128\n\
                 %result = bitcast i128 %wide to {ty}"
            ),
            _ if let Some(code) = shuffle(name, ty) => code,
            _ if ty.count.is_some() => return None,
            (Some("Broadcast"), [_, _, id]) => broadcast(ty, Type::parse(id)?)?,
            (Some(name), [_, _]) => collective(name, ty, REDUCE, "%p1")?,
            (Some(name), [_, _, _]) => collective(name, ty, "%p1", "%p2")?,
            _ => return None,
        };
        Some(format!("{}{code}\nret {ty} %result", position()))
    }
}

/// A value from another lane, which is unspecified if the wave has no such lane.
fn shuffle(name: &str, ty: Type) -> Option<String> {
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
        "%source = {source}\n{IS_ACTIVE}\n%moved = call {ty} {}({ty} {value}, i32 %source)\n\
         %any = freeze {ty} undef\n%result = select i1 %is.active, {ty} %moved, {ty} %any",
        ty.overload("amdgcn.wave.shuffle")
    ))
}

fn collective(name: &str, ty: Type, operation: &str, value: &str) -> Option<String> {
    let code = Combiner::named(name, ty)?.over_group(operation, value);
    Some(format!("{code}\n%result = bitcast {ty} %combined to {ty}"))
}

/// Only the work-item that `%p2` names adds any bits to an `or` over the group. That has the type
/// `id`, which is a linear id or has an element for each axis.
fn broadcast(ty: Type, id: Type) -> Option<String> {
    let int = ty.with_integers(ty.bits());
    let (words, narrow) = (id.with_integers(32), if id.bits() > 32 { "trunc" } else { "bitcast" });
    let linearise = match id.count {
        None => "%chosen = add i32 %id, 0".into(),
        Some(_) => format!(
            "%axes = shufflevector {words} %id, {words} zeroinitializer, <3 x i32> <i32 0, i32 1, i32 2>\n\
             %one = insertelement <3 x i32> splat (i32 1), i32 %block0, i32 1\n\
             %strides = insertelement <3 x i32> %one, i32 %area, i32 2\n\
             %steps = mul <3 x i32> %axes, %strides\n\
             %chosen = call i32 @llvm.vector.reduce.add.v3i32(<3 x i32> %steps)"
        ),
    };
    let code = Combiner::named("BitwiseOr", int)?.over_group(REDUCE, "%given");
    Some(format!(
        "%id = {narrow} {id} %p2 to {words}\n{linearise}\n%by.lane = icmp eq i32 %p0, {SUBGROUP}\n\
         %own.id = select i1 %by.lane, i32 %lane, i32 %linear\n%is.chosen = icmp eq i32 %own.id, %chosen\n\
         %bits = bitcast {ty} %p1 to {int}\n%given = select i1 %is.chosen, {int} %bits, {int} 0\n{code}\n\
         %wave.size = select i1 %is.full, i32 %lanes, i32 %left\n\
         %size = select i1 %by.lane, i32 %wave.size, i32 %volume\n%exists = icmp ult i32 %chosen, %size\n\
         %any = freeze {int} undef\n%received = select i1 %exists, {int} %combined, {int} %any\n\
         %result = bitcast {int} %received to {ty}"
    ))
}
