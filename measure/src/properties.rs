//! What must hold of wavesmith's own readers and generator for any bytes at all. Each function panics
//! if it does not, and needs no compiler. The fuzz targets and the seeded tests both call these.

use wavesmith_campaign::corpus::FuzzInput;
use wavesmith_device::{Argument, Buffer, Grain, Halt, Launch, Schedule, Shape, Stop, Waivers};
use wavesmith_generator::shrink::Case;
use wavesmith_generator::syntax::{DataModel, Language};
use wavesmith_generator::{GenConfig, Input, Kernel};
use wavesmith_gpu::Chip;
use wavesmith_ir::Module;
use wavesmith_isa::{CodeObject, disassemble};
use wavesmith_reference::{Conditions, Evaluation, Undefined, evaluate};
use wavesmith_runner::KERNEL_NAME;
use wavesmith_runner::source::{LaunchFile, any_launch};
use wavesmith_storage::Stored;
use wavesmith_triage::Finding;

/// Enough to reach any instruction of a small kernel.
const FUEL: u64 = 2_000;

/// A kernel with a parameter of each kind that a launch file can describe.
const LAUNCHED: &str = "define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %count, \
                        ptr addrspace(4) byref({ float, ptr }) %pair, ptr addrspace(1) %images) {\n  ret void\n}\n";

/// Any text is refused as IR, or read and executed.
pub fn ir_is_refused_or_run(bytes: &[u8]) {
    let Ok(module) = Module::parse(&String::from_utf8_lossy(bytes)) else { return };
    for kernel in module.kernel_names().filter_map(|it| module.kernel(it).ok()) {
        assert!(!kernel.functions().is_empty(), "a kernel is among its own functions");
        if let Some(launch) = any_launch(&kernel)
            && let Ok(run) = kernel.execute(&launch, Schedule::InOrder, FUEL)
        {
            assert!(
                run.execution.halt.is_some() || run.execution.steps <= FUEL,
                "it ran on without fuel"
            );
        }
    }
}

/// Any bytes are refused as an instruction and as a code object, or decoded and executed.
pub fn code_is_refused_or_run(bytes: &[u8]) {
    for instruction in Chip::ALL.into_iter().filter_map(|it| disassemble(it, bytes)) {
        assert!(
            (4..=bytes.len()).contains(&instruction.size),
            "{instruction:?} lies outside its bytes"
        );
    }
    let Ok(object) = CodeObject::load(bytes) else { return };
    for kernel in object.kernel_names().filter_map(|it| object.kernel(it).ok()) {
        assert!(kernel.listing().all(|it| !it.text.is_empty()), "an instruction has no text");
        let argument = |size| match size {
            8 => Argument::Buffer(Buffer { bytes: vec![1; 4096], grain: Grain::Coarse }),
            _ => Argument::Value(vec![1; size]),
        };
        let launch = Launch {
            shape: Shape::linear(1, 64),
            arguments: kernel.parameter_sizes().map(argument).collect(),
        };
        if let Ok(run) = kernel.execute(&launch, Schedule::InOrder, FUEL) {
            assert!(
                run.execution.halt.is_some() || run.execution.steps <= FUEL,
                "it ran on without fuel"
            );
        }
    }
}

/// Any text is refused as a launch file, or gives a launch that its kernel takes.
pub fn launch_is_refused_or_fits(bytes: &[u8]) {
    let module = Module::parse(LAUNCHED).expect("well-formed IR");
    let kernel = module.kernel("k").expect("a kernel");
    let file = LaunchFile::parse(&String::from_utf8_lossy(bytes));
    if let Ok(launch) = file.and_then(|it| Ok(it.scenario(&kernel)?.launch)) {
        let run = kernel.execute(&launch, Schedule::InOrder, FUEL);
        assert!(run.is_ok(), "an accepted launch does not fit: {:?}", run.err());
    }
}

/// Any text is refused as a finding, or gives one that can be saved, printed and evaluated.
pub fn finding_is_refused_or_usable(bytes: &[u8]) {
    let Ok(finding) = Finding::parse(&String::from_utf8_lossy(bytes)) else { return };
    if finding.validate().is_ok() {
        let saved = finding.to_json().expect("a finding is plain data");
        assert_eq!(Finding::parse(&saved).ok().as_ref(), Some(&finding));
        let Some(Case { kernel, input }) = finding.program.case() else { return };
        assert!(kernel.print(KERNEL_NAME).text.contains(KERNEL_NAME));
        if let Ok(meaning) = meaning_of(kernel, input, DataModel::Lp64) {
            assert!(meaning.execution.halt.is_none(), "a kernel that halts has no meaning");
        }
    }
}

/// Any bytes give a valid kernel that can be stored and that is defined. Only a value that the
/// language leaves open, such as the bits of a NaN, may spoil an input.
pub fn kernel_is_defined(bytes: &[u8]) {
    let fuzz_input = FuzzInput::from(bytes);
    let [dialect, host] = fuzz_input.selectors().map(usize::from);
    let dialects = [
        (Language::Hip, false),
        (Language::HipApi, false),
        (Language::Sycl, false),
        (Language::Sycl, true),
    ];
    let (language, small_floats) = dialects[dialect % dialects.len()];
    let mut generated =
        fuzz_input.generated(&GenConfig { small_floats, ..GenConfig::full(language) });
    let case = Case { input: generated.inputs.swap_remove(0), kernel: generated.kernel };
    let source = case.kernel.print(KERNEL_NAME).text;
    assert_eq!(case.validate(), Ok(()), "{source}");
    let saved = serde_json::to_string(&case).expect("a case is plain data");
    assert_eq!(serde_json::from_str::<Case>(&saved).ok().as_ref(), Some(&case), "{source}");
    match meaning_of(&case.kernel, &case.input, [DataModel::Lp64, DataModel::Llp64][host % 2]) {
        Ok(meaning) => assert_eq!(meaning.find_violation(&meaning.execution), None, "{source}"),
        Err(Undefined::Halted(Halt { stop: Stop::Unspecified, .. })) => {}
        Err(other) => panic!("{other}:\n{source}"),
    }
}

fn meaning_of(kernel: &Kernel, input: &Input, model: DataModel) -> Result<Evaluation, Undefined> {
    let (waivers, fast_math) = (Waivers::default(), kernel.small_floats);
    evaluate(
        kernel,
        input,
        Conditions { model, waivers, atomic_attribute: true, fast_math, flushes: false },
    )
}
