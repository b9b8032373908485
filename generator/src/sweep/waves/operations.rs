//! Each wave operation on each kind of operand, as a template whose variables stand for inputs.

use strum::VariantArray;
use wavesmith_gpu::WaveSize;

use super::Groups;
use crate::sweep::builder::{THREAD, unsigned};
use crate::syntax::{
    Collective, Combiner, Constant, Dpp, Expr, Op, Permutation, Relation, Route, Scalar, Variable,
    WaveOp,
};
use crate::{Capability, Feature};

/// What a variable of a template stands for.
#[derive(Clone, Copy, VariantArray)]
pub(super) enum Leaf {
    /// The value of [`Operation::operand`].
    Operand,
    Divergent,
    OtherDivergent,
    Uniform,
    OtherUniform,
}

impl Leaf {
    pub fn of(variable: Variable) -> Self {
        Self::VARIANTS[usize::from(variable.id)]
    }

    fn typed(self, ty: Scalar) -> Expr {
        Expr::Variable(Variable { id: self as u16, ty: ty.into() })
    }
}

#[derive(Clone)]
pub(super) struct Operation {
    /// The predicate or value that lanes exchange. Control flow may come between it and its use.
    pub operand: Expr,
    pub result: Expr,
}

/// The operations in each row of the grid.
type Rows = Vec<(String, Vec<Operation>)>;

pub(super) fn all(groups: &Groups) -> Rows {
    let mut rows = votes(groups);
    if groups.has(Feature::LaneMasks) {
        rows.extend(lane_masks(groups));
    }
    if groups.has(Feature::Shuffles) {
        rows.extend(shuffles(groups));
        rows.extend(dpp_moves(groups));
    }
    if groups.has(Feature::Permlanes) {
        rows.extend(permlanes(groups));
    }
    if groups.has(Feature::Collectives) {
        rows.extend(collectives(groups));
    }
    for (_, row) in &mut rows {
        row.retain(|it| it.result.nodes().all(|it| groups.config.language.has_node(it)));
    }
    rows
}

fn wave(op: WaveOp, operands: impl Into<Vec<Expr>>) -> Expr {
    Expr::apply(Op::Wave(op), operands)
}

/// Each of `results` for each of `operands` that it takes.
fn row(
    name: impl Into<String>,
    operands: &[Expr],
    results: impl Fn(Expr) -> Vec<Expr>,
) -> (String, Vec<Operation>) {
    let of_operand = |operand: &Expr| {
        let results = results(Leaf::Operand.typed(operand.scalar_type().unwrap_or(Scalar::U32)));
        let typed = results.into_iter().filter(|it| it.ty().is_some());
        Vec::from_iter(typed.map(|result| Operation { operand: operand.clone(), result }))
    };
    (name.into(), operands.iter().flat_map(of_operand).collect())
}

/// A divergent, a uniform and a constant value of each of `types`.
fn values(types: impl Iterator<Item = Scalar>) -> Vec<Expr> {
    types
        .flat_map(|ty| [Leaf::Divergent.typed(ty), Leaf::Uniform.typed(ty), Expr::whole(ty, -3)])
        .collect()
}

/// What a value of type `ty` is compared with, for each kind of value.
fn sides(ty: Scalar) -> Vec<[Expr; 2]> {
    let [divergent, uniform] = [Leaf::Divergent, Leaf::Uniform].map(|it| it.typed(ty));
    let mut sides = vec![
        [divergent.clone(), Leaf::OtherDivergent.typed(ty)],
        [uniform.clone(), divergent.clone()],
        [uniform, Leaf::OtherUniform.typed(ty)],
        [divergent.clone(), Expr::whole(ty, 0)],
    ];
    if ty.is_float() {
        let infinity = Expr::Constant(Constant::new(ty, ty.infinity()));
        let magnitude = Expr::apply(Op::Abs, [divergent.clone()]);
        sides.extend([
            [divergent.clone(), infinity.clone()],
            [magnitude, infinity],
            [divergent.clone(), divergent],
        ]);
    }
    sides
}

