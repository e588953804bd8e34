//! Bounds what a page shows, and picks the machines that its curves rest on.

use std::cmp::Reverse;
use std::collections::HashMap;

use offsetbench_report::Question;
use uuid::Uuid;

use super::index::Run;
use super::tally::{by_platform, networks, representative};
use super::{Cohort, Digest, Figures, Series};

/// The most machines behind the curves of one page.
pub(crate) const SAMPLED_MACHINES: usize = 200;
/// As many as there are line styles.
pub(crate) const MOST_SERIES: usize = 6;
/// Uploads choose the values of facts, so their number needs a bound.
const MOST_COHORTS: usize = 300;

/// Figures that still lack their curves, and the runs to draw those from.
pub(crate) struct Plan {
    pub(crate) figures: Figures,
    samples: Vec<(String, Vec<Uuid>)>,
}

impl Plan {
    pub(crate) fn sampled_runs(&self) -> Vec<Uuid> {
        self.samples.iter().flat_map(|(_, ids)| ids).copied().collect()
    }

    pub(crate) fn finish(self, digests: &HashMap<Uuid, Vec<u8>>) -> Figures {
        let series = self.samples.into_iter().filter_map(|(label, ids)| {
            let sample: Vec<_> =
                ids.iter().filter_map(|id| Digest::decode(digests.get(id)?)).collect();
            Series::of(label, &sample)
        });
        Figures { series: series.collect(), ..self.figures }
    }
}

/// A cohort, and its runs in the index's order.
pub(super) struct Group<'a> {
    pub(super) cohort: Cohort,
    pub(super) runs: Vec<&'a Run>,
}

pub(super) fn assemble(
    mut figures: Figures,
    whole: Option<Group<'_>>,
    mut parts: Vec<Group<'_>>,
    with_curves: bool,
) -> Plan {
    figures.omitted = keep_largest(&mut parts, MOST_COHORTS, |it| it.cohort.tallies.networks());
    let samples = if with_curves { samples(&parts) } else { Vec::new() };
    let whole = whole.filter(|it| !it.runs.is_empty());
    figures.cohorts = whole.into_iter().chain(parts).map(|it| it.cohort).collect();
    Plan { figures, samples }
}

/// One machine for each network, of the first networks in the order of their hashes.
fn samples(groups: &[Group<'_>]) -> Vec<(String, Vec<Uuid>)> {
    let mut candidates = Vec::new();
    for (rank, group) in groups.iter().enumerate() {
        let mut own: Vec<_> =
            group.cohort.tallies.each().into_iter().zip(by_platform(&group.runs)).collect();
        own.retain(|(_, runs)| !runs.is_empty());
        let most = own.iter().map(|((_, tally), _)| tally.networks).max();
        for ((platform, tally), runs) in own {
            // Every cohort gets one line before any gets two.
            let weight = (Some(tally.networks) == most, tally.networks, Reverse(rank));
            let platform = if runs.len() == 1 { runs[0].platform } else { platform };
            candidates.push((weight, format!("{}, {platform}", group.cohort.name), runs));
        }
    }
    keep_largest(&mut candidates, MOST_SERIES, |it| it.0);
    let each = SAMPLED_MACHINES / candidates.len().max(1);
    let sample = |runs: &[&Run]| {
        let speaker = |network: &[&Run]| {
            let conclusive = [Question::Cpu, Question::Kernel]
                .into_iter()
                .find_map(|it| representative(network, it));
            // A single run is shown whatever it found.
            conclusive.or(runs.first().copied().filter(|_| runs.len() == 1)).map(|run| run.id)
        };
        networks(runs).filter_map(speaker).take(each).collect()
    };
    candidates.into_iter().map(|(_, label, runs)| (label, sample(&runs))).collect()
}

/// Keeps their order, and gives how many were dropped.
fn keep_largest<T, K: Ord>(items: &mut Vec<T>, most: usize, size: impl Fn(&T) -> K) -> usize {
    let mut ranked: Vec<_> = (0..items.len()).collect();
    ranked.sort_by_key(|&i| Reverse(size(&items[i])));
    let mut keep = vec![false; items.len()];
    ranked.iter().take(most).for_each(|&i| keep[i] = true);
    let mut keep = keep.into_iter();
    items.retain(|_| keep.next() == Some(true));
    ranked.len() - items.len()
}
