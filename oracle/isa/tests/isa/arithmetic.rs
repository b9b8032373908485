//! Compiled expressions against the host's arithmetic, on per-lane and on uniform operands.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use wavesmith_device::{Launch, Shape};
use wavesmith_isa::CodeObject;
use wavesmith_toolchain::OptLevel::O2;

use crate::{PRELUDE, buffer, configs, load, run_clean, trusted_configs, words};

/// A C expression of `a`, `b` and `c`, and what it must give, unless that is undefined.
struct Case {
    operand: &'static str,
    result: &'static str,
    expression: &'static str,
    expected: fn([u64; 3]) -> Option<u64>,
}

/// What every NaN is compared as, since its sign and payload are open.
const ANY_NAN: u64 = u64::MAX;

trait Value {
    fn read(bits: u64) -> Self;
    fn bits(self) -> u64;
}

macro_rules! values {
    ($($int:ty: $unsigned:ty),*; $($float:ty),*) => {
        $(impl Value for $int {
            fn read(bits: u64) -> Self { bits as Self }
            fn bits(self) -> u64 { self as $unsigned as u64 }
        })*
        $(impl Value for $float {
            fn read(bits: u64) -> Self { Self::from_bits(bits as _) }
            fn bits(self) -> u64 { if self.is_nan() { ANY_NAN } else { self.to_bits().into() } }
        })*
    };
}

values!(i8: u8, u8: u8, i16: u16, u16: u16, i32: u32, u32: u32, i64: u64, u64: u64; f32, f64);

/// Each line is a case for each of the operand types, which it knows as `T`.
macro_rules! cases {
    ([$($operand:ident),*] $lines:tt) => { [$(cases!($operand $lines)),*].into_iter().flatten() };
    ($operand:ident {$($result:ident $expression:literal => |$($name:ident),*| $body:expr;)*}) => {{
        type T = $operand;
        vec![$(Case {
            operand: stringify!($operand),
            result: if stringify!($result) == "T" { stringify!($operand) } else { stringify!($result) },
            expression: $expression,
            expected: |[$($name,)* ..]| {
                $(let $name = T::read($name);)*
                Option::<$result>::from($body).map(Value::bits)
            },
        }),*]
    }};
}

fn integer_cases() -> impl Iterator<Item = Case> {
    let common = cases!([i8, u8, i16, u16, i32, u32, i64, u64] {
        T "(u64)a * b + c" => |a, b, c| a.wrapping_mul(b).wrapping_add(c);
        T "(u64)a - b ^ (~a & c)" => |a, b, c| a.wrapping_sub(b) ^ (!a & c);
        T "b ? a / b : 0" => |a, b| a.checked_div(b);
        T "b ? a % b : 0" => |a, b| a.checked_rem(b);
        T "a >> (b & (BITS - 1))" => |a, b| a.wrapping_shr(b as u32);
        T "(u64)a << (b & (BITS - 1))" => |a, b| a.wrapping_shl(b as u32);
        T "a < b ? (b < c ? b : c) : (a > c ? a : c)" => |a, b, c| if a < b { b.min(c) } else { a.max(c) };
        f32 "a" => |a| a as f32;
        f64 "a" => |a| a as f64;
    });
    let wide = cases!([i32, u32, i64, u64] {
        u32 "__builtin_mul_overflow(a, b, &c) + 2 * __builtin_sub_overflow(a, b, &c)" =>
            |a, b| a.checked_mul(b).is_none() as u32 + 2 * a.checked_sub(b).is_none() as u32;
        T "a / 7 + (b >> 3 & 0x3f)" => |a, b| a / 7 + (b >> 3 & 0x3f);
        T "__builtin_elementwise_add_sat(a, b)" => |a, b| a.saturating_add(b);
        T "(__int128)a * (unsigned __int128)b >> BITS" => |a, b| ((a as u128).wrapping_mul(b as u128) >> T::BITS) as T;
    });
    let bits = cases!([u64] {
        u32 "__builtin_popcountll(a) + (b ? __builtin_clzll(b) : 64) * 256" => |a, b| a.count_ones() + b.leading_zeros() * 256;
        u32 "a ? __builtin_ctzll(a) : 64" => |a| a.trailing_zeros();
        u32 "__builtin_rotateleft32(a, b) ^ __builtin_bswap32(c)" => |a, b, c| (a as u32).rotate_left(b as u32) ^ (c as u32).swap_bytes();
        T "__builtin_rotateright64(a, b) ^ __builtin_bitreverse64(c)" => |a, b, c| a.rotate_right(b as u32) ^ c.reverse_bits();
        T "(a & 0xffffff) * (b & 0xffffff) ^ (u8)(c >> 8) * (u16)(c >> 16)" =>
            |a, b, c| ((a & 0xffffff) * (b & 0xffffff)) ^ ((c >> 8 & 0xff) * (c >> 16 & 0xffff));
    });
    common.chain(wide).chain(bits)
}

