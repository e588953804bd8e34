//! Pools the runs of one trial on one stepping and platform.

use std::cmp::Reverse;

use offsetbench_report::analysis::{CLEAN_UP_TO, WINNING_MARGIN};
use offsetbench_report::cpu::{Platform, Signature};
use offsetbench_report::trial::{Case, Change, Matchup};

use crate::cohort::grouping::{grouped, natural_order};
use crate::cohort::runs::{Index, Run, Split, every_case, machines, networks};
use crate::cohort::votes::{Claim, Share, Support, Tally, Vote};

/// The machines of one stepping and platform, or those of them whose libc builds agree.
pub(crate) struct TrialRow {
    pub(crate) signature: Signature,
    pub(crate) platform: Platform,
    /// Empty unless a side is `libc`.
    pub(crate) builds: Vec<String>,
    /// Whether the same stepping and platform has another row, for builds that disagree with these.
    pub(crate) stands_apart: bool,
    pub(crate) support: Support,
    /// In ascending order.
    pub(crate) cases: Vec<PooledCase>,
}

pub(crate) struct PooledCase {
    pub(crate) case: Case,
    /// Each change that some machine found. A share's figure is NEW's speed over OLD's.
    pub(crate) claim: Claim<Change>,
}

impl Vote for Change {
    fn takes_sides(&self) -> bool {
        *self != Self::Unclear
    }
}

impl TrialRow {
    /// `runs` are of one stepping and platform, in the order of the index. There is at least one.
    pub(super) fn all_of(index: &Index, matchup: &Matchup, runs: &[&Run]) -> Vec<Self> {
        let cases = every_case(matchup.function);
        let uses_libc = matchup.old.is_libc() || matchup.new.is_libc();
        let build_of = |run: &Run| index.text(run.facet(Split::Libc));
        let groups = if uses_libc { agreeing_builds(&cases, runs, build_of) } else { vec![vec![]] };
        let row = |builds: &Vec<&str>| {
            let mut own = runs.to_vec();
            own.retain(|run| !uses_libc || builds.contains(&build_of(run)));
            let mut builds: Vec<_> = builds.iter().map(ToString::to_string).collect();
            builds.sort_by_cached_key(|build| natural_order(build));
            Self {
                signature: own[0].signature,
                platform: own[0].platform,
                builds,
                stands_apart: groups.len() > 1,
                support: Support {
                    networks: networks(&own).count(),
                    machines: machines(&own).count(),
                },
                cases: pool(&cases, &own).into_iter().flatten().collect(),
            }
        };
        groups.iter().map(row).collect()
    }
}

impl PooledCase {
    /// What the networks' votes come to. `None` where they are mixed.
    pub(crate) fn change(&self) -> Option<Change> {
        self.claim.leader().map(|leader| leader.value)
    }

    /// Its change as JSON and CSV name it.
    pub(crate) fn outcome(&self) -> &'static str {
        self.change().map_or("mixed", Change::key)
    }
}

impl Share<Change> {
    /// NEW's speed over OLD's, as the median of the networks that found this change.
    pub(crate) fn ratio(&self) -> f64 {
        let median = self.figure.expect("every outcome is tallied with its ratio").median;
        // Ratios are given in thousandths, which an `f32` holds only roughly.
        (f64::from(median) * 1000.0).round() / 1000.0
    }
}

/// Groups the builds so that no two in a group disagree.
fn agreeing_builds<'a>(
    cases: &[Case],
    runs: &[&Run],
    build_of: impl Fn(&Run) -> &'a str,
) -> Vec<Vec<&'a str>> {
    let mut builds = Vec::from_iter(grouped(runs.iter().map(|&run| (build_of(run), run))));
    builds.sort_by_key(|(_, runs)| Reverse(networks(runs).count()));
    let mut groups: Vec<Vec<_>> = Vec::new();
    for (build, runs) in builds {
        let pooled = pool(cases, &runs);
        let agrees = |group: &&mut Vec<(_, Vec<_>)>| {
            group.iter().all(|(_, other)| !pooled.iter().zip(other).any(disagree))
        };
        match groups.iter_mut().find(agrees) {
            Some(group) => group.push((build, pooled)),
            None => groups.push(vec![(build, pooled)]),
        }
    }
    groups.into_iter().map(|group| group.into_iter().map(|(build, _)| build).collect()).collect()
}

/// Two machines of one build can differ a little, even in the direction of a change. So builds
/// disagree only where their ratios lie far apart, or less far with another change.
fn disagree((one, other): (&Option<PooledCase>, &Option<PooledCase>)) -> bool {
    let clear = |pooled: &Option<PooledCase>| {
        let leader = pooled.as_ref()?.claim.leader()?;
        (leader.value != Change::Unclear).then(|| (leader.value, leader.ratio()))
    };
    let (Some((change, one)), Some((other_change, other))) = (clear(one), clear(other)) else {
        return false;
    };
    let apart = (one / other).max(other / one);
    apart > if change == other_change { CLEAN_UP_TO } else { WINNING_MARGIN }
}

/// One entry for each of `cases`, which is `None` if nobody timed it.
fn pool(cases: &[Case], runs: &[&Run]) -> Vec<Option<PooledCase>> {
    let mut tallies = vec![Tally::default(); cases.len()];
    for network in networks(runs) {
        for (position, tally) in tallies.iter_mut().enumerate() {
            let outcomes = machines(network).filter_map(|machine| outcome(machine, position));
            tally.add(outcomes.map(|(change, ratio)| (change, Some(ratio))).collect());
        }
    }
    let pooled =
        |(&case, tally): (&Case, Tally<Change>)| Some(PooledCase { case, claim: tally.claim()? });
    cases.iter().zip(tallies).map(pooled).collect()
}

/// A machine counts by its last clear result in each case, so a run of other sizes erases nothing.
fn outcome(machine: &[&Run], position: usize) -> Option<(Change, f32)> {
    let outcomes = machine.iter().filter_map(|run| run.trial.as_ref()?.outcomes[position]);
    outcomes.max_by_key(|&(change, _)| change != Change::Unclear)
}
