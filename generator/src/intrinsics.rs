//! One tiny kernel for each intrinsic that the language reaches.

use crate::syntax::{
    Array, ArrayId, ArrayRef, Atomic, ChannelMask, Combiner, Contents, Dpp, Expr, Family, Grid, Id,
    Image, ImageId, ImageLoad, Kernel, Language, Op, Relation, Route, Scalar, Space, Stmt,
    TexelRef, Variable, WaveOp,
};
use crate::{Capabilities, Capability};

const THREADS: u32 = 64;

/// Defined kernels in bare HIP that between them call every atomic, image and wave intrinsic that needs no more
/// than `capabilities`.
pub fn intrinsic_kernels(capabilities: &Capabilities) -> Vec<Kernel> {
    let shapes = [(1, false), (2, false), (3, false), (2, true), (3, true)];
    let images = shapes.into_iter().flat_map(|(axes, layered)| image_operations(axes, layered));
    let all = wave_operations().chain(builtin_atomics()).chain(images);
    all.filter(|kernel| kernel.capabilities().is_subset(capabilities)).collect()
}

fn kernel(arrays: Vec<Array>, images: Vec<Image>, body: Vec<Stmt>) -> Kernel {
    Kernel { grid: Grid::linear(1, THREADS), arrays, images, body, ..Kernel::default() }
}

/// An array with an element for each thread, and a pointer to the thread's own.
fn owned(space: Space, element: Scalar) -> (Vec<Array>, Expr) {
    let pointer = ArrayRef { id: ArrayId(0), element }.at(Expr::Id(Id::Item));
    (vec![Array::new(space, element, THREADS)], pointer)
}

fn storing(images: Vec<Image>, first: Option<Stmt>, value: Expr) -> Kernel {
    let (arrays, pointer) = owned(Space::Global(Contents::Blank), Scalar::U64);
    let store = Stmt::store(pointer, value.cast(Scalar::U64));
    kernel(arrays, images, first.into_iter().chain([store]).collect())
}

fn wave_operations() -> impl Iterator<Item = Kernel> {
    let (thread, four) = (Expr::Id(Id::Item).cast(Scalar::I32), Expr::whole(Scalar::I32, 4));
    let float = thread.clone().cast(Scalar::F32);
    let address = thread.clone().with(Op::Multiply, four.clone());
    let mirror = Dpp { route: Route::RowMirror, rows: 15, banks: 15, zero_fill: false };
    let values = [
        Expr::apply(Op::Ballot, [thread.clone().with(Op::Greater, four.clone())]),
        Expr::apply(Op::ReadFirstLane, [thread.clone()]),
        thread.clone().with(Op::ReadLane, four.clone()),
        four.clone().with(Op::Permute, thread.clone()),
        thread.clone().with(Op::Wave(WaveOp::CompareMask(Relation::Less)), four.clone()),
        float.with(Op::Wave(WaveOp::CompareMask(Relation::Less)), Expr::whole(Scalar::F32, 4)),
        address.with(Op::Wave(WaveOp::Scatter), thread.clone()),
        Expr::apply(Op::Wave(WaveOp::Swizzle(0x801b)), [thread.clone()]),
        four.with(Op::Wave(WaveOp::Dpp(mirror)), thread.clone()),
        Expr::apply(Op::Wave(WaveOp::Reduce(Combiner::Max, 0)), [thread.clone()]),
    ];
    let barrier = storing(Vec::new(), Some(Stmt::Barrier), thread);
    values.into_iter().map(|value| storing(Vec::new(), None, value)).chain([barrier])
}

/// The AMDGPU builtins, which older releases lower to intrinsics and not to `atomicrmw`.
fn builtin_atomics() -> impl Iterator<Item = Kernel> {
    Capability::all(Language::Hip).into_iter().filter_map(|capability| {
        let Capability::Atomic(family @ (Family::Amdgcn | Family::AmdgcnLds), op, ty) = capability
        else {
            return None;
        };
        let (arrays, pointer) = owned(Space::Lds, ty);
        let first = Stmt::store(pointer.clone(), Expr::whole(ty, 1));
        let atomic = Atomic::simplest(family, op, pointer, ty);
        Some(kernel(arrays, Vec::new(), vec![first, Stmt::Atomic { atomic, result: None }]))
    })
}

fn image_operations(axes: usize, layered: bool) -> Vec<Kernel> {
    let mut extent = vec![1; axes];
    let mut coordinates = vec![Expr::whole(Scalar::U32, 0); axes];
    (extent[0], coordinates[0]) = (THREADS, Expr::Id(Id::Item));
    let texel = TexelRef::new(ImageId(0), coordinates);
    let image = |element| Image { layered, ..Image::plain(extent.clone(), 1, element) };
    let on = |element, stmt| kernel(Vec::new(), vec![image(element)], vec![stmt]);

    let (channels, loaded) = (ChannelMask(1), Variable { id: 0, ty: Scalar::U32.into() });
    let load = Stmt::ImageLoad(ImageLoad::plain(texel.clone(), channels, vec![loaded]));
    let store =
        Stmt::ImageStore { texel: texel.clone(), channels, values: vec![Expr::Id(Id::Item)] };
    let mut all = vec![
        storing(vec![image(Scalar::U32)], Some(load), Expr::Variable(loaded)),
        on(Scalar::U32, store),
    ];
    for element in [Scalar::U32, Scalar::I32] {
        all.extend(image(element).atomics().map(|op| {
            let operands = vec![Expr::whole(element, 1); op.operand_count()];
            on(element, Stmt::ImageAtomic { texel: texel.clone(), op, operands, result: None })
        }));
    }
    all
}
