//! The faults that can be planted in a line of assembly, and the rules by which some are equivalent.

use regex::regex;
use wavesmith_gpu::Generation;

use super::flow::{Direction, Flow, Instruction, number};
use super::known_bits::KnownBits;
use super::mutation::{ChannelCounts, ImageAccess, Kind, Mutation, other_dmasks, swap_words};
use super::pointer::stays_in_group;
use super::{nop, wait};

/// Parts of mnemonics. A swap that gives no instruction of the chip is dropped when assembled.
const OPCODES: &str = "add>sub sub>add subrev>sub addc>subb subb>addc mul>add and>or or>and xor>or \
    andn2>and lshl>lshr lshr>ashr ashr>lshr lshlrev>lshrrev lshrrev>ashrrev ashrrev>lshrrev \
    min>max max>min smin>smax smax>smin umin>umax umax>umin lo>hi hi>lo eq>ne eq>lg eq>neq ne>eq \
    lg>eq neq>eq lt>le le>lt gt>ge ge>gt ubyte>sbyte sbyte>ubyte ushort>sshort sshort>ushort \
    scc0>scc1 scc1>scc0 vccz>vccnz vccnz>vccz not>mov floor>ceil ceil>floor \
    u8>i8 i8>u8 permlane16>permlanex16 permlanex16>permlane16";

/// The opcodes for which a sign matters, and the swaps that change it.
const SIGNED: &str = "_lt_ _le_ _gt_ _ge_ _min_ _max_ _bfe_ _mul_hi_ _cvt_ load_ushort load_sshort";
const SIGNS: &str = "u16>i16 i16>u16 u32>i32 i32>u32 u64>i64 i64>u64";

/// The opcodes whose last two sources do not commute.
const ORDERED: &str = "_sub _lshl _lshr _ashr _lt_ _le_ _gt_ _ge_ n2_b _cselect _cndmask _bfe _bfi \
    _and_or _alignbit _perm _mad_ _fma_ ds_write ds_cmpst";

const CACHE_BITS: [&str; 7] =
    ["glc", "dlc", "sc0", "sc1", "scope:SCOPE_SE", "scope:SCOPE_DEV", "scope:SCOPE_SYS"];

const UNCACHED: &str =
    "a cache bit or operation for a flat access that stays in LDS and private memory";

pub const VECTOR_MEMORY: &str = "global_ flat_ buffer_ scratch_ image_";

/// What the rules of equivalence know of a kernel.
pub struct Facts<'a> {
    pub generation: Generation,
    pub known: KnownBits<'a>,
    /// The lines of its file's IR.
    pub ir: &'a [&'a str],
    /// For each instruction of the assembly, the index of the line that it comes from.
    pub origins: &'a [Option<usize>],
    /// Whether it has any LDS for a flat access to reach.
    pub has_lds: bool,
    /// Whether its lanes may differ in the image that they access.
    pub chooses_images: bool,
}

/// Every fault for the instruction at `index` of a kernel.
pub fn mutations(facts: &Facts, index: usize, channels: &ChannelCounts) -> Vec<Mutation> {
    let flow = facts.known.flow;
    let it = &flow.instructions[index];
    let site = Site { flow, facts, index, it };
    match it.mnemonic {
        "s_nop" => vec![nop::drop(flow, index)],
        "s_waitcnt_depctr" | "s_wait_alu" => vec![Kind::Nop.at(it.line, "")],
        _ if it.is("s_wait") => wait::drop_each(facts, index),
        _ if it.is("_wbinvl1 _inv") => vec![site.drop_invalidate()],
        "buffer_wbl2" | "global_wb" => vec![site.drop_write_back()],
        _ => {
            let others = CACHE_BITS
                .into_iter()
                .filter_map(|bit| site.drop_cache_bit(bit))
                .chain(site.exchange_operands());
            others.chain(site.swap_opcode()).chain(site.change_dmask(channels)).collect()
        }
    }
}

struct Site<'a> {
    flow: &'a Flow<'a>,
    facts: &'a Facts<'a>,
    index: usize,
    it: &'a Instruction<'a>,
}

