//! Every verdict of one cohort.

use std::slice;
use std::sync::Arc;

use offsetbench_report::Topic;
use offsetbench_report::cpu::{Platform, Signature};
use uuid::Uuid;

use super::count::Count;
use super::coverage::Coverage;
use super::prominence::Prominence;
use crate::cohort::runs::{Cohort, Index, Run, Scope, Split, Sums};
use crate::cohort::topics::{PerTopic, is_about_libc};
use crate::cohort::votes::Support;

/// What the machines of a cohort share, in texts that need no index.
#[derive(Clone, PartialEq)]
pub(crate) enum Identity {
    Intel,
    Family(String),
    Stepping(Signature),
    Build {
        distro: String,
        name: String,
        /// What a sentence calls it: its distribution or, without one, its own name. `None` while
        /// the build is unknown, or either text reads "other".
        called: Option<String>,
    },
    /// One value of the fact that a page is split by.
    Value {
        split: Split,
        value: String,
        /// Set where the value has a meaning only within a stepping, and the page has several.
        within: Option<Signature>,
    },
    Run {
        id: Uuid,
        stepping: Signature,
        counts: bool,
    },
}

#[derive(Clone)]
pub(crate) struct CohortCounts {
    pub(crate) identity: Identity,
    /// Those that have a machine, bare metal first.
    pub(crate) platforms: Vec<PlatformCounts>,
    pub(crate) prominence: Prominence,
}

#[derive(Clone)]
pub(crate) struct PlatformCounts {
    pub(crate) platform: Platform,
    pub(crate) support: Support,
    pub(crate) runs: usize,
    /// For a family.
    pub(crate) coverage: Option<Coverage>,
    /// Shared with the rows of tables that show it.
    counts: Arc<PerTopic<Count>>,
}

impl CohortCounts {
    pub(crate) fn on(&self, platform: Platform) -> Option<&PlatformCounts> {
        self.platforms.iter().find(|counts| counts.platform == platform)
    }

    /// Whether some machine has found out about `rep movsb`.
    pub(crate) fn is_measured(&self) -> bool {
        self.platforms.iter().any(|counts| counts.count(Topic::Cpu).claim.is_some())
    }
}

impl PlatformCounts {
    pub(crate) fn count(&self, topic: Topic) -> &Count {
        self.counts.get(topic)
    }

    /// For one run, whether it counts or not.
    pub(in crate::cohort) fn of_run(index: &Index, run: &Arc<Run>) -> Self {
        let (cohort, runs) = (Cohort::whole(Scope::Stepping(run.signature)), slice::from_ref(run));
        Self::of(index, cohort, &Sums::of(cohort, runs), runs)
    }

    fn of(index: &Index, cohort: Cohort, sums: &Sums, runs: &[Arc<Run>]) -> Self {
        let has_one_build = cohort.is_build() || cohort.split == Some(Split::Libc);
        let counts = PerTopic::from_fn(|topic| {
            Count::of(index, sums.topics.get(topic), has_one_build && is_about_libc(topic))
        });
        let coverage = match cohort {
            Cohort { scope: Scope::Family(slug), split: None, .. } => {
                Some(Coverage::of(index.text(slug), counts.get(Topic::Cpu)))
            }
            _ => None,
        };
        Self {
            platform: runs[0].platform,
            support: sums.support,
            runs: runs.len(),
            coverage,
            counts: Arc::new(counts),
        }
    }
}

impl Index {
    pub(in crate::cohort) fn count(&self, cohort: Cohort) -> Vec<PlatformCounts> {
        let platforms = self.members(cohort).map(|(_, members)| members);
        platforms
            .map(|own| PlatformCounts::of(self, cohort, &own.sums(cohort), &own.runs))
            .collect()
    }

    pub(crate) fn stepping_counts(&self, signature: Signature) -> CohortCounts {
        let platforms = self.count(Cohort::whole(Scope::Stepping(signature)));
        let identity = Identity::Stepping(signature);
        CohortCounts { identity, platforms, prominence: Prominence::Shown }
    }

    pub(crate) fn family_counts(&self, slug: &str) -> CohortCounts {
        let platforms = self.family(slug).map(|family| self.count(family)).unwrap_or_default();
        let identity = Identity::Family(slug.to_owned());
        CohortCounts { identity, platforms, prominence: Prominence::Shown }
    }
}
