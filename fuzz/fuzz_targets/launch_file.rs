//! The reader of launch files.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| wavesmith::properties::launch_is_refused_or_fits(bytes));
