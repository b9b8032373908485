//! The scalar and vector types that builtins are overloaded on.

use std::fmt;

/// An integer or a float.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Element {
    Int(u32),
    Float(u32),
}

const FLOATS: [(&str, u32); 3] = [("half", 16), ("float", 32), ("double", 64)];

/// A scalar, or a vector of `count` elements.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Type {
    pub count: Option<u32>,
    pub element: Element,
}

impl Type {
    pub fn parse(text: &str) -> Option<Self> {
        let (count, scalar) = match text.trim_matches(['<', '>']).split_once(" x ") {
            Some((count, scalar)) => (Some(count.parse().ok()?), scalar),
            None => (None, text),
        };
        let element = match FLOATS.iter().find(|it| it.0 == scalar) {
            Some(&(_, bits)) => Element::Float(bits),
            None => {
                let bits = scalar.strip_prefix('i')?.parse().ok();
                Element::Int(bits.filter(|it| (1..=64).contains(it))?)
            }
        };
        Some(Self { count, element })
    }

    /// The width of an element.
    pub fn bits(self) -> u32 {
        let (Element::Int(bits) | Element::Float(bits)) = self.element;
        bits
    }

    pub fn is_float(self) -> bool {
        matches!(self.element, Element::Float(_))
    }

    /// The type of this shape whose elements are integers of `bits`.
    pub fn with_integers(self, bits: u32) -> Self {
        Self { element: Element::Int(bits), ..self }
    }

    /// The constant that has `value` in every element.
    pub fn splat(self, value: impl fmt::Display) -> String {
        match self.count {
            Some(_) => format!("splat ({} {value})", Self { count: None, ..self }),
            None => value.to_string(),
        }
    }

    /// The name of the overload of `intrinsic` for this type.
    pub fn overload(self, intrinsic: &str) -> String {
        let vector = self.count.map(|it| format!("v{it}")).unwrap_or_default();
        format!(
            "@llvm.{intrinsic}.{vector}{}{}",
            if self.is_float() { 'f' } else { 'i' },
            self.bits()
        )
    }

    /// What follows `call` for an `intrinsic` whose result and `operands` all have this type.
    pub fn callee(self, intrinsic: &str, operands: &[&str]) -> String {
        let operands = Vec::from_iter(operands.iter().map(|it| format!("{self} {it}")));
        format!("{self} {}({})", self.overload(intrinsic), operands.join(", "))
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let float = FLOATS.iter().find(|it| self.element == Element::Float(it.1));
        match (self.count, float) {
            (Some(count), _) => write!(f, "<{count} x {}>", Self { count: None, ..*self }),
            (None, Some((name, _))) => f.write_str(name),
            (None, None) => write!(f, "i{}", self.bits()),
        }
    }
}
