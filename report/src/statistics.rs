//! Order statistics. Each picks one of the values, so a result is always a figure that was measured.
//!
//! The functions that take a slice reorder it. All give `None` when there are no values.

use std::cmp::Ordering;

/// The upper median.
pub fn median<T: Ord + Copy>(values: &mut [T]) -> Option<T> {
    median_by(values, T::cmp)
}

/// The upper median, in the order that `compare` gives.
pub fn median_by<T: Copy>(values: &mut [T], compare: impl FnMut(&T, &T) -> Ordering) -> Option<T> {
    percentile_by(values, 50, compare)
}

/// The upper median of ratios, times and other floating-point figures.
pub fn median_of(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    median_by(&mut Vec::from_iter(values), f64::total_cmp)
}

/// The value that `percent` of the values lie below, in the order that `compare` gives.
pub fn percentile_by<T: Copy>(
    values: &mut [T],
    percent: usize,
    compare: impl FnMut(&T, &T) -> Ordering,
) -> Option<T> {
    nth(values, percentile_rank(values.len(), percent), compare)
}

/// Where a percentile stands among `count` sorted values, for callers that count instead of sorting.
#[inline]
pub fn percentile_rank(count: usize, percent: usize) -> usize {
    (count * percent / 100).min(count.saturating_sub(1))
}

/// The rate of a copy that nothing disturbed: the second-fastest of nine samples, or the like of
/// other counts. Interference only ever slows a sample, but the very fastest may be luck.
pub fn undisturbed<T: Ord + Copy>(samples: &mut [T]) -> Option<T> {
    nth(samples, samples.len() * 7 / 9, T::cmp)
}

/// A ratio as a summary gives it.
pub(crate) fn hundredths(ratio: f64) -> f64 {
    (ratio * 100.0).round() / 100.0
}

fn nth<T: Copy>(
    values: &mut [T],
    rank: usize,
    compare: impl FnMut(&T, &T) -> Ordering,
) -> Option<T> {
    if rank >= values.len() {
        return None;
    }
    let (_below, value, _above) = values.select_nth_unstable_by(rank, compare);
    Some(*value)
}
