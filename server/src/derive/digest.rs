//! The few kilobytes of a run that the charts of its cohorts need.
//!
//! Postcard stores fields by position. So any change to these types, or to [`RunTimings`],
//! raises [`LAYOUT`], and the version of the rules by which runs are derived.

use anyhow::{Context, Result};
use offsetbench_report::analysis::{Analysis, JudgedSweep, Ladder, Placement};
use offsetbench_report::statistics::median;
use offsetbench_report::{Rate, Routine, Size, Topic, Verdict, Verdicts, Window};
use serde::{Deserialize, Deserializer, Serialize};

use super::timings::RunTimings;
use crate::packing::{pack, unpack};

const LAYOUT: u8 = 4;
/// The level of a sweep's own median.
const USUAL_LEVEL: f64 = 200.0;
const LEVELS_PER_DOUBLING: f64 = 24.0;
const MOST_WINDOWS: usize = 8;

#[derive(Serialize, Deserialize)]
pub(crate) struct Digest {
    cpu: Option<StoredSweep>,
    kernel: Option<StoredSweep>,
    large_copy: Option<StoredSweep>,
    /// At each power of two, the share of its ordinary rate that libc keeps at the slow distance.
    pub(crate) ladder: Vec<(Size, f64)>,
    /// libc's own, by name.
    pub(crate) thresholds: Vec<(String, Size)>,
    pub(crate) timings: RunTimings,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct StoredSweep {
    /// One for each distance: see [`level_of`].
    #[serde(deserialize_with = "all_at_once")]
    pub(crate) levels: Vec<u8>,
    pub(crate) windows: Vec<Window>,
    pub(crate) shoulders: Vec<Window>,
}

impl Digest {
    pub(crate) fn of(analysis: &Analysis<'_>, verdicts: &Verdicts) -> Self {
        let stored = |sweep: &Option<_>, verdict| Some(StoredSweep::of(sweep.as_ref()?, verdict));
        let libc = analysis.report.system.libc.iter();
        let thresholds = libc.flat_map(|libc| libc.memcpy_thresholds());
        Self {
            cpu: stored(&analysis.cpu_sweep, &verdicts.cpu),
            kernel: stored(&analysis.kernel_sweep, &verdicts.kernel),
            large_copy: stored(&analysis.large_copy.sweep, &verdicts.large_copy),
            ladder: shares_kept(&analysis.ladder),
            thresholds: thresholds.map(|(name, size)| (name.into(), size)).collect(),
            timings: RunTimings::of(analysis),
        }
    }

    pub(crate) fn sweep(&self, topic: Topic) -> Option<&StoredSweep> {
        match topic {
            Topic::Cpu => self.cpu.as_ref(),
            Topic::Kernel => self.kernel.as_ref(),
            Topic::LargeCopy => self.large_copy.as_ref(),
            Topic::Libc => None,
        }
    }

    pub(crate) fn encode(&self) -> Vec<u8> {
        pack(&postcard::to_extend(self, vec![LAYOUT]).expect("writing to memory cannot fail"))
    }

    /// `None` for another layout. That is met only during an upgrade, while runs are derived again.
    pub(crate) fn decode(packed: &[u8]) -> Result<Option<Self>> {
        let bytes = unpack(packed)?;
        let (&layout, fields) = bytes.split_first().context("it is empty")?;
        Ok(if layout == LAYOUT { Some(postcard::from_bytes(fields)?) } else { None })
    }
}

impl StoredSweep {
    fn of(sweep: &JudgedSweep<'_>, verdict: &Verdict) -> Self {
        let usual = median(&mut sweep.rates.to_vec()).unwrap_or(Rate(1));
        let shoulders = verdict.shoulders.iter().flatten().map(|shoulder| shoulder.distances);
        Self {
            levels: sweep.rates.iter().map(|rate| level_of(rate.over(usual))).collect(),
            windows: verdict.windows.iter().flatten().take(MOST_WINDOWS).copied().collect(),
            shoulders: shoulders.take(MOST_WINDOWS).collect(),
        }
    }
}

/// A rate in one byte, from its share of its sweep's median.
fn level_of(share: f64) -> u8 {
    (USUAL_LEVEL + 0.5 + LEVELS_PER_DOUBLING * share.log2()) as u8
}

/// The rate that a level stands for, as a share of its sweep's median.
pub(crate) fn share_of_usual(level: u8) -> f64 {
    ((f64::from(level) - USUAL_LEVEL) / LEVELS_PER_DOUBLING).exp2()
}

fn shares_kept(ladder: &Ladder<'_>) -> Vec<(Size, f64)> {
    let share_kept = |size: Size| {
        let rate = |placement| ladder.rate(&Routine::LIBC, size, placement);
        Some((size, rate(Placement::Slow)?.over(rate(Placement::Ordinary)?)))
    };
    let sizes = ladder.sizes().into_iter().filter(|size| size.bytes().is_power_of_two());
    sizes.filter_map(share_kept).collect()
}

/// Postcard writes a list of bytes as it writes a string of them, and reads the string much faster.
fn all_at_once<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u8>, D::Error> {
    <&[u8]>::deserialize(deserializer).map(<[u8]>::to_vec)
}
