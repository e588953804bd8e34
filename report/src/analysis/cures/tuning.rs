//! One line of tunables for all of a run's advice, and what was measured under it.

use super::cure::Cure;
use crate::analysis::rules::WINNING_MARGIN;
use crate::format::{Point, Report};
use crate::names::{Routine, Variant};
use crate::statistics::hundredths;
use crate::trial::{Change, Estimate, Function};
use crate::tuning::Tuning;
use crate::units::Size;

/// How many times faster one kind of call became.
struct SpeedUp {
    factor: f64,
    change: Change,
    size: Size,
    function: Function,
}

/// `None` unless the run tried a line, and something was clearly faster under it. A gain counts
/// only if it was shown, and a loss counts unless it was ruled out.
pub(crate) fn tuning(report: &Report, cure: Option<&Cure>) -> Option<Tuning> {
    let glibc_tunables = report.tuning.as_ref()?.setting();
    if glibc_tunables.is_empty() {
        return None;
    }
    let mut speed_ups = measured_under_the_line(report);
    // The line holds the cure, and only the cure's own timings reach its largest sizes.
    speed_ups.extend(cure.and_then(of_large_copies).into_iter().flatten());

    let by_factor = |a: &&SpeedUp, b: &&SpeedUp| a.factor.total_cmp(&b.factor);
    let gains = speed_ups.iter().filter(|speed_up| speed_up.change == Change::Faster);
    let best = gains.max_by(by_factor).filter(|best| best.factor > WINNING_MARGIN)?;
    let worst =
        speed_ups.iter().filter(|speed_up| speed_up.change != Change::Same).min_by(by_factor)?;
    Some(Tuning {
        glibc_tunables,
        gain: hundredths(best.factor),
        gain_size: best.size,
        gain_function: best.function.name().to_owned(),
        loss: hundredths(worst.factor.recip().max(1.0)),
        loss_size: worst.size,
        loss_function: worst.function.name().to_owned(),
    })
}

/// The points stand in pairs, each "before" followed by its "under", with a sample for each round.
/// They are judged as the cases of a trial are.
fn measured_under_the_line(report: &Report) -> Vec<SpeedUp> {
    let variants = [
        (Some(Variant::BEFORE_TUNING), Some(Variant::UNDER_TUNING)),
        (Some(Variant::BEFORE_TUNING_THEN_READ), Some(Variant::UNDER_TUNING_THEN_READ)),
    ];
    let is_pair = |[before, under]: &&[Point; 2]| {
        variants.iter().any(|(old, new)| before.variant == *old && under.variant == *new)
            && (&before.routine, before.size) == (&under.routine, under.size)
    };
    let pairs: Vec<_> = report.points.array_windows().filter(is_pair).collect();
    let speed_up = |[before, under]: &[Point; 2]| {
        let ratios = under.mb_per_s.iter().zip(&before.mb_per_s).map(|(new, &old)| new.over(old));
        let Estimate { ratio, change, .. } = Estimate::of(ratios, pairs.len())?;
        let fills = under.routine == Routine::LIBC_FILL;
        let function = if fills { Function::Memset } else { Function::Memcpy };
        Some(SpeedUp { factor: ratio, change, size: under.size?, function })
    };
    pairs.iter().copied().filter_map(speed_up).collect()
}

/// Inside the window, where the gain is what made it a cure, and outside. Under a lowered
/// threshold, the size that was tried stood in for those from the libc's own threshold on.
fn of_large_copies(cure: &Cure) -> Option<[SpeedUp; 2]> {
    let rates = cure.large?;
    let size = rates.size.max(cure.large_cost?.size);
    let speed_up = |factor, change| SpeedUp { factor, change, size, function: Function::Memcpy };
    Some([speed_up(rates.gain(), Change::Faster), speed_up(rates.cost().recip(), Change::Unclear)])
}
