//! The one line that a run tried and saw cure every window that this libc falls into.

use super::rates::{CureRates, costliest_size, rep_movsb_cure, tried_on_small_copies};
use super::tunable::Tunable;
use crate::analysis::ladder::{Ladder, non_temporal_from};
use crate::analysis::rules::{CLEAN_UP_TO, LEAST_LARGE_GAIN};
use crate::analysis::verdicts::large_copy::{Confirmation, inside_and_outside};
use crate::format::Report;
use crate::names::Variant;
use crate::units::Size;
use crate::verdict::Verdict;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cure {
    pub tunable: Tunable,
    /// The rates in the `rep movsb` window, if this libc fell into it.
    pub small: Option<CureRates>,
    /// The rates in the non-temporal loop's window, if the line was seen to cure that.
    pub large: Option<CureRates>,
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
    pub(crate) fn of(
        report: &Report,
        ladder: &Ladder<'_>,
        large_copy: &Verdict,
        confirmation: Option<Confirmation>,
    ) -> Option<Self> {
        let first_window = rep_movsb_cure(ladder);
        let small_cost = |before: Variant, tunable| {
            let rates = costliest_size(ladder, &before, tunable)?;
            Some(CureCost { factor: rates.cost(), size: rates.size })
        };
        let large_from = non_temporal_from(report);
        let cures_both = |&tunable: &Tunable| {
            let large = tried_on_large_copies(report, large_copy, confirmation?, tunable)?;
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
        let cures_first = |small: CureRates| Self {
            tunable: small.tunable,
            small: Some(small),
            large: None,
            small_cost: small_cost(Variant::UNTUNED, small.tunable),
            large_cost: None,
        };
        // The run lowers the threshold, and so can "cure" a loop that this libc never reaches.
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

fn tried_on_large_copies(
    report: &Report,
    large_copy: &Verdict,
    before: Confirmation,
    tunable: Tunable,
) -> Option<CureRates> {
    let window = *large_copy.windows().first().filter(|_| large_copy.is_affected())?;
    let [inside, outside] = inside_and_outside(report, &tunable.variant(), window)?;
    let rates = CureRates {
        tunable,
        size: before.size,
        inside_before: before.inside,
        inside_after: inside.rate(),
        outside_before: before.outside,
        outside_after: outside.rate(),
    };
    let window_is_gone = rates.outside_after.over(rates.inside_after) <= CLEAN_UP_TO;
    let gains = rates.gain() >= LEAST_LARGE_GAIN;
    (window_is_gone && gains).then_some(rates)
}
