//! The sizes at which a challenger is worth using, and the crossovers at both ends of them.

use super::crossovers::{CrossoverStep, Outcome};
use super::rules::CLEAR_LOSS_MARGIN;
use crate::units::{Size, SizeRange};

/// A curve, split around the sizes from its first tie or win to its last. A stray loss in between
/// does not split the band, so noise can widen a range but hardly move it.
pub(super) struct WinningSizes<'a> {
    below: &'a [CrossoverStep],
    pub(super) within: &'a [CrossoverStep],
    above: &'a [CrossoverStep],
}

impl<'a> WinningSizes<'a> {
    pub(super) fn of(curve: &'a [CrossoverStep]) -> Self {
        let holds_up = |step: &CrossoverStep| step.outcome >= Outcome::Tie;
        let start = curve.iter().position(holds_up).unwrap_or(curve.len());
        let end = curve.iter().rposition(holds_up).map_or(start, |last| last + 1);
        Self { below: &curve[..start], within: &curve[start..end], above: &curve[end..] }
    }

    pub(super) fn last_loss_below(&self) -> Option<Size> {
        clear_losses(self.below).next_back()
    }

    pub(super) fn first_loss_above(&self) -> Option<Size> {
        clear_losses(self.above).next()
    }

    pub(super) fn wins(&self) -> impl DoubleEndedIterator<Item = Size> {
        self.within.iter().filter(|step| step.outcome == Outcome::Wins).map(|step| step.size)
    }

    /// Each two adjacent sizes that both win. One win among ties may be luck, and ends no range.
    fn paired_wins(&self) -> impl DoubleEndedIterator<Item = SizeRange> {
        self.within.array_windows().filter_map(|[smaller, larger]| {
            let both_win = smaller.outcome == Outcome::Wins && larger.outcome == Outcome::Wins;
            both_win.then(|| SizeRange::new(smaller.size, larger.size))
        })
    }

    /// From the last clear loss to where the wins begin, or else to the end of the tie.
    pub(super) fn rising_crossover(&self) -> Option<SizeRange> {
        let smallest = self.below.iter().chain(self.within).next()?.size;
        let first = self.last_loss_below().unwrap_or(smallest);
        let last =
            self.paired_wins().next().map(SizeRange::first).unwrap_or(self.within.last()?.size);
        Some(SizeRange::new(first, last))
    }

    /// From where the wins end, or else from the start of the tie, to the next clear loss.
    pub(super) fn falling_crossover(&self) -> Option<SizeRange> {
        let first = self
            .paired_wins()
            .next_back()
            .map(SizeRange::last)
            .unwrap_or(self.within.first()?.size);
        Some(SizeRange::new(first, self.first_loss_above()?))
    }
}

fn clear_losses(steps: &[CrossoverStep]) -> impl DoubleEndedIterator<Item = Size> {
    let loses_clearly = |step: &&CrossoverStep| {
        step.outcome == Outcome::Loses
            && step.repeated.min(step.then_read) < 1.0 / CLEAR_LOSS_MARGIN
    };
    steps.iter().filter(loses_clearly).map(|step| step.size)
}
