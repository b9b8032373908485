//! A compiler's outputs for one kernel. Kernels that share a file share one parse of it.

use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use wavesmith_device::Site;
use wavesmith_ir::{KernelError, Module, ParseError};
use wavesmith_isa::{CodeObject, LoadError};
use wavesmith_toolchain::Build;

use crate::{Mark, Stage, Symptom};

/// What a compiler made of one kernel.
#[derive(Clone)]
pub struct Artifacts {
    /// The kernel's symbol.
    pub name: String,
    /// The outputs, before parsing.
    pub build: Build,
    pub(crate) module: Option<Rc<Result<Module, ParseError>>>,
    pub(crate) object: Option<Rc<Result<CodeObject, LoadError>>>,
}

/// Artifacts with the kernel ready to execute, for each output that could be read.
pub(crate) struct Prepared<'a> {
    pub artifacts: &'a Artifacts,
    pub ir: Option<Result<wavesmith_ir::Kernel<'a>, KernelError>>,
    pub machine: Option<Result<wavesmith_isa::Kernel<'a>, LoadError>>,
}

/// A line of IR or machine code, for a report.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ListingLine {
    /// The line.
    pub text: String,
    /// Whether the symptom points at it.
    pub marked: bool,
}

impl Artifacts {
    /// Reads the outputs for the kernel `name`.
    pub fn new(name: &str, build: Build) -> Self {
        Self::of_batch([(name.to_owned(), build)]).swap_remove(0)
    }

    /// Reads the outputs for each named kernel.
    pub fn of_batch(builds: impl IntoIterator<Item = (String, Build)>) -> Vec<Self> {
        // The results keep every build alive, so no address is reused.
        let (mut modules, mut objects) = (HashMap::new(), HashMap::new());
        let read = |(name, build): (String, Build)| {
            let module = build.ir.as_ref().ok().map(|text| {
                let shared = modules.entry(text.as_ptr());
                Rc::clone(shared.or_insert_with(|| Rc::new(Module::parse(text))))
            });
            let object = build.object.as_ref().and_then(|it| it.as_ref().ok()).map(|bytes| {
                let shared = objects.entry(Arc::as_ptr(bytes));
                Rc::clone(shared.or_insert_with(|| Rc::new(CodeObject::load(bytes))))
            });
            Self { name, build, module, object }
        };
        builds.into_iter().map(read).collect()
    }

    /// The same outputs, for another kernel of their module.
    #[must_use]
    pub fn of_kernel(&self, name: &str) -> Self {
        Self { name: name.into(), ..self.clone() }
    }

    pub(crate) fn prepared(&self) -> Prepared<'_> {
        let module = self.module.as_deref().and_then(|it| it.as_ref().ok());
        let object = self.object.as_deref().map(|it| it.as_ref().map_err(LoadError::clone));
        Prepared {
            artifacts: self,
            ir: module.map(|it| it.kernel(&self.name)),
            machine: object.map(|it| it?.kernel(&self.name)),
        }
    }

    /// The kernel's IR, if it can be executed.
    pub fn ir_kernel(&self) -> Option<wavesmith_ir::Kernel<'_>> {
        self.module.as_deref()?.as_ref().ok()?.kernel(&self.name).ok()
    }

    /// The kernel's machine code, if it can be executed.
    pub fn machine_kernel(&self) -> Option<wavesmith_isa::Kernel<'_>> {
        self.object.as_deref()?.as_ref().ok()?.kernel(&self.name).ok()
    }

    /// The output of `stage`, with the lines that `symptom` points at marked. It is empty if the
    /// compiler did not get that far.
    pub fn listing(&self, stage: Stage, symptom: &Symptom) -> Vec<ListingLine> {
        self.marked_listing(
            stage,
            if symptom.stage == stage { &symptom.evidence.marks } else { &[] },
        )
    }

    /// The output of `stage`, with no lines marked.
    pub fn plain_listing(&self, stage: Stage) -> Vec<ListingLine> {
        self.marked_listing(stage, &[])
    }

    /// The output of `stage`, with `marks` marked. A stored mark may come from another build, so a
    /// site that this build lacks is ignored.
    pub fn marked_listing(&self, stage: Stage, marks: &[Mark]) -> Vec<ListingLine> {
        match stage {
            Stage::Ir => self.ir_listing(marks),
            Stage::Isa => self.machine_listing(marks),
        }
    }

    fn ir_listing(&self, marks: &[Mark]) -> Vec<ListingLine> {
        let (Ok(text), kernel) = (&self.build.ir, self.ir_kernel()) else { return Vec::new() };
        let functions = self.module.iter().flat_map(|it| it.iter()).flat_map(Module::functions);
        let headers: HashMap<&str, usize> = functions.map(|it| (it.name, it.line)).collect();
        let line_of = |mark: &Mark| match mark {
            &Mark::Site(site) => {
                let kernel = kernel.as_ref().filter(|it| (site as usize) < it.site_count())?;
                Some(kernel.line(Site(site)))
            }
            Mark::Function(name) => headers.get(name.as_str()).copied(),
            Mark::Line(line) => Some(*line),
        };
        let marked: Vec<usize> = marks.iter().filter_map(line_of).collect();
        let line = |(text, number): (&str, _)| ListingLine {
            text: text.into(),
            marked: marked.contains(&number),
        };
        text.lines().zip(1..).map(line).collect()
    }

    fn machine_listing(&self, marks: &[Mark]) -> Vec<ListingLine> {
        let Some(kernel) = self.machine_kernel() else { return Vec::new() };
        let (mut lines, labels) = (Vec::new(), kernel.labels());
        for line in kernel.listing() {
            let function = (line.offset == 0).then_some(line.function);
            for label in function.into_iter().chain(labels.get(&line.site).map(String::as_str)) {
                lines.push(ListingLine { text: format!("{label}:"), marked: false });
            }
            let marked = marks.contains(&Mark::Site(line.site.0));
            let text = format!("  {:04x}  {}", line.offset, kernel.text(line.site));
            lines.push(ListingLine { text, marked });
        }
        lines
    }
}
