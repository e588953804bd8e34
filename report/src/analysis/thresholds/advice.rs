//! From the crossovers and the windows to advice on each threshold.

use super::band::WinningSizes;
use super::crossovers::Crossovers;
use super::decision::{
    Decision, crossover, is_noisy_around, is_too_noisy, move_start, supports_a_change,
};
use super::effect::{Effect, Speeds};
use crate::analysis::rules::WINNING_MARGIN;
use crate::facts::LibcFacts;
use crate::glibc::{Strategy, Way};
use crate::statistics::hundredths;
use crate::thresholds::ThresholdAdvice::{self, Absent, Keep, Lower, Never, Raise, Unclear};
use crate::thresholds::{Threshold, ThresholdKind, ThresholdReason, Thresholds};
use crate::units::Size;
use crate::verdict::{Status, Verdict, Verdicts};

/// All that the advice rests on.
#[derive(Clone, Copy)]
pub(crate) struct Evidence<'a> {
    pub(crate) libc: &'a LibcFacts,
    pub(crate) strategy: Strategy,
    pub(crate) crossovers: &'a Crossovers,
    pub(crate) verdicts: &'a Verdicts,
}

impl Evidence<'_> {
    pub(crate) fn thresholds(&self) -> Thresholds {
        let rep_stosb = self.decide_on_rep_stosb();
        // `memset` tests its other threshold only above this one, so that is judged as this advice
        // would leave it.
        let strategy = match (rep_stosb.advice, rep_stosb.suggested) {
            (Lower | Raise, Some(size)) => self.starting_at(ThresholdKind::RepStosb, size),
            _ => self.strategy,
        };
        let past_rep_stosb = Self { strategy, ..*self };
        let threshold = |evidence: &Self, kind| evidence.threshold(kind, &evidence.decide(kind));
        Thresholds {
            rep_movsb: threshold(self, ThresholdKind::RepMovsb),
            rep_movsb_stop: threshold(self, ThresholdKind::RepMovsbStop),
            non_temporal: threshold(self, ThresholdKind::NonTemporal),
            rep_stosb: self.threshold(ThresholdKind::RepStosb, &rep_stosb),
            memset_non_temporal: threshold(&past_rep_stosb, ThresholdKind::MemsetNonTemporal),
        }
    }

    fn threshold(&self, kind: ThresholdKind, decision: &Decision) -> Threshold {
        let effect = self.effect(kind, decision);
        let leaves_window = decision.reason == ThresholdReason::Window && decision.advice != Keep;
        let slowdown = self.verdicts.libc.slowdown.or(self.verdicts.cpu.slowdown);
        Threshold {
            current: self.current(kind),
            measured: crossover(kind, self.crossovers.curve(kind)),
            advice: decision.advice,
            reason: decision.reason,
            suggested: decision.suggested,
            gain: effect.map(|effect| hundredths(effect.typical_gain)),
            window_gain: slowdown.filter(|_| leaves_window),
            loss: effect.map(|effect| hundredths(effect.worst_loss)),
            all_cores: crossover(kind, self.crossovers.all_cores_curve(kind)),
        }
    }

    fn decide(&self, kind: ThresholdKind) -> Decision {
        let curve = self.crossovers.curve(kind);
        if curve.is_empty() {
            let advice = if self.current(kind).is_some() { Unclear } else { Absent };
            return Decision::plain(advice, ThresholdReason::NotMeasured);
        }
        // A build that prints no threshold can still be seen to fall into the window.
        if kind == ThresholdKind::RepMovsb && self.verdicts.libc.is_affected() {
            return Decision::plain(Never, ThresholdReason::Window);
        }
        let Some(current) = self.current(kind) else {
            return Decision::plain(Absent, ThresholdReason::NotPrinted);
        };
        if !self.is_reached(kind) {
            return Decision::plain(Keep, ThresholdReason::NotUsed);
        }
        if let Some(decision) = self.out_of_the_rep_movsb_window(kind) {
            return decision;
        }
        if is_too_noisy(curve) {
            return Decision::plain(Unclear, ThresholdReason::Noise);
        }
        let change = match kind {
            ThresholdKind::RepMovsbStop => self.move_stop(&WinningSizes::of(curve), current),
            _ => move_start(kind, curve, current),
        };
        match change {
            Some(_) if !supports_a_change(kind, curve) => {
                Decision::plain(Unclear, ThresholdReason::NotPlaced)
            }
            Some(change) => self.objection(kind, &change).unwrap_or(change),
            None if is_noisy_around(curve, current) => {
                Decision::plain(Unclear, ThresholdReason::Noise)
            }
            None => Decision::plain(Keep, ThresholdReason::Tie),
        }
    }

    /// Whether this glibc ever compares a size with the threshold.
    fn is_reached(&self, kind: ThresholdKind) -> bool {
        const LARGER_THAN_ANY_CACHE: Size = Size(1 << 40);
        match kind {
            ThresholdKind::RepMovsb | ThresholdKind::RepMovsbStop | ThresholdKind::RepStosb => {
                self.strategy.has_erms()
            }
            ThresholdKind::NonTemporal => true,
            ThresholdKind::MemsetNonTemporal => {
                self.strategy.memset(LARGER_THAN_ANY_CACHE) != Way::Vector
            }
        }
    }

    /// Where `rep movsb` has a window, no size may be left to it, whatever it gains elsewhere.
    fn out_of_the_rep_movsb_window(&self, kind: ThresholdKind) -> Option<Decision> {
        if !has_window(&self.verdicts.cpu) {
            return None;
        }
        let (advice, suggested) = match (kind, self.strategy.rep_movsb_sizes()) {
            (ThresholdKind::RepMovsb | ThresholdKind::RepMovsbStop, None) => (Keep, None),
            // A build that keeps 32 bits of it can go no higher.
            (ThresholdKind::RepMovsb, _) if self.current(kind) == Some(Size(u32::MAX.into())) => {
                (Keep, None)
            }
            (ThresholdKind::RepMovsb, Some(_)) => (Never, None),
            (ThresholdKind::RepMovsbStop, Some(sizes)) => (Lower, Some(Size(sizes.first().0 - 1))),
            _ => return None,
        };
        Some(Decision { advice, reason: ThresholdReason::Window, suggested })
    }

    fn move_stop(&self, band: &WinningSizes<'_>, current: Size) -> Option<Decision> {
        if let Some(loss) = band.first_loss_above().filter(|&loss| loss < current) {
            return Some(Decision::by_crossover(Lower, Some(loss)));
        }
        // The sizes from the non-temporal threshold on are that threshold's concern.
        let ceiling = self.current(ThresholdKind::NonTemporal).unwrap_or(Size::NEVER);
        let last_win = band.wins().rfind(|&size| size < ceiling)?;
        let past_it = Size(2 * last_win.0).min(ceiling);
        (last_win > current).then(|| Decision::by_crossover(Raise, Some(past_it)))
    }

    /// What to say instead of a change that would, or might, do harm.
    fn objection(&self, kind: ThresholdKind, change: &Decision) -> Option<Decision> {
        let (before, after) = (self.strategy, self.strategy_after(kind, change)?);
        let more_rep = match (before.rep_movsb_sizes(), after.rep_movsb_sizes()) {
            (Some(old), Some(new)) => new.first() < old.first() || new.last() > old.last(),
            (_, new) => new.is_some(),
        };
        let non_temporal = |strategy: Strategy| strategy.threshold(ThresholdKind::NonTemporal);
        let more_non_temporal = non_temporal(after) < non_temporal(before);
        let entered = match kind {
            ThresholdKind::RepStosb | ThresholdKind::MemsetNonTemporal => None,
            _ if more_non_temporal => Some(&self.verdicts.large_copy),
            _ if more_rep => Some(&self.verdicts.cpu),
            _ => None,
        };
        if let Some(verdict) = entered {
            if has_window(verdict) {
                return Some(Decision::plain(Keep, ThresholdReason::Window));
            }
            if verdict.status != Status::NotAffected {
                return Some(Decision::plain(Unclear, ThresholdReason::Noise));
            }
        }
        // A challenger that beats the vector loop may still lose to the other one, which it would
        // replace, or win only at sizes that the other one keeps.
        let favours_challenger = match kind {
            ThresholdKind::RepMovsbStop => change.advice == Raise,
            _ => change.advice == Lower,
        };
        let is_useless = favours_challenger && !self.helps(kind, change);
        is_useless.then(|| Decision::plain(Keep, ThresholdReason::Tie))
    }

    fn current(&self, kind: ThresholdKind) -> Option<Size> {
        kind.value_in(self.libc)
    }

    fn helps(&self, kind: ThresholdKind, change: &Decision) -> bool {
        self.effect(kind, change).is_some_and(|effect| effect.worst_loss <= WINNING_MARGIN)
    }

    fn effect(&self, kind: ThresholdKind, decision: &Decision) -> Option<Effect> {
        let after = self.strategy_after(kind, decision)?;
        Speeds::behind(kind, self.crossovers).effect(self.strategy, after)
    }

    fn starting_at(&self, kind: ThresholdKind, size: Size) -> Strategy {
        self.strategy.with(kind, kind.value_to_start_at(size))
    }

    /// `None` when the decision changes nothing.
    fn strategy_after(&self, kind: ThresholdKind, decision: &Decision) -> Option<Strategy> {
        if !matches!(decision.advice, Lower | Raise | Never) {
            return None;
        }
        let size = decision.suggested.unwrap_or(Size::NEVER);
        let after = self.starting_at(kind, size);
        if decision.reason == ThresholdReason::Gate {
            return Some(after.with(ThresholdKind::MemsetNonTemporal, size));
        }
        // Lowering this threshold also sends large sizes to `rep movsb`, so apply the stop threshold too.
        if kind == ThresholdKind::RepMovsb
            && decision.advice == Lower
            && let Some(loss) = WinningSizes::of(self.crossovers.curve(kind)).first_loss_above()
            && after.memcpy(loss) == Way::Rep
        {
            return Some(after.with(ThresholdKind::RepMovsbStop, loss));
        }
        Some(after)
    }
}

/// `memset` tests its non-temporal threshold only above that of `rep stosb`, which acts as a gate.
impl Evidence<'_> {
    /// Where `rep stosb` is not worth using, its threshold must still let `memset` through to
    /// non-temporal stores.
    fn decide_on_rep_stosb(&self) -> Decision {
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

/// A mild window counts too.
fn has_window(verdict: &Verdict) -> bool {
    verdict.is_affected() || !verdict.windows().is_empty()
}
