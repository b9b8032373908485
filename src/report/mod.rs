//! Writes a finding's folder.

use std::path::Path;

use anyhow::Result;
use wavesmith_generator::hip;

use crate::{Finding, KERNEL_NAME, Point};

/// Writes all of a finding's folder. `point` is the one at which it fails.
pub fn write(finding: &Finding, point: &Point, folder: &Path) -> Result<()> {
    write_case(finding, folder)?;
    let command = point.compiler.commands(&point.config, "kernel.hip").direct;
    let report = format!("# {}\n\n{}\n\n    {command}\n", finding.title, finding.symptom.detail);
    Ok(fs_err::write(folder.join("report.md"), report)?)
}

/// Writes the part of a finding's folder that needs no compiler.
pub fn write_case(finding: &Finding, folder: &Path) -> Result<()> {
    fs_err::create_dir_all(folder)?;
    fs_err::write(folder.join("kernel.hip"), hip::print(&finding.case.kernel, KERNEL_NAME).text)?;
    finding.save(&folder.join(Finding::FILE))
}

/// Keeps one of the triaged cases that a finding stands for, so that its grouping can be checked.
pub(crate) fn write_member(finding: &Finding, folder: &Path) -> Result<()> {
    let Some(origin) = finding.origin else { return Ok(()) };
    let members = folder.join("members");
    fs_err::create_dir_all(&members)?;
    let source = hip::print(&finding.case.kernel, KERNEL_NAME).text;
    let note = format!("{} {}: {}", finding.compiler.name, finding.config, finding.symptom.detail);
    let comment: String = note.lines().map(|line| format!("// {line}\n")).collect();
    Ok(fs_err::write(
        members.join(format!("{}-{}.hip", origin.seed, origin.index)),
        comment + &source,
    )?)
}
