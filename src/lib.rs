//! A differential compilation fuzzer for AMD GPU kernels.
