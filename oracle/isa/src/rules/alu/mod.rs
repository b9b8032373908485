//! The hazards of RDNA. Its hardware resolves the dependencies that GFX9 needs wait states for, but
//! each chip has errata, most of which `s_waitcnt_depctr` cures. Distances count VALU instructions.

mod recent;
mod sgpr;

use wavesmith_device::Site;
use wavesmith_gpu::{Chip, Feature, Generation, WaveSize};

use super::Rule;
use crate::instruction::{Instruction, message};
use crate::link::Slot;
use crate::table::{Control, CrossLane, Transfer};
use recent::RecentResults;
use sgpr::{MaskWrites, SgprWrites};

/// The wait states between a float atomic and `s_denorm_mode`.
const DENORM_MODE_STATES: u32 = 3;

/// An instruction that comes too soon after `first`.
pub struct Found {
    pub rule: Rule,
    pub first: Site,
    pub what: &'static str,
}

/// What a wave has done that can still begin a hazard.
pub struct AluHazards {
    chip: Chip,
    /// A `v_cmpx` that no other VALU instruction has followed.
    cmpx: Option<Site>,
    /// A float atomic, and the wait states since.
    float_atomic: Option<(Site, u32)>,
    /// The latest instruction, unless it is an `s_nop`.
    previous: Option<Site>,
    results: Option<RecentResults>,
    masks: Option<MaskWrites>,
    sgprs: Option<SgprWrites>,
}

impl AluHazards {
    pub fn of(chip: Chip, wave: WaveSize) -> Option<Box<Self>> {
        let has_masks = chip.has(Feature::ValuMaskWriteHazard) && wave == WaveSize::Wave64;
        (chip.generation() >= Generation::Gfx10).then(|| {
            Box::new(Self {
                chip,
                cmpx: None,
                float_atomic: None,
                previous: None,
                results: RecentResults::of(chip, wave),
                masks: has_masks.then(MaskWrites::default),
                sgprs: chip.has(Feature::ValuReadSgprHazard).then(SgprWrites::default),
            })
        })
    }

    /// Notes the next instruction, and gives a hazard that it ends too early.
    pub fn step(&mut self, site: Site, it: &Instruction, slots: &[Slot]) -> Option<Found> {
        let found = [
            self.chip.has(Feature::VcmpxPermlaneHazard).then(|| self.after_cmpx(site, it)),
            self.chip.has(Feature::FpAtomicToDenormModeHazard).then(|| self.after_atomic(site, it)),
            Some(self.before_deallocation(site, it)),
            self.masks.as_mut().map(|masks| masks.step(site, it)),
            self.sgprs.as_mut().map(|sgprs| sgprs.step(site, it)),
            self.results.as_mut().map(|results| results.step(site, it, slots)),
        ];
        found.into_iter().flatten().flatten().next()
    }

    fn after_cmpx(&mut self, site: Site, it: &Instruction) -> Option<Found> {
        // The sequencer drops `v_nop`, so that does not part them.
        if !(it.is_vector_alu() || is_call_or_return(it)) || it.cross_lane() == Some(CrossLane::Nop)
        {
            return None;
        }
        let is_cmpx = it.opcode.meaning.starts_with("v_cmpx");
        let first = std::mem::replace(&mut self.cmpx, is_cmpx.then_some(site))?;
        let what = "v_permlane is the next VALU instruction after v_cmpx";
        it.opcode.meaning.starts_with("v_permlane").then_some(Found {
            rule: Rule::WaitStates,
            first,
            what,
        })
    }

    /// LLVM's `requiresNopBeforeDeallocVGPRs` holds for every chip that has this message.
    fn before_deallocation(&mut self, site: Site, it: &Instruction) -> Option<Found> {
        let is_nop = it.control() == Some(Control::Nop);
        let first = std::mem::replace(&mut self.previous, (!is_nop).then_some(site))?;
        let frees =
            it.control() == Some(Control::Message) && it.immediate == message::DEALLOC_VGPRS;
        let what = "no s_nop comes before the message that frees the VGPRs";
        frees.then_some(Found { rule: Rule::WaitStates, first, what })
    }

    fn after_atomic(&mut self, site: Site, it: &Instruction) -> Option<Found> {
        let earlier = self.float_atomic;
        let is_float = it.is_vector_memory()
            && it
                .memory()
                .is_some_and(|it| matches!(it.transfer, Transfer::Atomic(op) if op.is_float()));
        let states = match it.control() {
            Some(Control::Nop) => (it.immediate & 15) as u32 + 1,
            Some(Control::Wait(_)) => DENORM_MODE_STATES,
            _ if it.is_vector_alu() || is_call_or_return(it) => DENORM_MODE_STATES,
            _ => 1,
        };
        let later = earlier
            .map(|(site, since)| (site, since + states))
            .filter(|it| it.1 < DENORM_MODE_STATES);
        self.float_atomic = is_float.then_some((site, 0)).or(later);
        let (first, _) = earlier.filter(|_| it.opcode.meaning == "s_denorm_mode")?;
        Some(Found { rule: Rule::WaitStates, first, what: "s_denorm_mode follows a float atomic" })
    }
}

/// Compilers take either to outlast every hazard but that of GFX12's SGPRs.
fn is_call_or_return(it: &Instruction) -> bool {
    matches!(it.control(), Some(Control::SetPc | Control::SwapPc | Control::Call))
}
