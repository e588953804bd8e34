//! Finds the sweeps that verdicts rest on, and their controls.

use super::reading::SweepReading;
use crate::analysis::rules::CPU_SWEEP_SIZE;
use crate::format::{Report, Sweep};
use crate::names::Routine;
use crate::units::{Rate, Size};

/// A sweep of a report, with what was read from it.
#[derive(Clone, Debug)]
pub struct JudgedSweep<'a> {
    pub size: Option<Size>,
    /// Indexed by distance.
    pub rates: &'a [Rate],
    /// The rates that it was read against.
    pub control: Option<&'a [Rate]>,
    pub reading: SweepReading,
}

impl<'a> JudgedSweep<'a> {
    pub(crate) fn new(sweep: &'a Sweep, control: Option<&'a Sweep>) -> Self {
        let rates = sweep.mb_per_s.as_slice();
        let control = control.map(|control| control.mb_per_s.as_slice());
        Self { size: sweep.size, rates, control, reading: SweepReading::of(rates, control) }
    }

    pub(crate) fn of_cpu(report: &'a Report) -> Option<Self> {
        let sweep = sweep_of_size(report, Routine::REP_MOVSB, Some(CPU_SWEEP_SIZE))?;
        Some(Self::against_vector_loop(report, sweep))
    }

    pub(crate) fn of_kernel(report: &'a Report) -> Option<Self> {
        let sweep = report.sweeps_of(Routine::READ).next()?;
        Some(Self::new(sweep, None))
    }

    pub(crate) fn against_vector_loop(report: &'a Report, sweep: &'a Sweep) -> Self {
        Self::new(sweep, sweep_of_size(report, Routine::VECTOR, sweep.size))
    }
}

fn sweep_of_size(report: &Report, routine: Routine, size: Option<Size>) -> Option<&Sweep> {
    report.sweeps_of(routine).find(|sweep| sweep.size == size)
}

/// The `rep movsb` sweep alone, for a report that is still being measured.
pub fn read_cpu_sweep(report: &Report) -> Option<SweepReading> {
    JudgedSweep::of_cpu(report).map(|sweep| sweep.reading)
}

/// The `read()` sweep alone, for a report that is still being measured.
pub fn read_kernel_sweep(report: &Report) -> Option<SweepReading> {
    JudgedSweep::of_kernel(report).map(|sweep| sweep.reading)
}
