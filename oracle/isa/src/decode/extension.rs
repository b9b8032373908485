//! The dword that follows a vector ALU instruction for SDWA or DPP.

use wavesmith_gpu::{Feature, Generation};

use super::fields::{Fields, VGPR};
use super::operands::Codes;
use crate::instruction::{AluModifiers, Dpp, Encoding, PerSource, Permutation, Sdwa, Unused};
use crate::table::{Family, Form, Select};

/// The first source's codes that announce one.
const SDWA: u32 = 0xf9;
const DPP: u32 = 0xfa;
const DPP8: u32 = 0xe9;
const DPP8_FETCHING_INACTIVE: u32 = 0xea;

impl Fields {
    pub fn announces_sdwa(&self, code: u32) -> bool {
        code == SDWA && self.generation <= Generation::Gfx10
    }

    pub fn announces_dpp(&self, code: u32) -> bool {
        code == DPP
            || matches!(code, DPP8 | DPP8_FETCHING_INACTIVE) && self.generation >= Generation::Gfx10
    }
}

pub fn sdwa(
    fields: &mut Fields,
    family: Family,
    form: Form,
    codes: &mut Codes,
) -> Option<AluModifiers> {
    let file = |is_scalar| if is_scalar { 0 } else { VGPR };
    let at = fields.extension();
    codes.sources[0] = file(fields.bit(55)) + fields.get(at, 8);
    codes.sources[1] = file(fields.bit(63)) + fields.get(9, 8);
    let select = |at| Select::from_repr(fields.get(at, 3));
    let second = if family == Family::Vop1 { Select::Dword } else { select(56)? };
    let mut sdwa =
        Sdwa { sources: [select(48)?, second], result: Select::Dword, unused: Unused::Pad };
    let pair = |at| PerSource((fields.get(at, 1) | fields.get(at + 8, 1) << 1) as u8);
    let mut modifiers =
        AluModifiers { sext: pair(51), neg: pair(52), abs: pair(53), ..AluModifiers::default() };
    if family != Family::Vopc {
        if form != Form::Unpack {
            (sdwa.result, sdwa.unused) = (select(40)?, Unused::from_repr(fields.get(43, 2))?);
        }
        (modifiers.clamp, modifiers.omod) = (fields.bit(45), fields.get(46, 2) as u8);
    } else if fields.bit(47) {
        codes.mask_result = fields.get(40, 7);
    }
    Some(AluModifiers { encoding: Encoding::Sdwa(sdwa), ..modifiers })
}

/// Adds DPP to `modifiers`. The long encoding has its own `neg` and `abs`.
pub fn dpp(fields: &mut Fields, codes: &mut Codes, modifiers: &mut AluModifiers) -> Option<()> {
    let (at, is_long) = (fields.extension(), modifiers.encoding == Encoding::Long);
    let get = |from, width| fields.get(at + from, width);
    let dpp = match std::mem::replace(&mut codes.sources[0], VGPR + get(0, 8)) {
        DPP => {
            if !is_long {
                let pair = |from| PerSource((get(from, 1) | get(from + 2, 1) << 1) as u8);
                (modifiers.neg, modifiers.abs) = (pair(20), pair(21));
            }
            Dpp {
                permutation: permutation(fields, get(8, 9))?,
                row_mask: get(28, 4) as u8,
                bank_mask: get(24, 4) as u8,
                bound_ctrl: get(19, 1) != 0,
                fetches_inactive: get(18, 1) != 0 && fields.generation >= Generation::Gfx10,
                is_long,
            }
        }
        code => Dpp {
            permutation: Permutation::Octet(get(8, 24)),
            row_mask: 0xf,
            bank_mask: 0xf,
            bound_ctrl: true,
            fetches_inactive: code == DPP8_FETCHING_INACTIVE,
            is_long,
        },
    };
    modifiers.encoding = Encoding::Dpp(dpp);
    Some(())
}

fn permutation(fields: &Fields, control: u32) -> Option<Permutation> {
    let (amount, has) = (control as u8 & 15, |feature| fields.chip.has(feature));
    Some(match control {
        0..=0xff => Permutation::Quad(control as u8),
        0x101..=0x10f => Permutation::RowShiftLeft(amount),
        0x111..=0x11f => Permutation::RowShiftRight(amount),
        0x121..=0x12f => Permutation::RowRotateRight(amount),
        0x140 => Permutation::RowMirror,
        0x141 => Permutation::RowHalfMirror,
        0x150..=0x15f if has(Feature::Gfx90aInsts) || has(Feature::Gfx10Insts) => {
            Permutation::RowBroadcast(amount)
        }
        0x160..=0x16f if has(Feature::Gfx10Insts) => Permutation::RowXor(amount),
        _ if !has(Feature::DppWavefrontShifts) => return None,
        0x130 => Permutation::WaveShiftLeft,
        0x134 => Permutation::WaveRotateLeft,
        0x138 => Permutation::WaveShiftRight,
        0x13c => Permutation::WaveRotateRight,
        0x142 => Permutation::Broadcast15,
        0x143 => Permutation::Broadcast31,
        _ => return None,
    })
}
