//! The faults that can be planted in a line of IR.

use regex::regex;
use wavesmith_gpu::Generation;

use super::mutation::{ChannelCounts, ImageAccess, Kind, Mutation, other_dmasks, swap_words};
use super::pointer::stays_in_group;

const OPCODES: &str = "add>sub sub>add mul>add and>or or>and xor>or shl>lshr lshr>ashr ashr>lshr \
    udiv>sdiv sdiv>udiv urem>srem srem>urem zext>sext sext>zext fadd>fsub fsub>fadd fmul>fdiv \
    fdiv>fmul sitofp>uitofp uitofp>sitofp fptosi>fptoui fptoui>fptosi eq>ne ne>eq ult>ule ugt>uge \
    slt>sle sgt>sge ult>slt ugt>sgt slt>ult sgt>ugt oeq>one une>ueq olt>ole ogt>oge ole>olt \
    oge>ogt min>max max>min umin>umax umax>umin fmin>fmax fmax>fmin xchg>or nand>and";

const INTRINSICS: &str = "smin>smax smax>smin umin>umax umax>umin minnum>maxnum maxnum>minnum \
    fshl>fshr fshr>fshl ctlz>cttz cttz>ctlz floor>ceil ceil>floor add>sub sub>add and>or or>and \
    xor>or";

/// Flags that could turn a changed instruction's result into poison, which is easier to notice.
const POISON_FLAGS: [&str; 6] = ["nuw", "nsw", "exact", "disjoint", "nneg", "samesign"];

/// From the widest. The system's has no name.
const SCOPES: [&str; 5] = [
    "",
    " syncscope(\"agent\")",
    " syncscope(\"workgroup\")",
    " syncscope(\"wavefront\")",
    " syncscope(\"singlethread\")",
];

const COARSE: &str = "!amdgpu.no.fine.grained.memory";
const FLUSH: &str = "!amdgpu.ignore.denormal.mode";

/// Every fault for the instruction at `line` of `lines`.
pub fn mutations(
    lines: &[&str],
    line: usize,
    channels: &ChannelCounts,
    generation: Generation,
) -> Vec<Mutation> {
    let text = lines[line];
    let plain = without_poison_flags(text);
    let opcodes = match text.contains("@llvm.") {
        true => swap_words(&Vec::from_iter(text.split('.')), INTRINSICS, "."),
        false => swap_words(&Vec::from_iter(plain.split(' ')), OPCODES, " "),
    };
    let opcodes = opcodes
        .into_iter()
        .filter(|it| !it.contains("fcmp") || !regex!(" s[lg]t ").is_match(it))
        .map(|it| {
            let has_no_sign = text.contains(" nneg ") || text.contains(" samesign ");
            let is_equivalent = has_no_sign && only_changes_sign(&plain, &it);
            let rule = "signed for unsigned, where a flag says that the sign makes no difference";
            Kind::IrOpcode.at(line, it).equivalent_if(is_equivalent, rule)
        });
    let operands = exchange_operands(&plain).map(|it| Kind::IrOperand.at(line, it));
    let dmasks = change_dmask(line, text, channels, generation);
    let is_in_group = stays_in_group(lines, line);
    let markers = permit(line, text).into_iter().map(|it| {
        it.equivalent_if(
            is_in_group,
            "a marker on LDS or private memory, which it does not describe",
        )
    });
    let atomics =
        weaken(line, text, is_in_group).into_iter().chain(markers.filter(|_| !is_lds(text)));
    opcodes.chain(operands).chain(dmasks).chain(atomics).collect()
}

/// Whether two instructions are the signed and the unsigned form of one operation.
fn only_changes_sign(before: &str, after: &str) -> bool {
    let signless = |it| regex!(r" [zsu](ext|itofp|[lg][te]) ").replace(it, " $1 ");
    signless(before) == signless(after)
}

pub fn without_poison_flags(text: &str) -> String {
    Vec::from_iter(text.split(' ').filter(|it| !POISON_FLAGS.contains(it))).join(" ")
}

fn splice(text: &str, old: regex::Match, new: &str) -> String {
    [&text[..old.start()], new, &text[old.end()..]].concat()
}

fn exchange_operands(text: &str) -> Option<String> {
    // Each has the two operands whose order matters as its groups.
    let patterns = [
        regex!(
            r"= (?:f?sub|shl|[la]shr|[usf]div|[us]rem|[if]cmp [uso][lg][te]) \w+ ([^ ,]+), ([^ ,]+)"
        ),
        regex!(r"= select i1 [^ ,]+, ([^,<]+), ([^,<]+)"),
        regex!(r"= cmpxchg [^,]+, ([^,]+), (\w+ [^ ,]+)"),
    ];
    let found = patterns.iter().find_map(|it| it.captures(text))?;
    let (first, second) = (found.get(1)?, found.get(2)?);
    (first.as_str() != second.as_str())
        .then(|| splice(&splice(text, second, first.as_str()), first, second.as_str()))
}

