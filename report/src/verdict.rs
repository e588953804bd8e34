//! Verdicts as the API and `show --format json` give them.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::units::{Size, SizeRange, Window};

/// What a verdict is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Topic {
    Cpu,
    Libc,
    Kernel,
    LargeCopy,
}

impl Topic {
    pub const ALL: &[Self] = &[Self::Cpu, Self::Libc, Self::Kernel, Self::LargeCopy];

    /// As in JSON.
    pub fn key(self) -> &'static str {
        match self {
            Self::Cpu => "cpu",
            Self::Libc => "libc",
            Self::Kernel => "kernel",
            Self::LargeCopy => "large_copy",
        }
    }

    pub fn from_key(key: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|topic| topic.key() == key)
    }

    /// The operation under test.
    pub fn subject(self) -> &'static str {
        match self {
            Self::Cpu => "rep movsb",
            Self::Libc => "memcpy",
            Self::Kernel => "read()",
            Self::LargeCopy => "large memcpy",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Verdicts {
    /// Does `rep movsb` itself have a slow window?
    pub cpu: Verdict,
    /// Does this machine's own `memcpy` fall into it?
    pub libc: Verdict,
    /// Does `read()` fall into it?
    pub kernel: Verdict,
    /// Does libc's non-temporal loop have a slow window of its own?
    #[serde(default = "Verdict::absent")]
    pub large_copy: Verdict,
}

impl Verdicts {
    pub(crate) fn new(cpu: Verdict, libc: Verdict, kernel: Verdict, large_copy: Verdict) -> Self {
        let mut verdicts = Self { cpu, libc, kernel, large_copy };
        // Scripts rely on these lists being there, even when they are empty.
        for swept in [&mut verdicts.cpu, &mut verdicts.kernel] {
            swept.windows.get_or_insert_default();
            swept.shoulders.get_or_insert_default();
        }
        verdicts.libc.sizes.get_or_insert_default();
        verdicts.large_copy.windows.get_or_insert_default();
        verdicts
    }

    pub fn on(&self, topic: Topic) -> &Verdict {
        match topic {
            Topic::Cpu => &self.cpu,
            Topic::Libc => &self.libc,
            Topic::Kernel => &self.kernel,
            Topic::LargeCopy => &self.large_copy,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Verdict {
    pub status: Status,
    /// What kind of `inconclusive` it is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cause: Option<Cause>,
    /// The sweep's median over its worst window's median; null without a window.
    pub slowdown: Option<f64>,
    /// For all but `libc`, in order of distance.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub windows: Option<Vec<Window>>,
    /// For `cpu` and `kernel`, in order of distance. A shoulder changes no status.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shoulders: Option<Vec<Shoulder>>,
    /// For `libc`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sizes: Option<Vec<SizeRange>>,
    /// For `large_copy`: the size at which this libc starts to use its non-temporal loop.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub from_size: Option<Size>,
    /// An end of `sizes` or `windows` is not exact: the effect fades there, or there were more
    /// than 16 ranges and the last takes in the rest.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub approximate: Option<bool>,
    /// Why it is `inconclusive` or `not_measured`, or why a visible dip does not count.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

impl Verdict {
    pub(crate) fn new(status: Status) -> Self {
        Self {
            status,
            cause: None,
            slowdown: None,
            windows: None,
            shoulders: None,
            sizes: None,
            from_size: None,
            approximate: None,
            reason: None,
        }
    }

    /// Stands in for a verdict that did not exist yet when a summary was stored.
    pub(crate) fn absent() -> Self {
        Self { reason: Some("the run did not measure it".into()), ..Self::new(Status::NotMeasured) }
    }

    pub fn is_affected(&self) -> bool {
        self.status == Status::Affected
    }

    pub fn windows(&self) -> &[Window] {
        self.windows.as_deref().unwrap_or_default()
    }

    pub fn shoulders(&self) -> &[Shoulder] {
        self.shoulders.as_deref().unwrap_or_default()
    }

    pub fn sizes(&self) -> &[SizeRange] {
        self.sizes.as_deref().unwrap_or_default()
    }

    /// A real but small slowdown. That is a finding, although its status is `inconclusive`.
    pub fn is_mild(&self) -> bool {
        self.cause == Some(Cause::Mild)
    }

    /// Whether the run gave an answer, a mild one included.
    pub fn is_decided(&self) -> bool {
        self.status.is_conclusive() || self.is_mild()
    }

    /// Whether it is about a loop that this libc never reaches, as under the cure for it.
    pub fn is_out_of_reach(&self) -> bool {
        self.from_size.is_some_and(Size::is_never)
    }

    /// The status as people read it.
    pub fn word(&self) -> &'static str {
        if self.is_mild() { "mild" } else { self.status.word() }
    }
}

/// Slow distances beside a window that are too shallow to belong to it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Shoulder {
    pub distances: Window,
    /// The sweep's median over this shoulder's.
    pub slowdown: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub enum Status {
    Affected,
    NotAffected,
    Inconclusive,
    NotMeasured,
}

impl Status {
    pub fn is_conclusive(self) -> bool {
        match self {
            Self::Affected | Self::NotAffected => true,
            Self::Inconclusive | Self::NotMeasured => false,
        }
    }

    /// As in JSON.
    pub fn key(self) -> &'static str {
        match self {
            Self::Affected => "affected",
            Self::NotAffected => "not_affected",
            Self::Inconclusive => "inconclusive",
            Self::NotMeasured => "not_measured",
        }
    }

    fn word(self) -> &'static str {
        match self {
            Self::Affected => "affected",
            Self::NotAffected => "not affected",
            Self::Inconclusive => "inconclusive",
            Self::NotMeasured => "not measured",
        }
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.word())
    }
}

/// Why a verdict is `inconclusive`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub enum Cause {
    /// A quiet sweep shows a slowdown between the two thresholds.
    Mild,
    /// Interference could hide the effect, or fake it.
    Noise,
    /// The call's own cost could hide the window, as it does under a tracer.
    Overhead,
    /// Nothing was measured to compare with.
    NoControl,
}

impl Cause {
    /// As in JSON.
    pub fn key(self) -> &'static str {
        match self {
            Self::Mild => "mild",
            Self::Noise => "noise",
            Self::Overhead => "overhead",
            Self::NoControl => "no_control",
        }
    }
}
