//! What a change in glibc would do to one machine, or to a CPU's pooled figures.

use offsetbench_report::analysis::{CLEAN_UP_TO, Job};
use offsetbench_report::glibc::{Hardware, Strategy, Way, pages_interleaved};
use offsetbench_report::{Distance, Size, Suite, ThresholdKind};

use super::contest::{Challenger, Condition, Contest};
use super::pool::MARGIN;
use super::ranking::way_from;
use super::sample::TimedMachine;
use super::timings::Ratios;
use crate::cohort::votes::Vote;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Benefit {
    Loses,
    Same,
    Gains,
}

impl Vote for Benefit {
    fn takes_sides(&self) -> bool {
        *self != Self::Same
    }
}

/// The speed after a change over the speed before, in one contest.
#[derive(Clone, Copy)]
pub(super) struct SpeedChange {
    pub(super) contest: Contest,
    pub(super) factor: f32,
}

impl SpeedChange {
    /// Whether it is of a size at which glibc really uses its non-temporal loop.
    fn is_real(&self) -> bool {
        self.contest.suite() == Suite::LARGE_COPY
    }
}

/// Each size and condition that a change of thresholds hands to another way.
pub(super) fn shifts(
    ratios: &Ratios,
    job: Job,
    before: Strategy,
    after: Strategy,
) -> Vec<SpeedChange> {
    let is_of_the_job =
        |contest: &&Contest| contest.challenger.job() == job && !contest.challenger.interleaves();
    let shift = |&Contest { size, condition, challenger }: &Contest| {
        let (old, new) = (way_from(job, before, size), way_from(job, after, size));
        // Of the two ways, one that is not the vector loop names the contest.
        let named = Challenger::of(job, new).or(Challenger::of(job, old));
        if old == new || named != Some(challenger) {
            return None;
        }
        let speed = |way| ratios.speed(job, way, size, condition);
        Some(SpeedChange {
            contest: Contest { challenger, size, condition },
            factor: speed(new)? / speed(old)?,
        })
    };
    ratios.0.keys().filter(is_of_the_job).filter_map(shift).collect()
}

/// Each way is taken under the use that suits it less, as in a ranking.
pub(super) fn benefit_of(
    ratios: &Ratios,
    job: Job,
    before: Strategy,
    after: Strategy,
) -> Option<(Benefit, Option<f32>)> {
    let factor = |size| {
        let (old, new) = (way_from(job, before, size), way_from(job, after, size));
        let speed = |way| ratios.sure_speed(job, way, size).filter(|_| old != new);
        Some(speed(new)? / speed(old)?)
    };
    let factors: Vec<_> = ratios.sizes(job).into_iter().filter_map(factor).collect();
    let gain = factors.iter().copied().reduce(f32::max)?;
    let loss = 1.0 / factors.iter().copied().reduce(f32::min)?;
    Some(if gain.max(loss) <= MARGIN {
        (Benefit::Same, None)
    } else if gain > loss {
        (Benefit::Gains, Some(gain))
    } else {
        (Benefit::Loses, Some(loss))
    })
}

/// The loop of one page against the one that glibc would take, at the real sizes where they were
/// timed, and else at the small one.
pub(super) fn one_page_shifts(
    ratios: &Ratios,
    hardware: &Hardware,
    glibc: Option<Strategy>,
) -> Vec<SpeedChange> {
    let threshold = glibc.and_then(|strategy| strategy.threshold(ThresholdKind::NonTemporal));
    let is_taken = |contest: &Contest| {
        let distance = match contest.condition {
            Condition::At(distance) => distance,
            _ => Distance::ZERO,
        };
        let taken = match pages_interleaved(
            hardware,
            threshold.unwrap_or(Size::NEVER),
            contest.size,
            distance,
        ) {
            2 => Challenger::TwoPages,
            _ => Challenger::FourPages,
        };
        contest.challenger == taken
    };
    let taken = ratios.0.iter().filter(|(contest, _)| is_taken(contest));
    let mut shifts: Vec<_> =
        taken.map(|(&contest, ratio)| SpeedChange { contest, factor: 1.0 / ratio }).collect();
    if shifts.iter().any(SpeedChange::is_real) {
        shifts.retain(SpeedChange::is_real);
    }
    shifts
}

/// Only a window is worth a patch, so a smaller gain does not count.
pub(super) fn one_page_benefit(
    machine: &TimedMachine,
    glibc: Option<Strategy>,
) -> Option<(Benefit, Option<f32>)> {
    let shifts = &one_page_shifts(&machine.timings.ratios, &machine.timings.hardware, glibc);
    let gain = shifts.iter().map(|shift| shift.factor).reduce(f32::max)?;
    let loss = worst(shifts).map_or(1.0, |shift| 1.0 / shift.factor);
    Some(if gain > CLEAN_UP_TO as f32 {
        // On a small size our loops overstate it, by up to half on a Zen 3. glibc's own does not.
        let in_glibc =
            machine.large_copy_slowdown.filter(|_| !shifts.iter().any(SpeedChange::is_real));
        (Benefit::Gains, in_glibc.or(Some(gain)))
    } else if loss > MARGIN {
        (Benefit::Loses, Some(loss))
    } else {
        (Benefit::Same, None)
    })
}

pub(super) fn worst(shifts: &[SpeedChange]) -> Option<SpeedChange> {
    shifts.iter().copied().min_by(|one, other| one.factor.total_cmp(&other.factor))
}

/// Whether a change hands some timed size of copy to `way`.
pub(super) fn enters(ratios: &Ratios, way: Way, before: Strategy, after: Strategy) -> bool {
    let takes = |strategy, size| way_from(Job::Copy, strategy, size) == way;
    ratios.sizes(Job::Copy).into_iter().any(|size| takes(after, size) && !takes(before, size))
}
