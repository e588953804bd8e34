//! Facts that decide a claim, such as a microcode level under which the window is gone.
//!
//! A cohort's own tally hides these: it reads "mixed" while machines upgrade, and "not affected"
//! once all have. So the same tally is also taken under each value of the fact.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use offsetbench_report::cpu::Signature;

use super::claim::{
    CONFIRMING_NETWORKS, Claim, Confidence, DISSENTING_NETWORKS, FIGURES_DIFFER_FROM,
};
use super::tally::Vote;

/// In the order in which they are blamed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Fact {
    Microcode,
    /// ERMS and FSRM, which firmware sets.
    Flags,
    Libc,
    Stepping,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Dependence<V> {
    pub(crate) fact: Fact,
    /// Set where all the cases share one.
    pub(crate) stepping: Option<Signature>,
    /// The value of another fact that all the cases share, because it could make the difference.
    pub(crate) held: Option<String>,
    /// The best supported first.
    pub(crate) cases: Vec<Case<V>>,
    /// Confirmed once two cases that differ both are.
    pub(crate) confidence: Confidence,
    pub(in crate::cohort) is_decisive: bool,
}

/// What the machines say under one value of a fact.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Case<V> {
    pub(crate) value: String,
    pub(crate) claim: Claim<V>,
}

impl<V: Vote> Dependence<V> {
    pub(in crate::cohort) fn new(fact: Fact, mut cases: Vec<Case<V>>) -> Self {
        // Ties go by text, which every replica orders alike.
        cases.sort_by_cached_key(|case| (Reverse(case.claim.counted), case.value.clone()));
        let is_confirmed = differ(&cases, CONFIRMING_NETWORKS);
        let confidence = if is_confirmed { Confidence::Confirmed } else { Confidence::Provisional };
        Self { fact, stepping: None, held: None, cases, confidence, is_decisive: false }
    }

    /// Whether it accounts for every machine, and leaves no disagreement within a case.
    fn explains(&self, claim: &Claim<V>) -> bool {
        let machines: usize = self.cases.iter().map(|case| case.claim.counted.machines).sum();
        machines >= claim.counted.machines && self.cases.iter().all(|case| !case.claim.is_mixed)
    }
}

impl<V: Vote> Claim<V> {
    /// Keeps those whose cases differ: for each fact on each stepping, the best supported.
    pub(in crate::cohort) fn compare(&mut self, mut dependences: Vec<Dependence<V>>) {
        dependences.retain(|dependence| differ(&dependence.cases, 1));
        for dependence in &mut dependences {
            // A lone network never overturns a confirmed claim.
            dependence.is_decisive = differ(&dependence.cases, DISSENTING_NETWORKS)
                || (!self.is_settled() && dependence.explains(self));
        }
        dependences.sort_by_cached_key(|one| {
            let networks: usize = one.cases.iter().map(|case| case.claim.counted.networks).sum();
            let place = (one.stepping, one.held.clone());
            (!one.is_decisive, one.confidence, one.fact, Reverse(networks), place)
        });
        let mut seen = BTreeSet::new();
        dependences.retain(|dependence| seen.insert((dependence.fact, dependence.stepping)));
        self.dependences = dependences;
    }
}

/// Whether two cases, each with so many votes, take opposite sides or have figures far apart.
fn differ<V: Vote>(cases: &[Case<V>], least_votes: usize) -> bool {
    let leaders = cases.iter().filter_map(|case| case.claim.leader());
    let leaders: Vec<_> = leaders.filter(|leader| leader.votes >= least_votes).collect();
    let values = leaders.iter().map(|leader| &leader.value);
    let sides: BTreeSet<_> = values.filter(|value| value.takes_sides()).collect();

    // The near ends of their spreads, which no one network can move apart.
    let figures = || leaders.iter().filter_map(|leader| leader.figure);
    let highest_low = figures().map(|figure| figure.low).fold(0.0, f32::max);
    let lowest_high = figures().map(|figure| figure.high).fold(f32::INFINITY, f32::min);
    sides.len() > 1 || highest_low >= FIGURES_DIFFER_FROM * lowest_high
}

impl Fact {
    /// As in the API and, but for the stepping, in a page's `?by=`.
    pub(crate) fn key(self) -> &'static str {
        match self {
            Self::Microcode => "microcode",
            Self::Flags => "flags",
            Self::Libc => "libc",
            Self::Stepping => "stepping",
        }
    }
}
