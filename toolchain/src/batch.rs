//! Builds many kernels in few runs of the compiler, and isolates those that fail.
//!
//! A group that fails is cut into pieces, around the kernel that the failure names or else in
//! half, until each culprit has failed alone. Every failed attempt is wasted work, so the groups
//! shrink as culprits prove common, down to single kernels.

use std::ops::Range;
use std::sync::Arc;

use crate::{Compiler, Config, Error, Failure, Ir, Result, Step};

/// One self-contained kernel, whose text may be joined to that of others.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unit {
    /// The kernel's symbol. In HIP, the mangled names of its helpers also contain it.
    pub name: String,
    /// Its source.
    pub source: String,
}

/// The result of building a [`Unit`]. Units that were compiled together share the same allocations.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Build {
    /// The IR module that holds the kernel.
    pub ir: Result<Ir, Failure>,
    /// The code object that holds it, or `None` when there is no IR.
    pub object: Option<Result<Arc<[u8]>, Failure>>,
}

impl Build {
    /// The failure of either step.
    pub fn failure(&self) -> Option<&Failure> {
        self.ir.as_ref().err().or_else(|| self.object.as_ref()?.as_ref().err())
    }
}

impl Compiler {
    /// Runs both steps on one source.
    pub fn compile(&self, source: &str, config: &Config) -> Result<Build> {
        self.finish_build(self.emit_ir(source, config)?, config)
    }

    /// Runs the second step on the outcome of a first.
    pub fn finish_build(&self, ir: Result<Ir, Failure>, config: &Config) -> Result<Build> {
        let object = match &ir {
            Ok(ir) => Some(self.emit_object(ir, config)?.map(Arc::from)),
            Err(_) => None,
        };
        Ok(Build { ir, object })
    }

    /// Builds each unit, in order. A unit's failure is one that it shows alone, unless
    /// [`Failure::batch`] says otherwise.
    pub fn compile_batch(&self, units: &[Unit], config: &Config) -> Result<Vec<Build>> {
        build_all(units, |source| self.compile(source, config))
    }

    /// [`Compiler::compile_batch`], with the first step alone.
    pub fn emit_ir_batch(&self, units: &[Unit], config: &Config) -> Result<Vec<Build>> {
        build_all(units, |source| Ok(Build { ir: self.emit_ir(source, config)?, object: None }))
    }
}

/// The source of a file that holds `units`.
pub(crate) fn joined<'a>(units: impl IntoIterator<Item = &'a Unit>) -> String {
    units.into_iter().map(|it| &*it.source).collect::<Vec<_>>().join("\n")
}

pub(crate) fn build_all(
    units: &[Unit],
    compile: impl FnMut(&str) -> Result<Build>,
) -> Result<Vec<Build>> {
    let mut batch = Batch { units, compile, builds: Vec::with_capacity(units.len()) };
    batch.build_up_to(units.len())?;
    Ok(batch.builds)
}

/// Builds the units from first to last: `builds` holds the results so far.
struct Batch<'a, F> {
    units: &'a [Unit],
    compile: F,
    builds: Vec<Build>,
}

