//! Whether a verdict differs between the runs before and those after.

use offsetbench_report::analysis::{AFFECTED_FROM, CLEAN_UP_TO};
use offsetbench_report::{Distance, Size, SizeRange, Status, Verdict};

/// One guest's slowdowns were seen to move by 1.7x from one run to the next.
const SLOWDOWN_MARGIN: f64 = 2.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum VerdictChange {
    Same,
    Changed,
    /// The words differ, but a slowdown close to a limit falls on either side of it by chance.
    Borderline,
    /// One of the runs has no finding.
    Undecided,
}

/// A verdict has changed only if each run before differs from each run after.
pub(super) fn compare(
    before: &[&Verdict],
    after: &[&Verdict],
    has_every_size: bool,
) -> VerdictChange {
    let against_each = |old| after.iter().map(move |new| compare_two(old, new, has_every_size));
    let mut pairs: Vec<_> = before.iter().copied().flat_map(against_each).collect();
    pairs.retain(|&pair| pair != VerdictChange::Undecided);
    let all_are = |wanted| pairs.iter().all(|&pair| pair == wanted);
    if pairs.is_empty() {
        VerdictChange::Undecided
    } else if all_are(VerdictChange::Changed) {
        VerdictChange::Changed
    } else if all_are(VerdictChange::Same) {
        VerdictChange::Same
    } else {
        VerdictChange::Borderline
    }
}

fn compare_two(before: &Verdict, after: &Verdict, has_every_size: bool) -> VerdictChange {
    if !before.is_decided() || !after.is_decided() {
        return VerdictChange::Undecided;
    }
    if before.status != after.status {
        let is_clear = match (before.slowdown, after.slowdown) {
            _ if !before.is_mild() && !after.is_mild() => true,
            (Some(before), Some(after)) => factor(before, after) > AFFECTED_FROM / CLEAN_UP_TO,
            _ => false,
        };
        return if is_clear { VerdictChange::Changed } else { VerdictChange::Borderline };
    }
    let differs = before.status == Status::Affected
        && (slowdowns_differ(before, after)
            || windows_differ(before, after)
            || before.from_size.zip(after.from_size).is_some_and(|(old, new)| old != new)
            || has_every_size && sizes_differ(before, after));
    if differs { VerdictChange::Changed } else { VerdictChange::Same }
}

/// The larger over the smaller.
fn factor(one: f64, other: f64) -> f64 {
    one.max(other) / one.min(other)
}

fn is_approximate(before: &Verdict, after: &Verdict) -> bool {
    before.approximate == Some(true) || after.approximate == Some(true)
}

fn slowdowns_differ(before: &Verdict, after: &Verdict) -> bool {
    let slowdowns = before.slowdown.zip(after.slowdown);
    slowdowns.is_some_and(|(before, after)| factor(before, after) >= SLOWDOWN_MARGIN)
}

/// By the share of slow distances that the two have in common. An edge that fades is found at
/// another place each time, so such windows need to share less.
fn windows_differ(before: &Verdict, after: &Verdict) -> bool {
    let (Some(ours @ [_, ..]), Some(theirs @ [_, ..])) =
        (before.windows.as_deref(), after.windows.as_deref())
    else {
        return false;
    };
    let (mut in_both, mut in_either) = (0, 0);
    for distance in Distance::all() {
        let in_ours = ours.iter().any(|window| window.contains(distance));
        let in_theirs = theirs.iter().any(|window| window.contains(distance));
        in_both += u32::from(in_ours && in_theirs);
        in_either += u32::from(in_ours || in_theirs);
    }
    let least_share = if is_approximate(before, after) { 0.25 } else { 0.6 };
    f64::from(in_both) / f64::from(in_either) < least_share
}

/// By the smallest and the largest slow size. An end that fades may move by two rungs.
fn sizes_differ(before: &Verdict, after: &Verdict) -> bool {
    let span = |verdict: &Verdict| {
        let ranges = verdict.sizes.as_deref()?;
        Some(SizeRange::new(ranges.first()?.first(), ranges.last()?.last()))
    };
    let margin = if is_approximate(before, after) { 4.0 } else { 1.25 };
    let moved = |ours: Size, theirs: Size| factor(ours.0 as f64, theirs.0 as f64) > margin;
    span(before).zip(span(after)).is_some_and(|(ours, theirs)| {
        moved(ours.first(), theirs.first()) || moved(ours.last(), theirs.last())
    })
}
