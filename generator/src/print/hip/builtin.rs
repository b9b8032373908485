//! Spells the operations that C++ has no operator for, with clang's builtins.

use wavesmith_gpu::WaveSize;

use crate::print::type_name;
use crate::syntax::{
    Combiner, Conversion, Dpp, Half, Op, Permutation, Relation, Route, Scalar, WaveOp,
};

/// `op` on `arguments`, of which the first has type `ty`.
pub(super) fn call(op: Op, ty: Scalar, arguments: &[String]) -> String {
    let (list, name) = (arguments.join(", "), type_name(ty));
    let overflows = |what| format!("({{ {name} r; __builtin_{what}_overflow({list}, &r); }})");
    match op {
        Op::BitCast(to) => format!("__builtin_bit_cast({}, {list})", type_name(to)),
        Op::AddOverflows => overflows("add"),
        Op::SubtractOverflows => overflows("sub"),
        Op::MultiplyOverflows => overflows("mul"),
        Op::MultiplyHigh => {
            let wide = if ty.is_signed() { "__int128_t" } else { "__uint128_t" };
            format!("({name})({wide}({}) * ({}) >> 64)", arguments[0], arguments[1])
        }
        Op::Exponent => format!("int(__builtin_{}({list}))", builtin(op, ty)),
        Op::Wave(op) => {
            let (builtin, constants) = wave_builtin(op, ty);
            let call = format!("__builtin_amdgcn_{builtin}({list}{constants})");
            match op {
                // The bitwise reductions give a signed type.
                WaveOp::Reduce(..) => format!("({name}){call}"),
                WaveOp::Permute(_) => format!("int({call})"),
                WaveOp::Swap { result, .. } => format!("{name}({call}[{result}])"),
                _ => call,
            }
        }
        // Before clang 16 these give `__fp16`, which does not mix with `_Float16`.
        _ if ty == Scalar::F16 && op != Op::Class => {
            format!("{name}(__builtin_{}({list}))", builtin(op, ty))
        }
        _ => format!("__builtin_{}({list})", builtin(op, ty)),
    }
}

/// A ballot or its inverse, which have a builtin for each wave size. A kernel's masks have 64 bits in both.
pub fn ballot(op: Op, wave: WaveSize, argument: &str) -> String {
    match (op, wave) {
        (Op::Ballot, WaveSize::Wave32) => {
            format!("((unsigned long long)__builtin_amdgcn_ballot_w32({argument}))")
        }
        (Op::Ballot, _) => format!("__builtin_amdgcn_ballot_w{wave}({argument})"),
        _ => format!("__builtin_amdgcn_inverse_ballot_w{wave}({argument})"),
    }
}

/// `conversion` on `arguments`. Every language spells those of `__bf16` alike.
pub fn conversion(conversion: Conversion, arguments: &[String]) -> String {
    let list = arguments.join(", ");
    match conversion {
        Conversion::ToBfloat => format!("__builtin_bit_cast(unsigned short, __bf16({list}))"),
        // The inner cast undoes any promotion.
        Conversion::FromBfloat => {
            format!("float(__builtin_bit_cast(__bf16, (unsigned short)({list})))")
        }
        Conversion::FromByte(format, byte) => {
            format!("__builtin_amdgcn_cvt_f32_{}({list}, {byte})", format.name())
        }
        Conversion::FromPair(format, byte) => {
            format!(
                "float(__builtin_amdgcn_cvt_pk_f32_{}({list}, {})[{}])",
                format.name(),
                byte >= 2,
                byte % 2
            )
        }
        Conversion::ToPair(format, half) => {
            format!(
                "unsigned(__builtin_amdgcn_cvt_pk_{}_f32({list}, {}))",
                format.name(),
                half == Half::High
            )
        }
    }
}

fn builtin(op: Op, ty: Scalar) -> String {
    let (float, gpu_float) = match ty {
        Scalar::F16 => ("f16", "h"),
        Scalar::F32 => ("f", "f"),
        _ => ("", ""),
    };
    let wide = if ty == Scalar::U64 { "ll" } else { "" };
    let bits = ty.least_bits().to_string();
    let (stem, suffix) = match op {
        Op::Min if ty.is_integer() => ("elementwise_min", ""),
        Op::Max if ty.is_integer() => ("elementwise_max", ""),
        Op::AddSaturating => ("elementwise_add_sat", ""),
        Op::SubtractSaturating => ("elementwise_sub_sat", ""),
        Op::Min => ("fmin", float),
        Op::Max => ("fmax", float),
        Op::Abs => ("fabs", float),
        Op::CopySign => ("copysign", float),
        Op::Median => ("amdgcn_fmed3", gpu_float),
        Op::Ldexp => ("amdgcn_ldexp", gpu_float),
        Op::Mantissa => ("amdgcn_frexp_mant", gpu_float),
        Op::Exponent => ("amdgcn_frexp_exp", gpu_float),
        Op::Class => ("amdgcn_class", gpu_float),
        Op::Word(op) => ("amdgcn_", op.into()),
        Op::PopCount => ("popcount", wide),
        Op::LeadingZeros => ("clz", wide),
        Op::TrailingZeros => ("ctz", wide),
        Op::ByteSwap => ("bswap", &*bits),
        Op::BitReverse => ("bitreverse", &*bits),
        Op::RotateLeft => ("rotateleft", &*bits),
        Op::ReadFirstLane => ("amdgcn_readfirstlane", ""),
        Op::ReadLane => ("amdgcn_readlane", ""),
        Op::Permute => ("amdgcn_ds_bpermute", ""),
        // `fma`, `sqrt` and the roundings go by their own names.
        _ => (op.into(), float),
    };
    format!("{stem}{suffix}")
}

