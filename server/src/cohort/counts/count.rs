//! One verdict of one cohort on one platform, read off its sums.

use std::cmp::Reverse;
use std::fmt;

use offsetbench_report::cpu::Signature;

use super::dependence::{Case, Dependence, weigh};
use super::standing::Standing;
use crate::cohort::grouping::grouped;
use crate::cohort::runs::{CaseKey, Comparison, ExtentText, Index, Label, RunOutcome, TopicSums};
use crate::cohort::votes::{Claim, Confidence, DISSENTING_NETWORKS, Share, Support, Tally};

#[derive(Clone, Debug, Default)]
pub(crate) struct Count {
    /// `None` while no machine counts.
    pub(crate) claim: Option<Claim<RunOutcome>>,
    /// The facts by which the machines differ. A decisive one comes first.
    pub(crate) dependences: Vec<Dependence>,
    /// Machines whose latest answer was inconclusive. An earlier run may still count for them.
    pub(crate) inconclusive: usize,
    /// For a libc build, the machines that could not have found it wanting, and so do not count.
    pub(crate) unable: usize,
    /// Where the slow machines are slow, the best supported first.
    pub(crate) extents: Vec<SharedExtent>,
    /// The distances of their shoulders, with the slowdown there.
    pub(crate) shoulders: Vec<Share<String>>,
    /// The claim on each stepping, the worst first.
    pub(crate) steppings: Vec<(Signature, Claim<RunOutcome>)>,
}

/// The windows, or libc's sizes, that some machines share.
#[derive(Clone, Debug)]
pub(crate) struct SharedExtent {
    pub(crate) outcome: RunOutcome,
    /// Such as "1..31". It is empty where only `from_size` is known.
    pub(crate) ranges: String,
    /// The size from which large copies are slow, such as "24 MiB".
    pub(crate) from_size: Option<String>,
    pub(crate) support: Support,
    pub(crate) steppings: Vec<Signature>,
}

/// Such as "about 1..400 from 24 MiB".
impl fmt::Display for SharedExtent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.ranges.as_str(), &self.from_size) {
            (ranges, None) => f.write_str(ranges),
            ("", Some(size)) => write!(f, "from {size}"),
            (ranges, Some(size)) => write!(f, "{ranges} from {size}"),
        }
    }
}

impl Count {
    pub(crate) fn standing(&self) -> Standing {
        match (self.decisive(), &self.claim) {
            (Some(dependence), _) => Standing::DependsOn(dependence.fact),
            (None, Some(claim)) => claim.leader().map_or(Standing::Mixed, |own| own.value.into()),
            (None, None) if self.inconclusive > 0 => Standing::Inconclusive,
            (None, None) => Standing::NotMeasured,
        }
    }

    /// Whether enough networks bear out its standing.
    pub(crate) fn is_confirmed(&self) -> bool {
        let of_claim = self.claim.as_ref().map(|claim| claim.confidence);
        let confidence = self.decisive().map(|dependence| dependence.confidence).or(of_claim);
        confidence == Some(Confidence::Confirmed)
    }

    /// Whether no machine has tried, not even one that failed or could not have found anything.
    pub(crate) fn is_empty(&self) -> bool {
        self.standing() == Standing::NotMeasured && self.unable == 0
    }

    /// The dependence that says more of the cohort than its claim does.
    pub(crate) fn decisive(&self) -> Option<&Dependence> {
        self.dependences.first().filter(|dependence| dependence.is_decisive)
    }

    /// Whether glibc must reckon with a slow window. A mild one counts, and so does one that only
    /// some microcode has, since glibc does not look at the microcode.
    pub(crate) fn shows_a_window(&self) -> bool {
        let Some(claim) = &self.claim else { return false };
        claim.leader().is_none_or(|leader| leader.value.is_slow()) || self.decisive().is_some()
    }

