//! The `memcpy` suite: the window of `rep movsb`, the sizes at which libc falls into it, the window
//! of libc's non-temporal loop, and the crossovers.

mod cures;
mod ladder;
mod large_copy;
mod libc_sizes;

use std::io;

use anyhow::{Context, Result, ensure};
use offsetbench_report::analysis::{CPU_SWEEP_SIZE, read_cpu_sweep};
use offsetbench_report::{Report, Routine, Size, SizeRange, Suite};

use super::crossovers::{CrossoverPlan, is_emulated};
use crate::bench::{Bench, Copier, Distances, RealBench, add_sweeps};
use crate::host::{self, STATIC_BUILD};
use crate::session::{Session, skip};

const LARGEST: Size = Size::mib(64);
const LARGEST_WHEN_QUICK: Size = Size::mib(1);
/// Larger copies would take an emulator minutes, and say nothing about a CPU.
const LARGEST_WHEN_EMULATED: Size = Size::kib(64);

pub(super) fn run(session: &mut Session<'_>) -> Result<()> {
    let quick = session.options.quick;
    let largest = if is_emulated(session.report) {
        LARGEST_WHEN_EMULATED
    } else {
        host::largest_pair_of_buffers(if quick { LARGEST_WHEN_QUICK } else { LARGEST })
    };
    let mut bench = RealBench::new(session.timer, largest).context("no memory for the buffers")?;
    let progress = |percent, doing: &str| session.progress.at(percent, doing);
    if quick {
        measure_quickly(&mut bench, session.report, progress)
    } else {
        measure(&mut bench, session.report, progress)
    }
}

pub(super) fn measure(
    bench: &mut impl Bench,
    report: &mut Report,
    progress: impl Fn(u64, &str),
) -> Result<()> {
    if bench.largest() < LARGEST {
        let why = if is_emulated(report) {
            "are not timed under an emulator"
        } else {
            "do not fit in the memory available"
        };
        skip(report, Suite::MEMCPY, None, &format!("sizes above {} {why}", bench.largest()));
    }
    progress(0, "every distance");
    let distances = find_the_window(bench, report)?;
    ladder::climb(bench, report, distances, |size| {
        progress(
            5 + 2 * u64::from(size.0.ilog2().saturating_sub(16)),
            &format!("copies of {size}"),
        );
    })?;

    progress(30, "non-temporal loops");
    large_copy::add_own_loops(bench, report)?;

    if !is_emulated(report) {
        let mut plan = CrossoverPlan::new(Suite::MEMCPY, report);
        plan.add_copies(bench.largest());
        let sample = |case: &_, round| bench.sample(case, round);
        let progress = |round| progress(35 + 2 * round as u64, "crossovers");
        report.points.extend(plan.measure(sample, progress)?);
    }

    if !bench.has_libc() {
        skip(report, Suite::MEMCPY, Some(Routine::LIBC_NON_TEMPORAL), STATIC_BUILD);
        return Ok(());
    }
    progress(55, "libc's slow sizes");
    let slow_sizes = find_and_cure_slow_sizes(bench, report, distances)?;

    progress(75, "glibc's large copies");
    let swept = ensure_tunable(report)
        .and_then(|()| large_copy::add_libc(bench, report, distances, &slow_sizes));
    note_failure(report, Routine::LIBC_NON_TEMPORAL, swept);
    Ok(())
}

/// Only what the `cpu` and `libc` verdicts and their cure need.
pub(super) fn measure_quickly(
    bench: &mut impl Bench,
    report: &mut Report,
    progress: impl Fn(u64, &str),
) -> Result<()> {
    let reason = "a quick run takes few sizes, and neither large copies nor thresholds";
    skip(report, Suite::MEMCPY, Some(Routine::FULL_LADDER), reason);
    progress(0, "every distance");
    let distances = find_the_window(bench, report)?;
    if !bench.has_libc() {
        return Ok(());
    }
    progress(70, "libc's slow sizes");
    ladder::climb_quickly(bench, report, distances)?;
    find_and_cure_slow_sizes(bench, report, distances)?;
    Ok(())
}

fn find_the_window(bench: &mut impl Bench, report: &mut Report) -> io::Result<Distances> {
    let mut copiers = vec![Copier::RepMovsb, Copier::Vector];
    if bench.has_libc() {
        copiers.push(Copier::Libc);
    } else {
        skip(report, Suite::MEMCPY, Some(Routine::LIBC), STATIC_BUILD);
    }
    add_sweeps(bench, report, &copiers, CPU_SWEEP_SIZE)?;
    Ok(Distances::from_sweep(read_cpu_sweep(report).as_ref()))
}

fn find_and_cure_slow_sizes(
    bench: &mut impl Bench,
    report: &mut Report,
    distances: Distances,
) -> io::Result<Vec<SizeRange>> {
    let slow_sizes = libc_sizes::find(bench, report, distances)?;
    if !slow_sizes.is_empty() {
        let tried = ensure_tunable(report)
            .and_then(|()| Ok(cures::try_each(bench, report, distances, &slow_sizes)?));
        note_failure(report, Routine::CURE, tried);
    }
    Ok(slow_sizes)
}

fn ensure_tunable(report: &Report) -> Result<()> {
    let libc = report.system.libc.as_ref().and_then(|libc| libc.kind.as_deref());
    ensure!(libc == Some("glibc"), "only glibc can be tuned");
    // Its children would run on the real CPU.
    ensure!(!is_emulated(report), "not under an emulator");
    Ok(())
}

fn note_failure(report: &mut Report, routine: Routine, outcome: Result<()>) {
    if let Err(error) = outcome {
        skip(report, Suite::MEMCPY, Some(routine), &format!("{error:#}"));
    }
}
