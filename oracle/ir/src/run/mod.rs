//! Runs a [`Program`]: this module loads a launch as the runtime would, and starts the waves.

mod alu;
mod buffer;
mod cross_lane;
mod frame;
mod guided;
mod image;
mod memory;
mod observe;
mod private;
mod register;
mod strict;
mod transfer;
mod unset;
mod wave;

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;

use rustc_hash::FxHashSet;
use wavesmith_device::{
    Argument, Certainty, Descriptor, Device, Execution, Fault, Launch, Observer, Place, Protection,
    Registers, Schedule, Segment, Shape, Site, Word,
};

use crate::arith::Value;
use crate::program::{Program, Symbol, Variable};
use crate::{Guide, Kernel, LaunchError, ObservableKernel, Parameter, ParameterKind};
use register::Register;
use wave::{Dispatch, Interpreter};

type Result<T, E = Fault> = std::result::Result<T, E>;

const POINTER_SIZE: usize = 8;
const LDS_POINTER_SIZE: usize = 4;
/// It keeps the alignment of any likely variable in LDS.
const DISPLACEMENT: usize = 0x700;
/// What a displaced execution leaves free after each variable in LDS: as much as a GPU has in all.
const LDS_GAP: usize = 64 << 10;
const PACKET_SIZE: usize = 64;
const HIDDEN_ARGUMENTS_SIZE: usize = 256;

/// The outcome of [`Kernel::execute`].
#[derive(Clone, Debug)]
pub struct Interpretation {
    /// What the dispatch left behind.
    pub execution: Execution,
    /// The first site at which a value that the language leaves open decided a branch, an
    /// address or a load. If there is one, `execution` is only one of those that the IR allows.
    pub relied_on_open_value: Option<Site>,
    /// Whether `undef` or poison was the operand of a computation. That is allowed, and the back end
    /// may then branch on it, as when it expands a division.
    pub computed_with_undefined: bool,
    /// The kinds of instruction that some wave executed, as [`Kernel::operation`] names them.
    pub operations: BTreeSet<String>,
}

impl Kernel<'_> {
    /// Runs one dispatch for at most `fuel` instructions, counted once for each wave.
    pub fn execute(
        &self,
        launch: &Launch,
        schedule: Schedule,
        fuel: u64,
    ) -> Result<Interpretation, LaunchError> {
        execute(self, launch, (schedule, fuel), 0, None, None)
    }

    /// [`execute`](Self::execute), with every object but the launch's buffers at another address.
    /// A result that changes is one that the compiler's layout decides.
    pub fn execute_displaced(
        &self,
        launch: &Launch,
        schedule: Schedule,
        fuel: u64,
    ) -> Result<Interpretation, LaunchError> {
        execute(self, launch, (schedule, fuel), DISPLACEMENT, None, None)
    }

    /// The first access to LDS of a [displaced](Self::execute_displaced) execution that lies outside
    /// every variable. With another layout it would hit a neighbour.
    pub fn stray_lds_access(&self, displaced: &Execution) -> Option<Site> {
        let place = |offset| lds_address(&self.program, offset, DISPLACEMENT);
        let fixed =
            self.lds_variables.iter().map(|it| place(it.offset)..place(it.offset) + it.size);
        let mut objects = Vec::from_iter(fixed);
        objects.push(place(self.program.lds_size)..usize::MAX);
        let is_stray = |place: Place, size: u32| match place {
            Place::Lds(at) => !objects
                .iter()
                .any(|it| it.contains(&(at as usize)) && (at + size) as usize <= it.end),
            _ => false,
        };
        let mut accesses = displaced.trace.accesses();
        Some(
            accesses
                .find(|(_, it)| it.lanes.iter().any(|lane| is_stray(lane.place, it.size)))?
                .0
                .site,
        )
    }

    /// [`execute`](Self::execute), under the eye and hand of `guide`. Its plans decide the order of
    /// the waves only with [`Schedule::InOrder`].
    pub fn execute_guided<G: Guide>(
        &self,
        launch: &Launch,
        schedule: Schedule,
        fuel: u64,
        guide: G,
    ) -> Result<(Interpretation, G), LaunchError> {
        let guide = RefCell::new(guide);
        let run = execute(self, launch, (schedule, fuel), 0, Some(&guide), None)?;
        Ok((run, guide.into_inner()))
    }
}

impl ObservableKernel<'_> {
    /// [`Kernel::execute`], under the eye of `observer` if there is one.
    pub fn execute(
        &self,
        launch: &Launch,
        limits: (Schedule, u64),
        observer: Option<&mut dyn Observer>,
    ) -> Result<Interpretation, LaunchError> {
        execute(&self.0, launch, limits, 0, None, observer)
    }

    /// The name of an operand that an observer saw at `site`, such as `%add` or `%vector[1]`.
    pub fn operand_name(&self, site: Site, registers: Registers) -> Option<&str> {
        let operands = self.0.program.operands.get(site.0 as usize)?;
        let mut all = operands.inputs.iter().chain(&operands.outputs);
        Some(&all.find(|it| it.slot == observe::slot_of(registers))?.name)
    }
}

