//! The reader of findings.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    wavesmith_measure::properties::finding_is_refused_or_usable(bytes);
});
