//! The jobs that a driver prints under `-###`, and a cache of them.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::path::Path;
use std::sync::Mutex;

/// A program and its arguments.
#[derive(Clone, Debug)]
pub(crate) struct Job(pub Vec<String>);

/// What a driver has answered for each list of arguments, so that it is asked once.
#[derive(Debug, Default)]
pub(crate) struct Pipelines(pub Mutex<HashMap<Vec<String>, Pipeline>>);

/// The device's jobs as the driver printed them.
#[derive(Debug)]
pub(crate) struct Pipeline {
    pub jobs: Vec<Job>,
    /// Where it put their files.
    pub folder: String,
}

impl Job {
    pub fn runs(&self, tool: &str) -> bool {
        Path::new(&self.0[0]).file_name() == Some(OsStr::new(tool))
    }

    pub fn has(&self, argument: &str) -> bool {
        self.0.iter().any(|it| it == argument)
    }

    pub fn output(&self) -> &str {
        self.0.iter().skip_while(|it| *it != "-o").nth(1).map_or("", String::as_str)
    }

    /// The job itself, or the one that it has `llvm-foreach` repeat. That one is written as if each
    /// list of files were a single file.
    pub fn unwrapped(mut self) -> Self {
        match self.0.iter().position(|it| it == "--").filter(|_| self.runs("llvm-foreach")) {
            Some(dashes) => Self(self.0.split_off(dashes + 1)),
            None => self,
        }
    }
}
