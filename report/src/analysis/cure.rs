//! The one line that a run tried and saw cure every window that this libc falls into.

use super::advice::{Workaround, costliest_trial, tried_on_small_copies};
use super::ladder::{Ladder, non_temporal_from};
use super::large_copy::{LargeCopy, inside_and_outside};
use super::rules::{CLEAN_UP_TO, LEAST_LARGE_GAIN};
use super::tunable::Tunable;
use super::whole::Analysis;
use crate::format::Report;
use crate::glibc::{Release, Strategy};
use crate::names::Variant;
use crate::thresholds::ThresholdKind;
use crate::units::Size;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cure {
    pub tunable: Tunable,
    /// The rates in the `rep movsb` window, if this libc fell into it.
    pub small: Option<Workaround>,
    /// The rates in the non-temporal loop's window, if the line was seen to cure that.
    pub large: Option<Workaround>,
    /// What it cost copies outside each of the two windows, at the size that paid most.
    pub small_cost: Option<CureCost>,
    pub large_cost: Option<CureCost>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CureCost {
    /// How many times slower. Under 1, these copies got faster.
    pub factor: f64,
    /// For large copies, the size from which they pay, whatever size stood in for them.
    pub size: Size,
}

impl Cure {
    /// `first_window` is the tunable that cured the `rep movsb` window alone, if one did.
    pub(super) fn of(
        report: &Report,
        ladder: &Ladder<'_>,
        large_copy: &LargeCopy<'_>,
        first_window: Option<Workaround>,
    ) -> Option<Self> {
        let small_cost = |before: Variant, tunable| {
            let trial = costliest_trial(ladder, &before, tunable)?;
            Some(CureCost { factor: trial.cost(), size: trial.size })
        };
        let large_from = non_temporal_from(report);
        let cures_both = |&tunable: &Tunable| {
            let large = tried_on_large_copies(report, large_copy, tunable)?;
            let small = tried_on_small_copies(ladder, &Variant::BEFORE_BOTH, tunable);
            let leaves_first_window = first_window.is_some() && small.is_none();
            let size = large_from.unwrap_or(large.size);
            (!leaves_first_window).then(|| Self {
                tunable,
                small,
                large: Some(large),
                small_cost: small_cost(Variant::BEFORE_BOTH, tunable),
                large_cost: Some(CureCost { factor: large.cost(), size }),
            })
        };
        let cures_first = |small: Workaround| Self {
            tunable: small.tunable,
            small: Some(small),
            large: None,
            small_cost: small_cost(Variant::UNTUNED, small.tunable),
            large_cost: None,
        };
        // A trial lowers the threshold, and so can "cure" a loop that this libc never reaches.
        let both = Tunable::FOR_BOTH_WINDOWS.iter().find_map(cures_both);
        both.filter(|_| large_from != Some(Size::NEVER)).or(first_window.map(cures_first))
    }

    /// The worse of its two costs.
    pub fn cost(&self) -> Option<CureCost> {
        let costs = self.small_cost.into_iter().chain(self.large_cost);
        costs.max_by(|a, b| a.factor.total_cmp(&b.factor))
    }

    /// How many times slower the line makes copies outside the windows, at worst; at least 1.
    pub fn cost_outside(&self) -> f64 {
        self.cost().map_or(1.0, |cost| cost.factor.max(1.0))
    }
}

impl Analysis<'_> {
    /// Whether tunables were keeping `memcpy` out of a window that this machine has.
    pub fn has_cure_in_force(&self) -> bool {
        self.in_force.rep_movsb
            || (self.in_force.non_temporal && self.large_copy.finding.is_affected())
    }

    /// The size from which `memcpy` still falls into the window of `rep movsb`, under the cure
    /// that is advised or in force. It is far past the sizes that a run can try.
    pub fn rep_movsb_limit(&self) -> Option<Size> {
        let libc = self.report.system.libc.as_ref().filter(|_| self.findings.cpu.is_affected())?;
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

fn tried_on_large_copies(
    report: &Report,
    large_copy: &LargeCopy<'_>,
    tunable: Tunable,
) -> Option<Workaround> {
    let before = large_copy.confirmation.filter(|_| large_copy.finding.is_affected())?;
    let window = *large_copy.finding.windows().first()?;
    let [inside, outside] = inside_and_outside(report, &tunable.variant(), window)?;
    let trial = Workaround {
        tunable,
        size: before.size,
        inside_before: before.inside,
        inside_after: inside.rate(),
        outside_before: before.outside,
        outside_after: outside.rate(),
    };
    let window_is_gone = trial.outside_after.over(trial.inside_after) <= CLEAN_UP_TO;
    let gains = trial.gain() >= LEAST_LARGE_GAIN;
    (window_is_gone && gains).then_some(trial)
}
