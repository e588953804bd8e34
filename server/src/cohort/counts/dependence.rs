//! Facts that decide a verdict, such as a microcode level under which the window is gone.
//!
//! A cohort's own tally hides these: it reads "mixed" while machines upgrade, and "not affected"
//! once all have. So the same tally is also taken under each value of the fact.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use offsetbench_report::cpu::Signature;

use crate::cohort::runs::{Fact, RunOutcome};
use crate::cohort::votes::{
    CONFIRMING_NETWORKS, Claim, Confidence, DISSENTING_NETWORKS, FIGURES_DIFFER_FROM, Share,
};

#[derive(Clone, Debug)]
pub(crate) struct Dependence {
    pub(crate) fact: Fact,
    /// Set where all the cases are on one stepping.
    pub(crate) stepping: Option<Signature>,
    /// The value of another fact that all the cases share, because it could make the difference.
    pub(crate) held: Option<String>,
    /// The best supported first.
    pub(crate) cases: Vec<Case>,
    /// Confirmed once two cases that differ both are.
    pub(crate) confidence: Confidence,
    /// Whether it says more of the cohort than the cohort's own claim does.
    pub(super) is_decisive: bool,
}

/// What the machines say under one value of a fact.
#[derive(Clone, Debug)]
pub(crate) struct Case {
    pub(crate) value: String,
    pub(crate) claim: Claim<RunOutcome>,
}

impl Dependence {
    pub(super) fn new(fact: Fact, mut cases: Vec<Case>) -> Self {
        // Ties go by text, which every replica orders alike.
        cases.sort_by_cached_key(|case| (Reverse(case.claim.counted), case.value.clone()));
        let is_confirmed = opposed(&cases, CONFIRMING_NETWORKS).is_some();
        let confidence = if is_confirmed { Confidence::Confirmed } else { Confidence::Provisional };
        Self { fact, stepping: None, held: None, cases, confidence, is_decisive: false }
    }

    pub(super) fn among_steppings<'a>(
        steppings: impl Iterator<Item = &'a (Signature, Claim<RunOutcome>)>,
    ) -> Self {
        let cases = steppings.map(|(on, claim)| Case { value: on.title(), claim: claim.clone() });
        Self::new(Fact::Stepping, cases.collect())
    }

    /// The best supported two cases that differ, the slower one first.
    pub(crate) fn contrast(&self) -> [&Case; 2] {
        let pair = (1..=CONFIRMING_NETWORKS).rev().find_map(|votes| opposed(&self.cases, votes));
        // A build's steppings may differ only in that one is mild or mixed.
        pair.unwrap_or([&self.cases[0], &self.cases[self.cases.len() - 1]])
    }

    /// Whether it says more than `claim`, which is that of the same machines.
    fn decides(&self, claim: &Claim<RunOutcome>) -> bool {
        let machines: usize = self.cases.iter().map(|case| case.claim.counted.machines).sum();
        let explains_all = machines >= claim.counted.machines
            && self.cases.iter().all(|case| !case.claim.is_mixed);
        self.has_several_networks() || (explains_all && !claim.is_settled())
    }

    fn has_several_networks(&self) -> bool {
        opposed(&self.cases, DISSENTING_NETWORKS).is_some()
    }
}

/// Adds the comparison of the `steppings` to the dependences on other facts. Of those on one fact
/// and one stepping it keeps the best supported, and a decisive one comes first.
pub(super) fn weigh(
    claim: &Claim<RunOutcome>,
    steppings: &[(Signature, Claim<RunOutcome>)],
    mut dependences: Vec<Dependence>,
) -> Vec<Dependence> {
    dependences.retain(|dependence| opposed(&dependence.cases, 1).is_some());
    // A stepping whose machines were cured by an update is not a clean stepping. So one that
    // another fact divides is left out when steppings are compared.
    let mut divided = BTreeSet::new();
    for dependence in &mut dependences {
        let stepping = steppings.iter().find(|(on, _)| Some(*on) == dependence.stepping);
        if dependence.decides(stepping.map_or(claim, |(_, own)| own)) {
            divided.extend(dependence.stepping);
            // A lone network never overturns a confirmed claim.
            dependence.is_decisive = dependence.has_several_networks() || !claim.is_settled();
        }
    }
    let undivided = steppings.iter().filter(|(on, _)| !divided.contains(on));
    let dependence = Dependence::among_steppings(undivided);
    if opposed(&dependence.cases, 1).is_some() {
        dependences.push(Dependence { is_decisive: dependence.decides(claim), ..dependence });
    }
    dependences.sort_by_cached_key(|one| {
        let networks: usize = one.cases.iter().map(|case| case.claim.counted.networks).sum();
        let place = (one.stepping, one.held.clone());
        (!one.is_decisive, one.confidence, one.fact, Reverse(networks), place)
    });
    let mut seen = BTreeSet::new();
    dependences.retain(|dependence| seen.insert((dependence.fact, dependence.stepping)));
    dependences
}

/// The first two cases, each with at least so many votes, of which one is clearly slower.
fn opposed(cases: &[Case], least_votes: usize) -> Option<[&Case; 2]> {
    let led = cases.iter().filter_map(|case| Some((case, case.claim.leader()?)));
    let led: Vec<_> = led.filter(|(_, leader)| leader.votes >= least_votes).collect();
    let highest = |leader: &Share<_>| leader.figure.map_or(0.0, |figure| figure.high);
    let leaders = led.iter().map(|(_, leader)| *leader);
    let fastest = leaders.min_by(|one, other| highest(one).total_cmp(&highest(other)))?;
    let (slow, slow_leader) = led.iter().find(|(_, leader)| is_slower(leader, fastest))?;
    let (fast, _) = led.iter().find(|(_, leader)| is_slower(slow_leader, leader))?;
    Some([slow, fast])
}

fn is_slower(one: &Share<RunOutcome>, other: &Share<RunOutcome>) -> bool {
    match (one.figure, other.figure) {
        // These are the near ends of their spreads, which no one network can move apart.
        (Some(one), Some(other)) => one.low >= FIGURES_DIFFER_FROM * other.high,
        _ => (one.value, other.value) == (RunOutcome::Affected, RunOutcome::Clean),
    }
}
