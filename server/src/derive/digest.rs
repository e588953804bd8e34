//! The few kilobytes of a run that the charts of its cohorts need.
//!
//! Postcard stores fields by position. So any change to these types, or to [`RunTimings`],
//! raises [`LAYOUT`], and the version of the rules by which runs are derived.

use anyhow::{Context, Result};
use offsetbench_report::analysis::{Analysis, JudgedSweep};
use offsetbench_report::render::{other_suites, point_label};
use offsetbench_report::statistics::median;
use offsetbench_report::{Rate, Report, Size, Topic, Verdict, Verdicts, Window};
use serde::{Deserialize, Deserializer, Serialize};

use super::ladder::Rung;
use super::timings::RunTimings;
use crate::packing::{pack, unpack};

const LAYOUT: u8 = 4;
/// Each layout adds fields at the end. In postcard, a zero is `None` or an empty list, so an older
/// one is read with this many zeros after it.
const MOST_ADDED_FIELDS: usize = 8;
/// The level of a sweep's own median.
const USUAL_LEVEL: f64 = 200.0;
const LEVELS_PER_DOUBLING: f64 = 24.0;
const MOST_WINDOWS: usize = 8;
const MOST_EXTRAS: usize = 40;
/// The name under which event counts stand among the suites.
pub(super) const COUNTERS: &str = "counters";

#[derive(Serialize, Deserialize)]
pub(crate) struct Digest {
    cpu: Option<StoredSweep>,
    kernel: Option<StoredSweep>,
    pub(crate) ladder: Vec<Rung>,
    /// libc's own, by name.
    pub(crate) thresholds: Vec<(String, Size)>,
    pub(crate) duel: StoredDuel,
    pub(crate) extras: Vec<StoredExtra>,
    large_copy: Option<StoredSweep>,
    /// By the key of their verdict.
    shoulders: Vec<(String, Window)>,
    /// Stored after the rest. Older layouts have something else there, which is not read.
    #[serde(skip)]
    pub(crate) timings: Option<RunTimings>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct StoredSweep {
    /// One for each distance: see [`level_of`].
    #[serde(deserialize_with = "all_at_once")]
    pub(crate) levels: Vec<u8>,
    pub(crate) windows: Vec<Window>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct StoredDuel {
    pub(crate) in_glibc: bool,
    pub(crate) rows: Vec<StoredDuelRow>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct StoredDuelRow {
    pub(crate) size: Size,
    pub(crate) worst: f32,
    pub(crate) median: f32,
    pub(crate) best: f32,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct StoredExtra {
    pub(crate) suite: String,
    pub(crate) unit: String,
    pub(crate) label: String,
    pub(crate) value: f64,
}

impl Digest {
    pub(crate) fn of(analysis: &Analysis<'_>, verdicts: &Verdicts) -> Self {
        let report = analysis.report;
        let sizes = analysis.ladder.sizes().into_iter();
        let sizes = sizes.filter(|size| size.bytes().is_power_of_two());
        let thresholds = report.system.libc.iter().flat_map(|libc| libc.memcpy_thresholds());
        Self {
            cpu: analysis.cpu_sweep.as_ref().map(|sweep| StoredSweep::of(sweep, &verdicts.cpu)),
            kernel: analysis
                .kernel_sweep
                .as_ref()
                .map(|sweep| StoredSweep::of(sweep, &verdicts.kernel)),
            ladder: sizes.map(|size| Rung::of(&analysis.ladder, size)).collect(),
            thresholds: thresholds.map(|(name, size)| (name.into(), size)).collect(),
            duel: StoredDuel::of(analysis),
            timings: Some(RunTimings::of(analysis)),
            extras: rates(report).chain(counters(report)).take(MOST_EXTRAS).collect(),
            large_copy: analysis
                .large_copy
                .sweep
                .as_ref()
                .map(|sweep| StoredSweep::of(sweep, &verdicts.large_copy)),
            shoulders: Topic::ALL.iter().flat_map(|&topic| shoulders(verdicts, topic)).collect(),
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

    pub(crate) fn shoulders(&self, topic: Topic) -> Vec<Window> {
        let own = self.shoulders.iter().filter(|(key, _)| key == topic.key());
        own.map(|(_, distances)| *distances).collect()
    }

    pub(crate) fn encode(&self) -> Vec<u8> {
        let both = (self, &self.timings);
        pack(&postcard::to_extend(&both, vec![LAYOUT]).expect("writing to memory cannot fail"))
    }

    /// `None` for the layout of a newer server, which is met during an upgrade and is no fault.
    pub(crate) fn decode(packed: &[u8]) -> Result<Option<Self>> {
        let mut bytes = unpack(packed)?;
        match bytes.first().copied().context("it is empty")? {
            1..LAYOUT => bytes.extend([0; MOST_ADDED_FIELDS]),
            LAYOUT => {}
            0 => anyhow::bail!("no layout has the number 0"),
            _ => return Ok(None),
        }
        let (mut digest, rest): (Self, _) = postcard::take_from_bytes(&bytes[1..])?;
        if bytes[0] == LAYOUT {
            digest.timings = postcard::from_bytes(rest)?;
        }
        Ok(Some(digest))
    }
}

impl StoredSweep {
    fn of(sweep: &JudgedSweep<'_>, verdict: &Verdict) -> Self {
        let usual = median(&mut sweep.rates.to_vec()).unwrap_or(Rate(1));
        Self {
            levels: sweep.rates.iter().map(|rate| level_of(rate.over(usual))).collect(),
            windows: verdict.windows.iter().flatten().take(MOST_WINDOWS).copied().collect(),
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

impl StoredDuel {
    fn of(analysis: &Analysis<'_>) -> Self {
        let duel = &analysis.duel;
        let rows = duel.rows.iter().filter(|row| row.size.bytes().is_power_of_two());
        let rows = rows.map(|row| StoredDuelRow {
            size: row.size,
            worst: row.worst as f32,
            median: row.median as f32,
            best: row.best as f32,
        });
        Self { in_glibc: duel.in_glibc, rows: rows.collect() }
    }
}

/// Postcard writes a list of bytes as it writes a string of them, and reads the string much faster.
fn all_at_once<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u8>, D::Error> {
    <&[u8]>::deserialize(deserializer).map(<[u8]>::to_vec)
}

fn shoulders(verdicts: &Verdicts, topic: Topic) -> impl Iterator<Item = (String, Window)> {
    let shoulders = verdicts.on(topic).shoulders.iter().flatten().take(MOST_WINDOWS);
    shoulders.map(move |shoulder| (topic.key().to_owned(), shoulder.distances))
}

/// The points of the suites that have no verdict.
fn rates(report: &Report) -> impl Iterator<Item = StoredExtra> {
    let points = other_suites(report).into_iter().flat_map(|(_, points)| points);
    points.filter_map(|point| {
        Some(StoredExtra {
            suite: point.suite.to_string(),
            unit: "GB/s".into(),
            label: point_label(point),
            value: median(&mut point.mb_per_s.clone())?.gb_per_s(),
        })
    })
}

fn counters(report: &Report) -> impl Iterator<Item = StoredExtra> {
    report.counters.iter().filter_map(|counter| {
        let variant = counter.variant.as_ref();
        let variant = variant.map(|variant| format!(", {variant}")).unwrap_or_default();
        Some(StoredExtra {
            suite: COUNTERS.into(),
            unit: "events".into(),
            label: format!("{}{variant}, offset {:#x}", counter.event, counter.distance?.index()),
            value: counter.count? as f64,
        })
    })
}
