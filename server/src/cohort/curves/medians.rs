//! Medians over a sample of machines, one from each network.

use std::collections::BTreeSet;

use offsetbench_report::statistics::{median_of, percentile_rank};
use offsetbench_report::{Distance, Size, Topic, Window};

use crate::cohort::grouping::{commonest, grouped};
use crate::derive::{Digest, StoredSweep};

/// That of the one machine that a line has from a network.
pub(super) struct NetworkDigest<'a> {
    pub(super) network: i64,
    pub(super) digest: &'a Digest,
}

/// For each distance, the level of several machines: see [`crate::derive::share_of_usual`].
pub(crate) struct Band {
    /// The 10th percentile.
    pub(crate) low: Vec<u8>,
    pub(crate) median: Vec<u8>,
    /// The 90th percentile.
    pub(crate) high: Vec<u8>,
    /// Those that most of the machines share, as are the shoulders.
    pub(crate) windows: Vec<Window>,
    pub(crate) shoulders: Vec<Window>,
}

pub(crate) struct LadderCurve {
    /// At each size, the share of its ordinary rate that libc keeps at the slow distance.
    pub(crate) rungs: Vec<(Size, f64)>,
    /// The libc thresholds that most of the machines share.
    pub(crate) thresholds: Vec<(String, Size)>,
}

impl Band {
    pub(super) fn of(line: &[NetworkDigest<'_>], topic: Topic) -> Option<Self> {
        let sweeps: Vec<_> = line.iter().filter_map(|one| one.digest.sweep(topic)).collect();
        let windows = commonest(sweeps.iter().map(|sweep| &sweep.windows))?.clone();
        let shoulders = commonest(sweeps.iter().map(|sweep| &sweep.shoulders))?.clone();
        let [low, median, high] = [10, 50, 90].map(|percent| percentile(&sweeps, percent));
        Some(Self { low, median, high, windows, shoulders })
    }
}

impl LadderCurve {
    /// A size needs half of the line's networks, and half of the cohort's. Without this, a point
    /// that one run alone has would be its own median.
    pub(super) fn of(line: &[NetworkDigest<'_>], cohort: &[NetworkDigest<'_>]) -> Option<Self> {
        let mut by_size = grouped(line.iter().flat_map(|one| one.digest.ladder.iter().copied()));
        by_size.retain(|&size, _| half_have_timed(line, size) && half_have_timed(cohort, size));
        let median_rung = |(size, shares): (Size, Vec<f64>)| Some((size, median_of(shares)?));
        let rungs: Vec<_> = by_size.into_iter().filter_map(median_rung).collect();
        let thresholds = commonest(line.iter().map(|one| &one.digest.thresholds))?.clone();
        (!rungs.is_empty()).then_some(Self { rungs, thresholds })
    }
}

fn half_have_timed(machines: &[NetworkDigest<'_>], size: Size) -> bool {
    let has_timed = |one: &&NetworkDigest<'_>| one.digest.ladder.iter().any(|rung| rung.0 == size);
    let timing: BTreeSet<_> = machines.iter().filter(has_timed).map(|one| one.network).collect();
    let all: BTreeSet<_> = machines.iter().map(|one| one.network).collect();
    2 * timing.len() >= all.len()
}

/// The level at each distance that `percent` of the sweeps lie below. It finds one bit after the
/// other, since that can be done for many distances at once. It counts in bytes.
fn percentile(sweeps: &[&StoredSweep], percent: usize) -> Vec<u8> {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_band_is_the_10th_50th_and_90th_percentile_at_each_distance() {
        let sweep = |machine: u8| StoredSweep {
            levels: (0..4096).map(|distance| machine + (distance % 50) as u8).collect(),
            windows: vec![],
            shoulders: vec![],
        };
        let sweeps: Vec<_> = (0..200).rev().map(sweep).collect();
        let [low, median, high] =
            [10, 50, 90].map(|percent| percentile(&Vec::from_iter(&sweeps), percent));
        assert_eq!([low[0], median[0], high[0]], [20, 100, 180]);
        assert_eq!([low[4095], median[4095], high[4095]], [65, 145, 225]);
    }
}
