//! The three verdicts.

use std::fmt::Display;

use super::ladder::slow_sizes;
use super::{AFFECTED_FROM, CLEAN_UP_TO, Ladder, Placement, Rung, SweepReading};
use crate::{Report, Routine, Size, Status, Suite, Sweep, Verdict, Verdicts};

/// The size of the sweep that the `cpu` verdict rests on.
pub const CPU_SWEEP_SIZE: Size = Size(4096);

const TRY_AGAIN: &str = "close other programs, plug in the power, and run again";

/// The `rep movsb` sweep, against the `vector` sweep.
pub fn read_cpu_sweep(report: &Report) -> Option<SweepReading> {
    let sweep = report.sweeps_of(Routine::REP_MOVSB).find(|it| it.size == Some(CPU_SWEEP_SIZE))?;
    Some(read_against_control(report, sweep))
}

pub fn read_kernel_sweep(report: &Report) -> Option<SweepReading> {
    let sweep = report.sweeps_of(Routine::READ).next()?;
    Some(SweepReading::of(&sweep.mb_per_s, None))
}

fn control(report: &Report, size: Option<Size>) -> Option<&Sweep> {
    report.sweeps_of(Routine::VECTOR).find(|control| control.size == size)
}

fn read_against_control(report: &Report, sweep: &Sweep) -> SweepReading {
    SweepReading::of(&sweep.mb_per_s, control(report, sweep.size).map(|it| &it.mb_per_s[..]))
}

pub(crate) fn verdicts(report: &Report) -> Verdicts {
    let cpu_sweep = read_cpu_sweep(report);
    let mut cpu = match &cpu_sweep {
        Some(reading) => of_sweep(reading),
        None => not_measured(report, Suite::MEMCPY, Routine::REP_MOVSB),
    };
    if cpu.status == Status::Affected && control(report, Some(CPU_SWEEP_SIZE)).is_none() {
        cpu.status = Status::Inconclusive;
        cpu.reason = Some("there is no vector sweep as a control".into());
    }
    let mut kernel = match read_kernel_sweep(report) {
        Some(reading) => of_sweep(&reading),
        None => not_measured(report, Suite::OFFSET_READ, Routine::READ),
    };
    let mut libc = of_libc(report, cpu_sweep.as_ref());
    cpu.windows.get_or_insert_default();
    kernel.windows.get_or_insert_default();
    libc.sizes.get_or_insert_default();
    Verdicts { cpu, libc, kernel }
}

fn bare(status: Status, reason: Option<String>) -> Verdict {
    Verdict { status, slowdown: None, windows: None, sizes: None, approximate: None, reason }
}

fn not_measured(report: &Report, suite: Suite, routine: Routine) -> Verdict {
    let skipped =
        |routine| report.skipped.iter().find(|it| it.suite == suite && it.routine == routine);
    let reason = match skipped(Some(routine.clone())).or_else(|| skipped(None)) {
        Some(skipped) => skipped.reason.to_string(),
        None => format!("the run did not measure {routine} in the {suite} suite"),
    };
    bare(Status::NotMeasured, Some(reason))
}

/// To tenths or hundredths. A figure between the thresholds is never rounded onto one.
fn rounded(slowdown: f64, parts: f64) -> f64 {
    let mut count = (slowdown * parts).round();
    if CLEAN_UP_TO < slowdown && slowdown < AFFECTED_FROM {
        count = count.clamp(CLEAN_UP_TO * parts + 1.0, AFFECTED_FROM * parts - 1.0);
    }
    count / parts
}

fn undecided(slowdown: f64, place: impl Display) -> String {
    let slowdown = rounded(slowdown, 100.0);
    format!(
        "it is {slowdown:.2}x slower at {place}, which lies between {CLEAN_UP_TO:.1}x and \
         {AFFECTED_FROM:.1}x; if a run with other programs closed agrees, the effect is real but mild"
    )
}

fn of_sweep(reading: &SweepReading) -> Verdict {
    let status = reading.status();
    if reading.is_noisy() {
        let strays = reading.strays;
        return bare(
            status,
            Some(format!("noise made {strays} scattered distances look slow; {TRY_AGAIN}")),
        );
    }
    let reason = match (status, reading.worst(), reading.shared_dip) {
        (Status::Inconclusive, Some(worst), _) => {
            Some(undecided(worst.own_slowdown(), format_args!("distances {}", worst.window)))
        }
        (Status::NotAffected, _, Some(dip)) => Some(format!(
            "it dips by up to {:.1}x at distances {}, but the vector loop dips {:.1}x there too, \
             so the instruction is not the cause",
            dip.slowdown, dip.window, dip.control_dip
        )),
        _ => None,
    };
    Verdict {
        slowdown: reading.worst().map(|worst| rounded(worst.slowdown, 10.0)),
        windows: Some(reading.windows.iter().map(|it| it.window).collect()),
        ..bare(status, reason)
    }
}

fn of_libc(report: &Report, cpu_sweep: Option<&SweepReading>) -> Verdict {
    let rungs = Ladder::with_sweep(report, cpu_sweep).rungs();
    let Some(worst_rung) = rungs.iter().max_by(|a, b| a.slowdown.total_cmp(&b.slowdown)) else {
        return not_measured(report, Suite::MEMCPY, Routine::LIBC);
    };
    let sweeps: Vec<_> =
        report.sweeps_of(Routine::LIBC).map(|it| read_against_control(report, it)).collect();
    let affected = |reading: &&SweepReading| reading.status() == Status::Affected;
    // An older glibc's vector loop has dips of its own, which are not the window of `rep movsb`.
    let slow = Placement::Slow.distance(cpu_sweep);
    let mut windows = sweeps.iter().filter(affected).flat_map(|reading| &reading.windows);
    let own_window = windows.find(|it| it.window.contains(slow));
    let cpu_status = cpu_sweep.map(SweepReading::status);
    let (sizes, approximate) = slow_sizes(&rungs);

    let inconclusive = |reason: String| bare(Status::Inconclusive, Some(reason));
    // One slow distance is not yet a window: a sweep must show it.
    let has_window = own_window.is_some() || cpu_status == Some(Status::Affected);
    if has_window && !sizes.is_empty() {
        let slowdown = own_window.map_or_else(|| typical_slowdown(&rungs), |it| it.slowdown);
        Verdict {
            slowdown: Some(rounded(slowdown, 10.0)),
            sizes: Some(sizes),
            approximate: Some(approximate),
            ..bare(Status::Affected, None)
        }
    } else if own_window.is_some() {
        inconclusive(format!(
            "its sweep has a window, but no size on the ladder is slow; {TRY_AGAIN}"
        ))
    } else if cpu_status == Some(Status::Inconclusive) {
        inconclusive(format!("the slow distance is not known for sure; {TRY_AGAIN}"))
    } else if has_window && !worst_rung.is_clean() {
        inconclusive(undecided(worst_rung.slowdown, worst_rung.size))
    } else if !sizes.is_empty() {
        inconclusive(format!(
            "it looked slow at {}, but no sweep has a window; {TRY_AGAIN}",
            worst_rung.size
        ))
    } else {
        bare(Status::NotAffected, None)
    }
}

/// For a libc whose slow sizes no sweep covers.
fn typical_slowdown(rungs: &[Rung]) -> f64 {
    let mut slow: Vec<_> = rungs.iter().filter(|it| it.is_slow()).map(|it| it.slowdown).collect();
    slow.sort_by(f64::total_cmp);
    slow[slow.len() / 2]
}
