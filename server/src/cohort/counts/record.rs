//! A count as the flat fields that the API and the CSV both give.

use super::count::{Count, SharedExtent};
use crate::cohort::runs::{Fact, RunOutcome};
use crate::cohort::votes::{Claim, Confidence, Figure, Support};

#[derive(Default)]
pub(crate) struct Record<'a> {
    /// A verdict's four values, or `mixed`.
    pub(crate) status: &'static str,
    /// `mild` where that is the commonest vote. The status is then `inconclusive`.
    pub(crate) cause: Option<&'static str>,
    pub(crate) confidence: Confidence,
    pub(crate) counted: Support,
    /// Machines.
    pub(crate) affected: usize,
    pub(crate) mild: usize,
    pub(crate) not_affected: usize,
    /// Of the affected machines, or in a mild cohort of the mild ones. Likewise `extents`.
    pub(crate) slowdown: Option<Figure>,
    pub(crate) extents: Vec<&'a SharedExtent>,
    /// The first of those, unless the cohort is clean.
    pub(crate) extent: Option<String>,
    /// The fact that says more of the cohort than its status does.
    pub(crate) depends_on: Option<Fact>,
}

impl From<&Claim<RunOutcome>> for Record<'_> {
    fn from(claim: &Claim<RunOutcome>) -> Self {
        let leader = claim.leader();
        let value = leader.map(|leader| leader.value);
        let share = |outcome| claim.share(&outcome);
        let machines = |outcome| share(outcome).map_or(0, |share| share.support.machines);
        let (status, cause, slow) = match value {
            None => ("mixed", None, share(RunOutcome::Affected)),
            Some(RunOutcome::Affected) => ("affected", None, leader),
            Some(RunOutcome::Mild) => ("inconclusive", Some("mild"), leader),
            Some(_) => ("not_affected", None, None),
        };
        Self {
            status,
            cause,
            confidence: claim.confidence,
            counted: claim.counted,
            affected: machines(RunOutcome::Affected),
            mild: machines(RunOutcome::Mild),
            not_affected: machines(RunOutcome::Clean),
            slowdown: slow.and_then(|share| share.figure),
            ..Self::default()
        }
    }
}

impl<'a> From<&'a Count> for Record<'a> {
    fn from(count: &'a Count) -> Self {
        let Some(claim) = &count.claim else {
            let status = if count.inconclusive > 0 { "inconclusive" } else { "not_measured" };
            return Self { status, ..Self::default() };
        };
        let value = claim.leader().map(|leader| leader.value);
        let slow = value.filter(|value| value.is_slow()).unwrap_or(RunOutcome::Affected);
        let extents: Vec<_> = count.extents.iter().filter(|one| one.outcome == slow).collect();
        let commonest = extents.first().copied().filter(|_| value != Some(RunOutcome::Clean));
        let depends_on = count.decisive().map(|dependence| dependence.fact);
        Self { extent: commonest.map(ToString::to_string), extents, depends_on, ..claim.into() }
    }
}
