//! Skips the back end for a kernel that it has compiled before. The host and the mode of atomics are
//! options of the front end alone. The mode leaves the IR of most kernels as it was, and so may the
//! host at -O0, where neither has type-based alias information. Such kernels are cut out of the
//! module before the back end gets it.

use std::collections::HashMap;
use std::sync::Arc;

use wavesmith_ir_text::ModuleText;

use crate::batch::{build_all, joined};
use crate::closure::closure;
use crate::ir::without;
use crate::{Build, Compiler, Config, Error, Lang, Pipeline, Step, Unit};

/// The code objects so far, under all that a kernel's machine code depends on.
#[derive(Debug, Default)]
pub struct BuildCache(HashMap<BackEnd, Objects>);

#[derive(Debug, PartialEq, Eq, Hash)]
struct BackEnd {
    fingerprint: String,
    pipeline: Pipeline,
    arguments: Vec<String>,
}

/// A code object that holds each kernel, by the kernel's [`closure`].
type Objects = HashMap<String, Arc<[u8]>>;

impl BuildCache {
    /// [`Compiler::compile_batch`]. The front end sees every unit, and the back end only those whose
    /// IR is new to it.
    pub fn compile_batch(
        &mut self,
        compiler: &Compiler,
        units: &[Unit],
        config: &Config,
    ) -> Result<Vec<Build>, Error> {
        // The jobs of SYCL's second step are planned from every option of the first.
        if config.lang == Lang::Sycl || units.is_empty() {
            return compiler.compile_batch(units, config);
        }
        let (fingerprint, arguments) =
            (compiler.fingerprint().into(), compiler.arguments(Step::BackEnd, config, &[]));
        let objects = self
            .0
            .entry(BackEnd { fingerprint, pipeline: config.pipeline, arguments })
            .or_default();
        let ir = compiler.emit_ir(&joined(units), config)?;
        let module = ModuleText::parse(ir.as_deref().unwrap_or_default()).unwrap_or_default();
        let closures: Vec<Option<String>> =
            units.iter().map(|it| closure(&module, &it.name)).collect();
        let reused: Vec<_> = closures.iter().map(|it| objects.get(it.as_ref()?).cloned()).collect();

        let (old, new): (Vec<_>, Vec<_>) =
            units.iter().zip(&reused).partition(|(_, object)| object.is_some());
        let old = Vec::from_iter(old.into_iter().map(|(unit, _)| unit.name.as_str()));
        let new = Vec::from_iter(new.into_iter().map(|(unit, _)| unit.clone()));
        let all_new = joined(&new);
        let compile = |source: &str| match &ir {
            _ if source != all_new => compiler.compile(source, config),
            Ok(_) if !old.is_empty() => {
                let rest = without(&module, &old);
                match compiler.emit_object(&rest, config)? {
                    Ok(object) => Ok(Build { ir: ir.clone(), object: Some(Ok(object.into())) }),
                    // Our cutting cannot be the cause of a failure that does not repeat.
                    Err(failure)
                        if !failure.hit_limit() && compiler.emit_object(&rest, config)?.is_ok() =>
                    {
                        Ok(Build { ir: ir.clone(), object: Some(Err(failure)) })
                    }
                    // Any other must be one that the compiler's own output gives.
                    Err(_) => compiler.compile(source, config),
                }
            }
            _ => compiler.finish_build(ir.clone(), config),
        };
        let mut built = build_all(&new, compile)?.into_iter();
        let settle = |(closure, reused): (Option<String>, Option<Arc<[u8]>>)| {
            if reused.is_some() {
                return Some(Build { ir: ir.clone(), object: reused.map(Ok) });
            }
            let build = built.next()?;
            objects.extend(closure.zip(build.object.clone().and_then(Result::ok)));
            Some(build)
        };
        Ok(closures.into_iter().zip(reused).filter_map(settle).collect())
    }
}
