//! Records which instructions each atomic is lowered to. A changed default breaks no rule, so no
//! oracle reports it, but it shows as a difference between two of these tables.

mod table;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use strum::VariantArray;
use wavesmith_generator::Capability;
use wavesmith_generator::print::{atomic_name, scope_argument, type_name};
use wavesmith_generator::syntax::{AtomicOp, Family, Order, Scalar, Scope, Update, Yield};
use wavesmith_oracle::Artifacts;
use wavesmith_runner::{Builder, capabilities};
use wavesmith_storage::Stored;
use wavesmith_toolchain::{Lang, Unit};

pub use table::{table, table_of_changes};

/// Crashes come in runs of similar kernels, which are quicker to isolate from a short file.
const KERNELS_PER_FILE: usize = 60;
const UNREADABLE: &str = "unreadable";
const NOT_ACCEPTED: &str = "not accepted";

/// For each atomic, and in it for each configuration, what the atomic becomes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lowering {
    /// An atomic is named as in `add f32 global agent`.
    pub atomics: BTreeMap<String, BTreeMap<String, String>>,
}

/// An atomic that two tables lower differently in one configuration.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Change {
    /// The atomic.
    pub atomic: String,
    /// The configuration.
    pub config: String,
    /// What the first table has, if it has the configuration.
    pub before: Option<String>,
    /// What the second has.
    pub after: String,
}

impl Stored for Lowering {
    const FORMAT: u32 = 1;
    const KIND: &str = "lowering table";
}

impl Lowering {
    /// Each cell's atomic and configuration, and what the atomic becomes there.
    pub fn cells(&self) -> impl Iterator<Item = (&String, &String, String)> {
        let rows = self.atomics.iter();
        rows.flat_map(|(atomic, row)| {
            row.iter().map(move |(config, it)| (atomic, config, it.clone()))
        })
    }

    /// How many of its cells are of machine code that could not be decoded.
    pub fn unreadable_cells(&self) -> usize {
        self.atomics.values().flat_map(BTreeMap::values).filter(|it| *it == UNREADABLE).count()
    }

    /// Compiles every atomic whose name has all of `words` with `builders`, which share a compiler.
    pub fn of(builders: &[Builder], words: &[String]) -> Result<Self> {
        let has = |it: &Sample, word: &str| {
            it.to_string().split(' ').any(|it| it.eq_ignore_ascii_case(word))
        };
        let samples =
            Vec::from_iter(Sample::all().filter(|it| words.iter().all(|word| has(it, word))));
        let mut table = Self::default();
        for builder in builders {
            let accepted = capabilities(&builder.compiler, Lang::Hip, builder.config.host)?;
            let is_accepted =
                |it: &&Sample| accepted.contains(&Capability::atomic(Family::Hip, it.op, it.ty));
            let (possible, refused): (Vec<_>, Vec<_>) = samples.iter().partition(is_accepted);
            let mut insert = |sample: &Sample, cell| {
                let row = table.atomics.entry(sample.to_string()).or_default();
                row.insert(builder.config.to_string(), cell);
            };
            refused.into_iter().for_each(|it| insert(it, NOT_ACCEPTED.into()));
            for file in possible.chunks(KERNELS_PER_FILE) {
                let units: Vec<Unit> =
                    file.iter().enumerate().map(|(at, it)| it.unit(format!("k{at}"))).collect();
                for (sample, built) in file.iter().zip(builder.build_batch(&units)?) {
                    insert(sample, sample.describe(&built));
                }
            }
        }
        Ok(table)
    }

    /// The cells of `newer` that are missing or different in this table.
    pub fn changes_to(&self, newer: &Self) -> Vec<Change> {
        let changes = newer.cells().map(|(atomic, config, after)| {
            let before = self.atomics.get(atomic).and_then(|row| row.get(config)).cloned();
            Change { atomic: atomic.clone(), config: config.clone(), before, after }
        });
        changes.filter(|it| it.before.as_ref() != Some(&it.after)).collect()
    }

    /// Takes every cell of `newer`, and keeps those that it lacks.
    pub fn update(&mut self, newer: Self) {
        for (atomic, row) in newer.atomics {
            self.atomics.entry(atomic).or_default().extend(row);
        }
    }
}

/// What the compiler can tell of a pointer.
#[derive(Clone, Copy, strum::Display, VariantArray)]
#[strum(serialize_all = "lowercase")]
enum Space {
    Global,
    Lds,
    Flat,
}

