//! The few kilobytes of a run that the charts of its cohorts need.

use offsetbench_report::analysis::{self, CPU_SWEEP_SIZE, Ladder, Placement, median};
use offsetbench_report::render::{other_suites, point_label};
use offsetbench_report::{Rate, Report, Routine, Size, Sweep, Verdict, Verdicts, Window};
use serde::{Deserialize, Serialize};

use crate::derive::{pack, unpack};

/// Rises with any change to the types below, which must then still read the older layout.
const LAYOUT: u8 = 1;
const USUAL_LEVEL: f64 = 200.0;
const LEVELS_PER_DOUBLING: f64 = 24.0;
pub(super) const MOST_EXTRAS: usize = 40;

/// What [`LadderRow::rates`] holds.
pub(crate) static LADDER_LINES: [(&str, Routine, Placement); 5] = [
    ("rep movsb, slow distance", Routine::REP_MOVSB, Placement::Slow),
    ("vector, slow distance", Routine::VECTOR, Placement::Slow),
    ("libc, slow distance", Routine::LIBC, Placement::Slow),
    ("rep movsb, ordinary", Routine::REP_MOVSB, Placement::Ordinary),
    ("libc, ordinary", Routine::LIBC, Placement::Ordinary),
];

#[derive(Serialize, Deserialize)]
pub(crate) struct Digest {
    pub(super) cpu: Option<Curve>,
    pub(super) kernel: Option<Curve>,
    pub(super) ladder: Vec<LadderRow>,
    pub(super) thresholds: Vec<(String, Size)>,
    pub(super) duel: Duel,
    pub(super) extras: Vec<Extra>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Curve {
    pub(super) levels: Vec<u8>,
    pub(super) windows: Vec<Window>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct LadderRow {
    pub(crate) size: Size,
    pub(crate) rates: [Option<Rate>; 5],
}

/// By size, the worst, median and best ratio of `rep movsb` to the vector loop.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Duel {
    /// glibc against itself, rather than the bare instruction against the client's loop.
    pub(crate) in_glibc: bool,
    pub(crate) rows: Vec<(Size, [f32; 3])>,
}

/// A figure that no verdict rests on.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Extra {
    pub(crate) suite: String,
    pub(crate) unit: String,
    pub(crate) label: String,
    pub(crate) value: f64,
}

/// The rate that a level stands for, as a share of its sweep's median.
pub(crate) fn share_of_usual(level: u8) -> f64 {
    ((f64::from(level) - USUAL_LEVEL) / LEVELS_PER_DOUBLING).exp2()
}

impl Digest {
    pub(crate) fn of(report: &Report, verdicts: &Verdicts) -> Self {
        let ladder = Ladder::of(report);
        let sizes = ladder.sizes().into_iter().filter(|size| size.0.is_power_of_two());
        let row = |size| LadderRow {
            size,
            rates: LADDER_LINES.each_ref().map(|(_, routine, at)| ladder.rate(routine, size, *at)),
        };
        let thresholds = report.system.libc.iter().flat_map(|libc| libc.memcpy_thresholds());
        let cpu_sweep =
            report.sweeps_of(Routine::REP_MOVSB).find(|it| it.size == Some(CPU_SWEEP_SIZE));
        Self {
            cpu: cpu_sweep.map(|sweep| Curve::of(sweep, &verdicts.cpu)),
            kernel: report
                .sweeps_of(Routine::READ)
                .next()
                .map(|sweep| Curve::of(sweep, &verdicts.kernel)),
            ladder: sizes.map(row).collect(),
            thresholds: thresholds.map(|(name, size)| (name.into(), size)).collect(),
            duel: Duel::of(&ladder),
            extras: extras(report),
        }
    }

    pub(crate) fn encode(&self) -> Vec<u8> {
        pack(&postcard::to_extend(self, vec![LAYOUT]).expect("writing to memory cannot fail"))
    }

    /// `None` for a layout from a newer server, during an upgrade.
    pub(super) fn decode(packed: &[u8]) -> Option<Self> {
        postcard::from_bytes(unpack(packed).ok()?.strip_prefix(&[LAYOUT])?).ok()
    }
}

impl Curve {
    fn of(sweep: &Sweep, verdict: &Verdict) -> Self {
        let usual = median(&mut sweep.mb_per_s.clone()).unwrap_or(Rate(1));
        let level =
            |rate: &Rate| (USUAL_LEVEL + 0.5 + LEVELS_PER_DOUBLING * rate.over(usual).log2()) as u8;
        let windows = verdict.windows.iter().flatten().take(8).copied().collect();
        Self { levels: sweep.mb_per_s.iter().map(level).collect(), windows }
    }
}

impl Duel {
    pub(crate) fn of(ladder: &Ladder<'_>) -> Self {
        let in_glibc = analysis::duel(ladder);
        let (in_glibc, rows) = if in_glibc.is_empty() {
            (false, analysis::bare_duel(ladder))
        } else {
            (true, in_glibc)
        };
        let rows = rows.iter().filter(|row| row.size.0.is_power_of_two());
        Self {
            in_glibc,
            rows: rows
                .map(|it| (it.size, [it.worst, it.median, it.best].map(|it| it as f32)))
                .collect(),
        }
    }
}

fn extras(report: &Report) -> Vec<Extra> {
    let points =
        other_suites(report).into_iter().flat_map(|(_, points)| points).filter_map(|point| {
            let value = median(&mut point.mb_per_s.clone())?.gb_per_s();
            Some(Extra {
                suite: point.suite.to_string(),
                unit: "GB/s".into(),
                label: point_label(point),
                value,
            })
        });
    let counts = report.counters.iter().filter_map(|it| {
        let variant = it.variant.as_ref().map(|variant| format!(", {variant}")).unwrap_or_default();
        let label = format!("{}{variant}, offset {:#x}", it.event, it.distance?.index());
        Some(Extra {
            suite: "counters".into(),
            unit: "events".into(),
            label,
            value: it.count? as f64,
        })
    });
    points.chain(counts).take(MOST_EXTRAS).collect()
}
