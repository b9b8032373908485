//! The generator: every kernel is valid and defined.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    wavesmith_measure::properties::kernel_is_defined(bytes);
});
