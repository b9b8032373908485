//! The texture unit's conversions between a channel in memory and a dword or a half of a register.
//!
//! They follow Direct3D's rules. Where those leave a choice, floats round to nearest even and
//! integers saturate, as Mesa expects of this hardware (`integer_dest_saturates`).

use wavesmith_device::{ChannelFormat, NumberFormat};

use super::{Format, bit_field, low_bits};

/// What a register of `width` bits receives for a channel that holds `bits`.
pub fn unpack(channel: ChannelFormat, bits: u64, width: u32) -> u64 {
    let stored = channel.bits();
    let fraction = match channel.number {
        NumberFormat::Unorm => bits as f64 / low_bits(stored) as f64,
        NumberFormat::Snorm => {
            (signed(bits, stored) as f64 / low_bits(stored - 1) as f64).max(-1.0)
        }
        number => return resize(number, bits, stored, width),
    };
    resize(NumberFormat::Float, Format::Single.round(fraction), 32, width)
}

/// What a channel holds after a store of `width` `bits`.
pub fn pack(channel: ChannelFormat, bits: u64, width: u32) -> u64 {
    let stored = channel.bits();
    let (least, scale) = match channel.number {
        NumberFormat::Unorm => (0.0, low_bits(stored)),
        NumberFormat::Snorm => (-1.0, low_bits(stored - 1)),
        number => return resize(number, bits, width, stored),
    };
    // The cast takes a NaN to zero, as the hardware does.
    let scaled = float(width).value(bits).clamp(least, 1.0) * scale as f64;
    scaled.round_ties_even() as i64 as u64 & low_bits(stored)
}

/// What a register of `width` bits receives for an alpha that the image lacks.
pub fn one(number: NumberFormat, width: u32) -> u64 {
    if number.is_integer() { 1 } else { float(width).round(1.0) }
}

fn resize(number: NumberFormat, bits: u64, from: u32, to: u32) -> u64 {
    match number {
        _ if from == to => bits,
        NumberFormat::Uint => bits.min(low_bits(to)),
        NumberFormat::Sint => {
            let most = low_bits(to - 1) as i64;
            signed(bits, from).clamp(!most, most) as u64 & low_bits(to)
        }
        _ => float(to).round(float(from).value(bits)),
    }
}

fn signed(bits: u64, width: u32) -> i64 {
    bit_field(bits as i64, 0, width)
}

fn float(width: u32) -> Format {
    if width == 16 { Format::Half } else { Format::Single }
}