/// A relaxed `__hip_atomic_*` at a per-lane address, whose result is used.
struct Sample {
    op: AtomicOp,
    ty: Scalar,
    space: Space,
    scope: Scope,
}

impl Sample {
    fn all() -> impl Iterator<Item = Self> {
        use Scalar::{F16, F32, F64, I32, I64, U8, U16, U32, U64};
        let compare = AtomicOp::CompareExchange { weak: false, failure: Order::Relaxed };
        let updates = Update::VARIANTS.iter().map(|&it| AtomicOp::Update(it, Yield::Old));
        let typed = updates.chain([AtomicOp::Load, AtomicOp::Store, compare]).flat_map(|op| {
            // Only these two tell signed integers from unsigned.
            let orders = matches!(op, AtomicOp::Update(Update::Min | Update::Max, _));
            let types = [U8, U16, U32, U64, F16, F32, F64]
                .into_iter()
                .chain([I32, I64].into_iter().filter(move |_| orders));
            types.filter(move |&ty| Family::Hip.supports(op, ty)).map(move |ty| (op, ty))
        });
        let placed =
            typed.flat_map(|(op, ty)| Space::VARIANTS.iter().map(move |&space| (op, ty, space)));
        placed.flat_map(|(op, ty, space)| {
            Scope::VARIANTS.iter().map(move |&scope| Self { op, ty, space, scope })
        })
    }

    /// The kernel touches memory only for the atomic and its result. Its LDS is external and its
    /// flat pointer comes from an integer, so that the optimiser can see through neither.
    fn unit(&self, name: String) -> Unit {
        let ty = type_name(self.ty);
        let base = match self.space {
            Space::Global => "global".into(),
            Space::Lds => format!("lds_{name}"),
            Space::Flat => format!("({ty}*)flat"),
        };
        let builtin = atomic_name(Family::Hip, self.op, self.ty);
        let scope = scope_argument(Family::Hip, self.scope).unwrap_or_default();
        let call =
            |operands| format!("{builtin}({base} + t, {operands}__ATOMIC_RELAXED, {scope});");
        let body = match self.op {
            AtomicOp::Load => format!("out[t] = {}", call("")),
            AtomicOp::Store => call("a, "),
            AtomicOp::Update(..) | AtomicOp::Encoded(..) => format!("out[t] = {}", call("a, ")),
            AtomicOp::CompareExchange { .. } => {
                format!("{} out[t] = a;", call("&a, b, __ATOMIC_RELAXED, "))
            }
        };
        let source = format!(
            "extern __attribute__((shared)) {ty} lds_{name}[];\n\
             extern \"C\" __attribute__((global)) void {name}({ty}* global, long long flat, {ty}* out) {{\n\
             unsigned t = __builtin_amdgcn_workitem_id_x();\n{ty} a = t, b = t + 1;\n{body}\n}}\n"
        );
        Unit { name, source }
    }

    fn describe(&self, built: &Artifacts) -> String {
        let Some(kernel) = built.machine_kernel() else {
            let failure = built.build.failure();
            return failure.map_or(UNREADABLE.into(), |it| format!("fails: {}", it.headline));
        };
        let stems: &[&str] = match self.op {
            AtomicOp::Load => &["global_load", "flat_load", "ds_read"],
            AtomicOp::Store => &["global_store", "flat_store", "ds_write"],
            _ => &["_atomic_", "_rtn_"],
        };
        let name = |site| {
            let opcode = kernel.opcode(site);
            let compares = opcode.contains("cmpswap") || opcode.contains("cmpst");
            // On an update, the first bit only says whether the result is used.
            let shown: &[&str] = match self.op {
                AtomicOp::Load | AtomicOp::Store => &["glc", "sc0", "sc1"],
                _ => &["sc1"],
            };
            let modifiers = kernel.modifiers(site).into_iter().filter(|it| shown.contains(it));
            let is_loop = compares && matches!(self.op, AtomicOp::Update(..));
            let suffix = String::from_iter(
                modifiers.chain(is_loop.then_some("loop")).flat_map(|it| [" ", it]),
            );
            stems.iter().any(|stem| opcode.contains(stem)).then(|| format!("{opcode}{suffix}"))
        };
        let names: BTreeSet<String> = kernel.listing().filter_map(|line| name(line.site)).collect();
        let names = Vec::from_iter(names).join(" or ");
        if names.is_empty() { "no atomic instruction".into() } else { names }
    }
}

impl fmt::Display for Sample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} {} {}", self.op.name(), self.ty, self.space, self.scope)
    }
}
