//! Spells types: scalars, vectors, structs and unions.

use std::collections::BTreeSet;

use super::Printer;
use crate::syntax::{Expr, Field, Kernel, Part, RecordId, Scalar, Type};

/// The C++ name of a scalar type.
pub fn type_name(ty: Scalar) -> &'static str {
    match ty {
        Scalar::Bool => "bool",
        Scalar::I8 => "signed char",
        Scalar::U8 => "unsigned char",
        Scalar::I16 => "short",
        Scalar::U16 => "unsigned short",
        Scalar::I32 => "int",
        Scalar::U32 => "unsigned",
        Scalar::Long => "long",
        Scalar::ULong => "unsigned long",
        Scalar::I64 => "long long",
        Scalar::U64 => "unsigned long long",
        Scalar::F16 => "_Float16",
        Scalar::F32 => "float",
        Scalar::F64 => "double",
    }
}

/// The C++ name of any type. Those of vectors are unlike HIP's own and `<cstdint>`'s, which a host
/// program may also see.
pub(super) fn spelling(ty: Type) -> String {
    match ty {
        Type::Scalar(ty) => type_name(ty).into(),
        Type::Pointer(element) => format!("{}*", type_name(element)),
        Type::Vector(element, len) => format!("{}x{len}", stem(element)),
        Type::Record(RecordId(id)) => format!("R{id}"),
    }
}

/// A one-word name for a type.
pub(super) fn stem(ty: Scalar) -> &'static str {
    match ty {
        Scalar::I8 => "char",
        Scalar::U8 => "uchar",
        Scalar::U16 => "ushort",
        Scalar::U32 => "uint",
        Scalar::I64 => "llong",
        Scalar::U64 => "ullong",
        Scalar::F16 => "half",
        _ => type_name(ty),
    }
}

/// The line that gives clang's vector of `len` such elements its `name`.
pub(super) fn native_vector(name: &str, element: Scalar, len: u8) -> String {
    format!("typedef {} {name} __attribute__((ext_vector_type({len})));", type_name(element))
}

/// A line that defines each vector and record among `types`.
pub(super) fn definitions(
    kernel: &Kernel,
    types: BTreeSet<Type>,
    vector: fn(&str, Scalar, u8) -> String,
) -> Vec<String> {
    let define = |ty| match ty {
        Type::Vector(element, len) => Some(vector(&spelling(ty), element, len)),
        Type::Record(id) => {
            let keyword = if kernel[id].is_union { "union" } else { "struct" };
            let fields: String = kernel[id].fields.iter().enumerate().map(field).collect();
            Some(format!("{keyword} {} {{ {fields}}};", spelling(ty)))
        }
        Type::Scalar(_) | Type::Pointer(_) => None,
    };
    types.into_iter().filter_map(define).collect()
}

fn field((at, field): (usize, &Field)) -> String {
    match *field {
        Field::Scalar(ty) => format!("{} m{at}; ", type_name(ty)),
        Field::Bits(ty, bits) => format!("{} m{at} : {bits}; ", type_name(ty)),
        Field::Array(ty, len) => format!("{} m{at}[{len}]; ", type_name(ty)),
        Field::Record(id) => format!("{} m{at}; ", spelling(Type::Record(id))),
    }
}

impl Printer<'_> {
    /// What follows `whole` to name one of its parts, and whether that is a bit-field.
    pub(super) fn selector(&self, whole: &Expr, part: Part) -> (String, bool) {
        let Some(Type::Record(id)) = whole.ty() else {
            return (format!("[{}]", part.index), false);
        };
        let leaf = &self.kernel.leaves(id)[usize::from(part.index)];
        let members = leaf.path.iter().map(|(_, at)| format!(".m{at}"));
        (members.chain(leaf.element.map(|it| format!("[{it}]"))).collect(), leaf.bits.is_some())
    }
}
