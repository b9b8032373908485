//! Types and their AMDGPU layout. A value of any type is a row of scalars, its leaves.

use std::fmt;
use std::rc::Rc;

use crate::MAX_NESTING;
use crate::arith::{Format, Space, Width};
use crate::error::{Parsed, unsupported};

/// The largest type that has a layout, in bytes.
const MAX_SIZE: u64 = 1 << 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Scalar {
    Int(Width),
    Float(Format),
    Pointer(Space),
}

impl Scalar {
    pub const BOOL: Self = Self::Int(Width(1));
    pub const RESOURCE: Self = Self::Pointer(Space::BufferResource);

    pub fn width(self) -> Width {
        match self {
            Self::Int(width) => width,
            Self::Float(format) => format.width(),
            Self::Pointer(space) => space.width(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Type {
    Void,
    Scalar(Scalar),
    Vector(u32, Scalar),
    Aggregate(Rc<Aggregate>),
    /// `ptr addrspace(7)`, whose leaves are an offset of 32 bits and a buffer resource.
    FatPointer,
}

/// An array or struct. Its measures are kept, as walking shared members could take exponential time.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Aggregate {
    name: Option<String>,
    members: Members,
    size: u64,
    align: u64,
    leaves: u64,
    depth: usize,
}

#[derive(Debug, PartialEq, Eq)]
enum Members {
    Repeated(u64, Type),
    Listed(Vec<Member>),
}

/// An element or field.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Member {
    pub ty: Type,
    pub offset: u64,
    pub first_leaf: u64,
}

/// Where a leaf lies in the memory of its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Field {
    pub offset: u32,
    pub width: Width,
}

impl Type {
    pub fn int(bits: u32) -> Self {
        Self::Scalar(Scalar::Int(Width(bits)))
    }

    pub fn pointer(space: Space) -> Self {
        Self::Scalar(Scalar::Pointer(space))
    }

    pub fn array(count: u64, element: Type) -> Parsed<Self> {
        Self::aggregate(Aggregate {
            name: None,
            size: count.saturating_mul(element.size()),
            align: element.align(),
            leaves: count.saturating_mul(element.leaves()),
            depth: element.depth() + 1,
            members: Members::Repeated(count, element),
        })
    }

    pub fn structure(name: Option<&str>, fields: Vec<Type>, packed: bool) -> Parsed<Self> {
        let (mut size, mut align, mut leaves, mut depth) = (0u64, 1, 0, 0);
        let mut members = Vec::new();
        for ty in fields {
            let field_align = if packed { 1 } else { ty.align() };
            let (offset, first_leaf) = (size.next_multiple_of(field_align), leaves);
            size = offset + ty.size();
            align = field_align.max(align);
            leaves += ty.leaves();
            depth = depth.max(ty.depth() + 1);
            members.push(Member { ty, offset, first_leaf });
        }
        let (name, members) = (name.map(String::from), Members::Listed(members));
        let size = size.next_multiple_of(align);
        Self::aggregate(Aggregate { name, members, size, align, leaves, depth })
    }

    fn aggregate(aggregate: Aggregate) -> Parsed<Self> {
        if aggregate.depth > MAX_NESTING {
            return too_deep();
        }
        if aggregate.size > MAX_SIZE {
            return unsupported("type of over 4 GiB");
        }
        Ok(Self::Aggregate(Rc::new(aggregate)))
    }

    fn depth(&self) -> usize {
        if let Self::Aggregate(aggregate) = self { aggregate.depth } else { 0 }
    }

    /// The scalar of a scalar or vector.
    pub fn element(&self) -> Option<Scalar> {
        match *self {
            Self::Scalar(scalar) | Self::Vector(_, scalar) => Some(scalar),
            _ => None,
        }
    }

    /// The type of this shape that holds `scalar`.
    pub fn with_element(&self, scalar: Scalar) -> Self {
        match *self {
            Self::Vector(count, _) => Self::Vector(count, scalar),
            _ => Self::Scalar(scalar),
        }
    }

    pub fn leaves(&self) -> u64 {
        match self {
            Self::Void => 0,
            Self::Scalar(_) => 1,
            Self::FatPointer => 2,
            Self::Vector(count, _) => u64::from(*count),
            Self::Aggregate(aggregate) => aggregate.leaves,
        }
    }

