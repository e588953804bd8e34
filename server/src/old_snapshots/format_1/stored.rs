//! The JSON of format 1. Nothing writes it any more.

use offsetbench_report::{Rate, Size, Window};
use serde::Deserialize;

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
    tallies: TalliesV1,
}

#[derive(Deserialize)]
struct TalliesV1 {
    bare_metal: TallyV1,
    r#virtual: TallyV1,
}

#[derive(Deserialize)]
pub(super) struct TallyV1 {
    pub(super) machines: usize,
    pub(super) networks: usize,
    pub(super) runs: usize,
    verdicts: CountsV1,
}

#[derive(Deserialize)]
struct CountsV1 {
    cpu: CountV1,
    libc: CountV1,
    kernel: CountV1,
}

#[derive(Deserialize)]
pub(super) struct CountV1 {
    pub(super) status: StatusV1,
    pub(super) confidence: ConfidenceV1,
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

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum StatusV1 {
    Affected,
    NotAffected,
    Mixed,
    Inconclusive,
    NotMeasured,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum ConfidenceV1 {
    Confirmed,
    Provisional,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum PlatformV1 {
    BareMetal,
    Virtual,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum QuestionV1 {
    Cpu,
    Libc,
    Kernel,
}

#[derive(Deserialize)]
pub(super) struct ChangeV1 {
    pub(super) from: String,
    pub(super) to: String,
    pub(super) platform: PlatformV1,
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
    pub(super) fn questions(&self) -> &'static [QuestionV1] {
        if self.libc_only { &[QuestionV1::Libc] } else { &QuestionV1::ALL }
    }
}

impl CohortV1 {
    pub(super) fn on(&self, platform: PlatformV1) -> &TallyV1 {
        match platform {
            PlatformV1::BareMetal => &self.tallies.bare_metal,
            PlatformV1::Virtual => &self.tallies.r#virtual,
        }
    }

    pub(super) fn is_measured(&self) -> bool {
        PlatformV1::ALL.into_iter().any(|platform| self.on(platform).networks > 0)
    }
}

impl TallyV1 {
    pub(super) fn count(&self, question: QuestionV1) -> &CountV1 {
        match question {
            QuestionV1::Cpu => &self.verdicts.cpu,
            QuestionV1::Libc => &self.verdicts.libc,
            QuestionV1::Kernel => &self.verdicts.kernel,
        }
    }
}

impl StatusV1 {
    pub(super) fn key(self) -> &'static str {
        match self {
            Self::Affected => "affected",
            Self::NotAffected => "not_affected",
            Self::Mixed => "mixed",
            Self::Inconclusive => "inconclusive",
            Self::NotMeasured => "not_measured",
        }
    }

    pub(super) fn words(self) -> String {
        self.key().replace('_', " ")
    }
}

impl ConfidenceV1 {
    pub(super) fn key(self) -> &'static str {
        match self {
            Self::Confirmed => "confirmed",
            Self::Provisional => "provisional",
        }
    }
}

impl PlatformV1 {
    pub(super) const ALL: [Self; 2] = [Self::BareMetal, Self::Virtual];

    pub(super) fn key(self) -> &'static str {
        match self {
            Self::BareMetal => "bare_metal",
            Self::Virtual => "virtual",
        }
    }

    pub(super) fn words(self) -> String {
        self.key().replace('_', " ")
    }
}

impl QuestionV1 {
    pub(super) const ALL: [Self; 3] = [Self::Cpu, Self::Libc, Self::Kernel];

    pub(super) fn key(self) -> &'static str {
        match self {
            Self::Cpu => "cpu",
            Self::Libc => "libc",
            Self::Kernel => "kernel",
        }
    }

    pub(super) fn subject(self) -> &'static str {
        match self {
            Self::Cpu => "rep movsb",
            Self::Libc => "memcpy",
            Self::Kernel => "read()",
        }
    }
}
