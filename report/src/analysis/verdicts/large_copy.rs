//! The second window: that of libc's non-temporal loop, which interleaves pages.

use super::judge;
use super::reason::Control;
use crate::analysis::ladder::{Ladder, Placement, non_temporal_from};
use crate::analysis::rules::{AFFECTED_FROM, WIDEST_GAP};
use crate::analysis::sweeps::judged::JudgedSweep;
use crate::analysis::sweeps::reading::{SlowWindow, SweepReading};
use crate::format::{Point, Report};
use crate::names::{Routine, Suite, Variant};
use crate::statistics::{median, median_of};
use crate::units::{Distance, Rate, Size, Window};
use crate::verdict::Verdict;

/// The evidence behind the `large_copy` verdict.
#[derive(Clone, Debug)]
pub struct LargeCopy<'a> {
    /// libc's loop, forced at a small size by tunables, against our one-page loop.
    pub sweep: Option<JudgedSweep<'a>>,
    pub confirmation: Option<Confirmation>,
    /// Our own loops, which show on any libc what interleaving does on this CPU.
    pub loops: Vec<LoopRow>,
}

/// libc at a real size, inside and outside the sweep's window.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Confirmation {
    pub size: Size,
    /// Whether the threshold had to be lowered, because this libc's own lies above `size`.
    pub threshold_lowered: bool,
    pub inside: Rate,
    pub outside: Rate,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LoopRow {
    /// How many pages the loop interleaves: 1, 2 or 4.
    pub pages: u8,
    pub size: Size,
    pub distance: Distance,
    pub rate: Rate,
}

impl<'a> LargeCopy<'a> {
    pub(crate) fn judged(report: &'a Report, ladder: &Ladder<'_>) -> (Verdict, Self) {
        let sweep = forced_sweep(report);
        let verdict = match &sweep {
            Some(sweep) => of_sweep(report, sweep),
            None => of_ladder(report, ladder).unwrap_or_else(|| {
                Verdict::not_measured(report, Suite::MEMCPY, Routine::LIBC_NON_TEMPORAL)
            }),
        };
        let confirmation = verdict.windows().first().and_then(|&slow| confirmation(report, slow));
        (verdict, Self { sweep, confirmation, loops: loops(report) })
    }
}

/// Like [`SweepReading::of`], for a window whose edge fades instead of stepping.
pub fn read_fading_sweep(rates: &[Rate], control: Option<&[Rate]>) -> SweepReading {
    let mut reading = SweepReading::of(rates, control);
    let mut whole: Vec<SlowWindow> = Vec::new();
    for piece in &reading.windows {
        match whole.last_mut() {
            Some(open) if open.window.widened(WIDEST_GAP).contains(piece.window.first()) => {
                open.window = Window::new(open.window.first(), piece.window.last());
            }
            _ => whole.push(*piece),
        }
    }
    for slow in &mut whole {
        let mut inside: Vec<_> = slow.window.distances().map(|at| rates[at.index()]).collect();
        slow.slowdown = median(&mut inside).map_or(slow.slowdown, |rate| reading.usual.over(rate));
    }
    reading.windows = whole;
    // What lies beside such a window is its own fading edge.
    reading.shoulders.clear();
    reading
}

fn forced_sweep(report: &Report) -> Option<JudgedSweep<'_>> {
    let forced = |routine: Routine| {
        report.sweeps.iter().filter(move |sweep| {
            sweep.suite == Suite::MEMCPY
                && sweep.routine == routine
                && sweep.variant == Some(Variant::FORCED)
        })
    };
    let sweep = forced(Routine::LIBC_NON_TEMPORAL).next()?;
    let control = forced(Routine::NON_TEMPORAL).find(|control| control.size == sweep.size);
    let control = control.map(|control| control.mb_per_s.as_slice());
    let reading = read_fading_sweep(&sweep.mb_per_s, control);
    Some(JudgedSweep { size: sweep.size, rates: &sweep.mb_per_s, control, reading })
}

fn of_sweep(report: &Report, sweep: &JudgedSweep<'_>) -> Verdict {
    let verdict = judge::against_control(sweep, Control::OnePageLoop);
    match sweep.reading.worst() {
        Some(worst) if !verdict.windows().is_empty() => Verdict {
            windows: Some(vec![worst.window]),
            shoulders: None,
            from_size: non_temporal_from(report),
            approximate: Some(true),
            ..verdict
        },
        _ => verdict,
    }
}

/// Without a sweep, the ladder can show the fault at its one slow distance. It cannot clear a libc,
/// whose window may lie elsewhere.
fn of_ladder(report: &Report, ladder: &Ladder<'_>) -> Option<Verdict> {
    let from_size = non_temporal_from(report)?;
    let mut slowdowns = Vec::new();
    for size in ladder.sizes().into_iter().filter(|&size| size > from_size) {
        let libc_at = |variant: Option<Variant>| {
            ladder.point(&Routine::LIBC, variant.as_ref(), size, Placement::Slow)
        };
        let inside = libc_at(None).or_else(|| libc_at(Some(Variant::PAST_THRESHOLD)));
        let outside = ladder.rate(&Routine::LIBC, size, Placement::Ordinary);
        let control = ladder.rate(&Routine::NON_TEMPORAL, size, Placement::Slow);
        let (Some(inside), Some(outside), Some(control)) = (inside, outside, control) else {
            continue;
        };
        if outside.min(control).over(inside.rate()) < AFFECTED_FROM {
            return None;
        }
        slowdowns.push(outside.over(inside.rate()));
    }
    let verdict = Verdict::affected(median_of(slowdowns)?);
    Some(Verdict { from_size: Some(from_size), approximate: Some(true), ..verdict })
}

fn confirmation(report: &Report, window: Window) -> Option<Confirmation> {
    [Variant::OWN_THRESHOLD, Variant::LOWERED_THRESHOLD].into_iter().find_map(|variant| {
        let [inside, outside] = inside_and_outside(report, &variant, window)?;
        Some(Confirmation {
            size: inside.size?,
            threshold_lowered: variant == Variant::LOWERED_THRESHOLD,
            inside: inside.rate(),
            outside: outside.rate(),
        })
    })
}

/// The points of libc's large copies under `variant`.
pub(crate) fn inside_and_outside<'a>(
    report: &'a Report,
    variant: &Variant,
    window: Window,
) -> Option<[&'a Point; 2]> {
    let find = |wanted_inside: bool| {
        report.points.iter().find(|point| {
            point.routine == Routine::LIBC_NON_TEMPORAL
                && point.variant.as_ref() == Some(variant)
                && point.distance.is_some_and(|at| window.contains(at) == wanted_inside)
        })
    };
    Some([find(true)?, find(false)?])
}

fn loops(report: &Report) -> Vec<LoopRow> {
    let routines = [
        (1, Routine::NON_TEMPORAL),
        (2, Routine::NON_TEMPORAL_2_PAGES),
        (4, Routine::NON_TEMPORAL_4_PAGES),
    ];
    let row = |point: &Point| {
        let &(pages, _) = routines.iter().find(|(_, routine)| *routine == point.routine)?;
        Some(LoopRow { pages, size: point.size?, distance: point.distance?, rate: point.rate() })
    };
    let forced = report.points.iter().filter(|point| point.variant == Some(Variant::FORCED));
    forced.filter_map(row).collect()
}