/// The builtin, and the constant arguments that follow the operands.
fn wave_builtin(op: WaveOp, ty: Scalar) -> (String, String) {
    let plain = |name: &str| (name.into(), String::new());
    match op {
        WaveOp::CompareMask(relation) => {
            let name = match ty {
                Scalar::U32 => "uicmp",
                Scalar::I32 => "sicmp",
                Scalar::U64 => "uicmpl",
                Scalar::I64 => "sicmpl",
                Scalar::F32 => "fcmpf",
                _ => "fcmp",
            };
            (name.into(), format!(", {}", predicate(relation, ty)))
        }
        WaveOp::Swap { row, .. } => (format!("permlane{row}_swap"), ", false, false".into()),
        WaveOp::Permute(Permutation::Row { crosses, is_variable, fetches_inactive, zero_fill }) => {
            (
                format!(
                    "permlane{}16{}",
                    if crosses { "x" } else { "" },
                    if is_variable { "_var" } else { "" }
                ),
                format!(", {fetches_inactive}, {zero_fill}"),
            )
        }
        WaveOp::Permute(Permutation::OtherHalf) => plain("permlane64"),
        WaveOp::Permute(Permutation::Octet(sources)) => {
            ("mov_dpp8".into(), format!(", {sources:#o}").replace("0o", "0"))
        }
        WaveOp::Exec => plain("read_exec"),
        WaveOp::InverseBallot => unreachable!("`ballot` spells it"),
        WaveOp::Shuffle | WaveOp::ScalarAssembly(_) | WaveOp::WholeWave | WaveOp::SetInactive => {
            unreachable!("it has no builtin")
        }
        WaveOp::CountLow => plain("mbcnt_lo"),
        WaveOp::CountHigh => plain("mbcnt_hi"),
        WaveOp::Scatter => plain("ds_permute"),
        WaveOp::Swizzle(pattern) => ("ds_swizzle".into(), format!(", {pattern:#x}")),
        WaveOp::Dpp(Dpp { route, rows, banks, zero_fill }) => (
            "update_dpp".into(),
            format!(", {:#x}, {rows:#x}, {banks:#x}, {zero_fill}", control(route)),
        ),
        WaveOp::Reduce(by, strategy) => {
            let kind = match by {
                Combiner::And | Combiner::Or | Combiner::Xor => 'b',
                _ if ty.is_signed() => 'i',
                _ => 'u',
            };
            let by = <&str>::from(Op::from(by));
            (format!("wave_reduce_{by}_{kind}{}", ty.least_bits()), format!(", {strategy}"))
        }
    }
}

/// LLVM's number for a comparison as C++ means it.
fn predicate(relation: Relation, ty: Scalar) -> u32 {
    let [float, unsigned, signed] = match relation {
        Relation::Equal => [1, 32, 32],
        Relation::NotEqual => [14, 33, 33],
        Relation::Greater => [2, 34, 38],
        Relation::GreaterOrEqual => [3, 35, 39],
        Relation::Less => [4, 36, 40],
        Relation::LessOrEqual => [5, 37, 41],
    };
    match ty {
        _ if ty.is_float() => float,
        _ if ty.is_signed() => signed,
        _ => unsigned,
    }
}

fn control(route: Route) -> u32 {
    match route {
        Route::Quad(sources) => sources.into(),
        Route::RowLeft(by) => 0x100 + u32::from(by),
        Route::RowRight(by) => 0x110 + u32::from(by),
        Route::RowRotateRight(by) => 0x120 + u32::from(by),
        Route::RowShare(lane) => 0x150 + u32::from(lane),
        Route::RowXor(mask) => 0x160 + u32::from(mask),
        Route::WaveLeft => 0x130,
        Route::WaveRotateLeft => 0x134,
        Route::WaveRight => 0x138,
        Route::WaveRotateRight => 0x13c,
        Route::RowMirror => 0x140,
        Route::HalfRowMirror => 0x141,
        Route::Broadcast15 => 0x142,
        Route::Broadcast31 => 0x143,
    }
}
