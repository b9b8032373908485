//! The instructions that a kernel's trials execute, which are the ones that get faults.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use wavesmith_device::{Execution, Place, Site};
use wavesmith_generator::Kernel;
use wavesmith_oracle::{Artifacts, Trial};

use super::flow::Flow;
use super::mutation::ChannelCounts;

/// By the indices of their lines in the IR.
pub fn in_ir(
    source: &Kernel,
    artifacts: &Artifacts,
    trials: &[&dyn Trial],
) -> Result<BTreeMap<usize, ChannelCounts>> {
    let kernel = artifacts.ir_kernel().context("a kernel that passes has IR")?;
    let sites = sites(source, trials, |it| {
        Ok(kernel.execute(it.launch(), it.schedule(), it.fuel())?.execution)
    })?;
    let mut lines = BTreeMap::<_, ChannelCounts>::new();
    for (site, channels) in sites {
        lines.entry(kernel.line(site) - 1).or_default().extend(channels);
    }
    Ok(lines)
}

/// By their indices in `flow`, which has each function's instructions in the order of the code object.
pub fn in_assembly(
    source: &Kernel,
    artifacts: &Artifacts,
    trials: &[&dyn Trial],
    flow: &Flow,
) -> Result<BTreeMap<usize, ChannelCounts>> {
    let kernel = artifacts.machine_kernel().context("a kernel that passes has machine code")?;
    let mut sites = sites(source, trials, |it| {
        Ok(kernel.execute(it.launch(), it.schedule(), it.fuel())?.execution)
    })?;
    let (mut executed, mut index) = (BTreeMap::new(), 0);
    for line in kernel.listing() {
        index += 1;
        if line.offset == 0 {
            let start = flow.instructions.iter().position(|it| it.function == line.function);
            index = start.with_context(|| format!("the assembly lacks {}", line.function))?;
        }
        let opcode = kernel.opcode(line.site);
        let agrees = flow
            .instructions
            .get(index)
            .is_some_and(|it| it.mnemonic.contains(opcode) || it.around[0].starts_with(opcode));
        if !agrees && opcode == "s_nop" {
            // The assembler pads with these where a block is aligned.
            index = index.saturating_sub(1);
            continue;
        }
        let first = index;
        index += usize::from(line.text.contains(" :: "));
        if let Some(channels) = sites.remove(&line.site) {
            ensure!(agrees, "the assembly of {} differs at `{}`", line.function, line.text);
            executed.extend((first..=index).map(|it| (it, channels.clone())));
        }
    }
    Ok(executed)
}

fn sites(
    source: &Kernel,
    trials: &[&dyn Trial],
    execute: impl Fn(&dyn Trial) -> Result<Execution>,
) -> Result<BTreeMap<Site, ChannelCounts>> {
    let mut sites = BTreeMap::<_, ChannelCounts>::new();
    for &trial in trials {
        let execution = execute(trial)?;
        execution.visited.iter().for_each(|&site| _ = sites.entry(site).or_default());
        let images = trial.views().iter().skip(source.buffers().count()).zip(&source.images);
        let images = BTreeMap::from_iter(images.map(|(view, it)| (view.address, it.channels)));
        for (event, access) in execution.trace.accesses() {
            let channels = access.lanes.iter().filter_map(|it| match it.place {
                Place::Global(address) => Some(*images.range(..=address).next_back()?.1),
                Place::Lds(_) | Place::Private(_) => None,
            });
            sites.entry(event.site).or_default().extend(channels);
        }
    }
    // A load of nothing but absent channels leaves no access in the trace to tell its image by.
    for channels in sites.values_mut().filter(|it| it.is_empty()) {
        channels.extend(source.images.iter().map(|it| it.channels));
    }
    Ok(sites)
}
