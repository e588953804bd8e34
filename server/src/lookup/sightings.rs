use std::collections::BTreeSet;

use offsetbench_report::cpu::Signature;

use crate::products::known_steppings;

/// What this site's own runs add to the tables. Their brands are not among it: a hypervisor or an
/// uploader can make those up, and they would steer other people's lookups.
#[derive(Default)]
pub(crate) struct Sightings {
    pub(crate) steppings: BTreeSet<Signature>,
}

impl Sightings {
    /// Every stepping that the tables or the runs know by its number.
    pub(super) fn all_steppings(&self) -> impl Iterator<Item = Signature> {
        known_steppings().union(&self.steppings).copied()
    }

    pub(super) fn knows(&self, signature: Signature) -> bool {
        known_steppings().contains(&signature) || self.steppings.contains(&signature)
    }
}
