//! Remembers what a compiler has made, for work that asks for the same build again and again.

use std::collections::HashMap;
use std::ffi::OsString;
use std::hash::Hash;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::{Config, Output, Result};

/// The successful runs of a compiler, which its clones share.
#[derive(Debug, Default)]
pub(crate) struct Memo {
    /// By their arguments and standard input.
    pub commands: Outputs<(Vec<OsString>, Vec<u8>)>,
    /// DPC++'s jobs name temporary files, so their arguments never repeat.
    pub sycl: Outputs<FrontEndRun>,
}

/// All that decides the output of DPC++'s front end.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct FrontEndRun {
    pub source: String,
    pub config: Config,
    pub is_draft: bool,
    pub optimises: bool,
}

#[derive(Debug)]
pub(crate) struct Outputs<K>(Mutex<HashMap<K, Output>>);

impl<K> Default for Outputs<K> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + Hash> Outputs<K> {
    fn all(&self) -> MutexGuard<'_, HashMap<K, Output>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The earlier output for `key`, or else that of `run`. A failure may not repeat, so none is kept.
    pub fn get_or_run(&self, key: K, run: impl FnOnce() -> Result<Output>) -> Result<Output> {
        if let Some(output) = self.all().get(&key) {
            return Ok(output.clone());
        }
        let output = run()?;
        self.all().extend(output.success().then(|| (key, output.clone())));
        Ok(output)
    }
}
