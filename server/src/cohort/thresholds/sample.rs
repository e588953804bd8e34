//! Chooses the machines whose timings are pooled for a page.

use std::collections::HashMap;
use std::sync::Arc;

use offsetbench_report::Topic;
use offsetbench_report::cpu::{Platform, Signature};
use uuid::Uuid;

use super::timings::{RunTimings, TimedSuites};
use crate::cohort::runs::{Index, Run, RunOutcome, machines, networks, sampled};
use crate::cohort::votes::{Claim, Tally, Vote};
use crate::derive::Digest;

/// For each stepping and platform. The same on every page, so that all pages agree.
pub(crate) const POOLED_NETWORKS: usize = 25;
pub(crate) const POOLED_MACHINES_A_NETWORK: usize = 4;

/// A stepping on one platform, before its timings are fetched.
pub(in crate::cohort) struct SteppingSample {
    pub(super) signature: Signature,
    pub(super) platform: Platform,
    /// The stepping's verdicts, which count all of its machines and not only these.
    pub(super) rep_movsb_window: Option<Claim<RunOutcome>>,
    pub(super) large_window: Option<Claim<RunOutcome>>,
    /// Whether it leaves out some machine that has timings.
    pub(super) is_partial: bool,
    /// Each machine of each network.
    networks: Vec<Vec<ChosenRuns>>,
}

/// A machine's last run of each suite, oldest first.
struct ChosenRuns(Vec<Arc<Run>>);

pub(super) struct TimedMachine {
    pub(super) timings: RunTimings,
    /// How much slower `rep movsb` is in its window, if this machine has one.
    pub(super) rep_movsb_slowdown: Option<f32>,
    /// The same for the non-temporal loop of its own glibc.
    pub(super) large_copy_slowdown: Option<f32>,
}

/// Some machines, network by network.
#[derive(Default)]
pub(super) struct TimedNetworks(pub(super) Vec<Vec<TimedMachine>>);

impl SteppingSample {
    /// One for each platform on which some machine has timings.
    pub(in crate::cohort) fn of(index: &Index, signature: Signature) -> Vec<Self> {
        let mut samples = Vec::new();
        for counts in index.stepping_counts(signature).platforms {
            let mut is_partial = false;
            let mut timed = networks(sampled(index.stepping_runs(signature, counts.platform)))
                .map(|network| {
                    let mut chosen = machines(network).filter_map(ChosenRuns::of);
                    let first = Vec::from_iter(chosen.by_ref().take(POOLED_MACHINES_A_NETWORK));
                    is_partial |= chosen.next().is_some();
                    first
                })
                .filter(|network| !network.is_empty());
            let networks = timed.by_ref().take(POOLED_NETWORKS).collect();
            let has_more_networks = timed.next().is_some();
            samples.push(Self {
                signature,
                platform: counts.platform,
                rep_movsb_window: counts.count(Topic::Cpu).claim.clone().map(|claim| Claim {
                    is_mixed: claim.is_mixed || counts.count(Topic::Cpu).decisive().is_some(),
                    ..claim
                }),
                large_window: counts.count(Topic::LargeCopy).claim.clone(),
                is_partial: is_partial || has_more_networks,
                networks,
            });
        }
        samples.retain(|sample| !sample.networks.is_empty());
        samples
    }

    pub(in crate::cohort) fn runs(&self) -> impl Iterator<Item = Uuid> {
        self.networks.iter().flatten().flat_map(|machine| &machine.0).map(|run| run.id)
    }

    pub(super) fn timed(&self, digests: &HashMap<Uuid, Digest>) -> TimedNetworks {
        let of_network = |network: &Vec<ChosenRuns>| {
            Vec::from_iter(network.iter().filter_map(|machine| machine.timed(digests)))
        };
        TimedNetworks(self.networks.iter().map(of_network).collect())
    }
}

impl ChosenRuns {
    fn of(machine: &[Arc<Run>]) -> Option<Self> {
        let last_with = |suite: usize| machine.iter().rposition(|run| run.timed_suites[suite]);
        let mut positions: Vec<_> =
            (0..TimedSuites::default().len()).filter_map(last_with).collect();
        positions.sort_unstable();
        positions.dedup();
        let runs: Vec<_> = positions.into_iter().map(|at| machine[at].clone()).collect();
        (!runs.is_empty()).then_some(Self(runs))
    }

    fn timed(&self, digests: &HashMap<Uuid, Digest>) -> Option<TimedMachine> {
        let mut each = self.0.iter().filter_map(|run| digests.get(&run.id)?.timings.as_ref());
        let first = each.next()?.clone();
        let slowdown = |topic| {
            let mut verdicts = self.0.iter().map(|run| run.verdict(topic));
            verdicts.rfind(|verdict| verdict.outcome.is_finding())?.slowdown
        };
        Some(TimedMachine {
            timings: each.fold(first, RunTimings::followed_by),
            rep_movsb_slowdown: slowdown(Topic::Cpu),
            large_copy_slowdown: slowdown(Topic::LargeCopy),
        })
    }
}

impl TimedNetworks {
    pub(super) fn machines(&self) -> impl Iterator<Item = &TimedMachine> {
        self.0.iter().flatten()
    }

    pub(super) fn tally<V: Vote>(
        &self,
        say: impl Fn(&TimedMachine) -> Option<(V, Option<f32>)>,
    ) -> Tally<V> {
        let mut tally = Tally::default();
        for network in &self.0 {
            tally.add(network.iter().filter_map(&say).collect());
        }
        tally
    }
}
