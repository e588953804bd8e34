//! Does libc's `memcpy` fall into the window of `rep movsb`, and at which sizes?

use super::reason::Reason;
use crate::analysis::ladder::{Ladder, Placement, Rung};
use crate::analysis::rules::AFFECTED_FROM;
use crate::analysis::sweeps::judged::JudgedSweep;
use crate::analysis::sweeps::reading::{SlowWindow, SweepReading};
use crate::format::Report;
use crate::names::{Routine, Suite};
use crate::statistics::median_of;
use crate::units::{Distance, Size, SizeRange};
use crate::verdict::{Status, Verdict};

pub(crate) fn libc(
    report: &Report,
    cpu_sweep: Option<&SweepReading>,
    ladder: &Ladder<'_>,
) -> Verdict {
    let rungs = &ladder.rungs();
    let Some(worst_rung) = Rung::worst(rungs) else {
        return Verdict::not_measured(report, Suite::MEMCPY, Routine::LIBC);
    };
    let own_window = libc_window_at(report, Placement::Slow.distance(cpu_sweep));
    let deep_window = own_window.filter(|window| window.own_slowdown() >= AFFECTED_FROM);
    let cpu_is_affected = cpu_sweep.is_some_and(|sweep| sweep.status() == Status::Affected);
    let slow_rungs = rungs.iter().filter(|rung| rung.is_slow());

    // The ladder times one slow distance. It takes a sweep to show that this is part of a window.
    if (deep_window.is_some() || cpu_is_affected)
        && let Some(ladder_slowdown) = median_of(slow_rungs.map(|rung| rung.slowdown))
    {
        let slowdown = deep_window.map_or(ladder_slowdown, |window| window.slowdown);
        return affected(slowdown, ladder, rungs);
    }
    if deep_window.is_some() {
        return Verdict::inconclusive(Reason::WindowWithoutSlowSize);
    }
    if cpu_sweep.is_some_and(SweepReading::is_noisy) {
        return Verdict::inconclusive(Reason::UnsureDistance);
    }
    if worst_rung.is_slow() {
        return Verdict::inconclusive(Reason::SlowSizeWithoutWindow(worst_rung.size));
    }
    let cpu_has_window = cpu_sweep.is_some_and(|sweep| sweep.worst().is_some());
    if worst_rung.is_clean() || !cpu_has_window {
        return Verdict::new(Status::NotAffected);
    }
    between_the_thresholds(rungs, *worst_rung, own_window.is_some())
}

/// One size a little slow is what noise gives. A neighbouring size or a sweep must bear it out.
fn between_the_thresholds(rungs: &[Rung], worst: Rung, is_swept: bool) -> Verdict {
    let stretches = rungs.split(Rung::is_clean).filter(|stretch| is_swept || stretch.len() > 1);
    let borne_out: Vec<_> = stretches.collect();
    let Some(&Rung { size, slowdown }) = Rung::worst(&borne_out.concat()) else {
        return Verdict::inconclusive(Reason::SlowSizeWithoutWindow(worst.size));
    };
    let range_of =
        |stretch: &&[Rung]| Some(SizeRange::new(stretch.first()?.size, stretch.last()?.size));
    let ranges = borne_out.iter().filter_map(range_of).collect();
    Verdict::mild(slowdown, Reason::MildSize { slowdown, size }).at_sizes(ranges, true)
}

/// The deepest window of libc's own sweeps that holds the distance at which `rep movsb` is slow. An
/// older glibc's vector loop has dips at other distances, and those are not the instruction's doing.
fn libc_window_at(report: &Report, slow_distance: Distance) -> Option<SlowWindow> {
    report
        .sweeps_of(Routine::LIBC)
        .map(|sweep| JudgedSweep::against_vector_loop(report, sweep).reading)
        .filter(|reading| !reading.is_noisy())
        .flat_map(|reading| reading.windows)
        .filter(|slow| slow.window.contains(slow_distance))
        .max_by(|a, b| a.own_slowdown().total_cmp(&b.own_slowdown()))
}

/// A range of slow sizes runs from one slow rung to the last before a clean one.
fn affected(slowdown: f64, ladder: &Ladder<'_>, rungs: &[Rung]) -> Verdict {
    let range_within = |stretch: &[Rung]| {
        let first = stretch.iter().find(|rung| rung.is_slow())?;
        let last = stretch.iter().rfind(|rung| rung.is_slow())?;
        Some(SizeRange::new(first.size, last.size))
    };
    let is_known_outside = |size: Size| {
        let found = rungs.binary_search_by_key(&size, |rung| rung.size);
        size == Size(0)
            || ladder.is_non_temporal(size)
            || found.is_ok_and(|index| rungs[index].is_clean())
    };
    let is_exact = |range: &SizeRange| range.neighbours().into_iter().all(is_known_outside);
    let ranges: Vec<_> = rungs.split(Rung::is_clean).filter_map(range_within).collect();
    let approximate = !ranges.iter().all(is_exact);
    Verdict::affected(slowdown).at_sizes(ranges, approximate)
}
