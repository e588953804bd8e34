//! What is stored beside a report. All of it can be worked out again from the report.

mod digest;
mod facets;
mod large_copy;
mod timings;

use offsetbench_report::analysis::Analysis;
use offsetbench_report::render::MASKED;
use offsetbench_report::{CpuSummary, Rate, Report, Summary};
use serde::Serialize;
use sha2::{Digest as _, Sha256};

pub(crate) use self::digest::{Digest, StoredSweep, share_of_usual};
pub(crate) use self::facets::{BUILD_ID_DIGITS, Facets};
pub(crate) use self::large_copy::{LargeCopyRates, RatesAt};
pub(crate) use self::timings::{CHALLENGERS, JOBS, RunTimings, TimedJobs};

/// The version of everything that goes into [`Derived`]: verdicts, CPU names, facets and the
/// digest's layout. A server derives again whatever a lower version made.
pub(crate) const RULES: i32 = 4;

/// In the form in which it is stored.
pub(crate) struct Derived {
    pub(crate) machine: MachineFacts,
    /// JSON.
    pub(crate) summary: String,
    /// JSON.
    pub(crate) facets: String,
    pub(crate) digest: Vec<u8>,
    pub(crate) exclusion: Option<String>,
}

/// With the key, these say which machine a run belongs to.
pub(crate) struct MachineFacts {
    pub(crate) slug: String,
    /// Empty when all cores are alike.
    pub(crate) core_kind: String,
    pub(crate) platform: &'static str,
}

impl From<&Report> for Derived {
    fn from(report: &Report) -> Self {
        let analysis = Analysis::of(report);
        let summary = Summary::from(&analysis);
        let digest = Digest::of(&analysis, &summary.verdicts);
        let exclusion = analysis.exclusion.as_ref().map(ToString::to_string);
        Self {
            machine: MachineFacts::from(&summary.cpu),
            facets: json(&Facets::of(&analysis, &summary, digest.timings.jobs())),
            digest: digest.encode(),
            // Every count is kept by stepping, a libc build's too.
            exclusion: exclusion.or_else(|| analysis.cpu.masked.then(|| MASKED.to_owned())),
            summary: json(&summary),
        }
    }
}

impl From<&CpuSummary> for MachineFacts {
    fn from(cpu: &CpuSummary) -> Self {
        Self {
            slug: cpu.slug.clone(),
            core_kind: cpu.core_kind.map(|kind| kind.to_string()).unwrap_or_default(),
            platform: cpu.platform.key(),
        }
    }
}

/// The same for two reports with the same rates, however they are ordered or labelled.
pub(crate) fn figures_hash(report: &Report) -> Option<Vec<u8>> {
    let sweeps = report.sweeps.iter().map(|sweep| &sweep.mb_per_s);
    let points = report.points.iter().map(|point| &point.mb_per_s);
    let mut series: Vec<&Vec<Rate>> = sweeps.chain(points).collect();
    series.sort_unstable();
    let bytes: Vec<u8> =
        series.into_iter().flatten().flat_map(|Rate(mb_per_s)| mb_per_s.to_le_bytes()).collect();
    (!bytes.is_empty()).then(|| Sha256::digest(bytes).to_vec())
}

fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("it has only string keys")
}

#[cfg(test)]
mod tests;
