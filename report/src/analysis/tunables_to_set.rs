//! What a whole analysis says about glibc's tunables: which are in force, and which to try.

use super::cures::tunable::Tunable;
use super::whole::Analysis;
use crate::glibc::{Release, Strategy};
use crate::thresholds::{ThresholdAdvice, ThresholdKind};
use crate::tuning::TuningLine;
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

    /// The cure, and each change of threshold that has a tunable. `None` if there is neither.
    pub fn line_to_try(&self) -> Option<TuningLine> {
        let mut line = self.cure.map(|cure| cure.tunable.as_numbers()).unwrap_or_default();
        for (kind, threshold) in self.thresholds.iter() {
            let value = match (threshold.advice, threshold.suggested) {
                // A build that shows no such threshold is unlikely to take one.
                _ if kind.tunable().is_none() || threshold.current.is_none() => continue,
                (ThresholdAdvice::Never, _) => Tunable::LARGEST_VALUE,
                (ThresholdAdvice::Lower | ThresholdAdvice::Raise, Some(size)) => {
                    kind.value_to_start_at(size)
                }
                _ => continue,
            };
            line.thresholds.entry(kind).or_insert(value);
        }
        (line != TuningLine::default()).then_some(line)
    }
}
