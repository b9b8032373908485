//! The generator and the evaluator, held to each other.

use rand::{RngCore, SeedableRng};
use rand_chacha::ChaCha8Rng;
use wavesmith_device::{Halt, Stop, Waivers};
use wavesmith_generator::syntax::DataModel;
use wavesmith_generator::{Capability, Input, generate, hip};
use wavesmith_reference::{Conditions, Undefined, evaluate};

/// Only a value that the language leaves open, such as the bits of a NaN, may spoil an input.
#[test]
fn generated_kernels_are_defined_and_explain_their_own_logs() {
    const KERNELS: u64 = 1500;
    let (capabilities, mut defined) = (Capability::all(), 0);
    for seed in 0..KERNELS {
        let mut bytes = [0; 8192];
        ChaCha8Rng::seed_from_u64(seed).fill_bytes(&mut bytes);
        let kernel = generate(&bytes, &capabilities);
        let model = if seed % 2 == 0 { DataModel::Lp64 } else { DataModel::Llp64 };
        let conditions = Conditions { model, waivers: Waivers::default(), atomic_attribute: true };
        match evaluate(&kernel, &Input::candidate(&kernel, seed), conditions) {
            Ok(meaning) => {
                assert_eq!(meaning.breach(&meaning.execution), None, "seed {seed}");
                defined += 1;
            }
            Err(Undefined::Halted(Halt { stop: Stop::Unspecified, .. })) => {}
            Err(other) => panic!("seed {seed}: {other:?}\n{}", hip::print(&kernel, "k").text),
        }
    }
    assert!(defined > KERNELS * 95 / 100, "only {defined} were defined");
}

#[test]
fn the_kernels_of_the_sweep_are_valid_and_defined() {
    let conditions =
        Conditions { model: DataModel::Lp64, waivers: Waivers::default(), atomic_attribute: true };
    for kernel in wavesmith_generator::intrinsic_sweep(&Capability::all()) {
        let source = hip::print(&kernel, "k").text;
        assert_eq!(kernel.validate(), Ok(()), "{source}");
        assert_eq!(
            evaluate(&kernel, &Input::candidate(&kernel, 0), conditions).err(),
            None,
            "{source}"
        );
    }
}
