//! The steps from which a verdict is put together.

use super::reason::Reason;
use crate::analysis::rounded_slowdown;
use crate::format::Report;
use crate::limits::RANGES;
use crate::names::{Routine, Suite};
use crate::units::{SizeRange, Window};
use crate::verdict::{Shoulder, Status, Verdict};

impl Verdict {
    pub(super) fn affected(slowdown: f64) -> Self {
        Self { slowdown: Some(rounded_slowdown(slowdown, 1)), ..Self::new(Status::Affected) }
    }

    pub(super) fn mild(slowdown: f64, reason: Reason) -> Self {
        Self::affected(slowdown).because(Status::Inconclusive, reason)
    }

    pub(super) fn inconclusive(reason: Reason) -> Self {
        Self::new(Status::Inconclusive).because(Status::Inconclusive, reason)
    }

    /// With the client's own reason for leaving out the routine, or else its whole suite.
    pub(super) fn not_measured(report: &Report, suite: Suite, routine: Routine) -> Self {
        let skip_of = |routine: Option<&Routine>| {
            let mut skips = report.skipped.iter();
            skips.find(|skip| skip.suite == suite && skip.routine.as_ref() == routine)
        };
        let reason = match skip_of(Some(&routine)).or_else(|| skip_of(None)) {
            Some(skip) => Reason::Skipped(skip.reason.clone()),
            None => Reason::NotRun { suite, routine },
        };
        Self { reason: Some(reason.to_string()), ..Self::new(Status::NotMeasured) }
    }

    /// The same figures, with this status and this reason for it.
    pub(super) fn because(self, status: Status, reason: Reason) -> Self {
        Self { status, cause: reason.cause(), reason: Some(reason.to_string()), ..self }
    }

    pub(super) fn at_distances(self, mut windows: Vec<Window>, shoulders: &[Shoulder]) -> Self {
        let merge = |first: Window, last: Window| Window::new(first.first(), last.last());
        let approximate = merge_past_limit(&mut windows, merge).then_some(true);
        let rounded = |&Shoulder { distances, slowdown }| Shoulder {
            distances,
            slowdown: (slowdown * 10.0).round() / 10.0,
        };
        let shoulders = shoulders.iter().take(RANGES).map(rounded).collect();
        Self { windows: Some(windows), shoulders: Some(shoulders), approximate, ..self }
    }

    /// `approximate` says that an end of a range is not known to the byte.
    pub(super) fn at_sizes(self, mut ranges: Vec<SizeRange>, approximate: bool) -> Self {
        let merge = |first: SizeRange, last: SizeRange| SizeRange::new(first.first(), last.last());
        let was_merged = merge_past_limit(&mut ranges, merge);
        Self { sizes: Some(ranges), approximate: Some(approximate || was_merged), ..self }
    }
}

/// Keeps to the limit without calling anything slow fast. Returns whether it had to merge.
fn merge_past_limit<T: Copy>(ranges: &mut Vec<T>, merge: impl Fn(T, T) -> T) -> bool {
    let Some(&[first, .., last]) = ranges.get(RANGES - 1..) else { return false };
    ranges.truncate(RANGES - 1);
    ranges.push(merge(first, last));
    true
}