fn predicates(groups: &Groups) -> Vec<Expr> {
    let not = |it| Expr::apply(Op::LogicalNot, [it]);
    let mut all = Vec::from_iter([0, 1].map(|it| Expr::whole(Scalar::Bool, it)));
    for (ty, op) in
        groups.types().filter(|it| it.is_fixed()).flat_map(|ty| Op::COMPARISONS.map(|it| (ty, it)))
    {
        let comparisons = sides(ty).into_iter().map(|it| Expr::apply(op, it));
        // The negation of an ordered comparison is an unordered one.
        all.extend(comparisons.clone().filter(|_| ty.is_float()).map(not).chain(comparisons));
    }
    let [a, b, c, d] = [Leaf::Divergent, Leaf::OtherDivergent, Leaf::Uniform, Leaf::OtherUniform]
        .map(|it| it.typed(Scalar::U32).with(Op::And, unsigned(1)).cast(Scalar::Bool));
    for op in [Op::LogicalAnd, Op::LogicalOr, Op::NotEqual, Op::Equal] {
        all.extend([[&a, &b], [&c, &a], [&c, &d]].map(|[x, y]| x.clone().with(op, y.clone())));
    }
    all.extend([not(a.clone()), not(c.clone()), a, c]);
    for leaf in
        [Leaf::Divergent, Leaf::Uniform].into_iter().filter(|_| groups.config.language.is_bare())
    {
        let floats = groups.types().filter(|it| it.is_float());
        all.extend(floats.map(|ty| leaf.typed(ty).with(Op::Class, unsigned(0x267))));
        let overflows = [Op::AddOverflows, Op::SubtractOverflows, Op::MultiplyOverflows];
        all.extend(
            overflows
                .map(|op| leaf.typed(Scalar::U32).with(op, Leaf::OtherUniform.typed(Scalar::U32))),
        );
    }
    all
}

fn votes(groups: &Groups) -> Rows {
    let (predicates, mut rows) = (predicates(groups), Rows::new());
    if groups.has(Feature::Ballot) {
        let ballot = |it| Expr::apply(Op::Ballot, [it]);
        let (none, exec) = (Expr::whole(Scalar::U64, 0), ballot(Expr::whole(Scalar::Bool, 1)));
        rows.extend([
            row("ballot", &predicates, |it| vec![ballot(it)]),
            row("ballot != 0", &predicates, |it| vec![ballot(it).with(Op::NotEqual, none.clone())]),
            row("ballot == exec", &predicates, |it| vec![ballot(it).with(Op::Equal, exec.clone())]),
        ]);
    }
    for vote in
        [Collective::Any, Collective::All].into_iter().filter(|_| groups.has(Feature::Collectives))
    {
        rows.push(row(<&str>::from(vote), &predicates, |it| {
            vec![Expr::apply(Op::Collective(vote), [it])]
        }));
    }
    rows
}

fn lane_masks(groups: &Groups) -> Rows {
    let words = values(groups.types().filter(|it| it.is_fixed() && it.least_bits() >= 32));
    let compare = |it: Expr| {
        let ty = it.scalar_type().unwrap_or(Scalar::U32);
        let others =
            [Leaf::OtherDivergent.typed(ty), Leaf::OtherUniform.typed(ty), Expr::whole(ty, 0)];
        let with_each = |&relation| {
            others.clone().map(|other| wave(WaveOp::CompareMask(relation), [it.clone(), other]))
        };
        Relation::VARIANTS.iter().flat_map(with_each).collect()
    };
    let count = |mask: Expr| {
        let starts = [unsigned(0), unsigned(0x2488_aa24), Leaf::OtherDivergent.typed(Scalar::U32)];
        let ops = [WaveOp::CountLow, WaveOp::CountHigh];
        ops.iter().flat_map(|&op| starts.clone().map(|it| wave(op, [mask.clone(), it]))).collect()
    };
    let masks = [u64::MAX, 0, 1 << 32, u32::MAX.into()].map(|it| Expr::constant(Scalar::U64, it));
    let masks = [&masks[..], &[Leaf::Uniform.typed(Scalar::U64)]].concat();
    let halves = [
        unsigned(0),
        unsigned(u32::MAX),
        Leaf::Uniform.typed(Scalar::U32),
        Leaf::Divergent.typed(Scalar::U32),
    ];
    let mut rows = vec![
        row("icmp, fcmp", &words, compare),
        row("mbcnt", &halves, count),
        row("exec", &masks, |it| vec![wave(WaveOp::Exec, []).with(Op::Xor, it)]),
    ];
    if groups.config.has(Capability::InverseBallot) {
        rows.push(row("inverse ballot", &masks, |it| vec![wave(WaveOp::InverseBallot, [it])]));
    }
    rows
}

