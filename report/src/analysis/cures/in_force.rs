//! Whether the run itself was made under a cure.

use crate::facts::LibcFacts;
use crate::glibc::{Release, Strategy};
use crate::thresholds::ThresholdKind;
use crate::units::Size;
use crate::verdict::{Status, Verdicts};

/// No release chooses a `rep movsb` threshold as high, and earlier clients advised this one.
const RAISED_FROM: Size = Size(1_000_000_000);

/// The loops that tunables were already keeping `memcpy` out of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct InForce {
    pub rep_movsb: bool,
    pub non_temporal: bool,
}

impl InForce {
    pub(crate) fn of(libc: &LibcFacts, erms: bool, verdicts: &Verdicts) -> Self {
        if libc.tunables != Some(true) {
            return Self::default();
        }
        let strategy = Strategy::printed(libc, erms);
        let is_by_tunable = match strategy.threshold(ThresholdKind::RepMovsb) {
            // `hwcaps` leaves the printed thresholds as they were, so they promise a window.
            Some(threshold) => threshold >= RAISED_FROM || strategy.rep_movsb_sizes().is_some(),
            None => Release::of(libc).is_some_and(Release::has_tunables),
        };
        let avoids_window =
            erms && verdicts.cpu.is_affected() && verdicts.libc.status == Status::NotAffected;
        Self {
            rep_movsb: avoids_window && is_by_tunable,
            non_temporal: strategy
                .threshold(ThresholdKind::NonTemporal)
                .is_some_and(Size::is_never),
        }
    }

    /// What the `printed` thresholds really do. Those that `hwcaps` overrules are still printed.
    pub(crate) fn applied_to(self, printed: Strategy) -> Strategy {
        let threshold = printed.threshold(ThresholdKind::RepMovsb);
        let is_overruled = self.rep_movsb && threshold < Some(RAISED_FROM);
        if is_overruled { printed.without_erms() } else { printed }
    }
}
