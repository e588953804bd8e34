//! The `memcpy` suite's points by size, and the sizes at which libc is slow.

use std::collections::BTreeMap;

use super::{AFFECTED_FROM, CLEAN_UP_TO, SweepReading, read_cpu_sweep};
use crate::{Distance, Point, Rate, Report, Routine, Size, SizeRange, Suite, Variant, Window};

/// The part that a distance plays on the ladder.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Placement {
    /// Distance 0.
    Aligned,
    /// Inside a window; distance 16 when there is none.
    Slow,
    /// Unaligned and clear of every window.
    Ordinary,
}

impl Placement {
    pub const ALL: [Self; 3] = [Self::Aligned, Self::Slow, Self::Ordinary];
    /// The middle of the window that is known from Zen 3.
    const SUSPECT: Distance = Distance::wrapping(16);

    /// The distance that plays this part on a CPU with this sweep.
    pub fn distance(self, sweep: Option<&SweepReading>) -> Distance {
        let slow = sweep.and_then(SweepReading::worst).map_or(Self::SUSPECT, |worst| {
            let middle = worst.window.middle();
            if middle.index().is_multiple_of(32) { middle.plus(1) } else { middle }
        });
        let clear = |distance: &Distance| {
            let mut dips = sweep.iter().flat_map(|it| it.windows.iter().chain(&it.shared_dip));
            dips.all(|it| !it.window.widened(64).contains(*distance))
        };
        // Aligned like the slow one, so that only the window sets the two apart.
        let first = Distance::wrapping(2048 + slow.index() as i64 % 64);
        match self {
            Self::Aligned => Distance::ZERO,
            Self::Slow => slow,
            Self::Ordinary => {
                (0..64).map(|line| first.plus(64 * line)).find(clear).unwrap_or(first)
            }
        }
    }
}

/// libc at one size, at the slow distance.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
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
}

/// The `memcpy` suite's points from a page-aligned source.
#[derive(Clone, Debug)]
pub struct Ladder<'a> {
    points: BTreeMap<(Size, Placement), Vec<&'a Point>>,
}

impl<'a> Ladder<'a> {
    pub fn of(report: &'a Report) -> Self {
        Self::with_sweep(report, read_cpu_sweep(report).as_ref())
    }

    pub(super) fn with_sweep(report: &'a Report, sweep: Option<&SweepReading>) -> Self {
        let mut slow: Vec<Window> =
            sweep.iter().flat_map(|it| &it.windows).map(|it| it.window).collect();
        if slow.is_empty() {
            slow.push(Window(Placement::SUSPECT, Placement::SUSPECT));
        }
        let mut points = BTreeMap::<_, Vec<_>>::new();
        for point in report.points.iter().filter(|point| point.suite == Suite::MEMCPY) {
            let (Some(size), Some(distance), Some(Distance::ZERO) | None) =
                (point.size, point.distance, point.src_offset)
            else {
                continue;
            };
            let placement = match distance {
                _ if slow.iter().any(|window| window.contains(distance)) => Placement::Slow,
                Distance::ZERO => Placement::Aligned,
                _ => Placement::Ordinary,
            };
            points.entry((size, placement)).or_default().push(point);
        }
        // Some sizes were measured at many distances. The planned one comes first.
        let planned = Placement::ALL.map(|placement| Some(placement.distance(sweep)));
        for (&(_, placement), points) in &mut points {
            points.sort_by_key(|point| point.distance != planned[placement as usize]);
        }
        Self { points }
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

    /// The sizes at which libc can be judged, ascending.
    pub fn rungs(&self) -> Vec<Rung> {
        let rung = |size| {
            let libc = |placement| self.rate(&Routine::LIBC, size, placement);
            let fast = [libc(Placement::Ordinary), libc(Placement::Aligned)]
                .into_iter()
                .flatten()
                .min()?;
            let control = self.rate(&Routine::VECTOR, size, Placement::Slow)?;
            Some(Rung { size, slowdown: fast.min(control).over(libc(Placement::Slow)?) })
        };
        self.sizes().into_iter().filter_map(rung).collect()
    }
}

/// The slow ranges, and whether any end is known less exactly than to the byte.
pub(super) fn slow_sizes(rungs: &[Rung]) -> (Vec<SizeRange>, bool) {
    let clean_at = |bytes| rungs.iter().any(|rung| rung.size.0 == bytes && rung.is_clean());
    let ranges: Vec<_> = rungs
        .split(Rung::is_clean)
        .filter_map(|stretch| {
            let first = stretch.iter().find(|rung| rung.is_slow())?;
            let last = stretch.iter().rfind(|rung| rung.is_slow())?;
            Some(SizeRange(first.size, last.size))
        })
        .collect();
    let exact = |&SizeRange(first, last): &SizeRange| {
        (first.0 == 1 || clean_at(first.0 - 1)) && clean_at(last.0 + 1)
    };
    let approximate = !ranges.iter().all(exact);
    (ranges, approximate)
}
