//! Finds and drives the compilers that wavesmith tests.