/// A constant lane, a uniform one and a divergent one.
fn lanes(groups: &Groups) -> [Expr; 4] {
    let lane = |it: Leaf| it.typed(Scalar::U32).with(Op::And, unsigned(groups.lanes() - 1));
    [
        unsigned(1),
        unsigned(groups.lanes() / 2 + 1),
        lane(Leaf::OtherUniform),
        lane(Leaf::OtherDivergent),
    ]
}

fn shuffles(groups: &Groups) -> Rows {
    let words = values([Scalar::I32].into_iter());
    let address = |lane: Expr| lane.with(Op::Multiply, unsigned(4)).cast(Scalar::I32);
    let partners = [1, groups.lanes() / 4, groups.lanes() / 2 + 1]
        .map(|it| THREAD.with(Op::Xor, unsigned(it)).with(Op::And, unsigned(groups.lanes() - 1)));
    let patterns = [0x8000, 0x801b, 0x80e4, 0x80ff, 0x001f, 0x041f, 0x401f, 0x7c1f, 0x0060, 0x00b8];
    let mut rows = vec![
        row("readfirstlane", &words, |it| vec![Expr::apply(Op::ReadFirstLane, [it])]),
        row("readlane", &words, |it| {
            lanes(groups)[..3]
                .iter()
                .map(|lane| it.clone().with(Op::ReadLane, lane.clone().cast(Scalar::I32)))
                .collect()
        }),
        row("ds_bpermute", &words, |it| {
            lanes(groups)
                .into_iter()
                .chain(partners.clone())
                .map(|lane| address(lane).with(Op::Permute, it.clone()))
                .collect()
        }),
        row("ds_permute", &words, |it| {
            partners.clone().map(|lane| wave(WaveOp::Scatter, [address(lane), it.clone()])).into()
        }),
        row("ds_swizzle", &words, |it| {
            patterns.map(|pattern| wave(WaveOp::Swizzle(pattern), [it.clone()])).into()
        }),
    ];
    for lanes in [16, 32].into_iter().filter(|_| groups.has(Feature::LaneSwaps)) {
        rows.push(row(format!("permlane{lanes}_swap"), &words, |it| {
            let others = [it.clone(), Leaf::OtherDivergent.typed(Scalar::I32)];
            let swap = |result| {
                others
                    .clone()
                    .map(|other| wave(WaveOp::Swap { row: lanes, result }, [it.clone(), other]))
            };
            [swap(0), swap(1)].concat()
        }));
    }
    let integers = values(groups.types().filter(|it| it.is_integer()));
    for &by in Combiner::VARIANTS.iter().filter(|_| groups.config.has(Capability::WaveReduce)) {
        let with_each_strategy = |it: Expr| {
            (0..3).map(|strategy| wave(WaveOp::Reduce(by, strategy), [it.clone()])).collect()
        };
        rows.push(row(
            format!("wave reduce {}", <&str>::from(Op::from(by))),
            &integers,
            with_each_strategy,
        ));
    }
    rows
}

fn permlanes(groups: &Groups) -> Rows {
    let words = values([Scalar::I32].into_iter());
    let [uniform, own] = [Leaf::OtherUniform, Leaf::OtherDivergent].map(|it| it.typed(Scalar::U32));
    let tables = [[0x7654_3210, 0xfedc_ba98], [0, 0], [0x89ab_cdef, 0x0123_4567]]
        .map(|it| it.map(unsigned).to_vec());
    let selectors =
        [tables.to_vec(), vec![vec![uniform, unsigned(0x1111_1111)], vec![own], vec![unsigned(5)]]]
            .concat();
    let in_rows = |crosses, it: Expr| {
        let flags = [(false, false), (false, true), (true, false), (true, true)];
        let cases = selectors.iter().flat_map(|selectors| flags.map(|flags| (selectors, flags)));
        let permute = |(selectors, (fetches_inactive, zero_fill)): (&Vec<Expr>, _)| {
            let is_variable = selectors.len() == 1;
            let permutation =
                Permutation::Row { crosses, is_variable, fetches_inactive, zero_fill };
            let operands =
                [&[Leaf::OtherDivergent.typed(Scalar::I32), it.clone()], &selectors[..]].concat();
            groups
                .config
                .runs(permutation.needs())
                .then(|| wave(WaveOp::Permute(permutation), operands))
        };
        cases.filter_map(permute).collect()
    };
    let octets = [0o7654_3210, 0o0123_4567, 0, 0o6745_2301].map(Permutation::Octet);
    let mut rows = vec![
        row("permlane16", &words, |it| in_rows(false, it)),
        row("permlanex16", &words, |it| in_rows(true, it)),
        row("dpp8", &words, |it| {
            octets.map(|octet| wave(WaveOp::Permute(octet), [it.clone()])).into()
        }),
    ];
    if groups.config.wave == WaveSize::Wave64 && groups.config.runs(Permutation::OtherHalf.needs())
    {
        rows.push(row("permlane64", &words, |it| {
            vec![wave(WaveOp::Permute(Permutation::OtherHalf), [it])]
        }));
    }
    rows
}

