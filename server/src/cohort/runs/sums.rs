//! The tallies of one cohort on one platform. A machine counts by its last conclusive or mild run.

use std::collections::BTreeMap;
use std::sync::Arc;

use offsetbench_report::Topic;
use offsetbench_report::cpu::Signature;

use super::extent::ExtentText;
use super::key::Cohort;
use super::labels::Label;
use super::run::{Run, RunOutcome, deciding_run, machines, networks};
use super::split::{Fact, Split};
use crate::cohort::topics::{PerTopic, is_about_libc};
use crate::cohort::votes::{Change, Support, Tally, Vote};

#[derive(Clone, Debug, Default, PartialEq)]
pub(in crate::cohort) struct Sums {
    pub(in crate::cohort) support: Support,
    pub(in crate::cohort) topics: PerTopic<TopicSums>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(in crate::cohort) struct TopicSums {
    pub(in crate::cohort) outcomes: Tally<RunOutcome>,
    /// Machines whose latest answer was inconclusive.
    pub(in crate::cohort) inconclusive: usize,
    /// For a libc build, the machines that could not have found it wanting.
    pub(in crate::cohort) unable: usize,
    pub(in crate::cohort) extents: Tally<(RunOutcome, ExtentText)>,
    /// The same on each stepping.
    pub(in crate::cohort) places: Tally<((RunOutcome, ExtentText), Signature)>,
    pub(in crate::cohort) shoulders: Tally<ExtentText>,
    /// The outcomes again, under each value of each fact that they may depend on.
    pub(in crate::cohort) cases: BTreeMap<CaseKey, Tally<RunOutcome>>,
}

impl<V: Vote, U: Clone + Ord> Vote for (V, U) {}

/// Sorts the cases that are compared with each other together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::cohort) enum CaseKey {
    Under { comparison: Comparison, value: Label },
    On(Signature),
}

/// A fact, and what is held the same while its values are compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::cohort) struct Comparison {
    pub(in crate::cohort) fact: Fact,
    pub(in crate::cohort) stepping: Option<Signature>,
    pub(in crate::cohort) held: Option<Label>,
}

impl Sums {
    pub(in crate::cohort) fn of(cohort: Cohort, runs: &[Arc<Run>]) -> Self {
        let mut sums = Self::default();
        for network in networks(runs) {
            sums.count(cohort, Change::Add, network);
        }
        sums
    }

    pub(super) fn count(&mut self, cohort: Cohort, change: Change, network: &[Arc<Run>]) {
        self.support.count(change, machines(network).count());
        for &topic in Topic::ALL {
            let sums = self.topics.get_mut(topic);
            let all = network.iter().map(Arc::as_ref);
            let mut runs: Vec<_> =
                all.filter(|run| run.outcome(topic) != RunOutcome::NotMeasured).collect();
            if cohort.is_build() {
                let measured = machines(&runs).count();
                runs.retain(|run| run.tests_its_build(topic));
                change.apply(&mut sums.unable, measured - machines(&runs).count());
            }
            sums.count(change, topic, &runs);
            sums.count_cases(cohort, change, topic, &runs);
        }
    }

    /// The same, for a network whose machines are summed already, each as if it were a network.
    pub(super) fn count_as_one(&mut self, change: Change, machines: &Self) {
        self.support.count(change, machines.support.machines);
        for &topic in Topic::ALL {
            let (sums, own) = (self.topics.get_mut(topic), machines.topics.get(topic));
            change.apply(&mut sums.inconclusive, own.inconclusive);
            change.apply(&mut sums.unable, own.unable);
            sums.outcomes.count_as_one(change, &own.outcomes);
            sums.extents.count_as_one(change, &own.extents);
            sums.places.count_as_one(change, &own.places);
            sums.shoulders.count_as_one(change, &own.shoulders);
            for (&key, tally) in &own.cases {
                sums.change_case(key, |case| case.count_as_one(change, tally));
            }
        }
    }
}

