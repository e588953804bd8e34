//! Medians over a sample of machines, one from each network.

use std::collections::{BTreeMap, BTreeSet};

use offsetbench_report::statistics::{median, median_of, percentile_rank};
use offsetbench_report::{Distance, Size, Topic};

use super::shapes::{Band, Duel, DuelRow, Extra, Ladder, LadderLine, Rung};
use crate::cohort::grouping::{commonest, grouped};
use crate::cohort::runs::{VOUCHING_NETWORKS, familiar};
use crate::derive::digest::{self, Digest};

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

/// Which figures enough networks report. Without this, a point that one run alone has would be its
/// own median, and could decide a conclusion.
struct Quorum<K> {
    networks: usize,
    reporters: BTreeMap<K, BTreeSet<i64>>,
}

impl<K: Ord> Quorum<K> {
    fn of<'a>(machines: &[NetworkDigest<'a>], keys_in: impl Fn(&'a Digest) -> Vec<K>) -> Self {
        let (mut networks, mut reporters) = (BTreeSet::new(), BTreeMap::<_, BTreeSet<_>>::new());
        for machine in machines {
            for key in keys_in(machine.digest) {
                networks.insert(machine.network);
                reporters.entry(key).or_default().insert(machine.network);
            }
        }
        Self { networks: networks.len(), reporters }
    }

    fn reporters(&self, key: &K) -> usize {
        self.reporters.get(key).map_or(0, BTreeSet::len)
    }

    fn admits(&self, key: &K) -> bool {
        2 * self.reporters(key) >= self.networks
    }
}

/// Takes at most 255 sweeps, since it counts in bytes.
fn band(sweeps: &[&digest::Sweep]) -> Option<Band> {
    // Levels are bytes, so counting them beats sorting. Blocks keep the counts in the cache.
    const BLOCK: usize = 64;
    let windows = commonest(sweeps.iter().map(|sweep| &sweep.windows))?.clone();
    let mut band = Band { windows, ..Band::default() };
    for first in (0..Distance::COUNT).step_by(BLOCK) {
        let mut histograms = [[0u8; 256]; BLOCK];
        for sweep in sweeps {
            for (histogram, &level) in histograms.iter_mut().zip(&sweep.levels[first..]) {
                histogram[usize::from(level)] += 1;
            }
        }
        for histogram in &histograms {
            // From the top, since most levels are near it.
            let (mut level, mut below) = (histogram.len(), sweeps.len());
            let mut descend_to = |percent: usize| {
                while below > percentile_rank(sweeps.len(), percent) {
                    level -= 1;
                    below -= usize::from(histogram[level]);
                }
                level as u8
            };
            band.high.push(descend_to(90));
            band.median.push(descend_to(50));
            band.low.push(descend_to(10));
        }
    }
    Some(band)
}

