//! Spells image operations. Clang has no builtins for most of them, so each intrinsic is declared
//! under an asm label.

use std::collections::BTreeSet;

use crate::print::{Printer, type_name};
use crate::syntax::{
    AtomicOp, ChannelMask, Expr, Image, Kernel, Scalar, Stmt, Target, TexelRef, Update, Variable,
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
    fn name(self) -> String {
        let stem = if self.element == Scalar::U32 { "uint" } else { type_name(self.element) };
        if self.width == 1 {
            type_name(self.element).into()
        } else {
            format!("{stem}{}", self.width)
        }
    }

    /// Unlike the names of HIP's vector types, which a host program may also see.
    fn type_name(self) -> String {
        if self.width == 1 { self.name() } else { format!("{}_t", self.name()) }
    }

    fn mangled(self) -> String {
        let element = if self.element.is_float() { "f32" } else { "i32" };
        if self.width == 1 { element.into() } else { format!("v{}{element}", self.width) }
    }

    /// `value`, of type `from`, with the same bits in this type.
    fn reinterpret(self, from: Self, value: String) -> String {
        match self.element == from.element {
            true => value,
            false => format!("__builtin_bit_cast({}, {value})", self.type_name()),
        }
    }

    fn typedef(self) -> Option<String> {
        let (element, name, width) = (type_name(self.element), self.type_name(), self.width);
        (width > 1)
            .then(|| format!("typedef {element} {name} __attribute__((ext_vector_type({width})));"))
    }
}

/// One overload of an image intrinsic.
struct Intrinsic {
    operation: String,
    axes: usize,
    data: Data,
}

impl Intrinsic {
    fn new(operation: &str, image: &Image, data: Data) -> Self {
        Self { operation: operation.into(), axes: image.extent.len(), data }
    }

    /// Loads and stores move bits, which they declare as floats whatever the image holds.
    fn transfer(operation: &str, image: &Image, width: usize) -> Self {
        Self::new(operation, image, Data { element: Scalar::F32, width })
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

    fn name(&self) -> String {
        format!("image_{}_{}d_{}", self.operation.replace('.', "_"), self.axes, self.data.name())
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
             int, int)\n    __asm(\"llvm.amdgcn.image.{}.{}d.{}.i32\");",
            self.name(),
            self.operation,
            self.axes,
            self.data.mangled(),
        )
    }
}

/// The lines that declare all that the kernel's image operations use.
pub(super) fn declarations(kernel: &Kernel) -> Vec<String> {
    let used = kernel.statements().filter_map(|stmt| {
        let image = &kernel[stmt.texel()?.image];
        let intrinsic = match stmt {
            Stmt::ImageLoad { results, .. } => Intrinsic::transfer("load", image, results.len()),
            Stmt::ImageStore { values, .. } => Intrinsic::transfer("store", image, values.len()),
            Stmt::ImageAtomic { op, .. } => Intrinsic::atomic(*op, image),
            _ => return None,
        };
        Some((Data { element: image.element, ..intrinsic.data }, intrinsic))
    });
    let (channels, used): (Vec<Data>, Vec<Intrinsic>) = used.unzip();
    let descriptor = "typedef int Descriptor __attribute__((ext_vector_type(8)));";
    let descriptor = (!kernel.images.is_empty()).then(|| descriptor.to_owned());
    let types = used.iter().map(|it| it.data).chain(channels);
    let typedefs: BTreeSet<String> = types.filter_map(Data::typedef).collect();
    let functions: BTreeSet<String> = used.iter().map(Intrinsic::declaration).collect();
    let all = descriptor.iter().chain(&typedefs).chain(&functions);
    all.flat_map(|text| text.lines()).map(String::from).collect()
}

impl Printer<'_> {
    fn image_call(&self, intrinsic: &Intrinsic, leading: &str, texel: &TexelRef) -> String {
        let coordinates = texel.coordinates.iter().map(|it| self.unsuffixed(it).text);
        let coordinates = coordinates.collect::<Vec<_>>().join(", ");
        let (name, image) = (intrinsic.name(), texel.image.0);
        format!("{name}({leading}, {coordinates}, images[{image}], {DEFAULTS})")
    }

    pub(super) fn load_by_intrinsic(
        &mut self,
        texel: &TexelRef,
        mask: ChannelMask,
        results: &[Variable],
    ) {
        let intrinsic = Intrinsic::transfer("load", &self.kernel[texel.image], results.len());
        let call = self.image_call(&intrinsic, &format!("{:#06b}", mask.0), texel);
        let channels = Data { element: self.kernel[texel.image].element, ..intrinsic.data };
        let call = channels.reinterpret(intrinsic.data, call);
        if let [only] = results {
            return self.deliver(Some(&Target::Variable(*only)), &call);
        }
        let loaded = self.temporary("texel");
        self.line(format!("{} {loaded} = {call};", channels.type_name()));
        for (result, component) in results.iter().zip("xyzw".chars()) {
            self.deliver(Some(&Target::Variable(*result)), &format!("{loaded}.{component}"));
        }
    }

    pub(super) fn store_by_intrinsic(
        &mut self,
        texel: &TexelRef,
        mask: ChannelMask,
        values: &[Expr],
    ) {
        let intrinsic = Intrinsic::transfer("store", &self.kernel[texel.image], values.len());
        let channels = Data { element: self.kernel[texel.image].element, ..intrinsic.data };
        let data = match values {
            [only] => self.text(only),
            _ => format!("{}{{{}}}", channels.type_name(), self.list(values).join(", ")),
        };
        let data = intrinsic.data.reinterpret(channels, data);
        self.deliver(
            None,
            &self.image_call(&intrinsic, &format!("{data}, {:#06b}", mask.0), texel),
        );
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
