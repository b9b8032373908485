//! The IR parser and interpreter.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    wavesmith_measure::properties::ir_is_refused_or_run(bytes);
});
