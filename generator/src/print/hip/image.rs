//! Spells image operations as calls of intrinsics.

use std::collections::BTreeSet;

use super::intrinsic::{self, atomic_operation, atomic_parameters};
use crate::print::compound::{spelling, stem};
use crate::print::expr::Precedence;
use crate::print::stmt::inside_texel;
use crate::print::{Access, Printer, type_name};
use crate::syntax::{
    AtomicOp, Constant, Expr, Image, ImageKind, ImageLoad, Kernel, Lod, Lookup, Op, Sampling,
    Scalar, Stmt, Target, TexelRef, Type,
};

const DESCRIPTOR: &str = "typedef int Descriptor __attribute__((ext_vector_type(8)));";
const SAMPLER: &str = "typedef int Sampler __attribute__((ext_vector_type(4)));
// It takes the nearest texel and level, and clamps normalised coordinates to the edge.
constexpr Sampler nearest = {0x92, 0xfff000, 0x5000000, 0};";

/// The data of a load or store: one channel, or a vector of them.
#[derive(Clone, Copy)]
struct Data {
    element: Scalar,
    width: usize,
}

impl Data {
    fn ty(self) -> Type {
        Type::vector(self.element, self.width).unwrap_or(self.element.into())
    }

    fn name(self) -> String {
        let width = if self.width == 1 { String::new() } else { self.width.to_string() };
        format!("{}{width}", stem(self.element))
    }

    fn type_name(self) -> String {
        spelling(self.ty())
    }

    /// Loads and stores move bits, which they declare as floats whatever the image holds.
    fn as_floats(self) -> Self {
        let element = if self.element.least_bits() == 16 { Scalar::F16 } else { Scalar::F32 };
        Self { element, ..self }
    }

    /// `value`, of type `from`, with the same bits in this type.
    fn reinterpret(self, from: Self, value: String) -> String {
        match self.element == from.element {
            true => value,
            false => format!("__builtin_bit_cast({}, {value})", self.type_name()),
        }
    }
}

/// One overload of an image intrinsic.
struct Intrinsic {
    /// Such as `load.mip.2darray`.
    operation: String,
    /// The channels as the kernel sees them, and as the intrinsic does.
    channels: Data,
    data: Data,
    /// Those before the descriptor.
    parameters: Vec<String>,
    /// The type of a coordinate, which is a float if there is a sampler.
    coordinate: Scalar,
    /// How many kinds of operand have that type.
    overloads: usize,
    result: Yields,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Yields {
    Nothing,
    Data,
    DataAndStatus,
}

impl Intrinsic {
    fn of(kernel: &Kernel, stmt: &Stmt) -> Option<Self> {
        let texel = stmt.texel()?;
        let image = &kernel[texel.image];
        Some(match stmt {
            Stmt::ImageLoad(load) => Self::load(image, load),
            Stmt::ImageStore { values, .. } => Self::store(image, texel, values.len()),
            Stmt::ImageAtomic { op, .. } => Self::atomic(image, texel, *op),
            _ => return None,
        })
    }

    /// One that takes `leading` and then the coordinates and level of `texel`, as integers.
    fn new(
        verb: &str,
        image: &Image,
        texel: &TexelRef,
        channels: Data,
        leading: Vec<String>,
    ) -> Self {
        let (mip, level) = match (image.kind, &texel.level) {
            (_, None) => ("", None),
            (ImageKind::Multisampled(_), _) => ("", Some("sample")),
            _ => (".mip", Some("level")),
        };
        let address = AXES[..texel.coordinates.len()].iter().copied().chain(level);
        Self {
            operation: format!("{verb}{mip}.{}", dimension(image)),
            channels,
            data: channels.as_floats(),
            parameters: leading
                .into_iter()
                .chain(address.map(|it| format!("unsigned {it}")))
                .collect(),
            coordinate: Scalar::U32,
            overloads: 1,
            result: Yields::Data,
        }
    }

