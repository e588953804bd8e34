//! Workarounds that a run tried and saw work.

use super::ladder::{Ladder, Placement};
use super::rules::{AFFECTED_FROM, CLEAN_UP_TO};
use super::tunable::Tunable;
use crate::format::Point;
use crate::names::{Routine, Variant};
use crate::units::{Rate, Size};

/// A tunable that cured every size it was tried at, with the rates at the worst of them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Workaround {
    pub tunable: Tunable,
    pub size: Size,
    pub inside_before: Rate,
    pub inside_after: Rate,
    pub outside_before: Rate,
    pub outside_after: Rate,
}

impl Workaround {
    fn was_slow(&self) -> bool {
        self.outside_before.over(self.inside_before) >= AFFECTED_FROM
    }

    pub(super) fn gain(&self) -> f64 {
        self.inside_after.over(self.inside_before)
    }

    /// How many times slower it made copies outside the window.
    pub(super) fn cost(&self) -> f64 {
        self.outside_before.over(self.outside_after)
    }

    /// A small gain is a cure too, if no window is left after it.
    fn is_cured(&self) -> bool {
        let window_is_gone = self.outside_after.over(self.inside_after) <= CLEAN_UP_TO;
        self.gain() >= AFFECTED_FROM || (self.gain() > CLEAN_UP_TO && window_is_gone)
    }
}

/// The tunable that was seen to cure the `rep movsb` window.
pub fn workaround(ladder: &Ladder<'_>) -> Option<Workaround> {
    Tunable::ALL
        .iter()
        .find_map(|&tunable| tried_on_small_copies(ladder, &Variant::UNTUNED, tunable))
}

/// `None` unless `tunable` cured every size that was slow under the variant `before`.
pub(super) fn tried_on_small_copies(
    ladder: &Ladder<'_>,
    before: &Variant,
    tunable: Tunable,
) -> Option<Workaround> {
    let trials = ladder.sizes().into_iter().filter_map(|size| trial(ladder, before, tunable, size));
    let slow: Vec<_> = trials.filter(Workaround::was_slow).collect();
    let best = slow.iter().max_by(|a, b| a.gain().total_cmp(&b.gain()))?;
    slow.iter().all(Workaround::is_cured).then_some(*best)
}

/// Of all the sizes at which `tunable` was tried, the one that paid most outside the window.
pub(super) fn costliest_trial(
    ladder: &Ladder<'_>,
    before: &Variant,
    tunable: Tunable,
) -> Option<Workaround> {
    let trials = ladder.sizes().into_iter().filter_map(|size| trial(ladder, before, tunable, size));
    trials.max_by(|a, b| a.cost().total_cmp(&b.cost()))
}

fn trial(
    ladder: &Ladder<'_>,
    before: &Variant,
    tunable: Tunable,
    size: Size,
) -> Option<Workaround> {
    let after = &tunable.variant();
    let rate = |variant, placement| {
        ladder.point(&Routine::LIBC, Some(variant), size, placement).map(Point::rate)
    };
    Some(Workaround {
        tunable,
        size,
        inside_before: rate(before, Placement::Slow)?,
        inside_after: rate(after, Placement::Slow)?,
        outside_before: rate(before, Placement::Ordinary)?,
        outside_after: rate(after, Placement::Ordinary)?,
    })
}
