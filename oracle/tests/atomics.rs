//! The `ordering` and `fp-atomics` oracles on what real compilers make of generated kernels.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use rand::{RngCore, SeedableRng};
use rand_chacha::ChaCha8Rng;
use wavesmith_generator::syntax::{
    Atomic, AtomicOp, Expr, Language, Order, Scope, Space, Stmt, Update,
};
use wavesmith_generator::{Capabilities, Capability, Feature, GenConfig, Input, Kernel, generate};
use wavesmith_oracle::{Artifacts, Class, Oracle, Policy, Symptom, Target, TreeChecker};
use wavesmith_toolchain::{Build, Compiler, Config, FpAtomics, Release, Silent, Store, Unit};

const KERNELS: usize = 12;

/// Kernels that one compiler has built.
struct Batch {
    clang: Compiler,
    config: Config,
    kernels: Vec<Kernel>,
    units: Vec<Unit>,
    builds: Vec<Build>,
}

fn capabilities(clang: &Compiler) -> Capabilities {
    let all = Capability::all(Language::Hip);
    let probes: Vec<_> = (0..)
        .zip(&all)
        .map(|(at, it)| it.probe(Language::Hip, Default::default(), &format!("probe{at}")))
        .collect();
    let probes: Vec<_> = probes.iter().map(String::as_str).collect();
    let answers = clang.accepts(&Config::default(), "", &probes).expect("a probe");
    all.into_iter().zip(answers).filter_map(|(it, yes)| yes.then_some(it)).collect()
}

impl Batch {
    /// The first few small kernels that are `wanted`.
    fn new(major: u32, config: Config, wanted: impl Fn(&Kernel) -> bool) -> Self {
        Self::of(KERNELS, major, config, wanted)
    }

    fn of(count: usize, major: u32, config: Config, wanted: impl Fn(&Kernel) -> bool) -> Self {
        let store = Store::user().expect("a cache");
        let clang = store.resolve(&Release::Clang(major).into(), &Silent).expect("a compiler");
        let gen_config = GenConfig::of(Language::Hip, capabilities(&clang));
        let kernels = (0..).map(|seed| {
            let mut bytes = [0; 8192];
            ChaCha8Rng::seed_from_u64(seed).fill_bytes(&mut bytes);
            generate(&bytes, &gen_config)
        });
        let fitting = |it: &Kernel| it.statements().count() < 40 && wanted(it);
        let kernels: Vec<_> = kernels.filter(fitting).take(count).collect();
        let unit = |(index, kernel): (usize, &Kernel)| {
            let name = format!("kernel{index:02}");
            Unit { source: kernel.print(&name).text, name }
        };
        let units: Vec<_> = kernels.iter().enumerate().map(unit).collect();
        let builds = clang.compile_batch(&units, &config).expect("a start");
        Self { clang, config, kernels, units, builds }
    }

    /// What the two oracles find when told that the kernels were built with `config`.
    fn symptoms_as(&self, config: &Config) -> Vec<Symptom> {
        let target = Target { version: self.clang.version(), config, policy: Policy::built_in() };
        let artifacts = self.artifacts();
        let symptoms = self.kernels.iter().zip(&artifacts).flat_map(|(kernel, artifacts)| {
            let inputs = [0, 1].map(|seed| Input::candidate(kernel, seed));
            TreeChecker::new(kernel, &inputs).check(target, artifacts).symptoms
        });
        symptoms.filter(|it| matches!(it.oracle, Oracle::Ordering | Oracle::FpAtomics)).collect()
    }

    fn artifacts(&self) -> Vec<Artifacts> {
        Artifacts::of_batch(self.units.iter().map(|it| it.name.clone()).zip(self.builds.clone()))
    }

    fn symptoms(&self) -> Vec<Symptom> {
        self.symptoms_as(&self.config)
    }

    /// Has the back end build IR with `from` replaced by `to`, as if it had misread the real IR.
    fn build_from_edited_ir(&mut self, from: &str, to: &str) {
        let mut objects = HashMap::new();
        for build in self.builds.iter_mut().filter(|it| it.failure().is_none()) {
            let ir = build.ir.clone().expect("IR");
            let object = objects.entry(ir.to_string()).or_insert_with_key(|ir| {
                let object =
                    self.clang.emit_object(&ir.replace(from, to).as_str().into(), &self.config);
                Arc::from(object.expect("a start").expect("an object"))
            });
            build.object = Some(Ok(Arc::clone(object)));
        }
    }
}

fn rules(symptoms: &[Symptom], class: Class) -> Vec<String> {
    let of_class = symptoms.iter().filter(|it| it.class == class);
    Vec::from_iter(of_class.map(|it| it.rule.name.to_string()).collect::<BTreeSet<_>>())
}

/// Whether an atomic that every thread executes is `wanted`.
fn has_atomic(kernel: &Kernel, wanted: fn(&Atomic) -> bool) -> bool {
    kernel.body.iter().filter_map(Stmt::atomic).any(wanted)
}

/// Loops and loads direct to LDS are left out, since clang has other faults with them.
fn synchronises_widely(kernel: &Kernel) -> bool {
    !kernel.statements().any(|it| matches!(it, Stmt::Loop(_)))
        && !kernel.features().contains(&Feature::DirectToLds)
        && has_atomic(kernel, |it| it.order >= Order::AcqRel && it.scope >= Scope::Agent)
}

