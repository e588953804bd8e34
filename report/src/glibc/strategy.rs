//! Which way `memcpy` and `memset` take at a size.

use super::release::Release;
use crate::facts::LibcFacts;
use crate::thresholds::ThresholdKind;
use crate::trial::Function;
use crate::units::{Size, SizeRange};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Way {
    Vector,
    /// `rep movsb` or `rep stosb`.
    Rep,
    NonTemporal,
}

/// The thresholds that are in force in one glibc on one CPU. One that is unknown is never reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Strategy {
    pub(super) release: Option<Release>,
    pub(super) erms: bool,
    pub(super) rep_movsb: Option<Size>,
    pub(super) stop: Follower,
    pub(super) non_temporal: Option<Size>,
    pub(super) rep_stosb: Option<Size>,
    pub(super) memset_non_temporal: Follower,
}

/// A threshold that some builds lack, and others tie to the non-temporal threshold of `memcpy`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Follower {
    Absent,
    NonTemporal,
    Own(Size),
}

impl Strategy {
    /// From what a build's loader printed, on a CPU with or without ERMS.
    pub fn printed(libc: &LibcFacts, erms: bool) -> Self {
        let release = Release::of(libc);
        let non_temporal = ThresholdKind::NonTemporal.value_in(libc);
        let stop = match ThresholdKind::RepMovsbStop.value_in(libc) {
            None => Follower::Absent,
            stop if stop == non_temporal => Follower::NonTemporal,
            Some(stop) => Follower::Own(stop),
        };
        let memset_non_temporal = match ThresholdKind::MemsetNonTemporal.value_in(libc) {
            Some(own) => Follower::Own(own),
            None if release.is_some_and(Release::shares_non_temporal_threshold) => {
                Follower::NonTemporal
            }
            None => Follower::Absent,
        };
        Self {
            release,
            erms,
            rep_movsb: ThresholdKind::RepMovsb.value_in(libc),
            stop,
            non_temporal,
            rep_stosb: ThresholdKind::RepStosb.value_in(libc),
            memset_non_temporal,
        }
    }

    /// `None` where this glibc has no such threshold, or does not print it.
    pub fn threshold(self, kind: ThresholdKind) -> Option<Size> {
        let resolved = |follower| match follower {
            Follower::Absent => None,
            Follower::NonTemporal => self.non_temporal,
            Follower::Own(size) => Some(size),
        };
        match kind {
            ThresholdKind::RepMovsb => self.rep_movsb,
            ThresholdKind::RepMovsbStop => resolved(self.stop),
            ThresholdKind::NonTemporal => self.non_temporal,
            ThresholdKind::RepStosb => self.rep_stosb,
            ThresholdKind::MemsetNonTemporal => resolved(self.memset_non_temporal),
        }
    }

    /// As the threshold's tunable would leave it, or a patch where it has none. The thresholds
    /// that are tied to a non-temporal one move with it.
    pub fn with(mut self, kind: ThresholdKind, value: Size) -> Self {
        match kind {
            ThresholdKind::RepMovsb => self.rep_movsb = Some(value),
            ThresholdKind::RepMovsbStop => self.stop = Follower::Own(value),
            ThresholdKind::NonTemporal => self.non_temporal = Some(value),
            ThresholdKind::RepStosb => self.rep_stosb = Some(value),
            ThresholdKind::MemsetNonTemporal => {
                // That is how these releases keep `rep stosb` out, where they do.
                let is_tied = self.release.is_some_and(Release::streams_fills_without_erms)
                    && self.rep_stosb == self.threshold(kind);
                if is_tied {
                    self.rep_stosb = Some(value);
                }
                self.memset_non_temporal = Follower::Own(value);
            }
        }
        self
    }

    /// As `hwcaps=-ERMS` would leave it.
    pub fn without_erms(self) -> Self {
        Self { erms: false, ..self }
    }

    /// Whether the CPU has ERMS, and glibc may use it.
    pub fn has_erms(self) -> bool {
        self.erms
    }

    /// Before 2.33, the non-temporal loop starts up to one vector later, by the alignment.
    pub fn memcpy(self, size: Size) -> Way {
        let non_temporal = self.reached_at(ThresholdKind::NonTemporal);
        let is_past_rep_threshold = self.erms && size > self.reached_at(ThresholdKind::RepMovsb);
        if is_past_rep_threshold && size < self.rep_movsb_stop() {
            return Way::Rep;
        }
        // Only the branch that leaves `rep movsb` for the interleaved loop includes the threshold.
        let includes_threshold =
            is_past_rep_threshold && self.release.is_none_or(Release::interleaves_pages);
        if size > non_temporal || (size == non_temporal && includes_threshold) {
            Way::NonTemporal
        } else {
            Way::Vector
        }
    }

    pub fn way(self, function: Function, size: Size) -> Way {
        match function {
            Function::Memcpy => self.memcpy(size),
            Function::Memset => self.memset(size),
        }
    }

    /// The non-temporal threshold is tested only above that of `rep stosb`.
    pub fn memset(self, size: Size) -> Way {
        let non_temporal = self.reached_at(ThresholdKind::MemsetNonTemporal);
        let tests_thresholds = self.erms
            || (self.release.is_some_and(Release::streams_fills_without_erms)
                && !non_temporal.is_never());
        if !tests_thresholds || size <= self.reached_at(ThresholdKind::RepStosb) {
            Way::Vector
        } else if size >= non_temporal {
            Way::NonTemporal
        } else {
            Way::Rep
        }
    }

    /// The sizes that `memcpy` copies with `rep movsb`, if there are any.
    pub fn rep_movsb_sizes(self) -> Option<SizeRange> {
        let first = Size(self.reached_at(ThresholdKind::RepMovsb).0.saturating_add(1));
        let last = Size(self.rep_movsb_stop().0.saturating_sub(1));
        (self.erms && first <= last && !first.is_never()).then(|| SizeRange::new(first, last))
    }

    fn rep_movsb_stop(self) -> Size {
        let stop = self.threshold(ThresholdKind::RepMovsbStop);
        stop.unwrap_or(self.reached_at(ThresholdKind::NonTemporal))
    }

    fn reached_at(self, kind: ThresholdKind) -> Size {
        self.threshold(kind).unwrap_or(Size::NEVER)
    }
}
