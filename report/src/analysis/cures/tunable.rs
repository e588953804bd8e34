//! The settings of `GLIBC_TUNABLES` that keep `memcpy` out of a window.

use crate::names::Variant;
use crate::thresholds::ThresholdKind;
use crate::tuning::{TuningLine, WITHOUT_ERMS};
use crate::units::Size;

/// A way to keep glibc out of a window. A report names one only by its variant, so no
/// report can put its own text into a command that a reader may run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tunable {
    key: &'static str,
    setting: &'static str,
}

impl Tunable {
    /// The largest non-temporal threshold that glibc takes. A build that keeps only 32 bits of the
    /// `rep movsb` threshold gets its own largest from it too. Settings spell it in decimal, since
    /// `ldconfig` reads a hexadecimal number in `tunables.conf` as 0.
    pub const LARGEST_VALUE: Size = Size((1 << 60) - 1);

    /// From glibc 2.32.
    pub const REP_MOVSB_OFF: Self = Self {
        key: "tuned_threshold",
        setting: "glibc.cpu.x86_rep_movsb_threshold=1152921504606846975",
    };
    /// Raising only the non-temporal threshold would hand its sizes to `rep movsb`.
    pub const BOTH_OFF: Self = Self {
        key: "tuned_both_thresholds",
        setting: "glibc.cpu.x86_rep_movsb_threshold=1152921504606846975:\
                  glibc.cpu.x86_non_temporal_threshold=1152921504606846975",
    };
    /// From glibc 2.26, under both of its names. The version does not say which one a build takes:
    /// the RHEL 8 family's 2.28 has the newer. A build ignores the other.
    pub const ERMS_OFF: Self = Self { key: "tuned_any_hwcaps", setting: WITHOUT_ERMS };

    /// The ways to turn off `rep movsb` that a run tries, the narrowest change first.
    pub const ALL: &[Self] = &[
        Self::REP_MOVSB_OFF,
        Self { key: "tuned_cpu_hwcaps", setting: "glibc.cpu.hwcaps=-ERMS" },
        Self { key: "tuned_tune_hwcaps", setting: "glibc.tune.hwcaps=-ERMS" },
    ];

    /// The ways to turn off the non-temporal loop as well.
    pub const FOR_BOTH_WINDOWS: &[Self] = &[
        Self::BOTH_OFF,
        Self {
            key: "tuned_both_hwcaps",
            setting: "glibc.cpu.hwcaps=-ERMS:\
                      glibc.cpu.x86_non_temporal_threshold=1152921504606846975",
        },
    ];

    /// For a build on which nothing can be tried, by the names of the tunables that it `knows`.
    pub fn for_build(knows: impl Fn(&str) -> bool, large_too: bool) -> Option<Self> {
        let choices = if large_too { Self::FOR_BOTH_WINDOWS } else { Self::ALL };
        choices.iter().copied().find(|tunable| pairs(tunable.setting).all(|(name, _)| knows(name)))
    }

    /// Its name in reports and in links.
    pub fn key(self) -> &'static str {
        self.key
    }

    pub fn from_key(key: &str) -> Option<Self> {
        let known = Self::ALL.iter().chain(Self::FOR_BOTH_WINDOWS).chain([&Self::ERMS_OFF]);
        known.copied().find(|tunable| tunable.key == key)
    }

    /// Marks the `libc` points that were measured under it.
    pub fn variant(self) -> Variant {
        Variant::new(self.key)
    }

    /// The value for `GLIBC_TUNABLES`.
    pub fn setting(self) -> &'static str {
        self.setting
    }

    pub fn covers_large_copies(self) -> bool {
        Self::FOR_BOTH_WINDOWS.contains(&self)
    }

    /// Whether this value of `GLIBC_TUNABLES` has it in force. Of two values for one name, glibc
    /// takes the later.
    pub fn is_in(self, glibc_tunables: &str) -> bool {
        pairs(self.setting).all(|(name, value)| {
            pairs(glibc_tunables).rfind(|&(other, _)| other == name) == Some((name, value))
        })
    }

    /// The same change as numbers, to which other thresholds can be added.
    pub fn as_numbers(self) -> TuningLine {
        let mut line = TuningLine::default();
        if [Self::REP_MOVSB_OFF, Self::BOTH_OFF].contains(&self) {
            line.thresholds.insert(ThresholdKind::RepMovsb, Self::LARGEST_VALUE);
        } else {
            line.without_erms = true;
        }
        if self.covers_large_copies() {
            line.thresholds.insert(ThresholdKind::NonTemporal, Self::LARGEST_VALUE);
        }
        line
    }
}

/// The names and values in a value of `GLIBC_TUNABLES`.
fn pairs(list: &str) -> impl DoubleEndedIterator<Item = (&str, &str)> {
    list.split(':').filter_map(|pair| pair.split_once('='))
}
