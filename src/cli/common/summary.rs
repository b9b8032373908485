//! Prints the summary at the end of a campaign.

use anyhow::Result;
use wavesmith_oracle::Class;
use wavesmith_report::Stored;
use wavesmith_report::lowering::table_of_changes;
use wavesmith_report::summary::{
    Baseline, BlockCounts, Cells, Comparison, CompilerCoverage, Cost, Counts, Coverage,
    FindingEntry, Mutants, Summary, Tally,
};

use crate::cli::{self, Status, table};
use crate::note;

const LOST: &str = "No longer accepted by the compiler";

/// Prints the summary as text or as JSON, and returns the exit code for its verdict.
pub fn show(summary: &Summary, as_json: bool) -> Result<Status> {
    if as_json {
        summary.inconclusive_because.iter().chain(&summary.caveats()).for_each(note);
    }
    cli::show(if as_json { summary.to_json()? } else { text(summary) })?;
    Ok(summary.verdict.into())
}

fn text(summary: &Summary) -> String {
    let Summary { seed, kernels, checked, inconclusive, seconds, cpu_seconds, .. } = summary;
    let totals = format!(
        "Seed {seed}: {kernels} kernels, {checked} builds checked, {inconclusive} \
         inconclusive.\nIt took {seconds:.0} s, with {:.0} CPU seconds in compilers and {:.0} in wavesmith.",
        cpu_seconds.compiler, cpu_seconds.own,
    );
    let sections = [
        Some(totals + &cost(summary).unwrap_or_default()),
        Some(by_configuration(summary)),
        reasons(summary),
        Some(summary.mutants.as_ref().map_or_else(|| coverage(summary), mutants)),
        summary.coverage.compiler.as_ref().map(|it| blocks(it, summary.steering.aim.is_some())),
        summary.cells.as_ref().map(cells),
        summary.comparison.as_ref().map(|it| comparison(summary, it)),
        Some(findings(summary)),
        summary.baseline.as_ref().map(baseline),
        Some(summary.caveats().join("\n")).filter(|it| !it.is_empty()),
        Some(verdict(summary)),
    ];
    sections.into_iter().flatten().collect::<Vec<_>>().join("\n\n")
}

fn cost(Summary { cost, .. }: &Summary) -> Option<String> {
    let Cost { triage_seconds, report_seconds, .. } = cost;
    (*cost != Cost::default()).then(|| {
        format!(" Of those, triage took {triage_seconds:.0} and reports {report_seconds:.0}.")
    })
}

fn verdict(Summary { verdict, inconclusive_because, .. }: &Summary) -> String {
    let reasons = inconclusive_because.iter().map(|it| format!("\n  {it}"));
    format!("Verdict: {verdict}.{}", String::from_iter(reasons))
}

fn by_configuration(summary: &Summary) -> String {
    let mut table = table([]);
    let oracles = summary.steering.enabled_oracles().map(|it| it.to_string());
    table.set_header(["configuration".into(), "checked".into()].into_iter().chain(oracles));
    for row in &summary.configurations {
        let cells = row.oracles.keys().map(|&it| row.cell(it));
        table.add_row([row.to_string(), row.checked.to_string()].into_iter().chain(cells));
    }
    format!(
        "Kernels that failed each oracle, with (N?) for those that were inconclusive:\n{}",
        table.trim_fmt()
    )
}

fn reasons(summary: &Summary) -> Option<String> {
    let mut table = table(["count", "first kernel", "reason"]);
    for it in &summary.inconclusive_reasons {
        table.add_row([it.count.to_string(), it.first_kernel.to_string(), it.reason.clone()]);
    }
    (!table.is_empty()).then(|| format!("Inconclusive:\n{}", table.trim_fmt()))
}

fn coverage(summary: &Summary) -> String {
    let Coverage { opcodes, modifiers, ir_operations, features, atomics, .. } = &summary.coverage;
    let share = |it: &Tally| format!("{} of {}", it.distinct, it.executed.len() + it.never.len());
    let mut lines = vec![format!(
        "Executed: {} opcodes, {} modifiers, {} IR operations, {} features, {} atomic cells.",
        share(opcodes),
        modifiers.distinct,
        ir_operations.distinct,
        share(features),
        share(atomics),
    )];
    if summary.pipelines.keys().any(|it| !it.is_direct()) {
        let counts = summary.pipelines.iter().map(|(it, kernels)| format!("{kernels} {it}"));
        lines.push(format!("Kernels by pipeline: {}.", Vec::from_iter(counts).join(", ")));
    }
    lines.extend(summary.focus().map(|(feature, kernels)| {
        format!("Focus: {feature} executed in {kernels} of {} kernels.", summary.kernels)
    }));
    lines.join("\n")
}

/// The most passes or functions that are listed. The page has them all.
const MOST_NAMES: usize = 12;

