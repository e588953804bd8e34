//! Finds the windows of one sweep.

use super::{AFFECTED_FROM, CLEAN_UP_TO, CONTROL_DIP_FROM, MOST_STRAYS, NARROWEST_WINDOW, median};
use crate::{Distance, Rate, Status, Window};

const PAGE: usize = Distance::COUNT;
/// A dip is the whole slope around a window, out to where the slowdown falls under this.
const DIP_FROM: f64 = 1.25;
/// Distances in the blocks that local medians are taken over.
const BLOCK: usize = 32;
/// Blocks in the narrowest fast stretch that can stand in for the median.
const PLATEAU_BLOCKS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SlowWindow {
    pub window: Window,
    /// The usual rate over this window's median.
    pub slowdown: f64,
    /// How far the control dips nearby; 1 when it does not.
    pub control_dip: f64,
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SweepReading {
    /// The sweep's median, or its fast stretch's when most distances are slow.
    pub usual: Rate,
    /// In order of distance.
    pub windows: Vec<SlowWindow>,
    /// The deepest dip that is no window, because the control dips there too.
    pub shared_dip: Option<SlowWindow>,
    /// Slow distances that neither a window, their neighbours nor their alignment explain.
    pub strays: usize,
}

impl SweepReading {
    /// Reads a sweep against a control taken at the same time.
    ///
    /// # Panics
    /// Unless each has one rate for each distance, as in every parsed report.
    pub fn of(rates: &[Rate], control: Option<&[Rate]>) -> Self {
        let sweep = Curve::new(rates);
        let control = control.map(Curve::new);
        let (mut windows, mut shared) = (Vec::new(), Vec::new());
        for dip in stretches(|d| sweep.slowdown_at(d) > DIP_FROM, |_, gap| gap < NARROWEST_WINDOW) {
            let Some(depth) = sweep.depth(dip).filter(|&depth| depth > CLEAN_UP_TO) else {
                continue;
            };
            let control_dip = control.as_ref().map_or(1.0, |control| control.worst_block(dip));
            let control_dip = if control_dip < CONTROL_DIP_FROM { 1.0 } else { control_dip };
            let describe =
                |window| SlowWindow { window, slowdown: sweep.slowdown(window), control_dip };
            // Edges lie at half the depth, on a log scale, so that a shoulder does not move them.
            let half = (depth * control_dip).sqrt();
            let own = sweep.slower_than(half.max(CLEAN_UP_TO * control_dip), half, dip);
            if own.is_empty() && control_dip > 1.0 {
                let slowdown = sweep.worst_block(dip);
                shared.push(SlowWindow { window: dip, slowdown, control_dip });
            }
            windows.extend(own.into_iter().map(describe));
        }
        windows.sort_by_key(|it| it.window);
        let shared_dip = shared.into_iter().max_by(|a, b| a.slowdown.total_cmp(&b.slowdown));
        Self { usual: sweep.usual, strays: sweep.strays(&windows), windows, shared_dip }
    }

    pub fn worst(&self) -> Option<&SlowWindow> {
        self.windows.iter().max_by(|a, b| a.own_slowdown().total_cmp(&b.own_slowdown()))
    }

    pub fn is_noisy(&self) -> bool {
        self.strays > MOST_STRAYS
    }

    pub fn status(&self) -> Status {
        match self.worst() {
            _ if self.is_noisy() => Status::Inconclusive,
            None => Status::NotAffected,
            Some(worst) if worst.own_slowdown() >= AFFECTED_FROM => Status::Affected,
            Some(_) => Status::Inconclusive,
        }
    }
}

impl SlowWindow {
    /// With the control's dip divided out: what the thresholds apply to.
    pub fn own_slowdown(&self) -> f64 {
        self.slowdown / self.control_dip
    }
}

struct Curve<'a> {
    rates: &'a [Rate],
    block_medians: Vec<Rate>,
    usual: Rate,
}

