//! The reader of launch files.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    wavesmith_measure::properties::launch_is_refused_or_fits(bytes);
});
