//! Medians over a sample of machines.

use std::collections::BTreeMap;

use offsetbench_report::Distance;
use offsetbench_report::analysis::median;

use super::digest::{Curve, Digest, Duel, Extra, LadderRow, MOST_EXTRAS};
use super::{Band, Series};

impl Series {
    pub(super) fn of(label: String, sample: &[Digest]) -> Option<Self> {
        let curves =
            |pick: fn(&Digest) -> &Option<Curve>| sample.iter().flat_map(pick).collect::<Vec<_>>();
        Some(Self {
            label,
            machines: sample.len(),
            thresholds: commonest(sample.iter().map(|it| &it.thresholds))?.clone(),
            cpu: band(&curves(|it| &it.cpu)),
            kernel: band(&curves(|it| &it.kernel)),
            ladder: ladder(sample),
            duel: duel(sample),
            extras: extras(sample),
        })
    }
}

fn band(curves: &[&Curve]) -> Option<Band> {
    let windows = commonest(curves.iter().map(|curve| &curve.windows))?.clone();
    let ranks = [10, 50, 90].map(|percent| curves.len() * percent / 100);
    let mut lines = [const { Vec::new() }; 3];
    // Levels are bytes, so counting them beats sorting. Blocks keep the counts in the cache.
    const BLOCK: usize = 64;
    for first in (0..Distance::COUNT).step_by(BLOCK) {
        let mut counts = [[0u8; 256]; BLOCK];
        for curve in curves {
            for (counts, &level) in counts.iter_mut().zip(&curve.levels[first..]) {
                counts[usize::from(level)] += 1;
            }
        }
        for counts in &counts {
            // From the top: most levels are near it.
            let (mut level, mut below) = (256, curves.len());
            for (line, &rank) in lines.iter_mut().zip(&ranks).rev() {
                while below > rank {
                    level -= 1;
                    below -= usize::from(counts[level]);
                }
                line.push(level as u8);
            }
        }
    }
    let [low, median, high] = lines;
    Some(Band { low, median, high, windows })
}

const _: () = assert!(super::SAMPLED_MACHINES <= u8::MAX as usize, "`band` counts in bytes");

fn ladder(sample: &[Digest]) -> Vec<LadderRow> {
    let rows = grouped(sample.iter().flat_map(|it| &it.ladder).map(|row| (row.size, row.rates)));
    let rows = rows.into_iter().map(|(size, rows)| {
        let line = |i| median(&mut rows.iter().filter_map(|rates| rates[i]).collect::<Vec<_>>());
        LadderRow { size, rates: std::array::from_fn(line) }
    });
    rows.collect()
}

/// Each ratio is the median machine's, so that one noisy machine cannot set the worst.
fn duel(sample: &[Digest]) -> Duel {
    let in_glibc = sample.iter().any(|it| it.duel.in_glibc);
    let alike = sample.iter().filter(|it| it.duel.in_glibc == in_glibc);
    let rows = grouped(alike.flat_map(|it| it.duel.rows.iter().copied())).into_iter().map(
        |(size, rows)| {
            (
                size,
                std::array::from_fn(|i| {
                    middle(rows.iter().map(|ratios| f64::from(ratios[i]))) as f32
                }),
            )
        },
    );
    Duel { in_glibc, rows: rows.collect() }
}

/// In the order in which they were measured.
fn extras(sample: &[Digest]) -> Vec<Extra> {
    let all = sample.iter().flat_map(|it| it.extras.iter().enumerate());
    let mut groups: Vec<_> =
        grouped(all.map(|(i, it)| ((&it.suite, &it.label), (i, it)))).into_values().collect();
    groups.sort_by_key(|same| std::cmp::Reverse(same.len()));
    groups.truncate(MOST_EXTRAS);
    groups.sort_by_key(|same| (&same[0].1.suite, same[0].0));
    groups
        .iter()
        .map(|same| Extra { value: middle(same.iter().map(|it| it.1.value)), ..same[0].1.clone() })
        .collect()
}

fn middle(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn commonest<T: Ord>(values: impl Iterator<Item = T>) -> Option<T> {
    grouped(values.map(|value| (value, ())))
        .into_iter()
        .max_by_key(|(_, same)| same.len())
        .map(|it| it.0)
}

/// Keeps the order within each group.
pub(super) fn grouped<K: Ord, V>(pairs: impl Iterator<Item = (K, V)>) -> BTreeMap<K, Vec<V>> {
    let mut groups = BTreeMap::<K, Vec<V>>::new();
    pairs.for_each(|(key, value)| groups.entry(key).or_default().push(value));
    groups
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_band_is_the_10th_50th_and_90th_percentile_at_each_distance() {
        let curve = |machine: u8| Curve {
            levels: (0..4096).map(|d| machine + (d % 50) as u8).collect(),
            windows: vec![],
        };
        let curves: Vec<_> = (0..200).rev().map(curve).collect();
        let band = band(&curves.iter().collect::<Vec<_>>()).unwrap();
        assert_eq!([band.low[0], band.median[0], band.high[0]], [20, 100, 180]);
        assert_eq!([band.low[4095], band.median[4095], band.high[4095]], [65, 145, 225]);
    }
}
