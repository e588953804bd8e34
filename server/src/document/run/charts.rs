//! The charts of one run.

use std::collections::BTreeMap;

use offsetbench_report::analysis::{Analysis, CPU_SWEEP_SIZE, Ladder, Placement};
use offsetbench_report::{Distance, Rate, Routine, Size, Suite, Sweep, Variant, Verdict, Window};

use crate::chart::{Chart, Curve, Line, SweepChart, profile_chart, size_chart};
use crate::derive::LadderLine;
use crate::document::words::allocator_marks;

/// A ladder has three distances for each size; a profile has many more.
const PROFILE_FROM: usize = 12;
const MOST_PROFILES: usize = 6;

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
    rate_curve(&spoken(&sweep.routine), &sweep.mb_per_s)
}

pub(super) fn rate_curve(label: &str, rates: &[Rate]) -> Curve {
    let values = rates.iter().map(|rate| rate.gb_per_s()).collect();
    Curve { label: label.into(), values, spread: Vec::new() }
}

fn spoken(routine: &Routine) -> String {
    routine.to_string().replace('_', " ")
}

pub(super) fn ladder(analysis: &Analysis<'_>) -> Option<Chart> {
    let mut lines = Vec::new();
    for line in LadderLine::ALL {
        let (label, routine) = (line.label(), line.routine());
        lines.push(line_by_size(&analysis.ladder, label, &routine, None, line.placement()));
    }
    let thresholds = analysis.report.system.libc.iter().flat_map(|libc| libc.memcpy_thresholds());
    let marks: Vec<_> = thresholds.map(|(name, size)| (name.into(), size)).collect();
    size_chart(("ladder", "Rates by size, with libc's thresholds"), "GB/s", lines, &marks, None)
}

pub(super) fn routines(ladder: &Ladder<'_>) -> Option<Chart> {
    let line =
        |label, routine, variant| line_by_size(ladder, label, &routine, variant, Placement::Slow);
    let cold = Variant::COLD;
    let lines = vec![
        line("rep movsb", Routine::REP_MOVSB, None),
        line("vector", Routine::VECTOR, None),
        line("movq loop", Routine::MOVQ_LOOP, None),
        line("non-temporal", Routine::NON_TEMPORAL, None),
        line("rep movsb, cold", Routine::REP_MOVSB, Some(&cold)),
        line("vector, cold", Routine::VECTOR, Some(&cold)),
    ];
    size_chart(("routines", "Routines by size, at the slow distance"), "GB/s", lines, &[], None)
}

fn line_by_size(
    ladder: &Ladder<'_>,
    label: &str,
    routine: &Routine,
    variant: Option<&Variant>,
    placement: Placement,
) -> Line {
    let point_at = |size: Size| {
        let rate = ladder.point(routine, variant, size, placement)?.rate();
        Some((size.bytes() as f64, rate.gb_per_s()))
    };
    Line {
        label: label.into(),
        points: ladder.sizes().into_iter().filter_map(point_at).collect(),
        spread: Vec::new(),
    }
}

/// One kind of copy, which a run may have timed at many distances.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct TimedCopy<'a> {
    routine: &'a Routine,
    size: Size,
    source: Option<Distance>,
}

impl TimedCopy<'_> {
    fn line(&self, rates: &BTreeMap<Distance, Rate>) -> Line {
        let mut label = format!("{} {}", spoken(self.routine), self.size);
        if let Some(source) = self.source.filter(|&source| source != Distance::ZERO) {
            label += &format!(", source +{source}");
        }
        let points =
            rates.iter().map(|(distance, rate)| (distance.index() as f64, rate.gb_per_s()));
        Line { label: label.into(), points: points.collect(), spread: Vec::new() }
    }
}

pub(super) fn profiles(analysis: &Analysis<'_>) -> Option<Chart> {
    let mut profiles = BTreeMap::<TimedCopy<'_>, BTreeMap<Distance, Rate>>::new();
    for point in &analysis.report.points {
        if point.suite == Suite::MEMCPY
            && point.variant.is_none()
            && let (Some(size), Some(distance)) = (point.size, point.distance)
        {
            // A profile's points come after the ladder's in the report, and so replace them.
            let profile = TimedCopy { routine: &point.routine, size, source: point.src_offset };
            profiles.entry(profile).or_default().insert(distance, point.rate());
        }
    }
    profiles.retain(|_, rates| rates.len() >= PROFILE_FROM);
    let lines = profiles.iter().take(MOST_PROFILES).map(|(profile, rates)| profile.line(rates));
    let title = "Other sizes and instructions, by distance";
    profile_chart("profiles", title, lines.collect(), analysis.verdicts.cpu.windows())
}
