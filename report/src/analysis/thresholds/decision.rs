//! What one curve alone says of its threshold, before any window is looked at.

use super::band::WinningSizes;
use super::crossovers::{CrossoverStep, Outcome};
use crate::thresholds::ThresholdAdvice::{self, Lower, Never, Raise};
use crate::thresholds::{ThresholdKind, ThresholdReason};
use crate::units::{Size, SizeRange};

pub(crate) struct Decision {
    pub(crate) advice: ThresholdAdvice,
    pub(crate) reason: ThresholdReason,
    pub(crate) suggested: Option<Size>,
}

impl Decision {
    pub(crate) fn plain(advice: ThresholdAdvice, reason: ThresholdReason) -> Self {
        Self { advice, reason, suggested: None }
    }

    pub(crate) fn by_crossover(advice: ThresholdAdvice, suggested: Option<Size>) -> Self {
        Self { advice, reason: ThresholdReason::Crossover, suggested }
    }
}

/// For a threshold from which the challenger is used.
pub(crate) fn move_start(
    kind: ThresholdKind,
    curve: &[CrossoverStep],
    current: Size,
) -> Option<Decision> {
    let band = WinningSizes::of(curve);
    if band.last_loss_below().is_some_and(|loss| current < loss) {
        return Some(match band.within.first() {
            Some(step) => Decision::by_crossover(Raise, Some(step.size)),
            // They win at some size past the caches, even if that is past the sizes measured.
            None if is_non_temporal(kind) => Decision::by_crossover(Raise, None),
            None => Decision::by_crossover(Never, None),
        });
    }
    // One win among ties may be luck, unless it is the very next size down.
    let wins: Vec<_> = band.wins().filter(|&size| size < current).collect();
    let next_down = curve.iter().rfind(|step| step.size < current)?;
    let convincing = wins.len() > 1 || next_down.outcome == Outcome::Wins;
    convincing.then(|| Decision::by_crossover(Lower, wins.first().copied()))
}

pub(crate) fn crossover(kind: ThresholdKind, curve: &[CrossoverStep]) -> Option<SizeRange> {
    match kind {
        _ if is_too_noisy(curve) => None,
        ThresholdKind::RepMovsbStop => WinningSizes::of(curve).falling_crossover(),
        _ => WinningSizes::of(curve).rising_crossover(),
    }
}

/// Whether the curve shows where its crossover lies, or that the challenger loses at every size.
pub(crate) fn supports_a_change(kind: ThresholdKind, curve: &[CrossoverStep]) -> bool {
    crossover(kind, curve).is_some() || curve.iter().all(|step| step.outcome == Outcome::Loses)
}

pub(crate) fn is_too_noisy(curve: &[CrossoverStep]) -> bool {
    3 * curve.iter().filter(|step| step.outcome == Outcome::Noisy).count() > curve.len()
}

pub(crate) fn is_noisy_around(curve: &[CrossoverStep], size: Size) -> bool {
    let (below, above) = curve.split_at(curve.partition_point(|step| step.size < size));
    below.last().into_iter().chain(above.first()).any(|step| step.outcome == Outcome::Noisy)
}

fn is_non_temporal(kind: ThresholdKind) -> bool {
    matches!(kind, ThresholdKind::NonTemporal | ThresholdKind::MemsetNonTemporal)
}
