//! What identifies a cohort, and which cohorts a run belongs to.

use offsetbench_report::Topic;
use offsetbench_report::cpu::{Platform, Signature, Vendor};

use super::labels::Label;
use super::run::{Run, RunOutcome};
use super::split::Split;
use crate::cohort::topics::is_about_libc;

/// The platforms that count. They stand side by side, and are never pooled.
pub(crate) const PLATFORMS: [Platform; 2] = [Platform::BareMetal, Platform::Virtual];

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
        let judges_libc =
            |&topic: &Topic| is_about_libc(topic) && run.outcome(topic) != RunOutcome::NotMeasured;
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
