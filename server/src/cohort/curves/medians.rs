//! Medians over a sample of machines, one from each network.

use std::collections::{BTreeMap, BTreeSet};

use offsetbench_report::statistics::{median, median_of, percentile_rank};
use offsetbench_report::{Distance, Size, Topic};

use super::shapes::{Band, DuelCurve, DuelPoint, LadderCurve, SuiteFigure};
use crate::cohort::grouping::{commonest, grouped};
use crate::cohort::runs::{VOUCHING_NETWORKS, familiar};
use crate::derive::{Digest, LadderLine, Rung, digest};

const MOST_EXTRAS: usize = 40;

/// That of the one machine that a line has from a network.
#[derive(Clone, Copy)]
pub(super) struct NetworkDigest<'a> {
    pub(super) network: i64,
    pub(super) digest: &'a Digest,
}

/// The machines of one line, and those of all the lines of its cohort on that platform.
pub(super) struct LineDigests<'a> {
    pub(super) own: Vec<NetworkDigest<'a>>,
    pub(super) cohort: Vec<NetworkDigest<'a>>,
}

/// How many networks report each figure, and how many report any.
fn reporters<'a, K: Ord>(
    machines: &[NetworkDigest<'a>],
    keys_in: impl Fn(&'a Digest) -> Vec<K>,
) -> (BTreeMap<K, usize>, usize) {
    let (mut reporters, mut networks) = (BTreeMap::new(), 0);
    for digests in grouped(machines.iter().map(|one| (one.network, one.digest))).into_values() {
        let mut keys: Vec<_> = digests.into_iter().flat_map(&keys_in).collect();
        keys.sort();
        keys.dedup();
        networks += usize::from(!keys.is_empty());
        keys.into_iter().for_each(|key| *reporters.entry(key).or_default() += 1);
    }
    (reporters, networks)
}

/// The level at each distance that `percent` of the sweeps lie below. It finds one bit after the
/// other, since that can be done for many distances at once. It counts in bytes.
fn percentile(sweeps: &[&digest::StoredSweep], percent: usize) -> Vec<u8> {
    if let [only] = sweeps {
        return only.levels.clone();
    }
    let rank = percentile_rank(sweeps.len(), percent) as u8;
    let mut levels = vec![0; Distance::COUNT];
    for bit in (0..u8::BITS).rev().map(|position| 1u8 << position) {
        let mut below = [0u8; Distance::COUNT];
        for sweep in sweeps {
            for ((below, own), level) in below.iter_mut().zip(&sweep.levels).zip(&levels) {
                *below += u8::from(*own < *level | bit);
            }
        }
        for (level, below) in levels.iter_mut().zip(below) {
            *level |= if below <= rank { bit } else { 0 };
        }
    }
    levels
}

impl<'a> LineDigests<'a> {
    fn digests(&self) -> impl Iterator<Item = &'a Digest> {
        self.own.iter().map(|machine| machine.digest)
    }

    /// A figure needs half of the line's networks, and half of the cohort's. Without this, a point
    /// that one run alone has would be its own median, and could decide a conclusion.
    fn quorum<K: Ord>(&self, keys_in: impl Fn(&'a Digest) -> Vec<K>) -> impl Fn(&K) -> bool {
        let mut counts = vec![reporters(&self.own, &keys_in)];
        counts.extend(
            (self.cohort.len() > self.own.len()).then(|| reporters(&self.cohort, &keys_in)),
        );
        move |key| counts.iter().all(|(each, all)| each.get(key).is_some_and(|own| 2 * own >= *all))
    }

    pub(super) fn band(&self, topic: Topic) -> Option<Band> {
        let sweeps: Vec<_> = self.digests().filter_map(|digest| digest.sweep(topic)).collect();
        let windows = commonest(sweeps.iter().map(|sweep| &sweep.windows))?.clone();
        let shoulders = commonest(self.digests().map(|digest| digest.shoulders(topic)))?;
        let [low, median, high] = [10, 50, 90].map(|percent| percentile(&sweeps, percent));
        Some(Band { low, median, high, windows, shoulders })
    }

    pub(super) fn ladder(&self) -> Option<LadderCurve> {
        let admits = self.quorum(|digest| {
            let lines_of = |rung: &'a Rung| {
                let lines = LadderLine::ALL.into_iter().filter(|&line| rung.rate(line).is_some());
                lines.map(|line| (rung.size, line))
            };
            digest.ladder.iter().flat_map(lines_of).collect()
        });
        let median_rung = |(size, same): (Size, Vec<&Rung>)| {
            let median_rate = |line: LadderLine| {
                let mut rates: Vec<_> = same.iter().filter_map(|rung| rung.rate(line)).collect();
                median(&mut rates).filter(|_| admits(&(size, line)))
            };
            let rates = LadderLine::ALL.map(median_rate);
            rates.iter().any(Option::is_some).then_some(Rung { size, rates })
        };
        let rungs = self.digests().flat_map(|digest| &digest.ladder).map(|rung| (rung.size, rung));
        let rungs: Vec<_> = grouped(rungs).into_iter().filter_map(median_rung).collect();
        let thresholds = commonest(self.digests().map(|digest| &digest.thresholds))?.clone();
        (!rungs.is_empty()).then_some(LadderCurve { rungs, thresholds })
    }

    /// Each ratio is the median machine's, so that one noisy machine cannot set the worst.
    pub(super) fn duel(&self) -> Option<DuelCurve> {
        let duels =
            || self.digests().map(|digest| &digest.duel).filter(|duel| !duel.rows.is_empty());
        let in_glibc = commonest(duels().map(|duel| duel.in_glibc))?;
        let admits = self.quorum(|digest| digest.duel.rows.iter().map(|row| row.size).collect());
        let alike = || duels().filter(|duel| duel.in_glibc == in_glibc);
        let by_size = grouped(alike().flat_map(|duel| &duel.rows).map(|row| (row.size, row)));
        let (timed, machines) = (by_size.len(), alike().count());
        let median_row = |(size, same): (Size, Vec<&digest::StoredDuelRow>)| {
            let middle = |ratio_of: fn(&digest::StoredDuelRow) -> f32| {
                median_of(same.iter().map(|row| f64::from(ratio_of(row)))).map(|ratio| ratio as f32)
            };
            let row = DuelPoint {
                size,
                worst: middle(|row| row.worst)?,
                median: middle(|row| row.median)?,
                best: middle(|row| row.best)?,
                machines: same.len(),
            };
            (admits(&size) && 2 * same.len() >= machines).then_some(row)
        };
        let rows: Vec<_> = by_size.into_iter().filter_map(median_row).collect();
        (!rows.is_empty()).then(|| DuelCurve { in_glibc, left_out: timed - rows.len(), rows })
    }

    /// The figures of one suite, in the order in which they were measured.
    pub(super) fn extras(&self, suite: &str) -> Option<Vec<SuiteFigure>> {
        let of_suite = |digest: &'a Digest| {
            // A report may repeat a label, but its machine has one say.
            let mut seen = BTreeSet::new();
            let extras = digest.extras.iter().filter(|extra| extra.suite == suite);
            extras.filter(move |extra| seen.insert(&extra.label)).collect::<Vec<_>>()
        };
        let labels_in = |digest| of_suite(digest).into_iter().map(|extra| &extra.label).collect();
        let (admits, (vouchers, _)) = (self.quorum(labels_in), reporters(&self.cohort, labels_in));

        let numbered = self.digests().flat_map(|digest| of_suite(digest).into_iter().enumerate());
        let mut by_label =
            grouped(numbered.map(|(position, extra)| (&extra.label, (position, extra))));
        by_label.retain(|label, _| {
            let may_be_shown = familiar::is_figure(label) || vouchers[label] >= VOUCHING_NETWORKS;
            may_be_shown && admits(label)
        });
        let mut figures: Vec<_> = by_label.into_values().collect();
        figures.sort_by_key(|same| same.iter().map(|(position, _)| *position).min());
        let median_extra = |same: &Vec<(usize, &digest::StoredExtra)>| {
            let (_, first) = same.first()?;
            Some(SuiteFigure {
                unit: first.unit.clone(),
                label: first.label.clone(),
                value: median_of(same.iter().map(|(_, extra)| extra.value))?,
                machines: same.len(),
            })
        };
        let extras: Vec<_> = figures.iter().take(MOST_EXTRAS).filter_map(median_extra).collect();
        (!extras.is_empty()).then_some(extras)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_band_is_the_10th_50th_and_90th_percentile_at_each_distance() {
        let sweep = |machine: u8| digest::StoredSweep {
            levels: (0..4096).map(|distance| machine + (distance % 50) as u8).collect(),
            windows: vec![],
        };
        let sweeps: Vec<_> = (0..200).rev().map(sweep).collect();
        let [low, median, high] =
            [10, 50, 90].map(|percent| percentile(&Vec::from_iter(&sweeps), percent));
        assert_eq!([low[0], median[0], high[0]], [20, 100, 180]);
        assert_eq!([low[4095], median[4095], high[4095]], [65, 145, 225]);
    }
}
