//! A verdict in a few words, such as "affected, 17x".

use std::fmt;

use offsetbench_report::Verdict;

use crate::cohort::{Fact, Figure, RunOutcome, Share, Standing};

#[derive(Clone, Copy)]
pub(crate) struct Headline {
    pub(crate) standing: Standing,
    pub(super) slowdown: Option<Figure>,
}

impl Headline {
    /// One run's own verdict.
    pub(crate) fn of_run(outcome: RunOutcome, slowdown: Option<f32>) -> Self {
        let alone = |own| Figure { median: own, low: own, high: own, networks: 1 };
        Self { standing: outcome.into(), slowdown: slowdown.map(alone) }
    }

    pub(crate) fn of_verdict(verdict: &Verdict) -> Self {
        Self::of_run(RunOutcome::of(verdict), verdict.slowdown.map(|slowdown| slowdown as f32))
    }

    /// Its class in the style sheet, which gives it a shape and a colour.
    pub(crate) fn class(&self) -> &'static str {
        match self.standing {
            Standing::Affected => "affected",
            Standing::DependsOn(_) | Standing::Mixed => "mixed",
            Standing::Mild => "mild",
            Standing::Clean => "not_affected",
            Standing::Inconclusive | Standing::NotMeasured => "not_measured",
        }
    }
}

impl From<&Share<RunOutcome>> for Headline {
    fn from(share: &Share<RunOutcome>) -> Self {
        Self { standing: share.value.into(), slowdown: share.figure }
    }
}

impl fmt::Display for Headline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.slowdown {
            Some(slowdown) => write!(f, "{}, {slowdown}", self.standing),
            None => self.standing.fmt(f),
        }
    }
}

/// The feed stores these words to tell what has changed, so rewording one announces it anew.
impl fmt::Display for Standing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Affected => "affected",
            Self::DependsOn(fact) => return write!(f, "depends on {fact}"),
            Self::Mixed => "mixed",
            Self::Mild => "mild",
            Self::Clean => "not affected",
            Self::Inconclusive => "inconclusive",
            Self::NotMeasured => "not measured",
        })
    }
}

impl fmt::Display for Fact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Self::Flags { "ERMS/FSRM" } else { self.key() })
    }
}

/// A slowdown, such as "17x" or "5.4x". A median does not stand for figures that lie far apart,
/// so those are given as "2.2x to 25x".
impl fmt::Display for Figure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let times = |factor: f32| format!("{factor:.0$}x", usize::from(factor < 9.95));
        if self.is_wide() {
            write!(f, "{} to {}", times(self.low), times(self.high))
        } else {
            f.write_str(&times(self.median))
        }
    }
}

/// The API's word for "unconfirmed" is `provisional`.
pub(crate) fn confidence(is_confirmed: bool) -> &'static str {
    if is_confirmed { "confirmed" } else { "unconfirmed" }
}
