//! Labels for the targets of branches. A code object keeps none, so they are numbered afresh.

use std::collections::{BTreeMap, BTreeSet};

use wavesmith_device::Site;

use crate::Kernel;
use crate::table::Control;

impl Kernel<'_> {
    /// The label of each instruction that is the target of a branch, such as `.LBB0_2`.
    pub fn labels(&self) -> BTreeMap<Site, String> {
        let sites = (0..self.slots.len() as u32).map(Site);
        let targets: BTreeSet<Site> = sites.filter_map(|it| self.branch_target(it)).collect();
        let mut labels = BTreeMap::new();
        for (function, chunk) in self.chunks.iter().enumerate() {
            let is_inside =
                |it: &&Site| chunk.addresses.contains(&self.slots[it.0 as usize].address);
            for (&site, block) in targets.iter().filter(is_inside).zip(1..) {
                labels.insert(site, format!(".LBB{function}_{block}"));
            }
        }
        labels
    }

    /// The text of the instruction at `site`. A branch names the label of its target.
    pub fn text(&self, site: Site) -> String {
        match self.branch_target(site).and_then(|it| self.labels().remove(&it)) {
            Some(label) => format!("{} {label}", self.opcode(site)),
            None => self.line(site).text,
        }
    }

    fn branch_target(&self, site: Site) -> Option<Site> {
        let it = self.instruction(site)?;
        let Control::Branch(_) = it.control()? else { return None };
        let next = self.slots[site.0 as usize].end() as u64;
        self.site_at(next.wrapping_add_signed(4 * i64::from(it.immediate as i16)))
    }
}
