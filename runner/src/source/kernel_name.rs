//! Finds the kernel that the user means among those of a module.

use anyhow::{Result, bail, ensure};
use wavesmith_ir::Module;
use wavesmith_toolchain::Lang;

use super::Source;

impl Source {
    /// The symbol of the kernel that the user named: by its symbol, or as the source does, with or
    /// without template arguments.
    pub(super) fn choose_kernel<'m>(&self, module: &'m Module) -> Result<&'m str> {
        let wanted = self.kernel.as_deref();
        let spelling = |symbol| module.source_name(symbol).unwrap_or_else(|| symbol.into());
        let answers = |symbol: &&'m str| {
            let name = spelling(symbol);
            wanted.is_none_or(|it| {
                [symbol, &*name, name.split('<').next().unwrap_or_default()].contains(&it)
            })
        };
        let list = |symbols: &[&'m str]| {
            let entry = |&symbol: &&'m str| match spelling(symbol) {
                name if name == symbol => name,
                name => format!("{name} ({symbol})"),
            };
            symbols.iter().map(entry).collect::<Vec<_>>().join(", ")
        };
        let all: Vec<&str> = module.kernel_names().collect();
        let advice = match self.lang {
            _ if self.is_ir() => "Mark a function amdgpu_kernel",
            Lang::Sycl => "Give one to parallel_for or single_task",
            _ => "Mark a function __attribute__((global))",
        };
        ensure!(!all.is_empty(), "{self} defines no kernel. {advice}");
        match all.iter().copied().filter(answers).collect::<Vec<_>>()[..] {
            [symbol] if symbol.bytes().all(|it| it.is_ascii_digit()) => {
                bail!("the kernel @{symbol} of {self} has no name to be launched by. Give it one")
            }
            [symbol] => Ok(symbol),
            [] => bail!(
                "{self} has no kernel named {}. It has: {}",
                wanted.unwrap_or_default(),
                list(&all)
            ),
            ref several => {
                bail!("{self} has several kernels: {}. Name one with --kernel", list(several))
            }
        }
    }
}
