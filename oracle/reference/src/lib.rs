//! Gives a wavesmith kernel tree its meaning.
