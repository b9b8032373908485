//! Runs one source as IR and as machine code, so that each executor checks the other.

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use wavesmith_device::{Execution, Launch, Schedule, Shape};
use wavesmith_ir::Module;
use wavesmith_isa::CodeObject;
use wavesmith_toolchain::{Config, Failure, Ir};

use crate::{FUEL, buffer, clang, run_clean};

/// Random words, of which one in five is a boundary of some type.
pub fn operands() -> Vec<u32> {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let edges = [0, 1, u32::MAX, 1 << 31, 0x7fff_ffff, 0x7f80_0000, 0x3f80_3c00, 0x7ff0_0000];
    let draw =
        |_| if rng.random_ratio(1, 5) { *edges.choose(&mut rng).unwrap() } else { rng.random() };
    (0..1024).map(draw).collect()
}

/// The launch that `kernels/stream.hip` expects: two groups of three axes, each with a partial wave.
pub fn stream_launch() -> Launch {
    let arguments = [operands(), vec![0; 512 * 140]].map(|it| buffer(&it)).into();
    Launch {
        shape: Shape { groups: [1, 2, 1], block: [7, 5, 2], ..Shape::linear(1, 1) },
        arguments,
    }
}

fn refuse(context: &str, failure: &Failure) -> ! {
    panic!("{context}: {}\n{}", failure.headline, failure.stderr)
}

pub struct Stages {
    module: Module,
    object: CodeObject,
    pub context: String,
}

impl Stages {
    pub fn build(major: u32, source: &str, config: &Config) -> Self {
        let ir = clang(major).emit_ir(source, config).unwrap();
        let ir = ir.unwrap_or_else(|it| refuse(&format!("clang {major}, {config}"), &it));
        Self::of_ir(major, &ir, config)
    }

    pub fn of_ir(major: u32, ir: &Ir, config: &Config) -> Self {
        let compiler = clang(major);
        let context = format!("clang {}, {config}", compiler.version());
        let object = compiler.emit_object(ir, config).unwrap();
        let object = CodeObject::load(&object.unwrap_or_else(|it| refuse(&context, &it))).unwrap();
        Self { module: Module::parse(ir).unwrap(), object, context }
    }

    pub fn kernels(&self) -> Vec<String> {
        self.object.kernel_names().map(String::from).collect()
    }

    /// The executions of the IR and of the machine code. Both must finish, and the IR must allow
    /// what the machine code leaves in every buffer and image.
    pub fn run(&self, name: &str, launch: &Launch) -> [Execution; 2] {
        let (kernel, context) = (self.module.kernel(name).unwrap(), &self.context);
        let ir = kernel.execute(launch, Schedule::InOrder, FUEL).unwrap().execution;
        if let Some(halt) = &ir.halt {
            panic!("{context}: {name}: {halt}, at `{}`", kernel.text(halt.site));
        }
        let machine = run_clean(&self.object, name, launch, context);
        for (index, &base) in ir.bindings.iter().flat_map(|it| it.outputs()).enumerate() {
            let [allowed, actual] = [&ir, &machine].map(|it| it.memory.segment(base).unwrap().0);
            let mut offset = 0;
            while offset < allowed.bytes().len() {
                let size = allowed.stored_size(offset);
                let [allowed, actual] = [allowed, actual].map(|it| it.load(offset, size).unwrap());
                assert!(
                    allowed.allows(actual, size),
                    "{context}: {name}: byte {offset} of output {index}: {allowed:x?}, {actual:x?}"
                );
                offset += size;
            }
        }
        [ir, machine]
    }
}
