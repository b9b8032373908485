//! The worst case of the scalar data cache: all waves share it, it never evicts a line, and it
//! sees no vector store. Stale data is really returned, so it is harmless wherever it goes unused.

use rustc_hash::FxHashMap;
use wavesmith_device::{GlobalMemory, Site};

const LINE_BYTES: u64 = 64;

#[derive(Debug)]
struct Line {
    filled_by: Site,
    /// `None` lies past the end of the allocation.
    dwords: [Option<u64>; LINE_BYTES as usize / 4],
}

#[derive(Debug, Default)]
pub struct ScalarCache {
    lines: FxHashMap<u64, Line>,
}

impl ScalarCache {
    /// The cached dword at `address`, and the load that brought it in.
    pub fn read(&mut self, memory: &GlobalMemory, address: u64, site: Site) -> Option<(u64, Site)> {
        let start = address - address % LINE_BYTES;
        let line = self.lines.entry(start).or_insert_with(|| Line {
            filled_by: site,
            dwords: std::array::from_fn(|index| {
                Some(memory.load(start + 4 * index as u64, 4).ok()?.bits)
            }),
        });
        Some((line.dwords[(address - start) as usize / 4]?, line.filled_by))
    }

    pub fn invalidate(&mut self) {
        self.lines.clear();
    }
}
