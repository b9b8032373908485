use wavesmith_generator::syntax::Language;
use wavesmith_generator::{Capabilities, GenConfig};
use wavesmith_oracle::Policy;
use wavesmith_runner::{Builder, GeneratedKernel, KERNEL_NAME};
use wavesmith_toolchain::{Arch, Config, OptLevel, Silent, Store};

use super::*;

const MIR: &str = "bb.0 (%ir-block.1):
  liveins: $vgpr0
  renamable $sgpr7 = S_CSELECT_B32 1, 0, implicit killed $scc
  $vgpr4_vgpr5 = IMPLICIT_DEF
  $vgpr1 = V_ADD_U32_dpp $vgpr1(tied-def 0), $vgpr1, $vgpr1, 273, 15, 15, 0, implicit $exec
  $vgpr2 = nofpexcept V_MUL_F32_e64 1, killed $vgpr1, 0, 1082130432, 0, 0, implicit $mode
  BUFFER_WBINVL1_VOL implicit $exec
  $vgpr3 = GLOBAL_LOAD_SSHORT_SADDR $sgpr14_sgpr15, $vgpr6, 14, 0, implicit $exec :: (load (s16))
  S_ENDPGM 0
";
const ASSEMBLY: &str = "s_cselect_b32 s7, 1, 0
v_add_u32_dpp v1, v1, v1 row_shr:1 row_mask:0xf bank_mask:0xf
v_mul_f32_e64 v2, -v1, 4.0
buffer_wbinvl1_vol
global_load_sshort v3, v6, s[14:15] offset:14
s_endpgm";

#[test]
fn what_differs_is_named_whichever_instruction_carries_it() {
    let edits = [
        ("s7, 1, 0", "s7, 0, 1", Some(0), "s_cselect"),
        ("row_shr", "row_shl", Some(1), "dpp"),
        ("-v1", "v1", Some(2), "source modifier"),
        ("buffer_wbinvl1_vol\n", "", None, "buffer_wbinvl1_vol"),
        ("sshort", "ushort", Some(4), "global_load"),
        ("s_endpgm", "s_barrier\ns_endpgm", Some(5), "s_barrier"),
    ];
    let mismatch = |text: &str| first_mismatch(MIR, &Vec::from_iter(text.lines()));
    assert_eq!(mismatch(ASSEMBLY), None);
    for (from, to, emitted, operation) in edits {
        let found = mismatch(&ASSEMBLY.replace(from, to)).unwrap();
        assert_eq!((found.emitted, &*found.operation), (emitted, operation), "{from}");
    }
}

#[test]
#[ignore = "slow tier: compiles many kernels with several releases"]
fn real_compilers_emit_their_last_mir() {
    let (mut compared, mut mismatches) = (0, Vec::new());
    for (seed, release) in (0..).zip(["clang@16", "clang@17", "clang@20", "clang@23"]) {
        let compiler = Store::user().unwrap().resolve(&release.parse().unwrap(), &Silent).unwrap();
        for index in 0..14 {
            let opt = if index % 3 == 0 { OptLevel::O0 } else { OptLevel::O2 };
            let archs = if release < "clang@20" { &Arch::DEFAULTS[..] } else { &Arch::EMULATED };
            let arch = archs[index as usize % archs.len()];
            let wave = arch.default_wave_size();
            let (compiler, policy) = (compiler.clone(), Policy::built_in().clone().into());
            let builder = Builder { compiler, policy, config: Config { opt, ..Config::on(arch) } };
            let language = match release {
                "clang@23" => GenConfig::full(Language::Hip),
                _ => GenConfig::of(Language::Hip, Capabilities::default()),
            };
            let language = GenConfig { archs: vec![arch], wave, ..language };
            let kernel = GeneratedKernel::draw(seed, index, &language).kernel;
            let artifacts = builder.build(&kernel).unwrap();
            let (Ok(ir), Some(kernel)) = (&artifacts.build.ir, artifacts.machine_kernel()) else {
                continue;
            };
            let dumps = builder.compiler.machine_dumps(ir, &builder.config).unwrap().passes;
            let Some(last) = mir::runs_on(&dumps, KERNEL_NAME).pop() else { continue };
            let own = kernel.listing().filter(|it| it.function == KERNEL_NAME);
            let listing = Vec::from_iter(own.map(|it| it.text));
            let listing = Vec::from_iter(listing.iter().map(String::as_str));
            let found = first_mismatch(last.after, &listing);
            mismatches
                .extend(found.map(|it| format!("{it:?} {:?}", it.emitted.map(|at| listing[at]))));
            compared += 1;
        }
    }
    assert!(compared >= 36 && mismatches.is_empty(), "of {compared}: {mismatches:#?}");
}
