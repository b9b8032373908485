//! The data that a kernel runs on, and random inputs that favour boundary values.

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use crate::syntax::{
    Constant, Contents, DataModel, Declaration, Expr, Kernel, Op, Scalar, Space, Stmt, WaveOp,
};
use crate::validate::{Invalid, require};

/// Unlike any value that a kernel is likely to compute, in every width, and a normal float.
const BLANK: u64 = 0x5a5a_5a5a_5a5a_5a5a;

/// The first contents of a kernel's memory, and how its waves interleave.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Input {
    /// One pattern for each array of the kernel. Only those of buffers and arguments count.
    pub arrays: Vec<Pattern>,
    /// One pattern for each image, channel by channel and row by row.
    pub images: Vec<Pattern>,
    /// Seeds the order in which waves take their steps; `None` runs them in turn.
    pub schedule: Option<u64>,
}

/// The bits of some elements, repeated to fill an array and cut to the element's width on the host.
/// No values at all stand for zeros.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Pattern(pub Vec<u64>);

impl Pattern {
    /// The bits of the first `len` elements.
    pub fn elements(&self, len: usize) -> impl Iterator<Item = u64> {
        self.0.iter().copied().cycle().chain(std::iter::repeat(0)).take(len)
    }

    /// Replaces some elements with those `constants` that suit their type, or with a neighbour of one.
    fn mix_in(&mut self, rng: &mut impl Rng, constants: &[Constant], ty: Scalar) {
        let suits = |it: &&Constant| it.ty == ty || it.ty.is_integer() && ty.is_integer();
        let suitable = Vec::from_iter(constants.iter().filter(suits));
        for element in &mut self.0 {
            let Some(constant) = suitable.choose(rng).filter(|_| rng.random_ratio(1, 3)) else {
                continue;
            };
            // The neighbours of a zero or an infinity include a signalling NaN.
            let step = if ty.is_float() { 0 } else { [0, 0, 1, -1][rng.random_range(0..4)] };
            let bits = if ty.is_float() { constant.bits } else { constant.integer() as u64 };
            *element = bits.wrapping_add_signed(step) & u64::MAX >> (64 - ty.bits(DataModel::Lp64));
        }
    }

    /// The first `len` elements as a host lays them out.
    pub fn bytes(&self, len: usize, element: Scalar, model: DataModel) -> Vec<u8> {
        let size = element.size(model);
        let period = self.0.len().clamp(1, len.max(1));
        let once = self.elements(period).flat_map(|bits| bits.to_le_bytes().into_iter().take(size));
        let mut bytes = Vec::from_iter(once).repeat(len.div_ceil(period));
        bytes.truncate(len * size);
        bytes
    }
}

impl Input {
    /// A candidate for `kernel`. Seeds differ in their mix of values, so that a kernel that is
    /// undefined on extreme values is likely to be defined on some other.
    pub fn candidate(kernel: &Kernel, seed: u64) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let only_small = rng.random_ratio(1, 4);
        let compared = if rng.random() { compared_constants(kernel) } else { Vec::new() };
        let mut fill = |contents, element: Scalar, len| match contents {
            Contents::Any | Contents::Summable if kernel.small_floats && element.is_float() => {
                Pattern((0..len).map(|_| small_float(&mut rng, element)).collect())
            }
            Contents::Any => {
                let mut pattern = pattern(&mut rng, contents, element, len, only_small);
                pattern.mix_in(&mut rng, &compared, element);
                pattern
            }
            _ => pattern(&mut rng, contents, element, len, only_small),
        };
        let arrays = kernel.arrays.iter().map(|array| match array.space {
            Space::Global(contents) => fill(contents, array.element, array.len as usize),
            _ if array.declaration == Declaration::Argument => {
                fill(Contents::Any, array.element, array.len as usize)
            }
            Space::Lds | Space::Private => Pattern::default(),
        });
        let arrays = arrays.collect();
        let images = kernel.images.iter();
        let images =
            images.map(|it| fill(Contents::Any, it.channel(), it.channel_count())).collect();
        Self { arrays, images, schedule: rng.random_ratio(3, 4).then(|| rng.random()) }
    }

    /// Replaces `old` with `new` in the arrays of `kernel` that may hold any value. In an array of
    /// integers, both are cut to the width of its elements.
    pub fn replace_value(&mut self, kernel: &Kernel, old: u64, new: u64) {
        for (array, pattern) in kernel.arrays.iter().zip(&mut self.arrays) {
            let ty = array.element;
            let width = u64::MAX >> (64 - ty.bits(DataModel::Lp64));
            // A NaN ties with nothing, and a fast floating-point model allows only some values.
            let fits = || old.max(new) <= width && !ty.decode(new).is_nan() && !kernel.small_floats;
            if array.space == Space::Global(Contents::Any) && (ty.is_integer() || fits()) {
                let matching = pattern.0.iter_mut().filter(|it| **it == old & width);
                matching.for_each(|it| *it = new & width);
            }
        }
    }

    /// Checks that it has the shape that `kernel` takes.
    pub fn validate(&self, kernel: &Kernel) -> Result<(), Invalid> {
        let fits =
            self.arrays.len() == kernel.arrays.len() && self.images.len() == kernel.images.len();
        require(fits, "its input is for other arrays or images")
    }
}