    /// `of_a_build` is for a verdict on libc, in a cohort that has one build.
    pub(super) fn of(index: &Index, sums: &TopicSums, of_a_build: bool) -> Self {
        let steppings = steppings(sums);
        let mut claim = sums.outcomes.claim();
        let dependences = match &mut claim {
            None => Vec::new(),
            Some(claim) if of_a_build => Vec::from_iter(follow_the_worst(claim, &steppings)),
            Some(claim) => weigh(claim, &steppings, dependences(index, sums)),
        };
        let written = |Share { value, support, votes, figure }: Share<ExtentText>| Share {
            value: value.ranges(&index.labels, None),
            support,
            votes,
            figure,
        };
        let mut shoulders: Vec<_> = sums.shoulders.shares().into_iter().map(written).collect();
        shoulders.sort_by_cached_key(|share| (Reverse(share.support), share.value.clone()));
        let TopicSums { inconclusive, unable, .. } = *sums;
        let extents = extents(index, sums);
        Self { claim, dependences, inconclusive, unable, extents, shoulders, steppings }
    }
}

fn extents(index: &Index, sums: &TopicSums) -> Vec<SharedExtent> {
    let mut places = grouped(sums.places.shares().into_iter().map(|share| share.value));
    let mut extents = Vec::new();
    for Share { value: (outcome, text), support, figure, .. } in sums.extents.shares() {
        let mut steppings = places.remove(&(outcome, text)).unwrap_or_default();
        steppings.sort_unstable();
        extents.push(SharedExtent {
            outcome,
            ranges: text.ranges(&index.labels, figure),
            from_size: text.least_size(&index.labels),
            support,
            steppings,
        });
    }
    // Ties go by text, which every replica orders alike.
    extents.sort_by_cached_key(|one| (one.outcome, Reverse(one.support), one.to_string()));
    extents
}

fn steppings(sums: &TopicSums) -> Vec<(Signature, Claim<RunOutcome>)> {
    let claim_on = |(key, tally): (&CaseKey, &Tally<RunOutcome>)| match key {
        CaseKey::On(signature) => Some((*signature, tally.claim()?)),
        CaseKey::Under { .. } => None,
    };
    let mut steppings: Vec<_> = sums.cases.iter().filter_map(claim_on).collect();
    steppings.sort_by_key(|(_, claim)| (severity(claim), claim.confidence, Reverse(claim.counted)));
    steppings
}

/// Sorts the worst first. A mixed claim has affected machines, so it comes right after those.
fn severity(claim: &Claim<RunOutcome>) -> (RunOutcome, bool) {
    (claim.leader().map_or(RunOutcome::Affected, |leader| leader.value), claim.is_mixed)
}

fn dependences(index: &Index, sums: &TopicSums) -> Vec<Dependence> {
    let compared = sums.cases.iter().filter_map(|(key, tally)| match *key {
        CaseKey::Under { comparison, value } => Some((comparison, (value, tally))),
        CaseKey::On(_) => None,
    });
    let case = |(value, tally): (Label, &Tally<RunOutcome>)| {
        Some(Case { value: index.text(value).into(), claim: tally.claim()? })
    };
    let mut dependences = Vec::new();
    for (Comparison { fact, stepping, held }, tallies) in grouped(compared) {
        if tallies.len() > 1 {
            let held = held.filter(|held| held.is_a_value()).map(|held| index.text(held).into());
            let cases = tallies.into_iter().filter_map(case).collect();
            dependences.push(Dependence { stepping, held, ..Dependence::new(fact, cases) });
        }
    }
    dependences
}

/// Gives a libc build the standing of its worst stepping, since clean CPUs cannot clear it.
/// Returns how the steppings differ, if they do.
fn follow_the_worst(
    claim: &mut Claim<RunOutcome>,
    steppings: &[(Signature, Claim<RunOutcome>)],
) -> Option<Dependence> {
    let ((_, worst), (_, best)) = (steppings.first()?, steppings.last()?);
    let (value, is_mixed) = severity(worst);
    // One network alone does not overturn what others have confirmed. Then both are told.
    let is_lone = claim.share(&value).is_some_and(|own| own.support.networks < DISSENTING_NETWORKS);
    let is_decisive = is_lone && claim.is_settled();
    claim.shares.sort_by_key(|share| share.value != value);
    claim.is_mixed = is_mixed;
    // Steppings that are as bad as the worst confirm it together.
    claim.confidence = worst.confidence.min(Confidence::of(claim.shares[0].votes));
    (severity(worst) != severity(best))
        .then(|| Dependence { is_decisive, ..Dependence::among_steppings(steppings.iter()) })
}
