//! Spells image operations. Clang has no builtins for most of them, so each intrinsic is declared
//! under an asm label.

use std::collections::BTreeSet;

use crate::print::compound::{spelling, stem};
use crate::print::expr::Precedence;
use crate::print::{Access, Printer};
use crate::syntax::{
    AtomicOp, Expr, Image, Kernel, Op, Scalar, Stmt, Target, TexelRef, Type, Update, Variable,
};

/// The two trailing arguments of every image intrinsic: no texture-fail flags, no cache policy.
const DEFAULTS: &str = "0, 0";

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

    fn mangled(self) -> String {
        let kind = if self.element.is_float() { 'f' } else { 'i' };
        let element = format!("{kind}{}", self.element.least_bits());
        if self.width == 1 { element } else { format!("v{}{element}", self.width) }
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
    operation: String,
    axes: usize,
    layered: bool,
    data: Data,
}

impl Intrinsic {
    fn new(operation: &str, image: &Image, data: Data) -> Self {
        Self { operation: operation.into(), axes: image.extent.len(), layered: image.layered, data }
    }

    /// Loads and stores move bits, which they declare as floats whatever the image holds.
    fn transfer(operation: &str, image: &Image, width: usize) -> Self {
        let element = if image.element.least_bits() == 16 { Scalar::F16 } else { Scalar::F32 };
        Self::new(operation, image, Data { element, width })
    }

    fn atomic(op: AtomicOp, image: &Image) -> Self {
        let sign = if image.element.is_signed() { 's' } else { 'u' };
        let operation = match op {
            AtomicOp::CompareExchange { .. } => "cmpswap".into(),
            AtomicOp::Update(Update::Exchange, _) => "swap".into(),
            AtomicOp::Update(Update::Min | Update::Max, _) => format!("{sign}{}", op.name()),
            _ => op.name(),
        };
        Self::new(&format!("atomic.{operation}"), image, Data { element: image.element, width: 1 })
    }

    fn dimension(&self) -> String {
        if self.layered { format!("{}darray", self.axes - 1) } else { format!("{}d", self.axes) }
    }

    fn name(&self) -> String {
        let operation = self.operation.replace('.', "_");
        format!("image_{operation}_{}_{}", self.dimension(), self.data.name())
    }

    fn declaration(&self) -> String {
        let data = self.data.type_name();
        let (result, leading) = match &*self.operation {
            "load" => (&*data, "int dmask".into()),
            "store" => ("void", format!("{data}, int dmask")),
            "atomic.cmpswap" => (&*data, format!("{data} desired, {data} expected")),
            _ => (&*data, data.clone()),
        };
        let coordinates = ["unsigned x", "unsigned y", "unsigned z"][..self.axes].join(", ");
        format!(
            "extern \"C\" __attribute__((device)) {result} {}({leading}, {coordinates}, Descriptor, \
             int, int)\n    __asm(\"llvm.amdgcn.image.{}.{}.{}.i32\");",
            self.name(),
            self.operation,
            self.dimension(),
            self.data.mangled(),
        )
    }
}

/// Each intrinsic that the kernel calls, after the type of the channels that it moves.
fn intrinsics(kernel: &Kernel) -> impl Iterator<Item = (Data, Intrinsic)> {
    kernel.statements().filter_map(|stmt| {
        let image = &kernel[stmt.texel()?.image];
        let intrinsic = match stmt {
            Stmt::ImageLoad { results, .. } => Intrinsic::transfer("load", image, results.len()),
            Stmt::ImageStore { values, .. } => Intrinsic::transfer("store", image, values.len()),
            Stmt::ImageAtomic { op, .. } => Intrinsic::atomic(*op, image),
            _ => return None,
        };
        Some((Data { element: image.element, ..intrinsic.data }, intrinsic))
    })
}

/// The types that the kernel's image operations name.
pub(super) fn data_types(kernel: &Kernel) -> impl Iterator<Item = Type> {
    intrinsics(kernel).flat_map(|(channels, intrinsic)| [channels.ty(), intrinsic.data.ty()])
}

/// The lines that declare the kernel's image intrinsics.
pub(super) fn declarations(kernel: &Kernel) -> Vec<String> {
    let descriptor = "typedef int Descriptor __attribute__((ext_vector_type(8)));";
    let descriptor = (!kernel.images.is_empty()).then(|| descriptor.to_owned());
    let functions: BTreeSet<String> = intrinsics(kernel).map(|(_, it)| it.declaration()).collect();
    descriptor.iter().chain(&functions).flat_map(|text| text.lines()).map(String::from).collect()
}

impl Printer<'_> {
    fn image_call(&self, intrinsic: &Intrinsic, leading: &str, texel: &TexelRef) -> String {
        let coordinates = texel.coordinates.iter().map(|it| self.unsuffixed(it).text);
        let coordinates = coordinates.collect::<Vec<_>>().join(", ");
        let choice = texel.alternative.as_ref().map(|it| {
            let condition = self.expression(&it.condition).at_least(Precedence::Comparison);
            format!("{condition} ? {} : ", it.image.0)
        });
        let (name, choice, image) = (intrinsic.name(), choice.unwrap_or_default(), texel.image.0);
        format!("{name}({leading}, {coordinates}, images[{choice}{image}], {DEFAULTS})")
    }

    pub(super) fn load_by_intrinsic(&mut self, access: Access, results: &[Variable]) {
        let Access { texel, mask } = access;
        let intrinsic = Intrinsic::transfer("load", &self.kernel[texel.image], results.len());
        let call = self.image_call(&intrinsic, &format!("{:#06b}", mask.0), texel);
        let channels = Data { element: self.kernel[texel.image].element, ..intrinsic.data };
        let call = channels.reinterpret(intrinsic.data, call);
        if let [only] = results {
            return self.emit(Some(&Target::Variable(*only)), &call);
        }
        let loaded = self.temporary("texel");
        self.line(format!("{} {loaded} = {call};", channels.type_name()));
        for (result, component) in results.iter().zip("xyzw".chars()) {
            self.emit(Some(&Target::Variable(*result)), &format!("{loaded}.{component}"));
        }
    }

    pub(super) fn store_by_intrinsic(&mut self, access: Access, values: &[Expr]) {
        let Access { texel, mask } = access;
        let intrinsic = Intrinsic::transfer("store", &self.kernel[texel.image], values.len());
        let channels = Data { element: self.kernel[texel.image].element, ..intrinsic.data };
        let data = match values {
            // Clang miscompiles the bit cast of a vector's element, which the tree has not asked for.
            [only @ Expr::Apply(Op::Part(_) | Op::Index, _)] => {
                format!("({}){}", channels.type_name(), self.text(only))
            }
            [only] => self.text(only),
            _ => format!("{}{{{}}}", channels.type_name(), self.list(values).join(", ")),
        };
        let data = intrinsic.data.reinterpret(channels, data);
        let call = self.image_call(&intrinsic, &format!("{data}, {:#06b}", mask.0), texel);
        self.emit(None, &call);
    }

    pub(in crate::print) fn image_atomic(
        &self,
        texel: &TexelRef,
        op: AtomicOp,
        operands: &[Expr],
    ) -> String {
        // A compare-exchange takes the new value first.
        let operands = self.list(operands.iter().rev()).join(", ");
        self.image_call(&Intrinsic::atomic(op, &self.kernel[texel.image]), &operands, texel)
    }
}
