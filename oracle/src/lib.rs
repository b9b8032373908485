//! The checks of wavesmith and their verdicts.
