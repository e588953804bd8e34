//! Tries the cures for the window of `rep movsb` on the sizes at which libc falls into it.

use std::io;

use offsetbench_report::analysis::{Analysis, Tunable};
use offsetbench_report::trial::{Case, Function, Use};
use offsetbench_report::{Point, Report, Size, SizeRange, Variant};

use crate::bench::{Bench, Distances, rounds_for};
use crate::suites::two_settings::points_in_pairs;

/// Tries each tunable on the slow ranges, until one cures them all.
pub(super) fn try_each(
    bench: &mut impl Bench,
    report: &mut Report,
    distances: Distances,
    slow: &[SizeRange],
) -> io::Result<()> {
    let Some(largest) = sizes_to_try(slow).pop() else { return Ok(()) };
    for tunable in Tunable::ALL {
        // Each attempt brings its own "before"; a failed one is no evidence for anything.
        let points_before = report.points.len();
        bench.start_workers(&[None, Some(tunable.setting())], largest)?;
        let variants = [Variant::UNTUNED, tunable.variant()];
        report.points.extend(time_slow_sizes(bench, distances, slow, &variants)?);
        if Analysis::of(report).cure.is_some() {
            break;
        }
        report.points.truncate(points_before);
    }
    Ok(())
}

/// Times both workers inside and outside the window.
pub(super) fn time_slow_sizes(
    bench: &mut impl Bench,
    distances: Distances,
    slow: &[SizeRange],
    variants: &[Variant; 2],
) -> io::Result<Vec<Point>> {
    let mut points = Vec::new();
    for size in sizes_to_try(slow) {
        let case = |distance| Case { size, distance, usage: Use::Repeat };
        let (cases, rounds) = ([distances.slow, distances.ordinary].map(case), rounds_for(size));
        points.extend(points_in_pairs(bench, Function::Memcpy, &cases, rounds, |_| {
            variants.clone()
        })?);
    }
    Ok(points)
}

/// Both ends and the middle of the first two slow ranges.
fn sizes_to_try(slow: &[SizeRange]) -> Vec<Size> {
    let ends_and_middle = |range: &SizeRange| {
        let (first, last) = (range.first(), range.last());
        [first, Size((first.0 * last.0).isqrt()), last]
    };
    let mut sizes: Vec<_> = slow.iter().take(2).flat_map(ends_and_middle).collect();
    sizes.dedup();
    sizes
}
