//! What the host hands to a kernel: the grid and the arguments.

use crate::{Image, Shape};

/// One kernel dispatch.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Launch {
    /// The grid.
    pub shape: Shape,
    /// One argument for each explicit parameter of the kernel.
    pub arguments: Vec<Argument>,
}

/// An explicit kernel argument.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Argument {
    /// A pointer to global memory.
    Buffer(Buffer),
    /// A pointer to consecutive descriptors, one for each image.
    Images(Vec<Image>),
    /// A library's handle for one image.
    Image(Image),
    /// The descriptor of an image, passed by value.
    Descriptor(Image),
    /// A pointer to a table of pointers.
    Pointers {
        /// Where in the buffer each of them points, in bytes.
        offsets: Vec<usize>,
        /// What they point into.
        buffer: Buffer,
    },
    /// A scalar or struct passed by value, as the host lays it out.
    Value(Vec<u8>),
    /// A struct passed by value that holds pointers, or a [`BufferResource`](crate::BufferResource).
    Struct {
        /// Its bytes. The address of each buffer is added to the eight at its offset.
        bytes: Vec<u8>,
        /// The offset of each pointer in `bytes`, and what it points to.
        buffers: Vec<(usize, Buffer)>,
    },
}

/// The first contents of a global allocation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Buffer {
    /// The contents, whose length is the allocation's.
    pub bytes: Vec<u8>,
    /// How the host allocated it.
    pub grain: Grain,
    /// What its address is a multiple of.
    pub alignment: u64,
}

impl Buffer {
    /// Coarse-grained memory, aligned as `hipMalloc` aligns it.
    pub fn new(bytes: Vec<u8>) -> Self {
        Self { bytes, grain: Grain::Coarse, alignment: 256 }
    }
}

/// The coherence granularity of an allocation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Grain {
    /// Coherent with the host only between dispatches. Every atomic instruction works.
    Coarse,
    /// Coherent during the dispatch. The hardware's FP atomics do nothing here and return zero.
    Fine,
}
