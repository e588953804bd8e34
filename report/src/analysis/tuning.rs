//! One line of tunables for all of a run's advice: which to try, and what came of it.

use super::cure::Cure;
use super::rules::WINNING_MARGIN;
use super::tunable::Tunable;
use super::whole::Analysis;
use crate::format::{Point, Report};
use crate::names::{Routine, Variant};
use crate::statistics::hundredths;
use crate::thresholds::ThresholdAdvice;
use crate::tuned::{Tuned, Tuning};
use crate::units::Size;

impl Analysis<'_> {
    /// The cure, and each change of threshold that has a tunable. `None` if there is neither.
    pub fn line_to_try(&self) -> Option<Tuned> {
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
        (line != Tuned::default()).then_some(line)
    }
}

/// How many times faster one kind of call became.
struct SpeedUp {
    factor: f64,
    size: Size,
    function: &'static str,
}

/// `None` unless the run tried a line, and something was clearly faster under it.
pub(super) fn tuning(report: &Report, cure: Option<&Cure>) -> Option<Tuning> {
    let glibc_tunables = report.tuning.as_ref()?.setting();
    let mut speed_ups = measured_under_the_line(report);
    if glibc_tunables.is_empty() {
        return None;
    }
    // The line holds the cure, and only the cure's own trial reaches its largest sizes.
    speed_ups.extend(cure.and_then(of_large_copies).into_iter().flatten());
    let worst = speed_ups.iter().min_by(|a, b| a.factor.total_cmp(&b.factor))?;
    let best = speed_ups.iter().max_by(|a, b| a.factor.total_cmp(&b.factor))?;
    (best.factor > WINNING_MARGIN).then(|| Tuning {
        glibc_tunables,
        gain: hundredths(best.factor),
        gain_size: best.size,
        gain_function: best.function.to_owned(),
        loss: hundredths(worst.factor.recip().max(1.0)),
        loss_size: worst.size,
        loss_function: worst.function.to_owned(),
    })
}

/// A trial's points stand in pairs: each "before" is followed by its "under".
fn measured_under_the_line(report: &Report) -> Vec<SpeedUp> {
    let pairs = [
        (Some(Variant::BEFORE_TUNING), Some(Variant::UNDER_TUNING)),
        (Some(Variant::BEFORE_TUNING_THEN_READ), Some(Variant::UNDER_TUNING_THEN_READ)),
    ];
    let speed_up = |[before, after]: &[Point; 2]| {
        let is_pair =
            pairs.iter().any(|(old, new)| before.variant == *old && after.variant == *new)
                && (&before.routine, before.size) == (&after.routine, after.size);
        let function = if after.routine == Routine::LIBC_FILL { "memset" } else { "memcpy" };
        let size = after.size.filter(|_| is_pair)?;
        Some(SpeedUp { factor: after.rate().over(before.rate()), size, function })
    };
    report.points.array_windows().filter_map(speed_up).collect()
}

/// Inside the window and outside. Under a lowered threshold, the size that was tried stood in for
/// those from the libc's own threshold on.
fn of_large_copies(cure: &Cure) -> Option<[SpeedUp; 2]> {
    let trial = cure.large?;
    let size = trial.size.max(cure.large_cost?.size);
    Some([trial.gain(), trial.cost().recip()].map(|factor| SpeedUp {
        factor,
        size,
        function: "memcpy",
    }))
}
