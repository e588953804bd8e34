//! The findings that rest on one sweep: `rep movsb` itself, `read()` and `write()`.

use super::finding::{Control, Extent, Finding, Reason};
use crate::analysis::rules::MOST_OVERHEAD;
use crate::analysis::sweeps::judged::JudgedSweep;
use crate::analysis::sweeps::overhead::call_share;
use crate::analysis::sweeps::reading::SweepReading;
use crate::format::Report;
use crate::limits::RANGES;
use crate::names::{Routine, Suite};
use crate::verdict::Status;

pub(crate) fn cpu(report: &Report, sweep: Option<&JudgedSweep<'_>>) -> Finding {
    match sweep {
        Some(sweep) => against_control(sweep, Control::VectorLoop),
        None => Finding::not_measured(report, Suite::MEMCPY, Routine::REP_MOVSB),
    }
}

/// Without a control, a window of any depth may be the memory system's doing.
pub(crate) fn against_control(sweep: &JudgedSweep<'_>, control: Control) -> Finding {
    let mut finding = of_sweep(&sweep.reading);
    if finding.status == Status::NotAffected {
        finding.reason = sweep.reading.shared_dip.map(|dip| Reason::SharedDip { dip, control });
    }
    if !finding.windows().is_empty() && sweep.control.is_none() {
        finding.status = Status::Inconclusive;
        finding.reason = Some(Reason::NoControl);
    }
    finding
}

pub(crate) fn kernel(report: &Report, sweep: Option<&JudgedSweep<'_>>) -> Finding {
    let Some(sweep) = sweep else {
        return Finding::not_measured(report, Suite::OFFSET_READ, Routine::READ);
    };
    let finding = of_sweep(&sweep.reading);
    // The call's cost can only make a window shallower, so one that shows in spite of it stands.
    let share = call_share(report, sweep);
    if share > MOST_OVERHEAD && !finding.is_affected() {
        return Finding::inconclusive(match report.system.traced {
            Some(traced) => Reason::DearCalls { share, traced },
            None => Reason::Overhead { share },
        });
    }
    finding
}

pub(crate) fn write(report: &Report) -> Finding {
    match report.sweeps_of(Routine::WRITE).next() {
        Some(sweep) => of_sweep(&SweepReading::of(&sweep.mb_per_s, None)),
        None => Finding::not_measured(report, Suite::OFFSET_READ, Routine::WRITE),
    }
}

fn of_sweep(reading: &SweepReading) -> Finding {
    if reading.is_noisy() {
        return Finding::inconclusive(Reason::Strays(reading.strays));
    }
    let Some(worst) = reading.worst() else {
        return Finding::not_affected();
    };
    let extent = Extent::of_windows(reading.windows.iter().map(|slow| slow.window).collect());
    let mut finding = if reading.status() == Status::Affected {
        Finding::affected(worst.slowdown, extent)
    } else {
        let reason = Reason::MildWindow { slowdown: worst.own_slowdown(), window: worst.window };
        Finding::mild(worst.slowdown, extent, reason)
    };
    finding.shoulders = reading.shoulders.iter().copied().take(RANGES).collect();
    finding
}
