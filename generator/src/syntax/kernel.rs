//! A whole kernel: its grid, its memory and its functions.

use std::collections::BTreeSet;
use std::fmt;
use std::ops::Index;

use serde::{Deserialize, Serialize};
use wavesmith_gpu::WaveSize;

use super::{
    Access, Array, ArrayId, Block, Contents, Declaration, Expr, Field, HelperId, Image, ImageId,
    Language, Leaf, Op, Record, RecordId, Scalar, Space, Stmt, Type, Variable, statements,
};

/// A kernel, with all that its launch needs apart from the data.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Kernel {
    /// What it is written in.
    #[serde(default)]
    pub language: Language,
    /// Whether candidate inputs keep its floats to small whole numbers, on which arithmetic is exact
    /// under any floating-point model.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub small_floats: bool,
    /// The threads that run it.
    pub grid: Grid,
    /// How many of its waves must fit on one execution unit, which limits its registers.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub waves_per_unit: Option<u8>,
    /// Its structs and unions. Those that nothing uses are not printed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub records: Vec<Record>,
    /// Its arrays. The global ones are its first parameters, in this order.
    pub arrays: Vec<Array>,
    /// Its images. Their handles are its next parameters; bare HIP has one pointer to all their
    /// descriptors instead.
    pub images: Vec<Image>,
    /// Its device functions. Each may call only itself and those before it.
    pub helpers: Vec<Helper>,
    /// What each thread does.
    pub body: Block,
}

/// A grid. Threads and groups are numbered along x, then y, then z.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Grid {
    /// The number of groups.
    pub groups: u32,
    /// The threads in each.
    pub block: u32,
    /// How the groups are laid out along y and z. The rest lie along x.
    #[serde(default = "flat", skip_serializing_if = "is_flat")]
    pub groups_yz: [u32; 2],
    /// The same for the threads of a group.
    #[serde(default = "flat", skip_serializing_if = "is_flat")]
    pub block_yz: [u32; 2],
    /// The wave size that the kernel is written for.
    #[serde(default, skip_serializing_if = "WaveSize::is_default")]
    pub wave: WaveSize,
}

const fn flat() -> [u32; 2] {
    [1, 1]
}

fn is_flat(yz: &[u32; 2]) -> bool {
    *yz == flat()
}

/// One wave.
impl Default for Grid {
    fn default() -> Self {
        Self::linear(1, 64)
    }
}

/// As in "1 group of 64 threads" or "2x1x2 groups of 8x4 threads".
impl fmt::Display for Grid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let counted = |extent: [u32; 3], noun| {
            let axes = 1 + extent.iter().rposition(|&it| it > 1).unwrap_or(0);
            let sizes: Vec<String> = extent[..axes].iter().map(u32::to_string).collect();
            format!("{} {noun}{}", sizes.join("x"), if extent == [1; 3] { "" } else { "s" })
        };
        let [groups, block] = self.extents();
        write!(f, "{} of {}", counted(groups, "group"), counted(block, "thread"))?;
        if self.wave.is_default() { Ok(()) } else { write!(f, ", in waves of {}", self.wave) }
    }
}

impl Grid {
    /// A one-dimensional grid, in waves of 64.
    pub const fn linear(groups: u32, block: u32) -> Self {
        Self { groups, block, groups_yz: flat(), block_yz: flat(), wave: WaveSize::Wave64 }
    }

    /// The lanes in a wave.
    pub fn lanes(self) -> u32 {
        self.wave.into()
    }

    /// Whether it is one-dimensional.
    pub fn is_linear(self) -> bool {
        is_flat(&self.groups_yz) && is_flat(&self.block_yz)
    }

    /// Whether each wave has all its lanes.
    pub fn has_full_waves(self) -> bool {
        self.block.is_multiple_of(self.lanes())
    }

    /// The groups along x, y and z, then the threads of each.
    pub fn extents(self) -> [[u32; 3]; 2] {
        [(self.groups, self.groups_yz), (self.block, self.block_yz)]
            .map(|(all, [y, z])| [all / y / z, y, z])
    }

    /// The threads in all.
    pub fn threads(self) -> u32 {
        self.groups * self.block
    }
}

/// A device function.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Helper {
    /// Whether calls to it survive optimisation.
    pub inlining: Inlining,
    /// The variables that receive its arguments.
    pub parameters: Vec<Variable>,
    /// The type that it returns.
    pub result: Type,
    /// What it does. The last statement is a return.
    pub body: Block,
}

