//! Every routine at every power of two, and libc wherever a narrow slow range could hide.

use std::collections::BTreeSet;
use std::io;

use offsetbench_report::analysis::Placement;
use offsetbench_report::{Distance, Report, Size};

use super::libc_sizes::rung_cases;
use crate::bench::{Bench, Copier, Distances, TimedCase, points, rounds_for};

const NON_TEMPORAL_FROM: Size = Size::mib(1);
/// Rungs at 2^k - 1 end here. Larger ones would take long, and thresholds that large are printed.
const LARGEST_ODD_RUNG: Size = Size::mib(4);
const ALIGNED_UP_TO: Size = Size::mib(16);

fn powers_of_two(largest: Size) -> impl Iterator<Item = Size> {
    (0..=largest.0.ilog2()).map(|exponent| Size(1 << exponent))
}

pub(super) fn climb(
    bench: &mut impl Bench,
    report: &mut Report,
    distances: Distances,
    progress: impl Fn(Size),
) -> io::Result<()> {
    let mut copiers = vec![Copier::RepMovsb, Copier::Vector];
    let mut sizes: BTreeSet<_> = powers_of_two(bench.largest()).collect();
    if bench.has_libc() {
        copiers.push(Copier::Libc);
        sizes.extend(around_thresholds(report, bench.largest()));
        let just_under = powers_of_two(bench.largest().min(LARGEST_ODD_RUNG)).skip(1);
        sizes.extend(just_under.map(|size| Size(size.0 - 1)));
    }
    for size in sizes {
        progress(size);
        if !size.0.is_power_of_two() {
            report.points.extend(points(bench, &rung_cases(distances, size), rounds_for(size))?);
            continue;
        }
        let cases = ladder_cases(distances, &copiers, size);
        report.points.extend(points(bench, &cases, rounds_for(size))?);
        // Apart from the rest, whose destination it would push out of the cache.
        if size >= NON_TEMPORAL_FROM {
            let cases = ladder_cases(distances, &[Copier::NonTemporal], size);
            report.points.extend(points(bench, &cases, rounds_for(size).min(3))?);
        }
    }
    Ok(())
}

/// The largest copies are costly, so they are not timed at distance 0.
fn ladder_cases(distances: Distances, copiers: &[Copier], size: Size) -> Vec<TimedCase> {
    let mut cases = distances.cases(copiers, size, &Placement::ALL);
    cases.retain(|case| size <= ALIGNED_UP_TO || case.distance != Distance::ZERO);
    cases
}

/// Only what the `libc` verdict needs, at every other power of two.
pub(super) fn climb_quickly(
    bench: &mut impl Bench,
    report: &mut Report,
    distances: Distances,
) -> io::Result<()> {
    let mut sizes: BTreeSet<_> = powers_of_two(bench.largest()).step_by(2).collect();
    sizes.extend(around_thresholds(report, bench.largest()));
    for size in sizes {
        report.points.extend(points(bench, &rung_cases(distances, size), rounds_for(size))?);
    }
    Ok(())
}

/// Each threshold that libc prints, and one byte to either side of it.
fn around_thresholds(report: &Report, largest: Size) -> impl Iterator<Item = Size> {
    let thresholds = report.system.libc.iter().flat_map(|libc| libc.memcpy_thresholds());
    let around = thresholds.flat_map(|(_, size)| [size.0 - 1, size.0, size.0.saturating_add(1)]);
    around.filter(move |bytes| (1..=largest.0).contains(bytes)).map(Size)
}
