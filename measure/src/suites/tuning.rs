//! Runs the libc under the one line that applies all of the run's advice, beside itself without it.

use std::collections::BTreeSet;
use std::io;

use anyhow::{Context, Result};
use offsetbench_report::analysis::{Analysis, Job};
use offsetbench_report::glibc::Strategy;
use offsetbench_report::{Distance, Report, Routine, Size, Suite, Tuned, Variant};

use super::crossovers::EVERY_CONDITION_UP_TO;
use crate::bench::{Bench, Copier, Distances, Mode, RealBench, TimedCase, points, rounds_for};
use crate::host;
use crate::timer::Timer;

const SMALLEST: Size = Size(512);
const LARGEST: Size = Size::mib(64);
const FEWEST_ROUNDS: usize = 3;

/// A line, and the calls that it changes.
pub(super) struct LineTrial {
    line: Tuned,
    distances: Distances,
    calls: Vec<(Job, Size)>,
}

pub(crate) fn run(report: &mut Report, timer: Timer) -> Result<()> {
    let Some(trial) = LineTrial::plan(report, host::largest_pair_of_buffers(LARGEST)) else {
        return Ok(());
    };
    let largest = trial.calls.iter().map(|&(_, size)| size).fold(SMALLEST, Size::max);
    trial
        .measure(&mut RealBench::for_workers(timer, largest), report)
        .context("the line was not tried")
}

impl LineTrial {
    /// `None` when the run has no advice that a tunable can follow.
    pub(super) fn plan(report: &Report, largest: Size) -> Option<Self> {
        let analysis = Analysis::of(report);
        let line = analysis.line_to_try().filter(|_| analysis.thresholds.is_measured())?;
        let before = Strategy::printed(report.system.libc.as_ref()?, analysis.cpu.erms);
        let after = line.applied_to(before);
        let has_timed_large_copies = analysis.cure.is_some_and(|cure| cure.large.is_some());

        let mut calls = Vec::new();
        for job in [Job::Copy, Job::Fill] {
            let powers = (SMALLEST.0.ilog2()..=largest.0.ilog2()).map(|power| Size(1 << power));
            let mut sizes: BTreeSet<_> =
                powers.filter(|&size| job.way(before, size) != job.way(after, size)).collect();
            if job == Job::Copy {
                // A build that prints no thresholds still shows where it was slow.
                let slow = analysis.findings.libc.sizes().iter();
                sizes.extend(slow.flat_map(|range| [range.first(), range.last()]));
                sizes.retain(|&size| {
                    size <= largest
                        && !(has_timed_large_copies && analysis.ladder.is_non_temporal(size))
                });
            }
            calls.extend(affordable(sizes).map(|size| (job, size)));
        }
        let sweep = analysis.cpu_sweep.as_ref().map(|sweep| &sweep.reading);
        Some(Self { line, distances: Distances::from_sweep(sweep), calls })
    }

    pub(super) fn measure(self, bench: &mut impl Bench, report: &mut Report) -> io::Result<()> {
        bench.start_workers(&[None, Some(&self.line.setting())], bench.largest())?;
        let mut measured = Vec::new();
        for &(job, size) in &self.calls {
            let cases = self.cases(job, size);
            let points = points(bench, &cases, rounds_for(size).max(FEWEST_ROUNDS))?;
            for (case, mut point) in cases.iter().zip(points) {
                let is_under = matches!(case.copier, Copier::Worker(1) | Copier::WorkerFill(1));
                point.variant = Some(match (is_under, case.mode == Mode::ThenRead) {
                    (false, false) => Variant::BEFORE_TUNING,
                    (true, false) => Variant::UNDER_TUNING,
                    (false, true) => Variant::BEFORE_TUNING_THEN_READ,
                    (true, true) => Variant::UNDER_TUNING_THEN_READ,
                });
                if point.routine == Routine::LIBC_FILL {
                    (point.suite, point.src_offset, point.distance) = (Suite::MEMSET, None, None);
                }
                measured.push(point);
            }
        }
        report.points.extend(measured);
        report.tuning = Some(self.line);
        Ok(())
    }

    /// In pairs: without the line, and under it.
    fn cases(&self, job: Job, size: Size) -> Vec<TimedCase> {
        let (slow, ordinary) = (self.distances.slow, self.distances.ordinary);
        let (copier, conditions): (fn(usize) -> Copier, &[_]) = match job {
            Job::Copy => (
                Copier::Worker,
                &[(slow, Mode::Repeated), (ordinary, Mode::Repeated), (ordinary, Mode::ThenRead)],
            ),
            Job::Fill => (
                Copier::WorkerFill,
                &[(Distance::ZERO, Mode::Repeated), (Distance::ZERO, Mode::ThenRead)],
            ),
        };
        let pair = |&(distance, mode)| {
            [0, 1]
                .map(|worker| TimedCase { mode, ..TimedCase::new(copier(worker), size, distance) })
        };
        conditions.iter().flat_map(pair).collect()
    }
}

/// Large calls take milliseconds. Of those, the smallest lies nearest its crossover and is the
/// likeliest to lose, and the largest the likeliest to gain.
fn affordable(mut sizes: BTreeSet<Size>) -> impl Iterator<Item = Size> {
    let large = sizes.split_off(&Size(EVERY_CONDITION_UP_TO.0 + 1));
    sizes.extend(large.first().into_iter().chain(large.last()));
    sizes.into_iter()
}
