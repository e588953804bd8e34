//! The verdicts that rest on one sweep: `rep movsb` itself, `read()` and `write()`.

use super::reason::{Control, Reason};
use crate::analysis::rules::MOST_OVERHEAD;
use crate::analysis::sweeps::judged::JudgedSweep;
use crate::analysis::sweeps::overhead::call_share;
use crate::analysis::sweeps::reading::SweepReading;
use crate::format::Report;
use crate::names::{Routine, Suite};
use crate::verdict::{Status, Verdict};

pub(crate) fn cpu(report: &Report, sweep: Option<&JudgedSweep<'_>>) -> Verdict {
    match sweep {
        Some(sweep) => against_control(sweep, Control::VectorLoop),
        None => Verdict::not_measured(report, Suite::MEMCPY, Routine::REP_MOVSB),
    }
}

/// Without a control, a window of any depth may be the memory system's doing.
pub(crate) fn against_control(sweep: &JudgedSweep<'_>, control: Control) -> Verdict {
    let verdict = of_sweep(&sweep.reading);
    match sweep.reading.shared_dip {
        Some(dip) if verdict.status == Status::NotAffected => {
            verdict.because(Status::NotAffected, Reason::SharedDip { dip, control })
        }
        _ if !verdict.windows().is_empty() && sweep.control.is_none() => {
            verdict.because(Status::Inconclusive, Reason::NoControl)
        }
        _ => verdict,
    }
}

pub(crate) fn kernel(report: &Report, sweep: Option<&JudgedSweep<'_>>) -> Verdict {
    let Some(sweep) = sweep else {
        return Verdict::not_measured(report, Suite::OFFSET_READ, Routine::READ);
    };
    let verdict = of_sweep(&sweep.reading);
    // The call's cost can only make a window shallower, so one that shows in spite of it stands.
    let share = call_share(report, sweep);
    if share > MOST_OVERHEAD && !verdict.is_affected() {
        return Verdict::inconclusive(Reason::Overhead { share, traced: report.system.traced });
    }
    verdict
}

pub(crate) fn write(report: &Report) -> Verdict {
    match report.sweeps_of(Routine::WRITE).next() {
        Some(sweep) => of_sweep(&SweepReading::of(&sweep.mb_per_s, None)),
        None => Verdict::not_measured(report, Suite::OFFSET_READ, Routine::WRITE),
    }
}

fn of_sweep(reading: &SweepReading) -> Verdict {
    if reading.is_noisy() {
        return Verdict::inconclusive(Reason::Strays(reading.strays));
    }
    let Some(worst) = reading.worst() else {
        return Verdict::new(Status::NotAffected);
    };
    let verdict = if reading.status() == Status::Affected {
        Verdict::affected(worst.slowdown)
    } else {
        let reason = Reason::MildWindow { slowdown: worst.own_slowdown(), window: worst.window };
        Verdict::mild(worst.slowdown, reason)
    };
    let windows = reading.windows.iter().map(|slow| slow.window).collect();
    verdict.at_distances(windows, &reading.shoulders)
}