fn dpp_moves(groups: &Groups) -> Rows {
    use Route::*;
    let words = values([Scalar::I32].into_iter());
    let quads = [0x00, 0x1b, 0xb1, 0xe4].map(Quad);
    let in_rows = (1..16).flat_map(|by| [RowLeft(by), RowRight(by), RowRotateRight(by)]);
    let others = [
        WaveLeft,
        WaveRotateLeft,
        WaveRight,
        WaveRotateRight,
        RowMirror,
        HalfRowMirror,
        Broadcast15,
        Broadcast31,
        RowShare(0),
        RowShare(15),
        RowXor(1),
        RowXor(12),
    ];
    let masked = |route| {
        [(15, 15), (0b1010, 15), (15, 0b0110)].into_iter().flat_map(move |(rows, banks)| {
            [false, true].map(|zero_fill| Dpp { route, rows, banks, zero_fill })
        })
    };
    let alone = |it: Expr| {
        let moves = quads
            .into_iter()
            .chain(in_rows.clone())
            .chain(others)
            .filter(|&it| groups.config.runs_route(it))
            .flat_map(masked);
        moves
            .map(|dpp| {
                wave(WaveOp::Dpp(dpp), [Leaf::OtherDivergent.typed(Scalar::I32), it.clone()])
            })
            .collect()
    };
    // The back end folds a move into its user if the old value is that operation's identity.
    let folded = |it: Expr| {
        use Op::{Add, And, Max, Min, Multiply, Or, Subtract, Xor};
        let (other, mut all) = (Leaf::OtherDivergent.typed(Scalar::U32), Vec::new());
        for (dpp, old) in masked(RowRight(1)).flat_map(|dpp| [0, 1, -1].map(|old| (dpp, old))) {
            let moved = wave(WaveOp::Dpp(dpp), [Expr::whole(Scalar::I32, old), it.clone()])
                .cast(Scalar::U32);
            all.extend(
                [Add, Subtract, Multiply, And, Or, Xor, Min, Max]
                    .map(|op| moved.clone().with(op, other.clone())),
            );
            all.push(other.clone().with(Subtract, moved));
        }
        all
    };
    vec![row("dpp", &words[..1], alone), row("dpp into its user", &words[..2], folded)]
}

fn collectives(groups: &Groups) -> Rows {
    use Collective::{Broadcast, Down, ExclusiveScan, InclusiveScan, Reduce, Select, Up, Xor};
    let of_language =
        |op| values(groups.types().filter(move |&it| groups.config.language.has_operation(op, it)));
    let mut rows = Rows::new();
    for kind in [Broadcast, Select, Xor, Up, Down] {
        let (op, lanes) = (Op::Collective(kind), lanes(groups));
        let lanes = &lanes[..if kind == Select { 4 } else { 3 }];
        let from_each =
            |it: Expr| lanes.iter().map(|lane| it.clone().with(op, lane.clone())).collect();
        rows.push(row(<&str>::from(kind), &of_language(op), from_each));
    }
    for kind in [Reduce, InclusiveScan, ExclusiveScan] {
        let by_each = |it: Expr| {
            Combiner::VARIANTS
                .iter()
                .map(|&by| Expr::apply(Op::Collective(kind(by)), [it.clone()]))
                .collect()
        };
        let first = kind(Combiner::Add);
        rows.push(row(<&str>::from(first), &of_language(Op::Collective(first)), by_each));
    }
    rows
}