fn check_arguments(parameters: &[Parameter], launch: &Launch) -> Result<(), LaunchError> {
    let (expected, given) = (parameters.len(), launch.arguments.len());
    if expected != given {
        return Err(LaunchError::ArgumentCount { expected, given });
    }
    for (index, (parameter, argument)) in parameters.iter().zip(&launch.arguments).enumerate() {
        let given = match (parameter.kind, argument) {
            (_, Argument::Value(bytes)) => bytes.len(),
            (ParameterKind::LdsPointer, _) => return Err(LaunchError::NotAPointer { index }),
            (_, Argument::Struct { bytes, .. }) => bytes.len(),
            (_, Argument::Descriptor(_)) => Descriptor::SIZE,
            (ParameterKind::Pointer, _) => continue,
            (_, Argument::Image(_)) => POINTER_SIZE,
            _ => return Err(LaunchError::NotAPointer { index }),
        };
        let expected = match parameter.kind {
            ParameterKind::Pointer => POINTER_SIZE,
            ParameterKind::LdsPointer => LDS_POINTER_SIZE,
            ParameterKind::Value { size } => size,
        };
        if expected != given {
            return Err(LaunchError::ArgumentSize { index, expected, given });
        }
    }
    Ok(())
}

/// `displacement` is how many bytes of LDS and private memory to leave free before their objects.
fn execute(
    kernel: &Kernel,
    launch: &Launch,
    (schedule, fuel): (Schedule, u64),
    displacement: usize,
    guide: Option<&RefCell<dyn Guide + '_>>,
    observer: Option<&mut dyn Observer>,
) -> Result<Interpretation, LaunchError> {
    check_arguments(&kernel.parameters, launch)?;
    let program = &kernel.program;
    let lds_size =
        lds_address(program, program.lds_size, displacement) + launch.shape.shared_bytes as usize;
    let mut device = Device::new(launch, lds_size);
    let (constants, arguments) = load(program, displacement, &mut device);
    for variable in &program.variables {
        if let Variable::Global { size, writable, contents, open } = variable {
            let fields = contents.iter().map(|(field, slot)| {
                (field.offset as usize, field.width.bytes(), constants[slot.index()].bits)
            });
            let protection = if *writable { Protection::Writable } else { Protection::ReadOnly };
            let mut segment = Segment::from_bytes(record(*size, fields));
            for offset in open.iter().cloned().flatten() {
                _ = segment.store(offset, 1, Word { bits: 0, certainty: Certainty::Open });
            }
            device.memory.allocate(segment, protection);
        }
    }
    let dispatch = Dispatch {
        program,
        constants: constants.into_iter().map(Register::uniform).collect(),
        arguments,
        displacement,
        // The cast shortens the guide's lifetime to that of the dispatch.
        guide: guide.map(|it| it as &RefCell<dyn Guide>),
        relied_on_open_value: Cell::new(None),
        computed_with_undefined: Cell::new(false),
    };
    let shape = launch.shape;
    let waves = shape.waves().map(|id| Interpreter::new(&dispatch, id, shape)).collect();
    let execution = device.run_observed(waves, (schedule, fuel), observer);
    // Few of the names differ, so only those are copied.
    let names: FxHashSet<_> = execution.executed().map(|site| kernel.operation(site)).collect();
    let operations =
        names.into_iter().map(|name| name.replace("atomicrmw volatile", "atomicrmw")).collect();
    let relied_on_open_value = dispatch
        .relied_on_open_value
        .get()
        .or_else(|| buffer::changed_scalar_load(kernel, &execution));
    let computed_with_undefined = dispatch.computed_with_undefined.get();
    Ok(Interpretation { execution, relied_on_open_value, computed_with_undefined, operations })
}

