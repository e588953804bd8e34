//! The cohorts that a run belongs to, and the runs that a cohort has.

use std::borrow::Cow;
use std::sync::Arc;

use offsetbench_report::Topic;
use offsetbench_report::cpu::{Platform, Signature, Vendor};

use super::labels::Label;
use super::run::{Run, RunOutcome, networks};
use super::split::Split;
use crate::cohort::counts::{KEPT_FROM, KeptSums, Sums};
use crate::cohort::topics::rules;
use crate::cohort::votes::Change;

/// The platforms that count. They stand side by side, and are never pooled.
pub(crate) const PLATFORMS: [Platform; 2] = [Platform::BareMetal, Platform::Virtual];
/// Whatever is not kept up as runs come and go is drawn from this many of a cohort's networks.
pub(crate) const SAMPLED_NETWORKS: usize = 500;

/// The machines that share some facts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::cohort) struct Cohort {
    /// Set for the part of the scope that has one value of a fact.
    pub(in crate::cohort) split: Option<Split>,
    pub(in crate::cohort) scope: Scope,
    /// That value. [`Label::UNKNOWN`] without a split.
    pub(in crate::cohort) value: Label,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::cohort) enum Scope {
    Intel,
    Family(Label),
    Stepping(Signature),
    Build { distro: Label, name: Label },
}

impl Cohort {
    pub(in crate::cohort) fn whole(scope: Scope) -> Self {
        Self { split: None, scope, value: Label::UNKNOWN }
    }

    /// Those that a run belongs to.
    pub(in crate::cohort) fn all_of(run: &Run) -> Vec<Self> {
        if !run.counts || !PLATFORMS.contains(&run.platform) {
            return Vec::new();
        }
        let mut cohorts = Vec::new();
        for scope in [Scope::Family(run.family), Scope::Stepping(run.signature)] {
            let part = |split| Some(Self { split: Some(split), scope, value: run.group(split)? });
            cohorts.push(Self::whole(scope));
            cohorts.extend(Split::ALL.into_iter().filter_map(part));
        }
        // A microcode level means something only within one stepping.
        cohorts.retain(|cohort| {
            (cohort.split, cohort.scope) != (Some(Split::Microcode), Scope::Family(run.family))
        });
        if run.signature.vendor == Vendor::Intel {
            cohorts.push(Self::whole(Scope::Intel));
        }
        let judges_libc = |&topic: &Topic| {
            rules(topic).is_about_libc() && run.outcome(topic) != RunOutcome::NotMeasured
        };
        if Topic::ALL.iter().any(judges_libc) {
            let (distro, name) = (run.texts.distro, run.facet(Split::Libc));
            cohorts.push(Self::whole(Scope::Build { distro, name }));
        }
        cohorts
    }

    pub(in crate::cohort) fn is_build(self) -> bool {
        matches!(self.scope, Scope::Build { .. })
    }
}

/// A cohort's runs on one platform.
#[derive(Clone, Default)]
pub(in crate::cohort) struct Members {
    /// In the order of [`Run::order`].
    pub(in crate::cohort) runs: Vec<Arc<Run>>,
    pub(in crate::cohort) networks: usize,
    kept: Option<Box<KeptSums>>,
}

impl Members {
    /// Takes runs that come or go, in their order. Only their networks are counted again.
    pub(super) fn change(&mut self, cohort: Cohort, change: Change, runs: Vec<Arc<Run>>) {
        if self.runs.is_empty() {
            self.networks = networks(&runs).count();
            self.runs = runs;
        } else {
            networks(&runs).for_each(|network| self.change_network(cohort, change, network));
        }
        if self.runs.len() < KEPT_FROM {
            self.kept = None;
        } else if self.kept.is_none() {
            self.kept = Some(Box::new(KeptSums::of(cohort, &self.runs)));
        }
    }

    fn change_network(&mut self, cohort: Cohort, change: Change, changed: &[Arc<Run>]) {
        let place = self.place_of(changed[0].network);
        let before = &self.runs[place.clone()];
        let mut after = before.to_vec();
        match change {
            Change::Add => after.extend_from_slice(changed),
            Change::Remove => {
                after.retain(|run| {
                    changed.binary_search_by_key(&run.order(), |gone| gone.order()).is_err()
                });
            }
        }
        after.sort_by_key(|run| run.order());
        self.networks += usize::from(!after.is_empty());
        self.networks -= usize::from(!before.is_empty());
        if let Some(kept) = &mut self.kept {
            kept.exchange(cohort, changed, [before, &after]);
        }
        self.runs.splice(place, after);
    }

    pub(in crate::cohort) fn sums(&self, cohort: Cohort) -> Cow<'_, Sums> {
        match &self.kept {
            Some(kept) => Cow::Borrowed(&kept.sums),
            None => Cow::Owned(Sums::of(cohort, &self.runs)),
        }
    }

    pub(in crate::cohort) fn of_network(&self, network: i64) -> &[Arc<Run>] {
        &self.runs[self.place_of(network)]
    }

    fn place_of(&self, network: i64) -> std::ops::Range<usize> {
        let start = self.runs.partition_point(|run| run.network < network);
        start..start + self.runs[start..].iter().take_while(|run| run.network == network).count()
    }
}

/// The runs of a cohort's first networks. Networks are hashes, so these are a fair sample.
pub(crate) fn sampled(runs: &[Arc<Run>]) -> &[Arc<Run>] {
    first_networks(runs, SAMPLED_NETWORKS)
}

pub(in crate::cohort) fn first_networks(runs: &[Arc<Run>], count: usize) -> &[Arc<Run>] {
    &runs[..networks(runs).take(count).map(<[_]>::len).sum()]
}
