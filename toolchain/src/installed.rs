//! The releases that a user happens to have, on which findings are tried as well.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use crate::{Compiler, Lang, Release, Silent, Store};

/// The releases that were in a store when it was opened. Each is identified when it is first needed.
/// By default there are none.
#[derive(Clone, Debug, Default)]
pub struct InstalledReleases(Option<Arc<Found>>);

#[derive(Debug)]
struct Found {
    store: Store,
    compilers: BTreeMap<Release, OnceLock<Option<Compiler>>>,
}

impl InstalledReleases {
    /// Those of `store`. Nothing is installed, and no install is waited for.
    pub fn of(store: Store) -> Self {
        let compilers = store.installed().into_iter().map(|it| (it, OnceLock::new())).collect();
        Self(Some(Arc::new(Found { store: store.without_installs(), compilers })))
    }

    /// Those that compile `lang`, oldest first. One that does not run is left out.
    pub fn supporting(&self, lang: Lang) -> Vec<(&Release, &Compiler)> {
        let Some(Found { store, compilers }) = self.0.as_deref() else { return Vec::new() };
        let suitable = compilers.iter().filter(|(release, _)| release.supports(lang));
        suitable
            .filter_map(|(release, compiler)| {
                let resolve = || store.resolve(&release.clone().into(), &Silent).ok();
                Some((release, compiler.get_or_init(resolve).as_ref()?))
            })
            .collect()
    }
}
