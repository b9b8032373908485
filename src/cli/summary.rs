//! The closing summary of a campaign, for people.

use wavesmith::campaign::{Coverage, FindingEntry, OracleTally, Summary, Tally};
use wavesmith::known::Label;
use wavesmith_oracle::Class;

use super::table;

pub fn text(summary: &Summary) -> String {
    let Summary { seed, kernels, checked, inconclusive, seconds, cpu_seconds, .. } = summary;
    let totals = format!(
        "Seed {seed}: {kernels} kernels, {checked} kernel-configurations checked, {inconclusive} \
         inconclusive.\n{seconds:.0} s on the clock; CPU {:.0} s in compilers, {:.0} s in wavesmith.",
        cpu_seconds.compiler, cpu_seconds.own,
    );
    let sections = [
        Some(totals),
        Some(by_configuration(summary)),
        reasons(summary),
        Some(coverage(summary)),
        Some(findings(summary)),
    ];
    sections.into_iter().flatten().collect::<Vec<_>>().join("\n\n")
}

fn by_configuration(summary: &Summary) -> String {
    let mut table = table([]);
    let oracles = summary.steering.heard().map(|it| it.to_string());
    table.set_header(["configuration".into(), "checked".into()].into_iter().chain(oracles));
    for row in &summary.configurations {
        let name =
            format!("{} {} {} {} {}", row.compiler, row.lang, row.arch, row.host, row.fp_atomics);
        let cells =
            row.oracles.values().map(|&OracleTally { failed, inconclusive }| match inconclusive {
                0 => failed.to_string(),
                _ => format!("{failed} ({inconclusive}?)"),
            });
        table.add_row([name, row.checked.to_string()].into_iter().chain(cells));
    }
    format!("Kernels that failed each oracle (and inconclusive?):\n{}", table.trim_fmt())
}

fn reasons(summary: &Summary) -> Option<String> {
    let mut table = table(["count", "first kernel", "reason"]);
    for gap in &summary.inconclusive_reasons {
        table.add_row([gap.count.to_string(), gap.first_kernel.to_string(), gap.reason.clone()]);
    }
    (!table.is_empty()).then(|| format!("Inconclusive:\n{}", table.trim_fmt()))
}

fn coverage(summary: &Summary) -> String {
    let Coverage { opcodes, modifiers, ir_operations, features, atomics } = &summary.coverage;
    let share = |it: &Tally| format!("{} of {}", it.distinct, it.possible());
    let mut lines = vec![format!(
        "Executed: {} opcodes, {} modifiers, {} IR operations, {} features, {} atomic cells.",
        share(opcodes),
        modifiers.distinct,
        ir_operations.distinct,
        share(features),
        share(atomics),
    )];
    lines.extend(summary.focus().map(|(feature, kernels)| {
        format!("Focus: {feature} executed in {kernels} of {} kernels.", summary.kernels)
    }));
    lines.join("\n")
}

fn findings(summary: &Summary) -> String {
    let (wrong, disputed): (Vec<_>, Vec<_>) =
        summary.findings.iter().partition(|it| it.class == Class::Wrong);
    let new = wrong.iter().filter(|it| it.is_new()).count();
    let mut lines = vec![format!("Findings: {new} new, {} known.", wrong.len() - new)];
    for FindingEntry { title, oracle, known, count, path, .. } in wrong {
        lines.push(format!(
            "  {title}\n    {oracle}, {}, in {count} of the kernels",
            label(known.as_ref())
        ));
        lines.extend(path.as_ref().map(|path| format!("    {}", path.display())));
    }
    if !disputed.is_empty() {
        let ids: Vec<&str> = disputed.iter().map(|it| it.id.as_str()).collect();
        lines.push(format!("Disputed, where the rules are unsettled: {}", ids.join(", ")));
    }
    lines.join("\n")
}

pub fn label(known: Option<&Label>) -> String {
    match known {
        None => "new".into(),
        Some(Label { name, returned: true, .. }) => format!("{name} has returned"),
        Some(Label { name, .. }) => format!("known as {name}"),
    }
}
