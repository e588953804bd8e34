//! The thresholds that a release chooses for a machine when no tunable is set.

use super::hardware::{Hardware, VendorTuning};
use super::release::Release;
use super::strategy::{Follower, Strategy};
use crate::units::Size;

const REP_STOSB_THRESHOLD: Size = Size(2048);
const REP_MOVSB_THRESHOLD_WITH_FSRM: Size = Size(2112);

/// The cache that threads share, in bytes.
struct SharedCache {
    whole: u64,
    for_one_thread: u64,
}

impl Release {
    /// `None` for a release that is not [`NAMED`](Self::NAMED), for a vendor other than AMD and
    /// Intel, and for a CPU that does not tell its caches.
    pub fn defaults(self, hardware: &Hardware) -> Option<Strategy> {
        if !Self::NAMED.contains(&self) || hardware.l2() == 0 {
            return None;
        }
        let is_amd = matches!(hardware.tuning, VendorTuning::Amd { .. });
        let non_temporal = self.non_temporal_threshold(hardware)?;
        let avoids_rep = is_amd && self.is_tuned_for_zen();
        let memset_non_temporal = match hardware.tuning {
            _ if !self.is_tuned_for_zen() => Follower::Absent,
            VendorTuning::Intel { streams_fills: false, .. } => Follower::Own(Size::NEVER),
            _ => Follower::Own(non_temporal),
        };
        let stop = if !self.interleaves_pages() {
            Follower::Absent
        } else if is_amd && !self.is_tuned_for_zen() {
            Follower::Own(Size(hardware.l2()))
        } else {
            Follower::NonTemporal
        };
        let only_streams = (is_amd && self.streams_fills_on_amd())
            || (!hardware.erms && self.streams_fills_without_erms());
        let rep_stosb = match memset_non_temporal {
            Follower::Own(threshold) if only_streams => threshold,
            _ if avoids_rep => Size::NEVER,
            _ => REP_STOSB_THRESHOLD,
        };
        let rep_movsb = if avoids_rep { non_temporal } else { self.rep_movsb_threshold(hardware) };
        Some(Strategy {
            release: Some(self),
            erms: hardware.erms,
            rep_movsb: Some(rep_movsb),
            stop,
            non_temporal: Some(non_temporal),
            rep_stosb: Some(rep_stosb),
            memset_non_temporal,
        })
    }

    fn rep_movsb_threshold(self, hardware: &Hardware) -> Size {
        let vector_bytes = u64::from(hardware.vector_bytes);
        if !self.has_rep_tunables() {
            Size(128 * vector_bytes)
        } else if hardware.fsrm {
            REP_MOVSB_THRESHOLD_WITH_FSRM
        } else if vector_bytes == 16 {
            Size(128 * vector_bytes)
        } else {
            Size(256 * vector_bytes)
        }
    }

    fn non_temporal_threshold(self, hardware: &Hardware) -> Option<Size> {
        let (cache, divisor) = match hardware.tuning {
            VendorTuning::Amd { is_zen_or_later, chip_l3_kib } => {
                (self.amd_cache(hardware, is_zen_or_later, Size::kib(chip_l3_kib.into())), 4)
            }
            VendorTuning::Intel { divisor, l3_is_inclusive, .. } => {
                let divisor = if self.divides_by_model() { divisor.max(1) } else { 4 };
                (intel_cache(hardware, l3_is_inclusive), divisor)
            }
            VendorTuning::Unknown => return None,
        };
        let least = cache.for_one_thread * 3 / 4;
        let share = cache.whole / u64::from(divisor);
        Some(Size(if hardware.erms { share.max(least) } else { least }))
    }

    fn amd_cache(self, hardware: &Hardware, is_zen_or_later: bool, chip_l3: Size) -> SharedCache {
        let l2 = hardware.l2();
        let l3 = if self.is_tuned_for_zen() { hardware.l3() } else { chip_l3.0 };
        if l3 == 0 {
            return SharedCache { whole: l2, for_one_thread: l2 };
        }
        let l3_share = l3 / u64::from(hardware.threads.max(1));
        if self.is_tuned_for_zen() {
            let whole = if is_zen_or_later { l3 } else { l3 + l2 };
            SharedCache { whole, for_one_thread: whole }
        } else if is_zen_or_later && self.has_rep_tunables() {
            // Meant as the L3 of one complex. On a guest with few threads it is the whole host's.
            let for_one_thread = l3_share * u64::from(hardware.threads_on_l3);
            SharedCache { whole: l3, for_one_thread }
        } else {
            SharedCache { whole: l3 + l2, for_one_thread: l3_share + l2 }
        }
    }
}

fn intel_cache(hardware: &Hardware, l3_is_inclusive: bool) -> SharedCache {
    let (l2, l3) = (hardware.l2(), hardware.l3());
    let l2_share = l2 / u64::from(hardware.threads_on_l2.max(1));
    let l3_share = l3 / u64::from(hardware.threads_on_l3.max(1));
    if l3 == 0 {
        SharedCache { whole: l2, for_one_thread: l2_share }
    } else if l3_is_inclusive {
        SharedCache { whole: l3, for_one_thread: l3_share }
    } else {
        SharedCache { whole: l3 + l2, for_one_thread: l3_share + l2_share }
    }
}
