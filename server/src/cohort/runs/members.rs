//! The runs that a cohort has.

use std::borrow::Cow;
use std::sync::Arc;

use super::kept::{KEPT_FROM, KeptSums};
use super::key::Cohort;
use super::run::{Run, networks};
use super::sums::Sums;
use crate::cohort::votes::Change;

/// Whatever is not kept up as runs come and go is drawn from this many of a cohort's networks.
pub(crate) const SAMPLED_NETWORKS: usize = 500;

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
            self.runs.shrink_to_fit();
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

    fn place_of(&self, network: i64) -> std::ops::Range<usize> {
        let start = self.runs.partition_point(|run| run.network < network);
        start..start + self.runs[start..].iter().take_while(|run| run.network == network).count()
    }
}

/// The runs of a cohort's first networks. Networks are hashes, so these are a fair sample.
pub(crate) fn sampled(runs: &[Arc<Run>]) -> &[Arc<Run>] {
    &runs[..networks(runs).take(SAMPLED_NETWORKS).map(<[_]>::len).sum()]
}