fn change_dmask(
    line: usize,
    text: &str,
    channels: &ChannelCounts,
    generation: Generation,
) -> Vec<Mutation> {
    let call =
        regex!(r"image\.(?:load[^(]*\(|store[^(]*\((?:[^,<]|<[^>]*>)*, )i32 (?:noundef )?(\d+),");
    let Some(dmask) = call.captures(text).and_then(|it| it.get(1)) else { return Vec::new() };
    let access = if text.contains("image.store") {
        ImageAccess::Store(generation)
    } else {
        ImageAccess::Load
    };
    let plant = |other: u32| Kind::IrDmask.at(line, splice(text, dmask, &other.to_string()));
    dmask
        .as_str()
        .parse()
        .into_iter()
        .flat_map(|it| other_dmasks(it, access, channels, plant))
        .collect()
}

/// The orders one step below `order`.
fn weaker(order: &str, reads: bool, writes: bool) -> &'static [&'static str] {
    match (order, reads, writes) {
        ("seq_cst", true, true) => &["acq_rel"],
        ("seq_cst", true, false) => &["acquire"],
        ("seq_cst", false, true) => &["release"],
        ("acq_rel", ..) => &["acquire", "release"],
        ("acquire" | "release", ..) => &["monotonic"],
        _ => &[],
    }
}

fn weaken(line: usize, text: &str, is_in_group: bool) -> Vec<Mutation> {
    let atomic = regex!(
        r#"( syncscope\("[a-z-]+"\))? (monotonic|acquire|release|acq_rel|seq_cst)(?: (monotonic|acquire|release|acq_rel|seq_cst))?"#
    );
    let Some(found) = atomic.captures(text) else { return Vec::new() };
    let (reads, writes) = (!text.contains("store atomic"), !text.contains("load atomic"));
    let scope = found.get(1).map_or("", |it| it.as_str());
    let mut mutations = Vec::new();
    for (order, writes) in [(found.get(2), writes), (found.get(3), false)] {
        let Some(order) = order else { continue };
        for weaker in weaker(order.as_str(), reads, writes) {
            let text = splice(text, order, weaker);
            let is_void = text.trim_start().starts_with("fence") && *weaker == "monotonic";
            let mutation = Kind::IrOrder.at(line, if is_void { "" } else { &text });
            let rule = "an order at single-thread scope, on a device that has no signal handlers";
            let mutation =
                mutation.equivalent_if(scope.contains("singlethread"), rule).equivalent_if(
                    is_private(&text),
                    "an order on private memory, which no other thread reads",
                );
            mutations.push(mutation);
        }
    }
    if let Some(narrower) = SCOPES.iter().skip_while(|it| **it != scope).nth(1) {
        let whole = &found[0];
        let text = text.replacen(whole, &format!("{narrower}{}", &whole[scope.len()..]), 1);
        let covers_lds = is_in_group && SCOPES[..3].contains(narrower);
        let rule = "a scope that still holds the whole group, on LDS or private memory";
        mutations.push(Kind::IrScope.at(line, text).equivalent_if(covers_lds, rule));
    }
    mutations
}

fn is_private(access: &str) -> bool {
    access.contains("ptr addrspace(5) ")
}

fn is_lds(access: &str) -> bool {
    access.contains("ptr addrspace(3) ")
}

/// A marker that the atomic lacks, and all of them at once, so that the back end drops its loop.
fn permit(line: usize, text: &str) -> Vec<Mutation> {
    let operation = text.split_once("atomicrmw ").map(|(_, it)| it.trim_start_matches("volatile "));
    let Some(operation) = operation.filter(|it| it.starts_with('f')) else {
        return Vec::new();
    };
    let may_flush = operation.starts_with("fadd") && operation.contains(", float ");
    let wanted = [COARSE].into_iter().chain(may_flush.then_some(FLUSH));
    let lacking: Vec<_> =
        wanted.filter(|it| !text.contains(it)).map(|it| format!(", {it} !{{}}")).collect();
    let marked = lacking.iter().map(|marker| Kind::IrMarker.at(line, format!("{text}{marker}")));
    let native = Kind::NativeAtomic.at(line, format!("{text}{}", lacking.concat()));
    marked.chain((!lacking.is_empty()).then_some(native)).collect()
}