fn blocks(coverage: &CompilerCoverage, is_aimed: bool) -> String {
    let CompilerCoverage { name, total, passes, never_entered } = coverage;
    let BlockCounts { blocks, reached, reached_ever, functions, entered } = total;
    let scope = if is_aimed { "the aim" } else { "its AMDGPU back end" };
    let mut text = format!(
        "{name} reached {reached} of the {blocks} blocks of {scope}, and entered {entered} of its {functions} functions."
    );
    if reached_ever > reached {
        text += &format!(" With the earlier campaigns, it has reached {reached_ever} blocks.");
    }
    if is_aimed && (2..=MOST_NAMES).contains(&passes.len()) {
        let mut table = table(["file", "blocks", "reached"]);
        for it in passes {
            table.add_row([
                it.file.clone(),
                it.counts.blocks.to_string(),
                it.counts.reached.to_string(),
            ]);
        }
        text += &format!("\n{}", table.trim_fmt());
    }
    if !never_entered.is_empty() {
        let (named, rest) = never_entered.split_at(never_entered.len().min(MOST_NAMES));
        let more =
            if rest.is_empty() { String::new() } else { format!(", and {} more", rest.len()) };
        text += &format!("\nNever entered: {}{more}.", named.join(", "));
    }
    text
}

fn cells(cells: &Cells) -> String {
    let mut table = table(["sweep", "cells", "passed", "failed", "inconclusive", "not checked"]);
    for (sweep, it) in cells.by_sweep() {
        let counts = [
            it.total,
            it.checked - it.failed,
            it.failed,
            it.inconclusive,
            it.unreached() + it.unchanged,
        ];
        table.add_row([sweep.to_string()].into_iter().chain(counts.map(|it| it.to_string())));
    }
    format!("Cells:\n{}", table.trim_fmt())
}

fn mutants(mutants: &Mutants) -> String {
    let Mutants { files, seeds, skipped_seeds, checked, partly_checked, discarded, .. } = mutants;
    let mut sections = vec![format!(
        "Seeds: {seeds} mutated and {} skipped, drawn from {files} files.\n\
         Mutants: {checked} checked ({partly_checked} in only some configurations) and {} discarded.",
        skipped_seeds.total(),
        discarded.total(),
    )];
    sections.extend(commonest("Skipped seeds", skipped_seeds));
    sections.extend(commonest("Discarded mutants", discarded));
    sections.join("\n\n")
}

/// A table of the commonest reasons. A long campaign has hundreds, which are all in its JSON.
fn commonest(title: &str, reasons: &Counts) -> Option<String> {
    const MOST: usize = 10;
    let (mut table, ranked) = (table(["count", "reason"]), reasons.ranked());
    let (shown, others) = ranked.split_at(MOST.min(ranked.len()));
    let others = others.iter().map(|(_, count)| count).sum();
    for (reason, count) in shown.iter().chain(&[("other reasons", others)]).filter(|it| it.1 > 0) {
        table.add_row([count.to_string(), reason.to_string()]);
    }
    (!table.is_empty()).then(|| format!("{title}:\n{}", table.trim_fmt()))
}

fn findings(summary: &Summary) -> String {
    let (wrong, disputed): (Vec<_>, Vec<_>) =
        summary.all_findings().partition(|it| it.class == Class::Wrong);
    let mut lines = vec![format!("Findings: {}.", summary.headline())];
    for entry @ FindingEntry { title, oracle, count, path, .. } in wrong {
        // A finding of a declaration, the baseline or another shard may be in none of the counted kernels.
        let share = if *count > 0 { format!(", in {count} of the kernels") } else { String::new() };
        lines.push(format!("  {title}\n    {oracle}, {}{share}", entry.status()));
        lines.extend(entry.history.as_ref().map(|it| format!("    {}", it.reason)));
        lines.extend(path.as_ref().map(|path| format!("    {}", path.display())));
    }
    if !disputed.is_empty() {
        let ids: Vec<&str> = disputed.iter().map(|it| it.id.as_str()).collect();
        lines.push(format!("Disputed, because the rules are not settled: {}", ids.join(", ")));
    }
    lines.join("\n")
}

fn baseline(baseline: &Baseline) -> String {
    let Baseline { path, still_present, fixed, unsettled, lost_features, .. } = baseline;
    let mut counts = format!("{} still present, {} fixed", still_present.len(), fixed.len());
    if !unsettled.is_empty() {
        counts += &format!(", {} with no verdict", unsettled.len());
    }
    let mut lines = vec![format!("Of the findings in {}: {counts}.", path.display())];
    lines.extend(baseline.only_replayed.iter().map(|it| format!("  still fails: {}", it.title)));
    lines.extend(fixed.iter().map(|it| format!("  fixed: {}", it.title)));
    lines.extend(
        unsettled.iter().map(|it| format!("  not seen again, {}: {}", it.outcome, it.title)),
    );
    lines.extend(lost_features.iter().map(|it| format!("{LOST}: {it}")));
    lines.join("\n")
}

fn comparison(Summary { kernels, .. }: &Summary, comparison: &Comparison) -> String {
    let Comparison { base, new, changed, lost_features, lowering, .. } = comparison;
    let mut lines = vec![format!("From {base} to {new}: {changed} kernels changed, of {kernels}.")];
    lines.extend(lost_features.iter().map(|it| format!("{LOST}: {it}")));
    if !lowering.is_empty() {
        let table = table_of_changes(lowering);
        lines.push(format!("Atomics that are lowered differently:\n{table}"));
    }
    lines.join("\n")
}