impl Site<'_> {
    fn rewrite(
        &self,
        kind: Kind,
        mnemonic: &str,
        operands: &[&str],
        modifiers: &[&str],
    ) -> Mutation {
        let [before, after] = self.it.around;
        let text =
            format!("\t{before}{mnemonic} {} {}{after}", operands.join(", "), modifiers.join(" "));
        kind.at(self.it.line, text.trim_end())
    }

    /// Whether it serves an access that no cache lies before.
    fn is_for_uncached_access(&self) -> bool {
        self.facts.origins[self.index].is_some_and(|it| stays_in_group(self.facts.ir, it))
    }

    /// Whether it serves a compare-exchange that releases nothing. LLVM builds one sequence for both
    /// outcomes, and takes a failure that is `seq_cst` for a release too.
    fn is_for_failure_order(&self) -> bool {
        let orders = regex!(r"= cmpxchg .* (monotonic|acquire) seq_cst");
        self.facts.origins[self.index].is_some_and(|it| orders.is_match(self.facts.ir[it]))
    }

    /// Whether `other` is the same cache operation, at the same scope or a wider one.
    fn is_covered_by(&self, other: &Instruction) -> bool {
        other.mnemonic == self.it.mnemonic
            && self.it.words().all(|bit| other.words().any(|it| it == bit))
    }

    /// Whether some path on from here meets an instruction that `is` one of `parts` before another like this one.
    fn meets(&self, parts: &str) -> bool {
        let reached = self.flow.reach(self.index, Direction::Forward, |it| self.is_covered_by(it));
        // A compare-exchange is not ordered against its own failed tries.
        let before = &self.flow.instructions[self.index.saturating_sub(3)..self.index];
        let retry = before.iter().find(|it| it.is("cmpswap")).map(|it| it.line);
        reached.iter().any(|it| it.is(parts) && Some(it.line) != retry)
    }

    /// Whether every path to here passes another like this one, and none of `parts` after it.
    fn repeats_without(&self, parts: &str) -> bool {
        let since = self.flow.reach(self.index, Direction::Backward, |it| self.is_covered_by(it));
        let entry = self.flow.instructions[self.flow.entry_of(self.it.function)].line;
        since.iter().all(|it| !it.is(parts))
            && since.iter().chain([&self.it]).all(|it| it.line != entry)
    }

    /// Whether it extends a narrow value into a VGPR, and nothing reads the extension.
    fn has_unread_extension(&self) -> bool {
        let bits = match self.it.operands[..] {
            _ if self.it.is("d16 sdwa dpp") => None,
            _ if self.it.is("load_ubyte load_sbyte") => Some(8),
            _ if self.it.is("load_ushort load_sshort") => Some(16),
            [_, _, _, size] if self.it.is("v_bfe_") => number(size),
            [_, amount, _] if self.it.is("v_lshrrev_b32 v_ashrrev_i32") => {
                number(amount).map(|it| 32 - it % 32)
            }
            _ => None,
        };
        bits.is_some_and(|bits| self.flow.demanded_bits(self.index) <= bits)
    }

    /// Whether it means the same with the other signedness, because no sign bit is ever set.
    fn has_no_sign(&self) -> bool {
        let is_clear = |operand, bit: u32| {
            self.facts.known.possible(self.index, operand) >> bit.min(31) & 1 == 0
        };
        let top = if self.it.is("_u16 _i16 _b16") { 15 } else { 31 };
        match self.it.operands[..] {
            _ if self.it.is("64_e _b64 _i64 _u64 sdwa dpp pk_") => false,
            [_, value, from, size] if self.it.is("v_bfe_") => {
                let field = number(from).zip(number(size));
                field.is_some_and(|(from, size)| is_clear(value, (from + size).saturating_sub(1)))
            }
            [_, value, place] if self.it.is("s_bfe_") => number(place)
                .is_some_and(|it| is_clear(value, (it % 32 + (it >> 16)).saturating_sub(1))),
            [_, _, value] if self.it.is("v_lshrrev v_ashrrev") => is_clear(value, top),
            [_, value, _] if self.it.is("s_lshr s_ashr") => is_clear(value, top),
            [_, value] if self.it.is("32_u32 32_i32 64_u32 64_i32") => is_clear(value, top),
            [.., a, b] => {
                self.it.is("_cmp_ _min_ _max_ _mul_hi_") && is_clear(a, top) && is_clear(b, top)
            }
            _ => false,
        }
    }

    /// Whether it shifts, adds or subtracts a value that is always zero, so that the direction is moot.
    fn works_on_zero(&self) -> bool {
        match self.it.operands[..] {
            _ if self.it.is("64 sdwa dpp") => false,
            [_, value, _] if self.it.is("s_lshl_ s_lshr_") => self.is_zero(value),
            [_, _, value] => {
                self.it.is("v_lshlrev v_lshrrev s_add_ s_sub_ v_add_u v_sub_u")
                    && self.is_zero(value)
            }
            _ => false,
        }
    }

    /// Whether it combines the comparisons of a waterfall loop around an image instruction. They all
    /// hold if the lanes have the same descriptor.
    fn compares_descriptors(&self) -> bool {
        let is_other =
            |it: &&Instruction| !it.is("v_readfirstlane v_cmp_eq_u64 s_and_b s_nop s_wait s_delay");
        let mut rest = self.flow.instructions[self.index..].iter().filter(is_other);
        let next = ["s_and_saveexec", "image_", "s_xor_b", "s_cbranch_execnz"];
        self.it.is("s_and_b")
            && !self.facts.chooses_images
            && next.iter().all(|part| rest.next().is_some_and(|it| it.is(part)))
    }

    fn is_zero(&self, operand: &str) -> bool {
        self.facts.known.possible(self.index, operand) == 0
    }

    /// Whether it is a load that only gives a loop of compare-exchanges its first guess. If that is stale,
    /// the loop goes round once more.
    fn is_first_guess(&self) -> bool {
        let Some(address) = self.it.operands.get(1).filter(|_| self.it.is("_load")) else {
            return false;
        };
        let ends = |it: &Instruction| {
            it.is("atomic buffer_ _inv _wb s_cbranch s_endpgm")
                || it.may_write(address)
                || CACHE_BITS.iter().any(|bit| it.modifiers.contains(bit))
        };
        let next = self.flow.reach_with_stops(self.index, Direction::Forward, ends);
        next.last().is_some_and(|&at| {
            let it = &self.flow.instructions[at];
            let is_retried = self
                .flow
                .reach_with_stops(at, Direction::Forward, |it| it.is("_load"))
                .contains(&at);
            it.is("cmpswap") && it.operands.get(1) == Some(address) && is_retried
        })
    }

    fn drop_invalidate(&self) -> Mutation {
        let reads = "global_load global_atomic flat_load flat_atomic s_barrier s_swappc s_setpc";
        let rule = "an invalidate with no load, barrier or call before the next one or the end";
        let repeated = "an invalidate with no read, barrier or call since the last one";
        let since = "global_load global_atomic flat_load flat_atomic ds_ s_barrier s_swappc";
        // The waves of a group may not share L0, so a flag in LDS needs this too.
        let reaches_l0 = matches!(self.it.mnemonic, "buffer_gl0_inv" | "global_inv");
        Kind::Invalidate
            .at(self.it.line, "")
            .equivalent_if(!self.meets(reads), rule)
            .equivalent_if(self.repeats_without(since), repeated)
            .equivalent_if(self.is_for_uncached_access() && !reaches_l0, UNCACHED)
    }

    fn drop_write_back(&self) -> Mutation {
        let writes =
            "global_store global_atomic flat_store flat_atomic ds_ s_barrier s_swappc s_setpc";
        let rule = "a write-back with no write, barrier or call before the next one or the end";
        let repeated = "a write-back with no write, barrier or call since the last one";
        Kind::WriteBack
            .at(self.it.line, "")
            .equivalent_if(!self.meets(writes), rule)
            .equivalent_if(self.repeats_without(writes), repeated)
            .equivalent_if(self.is_for_uncached_access(), UNCACHED)
            .equivalent_if(
                self.is_for_failure_order(),
                "a write-back for the failure of a compare-exchange, which only loads",
            )
    }

    fn drop_cache_bit(&self, bit: &str) -> Option<Mutation> {
        let Instruction { mnemonic, operands, modifiers, .. } = self.it;
        let mut modifiers = modifiers.clone();
        // From GFX11 on, `dlc` is a hint to a cache that is coherent.
        let is_hint = bit == "dlc" && self.facts.generation > Generation::Gfx10;
        modifiers.remove(modifiers.iter().position(|it| *it == bit && !is_hint)?);
        // Without the bit, these have no operand for a result.
        let first =
            usize::from(self.it.is("global_atomic flat_atomic") && matches!(bit, "glc" | "sc0"));
        let is_for_group = bit == "sc0" && !self.it.is("atomic") && !modifiers.contains(&"sc1");
        let mutation = self.rewrite(Kind::Glc, mnemonic, &operands[first..], &modifiers);
        let mutation = mutation
            .equivalent_if(
                self.it.is("buffer_load scratch_"),
                "a cache bit on an access to private memory",
            )
            .equivalent_if(
                modifiers.contains(&"slc") && !self.it.is("atomic"),
                "a cache bit on a non-temporal access, where it is only a hint",
            )
            .equivalent_if(first == 0 && self.is_for_uncached_access(), UNCACHED)
            .equivalent_if(is_for_group, "the bit for a group's scope, whose waves share one L1")
            .equivalent_if(
                self.is_first_guess(),
                "a cache bit on the load before a loop of compare-exchanges",
            );
        Some(mutation)
    }

    fn swap_opcode(&self) -> impl Iterator<Item = Mutation> {
        let Instruction { mnemonic, operands, modifiers, .. } = self.it;
        let parts = Vec::from_iter(mnemonic.split('_'));
        let signs = swap_words(&parts, if self.it.is(SIGNED) { SIGNS } else { "" }, "_");
        let changes_sign = |it: &String| signs.contains(it) || self.it.is("lshr ashr byte short");
        let mnemonics = swap_words(&parts, OPCODES, "_").into_iter().chain(signs.clone());
        let mnemonics = Vec::from_iter(mnemonics.map(|it| (changes_sign(&it), it)));
        let has_one_source = matches!(operands[..], [_, a, b] if a == b)
            && self.it.is("_min_ _max_")
            && !self.it.is("sdwa dpp");
        mnemonics.into_iter().map(move |(changes_sign, it)| {
            self.rewrite(Kind::Opcode, &it, operands, modifiers)
                .equivalent_if(
                    changes_sign && self.has_unread_extension(),
                    "the extension of a value whose high bits nothing reads",
                )
                .equivalent_if(
                    changes_sign && self.has_no_sign(),
                    "the sign of values that have none",
                )
                .equivalent_if(
                    self.works_on_zero(),
                    "the direction in which zero is shifted or added",
                )
                .equivalent_if(
                    self.compares_descriptors(),
                    "a waterfall loop's test of a uniform descriptor",
                )
                .equivalent_if(has_one_source, "the minimum or maximum of a value and itself")
        })
    }

    fn exchange_operands(&self) -> Option<Mutation> {
        let mut operands = self.it.operands.clone();
        let trailing_mask = usize::from(self.it.is("v_cndmask v_subb"));
        let last = operands.len().checked_sub(1 + trailing_mask).filter(|&it| it > 0)?;
        operands.swap(last - 1, last);
        // The short encoding takes only a VGPR as its second source.
        let mnemonic = self.it.mnemonic.trim_end_matches("_e32");
        (self.it.is(ORDERED) && operands != self.it.operands)
            .then(|| self.rewrite(Kind::Operand, mnemonic, &operands, &self.it.modifiers))
    }

    fn change_dmask(&self, channels: &ChannelCounts) -> Vec<Mutation> {
        let Instruction { mnemonic, operands, modifiers, .. } = self.it;
        let Some((dmask, rest)) = modifiers.split_first() else { return Vec::new() };
        let dmask = dmask.strip_prefix("dmask:0x").and_then(|it| u32::from_str_radix(it, 16).ok());
        let change = |other| {
            let dmask = format!("dmask:{other:#x}");
            self.rewrite(Kind::Dmask, mnemonic, operands, &[&[&*dmask], rest].concat())
        };
        let dmask = dmask.filter(|_| !self.it.is("atomic"));
        let access = if self.it.is("store") {
            ImageAccess::Store(self.facts.generation)
        } else {
            ImageAccess::Load
        };
        dmask.map(|it| other_dmasks(it, access, channels, change)).unwrap_or_default()
    }
}
