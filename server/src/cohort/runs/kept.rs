//! Keeps a cohort's sums up as its runs come and go.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::key::Cohort;
use super::run::{Run, machines};
use super::sums::Sums;
use crate::cohort::votes::Change;

/// From this many runs on, sums are kept. Fewer are counted when they are asked for, so that
/// invented steppings and builds take little memory.
pub(super) const KEPT_FROM: usize = 16;

#[derive(Clone)]
pub(super) struct KeptSums {
    pub(super) sums: Sums,
    /// For each large network, the sums of its machines. A fleet is one network, and one more run
    /// of it must not have all of its machines counted again.
    large_networks: BTreeMap<i64, Sums>,
}

impl KeptSums {
    pub(super) fn of(cohort: Cohort, runs: &[Arc<Run>]) -> Self {
        Self { sums: Sums::of(cohort, runs), large_networks: BTreeMap::new() }
    }

    /// `before` and `after` are the runs of one network, and differ in the `changed` ones.
    pub(super) fn exchange(
        &mut self,
        cohort: Cohort,
        changed: &[Arc<Run>],
        [before, after]: [&[Arc<Run>]; 2],
    ) {
        let network = changed[0].network;
        let steps = [(Change::Remove, before), (Change::Add, after)];
        let Some(own) = self.large_networks.get_mut(&network) else {
            for (change, runs) in steps {
                self.sums.count(cohort, change, runs);
            }
            if after.len() >= KEPT_FROM {
                let own = self.large_networks.entry(network).or_default();
                machines(after).for_each(|machine| own.count(cohort, Change::Add, machine));
            }
            return;
        };
        let changed: BTreeSet<_> = changed.iter().map(|run| run.machine).collect();
        self.sums.count_as_one(Change::Remove, own);
        for (change, runs) in steps {
            for machine in machines(runs).filter(|machine| changed.contains(&machine[0].machine)) {
                own.count(cohort, change, machine);
            }
        }
        self.sums.count_as_one(Change::Add, own);
    }
}
