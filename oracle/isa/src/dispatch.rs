//! What the runtime does to launch a kernel: it lays out the arguments, the dispatch packet and the
//! object's data in device memory, and starts the waves.

use std::cell::RefCell;
use std::collections::BTreeSet;

use rustc_hash::FxHashSet;
use wavesmith_device::{
    Device, Execution, FaultKind, GlobalMemory, Halt, Launch, Observer, PRIVATE_APERTURE, Place,
    Protection, SHARED_APERTURE, Schedule, Segment, Shape, Stop,
};
use wavesmith_gpu::{Chip, WaveSize};

use crate::instruction::Instruction;
use crate::object::Content;
use crate::wave::{Dispatch, Wavefront};
use crate::weak::{Stalls, WeakMemory};
use crate::{Kernel, StaleRead, Violation, Weakness, text};

const MAX_PRIVATE_BYTES: u32 = 128 << 10;
const MAX_GROUP_SIZE: u64 = 1024;
/// Every wave is resident at once, with all of its registers.
const MAX_WAVES: u64 = 4096;
/// Scratch is handed out by the KiB to a wave, which is this much to a lane.
const PRIVATE_GRANULE: u32 = 16;
/// The strictest alignment that the object's data keeps when it is loaded.
const DATA_ALIGNMENT: usize = 256;

/// The result of running machine code.
#[derive(Clone, Debug)]
pub struct Emulation {
    /// The final memory and the trace.
    pub execution: Execution,
    /// The rules that it broke, each once for each site, in the order that they were first broken.
    pub violations: Vec<Violation>,
    /// The mnemonics that some wave executed, as [`opcodes`](crate::opcodes) has them.
    pub opcodes: BTreeSet<&'static str>,
    /// The modifiers of those instructions, as [`Kernel::modifiers`] names them.
    pub modifiers: BTreeSet<&'static str>,
    /// With weak memory, the first load that missed a write and was not repeated.
    pub stale_read: Option<StaleRead>,
}

/// Why a kernel cannot be started.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "the messages explain the fields")]
pub enum LaunchError {
    #[error("the kernel takes {expected} arguments, but the launch gives {given}")]
    ArgumentCount { expected: usize, given: usize },
    #[error("argument {index} takes {expected} bytes, but the launch gives {given}")]
    ArgumentSize { index: usize, expected: usize, given: usize },
    #[error("the kernel has waves of {expected}, but the launch has waves of {given}")]
    WaveSize { expected: WaveSize, given: WaveSize },
    #[error("the launch is for another generation of GPUs than {0}")]
    Generation(Chip),
    /// The grid or the kernel asks for more than the chip or the emulator has.
    #[error("the launch needs {needed} {what}, but there must be between 1 and {limit}")]
    OutOfRange { what: &'static str, needed: u64, limit: u64 },
}

impl Kernel<'_> {
    /// Runs it, for at most `fuel` instructions in all waves together.
    pub fn execute(
        &self,
        launch: &Launch,
        schedule: Schedule,
        fuel: u64,
    ) -> Result<Emulation, LaunchError> {
        self.execute_observed(launch, (schedule, fuel), None)
    }

    /// [`execute`](Self::execute), under the eye of `observer` if there is one.
    pub fn execute_observed(
        &self,
        launch: &Launch,
        limits: (Schedule, u64),
        observer: Option<&mut dyn Observer>,
    ) -> Result<Emulation, LaunchError> {
        self.dispatch(launch, limits, observer, None)
    }

    /// Runs it with weak memory. Waves stall for up to `fuel` instructions, and then get as many again.
    pub fn execute_weakly(
        &self,
        launch: &Launch,
        weakness: &Weakness,
        fuel: u64,
    ) -> Result<Emulation, LaunchError> {
        let memory =
            WeakMemory::new(self, weakness, Stalls::new(launch.shape, weakness.resume, fuel));
        self.dispatch(launch, (Schedule::InOrder, 2 * fuel), None, Some(memory))
    }

