//! Adds up rattler's events about single packages into one count of bytes.

use std::collections::HashMap;
use std::sync::mpsc::Sender;
use std::sync::{Mutex, MutexGuard, PoisonError};

use rattler::install::Transaction;
use rattler_conda_types::{PrefixRecord, RepoDataRecord};

/// How much of a download is complete.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Progress {
    /// The bytes that have arrived or were already in the cache.
    pub done: u64,
    /// The size of the whole download in bytes.
    pub total: u64,
}

pub(crate) struct Reporter {
    total: u64,
    /// The key is rattler's operation number. Wherever rattler asks for an index to identify a
    /// later event, it is given this number back.
    packages: Mutex<HashMap<usize, Progress>>,
    updates: Sender<Progress>,
}

impl Reporter {
    pub fn new(total: u64, updates: Sender<Progress>) -> Self {
        Self { total, packages: Mutex::default(), updates }
    }

    fn packages(&self) -> MutexGuard<'_, HashMap<usize, Progress>> {
        self.packages.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl rattler::install::Reporter for Reporter {
    fn on_populate_cache_start(&self, operation: usize, record: &RepoDataRecord) -> usize {
        let total = record.package_record.size.unwrap_or_default();
        self.packages().insert(operation, Progress { done: 0, total });
        operation
    }

    fn on_download_progress(&self, operation: usize, done: u64, _: Option<u64>) {
        let mut packages = self.packages();
        let package = packages.entry(operation).or_default();
        package.done = done.min(package.total);
        let done = packages.values().map(|package| package.done).sum();
        // The install continues even if nobody is listening.
        let _ = self.updates.send(Progress { done, total: self.total });
    }

    fn on_populate_cache_complete(&self, operation: usize) {
        self.on_download_progress(operation, u64::MAX, None);
    }

    fn on_download_start(&self, operation: usize) -> usize {
        operation
    }

    fn on_validate_start(&self, operation: usize) -> usize {
        operation
    }

    fn on_link_start(&self, operation: usize, _: &RepoDataRecord) -> usize {
        operation
    }

    fn on_unlink_start(&self, operation: usize, _: &PrefixRecord) -> usize {
        operation
    }

    fn on_post_link_start(&self, _: &str, _: &str) -> usize {
        0
    }

    fn on_pre_unlink_start(&self, _: &str, _: &str) -> usize {
        0
    }

    fn on_transaction_start(&self, _: &Transaction<PrefixRecord, RepoDataRecord>) {}
    fn on_transaction_operation_start(&self, _: usize) {}
    fn on_transaction_operation_complete(&self, _: usize) {}
    fn on_transaction_complete(&self) {}
    fn on_validate_complete(&self, _: usize) {}
    fn on_download_completed(&self, _: usize) {}
    fn on_link_complete(&self, _: usize) {}
    fn on_unlink_complete(&self, _: usize) {}
    fn on_post_link_complete(&self, _: usize, _: bool) {}
    fn on_pre_unlink_complete(&self, _: usize, _: bool) {}
}
