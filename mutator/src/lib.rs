//! Makes mutants of the functions in files of LLVM IR. It runs no compiler, and a mutant depends only
//! on its seed, the donors and the random numbers.
//!
//! A [`SeedFile`] is cut into [`Seed`]s, each of which is one function with all that it reaches. A
//! [`Mutant`] is a seed after a few [`Mutation`]s. It is nearly always valid IR, but it may well
//! have undefined behaviour, which is for the interpreter to find. So a seed loses every promise
//! that the interpreter does not check, and no mutation adds one.

mod convert;
mod editor;
mod header;
mod mutations;
mod operands;
mod operation;
mod promises;
mod seed;
#[cfg(test)]
mod tests;
mod types;

use std::collections::BTreeMap;

use rand::Rng;
use rand_chacha::ChaCha8Rng;
use strum::VariantArray;

use self::editor::Editor;
use self::seed::NUMBER;

pub use mutations::Mutation;
pub use seed::{Seed, SeedFile, Unusable, count_definitions};

/// With more mutations than this, few mutants are still defined.
const MOST_MUTATIONS: usize = 6;
/// Many mutations do not apply to a given function, so more are drawn than are made.
const ATTEMPTS: usize = 64;

/// A function to test, with all that it reaches.
#[derive(Clone, Debug)]
pub struct Mutant {
    /// The function's symbol.
    pub symbol: String,
    /// What was done to the seed, in order.
    pub mutations: Vec<Mutation>,
    definitions: String,
    declarations: BTreeMap<String, String>,
}

impl Seed {
    /// The seed as it is. Its symbols end in `number`, so that it can share a module with others.
    pub fn unmutated(&self, number: u64) -> Mutant {
        let definitions = format!("{}{}", self.support, self.function);
        Mutant {
            symbol: self.symbol.replace(NUMBER, &number.to_string()),
            mutations: Vec::new(),
            definitions: definitions.replace(NUMBER, &number.to_string()),
            declarations: self.declarations.clone(),
        }
    }

    /// A mutant, which may take code from `donors`. It uses nothing that is newer than LLVM `release`.
    pub fn mutant(&self, number: u64, donors: &[&Self], release: u32, rng: ChaCha8Rng) -> Mutant {
        let mut editor = Editor::new(self.clone(), release, rng);
        let (wanted, mut mutations) = (editor.rng.random_range(1..=MOST_MUTATIONS), Vec::new());
        let weighted =
            Vec::from_iter(Mutation::VARIANTS.iter().flat_map(|&it| vec![it; it.weight()]));
        for _ in 0..ATTEMPTS {
            let mutation = editor.one_of(&weighted);
            mutations.extend(editor.attempt(|it| mutation.apply(it, donors)).map(|()| mutation));
            if mutations.len() == wanted {
                break;
            }
        }
        Mutant { mutations, ..editor.finish().unmutated(number) }
    }
}

/// The text of a module that holds `mutants`, whose numbers must differ.
pub fn module<'a>(mutants: impl IntoIterator<Item = &'a Mutant>) -> String {
    let (mut text, mut declarations) = (String::new(), BTreeMap::new());
    for mutant in mutants {
        text += &mutant.definitions;
        declarations.extend(&mutant.declarations);
    }
    text.extend(declarations.into_values().flat_map(|it| [it, "\n"]));
    text
}
