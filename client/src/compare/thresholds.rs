//! The thresholds that differ between the runs before and those after.

use offsetbench_report::analysis::Analysis;
use offsetbench_report::{Threshold, ThresholdKind, Thresholds};

pub(super) struct ThresholdChange {
    pub(super) kind: ThresholdKind,
    pub(super) before: String,
    pub(super) after: String,
}

/// Those in which each run before differs from each run after, with the first runs' figures.
pub(super) fn changes(before: &[Analysis], after: &[Analysis]) -> Vec<ThresholdChange> {
    let mut pairs = (before.iter())
        .flat_map(|old| after.iter().map(|new| between_two(&old.thresholds, &new.thresholds)));
    let mut changes = pairs.next().unwrap_or_default();
    for others in pairs {
        changes.retain(|change| others.iter().any(|other| other.kind == change.kind));
    }
    changes
}

/// glibc's own value is exact. The crossover and the advice count only if they contradict.
fn between_two(before: &Thresholds, after: &Thresholds) -> Vec<ThresholdChange> {
    let change = |kind| {
        let (before, after) = (before.get(kind), after.get(kind));
        let is_set_anew = before.current.zip(after.current).is_some_and(|(old, new)| old != new);
        // Advice is relative to the value, so another value may well get the opposite.
        let contradicts = !is_set_anew && before.contradicts(after);
        let has_moved = before.measured.zip(after.measured).is_some_and(|(old, new)| old != new);
        let describe = |threshold: &Threshold| match threshold.measured {
            _ if is_set_anew => current_value(threshold),
            Some(range) if has_moved => format!("crossover {}", range.short()),
            _ => format!("advice: {}", threshold.advice.key()),
        };
        (contradicts || is_set_anew).then(|| ThresholdChange {
            kind,
            before: describe(before),
            after: describe(after),
        })
    };
    ThresholdKind::ALL.into_iter().filter_map(change).collect()
}

fn current_value(threshold: &Threshold) -> String {
    threshold.current.map_or_else(|| "unknown".into(), |size| size.to_string())
}
