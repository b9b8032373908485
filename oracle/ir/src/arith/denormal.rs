//! A function's denormal mode. LLVM may fold an operation that would have flushed, so a result that
//! depends on flushing is open.

use super::Format;
use crate::text::Attributes;

/// What happens to the denormals of one type.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Flushing {
    #[default]
    Kept,
    /// Operands and results alike become a zero of their sign.
    Flushed,
    /// Kept here, but another implementation may flush them, to a zero of either sign.
    Either,
}

/// The mode of each type. Only `float` can have one of its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Denormals {
    pub float: Flushing,
    pub others: Flushing,
}

impl Denormals {
    /// The mode of a function with these attributes. `kernel` is that of the kernel which calls it,
    /// and sets the hardware's.
    pub fn read(attributes: &Attributes, kernel: Option<Self>) -> Self {
        // LLVM 23 made one attribute of the two.
        let (others, float) = match attributes.value("denormal_fpenv") {
            Some(both) => both.split_once("float:").map_or((both, None), |(a, b)| (a, Some(b))),
            None => (
                attributes.value("denormal-fp-math").unwrap_or_default(),
                attributes.value("denormal-fp-math-f32"),
            ),
        };
        Self {
            float: Flushing::read(float.unwrap_or(others), kernel.map(|it| it.float)),
            others: Flushing::read(others, kernel.map(|it| it.others)),
        }
    }

    pub fn of(self, format: Format) -> Flushing {
        if format == Format::Float { self.float } else { self.others }
    }
}

impl Flushing {
    /// `text` names the mode of results and that of operands, or one for both.
    fn read(text: &str, kernel: Option<Self>) -> Self {
        let modes = text.split([',', '|']).map(str::trim).filter(|it| !it.is_empty());
        let stated = match () {
            () if modes.clone().all(|it| it == "ieee") => Self::Kept,
            () if modes.clone().all(|it| it.starts_with("preserve")) => Self::Flushed,
            () if modes.clone().all(|it| it == "dynamic") => kernel.unwrap_or(Self::Either),
            () => Self::Either,
        };
        if kernel.is_none_or(|it| it == stated) { stated } else { Self::Either }
    }
}