    fn load(image: &Image, load: &ImageLoad) -> Self {
        // Clang would return a smaller struct as an array of integers.
        let width = if load.status.is_some() { 4 } else { load.results.len() };
        let channels = Data { element: load.lookup.result_type(image), width };
        let result = if load.status.is_some() { Yields::DataAndStatus } else { Yields::Data };
        let plain = Self {
            result,
            ..Self::new("load", image, &load.texel, channels, vec!["int dmask".into()])
        };
        match load.lookup {
            Lookup::Texel => plain,
            Lookup::Size => Self {
                operation: format!("getresinfo.{}", dimension(image)),
                parameters: vec!["int dmask, unsigned level".into()],
                ..plain
            },
            Lookup::Sample(sampling) => plain.sampled("sample", image, sampling),
            Lookup::Gather(sampling) => plain.sampled("gather4", image, sampling),
        }
    }

    fn sampled(self, verb: &str, image: &Image, Sampling { lod, offsets, a16 }: Sampling) -> Self {
        let coordinate = if a16 { Scalar::F16 } else { Scalar::F32 };
        let derivatives =
            ["h", "v"].into_iter().filter(|_| lod.has_derivatives()).flat_map(|along| {
                AXES[..image.spatial_axes()].iter().map(move |axis| format!("d{axis}d{along}"))
            });
        let last = [(lod == Lod::Explicit, "level"), (lod.has_clamp(), "clamp")];
        let floats = lod
            .has_bias()
            .then(|| "bias".into())
            .into_iter()
            .chain(derivatives)
            .chain(AXES[..image.extent.len()].iter().map(|&it| it.into()))
            .chain(last.into_iter().filter(|it| it.0).map(|it| it.1.into()));
        let floats = floats.map(|it: String| format!("{} {it}", type_name(coordinate)));
        let integers = ["int dmask"].into_iter().chain(offsets.map(|_| "int offsets"));
        Self {
            operation: format!(
                "{verb}{}{}.{}",
                lod.suffix(),
                offsets.map_or("", |_| ".o"),
                dimension(image)
            ),
            parameters: integers.map(String::from).chain(floats).collect(),
            coordinate,
            overloads: 1 + usize::from(lod.has_bias() || lod.has_derivatives()),
            ..self
        }
    }

    fn store(image: &Image, texel: &TexelRef, width: usize) -> Self {
        let channels = Data { element: image.element, width };
        let leading = vec![channels.as_floats().type_name(), "int dmask".into()];
        Self { result: Yields::Nothing, ..Self::new("store", image, texel, channels, leading) }
    }

    fn atomic(image: &Image, texel: &TexelRef, op: AtomicOp) -> Self {
        let data = Data { element: image.element, width: 1 };
        let verb = format!("atomic.{}", atomic_operation(op, image.element));
        Self {
            data,
            ..Self::new(&verb, image, texel, data, atomic_parameters(op, &data.type_name()))
        }
    }

    fn has_sampler(&self) -> bool {
        self.coordinate.is_float()
    }

    fn name(&self) -> String {
        let a16 = if self.coordinate == Scalar::F16 { "_a16" } else { "" };
        let tfe = if self.result == Yields::DataAndStatus { "_tfe" } else { "" };
        format!("image_{}_{}{a16}{tfe}", self.operation.replace('.', "_"), self.data.name())
    }

    /// The name of the struct that holds its data and its status.
    fn pair(&self) -> String {
        format!("{}_and_status", self.data.type_name())
    }

    fn pair_definition(&self) -> Option<String> {
        let (pair, data) = (self.pair(), self.data.type_name());
        (self.result == Yields::DataAndStatus).then(|| {
            format!("struct __attribute__((packed)) {pair} {{ {data} data; unsigned status; }};")
        })
    }

