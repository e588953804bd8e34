//! What a table needs of one report, which is a hundredth of the report's size.

use offsetbench_report::analysis::{Analysis, WINNING_MARGIN};
use offsetbench_report::{Report, Size, Status, Summary, Topic};
use serde::Serialize;

#[derive(Serialize)]
pub(crate) struct Host {
    pub(super) file: String,
    /// Why no verdict of this run can be trusted, as under an emulator.
    pub(super) unreliable_because: Option<String>,
    #[serde(flatten)]
    pub(super) summary: Summary,
}

/// A verdict as a fleet counts it, the most pressing first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum HostVerdict {
    Affected,
    Mild,
    Inconclusive,
    Unreliable,
    NotMeasured,
    NotAffected,
}

impl Host {
    pub(crate) fn of(file: String, report: &Report) -> Self {
        let analysis = Analysis::of(report);
        let unreliable_because = analysis.exclusion.as_ref().map(ToString::to_string);
        Self { file, unreliable_because, summary: Summary::from(&analysis) }
    }

    pub(super) fn outcome(&self, topic: Topic) -> HostVerdict {
        let verdict = self.summary.verdicts.on(topic);
        match verdict.status {
            Status::NotMeasured => HostVerdict::NotMeasured,
            _ if self.unreliable_because.is_some() => HostVerdict::Unreliable,
            Status::Affected => HostVerdict::Affected,
            Status::NotAffected => HostVerdict::NotAffected,
            Status::Inconclusive if verdict.is_mild() => HostVerdict::Mild,
            Status::Inconclusive => HostVerdict::Inconclusive,
        }
    }

    /// What was seen to cure this host.
    pub(super) fn cure(&self) -> Option<HostCure<'_>> {
        let advice = &self.summary.advice;
        let setting =
            advice.glibc_tunables.as_deref().filter(|_| self.unreliable_because.is_none())?;
        Some(HostCure { setting, cost: advice.cost.zip(advice.cost_size), limit: advice.limit })
    }
}

/// A value of `GLIBC_TUNABLES`, with the worst that it did on the hosts that it cured.
#[derive(Clone, Copy)]
pub(super) struct HostCure<'a> {
    pub(super) setting: &'a str,
    /// How many times slower copies outside the windows became, and at or from which size.
    pub(super) cost: Option<(f64, Size)>,
    limit: Option<Size>,
}

impl HostCure<'_> {
    pub(super) fn factor(&self) -> Option<f64> {
        self.cost.map(|(factor, _)| factor)
    }

    /// Takes in the same setting on another host.
    pub(super) fn merge(&mut self, other: Self) {
        if other.factor() > self.factor() {
            self.cost = other.cost;
        }
        self.limit = self.limit.into_iter().chain(other.limit).min();
    }

    pub(super) fn cost_in_words(&self) -> String {
        let mut text = match self.cost.filter(|&(factor, _)| factor > WINNING_MARGIN) {
            Some((factor, size)) => {
                format!("Other copies got up to {factor:.1}x slower, at {size}.")
            }
            None => "No other copy that was timed got clearly slower.".to_owned(),
        };
        text.extend(self.limit.map(|size| format!(" From {size}, rep movsb may be used again.")));
        text
    }
}

impl HostVerdict {
    pub(super) const ALL: [Self; 6] = [
        Self::Affected,
        Self::Mild,
        Self::Inconclusive,
        Self::Unreliable,
        Self::NotMeasured,
        Self::NotAffected,
    ];

    /// As in JSON. It has no space, so `awk` and `grep -w` can tell it from every other.
    pub(super) fn key(self) -> &'static str {
        match self {
            Self::Affected => "affected",
            Self::Mild => "mild",
            Self::Inconclusive => "inconclusive",
            Self::Unreliable => "unreliable",
            Self::NotMeasured => "not_measured",
            Self::NotAffected => "not_affected",
        }
    }
}