impl<'a> Curve<'a> {
    fn new(rates: &'a [Rate]) -> Self {
        assert_eq!(rates.len(), PAGE, "a sweep has one rate for each distance");
        let block_medians: Vec<_> =
            rates.chunks(BLOCK).map(|it| middle(it.iter().copied())).collect();
        let overall = middle(rates.iter().copied());
        // A window wider than half the page owns the median.
        let is_fast = |block: &Rate| block.over(overall) >= AFFECTED_FROM;
        let fast = stretches(|d| is_fast(&block_medians[d.index() / BLOCK]), |_, _| false);
        let plateau = fast.into_iter().find(|it| it.width() >= PLATEAU_BLOCKS * BLOCK);
        let usual = plateau.map_or(overall, |it| middle(it.distances().map(|d| rates[d.index()])));
        Self { rates, block_medians, usual }
    }

    fn slowdown_at(&self, distance: Distance) -> f64 {
        self.usual.over(self.rates[distance.index()])
    }

    fn slowdown(&self, window: Window) -> f64 {
        self.usual.over(middle(window.distances().map(|d| self.rates[d.index()])))
    }

    /// The greatest slowdown that a narrowest window within `dip` keeps throughout.
    fn depth(&self, dip: Window) -> Option<f64> {
        let rates: Vec<_> = dip.distances().map(|d| self.rates[d.index()]).collect();
        let fastest = rates.windows(NARROWEST_WINDOW).filter_map(|it| it.iter().max());
        fastest.min().map(|&rate| self.usual.over(rate))
    }

    fn worst_block(&self, dip: Window) -> f64 {
        let rates: Vec<_> = dip.distances().map(|d| self.rates[d.index()]).collect();
        let blocks = rates.windows(BLOCK.min(rates.len())).step_by(BLOCK / 4);
        blocks.map(|it| self.usual.over(middle(it.iter().copied()))).fold(1.0, f64::max)
    }

    fn slower_than(&self, edge: f64, half_depth: f64, dip: Window) -> Vec<Window> {
        // Aligned copies take another path, which may leave one fast distance inside a window.
        let aligned = |first: Distance, gap| {
            gap == 1 && first != Distance::ZERO && first.index().is_multiple_of(32)
        };
        // In a shallow window, jitter alone can lift a few distances over the edge.
        let still_slow = |first: Distance, gap| {
            gap < NARROWEST_WINDOW
                && (0..gap as i64).all(|step| self.slowdown_at(first.plus(step)) > half_depth)
        };
        let bridges = |first, gap| aligned(first, gap) || still_slow(first, gap);
        stretches(|d| dip.contains(d) && self.slowdown_at(d) > edge, bridges)
    }

    fn strays(&self, windows: &[SlowWindow]) -> usize {
        let same_alignment = |first| middle(self.rates[first..].iter().copied().step_by(64));
        let by_alignment: Vec<_> = (0..64).map(same_alignment).collect();
        let stray = |d: &Distance| {
            let i = d.index();
            let expected = self.usual.min(self.block_medians[i / BLOCK]).min(by_alignment[i % 64]);
            expected.over(self.rates[i]) > CLEAN_UP_TO
                && !windows.iter().any(|it| it.window.contains(*d))
        };
        Distance::all().filter(stray).count()
    }
}

fn middle(rates: impl Iterator<Item = Rate>) -> Rate {
    median(&mut rates.collect::<Vec<_>>()).unwrap_or(Rate(1))
}

/// The stretches where `holds` does, around the page, that are wide enough for a window. One goes
/// on across a gap when `bridges` allows, given the gap's first distance and its width.
fn stretches(
    holds: impl Fn(Distance) -> bool,
    bridges: impl Fn(Distance, usize) -> bool,
) -> Vec<Window> {
    let joins = |last: Distance, next: Distance| {
        let gap = next.plus(-1 - last.index() as i64).index();
        gap == 0 || bridges(last.plus(1), gap)
    };
    let mut found: Vec<Window> = Vec::new();
    for distance in Distance::all().filter(|&d| holds(d)) {
        match found.last_mut() {
            Some(open) if joins(open.1, distance) => open.1 = distance,
            _ => found.push(Window(distance, distance)),
        }
    }
    if let [first, .., last] = found.as_mut_slice()
        && joins(last.1, first.0)
    {
        last.1 = first.1;
        found.remove(0);
    }
    found.retain(|stretch| stretch.width() >= NARROWEST_WINDOW);
    found
}
