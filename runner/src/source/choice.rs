//! Finds the functions of a module that the user means.

use anyhow::{Result, bail, ensure};
use wavesmith_ir::{Header, Module};
use wavesmith_ir_text::Entity;
use wavesmith_toolchain::Lang;

use super::Source;

impl Source {
    /// The symbols of the functions to check, with the kernels first. Unless the user has named one or
    /// given its arguments, those are all that are the author's own.
    pub(super) fn choose_functions(&self, module: &Module) -> Result<Vec<String>> {
        if self.kernel.is_some() || self.launch.as_ref().is_some_and(|it| it.has_arguments()) {
            return Ok(vec![self.choose_function(module)?]);
        }
        let (kernels, others) = self.candidates(module)?;
        Ok(kernels.into_iter().chain(others).map(Into::into).collect())
    }

    /// The symbol of the function that the user named: by its symbol, or as the source does, with or
    /// without template arguments. With no name, it is the only kernel, or else the only function.
    pub(super) fn choose_function(&self, module: &Module) -> Result<String> {
        let wanted = self.kernel.as_deref();
        let spelling = |symbol: &str| module.source_name(symbol).unwrap_or_else(|| symbol.into());
        let answers = |symbol: &&str| {
            let name = spelling(symbol);
            wanted.is_none_or(|it| {
                [symbol, &*name, name.split('<').next().unwrap_or_default()].contains(&it)
            })
        };
        let list = |symbols: &[&str]| {
            let entry = |&symbol: &&str| match spelling(symbol) {
                name if name == symbol => name,
                name => format!("{name} ({symbol})"),
            };
            symbols.iter().map(entry).collect::<Vec<_>>().join(", ")
        };
        let (kernels, others) = self.candidates(module)?;
        let mut chosen = Vec::from_iter(kernels.iter().copied().filter(answers));
        if chosen.is_empty() {
            chosen.extend(others.iter().copied().filter(answers));
        }
        match chosen[..] {
            [symbol] => Ok(symbol.into()),
            [] => bail!(NoFunction(format!(
                "{self} has no kernel named {}. It has: {}",
                wanted.unwrap_or_default(),
                list(&[kernels, others].concat())
            ))),
            _ => bail!("{self} has several kernels: {}. Name one with --kernel", list(&chosen)),
        }
    }

    /// The symbols of the kernels and of the other functions. In HIP, the functions that are inline
    /// or weak come mostly from headers, and are there only because something calls them.
    fn candidates<'m>(&self, module: &'m Module) -> Result<(Vec<&'m str>, Vec<&'m str>)> {
        let is_own = |function: &&Entity| {
            let mut words =
                Header::read(module, function).result.attributes.names().collect::<Vec<_>>();
            words.retain(|it| {
                ["linkonce", "weak", "internal", "private", "available"]
                    .iter()
                    .any(|word| it.starts_with(word))
            });
            self.is_ir() || self.lang != Lang::Sycl && words.is_empty()
        };
        let others = module.defined_functions().filter(|it| !module.is_kernel(it)).filter(is_own);
        let others = Vec::from_iter(others.map(|it| &*it.symbol));
        let kernels = Vec::from_iter(module.kernel_names());
        let advice = match self.lang {
            _ if self.is_ir() => "Define one",
            Lang::Sycl => "Give one to parallel_for or single_task",
            _ => "Mark a function __attribute__((global))",
        };
        ensure!(
            kernels.len() + others.len() > 0,
            NoFunction(format!("{self} defines no kernel or device function. {advice}"))
        );
        Ok((kernels, others))
    }
}

/// The error for a file that has no function, or not the one that was named.
#[derive(Debug)]
pub struct NoFunction(String);

impl std::fmt::Display for NoFunction {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(f)
    }
}