impl<F: FnMut(&str) -> Result<Build, Error>> Batch<'_, F> {
    /// Builds the units before `end`, in groups of a size that is likely to build.
    fn build_up_to(&mut self, end: usize) -> Result<()> {
        while self.builds.len() < end {
            let done = self.builds.len();
            let size = match self.builds.iter().filter_map(Build::failure).count() {
                // One culprit says little about how common they are.
                0 | 1 => end,
                culprits => (done / culprits / 2).max(1),
            };
            self.build_group_up_to(end.min(done + size))?;
        }
        Ok(())
    }

    /// Builds the units before `end`, trying them first as one group.
    fn build_group_up_to(&mut self, end: usize) -> Result<()> {
        let group = self.builds.len()..end;
        if group.is_empty() {
            return Ok(());
        }
        let members = Vec::from_iter(group.clone());
        let build = self.compile_together(&members)?;
        let Some(failure) = build.failure().filter(|_| group.len() > 1) else {
            self.builds.resize(end, build);
            return Ok(());
        };
        match self.suspect(&members, failure) {
            Some(suspect) => {
                self.build_group_up_to(suspect)?;
                self.build_group_up_to(suspect + 1)?;
            }
            // Halving would run into the limit once more at every level.
            None if failure.hit_limit() => {
                group.clone().try_for_each(|unit| self.build_group_up_to(unit + 1))?;
            }
            None => self.build_group_up_to(group.start.midpoint(end))?,
        }
        self.build_up_to(end)?;
        self.keep_group_failure(failure, group)
    }

    /// Keeps the failure of a group when none of its members fails that way alone, even if the
    /// failure never repeats.
    fn keep_group_failure(&mut self, failure: &Failure, group: Range<usize>) -> Result<()> {
        let mut failures = self.builds[group.clone()].iter().filter_map(Build::failure);
        if failure.hit_limit() || failures.any(|own| own.headline == failure.headline) {
            return Ok(());
        }
        let all = Vec::from_iter(group);
        let mut members = all.clone();
        members.retain(|&it| self.builds[it].failure().is_none());
        let Some(mut failure) = self.joint_failure(&members)? else {
            // A member that fails alone may fail differently in a group, but then that repeats.
            let is_explained = members.is_empty()
                || members != all
                    && self.joint_failure(&all)?.is_some_and(|it| it.headline == failure.headline);
            if !is_explained {
                self.blame_one_of(&members, &all, failure.clone());
            }
            return Ok(());
        };
        for unit in members.clone() {
            let others: Vec<usize> = members.iter().copied().filter(|&m| m != unit).collect();
            if let Some(smaller) = self.joint_failure(&others)?
                && smaller.headline == failure.headline
            {
                (members, failure) = (others, smaller);
            }
        }
        self.blame_one_of(&members, &members, failure);
        Ok(())
    }

    /// Gives one of `members` a failure that needs the whole of `batch` to reproduce.
    fn blame_one_of(&mut self, members: &[usize], batch: &[usize], mut failure: Failure) {
        failure.batch = Some(self.source(batch));
        let blamed = self.suspect(members, &failure).unwrap_or(members[0]);
        let build = &mut self.builds[blamed];
        match failure.step {
            Step::FrontEnd => *build = Build { ir: Err(failure), object: None },
            Step::BackEnd => build.object = Some(Err(failure)),
        }
    }

    /// How several units that each build fail together, if they do.
    fn joint_failure(&mut self, members: &[usize]) -> Result<Option<Failure>> {
        if members.len() < 2 {
            return Ok(None);
        }
        Ok(self.compile_together(members)?.failure().filter(|f| !f.hit_limit()).cloned())
    }

    fn compile_together(&mut self, members: &[usize]) -> Result<Build> {
        let source = self.source(members);
        (self.compile)(&source)
    }

    fn source(&self, members: &[usize]) -> String {
        joined(members.iter().map(|&unit| &self.units[unit]))
    }

    /// The member that `failure` points at. A wrong guess only costs time.
    fn suspect(&self, members: &[usize], failure: &Failure) -> Option<usize> {
        let mut members = members.iter().copied();
        if let (Step::FrontEnd, Some(line)) = (failure.step, failure.line) {
            let mut last_line = 0;
            return members.find(|&unit| {
                last_line += self.units[unit].source.split('\n').count();
                line <= last_line
            });
        }
        let function = failure.function.as_ref()?;
        // `_ZN2k16helperEv` contains both `k1` and `k16`; the length before a name tells which.
        members.filter(|&unit| function.contains(&self.units[unit].name)).max_by_key(|&unit| {
            let name = &self.units[unit].name;
            (function.contains(&format!("{}{name}", name.len())), name.len())
        })
    }
}

#[cfg(test)]
mod tests;
