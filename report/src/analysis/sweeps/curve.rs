//! The geometry of a sweep: its usual rate, and the stretches that lie below it.

use crate::analysis::rules::{AFFECTED_FROM, CLEAN_UP_TO, DIP_FROM, NARROWEST_WINDOW};
use crate::statistics::median;
use crate::units::{Distance, Rate, Window};

/// Distances in the blocks that local medians are taken over.
const BLOCK: usize = 32;
/// Blocks in the narrowest fast stretch that can stand in for the median.
const PLATEAU_BLOCKS: usize = 8;
const CACHE_LINE: usize = 64;

pub(crate) struct SweepShape<'a> {
    rates: &'a [Rate],
    block_medians: Vec<Rate>,
    pub(crate) usual: Rate,
}

impl<'a> SweepShape<'a> {
    pub(crate) fn new(rates: &'a [Rate]) -> Self {
        assert_eq!(rates.len(), Distance::COUNT, "a sweep has one rate for each distance");
        let block_medians = rates.chunks(BLOCK).map(|block| median_rate(block.to_vec())).collect();
        let mut curve = Self { rates, block_medians, usual: median_rate(rates.to_vec()) };
        // When a window covers more than half the page, the median is a slow rate.
        if let Some(plateau) = curve.fast_plateau() {
            curve.usual = median_rate(curve.rates_in(plateau));
        }
        curve
    }

    fn fast_plateau(&self) -> Option<Window> {
        let is_fast = |distance| self.block_median(distance).over(self.usual) >= AFFECTED_FROM;
        let fast_stretches = stretches(is_fast, |_gap| false);
        fast_stretches.into_iter().find(|stretch| stretch.width() >= PLATEAU_BLOCKS * BLOCK)
    }

    fn block_median(&self, distance: Distance) -> Rate {
        self.block_medians[distance.index() / BLOCK]
    }

    fn rates_in(&self, window: Window) -> Vec<Rate> {
        window.distances().map(|distance| self.rates[distance.index()]).collect()
    }

    fn slowdown_at(&self, distance: Distance) -> f64 {
        self.usual.over(self.rates[distance.index()])
    }

    pub(crate) fn slowdown(&self, window: Window) -> f64 {
        self.usual.over(median_rate(self.rates_in(window)))
    }

    pub(crate) fn dips(&self) -> Vec<Window> {
        stretches(
            |distance| self.slowdown_at(distance) > DIP_FROM,
            |gap| gap.width() < NARROWEST_WINDOW,
        )
    }

    /// The greatest slowdown that a narrowest window within `dip` keeps throughout.
    pub(crate) fn depth(&self, dip: Window) -> Option<f64> {
        let rates = self.rates_in(dip);
        let fastest_of_each = rates.windows(NARROWEST_WINDOW).filter_map(|span| span.iter().max());
        fastest_of_each.min().map(|&rate| self.usual.over(rate))
    }

    /// The slowdown of the slowest block within `dip`.
    pub(crate) fn worst_block(&self, dip: Window) -> f64 {
        let rates = self.rates_in(dip);
        let blocks = rates.windows(BLOCK.min(rates.len())).step_by(BLOCK / 4);
        blocks.map(|block| self.usual.over(median_rate(block.to_vec()))).fold(1.0, f64::max)
    }

    /// The stretches of `dip` that are slower than `edge`.
    pub(crate) fn slower_than(&self, edge: f64, half_depth: f64, dip: Window) -> Vec<Window> {
        // In a shallow window, jitter alone can lift a few distances over the edge.
        let is_jitter = |gap: Window| {
            gap.width() < NARROWEST_WINDOW
                && gap.distances().all(|distance| self.slowdown_at(distance) > half_depth)
        };
        stretches(
            |distance| dip.contains(distance) && self.slowdown_at(distance) > edge,
            |gap| is_aligned_hole(gap) || is_jitter(gap),
        )
    }

    /// The slow stretches of `dip` that lie outside `windows` and beside one of them.
    pub(crate) fn beside(&self, windows: &[Window], dip: Window) -> Vec<Window> {
        let is_in_window = |distance| windows.iter().any(|window| window.contains(distance));
        let is_slow = |distance| {
            dip.contains(distance)
                && !is_in_window(distance)
                && self.slowdown_at(distance) >= CLEAN_UP_TO
        };
        // As in a shallow window, jitter can lift a few distances over the edge.
        let is_narrow = |gap: Window| gap.width() < NARROWEST_WINDOW;
        let mut slow = stretches(is_slow, is_narrow);
        slow.retain(|stretch| stretch.widened(NARROWEST_WINDOW).distances().any(is_in_window));
        slow
    }

    /// Counts the slow distances that neither a window, their block nor their alignment explains.
    pub(crate) fn strays(&self, windows: &[Window]) -> usize {
        let median_at_alignment = |offset: usize| {
            median_rate(self.rates[offset..].iter().copied().step_by(CACHE_LINE).collect())
        };
        let by_alignment: Vec<_> = (0..CACHE_LINE).map(median_at_alignment).collect();
        let is_stray = |&distance: &Distance| {
            let alike = by_alignment[distance.index() % CACHE_LINE];
            let expected = self.usual.min(self.block_median(distance)).min(alike);
            expected.over(self.rates[distance.index()]) > CLEAN_UP_TO
                && !windows.iter().any(|window| window.contains(distance))
        };
        Distance::all().filter(is_stray).count()
    }
}

/// Aligned copies take another path, which may leave one fast distance inside a window.
fn is_aligned_hole(gap: Window) -> bool {
    let distance = gap.first();
    gap.width() == 1 && distance != Distance::ZERO && distance.index().is_multiple_of(32)
}

fn median_rate(mut rates: Vec<Rate>) -> Rate {
    median(&mut rates).unwrap_or(Rate(1))
}

/// The stretches where `holds` does, around the page, that are wide enough for a window. A stretch
/// goes on across each gap that `bridges` accepts.
fn stretches(holds: impl Fn(Distance) -> bool, bridges: impl Fn(Window) -> bool) -> Vec<Window> {
    let reaches = |stretch: Window, next: Distance| {
        let after = stretch.last().plus(1);
        after == next || bridges(Window::new(after, next.plus(-1)))
    };
    let mut found: Vec<Window> = Vec::new();
    for distance in Distance::all().filter(|&distance| holds(distance)) {
        match found.last_mut() {
            Some(open) if reaches(*open, distance) => *open = Window::new(open.first(), distance),
            _ => found.push(Window::new(distance, distance)),
        }
    }
    // The page is a circle, so the last stretch may go on into the first.
    if let [first, .., last] = found.as_mut_slice()
        && reaches(*last, first.first())
    {
        *last = Window::new(last.first(), first.last());
        found.remove(0);
    }
    found.retain(|stretch| stretch.width() >= NARROWEST_WINDOW);
    found
}
