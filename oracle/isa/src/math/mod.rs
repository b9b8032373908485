//! The arithmetic that the tables share. Floats are computed on the host, whose basic operations
//! round as the hardware's do in its default mode.

mod bits;
pub mod divide;
mod float;
mod float8;
mod format;
pub mod texel;
mod trigonometry;

pub use bits::{bit_field, first_set, insert, leading_signs, leading_zeros, low_bits};
pub use float::{
    Float, flush, fract, mad, max, max_num, maximum, median, min, min_num, minimum, quiet, rsqrt,
};
pub use float8::Float8;
pub use format::{Format, frexp, ldexp, round_to_half, truncate_to_half, widen_half};
pub use trigonometry::{cos_turns, sin_turns, two_over_pi};
