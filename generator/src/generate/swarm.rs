//! Swarm testing: each kernel draws its own subset of the language, and its own weights. Rare
//! features then meet, and one common bug cannot mask the rest.

use strum::{EnumCount, VariantArray};
use wavesmith_gpu::Arch;

use super::rng::ByteRng;
use crate::{Feature, GenConfig};

/// Twice the largest weight that a feature can draw.
const FOCUS_WEIGHT: u32 = 10;

impl Feature {
    /// Of eight kernels, how many have it.
    fn kernels_in_eight(self) -> u32 {
        match self {
            Self::Branches => 7,
            Self::IntegerAtomics | Self::Loops | Self::Memory => 5,
            Self::Half | Self::Long | Self::Volatile | Self::Messages | Self::PrivateArrays => 2,
            Self::AtomicOptions | Self::Fences | Self::Images => 2,
            Self::ImageAtomics | Self::LaneSwaps | Self::PackedAtomics => 2,
            Self::Bfloat | Self::Float8 => 2,
            Self::Collectives | Self::ChosenPointers => 3,
            Self::Calls | Self::Barriers | Self::Ballot | Self::Double | Self::Jumps => 3,
            Self::Vectors | Self::Records | Self::Switches | Self::Gotos | Self::Carries => 2,
            Self::LaneMasks | Self::Shuffles | Self::PartialWaves | Self::Saturation => 2,
            Self::SharedRecords | Self::WordBuiltins | Self::WaveLoops | Self::Dimensions => 1,
            Self::Spills | Self::WholeWave | Self::Locks | Self::StoreBuffering => 1,
            Self::Packing | Self::Products | Self::FloatFunctions | Self::ChosenImages => 3,
            Self::Recursion | Self::ManyArguments => 2,
            Self::IndirectCalls | Self::StackArrays => 3,
            Self::KernelArguments | Self::GlobalVariables | Self::Hints => 2,
            Self::BufferIntrinsics | Self::InlineAssembly | Self::DirectToLds => 1,
            _ => 4,
        }
    }
}

/// The weight of each feature in one kernel. A weight of 0 leaves it out.
pub(super) struct Swarm([u32; Feature::COUNT]);

impl Swarm {
    pub(super) fn draw(rng: &mut ByteRng, config: &GenConfig) -> Self {
        Self(std::array::from_fn(|index| {
            let feature = Feature::VARIANTS[index];
            // A feature of other GPUs draws no bytes, so that adding one does not change these kernels.
            if !Arch::DEFAULTS.iter().all(|&it| feature.is_for(it)) && !feature.is_in(config) {
                return 0;
            }
            let hosts_focus = config.focus.iter().any(|it| it.host_feature() == Some(feature));
            let wanted = rng.below(8) >= 8 - feature.kernels_in_eight();
            let weight = rng.pick(&[1, 2, 2, 5]);
            match feature.is_in(config) {
                true if config.focus.contains(&feature) => FOCUS_WEIGHT,
                true if hosts_focus => FOCUS_WEIGHT / 2,
                true if wanted => weight,
                _ => 0,
            }
        }))
    }

    pub(super) fn weight(&self, feature: Feature) -> u32 {
        self.0[feature as usize]
    }

    pub(super) fn has(&self, feature: Feature) -> bool {
        self.weight(feature) > 0
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::Language;

    #[test]
    fn whatever_the_bytes_a_focused_feature_outweighs_all_others() {
        let config = GenConfig { focus: [Feature::Jumps].into(), ..GenConfig::full(Language::Hip) };
        for byte in 0..=u8::MAX {
            let swarm = Swarm::draw(&mut ByteRng::new(&[byte; 2 * Feature::COUNT]), &config);
            let outweighed = swarm.0.iter().filter(|&&it| 2 * it <= swarm.weight(Feature::Jumps));
            assert_eq!(outweighed.count(), Feature::COUNT - 1);
            assert!(swarm.has(Feature::Loops), "a jump needs a loop to be in");
        }
    }
}
