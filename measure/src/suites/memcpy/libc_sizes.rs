//! Narrows down the sizes at which libc is slow: to the byte at a step, and no further into a fade.

use std::collections::HashMap;
use std::io;

use offsetbench_report::analysis::{AFFECTED_FROM, CPU_SWEEP_SIZE, Ladder, Placement, Rung};
use offsetbench_report::{Point, Report, Size, SizeRange, Status, Summary};

use crate::bench::{Bench, Copier, Distances, TimedCase, add_sweeps, points, rounds_for};
use crate::sampling::{ATTEMPTS, ROUNDS};

/// Noise does not reach this far, so such a rung needs no second look.
const PLAINLY_SLOW: f64 = 4.0 * AFFECTED_FROM;
/// Enough for four steps anywhere on the ladder.
const MOST_BISECTIONS: usize = 96;
/// A sweep of larger copies would take seconds.
const LARGEST_SWEEP: Size = Size::kib(32);

/// What a rung's slowdown is worked out from.
pub(super) fn rung_cases(distances: Distances, size: Size) -> Vec<TimedCase> {
    let libc = distances.cases(&[Copier::Libc], size, &[Placement::Slow, Placement::Ordinary]);
    [libc, distances.cases(&[Copier::Vector], size, &[Placement::Slow])].concat()
}

/// Empty unless libc is affected.
pub(super) fn find(
    bench: &mut impl Bench,
    report: &mut Report,
    distances: Distances,
) -> io::Result<Vec<SizeRange>> {
    let mut looks = HashMap::new();
    let mut rungs = settle(bench, report, distances, &mut looks)?;

    let slow = || rungs.iter().filter(|rung| rung.is_slow()).map(|rung| rung.size);
    if slow().all(|size| size != CPU_SWEEP_SIZE)
        && let Some(size) = slow().find(|&size| size > CPU_SWEEP_SIZE).or(slow().next_back())
        && size <= LARGEST_SWEEP
    {
        add_sweeps(bench, report, &[Copier::Libc, Copier::Vector], size)?;
    }
    if Summary::of(report).verdicts.libc.status != Status::Affected {
        return Ok(Vec::new());
    }

    for _ in 0..MOST_BISECTIONS {
        let Some(size) = next_to_bisect(&rungs) else { break };
        report.points.extend(points(bench, &rung_cases(distances, size), rounds_for(size))?);
        rungs = settle(bench, report, distances, &mut looks)?;
    }
    Ok(Summary::of(report).verdicts.libc.sizes.unwrap_or_default())
}

fn plain_point<'a>(report: &'a mut Report, case: &TimedCase) -> Option<&'a mut Point> {
    let routine = case.copier.routine();
    report.points.iter_mut().find(|point| {
        point.routine == routine
            && point.variant.is_none()
            && point.size == Some(case.size)
            && point.distance == Some(case.distance)
    })
}

fn next_to_bisect(rungs: &[Rung]) -> Option<Size> {
    rungs.array_windows().find_map(|[below, above]| {
        let is_step = below.is_slow() && above.is_clean() || below.is_clean() && above.is_slow();
        (is_step && above.size.0 - below.size.0 > 1)
            .then(|| Size(below.size.0.midpoint(above.size.0)))
    })
}

/// Adds samples to each rung that noise may have shaped, within a bound.
fn settle(
    bench: &mut impl Bench,
    report: &mut Report,
    distances: Distances,
    looks: &mut HashMap<Size, usize>,
) -> io::Result<Vec<Rung>> {
    loop {
        let rungs = Ladder::of(report).rungs();
        let mut doubtful = Vec::new();
        for (index, rung) in rungs.iter().enumerate() {
            let neighbours = rungs[..index].last().into_iter().chain(rungs.get(index + 1));
            let slow_neighbours = neighbours.filter(|neighbour| neighbour.is_slow()).count();
            if looks.get(&rung.size).copied().unwrap_or(0) < looks_wanted(rung, slow_neighbours) {
                doubtful.push(rung.size);
            }
        }
        if doubtful.is_empty() {
            return Ok(rungs);
        }
        for size in doubtful {
            *looks.entry(size).or_default() += 1;
            measure_again(bench, report, distances, size)?;
        }
    }
}

/// Adds samples to every point that the rung's slowdown rests on, the aligned one included.
fn measure_again(
    bench: &mut impl Bench,
    report: &mut Report,
    distances: Distances,
    size: Size,
) -> io::Result<()> {
    let mut cases = rung_cases(distances, size);
    cases.extend(distances.cases(&[Copier::Libc], size, &[Placement::Aligned]));
    cases.retain(|case| plain_point(report, case).is_some());
    let rounds = (2 * rounds_for(size)).min(ROUNDS);
    for (case, more) in cases.iter().zip(points(bench, &cases, rounds)?) {
        if let Some(point) = plain_point(report, case) {
            point.mb_per_s.extend(more.mb_per_s);
        }
    }
    Ok(())
}

/// How many more times to measure a rung. One that differs from its neighbours may be noise.
fn looks_wanted(rung: &Rung, slow_neighbours: usize) -> usize {
    let between_slow_rungs = slow_neighbours == 2;
    if rung.is_clean() {
        // A spoilt reference makes a slow rung look clean, and would move the end of its range.
        if between_slow_rungs { ATTEMPTS - 1 } else { slow_neighbours }
    } else if slow_neighbours > 0 && rung.slowdown >= PLAINLY_SLOW {
        0
    } else if between_slow_rungs && rung.is_slow() {
        1
    } else {
        2 * ATTEMPTS
    }
}
