//! Tells the failures that an author has caused from a compiler's. A generated kernel always fits
//! its target and defines all that it uses. One that someone wrote may not, and then the compiler
//! is right to fail, however rudely it does so.

use std::collections::{BTreeSet, HashSet};

use anyhow::Result;
use strum::VariantArray;
use wavesmith_ir::{Function, KernelError};
use wavesmith_isa::{CodeObject, LoadError};
use wavesmith_oracle::source::AuthorChoices;
use wavesmith_oracle::{Artifacts, Oracle, Stage, Subject, Unchecked, Verdict};
use wavesmith_toolchain::{Failure, FailureKind, Step};

use super::reference::Reference;
use crate::Builder;

/// What the back end says when a kernel asks for what its target does not have.
const BEYOND_TARGET: [&str; 7] = [
    "attribute",
    "exceeds limit",
    "unsupported",
    "not supported",
    "requires more registers",
    "requires target feature",
    "needs target feature",
];
/// What it says of code that it has made itself, whatever the input.
const OWN_CODE: [&str; 2] = ["illegal", "invalid operand"];
const OUT_OF_REGISTERS: [&str; 2] = ["ran out of registers", "could not find temporary"];
/// The back end's own passes insert these intrinsics, and it expects them nowhere else.
const INTERNAL: [&str; 6] = [
    "llvm.amdgcn.if.",
    "llvm.amdgcn.else.",
    "llvm.amdgcn.loop.",
    "llvm.amdgcn.end.cf.",
    "llvm.amdgcn.unreachable",
    "llvm.amdgcn.lds.kernel.id",
];
/// Each of the intrinsics under these names is for some processors only.
const TARGETS: [&str; 8] = ["amdgcn", "r600", "nvvm", "spv", "x86", "aarch64", "arm", "riscv"];
/// These become calls into a C library, unless the processor has an instruction for their type.
const LIBRARY_FUNCTIONS: [&str; 20] = [
    "sin", "cos", "tan", "asin", "acos", "atan", "atan2", "sinh", "cosh", "tanh", "sincos",
    "sincospi", "pow", "powi", "exp", "exp2", "exp10", "log", "log2", "log10",
];
/// With one of these, LLVM may drop a function that nothing calls.
const DISCARDABLE: [&str; 5] =
    ["private", "internal", "linkonce", "linkonce_odr", "available_externally"];

/// The unoptimised IR of a kernel, as evidence of what its author wrote.
pub(super) struct Author<'a> {
    pub reference: &'a Reference,
    pub builder: &'a Builder,
}

