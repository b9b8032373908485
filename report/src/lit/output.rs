//! What a test's command prints when it is wrong, with the lines at fault marked.

use regex::regex;
use wavesmith_device::Site;
use wavesmith_oracle::{Artifacts, ListingLine, Mark, Stage, Symptom, WrongInstruction};

use super::check::Check;
use super::pattern::{self, Marked, begins};

pub struct WrongOutput {
    pub symptom: Symptom,
    pub lines: Vec<ListingLine>,
    pub marked: Marked,
}

impl WrongOutput {
    /// `text` is the IR or the assembly of `artifacts`, which show `symptom`.
    pub fn new(
        text: &str,
        artifacts: &Artifacts,
        mut symptom: Symptom,
        wrong: Option<WrongInstruction>,
    ) -> Self {
        let marked = match wrong {
            _ if !symptom.subject.is_unknown() => Marked::Sequence,
            Some(WrongInstruction { site, .. }) => {
                symptom.evidence.marks = vec![Mark::Site(site)];
                Marked::Instruction
            }
            None => Marked::Consequence,
        };
        let lines = match symptom.stage {
            Stage::Ir => artifacts.listing(Stage::Ir, &symptom),
            Stage::Isa => {
                let places =
                    symptom.evidence.marks.iter().filter_map(|it| line_of(it, artifacts, text));
                let places = Vec::from_iter(places);
                let line = |(at, text): (usize, &str)| ListingLine {
                    text: text.into(),
                    marked: places.contains(&at),
                };
                text.lines().enumerate().map(line).collect()
            }
        };
        Self { symptom, lines, marked }
    }

    /// The IR `text` with `instruction` marked, if it has exactly one like it.
    pub fn with_instruction(text: &str, symptom: Symptom, instruction: &str) -> Option<Self> {
        let wanted = pattern::generalised(instruction);
        let line = |it: &str| ListingLine {
            text: it.into(),
            marked: pattern::generalised(it).trim_end_matches("{{.*}}")
                == wanted.trim_end_matches("{{.*}}"),
        };
        let lines = Vec::from_iter(text.lines().map(line));
        let is_unique = lines.iter().filter(|it| it.marked).count() == 1;
        is_unique.then_some(Self { symptom, lines, marked: Marked::Instruction })
    }

    /// A check that fails on this output. `right` gives outputs that it must pass, and is called only
    /// if the broken rule has no check of its own.
    pub fn check<E>(
        &self,
        symbol: &str,
        source: &str,
        right: impl FnOnce() -> Result<Vec<String>, E>,
    ) -> Result<Option<Check>, E> {
        if let Some(check) = Check::new(&self.symptom, &self.lines, source) {
            return Ok(Some(check));
        }
        let Some(start) = self.lines.iter().position(|it| begins(&it.text) == Some(symbol)) else {
            return Ok(None);
        };
        Ok(pattern::choose(&self.lines, start, self.marked, &right()?).map(Check::Forbidden))
    }

    pub fn has_helpers(&self) -> bool {
        self.lines.iter().filter_map(|it| begins(&it.text)).count() > 1
    }
}

/// The line of `assembly` that a site of the code object was assembled from. The assembler may add
/// padding, so it is found by counting the instructions that have its opcode.
fn line_of(mark: &Mark, artifacts: &Artifacts, assembly: &str) -> Option<usize> {
    let (&Mark::Site(site), Some(kernel)) = (mark, artifacts.machine_kernel()) else { return None };
    let (function, opcode) = (kernel.line(Site(site)).function, kernel.opcode(Site(site)));
    let earlier = kernel.listing().take(site as usize);
    let earlier = earlier.filter(|it| it.function == function && kernel.opcode(it.site) == opcode);
    let has_opcode = |line: &str| {
        let mnemonic = line.split_whitespace().next().unwrap_or_default();
        regex!("_(e32|e64|sdwa|dpp)$").replace(mnemonic, "") == opcode
    };
    let lines = assembly.lines().enumerate().skip_while(|(_, it)| begins(it) != Some(function));
    lines.filter(|(_, it)| has_opcode(it)).nth(earlier.count()).map(|(at, _)| at)
}