/// Whether a helper is inlined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Inlining {
    /// As the optimiser likes.
    Free,
    /// Never.
    Never,
    /// Never, and it is called through a pointer.
    Indirect,
    /// The same, and the pointer is read from a table in global memory, as a virtual function's is.
    Table,
}

impl Inlining {
    pub(crate) fn is_indirect(self) -> bool {
        matches!(self, Self::Indirect | Self::Table)
    }
}

impl Array {
    /// An array that is not contended.
    pub fn new(space: Space, element: Scalar, len: u32) -> Self {
        let (declaration, access) = Default::default();
        Self { space, element, len, contended: false, declaration, access }
    }

    /// The type of an element as the source declares it.
    pub(crate) fn declared_type(&self) -> Type {
        self.record().map_or(self.element.into(), Type::Record)
    }

    /// The record that it is an array of.
    pub fn record(&self) -> Option<RecordId> {
        match self.space {
            Space::Global(Contents::Records(id)) => Some(id),
            _ => None,
        }
    }
}

impl Kernel {
    /// The bodies of the helpers, then the kernel's own.
    pub fn bodies(&self) -> impl Iterator<Item = &Block> {
        self.helpers.iter().map(|helper| &helper.body).chain([&self.body])
    }

    /// [`Kernel::bodies`], to be changed.
    pub(crate) fn bodies_mut(&mut self) -> impl Iterator<Item = &mut Block> {
        self.helpers.iter_mut().map(|helper| &mut helper.body).chain([&mut self.body])
    }

    /// Every statement, in the order of the source.
    pub fn statements(&self) -> impl Iterator<Item = &Stmt> {
        self.bodies().flat_map(|body| statements(body))
    }

    /// Every node of every expression.
    pub fn expressions(&self) -> impl Iterator<Item = &Expr> {
        self.statements().flat_map(Stmt::operands).flat_map(Expr::nodes)
    }

    /// The statements of `block`, and of every helper that it reaches.
    pub fn reachable<'a>(&'a self, block: &'a [Stmt]) -> Vec<&'a Stmt> {
        let mut found: Vec<&Stmt> = statements(block).collect();
        // A helper calls only earlier ones, so one pass from the last finds them all.
        for (id, helper) in self.helpers.iter().enumerate().rev() {
            let calls_it = |stmt: &&Stmt| stmt.callee() == Some(HelperId(id as u16));
            if found.iter().any(calls_it) {
                found.extend(statements(&helper.body));
            }
        }
        found
    }

    /// Whether `stmt` itself, or a helper that it calls, has a wave operation.
    pub fn has_wave_operation(&self, stmt: &Stmt) -> bool {
        let called = stmt.callee().map(|id| self.reachable(&self[id].body)).unwrap_or_default();
        let operands = called.into_iter().chain([stmt]).flat_map(Stmt::operands);
        operands.flat_map(Expr::nodes).any(Expr::is_wave_operation)
    }

    /// Whether some statement reads `image` through a sampler.
    pub fn samples(&self, image: ImageId) -> bool {
        self.statements().any(|stmt| {
            matches!(stmt, Stmt::ImageLoad(it) if it.lookup.sampling().is_some() && it.texel.images().any(|it| it == image))
        })
    }

    /// Every array with its id.
    pub fn arrays(&self) -> impl Iterator<Item = (ArrayId, &Array)> {
        (0..).map(ArrayId).zip(&self.arrays)
    }

    /// The arrays that are parameters.
    pub fn buffers(&self) -> impl Iterator<Item = (ArrayId, &Array)> {
        self.arrays().filter(|(_, array)| matches!(array.space, Space::Global(_)))
    }

    /// The arrays that are passed by value, which are its last parameters.
    pub fn arguments(&self) -> impl Iterator<Item = (ArrayId, &Array)> {
        self.arrays().filter(|(_, array)| array.declaration == Declaration::Argument)
    }

    /// The arrays on the stack of the function with this `body`.
    pub fn locals_of(&self, body: &[Stmt]) -> BTreeSet<ArrayId> {
        let is_local = |id: &ArrayId| {
            self.arrays.get(usize::from(id.0)).is_some_and(|it| it.declaration.is_local())
        };
        if !self.arrays().any(|it| is_local(&it.0)) {
            return BTreeSet::new();
        }
        let nodes = statements(body).flat_map(Stmt::operands).flat_map(Expr::nodes);
        nodes.filter_map(Expr::array).filter(is_local).collect()
    }

