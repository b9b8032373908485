//! Measures which of its own blocks the compiler runs for each batch.

use std::ops::Range;
use std::sync::{Arc, PoisonError, RwLock};

use anyhow::Result;
use wavesmith_report::summary::{BlockCoverage, BlockSet};
use wavesmith_runner::{Aim, Builder, Matrix, enclosed_name};
use wavesmith_toolchain::{BlockId, BlockMap, Function, Lang, NewBlock, PassManagers, Recorder};

/// What a campaign does with the compiler's coverage.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum CoverageMode {
    /// The compiler is not traced.
    Off,
    /// The blocks that it reaches are counted.
    Measure,
    /// The kernels that reach new blocks are also mutated.
    Guide,
}

/// The blocks that are watched in one compiler of the matrix.
pub(crate) struct Meter {
    compiler: String,
    map: Arc<BlockMap>,
    managers: Option<Arc<PassManagers>>,
    /// The blocks that need no breakpoint any more.
    reached: RwLock<BlockSet>,
}

/// A block that was new when a batch started, and the index of the kernel that reached it first.
pub(crate) type Reached = (BlockId, Option<u64>);

impl Meter {
    /// Watches `aim`, or else the AMDGPU back end, in the last compiler of `matrix`. If that cannot be
    /// done there is none. What it leaves out, and why, is added to `caveats`. It finds out which
    /// kernel reaches a block only if it `attributes`.
    pub fn new(
        matrix: &Matrix,
        aim: Option<&Aim>,
        attributes: bool,
        caveats: &mut Vec<String>,
    ) -> Result<Option<Self>> {
        let Some(compiler) = matrix.compilers().last() else { return Ok(None) };
        let name = compiler.name();
        let is_traced = |&it: &Lang| it != Lang::Sycl && compiler.supports(it);
        let symbols = match matrix.axes().langs.iter().any(is_traced) {
            true => compiler.traceable_symbols()?.map_err(|it| it.to_string()),
            false => Err("only builds of HIP can be traced".into()),
        };
        let symbols = match symbols {
            Ok(symbols) => symbols,
            Err(reason) => {
                caveats.push(format!("The coverage of {name} was not measured, because {reason}."));
                return Ok(None);
            }
        };
        let map = match aim.map(|it| it.resolve(&symbols)).transpose()? {
            Some(aimed) => {
                caveats.extend(aimed.caveats);
                BlockMap::new(symbols, |it| aimed.entries.contains(&it.entry))
            }
            None => BlockMap::new(symbols, Function::is_in_back_end),
        };
        let managers = attributes.then(|| PassManagers::of(&map)).flatten().map(Arc::new);
        Ok(Some(Self {
            compiler: name.into(),
            map: map.into(),
            managers,
            reached: RwLock::default(),
        }))
    }

    /// Whether it can tell which kernel reaches a block.
    pub fn attributes(&self) -> bool {
        self.managers.is_some()
    }

    /// Its functions, with nothing reached.
    pub fn empty_coverage(&self) -> BlockCoverage {
        BlockCoverage::new(&self.compiler, &self.map)
    }

    /// Stops watching the blocks that are `reached`.
    pub fn set_reached(&self, reached: &BlockSet) {
        self.reached.write().unwrap_or_else(PoisonError::into_inner).clone_from(reached);
    }
}

/// The recording of one batch, which does nothing if there is no [`Meter`].
#[derive(Default)]
pub(crate) struct Recording<'a>(Option<(&'a str, Arc<Recorder>)>);

impl<'a> Recording<'a> {
    pub fn start(meter: Option<&'a Meter>) -> Self {
        Self(meter.map(|it| {
            let reached = it.reached.read().unwrap_or_else(PoisonError::into_inner);
            let recorder =
                Recorder::new(it.map.clone(), |it| reached.contains(it), it.managers.clone());
            (&*it.compiler, recorder.into())
        }))
    }

    /// Has those of `builders` report here whose compiler is watched.
    pub fn attach(&self, builders: &mut [Builder]) {
        let Some((name, recorder)) = &self.0 else { return };
        for it in builders
            .iter_mut()
            .filter(|it| it.compiler.name() == *name && it.config.lang != Lang::Sycl)
        {
            it.compiler = it.compiler.recorded_by(recorder.clone());
        }
    }

    /// What the kernels with these `indices` have reached.
    pub fn finish(self, indices: Range<u64>) -> Vec<Reached> {
        let reached = self.0.map(|it| it.1.take_reached()).unwrap_or_default();
        let by_function = reached.chunk_by(|a, b| a.compiling == b.compiling);
        let attributed = by_function.flat_map(|blocks| {
            let function = blocks[0].compiling.as_deref().unwrap_or_default();
            let kernel = indices.clone().find(|&it| belongs_to(function, it));
            blocks.iter().map(move |&NewBlock { block, .. }| (block, kernel))
        });
        attributed.collect()
    }
}

/// Whether `function` is the kernel at `index`, or is mangled as a member of its namespace.
fn belongs_to(function: &str, index: u64) -> bool {
    let name = enclosed_name(index);
    function == name || function.starts_with(&format!("_ZN{}{name}", name.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_helper_belongs_to_the_kernel_whose_namespace_it_is_in() {
        let owners = |function| Vec::from_iter((0..200).filter(|&it| belongs_to(function, it)));
        assert_eq!(owners("k16"), [16]);
        assert_eq!(owners("_ZN2k16helperEv"), [1]);
        assert_eq!(owners("_ZN3k16L2f0Ev"), [16]);
        assert!(owners("barrier").is_empty());
    }
}
