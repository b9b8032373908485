//! The kernel language of wavesmith: generation, shrinking and printing.
