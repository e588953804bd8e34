//! `--fail-above`: whether the share is past a limit, or cannot be told from one that is.

use super::findings::CheckFindings;
use super::zones::Basis;

/// A share under the limit passes if chance could lift it no further past the limit than this.
const LEEWAY: f64 = 0.05;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gate {
    Passed,
    Exceeded,
    TooFewSamples,
    /// The time that was not judged could put the share past the limit.
    TooMuchUnjudged,
    UnsureOfWindow,
}

impl Gate {
    /// `limit` is a share.
    pub fn of(findings: &CheckFindings, limit: f64) -> Self {
        let share = findings.in_window.share;
        if findings.is_too_short() {
            Self::TooFewSamples
        } else if share > limit {
            Self::Exceeded
        } else if share + findings.unjudged_share() > limit {
            Self::TooMuchUnjudged
        } else if findings.in_window.high > limit + LEEWAY {
            Self::TooFewSamples
        } else if findings.windows_are == Basis::Noisy {
            Self::UnsureOfWindow
        } else {
            Self::Passed
        }
    }
}
