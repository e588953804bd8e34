//! The sizes at which a challenger is worth using, and the crossovers at both ends of them.

use super::crossovers::{CrossoverStep, Outcome};
use crate::analysis::rules::{CLEAR_LOSS_MARGIN, WIDEST_CROSSOVER};
use crate::units::{Size, SizeRange};

/// A curve, split around the sizes from its first tie or win to its last. A stray loss in between
/// does not split the band, so noise can widen a range but hardly move it.
pub(crate) struct WinningSizes<'a> {
    below: &'a [CrossoverStep],
    pub(crate) within: &'a [CrossoverStep],
    above: &'a [CrossoverStep],
}

impl<'a> WinningSizes<'a> {
    pub(crate) fn of(curve: &'a [CrossoverStep]) -> Self {
        let holds_up = |step: &CrossoverStep| step.outcome >= Outcome::Tie;
        let start = curve.iter().position(holds_up).unwrap_or(curve.len());
        let end = curve.iter().rposition(holds_up).map_or(start, |last| last + 1);
        Self { below: &curve[..start], within: &curve[start..end], above: &curve[end..] }
    }

    pub(crate) fn last_loss_below(&self) -> Option<Size> {
        clear_losses(self.below).next_back()
    }

    pub(crate) fn first_loss_above(&self) -> Option<Size> {
        clear_losses(self.above).next()
    }

    pub(crate) fn wins(&self) -> impl DoubleEndedIterator<Item = Size> {
        self.within.iter().filter(|step| step.outcome == Outcome::Wins).map(|step| step.size)
    }

    /// Each two adjacent sizes that both win. One win among ties may be luck, and ends no range.
    fn paired_wins(&self) -> impl DoubleEndedIterator<Item = SizeRange> {
        self.within.array_windows().filter_map(|[smaller, larger]| {
            let both_win = smaller.outcome == Outcome::Wins && larger.outcome == Outcome::Wins;
            both_win.then(|| SizeRange::new(smaller.size, larger.size))
        })
    }

    /// From the last clear loss to where the wins begin. The largest size has no neighbour above
    /// it, so it may win alone.
    pub(crate) fn rising_crossover(&self) -> Option<SizeRange> {
        let largest = self.within.last().filter(|_| self.above.is_empty());
        let lone_win = largest.filter(|step| step.outcome == Outcome::Wins).map(|step| step.size);
        let wins_from = self.paired_wins().next().map(SizeRange::first).or(lone_win)?;
        placed(self.last_loss_below()?, wins_from)
    }

    /// From where the wins end to the next clear loss.
    pub(crate) fn falling_crossover(&self) -> Option<SizeRange> {
        placed(self.paired_wins().next_back()?.last(), self.first_loss_above()?)
    }
}

/// Across a long tie, noise would decide where the ends of a range fall.
fn placed(first: Size, last: Size) -> Option<SizeRange> {
    (last.0 <= WIDEST_CROSSOVER * first.0).then(|| SizeRange::new(first, last))
}

fn clear_losses(steps: &[CrossoverStep]) -> impl DoubleEndedIterator<Item = Size> {
    let loses_clearly = |step: &&CrossoverStep| {
        step.outcome == Outcome::Loses
            && step.repeated.min(step.then_read) < 1.0 / CLEAR_LOSS_MARGIN
    };
    steps.iter().filter(loses_clearly).map(|step| step.size)
}
