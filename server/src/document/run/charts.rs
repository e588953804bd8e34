//! The charts of one run.

use offsetbench_report::analysis::{Analysis, CPU_SWEEP_SIZE, Placement};
use offsetbench_report::{Rate, Routine, Size, Sweep, Verdict, Window};

use crate::chart::{Chart, Curve, Line, SweepChart, size_chart};
use crate::document::words::allocator_marks;

pub(super) fn copy_sweeps(analysis: &Analysis<'_>) -> Option<Chart> {
    let sweep_of = |routine| {
        analysis.report.sweeps_of(routine).find(|sweep| sweep.size == Some(CPU_SWEEP_SIZE))
    };
    let routines = [Routine::REP_MOVSB, Routine::VECTOR, Routine::LIBC];
    SweepChart {
        name: "sweep",
        title: "4096-byte copies",
        unit: "GB/s",
        curves: routines.into_iter().filter_map(sweep_of).map(sweep_curve).collect(),
        windows: analysis.verdicts.cpu.windows().to_vec(),
        shoulders: shoulders(&analysis.verdicts.cpu),
        marks: &[],
    }
    .draw()
}

pub(super) fn call_sweeps(analysis: &Analysis<'_>) -> Option<Chart> {
    let sweep_of = |routine| analysis.report.sweeps_of(routine).next();
    let routines = [Routine::READ, Routine::WRITE];
    SweepChart {
        name: "read",
        title: "read() and write() in the page cache",
        unit: "GB/s",
        curves: routines.into_iter().filter_map(sweep_of).map(sweep_curve).collect(),
        windows: analysis.verdicts.kernel.windows().to_vec(),
        shoulders: shoulders(&analysis.verdicts.kernel),
        marks: &allocator_marks(),
    }
    .draw()
}

fn shoulders(verdict: &Verdict) -> Vec<Window> {
    verdict.shoulders().iter().map(|shoulder| shoulder.distances).collect()
}

fn sweep_curve(sweep: &Sweep) -> Curve {
    rate_curve(&sweep.routine.to_string().replace('_', " "), &sweep.mb_per_s)
}

pub(super) fn rate_curve(label: &str, rates: &[Rate]) -> Curve {
    let values = rates.iter().map(|rate| rate.gb_per_s()).collect();
    Curve { label: label.into(), values, spread: Vec::new() }
}

pub(super) fn ladder(analysis: &Analysis<'_>) -> Option<Chart> {
    let line = |label: &str, routine: Routine, placement| {
        let point_at = |size: Size| {
            let rate = analysis.ladder.rate(&routine, size, placement)?;
            Some((size.bytes() as f64, rate.gb_per_s()))
        };
        let points = analysis.ladder.sizes().into_iter().filter_map(point_at).collect();
        Line { label: label.into(), points, spread: Vec::new() }
    };
    let lines = vec![
        line("rep movsb, slow distance", Routine::REP_MOVSB, Placement::Slow),
        line("vector, slow distance", Routine::VECTOR, Placement::Slow),
        line("libc, slow distance", Routine::LIBC, Placement::Slow),
        line("rep movsb, ordinary", Routine::REP_MOVSB, Placement::Ordinary),
        line("libc, ordinary", Routine::LIBC, Placement::Ordinary),
    ];
    let thresholds = analysis.report.system.libc.iter().flat_map(|libc| libc.memcpy_thresholds());
    let marks: Vec<_> = thresholds.map(|(name, size)| (name.into(), size)).collect();
    size_chart(("ladder", "Rates by size, with libc's thresholds"), "GB/s", lines, &marks, None)
}
