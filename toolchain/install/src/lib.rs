//! Installs released compilers for wavesmith.