    /// How a plain load or store through `pointer` is spelled. Only one that names its array may differ.
    pub(crate) fn access_through(&self, pointer: &Expr) -> Access {
        let array = pointer.operands().first().filter(|_| pointer.op() == Some(Op::Offset));
        array.and_then(Expr::array).map_or(Access::Plain, |it| self[it].access)
    }

    /// The id of each helper.
    pub fn helper_ids(&self) -> impl Iterator<Item = HelperId> + use<> {
        (0..self.helpers.len() as u16).map(HelperId)
    }

    /// Whether a helper calls itself.
    pub fn recurses(&self, id: HelperId) -> bool {
        statements(&self[id].body).any(|it| it.callee() == Some(id))
    }

    /// Each type that it names or computes in, apart from the results of comparisons and the like.
    pub fn types(&self) -> BTreeSet<Type> {
        use Op::{BitCast, Cast, Split, Vector, VectorLoad};
        let brings_type = |it: &&Expr| {
            matches!(it.op(), None | Some(Cast(_) | BitCast(_) | Vector | VectorLoad(_) | Split(_)))
        };
        let computed = self.expressions().filter(brings_type).filter_map(Expr::ty);
        let assigned = self.statements().flat_map(Stmt::assigned).map(|it| it.ty);
        let parameters = self.helpers.iter().flat_map(|it| &it.parameters).map(|it| it.ty);
        let signatures = parameters.chain(self.helpers.iter().map(|it| it.result));
        let elements = self.arrays.iter().map(Array::declared_type);
        let mut types: BTreeSet<Type> =
            computed.chain(assigned).chain(signatures).chain(elements).collect();
        // A record holds only earlier ones, so one pass from the last finds them all.
        for (id, record) in self.records.iter().enumerate().rev() {
            if types.contains(&Type::Record(RecordId(id as u16))) {
                types.extend(record.fields.iter().map(|field| match *field {
                    Field::Scalar(ty) | Field::Bits(ty, _) | Field::Array(ty, _) => ty.into(),
                    Field::Record(inner) => Type::Record(inner),
                }));
            }
        }
        types
    }

    /// Whether some number has a type for which `wanted` holds.
    pub fn mentions_type(&self, wanted: impl Fn(Scalar) -> bool) -> bool {
        self.types().into_iter().filter_map(|ty| ty.element().or(ty.pointee())).any(wanted)
    }

    /// Whether its meaning can differ between [data models](super::DataModel).
    pub fn depends_on_host(&self) -> bool {
        self.arrays.iter().any(|it| it.record().is_some()) || self.mentions_type(Scalar::is_long)
    }
}

/// Lets each kind of id index the list that it belongs to.
macro_rules! index_by {
    ($($id:ty => $list:ident: $item:ty),*) => {$(
        impl Index<$id> for Kernel {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$list[usize::from(id.0)]
            }
        }
    )*};
}

index_by!(RecordId => records: Record, ArrayId => arrays: Array);
index_by!(ImageId => images: Image, HelperId => helpers: Helper);

impl Kernel {
    /// The leaves of a record, in the order of the source.
    pub fn leaves(&self, id: RecordId) -> Vec<Leaf> {
        let of_field = |(at, field): (usize, &Field)| {
            let leaf = |ty, element, bits| Leaf { path: Vec::new(), element, ty, bits };
            let mut leaves = match *field {
                Field::Scalar(ty) => vec![leaf(ty, None, None)],
                Field::Bits(ty, bits) => vec![leaf(ty, None, Some(bits))],
                Field::Array(ty, len) => (0..len).map(|it| leaf(ty, Some(it), None)).collect(),
                Field::Record(inner) => self.leaves(inner),
            };
            leaves.iter_mut().for_each(|it| it.path.insert(0, (id, at)));
            leaves
        };
        self[id].fields.iter().enumerate().flat_map(of_field).collect()
    }

    /// Whether two leaves of one record lie in different members of some union.
    pub fn in_different_union_members(&self, a: &Leaf, b: &Leaf) -> bool {
        let fork = a.path.iter().zip(&b.path).find(|(ours, theirs)| ours != theirs);
        fork.is_some_and(|(&(record, _), _)| self[record].is_union)
    }

    /// Whether `leaf` lies in the active members of a record that is initialised with `{}`.
    pub fn is_initially_active(&self, leaf: &Leaf) -> bool {
        leaf.path.iter().all(|&(record, field)| field == 0 || !self[record].is_union)
    }
}
