//! Runs the libc under the one line that applies all of the run's advice, beside itself without it.

use std::collections::BTreeSet;
use std::io;

use anyhow::{Context, Result};
use offsetbench_report::analysis::{Analysis, Tunable};
use offsetbench_report::glibc::Strategy;
use offsetbench_report::trial::{Case, Function, Use};
use offsetbench_report::{Distance, Report, Size, ThresholdAdvice, TuningLine, Variant};

use super::crossovers::EVERY_CONDITION_UP_TO;
use super::two_settings::points_in_pairs;
use crate::bench::{Bench, Distances, RealBench};
use crate::host;
use crate::timer::Timer;

const SMALLEST: Size = Size(512);
const LARGEST: Size = Size::mib(64);
/// An even number, so that each side goes first as often as the other.
const ROUNDS: usize = 4;

/// A line, and the calls that it changes.
pub(super) struct TuningPlan {
    line: TuningLine,
    distances: Distances,
    calls: Vec<(Function, Size)>,
}

pub(crate) fn run(report: &mut Report, timer: Timer) -> Result<()> {
    let Some(plan) = TuningPlan::of(report, host::largest_pair_of_buffers(LARGEST)) else {
        return Ok(());
    };
    let largest = plan.calls.iter().map(|&(_, size)| size).fold(SMALLEST, Size::max);
    plan.measure(&mut RealBench::for_workers(timer, largest), report)
        .context("the line was not tried")
}

impl TuningPlan {
    /// `None` when the run has no advice that a tunable can follow.
    pub(super) fn of(report: &Report, largest: Size) -> Option<Self> {
        let analysis = Analysis::of(report);
        let line = line_to_try(&analysis).filter(|_| analysis.thresholds.is_measured())?;
        let before = Strategy::printed(report.system.libc.as_ref()?, analysis.cpu.erms);
        let after = line.applied_to(before);
        let has_timed_large_copies = analysis.cure.is_some_and(|cure| cure.large.is_some());

        let mut calls = Vec::new();
        for function in Function::ALL {
            let powers = (SMALLEST.0.ilog2()..=largest.0.ilog2()).map(|power| Size(1 << power));
            let mut sizes: BTreeSet<_> = powers
                .filter(|&size| before.way(function, size) != after.way(function, size))
                .collect();
            if function == Function::Memcpy {
                // A build that prints no thresholds still shows where it was slow.
                let slow = analysis.verdicts.libc.sizes().iter();
                sizes.extend(slow.flat_map(|range| [range.first(), range.last()]));
                sizes.retain(|&size| {
                    size <= largest
                        && !(has_timed_large_copies && analysis.ladder.is_non_temporal(size))
                });
            }
            calls.extend(affordable(sizes).map(|size| (function, size)));
        }
        let sweep = analysis.cpu_sweep.as_ref().map(|sweep| &sweep.reading);
        Some(Self { line, distances: Distances::from_sweep(sweep), calls })
    }

    pub(super) fn measure(self, bench: &mut impl Bench, report: &mut Report) -> io::Result<()> {
        bench.start_workers(&[None, Some(&self.line.setting())], bench.largest())?;
        let mut measured = Vec::new();
        for &(function, size) in &self.calls {
            let cases = self.cases(function, size);
            measured.extend(points_in_pairs(bench, function, &cases, ROUNDS, variants)?);
        }
        report.points.extend(measured);
        report.tuning = Some(self.line);
        Ok(())
    }

    fn cases(&self, function: Function, size: Size) -> Vec<Case> {
        let case = |distance, usage| Case { size, distance, usage };
        let Distances { slow, ordinary } = self.distances;
        match function {
            Function::Memcpy => vec![
                case(slow, Use::Repeat),
                case(ordinary, Use::Repeat),
                case(ordinary, Use::ThenRead),
            ],
            Function::Memset => {
                vec![case(Distance::ZERO, Use::Repeat), case(Distance::ZERO, Use::ThenRead)]
            }
        }
    }
}

/// The cure, and each change of threshold that has a tunable. `None` if there is neither.
fn line_to_try(analysis: &Analysis<'_>) -> Option<TuningLine> {
    let mut line = analysis.cure.map(|cure| cure.tunable.as_numbers()).unwrap_or_default();
    for (kind, threshold) in analysis.thresholds.iter() {
        let value = match (threshold.advice, threshold.suggested) {
            // A build that shows no such threshold is unlikely to take one.
            _ if kind.tunable().is_none() || threshold.current.is_none() => continue,
            (ThresholdAdvice::Never, _) => Tunable::LARGEST_VALUE,
            (ThresholdAdvice::Lower | ThresholdAdvice::Raise, Some(size)) => {
                kind.value_to_start_at(size)
            }
            _ => continue,
        };
        line.thresholds.entry(kind).or_insert(value);
    }
    (line != TuningLine::default()).then_some(line)
}

fn variants(case: Case) -> [Variant; 2] {
    if case.usage == Use::ThenRead {
        [Variant::BEFORE_TUNING_THEN_READ, Variant::UNDER_TUNING_THEN_READ]
    } else {
        [Variant::BEFORE_TUNING, Variant::UNDER_TUNING]
    }
}

/// Large calls take milliseconds. Of those, the smallest lies nearest its crossover and is the
/// likeliest to lose, and the largest the likeliest to gain.
fn affordable(mut sizes: BTreeSet<Size>) -> impl Iterator<Item = Size> {
    let large = sizes.split_off(&Size(EVERY_CONDITION_UP_TO.0 + 1));
    sizes.extend(large.first().into_iter().chain(large.last()));
    sizes.into_iter()
}
