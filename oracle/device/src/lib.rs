//! The emulated GPU that the executors of wavesmith share.
