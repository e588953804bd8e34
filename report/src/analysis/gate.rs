//! `memset` tests its non-temporal threshold only above that of `rep stosb`, which acts as a gate.

use super::band::WinningSizes;
use super::decision::{Decision, crossover, move_start};
use super::threshold_advice::Evidence;
use crate::thresholds::ThresholdAdvice::{self, Absent, Keep, Lower, Never, Raise, Unclear};
use crate::thresholds::{ThresholdKind, ThresholdReason};

impl Evidence<'_> {
    /// Where `rep stosb` is not worth using, its threshold must still let `memset` through to
    /// non-temporal stores.
    pub(super) fn decide_on_rep_stosb(&self) -> Decision {
        let decision = self.decide(ThresholdKind::RepStosb);
        match decision.advice {
            Keep | Never | Unclear => self.open_the_gate(decision.advice).unwrap_or(decision),
            Lower | Raise | Absent => decision,
        }
    }

    /// `advice` is what `rep stosb` would get for its own sake.
    fn open_the_gate(&self, advice: ThresholdAdvice) -> Option<Decision> {
        let kind = ThresholdKind::MemsetNonTemporal;
        let curve = self.crossovers.curve(kind);
        let threshold =
            self.strategy.threshold(kind).filter(|_| crossover(kind, curve).is_some())?;
        let streams_from = match move_start(kind, curve, threshold) {
            Some(change) if self.current(kind).is_some() => change.suggested?,
            _ => threshold,
        };
        let first_win = WinningSizes::of(curve).wins().find(|&size| size >= streams_from)?;
        let current = self.current(ThresholdKind::RepStosb)?;
        let is_shut = current > first_win;
        let gate = Decision {
            advice: if is_shut { Lower } else { Raise },
            reason: ThresholdReason::Gate,
            suggested: Some(streams_from),
        };
        if is_shut {
            return self.helps(ThresholdKind::RepStosb, &gate).then_some(gate);
        }
        let leaves_sizes_to_rep_stosb = current.0 + 1 < streams_from.0;
        match advice {
            Never if leaves_sizes_to_rep_stosb => Some(gate),
            Never => Some(Decision::plain(Keep, ThresholdReason::Gate)),
            _ => None,
        }
    }
}
