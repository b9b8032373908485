//! Holds the decoder to LLVM's disassembler on every instruction of a seeded campaign.

use std::collections::{BTreeMap, BTreeSet};

use wavesmith_campaign::Schedule;
use wavesmith_runner::{Axes, Matrix};
use wavesmith_toolchain::{Arch, FpAtomics, Host, OptLevel};

use crate::common;

#[test]
fn every_instruction_of_a_campaign_reads_as_llvm_reads_it() {
    const KERNELS_PER_BUILDER: u64 = 24;
    let axes = Axes {
        hosts: vec![Host::Linux],
        fp_atomics: vec![FpAtomics::Unsafe],
        levels: vec![OptLevel::O0, OptLevel::O1, OptLevel::O3],
        ..Axes::default()
    };
    let matrix = Matrix::new(vec![common::clang(18), common::clang(23)], axes.clone()).unwrap();
    let schedule = Schedule::new(&matrix).unwrap();

    let mut ours: BTreeMap<Arch, BTreeMap<Vec<u8>, String>> = BTreeMap::new();
    for (builder, seed) in matrix.builders(&axes.configs(OptLevel::O2)).iter().zip(1..) {
        let generated: Vec<_> =
            (0..KERNELS_PER_BUILDER).map(|it| schedule.draw(seed, it)).collect();
        let built = builder.build_all(generated.iter().map(|it| &it.kernel)).unwrap();
        for artifacts in built.iter().filter(|it| it.build.failure().is_none()) {
            let kernel = artifacts.machine_kernel().unwrap();
            let lines = kernel.listing().map(|line| (line.bytes.to_vec(), line.text));
            ours.entry(builder.config.arch).or_default().extend(lines);
        }
    }

    for (arch, instructions) in ours {
        let hex = |bytes: &Vec<u8>| {
            bytes.iter().map(|it| format!("{it:#04x} ")).collect::<String>() + "\n"
        };
        let input: String = instructions.keys().map(hex).collect();
        let arguments = ["--disassemble", "-triple=amdgcn-amd-amdhsa", &format!("-mcpu={arch}")];
        let output = common::clang(18).run_tool("llvm-mc", arguments, input.as_bytes()).unwrap();
        assert_eq!(output.stderr, "");
        let text = String::from_utf8(output.stdout).unwrap();
        let theirs: Vec<&str> =
            text.lines().map(str::trim).filter(|it| !it.starts_with('.')).collect();
        assert_eq!(theirs.len(), instructions.len());
        for ((bytes, ours), theirs) in instructions.iter().zip(theirs) {
            assert_eq!(ours, theirs, "{arch}: {bytes:02x?}");
        }
        let opcodes: BTreeSet<_> =
            instructions.values().filter_map(|it| it.split(' ').next()).collect();
        assert!(opcodes.len() > 250, "{arch}: only {} opcodes", opcodes.len());
    }
}
