//! Compares what triage said with the labels, and counts.

use std::fmt;

use strum::Display;
use wavesmith_oracle::Oracle;
use wavesmith_triage::{Component, Finding};

use super::labels::Reproducer;

/// What triage made of one reproducer.
#[derive(Clone, Debug)]
pub struct Measured {
    /// The reproducer and its labels.
    pub reproducer: Reproducer,
    /// Its finding, before any known bug is matched.
    pub finding: Finding,
    /// The known bug that it matches.
    pub known_as: Option<String>,
    /// The known bug that it matches once its own is left out of the list.
    pub mistaken_for: Option<String>,
}

/// How one part of a cause compares with its label.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display)]
pub enum Grade {
    /// It agrees.
    #[strum(to_string = "right")]
    Right,
    /// It differs.
    #[strum(to_string = "WRONG")]
    Wrong,
    /// Triage left it unknown.
    #[strum(to_string = "unknown")]
    Unknown,
}

impl Grade {
    fn of(is_right: Option<bool>) -> Self {
        is_right.map_or(Self::Unknown, |it| if it { Self::Right } else { Self::Wrong })
    }
}

impl Measured {
    /// The pass that triage named, or the step if that has no passes.
    fn culprit(&self) -> Option<&str> {
        let cause = &self.finding.cause;
        cause.pass.as_deref().or(match cause.component {
            Some(Component::FrontEnd) => Some("front-end"),
            Some(Component::Library) => Some("library"),
            _ => None,
        })
    }

    fn pass(&self) -> Grade {
        Grade::of(self.culprit().map(|named| self.reproducer.culprits.iter().any(|it| it == named)))
    }

    /// There is no grade unless the reproducer computes a wrong value.
    fn instruction(&self) -> Option<Grade> {
        let is_value = self.finding.symptom.oracle == Oracle::Value;
        let pattern = self.reproducer.instruction.as_ref().filter(|_| is_value)?;
        Some(Grade::of(self.finding.cause.instruction.as_ref().map(|it| pattern.is_match(it))))
    }

    fn label(&self) -> Grade {
        Grade::of(self.known_as.as_ref().map(|it| *it == self.reproducer.bug))
    }
}

impl fmt::Display for Measured {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { reproducer, finding, known_as, mistaken_for } = self;
        write!(f, "{}: {reproducer}\n  id           {}", reproducer.bug, finding.id)?;
        let mut line = |part: &str, grade: Grade, said: Option<&str>| {
            write!(f, "\n  {part:12} {grade}")?;
            said.iter().try_for_each(|it| write!(f, ": {it}"))
        };
        line("pass", self.pass(), self.culprit())?;
        if let Some(grade) = self.instruction() {
            line("instruction", grade, finding.cause.instruction.as_deref())?;
        }
        line("known bug", self.label(), known_as.as_deref())?;
        mistaken_for.iter().try_for_each(|it| line("without it", Grade::Wrong, Some(it)))
    }
}

/// How many of each grade there are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// Those that agree with their labels.
    pub right: usize,
    /// Those that differ.
    pub wrong: usize,
    /// Those that triage left unknown.
    pub unknown: usize,
}

impl Tally {
    /// All that were graded.
    pub fn total(self) -> usize {
        self.right + self.wrong + self.unknown
    }
}

impl FromIterator<Grade> for Tally {
    fn from_iter<I: IntoIterator<Item = Grade>>(grades: I) -> Self {
        let mut tally = Self::default();
        for grade in grades {
            *match grade {
                Grade::Right => &mut tally.right,
                Grade::Wrong => &mut tally.wrong,
                Grade::Unknown => &mut tally.unknown,
            } += 1;
        }
        tally
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { right, wrong, unknown } = self;
        write!(f, "{right} right, {wrong} wrong and {unknown} unknown, of {}", self.total())
    }
}

/// The benchmark's figures.
#[derive(Clone, Debug, Default)]
pub struct Scores {
    /// The passes of all reproducers.
    pub passes: Tally,
    /// The wrong instructions of the reproducers that compute a wrong value.
    pub instructions: Tally,
    /// The known bugs that the reproducers match.
    pub labels: Tally,
    /// How many reproducers match another bug once their own is left out.
    pub mistaken: usize,
    /// How many pairs of reproducers show one bug.
    pub pairs_of_one_bug: usize,
    /// How many of those pairs share an id when no bug is known.
    pub merged: usize,
    /// How many pairs show different bugs.
    pub pairs_of_two_bugs: usize,
    /// The two bugs of each of those pairs that shares an id.
    pub confused: Vec<(String, String)>,
}

impl Scores {
    /// Counts the grades of `all`.
    pub fn of(all: &[Measured]) -> Self {
        let mut scores = Self {
            passes: all.iter().map(Measured::pass).collect(),
            instructions: all.iter().filter_map(Measured::instruction).collect(),
            labels: all.iter().map(Measured::label).collect(),
            mistaken: all.iter().filter(|it| it.mistaken_for.is_some()).count(),
            ..Self::default()
        };
        for (index, one) in all.iter().enumerate() {
            all[index + 1..].iter().for_each(|other| scores.count_pair(one, other));
        }
        scores
    }

    fn count_pair(&mut self, one: &Measured, other: &Measured) {
        let share_id = one.finding.id == other.finding.id;
        let (one, other) = (&one.reproducer.bug, &other.reproducer.bug);
        if one == other {
            self.pairs_of_one_bug += 1;
            self.merged += usize::from(share_id);
        } else {
            self.pairs_of_two_bugs += 1;
            self.confused.extend(share_id.then(|| (one.clone(), other.clone())));
        }
    }

    /// Whether a wrong pass was named, or a reproducer was taken for another bug.
    pub fn misleads(&self) -> bool {
        self.passes.wrong + self.labels.wrong + self.mistaken > 0
    }
}

impl fmt::Display for Scores {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { mistaken, pairs_of_one_bug, merged, pairs_of_two_bugs, confused, .. } = self;
        writeln!(f, "Passes:                      {}", self.passes)?;
        writeln!(f, "Wrong instructions:          {}", self.instructions)?;
        writeln!(f, "Known bugs:                  {}", self.labels)?;
        writeln!(f, "  without their own:         {mistaken} taken for another")?;
        writeln!(f, "Pairs of one bug, one id:    {merged} of {pairs_of_one_bug}")?;
        write!(f, "Pairs of two bugs, one id:   {} of {pairs_of_two_bugs}", confused.len())?;
        confused.iter().try_for_each(|(one, other)| write!(f, "\n  {one} and {other}"))
    }
}
