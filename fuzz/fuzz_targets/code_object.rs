//! The code-object loader, the decoder and the emulator.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    wavesmith_measure::properties::code_is_refused_or_run(bytes);
});