    /// Each kernel of a file has its own structs, so a function that returns one is named after its `kernel`.
    fn declaration(&self, kernel: &str) -> String {
        let data = intrinsic::mangled(self.data.element, self.data.width);
        let (result, data) = match self.result {
            Yields::Nothing => ("void".into(), data),
            Yields::Data => (self.data.type_name(), data),
            Yields::DataAndStatus => (self.pair(), format!("s_{kernel}_{data}s")),
        };
        let sampler = if self.has_sampler() { "Sampler, bool, " } else { "" };
        let parameters =
            [&self.parameters[..], &[format!("Descriptor, {sampler}int, int")]].concat();
        let coordinates = vec![intrinsic::mangled(self.coordinate, 1); self.overloads].join(".");
        let label = format!("image.{}.{data}.{coordinates}", self.operation);
        let declaration = intrinsic::declaration(&result, &self.name(), &parameters, &label);
        match self.result {
            // With C linkage, those functions would clash.
            Yields::DataAndStatus => declaration.replacen("extern \"C\"", "extern", 1),
            _ => declaration,
        }
    }
}

const AXES: [&str; 3] = ["x", "y", "z"];

fn dimension(image: &Image) -> String {
    let array = if image.layered { "array" } else { "" };
    match image.kind {
        ImageKind::Cube => "cube".into(),
        ImageKind::Multisampled(_) => format!("2d{array}msaa"),
        ImageKind::Plain | ImageKind::Mipmapped(_) => format!("{}d{array}", image.spatial_axes()),
    }
}

fn intrinsics(kernel: &Kernel) -> impl Iterator<Item = Intrinsic> {
    kernel.statements().filter_map(|stmt| Intrinsic::of(kernel, stmt))
}

/// The types that the kernel's image operations name.
pub(super) fn data_types(kernel: &Kernel) -> impl Iterator<Item = Type> {
    intrinsics(kernel).flat_map(|it| [it.channels.ty(), it.data.ty()])
}

/// The lines that declare the image intrinsics of `kernel`, which is called `name`.
pub(super) fn declarations(kernel: &Kernel, name: &str) -> Vec<String> {
    let all = Vec::from_iter(intrinsics(kernel));
    let descriptor = kernel.images.first().map(|_| DESCRIPTOR.to_owned());
    let sampler = all.iter().any(Intrinsic::has_sampler).then(|| SAMPLER.to_owned());
    let pairs = BTreeSet::from_iter(all.iter().filter_map(Intrinsic::pair_definition));
    let functions = BTreeSet::from_iter(all.iter().map(|it| it.declaration(name)));
    let texts = descriptor.iter().chain(&sampler).chain(&pairs).chain(&functions);
    texts.flat_map(|text| text.lines()).map(String::from).collect()
}

/// The arguments of a sample between its `dmask` and its descriptor. With one level, a bias,
/// derivatives and a clamp change nothing, unless one of them is taken for a coordinate.
fn sample_arguments(
    image: &Image,
    texel: &TexelRef,
    Sampling { lod, offsets, a16 }: Sampling,
) -> Vec<Expr> {
    let power = |exponent| Expr::Constant(Constant::float(Scalar::F32, 1, exponent));
    let (within, layer) = texel.coordinates.split_at(image.spatial_axes());
    let normalised = |(it, size): (&Expr, &u32)| {
        inside_texel(it).with(Op::Multiply, power(-(size.ilog2() as i32)))
    };
    let floats = lod
        .has_bias()
        .then(|| power(1))
        .into_iter()
        .chain(
            (0..2 * within.len() as i32).filter(|_| lod.has_derivatives()).map(|it| power(-1 - it)),
        )
        .chain(within.iter().zip(&image.extent).map(normalised))
        .chain(layer.iter().chain(texel.level.as_deref()).cloned())
        .chain(lod.has_clamp().then(|| power(0)));
    let packed = |it: [i8; 3]| it.into_iter().rfold(0, |word, it| word << 8 | i32::from(it) & 63);
    let offsets = offsets.map(|it| Expr::whole(Scalar::I32, packed(it)));
    offsets
        .into_iter()
        .chain(floats.map(|it| it.cast(if a16 { Scalar::F16 } else { Scalar::F32 })))
        .collect()
}

impl Printer<'_> {
    fn image_call(
        &self,
        intrinsic: &Intrinsic,
        leading: &str,
        address: &[Expr],
        texel: &TexelRef,
    ) -> String {
        let address = Vec::from_iter(address.iter().map(|it| self.unsuffixed(it).text)).join(", ");
        let choice = texel.alternative.as_ref().map(|it| {
            let condition = self.expression(&it.condition).at_least(Precedence::Comparison);
            format!("{condition} ? {} : ", it.image.0)
        });
        let (name, choice, image) = (intrinsic.name(), choice.unwrap_or_default(), texel.image.0);
        let sampler = if intrinsic.has_sampler() { "nearest, false, " } else { "" };
        let tfe = u8::from(intrinsic.result == Yields::DataAndStatus);
        // The last argument is the cache policy.
        format!("{name}({leading}, {address}, images[{choice}{image}], {sampler}{tfe}, 0)")
    }

