//! Runs one source as IR and as machine code, so that each executor checks the other.

use wavesmith_device::{Execution, Launch, Schedule};
use wavesmith_ir::Module;
use wavesmith_isa::CodeObject;
use wavesmith_toolchain::{Compiler, Config};

use crate::{FUEL, run_clean};

pub struct Stages {
    module: Module,
    object: CodeObject,
    pub context: String,
}

impl Stages {
    pub fn build(compiler: &Compiler, source: &str, config: &Config) -> Self {
        let context = format!("clang {}, {config}", compiler.version());
        let ir = compiler.emit_ir(source, config).unwrap().expect(&context);
        let object = compiler.emit_object(&ir, config).unwrap().expect(&context);
        Self {
            module: Module::parse(&ir).unwrap(),
            object: CodeObject::load(&object).unwrap(),
            context,
        }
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
