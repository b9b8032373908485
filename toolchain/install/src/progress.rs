//! Sums rattler's events about single packages into one count of bytes.

use std::collections::HashMap;
use std::sync::mpsc::Sender;
use std::sync::{Mutex, MutexGuard, PoisonError};

use rattler::install::Transaction;
use rattler_conda_types::{PrefixRecord, RepoDataRecord};

/// How far the downloads have come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fetched {
    /// Bytes that have arrived or were already there.
    pub done: u64,
    /// Bytes in all packages.
    pub total: u64,
}

#[derive(Default)]
struct Package {
    done: u64,
    size: u64,
}

pub(crate) struct Reporter {
    total: u64,
    /// By the number of the operation, which also serves as every other index that rattler wants.
    packages: Mutex<HashMap<usize, Package>>,
    updates: Sender<Fetched>,
}

impl Reporter {
    pub fn new(total: u64, updates: Sender<Fetched>) -> Self {
        Self { total, packages: Mutex::default(), updates }
    }

    fn packages(&self) -> MutexGuard<'_, HashMap<usize, Package>> {
        self.packages.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn advance(&self, operation: usize, done: u64) {
        let mut packages = self.packages();
        let package = packages.entry(operation).or_default();
        package.done = done.min(package.size);
        let done = packages.values().map(|package| package.done).sum();
        // The install goes on even if nobody is listening.
        let _ = self.updates.send(Fetched { done, total: self.total });
    }
}

impl rattler::install::Reporter for Reporter {
    fn on_populate_cache_start(&self, operation: usize, record: &RepoDataRecord) -> usize {
        let size = record.package_record.size.unwrap_or_default();
        self.packages().insert(operation, Package { done: 0, size });
        operation
    }

    fn on_download_progress(&self, operation: usize, done: u64, _: Option<u64>) {
        self.advance(operation, done);
    }

    fn on_populate_cache_complete(&self, operation: usize) {
        self.advance(operation, u64::MAX);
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
