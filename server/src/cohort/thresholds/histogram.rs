//! Statistics of many values that are mostly the same, without a list of them all.

use std::collections::BTreeMap;

use offsetbench_report::statistics::percentile_rank;

pub(super) struct Histogram<T> {
    counts: BTreeMap<T, usize>,
}

impl<T> Default for Histogram<T> {
    fn default() -> Self {
        Self { counts: BTreeMap::new() }
    }
}

impl<T: Ord + Copy> Histogram<T> {
    pub(super) fn add(&mut self, value: T) {
        *self.counts.entry(value).or_default() += 1;
    }

    /// Of another figure of the same things. Those that lack it are left out.
    pub(super) fn of<U: Ord>(&self, figure: impl Fn(T) -> Option<U>) -> Histogram<U> {
        let mut counts = BTreeMap::new();
        for (&value, count) in &self.counts {
            if let Some(figure) = figure(value) {
                *counts.entry(figure).or_default() += count;
            }
        }
        Histogram { counts }
    }

    /// Each value with its count, the least value first.
    pub(super) fn counts(&self) -> impl Iterator<Item = (T, usize)> {
        self.counts.iter().map(|(&value, &count)| (value, count))
    }

    pub(super) fn total(&self) -> usize {
        self.counts.values().sum()
    }

    pub(super) fn least(&self) -> Option<T> {
        self.counts.keys().next().copied()
    }

    pub(super) fn greatest(&self) -> Option<T> {
        self.counts.keys().next_back().copied()
    }

    /// The upper median.
    pub(super) fn median(&self) -> Option<T> {
        let (rank, mut passed) = (percentile_rank(self.total(), 50), 0);
        self.counts().find_map(|(value, count)| {
            passed += count;
            (passed > rank).then_some(value)
        })
    }
}

#[cfg(test)]
mod tests {
    use offsetbench_report::statistics::median;

    use super::*;

    #[test]
    fn it_has_the_statistics_of_the_list_that_it_stands_for() {
        let mut random = fastrand::Rng::with_seed(4096);
        for length in 0..200 {
            let values: Vec<_> = (0..length % 20).map(|_| random.u8(..12)).collect();
            let mut histogram = Histogram::default();
            values.iter().for_each(|&value| histogram.add(value));

            let figure = |value: u8| Some(value % 5).filter(|&rest| rest != 1);
            let mut figures: Vec<_> = values.into_iter().filter_map(figure).collect();
            let histogram = histogram.of(figure);
            assert_eq!(histogram.total(), figures.len());
            assert_eq!(histogram.least(), figures.iter().min().copied());
            assert_eq!(histogram.greatest(), figures.iter().max().copied());
            assert_eq!(histogram.median(), median(&mut figures));
        }
    }
}