impl TopicSums {
    fn count(&mut self, change: Change, topic: Topic, network: &[&Run]) {
        let (mut extents, mut places, mut shoulders) = (Vec::new(), Vec::new(), Vec::new());
        for machine in machines(network) {
            let latest = machine[machine.len() - 1].outcome(topic);
            change.apply(&mut self.inconclusive, usize::from(latest == RunOutcome::Inconclusive));

            let Some(run) = deciding_run(machine, topic) else { continue };
            shoulders.extend(run.verdict(topic).shoulders);
            if let Some((text, fading_end)) = fullest(run, machine, topic).verdict(topic).extent {
                let extent = (run.outcome(topic), text);
                extents.push((extent, fading_end));
                places.push(((extent, run.signature), None));
            }
        }
        self.outcomes.count(change, outcomes(network, topic));
        self.extents.count(change, extents);
        self.places.count(change, places);
        self.shoulders.count(change, shoulders);
    }

    fn count_cases(&mut self, cohort: Cohort, change: Change, topic: Topic, network: &[&Run]) {
        let mut keyed = Vec::new();
        for &run in network.iter().filter(|run| run.outcome(topic).is_finding()) {
            keyed.extend(cases_of(run, topic, cohort).map(|key| (key, run)));
        }
        keyed.sort_by_key(|(key, _)| *key);
        for same in keyed.chunk_by(|(one, _), (next, _)| one == next) {
            let (key, runs) = (same[0].0, Vec::from_iter(same.iter().map(|&(_, run)| run)));
            self.change_case(key, |case| case.count(change, outcomes(&runs, topic)));
        }
    }

    fn change_case(&mut self, key: CaseKey, change: impl FnOnce(&mut Tally<RunOutcome>)) {
        let case = self.cases.entry(key).or_default();
        change(case);
        if case.is_empty() {
            self.cases.remove(&key);
        }
    }
}

/// What each machine of a network says.
fn outcomes(network: &[&Run], topic: Topic) -> Vec<(RunOutcome, Option<f32>)> {
    let deciding = machines(network).filter_map(|machine| deciding_run(machine, topic));
    deciding.map(|run| (run.outcome(topic), run.verdict(topic).slowdown)).collect()
}

/// A quick run finds libc's sizes only roughly. So they come from the machine's last full run, as
/// long as that one found the same with the same build.
fn fullest<'a>(deciding: &'a Run, machine: &[&'a Run], topic: Topic) -> &'a Run {
    let is_fuller = |run: &&Run| {
        run.has_sizes
            && run.outcome(topic) == deciding.outcome(topic)
            && run.facet(Split::Libc) == deciding.facet(Split::Libc)
    };
    let is_rough = is_about_libc(topic) && !deciding.has_sizes;
    let fuller = if is_rough { machine.iter().copied().rfind(is_fuller) } else { None };
    fuller.unwrap_or(deciding)
}

/// A newer libc often comes with newer firmware, and neither may get the credit for the other's
/// cure. So where either could make the difference, one is compared under one value of the other.
/// The microcode needs no such care, because a run shows whether the CPU's own window is gone.
fn cases_of(run: &Run, topic: Topic, cohort: Cohort) -> impl Iterator<Item = CaseKey> {
    let stepping = Some(run.signature);
    // There are too many pairs of build and microcode to keep them for each part of a cohort too.
    let keeps_pairs = cohort.split.is_none() && !cohort.is_build();
    let under = |fact, split, stepping, held: Option<Split>| {
        let comparison = Comparison { fact, stepping, held: held.map(|held| run.facet(held)) };
        let value = run.facet(split);
        let can_differ = value.is_a_value() && cohort.split != Some(split);
        let is_kept = can_differ && (keeps_pairs || held.is_none());
        is_kept.then_some(CaseKey::Under { comparison, value })
    };
    let build = is_about_libc(topic).then_some(Split::Libc);
    let by_build = match topic {
        _ if !run.tests_its_build(topic) => None,
        Topic::LargeCopy => under(Fact::Libc, Split::Libc, stepping, Some(Split::Microcode)),
        _ => under(Fact::Libc, Split::Libc, None, None),
    };
    let by_microcode = under(Fact::Microcode, Split::Microcode, stepping, None);
    let cases = [
        by_microcode.filter(|_| !cohort.is_build() && !run.is_spared_by_libc(topic)),
        under(Fact::Flags, Split::Flags, stepping, build),
        by_build,
        Some(CaseKey::On(run.signature)),
    ];
    cases.into_iter().flatten()
}