    pub(super) fn load_by_intrinsic(&mut self, load: &ImageLoad) {
        let (ImageLoad { texel, results, .. }, image) = (load, &self.kernel[load.texel.image]);
        let intrinsic = Intrinsic::load(image, load);
        let address = match load.lookup.sampling() {
            Some(sampling) => sample_arguments(image, texel, sampling),
            None if load.lookup == Lookup::Size && texel.level.is_none() => {
                vec![Expr::whole(Scalar::U32, 0)]
            }
            None => address(texel),
        };
        let mut call =
            self.image_call(&intrinsic, &format!("{:#06b}", load.channels.0), &address, texel);
        if let Some(status) = load.status {
            let pair = self.temporary("loaded");
            self.line(format!("{} {pair} = {call};", intrinsic.pair()));
            self.emit(Some(&Target::Variable(status)), &format!("{pair}.status"));
            call = format!("{pair}.data");
        }
        let call = intrinsic.channels.reinterpret(intrinsic.data, call);
        if intrinsic.channels.width == 1 {
            return self.emit(Some(&Target::Variable(results[0])), &call);
        }
        let loaded = self.temporary("texel");
        self.line(format!("{} {loaded} = {call};", intrinsic.channels.type_name()));
        for (result, component) in results.iter().zip("xyzw".chars()) {
            self.emit(Some(&Target::Variable(*result)), &format!("{loaded}.{component}"));
        }
    }

    pub(super) fn store_by_intrinsic(&mut self, access: Access, values: &[Expr]) {
        let Access { texel, mask } = access;
        let intrinsic = Intrinsic::store(&self.kernel[texel.image], texel, values.len());
        let channels = intrinsic.channels;
        let data = match values {
            // Clang miscompiles the bit cast of a vector's element, which the tree has not asked for.
            [only @ Expr::Apply(Op::Part(_) | Op::Index, _)] => {
                format!("({}){}", channels.type_name(), self.text(only))
            }
            [only] => self.text(only),
            _ => format!("{}{{{}}}", channels.type_name(), self.list(values).join(", ")),
        };
        let data = intrinsic.data.reinterpret(channels, data);
        let call = self.image_call(
            &intrinsic,
            &format!("{data}, {:#06b}", mask.0),
            &address(texel),
            texel,
        );
        self.emit(None, &call);
    }

    pub(in crate::print) fn image_atomic(
        &self,
        texel: &TexelRef,
        op: AtomicOp,
        operands: &[Expr],
    ) -> String {
        let intrinsic = Intrinsic::atomic(&self.kernel[texel.image], texel, op);
        // A compare-exchange takes the new value first.
        self.image_call(
            &intrinsic,
            &self.list(operands.iter().rev()).join(", "),
            &address(texel),
            texel,
        )
    }
}

fn address(texel: &TexelRef) -> Vec<Expr> {
    texel.coordinates.iter().chain(texel.level.as_deref()).cloned().collect()
}
