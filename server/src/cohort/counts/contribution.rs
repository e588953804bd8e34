//! What one upload adds to what was known of its stepping.

use std::sync::Arc;

use offsetbench_report::Topic;
use offsetbench_report::cpu::Platform;
use uuid::Uuid;

use crate::cohort::runs::{Cohort, Index, Members, Run, Scope, Split, outcomes};
use crate::cohort::votes::{CONFIRMING_NETWORKS, Change, Vote};

pub(crate) struct Contribution {
    pub(crate) first: Option<First>,
    /// `None` for a run that found nothing about `rep movsb`.
    pub(crate) agreement: Option<Agreement>,
}

/// What no other run on the stepping has.
pub(crate) enum First {
    OnStepping,
    OnPlatform(Platform),
    OnMicrocode,
    WithBuild,
}

/// How the run's finding on `rep movsb` stands among the votes of other networks on its platform.
pub(crate) struct Agreement {
    pub(crate) agreeing: usize,
    pub(crate) dissenting: usize,
    /// Whether its own network has no other run that counts.
    pub(crate) is_new: bool,
    /// How many more networks must agree to confirm it.
    pub(crate) still_needed: usize,
}

impl Index {
    /// `None` for a run that does not count, or that the index does not have yet.
    pub(crate) fn contribution(&self, id: Uuid) -> Option<Contribution> {
        let run = self.find(id).filter(|run| run.counts)?;
        let stepping = Cohort::whole(Scope::Stepping(run.signature));
        let (_, peers) = self.members(stepping).find(|(platform, _)| *platform == run.platform)?;
        let is_alone_in = |cohort| {
            self.members(cohort).map(|(_, members)| members.runs.len()).sum::<usize>() == 1
        };
        let brings = |split| {
            let value = run.group(split).filter(|value| value.is_a_value());
            value.is_some_and(|value| is_alone_in(Cohort { split: Some(split), value, ..stepping }))
        };
        let first = if is_alone_in(stepping) {
            Some(First::OnStepping)
        } else if peers.runs.len() == 1 {
            Some(First::OnPlatform(run.platform))
        } else if brings(Split::Microcode) {
            Some(First::OnMicrocode)
        } else {
            brings(Split::Libc).then_some(First::WithBuild)
        };
        let has_finding = run.outcome(Topic::Cpu).is_finding();
        Some(Contribution {
            first,
            agreement: has_finding.then(|| agreement(run, stepping, peers)),
        })
    }
}

fn agreement(run: &Run, stepping: Cohort, peers: &Members) -> Agreement {
    let own: Vec<_> = peers.of_network(run.network).iter().map(Arc::as_ref).collect();
    let mut others = peers.sums(stepping).topics.get(Topic::Cpu).outcomes.clone();
    others.count(Change::Remove, outcomes(&own, Topic::Cpu));

    let (outcome, mut agreeing, mut dissenting) = (run.outcome(Topic::Cpu), 0, 0);
    for share in others.shares() {
        if share.value == outcome {
            agreeing = share.votes;
        } else if share.value.takes_sides() && outcome.takes_sides() {
            dissenting += share.votes;
        }
    }
    Agreement {
        agreeing,
        dissenting,
        is_new: own
            .iter()
            .all(|other| other.id == run.id || !other.outcome(Topic::Cpu).is_finding()),
        still_needed: CONFIRMING_NETWORKS.saturating_sub(agreeing + 1),
    }
}
