//! One dispatch, from its launch to its final memory.

use wavesmith_gpu::Generation;

use crate::{
    Argument, Buffer, Descriptor, Fault, GlobalMemory, Halt, Image, Launch, Place, Protection,
    Segment, Shape, Site, Stop, Trace, Word,
};

/// A launch argument once it is in device memory. The addresses depend on the launch alone, so
/// they are the same for every executor.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Binding {
    /// The address of a buffer.
    Buffer(u64),
    /// A table of descriptors or pointers.
    Table {
        /// Its address, which is what the kernel receives.
        table: u64,
        /// The address of each allocation that it leads to.
        targets: Vec<u64>,
    },
    /// Bytes passed by value.
    Value(Vec<u8>),
    /// A struct that holds pointers.
    Struct {
        /// Its bytes, pointers included.
        bytes: Vec<u8>,
        /// The address of each buffer.
        buffers: Vec<u64>,
    },
}

impl Binding {
    /// What the kernel argument segment holds for it.
    pub fn kernarg_bytes(&self) -> Vec<u8> {
        match self {
            Self::Buffer(address) | Self::Table { table: address, .. } => {
                address.to_le_bytes().into()
            }
            Self::Value(bytes) | Self::Struct { bytes, .. } => bytes.clone(),
        }
    }

    /// The addresses of the allocations that a kernel can change through it.
    pub fn outputs(&self) -> &[u64] {
        match self {
            Self::Buffer(address) => std::slice::from_ref(address),
            Self::Table { targets: addresses, .. } | Self::Struct { buffers: addresses, .. } => {
                addresses
            }
            Self::Value(_) => &[],
        }
    }
}

/// The state that the waves of a dispatch share. Private memory belongs to the executor.
#[derive(Debug)]
pub struct Device {
    /// Global memory.
    pub memory: GlobalMemory,
    /// What has happened so far. The scheduler records barriers; waves record all else.
    pub trace: Trace,
    shape: Shape,
    bindings: Vec<Binding>,
    lds: Vec<Segment>,
    steps: u64,
    visited: Vec<bool>,
}

impl Device {
    /// Loads the arguments of `launch`, and gives each group `lds_bytes` of undefined LDS.
    pub fn new(launch: &Launch, lds_bytes: usize) -> Self {
        let mut memory = GlobalMemory::default();
        let bindings = launch
            .arguments
            .iter()
            .map(|it| bind(it, launch.shape.generation, &mut memory))
            .collect();
        Self {
            memory,
            trace: Trace::default(),
            shape: launch.shape,
            bindings,
            lds: vec![Segment::undefined(lds_bytes); launch.shape.group_count() as usize],
            steps: 0,
            visited: Vec::new(),
        }
    }

    /// The grid.
    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// What the clocks read: the steps that all waves have taken.
    pub fn clock(&self) -> u64 {
        self.steps
    }

    /// The explicit arguments.
    pub fn bindings(&self) -> &[Binding] {
        &self.bindings
    }

    /// The LDS of `group`.
    pub fn lds(&self, group: u32) -> &Segment {
        &self.lds[group as usize]
    }

    /// The LDS of `group`, to be written.
    pub fn lds_mut(&mut self, group: u32) -> &mut Segment {
        &mut self.lds[group as usize]
    }

    /// Reads one to eight bytes of the LDS of `group`.
    #[inline]
    pub fn load_lds(&self, group: u32, offset: u32, size: usize) -> Result<Word, Fault> {
        let word = self.lds(group).load(offset as usize, size);
        word.ok_or_else(|| Fault::out_of_bounds(Place::Lds(offset), size))
    }

    /// Writes one to eight bytes of the LDS of `group`.
    #[inline]
    pub fn store_lds(&mut self, group: u32, at: u32, size: usize, word: Word) -> Result<(), Fault> {
        let stored = self.lds[group as usize].store(at as usize, size, word);
        stored.ok_or_else(|| Fault::out_of_bounds(Place::Lds(at), size))
    }

    /// What the dispatch leaves behind once its waves have ended, or `halt` has stopped them.
    pub(crate) fn finish(self, halt: Option<Halt>) -> Execution {
        let visited = (0..).zip(self.visited).filter(|&(_, visited)| visited);
        Execution {
            halt,
            shape: self.shape,
            bindings: self.bindings,
            memory: self.memory,
            lds: self.lds,
            trace: self.trace,
            steps: self.steps,
            visited: visited.map(|(site, _)| Site(site)).collect(),
        }
    }

