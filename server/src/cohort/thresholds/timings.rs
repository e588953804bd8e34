//! What one run measured of the ways to copy and fill. None of it depends on its glibc's settings.

use std::collections::BTreeMap;

use offsetbench_report::analysis::{
    Analysis, CrossoverStep, Job, LargeTrial, Outcome, large_trials,
};
use offsetbench_report::glibc::{Hardware, Way};
use offsetbench_report::statistics::median;
use offsetbench_report::{Report, Routine, Size, Suite, ThresholdKind, Variant};
use serde::{Deserialize, Serialize};

use super::contest::{Challenger, Condition, Contest};

/// Twice what every suite together measures.
const MOST_CONTESTS: usize = 500;
/// The suites that hold contests. A machine counts by its last run of each.
const SUITES: [Suite; 4] = [Suite::MEMCPY, Suite::MEMSET, Suite::LARGE_COPY, Suite::ALL_CORES];

/// It is stored in the digest, so a change to it is a change of the digest's layout.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct RunTimings {
    pub(super) hardware: Hardware,
    pub(super) l3: Option<Size>,
    pub(super) ratios: Ratios,
}

/// The results of one machine's contests, or the middle ones of a CPU's.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Ratios(pub(super) BTreeMap<Contest, f32>);

/// Which of [`SUITES`] a run has contests from.
pub(crate) type TimedSuites = [bool; 4];

impl RunTimings {
    /// `None` for a run without contests, such as a quick one.
    pub(crate) fn of(analysis: &Analysis<'_>) -> Option<Self> {
        let report = analysis.report;
        let large = large_trials(report);
        let results = crossovers(analysis)
            .chain(small_loops(report))
            .chain(large.iter().flat_map(large_contests))
            .filter(|(_, ratio)| ratio.is_normal())
            .map(|(contest, ratio)| (contest, ratio as f32));
        let ratios = Ratios(results.take(MOST_CONTESTS).collect());
        let (hardware, l3) = (Hardware::of(&report.cpu), analysis.cpu.caches.l3);
        (!ratios.0.is_empty()).then_some(Self { hardware, l3, ratios })
    }

    pub(crate) fn suites(&self) -> TimedSuites {
        SUITES.map(|suite| self.ratios.0.keys().any(|contest| contest.suite() == suite))
    }

    /// A later run replaces the suites that it has, and erases nothing else.
    pub(super) fn followed_by(mut self, later: &Self) -> Self {
        let repeated = Vec::from_iter(SUITES.into_iter().zip(later.suites()));
        self.ratios.0.retain(|contest, _| !repeated.contains(&(contest.suite(), true)));
        self.ratios.0.extend(&later.ratios.0);
        Self { hardware: later.hardware, l3: later.l3, ..self }
    }
}

impl Ratios {
    /// Those at which some way to do the job was timed under both uses, ascending.
    pub(super) fn sizes(&self, job: Job) -> Vec<Size> {
        let is_use = |contest: &&Contest| {
            contest.challenger.job() == job && contest.condition == Condition::ThenRead
        };
        let mut sizes: Vec<_> = self.0.keys().filter(is_use).map(|contest| contest.size).collect();
        sizes.sort_unstable();
        sizes.dedup();
        sizes
    }

    /// The contest that tells a challenger's speed at `size`. `rep` instructions are timed at
    /// powers of two alone, so the one below stands for a size in between.
    pub(super) fn nearest(&self, wanted: Contest) -> Option<(Contest, f32)> {
        let power_of_two = Size(1 << wanted.size.0.checked_ilog2()?);
        [wanted, Contest { size: power_of_two, ..wanted }]
            .into_iter()
            .find_map(|contest| Some((contest, *self.0.get(&contest)?)))
    }

    /// Over the vector loop's.
    pub(super) fn speed(
        &self,
        job: Job,
        way: Way,
        size: Size,
        condition: Condition,
    ) -> Option<f32> {
        let Some(challenger) = Challenger::of(job, way) else { return Some(1.0) };
        self.nearest(Contest { challenger, size, condition }).map(|(_, ratio)| ratio)
    }

    /// Under the use that suits this way less.
    pub(super) fn sure_speed(&self, job: Job, way: Way, size: Size) -> Option<f32> {
        let [repeated, then_read] = Condition::USES.map(|used| self.speed(job, way, size, used));
        Some(repeated?.min(then_read?))
    }
}

fn crossovers<'a>(analysis: &'a Analysis<'_>) -> impl Iterator<Item = (Contest, f64)> + 'a {
    let curves = [
        (Challenger::RepMovsb, ThresholdKind::RepMovsb),
        (Challenger::NonTemporal, ThresholdKind::NonTemporal),
        (Challenger::RepStosb, ThresholdKind::RepStosb),
        (Challenger::NonTemporalFill, ThresholdKind::MemsetNonTemporal),
    ];
    curves.into_iter().flat_map(|(challenger, kind)| {
        let is_quiet = |step: &&CrossoverStep| step.outcome != Outcome::Noisy;
        let result = move |size, condition, ratio| (Contest { challenger, size, condition }, ratio);
        let alone = analysis.crossovers.curve(kind).iter().filter(is_quiet).flat_map(move |step| {
            [
                result(step.size, Condition::Repeated, step.repeated),
                result(step.size, Condition::ThenRead, step.then_read),
            ]
        });
        let crowded = analysis.crossovers.all_cores_curve(kind).iter().filter(is_quiet);
        alone.chain(crowded.map(move |step| {
            result(step.size, Condition::AllCores, step.repeated.min(step.then_read))
        }))
    })
}

/// The loops of a default run, which are forced on a small size.
fn small_loops(report: &Report) -> impl Iterator<Item = (Contest, f64)> {
    let forced = report.points.iter().filter(|point| point.variant == Some(Variant::FORCED));
    let rates: BTreeMap<_, _> = forced
        .filter_map(|point| {
            let place = (point.routine.clone(), point.size?, point.distance?);
            Some((place, median(&mut point.mb_per_s.clone())?))
        })
        .collect();
    let mut results = Vec::new();
    for (challenger, interleaved) in [
        (Challenger::TwoPages, Routine::NON_TEMPORAL_2_PAGES),
        (Challenger::FourPages, Routine::NON_TEMPORAL_4_PAGES),
    ] {
        for (&(_, size, distance), rate) in rates.iter().filter(|(key, _)| key.0 == interleaved) {
            let contest = Contest { challenger, size, condition: Condition::At(distance) };
            let one_page = rates.get(&(Routine::NON_TEMPORAL, size, distance));
            results.extend(one_page.map(|&one_page| (contest, rate.over(one_page))));
        }
    }
    results.into_iter()
}

fn large_contests(trial: &LargeTrial) -> Vec<(Contest, f64)> {
    let contest = |challenger, condition| Contest { challenger, size: trial.size, condition };
    let mut results = Vec::new();
    if trial.fresh {
        for (way, rate) in [(Way::Rep, trial.rep), (Way::NonTemporal, Some(trial.one_page))] {
            if let Some((challenger, rate)) = Challenger::of(trial.job, way).zip(rate) {
                results.push((contest(challenger, Condition::Fresh), rate.over(trial.vector)));
            }
        }
    }
    let place =
        if trial.fresh { Some(Condition::Fresh) } else { trial.distance.map(Condition::At) };
    for (challenger, rate) in
        [(Challenger::TwoPages, trial.two_pages), (Challenger::FourPages, trial.four_pages)]
    {
        if let Some((condition, rate)) = place.zip(rate) {
            results.push((contest(challenger, condition), rate.over(trial.one_page)));
        }
    }
    results
}
