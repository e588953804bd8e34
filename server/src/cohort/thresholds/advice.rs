//! A cohort's advice on one value of a threshold.

use std::collections::BTreeMap;

use offsetbench_report::ThresholdAdvice::{Absent, Keep, Lower, Never, Raise, Unclear};
use offsetbench_report::cpu::Signature;
use offsetbench_report::statistics::median_by;
use offsetbench_report::{Size, ThresholdAdvice, ThresholdKind, ThresholdReason};

use super::histogram::Histogram;
use super::placings::PlacingId;
use super::voices::{Backers, Microcode, Voice};
use crate::cohort::runs::Index;

pub(crate) struct ValueAdvice {
    pub(crate) current: Option<Size>,
    pub(crate) advice: ThresholdAdvice,
    pub(crate) reason: ThresholdReason,
    pub(crate) suggested: Option<Size>,
    /// The median network's.
    pub(crate) gain: Option<f32>,
    /// The worst of any network.
    pub(crate) loss: Option<f32>,
    /// Those that give this advice.
    pub(crate) machines: usize,
    pub(crate) networks: usize,
    /// The stepping and microcode that it follows, where others would advise otherwise.
    pub(crate) worst: Option<(Signature, String)>,
}

impl ValueAdvice {
    pub(crate) fn advises_change(&self) -> bool {
        match self.advice {
            Lower | Raise | Never => true,
            Keep | Unclear | Absent => false,
        }
    }
}

/// Greater for advice that leaves fewer sizes to the challenger. The CPU that needs the most
/// caution is the worst one.
fn caution(kind: ThresholdKind, advice: ThresholdAdvice) -> u8 {
    let is_upper_end = kind == ThresholdKind::RepMovsbStop;
    match advice {
        Absent => 0,
        Unclear => 1,
        Raise if is_upper_end => 2,
        Lower if !is_upper_end => 2,
        Keep => 3,
        Lower | Raise => 4,
        Never => 5,
    }
}

/// The commonest advice. A tie goes to the more cautious, and `unclear` yields to any other.
fn commonest(
    kind: ThresholdKind,
    counts: impl Iterator<Item = (ThresholdAdvice, usize)>,
) -> Option<ThresholdAdvice> {
    let winner =
        counts.max_by_key(|&(advice, votes)| (advice != Unclear, votes, caution(kind, advice)));
    winner.map(|(advice, _)| advice)
}

/// What the machines that have one value of a threshold advise.
#[derive(Default)]
pub(super) struct ValuePoll {
    /// Each network has one vote under each microcode.
    votes: BTreeMap<Microcode, Histogram<ThresholdAdvice>>,
    camps: BTreeMap<ThresholdAdvice, Camp>,
}

/// The machines that give one advice. The figures are those of each network's latest run.
#[derive(Default)]
struct Camp {
    backers: Backers,
    placings: Histogram<PlacingId>,
    gains: Vec<f32>,
    worst_loss: Option<f32>,
}

struct MicrocodeAdvice<'a> {
    stepping: Signature,
    microcode: &'a str,
    advice: ThresholdAdvice,
    networks: usize,
}

impl ValuePoll {
    /// Takes the voices of one network, machine by machine, and reorders them.
    pub(super) fn add(&mut self, voices: &mut [Voice<'_>], kind: ThresholdKind) {
        let agree = |one: &Voice<'_>, next: &Voice<'_>| one.advice() == next.advice();
        voices.sort_by_key(Voice::advice);
        for agreeing in voices.chunk_by(agree) {
            self.camps.entry(agreeing[0].advice()).or_default().add(agreeing);
        }
        voices.sort_by_key(Voice::microcode);
        for alike in voices.chunk_by(|one, next| one.microcode() == next.microcode()) {
            let counts = alike.chunk_by(agree).map(|same| (same[0].advice(), same.len()));
            if let Some(vote) = commonest(kind, counts) {
                self.votes.entry(alike[0].microcode()).or_default().add(vote);
            }
        }
    }

    /// The worst microcode decides.
    pub(super) fn advise(
        mut self,
        index: &Index,
        kind: ThresholdKind,
        current: Option<Size>,
    ) -> Option<ValueAdvice> {
        let mut verdicts = Vec::new();
        for (&(stepping, microcode), votes) in &self.votes {
            let (advice, networks) = (commonest(kind, votes.counts())?, votes.total());
            let microcode = index.text(microcode);
            verdicts.push(MicrocodeAdvice { stepping, microcode, advice, networks });
        }
        let worst = verdicts.iter().max_by_key(|one| {
            (caution(kind, one.advice), one.networks, one.stepping, one.microcode)
        })?;
        let advice = worst.advice;
        let is_disputed = verdicts.iter().any(|one| one.advice != advice && one.advice != Unclear);

        let mut camp = self.camps.remove(&advice)?;
        let reasons = camp.placings.of(|id| Some(index.placings.get(id).reason));
        let (reason, _) = reasons.counts().max_by_key(|&(reason, votes)| (votes, reason.key()))?;
        Some(ValueAdvice {
            current,
            advice,
            reason,
            suggested: camp.placings.of(|id| index.placings.get(id).suggested).median(),
            gain: median_by(&mut camp.gains, f32::total_cmp),
            loss: camp.worst_loss,
            machines: camp.backers.machines,
            networks: camp.backers.networks,
            worst: is_disputed.then(|| (worst.stepping, worst.microcode.to_owned())),
        })
    }
}

impl Camp {
    fn add(&mut self, voices: &[Voice<'_>]) {
        let Some(Voice { opinion, .. }) = self.backers.add(voices.iter()) else { return };
        self.placings.add(opinion.id);
        self.gains.extend(opinion.gain);
        self.worst_loss = self.worst_loss.into_iter().chain(opinion.loss).reduce(f32::max);
    }
}

/// Where some of the cohort has a window, no value may be moved towards it, not even one that only
/// clean machines happen to have.
pub(super) fn keep_out_of_windows(values: &mut [ValueAdvice], kind: ThresholdKind) {
    if values.iter().all(|value| value.reason != ThresholdReason::Window) {
        return;
    }
    for value in values.iter_mut().filter(|value| value.advises_change()) {
        if caution(kind, value.advice) < caution(kind, Keep) {
            value.advice = Keep;
            value.reason = ThresholdReason::Window;
            (value.suggested, value.gain, value.loss) = (None, None, None);
        }
    }
}
