//! Checks that deliberately wrong code is detected before a campaign starts. A campaign that could
//! not detect it would find nothing, and the compiler would look correct.

use anyhow::{Result, bail, ensure};
use wavesmith_generator::shrink::Case;
use wavesmith_generator::syntax::{
    Array, ArrayId, ArrayRef, Contents, Expr, Grid, Id, Op, Scalar, Space, Stmt,
};
use wavesmith_generator::{Input, Kernel};
use wavesmith_oracle::Artifacts;
use wavesmith_toolchain::{Build, Config, OptLevel};

use crate::{Builder, Matrix, Steering, language};

/// Refuses a matrix in which some compiler's wrong code would pass, in any language.
pub fn self_test(matrix: &Matrix, steering: &Steering) -> Result<()> {
    let mut configs = matrix.axes().configs(OptLevel::O2);
    configs.sort_by_key(|it| (it.lang, !it.arch.is_emulated()));
    configs.dedup_by_key(|it| it.lang);
    let direct = configs.into_iter().map(|it| Config { pipeline: Default::default(), ..it });
    let builders = matrix.builders(&Vec::from_iter(direct.filter(|_| steering.needs_execution())));
    builders.iter().try_for_each(plant_fault)
}

/// Checks one kernel against the code of another: first with both the IR and the machine code
/// wrong, and then with only the machine code wrong.
fn plant_fault(builder: &Builder) -> Result<()> {
    let [kernel, other] = [1, 2].map(|addend| storing(addend, &builder.config));
    let (right, wrong) = (builder.build(&kernel)?, builder.build(&other)?);
    let case = Case { input: Input::candidate(&kernel, 0), kernel };
    let verdict = builder.check(&case, &wrong);
    let why =
        verdict.inconclusive().next().map(|it| format!(" ({})", it.reason)).unwrap_or_default();

    let mixed =
        Artifacts::new(&right.name, Build { ir: right.build.ir, object: wrong.build.object });
    let is_emulated = builder.config.arch.is_emulated();
    ensure!(
        !(verdict.symptoms.is_empty() || is_emulated && builder.check(&case, &mixed).is_pass()),
        "the self-test planted a wrong value with {builder}, and no oracle saw it{why}. A campaign would find nothing. Check the compiler and --flag."
    );
    Ok(())
}

/// A kernel in which each thread stores its number plus `addend`.
fn storing(addend: i32, config: &Config) -> Kernel {
    let (element, grid) = (Scalar::U32, Grid { wave: config.wave, ..Grid::default() });
    let array = Array::new(Space::Global(Contents::Blank), element, grid.block);
    let own = ArrayRef { id: ArrayId(0), element }.at(Expr::Id(Id::Item));
    let store = Stmt::store(own, Expr::Id(Id::Item).with(Op::Add, Expr::whole(element, addend)));
    Kernel {
        language: language(config.lang),
        grid,
        arrays: vec![array],
        body: vec![store],
        ..Kernel::default()
    }
}

/// Refuses flags under which a generated kernel would have no single correct result.
pub fn refuse_inexact_floats(flags: &[String]) -> Result<()> {
    match flags.iter().find(|it| makes_floats_inexact(it)) {
        Some(flag) => bail!(
            "{flag} changes the results of float arithmetic, which generated kernels rely on. Leave it out, or use it with `wavesmith check`."
        ),
        None => Ok(()),
    }
}

/// The reference computes floats exactly, so a flag that frees the compiler from that would only
/// raise false alarms.
pub fn makes_floats_inexact(flag: &str) -> bool {
    const INEXACT: [&str; 15] = [
        "-Ofast",
        "-fapprox-func",
        "-fassociative-math",
        "-fdenormal-fp-math",
        "-ffast-math",
        "-ffinite-math-only",
        "-ffp-contract=fast",
        "-ffp-contract=on",
        "-ffp-model=",
        "-fp-model",
        "-fno-hip-fp32-correctly-rounded-divide-sqrt",
        "-fno-honor-",
        "-fno-signed-zeros",
        "-freciprocal-math",
        "-funsafe-math-optimizations",
    ];
    INEXACT.iter().any(|it| flag.starts_with(it))
}
