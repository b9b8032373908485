//! The helpers that these tests share with those in `compilers`.

use wavesmith_device::{Argument, Buffer, Execution, Launch, Schedule, Word};
use wavesmith_ir::{Interpretation, Module};

const FUEL: u64 = 1_000_000;

pub fn buffer(bytes: Vec<u8>) -> Argument {
    Argument::Buffer(Buffer::new(bytes))
}

pub fn execute(text: &str, launch: &Launch) -> Interpretation {
    let module = Module::parse(text).unwrap();
    module.kernel("k").unwrap().execute(launch, Schedule::InOrder, FUEL).unwrap()
}

/// `count` words of `size` bytes from the first buffer of a dispatch that ran to its end.
pub fn words(execution: &Execution, count: usize, size: usize, stride: usize) -> Vec<Word> {
    assert_eq!(execution.halt, None);
    let base = execution.bindings[0].outputs()[0];
    (0..count).map(|it| execution.memory.load(base + (it * stride) as u64, size).unwrap()).collect()
}
