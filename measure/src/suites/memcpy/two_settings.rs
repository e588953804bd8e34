//! glibc under two settings at once, in two processes that take turns.

use std::io;

use anyhow::{Result, bail, ensure};
use offsetbench_report::analysis::{Ladder, Placement, Tunable, rep_movsb_cure};
use offsetbench_report::{Distance, Point, Report, Routine, Size, SizeRange, Suite, Variant};

use super::ladder::powers_of_two;
use crate::bench::{Bench, Copier, Distances, TimedCase, points, rounds_for};
use crate::copy::Instruction;
use crate::suites::crossovers::{CrossoverPlan, EVERY_CONDITION_UP_TO};

/// Just above the lowest threshold that every build accepts.
const REP_MOVSB_ON: &str = "glibc.cpu.x86_rep_movsb_threshold=1024";
/// Keeps the non-temporal loop out of the duel, on both sides.
const NON_TEMPORAL_OFF: &str = "glibc.cpu.x86_non_temporal_threshold=1000000000";
const SMALLEST_TUNABLE: Size = Size(2048);

/// How the points of one of the two workers are named.
#[derive(Clone)]
pub(super) struct PointName {
    pub(super) routine: Routine,
    pub(super) variant: Option<Variant>,
}

impl PointName {
    pub(super) fn libc(variant: Variant) -> Self {
        Self { routine: Routine::LIBC, variant: Some(variant) }
    }
}

/// Both ends and the middle of the first two slow ranges.
pub(super) fn sizes_to_try(slow: &[SizeRange]) -> Vec<Size> {
    let ends_and_middle = |range: &SizeRange| {
        let (first, last) = (range.first(), range.last());
        [first, Size((first.0 * last.0).isqrt()), last]
    };
    let mut sizes: Vec<_> = slow.iter().take(2).flat_map(ends_and_middle).collect();
    sizes.dedup();
    sizes
}

/// Tries each tunable on the slow ranges, until one cures them all.
pub(super) fn try_cures(
    bench: &mut impl Bench,
    report: &mut Report,
    distances: Distances,
    slow: &[SizeRange],
) -> Result<()> {
    let sizes = sizes_to_try(slow);
    let Some(&largest) = sizes.last() else { return Ok(()) };
    for tunable in Tunable::ALL {
        // Each attempt brings its own "before"; a failed one is no evidence for anything.
        let points_before = report.points.len();
        bench.start_workers(&[None, Some(tunable.setting())], largest)?;
        let labels = [PointName::libc(Variant::UNTUNED), PointName::libc(tunable.variant())];
        report.points.extend(try_on_sizes(bench, distances, &sizes, &labels)?);
        if rep_movsb_cure(&Ladder::of(report)).is_some() {
            break;
        }
        report.points.truncate(points_before);
    }
    Ok(())
}

/// Both workers, inside and outside the window of `rep movsb`.
pub(super) fn try_on_sizes(
    bench: &mut impl Bench,
    distances: Distances,
    sizes: &[Size],
    labels: &[PointName; 2],
) -> io::Result<Vec<Point>> {
    let places = [distances.at(Placement::Slow), distances.at(Placement::Ordinary)];
    let mut points = Vec::new();
    for &size in sizes {
        points.extend(take_turns(bench, size, &places, rounds_for(size), labels)?);
    }
    Ok(points)
}

/// `rep movsb` on against off, at each size where the first was seen to use it and the second not.
pub(super) fn duel(
    bench: &mut impl Bench,
    report: &mut Report,
    distances: Distances,
) -> Result<()> {
    let sizes = start_duel(bench)?;
    let routines = [Routine::LIBC_MOVSB, Routine::LIBC_VECTOR];
    let labels = routines.clone().map(|routine| PointName { routine, variant: None });
    let places = Placement::ALL.map(|placement| distances.at(placement));
    let [with, without] = routines;
    let sides = [(Copier::Worker(0), with), (Copier::Worker(1), without)];

    let mut plan = CrossoverPlan::new(Suite::MEMCPY, report);
    for size in sizes {
        report.points.extend(take_turns(bench, size, &places, rounds_for(size), &labels)?);
        if size <= EVERY_CONDITION_UP_TO {
            plan.add_copiers(size, &sides);
        }
    }
    report.points.extend(plan.measure(|case, round| bench.sample(case, round), |_| {})?);
    Ok(())
}

/// Starts a worker that uses `rep movsb` and one that never does; gives the sizes at which they differ.
fn start_duel(bench: &mut impl Bench) -> Result<Vec<Size>> {
    let on = format!("{REP_MOVSB_ON}:{NON_TEMPORAL_OFF}");
    'tunables: for tunable in Tunable::ALL {
        let off = format!("{}:{NON_TEMPORAL_OFF}", tunable.setting());
        bench.start_workers(&[Some(&on), Some(&off)], bench.largest())?;
        let mut sizes = Vec::new();
        for size in powers_of_two(bench.largest()).filter(|&size| size >= SMALLEST_TUNABLE) {
            if bench.worker_instruction(1, size)? == Instruction::RepMovsb {
                continue 'tunables;
            }
            if bench.worker_instruction(0, size)? == Instruction::RepMovsb {
                sizes.push(size);
            }
        }
        ensure!(!sizes.is_empty(), "no tunable made this glibc use rep movsb");
        return Ok(sizes);
    }
    bail!("no tunable stopped this glibc from using rep movsb")
}

/// The first worker's points at each of `places`, then the second's.
pub(super) fn take_turns(
    bench: &mut impl Bench,
    size: Size,
    places: &[Distance],
    rounds: usize,
    labels: &[PointName; 2],
) -> io::Result<Vec<Point>> {
    let of_worker =
        |worker| places.iter().map(move |&at| TimedCase::new(Copier::Worker(worker), size, at));
    let cases: Vec<_> = of_worker(0).chain(of_worker(1)).collect();
    let mut points = points(bench, &cases, rounds)?;
    for (label, points) in labels.iter().zip(points.chunks_mut(places.len())) {
        for point in points {
            point.routine = label.routine.clone();
            point.variant = label.variant.clone();
        }
    }
    Ok(points)
}
