//! The parts of the language that some compilers lack, and how to ask a front end for each.

use std::collections::BTreeSet;
use std::fmt;

use strum::VariantArray;
use wavesmith_gpu::WaveSize;

use crate::print::{atomic_name, encoded_type, type_name};
use crate::syntax::{
    Access, Array, ArrayId, ArrayRef, Atomic, AtomicOp, ChannelMask, Combiner, Contents,
    Declaration, Expr, Family, Fence, FenceSpelling, Grid, Image, ImageId, Kernel, Language, Op,
    Order, Scalar, Scheduling, Scope, Space, Stmt, TexelRef, WaveOp,
};

/// Something that a kernel may use only if the compiler, with its headers, has it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Capability {
    /// Ballot.
    Ballot,
    /// `__builtin_amdgcn_inverse_ballot_w64`, or SYCL's sub-group masks that are made from bits.
    InverseBallot,
    /// `__builtin_amdgcn_wave_reduce_*`.
    WaveReduce,
    /// `llvm.amdgcn.wave.shuffle`.
    WaveShuffle,
    /// `__builtin_amdgcn_sched_group_barrier`.
    SchedGroupBarrier,
    /// `_Float16`.
    Half,
    /// `__scoped_atomic_thread_fence`.
    ScopedFence,
    /// `[[clang::atomic(...)]]`.
    AtomicOptions,
    /// `__builtin_alloca` of a size that is not a constant.
    DynamicAlloca,
    /// Loads and stores of 64-bit numbers through a buffer resource.
    WideBufferAccess,
    /// A library's images.
    Images,
    /// An atomic on a class of types; see [`Capability::atomic`].
    Atomic(Family, AtomicOp, Scalar),
}

/// What a compiler has.
pub type Capabilities = BTreeSet<Capability>;

impl Capability {
    /// What an atomic needs. Builtins and templates treat all integers alike, and `float` like
    /// `double`. HIP's header has an overload for each type that it takes.
    pub fn atomic(family: Family, op: AtomicOp, ty: Scalar) -> Self {
        let class = match ty {
            _ if family.is_hip_api() || family.is_native() || op.encoding().is_some() => ty,
            Scalar::F16 => Scalar::F16,
            Scalar::F32 | Scalar::F64 => Scalar::F32,
            _ => Scalar::U32,
        };
        let op = match op {
            AtomicOp::CompareExchange { .. } => family.compare_exchange(),
            other => other,
        };
        Self::Atomic(family, op, class)
    }

    /// Every capability that the generator can use in `language`.
    pub fn all(language: Language) -> Capabilities {
        let mut all = match language.is_bare() {
            true => BTreeSet::from([
                Self::Ballot,
                Self::InverseBallot,
                Self::WaveReduce,
                Self::WaveShuffle,
                Self::SchedGroupBarrier,
                Self::Half,
                Self::ScopedFence,
                Self::AtomicOptions,
                Self::DynamicAlloca,
                Self::WideBufferAccess,
            ]),
            false => BTreeSet::from([Self::Ballot, Self::InverseBallot, Self::Half, Self::Images]),
        };
        // An intrinsic is reached by its name alone, so no front end refuses those of buffers.
        for &family in
            Family::VARIANTS.iter().filter(|&&it| language.has_family(it) && !it.is_buffer())
        {
            for &ty in Scalar::VARIANTS {
                let operations = family.operations(ty).chain(family.encoded_operations(ty));
                all.extend(operations.map(|op| Self::atomic(family, op, ty)));
            }
        }
        all
    }

    /// Source that, after the language's [header](Language::header), a front end accepts exactly if
    /// it has the capability in waves of this size.
    pub fn probe(self, language: Language, wave: WaveSize, name: &str) -> String {
        let pointer = |element| Expr::Array(ArrayRef { id: ArrayId(0), element });
        let store = |value: Expr, element| (element, Stmt::store(pointer(element), value));
        let of_one = |op, ty| Expr::apply(op, [Expr::whole(ty, 1)]);
        let mut images = Vec::new();
        let (element, stmt) = match self {
            // An unknown attribute is only a warning.
            Self::AtomicOptions => {
                return "static_assert(__has_cpp_attribute(clang::atomic), \"\");\n".into();
            }
            // Only the back end would refuse these.
            Self::WideBufferAccess => return since_clang(19),
            Self::DynamicAlloca => return since_clang(20),
            Self::WaveShuffle => return since_clang(22),
            Self::Ballot => store(of_one(Op::Ballot, Scalar::Bool), Scalar::U64),
            Self::InverseBallot => {
                let own = of_one(Op::Wave(WaveOp::InverseBallot), Scalar::U64);
                store(own.cast(Scalar::U32), Scalar::U32)
            }
            Self::WaveReduce => {
                store(of_one(Op::Wave(WaveOp::Reduce(Combiner::Xor, 0)), Scalar::U64), Scalar::U64)
            }
            Self::SchedGroupBarrier => {
                let hint = Op::Schedule(Scheduling::Group { mask: 1, size: 1 });
                store(of_one(hint, Scalar::U32), Scalar::U32)
            }
            Self::Half => store(Expr::whole(Scalar::F16, 1), Scalar::F16),
            Self::ScopedFence => {
                let (order, scope) = (Order::SeqCst, Scope::Agent);
                (Scalar::U32, Stmt::Fence(Fence { spelling: FenceSpelling::Scoped, order, scope }))
            }
            Self::Images => {
                let element = Scalar::F32;
                images.push(Image::plain(vec![1], 1, element));
                let texel = TexelRef::new(ImageId(0), vec![Expr::whole(Scalar::U32, 0)]);
                let values = vec![Expr::whole(element, 1)];
                (element, Stmt::ImageStore { texel, channels: ChannelMask(1), values })
            }
            Self::Atomic(family, op, ty) => {
                let atomic = Atomic::simplest(family, op, pointer(ty), ty);
                (ty, Stmt::Atomic { atomic, result: None })
            }
        };
        let arrays = vec![Array::new(Space::Global(Contents::Any), element, 1)];
        let grid = Grid { wave, ..Grid::default() };
        Kernel { language, grid, arrays, images, body: vec![stmt], ..Kernel::default() }
            .definitions(name)
    }
}

