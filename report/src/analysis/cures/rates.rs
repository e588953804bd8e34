//! The rates that a run measured without a cure and under it.

use super::tunable::Tunable;
use crate::analysis::ladder::{Ladder, Placement};
use crate::analysis::rules::{AFFECTED_FROM, CLEAN_UP_TO};
use crate::format::Point;
use crate::names::{Routine, Variant};
use crate::units::{Rate, Size};

/// The rates at one size, inside and outside a window, before and after a tunable.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CureRates {
    pub tunable: Tunable,
    pub size: Size,
    pub inside_before: Rate,
    pub inside_after: Rate,
    pub outside_before: Rate,
    pub outside_after: Rate,
}

impl CureRates {
    fn was_slow(&self) -> bool {
        self.outside_before.over(self.inside_before) >= AFFECTED_FROM
    }

    pub(crate) fn gain(&self) -> f64 {
        self.inside_after.over(self.inside_before)
    }

    /// How many times slower it made copies outside the window.
    pub(crate) fn cost(&self) -> f64 {
        self.outside_before.over(self.outside_after)
    }

    /// A small gain is a cure too, if no window is left after it.
    fn is_cured(&self) -> bool {
        let window_is_gone = self.outside_after.over(self.inside_after) <= CLEAN_UP_TO;
        self.gain() >= AFFECTED_FROM || (self.gain() > CLEAN_UP_TO && window_is_gone)
    }
}

/// The tunable that was seen to cure the `rep movsb` window.
pub(crate) fn rep_movsb_cure(ladder: &Ladder<'_>) -> Option<CureRates> {
    Tunable::ALL
        .iter()
        .find_map(|&tunable| tried_on_small_copies(ladder, &Variant::UNTUNED, tunable))
}

/// `None` unless `tunable` cured every size that was slow under the variant `before`.
pub(crate) fn tried_on_small_copies(
    ladder: &Ladder<'_>,
    before: &Variant,
    tunable: Tunable,
) -> Option<CureRates> {
    let tried =
        ladder.sizes().into_iter().filter_map(|size| rates_at(ladder, before, tunable, size));
    let slow: Vec<_> = tried.filter(CureRates::was_slow).collect();
    let best = slow.iter().max_by(|a, b| a.gain().total_cmp(&b.gain()))?;
    slow.iter().all(CureRates::is_cured).then_some(*best)
}

/// Of all the sizes at which `tunable` was tried, the one that paid most outside the window.
pub(crate) fn costliest_size(
    ladder: &Ladder<'_>,
    before: &Variant,
    tunable: Tunable,
) -> Option<CureRates> {
    let tried =
        ladder.sizes().into_iter().filter_map(|size| rates_at(ladder, before, tunable, size));
    tried.max_by(|a, b| a.cost().total_cmp(&b.cost()))
}

fn rates_at(
    ladder: &Ladder<'_>,
    before: &Variant,
    tunable: Tunable,
    size: Size,
) -> Option<CureRates> {
    let after = &tunable.variant();
    let rate = |variant, placement| {
        ladder.point(&Routine::LIBC, Some(variant), size, placement).map(Point::rate)
    };
    Some(CureRates {
        tunable,
        size,
        inside_before: rate(before, Placement::Slow)?,
        inside_after: rate(after, Placement::Slow)?,
        outside_before: rate(before, Placement::Ordinary)?,
        outside_after: rate(after, Placement::Ordinary)?,
    })
}
