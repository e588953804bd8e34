//! glibc's five thresholds, and what a run advises for each, as the summary holds them.

use serde::{Deserialize, Serialize};

use crate::facts::LibcFacts;
use crate::units::{Size, SizeRange};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub enum ThresholdKind {
    RepMovsb,
    RepMovsbStop,
    NonTemporal,
    RepStosb,
    MemsetNonTemporal,
}

impl ThresholdKind {
    pub const ALL: [Self; 5] = [
        Self::RepMovsb,
        Self::RepMovsbStop,
        Self::NonTemporal,
        Self::RepStosb,
        Self::MemsetNonTemporal,
    ];

    /// As in JSON.
    pub fn key(self) -> &'static str {
        self.glibc_name().trim_end_matches("_threshold")
    }

    pub fn glibc_name(self) -> &'static str {
        match self {
            Self::RepMovsb => "rep_movsb_threshold",
            Self::RepMovsbStop => "rep_movsb_stop_threshold",
            Self::NonTemporal => "non_temporal_threshold",
            Self::RepStosb => "rep_stosb_threshold",
            Self::MemsetNonTemporal => "memset_non_temporal_threshold",
        }
    }

    /// Its name in `GLIBC_TUNABLES`. The stop threshold has none: moving it takes a patch.
    pub fn tunable(self) -> Option<&'static str> {
        match self {
            Self::RepMovsb => Some("glibc.cpu.x86_rep_movsb_threshold"),
            Self::RepMovsbStop => None,
            Self::NonTemporal => Some("glibc.cpu.x86_non_temporal_threshold"),
            Self::RepStosb => Some("glibc.cpu.x86_rep_stosb_threshold"),
            Self::MemsetNonTemporal => Some("glibc.cpu.x86_memset_non_temporal_threshold"),
        }
    }

    /// The value under which `size` is the first that lies past this threshold.
    pub fn value_to_start_at(self, size: Size) -> Size {
        match self {
            Self::RepMovsb | Self::NonTemporal | Self::RepStosb => Size(size.0.saturating_sub(1)),
            Self::RepMovsbStop | Self::MemsetNonTemporal => size,
        }
    }

    pub(crate) fn value_in(self, libc: &LibcFacts) -> Option<Size> {
        let printed = match self {
            Self::RepMovsb => libc.rep_movsb_threshold,
            Self::RepMovsbStop => libc.rep_movsb_stop_threshold,
            Self::NonTemporal => libc.non_temporal_threshold,
            Self::RepStosb => libc.rep_stosb_threshold,
            Self::MemsetNonTemporal => libc.memset_non_temporal_threshold,
        };
        // Some builds print 0 for a threshold that they do use.
        printed.filter(|size| size.0 > 0)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Thresholds {
    pub rep_movsb: Threshold,
    pub rep_movsb_stop: Threshold,
    pub non_temporal: Threshold,
    pub rep_stosb: Threshold,
    pub memset_non_temporal: Threshold,
}

impl Thresholds {
    pub fn get(&self, kind: ThresholdKind) -> &Threshold {
        match kind {
            ThresholdKind::RepMovsb => &self.rep_movsb,
            ThresholdKind::RepMovsbStop => &self.rep_movsb_stop,
            ThresholdKind::NonTemporal => &self.non_temporal,
            ThresholdKind::RepStosb => &self.rep_stosb,
            ThresholdKind::MemsetNonTemporal => &self.memset_non_temporal,
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (ThresholdKind, &Threshold)> {
        ThresholdKind::ALL.into_iter().map(|kind| (kind, self.get(kind)))
    }

    /// False for a quick run, and for one from a client that measured no crossovers.
    pub fn is_measured(&self) -> bool {
        self.iter().any(|(_, threshold)| threshold.is_measured())
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Threshold {
    /// What this libc prints; 2^64 - 1 means never.
    pub current: Option<Size>,
    /// The sizes between which the crossover lies; null if the samples cannot place one.
    pub measured: Option<SizeRange>,
    pub advice: ThresholdAdvice,
    pub reason: ThresholdReason,
    /// The value that `lower` or `raise` means, where the sizes measured hold one.
    pub suggested: Option<Size>,
    /// The median speed-up, outside windows, of the sizes that following the advice would change.
    pub gain: Option<f64>,
    /// The slowdown inside the window that following the advice would end.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub window_gain: Option<f64>,
    /// The worst slowdown among those sizes, under any use and alignment; 1 if none gets slower.
    pub loss: Option<f64>,
    /// Like `measured`, while every allowed core was copying.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub all_cores: Option<SizeRange>,
}

impl Threshold {
    pub fn is_measured(&self) -> bool {
        self.reason != ThresholdReason::NotMeasured
    }

    /// Whether two runs differ by more than noise can explain: opposite advice, or disjoint ranges.
    pub fn contradicts(&self, other: &Self) -> bool {
        use ThresholdAdvice::{Lower, Never, Raise};
        let opposite =
            matches!((self.advice, other.advice), (Lower, Raise | Never) | (Raise | Never, Lower));
        let disjoint = self.measured.zip(other.measured).is_some_and(|(ours, theirs)| {
            ours.last() < theirs.first() || theirs.last() < ours.first()
        });
        opposite || disjoint
    }
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub enum ThresholdAdvice {
    Keep,
    Lower,
    Raise,
    Never,
    #[default]
    Unclear,
    Absent,
}

impl ThresholdAdvice {
    /// As in JSON.
    pub fn key(self) -> &'static str {
        match self {
            Self::Keep => "keep",
            Self::Lower => "lower",
            Self::Raise => "raise",
            Self::Never => "never",
            Self::Unclear => "unclear",
            Self::Absent => "absent",
        }
    }
}

/// What decided a threshold's advice.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub enum ThresholdReason {
    Crossover,
    Tie,
    Window,
    NotUsed,
    Noise,
    #[default]
    NotMeasured,
    NotPrinted,
    /// `memset` reaches non-temporal stores only above its `rep stosb` threshold.
    Gate,
    /// The samples do not show where the crossover lies.
    NotPlaced,
}

impl ThresholdReason {
    /// A clause, to follow a colon.
    pub fn explanation(self) -> &'static str {
        match self {
            Self::Crossover => "it lies on the wrong side of the crossover",
            Self::Tie => "no other value is clearly better",
            Self::Window => "a slow window overrules the crossover",
            Self::NotUsed => "on this CPU, this glibc never gets that far",
            Self::Noise => "the run was too noisy to tell",
            Self::NotMeasured => "the run did not measure it",
            Self::NotPrinted => "this libc shows no such threshold",
            Self::Gate => "non-temporal stores win, and memset reaches them only above it",
            Self::NotPlaced => "the samples do not show where the crossover lies",
        }
    }
}