fn adds_floats(kernel: &Kernel) -> bool {
    has_atomic(kernel, |it| {
        matches!(it.op, AtomicOp::Update(Update::Add, _))
            && it.element().is_some_and(|ty| ty.is_float())
            && it.scope < Scope::System
    })
}

#[test]
fn clang_18_loses_the_wait_for_a_write_back_and_orders_one_address_space() {
    let symptoms = Batch::new(18, Config::default(), synchronises_widely).symptoms();
    assert_eq!(rules(&symptoms, Class::Wrong), ["write-back-wait"]);
    assert!(rules(&symptoms, Class::Disputed).contains(&"one-address-space".into()));
    for evidence in symptoms.iter().map(|it| &it.evidence) {
        assert!(evidence.source_site.is_some() && !evidence.marks.is_empty());
        assert!(evidence.policy.as_ref().unwrap().contains("clang 15 to 19"));
    }
}

#[test]
fn clang_23_passes_until_its_back_end_is_given_weaker_ir() {
    let mut batch = Batch::new(23, Config::default(), synchronises_widely);
    assert_eq!(rules(&batch.symptoms(), Class::Wrong), [""; 0]);
    batch.build_from_edited_ir(" seq_cst,", " monotonic,");
    let broken = rules(&batch.symptoms(), Class::Wrong);
    assert!(broken.contains(&"acquire-sequence".into()));
    assert!(broken.contains(&"release-sequence".into()));
}

#[test]
fn clang_23_turns_an_idempotent_update_into_a_load() {
    let adds_zero = |kernel: &Kernel| {
        has_atomic(kernel, |it| {
            let zero = it.element().map(|ty| Expr::whole(ty, 0));
            matches!(it.op, AtomicOp::Update(Update::Add | Update::Or, _))
                && it.order <= Order::Acquire
                && it.operands.first() == zero.as_ref()
        })
    };
    let symptoms = Batch::new(23, Config::default(), adds_zero).symptoms();
    assert_eq!(rules(&symptoms, Class::Disputed), ["rmw-became-load"]);
}

#[test]
#[ignore = "slow tier: few generated kernels have this shape"]
fn clang_23_reads_a_message_through_the_scalar_cache() {
    let polls_lds_by_update = |kernel: &Kernel| {
        let in_lds =
            |node: &Expr| matches!(node, Expr::Array(it) if kernel[it.id].space == Space::Lds);
        kernel.statements().take(12).any(|stmt| {
            matches!(stmt, Stmt::Await(it) if it.atomic.op != AtomicOp::Load && it.atomic.pointer.nodes().any(in_lds))
        })
    };
    // Few of them have no store before the load, which it needs to become scalar.
    let symptoms = Batch::of(4 * KERNELS, 23, Config::default(), polls_lds_by_update).symptoms();
    assert_eq!(rules(&symptoms, Class::Wrong), ["scalar-load-after-acquire"]);
}

#[test]
fn a_pass_with_more_permissions_says_nothing_of_fewer() {
    let opted_in = Config { fp_atomics: FpAtomics::Unsafe, ..Config::default() };
    let batch = Batch::new(23, opted_in.clone(), adds_floats);
    let artifacts = batch.artifacts();
    let (version, policy, mut differing) = (batch.clang.version(), Policy::built_in(), 0);
    for (kernel, artifacts) in batch.kernels.iter().zip(&artifacts) {
        let inputs = [Input::candidate(kernel, 0)];
        let verdicts = |configs: [&Config; 2]| {
            let mut checker = TreeChecker::new(kernel, &inputs);
            configs.map(|config| checker.check(Target { version, config, policy }, artifacts))
        };
        let [lax, strict] = verdicts([&opted_in, &Config::default()]);
        differing += usize::from(lax.is_pass() && !strict.is_pass());
        assert_eq!(verdicts([&Config::default(), &opted_in]), [strict, lax]);
    }
    assert!(differing > 0);
}

#[test]
fn unsafe_float_atomics_are_found_exactly_when_they_were_not_asked_for() {
    let of_floats = |symptoms: Vec<Symptom>| {
        Vec::from_iter(symptoms.into_iter().filter(|it| it.oracle == Oracle::FpAtomics))
    };
    let opted_in = Config { fp_atomics: FpAtomics::Unsafe, ..Config::default() };
    let strict = Config { flags: vec!["-fatomic-fine-grained-memory".into()], ..opted_in.clone() };
    for (major, withheld) in [(18, Config::default()), (23, strict)] {
        let mut batch = Batch::new(major, opted_in.clone(), adds_floats);
        assert_eq!(of_floats(batch.symptoms()), []);
        let in_ir = of_floats(batch.symptoms_as(&withheld));
        assert_eq!(rules(&in_ir, Class::Wrong), ["unpermitted-marker"]);

        // Without readable IR, the instruction is blamed, and the wrong result is attached to it.
        batch.builds.iter_mut().for_each(|it| it.ir = Ok("unreadable".into()));
        let in_code = of_floats(batch.symptoms_as(&withheld));
        assert_eq!(rules(&in_code, Class::Wrong), ["unpermitted-float-instruction"]);
        assert!(in_code.iter().any(|it| !it.evidence.differences.is_empty()));
    }
}
