//! A source as one builder reads it, before any function is chosen.

use std::rc::Rc;

use anyhow::{Context, Result};
use wavesmith_ir::Module;
use wavesmith_ir_text::Entity;
use wavesmith_oracle::source::AuthorChoices;
use wavesmith_toolchain::{Failure, FailureKind, Ir, Lang, RecordLayout};

use super::harness::{Freedom, Harness};
use super::reference::Reference;
use super::run_lines::RunLines;
use super::unit::{Unit, Unoptimised};
use super::{Source, SourceRunner, Unsuitable, spirv};
use crate::Builder;

/// They let messages name lines and parameters, and change no instruction.
const NAMES_AND_LINES: [&str; 2] = ["-gline-tables-only", "-fno-discard-value-names"];
/// Recent releases allow more than their stack can hold.
const NESTING_LIMIT: &str = "-fbracket-depth=256";

/// The unoptimised IR that one builder makes of a source, which says what the source means.
pub struct SourceModule<'a> {
    source: &'a Source,
    builder: &'a Builder,
    /// The error is the crash or hang of the front end.
    unoptimised: Result<Rc<Unoptimised>, Box<Failure>>,
}

/// A runner, or why a function has none.
pub type MaybeRunner<'a> = Result<SourceRunner<'a>, Unsuitable>;
type MaybeUnit = Result<Rc<Unit>, Unsuitable>;

impl<'a> SourceModule<'a> {
    /// Compiles `source` without the optimiser.
    pub fn new(source: &'a Source, builder: &'a Builder) -> Result<Result<Self, Unsuitable>> {
        let Builder { compiler, config, .. } = builder;
        let ir = match unoptimised(source, builder)? {
            Ok(ir) => ir,
            // Only invalid IR makes LLVM complain before any pass has changed it.
            Err(failure) if source.is_ir() || failure.kind == FailureKind::Rejected => {
                return Ok(Err(Unsuitable::refusal(source, failure)));
            }
            Err(failure) => {
                return Ok(Ok(Self { source, builder, unoptimised: Err(failure.into()) }));
            }
        };
        let choices = match source.lang {
            _ if source.is_ir() => AuthorChoices::ALL,
            Lang::Sycl => AuthorChoices::NONE,
            _ => AuthorChoices::of_hip(&compiler.preprocess(&source.text, config)??),
        };
        // The records of a library's header are not the author's to get right.
        let layouts = match source.lang == Lang::Hip && !source.is_ir() {
            true => compiler.record_layouts(&source.text, config)?,
            false => Vec::new(),
        };
        Ok(read(source, builder, ir, choices, layouts).map(|it| Self {
            source,
            builder,
            unoptimised: Ok(it),
        }))
    }

    /// The symbols of the functions to check, with the kernels first. If the front end fails, the
    /// file counts as one function.
    pub fn functions(&self) -> Result<Vec<String>> {
        match &self.unoptimised {
            Ok(it) => self.source.choose_functions(&it.module),
            Err(_) => Ok(vec![self.source.kernel.clone().unwrap_or_default()]),
        }
    }

    /// What the source calls the function with this symbol.
    pub fn source_name(&self, symbol: &str) -> Option<String> {
        self.unoptimised.as_ref().ok().filter(|_| !self.source.is_ir())?.module.source_name(symbol)
    }