    /// Notes that a wave is about to execute `site`, and gives the number of steps so far.
    #[inline]
    pub(crate) fn count_step(&mut self, site: Site) -> u64 {
        let index = site.0 as usize;
        if index >= self.visited.len() {
            self.visited.resize(index + 1, false);
        }
        self.visited[index] = true;
        self.steps += 1;
        self.steps
    }
}

fn bind(argument: &Argument, generation: Generation, memory: &mut GlobalMemory) -> Binding {
    let mut allocate = |buffer: &Buffer| memory.allocate_buffer(buffer.clone());
    match argument {
        Argument::Buffer(buffer) => Binding::Buffer(allocate(buffer)),
        Argument::Images(images) => bind_images(images, memory, |it| it.encode(generation)),
        Argument::Image(image) => {
            bind_images(std::slice::from_ref(image), memory, |it| it.encode_for_library(generation))
        }
        Argument::Descriptor(image) => {
            let texels = memory.allocate_buffer(Buffer::new(image.texels.clone()));
            let words = Descriptor::new(image, texels).encode(generation);
            Binding::Struct { bytes: words.map(u32::to_le_bytes).concat(), buffers: vec![texels] }
        }
        Argument::Pointers { offsets, buffer } => {
            let start = allocate(buffer);
            let bytes = offsets.iter().flat_map(|&it| (start + it as u64).to_le_bytes()).collect();
            let table = memory.allocate(Segment::from_bytes(bytes), Protection::ReadOnly);
            Binding::Table { table, targets: vec![start] }
        }
        Argument::Value(bytes) => Binding::Value(bytes.clone()),
        Argument::Struct { bytes, buffers } => {
            let addresses: Vec<u64> = buffers.iter().map(|(_, buffer)| allocate(buffer)).collect();
            let mut bytes = bytes.clone();
            for ((offset, _), address) in buffers.iter().zip(&addresses) {
                if let Some(field) = bytes[*offset..].first_chunk_mut() {
                    *field = u64::from_le_bytes(*field).wrapping_add(*address).to_le_bytes();
                }
            }
            Binding::Struct { bytes, buffers: addresses }
        }
    }
}

fn bind_images<const WORDS: usize>(
    images: &[Image],
    memory: &mut GlobalMemory,
    encode: impl Fn(&Descriptor) -> [u32; WORDS],
) -> Binding {
    let texels: Vec<u64> =
        images.iter().map(|it| memory.allocate_buffer(Buffer::new(it.texels.clone()))).collect();
    let descriptors = images.iter().zip(&texels).map(|(it, &base)| Descriptor::new(it, base));
    let bytes = descriptors.flat_map(|it| encode(&it)).flat_map(u32::to_le_bytes).collect();
    let table = memory.allocate(Segment::from_bytes(bytes), Protection::ReadOnly);
    Binding::Table { table, targets: texels }
}

/// The result of a dispatch.
#[derive(Clone, Debug)]
pub struct Execution {
    /// Why it ended early, if it did.
    pub halt: Option<Halt>,
    /// The grid.
    pub shape: Shape,
    /// Where the arguments were.
    pub bindings: Vec<Binding>,
    /// Final global memory.
    pub memory: GlobalMemory,
    /// The final LDS of each group.
    pub lds: Vec<Segment>,
    /// Its events.
    pub trace: Trace,
    /// The steps that all waves took.
    pub steps: u64,
    /// The sites that some wave executed, in ascending order.
    pub visited: Vec<Site>,
}

impl Execution {
    /// The visited sites, without one that its executor could not model.
    pub fn executed(&self) -> impl Iterator<Item = Site> {
        let unsupported = self.halt.as_ref().filter(|it| matches!(it.stop, Stop::Unsupported(_)));
        self.visited
            .iter()
            .copied()
            .filter(move |&site| unsupported.is_none_or(|it| it.site != site))
    }

    /// Whether `address` belongs to an argument of the launch, and so means the same in every executor.
    pub fn is_argument(&self, address: u64) -> bool {
        let last = self.bindings.iter().rev().find_map(|it| it.outputs().last());
        // The arguments are allocated first, and allocations ascend.
        let start = self.memory.segment(address).map(|(_, offset)| address - offset as u64);
        start.zip(last).is_some_and(|(start, &last)| start <= last)
    }
}