    /// The bits of a scalar or vector.
    pub fn bits(&self) -> Option<u64> {
        Some(self.leaves() * u64::from(self.element()?.width().0))
    }

    /// The bytes that a store writes.
    pub fn stored_size(&self) -> u64 {
        match self {
            Self::Aggregate(aggregate) => aggregate.size,
            Self::FatPointer => 20,
            _ => self.bits().unwrap_or(0).div_ceil(8),
        }
    }

    /// The distance between array elements.
    pub fn size(&self) -> u64 {
        self.stored_size().next_multiple_of(self.align())
    }

    pub fn align(&self) -> u64 {
        match self {
            Self::Aggregate(aggregate) => aggregate.align,
            Self::Vector(..) | Self::FatPointer | Self::Scalar(Scalar::RESOURCE) => {
                self.stored_size().next_power_of_two()
            }
            _ => self.stored_size().next_power_of_two().min(8),
        }
    }

    /// What an array or vector repeats.
    pub fn repeated(&self) -> Option<Type> {
        match self {
            Self::Vector(_, scalar) => Some(Self::Scalar(*scalar)),
            Self::Aggregate(aggregate) => match &aggregate.members {
                Members::Repeated(_, element) => Some(element.clone()),
                Members::Listed(_) => None,
            },
            _ => None,
        }
    }

    pub fn member(&self, index: u64) -> Option<Member> {
        let (count, stride) = match self {
            Self::Vector(count, scalar) => (u64::from(*count), scalar.width().bytes() as u64),
            Self::Aggregate(aggregate) => match &aggregate.members {
                Members::Repeated(count, element) => (*count, element.size()),
                Members::Listed(members) => return members.get(index as usize).cloned(),
            },
            Self::FatPointer => {
                let ty =
                    [Self::int(32), Self::Scalar(Scalar::RESOURCE)].get(index as usize)?.clone();
                return Some(Member { ty, offset: 4 * index, first_leaf: index });
            }
            _ => return None,
        };
        let ty = self.repeated().filter(|_| index < count)?;
        Some(Member { offset: index * stride, first_leaf: index * ty.leaves(), ty })
    }

    /// Whether it is a vector whose elements share bytes in memory.
    pub fn packs_bits(&self) -> bool {
        matches!(self, Self::Vector(2.., scalar) if scalar.width().0 % 8 != 0)
    }

    /// The leaves, in order. The caller has bounded their number.
    pub fn fields(&self) -> Vec<Field> {
        self.scalars().into_iter().map(|(field, _)| field).collect()
    }

    /// [`Type::fields`], each with its type.
    pub fn scalars(&self) -> Vec<(Field, Scalar)> {
        let mut fields = Vec::new();
        self.collect_fields(0, &mut fields);
        fields
    }

    fn collect_fields(&self, offset: u64, fields: &mut Vec<(Field, Scalar)>) {
        if let Self::Scalar(scalar) = self {
            fields.push((Field { offset: offset as u32, width: scalar.width() }, *scalar));
        } else if self.leaves() > 0 {
            for member in (0..).map_while(|index| self.member(index)) {
                member.ty.collect_fields(offset + member.offset, fields);
            }
        }
    }
}

pub(crate) fn too_deep<T>() -> Parsed<T> {
    unsupported(format!("nesting deeper than {MAX_NESTING}"))
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int(width) => write!(f, "i{}", width.0),
            Self::Float(format) => write!(f, "{format}"),
            Self::Pointer(Space::Flat) => write!(f, "ptr"),
            Self::Pointer(space) => write!(f, "ptr addrspace({})", *space as u32),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Void => write!(f, "void"),
            Self::FatPointer => write!(f, "ptr addrspace(7)"),
            Self::Scalar(scalar) => write!(f, "{scalar}"),
            Self::Vector(count, scalar) => write!(f, "<{count} x {scalar}>"),
            Self::Aggregate(aggregate) => match (&aggregate.name, &aggregate.members) {
                (Some(name), _) => write!(f, "%{name}"),
                (_, Members::Repeated(count, element)) => write!(f, "[{count} x {element}]"),
                (_, Members::Listed(members)) => {
                    let fields: Vec<_> = members.iter().map(|it| it.ty.to_string()).collect();
                    write!(f, "{{ {} }}", fields.join(", "))
                }
            },
        }
    }
}