impl Author<'_> {
    /// Turns each failure in `verdict` that the author has caused into a check that was not made.
    pub fn take_blame(&self, verdict: &mut Verdict, artifacts: &Artifacts) -> Result<()> {
        let has_run = verdict.has_checked(Oracle::Value, Stage::Ir);
        let is_ir = self.reference.unit.unoptimised.choices == AuthorChoices::ALL;
        for symptom in std::mem::take(&mut verdict.symptoms) {
            let is_named = |symbol: &str| match symbol.parse::<u32>() {
                Ok(_) => symptom.detail.contains("`__unnamed_"),
                Err(_) => symptom.detail.contains(&format!("`{symbol}`")),
            };
            let mistake = match artifacts.build.failure() {
                _ if is_ir && symptom.oracle == Oracle::Value && symptom.stage == Stage::Isa => {
                    self.dropped_function()?
                }
                _ if symptom.oracle != Oracle::Crash => None,
                Some(failure) if symptom.evidence.stderr.is_some() => self.cause_of(failure)?,
                _ if symptom.subject == Subject::NoKernel => self.dropped_kernel()?,
                _ if symptom.subject == Subject::UndefinedSymbol => self
                    .undefined_symbol(is_named)
                    .or_else(|| self.empty_function(is_named, has_run))
                    // LLVM turns a call of `printf`, for one, into others of the same library.
                    .or_else(|| self.undefined_symbol(|it| self.calls_library_function(it))),
                _ => None,
            };
            match mistake {
                Some(reason) => verdict.unchecked.push(Unchecked::new(Oracle::VARIANTS, reason)),
                None => verdict.symptoms.push(symptom),
            }
        }
        Ok(())
    }

    fn cause_of(&self, failure: &Failure) -> Result<Option<String>> {
        let headline = failure.headline.to_lowercase();
        let is_refusal = failure.kind == FailureKind::Rejected;
        if is_refusal && BEYOND_TARGET.iter().any(|it| headline.contains(it)) {
            return Ok(Some(failure.to_string()));
        }
        if is_refusal && headline.starts_with("undefined") && headline.contains("symbol") {
            // The linker demangles what it prints.
            return Ok(
                self.undefined_symbol(|it| it.starts_with("_Z") || failure.stderr.contains(it))
            );
        }
        if failure.step == Step::FrontEnd || failure.hit_limit() {
            return Ok(None);
        }
        // It may be another function of the file that fails.
        let mut functions = self.reference.functions();
        let failing = failure.function.iter();
        functions.extend(failing.flat_map(|it| self.reference.module().reached_from(it)));
        if let Some(internal) =
            functions.iter().find(|it| INTERNAL.iter().any(|name| it.name.starts_with(name)))
        {
            return Ok(Some(format!(
                "{failure} (only the back end itself may call {})",
                internal.name
            )));
        }
        if OUT_OF_REGISTERS.iter().any(|it| headline.contains(it))
            && functions.iter().any(limits_registers)
        {
            return Ok(Some(format!("{failure} (its assembly or attributes may leave too few)")));
        }
        let is_deliberate = (is_refusal || failure.stderr.contains("error in backend"))
            && !OWN_CODE.iter().any(|it| headline.starts_with(it));
        let unknown = || self.unknown_construct().filter(|_| is_deliberate);
        let reason = |it| format!("{failure} (the kernel may be invalid: unsupported {it})");
        Ok(self.unbuildable_call(&functions)?.or_else(|| unknown().map(reason)))
    }

    /// Something that the interpreter does not know, and so cannot vouch for. An intrinsic that
    /// is tried alone does not count.
    fn unknown_construct(&self) -> Option<String> {
        match self.reference.kernel() {
            Ok(kernel) => kernel
                .unsupported()
                .find(|it| !it.strip_prefix("intrinsic ").is_some_and(may_be_missing))
                .map(Into::into),
            Err(KernelError::Unsupported { construct, .. }) => Some(construct),
            Err(_) => None,
        }
    }

    /// A symbol for which `is_meant` holds and that the source only declares. Those of SYCL's
    /// builtins are for the compiler to define.
    fn undefined_symbol(&self, is_meant: impl Fn(&str) -> bool) -> Option<String> {
        let symbols = self.reference.module().undefined_symbols();
        let symbol = symbols.iter().find(|it| is_meant(it) && !it.contains("__spirv_"))?;
        Some(format!("the source declares `{symbol}` and does not define it"))
    }

    fn calls_library_function(&self, symbol: &str) -> bool {
        !symbol.starts_with("llvm.")
            && self.reference.functions().iter().any(|it| it.symbol == symbol)
    }

    /// A function with undefined behaviour on every path may become no instruction at all, and then
    /// its symbol leads nowhere. A kernel whose IR `has_run` is not one of those.
    fn empty_function(&self, is_meant: impl Fn(&str) -> bool, has_run: bool) -> Option<String> {
        let mut functions = self.reference.functions().into_iter().skip(has_run.into());
        let symbol = functions.find(|it| it.is_defined && is_meant(it.symbol))?.symbol;
        Some(format!("`{symbol}` became no code, as it may if its behaviour is undefined"))
    }

    /// Why LLVM may leave the kernel out: for its linkage, or for its features.
    fn dropped_kernel(&self) -> Result<Option<String>> {
        let kernel = &self.reference.functions()[0];
        match kernel.header.split(' ').nth(1).filter(|it| DISCARDABLE.contains(it)) {
            Some(it) => Ok(Some(format!("the kernel has {it} linkage, so LLVM may drop it"))),
            None => self.dropped_function(),
        }
    }

    /// A function with features for which LLVM leaves out an empty kernel too.
    fn dropped_function(&self) -> Result<Option<String>> {
        let Builder { compiler, config, .. } = self.builder;
        for features in
            BTreeSet::from_iter(self.reference.functions().iter().filter_map(features_of))
        {
            let empty = format!("define amdgpu_kernel void @k() {features} {{\n  ret void\n}}\n");
            let object = compiler.emit_object(&empty.as_str().into(), config)?.unwrap_or_default();
            let is_dropped = CodeObject::load(&object)
                .is_ok_and(|it| matches!(it.kernel("k"), Err(LoadError::NoSuchKernel(_))));
            if is_dropped {
                return Ok(Some(format!("{} lacks a function's {features}", config.arch)));
            }
        }
        Ok(None)
    }

    /// An intrinsic or inline assembly that the back end cannot build even in a function that does
    /// nothing else. LLVM has no list of what each GPU has, and fails on the rest in many ways.
    fn unbuildable_call(&self, functions: &[Function]) -> Result<Option<String>> {
        let Builder { compiler, config, .. } = self.builder;
        let mut tried = HashSet::new();
        for function in functions {
            let features = features_of(function).unwrap_or_default();
            let intrinsics = function.calls.iter().filter(|it| may_be_missing(it.callee));
            let assembly = function.assembly.iter().map(|it| (it, "the inline assembly"));
            for (call, name) in intrinsics.map(|it| (it, it.callee)).chain(assembly) {
                let probe = call.in_function_of_its_own(&features);
                if tried.insert(probe.clone())
                    && let Err(failure) = compiler.emit_object(&probe.as_str().into(), config)?
                    && failure.kind != FailureKind::InvalidIr
                    && !failure.hit_limit()
                {
                    let (arch, said) = (config.arch, failure.headline);
                    return Ok(Some(format!("{name} cannot be built for {arch} ({said})")));
                }
            }
        }
        Ok(None)
    }
}

fn limits_registers(function: &Function) -> bool {
    let limits = ["amdgpu-num-vgpr", "amdgpu-num-sgpr", "amdgpu-agpr-alloc"];
    !function.assembly.is_empty() || limits.iter().any(|it| function.has_attribute(it))
}

/// Its `target-features`, as an attribute.
fn features_of(function: &Function) -> Option<String> {
    Some(format!(r#""target-features"="{}""#, function.attributes.value("target-features")?))
}

fn may_be_missing(callee: &str) -> bool {
    let first = callee.strip_prefix("llvm.").and_then(|it| it.split('.').next());
    first.is_some_and(|it| TARGETS.contains(&it) || LIBRARY_FUNCTIONS.contains(&it))
}
