//! The first wrong instruction of real bugs.

use wavesmith_oracle::Condition::{self, *};
use wavesmith_oracle::first_wrong_instruction;
use wavesmith_triage::Finding;

use crate::common::{builder, in_project};

#[test]
fn the_reproducers_of_back_end_bugs_mark_the_instruction_at_fault() {
    let bugs: [(&str, &str, &[Condition]); 10] = [
        ("med3-of-nan", "v_med3_f16", &[NanOperand]),
        ("negated-med3-of-nan", "v_med3_f16", &[NanOperand]),
        ("fract-of-infinity", "v_fract_f32", &[InfiniteOperand]),
        ("select-as-min", "v_max_f32", &[SignOfZero]),
        ("mix-product-adds-zero", "v_fma_mixlo_f16", &[SignOfZero]),
        ("clamp-folded-into-mix", "v_fma_mixlo_f16", &[HighHalf]),
        ("sdwa-float-drops-sign", "v_max_f32_sdwa", &[MissingSignExtension]),
        ("vector-fabs-skips-constant", "v_mov_b32", &[Sign]),
        ("copy-folded-out-of-loop", "v_mov_b32", &[]),
        ("scc-def-dropped", "s_cselect_b32", &[UnrelatedScc]),
    ];
    for (name, opcode, conditions) in bugs {
        let finding = Finding::load(&in_project("corpus/findings").join(name)).unwrap();
        let builder = builder(23, finding.config.clone());
        let runner = finding.program.runner(&builder).unwrap().unwrap();
        let artifacts = runner.build().unwrap();
        let right = artifacts.ir_kernel();
        let found = runner.with_trial(|trial| {
            first_wrong_instruction(trial?, right.as_ref(), &artifacts, &finding.symptom)
        });
        let found = found.unwrap_or_else(|| panic!("nothing is marked in {name}"));
        assert!(found.text.starts_with(opcode), "{name}: {found:#?}");
        let holding = Vec::from_iter(found.values.unwrap().conditions);
        let holds = |it| holding.contains(it);
        assert!(conditions.iter().all(holds), "{name}: {holding:?}");
        assert_eq!(conditions.is_empty(), holding.is_empty(), "{name}: {holding:?}");
    }
}