fn since_clang(major: u32) -> String {
    format!("static_assert(__clang_major__ >= {major}, \"\");\n")
}

impl fmt::Display for Capability {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Ballot => f.write_str("ballot"),
            Self::InverseBallot => f.write_str("inverse ballot"),
            Self::WaveReduce => f.write_str("wave reductions"),
            Self::WaveShuffle => f.write_str("wave.shuffle"),
            Self::SchedGroupBarrier => f.write_str("sched_group_barrier"),
            Self::Half => f.write_str("_Float16"),
            Self::DynamicAlloca => f.write_str("dynamic alloca"),
            Self::WideBufferAccess => f.write_str("64-bit loads and stores of buffers"),
            Self::Images => f.write_str("images"),
            Self::ScopedFence => f.write_str("__scoped_atomic_thread_fence"),
            Self::AtomicOptions => f.write_str("[[clang::atomic]]"),
            Self::Atomic(family, op, class) => {
                let types = match class {
                    _ if let Some(encoding) = op.encoding() => encoded_type(encoding),
                    _ if family.is_hip_api() || family.is_native() => type_name(class),
                    Scalar::F16 => "_Float16",
                    Scalar::F32 => "floats",
                    _ => "integers",
                };
                write!(f, "{} on {types}", atomic_name(family, op, class))
            }
        }
    }
}

impl Kernel {
    /// What a GPU needs to have to run it.
    pub fn gpu_features(&self) -> BTreeSet<wavesmith_gpu::Feature> {
        let mut needed = BTreeSet::from_iter(self.expressions().filter_map(|it| it.op()?.needs()));
        let loads_to_lds = self.arrays.iter().any(|it| it.access == Access::DirectToLds);
        needed.extend(loads_to_lds.then_some(wavesmith_gpu::Feature::VMemToLdsLoad));
        for stmt in self.statements() {
            needed.extend(stmt.texel().map(|_| wavesmith_gpu::Feature::ImageInsts));
            if let Stmt::ImageLoad(load) = stmt {
                needed.extend(load.needs());
            }
            needed.extend(stmt.atomic().and_then(|it| it.family.needs(it.op, it.element()?)));
        }
        needed
    }

    /// What a compiler needs to have to compile it.
    pub fn capabilities(&self) -> Capabilities {
        let of_atomic = |it: &Atomic| Some(Capability::atomic(it.family, it.op, it.element()?));
        let of_statement = |stmt: &Stmt| match stmt {
            Stmt::Fence(Fence { spelling: FenceSpelling::Scoped, .. }) => {
                Some(Capability::ScopedFence)
            }
            Stmt::WithAtomicOptions { .. } => Some(Capability::AtomicOptions),
            _ if stmt.texel().is_some() && !self.language.is_bare() => Some(Capability::Images),
            _ => stmt.atomic().filter(|it| !it.family.is_buffer()).and_then(of_atomic),
        };
        let of_expression = |expr: &Expr| match expr.op()? {
            Op::Ballot => Some(Capability::Ballot),
            Op::Wave(WaveOp::InverseBallot) => Some(Capability::InverseBallot),
            Op::Wave(WaveOp::Reduce(..)) => Some(Capability::WaveReduce),
            Op::Wave(WaveOp::Shuffle) => Some(Capability::WaveShuffle),
            Op::Schedule(Scheduling::Group { .. }) => Some(Capability::SchedGroupBarrier),
            _ => None,
        };
        let half = self.mentions_type(|ty| ty == Scalar::F16).then_some(Capability::Half);
        let of_array = |it: &Array| match it.declaration {
            Declaration::Alloca => Some(Capability::DynamicAlloca),
            _ => (it.access.is_buffer() && it.element.least_bits() == 64)
                .then_some(Capability::WideBufferAccess),
        };
        let of_values = self
            .expressions()
            .map(of_expression)
            .chain([half])
            .chain(self.arrays.iter().map(of_array));
        self.statements().map(of_statement).chain(of_values).flatten().collect()
    }
}
