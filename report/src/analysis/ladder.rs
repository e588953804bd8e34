//! The `memcpy` suite's points by size.

use std::collections::BTreeMap;

use crate::analysis::rules::{AFFECTED_FROM, CLEAN_UP_TO, CLEARANCE};
use crate::analysis::sweeps::judged::read_cpu_sweep;
use crate::analysis::sweeps::reading::{SweepReading, Zone};
use crate::format::{Point, Report};
use crate::glibc::Strategy;
use crate::names::{Routine, Suite, Variant};
use crate::thresholds::ThresholdKind;
use crate::units::{Distance, Rate, Size, Window};

const CACHE_LINE: i64 = 64;

/// The part that a distance plays on the ladder.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Placement {
    /// Distance 0, even where a window holds it.
    Aligned,
    /// Inside a window; distance 16 when there is none.
    Slow,
    /// Unaligned, and clear of every window and shoulder.
    Ordinary,
}

impl Placement {
    pub const ALL: [Self; 3] = [Self::Aligned, Self::Slow, Self::Ordinary];
    /// The middle of the window that is known from Zen 3.
    const SUSPECT: Distance = Distance::wrapping(16);

    /// The distance that plays this part on a CPU with this sweep.
    pub fn distance(self, sweep: Option<&SweepReading>) -> Distance {
        match self {
            Self::Aligned => Distance::ZERO,
            Self::Slow => slow_distance(sweep),
            Self::Ordinary => ordinary_distance(sweep),
        }
    }
}

/// The middle of the worst window. An aligned copy can be fast even there, so it steps past one.
fn slow_distance(sweep: Option<&SweepReading>) -> Distance {
    let Some(worst) = sweep.and_then(SweepReading::worst) else {
        return Placement::SUSPECT;
    };
    let middle = worst.window.middle();
    if middle.index().is_multiple_of(32) { middle.plus(1) } else { middle }
}

/// Half a page along, or on the next cache line that is clear of every dip. It lies in its line as
/// the slow distance does, so that only the window sets the two apart.
fn ordinary_distance(sweep: Option<&SweepReading>) -> Distance {
    let is_clear = |distance: &Distance| {
        let shared_dip = sweep.and_then(|sweep| sweep.shared_dip).map(|dip| dip.window);
        let mut dips = sweep.into_iter().flat_map(SweepReading::slow_ranges).chain(shared_dip);
        dips.all(|dip| !dip.widened(CLEARANCE).contains(*distance))
    };
    let offset_in_line = slow_distance(sweep).index() as i64 % CACHE_LINE;
    let first = Distance::wrapping(2048 + offset_in_line);
    let lines = 0..Distance::COUNT as i64 / CACHE_LINE;
    lines.map(|line| first.plus(line * CACHE_LINE)).find(is_clear).unwrap_or(first)
}

/// libc at one size, at the slow distance.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rung {
    pub size: Size,
    /// The lesser of two ratios: to libc at a fast distance, and to `vector` at the slow one.
    pub slowdown: f64,
}

impl Rung {
    pub fn is_slow(&self) -> bool {
        self.slowdown >= AFFECTED_FROM
    }

    pub fn is_clean(&self) -> bool {
        self.slowdown <= CLEAN_UP_TO
    }

    pub fn worst(rungs: &[Self]) -> Option<&Self> {
        rungs.iter().max_by(|a, b| a.slowdown.total_cmp(&b.slowdown))
    }
}

/// The `memcpy` suite's points from a page-aligned source.
#[derive(Clone, Debug)]
pub struct Ladder<'a> {
    points: BTreeMap<(Size, Placement), Vec<&'a Point>>,
    non_temporal_from: Option<Size>,
    /// Whether a window wraps over distance 0.
    aligned_is_in_window: bool,
}

impl<'a> Ladder<'a> {
    /// The ladder alone, for a report that is still being measured. An `Analysis` has its own.
    pub fn of(report: &'a Report) -> Self {
        Self::with_sweep(report, read_cpu_sweep(report).as_ref())
    }

