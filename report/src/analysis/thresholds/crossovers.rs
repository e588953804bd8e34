//! `rep` instructions and non-temporal stores against the vector loop, size by size.

use std::collections::BTreeMap;

use crate::analysis::rules::{NOISY_SPREAD, WINNING_MARGIN};
use crate::format::{Point, Report};
use crate::names::{Routine, Suite, Variant};
use crate::statistics::percentile_by;
use crate::thresholds::ThresholdKind;
use crate::units::Size;

const REPEATED: [Variant; 3] = [Variant::REPEATED, Variant::RANDOM, Variant::ZERO];
const THEN_READ: [Variant; 3] =
    [Variant::THEN_READ, Variant::RANDOM_THEN_READ, Variant::ZERO_THEN_READ];

/// How a challenger does against the vector loop. The worst comes first, because the worst of a
/// size's conditions is that size's outcome.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    Loses,
    Noisy,
    Tie,
    Wins,
}

/// A challenger's speed over the vector loop's at one size. Above 1, it is faster.
#[derive(Clone, Debug, PartialEq)]
pub struct CrossoverStep {
    pub size: Size,
    /// When the call is repeated on the same buffers, at the worst alignment or value.
    pub repeated: f64,
    /// When the destination is read after each call, at the worst alignment or value.
    pub then_read: f64,
    pub outcome: Outcome,
    pub(crate) by_condition: BTreeMap<Variant, f64>,
}

/// The curves behind the five thresholds. Each is ascending by size, and empty if not measured.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Crossovers {
    one_core: Challengers,
    all_cores: Challengers,
}

#[derive(Clone, Debug, Default, PartialEq)]
struct Challengers {
    rep_movsb: Vec<CrossoverStep>,
    non_temporal: Vec<CrossoverStep>,
    rep_stosb: Vec<CrossoverStep>,
    non_temporal_fill: Vec<CrossoverStep>,
}

impl Crossovers {
    pub(crate) fn of(report: &Report) -> Self {
        Self {
            one_core: Challengers::of(report, &[Suite::MEMCPY, Suite::MEMSET]),
            all_cores: Challengers::of(report, &[Suite::ALL_CORES]),
        }
    }

    pub fn curve(&self, kind: ThresholdKind) -> &[CrossoverStep] {
        self.one_core.behind(kind)
    }

    /// The same, while every allowed core was copying.
    pub fn all_cores_curve(&self, kind: ThresholdKind) -> &[CrossoverStep] {
        self.all_cores.behind(kind)
    }
}

impl Challengers {
    fn of(report: &Report, suites: &[Suite]) -> Self {
        let mut by_size = BTreeMap::<Size, Vec<&Point>>::new();
        for point in report.points.iter().filter(|point| suites.contains(&point.suite)) {
            if let (Some(size), Some(_)) = (point.size, &point.variant) {
                by_size.entry(size).or_default().push(point);
            }
        }
        let mut curves = Self::default();
        for (size, points) in by_size {
            let step = |challenger, baseline| step(size, &points, &challenger, &baseline);
            // Earlier clients also timed glibc's own two ways, which say more than our loops.
            let in_glibc = step(Routine::LIBC_MOVSB, Routine::LIBC_VECTOR);
            curves.rep_movsb.extend(in_glibc.or_else(|| step(Routine::REP_MOVSB, Routine::VECTOR)));
            curves.non_temporal.extend(step(Routine::NON_TEMPORAL, Routine::VECTOR));
            curves.rep_stosb.extend(step(Routine::REP_STOSB, Routine::VECTOR_FILL));
            curves.non_temporal_fill.extend(step(Routine::NON_TEMPORAL_FILL, Routine::VECTOR_FILL));
        }
        curves
    }

    fn behind(&self, kind: ThresholdKind) -> &[CrossoverStep] {
        match kind {
            ThresholdKind::RepMovsb | ThresholdKind::RepMovsbStop => &self.rep_movsb,
            ThresholdKind::NonTemporal => &self.non_temporal,
            ThresholdKind::RepStosb => &self.rep_stosb,
            ThresholdKind::MemsetNonTemporal => &self.non_temporal_fill,
        }
    }
}

/// `None` unless both routines were measured under both uses.
fn step(
    size: Size,
    points: &[&Point],
    challenger: &Routine,
    baseline: &Routine,
) -> Option<CrossoverStep> {
    let find = |routine: &Routine, condition: &Variant| {
        let of_routine = points.iter().filter(|point| point.routine == *routine);
        of_routine.copied().find(|point| point.is_under(condition))
    };
    let mut by_condition = BTreeMap::new();
    let mut outcome = Outcome::Wins;
    for condition in REPEATED.into_iter().chain(THEN_READ) {
        let pair = find(challenger, &condition).zip(find(baseline, &condition));
        if let Some(ratio) = pair.and_then(|(ours, theirs)| Ratio::between(ours, theirs)) {
            outcome = outcome.min(ratio.outcome());
            by_condition.insert(condition, ratio.median);
        }
    }
    let worst_of = |conditions: [Variant; 3]| {
        conditions.iter().filter_map(|name| by_condition.get(name).copied()).reduce(f64::min)
    };
    let (repeated, then_read) = (worst_of(REPEATED)?, worst_of(THEN_READ)?);
    Some(CrossoverStep { size, repeated, then_read, outcome, by_condition })
}

/// The quartiles of each round's own ratio. Rates drift, so only samples of one round compare.
struct Ratio {
    low: f64,
    median: f64,
    high: f64,
}

impl Ratio {
    fn between(challenger: &Point, baseline: &Point) -> Option<Self> {
        let rounds = challenger.mb_per_s.iter().zip(&baseline.mb_per_s);
        let mut ratios: Vec<_> = rounds.map(|(ours, &theirs)| ours.over(theirs)).collect();
        let mut at = |percent| percentile_by(&mut ratios, percent, f64::total_cmp);
        Some(Self { low: at(25)?, median: at(50)?, high: at(75)? })
    }

    fn outcome(&self) -> Outcome {
        if self.median > WINNING_MARGIN && self.low > 1.0 {
            Outcome::Wins
        } else if self.median < 1.0 / WINNING_MARGIN && self.high < 1.0 {
            Outcome::Loses
        } else if self.high / self.low > NOISY_SPREAD {
            Outcome::Noisy
        } else {
            Outcome::Tie
        }
    }
}
