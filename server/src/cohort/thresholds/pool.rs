//! Pools the contests of one CPU's machines, one vote a network.

use std::collections::BTreeMap;

use offsetbench_report::analysis::WINNING_MARGIN;

use super::contest::Contest;
use super::sample::TimedNetworks;
use super::timings::Ratios;
use crate::cohort::grouping::grouped;
use crate::cohort::votes::{Claim, Tally, Vote};

pub(super) const MARGIN: f32 = WINNING_MARGIN as f32;

/// How a challenger does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Pace {
    Slower,
    Tie,
    Faster,
}

impl Vote for Pace {
    fn takes_sides(&self) -> bool {
        *self != Self::Tie
    }
}

impl Pace {
    pub(super) fn of(ratio: f32) -> Self {
        if ratio > MARGIN {
            Self::Faster
        } else if ratio < 1.0 / MARGIN {
            Self::Slower
        } else {
            Self::Tie
        }
    }
}

/// It leaves out a contest that fewer than half of the networks with its suite have timed.
pub(super) fn pool(networks: &TimedNetworks) -> BTreeMap<Contest, Claim<Pace>> {
    let mut tallies = BTreeMap::<Contest, Tally<Pace>>::new();
    for network in &networks.0 {
        let results = network.iter().flat_map(|machine| &machine.timings.ratios.0);
        let votes = results.map(|(&contest, &ratio)| (contest, (Pace::of(ratio), Some(ratio))));
        for (contest, machines) in grouped(votes) {
            tallies.entry(contest).or_default().add(machines);
        }
    }
    let mut claims: BTreeMap<_, _> = tallies
        .into_iter()
        .filter_map(|(contest, tally)| Some((contest, tally.claim()?)))
        .collect();
    let mut with_suite = BTreeMap::new();
    for (contest, claim) in &claims {
        let most = with_suite.entry(contest.suite()).or_insert(0);
        *most = claim.counted.networks.max(*most);
    }
    claims.retain(|contest, claim| 2 * claim.counted.networks >= with_suite[&contest.suite()]);
    claims
}

/// The figures that advice is worked out from. Where machines disagree it takes the slowest side,
/// so that no size is handed to a way that some of them lose by.
pub(super) fn cautious_ratios(claims: &BTreeMap<Contest, Claim<Pace>>) -> Ratios {
    let ratio = |(&contest, claim): (&Contest, &Claim<Pace>)| {
        let voted = claim.shares.iter().filter(|share| share.votes > 0);
        let slowest = voted.min_by_key(|share| share.value).or(claim.shares.first());
        Some((contest, claim.leader().or(slowest)?.figure?.median))
    };
    Ratios(claims.iter().filter_map(ratio).collect())
}