    fn dispatch(
        &self,
        launch: &Launch,
        (schedule, fuel): (Schedule, u64),
        observer: Option<&mut dyn Observer>,
        weak: Option<WeakMemory>,
    ) -> Result<Emulation, LaunchError> {
        let (descriptor, shape) = (&self.descriptor, launch.shape);
        let lds_bytes = descriptor.lds_bytes.saturating_add(shape.shared_bytes);
        check_limits(self, shape, lds_bytes, descriptor.private_bytes)?;
        // The runtime chooses the size of a stack whose depth is not known, and this is the most that it can.
        let private_bytes = match descriptor.dynamic_stack {
            true => MAX_PRIVATE_BYTES,
            false => descriptor.private_bytes.next_multiple_of(PRIVATE_GRANULE),
        };
        let mut device = Device::new(launch, lds_bytes as usize);
        let kernargs = kernargs(self, &device)?;
        let mut constant =
            |it| device.memory.allocate(Segment::from_bytes(it), Protection::ReadOnly);
        let kernarg_address = constant(kernargs.clone());
        let dispatch = Dispatch {
            kernel: self,
            shape,
            kernargs,
            kernarg_address,
            packet_address: constant(packet(shape, private_bytes, lds_bytes, kernarg_address)),
            image_base: load_data(self, &mut device.memory),
            private_bytes,
            scalar_cache: RefCell::default(),
            weak: weak.map(RefCell::new),
            violations: RefCell::default(),
            reported: RefCell::default(),
        };
        let waves = shape.waves().map(|id| Wavefront::new(&dispatch, id)).collect();
        let mut execution = device.run_observed(waves, (schedule, fuel), observer);
        // A stack that grows passes its end by at most one frame. An address beyond that is simply wrong.
        if let Some(Halt { stop: Stop::Fault(fault), .. }) = &mut execution.halt
            && descriptor.dynamic_stack
            && matches!(fault.place, Some(Place::Private(offset)) if offset < 2 * MAX_PRIVATE_BYTES)
        {
            fault.kind = FaultKind::StackOverflow;
        }
        // Hashing drops the many repeats sooner than comparing them does.
        let (mut opcodes, mut modifiers) = (FxHashSet::default(), FxHashSet::default());
        let executed = execution.executed().filter_map(|site| self.instruction(site));
        for it in executed.flat_map(Instruction::operations) {
            opcodes.insert(it.opcode.name);
            modifiers.extend(text::modifier_names(it));
        }
        let [opcodes, modifiers] = [opcodes, modifiers].map(BTreeSet::from_iter);
        let stale_read = dispatch.weak.as_ref().and_then(|it| it.borrow().first_stale_read());
        Ok(Emulation {
            execution,
            violations: dispatch.violations.take(),
            opcodes,
            modifiers,
            stale_read,
        })
    }
}

fn check_limits(
    kernel: &Kernel,
    shape: Shape,
    lds_bytes: u32,
    private_bytes: u32,
) -> Result<(), LaunchError> {
    let (chip, expected) = (kernel.chip(), kernel.wave_size());
    if shape.wave != expected {
        return Err(LaunchError::WaveSize { expected, given: shape.wave });
    }
    if shape.generation != chip.generation() {
        return Err(LaunchError::Generation(chip));
    }
    let volume = |sizes: [u32; 3]| sizes.into_iter().map(u64::from).fold(1, u64::saturating_mul);
    let waves =
        volume(shape.groups).saturating_mul(volume(shape.block).div_ceil(shape.wave as u64));
    let bytes = |what, needed: u32, limit: u32| (what, needed.max(1).into(), limit.into());
    let limits = [
        ("work-items in a group", volume(shape.block), MAX_GROUP_SIZE),
        ("waves", waves, MAX_WAVES),
        bytes("bytes of LDS", lds_bytes, chip.lds_bytes()),
        bytes("bytes of scratch for a lane", private_bytes, MAX_PRIVATE_BYTES),
    ];
    match limits.into_iter().find(|&(_, needed, limit)| !(1..=limit).contains(&needed)) {
        Some((what, needed, limit)) => Err(LaunchError::OutOfRange { what, needed, limit }),
        None => Ok(()),
    }
}

