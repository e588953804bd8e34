//! Machines that were measured on both sides of an update, of their microcode for example.

use std::cmp::Reverse;
use std::sync::Arc;

use offsetbench_report::Topic;

use super::cohort_counts::PlatformCounts;
use crate::cohort::grouping::grouped;
use crate::cohort::runs::{Cohort, Index, Label, Run, SAMPLED_NETWORKS, Split, machines, networks};

const MOST_UPDATES: usize = 12;

/// The same machines, before and after one of their facts changed.
pub(crate) struct Update {
    pub(crate) from: String,
    pub(crate) to: String,
    /// Another fact that decides verdicts, and that changed too. Then neither has the credit.
    pub(crate) along_with: Option<Split>,
    pub(crate) before: PlatformCounts,
    pub(crate) after: PlatformCounts,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Step {
    from: Label,
    to: Label,
    along_with: Option<Split>,
}

/// Those that most networks went through come first.
pub(in crate::cohort) fn updates(index: &Index, cohort: Cohort, split: Split) -> Vec<Update> {
    let mut taken = Vec::new();
    for (platform, members) in index.members(cohort) {
        let with_several_runs = networks(&members.runs).filter(|network| network.len() > 1);
        let steps = with_several_runs.map(|network| steps_in(network, split));
        let sample = steps.filter(|steps| !steps.is_empty()).take(SAMPLED_NETWORKS).flatten();
        taken.extend(sample.map(|(step, machine)| ((step, platform), machine)));
    }
    let mut steps: Vec<_> = grouped(taken).into_iter().collect();
    steps.sort_by_cached_key(|((step, platform), machines)| {
        let networks = machines.chunk_by(|one, next| one[0].network == next[0].network).count();
        (Reverse(networks), index.text(step.from), index.text(step.to), *platform)
    });

    let update = |((step, _), machines): ((Step, _), Vec<&[Arc<Run>]>)| {
        let counts_under = |label| {
            let runs = machines.iter().copied().flatten();
            let runs = runs.filter(|run| value(run, split) == Some(label));
            PlatformCounts::of_runs(index, &Vec::from_iter(runs.cloned()))
        };
        Update {
            from: index.text(step.from).into(),
            to: index.text(step.to).into(),
            along_with: step.along_with,
            before: counts_under(step.from),
            after: counts_under(step.to),
        }
    };
    steps.into_iter().take(MOST_UPDATES).map(update).collect()
}

/// Each with the runs of the machine that took it.
fn steps_in(network: &[Arc<Run>], split: Split) -> Vec<(Step, &[Arc<Run>])> {
    let mut steps = Vec::new();
    for machine in machines(network) {
        // The last run under each value. One that it went back to stands where it was last seen.
        let mut history: Vec<&Run> = Vec::new();
        for run in machine.iter().filter(|run| value(run, split).is_some()) {
            history.retain(|earlier| earlier.facet(split) != run.facet(split));
            history.push(run);
        }
        for [before, after] in history.array_windows() {
            let changed =
                |&other: &Split| other != split && before.facet(other) != after.facet(other);
            let along_with =
                [Split::Microcode, Split::Flags, Split::Libc].into_iter().find(changed);
            steps.push((
                Step { from: before.facet(split), to: after.facet(split), along_with },
                machine,
            ));
        }
    }
    steps
}

/// `None` for a run that can say nothing about an update.
fn value(run: &Run, split: Split) -> Option<Label> {
    let has_finding = Topic::ALL.iter().any(|&topic| run.outcome(topic).is_finding());
    run.group(split).filter(|label| has_finding && label.is_a_value())
}
