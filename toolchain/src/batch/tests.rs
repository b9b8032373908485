//! The search for culprits, against stand-in rules for which kernels fail together.

use super::*;
use crate::{Exit, Output};

const UNITS: usize = 30;

struct Outcome {
    builds: Vec<Build>,
    /// The number of kernels in each compile.
    compiles: Vec<usize>,
}

impl Outcome {
    fn failed(&self) -> Vec<usize> {
        (0..UNITS).filter(|&unit| self.builds[unit].failure().is_some()).collect()
    }
}

/// `fails` sees the numbers of the kernels in a compile, and gives its exit and standard error.
fn run(fails: impl Fn(&[usize]) -> Option<(Exit, String)>) -> Outcome {
    let units: Vec<Unit> =
        (0..UNITS).map(|n| Unit { name: format!("k{n}"), source: n.to_string() }).collect();
    let mut compiles = Vec::new();
    let builds = build_all(&units, |source| {
        let kernels: Vec<usize> = source.lines().map(|line| line.parse().unwrap()).collect();
        compiles.push(kernels.len());
        let failure = fails(&kernels).map(|(exit, stderr)| {
            Failure::new(Step::BackEnd, "", &Output { exit, stdout: Vec::new(), stderr })
        });
        let object = failure.map_or(Ok(Arc::default()), Err);
        Ok(Build { ir: Ok(source.into()), object: Some(object) })
    });
    Outcome { builds: builds.unwrap(), compiles }
}

fn crash(function: &str) -> (Exit, String) {
    (Exit::Signal("SIGSEGV"), format!("In function: {function}"))
}

#[test]
fn one_named_culprit_costs_three_more_compiles() {
    let outcome = run(|kernels| kernels.contains(&1).then(|| crash("_ZN2k16helperEv")));
    assert_eq!(outcome.failed(), [1]);
    assert_eq!(outcome.compiles, [30, 1, 1, 28]);
    assert_eq!(outcome.builds[1].ir.as_deref(), Ok("1"));
}

#[test]
fn common_culprits_cost_little_more_than_compiling_each_kernel_alone() {
    let outcome =
        run(|kernels| Some(crash(&format!("k{}", kernels.iter().find(|&k| k % 3 == 2)?))));
    assert_eq!(outcome.failed(), Vec::from_iter((2..UNITS).step_by(3)));
    assert!(outcome.compiles.len() <= UNITS + 2, "{:?}", outcome.compiles);
    assert!(outcome.compiles.iter().sum::<usize>() <= 3 * UNITS, "{:?}", outcome.compiles);
}

#[test]
fn a_culprit_is_found_when_the_crash_names_none_or_the_wrong_one() {
    for (named, most_compiles) in [("main", 11), ("k3", 14)] {
        let outcome = run(|kernels| kernels.contains(&17).then(|| crash(named)));
        assert_eq!(outcome.failed(), [17]);
        assert_eq!(outcome.builds[17].failure().unwrap().batch, None);
        assert!(outcome.compiles.len() <= most_compiles, "{:?}", outcome.compiles);
    }
}

#[test]
fn a_failure_that_needs_two_kernels_is_kept_with_the_smallest_batch() {
    let outcome =
        run(|kernels| (kernels.contains(&4) && kernels.contains(&21)).then(|| crash("k21")));
    assert_eq!(outcome.failed(), [21]);
    assert_eq!(outcome.builds[21].failure().unwrap().batch.as_deref(), Some("4\n21"));
}

#[test]
fn a_batch_that_is_only_too_slow_blames_nobody() {
    let outcome = run(|kernels| (kernels.len() > 1).then(|| (Exit::Timeout, String::new())));
    assert!(outcome.failed().is_empty());
    assert_eq!(outcome.compiles.iter().filter(|&&size| size > 1).count(), 1);
}

#[test]
fn a_crash_that_does_not_repeat_is_kept_with_its_batch() {
    let has_crashed = std::cell::Cell::new(false);
    let outcome = run(|_| (!has_crashed.replace(true)).then(|| crash("k7")));
    assert_eq!(outcome.failed(), [7]);
    assert_eq!(outcome.builds[7].failure().unwrap().batch.as_ref().unwrap().lines().count(), UNITS);
}
