//! The window of glibc's non-temporal loop: mapped at a small size, confirmed at a real one, and
//! cured together with that of `rep movsb`.

use std::io;

use anyhow::{Result, bail, ensure};
use offsetbench_report::analysis::{Analysis, Tunable, non_temporal_from, read_fading_sweep};
use offsetbench_report::trial::{Case, Function, Use};
use offsetbench_report::{
    Distance, Point, Rate, Report, Routine, Size, SizeRange, Suite, Sweep, Variant, Window,
};

use super::cures::time_slow_sizes;
use crate::bench::{Bench, Copier, Distances, TimedCase, points};
use crate::copy::{CACHE_LINE, Instruction};
use crate::sampling::until_sure;
use crate::suites::two_settings::points_in_pairs;

/// Several blocks of four pages, and small enough for a sweep of under a second.
const SWEEP_SIZE: Size = Size::kib(64);
/// Just above the lowest threshold that glibc accepts.
const FORCING_THRESHOLD: Size = Size(20_000);
const OWN_LOOPS: [Copier; 3] =
    [Copier::NonTemporal, Copier::NonTemporal2Pages, Copier::NonTemporal4Pages];
/// Through the window that is known from Zen 3, and past it.
const OWN_LOOP_DISTANCES: [i64; 7] = [0, 16, 64, 256, 512, 768, 2064];
const OWN_LOOP_ROUNDS: usize = 5;
const CURE_ROUNDS: usize = 3;

pub(super) fn add_own_loops(bench: &mut impl Bench, report: &mut Report) -> io::Result<()> {
    let at_each_distance = |copier| {
        OWN_LOOP_DISTANCES
            .map(|bytes| TimedCase::new(copier, SWEEP_SIZE, Distance::wrapping(bytes)))
    };
    let cases = OWN_LOOPS.map(at_each_distance).concat();
    for mut point in points(bench, &cases, OWN_LOOP_ROUNDS)? {
        point.variant = Some(Variant::FORCED);
        report.points.push(point);
    }
    Ok(())
}

/// `slow_sizes` are those at which libc falls into the window of `rep movsb`.
pub(super) fn add_libc(
    bench: &mut impl Bench,
    report: &mut Report,
    distances: Distances,
    slow_sizes: &[SizeRange],
) -> Result<()> {
    force_the_loop(bench)?;
    add_sweeps(bench, report)?;
    let window = Analysis::of(report).verdicts.large_copy.windows().first().copied();
    match window {
        Some(window) => confirm_and_cure(bench, report, window, distances, slow_sizes),
        None => Ok(()),
    }
}

/// The tunable has had two names, and a build ignores the one that it does not know.
fn non_temporal_at(threshold: Size) -> String {
    let bytes = threshold.0;
    format!(
        "glibc.cpu.x86_non_temporal_threshold={bytes}:glibc.tune.x86_non_temporal_threshold={bytes}"
    )
}

/// Starts a worker whose libc is seen to copy [`SWEEP_SIZE`] with non-temporal stores.
fn force_the_loop(bench: &mut impl Bench) -> Result<()> {
    for rep_movsb_off in Tunable::ALL {
        let setting = format!("{}:{}", rep_movsb_off.setting(), non_temporal_at(FORCING_THRESHOLD));
        bench.start_workers(&[Some(&setting)], SWEEP_SIZE)?;
        if bench.worker_instruction(0, SWEEP_SIZE)? == Instruction::NonTemporalStore {
            return Ok(());
        }
    }
    bail!("no tunable made this glibc use non-temporal stores for a copy of {SWEEP_SIZE}")
}

fn add_sweeps(bench: &mut impl Bench, report: &mut Report) -> io::Result<()> {
    let read = |sweeps: &Vec<Vec<Rate>>| {
        let (libc, control) = (&sweeps[0], &sweeps[1]);
        vec![read_fading_sweep(libc, Some(control))]
    };
    let copiers = [Copier::Libc, Copier::NonTemporal];
    let sweeps = until_sure(|| bench.worker_sweep(0, &copiers, SWEEP_SIZE), read)?;
    for (routine, rates) in
        [Routine::LIBC_NON_TEMPORAL, Routine::NON_TEMPORAL].into_iter().zip(sweeps)
    {
        let mut sweep = Sweep::new(Suite::MEMCPY, routine, SWEEP_SIZE, rates);
        sweep.variant = Some(Variant::FORCED);
        report.sweeps.push(sweep);
    }
    Ok(())
}

/// The "before" of each attempt is the confirmation. The last one stays, whether it cured or not.
fn confirm_and_cure(
    bench: &mut impl Bench,
    report: &mut Report,
    window: Window,
    distances: Distances,
    slow_sizes: &[SizeRange],
) -> Result<()> {
    let size = bench.largest();
    let own_threshold_will_do = non_temporal_from(report).is_some_and(|threshold| threshold < size);
    let (before, before_variant) = match own_threshold_will_do {
        true => (None, Variant::OWN_THRESHOLD),
        false => (Some(non_temporal_at(Size(size.0 / 2))), Variant::LOWERED_THRESHOLD),
    };
    // Near the start, where a window that fades is deepest; on Zen 3 that is within the first
    // window too, so a line that hands these copies to `rep movsb` fails here.
    let inside = window.first().plus(window.width().min(30) as i64 / 2);
    let case = |distance| Case { size, distance, usage: Use::Repeat };
    let cases = [inside, clear_of(window, inside)].map(case);

    let points_before = report.points.len();
    for tunable in Tunable::FOR_BOTH_WINDOWS {
        report.points.truncate(points_before);
        // The later setting wins, so the line has to undo a lowered threshold.
        let after =
            Vec::from_iter(before.as_deref().into_iter().chain([tunable.setting()])).join(":");
        bench.start_workers(&[before.as_deref(), Some(&after)], size)?;
        ensure!(
            bench.worker_instruction(0, size)? == Instruction::NonTemporalStore,
            "this glibc did not use non-temporal stores for a copy of {size}, so its sweep is not confirmed"
        );
        let variants = |_| [before_variant.clone(), tunable.variant()];
        for point in points_in_pairs(bench, Function::Memcpy, &cases, CURE_ROUNDS, variants)? {
            report.points.push(Point { routine: Routine::LIBC_NON_TEMPORAL, ..point });
        }
        let variants = [Variant::BEFORE_BOTH, tunable.variant()];
        report.points.extend(time_slow_sizes(bench, distances, slow_sizes, &variants)?);

        let analysis = Analysis::of(report);
        let is_cured = analysis.cure.is_some_and(|cure| cure.large.is_some());
        if is_cured || analysis.in_force.non_temporal || !analysis.verdicts.large_copy.is_affected()
        {
            break;
        }
    }
    Ok(())
}

/// As far from the window as can be, and placed in its cache line like `inside`.
fn clear_of(window: Window, inside: Distance) -> Distance {
    let opposite = window.middle().plus(Distance::COUNT as i64 / 2).index();
    Distance::wrapping((opposite - opposite % CACHE_LINE + inside.index() % CACHE_LINE) as i64)
}
