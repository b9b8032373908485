//! Tries an expression on many values of its variables, to find those on which it is defined.

use wavesmith_device::{Device, LaneMask, WaveId, Word};
use wavesmith_generator::syntax::{DataModel, Expr, Variable};
use wavesmith_generator::{Input, Kernel};
use wavesmith_gpu::MAX_LANES;

use super::{Executor, Program, TreeWave};
use crate::Conditions;
use crate::layout::{Layout, launch};

/// Whether `expr` is defined on each of `rows`, which have the bits of each part of each of
/// `variables`. It must not access memory or depend on the host.
pub fn is_defined(expr: &Expr, variables: &[Variable], rows: &[Vec<u64>]) -> Vec<bool> {
    let (kernel, model) = (Kernel::default(), DataModel::Lp64);
    let (generation, waivers, atomic_attribute, fast_math, flushes) = Default::default();
    let conditions =
        Conditions { model, generation, waivers, atomic_attribute, fast_math, flushes };
    let input = Input::candidate(&kernel, 0);
    let mut device = Device::new(&launch(&kernel, &input, conditions), 0);
    let program =
        Program::new(&kernel, conditions, Layout::new(&kernel, &input, model, device.bindings()));
    let mut wave = TreeWave::new(&program, WaveId { group: 0, index: 0 }, LaneMask::ALL);
    let mut executor = wave.on(&mut device);
    rows.chunks(MAX_LANES).flat_map(|it| executor.defined_lanes(expr, variables, it)).collect()
}

impl Executor<'_, '_> {
    fn defined_lanes(
        &mut self,
        expr: &Expr,
        variables: &[Variable],
        rows: &[Vec<u64>],
    ) -> Vec<bool> {
        let mut column = 0;
        for &variable in variables {
            for part in self.variables.parts(variable) {
                part.iter_mut().zip(rows).for_each(|(lane, row)| *lane = Word::exact(row[column]));
                column += 1;
            }
        }
        let mut holds = |lanes| self.evaluate_parts(expr, lanes).is_ok();
        let in_all = holds(LaneMask::ALL.filter(|lane| lane < rows.len()));
        (0..rows.len()).map(|lane| in_all || holds(LaneMask::only(lane))).collect()
    }
}