/// Allocates the arguments and the dispatch packet, and returns the constant pool and the leaves of
/// the kernel's arguments. The variables, which may point to each other, must be allocated next.
fn load(program: &Program, displacement: usize, device: &mut Device) -> (Vec<Value>, Vec<Value>) {
    if displacement > 0 {
        device.memory.allocate(Segment::undefined(displacement), Protection::ReadOnly);
    }
    let lds_size = lds_address(program, program.lds_size, displacement);
    let mut bytes = Vec::new();
    for (input, binding) in program.inputs.iter().zip(device.bindings()) {
        bytes.resize(input.offset, 0);
        bytes.extend(binding.kernarg_bytes());
    }
    let hidden_offset = bytes.len().next_multiple_of(POINTER_SIZE);
    bytes.resize(hidden_offset, 0);
    // The back end leaves them out of the segment unless the kernel asks for them.
    if program.symbols.iter().any(|(_, it)| matches!(it, Symbol::HiddenArguments | Symbol::Zeros)) {
        let all = hidden_arguments(device.shape(), program.modern_hidden_arguments);
        bytes.extend(all.into_iter().take(program.hidden_argument_bytes.unwrap_or(usize::MAX)));
    }

    let base = device.memory.next_address();
    let mut leaves = Vec::new();
    for input in &program.inputs {
        let Some(fields) = &input.fields else {
            leaves.push(Value::exact(u128::from(base) + input.offset as u128));
            continue;
        };
        leaves.extend(fields.iter().map(|field| {
            let bytes = &bytes[input.offset + field.offset as usize..][..field.width.bytes()];
            let bits = bytes.iter().rfold(0, |bits, &byte| bits << 8 | u128::from(byte));
            let origin = if input.points_into_lds { lds_size } else { 0 };
            Value::exact((origin as u128 + bits) & field.width.mask())
        }));
    }
    let packet = dispatch_packet(device.shape(), [displacement, lds_size], base);
    let memory = &mut device.memory;
    let arguments = memory.allocate(Segment::from_bytes(bytes), Protection::ReadOnly);
    let packet = memory.allocate(packet, Protection::ReadOnly);
    let mut upcoming = memory.upcoming_addresses();
    let variables = program.variables.iter().filter_map(|variable| match *variable {
        Variable::Lds { offset } => Some(lds_address(program, offset, displacement) as u64),
        Variable::Global { .. } => upcoming.next(),
    });
    let (variables, hidden) = (Vec::from_iter(variables), arguments + hidden_offset as u64);
    let constants = link(program, |symbol| match symbol {
        Symbol::Variable(index) => variables[index],
        Symbol::Function(routine) => function_address(routine, displacement),
        Symbol::DispatchPacket => packet,
        Symbol::Arguments => arguments,
        Symbol::HiddenArguments => hidden,
        Symbol::Zeros => hidden + HIDDEN_ARGUMENTS_SIZE as u64 - 16,
    });
    (constants, leaves)
}

/// Where the object at `offset` of the program's LDS lies in one execution.
fn lds_address(program: &Program, offset: usize, displacement: usize) -> usize {
    let is_before =
        |it: &&Variable| matches!(it, Variable::Lds { offset: other } if *other < offset);
    let gaps =
        if displacement > 0 { program.variables.iter().filter(is_before).count() } else { 0 };
    displacement + offset + gaps * LDS_GAP
}

/// No allocation lies there, so code cannot be read.
fn function_address(routine: usize, displacement: usize) -> u64 {
    const FIRST: u64 = 0x5000_0000_0000;
    const DISTANCE: usize = 256;
    FIRST + (displacement + DISTANCE * routine) as u64
}

/// Evaluates the constant pool.
fn link(program: &Program, address_of: impl Fn(Symbol) -> u64) -> Vec<Value> {
    let mut constants: Vec<_> = program.constants.iter().map(|it| it.unwrap_or_default()).collect();
    for &(slot, symbol) in &program.symbols {
        constants[slot.index()] = Value::exact(address_of(symbol).into());
    }
    for expression in &program.constant_expressions {
        let operands = expression.operands.map(|slot| constants[slot.index()]);
        constants[expression.result.index()] = expression.function.apply(&operands);
    }
    constants
}

/// A record of `size` zeros but for these offsets, sizes and values.
fn record(size: usize, fields: impl Iterator<Item = (usize, usize, u128)>) -> Vec<u8> {
    let mut bytes = vec![0; size];
    for (offset, size, value) in fields {
        bytes[offset..offset + size].copy_from_slice(&value.to_le_bytes()[..size]);
    }
    bytes
}

/// The sizes of private memory and of LDS are the compiler's to choose, so displacement changes both.
fn dispatch_packet(shape: Shape, [private_size, lds_size]: [usize; 2], arguments: u64) -> Segment {
    const KERNEL_DISPATCH: u128 = 2;
    let axes = (0..3).flat_map(|axis| {
        let (block, groups) = (u128::from(shape.block[axis]), u128::from(shape.groups[axis]));
        [(4 + 2 * axis, 2, block), (12 + 4 * axis, 4, block * groups)]
    });
    let others = [
        (0, 2, KERNEL_DISPATCH),
        (2, 2, shape.dimensions().into()),
        (24, 4, private_size as u128),
        (28, 4, lds_size as u128 + u128::from(shape.shared_bytes)),
        (40, 8, arguments.into()),
    ];
    Segment::from_bytes(record(PACKET_SIZE, axes.chain(others)))
}

/// Before code object 5 they start with the global offset, and all of them are zero.
fn hidden_arguments(shape: Shape, modern: bool) -> Vec<u8> {
    let axes = (0..3).flat_map(|axis| {
        [(4 * axis, 4, shape.groups[axis].into()), (12 + 2 * axis, 2, shape.block[axis].into())]
    });
    let fields =
        axes.chain([(64, 2, shape.dimensions().into()), (120, 4, shape.shared_bytes.into())]);
    record(HIDDEN_ARGUMENTS_SIZE, fields.filter(|_| modern))
}
