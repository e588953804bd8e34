//! The JSON of format 1. Nothing writes it any more.

use std::collections::HashMap;

use offsetbench_report::{Rate, Size, Window};
use serde::Deserialize;

pub(super) const PLATFORMS: [&str; 2] = ["bare_metal", "virtual"];
/// A verdict's key, and what people call it.
pub(super) type Question = (&'static str, &'static str);
pub(super) const QUESTIONS: [Question; 3] = [("cpu", "rep movsb"), LIBC, ("kernel", "read()")];
const LIBC: Question = ("libc", "memcpy");

#[derive(Deserialize)]
pub(in crate::old_snapshots) struct PageV1 {
    pub(super) title: String,
    pub(super) subtitle: String,
    /// What the cohorts differ by.
    pub(super) heading: String,
    pub(super) libc_only: bool,
    pub(super) cohorts: Vec<CohortV1>,
    /// How many of the smallest cohorts were left out.
    pub(super) omitted: usize,
    pub(super) changes: Vec<ChangeV1>,
    pub(super) series: Vec<SeriesV1>,
}

#[derive(Deserialize)]
pub(super) struct CohortV1 {
    pub(super) group: Option<String>,
    pub(super) group_link: Option<String>,
    pub(super) name: String,
    pub(super) detail: Option<String>,
    pub(super) link: Option<String>,
    /// One for each of [`PLATFORMS`].
    pub(super) tallies: HashMap<String, TallyV1>,
}

#[derive(Deserialize)]
pub(super) struct TallyV1 {
    pub(super) machines: usize,
    pub(super) networks: usize,
    pub(super) runs: usize,
    /// One for each key of [`QUESTIONS`].
    pub(super) verdicts: HashMap<String, CountV1>,
}

#[derive(Deserialize)]
pub(super) struct CountV1 {
    /// `affected`, `not_affected`, `mixed`, `inconclusive` or `not_measured`.
    pub(super) status: String,
    /// `confirmed` or `provisional`.
    pub(super) confidence: String,
    pub(super) affected: usize,
    pub(super) machines: usize,
    pub(super) networks: usize,
    #[serde(default)]
    pub(super) inconclusive: usize,
    pub(super) slowdown: Option<f32>,
    /// The 10th and the 90th percentile.
    pub(super) spread: Option<(f32, f32)>,
    pub(super) extent: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct ChangeV1 {
    pub(super) from: String,
    pub(super) to: String,
    pub(super) platform: String,
    pub(super) before: TallyV1,
    pub(super) after: TallyV1,
}

#[derive(Deserialize)]
pub(super) struct SeriesV1 {
    pub(super) label: String,
    pub(super) machines: usize,
    pub(super) cpu: Option<BandV1>,
    pub(super) kernel: Option<BandV1>,
    pub(super) ladder: Vec<RungV1>,
    pub(super) thresholds: Vec<(String, Size)>,
    pub(super) duel: DuelV1,
    pub(super) extras: Vec<ExtraV1>,
}

/// A level for each distance.
#[derive(Deserialize)]
pub(super) struct BandV1 {
    pub(super) low: Vec<u8>,
    pub(super) median: Vec<u8>,
    pub(super) high: Vec<u8>,
    pub(super) windows: Vec<Window>,
}

#[derive(Deserialize)]
pub(super) struct RungV1 {
    pub(super) size: Size,
    pub(super) rates: RatesV1,
}

/// Stored as an array, in the order of these fields.
#[derive(Deserialize)]
pub(super) struct RatesV1 {
    pub(super) movsb_slow: Option<Rate>,
    pub(super) vector_slow: Option<Rate>,
    pub(super) libc_slow: Option<Rate>,
    pub(super) movsb_ordinary: Option<Rate>,
    pub(super) libc_ordinary: Option<Rate>,
}

#[derive(Deserialize)]
pub(super) struct DuelV1 {
    pub(super) in_glibc: bool,
    pub(super) rows: Vec<DuelRowV1>,
}

/// Stored as an array, in the order of these fields.
#[derive(Deserialize)]
pub(super) struct DuelRowV1 {
    pub(super) size: Size,
    pub(super) ratios: RatiosV1,
}

/// Stored as an array, in the order of these fields.
#[derive(Deserialize)]
pub(super) struct RatiosV1 {
    pub(super) worst: f32,
    pub(super) median: f32,
    pub(super) best: f32,
}

#[derive(Deserialize)]
pub(super) struct ExtraV1 {
    pub(super) suite: String,
    pub(super) unit: String,
    pub(super) label: String,
    pub(super) value: f64,
}

impl PageV1 {
    pub(super) fn questions(&self) -> &'static [Question] {
        if self.libc_only { &[LIBC] } else { &QUESTIONS }
    }
}

impl CohortV1 {
    pub(super) fn is_measured(&self) -> bool {
        self.tallies.values().any(|tally| tally.networks > 0)
    }
}

/// A status or a platform, as it reads in a sentence.
pub(super) fn words(key: &str) -> String {
    key.replace('_', " ")
}