fn float_cases() -> impl Iterator<Item = Case> {
    cases!([f32, f64] {
        T "(a + b) * -c - F(fabs)(b)" => |a, b, c| (a + b) * -c - b.abs();
        T "a / b" => |a, b| a / b;
        T "F(fma)(a, b, c)" => |a, b, c| a.mul_add(b, c);
        T "F(sqrt)(a)" => |a| a.sqrt();
        T "F(fmin)(a, b) + F(fmax)(b, c)" => |a, b, c| (a * b * c != 0.0 && !(a * b * c).is_nan()).then(|| a.min(b) + b.max(c));
        T "F(floor)(a)" => |a| a.floor();
        T "F(round)(a) + 1" => |a| a.round() + 1.0;
        T "F(copysign)(F(rint)(a), b)" => |a, b| a.round_ties_even().copysign(b);
        u32 "(a < b) + 2 * (a != c) + 4 * __builtin_isnormal(a) + 8 * __builtin_isinf(b)" =>
            |a, b, c| (a < b) as u32 + 2 * (a != c) as u32 + 4 * a.is_normal() as u32 + 8 * b.is_infinite() as u32;
        i32 "a" => |a| (a.abs() < 2e9).then_some(a as i32);
        i64 "a" => |a| (a.abs() < 9e18).then_some(a as i64);
        u64 "a" => |a| (0.0..1e19).contains(&a).then_some(a as u64);
        f32 "(f64)a * b" => |a, b| (Into::<f64>::into(a) * Into::<f64>::into(b)) as f32;
    })
}

fn source(cases: &[Case]) -> String {
    let kernel = |(index, case): (usize, &Case)| {
        let Case { operand, result, expression, .. } = case;
        let expression = expression.replace("BITS", &operand[1..]);
        let suffix = if *operand == "f32" { "##f" } else { "" };
        let define = |name: &str, position: &str| {
            format!(
                "#pragma clang fp contract(off)
                 #undef F
                 #define F(name) __builtin_##name{suffix}
                 KERNEL({name}{index}) {{
                   u32 i = __builtin_amdgcn_workgroup_id_x(){position};
                   const {operand}* p = (const {operand}*)(in + 6 * i);
                   {operand} a = p[0], b = p[8 / sizeof a], c = p[16 / sizeof a];
                   *({result}*)(out + 2 * i) = {expression};
                 }}\n"
            )
        };
        define("lane", " * 64 + TID") + &define("uniform", "")
    };
    PRELUDE.to_owned() + &cases.iter().enumerate().map(kernel).collect::<String>()
}

/// Random bits that favour the boundary values of an integer or float of `width` bits.
fn operand(rng: &mut ChaCha8Rng, width: u32) -> u64 {
    let fraction = if width == 64 { 52 } else { 23.min(width - 5) };
    let bits = rng.random::<u64>() >> (64 - width);
    match rng.random_range(0..7) {
        0 => bits >> rng.random_range(0..width),
        1 => !(bits >> rng.random_range(0..width)),
        2 => (1u64 << rng.random_range(0..width)).wrapping_add_signed(rng.random_range(-1..=1)),
        3 => bits & u64::MAX << rng.random_range(fraction - 2..width),
        4 => bits >> (width - fraction - 5) | 1 << (width - 2),
        _ => bits,
    }
}

fn check(object: &CodeObject, name: &str, case: &Case, shape: Shape, context: &str) {
    let mut rng = ChaCha8Rng::seed_from_u64(3);
    let width = case.operand[1..].parse().unwrap();
    let count = (shape.groups[0] * shape.block[0]) as usize;
    let inputs: Vec<[u64; 3]> =
        (0..count).map(|_| [(); 3].map(|()| operand(&mut rng, width))).collect();
    let halves: Vec<u32> =
        inputs.iter().flatten().flat_map(|&it| [it as u32, (it >> 32) as u32]).collect();
    let arguments = vec![buffer(&halves), buffer(&vec![0; 2 * count])];
    let output = words(&run_clean(object, name, &Launch { shape, arguments }, context), 1);
    for (input, &[low, high]) in inputs.iter().zip(output.as_chunks().0) {
        let actual = match (case.result, u64::from(low) | u64::from(high) << 32) {
            ("f32", bits) => f32::read(bits).bits(),
            ("f64", bits) => f64::read(bits).bits(),
            (_, bits) => bits,
        };
        let Case { operand, expression, expected, .. } = case;
        let expected = expected(*input).unwrap_or(actual);
        assert_eq!(actual, expected, "{context}: {name}: {operand} `{expression}` of {input:x?}");
    }
}

fn check_compiler(major: u32) {
    // Before clang 18, a square root is only the hardware's approximation.
    let exact = |case: &Case| major >= 18 || !case.expression.contains("sqrt");
    let cases: Vec<Case> = integer_cases().chain(float_cases()).filter(exact).collect();
    for config in trusted_configs(major) {
        let object = load(major, &source(&cases), &config);
        let context = format!("clang {major}, {config}");
        for (index, case) in cases.iter().enumerate() {
            check(&object, &format!("lane{index}"), case, Shape::linear(8, 64), &context);
            check(&object, &format!("uniform{index}"), case, Shape::linear(48, 1), &context);
        }
    }
}

#[test]
fn expressions_give_the_hosts_results() {
    check_compiler(23);
}

#[test]
#[ignore = "slow tier: needs clang 15 to 22"]
fn expressions_give_the_hosts_results_from_every_release() {
    (15..=22).for_each(check_compiler);
}

#[test]
fn division_is_correctly_rounded_over_the_whole_range() {
    let cases: Vec<Case> = cases!([f32, f64] { T "a / b" => |a, b| a / b; }).collect();
    let object = load(23, &source(&cases), &configs(&[O2])[0]);
    for (index, case) in cases.iter().enumerate() {
        check(&object, &format!("lane{index}"), case, Shape::linear(4096, 64), "division");
    }
}
