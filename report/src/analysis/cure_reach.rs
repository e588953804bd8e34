//! What a whole analysis says about a cure: whether one is in force, and how far it reaches.

use super::whole::Analysis;
use crate::glibc::{Release, Strategy};
use crate::thresholds::ThresholdKind;
use crate::units::Size;

impl Analysis<'_> {
    /// Whether tunables were keeping `memcpy` out of a window that this machine has.
    pub fn has_cure_in_force(&self) -> bool {
        self.in_force.rep_movsb
            || (self.in_force.non_temporal && self.verdicts.large_copy.is_affected())
    }

    /// The size from which `memcpy` still falls into the window of `rep movsb`, under the cure
    /// that is advised or in force. It is far past the sizes that a run can try.
    pub fn rep_movsb_limit(&self) -> Option<Size> {
        let libc = self.report.system.libc.as_ref().filter(|_| self.verdicts.cpu.is_affected())?;
        let mut strategy = Strategy::printed(libc, self.cpu.erms);
        match self.cure {
            Some(cure) => {
                strategy = cure.tunable.as_numbers().applied_to(strategy);
                let is_narrow = Release::of(libc).is_some_and(|release| !release.keeps_64_bits());
                let feared = is_narrow.then_some(Size(u32::MAX.into()));
                if let Some(largest) = libc.largest_rep_movsb_threshold.or(feared) {
                    strategy = strategy.with(ThresholdKind::RepMovsb, largest);
                }
            }
            None if !self.has_cure_in_force() => return None,
            None => {}
        }
        // Sizes that the run did try were seen to be cured, as by `hwcaps`.
        let largest_tried = self.ladder.sizes().pop();
        let first = strategy.rep_movsb_sizes()?.first();
        (Some(first) > largest_tried).then_some(first)
    }
}