    /// The runner of the one function that the source names or has.
    pub(super) fn only_runner(&self) -> Result<MaybeRunner<'a>> {
        let chosen = self.unoptimised.as_ref().map(|it| self.source.choose_function(&it.module));
        match chosen.unwrap_or(Ok(String::new())) {
            Ok(function) => Ok(self.runners(&[function])?.next().expect("one for each function")),
            Err(error) => Ok(Err(Unsuitable::Invalid(error))),
        }
    }

    /// A runner for each of `functions`. They share their builds where they can. Each holds its
    /// launches, so it is made only when its turn comes.
    pub fn runners(
        &self,
        functions: &[String],
    ) -> Result<impl Iterator<Item = MaybeRunner<'a>> + use<'a>> {
        let (source, builder) = (self.source, self.builder);
        let units = match &self.unoptimised {
            Ok(plain) => Vec::from_iter(self.units(plain, functions)?.into_iter().map(Ok)),
            Err(failure) => functions.iter().map(|_| Err(failure.clone())).collect(),
        };
        let each = Vec::from_iter(functions.iter().cloned().zip(units));
        Ok(each.into_iter().map(move |(function, unit)| {
            let reference = match unit {
                Ok(unit) => Ok(Reference::new(source, builder, unit?, function)?),
                Err(failure) => Err(failure),
            };
            Ok(SourceRunner { source, builder, reference })
        }))
    }

    /// The module in which each of `functions` is built.
    fn units(&self, plain: &Rc<Unoptimised>, functions: &[String]) -> Result<Vec<MaybeUnit>> {
        // A kernel of HIP is built by the front end, to which no IR can be added.
        let is_plain = |it: &String| {
            !self.source.is_ir() && plain.module.kernel_names().any(|name| name == it)
        };
        let (kernels, others): (Vec<_>, Vec<_>) = functions.iter().cloned().partition(is_plain);
        let together =
            [self.unit(plain, &kernels, Harness::default())?, self.with_harness(plain, &others)?];
        let unit = |function| match &together[usize::from(!is_plain(function))] {
            Ok(unit) => Ok(Ok(Rc::clone(unit))),
            Err(_) => self.with_harness(plain, std::slice::from_ref(function)),
        };
        functions.iter().map(unit).collect()
    }

    /// The author's own spelling is kept if possible, because older releases can read it too.
    fn with_harness(&self, plain: &Rc<Unoptimised>, functions: &[String]) -> Result<MaybeUnit> {
        let source = self.source;
        let freedom = match RunLines::of(&source.text) {
            _ if !source.is_ir() || source.launch.as_ref().is_some_and(|it| it.has_arguments()) => {
                Freedom::Callers
            }
            Some(_) => Freedom::LitTest,
            None => Freedom::Inputs,
        };
        let own = source.is_ir().then(|| Module::parse(&source.text).ok()).flatten();
        if let Some(own) = own.filter(|it| is_regular(it, &plain.module))
            && let unit @ Ok(_) =
                self.unit(plain, functions, Harness::new(&own, functions, freedom))?
        {
            return Ok(unit);
        }
        self.unit(plain, functions, Harness::new(&plain.module, functions, freedom))
    }

    fn unit(
        &self,
        plain: &Rc<Unoptimised>,
        functions: &[String],
        harness: Harness,
    ) -> Result<MaybeUnit> {
        let Builder { compiler, config, .. } = self.builder;
        let unoptimised =
            match harness.text.as_ref().map(|it| compiler.read_ir(it, config)).transpose()? {
                None => Ok(Rc::clone(plain)),
                Some(Ok(ir)) => {
                    read(self.source, self.builder, ir, plain.choices, plain.layouts.clone())
                }
                Some(Err(failure)) => Err(Unsuitable::Uncallable(failure.headline)),
            };
        Ok(unoptimised.map(|it| Rc::new(Unit::new(it, harness, functions))))
    }
}

/// Whether hand-written IR has the functions of the `printed` module, and no typed pointers.
fn is_regular(own: &Module, printed: &Module) -> bool {
    let has_typed_pointer = |it: &Entity| own.source(&it.header).contains('*');
    own.defined_functions()
        .map(|it| &it.symbol)
        .eq(printed.defined_functions().map(|it| &it.symbol))
        && !own.defined_functions().any(has_typed_pointer)
}

fn read(
    source: &Source,
    builder: &Builder,
    ir: Ir,
    choices: AuthorChoices,
    layouts: Vec<[RecordLayout; 2]>,
) -> Result<Rc<Unoptimised>, Unsuitable> {
    let module = Module::parse(&ir).with_context(|| format!("cannot read the IR of {source}"));
    let module = module.map_err(Unsuitable::Invalid)?.for_release(builder.compiler.version().major);
    Ok(Rc::new(Unoptimised { module, ir, choices, layouts }))
}

fn unoptimised(source: &Source, builder: &Builder) -> Result<Result<Ir, Failure>> {
    let Builder { compiler, config, .. } = builder;
    if source.is_ir() {
        return Ok(compiler.read_ir(&source.text, config)?);
    }
    let mut config = config.clone();
    config.flags.extend(NAMES_AND_LINES.into_iter().chain([NESTING_LIMIT]).map(String::from));
    Ok(compiler.emit_unoptimised_ir(&source.text, &config)?.map(|ir| match config.lang {
        Lang::Sycl => {
            spirv::define_builtins(&ir, builder.target().assumptions().waivers).as_str().into()
        }
        _ => ir,
    }))
}
