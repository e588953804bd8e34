//! What one run measured of the ways to copy and fill. None of it depends on its glibc's settings.

use offsetbench_report::analysis::{Analysis, Outcome};
use offsetbench_report::glibc::{Hardware, Way};
use offsetbench_report::trial::Function;
use offsetbench_report::{Size, ThresholdKind};
use serde::{Deserialize, Serialize};

pub(crate) const JOBS: [Function; 2] = [Function::Memcpy, Function::Memset];
/// The ways that are timed against the vector loop.
pub(crate) const CHALLENGERS: [Way; 2] = [Way::Rep, Way::NonTemporal];
/// More than twice as many as a client times.
const MOST_SIZES: usize = 50;

/// For each of [`JOBS`], whether a run timed it. A machine counts by its last run of each.
pub(crate) type TimedJobs = [bool; 2];

/// It is stored in the digest, so a change to it is a change of the digest's layout.
#[derive(Serialize, Deserialize)]
pub(crate) struct RunTimings {
    pub(crate) hardware: Hardware,
    pub(crate) l3: Option<Size>,
    rep_movsb: Vec<Step>,
    non_temporal: Vec<Step>,
    rep_stosb: Vec<Step>,
    non_temporal_fill: Vec<Step>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Step {
    pub(crate) size: Size,
    /// The speed over the vector loop's: when the call is repeated, and when its result is read.
    pub(crate) ratios: [f32; 2],
}

impl RunTimings {
    pub(crate) fn of(analysis: &Analysis<'_>) -> Self {
        let steps = |kind| {
            let curve = analysis.crossovers.curve(kind).iter();
            let quiet = curve.filter(|step| step.outcome != Outcome::Noisy);
            let steps = quiet.map(|step| Step {
                size: step.size,
                ratios: [step.repeated as f32, step.then_read as f32],
            });
            steps.take(MOST_SIZES).collect()
        };
        Self {
            hardware: Hardware::of(&analysis.report.cpu),
            l3: analysis.cpu.caches.l3,
            rep_movsb: steps(ThresholdKind::RepMovsb),
            non_temporal: steps(ThresholdKind::NonTemporal),
            rep_stosb: steps(ThresholdKind::RepStosb),
            non_temporal_fill: steps(ThresholdKind::MemsetNonTemporal),
        }
    }

    pub(crate) fn jobs(&self) -> TimedJobs {
        JOBS.map(|job| CHALLENGERS.iter().any(|&way| !self.steps(job, way).is_empty()))
    }

    pub(crate) fn steps(&self, job: Function, way: Way) -> &[Step] {
        match (job, way) {
            (_, Way::Vector) => &[],
            (Function::Memcpy, Way::Rep) => &self.rep_movsb,
            (Function::Memcpy, Way::NonTemporal) => &self.non_temporal,
            (Function::Memset, Way::Rep) => &self.rep_stosb,
            (Function::Memset, Way::NonTemporal) => &self.non_temporal_fill,
        }
    }
}