/// The constants at which a comparison, a minimum, a maximum or a `switch` of `kernel` changes its outcome.
fn compared_constants(kernel: &Kernel) -> Vec<Constant> {
    let compares = |op: Op| {
        op.compares() || matches!(op, Op::Min | Op::Max | Op::Wave(WaveOp::CompareMask(_)))
    };
    let tests = kernel.expressions().filter(|it| it.op().is_some_and(compares));
    let constants = tests.flat_map(Expr::operands).filter_map(|it| match it {
        Expr::Constant(constant) => Some(*constant),
        _ => None,
    });
    let arms = kernel
        .statements()
        .flat_map(|it| if let Stmt::Switch { arms, .. } = it { &arms[..] } else { &[] });
    let cases = arms.flat_map(|it| &it.cases).map(|&it| Constant::new(Scalar::U32, it.into()));
    constants.chain(cases).collect()
}

fn pattern(
    rng: &mut impl Rng,
    contents: Contents,
    ty: Scalar,
    len: usize,
    only_small: bool,
) -> Pattern {
    // A short period gives lanes equal values, and whole waves one side of a branch.
    let period = len.min([len, len, len, 67, 5, 1][rng.random_range(0..6)]);
    let width = u64::MAX >> (64 - ty.bits(DataModel::Lp64));
    let values = match contents {
        Contents::Zero => Vec::new(),
        Contents::Blank => vec![BLANK & width],
        Contents::Summable => {
            let special_one_in =
                if only_small { u32::MAX } else { [4, 64, 1024][rng.random_range(0..3)] };
            (0..period).map(|_| summable(rng, ty, special_one_in)).collect()
        }
        // A prime, so that neighbouring records differ whatever their size.
        Contents::Records(_) => (0..251).map(|_| interesting(rng, ty) & width).collect(),
        Contents::Any if only_small => (0..period).map(|_| small(rng, ty)).collect(),
        Contents::Any if ty.is_integer() && rng.random_ratio(1, 5) => {
            near_multiples(rng, ty, period)
        }
        Contents::Any => (0..period).map(|_| interesting(rng, ty) & width).collect(),
    };
    Pattern(values)
}

/// A divisor, mixed with values on and beside its largest multiples in some width. A quotient that
/// comes from a rounded reciprocal goes wrong on those first.
fn near_multiples(rng: &mut impl Rng, ty: Scalar, len: usize) -> Vec<u64> {
    let bits = [16, 24, 24, 31, 32, 64][rng.random_range(0..6)].min(ty.bits(DataModel::Lp64));
    let largest = u64::MAX >> (64 - bits);
    let divisor = (rng.random_range(0..=largest) >> rng.random_range(bits / 2..bits)).max(3);
    let mut value = || {
        let multiple = (largest / divisor).saturating_sub(rng.random_range(0..16)) * divisor;
        let near = multiple.wrapping_add_signed(rng.random_range(-1..=1)) & largest;
        if rng.random() { divisor } else { near }
    };
    (0..len).map(|_| value()).collect()
}

fn small(rng: &mut impl Rng, ty: Scalar) -> u64 {
    Constant::whole(ty, rng.random_range(1..=24)).bits
}

/// Not zero, whose sign a fast floating-point model leaves unspecified.
pub(crate) fn small_float(rng: &mut impl Rng, ty: Scalar) -> u64 {
    let magnitude = rng.random_range(1..=6);
    Constant::whole(ty, if rng.random() { magnitude } else { -magnitude }).bits
}

/// A small whole number, or now and then a value that sums exactly yet tests the edges.
fn summable(rng: &mut impl Rng, ty: Scalar, special_one_in: u32) -> u64 {
    if rng.random_ratio(1, special_one_in) {
        let (sign, infinity) = (ty.sign_bit(), ty.infinity());
        [0, sign, infinity, sign | infinity][rng.random_range(0..4)]
    } else {
        Constant::whole(ty, rng.random_range(-2..=2)).bits
    }
}

/// The bits of a value of type `ty` that is more often on a boundary than not.
pub(crate) fn interesting(rng: &mut impl Rng, ty: Scalar) -> u64 {
    if ty.is_float() { interesting_float(rng, ty) } else { interesting_integer(rng, ty) }
}

fn interesting_integer(rng: &mut impl Rng, ty: Scalar) -> u64 {
    let width = ty.bits(DataModel::Lp64);
    let near = |rng: &mut _, edge: u64| edge.wrapping_add_signed(Rng::random_range(rng, -2..=2));
    match rng.random_range(0..8) {
        0 => near(rng, 0),
        1 => rng.random_range(0..=32),
        2 => near(rng, 1 << (width - 1)),
        3 => {
            // The edges of narrower types, and of the 24-bit multipliers.
            let edge = [7, 8, 15, 16, 23, 24, 31, 32][rng.random_range(0..8)];
            near(rng, 1 << edge)
        }
        4 => {
            let power = 1u64 << rng.random_range(0..width);
            let value = near(rng, power);
            if rng.random() { value } else { value.wrapping_neg() }
        }
        5 => rng.random::<u64>() >> rng.random_range(64 - width..64),
        _ => rng.random(),
    }
}

fn interesting_float(rng: &mut impl Rng, ty: Scalar) -> u64 {
    let (infinity, least_normal) = (ty.infinity(), 1 << ty.fraction_bits());
    let fraction = rng.random_range(0..least_normal);
    let magnitude = match rng.random_range(0..16) {
        0 | 1 => 0,
        2 => infinity,
        // Quiet only: LLVM does not settle what becomes of a signalling NaN.
        3 => infinity | least_normal >> 1,
        4 => [1, least_normal - 1, least_normal, infinity - 1][rng.random_range(0..4)],
        5 => fraction,
        6 | 7 => rng.random_range(0..infinity),
        8..=11 => Constant::float(ty, rng.random_range(1..=64), rng.random_range(-2..=1)).bits,
        _ => Constant::float(ty, 1, rng.random_range(-6..=10)).bits | fraction,
    };
    if rng.random() { magnitude } else { magnitude | ty.sign_bit() }
}