    pub(crate) fn with_sweep(report: &'a Report, sweep: Option<&SweepReading>) -> Self {
        let mut slow: Vec<Window> =
            sweep.iter().flat_map(|sweep| &sweep.windows).map(|slow| slow.window).collect();
        if slow.is_empty() {
            slow.push(Window::new(Placement::SUSPECT, Placement::SUSPECT));
        }
        let is_in_window = |distance| slow.iter().any(|window| window.contains(distance));
        let mut points = BTreeMap::<_, Vec<_>>::new();
        for point in report.points.iter().filter(|point| point.suite == Suite::MEMCPY) {
            let (Some(size), Some(distance), Some(Distance::ZERO) | None) =
                (point.size, point.distance, point.src_offset)
            else {
                continue;
            };
            let placement = match distance {
                Distance::ZERO => Placement::Aligned,
                _ if is_in_window(distance) => Placement::Slow,
                _ if sweep.is_some_and(|sweep| sweep.zone(distance) == Zone::Shoulder) => continue,
                _ => Placement::Ordinary,
            };
            points.entry((size, placement)).or_default().push(point);
        }
        // Some sizes were measured at many distances. The planned one comes first.
        for ((_, placement), points) in &mut points {
            let planned = Some(placement.distance(sweep));
            let others: Vec<_> = points.extract_if(.., |point| point.distance != planned).collect();
            points.extend(others);
        }
        Self {
            points,
            non_temporal_from: non_temporal_from(report),
            aligned_is_in_window: is_in_window(Distance::ZERO),
        }
    }

    /// Whether libc's own thresholds say that it copies `size` with non-temporal stores. A slow
    /// copy of that size is not the doing of `rep movsb`.
    pub fn is_non_temporal(&self, size: Size) -> bool {
        self.non_temporal_from.is_some_and(|from| size >= from)
    }

    /// Every size that has a point, ascending.
    pub fn sizes(&self) -> Vec<Size> {
        let mut sizes: Vec<_> = self.points.keys().map(|&(size, _)| size).collect();
        sizes.dedup();
        sizes
    }

    pub fn rate(&self, routine: &Routine, size: Size, placement: Placement) -> Option<Rate> {
        self.point(routine, None, size, placement).map(Point::rate)
    }

    pub fn point(
        &self,
        routine: &Routine,
        variant: Option<&Variant>,
        size: Size,
        placement: Placement,
    ) -> Option<&'a Point> {
        let mut points = self.points.get(&(size, placement))?.iter().copied();
        points.find(|point| point.routine == *routine && point.variant.as_ref() == variant)
    }

    /// The sizes at which libc could use `rep movsb` and can be judged, ascending.
    pub fn rungs(&self) -> Vec<Rung> {
        let rung = |size| {
            let libc = |placement| self.rate(&Routine::LIBC, size, placement);
            let aligned = libc(Placement::Aligned).filter(|_| !self.aligned_is_in_window);
            let fast = libc(Placement::Ordinary).into_iter().chain(aligned).min()?;
            let control = self.rate(&Routine::VECTOR, size, Placement::Slow)?;
            Some(Rung { size, slowdown: fast.min(control).over(libc(Placement::Slow)?) })
        };
        let sizes = self.sizes().into_iter().filter(|&size| !self.is_non_temporal(size));
        sizes.filter_map(rung).collect()
    }
}

/// The size from which this libc copies with non-temporal stores, if it says.
pub fn non_temporal_from(report: &Report) -> Option<Size> {
    // The printed range of `rep movsb` counts whatever CPUID says, since a loader can overrule it.
    let strategy = Strategy::printed(report.system.libc.as_ref()?, true);
    let threshold = strategy.threshold(ThresholdKind::NonTemporal)?;
    // Where its range reaches past that threshold, `rep movsb` comes first.
    let stop = strategy.rep_movsb_sizes().map(|sizes| Size(sizes.last().0 + 1));
    let from = stop.map_or(threshold, |stop| stop.max(threshold));
    Some(if from.is_never() { Size::NEVER } else { from })
}