fn kernargs(kernel: &Kernel, device: &Device) -> Result<Vec<u8>, LaunchError> {
    let (expected, given) = (kernel.parameter_sizes().count(), device.bindings().len());
    if expected != given {
        return Err(LaunchError::ArgumentCount { expected, given });
    }
    let mut arguments = device.bindings().iter().enumerate();
    let mut segment = vec![0; kernel.metadata.kernarg_bytes.into()];
    for parameter in &kernel.metadata.parameters {
        let (offset, expected) = (usize::from(parameter.offset), usize::from(parameter.size));
        let mut bytes = Vec::new();
        if let Some(name) = parameter.hidden() {
            bytes.extend(hidden_argument(name, device.shape()).to_le_bytes());
            bytes.resize(expected, 0);
        } else if let Some((index, argument)) = arguments.next() {
            bytes = argument.kernarg_bytes();
            if bytes.len() != expected {
                return Err(LaunchError::ArgumentSize { index, expected, given: bytes.len() });
            }
            if let (true, Ok(start)) = (parameter.is_in_dynamic_lds(), <[u8; 4]>::try_from(&*bytes))
            {
                let address = u32::from_le_bytes(start).wrapping_add(kernel.descriptor.lds_bytes);
                bytes = address.to_le_bytes().into();
            }
        }
        segment.resize(segment.len().max(offset + expected), 0);
        segment[offset..][..expected].copy_from_slice(&bytes);
    }
    Ok(segment)
}

/// Offsets, remainders and the runtime's service buffers are all zero.
fn hidden_argument(name: &str, shape: Shape) -> u64 {
    let along = |sizes: [u32; 3], axis: &str| "xyz".find(axis).map_or(0, |axis| sizes[axis].into());
    match name.rsplit_once('_') {
        Some(("block_count", axis)) => along(shape.groups, axis),
        Some(("group_size", axis)) => along(shape.block, axis),
        Some(("grid", "dims")) => shape.dimensions().into(),
        Some(("dynamic_lds", "size")) => shape.shared_bytes.into(),
        Some(("private", "base")) => PRIVATE_APERTURE >> 32,
        Some(("shared", "base")) => SHARED_APERTURE >> 32,
        _ => 0,
    }
}

/// The HSA kernel dispatch packet.
fn packet(shape: Shape, private_bytes: u32, lds_bytes: u32, kernargs: u64) -> Vec<u8> {
    const KERNEL_DISPATCH: u32 = 2;
    let [x, y, z] = shape.block;
    let halves = [KERNEL_DISPATCH, shape.dimensions(), x, y, z, 0].map(|it| it as u16);
    let grid = [0, 1, 2].map(|axis| shape.groups[axis] * shape.block[axis]);
    let words = grid.into_iter().chain([private_bytes, lds_bytes]).flat_map(u32::to_le_bytes);
    let addresses = [0, kernargs, 0, 0].into_iter().flat_map(u64::to_le_bytes);
    halves.into_iter().flat_map(u16::to_le_bytes).chain(words).chain(addresses).collect()
}

/// Copies the object's data to the device, if the kernel reaches any, and gives the image's base.
/// All of it goes, since an address with a constant folded in can name a neighbour of its object.
fn load_data(kernel: &Kernel, memory: &mut GlobalMemory) -> u64 {
    let layout = &kernel.object.layout;
    let reaches = |content| kernel.chunks.iter().any(|chunk| chunk.content == content);
    let mut data = layout.chunks.iter().filter(|chunk| chunk.content != Content::Code);
    let start =
        data.clone().next().map_or(0, |it| it.addresses.start / DATA_ALIGNMENT * DATA_ALIGNMENT);
    let end = data.next_back().map_or(start, |chunk| chunk.addresses.end);
    let base = memory.next_address() - start as u64;
    if reaches(Content::Constants) || reaches(Content::Variables) {
        let mut bytes = layout.image[start..end].to_vec();
        for (&at, &target) in layout.pointers.range(start..end) {
            let pointer = base.wrapping_add(target).to_le_bytes();
            bytes[at - start..].iter_mut().zip(pointer).for_each(|(byte, new)| *byte = new);
        }
        let writable = reaches(Content::Variables);
        let protection = if writable { Protection::Writable } else { Protection::ReadOnly };
        memory.allocate(Segment::from_bytes(bytes), protection);
    }
    base
}
