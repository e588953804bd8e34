//! A line of tunables as numbers, and what a libc gained and lost under it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::glibc::Strategy;
use crate::thresholds::ThresholdKind;
use crate::units::Size;

/// Turns ERMS off, under both names that the tunable has had.
pub(crate) const WITHOUT_ERMS: &str = "glibc.cpu.hwcaps=-ERMS:glibc.tune.hwcaps=-ERMS";

/// The line that a run tried in `GLIBC_TUNABLES`. It has no text, so no report can put words of
/// its own into a command that a reader may run.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct TuningLine {
    /// Whether `hwcaps=-ERMS` was set.
    pub without_erms: bool,
    pub thresholds: BTreeMap<ThresholdKind, Size>,
}

impl TuningLine {
    /// The value for `GLIBC_TUNABLES`.
    pub fn setting(&self) -> String {
        let hwcaps = self.without_erms.then(|| WITHOUT_ERMS.to_owned());
        let pair = |(kind, value): (&ThresholdKind, &Size)| {
            Some(format!("{}={}", kind.tunable()?, value.0))
        };
        Vec::from_iter(hwcaps.into_iter().chain(self.thresholds.iter().filter_map(pair))).join(":")
    }

    /// What it makes of `strategy`.
    pub fn applied_to(&self, strategy: Strategy) -> Strategy {
        let strategy = if self.without_erms { strategy.without_erms() } else { strategy };
        self.thresholds
            .iter()
            .fold(strategy, |strategy, (&kind, &value)| strategy.with(kind, value))
    }
}

/// The one line that applies all of a run's advice, and what was measured under it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Tuning {
    /// What to add to `GLIBC_TUNABLES`.
    pub glibc_tunables: String,
    /// The largest speed-up, the windows that it avoids included.
    pub gain: f64,
    pub gain_size: Size,
    /// `memcpy` or `memset`.
    pub gain_function: String,
    /// The largest slowdown; 1 if nothing got slower.
    pub loss: f64,
    pub loss_size: Size,
    pub loss_function: String,
}
