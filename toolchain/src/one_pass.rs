//! Runs one pass of the optimiser alone: with `opt`, or with clang if the toolchain has no `opt`.

use std::collections::HashMap;

use crate::compiler::product;
use crate::pass_limit::{limited, pass_argument};
use crate::{Compiled, Compiler, Config, Input, Ir, Llc, Result, Start, Step, regex};

/// A pass of the optimiser, with its parameters.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OnePass {
    /// What `opt -passes` takes for it.
    pub spelling: String,
    name: String,
    /// How often the pipeline has the pass before it has it with these parameters.
    occurrence: usize,
}

impl Compiler {
    /// The ways to run the pass that `-opt-bisect-limit` calls `reported`: with its default parameters
    /// if there is an `opt`, and with each set of them that the pipeline of `config` gives it.
    pub fn variants_of_pass(&self, config: &Config, reported: &str) -> Result<Vec<OnePass>> {
        // Where the words of a class's name part is only a guess.
        let letters = |it: &str| it.replace('-', "");
        let wanted = letters(&pass_argument(reported));
        let has_opt = self.tool("opt").is_some();
        let pipeline = if has_opt {
            let passes = format!("-passes=default<O{}>", config.opt);
            let options = [&passes, "-print-pipeline-passes", "-disable-output"];
            self.run_tool("opt", self.opt_arguments(config, &options), &[])?.text()
        } else {
            let config = config.with_llvm_options(&["-print-pipeline-passes"]);
            let output = self.first_step(Input { text: "", start: Start::Optimiser }, &config)?;
            output.map(|it| it.text()).unwrap_or_default()
        };
        let passes =
            regex!(r"([\w-]+)(?:<[^>]*>)?").captures_iter(&pipeline).map(|it| it.extract());
        let mut found: Vec<OnePass> = Vec::new();
        for (occurrence, (whole, [name])) in
            passes.filter(|(_, [name])| letters(name) == wanted).enumerate()
        {
            for spelling in has_opt.then_some(name).into_iter().chain([whole]) {
                let spelling = spelling.trim_end_matches("<>").to_owned();
                if found.iter().all(|it| it.spelling != spelling) {
                    found.push(OnePass { spelling, name: name.into(), occurrence });
                }
            }
        }
        Ok(found)
    }

    /// Runs `pass` on `ir`. Clang can do that from release 22 on, by skipping every other pass.
    pub fn run_pass(&self, ir: &str, config: &Config, pass: &OnePass) -> Compiled<Ir> {
        if self.tool("opt").is_some() {
            let arguments =
                self.opt_arguments(config, &["-S", &format!("-passes={}", pass.spelling)]);
            let output =
                product(Step::FrontEnd, ir, self.run_tool("opt", arguments, ir.as_bytes())?);
            return Ok(output.map(|it| Ir::from(&*String::from_utf8_lossy(&it))));
        }
        let input = Input { text: ir, start: Start::Optimiser };
        let log = self.first_step(input, &limited(config, 0))?.map(|it| it.stderr);
        let log = log.unwrap_or_default();
        let skipped = regex!(r"(?m)^BISECT: NOT running pass \((\d+)\) (.+?) on (.+)");
        let (mut runs_on, mut numbers) = (HashMap::new(), vec!["0"]);
        for (_, [number, name, target]) in skipped.captures_iter(&log).map(|it| it.extract()) {
            if name == pass.name {
                let earlier = runs_on.entry(target).or_insert(0);
                numbers.extend((*earlier == pass.occurrence).then_some(number));
                *earlier += 1;
            }
        }
        self.ir_from(
            input,
            &config.with_llvm_options(&[format!("-opt-bisect={}", numbers.join(","))]),
        )
    }

    fn opt_arguments(&self, config: &Config, action: &[&str]) -> Vec<String> {
        let target = Llc::target_options(&config.arch.triple(self.version().major), config);
        target.into_iter().chain(action.iter().map(|&it| it.into())).collect()
    }
}