impl<'a> LineDigests<'a> {
    fn digests(&self) -> impl Iterator<Item = &'a Digest> {
        self.own.iter().map(|machine| machine.digest)
    }

    /// A figure needs half of the line's networks, and half of the cohort's.
    fn quorum<K: Ord>(&self, keys_in: impl Fn(&'a Digest) -> Vec<K>) -> impl Fn(&K) -> bool {
        let (own, cohort) = (Quorum::of(&self.own, &keys_in), Quorum::of(&self.cohort, &keys_in));
        move |key| own.admits(key) && cohort.admits(key)
    }

    pub(super) fn band(&self, topic: Topic) -> Option<Band> {
        let sweeps: Vec<_> = self.digests().filter_map(|digest| digest.sweep(topic)).collect();
        let shoulders = commonest(self.digests().map(|digest| digest.shoulders(topic)))?;
        Some(Band { shoulders, ..band(&sweeps)? })
    }

    pub(super) fn ladder(&self) -> Option<Ladder> {
        let admits = self.quorum(|digest| {
            let lines_of = |rung: &'a digest::Rung| {
                let lines = LadderLine::ALL.into_iter().filter(|&line| rung.rate(line).is_some());
                lines.map(|line| (rung.size, line))
            };
            digest.ladder.iter().flat_map(lines_of).collect()
        });
        let median_rung = |(size, same): (Size, Vec<&digest::Rung>)| {
            let median_rate = |line: LadderLine| {
                let mut rates: Vec<_> = same.iter().filter_map(|rung| rung.rate(line)).collect();
                Some((line, median(&mut rates)?)).filter(|_| admits(&(size, line)))
            };
            let rates: Vec<_> = LadderLine::ALL.into_iter().filter_map(median_rate).collect();
            (!rates.is_empty()).then_some(Rung { size, rates })
        };
        let rungs = self.digests().flat_map(|digest| &digest.ladder).map(|rung| (rung.size, rung));
        let rungs: Vec<_> = grouped(rungs).into_iter().filter_map(median_rung).collect();
        let thresholds = commonest(self.digests().map(|digest| &digest.thresholds))?.clone();
        (!rungs.is_empty()).then_some(Ladder { rungs, thresholds })
    }

    /// Each ratio is the median machine's, so that one noisy machine cannot set the worst.
    pub(super) fn duel(&self) -> Option<Duel> {
        let duels =
            || self.digests().map(|digest| &digest.duel).filter(|duel| !duel.rows.is_empty());
        let in_glibc = commonest(duels().map(|duel| duel.in_glibc))?;
        let admits = self.quorum(|digest| digest.duel.rows.iter().map(|row| row.size).collect());
        let alike = || duels().filter(|duel| duel.in_glibc == in_glibc);
        let by_size = grouped(alike().flat_map(|duel| &duel.rows).map(|row| (row.size, row)));
        let (timed, machines) = (by_size.len(), alike().count());
        let median_row = |(size, same): (Size, Vec<&digest::DuelRow>)| {
            let middle = |ratio_of: fn(&digest::DuelRow) -> f32| {
                median_of(same.iter().map(|row| f64::from(ratio_of(row)))).map(|ratio| ratio as f32)
            };
            let row = DuelRow {
                size,
                worst: middle(|row| row.worst)?,
                median: middle(|row| row.median)?,
                best: middle(|row| row.best)?,
                machines: same.len(),
            };
            (admits(&size) && 2 * same.len() >= machines).then_some(row)
        };
        let rows: Vec<_> = by_size.into_iter().filter_map(median_row).collect();
        (!rows.is_empty()).then(|| Duel { in_glibc, left_out: timed - rows.len(), rows })
    }

    /// The figures of one suite, in the order in which they were measured.
    pub(super) fn extras(&self, suite: &str) -> Option<Vec<Extra>> {
        let of_suite = |digest: &'a Digest| {
            // A report may repeat a label, but its machine has one say.
            let mut seen = BTreeSet::new();
            let extras = digest.extras.iter().filter(|extra| extra.suite == suite);
            extras.filter(move |extra| seen.insert(&extra.label)).collect::<Vec<_>>()
        };
        let labels_in = |digest| of_suite(digest).into_iter().map(|extra| &extra.label).collect();
        let (admits, vouchers) = (self.quorum(labels_in), Quorum::of(&self.cohort, labels_in));

        let numbered = self.digests().flat_map(|digest| of_suite(digest).into_iter().enumerate());
        let mut by_label =
            grouped(numbered.map(|(position, extra)| (&extra.label, (position, extra))));
        by_label.retain(|label, _| {
            let may_be_shown =
                familiar::is_figure(label) || vouchers.reporters(label) >= VOUCHING_NETWORKS;
            may_be_shown && admits(label)
        });
        let mut figures: Vec<_> = by_label.into_values().collect();
        figures.sort_by_key(|same| same.iter().map(|(position, _)| *position).min());
        let median_extra = |same: &Vec<(usize, &digest::Extra)>| {
            let (_, first) = same.first()?;
            Some(Extra {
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
        let sweep = |machine: u8| digest::Sweep {
            levels: (0..4096).map(|distance| machine + (distance % 50) as u8).collect(),
            windows: vec![],
        };
        let sweeps: Vec<_> = (0..200).rev().map(sweep).collect();
        let band = band(&sweeps.iter().collect::<Vec<_>>()).unwrap();
        assert_eq!([band.low[0], band.median[0], band.high[0]], [20, 100, 180]);
        assert_eq!([band.low[4095], band.median[4095], band.high[4095]], [65, 145, 225]);
    }
}
