//! What must hold of wavesmith's own readers and generator for any bytes at all. The fuzz targets and
//! the property tests both call these, and none needs a compiler.
//!
//! Each function panics if its property does not hold. It returns whether the bytes were accepted,
//! so that a test can tell when its inputs never get past the reader.

use wavesmith_campaign::corpus::FuzzInput;
use wavesmith_device::{Argument, Buffer, Execution, Halt, Launch, Schedule, Shape, Stop, Waivers};
use wavesmith_generator::GenConfig;
use wavesmith_generator::print::Source;
use wavesmith_generator::shrink::Case;
use wavesmith_generator::syntax::DataModel;
use wavesmith_generator::syntax::Language::{Hip, HipApi, Sycl};
use wavesmith_gpu::Chip;
use wavesmith_ir::Module;
use wavesmith_isa::{CodeObject, disassemble};
use wavesmith_reference::{Conditions, Undefined, evaluate};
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
pub fn ir_is_refused_or_run(bytes: &[u8]) -> bool {
    let Ok(module) = Module::parse(&String::from_utf8_lossy(bytes)) else { return false };
    for kernel in module.kernel_names().filter_map(|it| module.kernel(it).ok()) {
        assert!(!kernel.functions().is_empty(), "a kernel is among its own functions");
        if let Some(launch) = any_launch(&kernel)
            && let Ok(run) = kernel.execute(&launch, Schedule::InOrder, FUEL)
        {
            assert_within_fuel(&run.execution);
        }
    }
    true
}

/// Any bytes are refused as an instruction and as a code object, or decoded and executed.
pub fn code_is_refused_or_run(bytes: &[u8]) -> bool {
    for instruction in
        Chip::ALL.into_iter().filter_map(|it| disassemble(it, it.wave_sizes()[0], bytes))
    {
        let is_inside = (4..=bytes.len()).contains(&instruction.size);
        assert!(is_inside, "{instruction:?} lies outside its bytes");
    }
    let Ok(object) = CodeObject::load(bytes) else { return false };
    for kernel in object.kernel_names().filter_map(|it| object.kernel(it).ok()) {
        assert!(kernel.listing().all(|it| !it.text.is_empty()), "an instruction has no text");
        let argument = |size| match size {
            8 => Argument::Buffer(Buffer::new(vec![1; 4096])),
            _ => Argument::Value(vec![1; size]),
        };
        let launch = Launch {
            shape: Shape {
                wave: kernel.wave_size(),
                generation: kernel.chip().generation(),
                ..Shape::linear(1, 64)
            },
            arguments: kernel.parameter_sizes().map(argument).collect(),
        };
        if let Ok(run) = kernel.execute(&launch, Schedule::InOrder, FUEL) {
            assert_within_fuel(&run.execution);
        }
    }
    true
}

/// Any text is refused as a launch file, or gives a launch that its kernel takes.
pub fn launch_is_refused_or_fits(bytes: &[u8]) -> bool {
    let module = Module::parse(LAUNCHED).expect("well-formed IR");
    let kernel = module.kernel("k").expect("a kernel");
    let file = LaunchFile::parse(&String::from_utf8_lossy(bytes));
    let Ok(launch) = file.and_then(|it| Ok(it.scenario(&kernel, Default::default())?.launch))
    else {
        return false;
    };
    let run = kernel.execute(&launch, Schedule::InOrder, FUEL);
    assert!(run.is_ok(), "an accepted launch does not fit: {:?}", run.err());
    true
}

/// Any text is refused as a finding, or gives one that can be saved, printed and evaluated.
pub fn finding_is_refused_or_usable(bytes: &[u8]) -> bool {
    let Ok(finding) = Finding::parse(&String::from_utf8_lossy(bytes)) else { return false };
    if finding.validate().is_err() {
        return false;
    }
    let saved = finding.to_json().expect("a finding is plain data");
    assert_eq!(Finding::parse(&saved).ok().as_ref(), Some(&finding));
    // An edited kernel may well be undefined.
    let _ = finding.program.case().map(|it| print_and_evaluate(it, DataModel::Lp64));
    true
}

/// Any bytes give a valid kernel that can be stored and that is defined. Only an unspecified
/// value, such as the bits of a NaN, may make its input unusable.
pub fn kernel_is_defined(bytes: &[u8]) -> bool {
    let fuzz_input = FuzzInput::from(bytes);
    let [dialect, host] = fuzz_input.selectors().map(usize::from);
    let dialects = [(Hip, false), (HipApi, false), (Sycl, false), (Sycl, true)];
    let (language, small_floats) = dialects[dialect % dialects.len()];
    let mut generated =
        fuzz_input.generated(&GenConfig { small_floats, ..GenConfig::full(language) });
    let case = Case { input: generated.inputs.swap_remove(0), kernel: generated.kernel };
    let source = case.kernel.print(KERNEL_NAME).text;
    assert_eq!(case.validate(), Ok(()), "{source}");
    let saved = serde_json::to_string(&case).expect("a case is plain data");
    assert_eq!(serde_json::from_str::<Case>(&saved).ok().as_ref(), Some(&case), "{source}");
    match print_and_evaluate(&case, [DataModel::Lp64, DataModel::Llp64][host % 2]) {
        Ok(()) => true,
        Err(Undefined::Halted(Halt { stop: Stop::Unspecified, .. })) => false,
        Err(other) => panic!("{other}:\n{source}"),
    }
}

/// Every statement of a valid case is printed, in order. If the case is defined, the
/// reference evaluator accepts its own result.
fn print_and_evaluate(Case { kernel, input }: &Case, model: DataModel) -> Result<(), Undefined> {
    let Source { text, statement_lines, .. } = kernel.print(KERNEL_NAME);
    assert_eq!(statement_lines.len(), kernel.statements().count(), "{text}");
    assert!(statement_lines.is_sorted(), "{text}");
    for [open, close] in [['(', ')'], ['[', ']'], ['{', '}']] {
        assert_eq!(text.matches(open).count(), text.matches(close).count(), "{text}");
    }
    let (waivers, fast_math) = (Waivers::default(), kernel.small_floats);
    let conditions = Conditions {
        model,
        generation: Default::default(),
        waivers,
        atomic_attribute: true,
        fast_math,
        flushes: false,
    };
    let evaluation = evaluate(kernel, input, conditions)?;
    assert!(evaluation.execution.halt.is_none(), "{text}");
    assert_eq!(evaluation.find_violation(&evaluation.execution), None, "{text}");
    Ok(())
}

fn assert_within_fuel(execution: &Execution) {
    assert!(execution.halt.is_some() || execution.steps <= FUEL, "it ran on without fuel");
}
